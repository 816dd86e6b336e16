"""The columns beyond the winner: the targets that declare their headers, and bets."""

import re

from sitegen.reading.market import MARKET
from sitegen.reading.vocabulary import meanings_of
from sitegen.settings.columns import BET, header_key
from sitegen.starter.inference.column import Column
from sitegen.starter.inference.log import Log
from sitegen.starter.inference.result_readings import names_a_side, verdicts
from sitegen.targets import TARGETS
from sitegen.targets.chance import Chance
from sitegen.targets.target import Target

_ABOUT_ANY_FORECAST = {"predicted", "probability", "score", "filler", "match", "spread", "team"}
_A_LINE = re.compile(r"(?<!\d)(\d\d?)[._,]?5(?!\d)")  # as in over_2_5 or over25


def find_other_targets(log: Log) -> None:
    """Maps a column for each, to the first model, if its header and its values both fit."""
    own = (table for name, table in log.proposal.models.items() if not name.startswith(MARKET))
    mapping = next(own, None) or log.proposal.columns
    for target in (one for one in TARGETS if not one.is_about_the_winner):
        for name in dict.fromkeys((*target.columns, *target.other_headers)):
            fitting = (c for c in log.free if c.is_numeric and _is_headed(c, target, name))
            column = next((one for one in fitting if _fits(log, one, target, name)), None)
            if column and name not in mapping and _has_its_terms(log, column, target):
                mapping[name] = column.name
                log.take(column)
                if name == target.columns[0]:
                    log.forecasts.append(column.numbers)
                if isinstance(target, Chance) and name == target.said and column.known.max() > 1:
                    log.proposal.source.setdefault("percent", []).append(column.name)


def _is_headed(column: Column, target: Target, name: str) -> bool:
    """Whether its header has the meanings that the target declares, and no word besides."""
    words = [word for word in column.words if not word.isdigit() and word != "yes"]
    return header_key(column.name) == name or any(
        own == name
        and meanings <= column.meanings
        and all(meanings_of(word) & (meanings | _ABOUT_ANY_FORECAST) for word in words)
        for own, meanings in target.headed
    )


def _fits(log: Log, column: Column, target: Target, name: str) -> bool:
    """Whether its values are chances, or are of the size of the scores."""
    if name.startswith(("predicted_home", "predicted_away")):
        return False  # which are read with the margin
    if isinstance(target, Chance) and name == target.said:
        return bool(column.known.min() >= 0 and column.known.max() <= 100)
    scores = [log.roles[n].known.mean() for n in ("home_score", "away_score") if n in log.roles]
    is_of_their_size = not scores or 0.6 < column.known.mean() / max(sum(scores), 1e-9) < 1.5
    return bool(column.known.min() >= 0 and (is_of_their_size or header_key(column.name) == name))


def _has_its_terms(log: Log, column: Column, target: Target) -> bool:
    """Whether the line that a chance is on has a column, or can be set from the chance's header."""
    for term in target.terms:
        if not any(header_key(one.name) == term and one.distinct for one in log.columns):
            if not (line := _A_LINE.search(column.name)):
                return False
            log.set("set", term, float(f"{line[1]}.5"))
    return True


def find_bets(log: Log) -> None:
    """Maps a bet's columns, if it has a side and a price. Only a [betting] table has them read."""
    columns = [column for column in log.columns if column.distinct]
    own = {header_key(c.name): c for c in columns if header_key(c.name) in BET}
    sides = [
        c for c in columns if not c.is_numeric and c.says("bet", "pick") and names_a_side(log, c)
    ]
    prices = [
        column
        for column in columns
        if column.is_numeric and column.says("odds") and not log.side_in_header(column)[0]
        if column.says_only("odds", "bet", "pick")
    ]
    stakes = [c for c in columns if c.is_numeric and c.says("stake") and not c.says("probability")]
    is_staked = stakes or any(column.says("bet", "profit") for column in columns)
    if "bet" not in own and sides and prices and is_staked:
        is_american = (abs(prices[0].known) >= 100).all()
        marks = [
            c for c in columns if c.says("result") and not c.is_numeric and verdicts(c) is not None
        ]
        own = {"bet": max(sides, key=lambda column: column.says("bet"))}
        own |= {"bet_moneyline" if is_american else "bet_odds": prices[0]}
        own |= dict(zip(["stake"], stakes, strict=False)) | dict(
            zip(["bet_result"], marks, strict=False)
        )
    if "bet" in own:
        log.proposal.columns |= {name: column.name for name, column in own.items()}

"""Finding picks: a model's, a favourite, or a column for each tipster."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from sitegen.reading import cells
from sitegen.reading.market import MARKET
from sitegen.reading.outcomes import as_outcome
from sitegen.reading.sides import is_other_bet
from sitegen.starter.inference.coded_results import OUTCOMES
from sitegen.starter.inference.column import Column, share
from sitegen.starter.inference.forecast import (
    MARGIN,
    OWN,
    PICK,
    Forecast,
    is_new_and_about_the_winner,
    owner_of,
)
from sitegen.starter.inference.log import Log
from sitegen.starter.inference.named_results import names_a_side
from sitegen.starter.inference.score_results import margin_in_cell, score_pairs
from sitegen.targets.sides import AWAY, HOME


def find_tipsters(log: Log, columns: list[Column], found: list[Forecast]) -> list[Forecast]:
    """Columns of picks or scores under people's names. A name may happen to be a known word."""
    tips = []
    for column in columns:
        if column.is_numeric or column.says(
            "actual",
            "result",
            "winner",
            "loser",
            "venue",
            "home",
            "away",
            "favourite",
            "score",
            *OWN,
        ):
            continue
        if names_a_side(log, column):
            lean = as_outcome(log.sides(column))
            tips.append(Forecast(PICK, lean, {"pick": column}, column.name))
        elif not log.lists_away_first and (cell := margin_in_cell(log, column)):
            tips.append(Forecast(MARGIN, cell[0], {"predicted_score": column}, column.name))
    people = [tip for tip in tips if not tip.column.meanings]
    has_others = found or any(column.says(*OWN) for column in columns)
    chosen = tips if len(people) >= 5 else people if len(people) > 1 or not has_others else []
    return [tip for tip in chosen if is_new_and_about_the_winner(log, tip, [])]


def _named_as_picks(columns: list[Column]) -> list[Column]:
    unlike = "spread", "margin", "score", "probability", "loser", "venue"
    named = [c for c in columns if not c.says(*unlike)]
    plain = [
        c for c in named if c.says("favourite", *OWN) or (c.says("winner") and not c.says("result"))
    ]
    return plain + [column for column in named if column.words == ("side",)]


def _first_bet(log: Log) -> list[Column]:
    """The first column of sides that were bet on, which stands in for missing picks."""
    return [c for c in log.free if "bet" in c.words and not c.is_numeric and names_a_side(log, c)][
        :1
    ]


def find_picks(log: Log, columns: list[Column], found: list[Forecast]) -> Iterator[Forecast]:
    picks, has_a_line = _named_as_picks(columns), any(c.says("spread") for c in log.columns)
    if not (picks or has_a_line or any(not f.owner.startswith(MARKET) for f in found)):
        picks = _first_bet(log)
    for column in picks:
        owner = owner_of(log, column, is_price=column.says("favourite") and has_a_line)
        if (
            np.mean([is_other_bet(text) for text in column.cells[column.filled][:500]]) > 0.1
            and not column.is_numeric
        ):
            continue
        if names_a_side(log, column):
            yield Forecast(PICK, as_outcome(log.sides(column)), {"pick": column}, owner)
        elif (
            2 <= len(column.distinct) <= 3
            and not _is_one_sides_score(log, column)
            and (code := _pick_codes(log, column))
        ):
            outcome = {text: OUTCOMES[side] for side, text in code.items()}
            lean = np.array([outcome.get(cells.plain_label(text), np.nan) for text in column.cells])
            yield Forecast(
                PICK, lean, {"pick": column}, owner, source={"codes": {column.name: code}}
            )


def _is_one_sides_score(log: Log, column: Column) -> bool:
    pairs = score_pairs(log, log.columns)
    return any(
        column in pair.values() and max(c.known.max() for c in pair.values()) > 1 for pair in pairs
    )


def _pick_codes(log: Log, column: Column) -> dict[str, str] | None:
    """What a coded pick means: by the chances, else by its header, else as results are coded."""
    texts = sorted({cells.plain_label(text) for text in column.distinct})
    labels = np.array([cells.plain_label(text) for text in column.cells], dtype=object)
    favoured = np.where(log.lean > 0.5, "home", np.where(log.lean < 0.5, "away", ""))
    codes = [
        dict(zip(sides, texts, strict=True))
        for sides in permutations(("home", "away", "draw"), len(texts))
    ]

    def agreement(code: dict[str, str]) -> tuple[int, float]:
        right = np.any(
            [(favoured == side) & (labels == text) for side, text in code.items()], axis=0
        )
        return right.sum(), share(
            right, (favoured != "") & column.filled & (labels != code.get("draw"))
        )

    best = max(codes, key=lambda code: agreement(code)[0])
    if {"home", "away"} <= best.keys() and agreement(best)[0] >= 8 and agreement(best)[1] > 0.9:
        return best
    return _codes_with_no_chances(log, column, texts) if np.isnan(log.lean).all() else None


def _codes_with_no_chances(log: Log, column: Column, texts: list[str]) -> dict[str, str] | None:
    """What a coded pick means: by its header, or else as the results are coded."""
    side = log.side_in_header(column)[0]
    flags = "0", "1", "true", "false", "yes", "no"
    truths = {text: cells.outcome(text) for text in texts if text.casefold() in flags}
    if len(truths) == len(texts) == 2:
        if side not in (HOME, AWAY) and _results_are_flags(log, column):
            side = HOME
        if side in (HOME, AWAY):
            return {
                "home" if (truth == 1) == (side == HOME) else "away": text
                for text, truth in truths.items()
            }
    known = log.proposal.source.get("codes", {}).values()
    return next((code for code in known if set(texts) <= set(code.values())), None)


def _results_are_flags(log: Log, pick: Column) -> bool:
    """Whether another column gives each result as 1 for a home win and 0 for an away win."""
    others = (one for one in log.columns if one is not pick and one.is_numeric)
    return any(
        share(one.numbers == log.outcome, np.isin(log.outcome, (0, 1))) == 1
        for one in others
        if one.says("result", "actual", "winner")
    )

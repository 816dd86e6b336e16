"""Every way in which a log's columns could be a forecast, each with its prior."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations

import numpy as np

from sitegen.basics.arrays import Array
from sitegen.reading import cells
from sitegen.reading.market import MARKET
from sitegen.reading.outcomes import as_outcome
from sitegen.reading.sides import is_other_bet
from sitegen.reading.vocabulary import meanings_of
from sitegen.settings.columns import FIGURES, header_key
from sitegen.starter.inference.column import Column, share
from sitegen.starter.inference.evidence import CHANCE, MARGIN, PICK, Reading, prior
from sitegen.starter.inference.log import Log
from sitegen.starter.inference.result_readings import (
    OUTCOMES,
    margin_in_cell,
    names_a_side,
    sided_pairs,
    strange_words,
)
from sitegen.targets.sides import AWAY, DRAW, HOME

OWN = ("predicted", "method", "pick")
_SIDE = {HOME: "home", DRAW: "draw", AWAY: "away"}
# What each meaning in a header says for each kind of forecast.
_NONE = {
    **dict.fromkeys(("id", "date", "time", "season", "round", "status", "afterwards"), -12),
    **{"other": -20, "actual": -14, "correct": -14, "statistic": -4},
}
_A_CHANCE = _NONE | {"probability": 5, "predicted": 3, "method": 3, "market": 3, "win": 2}
_A_CHANCE |= {"score": -8, "spread": -12, "margin": -12, "expected_goals": -12, "result": -7}
_A_PRICE = _NONE | {"odds": 4, "market": 3, "spread": -20, "score": -12, "probability": -12}
_A_MARGIN = _NONE | {"margin": 6, "spread": 6, "predicted": 4, "method": 2, "market": 1}
_A_MARGIN |= {"probability": -12, "confidence": -12, "odds": -8, "statistic": -8, "unknown": -2}
_A_SCORE = _NONE | {"predicted": 6, "pick": 6, "expected_goals": 4, "score": 2, "method": 1}
_A_SCORE |= dict.fromkeys(("probability", "odds", "win", "spread", "margin", "statistic"), -12)
_A_PICK = _NONE | {"predicted": 5, "pick": 5, "method": 4, "favourite": 4, "winner": 2, "id": 0}
_A_PICK |= dict.fromkeys(("spread", "margin", "probability", "loser", "venue", "underdog"), -14)
_A_PICK |= {"result": -3, "score": -8, "statistic": -8, "team": -1}
_THE_OTHER_WAY = -14  # for a reading against the side that a header names


def readings(log: Log, columns: list[Column], found: list[Reading]) -> Iterator[list[Reading]]:
    """The readings of each column or few. They are made in turn, as later ones lean on `found`."""
    yield from sided_chances(log, columns)
    picks = sorted(columns, key=lambda column: -prior(column.words, _A_PICK))
    yield from ([pick] for column in picks for pick in _named_picks(log, column))
    for column in sorted(columns, key=lambda column: -prior(column.words, _A_CHANCE)):
        yield [*_sideless_chances(log, column, found)]
    yield from ([*_coded_picks(log, column)] for column in picks)
    yield from sorted(_score_pairs(log, columns), key=lambda own: own[0].column.is_whole)
    yield from ([*_scores_in_a_cell(log, column, found)] for column in columns)
    for column in sorted(columns, key=lambda c: (c.says("away"), -prior(c.words, _A_MARGIN))):
        yield [*_margins(log, column, found)]


def _prior(log: Log, column: Column, weights: dict[str, float] | dict[str, int]) -> float:
    """What its header says. One of sitegen's own means just that, and a file's name counts too."""
    is_standard = header_key(column.name) in FIGURES
    is_in_a_forecast_file = log.is_named_for_forecasts and not log.has_own_results
    is_the_only_one = log.free == [column] and not log.has_own_results
    bonus = 10 * is_standard + is_in_a_forecast_file + 3 * is_the_only_one
    return prior(log.side_in_header(column)[1], weights) + bonus


def owner_of(log: Log, column: Column, is_price: bool = False) -> str:
    """The words of a header that say neither what it holds nor of which side."""
    stem = log.side_in_header(column)[1]
    says_odds = column.says("odds") and not (column.says("probability") and "ml" in stem)
    is_market = (column.says("market") or says_odds or is_price) and not column.says(*OWN)
    generic = ("market", "mkt", "implied", "imp", "book", "books", "mean", "avg")
    own = [
        word
        for word in stem
        if not meanings_of(word) or meanings_of(word) & {"method", "market", "statistic"}
        if word not in generic
    ]
    is_a_name = len("".join(own)) > 1 or "".join(own).isdigit()
    return "-".join([MARKET] * is_market + own * is_a_name)


def _as_chances(column: Column) -> Array | None:
    """A column's numbers as fractions, if they could be chances. Only 0, a half and 1 cannot."""
    if not column.is_numeric or column.known.min() < 0 or set(column.known) <= {0, 0.5, 1}:
        return None
    if column.known.max() <= 1:
        return column.numbers
    is_a_count = column.is_whole and column.known.max() < 45
    is_in_percent = column.known.max() <= 100 and np.median(column.known) > 3
    return column.numbers / 100 if is_in_percent and not is_a_count else None


def _prior_of_a_chance(log: Log, column: Column) -> float:
    has_sign, is_a_record = "%" in column.distinct[0], "pct" in column.words
    score = (
        _prior(log, column, _A_CHANCE) + 3 * has_sign - 7 * (is_a_record and not column.says(*OWN))
    )
    return score - 2 - 3 * (column.known.max() > 1 and not column.says("probability", "win"))


def _named(twins: dict[int, Column], kind: str) -> dict[str, Column]:
    return {f"{_SIDE[side]}_{kind}": twins[side] for side in _SIDE if side in twins}


def sided_chances(log: Log, columns: list[Column]) -> list[list[Reading]]:
    """Chances and odds whose headers give their side, each with its reverse. Plainer ones first."""
    chances = log.twins([column for column in columns if _as_chances(column) is not None])
    prices = log.twins([column for column in columns if column.is_numeric])
    found = [*(_chances(log, twins) for twins in chances), *(_odds(log, one) for one in prices)]
    return [
        [one, _reversed(one)]
        for one in sorted(
            filter(None, found), key=lambda one: (one.owner.startswith(MARKET), -one.score)
        )
    ]


def _reversed(reading: Reading) -> Reading:
    swap = {"home": "away", "away": "home", "draw": "draw"}
    columns = {swap[name[:4]] + name[4:]: column for name, column in reading.columns.items()}
    is_in_a_list = reading.column.name.endswith("]")  # whose order no header gives
    score = reading.score + (-2 if is_in_a_list else _THE_OTHER_WAY)
    return replace(
        reading, columns=columns, lean=1 - reading.lean, meaning="the other way round", score=score
    )


def _chances(log: Log, twins: dict[int, Column]) -> Reading | None:
    p = {side: np.asarray(_as_chances(column)) for side, column in twins.items()}
    if (first := twins.get(HOME) or twins.get(AWAY)) is None:
        return None
    draw, score = p.get(DRAW), _prior_of_a_chance(log, first) + 1
    if {HOME, AWAY} <= p.keys():
        whole = p[HOME] + p[AWAY] + np.nan_to_num(p.get(DRAW, 0))
        adds_up, rows = np.abs(whole - 1) <= 0.0201, ~np.isnan(whole)
        leaves_a_draw = draw is None and share((whole > 0.55) & (whole < 0.98), rows) > 0.97
        score += 7 if share(adds_up, rows) >= 0.9 else 0 if leaves_a_draw else -16
        if leaves_a_draw:
            draw = 1 - whole
        elif not adds_up[rows].all():
            del twins[AWAY]  # a few rows that do not add up would stop the build
    elif any(one.keys() > twins.keys() for one in log.twins(log.columns) if first in one.values()):
        score -= 16  # the other side has such a column too, and it holds no chance
    half = 0 if draw is None else np.nan_to_num(draw) / 2
    lean = p[HOME] + half if HOME in p else 1 - p[AWAY] - half
    meaning = f"the {'home' if HOME in p else 'away'} side's chance"
    owner = owner_of(log, first)
    return Reading(CHANCE, _named(twins, "prob"), lean, meaning, score, draw=draw, owner=owner)


def _odds(log: Log, twins: dict[int, Column]) -> Reading | None:
    if not {HOME, AWAY} <= twins.keys():
        return None
    prices = np.array([np.where(c.numbers == 0, np.nan, c.numbers) for c in twins.values()])
    every = prices[~np.isnan(prices)]
    is_american = bool((np.abs(every) >= 100).all() and (every < 0).any())
    if not len(every) or not (is_american or (every >= 1).all()):
        return None
    american = np.where(prices > 0, 100, -prices) / (np.abs(prices) + 100)
    implied = dict(zip(twins, american if is_american else 1 / prices, strict=True))
    book = np.sum([*implied.values()], axis=0)
    if not share((book > 0.93) & (book < 1.3), ~np.isnan(book)) > 0.9:
        return None
    draw = implied[DRAW] / book if DRAW in implied else None
    lean = implied[HOME] / book + (0 if draw is None else draw / 2)
    columns = _named(twins, "moneyline" if is_american else "odds")
    score, owner = _prior(log, twins[HOME], _A_PRICE) + 3, owner_of(log, twins[HOME], is_price=True)
    return Reading(CHANCE, columns, lean, "each side's odds", score, draw=draw, owner=owner)


def _pick_for(column: Column, owner: str, found: list[Reading]) -> Reading | None:
    """The pick that a column with no side would speak of."""
    picks = [one for one in found if one.kind == PICK]
    of_a_favourite = column.says("favourite", "underdog", "spread")
    own = [one for one in picks if one.owner == owner]
    own = own or [one for one in picks if one.column.says("favourite") == of_a_favourite]
    return own[0] if own and (len(own) == 1 or own[0].owner == owner) else None


def _sideless_chances(log: Log, column: Column, found: list[Reading]) -> Iterator[Reading]:
    if (p := _as_chances(column)) is None or log.side_in_header(column)[0]:
        return
    score, owner = _prior_of_a_chance(log, column), owner_of(log, column)
    known = ~np.isnan(p)
    # A favourite's chance is never far under a half. Either side's often is.
    is_a_favourites = known.sum() >= 8 and share(p >= 0.47, known) > 0.93
    of_a_choice = column.says("confidence", "pick", "favourite", "underdog")
    is_the_first_teams = "at_home" in log.roles or "loser" in log.roles or "opp" in log.side_words
    for side, lean in (HOME, p), (AWAY, 1 - p):
        odds = (
            -2 * (side == AWAY and not log.lists_away_first)
            - 8 * (side == AWAY) * is_the_first_teams
        )
        odds -= 10 * bool(is_a_favourites) + 6 * of_a_choice
        meaning = f"the {_SIDE[side]} side's chance"
        yield Reading(
            CHANCE, _named({side: column}, "prob"), lean, meaning, score + odds, owner=owner
        )
    draws, played = (log.outcome == 0.5).sum(), (~np.isnan(log.outcome)).sum()
    has_draws = draws > min(2 + 0.04 * played, played / 6) or not np.isnan(log.draw_chance).all()
    pick = _pick_for(column, owner, found)
    if pick and not has_draws and 0.5 not in pick.lean and not column.says("underdog"):
        right = np.where(np.isnan(pick.lean + log.outcome + p), np.nan, pick.lean == log.outcome)
        # A score of confidence, which is no chance, is as a rule far under the share that is right.
        hit_rate = np.nanmean(right) if (~np.isnan(right)).sum() >= 30 else 0.6
        is_too_low = np.median(p[known]) < hit_rate - 0.2
        score += 4 * of_a_choice + 2 * is_a_favourites - 1 - 8 * is_too_low
        lean = np.select([pick.lean == 1, pick.lean == 0], [p, 1 - p], np.nan)
        meaning, whose = f"the chance of {pick.column.name}", owner or pick.owner
        yield Reading(
            CHANCE, {"pick_prob": column}, lean, meaning, score, owner=whose, of_pick=pick
        )
    line = next((one.columns["home_spread"] for one in found if "home_spread" in one.columns), None)
    if line and column.says("underdog", "favourite"):
        whose, sign = ("underdog", 1) if column.says("underdog") else ("favourite", -1)
        columns = {f"{whose}_prob": column, "handicap": line}
        lean = 0.5 + (p - 0.5) * np.sign(line.numbers) * sign
        yield Reading(CHANCE, columns, lean, f"the {whose}'s chance", score, owner=owner)


def _named_picks(log: Log, column: Column) -> Iterator[Reading]:
    if (column.is_numeric and not column.says(*OWN)) or not names_a_side(log, column):
        return
    if np.mean([is_other_bet(text) for text in column.cells[column.filled][:500]]) > 0.1:
        return
    has_a_line = any(one.says("spread") for one in log.columns)
    owner = owner_of(log, column, is_price=column.says("favourite") and has_a_line)
    score = _prior(log, column, _A_PICK) + 1 + 4 * (column.words == ("side",))
    score -= 14 * bool(log.side_in_header(column)[0] and column.says("home", "away", "team"))
    if not column.meanings or _are_tipsters(log):  # whose names may happen to be known words
        owner, score = column.name, max(score, 3) if _are_tipsters(log) else score + 2
    elif column.says("bet") and not has_a_line and not any(c.says(*OWN) for c in log.columns):
        score += 24  # with nothing else to go on, the side that was bet on is the pick
    lean, source = as_outcome(log.sides(column)), {"blanks": strange_words(log, column)}
    yield Reading(
        PICK, {"pick": column}, lean, "the side that was picked", score, source, owner=owner
    )


def _are_tipsters(log: Log) -> bool:
    nameless = (column for column in log.free if not column.meanings and not column.is_numeric)
    return sum(names_a_side(log, one) or bool(margin_in_cell(log, one)) for one in nameless) >= 5


def _coded_picks(log: Log, column: Column) -> Iterator[Reading]:
    """Picks in two or three codes. The results' own coding, or the usual one, is the likeliest."""
    texts = sorted({cells.plain_label(text) for text in column.distinct})
    if not 2 <= len(texts) <= 3 or not column.says(*OWN, "winner"):
        return
    if any(
        column in pair and max(c.known.max() for c in pair) > 1
        for pair in sided_pairs(log, log.columns)
    ):
        return
    side, is_a_flag = log.side_in_header(column)[0], column.parsed(cells.outcome) is not None
    of_results = [*log.proposal.source.get("codes", {}).values()]
    labels = [*map(cells.plain_label, column.cells)]
    for sides in permutations(OUTCOMES if len(texts) == 3 else ("home", "away")):
        code = dict(zip(sides, texts, strict=True))
        is_usual = is_a_flag and cells.outcome(code["away" if side == AWAY else "home"]) == 1
        is_usual |= (code.get("home"), code.get("away")) == ("1", "-1")
        is_as_results = any(code.items() <= one.items() for one in of_results)
        outcome = {text: OUTCOMES[side] for side, text in code.items()}
        yield Reading(
            PICK,
            {"pick": column},
            np.array([outcome.get(label, np.nan) for label in labels]),
            f"a pick, with {code['home']} for the home side",
            _prior(log, column, _A_PICK)
            - 8 * (not (is_as_results or is_usual) or column.says("odds")),
            {"codes": {column.name: code}},
            owner=owner_of(log, column),
        )


def _score_pairs(log: Log, columns: list[Column]) -> Iterator[list[Reading]]:
    for home, away in sided_pairs(log, columns):
        score = _prior(log, home, _A_SCORE) - 3 + 2 * (home.says("score") and not home.is_whole)
        score -= 20 * (np.median(home.known) > 400)  # a rating
        if "home_score" in log.roles and "away_score" in log.roles:
            usual = log.roles["home_score"].known.mean() + log.roles["away_score"].known.mean()
            score -= 12 * (not 0.6 * usual < home.known.mean() + away.known.mean() < 1.5 * usual)
        elif not home.says("score", "expected_goals"):
            score -= 6 * bool(owner_of(log, home))
        named = {"predicted_home_score": home, "predicted_away_score": away}
        margin, owner = home.numbers - away.numbers, owner_of(log, home)
        yield [Reading(MARGIN, named, margin, "each side's predicted score", score, owner=owner)]


def _scores_in_a_cell(log: Log, column: Column, found: list[Reading]) -> Iterator[Reading]:
    score = _prior(log, column, _A_SCORE) + 2
    if score < -6 or not (cell := margin_in_cell(log, column)):
        return
    (margin, is_named), owner = cell, owner_of(log, column) if column.meanings else column.name
    reading = Reading(MARGIN, {"predicted_score": column}, margin, "", score, owner=owner)
    if not is_named and not (margin < 0).any() and (margin > 0).sum() >= 10:
        if pick := _pick_for(column, owner, found):
            lean, source = margin * np.sign(pick.signed), {"first": {"predicted_score": "winner"}}
            yield replace(reading, lean=lean, meaning="a score", source=source, of_pick=pick)
        return
    yield replace(reading, meaning="a predicted score, with the home side's first")
    if not is_named:
        yield replace(
            reading,
            lean=-margin,
            meaning="a predicted score, with the away side's first",
            score=score - 5 * (not log.lists_away_first),
            source={"first": {"predicted_score": "away"}},
        )


def _margins(log: Log, column: Column, found: list[Reading]) -> Iterator[Reading]:
    if not column.is_numeric or len(set(np.abs(column.known))) < min(4, len(column.known)):
        return
    if np.median(np.abs(column.known)) > 60:
        return
    values, owner = column.numbers, owner_of(log, column, is_price=column.says("spread"))
    is_a_gap = bool({"diff", "difference", "differential"} & {*column.words})
    score = _prior(log, column, _A_MARGIN) - 3 - 8 * (is_a_gap and not column.says("predicted"))
    if len(column.known) >= 8 and not column.known.min() < 0 < column.known.max():
        if (pick := _pick_for(column, owner, found)) and column.says("margin", "spread"):
            whose = owner if owner != MARKET or pick.column.says("favourite") else ""
            lean, meaning = np.abs(values) * np.sign(pick.signed), f"{pick.column.name}'s margin"
            yield Reading(
                MARGIN, {"pick_margin": column}, lean, meaning, score, owner=whose, of_pick=pick
            )
        return
    score -= 12 * (
        column.says("pick", "favourite") and column.says("spread")
    )  # that side's handicap
    side = log.side_in_header(column)[0]
    usual = (side or HOME) * (-1 if column.says("spread") else 1)
    is_stated = header_key(column.name) in FIGURES or (side and column.says("margin"))
    against = -10 if is_stated else -4 if side or not column.says("spread") else 0
    for sign, name, example in (1, "predicted_margin", "3.5"), (-1, "home_spread", "-3.5"):
        odds, meaning = 0 if sign == usual else against, f"{example} means home by 3.5"
        yield Reading(MARGIN, {name: column}, values * sign, meaning, score + odds, owner=owner)

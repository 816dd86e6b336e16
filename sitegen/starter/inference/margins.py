"""Finding predicted scores, margins and handicaps."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from sitegen.reading.market import MARKET
from sitegen.starter.inference.column import Column, correlation, share
from sitegen.starter.inference.forecast import (
    CHANCE,
    MARGIN,
    OWN,
    Forecast,
    direction_of,
    owner_of,
    pick_for,
)
from sitegen.starter.inference.log import Log
from sitegen.starter.inference.score_results import margin_in_cell, score_pairs
from sitegen.targets.sides import AWAY, HOME


def find_predicted_scores(
    log: Log, columns: list[Column], found: list[Forecast]
) -> Iterator[Forecast]:
    def is_foreseen(column: Column) -> bool:
        is_fractional = column.says("score") and not column.is_whole
        return (column.says("expected_goals", *OWN) or is_fractional) and not column.says(
            "probability", "odds", "win", "spread", "margin"
        )

    pairs = score_pairs(log, [c for c in columns if is_foreseen(c)])
    for twins in sorted(pairs, key=lambda pair: pair[HOME].is_whole):
        home, away = twins[HOME], twins[AWAY]
        margin, is_rating = home.numbers - away.numbers, np.median(home.known) > 400
        r = max((correlation(margin, f.signed)[0] for f in found if f.kind == CHANCE), default=0)
        is_plain = home.says("predicted", "pick") and (
            home.says("score", "expected_goals") or not owner_of(log, home)
        )
        # Expected goals are as often a record of the match as a forecast of it.
        if not is_rating and (is_plain or (r > 0.8 and home.says("score", "expected_goals"))):
            columns_ = {"predicted_home_score": home, "predicted_away_score": away}
            yield Forecast(MARGIN, margin, columns_, owner_of(log, home))


def find_score_cells(log: Log, columns: list[Column], found: list[Forecast]) -> Iterator[Forecast]:
    """Predicted scores in one cell, such as 2-1."""
    for column in columns:
        if not (column.says("score", *OWN) and (cell := margin_in_cell(log, column))):
            continue
        (margin, is_named), owner = cell, owner_of(log, column)
        forecast = partial(Forecast, MARGIN, columns={"predicted_score": column}, owner=owner)
        usual = 0 if log.lists_away_first else HOME
        if not is_named and not (margin < 0).any() and (margin > 0).sum() >= 10:
            if pick := pick_for(column, owner, found):
                source = {"first": {"predicted_score": "winner"}}
                yield forecast(margin * np.sign(pick.signed), source=source, of_pick=pick)
        elif is_named or (first := direction_of(log, margin, found, usual)) == HOME:
            yield forecast(margin)
        elif first == AWAY:
            yield forecast(-margin, source={"first": {"predicted_score": "away"}})


def may_be_margin(column: Column) -> bool:
    if (
        not column.is_numeric
        or column.says("probability", "confidence", "odds")
        or len(set(np.abs(column.known))) < min(4, len(column.known))
    ):
        return False
    is_a_gap = column.says("margin") and not {"diff", "difference", "differential"} & set(
        column.words
    )
    is_signed = column.known.min() < 0 < column.known.max()
    is_a_result = is_signed and column.says_only("predicted", "result", "score", "method", "home")
    is_predicted = column.says("predicted", "pick") and (column.says("margin") or is_a_result)
    is_named = is_a_gap or column.says("spread") or is_predicted
    return bool(is_named and np.median(np.abs(column.known)) < 60)


def find_margins(log: Log, columns: list[Column], found: list[Forecast]) -> Iterator[Forecast]:
    for column in sorted(
        filter(may_be_margin, columns), key=lambda c: (c.says("away"), not c.says(*OWN))
    ):
        values = column.numbers
        if share(np.abs(values) == np.abs(log.margin), ~np.isnan(values + log.margin)) > 0.9:
            continue
        owner = owner_of(log, column, is_price=column.says("spread"))
        is_one_sided = len(column.known) >= 8 and not column.known.min() < 0 < column.known.max()
        pick = pick_for(column, owner, found)
        if is_one_sided and pick:
            whose = owner if owner != MARKET or pick.column.says("favourite") else ""
            signed = np.abs(values) * np.sign(pick.signed)
            yield Forecast(MARGIN, signed, {"pick_margin": column}, whose, of_pick=pick)
        if is_one_sided or (column.says("pick") and column.says("spread")):
            continue  # a pick's handicap is on whichever side was picked
        if direction := direction_of(log, values, found, _direction_in_header(log, column)):
            name = "predicted_margin" if direction > 0 else "home_spread"
            yield Forecast(MARGIN, values * direction, {name: column}, owner)


def _direction_in_header(log: Log, column: Column) -> int:
    """1 if a header says that its values rise with the home side's prospects, -1 if they fall."""
    if column.words == ("home", "spread"):
        return -1
    if column.words == ("predicted", "margin"):
        return 1
    side = log.side_in_header(column)[0]
    return side if side in (HOME, AWAY) and column.says("margin") else 0

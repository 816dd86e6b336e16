"""Finding predicted scores, margins and handicaps."""

from collections.abc import Iterator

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
    for column in columns:
        if column.says("score", *OWN) and (cell := margin_in_cell(log, column)):
            margin, is_named = cell
            pick = pick_for(column, owner_of(log, column), found)
            direction = (
                1 if is_named else direction_of(log, margin, found, int(not log.lists_away_first))
            )
            order = {1: "home", -1: "away", 0: ""}[direction]
            if not is_named and (margin[~np.isnan(margin)] >= 0).all() and (margin > 0).sum() >= 10:
                order, margin = ("winner", margin * np.sign(pick.signed)) if pick else ("", margin)
            if order:
                source: dict[str, dict[str, object]] = (
                    {"first": {"predicted_score": order}} if order != "home" else {}
                )
                yield Forecast(
                    MARGIN,
                    -margin if order == "away" else margin,
                    {"predicted_score": column},
                    owner_of(log, column),
                    source=source,
                    of_pick=pick if order == "winner" else None,
                )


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
        elif not is_one_sided and not (column.says("pick") and column.says("spread")):
            # A pick's handicap is on whichever side was picked.
            side = log.side_in_header(column)[0]
            expected = (
                side if side in (HOME, AWAY) else column.words == ("predicted", "margin")
            ) * column.says("margin") - (column.words == ("home", "spread"))
            if direction := direction_of(log, values, found, expected):
                name = "predicted_margin" if direction > 0 else "home_spread"
                yield Forecast(MARGIN, values * direction, {name: column}, owner)

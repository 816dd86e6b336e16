"""Finding probabilities and odds."""

from collections.abc import Iterator

import numpy as np

from sitegen.basics.arrays import Array
from sitegen.reading.market import MARKET
from sitegen.starter.inference.column import Column, correlation, share
from sitegen.starter.inference.forecast import (
    CHANCE,
    NEVER,
    OWN,
    Forecast,
    direction_of,
    owner_of,
    pick_for,
)
from sitegen.starter.inference.log import Log
from sitegen.targets.sides import AWAY, DRAW, HOME

_PREFIX = {HOME: "home", DRAW: "draw", AWAY: "away"}


def as_chances(column: Column) -> Array | None:
    """A column of probabilities, as fractions. Only 0, a half and 1 are never that."""
    if not column.is_numeric or column.known.min() < 0 or set(column.known) <= {0, 0.5, 1}:
        return None
    if column.known.max() <= 1:
        return column.numbers
    is_ranked = column.is_whole and column.known.max() < 45
    if (
        column.known.max() <= 100
        and np.median(column.known) > 3
        and not is_ranked
        and not column.says("score")
    ):
        return column.numbers / 100
    return None


def speaks_of_chance(column: Column) -> bool:
    if column.says(*NEVER, "score", "spread", "margin", "expected_goals"):
        return False
    return column.says(
        "probability", "confidence", "win", "market", "draw", *OWN
    ) or "%" in "".join(column.distinct[:1])


def find_sided_chances(log: Log) -> list[Forecast]:
    """Chances and odds whose headers give their side. They are the first evidence for the rest."""
    values = {
        c: chances
        for c in log.free
        if not c.says(*NEVER, "score", "spread", "margin", "expected_goals")
        and (chances := as_chances(c)) is not None
    }
    found = []
    for twins in log.twins(list(values)):
        p = {side: values[column] for side, column in twins.items()}
        total, first = sum(p.values()), twins.get(HOME) or twins.get(AWAY)
        if first is None:
            continue
        rows: Array = ~np.isnan(p.get(HOME, total) + p.get(AWAY, total))
        draw = p.get(DRAW)
        if {HOME, AWAY} <= p.keys():
            whole = p[HOME] + p[AWAY] + (0 if draw is None else np.nan_to_num(draw))
            if share(np.abs(whole - 1) <= 0.0201, rows) < 0.9:
                leaves_a_draw = draw is None and share((whole > 0.55) & (whole < 0.98), rows) > 0.97
                if not (leaves_a_draw and first.says("probability") and "pct" not in first.words):
                    continue
                draw = 1 - whole
            elif (np.abs(whole - 1) > 0.0201).any():
                del twins[AWAY]  # a few rows that do not add up would stop the build
        elif (
            not speaks_of_chance(first)
            or first.says("confidence")
            or ("pct" in first.words and not first.says(*OWN))
        ):
            continue
        half_draw = 0 if draw is None else np.nan_to_num(draw) / 2
        lean = p[HOME] + half_draw if HOME in p else 1 - p[AWAY] - half_draw
        columns = {f"{_PREFIX[side]}_prob": twins[side] for side in _PREFIX if side in twins}
        found.append(Forecast(CHANCE, lean, columns, owner_of(log, first), draw))
    found += _odds(log)
    found.sort(
        key=lambda f: (
            f.owner.startswith(MARKET),
            bool(f.owner),
            -len(f.columns),
            -(~np.isnan(f.lean)).sum(),
        )
    )
    for forecast in found[:1]:
        log.lean = forecast.lean
        log.draw_chance = log.draw_chance if forecast.draw is None else forecast.draw
    return found


def _odds(log: Log) -> Iterator[Forecast]:
    unlike = *NEVER, "spread", "score", "probability", "margin", "expected_goals"
    priced = [c for c in log.free if c.is_numeric and not c.says(*unlike)]
    for twins in log.twins(priced):
        if not {HOME, AWAY} <= twins.keys() or not (
            twins[HOME].says("odds", "market") or DRAW in twins
        ):
            continue
        prices = {side: np.where(c.numbers == 0, np.nan, c.numbers) for side, c in twins.items()}
        every = np.concatenate([price[~np.isnan(price)] for price in prices.values()])
        is_american = (np.abs(every) >= 100).all()
        if not len(every) or not (is_american or (every >= 1).all()):
            continue
        implied = {
            side: np.where(x > 0, 100 / (np.abs(x) + 100), np.abs(x) / (np.abs(x) + 100))
            if is_american
            else 1 / x
            for side, x in prices.items()
        }
        book = np.sum(list(implied.values()), axis=0)
        if share((book > 0.93) & (book < 1.3), ~np.isnan(book)) > 0.9:
            draw = implied[DRAW] / book if DRAW in implied else None
            lean = implied[HOME] / book + (0 if draw is None else draw / 2)
            kind = "moneyline" if is_american else "odds"
            columns = {f"{_PREFIX[side]}_{kind}": twins[side] for side in _PREFIX if side in twins}
            yield Forecast(CHANCE, lean, columns, owner_of(log, twins[HOME], is_price=True), draw)


def find_sideless_chances(
    log: Log, columns: list[Column], found: list[Forecast]
) -> Iterator[Forecast]:
    draws, played = (log.outcome == 0.5).sum(), (~np.isnan(log.outcome)).sum()
    has_draws = (
        draws > 2 + 0.04 * played or draws > played / 6 or not np.isnan(log.draw_chance).all()
    )
    for column in sorted(columns, key=lambda c: not c.says("probability")):
        p = as_chances(column)
        if p is None or log.side_in_header(column)[0] or not speaks_of_chance(column):
            continue
        owner = owner_of(log, column)
        pick = pick_for(column, owner, found)
        is_taken = any(f.kind == CHANCE and f.owner == owner for f in found)
        known = ~np.isnan(p)
        is_favourites = share(p >= 0.47, known) > 0.93 or column.says(
            "confidence", "pick", "favourite"
        )
        if is_favourites or (pick and _follows_the_pick(log, p, pick.lean)):
            is_a_chance = not is_favourites or (
                share(p >= 0.4, known) > 0.95 and np.median(p[known]) >= 0.5
            )
            # With three outcomes, one chance does not give the others.
            if pick and is_a_chance and not is_taken and not has_draws and 0.5 not in pick.lean:
                lean = np.select([pick.lean == 1, pick.lean == 0], [p, 1 - p], np.nan)
                yield Forecast(
                    CHANCE, lean, {"pick_prob": column}, owner or pick.owner, of_pick=pick
                )
            continue
        is_the_first_teams = "at_home" in log.roles or "loser" in log.roles
        direction = 1 if is_the_first_teams else direction_of(log, p, found)
        if direction and not (is_taken and not column.says("probability", *OWN)):
            name = "home_prob" if direction > 0 else "away_prob"
            yield Forecast(CHANCE, p if direction > 0 else 1 - p, {name: column}, owner)


def _follows_the_pick(log: Log, p: Array, pick: Array) -> bool:
    """Whether a chance says more of the pick being right than of the home side winning."""
    agreement = share((p > 0.5) == (pick == 1), np.isin(pick, (0, 1)) & ~np.isnan(p))
    right = np.where(np.isnan(pick + log.outcome), np.nan, pick == log.outcome)
    as_home = abs(correlation(p, log.outcome)[1])
    return 0.1 < agreement < 0.9 and correlation(p, right)[1] > max(as_home, 2)

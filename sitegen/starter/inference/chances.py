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
    twins = log.twins(list(values))
    found = [*filter(None, (_chances(log, one, values) for one in twins)), *_odds(log)]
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


def _chances(log: Log, twins: dict[int, Column], values: dict[Column, Array]) -> Forecast | None:
    """The forecast that these columns of a side each make, if they are chances of winning."""
    p = {side: values[column] for side, column in twins.items()}
    if (first := twins.get(HOME) or twins.get(AWAY)) is None:
        return None
    draw, of_draw = p.get(DRAW), np.nan_to_num(p.get(DRAW, 0))
    if {HOME, AWAY} <= p.keys():
        whole, rows = p[HOME] + p[AWAY] + of_draw, ~np.isnan(p[HOME] + p[AWAY])
        if share(np.abs(whole - 1) <= 0.0201, rows) < 0.9:
            leaves_a_draw = draw is None and share((whole > 0.55) & (whole < 0.98), rows) > 0.97
            if not (leaves_a_draw and first.says("probability") and "pct" not in first.words):
                return None
            draw, of_draw = 1 - whole, np.nan_to_num(1 - whole)
        elif (np.abs(whole - 1) > 0.0201).any():
            del twins[AWAY]  # a few rows that do not add up would stop the build
    elif not _is_a_chance_alone(first):
        return None
    lean = p[HOME] + of_draw / 2 if HOME in p else 1 - p[AWAY] - of_draw / 2
    return Forecast(CHANCE, lean, _named(twins, "prob"), owner_of(log, first), draw)


def _is_a_chance_alone(column: Column) -> bool:
    is_a_record = "pct" in column.words and not column.says(*OWN)
    return speaks_of_chance(column) and not column.says("confidence") and not is_a_record


def _named(twins: dict[int, Column], kind: str) -> dict[str, Column]:
    return {f"{_PREFIX[side]}_{kind}": twins[side] for side in _PREFIX if side in twins}


def _implied(price: Array, is_american: bool) -> Array:
    if is_american:
        return np.asarray(np.where(price > 0, 100, -price) / (np.abs(price) + 100))
    return 1 / price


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
        is_american = bool((np.abs(every) >= 100).all())
        if not len(every) or not (is_american or (every >= 1).all()):
            continue
        implied = {side: _implied(price, is_american) for side, price in prices.items()}
        book = np.sum(list(implied.values()), axis=0)
        if share((book > 0.93) & (book < 1.3), ~np.isnan(book)) > 0.9:
            draw = implied[DRAW] / book if DRAW in implied else None
            lean = implied[HOME] / book + (0 if draw is None else draw / 2)
            columns = _named(twins, "moneyline" if is_american else "odds")
            yield Forecast(CHANCE, lean, columns, owner_of(log, twins[HOME], is_price=True), draw)


def find_sideless_chances(
    log: Log, columns: list[Column], found: list[Forecast]
) -> Iterator[Forecast]:
    for column in sorted(columns, key=lambda c: not c.says("probability")):
        p = as_chances(column)
        if p is None or log.side_in_header(column)[0] or not speaks_of_chance(column):
            continue
        owner = owner_of(log, column)
        pick = pick_for(column, owner, found)
        is_taken = any(f.kind == CHANCE and f.owner == owner for f in found)
        is_favourites = share(p >= 0.47, ~np.isnan(p)) > 0.93
        is_favourites |= column.says("confidence", "pick", "favourite")
        if is_favourites or (pick and _follows_the_pick(log, p, pick.lean)):
            if pick and not is_taken and _gives_both_chances(log, p, pick, is_favourites):
                lean = np.select([pick.lean == 1, pick.lean == 0], [p, 1 - p], np.nan)
                yield Forecast(
                    CHANCE, lean, {"pick_prob": column}, owner or pick.owner, of_pick=pick
                )
            continue
        if not is_taken or column.says("probability", *OWN):
            yield from _of_one_side(log, column, p, found)


def _of_one_side(log: Log, column: Column, p: Array, found: list[Forecast]) -> Iterator[Forecast]:
    """A chance as the home side's or the away side's, if it is clear which it is."""
    is_the_first_teams = "at_home" in log.roles or "loser" in log.roles
    direction = HOME if is_the_first_teams else direction_of(log, p, found)
    if direction:
        lean = p if direction == HOME else 1 - p
        yield Forecast(CHANCE, lean, _named({direction: column}, "prob"), owner_of(log, column))


def _gives_both_chances(log: Log, p: Array, pick: Forecast, is_favourites: bool) -> bool:
    """Whether a pick's figure is a chance, in a sport in which the other side has the rest."""
    known = ~np.isnan(p)
    is_a_chance = not is_favourites or (
        share(p >= 0.4, known) > 0.95 and np.median(p[known]) >= 0.5
    )
    draws, played = (log.outcome == 0.5).sum(), (~np.isnan(log.outcome)).sum()
    has_draws = draws > min(2 + 0.04 * played, played / 6) or not np.isnan(log.draw_chance).all()
    return bool(is_a_chance and not has_draws and 0.5 not in pick.lean)


def _follows_the_pick(log: Log, p: Array, pick: Array) -> bool:
    """Whether a chance says more of the pick being right than of the home side winning."""
    agreement = share((p > 0.5) == (pick == 1), np.isin(pick, (0, 1)) & ~np.isnan(p))
    right = np.where(np.isnan(pick + log.outcome), np.nan, pick == log.outcome)
    as_home = abs(correlation(p, log.outcome)[1])
    return 0.1 < agreement < 0.9 and correlation(p, right)[1] > max(as_home, 2)

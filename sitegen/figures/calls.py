"""Forecasts in plain words, such as "Capstan 86%, by 14.7".

A site has one for each prediction, so the words are joined as arrays of text.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from sitegen.basics.arrays import Array, or_zero
from sitegen.basics.wording import percent
from sitegen.matching.forecasts import favoured
from sitegen.reading.sides import AWAY, DRAW, HOME

_WHOLE = np.array([percent(n / 100) for n in range(103)], dtype=object)


class Words(NamedTuple):
    """Each has an entry for each forecast. `home` and `draw` are chances in per cent."""

    text: Array
    notes: Array
    home: Array  # None where there is no chance
    draw: Array


def away_chance(home: Array, draw: Array) -> Array:
    return np.asarray(np.round(1 - home - or_zero(draw), 12).clip(0))


def likeliest(home: Array, draw: Array) -> tuple[Array, Array]:
    """The outcome with the greatest chance (HOME, AWAY, DRAW, or 0 for none), and that chance."""
    draw, away = or_zero(draw), away_chance(home, draw)
    is_draw = favoured(draw - np.maximum(home, away)) > 0
    side = np.where(is_draw, DRAW, favoured(home - away))
    return side, np.where(is_draw, draw, np.maximum(home, away))


def each(words: Callable[[float], str], values: Array) -> Array:
    return np.fromiter(map(words, values.tolist()), object, len(values))


def _percents(chances: Array) -> Array:
    """Most are whole, and so can be looked up."""
    found, is_extreme = _WHOLE[np.rint(chances * 100).astype(int)], np.abs(chances - 0.5) > 0.48
    found[is_extreme] = each(percent, chances[is_extreme])
    return np.asarray(found)


def in_words(
    forecasts: Mapping[str, Array], home: Array, away: Array, margin_words: Callable[[float], str]
) -> Words:
    """`forecasts` has some of the dataset's columns; `home` and `away` name each one's teams."""
    p, draw, margin, pick = (forecasts[n] for n in ("home_prob", "draw_prob", "margin", "pick"))
    (side, chance), by = likeliest(p, draw), favoured(margin)
    has_chance, has_margin, has_draw = ~np.isnan(p), ~np.isnan(margin), ~np.isnan(p + draw)
    text, notes = np.full((2, len(p)), "", dtype=object)

    def names(sides: Array, rows: Array, drawn: str = "Draw") -> Array:
        own = np.where(sides[rows] == HOME, home[rows], away[rows])
        own[sides[rows] == DRAW], own[sides[rows] == 0] = drawn, "Even at"
        return own

    text[has_chance] = names(side, has_chance) + " " + _percents(chance[has_chance])
    text[has_chance & forecasts["prob_derived"]] += "†"
    text[has_chance & has_margin] += ", "
    if (rows := (by != 0) & (by != side)).any():
        text[rows] += names(by, rows) + " "
    text[has_margin] += each(margin_words, np.abs(margin[has_margin]) * np.abs(by[has_margin]))
    text[has_margin & forecasts["margin_derived"]] += "†"
    # A pick is named only where the figures do not say it already.
    if (rows := (pick != 0) & (pick != np.where(side, side, by))).any():
        picked = np.where(
            np.isin(pick[rows], (HOME, AWAY, DRAW)), names(pick, rows, "a draw"), "a side"
        )
        text[rows] += np.where((has_chance | has_margin)[rows], "; picks ", "Picks ") + picked
    if has_draw.any():
        others = (HOME, home, p), (DRAW, np.full(len(p), "draw", dtype=object), draw)
        for end, name, rest in (*others, (AWAY, away, away_chance(p, draw))):
            rows = has_draw & (side != end)
            notes[rows & (notes != "")] += ", "
            notes[rows] += name[rows] + " " + _percents(rest[rows])
    bar, of_draw = (np.round(100 * or_zero(one)).astype(int) for one in (p, p * 0 + draw))
    return Words(text, notes, np.where(has_chance, bar, np.array(None)), of_draw)

"""Probabilities and margins, each from the first of the columns that can give it."""

import numpy as np

from sitegen.basics.arrays import Array, first_known, group_numbers
from sitegen.reading import cells
from sitegen.reading.headers import without_position
from sitegen.reading.sheets import Sheet
from sitegen.reading.sides import AWAY, DRAW, HOME
from sitegen.reading.stack import StackedSheets
from sitegen.settings.columns import header_key

SMALLEST_IMPLIED_DRAW = 0.02
SMALLEST_BOOK = 0.9
ROUNDING_ALLOWANCE = 0.02
TOLERANCE = 1e-9


def forecasts(stack: StackedSheets, pick: Array) -> dict[str, Array]:
    """A model's own chances and margin; those that prices imply; and where a price is missing."""
    home_prob, draw_prob = _stated_probabilities(stack)
    home_score, away_score = stack.pair("predicted_home_score", "predicted_away_score")
    decimal = _priced(stack, "odds", cells.decimal_odds)
    american = _priced(stack, "moneyline", cells.moneyline_as_decimal_odds)
    priced_home, priced_draw = (
        np.where(np.isnan(decimal[0]), american[k], decimal[k]) for k in (0, 1)
    )
    picks_chance, picks_margin = _of_the_pick(stack, pick)
    margin = stack.values("predicted_margin", cells.number)
    return {
        "home_prob": first_known(home_prob, picks_chance),
        "draw_prob": draw_prob,
        "margin": first_known(margin, home_score - away_score, picks_margin),
        "priced_home": priced_home,
        "priced_draw": priced_draw,
        "handicap": 0 - stack.values("home_spread", cells.number),
        "unpriced": (decimal[2] | american[2]) & np.isnan(priced_home),
    }


def _of_the_pick(stack: StackedSheets, pick: Array) -> tuple[Array, Array]:
    """The pick's own chance and margin, as the home side's."""
    chance = _probability(stack, "pick_prob")
    margin = stack.values("pick_margin", cells.trailing_number)
    stack.report_cell(
        "pick_prob",
        (pick == DRAW) & ~np.isnan(chance),
        lambda _: (
            "is the chance of a draw. Where there are three outcomes, the pick's chance does not "
            "give the others: map home_prob and draw_prob, or the pick alone."
        ),
    )
    sign = np.select([pick == HOME, pick == AWAY], [1, -1], np.nan)
    is_level = (margin == 0) | ((pick == DRAW) & ~np.isnan(margin))
    home_chance = np.select([pick == HOME, pick == AWAY], [chance, (1 - chance).round(15)], np.nan)
    return home_chance, np.where(is_level, 0, sign * np.abs(margin))


def _priced(stack: StackedSheets, kind: str, parse: cells.Parser) -> tuple[Array, Array, Array]:
    """The implied chances of a home win and a draw, and the rows whose prices are incomplete."""
    names = [f"{side}_{kind}" for side in ("home", "draw", "away")]
    if not stack.has_any(names):
        none = np.full(len(stack), np.nan)
        return none, none, np.zeros(len(stack), dtype=bool)
    home, draw, away = (stack.values(name, parse) for name in names)
    filled = [stack.satisfies(name, cells.identifier) for name in names]
    book = 1 / home + 1 / away + np.nan_to_num(1 / draw)
    has_column = [stack.of_sheet(lambda sheet, n=name: n in sheet.cells) for name in names]  # type: ignore[misc]
    for given, absent in (0, 2), (2, 0):
        stack.needs(names[given], filled[given] & ~has_column[absent], names[absent])
    if has_column[1].any():
        # Where most of a competition's matches have a price for the draw, each needs one.
        group, _ = group_numbers(stack.sheet, stack.text("competition")[0])
        three_way = np.bincount(group, ~np.isnan(draw)) > np.bincount(group, ~np.isnan(book)) / 2
        lacks_draw = np.isnan(draw) & (three_way[group] | filled[1] | (book < SMALLEST_BOOK))
        book[has_column[1] & lacks_draw] = np.nan
    stack.report(
        "prices that add up to too little",
        book < SMALLEST_BOOK,
        lambda at: (
            f"its {kind} columns imply chances that add up to only {book[at]:.0%}. If there is a "
            f"price for the draw, call it draw_{kind}; American odds go in the moneyline columns."
        ),
        warn=True,
    )
    return 1 / home / book, 1 / draw / book, np.any(filled, axis=0) & np.isnan(book)


def _stated_probabilities(stack: StackedSheets) -> tuple[Array, Array]:
    home, draw, away = (_probability(stack, f"{side}_prob") for side in ("home", "draw", "away"))
    away_alone = stack.of_sheet(_maps_away_alone)
    home = np.where(away_alone, (1 - away - np.nan_to_num(draw)).round(15).clip(0), home)
    has_home = away_alone | stack.is_filled("home_prob", home)
    stack.needs("away_prob", ~np.isnan(away) & ~has_home, "home_prob")
    stack.needs("draw_prob", ~np.isnan(draw) & ~has_home, "home_prob")
    total = home + np.nan_to_num(draw) + np.nan_to_num(away)
    allowance = ROUNDING_ALLOWANCE + TOLERANCE
    stack.report_cell(
        "home_prob",
        (total > 1 + allowance) | ((total < 1 - allowance) & ~np.isnan(draw + away)),
        lambda i: f"and the row's draw_prob and away_prob add up to {total[i]:.3g}, not to 1.",
    )
    left = 1 - home - away
    draw = first_known(draw, np.where(left >= SMALLEST_IMPLIED_DRAW - TOLERANCE, left, np.nan))
    return home, np.minimum(draw, 1 - home)


def _maps_away_alone(sheet: Sheet) -> bool:
    """An away_prob with no home_prob may be a slip, unless the settings ask for just that."""
    tables = (sheet.source.columns, *sheet.source.models.values())
    return "home_prob" not in sheet.cells and any("away_prob" in table for table in tables)


def _is_in_percent(sheet: Sheet, column: str) -> bool:
    setting = sheet.source.percent
    if isinstance(setting, bool):
        return setting
    return header_key(sheet.headers.get(column, "")) in {
        header_key(without_position(header)) for header in setting
    }


def _probability(stack: StackedSheets, column: str) -> Array:
    values = stack.values(column, cells.percentage_or_number)
    in_percent = stack.of_sheet(lambda sheet: _is_in_percent(sheet, column))
    if in_percent.any():
        bare = in_percent & ~stack.satisfies(column, cells.is_percentage)
        above_one = np.bincount(stack.sheet, bare & (values > 1), len(stack.sheets)) > 0
        if column in ("home_prob", "pick_prob"):
            stack.report_cell(
                column,
                bare & (values > 0) & (values < 1) & ~above_one[stack.sheet],
                lambda _: (
                    "is a fraction, like the rest of its column, but the file's source has "
                    "percent = true. Remove that setting for this file."
                ),
            )
        values = np.where(bare, values / 100, values)

    def cause(index: int) -> str:
        signed = in_percent[index] or cells.is_percentage(stack.cell(column, index))
        if signed or not 1 < values[index] <= 100:
            return "is not a probability: it should be from 0 to 1, or from 0% to 100%."
        return (
            "is above 1. Correct it or, if the column holds percentages, set percent = true in "
            "the file's [[sources]] table."
        )

    outside = (values < 0) | (values > 1)
    stack.report_cell(column, outside, cause)
    return np.where(outside, np.nan, values)

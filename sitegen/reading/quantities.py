"""Results, probabilities and margins, each from the first of the columns that can give it."""

import numpy as np

from sitegen.arrays import Array
from sitegen.reading import cells
from sitegen.reading.stack import Stack

SMALLEST_IMPLIED_DRAW = 0.02
SMALLEST_BOOK = 0.9
ROUNDING_ALLOWANCE = 0.02
TOLERANCE = 1e-9


def _first_of(*options: Array) -> Array:
    result = options[0]
    for option in options[1:]:
        result = np.where(np.isnan(result), option, result)
    return result


def _is_filled(stack: Stack, column: str, values: Array) -> Array:
    """An unreadable cell counts as filled: it has had its own message."""
    if not stack.problems.errors:
        return ~np.isnan(values)
    return stack.satisfies(column, lambda cell: cell.strip().casefold() not in cells.MISSING)


def _pair(
    stack: Stack, home: str, away: str, parse: cells.Parser = cells.number
) -> tuple[Array, Array]:
    values = {column: stack.values(column, parse) for column in (home, away)}
    filled = {column: _is_filled(stack, column, values[column]) for column in values}
    for given, absent in (home, away), (away, home):
        _needs(stack, given, filled[given] & ~filled[absent], absent)
    return values[home], values[away]


def _needs(stack: Stack, given: str, faulty: Array, absent: str) -> None:
    stack.report_cell(given, faulty, lambda _: f"has no {absent} beside it. Give both or neither.")


def results(stack: Stack) -> dict[str, Array]:
    home, away = _pair(stack, "home_score", "away_score")
    margin = _first_of(home - away, stack.values("actual_margin", cells.number))
    outcome = _first_of((np.sign(margin) + 1) / 2, stack.values("outcome", cells.outcome))
    return {"home_score": home, "away_score": away, "actual_margin": margin, "outcome": outcome}


def predicted_margin(stack: Stack) -> Array:
    home, away = _pair(stack, "predicted_home_score", "predicted_away_score")
    spread = stack.values("home_spread", cells.number)
    return _first_of(stack.values("predicted_margin", cells.number), home - away, 0 - spread)


def probabilities(stack: Stack) -> tuple[Array, Array]:
    """The chance of a home win, and of a draw where the forecast is three-way."""
    home, draw = _stated_probabilities(stack)
    for kind, parse in ("odds", cells.decimal_odds), ("moneyline", cells.moneyline_as_decimal_odds):
        priced = _priced(stack, kind, parse, np.isnan(home))
        home, draw = _first_of(home, priced[0]), np.where(np.isnan(home), priced[1], draw)
    return home, draw


def _priced(stack: Stack, kind: str, parse: cells.Parser, needed: Array) -> tuple[Array, Array]:
    home, away = _pair(stack, f"home_{kind}", f"away_{kind}", parse)
    draw = stack.values(f"draw_{kind}", parse)
    book = 1 / home + 1 / away + np.nan_to_num(1 / draw)
    stack.report(
        "prices that add up to too little",
        needed & (book < SMALLEST_BOOK),
        lambda at: (
            f"its {kind} columns imply chances that add up to only {book[at]:.0%}. If there is a "
            f"price for the draw, call it draw_{kind}; American odds go in the moneyline columns."
        ),
        warn=True,
    )
    return 1 / home / book, 1 / draw / book


def _stated_probabilities(stack: Stack) -> tuple[Array, Array]:
    home, draw, away = (_probability(stack, f"{side}_prob") for side in ("home", "draw", "away"))
    has_home = _is_filled(stack, "home_prob", home)
    _needs(stack, "away_prob", ~np.isnan(away) & ~has_home, "home_prob")
    _needs(stack, "draw_prob", ~np.isnan(draw) & ~has_home, "home_prob")
    total = home + np.nan_to_num(draw) + np.nan_to_num(away)
    allowance = ROUNDING_ALLOWANCE + TOLERANCE
    stack.report_cell(
        "home_prob",
        (total > 1 + allowance) | ((total < 1 - allowance) & ~np.isnan(draw + away)),
        lambda i: f"and the row's draw_prob and away_prob add up to {total[i]:.3g}, not to 1.",
    )
    left = 1 - home - away
    draw = _first_of(draw, np.where(left >= SMALLEST_IMPLIED_DRAW - TOLERANCE, left, np.nan))
    return home, np.minimum(draw, 1 - home)


def _probability(stack: Stack, column: str) -> Array:
    values = stack.values(column, cells.percentage_or_number)
    in_percent = stack.of_sheet(lambda sheet: sheet.source.percent)
    if in_percent.any():
        bare = in_percent & ~stack.satisfies(column, cells.is_percentage)
        above_one = np.bincount(stack.sheet, bare & (values > 1), len(stack.sheets)) > 0
        if column == "home_prob":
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

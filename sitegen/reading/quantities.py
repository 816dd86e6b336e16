"""Results, probabilities and margins, each from the first of the columns that can give it."""

import numpy as np

from sitegen.arrays import Array, group_numbers
from sitegen.columns import RESULT
from sitegen.reading import cells, voids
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


def _pair(stack: Stack, home: str, away: str) -> tuple[Array, Array]:
    values = {column: stack.values(column, cells.number) for column in (home, away)}
    filled = {column: _is_filled(stack, column, values[column]) for column in values}
    for given, absent in (home, away), (away, home):
        _needs(stack, given, filled[given] & ~filled[absent], absent)
    return values[home], values[away]


def _needs(stack: Stack, given: str, faulty: Array, absent: str) -> None:
    stack.report_cell(given, faulty, lambda _: f"has no {absent} beside it. Give both or neither.")


def results(stack: Stack) -> dict[str, Array]:
    """Also which rows are `called_off`, and which say that they have no result: `voided`."""
    said = {name: stack.satisfies(name, voids.stands_in_for_a_score) for name in RESULT}
    voided = np.any([stack.satisfies("status", voids.means_no_result), *said.values()], axis=0)
    called_off = [stack.satisfies(name, voids.is_called_off) for name in ("status", *RESULT)]
    stack.blank_out(voided, RESULT)
    home, away = _pair(stack, "home_score", "away_score")
    margin = _first_of(home - away, stack.values("actual_margin", cells.number))
    outcome = _first_of((np.sign(margin) + 1) / 2, stack.values("outcome", cells.outcome))
    return {
        **dict(zip(RESULT, (home, away, margin, outcome), strict=True)),
        "voided": voided,
        "called_off": np.any(called_off, axis=0),
    }


def forecasts(stack: Stack) -> dict[str, Array]:
    """A model's own chances and margin; those that prices imply; and where a price is missing."""
    home_prob, draw_prob = _stated_probabilities(stack)
    home_score, away_score = _pair(stack, "predicted_home_score", "predicted_away_score")
    decimal = _priced(stack, "odds", cells.decimal_odds)
    american = _priced(stack, "moneyline", cells.moneyline_as_decimal_odds)
    priced_home, priced_draw, _ = np.where(np.isnan(decimal[0]), american, decimal)
    return {
        "home_prob": home_prob,
        "draw_prob": draw_prob,
        "margin": _first_of(
            stack.values("predicted_margin", cells.number), home_score - away_score
        ),
        "priced_home": priced_home,
        "priced_draw": priced_draw,
        "handicap": 0 - stack.values("home_spread", cells.number),
        "unpriced": (decimal[2] | american[2]) & np.isnan(priced_home),
    }


def _priced(stack: Stack, kind: str, parse: cells.Parser) -> tuple[Array, Array, Array]:
    """The implied chances of a home win and a draw, and the rows whose prices are incomplete."""
    names = [f"{side}_{kind}" for side in ("home", "draw", "away")]
    home, draw, away = (stack.values(name, parse) for name in names)
    filled = [stack.satisfies(name, cells.identifier) for name in names]
    book = 1 / home + 1 / away + np.nan_to_num(1 / draw)
    has_column = [stack.of_sheet(lambda sheet, n=name: n in sheet.cells) for name in names]  # type: ignore[misc]
    for given, absent in (0, 2), (2, 0):
        _needs(stack, names[given], filled[given] & ~has_column[absent], names[absent])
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

"""The figures that a row gives for a forecast, parsed and checked, for the targets to read."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from sitegen.basics.arrays import Array, first_known, group_numbers
from sitegen.reading import cells
from sitegen.reading.headers import without_position
from sitegen.reading.market import PRICE
from sitegen.reading.sheets import Sheet
from sitegen.reading.stack import StackedSheets
from sitegen.settings.columns import header_key
from sitegen.targets import TARGETS
from sitegen.targets.lookups import WINNER_COLUMNS, targets_in
from sitegen.targets.sides import AWAY, DRAW, HOME, TOLERANCE, favoured

SMALLEST_IMPLIED_DRAW = 0.02
SMALLEST_BOOK = 0.9
ROUNDING_ALLOWANCE = 0.02
# Prices as they were quoted, in decimal odds; and the total that the last two are on.
QUOTES = ("home_quote", "draw_quote", "away_quote", "over_quote", "under_quote", "line_quote")


class Quantities:
    """The `Cells` that targets read. Each gives an array with an entry for each row."""

    def __init__(self, stack: StackedSheets, pick: Array) -> None:
        self._stack, self._pick = stack, pick
        # Several targets may read one column, whose faults are told only once.
        self.number, self.pair = cache(self._number), cache(stack.pair)
        self.unpriced = np.zeros(len(stack), dtype=bool)  # rows whose prices are incomplete
        self.quotes: dict[str, Array] = {}

    def _number(self, header: str, least: float = -math.inf) -> Array:
        values = self._stack.values(header, cells.number)
        self.refuse(header, values < least, f"cannot be below {least:g}.")
        return values

    def chance(self, header: str) -> Array:
        return probability(self._stack, header)

    def refuse(self, header: str, rows: Array, cause: str) -> None:
        self._stack.report_cell(header, rows, lambda _: cause)

    def implied_chance(self, price: str, other_price: str) -> Array:
        """The chance that the first of two opposite prices implies, less the bookmaker's margin."""
        one, other = (self._stack.values(name, cells.any_odds) for name in (price, other_price))
        self.unpriced |= np.isnan(one) != np.isnan(other)
        self.quotes |= {_quote(price): one, _quote(other_price): other}
        return np.asarray(other / (one + other))

    def home_and_draw_chances(self) -> tuple[Array, Array]:
        return _stated_probabilities(self._stack)

    def home_and_draw_prices(self) -> tuple[Array, Array]:
        """The chances that decimal odds imply, or else moneylines, less the bookmaker's margin."""
        decimal = _priced(self._stack, "odds", cells.decimal_odds)
        american = _priced(self._stack, "moneyline", cells.moneyline_as_decimal_odds)
        home = first_known(decimal.home, american.home)
        self.unpriced |= (decimal.is_incomplete | american.is_incomplete) & np.isnan(home)
        odds = np.where(np.isnan(decimal.home), american.odds, decimal.odds)
        self.quotes |= dict(zip(QUOTES[:3], np.where(np.isnan(home), np.nan, odds), strict=True))
        return home, np.where(np.isnan(decimal.home), american.draw, decimal.draw)

    def pick(self) -> Array:
        return self._pick

    def chance_by_pick(self) -> Array:
        """The home side's chance, from that of the side that was picked."""
        chance, pick = self.chance("pick_prob"), self._pick
        self._stack.report_cell(
            "pick_prob",
            (pick == DRAW) & ~np.isnan(chance),
            lambda _: (
                "is the chance of a draw. Where there are three outcomes, the pick's chance does "
                "not give the others: map home_prob and draw_prob, or the pick alone."
            ),
        )
        return first_known(_of_the_home_side(chance, pick), self._chance_by_favourite())

    def _chance_by_favourite(self) -> Array:
        """The home side's chance, from that of the side that a handicap favours, or does not."""
        if not self._stack.has_any(["favourite_prob", "underdog_prob"]):
            return np.full(len(self._pick), np.nan)
        chance = first_known(self.chance("favourite_prob"), 1 - self.chance("underdog_prob"))
        handicap = self.number("handicap")
        for name in "favourite_prob", "underdog_prob":
            is_given = self._stack.satisfies(name, cells.identifier)
            self._stack.needs(name, is_given & np.isnan(handicap), "handicap")
        return _of_the_home_side(chance, favoured(-handicap))

    def margin_by_pick(self) -> Array:
        """The home side's margin, from that of the side that was picked."""
        size, pick = np.abs(self._stack.values("pick_margin", cells.trailing_number)), self._pick
        is_level = (size == 0) | ((pick == DRAW) & ~np.isnan(size))
        return np.select([is_level, pick == HOME, pick == AWAY], [0, size, -size], np.nan)


def _of_the_home_side(chance: Array, side: Array) -> Array:
    return np.select([side == HOME, side == AWAY], [chance, (1 - chance).round(15)], np.nan)


def _quote(header: str) -> str:
    return header.removesuffix("_odds") + "_quote"


def forecasts(stack: StackedSheets, pick: Array, with_quotes: bool) -> dict[str, Array]:
    """Each target's columns and marks, and the columns again, after PRICE, as prices give them."""
    quantities = Quantities(stack, pick)
    found: dict[str, Array] = {}
    for target in TARGETS:
        prices = {PRICE + name: values for name, values in target.prices(quantities).items()}
        found |= target.read(quantities) | prices
    quotes = quantities.quotes | {"line_quote": found[PRICE + "over_line"]} if with_quotes else {}
    # A project has the columns of all the targets beyond the winner, or of none.
    beyond = [name for name in found if name.removeprefix(PRICE) not in WINNER_COLUMNS]
    if all(np.isnan(found[name]).all() for name in beyond):
        found = {name: values for name, values in found.items() if name not in beyond}
    for target in targets_in(found):
        found |= {mark: stack.flags(mark, cells.truth) for mark in target.marks}
    return found | quotes | {"unpriced": quantities.unpriced}


class _Prices(NamedTuple):
    home: Array  # the implied chance
    draw: Array
    is_incomplete: Array
    odds: Array  # a row each for home, draw and away


def _priced(stack: StackedSheets, kind: str, parse: cells.Parser) -> _Prices:
    names = [f"{side}_{kind}" for side in ("home", "draw", "away")]
    if not stack.has_any(names):
        none = np.full(len(stack), np.nan)
        return _Prices(none, none, np.zeros(len(stack), dtype=bool), np.array([none] * 3))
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
    is_incomplete = np.any(filled, axis=0) & np.isnan(book)
    return _Prices(1 / home / book, 1 / draw / book, is_incomplete, np.array([home, draw, away]))


def _stated_probabilities(stack: StackedSheets) -> tuple[Array, Array]:
    home, draw, away = (probability(stack, f"{side}_prob") for side in ("home", "draw", "away"))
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
    """Whether the settings ask for an away_prob with no home_prob, which may else be a slip."""
    tables = (sheet.source.columns, *sheet.source.models.values())
    return "home_prob" not in sheet.cells and any("away_prob" in table for table in tables)


def _is_in_percent(sheet: Sheet, column: str) -> bool:
    setting = sheet.source.percent
    if isinstance(setting, bool):
        return setting
    return header_key(sheet.headers.get(column, "")) in {
        header_key(without_position(header)) for header in setting
    }


def probability(stack: StackedSheets, column: str) -> Array:
    """A column of chances, from fractions or percentages."""
    values = stack.values(column, cells.percentage_or_number)
    in_percent = stack.of_sheet(lambda sheet: _is_in_percent(sheet, column))
    if in_percent.any():
        bare = in_percent & ~stack.satisfies(column, cells.is_percentage)
        above_one = np.bincount(stack.sheet, bare & (values > 1), len(stack.sheets)) > 0
        if column in ("home_prob", "pick_prob", "chance"):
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

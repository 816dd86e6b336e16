"""Several contests side by side, and sums over the matches that each two of their models share."""

import math
from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise, starmap
from typing import Any, NamedTuple

import numpy as np

from sitegen.basics.arrays import Array, run_leader, run_numbers, run_starts, where

_CELLS_AT_ONCE = 2**15  # so that the tables stay in the processor's cache
_FEWEST_MATCHES_AT_ONCE = 256


class Seats(NamedTuple):
    """Where each row stands: its contest, its match, and its model's number in that contest.

    The rows are in order of contest, and a match's rows are adjacent.
    """

    contest: Array
    match: Array
    seat: Array
    shape: tuple[int, int]  # how many contests there are, and the most models that any has

    def take(self, rows: Array) -> Seats:
        return Seats(self.contest[rows], self.match[rows], self.seat[rows], self.shape)

    def renumbered(self, kept: Array) -> Seats:
        """With only the seats that are `kept`, and the contests that have any, counted afresh."""
        contest, seat = kept.any(axis=1).cumsum() - 1, kept.cumsum(axis=1) - 1
        shape = int(contest[-1]) + 1, int(seat.max()) + 1
        return Seats(contest[self.contest], self.match, seat[self.contest, self.seat], shape)

    def tally(self, condition: Array) -> Array:
        """How many rows meet the condition, by contest and seat."""
        cell = (self.contest * self.shape[1] + self.seat)[condition]
        return np.bincount(cell, minlength=math.prod(self.shape)).reshape(self.shape)


class _Part(NamedTuple):
    """Some rows, laid out as a stack of tables of matches by models."""

    rows: slice
    cells: Array  # each row's place in the flattened stack
    shape: tuple[int, int, int]
    first_tables: Array  # of each contest in it
    into: Any  # where its sums go among those of all contests and seats


class Tables:
    """The rows as tables of matches by models, so that matrix products can sum over every pair."""

    def __init__(self, seats: Seats) -> None:
        contests, width = self._shape = seats.shape
        match = run_numbers(seats.contest, seats.match)
        nth_match = match - match[run_leader(run_starts(seats.contest))]
        usual = math.ceil((match.max(initial=0) + 1) / contests)
        height = min(usual, max(_CELLS_AT_ONCE // width, _FEWEST_MATCHES_AT_ONCE))
        table = run_numbers(seats.contest, nth_match // height)
        part = table // max(_CELLS_AT_ONCE // (height * width), 1)
        self._parts = []
        for rows in starmap(slice, pairwise([*where(run_starts(part)), len(part)])):
            # A part has columns only for the models that are in it.
            present = np.flatnonzero(np.bincount(seats.seat[rows]))
            own, column = table[rows] - table[rows.start], present.searchsorted(seats.seat[rows])
            cells = (own * height + nth_match[rows] % height) * len(present) + column
            contest = seats.contest[rows][run_starts(own)]
            first = np.flatnonzero(run_starts(contest))
            into: Any = contest[first]
            if len(present) < width:
                into = np.ix_(into, present, present)
            self._parts.append(_Part(rows, cells, (own[-1] + 1, height, len(present)), first, into))

    def sums(
        self, products: Callable[..., dict[str, Array]], **values: Array
    ) -> defaultdict[str, Array]:
        """Each of the `products`, summed over all matches, by contest, model and rival.

        `products` is given a stack of tables for each of the `values`, and one called `made`, which
        is 1 where a model forecast a match.
        """
        totals: defaultdict[str, Array] = defaultdict(
            lambda: np.zeros((*self._shape, self._shape[1]))
        )
        for part in self._parts:
            tables = {name: np.zeros(part.shape) for name in ("made", *values)}
            for name, table in tables.items():
                table.ravel()[part.cells] = values[name][part.rows] if name in values else 1
            for name, sums in products(**tables).items():
                totals[name][part.into] += np.add.reduceat(sums, part.first_tables)
        return totals

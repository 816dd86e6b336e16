"""What every target declares, and what a target does unless it says otherwise."""

import math
from collections.abc import Sequence
from typing import Protocol

lazy import numpy as np

from sitegen.targets.measures import Loss, Metric, Rows, in_sentence
lazy from sitegen.basics.arrays import Array

type Columns = dict[str, Array]


class Cells(Protocol):
    """The columns of the author's files, parsed and checked. `reading/quantities.py` does that."""

    def number(self, header: str, least: float = -math.inf) -> Array: ...
    def chance(self, header: str) -> Array: ...
    def pair(self, header: str, partner: str) -> tuple[Array, Array]: ...
    def home_and_draw_chances(self) -> tuple[Array, Array]: ...
    def home_and_draw_prices(self) -> tuple[Array, Array]: ...
    def implied_chance(self, price: str, other_price: str) -> Array: ...
    def refuse(self, header: str, rows: Array, cause: str) -> None: ...
    def pick(self) -> Array: ...
    def chance_by_pick(self) -> Array: ...
    def margin_by_pick(self) -> Array: ...


class Mean(Protocol):
    """Takes the mean of some values within groups of the rows, passing over NaN."""

    def __call__(self, values: Array, /) -> Array: ...


class Usual(Protocol):
    """Tells each row what is usual among the matches that its naive model knows."""

    def mean(self, values: Array, no_home: float | Array | None = None) -> Array:
        """The mean; or, for a figure that depends on who is at home, `no_home` where nobody is."""

    def commonest(self, values: Array) -> Array:
        """The commonest value."""


class Target:
    """Something that can be forecast about a match. It is a Chance, a Number or a Choice."""

    key: str
    noun: str  # as a sentence names it
    columns: tuple[str, ...]  # that hold a forecast; the first is filled whenever there is one
    other_headers: tuple[str, ...] = ()  # from which `read` and `prices` can fill those
    mapped_headers: tuple[str, ...] = ()  # likewise, but only where the settings map them
    # For `init`: the meanings in vocabulary.toml that a stranger's header for a column would have.
    headed: tuple[tuple[str, set[str]], ...] = ()
    terms: tuple[str, ...] = ()  # those of its columns that only set the question, as a line does
    # Such targets share the leaderboard, and are in every export. Any other has standings of its
    # own, and leaves no trace in a project that does not forecast it.
    is_about_the_winner = False
    derived_mark: str | None = None  # the column that is true where `derived` gave the figure
    derivation: str  # what a note says of such figures
    priced_mark: str | None = None  # the column that is true where `prices` gave it
    # A price is the market's forecast if its model ever states one of these targets (None: any).
    overrules_prices: tuple[str, ...] | None = None

    metrics: Sequence[Metric]  # which all score the same forecasts
    losses: Sequence[Loss] = ()  # of which the first ranks the models, unless `rank_by` is set

    @property
    def count(self) -> str:
        """The export's column for the number of matches that were scored on it."""
        return f"n_{self.key}"

    @property
    def title(self) -> str:
        return f"{self.noun.capitalize()}s"

    @property
    def forecasts(self) -> str:
        """What a model is said to give."""
        return f"{self.noun}s"

    @property
    def marks(self) -> list[str]:
        return [mark for mark in (self.derived_mark, self.priced_mark) if mark]

    def key_of(self, measure: str) -> str:
        """The name of one of its form's metrics. Only the winner's and the margin's are bare."""
        return measure if self.is_about_the_winner else f"{self.key}_{measure}"

    def label_of(self, measure: str) -> str:
        if self.is_about_the_winner:
            return measure
        return f"{self.noun.capitalize()} {in_sentence(measure)}"

    def read(self, cells: Cells) -> Columns:
        """Its columns, from the author's files."""
        return {}

    def prices(self, cells: Cells) -> Columns:
        """Its columns as a bookmaker's prices give them, if there are such prices."""
        return {}

    def is_stated(self, forecasts: Rows) -> Array:
        """Whether each forecast has a figure in this target's own columns."""
        if not self.columns:
            return np.zeros(len(forecasts["pick"]), dtype=bool)
        return np.asarray(~np.isnan(forecasts[self.columns[0]]))

    def is_own(self, forecasts: Rows) -> Array:
        """Whether each forecast's author stated it: it was neither derived nor a price."""
        is_marked = np.any([forecasts[mark] for mark in self.marks], axis=0)
        return np.asarray(self.is_stated(forecasts) & ~is_marked)

    def turned(self, forecasts: Rows) -> Columns:
        """Those of its columns that change when the two sides are swapped."""
        return {}

    def averaged(self, forecasts: Rows, mean: Mean) -> Columns:
        """Its columns for the average of each match's forecasts."""
        return {name: mean(forecasts[name]) for name in self.columns}

    def derived(self, forecasts: Rows, margin_scale: Array) -> Array:
        """Its first column as other targets imply it. Only one with a `derived_mark` is asked."""
        raise NotImplementedError

    def prepared(self, rows: Rows) -> Columns:
        """What its metrics read besides its columns, from forecasts beside their results."""
        return {}

    def naive(self, rows: Rows, usual: Usual) -> Columns:
        """The naive model's forecast, under the names that its metrics read."""
        return {}

    def statements(self, rows: Rows) -> tuple[Array | None, Array]:
        """The side that each forecast favours, if sides come into it, and the words that follow."""
        raise NotImplementedError

    def phrases(self, forecasts: Rows) -> Array:
        """What each forecast says of it, as that is shown beside a match."""
        return self.statements(forecasts)[1]

"""Some rows of Scores, and ways to group them.

A site has thousands of samples, and pandas takes too long over each. So a sample hands out plain
arrays, cut from columns that are converted once.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, run_starts, split_by
from sitegen.reading.sides import AWAY
from sitegen.scoring.metrics import Calls


@dataclass(frozen=True)
class Grouping:
    """Each row's group, as a position in `labels`."""

    of_row: Array
    labels: Sequence[Any]

    @classmethod
    def of_present(cls, of_row: Array, labels: Sequence[Any]) -> Grouping:
        """Without the labels that no row has."""
        least = int(of_row.min(initial=len(labels)))
        present = np.bincount(of_row - least) > 0
        kept = [labels[least + at] for at in np.flatnonzero(present).tolist()]
        return cls((np.cumsum(present) - 1)[of_row - least], kept)


By = Sequence[str | Grouping]  # columns of Scores, or groupings of one's own


class _Columns:
    def __init__(self, scores: pd.DataFrame) -> None:
        self.scores = scores
        self._values: dict[str, Array] = {}
        self._groupings: dict[str, Grouping] = {}

    def values(self, name: str) -> Array:
        if name not in self._values:
            self._values[name] = self.scores[name].to_numpy()
        return self._values[name]

    def grouping(self, name: str) -> Grouping:
        """In the column's own order, with None last, for the rows that have no value."""
        if name not in self._groupings:
            column = self.scores[name].astype("category").cat
            labels = [*column.categories.tolist(), None]
            self._groupings[name] = Grouping(column.codes.to_numpy(np.int32) % len(labels), labels)
        return self._groupings[name]


class Sample:
    """Its rows keep the order of Scores: by match, in order of play, and then by model."""

    def __init__(self, scores: pd.DataFrame | _Columns, rows: Array | slice = slice(None)) -> None:
        self._whole = scores if isinstance(scores, _Columns) else _Columns(scores)
        self._rows = rows
        self._values: dict[str, Array] = {}
        self._groupings: dict[str, Grouping] = {}

    def __len__(self) -> int:
        return len(self["match"])

    def __getitem__(self, column: str) -> Array:
        if column not in self._values:
            self._values[column] = self._whole.values(column)[self._rows]
        return self._values[column]

    @property
    def table(self) -> pd.DataFrame:
        return self._whole.scores.iloc[self._rows]

    @property
    def positions(self) -> Array:
        """Of its rows in Scores."""
        if isinstance(self._rows, slice):
            return np.arange(*self._rows.indices(len(self._whole.scores)))
        return self._rows

    @property
    def forecasts(self) -> Array:
        """Of its rows in the dataset's table of forecasts."""
        return np.asarray(self._whole.scores.index.to_numpy()[self._rows])

    @property
    def match_starts(self) -> Array:
        """True at the first row of each match."""
        return run_starts(self["match"])

    @property
    def side(self) -> Array:
        return np.asarray(self._whole.grouping("pick").of_row[self._rows] + AWAY)

    @cached_property
    def calls(self) -> Calls:
        named = ("p", "home_prob", "draw_prob", "predicted_margin", "outcome", "actual_margin")
        return Calls(self.side, *(self[name] for name in (*named, "draw_credit", "three_way")))

    def afresh(self) -> Sample:
        """The same rows, with a store of its own that goes when it does."""
        return Sample(self._whole, self._rows)

    def take(self, rows: Array | slice) -> Sample:
        return Sample(self._whole, self.positions[rows])

    def is_by(self, model: str) -> Array:
        models = self.grouping("model")
        return np.asarray(
            models.of_row == (models.labels.index(model) if model in models.labels else -1)
        )

    def grouping(self, by: str | Grouping) -> Grouping:
        """A column's values that are present in this sample."""
        if isinstance(by, Grouping):
            return by
        if by not in self._groupings:
            whole = self._whole.grouping(by)
            self._groupings[by] = Grouping.of_present(whole.of_row[self._rows], whole.labels)
        return self._groupings[by]

    @cached_property
    def teams(self) -> Grouping:
        """Two entries for each row: its home side, and then its away side."""
        home, away = (self._whole.grouping(side) for side in ("home", "away"))
        both = np.column_stack([home.of_row[self._rows], away.of_row[self._rows]])
        return Grouping.of_present(both.ravel(), home.labels)

    def split(self, by: By) -> Iterator[tuple[tuple[Hashable, ...], Sample]]:
        """Each group that has rows, with its labels."""
        if not by:
            yield from [((), self)] if len(self) else []
            return
        first, positions = self.grouping(by[0]), self.positions
        for label, rows in zip(
            first.labels, split_by(first.of_row, len(first.labels)), strict=True
        ):
            own = positions[rows]
            is_unbroken = len(own) and (np.diff(own) == 1).all()
            part = Sample(self._whole, slice(own[0], own[-1] + 1) if is_unbroken else own)
            rest = [g if isinstance(g, str) else Grouping(g.of_row[rows], g.labels) for g in by[1:]]
            for labels, group in part.split(rest):
                yield (label, *labels), group

"""Some rows of Scores, and ways to group them.

A site has thousands of samples, and pandas takes too long over each. So a sample hands out plain
arrays, cut from columns that are converted once.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, run_starts, split_by
from sitegen.targets.lookups import targets_in
from sitegen.targets.measures import Metric
from sitegen.targets.target import Target


@dataclass(frozen=True)
class Grouping:
    """Each row's group, as a position in `labels`."""

    of_row: Array
    labels: Sequence[Any]

    @classmethod
    def of_present(cls, of_row: Array, labels: Sequence[Any]) -> Grouping:
        """A grouping without the labels that no row has."""
        least = int(of_row.min(initial=len(labels)))
        present = np.bincount(of_row - least) > 0
        kept = [labels[least + at] for at in np.flatnonzero(present).tolist()]
        return cls((np.cumsum(present) - 1)[of_row - least], kept)


By = Sequence[str | Grouping]  # columns of Scores, or groupings of one's own


class _Columns:
    def __init__(self, scores: pd.DataFrame) -> None:
        self.scores, self.targets = scores, targets_in(scores)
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
    """Some rows of Scores, in its order: by match, in order of play, and then by model."""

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
        """The positions of its rows in Scores."""
        if isinstance(self._rows, slice):
            return np.arange(*self._rows.indices(len(self._whole.scores)))
        return self._rows

    @property
    def forecasts(self) -> Array:
        """The positions of its rows in the dataset's table of forecasts."""
        return np.asarray(self._whole.scores.index.to_numpy()[self._rows])

    @property
    def match_starts(self) -> Array:
        """True at the first row of each match."""
        return run_starts(self["match"])

    @property
    def targets(self) -> list[Target]:
        """The project's, whether or not these rows forecast them."""
        return self._whole.targets

    @property
    def metrics(self) -> list[Metric]:
        return [metric for target in self.targets for metric in target.metrics]

    @classmethod
    def joined(cls, samples: Sequence[Sample]) -> Sample:
        """The rows of each in turn."""
        return cls(samples[0]._whole, _compact(np.concatenate([one.positions for one in samples])))

    def take(self, rows: Array | slice) -> Sample:
        return Sample(self._whole, _compact(self.positions[rows]))

    def saying(self, columns: Mapping[str, Array]) -> Sample:
        """The same rows with other values in these columns, which `take` would not keep."""
        other = Sample(self._whole, self._rows)
        other._values = self._values | dict(columns)
        return other

    def scored_on(self, target: Target) -> Array:
        """Whether each row has a score on the target."""
        return np.asarray(~np.isnan(self[target.metrics[0].column]))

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
        group, groupings = self.combined(by)
        cells, first, of_row = np.unique(group, return_index=True, return_inverse=True)
        positions = self.positions
        for row, rows in zip(first.tolist(), split_by(of_row, len(cells)), strict=True):
            labels = tuple(one.labels[one.of_row[row]] for one in groupings)
            yield labels, Sample(self._whole, _compact(positions[rows]))

    def combined(self, by: By) -> tuple[Array, list[Grouping]]:
        """Each row's place in the product of some groupings' labels; and those groupings."""
        groupings = [self.grouping(one) for one in by]
        group = np.zeros(len(self), dtype=np.int64)
        for grouping in groupings:
            group = group * len(grouping.labels) + grouping.of_row
        return group, groupings


def _compact(positions: Array) -> Array | slice:
    """A slice, if the positions are consecutive: a column cut by a slice takes no memory."""
    if len(positions) and (np.diff(positions) == 1).all():
        return slice(int(positions[0]), int(positions[-1]) + 1)
    return positions

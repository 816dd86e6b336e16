"""Every metric for each group of a sample, beside the naive model's figure on the same matches."""

import math
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from sitegen.basics.arrays import Array, ratio, records
from sitegen.reading.sides import AWAY, DRAW, HOME
from sitegen.scoring.intervals import fieller, wilson
from sitegen.scoring.metrics import METRICS, SCORES, Calls, Metric, correct
from sitegen.scoring.sample import By, Grouping, Sample

Scored = Mapping[str, Array]  # each row's scores, by their column's name
_MEASURED_AGAINST_NAIVE = {m.column for m in METRICS.values() if m.against_naive}


class Estimate(NamedTuple):
    """One metric for one group. Whatever it lacks is NaN."""

    value: float
    n: int
    naive: float
    low: float
    high: float


class Record(NamedTuple):
    """One group's figures."""

    summary: Summary
    at: int

    @property
    def n(self) -> int:
        return self.summary.sizes[self.at]

    def of(self, metric: Metric) -> Estimate:
        return self.summary.estimates(metric)[self.at]


class Summary:
    """A record for every combination of the groups' labels, as in `summary[season, model]`."""

    def __init__(
        self,
        labels: Sequence[Sequence[Hashable]],
        sizes: Array,
        parts: Mapping[str, tuple[Array, ...]],
    ) -> None:
        self.labels, self.sizes, self._parts = labels, list[int](sizes.tolist()), parts
        self._estimates: dict[Metric, list[Estimate]] = {}

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        keys: Iterable[Hashable] = (
            self.labels[0] if len(self.labels) == 1 else product(*self.labels)
        )
        return {key: at for at, key in enumerate(keys)}

    def __getitem__(self, key: Hashable) -> Record:
        return Record(self, self._positions[key])

    def arrays(self, metric: Metric) -> tuple[Array, ...]:
        """An Estimate's fields, for every group. Skill on one match means nothing, and is NaN."""
        value, n, *rest = self._parts[metric.key]
        return np.where(n > 1, value, np.nan) if metric.is_skill else value, n, *rest

    def estimates(self, metric: Metric) -> list[Estimate]:
        """For every group in turn."""
        if metric not in self._estimates:
            self._estimates[metric] = records(Estimate, *self.arrays(metric))
        return self._estimates[metric]

    def columns(self) -> dict[str, Array]:
        """As exported: each metric after its count, and before its interval and naive figure."""
        columns: dict[str, Array] = {}
        for key, (value, n, naive, low, high) in self._parts.items():
            metric = METRICS[key]
            columns |= {metric.count: n, key: value}
            columns |= {f"{key}_low": low, f"{key}_high": high} if metric.has_interval else {}
            columns |= {metric.naive: naive} if metric.naive else {}
        return columns


class _Totals:
    """Sums by group, over the rows that one score covers."""

    def __init__(self, group: Array, shape: tuple[int, ...], scores: Array, running: bool) -> None:
        self._size, self._shape, self._running = math.prod(shape), shape, running
        # Rows that it does not cover go to a spare group, which saves copying every array.
        gaps = np.isnan(scores)
        self.left_out = np.count_nonzero(gaps)
        self._group = np.where(gaps, self._size, group) if self.left_out else group
        self._is_empty = self.left_out == len(gaps)
        self.n = np.zeros(self._size, dtype=int) if self._is_empty else self._sum(None)
        self._divisor = np.where(self.n, self.n, np.nan)

    def _sum(self, values: Array | None) -> Array:
        sums = np.bincount(self._group, values, self._size + 1)[: self._size]
        return sums.reshape(self._shape).cumsum(axis=0).ravel() if self._running else sums

    def mean(self, values: Array) -> Array:
        return self._divisor if self._is_empty else self._sum(values) / self._divisor


def _combined(sample: Sample, by: By) -> tuple[Array, list[Grouping], tuple[int, ...]]:
    groupings = [sample.grouping(one) for one in by]
    group = np.zeros(len(sample), dtype=np.int64)
    for grouping in groupings:
        group = group * len(grouping.labels) + grouping.of_row
    return group, groupings, tuple(len(grouping.labels) for grouping in groupings)


def naive_calls(sample: Sample, by: By, covered: Scored | None = None) -> Calls:
    """Within each group: the commonest result, the home win rate and the mean margin.

    Where there is no home side, it tosses a coin.
    """
    (group, _, shape), calls, no_home = _combined(sample, by), sample.calls, sample["no_home"]
    any_no_home = no_home.any()

    def usual(column: str, values: Array, otherwise: float) -> Array:
        scores = (covered or sample)[column]
        if not any_no_home:
            return _Totals(group, shape, scores, False).mean(values).take(group)
        means = _Totals(group, shape, np.where(no_home, np.nan, scores), False).mean(values)
        return np.where(no_home, otherwise, means[group])

    side = np.where(usual("correct", calls.y, 0) < 0.5, AWAY, HOME)
    if calls.three_way.any():
        as_draws, as_side = (
            usual("correct", correct(calls._replace(side=s)), 0) for s in (np.array(DRAW), side)
        )
        side = np.where(as_draws > as_side, DRAW, side)
    return calls._replace(
        side=np.where(no_home, 0, side),
        p=usual("brier", calls.y, 0.5),
        margin=usual("squared_error", calls.actual_margin, 0),
    )


def naive_scores(
    sample: Sample, by: By, covered: Scored | None = None, wanted: Collection[str] = SCORES
) -> Scored:
    calls = naive_calls(sample, by, covered)
    return {name: SCORES[name](calls) for name in wanted if name in _MEASURED_AGAINST_NAIVE}


def summarise(
    sample: Sample,
    by: By,
    naive: Scored | None = None,
    intervals: bool = False,
    running: bool = False,
    covered: Scored | None = None,
    metrics: Collection[Metric] = METRICS.values(),
) -> Summary:
    """Each group has its own naive model, unless it is given the `naive` scores of a larger one.

    A `running` summary gives the totals so far, along the first grouping.
    """
    (group, groupings, shape), own = _combined(sample, by), covered or sample
    scores = {metric.column: metric.score for metric in metrics}
    naive = naive or naive_scores(sample, by, covered, scores)
    # Scores that are counted under one name cover the same rows.
    columns = {metric.count: metric.column for metric in metrics}
    by_count = {count: _Totals(group, shape, own[name], running) for count, name in columns.items()}
    totals = {metric.column: by_count[metric.count] for metric in metrics}
    means = {name: totals[name].mean(own[name]) for name in scores}
    naive_means = {name: totals[name].mean(naive[name]) for name in scores if name in naive}
    none, parts = np.full(math.prod(shape), np.nan), {}
    for metric in metrics:
        name, (low, high) = metric.column, (none, none)
        total, n = totals[name], totals[name].n
        value = metric.from_mean(means[name], n)
        usual = metric.from_mean(naive_means[name], n) if metric.against_naive else none
        if metric.is_skill:
            value, usual = 1 - ratio(value, usual), np.zeros(len(n))
        if intervals and metric.has_interval and metric.is_skill:
            pairs = (own[name], own[name]), (own[name], naive[name]), (naive[name], naive[name])
            squares = [total.mean(one * other) for one, other in pairs]
            bounds = fieller(n, means[name], naive_means[name], squares)
            high, low = (1 - metric.from_mean(bound, n) for bound in bounds)
        elif intervals and metric.has_interval:
            low, high = wilson(value, n)
        parts[metric.key] = (value, n, usual, low, high)
    of_all = (total for total in by_count.values() if not total.left_out)
    sizes = (next(of_all, None) or _Totals(group, shape, np.zeros(1), running)).n
    return Summary([grouping.labels for grouping in groupings], sizes, parts)


def each_match_once(sample: Sample) -> tuple[Sample, Scored]:
    """The naive model's sample, and which scores cover each match: those that any model has."""
    first = np.flatnonzero(sample.match_starts)
    return sample.take(first), {name: np.fmax.reduceat(sample[name], first) for name in SCORES}

"""Every metric for each group of a sample, beside the naive model's figure on the same matches."""

import math
from collections.abc import Collection, Hashable, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from sitegen.basics.arrays import Array, named_rows, ratio
from sitegen.scoring.intervals import fieller, wilson
from sitegen.scoring.sample import By, Sample
from sitegen.targets.chance import Chance
from sitegen.targets.lookups import TARGET_OF
from sitegen.targets.measures import Metric, Rows
from sitegen.targets.target import Target

Scored = Mapping[str, Array]  # each row's scores, by their column's name


class Estimate(NamedTuple):
    """One metric for one group. Whatever it lacks is NaN."""

    value: float
    n: int
    naive: float
    low: float
    high: float


class Estimates(NamedTuple):
    """One metric for every group: the fields of an Estimate, as arrays."""

    value: Array
    n: Array
    naive: Array
    low: Array
    high: Array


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
        sizes: list[int],
        arrays: Mapping[Metric, Estimates],
    ) -> None:
        self.labels, self.sizes, self.arrays = labels, sizes, arrays
        self._estimates: dict[Metric, list[Estimate]] = {}

    @cached_property
    def _positions(self) -> dict[Hashable, int]:
        keys = self.labels[0] if len(self.labels) == 1 else [*product(*self.labels)]
        return {key: at for at, key in enumerate(keys)}

    def __getitem__(self, key: Hashable) -> Record:
        return Record(self, self._positions[key])

    def part(self, first: int, labels: Sequence[Hashable]) -> Summary:
        """The records from `first` on, under labels of their own."""
        own = slice(first, first + len(labels))
        arrays = {
            metric: Estimates._make(field[own] for field in every)
            for metric, every in self.arrays.items()
        }
        return Summary([labels], self.sizes[own], arrays)

    def estimates(self, metric: Metric) -> list[Estimate]:
        """The metric for every group in turn. Skill on one match means nothing, and is NaN."""
        if metric not in self._estimates:
            every = self.arrays[metric]
            if metric.is_skill:
                every = every._replace(value=np.where(every.n > 1, every.value, np.nan))
            self._estimates[metric] = each_estimate(every)
        return self._estimates[metric]

    def columns(self) -> dict[str, Array]:
        """The figures as exported: each after its count, before its interval and naive figure."""
        columns: dict[str, Array] = {}
        for metric, every in self.arrays.items():
            columns |= {TARGET_OF[metric].count: every.n, metric.key: every.value}
            if metric.has_interval:
                columns |= {f"{metric.key}_low": every.low, f"{metric.key}_high": every.high}
            if metric.naive:
                columns[metric.naive] = every.naive
        return columns


def each_estimate(every: Estimates) -> list[Estimate]:
    return named_rows(Estimate, **every._asdict())


class _Means:
    """Means by group, over the rows that have a score. `running` ones take in earlier groups."""

    def __init__(
        self, group: Array, shape: Sequence[int], scores: Array, running: bool = False
    ) -> None:
        self._size, self._shape, self._running = math.prod(shape), shape, running
        self._group = np.where(np.isnan(scores), self._size, group)  # a spare group for the rest
        self.n = self._sum(None)
        self._divisor = np.where(self.n, self.n, np.nan)

    def _sum(self, values: Array | None) -> Array:
        sums = np.bincount(self._group, values, self._size + 1)[: self._size]
        return sums.reshape(self._shape).cumsum(axis=0).ravel() if self._running else sums

    def of(self, values: Array) -> Array:
        return np.asarray(self._sum(values) / self._divisor)


def summarise(
    sample: Sample,
    by: By,
    naive: Scored | None = None,
    intervals: bool = False,
    running: bool = False,
    covered: Scored | None = None,
    metrics: Collection[Metric] | None = None,
) -> Summary:
    """The `metrics`, or else all of them, for each group of the sample.

    Each group has its own naive model, unless it is given the `naive` scores of a larger one.
    A `running` summary gives the totals so far, along the first grouping. `covered` stands in for
    the sample's own scores, as `each_match_once` gives it.
    """
    metrics = sample.metrics if metrics is None else metrics
    (group, groupings), scores = sample.combined(by), covered or sample
    shape = [len(grouping.labels) for grouping in groupings]
    naive = naive or naive_scores(sample, by, covered, metrics)
    arrays: dict[Metric, Estimates] = {}
    for target in dict.fromkeys(TARGET_OF[metric] for metric in metrics):
        means = _Means(group, shape, scores[target.metrics[0].column], running)
        wanted = [metric for metric in target.metrics if metric in metrics]
        arrays |= _estimates(wanted, means, scores, naive, intervals)
    sizes = _Means(group, shape, np.zeros(1), running).n.tolist()
    return Summary([grouping.labels for grouping in groupings], sizes, arrays)


def _estimates(
    metrics: Sequence[Metric], means: _Means, scores: Rows, naive: Scored, intervals: bool
) -> dict[Metric, Estimates]:
    """The figures of some of one target's metrics, which may share columns of scores."""
    n, none, found = means.n, np.full(len(means.n), np.nan), {}
    if not n.any():
        return dict.fromkeys(metrics, Estimates(none, n, none, none, none))
    columns = {metric.column for metric in metrics}
    mean = {column: means.of(scores[column]) for column in columns}
    naive_mean = {column: means.of(naive[column]) for column in columns if column in naive}
    for metric in metrics:
        column, low, high = metric.column, none, none
        value = metric.from_mean(mean[column], n)
        usual = metric.from_mean(naive_mean[column], n) if metric.against_naive else none
        if metric.is_skill:
            value, usual = 1 - ratio(value, usual), np.zeros(len(n))
        if intervals and metric.has_interval and metric.is_skill:
            own, theirs = scores[column], naive[column]
            squares = [means.of(own * own), means.of(own * theirs), means.of(theirs * theirs)]
            ratios = fieller(n, mean[column], naive_mean[column], squares)
            high, low = (1 - metric.from_mean(end, n) for end in ratios)
        elif intervals and metric.has_interval:
            low, high = wilson(value, n)
        found[metric] = Estimates(value, n, usual, low, high)
    return found


class _Usual:
    """What is usual in each row's group, among the matches that have a score."""

    def __init__(self, sample: Sample, by: By, scores: Array) -> None:
        self._group, groupings = sample.combined(by)
        self._shape = [len(grouping.labels) for grouping in groupings]
        self._scores, self._no_home = scores, sample["no_home"]

    def mean(self, values: Array, no_home: float | Array | None = None) -> Array:
        if no_home is None or not self._no_home.any():
            return np.asarray(
                _Means(self._group, self._shape, self._scores).of(values)[self._group]
            )
        means = _Means(self._group, self._shape, np.where(self._no_home, np.nan, self._scores))
        return np.where(self._no_home, no_home, means.of(values)[self._group])

    def commonest(self, values: Array) -> Array:
        known = ~np.isnan(self._scores)
        distinct, which = np.unique(values[known], return_inverse=True)
        cells, counts = np.unique(self._group[known] * len(distinct) + which, return_counts=True)
        group, value = np.divmod(cells[np.argsort(counts, kind="stable")], len(distinct) or 1)
        found = np.full(math.prod(self._shape), np.nan, dtype=values.dtype)
        found[group] = distinct[value]  # each group's commonest comes last, and so stays
        return np.asarray(found[self._group])


def naive_forecasts(sample: Sample, target: Target, by: By, covered: Scored | None = None) -> Rows:
    """The sample's matches as a naive model forecasts them, with one such model for each group."""
    usual = _Usual(sample, by, (covered or sample)[target.metrics[0].column])
    return sample.saying(target.naive(sample, usual))


def naive_scores(
    sample: Sample,
    by: By,
    covered: Scored | None = None,
    metrics: Collection[Metric] | None = None,
) -> Scored:
    """On each row, the scores of its group's naive model, for the metrics that have one."""
    wanted = [one for one in (sample.metrics if metrics is None else metrics) if one.against_naive]
    scores: dict[str, Array] = {}
    for target in dict.fromkeys(TARGET_OF[metric] for metric in wanted):
        own = {metric.column: metric.score for metric in wanted if metric in target.metrics}
        if np.isnan(unscored := (covered or sample)[target.metrics[0].column]).all():
            scores |= dict.fromkeys(own, unscored)
        else:
            forecasts = naive_forecasts(sample, target, by, covered)
            scores |= {column: score(forecasts) for column, score in own.items()}
    return scores


def each_match_once(sample: Sample) -> tuple[Sample, Scored]:
    """The naive model's sample, and which scores cover each match: those that any model has."""
    first = np.flatnonzero(sample.match_starts)
    covered: dict[str, Array] = {}
    outcomes = {}
    for target in sample.targets:
        is_scored = sample.scored_on(target)
        marks = np.where(np.logical_or.reduceat(is_scored, first), 0, np.nan)
        covered |= dict.fromkeys((metric.column for metric in target.metrics), marks)
        if isinstance(target, Chance) and target.only_where and is_scored.any():
            # What happened depends on the forecast's own terms, so the usual ones are taken.
            usual = np.where(sample[target.only_where], sample[target.actual], np.nan)
            outcomes[target.actual] = happened = np.fmax.reduceat(usual, first)
            marks[np.isnan(happened)] = np.nan
    return sample.take(first).saying(outcomes), covered

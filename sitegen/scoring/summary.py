"""Every metric for each group of scores, beside the naive model's figure on the same matches."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sitegen.arrays import Array, ratio, run_starts
from sitegen.scoring.intervals import fieller, wilson
from sitegen.scoring.scores import Scores, brier, credit, log_loss

Summary = dict[str, Array]
_ROUNDING_NOISE = 1e-20


class _Means:
    """Means by group, over the rows that one metric covers."""

    def __init__(self, group: Array, size: int, metric: Array) -> None:
        # Rows that it does not cover go to a spare group, which saves copying every array.
        self._group = np.where(np.isnan(metric), size, group)
        self._size = size
        self.n = np.bincount(self._group, minlength=size + 1)[:size]
        self._divisor = np.where(self.n == 0, np.nan, self.n)

    def __call__(self, values: Array) -> Array:
        return np.asarray(
            np.bincount(self._group, values, self._size + 1)[: self._size] / self._divisor
        )


class Naive(NamedTuple):
    """The naive model's forecast and scores row by row, under the names that Scores uses."""

    p: Array
    correct: Array
    brier: Array
    log_loss: Array
    squared_error: Array


def naive_scores(scores: Scores, group: Array, size: int) -> Naive:
    """Within each group: the commoner winner, the home win rate and the mean margin.

    Where there is no home side, it tosses a coin.
    """

    def usual(metric: Array, values: Array, otherwise: float) -> Array:
        means = _Means(group, size, np.where(scores.no_home, np.nan, metric))
        return np.where(scores.no_home, otherwise, means(values)[group])

    side = np.where(scores.no_home, 0, np.where(usual(scores.correct, scores.y, 0) < 0.5, -1, 1))
    rate = usual(scores.brier, scores.y, 0.5)
    margin = usual(scores.squared_error, scores.actual_margin, 0)
    squared_error = (margin - scores.actual_margin) ** 2
    return Naive(
        rate,
        credit(side, scores.y, scores.draw_credit),
        brier(rate, scores.y),
        log_loss(rate, scores.y),
        np.where(squared_error < _ROUNDING_NOISE, 0, squared_error),
    )


def summarise(
    scores: Scores, group: Array, size: int, naive: Naive | None = None, intervals: bool = True
) -> Summary:
    """Pass the `naive` of a larger sample when the groups are too short to have their own."""
    naive = naive or naive_scores(scores, group, size)
    picks, probs, margins, three_way = (
        _Means(group, size, metric)
        for metric in (scores.correct, scores.brier, scores.squared_error, scores.rps)
    )
    error = scores.margin - scores.actual_margin
    table = {
        "n": np.bincount(group, minlength=size),
        "n_pick": picks.n,
        "accuracy": picks(scores.correct),
        "naive_accuracy": picks(naive.correct),
        "n_prob": probs.n,
        "brier": probs(scores.brier),
        "naive_brier": probs(naive.brier),
        "log_loss": probs(scores.log_loss),
        "naive_log_loss": probs(naive.log_loss),
        "n_margin": margins.n,
        "rmse": np.sqrt(margins(scores.squared_error)),
        "naive_rmse": np.sqrt(margins(naive.squared_error)),
        "mae": margins(np.abs(error)),
        "bias": margins(error),
        "n_three_way": three_way.n,
        "rps": three_way(scores.rps),
    }
    table["bits"] = probs.n * (1 - table["log_loss"] / math.log(2))
    table["brier_skill"] = 1 - ratio(table["brier"], table["naive_brier"])
    table["rmse_skill"] = 1 - ratio(table["rmse"], table["naive_rmse"])
    if intervals:
        table["accuracy_low"], table["accuracy_high"] = wilson(table["accuracy"], picks.n)
        for key, means, own, other, root in (
            ("brier_skill", probs, scores.brier, naive.brier, 1),
            ("rmse_skill", margins, scores.squared_error, naive.squared_error, 0.5),
        ):
            squares = means(own * own), means(own * other), means(other * other)
            low, high = fieller(means.n, means(own), means(other), squares)
            table[f"{key}_low"], table[f"{key}_high"] = 1 - high**root, 1 - low**root
    return table


def each_match_once(scores: Scores) -> Scores:
    """The naive model's sample: a metric covers a match if it does so for any model."""
    first = np.flatnonzero(run_starts(scores.match))
    return replace(
        scores.take(first),
        brier=np.fmax.reduceat(scores.brier, first),
        squared_error=np.fmax.reduceat(scores.squared_error, first),
    )


def running(by_period: Summary) -> Summary:
    """Totals so far, from a summary shaped periods × models. NaN until a model's first match."""

    def so_far(name: str, count: str, power: int = 1) -> Array:
        total = np.nancumsum(by_period[name] ** power * by_period[count], axis=0)
        return np.asarray(ratio(total, np.cumsum(by_period[count], axis=0)) ** (1 / power))

    return {
        **{
            count: np.cumsum(by_period[count], axis=0)
            for count in ("n", "n_pick", "n_prob", "n_margin")
        },
        "accuracy": so_far("accuracy", "n_pick"),
        "naive_accuracy": so_far("naive_accuracy", "n_pick"),
        "brier_skill": 1 - ratio(so_far("brier", "n_prob"), so_far("naive_brier", "n_prob")),
        "rmse_skill": 1 - ratio(so_far("rmse", "n_margin", 2), so_far("naive_rmse", "n_margin", 2)),
    }

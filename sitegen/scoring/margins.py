"""Predicted against actual margins, and the spread of the errors."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from sitegen.basics.arrays import Array, sort_order

MOST_POINTS = 150
GROUPS = 20


@dataclass(frozen=True)
class MarginFit:
    """Each match, or where they are many, groups of equal size with their middle 80%."""

    grouped: bool
    predicted: Array
    actual: Array
    low: Array
    high: Array
    n: Array


@dataclass(frozen=True)
class ErrorSpread:
    edges: Array
    counts: Array
    normal: Array  # the counts of a normal curve with the same mean and spread


def margin_fit(predicted: Array, actual: Array) -> MarginFit:
    if len(predicted) <= MOST_POINTS:
        return MarginFit(False, predicted, actual, actual, actual, np.ones(len(actual), dtype=int))
    # Cutting at values, not positions, keeps equal predictions in one group.
    cuts = np.quantile(predicted, np.linspace(0, 1, GROUPS + 1)[1:-1])
    _, group, n = np.unique(
        np.searchsorted(cuts, predicted), return_inverse=True, return_counts=True
    )
    ordered, start = actual[sort_order(group, actual)], np.cumsum(n) - n
    low, high = (ordered[start + np.rint((n - 1) * share).astype(int)] for share in (0.1, 0.9))
    return MarginFit(
        True, np.bincount(group, predicted) / n, np.bincount(group, actual) / n, low, high, n
    )


def error_spread(errors: Array) -> ErrorSpread | None:
    if len(errors) < 20 or errors.std() < 1e-9:
        return None
    rough = max(errors.std() / (3 if len(errors) > 200 else 1.5), np.ptp(errors) / 60)
    power = 10 ** np.floor(np.log10(rough))
    width = next(step * power for step in (1, 2, 5, 10) if step * power >= rough)
    bins = np.floor(errors / width + 0.5).astype(int)
    edges = (np.arange(bins.min(), bins.max() + 2) - 0.5) * width
    curve = NormalDist(errors.mean(), errors.std())
    return ErrorSpread(
        edges, np.bincount(bins - bins.min()), np.diff([*map(curve.cdf, edges)]) * len(errors)
    )

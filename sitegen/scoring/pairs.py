"""Each pair of models, compared on the matches that both forecast."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sitegen.arrays import Array, ratio
from sitegen.scoring.intervals import ALPHA, sequence_radius
from sitegen.scoring.metrics import BRIER, Loss
from sitegen.scoring.scores import Scores

Verdict = Literal["better", "worse", "undecided"]
_ROUNDING_NOISE = 1e-12


@dataclass(frozen=True)
class Pairs:
    """Square tables: row `model`, column `rival`."""

    n: Array
    loss: Array  # the model's mean loss on the shared matches
    difference: Array
    standard_error: Array
    low: Array
    high: Array
    alpha: float  # each pair's share of the 5%

    def verdict(self, model: int, rival: int) -> Verdict:
        if self.high[model, rival] < 0:
            return "better"
        return "worse" if self.low[model, rival] > 0 else "undecided"


def _differences(scores: Scores, loss: Loss, one: Array, other: Array) -> tuple[Array, Array]:
    """The difference in loss, and the variance that it would have if the truth lay midway.

    Without that floor, a bold model's run of luck against a timid one looks like a steady lead.
    """
    values = getattr(scores, loss.field)
    difference = values[one] - values[other]
    difference[np.abs(difference) < _ROUNDING_NOISE] = 0
    if loss is not BRIER:
        return difference, np.zeros(len(one))
    p, q = scores.p[one], scores.p[other]
    return difference, (p - q) ** 2 * (p + q) * (2 - p - q)


def _variance(n: Array, total: Array, squares: Array) -> Array:
    return np.maximum(ratio(squares - ratio(total**2, n), np.maximum(n - 1, 0)), 0)


def compare(scores: Scores, model: Array, size: int, loss: Loss) -> Pairs:
    values = getattr(scores, loss.field)
    rows = np.flatnonzero(~np.isnan(values))
    match = scores.match[rows]
    sums = np.zeros((6, size * size))
    # A match's rows are adjacent, so each pair of them is some number of steps apart.
    first = np.arange(len(rows))
    for step in range(1, size):
        first = first[first + step < len(rows)]
        first = first[match[first] == match[first + step]]
        if not len(first):
            break
        one, other = rows[first], rows[first + step]
        difference, floor = _differences(scores, loss, one, other)
        pair = model[one] * size + model[other]
        terms = None, values[one], values[other], difference, difference**2, floor
        sums += [np.bincount(pair, term, size * size) for term in terms]
    count, own, theirs, total, squares, floor = sums.reshape(6, size, size)
    n, total = count + count.T, total - total.T
    variance = _variance(n, total, squares + squares.T)
    alpha = ALPHA / max(int(np.count_nonzero(count)), 1)
    radius = sequence_radius(n, np.fmax(variance, ratio(floor + floor.T, n)), alpha)
    mean = ratio(total, n)
    return Pairs(
        n=n.astype(int),
        loss=ratio(own + theirs.T, n),
        difference=mean,
        standard_error=np.sqrt(ratio(variance, n)),
        low=mean - radius,
        high=mean + radius,
        alpha=alpha,
    )


@dataclass(frozen=True)
class Duel:
    """Two models on their shared matches, in the order of the dates. Rows are those of Scores."""

    one: Array
    other: Array
    total: Array  # the running total of the first model's loss minus the second's
    radius: Array  # how far luck alone could take that total


def shared_rows(
    scores: Scores, model: Array, one: int, other: int, values: Array
) -> tuple[Array, Array]:
    mine, theirs = (np.flatnonzero((model == m) & ~np.isnan(values)) for m in (one, other))
    _, left, right = np.intersect1d(
        scores.match[mine], scores.match[theirs], assume_unique=True, return_indices=True
    )
    return mine[left], theirs[right]


def duel(scores: Scores, rows: tuple[Array, Array], day: Array, loss: Loss, alpha: float) -> Duel:
    order = np.argsort(day[scores.match[rows[0]]], kind="stable")
    one, other = rows[0][order], rows[1][order]
    difference, floor = _differences(scores, loss, one, other)
    n, total = np.arange(1, len(one) + 1), np.cumsum(difference)
    variance = np.fmax(_variance(n, total, np.cumsum(difference**2)), np.cumsum(floor) / n)
    return Duel(one, other, total, n * sequence_radius(n, variance, alpha))


def record_against_margin(scores: Scores, rows: tuple[Array, Array]) -> tuple[int, int, int]:
    """Won, lost and pushed, taking the side of the second model's margin that the first favours."""
    line = scores.margin[rows[1]]
    side, result = (
        np.sign(np.round(margin[rows[0]] - line, 9))
        for margin in (scores.margin, scores.actual_margin)
    )
    bets = (side * result)[side != 0]
    return int((bets > 0).sum()), int((bets < 0).sum()), int((bets == 0).sum())

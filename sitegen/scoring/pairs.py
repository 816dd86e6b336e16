"""Each pair of models, compared on the matches that both forecast."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from sitegen.arrays import Array, ratio
from sitegen.scoring.intervals import ALPHA, sequence_radius
from sitegen.scoring.metrics import BRIER, Loss
from sitegen.scoring.sample import Sample

Verdict = Literal["better", "worse", "undecided"]
_ROUNDING_NOISE = 1e-12


class Pair(NamedTuple):
    """A model against a rival. The difference is its mean loss minus the rival's."""

    n: int
    loss: float
    rival_loss: float
    difference: float
    standard_error: float
    low: float
    high: float

    @property
    def verdict(self) -> Verdict:
        return "better" if self.high < 0 else "worse" if self.low > 0 else "undecided"

    def relative_gap(self, loss: Loss) -> float:
        """How much worse the model's score is than the rival's: 0.02 is 2%."""
        return (self.loss / self.rival_loss) ** loss.root - 1 if self.rival_loss else np.nan


@dataclass(frozen=True)
class Pairs:
    """`table` is square, by `models` and then by rival, with the fields of a Pair at each place."""

    models: list[str]
    table: Array
    alpha: float  # each pair's share of the 5%

    def of(self, model: str, rival: str) -> Pair:
        n, *rest = self.table[self.models.index(model), self.models.index(rival)].tolist()
        return Pair(int(n), *rest)

    def field(self, name: str) -> Array:
        return self.table[:, :, Pair._fields.index(name)]


def losses(sample: Sample, loss: Loss) -> Array:
    return loss.of(sample[loss.score.column])


def _differences(own: Array, theirs: Array, p: Array, q: Array, loss: Loss) -> tuple[Array, Array]:
    """The difference in loss, and the variance that it would have if the truth lay midway.

    Without that floor, a bold model's run of luck against a timid one looks like a steady lead.
    """
    difference = own - theirs
    difference[np.abs(difference) < _ROUNDING_NOISE] = 0
    return difference, (p - q) ** 2 * (p + q) * (2 - p - q) if loss is BRIER else np.zeros(len(p))


def _variance(n: Array, total: Array, squares: Array) -> Array:
    return np.maximum(ratio(squares - ratio(total**2, n), np.maximum(n - 1, 0)), 0)


def compare(sample: Sample, loss: Loss) -> Pairs:
    models, values, p = sample.grouping("model"), losses(sample, loss), sample["p"]
    size, rows = len(models.labels), np.flatnonzero(~np.isnan(values))
    match = sample["match"][rows]
    sums = np.zeros((6, size * size))
    # A match's rows are adjacent, so each pair of them is some number of steps apart.
    first = np.arange(len(rows))
    for step in range(1, size):
        first = first[first + step < len(rows)]
        first = first[match[first] == match[first + step]]
        if not len(first):
            break
        one, other = rows[first], rows[first + step]
        difference, floor = _differences(values[one], values[other], p[one], p[other], loss)
        pair = models.of_row[one] * size + models.of_row[other]
        terms = None, values[one], values[other], difference, difference**2, floor
        sums += [np.bincount(pair, term, size * size) for term in terms]
    count, own, theirs, total, squares, floor = sums.reshape(6, size, size)
    n, total = count + count.T, total - total.T
    variance = _variance(n, total, squares + squares.T)
    alpha = ALPHA / max(int(np.count_nonzero(count)), 1)
    radius = sequence_radius(n, np.fmax(variance, ratio(floor + floor.T, n)), alpha)
    mean, mean_loss = ratio(total, n), ratio(own + theirs.T, n)
    fields = (
        n,
        mean_loss,
        mean_loss.T,
        mean,
        np.sqrt(ratio(variance, n)),
        mean - radius,
        mean + radius,
    )
    return Pairs(list(models.labels), np.stack(fields, axis=-1), alpha)


@dataclass(frozen=True)
class Duel:
    """Two models on their shared matches, in the order of the dates."""

    own: Sample
    rival: Sample
    total: Array  # the running total of the first model's loss minus the second's
    radius: Array  # how far luck alone could take that total


def shared_matches(sample: Sample, model: str, rival: str, loss: Loss) -> tuple[Sample, Sample]:
    """Each one's forecasts of the matches that both have a loss on, in the order of the dates."""
    has_loss = ~np.isnan(losses(sample, loss))
    mine, theirs = (np.flatnonzero(sample.is_by(one) & has_loss) for one in (model, rival))
    match = sample["match"]
    _, left, right = np.intersect1d(match[mine], match[theirs], True, return_indices=True)
    order = np.argsort(sample["date"][mine[left]], kind="stable")
    return sample.take(mine[left][order]), sample.take(theirs[right][order])


def running_bounds(
    own: Array, theirs: Array, p: Array, q: Array, loss: Loss, alpha: float
) -> tuple[Array, Array]:
    """The total difference in loss after each match, and how far luck alone could take it."""
    difference, floor = _differences(own, theirs, p, q, loss)
    n, total = np.arange(1, len(own) + 1), np.cumsum(difference)
    variance = np.fmax(_variance(n, total, np.cumsum(difference**2)), np.cumsum(floor) / n)
    return total, n * sequence_radius(n, variance, alpha)


def duel(sample: Sample, model: str, rival: str, loss: Loss, alpha: float) -> Duel:
    own, other = shared_matches(sample, model, rival, loss)
    both = losses(own, loss), losses(other, loss), own["p"], other["p"]
    return Duel(own, other, *running_bounds(*both, loss, alpha))


def record_against_margin(own: Sample, benchmark: Sample) -> tuple[int, int, int]:
    """Won, lost and pushed, taking the side of the benchmark's margin that the model favoured."""
    side, result = (
        np.sign(np.round(own[name] - benchmark["predicted_margin"], 9))
        for name in ("predicted_margin", "actual_margin")
    )
    bets = (side * result)[side != 0]
    return int((bets > 0).sum()), int((bets < 0).sum()), int((bets == 0).sum())

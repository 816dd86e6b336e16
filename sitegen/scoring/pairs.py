"""Each pair of models, compared on the matches that both forecast."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from sitegen.arrays import Array, ratio
from sitegen.scoring.chances import PROBABLE, chance_better
from sitegen.scoring.intervals import FEWEST_FOR_VERDICT, draw_share, sequence_radius
from sitegen.scoring.losses import Loss
from sitegen.scoring.metrics import Calls
from sitegen.scoring.sample import Sample

Verdict = Literal["better", "worse", "undecided"]
VERDICTS: tuple[Verdict, ...] = "undecided", "worse", "better"
_PAIRS_AT_ONCE = 30_000
_ROUNDING_NOISE = 1e-12


def _sign(low: Any, high: Any) -> Any:
    """A position in VERDICTS, for one pair's bounds or for many."""
    return (low > 0) + 2 * (high < 0)


class Pair(NamedTuple):
    """A model against a rival. The difference is its mean loss minus the rival's."""

    n: int
    loss: float
    rival_loss: float
    difference: float
    standard_error: float
    low: float
    high: float
    chance_better: float

    @property
    def verdict(self) -> Verdict:
        return VERDICTS[int(_sign(self.low, self.high))]

    @property
    def is_probable(self) -> bool:
        """That one of them is the better."""
        return self.n >= FEWEST_FOR_VERDICT and abs(self.chance_better - 0.5) >= PROBABLE - 0.5

    @property
    def reach(self) -> float:
        """How far luck alone could take the total of the differences."""
        return self.n * (self.high - self.difference)

    def relative_gap(self, loss: Loss) -> float:
        """How much worse the model's score is than the rival's: 0.02 is 2%."""
        if not self.rival_loss:
            return np.inf if self.loss else 0
        return float((self.loss / self.rival_loss) ** loss.root - 1) if self.difference else 0


@dataclass(frozen=True)
class Pairs:
    """`table` is square, by `models` and then by rival, with the fields of a Pair at each place."""

    models: list[str]
    table: Array

    def of(self, model: str, rival: str) -> Pair:
        n, *rest = self.table[self._number[model], self._number[rival]].tolist()
        return Pair(int(n), *rest)

    @cached_property
    def _number(self) -> dict[str, int]:
        return {model: at for at, model in enumerate(self.models)}

    def field(self, name: str) -> Array:
        return self.table[:, :, Pair._fields.index(name)]

    @property
    def verdicts(self) -> Array:
        return np.asarray(
            np.array(VERDICTS, dtype=object)[_sign(self.field("low"), self.field("high"))]
        )


def losses(sample: Sample, loss: Loss) -> Array:
    return loss.of(sample[loss.score.column])


def _forecasts(calls: Calls, values: Array, loss: Loss) -> Array:
    """What `_terms` needs, with a column for each forecast."""
    return np.stack([values, *loss.said(calls), calls.y])


def _terms(own: Array, theirs: Array, loss: Loss) -> list[Array]:
    """What is summed over a pair's shared matches, in the order that `_pair_fields` takes."""
    difference, first, second = own[:3] - theirs[:3]
    difference[np.abs(difference) < _ROUNDING_NOISE] = 0
    terms = [np.ones(len(first)), own[0], theirs[0], difference, difference**2, first * second]
    if not loss.slope:
        return terms
    # The variance that the difference would have if the truth lay midway. Without that floor, a
    # bold model's run of luck against a timid one looks like a steady lead.
    midway = (own[1] + theirs[1]) / 2
    spread = midway * (1 - midway)
    return [*terms, (loss.slope * second) ** 2 * spread, spread, own[3] == 0.5]


def _pair_fields(sums: Array) -> Array:
    n, own, theirs, total, squares, gap, *of_chances = sums
    variance = np.maximum(ratio(squares - ratio(total**2, n), np.maximum(n - 1, 0)), 0)
    floored, mean = variance, ratio(total, n)
    if of_chances:
        floor, spread, draws = of_chances
        floored = np.fmax(variance, ratio(floor, n) * (1 - draw_share(draws, spread)))
    radius = sequence_radius(n, floored)
    bounds = np.sqrt(ratio(variance, n)), mean - radius, mean + radius
    chance = chance_better(n, mean, floored, ratio(gap, n))
    return np.stack([n, ratio(own, n), ratio(theirs, n), mean, *bounds, chance], axis=-1)


def _row_pairs(match: Array) -> Iterator[tuple[Array, Array]]:
    """Every two rows of the same match, in batches. A match's rows are adjacent."""
    later = match.searchsorted(match, "right") - np.arange(len(match)) - 1
    batch = np.cumsum(later) // _PAIRS_AT_ONCE
    for rows in np.split(np.arange(len(match)), np.flatnonzero(np.diff(batch)) + 1):
        one, counts = rows.repeat(later[rows]), later[rows]
        yield one, one + 1 + np.arange(len(one)) - (np.cumsum(counts) - counts).repeat(counts)


def compare(sample: Sample, loss: Loss) -> Pairs:
    models, values = sample.grouping("model"), losses(sample, loss)
    size, rows = len(models.labels), np.flatnonzero(~np.isnan(values))
    match, model = sample["match"][rows], models.of_row[rows]
    forecasts = _forecasts(sample.calls, values, loss)[:, rows]
    sums: Array = np.zeros((9 if loss.slope else 6, size * size))
    for one, other in _row_pairs(match):
        pair = model[one] * size + model[other]
        terms = _terms(forecasts.take(one, axis=1), forecasts.take(other, axis=1), loss)
        sums += [np.bincount(pair, term, size * size) for term in terms]
    sums = sums.reshape(-1, size, size)
    mirrored = sums.transpose(0, 2, 1).copy()
    mirrored[1:4] = sums[2].T, sums[1].T, -sums[3].T
    return Pairs(list(models.labels), _pair_fields(sums + mirrored))


def pair_of(own: Calls, theirs: Calls, loss: Loss) -> Pair:
    """From two models' forecasts of the same matches."""
    one, other = (
        _forecasts(calls, loss.of(loss.score.score(calls)), loss) for calls in (own, theirs)
    )
    n, *rest = _pair_fields(np.sum(_terms(one, other, loss), axis=1, keepdims=True))[0].tolist()
    return Pair(int(n), *rest)


def shared_matches(sample: Sample, model: str, rival: str, loss: Loss) -> tuple[Sample, Sample]:
    """Each one's forecasts of the matches that both have a loss on, in the order of the dates."""
    has_loss = ~np.isnan(losses(sample, loss))
    mine, theirs = (np.flatnonzero(sample.is_by(one) & has_loss) for one in (model, rival))
    match = sample["match"]
    _, left, right = np.intersect1d(match[mine], match[theirs], True, return_indices=True)
    order = np.argsort(sample["date"][mine[left]], kind="stable")
    return sample.take(mine[left][order]), sample.take(theirs[right][order])


def record_against_margin(own: Sample, benchmark: Sample) -> tuple[int, int, int]:
    """Won, lost and pushed, taking the side of the benchmark's margin that the model favoured."""
    side, result = (
        np.sign(np.round(own[name] - benchmark["predicted_margin"], 9))
        for name in ("predicted_margin", "actual_margin")
    )
    bets = (side * result)[side != 0]
    return int((bets > 0).sum()), int((bets < 0).sum()), int((bets == 0).sum())

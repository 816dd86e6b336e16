"""Each pair of models, compared on the matches that both forecast."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple

import numpy as np

from sitegen.basics.arrays import Array, ratio, sum_by_pair
from sitegen.scoring.chances import PROBABLE, PROVED, chance_better
from sitegen.scoring.intervals import FEWEST_FOR_VERDICT, draw_share, sequence_radius
from sitegen.scoring.losses import Loss
from sitegen.scoring.metrics import Calls
from sitegen.scoring.sample import Sample

Verdict = Literal["better", "worse", "undecided"]
VERDICTS: tuple[Verdict, ...] = "undecided", "worse", "better"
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


class Pairs:
    """Each array is square: by `models`, and then by rival."""

    def __init__(self, sample: Sample, loss: Loss) -> None:
        models, values = sample.grouping("model"), losses(sample, loss)
        self.models: list[str] = list(models.labels)
        self._number = {model: at for at, model in enumerate(self.models)}
        self._sample, self._loss, self._values = sample, loss, values
        gaps = np.isnan(values)
        self._rows = np.flatnonzero(~gaps) if gaps.any() else slice(None)
        self.n, self._total = self._summed(_totals, values[None])
        np.fill_diagonal(self.n, 0)  # no model meets itself
        self.mean_loss = ratio(self._total, self.n)

    def _summed(self, products: Callable[..., list[Array]], values: Array) -> Array:
        match, model = self._sample["match"], self._sample.grouping("model").of_row
        rows = self._rows
        return sum_by_pair(products, match[rows], model[rows], values[:, rows], len(self.models))

    @cached_property
    def _table(self) -> Array:
        """The fields of a Pair, at each place. A ranking needs none of this."""
        forecasts = _forecasts(self._sample.calls, self._values, self._loss)
        spreads = self._summed(partial(_spreads, self._loss), forecasts)
        return _pair_fields(self.n, self._total, *spreads)

    def of(self, model: str, rival: str) -> Pair:
        n, *rest = self._table[self._number[model], self._number[rival]].tolist()
        return Pair(int(n), *rest)

    def field(self, name: str) -> Array:
        return self._table[:, :, Pair._fields.index(name)]

    @property
    def verdicts(self) -> Array:
        return np.asarray(
            np.array(VERDICTS, dtype=object)[_sign(self.field("low"), self.field("high"))]
        )


def losses(sample: Sample, loss: Loss) -> Array:
    return loss.of(sample[loss.score.column])


def _forecasts(calls: Calls, values: Array, loss: Loss) -> Array:
    """What `_spreads` needs, with a column for each forecast."""
    return np.array([values, *loss.said(calls), calls.y == 0.5])


def _totals(made: Array, loss: Array) -> list[Array]:
    return [made.T @ made, loss.T @ made]


def _spreads(
    loss: Loss, made: Array, values: Array, first: Array, second: Array, drawn: Array
) -> list[Array]:
    """The sums over each pair's shared matches, in the order that `_pair_fields` takes them."""
    # Taking off each match's mean changes no difference, and keeps the sums' rounding small.
    size = made.sum(axis=1, keepdims=True)
    own, one, other = (
        (table - table.sum(axis=1, keepdims=True) / size) * made
        for table in (values, first, second)
    )

    def cleaned(both: Array, crossed: Array) -> Array:
        return np.where(np.abs(both - crossed) > _ROUNDING_NOISE * np.abs(both), both - crossed, 0)

    def apart(x: Array, y: Array) -> Array:
        """The sum of (x − the rival's x) (y − the rival's y)."""
        both, crossed = (x * y).T @ made, x.T @ y
        return cleaned(both + both.T, crossed + crossed.T)

    def weighted(x: Array, mine: Array, theirs: Array) -> Array:
        """The sum of (x − the rival's x)², times a weight from each side."""
        own, rivals = x * mine, x * theirs
        return cleaned((x * own).T @ theirs + mine.T @ (x * rivals), 2 * (own.T @ rivals))

    total = own.T @ made
    sums = [total - total.T, apart(own, own), apart(one, other)]
    if not loss.slope:
        return sums
    # The variance that the difference would have if the truth m lay midway. Without that floor, a
    # bold model's run of luck against a timid one looks like a steady lead.
    # For chances p and q, m (1 − m) = half(p) + half(q) − pq / 2.
    half = first / 2 - first**2 / 4
    floor, spread = weighted(other, half, made), half.T @ made
    floor = floor + floor.T - weighted(other, first, first) / 2
    spread = spread + spread.T - first.T @ first / 2
    return [*sums, loss.slope**2 * floor, spread, drawn.T @ made]


def _pair_fields(
    n: Array, own: Array, total: Array, squares: Array, gap: Array, *of_chances: Array
) -> Array:
    squares = np.where(squares > n * _ROUNDING_NOISE**2, squares, 0)
    total = np.where((squares > 0) & (total**2 > n * squares * _ROUNDING_NOISE**2), total, 0)
    mean, mean_loss = ratio(total, n), ratio(own, n)
    scatter = squares - total * mean
    scatter = np.where(scatter > _ROUNDING_NOISE * squares, scatter, 0)
    variance = floored = ratio(scatter, np.maximum(n - 1, 0))
    if of_chances:
        floor, spread, draws = of_chances
        floored = np.fmax(variance, ratio(floor, n) * (1 - draw_share(draws, spread)))
    radius = sequence_radius(n, floored)
    bounds = np.sqrt(ratio(variance, n)), mean - radius, mean + radius
    chance = chance_better(n, mean, floored, ratio(gap, n))
    # The prior can doubt a lead that is far larger than it expects, even once that is proved.
    chance = np.clip(chance, (mean + radius < 0) * PROVED, 1 - (mean - radius > 0) * PROVED)
    return np.stack([n, mean_loss, mean_loss.T, mean, *bounds, chance], axis=-1)


def pair_of(own: Calls, theirs: Calls, loss: Loss) -> Pair:
    """From two models' forecasts of the same matches."""
    both = [_forecasts(calls, loss.of(loss.score.score(calls)), loss) for calls in (own, theirs)]
    tables = np.stack(both, axis=-1)
    made = np.ones(tables.shape[1:])
    fields = _pair_fields(*_totals(made, tables[0]), *_spreads(loss, made, *tables))
    n, *rest = fields[0, 1].tolist()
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

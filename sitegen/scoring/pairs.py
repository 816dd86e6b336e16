"""Each pair of models, compared on the matches that both forecast."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from sitegen.basics.arrays import Array, ratio
from sitegen.scoring.chances import PROVED, chance_better
from sitegen.scoring.intervals import draw_share, sequence_radius
from sitegen.scoring.sample import Sample
from sitegen.scoring.seats import Seats, Tables
from sitegen.targets.measures import Loss, Rows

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
    def reach(self) -> float:
        """How far luck alone could take the total of the differences."""
        return self.n * (self.high - self.difference)

    def relative_gap(self, loss: Loss) -> float:
        """How much worse the model's score is than the rival's: 0.02 is 2%."""
        if not self.rival_loss:
            return np.inf if self.loss else 0
        return float((self.loss / self.rival_loss) ** loss.root - 1) if self.difference else 0


class Comparisons:
    """Every pair of models in every contest, on one loss. Arrays are by contest, model, rival."""

    def __init__(self, rows: Rows, seats: Seats, loss: Loss) -> None:
        self._rows, self._contest, self._loss = rows, seats.contest, loss
        values = losses(rows, loss)
        self._known = ~np.isnan(values)
        self._tables, self._values = Tables(seats.take(self._known)), values[self._known]
        sums = self._tables.sums(_totals, loss=self._values)
        self.made = np.diagonal(sums["n"], axis1=1, axis2=2)  # by contest and model
        self.n = sums["n"] * ~np.eye(seats.shape[1], dtype=bool)  # no model meets itself
        self.mean_loss = ratio(sums["loss"], self.n)

    @cached_property
    def table(self) -> Array:
        """The fields of a Pair, along a last axis. A ranking needs none of this."""
        first, second = forms(self._rows, self._loss, self._contest)
        values = {"loss": self._values}
        if self._loss.outcome:
            values["drawn"] = self._rows[self._loss.outcome][self._known] == 0.5
        each_part = [
            self._tables.sums(spreads, **values, first=one[self._known], second=other[self._known])
            for one, other in zip(first, second, strict=True)
        ]
        return pair_fields(self.n, self.mean_loss, _of_all_parts(each_part))


class Pairs:
    """The comparisons of one contest. Arrays are square: by `models`, and then by rival."""

    def __init__(self, comparisons: Comparisons, contest: int, models: Sequence[str]) -> None:
        self.models, self._seat = models, {model: at for at, model in enumerate(models)}
        self._table = comparisons.table[contest, : len(models), : len(models)]
        self.n = self.field("n")

    def of(self, model: str, rival: str) -> Pair:
        n, *rest = self._table[self._seat[model], self._seat[rival]].tolist()
        return Pair(int(n), *rest)

    def field(self, name: str) -> Array:
        return self._table[:, :, Pair._fields.index(name)]

    @property
    def verdicts(self) -> Array:
        signs = _sign(self.field("low"), self.field("high"))
        return np.asarray(np.array(VERDICTS, dtype=object)[signs])


def losses(rows: Rows, loss: Loss) -> Array:
    """Each forecast's loss, from the scores that the rows have; NaN if it cannot be compared."""
    values = loss.of(rows[loss.score.column])
    return np.where(rows[loss.only_where], values, np.nan) if loss.only_where else values


def forms(rows: Rows, loss: Loss, contest: Array | None = None) -> tuple[Array, Array]:
    """A loss's two forms of each forecast, with a row for each part. The default is one contest."""
    contest = np.zeros(len(rows["outcome"]), dtype=int) if contest is None else contest
    first, second = loss.forms(rows, contest)
    return np.atleast_2d(first), np.atleast_2d(second)


def gaps(one: Sequence[Array], other: Sequence[Array]) -> Array:
    """How far apart two forecasts of each match are, from their `forms`."""
    return np.asarray(((one[0] - other[0]) * (one[1] - other[1])).sum(axis=0))


def _of_all_parts(each_part: Sequence[dict[str, Array]]) -> dict[str, Array]:
    """The `spreads` of whole forecasts, from those of their parts."""
    first, *others = each_part
    for part in others:
        first = first | {
            name: first[name] + part[name] for name in ("gap", "floor") if name in part
        }
    return first


def _totals(made: Array, loss: Array) -> dict[str, Array]:
    return {"n": made.mT @ made, "loss": loss.mT @ made}


def spreads(
    made: Array, loss: Array, first: Array, second: Array, drawn: Array | None = None
) -> dict[str, Array]:
    """The sums over each pair's shared matches that say how far apart the two are.

    Each argument is a stack of tables of matches by models. `first` and `second` are the loss's
    two forms of each forecast, and `drawn` comes with a loss on chances.
    """
    forecasts_of_match = made.sum(axis=-1, keepdims=True).clip(1)

    def centred(table: Array) -> Array:
        """Less each match's mean, which changes no difference and keeps the rounding small."""
        return np.asarray((table - table.sum(axis=-1, keepdims=True) / forecasts_of_match) * made)

    def apart(x: Array, y: Array) -> Array:
        """The sum of (x − the rival's x) (y − the rival's y)."""
        alone, crossed = (x * y).mT @ made, x.mT @ y
        return _less(alone + alone.mT, crossed + crossed.mT)

    loss, centred_second = centred(loss), centred(second)
    total = loss.mT @ made
    sums = {
        "difference": total - total.mT,
        "squares": apart(loss, loss),
        "gap": apart(centred(first), centred_second),
    }
    if drawn is None:
        return sums
    return sums | _if_the_truth_lay_midway(made, first, centred_second) | {"draws": drawn.mT @ made}


def _if_the_truth_lay_midway(made: Array, chance: Array, second: Array) -> dict[str, Array]:
    """The sums of the variance of the outcome, and of the difference in loss, in that case.

    The second is a floor. Without it, a bold model's run of luck against a timid one looks like a
    steady lead.
    """

    def weighted(own_weight: Array, rival_weight: Array) -> Array:
        """The sum of (second − the rival's second)², times a weight from each of the two."""
        own, rivals = second * own_weight, second * rival_weight
        alone = (second * own).mT @ rival_weight + own_weight.mT @ (second * rivals)
        return _less(alone, 2 * (own.mT @ rivals))

    # For chances p and q and their mean m, m (1 − m) = half(p) + half(q) − pq / 2.
    half = chance / 2 - chance**2 / 4
    floor, variance = weighted(half, made), half.mT @ made
    return {
        "floor": 4 * (floor + floor.mT - weighted(chance, chance) / 2),
        "variance": variance + variance.mT - chance.mT @ chance / 2,
    }


def _less(whole: Array, part: Array) -> Array:
    """whole − part, or 0 where that is only rounding."""
    return np.where(np.abs(whole - part) > _ROUNDING_NOISE * np.abs(whole), whole - part, 0)


def pair_fields(n: Array, mean_loss: Array, sums: Mapping[str, Array]) -> Array:
    """The fields of each Pair along a last axis, from the sums of its `spreads`."""
    squares, total = sums["squares"], sums["difference"]
    squares = np.where(squares > n * _ROUNDING_NOISE**2, squares, 0)
    total = np.where((squares > 0) & (total**2 > n * squares * _ROUNDING_NOISE**2), total, 0)
    mean = ratio(total, n)
    scatter = squares - total * mean
    scatter = np.where(scatter > _ROUNDING_NOISE * squares, scatter, 0)
    variance = floored = ratio(scatter, np.maximum(n - 1, 0))
    if "floor" in sums:
        share_drawn = draw_share(sums["draws"], sums["variance"])
        floored = np.fmax(variance, ratio(sums["floor"], n) * (1 - share_drawn))
    radius = sequence_radius(n, floored)
    low, high = mean - radius, mean + radius
    chance = chance_better(n, mean, floored, ratio(sums["gap"], n))
    # The prior can doubt a lead that is far larger than it expects, even once that is proved.
    chance = np.clip(chance, np.where(high < 0, PROVED, 0), np.where(low > 0, 1 - PROVED, 1))
    standard_error = np.sqrt(ratio(variance, n))
    return np.stack([n, mean_loss, mean_loss.mT, mean, standard_error, low, high, chance], axis=-1)


def pair_of(own: Rows, theirs: Rows, loss: Loss) -> Pair:
    """Compares two forecasts of each of the same matches, which need not have been scored."""
    values = np.stack([loss.of(loss.score.score(rows)) for rows in (own, theirs)], axis=-1)
    first, second = np.stack([forms(own, loss), forms(theirs, loss)], axis=-1)
    made = np.ones(values.shape)
    drawn = made * (own[loss.outcome] == 0.5)[:, None] if loss.outcome else None
    totals = _totals(made, values)
    sums = _of_all_parts(
        [spreads(made, values, *part, drawn) for part in zip(first, second, strict=True)]
    )
    n, *rest = pair_fields(totals["n"], ratio(totals["loss"], totals["n"]), sums)[0, 1].tolist()
    return Pair(int(n), *rest)


def shared_matches(sample: Sample, model: str, rival: str, loss: Loss) -> tuple[Sample, Sample]:
    """Each one's forecasts of the matches that both have a loss on, in the order of the dates."""
    has_loss = ~np.isnan(losses(sample, loss))
    mine, theirs = (np.flatnonzero(sample.is_by(one) & has_loss) for one in (model, rival))
    match = sample["match"]
    _, left, right = np.intersect1d(match[mine], match[theirs], True, return_indices=True)
    order = np.argsort(sample["date"][mine[left]], kind="stable")
    return sample.take(mine[left][order]), sample.take(theirs[right][order])

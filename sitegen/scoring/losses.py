"""The losses by which models are ranked and compared, under the names that `rank_by` takes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sitegen.basics.arrays import Array
from sitegen.reading.sides import DRAW
from sitegen.scoring.metrics import ACCURACY, METRICS, Calls, Metric

_NEAREST_TO_CERTAIN = 1e-6


def _chances(calls: Calls) -> tuple[Array, Array]:
    return calls.p, calls.p


def _chances_and_odds(calls: Calls) -> tuple[Array, Array]:
    p = calls.p.clip(_NEAREST_TO_CERTAIN, 1 - _NEAREST_TO_CERTAIN)
    return p, np.log(p / (1 - p)) / 2


def _margins(calls: Calls) -> tuple[Array, Array]:
    return calls.margin, calls.margin


def _margins_by_spread(calls: Calls) -> tuple[Array, Array]:
    """With normal errors, moving a margin by d costs d² / (π × the mean error)."""
    errors = np.abs(calls.margin - calls.actual_margin)
    usual = np.nansum(errors) / max(np.count_nonzero(errors >= 0), 1)
    return calls.margin, calls.margin / (np.pi * (usual or 1))


def _picks(calls: Calls) -> tuple[Array, Array]:
    """Where two sides are picked, the better pick is taken to win up to 58% of the time."""
    side = np.where(calls.side == DRAW, 0, calls.side)
    return side, side / 25


@dataclass(frozen=True, eq=False)
class Loss:
    key: str
    subject: str  # what it judges
    error: str  # what its score is called
    unit: str  # what one match's loss is called
    spec: str  # for a difference in its mean
    headline: Metric
    score: Metric
    # Two forms of each forecast. The product of two models' differences in them is their gap:
    # about the most that either can expect to gain on the other.
    said: Callable[[Calls], tuple[Array, Array]]
    root: float = 1  # the power that turns a ratio of mean losses into a ratio of scores
    # For a loss on chances, its slope in y, as a multiple of the second form.
    slope: float = 0

    @property
    def saved(self) -> str:
        """What a total of its differences counts."""
        return self.unit.removeprefix("share of ")

    def of(self, scores: Array) -> Array:
        """The losses, from its metric's column of Scores. An infinite one is made very large."""
        if self.score.better == "higher":
            return 1 - scores
        return np.minimum(scores, -np.log(_NEAREST_TO_CERTAIN)) if self.slope else scores


BRIER = Loss(
    "brier", "probabilities", "Brier score", "Brier score", "+.4f",
    METRICS["brier_skill"], METRICS["brier"], _chances, slope=2,
)  # fmt: skip
LOG_LOSS = Loss(
    "log_loss", "log loss", "log loss", "log loss", "+.4f",
    METRICS["log_loss"], METRICS["log_loss"], _chances_and_odds, slope=2,
)  # fmt: skip
SQUARED_ERROR = Loss(
    "squared_error", "margins", "RMSE", "squared margin error", "+.2f",
    METRICS["rmse_skill"], METRICS["rmse"], _margins, root=0.5,
)  # fmt: skip
ABSOLUTE_ERROR = Loss(
    "absolute_error", "mean error", "mean error", "margin error", "+.2f",
    METRICS["mae"], METRICS["mae"], _margins_by_spread,
)  # fmt: skip
MISSES = Loss(
    "misses", "picks", "share of wrong picks", "share of wrong picks", "+.1%",
    ACCURACY, ACCURACY, _picks,
)  # fmt: skip
LOSSES = {loss.score.key: loss for loss in (BRIER, LOG_LOSS, SQUARED_ERROR, ABSOLUTE_ERROR, MISSES)}

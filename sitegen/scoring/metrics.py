"""Each metric, whole: how it is computed, how it is shown and what it means."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from sitegen.basics.arrays import Array
from sitegen.basics.wording import shown, shown_each
from sitegen.reading.sides import DRAW


class Calls(NamedTuple):
    """Forecasts beside their results. Whatever a forecast does not say is NaN."""

    side: Array  # picked: HOME, AWAY, DRAW, or 0 for a toss-up
    p: Array  # a home win, with a draw counted as half
    home_prob: Array
    draw_prob: Array
    margin: Array
    y: Array  # 1 for a home win, 0.5 for a draw and 0 for an away win
    actual_margin: Array
    draw_credit: Array  # what a drawn match is worth as a pick
    three_way: Array  # whether a draw is an outcome that can be picked


def correct(calls: Calls) -> Array:
    """1 for a right pick, 0 for a wrong one, and a half for a toss-up."""
    decided = np.where(calls.side == DRAW, 0, 0.5 + calls.side * (calls.y - 0.5))
    drawn = np.where(calls.three_way, calls.side == DRAW, calls.draw_credit)
    return np.where(calls.y == 0.5, drawn, decided)


def brier(calls: Calls) -> Array:
    """(p − y)², from 0 to 1 (Brier, 1950)."""
    return np.asarray((calls.p - calls.y) ** 2)


def log_loss(calls: Calls) -> Array:
    """−(y ln p + (1 − y) ln(1 − p)), from 0 to infinity: it is not clipped (Good, 1952)."""
    p, y = calls.p, calls.y
    with np.errstate(divide="ignore", invalid="ignore"):
        if_home, if_away = y * np.log(p), (1 - y) * np.log1p(-p)
    return np.asarray(0 - np.where(y == 0, 0, if_home) - np.where(y == 1, 0, if_away))


def error(calls: Calls) -> Array:
    """The predicted margin minus the actual one."""
    return np.asarray(calls.margin - calls.actual_margin)


def absolute_error(calls: Calls) -> Array:
    return np.asarray(np.abs(error(calls)))


def squared_error(calls: Calls) -> Array:
    # A mean margin can miss equal margins by rounding alone, which is no error to improve on.
    return np.where(absolute_error(calls) < 1e-10, 0, error(calls) ** 2)


def rps(calls: Calls) -> Array:
    """Half the squared gaps in the cumulative chances, from 0 to 1 (Epstein, 1969)."""
    home, not_away = calls.home_prob, calls.home_prob + calls.draw_prob
    return np.asarray(((home - (calls.y == 1)) ** 2 + (not_away - (calls.y > 0)) ** 2) / 2)


def log_loss_three_way(calls: Calls) -> Array:
    """−ln of the chance given to what happened: a home win, a draw or an away win."""
    home, draw = calls.home_prob, calls.draw_prob
    given = np.select([calls.y == 1, calls.y == 0.5], [home, draw], np.round(1 - home - draw, 15))
    with np.errstate(divide="ignore"):
        surprise: Array = 0 - np.log(given.clip(0))
    return np.where(np.isnan(draw), np.nan, surprise)


def _mean(mean: Array, n: Array) -> Array:
    return mean


def _root(mean: Array, n: Array) -> Array:
    return np.asarray(np.sqrt(mean))


@dataclass(frozen=True, eq=False)
class Metric:
    key: str
    label: str
    spec: str  # a format that Python and d3 read alike
    better: Literal["higher", "lower", "nearer zero"]
    count: str  # the name under which its matches are counted
    explanation: str
    formula: str
    score: Callable[[Calls], Array]  # of each forecast; its name is a column of Scores
    from_mean: Callable[[Array, Array], Array] = _mean  # given the scores' mean and their count
    # Shown beside the naive model's figure, or as the share of that figure that it removes.
    against_naive: Literal["beside", "skill"] | None = None
    has_interval: bool = False  # for a skill, or a mean of scores from 0 to 1
    on_leaderboard: int = 0  # its place there, if it has one
    is_charted: bool = False

    @cached_property
    def column(self) -> str:
        return self.score.__name__

    @cached_property
    def is_skill(self) -> bool:
        return self.against_naive == "skill"

    @cached_property
    def widest(self) -> float:
        """An interval that is wider than this tells a reader nothing."""
        return 1 if self.is_skill else math.inf

    @cached_property
    def naive(self) -> str | None:
        """The export's column for the naive model's figure."""
        return f"naive_{self.key}" if self.against_naive == "beside" else None

    @cached_property
    def direction(self) -> str:
        return f"{self.better} is better"

    @cached_property
    def in_sentence(self) -> str:
        return self.label if self.label.startswith(("Brier", "R")) else self.label.lower()

    def show(self, value: float) -> str:
        return shown(value, self.spec)

    def show_each(self, values: Array) -> list[str]:
        return shown_each(values.tolist(), self.spec)

    def badness(self, value: float) -> float:
        return {"higher": -value, "lower": value, "nearer zero": abs(value)}[self.better]


METRICS = {
    metric.key: metric
    for metric in (
        Metric(
            "accuracy", "Accuracy", ".1%", "higher", "n_pick",
            "The share of matches in which the model's pick was right.",
            "correct picks / picks",
            correct, against_naive="beside", has_interval=True, on_leaderboard=2, is_charted=True,
        ),
        Metric(
            "brier", "Brier score", ".4f", "lower", "n_prob",
            "The average squared gap between the probability and what happened.",
            "mean of (p − y)²",
            brier, against_naive="beside",
        ),
        Metric(
            "brier_skill", "Brier skill", "+.3f", "higher", "n_prob",
            "How much of the naive model's Brier score the model removes: 0 is no better, 1 is "
            "perfect.",
            "1 − Brier score / naive Brier score",
            brier, against_naive="skill", has_interval=True, on_leaderboard=1, is_charted=True,
        ),
        Metric(
            "log_loss", "Log loss", ".3f", "lower", "n_prob",
            "How surprised the model was by the results. Confident misses cost the most.",
            "mean of −(y ln p + (1 − y) ln(1 − p))",
            log_loss, against_naive="beside", on_leaderboard=3, is_charted=True,
        ),
        Metric(
            "bits", "Bits", "+,.1f", "higher", "n_prob",
            "Information gained over tossing a coin, totalled as in Australian tipping.",
            "total of 1 − log loss / ln 2",
            log_loss, lambda mean, n: n * (1 - mean / math.log(2)),
        ),
        Metric(
            "rmse", "RMSE", ".2f", "lower", "n_margin",
            "The typical error in the predicted margin, with large misses weighing more.",
            "√ mean of (predicted margin − m)²",
            squared_error, _root, against_naive="beside", on_leaderboard=4, is_charted=True,
        ),
        Metric(
            "rmse_skill", "RMSE skill", "+.3f", "higher", "n_margin",
            "How much of the naive model's margin error the model removes: 0 is no better, 1 is "
            "perfect.",
            "1 − RMSE / naive RMSE",
            squared_error, _root, against_naive="skill", has_interval=True, on_leaderboard=5,
        ),
        Metric(
            "mae", "Mean error", ".2f", "lower", "n_margin",
            "The average distance between the predicted and the actual margin (MAE).",
            "mean of |predicted margin − m|",
            absolute_error,
        ),
        Metric(
            "bias", "Bias", "+.2f", "nearer zero", "n_margin",
            "The average lean of the margins: above zero favours the side listed first too much.",
            "mean of (predicted margin − m)",
            error,
        ),
        Metric(
            "rps", "RPS", ".4f", "lower", "n_three_way",
            "Ranked probability score: a Brier score over win, draw and loss.",
            "mean of ((P(win) − [y = 1])² + (P(loss) − [y = 0])²) / 2",
            rps,
        ),
        Metric(
            "log_loss_three_way", "Three-way log loss", ".3f", "lower", "n_three_way",
            "Log loss over win, draw and loss. Giving each a third scores 1.099.",
            "mean of −ln P(what happened)",
            log_loss_three_way,
        ),
    )
}  # fmt: skip
ACCURACY = METRICS["accuracy"]
SKILLS = [metric for metric in METRICS.values() if metric.is_skill]
SCORES = {metric.column: metric.score for metric in METRICS.values()}

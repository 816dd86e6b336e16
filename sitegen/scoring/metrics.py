"""Each metric, declared once for tables, charts, the terminal, exports and the glossary."""

import math
from dataclasses import dataclass
from typing import Literal

MINUS = "−"
UNBOUNDED = "too few to bound"


def shown(value: float, spec: str) -> str:
    """A number as readers see it: a true minus sign, no signed zero, and a dash for none."""
    if not math.isfinite(value):
        return "–" if math.isnan(value) else "∞" if value > 0 else MINUS + "∞"
    text = format(value, spec)
    if text[0] in "+-" and not text.strip("+-0.%"):
        return text[1:]
    return text.replace("-", MINUS)


def shown_interval(low: float, high: float, spec: str) -> str:
    if math.isnan(low):
        return ""
    return UNBOUNDED if math.isinf(low) else f"{shown(low, spec)} to {shown(high, spec)}"


@dataclass(frozen=True)
class Metric:
    key: str
    label: str
    spec: str  # a format that Python and d3 read alike
    better: Literal["higher", "lower", "nearer zero"]
    count: str  # the column that counts its matches
    explanation: str
    formula: str
    naive: str | None = None  # the column that holds the naive model's figure
    has_interval: bool = False

    @property
    def is_skill(self) -> bool:
        return self.key.endswith("_skill")

    @property
    def direction(self) -> str:
        return f"{self.better} is better"

    def show(self, value: float) -> str:
        return shown(value, self.spec)

    def badness(self, value: float) -> float:
        return (
            -value if self.better == "higher" else value if self.better == "lower" else abs(value)
        )


SKILLS = ("brier_skill", "rmse_skill")
METRICS = {
    metric.key: metric
    for metric in (
        Metric(
            "accuracy", "Accuracy", ".1%", "higher", "n_pick",
            "The share of matches in which the model picked the winner.",
            "correct picks / picks",
            naive="naive_accuracy", has_interval=True,
        ),
        Metric(
            "brier", "Brier score", ".4f", "lower", "n_prob",
            "The average squared gap between the probability and what happened.",
            "mean of (p − y)²",
            naive="naive_brier",
        ),
        Metric(
            "brier_skill", "Brier skill", "+.3f", "higher", "n_prob",
            "How much of the naive model's Brier score the model removes: 0 is no better, 1 is "
            "perfect.",
            "1 − Brier score / naive Brier score",
            has_interval=True,
        ),
        Metric(
            "log_loss", "Log loss", ".3f", "lower", "n_prob",
            "How surprised the model was by the results. Confident misses cost the most.",
            "mean of −(y ln p + (1 − y) ln(1 − p))",
            naive="naive_log_loss",
        ),
        Metric(
            "bits", "Bits", "+,.1f", "higher", "n_prob",
            "Information gained over tossing a coin, totalled as in Australian tipping.",
            "total of 1 − log loss / ln 2",
        ),
        Metric(
            "rmse", "RMSE", ".2f", "lower", "n_margin",
            "The typical error in the predicted margin, with large misses weighing more.",
            "√ mean of (predicted margin − m)²",
            naive="naive_rmse",
        ),
        Metric(
            "rmse_skill", "RMSE skill", "+.3f", "higher", "n_margin",
            "How much of the naive model's margin error the model removes: 0 is no better, 1 is "
            "perfect.",
            "1 − RMSE / naive RMSE",
            has_interval=True,
        ),
        Metric(
            "mae", "Mean error", ".2f", "lower", "n_margin",
            "The average distance between the predicted and the actual margin (MAE).",
            "mean of |predicted margin − m|",
        ),
        Metric(
            "bias", "Bias", "+.2f", "nearer zero", "n_margin",
            "The average lean of the margins: above zero favours the side listed first too much.",
            "mean of (predicted margin − m)",
        ),
        Metric(
            "rps", "RPS", ".4f", "lower", "n_three_way",
            "Ranked probability score: a Brier score over win, draw and loss.",
            "mean of ((P(win) − [y = 1])² + (P(loss) − [y = 0])²) / 2",
        ),
    )
}  # fmt: skip


def export_columns() -> list[str]:
    """Each metric after its count, and before its interval and its naive figure."""
    names: list[str | None] = []
    for metric in METRICS.values():
        bounds = [f"{metric.key}_low", f"{metric.key}_high"] if metric.has_interval else []
        names += [metric.count, metric.key, *bounds, metric.naive]
    return [name for name in dict.fromkeys(names) if name]


@dataclass(frozen=True)
class Loss:
    """A loss on each match, by which models are ranked and compared."""

    key: str
    field: str  # of Scores
    subject: str
    error: str  # what its score is called
    headline: Metric
    score: Metric
    root: float = 1  # the power that turns a ratio of mean losses into a ratio of scores


BRIER = Loss(
    "brier", "brier", "probabilities", "Brier score", METRICS["brier_skill"], METRICS["brier"]
)
SQUARED_ERROR = Loss(
    "squared_error", "squared_error", "margins", "RMSE", METRICS["rmse_skill"], METRICS["rmse"], 0.5
)
MISSES = Loss(
    "misses", "miss", "picks", "share of wrong picks", METRICS["accuracy"], METRICS["accuracy"]
)

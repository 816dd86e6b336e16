"""The form of a target that happens or does not, and is forecast as a probability."""

from dataclasses import replace

lazy import numpy as np

from sitegen.basics.wording import percent
from sitegen.targets.measures import NEAREST_TO_CERTAIN, Forms, Loss, Metric, Rows, lower_first
from sitegen.targets.target import Cells, Columns, Target, Usual
lazy from sitegen.basics.arrays import Array, worded


def brier(p: Array, y: Array) -> Array:
    """The squared gap between chance and outcome: (p − y)², from 0 to 1 (Brier, 1950)."""
    return np.asarray((p - y) ** 2)


def log_loss(p: Array, y: Array) -> Array:
    """The surprise at the outcome: −(y ln p + (1 − y) ln(1 − p)), never clipped (Good, 1952)."""
    with np.errstate(divide="ignore", invalid="ignore"):
        if_so, if_not = y * np.log(p), (1 - y) * np.log1p(-p)
    return np.asarray(0 - np.where(y == 0, 0, if_so) - np.where(y == 1, 0, if_not))


class Chance(Target):
    """A target that is scored by the Brier score and log loss, and has its calibration shown."""

    said: str  # the column of Scores with the chance that is scored
    actual: str  # and that with y: 1 if it happened, and 0 if not
    subject: str  # what a ranking on it is said to be on

    def __init__(self) -> None:
        prefix = "" if self.is_about_the_winner else f"{self.key}_"
        self.brier = Metric(
            key=f"{prefix}brier",
            label=self._label("Brier score"),
            explanation="The average squared gap between the probability and what happened.",
            formula="mean of (p − y)²",
            spec=".4f",
            column=f"{prefix}brier",
            score=lambda rows: brier(rows[self.said], rows[self.actual]),
            against_naive="beside",
        )
        self.skill = replace(
            self.brier,
            key=f"{prefix}brier_skill",
            label=self._label("Brier skill"),
            explanation="How much of the naive model's Brier score the model removes: 0 is no "
            "better, 1 is perfect.",
            formula="1 − Brier score / naive Brier score",
            spec="+.3f",
            better="higher",
            against_naive="skill",
            has_interval=True,
            on_leaderboard=1,
            is_charted=True,
        )
        self.log_loss = Metric(
            key=f"{prefix}log_loss",
            label=self._label("Log loss"),
            explanation="How surprised the model was by the results. Confident misses cost the "
            "most.",
            formula="mean of −(y ln p + (1 − y) ln(1 − p))",
            spec=".3f",
            column=f"{prefix}log_loss",
            score=lambda rows: log_loss(rows[self.said], rows[self.actual]),
            against_naive="beside",
            on_leaderboard=3,
            is_charted=True,
        )
        self.metrics = [self.brier, self.skill, self.log_loss]
        self.losses = [
            self._loss(self.brier, self.skill, self.subject, self._chances),
            self._loss(self.log_loss, self.log_loss, self.log_loss.in_sentence, self._log_odds),
        ]

    def _label(self, measure: str) -> str:
        if self.is_about_the_winner:
            return measure
        return f"{self.noun.capitalize()} {measure if 'Brier' in measure else lower_first(measure)}"

    def _loss(self, score: Metric, headline: Metric, subject: str, forms: Forms) -> Loss:
        return Loss(
            key=score.key,
            subject=subject,
            error=score.in_sentence,
            unit=score.in_sentence,
            spec="+.4f",
            headline=headline,
            score=score,
            forms=forms,
            outcome=self.actual,
        )

    def _chances(self, rows: Rows, contest: Array) -> tuple[Array, Array]:
        return rows[self.said], rows[self.said]

    def _log_odds(self, rows: Rows, contest: Array) -> tuple[Array, Array]:
        p = rows[self.said].clip(NEAREST_TO_CERTAIN, 1 - NEAREST_TO_CERTAIN)
        return p, np.log(p / (1 - p)) / 2

    def read(self, cells: Cells) -> Columns:
        return {self.said: cells.chance(self.said)}

    def naive(self, rows: Rows, usual: Usual) -> Columns:
        """How often it happened."""
        return {self.said: usual(rows[self.actual])}

    def statements(self, rows: Rows) -> tuple[Array | None, Array]:
        return None, worded(lambda p: f"{self.noun} {percent(p)}", rows[self.said])

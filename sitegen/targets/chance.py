"""The form of a target that happens or does not, and is forecast as a probability."""

from dataclasses import replace

lazy import numpy as np

from sitegen.basics.wording import percent
from sitegen.targets.measures import NEAREST_TO_CERTAIN, Forms, Loss, Metric, Rows, skill_on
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


def with_log_odds(p: Array) -> tuple[Array, Array]:
    """The two forms of a chance for log loss, as `Loss.forms` gives them."""
    p = p.clip(NEAREST_TO_CERTAIN, 1 - NEAREST_TO_CERTAIN)
    return p, np.log(p / (1 - p)) / 2


def loss_on_chances(score: Metric, headline: Metric, subject: str, forms: Forms, y: str) -> Loss:
    return Loss(
        key=score.key,
        subject=subject,
        error=score.in_sentence,
        unit=score.in_sentence,
        spec="+.4f",
        headline=headline,
        score=score,
        forms=forms,
        outcome=y,
    )


class Chance(Target):
    """A target that is scored by the Brier score and log loss, and has its calibration shown."""

    said: str  # the column of Scores with the chance that is scored
    actual: str  # and that with y: 1 if it happened, and 0 if not
    subject: str  # what a ranking on it is said to be on
    event: str  # as in "the chance of …"
    only_where: str | None = None  # as its losses have it

    def __init__(self) -> None:
        chance = "the probability" if self.is_about_the_winner else f"the chance of {self.event}"
        self.brier = Metric(
            key=self.key_of("brier"),
            label=self.label_of("Brier score"),
            explanation=f"The average squared gap between {chance} and what happened.",
            formula="mean of (p − y)²",
            spec=".4f",
            column=self.key_of("brier"),
            score=lambda rows: brier(rows[self.said], rows[self.actual]),
            against_naive="beside",
        )
        self.skill = skill_on(
            self.brier, self.key_of("brier_skill"), self.label_of("Brier skill"), "Brier score", 1
        )
        self.log_loss = Metric(
            key=self.key_of("log_loss"),
            label=self.label_of("Log loss"),
            explanation="How surprised the model was by the results. Confident misses cost the "
            "most.",
            formula="mean of −(y ln p + (1 − y) ln(1 − p))",
            spec=".3f",
            column=self.key_of("log_loss"),
            score=lambda rows: log_loss(rows[self.said], rows[self.actual]),
            against_naive="beside",
            on_leaderboard=3,
            is_charted=True,
        )
        self.metrics = [self.brier, self.skill, self.log_loss]
        losses = (
            loss_on_chances(self.brier, self.skill, self.subject, self._chances, self.actual),
            loss_on_chances(
                self.log_loss, self.log_loss, self.log_loss.in_sentence, self._log_odds, self.actual
            ),
        )
        self.losses = [replace(loss, only_where=self.only_where) for loss in losses]

    def _chances(self, rows: Rows, contest: Array) -> tuple[Array, Array]:
        return rows[self.said], rows[self.said]

    def _log_odds(self, rows: Rows, contest: Array) -> tuple[Array, Array]:
        return with_log_odds(rows[self.said])

    def read(self, cells: Cells) -> Columns:
        return {self.said: cells.chance(self.said)}

    def naive(self, rows: Rows, usual: Usual) -> Columns:
        """How often it happened."""
        return {self.said: usual.mean(rows[self.actual])}

    def statements(self, rows: Rows) -> tuple[Array | None, Array]:
        return None, worded(lambda p: f"{self.noun} {percent(p)}", rows[self.said])

"""The form of a target that is a quantity, and is forecast as one number."""

import math
from dataclasses import replace

lazy import numpy as np

from sitegen.targets.measures import Loss, Metric, Rows, skill_on
from sitegen.targets.target import Cells, Columns, Target, Usual
lazy from sitegen.basics.arrays import Array, mean_by, worded


class Number(Target):
    """A target that is scored by its errors, and is charted against what happened."""

    actual: str  # the column of Scores with what happened
    symbol: str  # for that, in formulas
    meaning: str  # for an axis
    too_high = "is too high"  # what a bias above zero means
    least = -math.inf  # that a forecast can be

    def __init__(self) -> None:
        noun, symbol = self.noun, self.symbol
        self.said = self.columns[0]
        self.rmse = Metric(
            key=self.key_of("rmse"),
            label=self.label_of("RMSE"),
            explanation=f"The typical error in the predicted {noun}, with large misses weighing "
            "more.",
            formula=f"√ mean of (predicted {noun} − {symbol})²",
            spec=".2f",
            column=self.key_of("squared_error"),
            score=self._squared_error,
            from_mean=lambda mean, n: np.sqrt(mean),
            against_naive="beside",
            on_leaderboard=4,
            is_charted=True,
        )
        self.skill = replace(
            skill_on(
                self.rmse,
                self.key_of("rmse_skill"),
                self.label_of("RMSE skill"),
                f"{noun} error",
                5,
            ),
            formula="1 − RMSE / naive RMSE",
            is_charted=False,
        )
        self.mae = Metric(
            key=self.key_of("mae"),
            label=self.label_of("Mean error"),
            explanation=f"The average distance between the predicted and the actual {noun} (MAE).",
            formula=f"mean of |predicted {noun} − {symbol}|",
            spec=".2f",
            column=self.key_of("absolute_error"),
            score=self._absolute_error,
        )
        self.bias = Metric(
            key=self.key_of("bias"),
            label=self.label_of("Bias"),
            explanation=f"The average lean of the {noun}s: above zero {self.too_high}.",
            formula=f"mean of (predicted {noun} − {symbol})",
            spec="+.2f",
            better="nearer zero",
            column=self.key_of("error"),
            score=self._error,
            on_leaderboard=0 if self.is_about_the_winner else 6,
        )
        self.metrics = [self.rmse, self.skill, self.mae, self.bias]
        error = f"{noun} error" if self.is_about_the_winner else "error"
        self.losses = [
            Loss(
                key=self.rmse.column,
                subject=f"{noun}s",
                error=self.rmse.in_sentence,
                unit=f"squared {error}",
                spec="+.2f",
                headline=self.skill,
                score=self.rmse,
                forms=lambda rows, contest: (rows[self.said], rows[self.said]),
                root=0.5,
            ),
            Loss(
                key=self.mae.column,
                subject=self.mae.in_sentence,
                error=self.mae.in_sentence,
                unit=error,
                spec="+.2f",
                headline=self.mae,
                score=self.mae,
                forms=self._by_spread,
            ),
        ]

    def _error(self, rows: Rows) -> Array:
        return np.asarray(rows[self.said] - rows[self.actual])

    def _absolute_error(self, rows: Rows) -> Array:
        return np.asarray(np.abs(self._error(rows)))

    def _squared_error(self, rows: Rows) -> Array:
        error = self._absolute_error(rows)
        # A mean can miss equal numbers by rounding alone, which is no error to improve on.
        return np.where(error < 1e-10, 0, error**2)

    def _by_spread(self, rows: Rows, contest: Array) -> tuple[Array, Array]:
        """The mean error's forms: moving a forecast by d costs about d² / (π × the mean error)."""
        usual = mean_by(contest, self._absolute_error(rows))[contest]
        return rows[self.said], rows[self.said] / (math.pi * np.where(usual > 0, usual, 1))

    def read(self, cells: Cells) -> Columns:
        return {self.said: cells.number(self.said, self.least)}

    def naive(self, rows: Rows, usual: Usual) -> Columns:
        """The mean of what happened."""
        return {self.said: usual.mean(rows[self.actual])}

    def statements(self, rows: Rows) -> tuple[Array | None, Array]:
        return None, worded(lambda x: f"predicted {self.noun} {round(x, 2):g}", rows[self.said])

"""Home win, draw or away win, for a forecast that gives the draw a chance of its own."""

lazy import numpy as np

from sitegen.targets.choice import Choice
from sitegen.targets.measures import Metric, Rows
from sitegen.targets.sides import away_chance
lazy from sitegen.basics.arrays import Array


class ThreeWay(Choice):
    """Three outcomes, whose chances are read, turned and averaged as the winner's columns."""

    key = "three_way"
    noun = "chance of a draw"
    columns = ()
    is_about_the_winner = True

    def __init__(self) -> None:
        self.metrics = [
            Metric(
                key="rps",
                label="RPS",
                explanation="Ranked probability score: a Brier score over win, draw and loss.",
                formula="mean of ((P(win) − [y = 1])² + (P(loss) − [y = 0])²) / 2",
                spec=".4f",
                column="rps",
                score=self.rps,
            ),
            Metric(
                key="log_loss_three_way",
                label="Three-way log loss",
                explanation="Log loss over win, draw and loss. Giving each a third scores 1.099.",
                formula="mean of −ln P(what happened)",
                spec=".3f",
                column="log_loss_three_way",
                score=self.log_loss,
            ),
        ]

    def ways(self, rows: Rows) -> tuple[Array, Array]:
        chances = np.array([rows["home_prob"], rows["draw_prob"], away_chance(rows)])
        return chances, np.array([rows["outcome"] == y for y in (1, 0.5, 0)])


THREE_WAY = ThreeWay()

"""Home win, draw or away win, for a forecast that gives the draw a chance of its own."""

lazy import numpy as np

from sitegen.targets.chance import loss_on_chances, with_log_odds
from sitegen.targets.choice import Choice
from sitegen.targets.measures import Forms, Metric, Rows, skill_on
from sitegen.targets.sides import away_chance, win_probability
from sitegen.targets.target import Columns, Usual
from sitegen.targets.winner import WINNER
lazy from sitegen.basics.arrays import Array


def _parts(rows: Rows) -> Array:
    """A forecast in two parts: p, and the chance of a draw."""
    return np.array([win_probability(rows), rows["draw_prob"]])


def _weighted(of_p: float, of_draw: float) -> Forms:
    return lambda rows, contest: (_parts(rows), _parts(rows) * [[of_p], [of_draw]])


def _log_odds(rows: Rows, contest: Array) -> tuple[Array, Array]:
    return with_log_odds(_parts(rows))


class ThreeWay(Choice):
    """Three outcomes, whose chances are read, turned and averaged as the winner's columns."""

    key = "three_way"
    noun = "chance of a draw"
    columns = ()
    is_about_the_winner = True

    def __init__(self) -> None:
        rps = Metric(
            key="rps",
            label="RPS",
            explanation="Ranked probability score: a Brier score over win, draw and loss.",
            formula="mean of ((P(win) − [y = 1])² + (P(loss) − [y = 0])²) / 2",
            spec=".4f",
            column="rps",
            score=self.rps,
            against_naive="beside",
            on_leaderboard=1,
        )
        skill = skill_on(rps, "rps_skill", "RPS skill", "RPS", on_leaderboard=0)
        log_loss = Metric(
            key="log_loss_three_way",
            label="Three-way log loss",
            explanation="Log loss over win, draw and loss. Giving each a third scores 1.099.",
            formula="mean of −ln P(what happened)",
            spec=".3f",
            column="log_loss_three_way",
            score=self.log_loss,
        )
        brier = Metric(
            key="brier_three_way",
            label="Three-way Brier score",
            explanation="The Brier score summed over win, draw and loss. Giving each a third "
            "scores 0.667.",
            formula="mean of the sum, over the outcomes, of (P(outcome) − [it happened])²",
            spec=".4f",
            column="brier_three_way",
            score=self.brier,
        )
        self.metrics = [rps, skill, log_loss, brier]
        # With d for the chance of a draw, RPS is (p − y)² + (d − [a draw])² / 4. The Brier score
        # is the same with the weights 2 and 1.5.
        self.losses = [
            loss_on_chances(rps, skill, "three-way chances", _weighted(1, 0.25), "outcome"),
            loss_on_chances(log_loss, log_loss, log_loss.in_sentence, _log_odds, "outcome"),
            loss_on_chances(brier, brier, brier.in_sentence, _weighted(2, 1.5), "outcome"),
        ]

    def ways(self, rows: Rows) -> tuple[Array, Array]:
        chances = np.array([rows["home_prob"], rows["draw_prob"], away_chance(rows)])
        return chances, np.array([rows["outcome"] == y for y in (1, 0.5, 0)])

    def naive(self, rows: Rows, usual: Usual) -> Columns:
        """How often the home side won, and how often it was a draw."""
        draw = usual.mean(rows["outcome"] == 0.5)
        home = usual.mean(rows["outcome"], no_home=0.5) - draw / 2
        return {"home_prob": home.clip(0, 1 - draw), "draw_prob": draw}

    def statements(self, rows: Rows) -> tuple[Array | None, Array]:
        return WINNER.statements(rows)


THREE_WAY = ThreeWay()
RPS = THREE_WAY.losses[0]

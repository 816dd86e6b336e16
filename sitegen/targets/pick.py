"""The winner, as a choice: the side that a forecast names, or that its figures favour."""

lazy import numpy as np

from sitegen.targets.choice import Choice
from sitegen.targets.measures import Loss, Metric, Rows
from sitegen.targets.sides import AWAY, DRAW, HOME, favoured, likeliest, win_probability
from sitegen.targets.target import Cells, Columns, Mean, Usual
lazy from sitegen.basics.arrays import Array, or_zero


def correct(side: Array, rows: Rows) -> Array:
    """What each pick was worth: 1 if it was right, 0 if wrong, and a half for a toss-up."""
    y = rows["outcome"]
    if_decided = np.where(side == DRAW, 0, 0.5 + side * (y - 0.5))
    if_drawn = np.where(rows["three_way"], side == DRAW, rows["draw_credit"])
    return np.where(np.isnan(side), np.nan, np.where(y == 0.5, if_drawn, if_decided))


def _sides(rows: Rows, contest: Array) -> tuple[Array, Array]:
    """A pick's forms: of two sides, the better pick is taken to win up to 58% of the time."""
    side = np.where(rows["side"] == DRAW, 0, rows["side"])
    return side, side / 25


ACCURACY = Metric(
    key="accuracy",
    label="Accuracy",
    explanation="The share of matches in which the model's pick was right.",
    formula="correct picks / picks",
    spec=".1%",
    better="higher",
    column="correct",
    score=lambda rows: correct(rows["side"], rows),
    against_naive="beside",
    has_interval=True,
    on_leaderboard=2,
    is_charted=True,
)
MISSES = Loss(
    key="misses",
    subject="picks",
    error="share of wrong picks",
    unit="share of wrong picks",
    spec="+.1%",
    headline=ACCURACY,
    score=ACCURACY,
    forms=_sides,
)


class Pick(Choice):
    """A side as `pick` (HOME, AWAY, DRAW or 0 for none), scored as `side` (0 is a toss-up)."""

    key = noun = "pick"
    columns = ("pick",)
    is_about_the_winner = True
    metrics, losses = (ACCURACY,), (MISSES,)

    def read(self, cells: Cells) -> Columns:
        return {"pick": cells.pick()}

    def is_stated(self, forecasts: Rows) -> Array:
        return np.asarray(or_zero(forecasts["pick"]) != 0)

    def turned(self, forecasts: Rows) -> Columns:
        pick = forecasts["pick"]
        return {"pick": np.where(pick == DRAW, DRAW, 0 - pick)}

    def averaged(self, forecasts: Rows, mean: Mean) -> Columns:
        """An average names no side, so that its figures decide."""
        return {"pick": np.zeros_like(mean(forecasts["pick"]), dtype=int)}

    def prepared(self, rows: Rows) -> Columns:
        """The stated pick; else the likeliest outcome; else the side that the margin favours."""
        p, margin = win_probability(rows), rows["predicted_margin"]
        is_draw = rows["three_way"] & (likeliest(rows)[0] == DRAW)
        implied = np.where(is_draw, DRAW, favoured(p - 0.5, margin))
        implied = np.where(np.isnan(p) & np.isnan(margin), np.nan, implied)
        return {"side": np.where(rows["pick"] != 0, rows["pick"], implied)}

    def naive(self, rows: Rows, usual: Usual) -> Columns:
        """The commonest result. Where there is no home side, it tosses a coin."""
        side = np.where(usual.mean(rows["outcome"], no_home=0) < 0.5, AWAY, HOME)
        if rows["three_way"].any():
            as_draws = usual.mean(correct(np.array(DRAW), rows), no_home=0)
            side = np.where(as_draws > usual.mean(correct(side, rows), no_home=0), DRAW, side)
        return {"side": np.where(rows["no_home"], 0, side)}

    def statements(self, rows: Rows) -> tuple[Array, Array]:
        return or_zero(rows["side"]).astype(int), np.full(len(rows["side"]), "", dtype=object)


PICK = Pick()

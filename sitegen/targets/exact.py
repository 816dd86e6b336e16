"""The exact score, for a model whose predicted scores are all whole numbers."""

lazy import numpy as np

from sitegen.targets.choice import Choice
from sitegen.targets.measures import Loss, Metric, Rows
from sitegen.targets.target import Cells, Columns, Usual
lazy from sitegen.basics.arrays import Array, mean_by, or_zero, ratio, worded

_HOME, _AWAY = "predicted_home_score", "predicted_away_score"


def _is_exact(rows: Rows) -> Array:
    is_right = (rows[_HOME] == rows["home_score"]) & (rows[_AWAY] == rows["away_score"])
    return np.asarray(np.where(rows["tips_a_score"], is_right, np.nan))


def _scaled_scores(rows: Rows, contest: Array) -> tuple[Array, Array]:
    """A tip's forms: tips as far apart as results usually are can differ by most of the hits."""
    hit_rate = mean_by(contest, rows["is_exact"])
    home, away = rows["home_score"], rows["away_score"]
    centre = mean_by(contest, home) ** 2 + mean_by(contest, away) ** 2
    spread = mean_by(contest, home**2 + away**2) - centre
    tips = np.array([rows[_HOME], rows[_AWAY]])
    return tips, tips * or_zero(ratio(hit_rate, spread))[contest]


EXACT_SCORE = Metric(
    key="exact_score",
    label="Exact scores",
    explanation="The share of matches in which the predicted score was exactly right. Only a model "
    "whose scores are all whole numbers has it.",
    formula="exact scores / predicted scores",
    spec=".1%",
    better="higher",
    column="is_exact",
    score=_is_exact,
    against_naive="beside",
    has_interval=True,
    on_leaderboard=1,
    is_charted=True,
)
WRONG_SCORES = Loss(
    key="wrong_scores",
    subject="exact scores",
    error="share of wrong scores",
    unit="share of wrong scores",
    spec="+.1%",
    headline=EXACT_SCORE,
    score=EXACT_SCORE,
    forms=_scaled_scores,
)


class Exact(Choice):
    """Other predicted scores, such as expected goals, are kept and shown, but are no tips."""

    key, noun, title = "exact", "predicted score", "Exact scores"
    columns = _HOME, _AWAY
    metrics, losses = (EXACT_SCORE,), (WRONG_SCORES,)

    def read(self, cells: Cells) -> Columns:
        return dict(zip(self.columns, cells.pair(_HOME, _AWAY), strict=True))

    def turned(self, forecasts: Rows) -> Columns:
        return {_HOME: forecasts[_AWAY], _AWAY: forecasts[_HOME]}

    def prepared(self, rows: Rows) -> Columns:
        has_fraction = (rows[_HOME] % 1 > 0) | (rows[_AWAY] % 1 > 0)
        is_whole = ~np.isin(rows["model"], rows["model"][has_fraction])
        return {"tips_a_score": is_whole & ~np.isnan(rows[_HOME] + rows["home_score"])}

    def naive(self, rows: Rows, usual: Usual) -> Columns:
        """The commonest score."""
        score = usual.commonest(rows["home_score"] + 1j * rows["away_score"])  # a pair as one value
        return {_HOME: score.real, _AWAY: score.imag, "tips_a_score": ~np.isnan(score)}

    def statements(self, rows: Rows) -> tuple[Array | None, Array]:
        home = worded(lambda score: f"predicted {round(score, 1):g}–", rows[_HOME])
        return None, home + worded(lambda score: f"{round(score, 1):g}", rows[_AWAY])


EXACT = Exact()

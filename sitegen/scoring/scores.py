"""Each prediction scored once. Everything else is an average of these arrays."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sitegen.arrays import Array, codes
from sitegen.config import DrawRule
from sitegen.matching.forecasts import favoured, win_probability
from sitegen.reading.sides import DRAW

DRAW_CREDIT = {"half": 0.5, "correct": 1.0, "wrong": 0.0, "exclude": np.nan}


def brier(p: Array, y: Array) -> Array:
    """(p − y)², from 0 to 1 (Brier, 1950)."""
    return np.asarray((p - y) ** 2)


def log_loss(p: Array, y: Array) -> Array:
    """−(y ln p + (1 − y) ln(1 − p)), from 0 to infinity: it is not clipped (Good, 1952)."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(
            0 - np.where(y == 0, 0, y * np.log(p)) - np.where(y == 1, 0, (1 - y) * np.log1p(-p))
        )


def ranked_probability_score(home: Array, draw: Array, y: Array) -> Array:
    """Half the squared gaps in the cumulative chances, from 0 to 1 (Epstein, 1969)."""
    return np.asarray(((home - (y == 1)) ** 2 + (home + draw - (y > 0)) ** 2) / 2)


def credit(side: Array, y: Array, draw_credit: float) -> Array:
    """What picking `side` (HOME, AWAY, DRAW, or 0 for a toss-up) is worth."""
    return np.where(y == 0.5, draw_credit, np.where(side == DRAW, 0, 0.5 + side * (y - 0.5)))


def picked_side(forecasts: pd.DataFrame) -> Array:
    side = forecasts["pick"].to_numpy()
    for lean in win_probability(forecasts) - 0.5, forecasts["margin"].to_numpy():
        side = np.where(side == 0, favoured(lean), side)
    return np.asarray(side)


@dataclass(frozen=True)
class Scores:
    """One entry a prediction, sorted by match and model. A score that does not apply is NaN."""

    forecast: Array  # its position in the table of forecasts
    match: Array
    season: Array
    model: Array
    no_home: Array
    y: Array
    actual_margin: Array
    p: Array
    margin: Array
    side: Array
    correct: Array
    brier: Array
    log_loss: Array
    squared_error: Array
    rps: Array
    hindsight: Array
    backtest: Array
    prob_derived: Array
    margin_derived: Array
    draw_credit: float

    def __len__(self) -> int:
        return len(self.match)

    @property
    def miss(self) -> Array:
        return np.asarray(1 - self.correct)

    def take(self, rows: Array | slice) -> "Scores":
        arrays = {
            name: values[rows] for name, values in vars(self).items() if name != "draw_credit"
        }
        return Scores(**arrays, draw_credit=self.draw_credit)


def score(matches: pd.DataFrame, forecasts: pd.DataFrame, draws: DrawRule) -> Scores:
    """Scores those of `forecasts` whose match has a result."""
    forecasts = forecasts[matches["outcome"].notna().to_numpy()[forecasts["match"].to_numpy()]]
    match = forecasts["match"].to_numpy()
    y, actual = (matches[name].to_numpy()[match] for name in ("outcome", "actual_margin"))
    p, margin, side = (
        win_probability(forecasts),
        forecasts["margin"].to_numpy(),
        picked_side(forecasts),
    )
    counted_p = np.where((y == 0.5) & (draws == "exclude"), np.nan, p)
    return Scores(
        forecast=forecasts.index.to_numpy(),
        match=match,
        season=matches["season_number"].to_numpy()[match],
        model=codes(forecasts["model"]),
        no_home=matches["no_home"].to_numpy()[match],
        y=y,
        actual_margin=actual,
        p=p,
        margin=margin,
        side=side,
        correct=credit(side, y, DRAW_CREDIT[draws]),
        brier=brier(counted_p, y),
        log_loss=log_loss(counted_p, y),
        squared_error=(margin - actual) ** 2,
        rps=ranked_probability_score(
            forecasts["home_prob"].to_numpy(), forecasts["draw_prob"].to_numpy(), y
        ),
        hindsight=forecasts["hindsight"].to_numpy(),
        backtest=forecasts["backtest"].to_numpy(),
        prob_derived=forecasts["prob_derived"].to_numpy(),
        margin_derived=forecasts["margin_derived"].to_numpy(),
        draw_credit=DRAW_CREDIT[draws],
    )

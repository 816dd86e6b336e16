"""Scores: a table with a row for each scored prediction. Every figure is a grouping of it."""

import numpy as np
import pandas as pd

from sitegen.arrays import Array
from sitegen.config import DrawRule
from sitegen.matching.calendar import as_dates
from sitegen.matching.forecasts import DERIVED, MARKS, favoured, win_probability
from sitegen.reading.dates import DAY
from sitegen.reading.sides import AWAY, DRAW, HOME
from sitegen.scoring.metrics import SCORES, Calls

DRAW_CREDIT = {"half": 0.5, "correct": 1.0, "wrong": 0.0, "exclude": np.nan}
PICKS = {AWAY: "away", 0: "toss-up", HOME: "home", DRAW: "draw"}
_OF_THE_MATCH = [
    *("competition", "level", "season", "round", "match_id", "home", "away", "neutral", "no_home"),
    *("home_score", "away_score", "actual_margin", "outcome"),
]


def picked_side(forecasts: pd.DataFrame) -> Array:
    """The stated pick; else the side that the chance favours; else the one that the margin does."""
    side = forecasts["pick"].to_numpy()
    for lean in win_probability(forecasts) - 0.5, forecasts["margin"].to_numpy():
        side = np.where(side == 0, favoured(lean), side)
    return np.asarray(side)


def score(matches: pd.DataFrame, forecasts: pd.DataFrame, draws: DrawRule) -> pd.DataFrame:
    """Scores those of `forecasts` whose match has a result, keeping their order and index.

    `match` is a position in `matches`, and `p` is the chance that is scored.
    """
    forecasts = forecasts[matches["outcome"].notna().to_numpy()[forecasts["match"].to_numpy()]]
    played = matches.iloc[forecasts["match"]].set_axis(forecasts.index)
    y, side = played["outcome"].to_numpy(), picked_side(forecasts)
    calls = Calls(
        side=side,
        p=np.where((y == 0.5) & (draws == "exclude"), np.nan, win_probability(forecasts)),
        home_prob=forecasts["home_prob"].to_numpy(),
        draw_prob=forecasts["draw_prob"].to_numpy(),
        margin=forecasts["margin"].to_numpy(),
        y=y,
        actual_margin=played["actual_margin"].to_numpy(),
        draw_credit=np.full(len(y), DRAW_CREDIT[draws]),
    )
    made = forecasts["made_day"] * DAY + forecasts["made_time"].fillna(0)
    columns = {
        "date": as_dates(played["day"].to_numpy()).astype("datetime64[s]"),
        **{name: played[name] for name in _OF_THE_MATCH},
        **{name: forecasts[name] for name in ("model", "version")},
        "predicted_at": as_dates(np.zeros(1)) + made.to_numpy().astype("timedelta64[s]"),
        "pick": pd.Categorical.from_codes(side - AWAY, pd.Index(PICKS.values())),
        **{name: getattr(calls, name) for name in ("home_prob", "draw_prob", "p")},
        "predicted_margin": calls.margin,
        **{name: of_each(calls) for name, of_each in SCORES.items()},
        "draw_credit": calls.draw_credit,
        **{name: forecasts[name] for name in (*MARKS, *DERIVED, "match")},
        **{name: played[name] for name in ("season_number", "round_number")},
    }
    return pd.DataFrame(columns, index=forecasts.index, copy=False)

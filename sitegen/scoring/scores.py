"""Scores: a table with a row for each scored prediction. Every figure is a grouping of it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, ratio
from sitegen.matching.calendar import as_dates
from sitegen.matching.forecasts import DERIVED, MARKS, favoured, win_probability
from sitegen.reading.dates import DAY
from sitegen.reading.sides import AWAY, DRAW, HOME
from sitegen.scoring.metrics import SCORES, Calls
from sitegen.settings.config import DrawRule

DRAW_CREDIT = {"half": 0.5, "correct": 1.0, "wrong": 0.0, "exclude": np.nan, "three-way": 0.0}
PICKS = {AWAY: "away", 0: "toss-up", HOME: "home", DRAW: "draw"}
_OF_THE_MATCH = [
    *("competition", "level", "season", "round", "match_id", "home", "away", "neutral", "no_home"),
    *("home_score", "away_score", "actual_margin", "outcome"),
]


def draw_rules(
    forecasts: pd.DataFrame, matches: pd.DataFrame, setting: DrawRule | None
) -> dict[str, DrawRule]:
    """By competition. Unless one is set, it is three-way wherever draws are forecast."""
    of_draws = forecasts["match"][(forecasts["draw_prob"] > 0) | (forecasts["pick"] == DRAW)]
    three_way = set(matches["competition"].iloc[of_draws].unique())
    return {
        name: setting or ("three-way" if name in three_way else "half")
        for name in matches["competition"].unique()
    }


def picked_side(forecasts: pd.DataFrame, three_way: Array) -> Array:
    """The stated pick; else the likeliest outcome; else the side that the margin favours."""
    side, home, draw = (forecasts[name].to_numpy() for name in ("pick", "home_prob", "draw_prob"))
    draw_is_likeliest = favoured(draw - np.maximum(home, 1 - home - draw)) > 0
    side = np.where((side == 0) & three_way & draw_is_likeliest, DRAW, side)
    for lean in win_probability(forecasts) - 0.5, forecasts["margin"].to_numpy():
        side = np.where(side == 0, favoured(lean), side)
    return np.asarray(side)


def _chance_scored(forecasts: pd.DataFrame, y: Array, excluded: Array) -> Array:
    """Where draws are left out, it is the home side's chance given no draw."""
    no_draw = 1 - forecasts["draw_prob"].fillna(0).to_numpy()
    given = np.where(no_draw > 0, ratio(forecasts["home_prob"].to_numpy(), no_draw), 0.5).clip(0, 1)
    return np.where(excluded, np.where(y == 0.5, np.nan, given), win_probability(forecasts))


def score(
    matches: pd.DataFrame, forecasts: pd.DataFrame, rules: Mapping[str, DrawRule]
) -> pd.DataFrame:
    """Scores those of `forecasts` whose match has a result, keeping their order and index.

    `match` is a position in `matches`, and `p` is the chance that is scored.
    """
    forecasts = forecasts[matches["outcome"].notna().to_numpy()[forecasts["match"].to_numpy()]]
    played = matches.iloc[forecasts["match"]].set_axis(forecasts.index)
    rule = matches["competition"].map(rules).astype("category").iloc[forecasts["match"]]
    y = played["outcome"].to_numpy()
    three_way = (rule == "three-way").to_numpy()
    side = picked_side(forecasts, three_way)
    calls = Calls(
        side=side,
        p=_chance_scored(forecasts, y, (rule == "exclude").to_numpy()),
        home_prob=forecasts["home_prob"].to_numpy(),
        draw_prob=forecasts["draw_prob"].to_numpy(),
        margin=forecasts["margin"].to_numpy(),
        y=y,
        actual_margin=played["actual_margin"].to_numpy(),
        draw_credit=rule.map(DRAW_CREDIT).to_numpy(dtype=float),
        three_way=three_way,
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
        "three_way": three_way,
        **{name: forecasts[name] for name in (*MARKS, *DERIVED, "recorded", "match")},
        **{name: played[name] for name in ("season_number", "round_number")},
    }
    return pd.DataFrame(columns, index=forecasts.index, copy=False)

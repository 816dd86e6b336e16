"""Scores: a table with a row for each scored prediction. Every figure is a grouping of it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from sitegen.basics.arrays import codes
from sitegen.matching.calendar import as_dates
from sitegen.matching.forecasts import MARKS
from sitegen.reading.dates import DAY
from sitegen.settings.columns import RESULT
from sitegen.settings.config import DrawRule
from sitegen.targets.lookups import DERIVED, figure_columns, targets_in
from sitegen.targets.sides import AWAY, DRAW, HOME, expects_a_draw

DRAW_CREDIT = {"half": 0.5, "correct": 1.0, "wrong": 0.0, "exclude": np.nan, "three-way": 0.0}
PICKS = {AWAY: "away", 0: "toss-up", HOME: "home", DRAW: "draw"}
MARK_COLUMNS = (*MARKS, *DERIVED, "recorded")
_OF_THE_MATCH = [
    *("competition", "level", "season", "round", "match_id", "home", "away", "neutral", "no_home"),
    *("home_score", "away_score", "actual_margin", "outcome"),
]


def draw_rules(
    forecasts: pd.DataFrame, matches: pd.DataFrame, setting: DrawRule | None
) -> dict[str, DrawRule]:
    """How each competition scores a draw: as set, or else three-way where draws are forecast."""
    of_draws = forecasts["match"][expects_a_draw(forecasts)]
    three_way = set(matches["competition"].iloc[of_draws].unique())
    return {
        name: setting or ("three-way" if name in three_way else "half")
        for name in matches["competition"].unique()
    }


def score(
    matches: pd.DataFrame, forecasts: pd.DataFrame, rules: Mapping[str, DrawRule]
) -> pd.DataFrame:
    """Scores those of `forecasts` whose match has a result, keeping their order and index.

    `match` is a position in `matches`, and `p` is the chance that is scored.
    """
    forecasts = forecasts[matches["outcome"].notna().to_numpy()[forecasts["match"].to_numpy()]]
    played = matches.iloc[forecasts["match"]].set_axis(forecasts.index)
    rule = matches["competition"].map(rules).astype("category").iloc[forecasts["match"]]
    rows = {
        **{name: forecasts[name].to_numpy() for name in figure_columns(forecasts)},
        **{name: played[name].to_numpy() for name in RESULT},
        "match": forecasts["match"].to_numpy(),
        "model": codes(forecasts["model"]),
        "draw_credit": rule.map(DRAW_CREDIT).to_numpy(dtype=float),
        "three_way": (rule == "three-way").to_numpy(),
    }
    judged: dict[str, Any] = {}
    for target in targets_in(forecasts):
        rows |= (prepared := target.prepared(rows))
        judged |= {name: rows[name] for name in target.columns} | prepared
    for target in targets_in(forecasts):
        judged |= {metric.column: metric.score(rows) for metric in target.metrics}
    side = np.nan_to_num(rows["side"] - AWAY, nan=-1).astype(int)
    judged["pick"] = pd.Categorical.from_codes(side, pd.Index(PICKS.values()))
    made = forecasts["made_day"] * DAY + forecasts["made_time"].fillna(0)
    columns = {
        "date": as_dates(played["day"].to_numpy()).astype("datetime64[s]"),
        **{name: played[name] for name in _OF_THE_MATCH},
        **{name: forecasts[name] for name in ("model", "version")},
        "predicted_at": as_dates(np.zeros(1)) + made.to_numpy().astype("timedelta64[s]"),
        **judged,
        **{name: rows[name] for name in ("draw_credit", "three_way")},
        **{name: forecasts[name] for name in (*MARK_COLUMNS, "match")},
        **{name: played[name] for name in ("season_number", "round_number")},
    }
    return pd.DataFrame(columns, index=forecasts.index, copy=False)

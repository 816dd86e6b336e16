"""Predictions turned to face their match, with what the models' settings add to them."""

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, codes, where
from sitegen.basics.problems import Problems
from sitegen.basics.wording import quoted
from sitegen.matching.links import Links
from sitegen.matching.matches import is_flipped
from sitegen.reading.market import PRICED
from sitegen.reading.orientation import turned_pick
from sitegen.reading.quantities import TOLERANCE
from sitegen.reading.rows import Rows
from sitegen.reading.sides import UNKNOWN
from sitegen.settings.config import Settings

MARKS = ("hindsight", "backtest")
DERIVED = ("prob_derived", "margin_derived")
MADE = ("made_day", "made_time", "made_offset")
CLAIMED = ("claimed_day", "claimed_time", "claimed_offset")  # by a forecast, when it was recorded
VALUES = ["home_prob", "draw_prob", "margin", "pick"]
_KEPT = (
    *(*CLAIMED, *PRICED, "recorded"),
    *("model", "version", *MADE, "home_prob", "draw_prob", "margin", *MARKS, *DERIVED),
    *("frozen", "scored", "stands_for_version", "earlier", "quoted", "last_wins", "file", "row"),
)


def same_values(one: Array, other: Array) -> Array:
    return np.asarray(np.isclose(one, other, rtol=0, atol=TOLERANCE, equal_nan=True).all(axis=1))


def win_probability(forecasts: pd.DataFrame) -> Array:
    """p: a home win, with a draw counted as half."""
    return np.asarray(
        forecasts["home_prob"].to_numpy() + np.nan_to_num(forecasts["draw_prob"].to_numpy()) / 2
    )


def favoured(difference: Array) -> Array:
    """1 for home, -1 for away, and 0 for neither or unknown."""
    return np.asarray((difference > TOLERANCE).astype(np.int8) - (difference < -TOLERANCE))


def orient(
    rows: Rows, links: Links, matches: pd.DataFrame, settings: Settings, problems: Problems
) -> pd.DataFrame:
    """One row a prediction, indexed by its row in `rows`. `pick` is a side, or 0 for none."""
    predicts = rows.table["predicts"].to_numpy()
    stated, match = rows.table[predicts], links.predicted[predicts]
    flipped = is_flipped(stated, matches, match)
    home, draw, margin = (stated[name].to_numpy() for name in ("home_prob", "draw_prob", "margin"))
    pick = stated["pick"].fillna(0).to_numpy()
    is_played = np.append(matches["outcome"].notna(), False)[match]
    problems.errors.add_each(
        "picks of unknown teams",
        stated.index[(stated["pick"] == UNKNOWN) & is_played],
        lambda row: (
            f"{rows.place(row)}: the pick cannot be scored, since no row names the teams of "
            f"{rows.fixture(row)}. Add them to its result, or write the pick as H, D or A."
        ),
    )
    forecasts = stated[list(_KEPT)].assign(
        match=match,
        key=links.key[predicts],
        status=links.status[predicts],
        moved=links.moved[predicts],
        flipped=flipped & ~np.append(matches["no_home"], False)[match],
        home_prob=np.where(flipped, np.maximum(1 - home - np.nan_to_num(draw), 0), home),
        margin=np.where(flipped, 0 - margin, margin),
        pick=np.where(flipped, turned_pick(pick), pick).astype(np.int8),
    )
    return with_model_marks(forecasts, settings)


def with_model_marks(forecasts: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    tables = [settings.model(name) for name in forecasts["model"].cat.categories]
    model = codes(forecasts["model"])
    by_setting = {mark: np.array([getattr(t, mark) for t in tables], dtype=bool) for mark in MARKS}
    return forecasts.assign(**{mark: forecasts[mark] | by_setting[mark][model] for mark in MARKS})


def mixed_signals(rows: Rows, forecasts: pd.DataFrame, problems: Problems) -> Array:
    """Rows whose probability and margin favour different teams; an error where most do."""
    live = forecasts[~forecasts["frozen"]]
    p, margin, model = win_probability(live), live["margin"].to_numpy(), codes(live["model"])
    mixed = favoured(p - 0.5) * favoured(margin) < 0
    both = np.bincount(model, ~np.isnan(p + margin))
    count = np.bincount(model, mixed)
    problems.errors.add_each(
        "reversed signs",
        where(count > both / 2),
        lambda at: (
            f"{rows.place(live.index[mixed & (model == at)][0])}: in {count[at]:,.0f} of "
            f"{both[at]:,.0f} rows of the model {quoted(live['model'].cat.categories[at])}, "
            "probability and margin favour different teams. If the margins are handicaps (-3.5 "
            "means home by 3.5), call the column home_spread; if they are home minus away, "
            "predicted_margin."
        ),
    )
    return np.asarray(live.index[mixed])


def with_derived(forecasts: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """`margin_scale` fills in a missing margin from p, or a missing p from the margin."""
    scales = [settings.model(name).margin_scale for name in forecasts["model"].cat.categories]
    if not any(scales):
        return forecasts
    scale = np.array(scales, dtype=float)[codes(forecasts["model"])]
    scale[forecasts["frozen"]] = np.nan
    p, margin = win_probability(forecasts), forecasts["margin"].to_numpy()
    with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
        from_p = scale * np.log10(p / (1 - p))
        from_margin = 1 / (1 + 10 ** (-margin / scale))
    new_p, new_margin = np.isnan(p) & ~np.isnan(from_margin), np.isnan(margin) & np.isfinite(from_p)
    return forecasts.assign(
        home_prob=np.where(new_p, from_margin, forecasts["home_prob"]),
        margin=np.where(new_margin, from_p, margin),
        prob_derived=forecasts["prob_derived"] | new_p,
        margin_derived=forecasts["margin_derived"] | new_margin,
    )

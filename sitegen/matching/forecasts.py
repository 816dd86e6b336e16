"""Predictions turned to face their match, with what the models' settings add to them."""

import numpy as np
import pandas as pd

from sitegen.arrays import Array, codes, where
from sitegen.config import Settings
from sitegen.matching.links import Links
from sitegen.matching.matches import is_flipped
from sitegen.names import name_key
from sitegen.problems import Problems, quoted
from sitegen.reading.quantities import TOLERANCE
from sitegen.reading.rows import Rows

MARKS = ("hindsight", "backtest")
DERIVED = ("prob_derived", "margin_derived")
MADE = ("made_day", "made_time", "made_offset")
_KEPT = (
    "model",
    "version",
    *MADE,
    "home_prob",
    "draw_prob",
    "margin",
    *MARKS,
    *DERIVED,
    "frozen",
    "scored",
    "quoted",
    "file",
    "row",
)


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
    """One row a prediction, indexed by its row in `rows`. `pick` becomes 1, -1 or 0."""
    predicts = rows.table["predicts"].to_numpy()
    stated, match = rows.table[predicts], links.predicted[predicts]
    flipped = is_flipped(stated, matches, match)
    home, draw, margin = (stated[name].to_numpy() for name in ("home_prob", "draw_prob", "margin"))
    forecasts = stated[list(_KEPT)].assign(
        match=match,
        claim=links.claim[predicts],
        status=links.status[predicts],
        moved=links.moved[predicts],
        flipped=flipped,
        home_prob=np.where(flipped, np.maximum(1 - home - np.nan_to_num(draw), 0), home),
        margin=np.where(flipped, 0 - margin, margin),
        pick=_picked_side(rows, stated, matches, match, problems),
    )
    return with_model_marks(forecasts, settings)


def with_model_marks(forecasts: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    tables = [settings.model(name) for name in forecasts["model"].cat.categories]
    model = codes(forecasts["model"])
    return forecasts.assign(
        **{
            mark: forecasts[mark] | np.array([getattr(t, mark) for t in tables], dtype=bool)[model]
            for mark in MARKS
        }
    )


def _picked_side(
    rows: Rows, stated: pd.DataFrame, matches: pd.DataFrame, match: Array, problems: Problems
) -> Array:
    team_number = {name_key(name): at for at, name in enumerate(stated["home"].cat.categories)}
    names = stated["pick"].cat.categories
    pick = codes(stated["pick"])
    team = np.array([*(team_number.get(name_key(name), -2) for name in names), -2])[pick]
    home, away = (np.append(codes(matches[side]), -1)[match] for side in ("home", "away"))
    side = (team == home).astype(np.int8) - (team == away)
    # A final's teams may still be blank, when its pick is already in.
    undecided = np.append(matches["home"].isna() & matches["outcome"].isna(), False)[match]
    problems.errors.add_each(
        "picks of another team",
        stated.index[(pick >= 0) & (match >= 0) & (side == 0) & ~undecided],
        lambda row: (
            f"{rows.place(row)}: pick {quoted(rows.table['pick'].iat[row])} is neither team in "
            f"{rows.fixture(row)}. A pick names one of the two (a draw, H or 1 cannot be scored); "
            "if it does, add the spelling under [teams]."
        ),
    )
    return np.asarray(side)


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

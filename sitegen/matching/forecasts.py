"""Predictions turned to face their match, with what the models' settings add to them."""

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, codes, where
from sitegen.basics.problems import Problems
from sitegen.basics.wording import quoted
from sitegen.matching.links import Links
from sitegen.matching.matches import is_flipped
from sitegen.matching.versions import version_numbers
from sitegen.reading.orientation import turn
from sitegen.reading.rows import Rows
from sitegen.reading.sides import UNKNOWN
from sitegen.settings.config import MatchingSettings
from sitegen.targets.lookups import DERIVED, figure_columns, priced_marks, targets_in
from sitegen.targets.sides import TOLERANCE, favoured, win_probability

MARKS = ("hindsight", "backtest")
MADE = ("made_day", "made_time", "made_offset")
CLAIMED = ("claimed_day", "claimed_time", "claimed_offset")  # by a forecast, when it was recorded
_KEPT = (
    *("model", "version", *MADE, *CLAIMED, *MARKS, *DERIVED, "recorded", "quoted", "winner_only"),
    *("frozen", "scored", "stands_for_version", "earlier", "last_wins", "file", "row"),
)


def figures_of(forecasts: pd.DataFrame, suffix: str = "") -> Array:
    """What each forecast says, as a row of numbers. A merge may have given the columns a suffix."""
    return forecasts[[name + suffix for name in figure_columns(forecasts)]].to_numpy(dtype=float)


def same_values(one: Array, other: Array) -> Array:
    return np.asarray(np.isclose(one, other, rtol=0, atol=TOLERANCE, equal_nan=True).all(axis=1))


def orient(
    rows: Rows, links: Links, matches: pd.DataFrame, settings: MatchingSettings, problems: Problems
) -> pd.DataFrame:
    """One row a prediction, indexed by its row in `rows`. `pick` is a side, or 0 for none."""
    predicts = rows.table["predicts"].to_numpy()
    stated, match = rows.table[predicts], links.predicted[predicts]
    flipped = is_flipped(stated, matches, match)
    is_played = np.append(matches["outcome"].notna(), False)[match]
    problems.errors.add_each(
        "picks of unknown teams",
        stated.index[(stated["pick"] == UNKNOWN) & is_played],
        lambda row: (
            f"{rows.place(row)}: the pick cannot be scored, since no row names the teams of "
            f"{rows.fixture(row)}. Add them to its result, or write the pick as H, D or A."
        ),
    )
    forecasts = stated[[*_KEPT, *figure_columns(stated), *priced_marks(stated)]].assign(
        match=match,
        key=links.key[predicts],
        status=links.status[predicts],
        moved=links.moved[predicts],
        flipped=flipped & ~np.append(matches["no_home"], False)[match],
    )
    turn(forecasts, flipped)
    forecasts["pick"] = forecasts["pick"].fillna(0).astype(np.int8)
    forecasts = with_model_marks(forecasts, settings)
    return forecasts.assign(version_number=version_numbers(forecasts, matches, settings, problems))


def with_model_marks(forecasts: pd.DataFrame, settings: MatchingSettings) -> pd.DataFrame:
    tables = [settings.model(name) for name in forecasts["model"].cat.categories]
    model = codes(forecasts["model"])
    by_setting = {mark: np.array([getattr(t, mark) for t in tables], dtype=bool) for mark in MARKS}
    return forecasts.assign(**{mark: forecasts[mark] | by_setting[mark][model] for mark in MARKS})


def mixed_signals(rows: Rows, forecasts: pd.DataFrame, problems: Problems) -> Array:
    """Rows whose probability and margin favour different teams; an error where most do."""
    live = forecasts[~forecasts["frozen"]]
    p, margin = win_probability(live), live["predicted_margin"].to_numpy()
    model = codes(live["model"])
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


def with_derived(forecasts: pd.DataFrame, settings: MatchingSettings) -> pd.DataFrame:
    """Fills in and marks what each target can derive, for the models that have a `margin_scale`."""
    scales = [settings.model(name).margin_scale for name in forecasts["model"].cat.categories]
    if not any(scales):
        return forecasts
    scale = np.array(scales, dtype=float)[codes(forecasts["model"])]
    scale[forecasts["frozen"]] = np.nan
    filled = {}
    for target in (one for one in targets_in(forecasts) if one.derived_mark):
        column, derived = target.columns[0], target.derived(forecasts, scale)
        is_new = ~target.is_stated(forecasts) & np.isfinite(derived)
        filled[column] = forecasts[column].mask(is_new, derived)
        filled[str(target.derived_mark)] = forecasts[target.derived_mark] | is_new
    return forecasts.assign(**filled)

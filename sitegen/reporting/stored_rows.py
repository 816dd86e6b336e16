"""Matches and forecasts in the standard columns, as sitegen stores them and reads them back."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, group_numbers
from sitegen.matching.dataset import Dataset
from sitegen.matching.forecasts import MADE, MARKS
from sitegen.matching.selection import ROLES
from sitegen.reading.dates import iso
from sitegen.settings.columns import GROUP, RESULT
from sitegen.targets.lookups import DERIVED, WINNER_COLUMNS, figure_columns, priced_marks
from sitegen.targets.sides import AWAY, DRAW, HOME

ROLE_COLUMNS = ["scored", *ROLES[1:]]


def moments(table: pd.DataFrame, parts: Sequence[str]) -> Array:
    """Dates and times in ISO form, from columns of their day, time and offset."""
    which, first = group_numbers(*(table[part].fillna(-np.inf).to_numpy() for part in parts))
    texts = [iso(*moment) or None for moment in table[list(parts)].iloc[first].to_numpy().tolist()]
    return np.asarray(np.array(texts, dtype=object)[which])


def stored_matches(dataset: Dataset) -> pd.DataFrame:
    """A row for each of the dataset's matches."""
    matches = dataset.matches
    names = ["competition", "level", "season", "round", "match_id", "home", "away"]
    stored = matches[[*names, "neutral", *RESULT]].assign(
        no_home=matches["no_home"].astype("boolean").where(matches["no_home"]),
        doubleheader_game=matches["game"].where(matches["game"] > 0),
    )
    stored.insert(0, "date", moments(matches, ("day", "time", "offset")))
    return stored


def stored_predictions(dataset: Dataset) -> pd.DataFrame:
    """A row for each of the dataset's forecasts, after the columns of its match."""
    forecasts, pick = dataset.forecasts, dataset.forecasts["pick"]
    stored = stored_matches(dataset).iloc[forecasts["match"]].set_axis(forecasts.index)
    stored[["model", "version"]] = forecasts[["model", "version"]]
    stored["predicted_at"] = moments(forecasts, MADE)
    for name in figure_columns(forecasts):
        if name in WINNER_COLUMNS or forecasts[name].notna().any():
            stored[name] = forecasts[name]
    stored["pick"] = pd.Series("draw", pick.index, dtype=object).where(pick == DRAW)
    for side, name in (HOME, "home"), (AWAY, "away"):
        stored.loc[pick == side, "pick"] = stored[name][pick == side].astype(object).fillna(name)
    marks = [*MARKS, *DERIVED, *(["recorded"] if dataset.has_record else [])]
    marks += [name for name in priced_marks(forecasts) if forecasts[name].any()]
    roles = forecasts[ROLES].set_axis(ROLE_COLUMNS, axis="columns")
    groups = dataset.own[[name for name in dataset.own if str(name).startswith(GROUP)]]
    return pd.concat([stored, forecasts[marks], roles, groups], axis="columns")

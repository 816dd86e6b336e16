"""The matches that the models run through: every result, and the fixtures still to come."""

import numpy as np
import pandas as pd

from sitegen.arrays import Array, codes, group_numbers
from sitegen.problems import Problems, UserError, counted

_DAYS_A_SEASON = 365


def schedule(matches: pd.DataFrame, problems: Problems) -> pd.DataFrame:
    """The listed matches in order of `day`, with their own `date`, and which are `rated`."""
    matches = matches[matches["listed"] & matches["home"].notna()]
    matches = matches.assign(date=matches["day"])
    if matches["day"].isna().all():
        matches = matches.assign(day=_days_from_rounds(matches))
    elif undated := int(matches["day"].isna().sum()):
        problems.warnings.add(
            "undated matches",
            f"The models leave out {counted(undated, 'match')} with no date, since the others "
            "have one. Add the dates.",
        )
    played = matches["outcome"].notna()
    latest = matches["day"].where(played).groupby(codes(matches["competition"])).transform("max")
    matches = matches.assign(rated=matches["day"].notna() & (played | ~(matches["day"] < latest)))
    if not matches["rated"].any():
        raise UserError("There are no results or fixtures to rate. Put them in a file in data/.")
    return matches.sort_values("day", kind="stable")


def _days_from_rounds(matches: pd.DataFrame) -> Array:
    """With no dates, seasons are a year apart and rounds a week, or less if they are many."""
    season, _ = group_numbers(codes(matches["season"]))
    round_ = matches["round_number"] - matches.groupby("season_number")["round_number"].transform(
        "min"
    )
    step = np.minimum(7, _DAYS_A_SEASON / (round_.to_numpy().max(initial=0) + 1))
    return np.asarray(round_ * step + season * _DAYS_A_SEASON)

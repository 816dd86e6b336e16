"""The matches that the models run through: every result, and the fixtures still to come."""

import re

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, codes, group_numbers
from sitegen.basics.problems import Problems, UserError
from sitegen.basics.wording import counted
from sitegen.matching.calendar import UNDATED

_DAYS_A_SEASON = 365
_NUMBERED = re.compile(r"(?:round|r|week|wk|gw|matchday)? ?(\d+)", re.IGNORECASE)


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
    wanted = matches["outcome"].notna() | matches["to_come"]
    matches = matches.assign(rated=matches["day"].notna() & wanted)
    if not matches["rated"].any():
        raise UserError("There are no results or fixtures to rate. Put them in a file in data/.")
    return matches.sort_values("day", kind="stable")


def _days_from_rounds(matches: pd.DataFrame) -> Array:
    """Seasons are a year apart and numbered rounds a week, or less if they are many.

    Names do not say whether a final follows a semi-final, so all other rounds share the last day.
    """
    if (matches["round"] == UNDATED).any():
        raise UserError(
            "The models need the order of play. Give each match a date, or a season and a round."
        )
    found = [_NUMBERED.fullmatch(name) for name in matches["round"].cat.categories]
    number = np.array([int(match[1]) if match else np.inf for match in found])[
        codes(matches["round"])
    ]
    rounds, round_ = np.unique(number, return_inverse=True)
    season, _ = group_numbers(codes(matches["season"]))
    return np.asarray(
        round_ * min(7.0, _DAYS_A_SEASON / max(len(rounds), 1)) + season * _DAYS_A_SEASON
    )

"""The order in which a model's versions came."""

import re

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, codes, group_numbers
from sitegen.basics.names import name_key
from sitegen.basics.problems import Problems
from sitegen.basics.wording import joined, quoted
from sitegen.settings.config import Naming

_YEAR_LAST = re.compile(r"\d\d?[/.-]\d\d?[/.-]\d{4}")
_EVIDENCE = ["is_named", "listed", "numbered", "first_day", "last_day", "first_time"]


def version_numbers(
    forecasts: pd.DataFrame, matches: pd.DataFrame, settings: Naming, problems: Problems
) -> Array:
    """For each forecast, a number that is higher for a newer version of its model.

    The settings may list the versions. Names that differ only in their numbers, such as v2 and
    v10, say their own order. Others are in order of their first true forecast and, if that was on
    one day, of their last. Forecasts that state no version come first.
    """
    if forecasts["version"].isna().all():
        return np.zeros(len(forecasts), dtype=np.int64)
    of_row, first = group_numbers(codes(forecasts["model"]), codes(forecasts["version"]))
    versions = forecasts[["model", "version"]].iloc[first].reset_index(drop=True)
    versions = versions.assign(
        is_named=versions["version"].notna(),
        listed=_places_in_settings(versions, settings),
        numbered=_places_by_number(versions),
    ).join(_use(forecasts, matches, of_row))
    versions = versions.sort_values([*_EVIDENCE, "first_row"])
    _warn_of_ties(versions, problems)
    return np.argsort(versions.index.to_numpy())[of_row]


def _places_in_settings(versions: pd.DataFrame, settings: Naming) -> list[int]:
    """Each version's place in its model's `versions`. One that is not there comes after those."""
    places = []
    for model, version in zip(versions["model"], versions["version"], strict=True):
        listed = [*map(name_key, settings.model(model).versions), name_key(str(version))]
        places.append(listed.index(listed[-1]))
    return places


def _places_by_number(versions: pd.DataFrame) -> Array:
    """Each version's place by its name, if its model's names differ only in their numbers."""
    pattern = versions["version"].astype(object).map(_without_numbers, na_action="ignore")
    is_numbered = pattern.groupby(codes(versions["model"])).transform("nunique") <= 1
    return np.where(is_numbered, codes(versions["version"]), 0)


def _without_numbers(name: str) -> str:
    return name if _YEAR_LAST.search(name) else re.sub(r"[\d.]+", "", name)


def _use(forecasts: pd.DataFrame, matches: pd.DataFrame, version: Array) -> pd.DataFrame:
    """When each version made its first and last true forecasts, and where it first stands."""
    played = np.append(matches["day"], np.nan)[forecasts["match"]]
    day = forecasts["made_day"].where(forecasts["made_day"].notna(), played)
    day = day.mask(forecasts["backtest"] | forecasts["hindsight"])
    is_first_day = day == day.groupby(version).transform("min")
    use = pd.DataFrame({"day": day, "time": forecasts["made_time"].where(is_first_day)})
    return (
        use.assign(row=np.arange(len(use)), frozen=forecasts["frozen"])
        .groupby(version)
        .agg(
            first_day=("day", "min"),
            last_day=("day", "max"),
            first_time=("time", "min"),
            first_row=("row", "min"),
            is_archived=("frozen", "all"),
        )
    )


def _warn_of_ties(versions: pd.DataFrame, problems: Problems) -> None:
    tied = versions[versions.duplicated(["model", *_EVIDENCE], keep=False)]
    for model, own in tied[~tied["is_archived"]].groupby("model", observed=True):
        names = [*map(quoted, own["version"])]
        if len(names) > 1:
            problems.warnings.add(
                "order of versions",
                f"Nothing says which is the newer of the versions {joined(names)} of "
                f"{quoted(str(model))}, so they are taken in the order of their first rows. To "
                f"settle it, put versions = [{', '.join(names)}], the oldest first, in the model's "
                "table in sitegen.toml.",
            )

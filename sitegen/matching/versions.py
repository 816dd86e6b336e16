"""The order in which a model's versions came."""

import re

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, codes, group_numbers, sort_order

_YEAR_LAST = re.compile(r"\d\d?[/.-]\d\d?[/.-]\d{4}")


def version_numbers(forecasts: pd.DataFrame, matches: pd.DataFrame) -> Array:
    """For each forecast, a number that is higher for a newer version of its model.

    Names that differ only in their numbers, such as v2 and v10, say their own order. Others are
    in order of their first true forecast. Forecasts that state no version come first.
    """
    model, version = codes(forecasts["model"]), codes(forecasts["version"])
    if not (version >= 0).any():
        return np.zeros(len(forecasts), dtype=np.int64)
    names = forecasts["version"].cat.categories
    patterns = [name if _YEAR_LAST.search(name) else re.sub(r"[\d.]+", "", name) for name in names]
    pattern = pd.Series(np.array([*patterns, None], dtype=object)[version])
    is_numbered = pattern.groupby(model).transform("nunique").to_numpy() <= 1
    played = np.append(matches["day"], np.nan)[forecasts["match"]]
    made = forecasts["made_day"].where(forecasts["made_day"].notna(), played)
    made = made.mask(forecasts["backtest"] | forecasts["hindsight"])
    pair, first = group_numbers(model, version)
    began = np.where(is_numbered[first], 0, made.groupby(pair).min())
    return np.argsort(sort_order(version[first] >= 0, began, version[first]))[pair]

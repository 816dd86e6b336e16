"""Several bookmakers as one rival, since their prices are nearly the same forecast."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from sitegen.matching.dataset import Dataset
from sitegen.matching.selection import ROLES
from sitegen.targets.lookups import targets_in


def spare_bookmakers(dataset: Dataset, benchmark: str | None) -> list[str]:
    """The bookmakers that the pages can do without; none, if there are only bookmakers.

    The benchmark stays, or else the one that priced the most matches. So does any other that is
    needed for a match which would be left with no forecast.
    """
    forecasts = dataset.forecasts[dataset.forecasts["stands"]]
    is_own = np.any([target.is_own(forecasts) for target in targets_in(forecasts)], axis=0)
    is_authors = forecasts["model"].isin(forecasts["model"][is_own])
    if not is_authors.any():
        return []
    priced = forecasts[~is_authors].groupby("model", observed=True)["match"].unique()
    first, *others = sorted(priced.index, key=lambda m: (m != benchmark, -len(priced[m]))) or [None]
    covered, spare = {*forecasts["match"][is_authors], *priced.get(first, ())}, []
    for model in others:
        if covered.issuperset(priced[model]):
            spare.append(model)
        covered.update(priced[model])
    return spare


def without(dataset: Dataset, models: Collection[str]) -> Dataset:
    """The dataset with no forecast by these models counting. Every row keeps its place."""
    counts = ~dataset.forecasts["model"].isin(models)
    roles = {role: dataset.forecasts[role] & counts for role in ROLES}
    return replace(dataset, forecasts=dataset.forecasts.assign(**roles))

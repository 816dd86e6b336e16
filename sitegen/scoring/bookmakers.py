"""Several bookmakers as one rival, since their prices are nearly the same forecast."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from sitegen.matching.dataset import Dataset
from sitegen.matching.selection import ROLES
from sitegen.targets.lookups import targets_in


def spare_bookmakers(dataset: Dataset, benchmark: str | None) -> list[str]:
    """The bookmakers that the pages can do without; none, if there are only bookmakers.

    The benchmark stays, or else the one with the most prices. So does any other that has a match
    with no other forecast, or a target that those before it do not price.
    """
    forecasts = dataset.forecasts[dataset.forecasts["stands"]]
    targets = targets_in(forecasts)
    is_own = np.any([target.is_own(forecasts) for target in targets], axis=0)
    is_authors = forecasts["model"].isin(forecasts["model"][is_own])
    if not is_authors.any():
        return []
    priced = forecasts[~is_authors]
    stated = priced[["model"]].assign(**{one.key: one.is_stated(priced) for one in targets})
    prices = stated.groupby("model", observed=True).sum()
    matches = priced.groupby("model", observed=True)["match"].unique()
    covered, has_prices, spare = set(forecasts["match"][is_authors]), set[str](), []
    for model in sorted(prices.index, key=lambda one: (one != benchmark, -prices.loc[one].sum())):
        own = {key for key, count in prices.loc[model].items() if count}
        if covered.issuperset(matches[model]) and own <= has_prices:
            spare.append(model)
        covered.update(matches[model])
        has_prices |= own
    return spare


def without(dataset: Dataset, models: Collection[str]) -> Dataset:
    """The dataset with no forecast by these models counting. Every row keeps its place."""
    counts = ~dataset.forecasts["model"].isin(models)
    roles = {role: dataset.forecasts[role] & counts for role in ROLES}
    return replace(dataset, forecasts=dataset.forecasts.assign(**roles))

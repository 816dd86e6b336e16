"""Several bookmakers as one rival, since their prices are nearly the same forecast."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from sitegen.matching.dataset import Dataset
from sitegen.matching.selection import ROLES
from sitegen.targets.lookups import has_own_figure, targets_in
from sitegen.targets.target import Target


class _Bookmaker(NamedTuple):
    """What a model that gives only prices has priced."""

    model: str
    matches: set[int]
    targets: set[Target]
    prices: int  # how many, over all its matches and targets


def spare_bookmakers(dataset: Dataset, benchmark: str | None) -> list[str]:
    """The bookmakers that the pages can do without; none, if there are only bookmakers.

    The benchmark stays, or else the one with the most prices. So does any other that has a match
    with no other forecast, or a target that those before it do not price.
    """
    forecasts = dataset.forecasts[dataset.forecasts["stands"]]
    authors_models = forecasts["model"][has_own_figure(forecasts, targets_in(forecasts))]
    is_authors = forecasts["model"].isin(authors_models)
    if is_authors.all() or not is_authors.any():
        return []
    by_model = forecasts[~is_authors].groupby("model", observed=True)
    bookmakers = [_bookmaker(str(model), prices) for model, prices in by_model]
    bookmakers.sort(key=lambda one: (one.model != benchmark, -one.prices))
    matches_shown = set(forecasts["match"][is_authors])
    targets_priced: set[Target] = set()
    spare = []
    for one in bookmakers:
        if one.matches <= matches_shown and one.targets <= targets_priced:
            spare.append(one.model)
        matches_shown |= one.matches
        targets_priced |= one.targets
    return spare


def _bookmaker(model: str, prices: pd.DataFrame) -> _Bookmaker:
    counts = {target: int(target.is_stated(prices).sum()) for target in targets_in(prices)}
    return _Bookmaker(
        model=model,
        matches=set(prices["match"]),
        targets={target for target, count in counts.items() if count},
        prices=sum(counts.values()),
    )


def without(dataset: Dataset, models: Collection[str]) -> Dataset:
    """The dataset with no forecast by these models counting. Every row keeps its place."""
    counts = ~dataset.forecasts["model"].isin(models)
    roles = {role: dataset.forecasts[role] & counts for role in ROLES}
    return replace(dataset, forecasts=dataset.forecasts.assign(**roles))

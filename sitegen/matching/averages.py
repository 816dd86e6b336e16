"""Models that are the average of others, and the check that settings name real models."""

from collections.abc import Iterable, Mapping
from functools import partial
from graphlib import CycleError, TopologicalSorter

import numpy as np
import pandas as pd

from sitegen.basics.arrays import mean_by
from sitegen.basics.names import name_key, natural_key, tidy
from sitegen.basics.problems import Problems, UserError
from sitegen.basics.wording import did_you_mean, quoted
from sitegen.matching.forecasts import MADE, MARKS, with_derived, with_model_marks
from sitegen.settings.config import MatchingSettings
from sitegen.targets.lookups import (
    DERIVED,
    WINNER_COLUMNS,
    figure_columns,
    priced_marks,
    says_who_wins,
    targets_in,
)


def check_model_names(
    forecasts: pd.DataFrame, others: Iterable[str], settings: MatchingSettings, problems: Problems
) -> None:
    in_data = list(forecasts["model"].cat.categories)
    if not in_data:
        return
    live = set(map(name_key, forecasts.loc[~forecasts["frozen"], "model"].unique()))
    known = [*in_data, *(name for name, table in settings.models.items() if table.average_of)]
    keys = set(map(name_key, known))

    def unknown(setting: str, name: str) -> str:
        return (
            f"sitegen.toml: {setting} names the model {quoted(name)}, which has no predictions."
            + did_you_mean(name, known)
        )

    if settings.benchmark and name_key(settings.benchmark) not in keys:
        problems.errors.add("unknown models", unknown("benchmark", settings.benchmark))
    may_have_a_table = keys | set(map(name_key, others))
    for name, table in settings.models.items():
        if name_key(name) not in may_have_a_table:
            problems.warnings.add("unknown models", unknown("[models]", name))
        if table.average_of and name_key(name) in live:
            problems.errors.add(
                "averages",
                f"sitegen.toml: {quoted(name)} has average_of, but the data have a model of that "
                "name. Give the average another name.",
            )
        for member in table.average_of:
            if name_key(member) not in keys:
                problems.errors.add("unknown models", unknown(f"models.{name}.average_of", member))


def with_averages(forecasts: pd.DataFrame, settings: MatchingSettings) -> pd.DataFrame:
    stated = ((name, table.average_of) for name, table in settings.models.items())
    averages = {name_key(name): (tidy(name), members) for name, members in stated if members}
    if not averages or forecasts.empty:
        return forecasts
    spelling = {key: name for key, (name, _) in averages.items()}
    spelling |= {name_key(name): name for name in forecasts["model"].cat.categories}
    categories = pd.Index(sorted(spelling.values(), key=natural_key), dtype=object)
    forecasts = forecasts.assign(model=forecasts["model"].cat.set_categories(categories))
    needs = {
        key: {name_key(member): weight for member, weight in members.items()}
        for key, (_, members) in averages.items()
    }
    try:
        order = [key for key in TopologicalSorter(needs).static_order() if key in needs]
    except CycleError as error:
        circle = " includes ".join(quoted(spelling[key]) for key in reversed(error.args[1]))
        raise UserError(f"sitegen.toml: average_of goes round in a circle: {circle}.") from None
    for key in order:
        weights = {spelling[member]: weight for member, weight in needs[key].items()}
        chosen = forecasts["model"].isin(weights)
        members = forecasts[chosen & forecasts["stands"] & ~forecasts["frozen"]]
        if _would_repeat_one_winner(forecasts[chosen]):
            members = members.assign(**dict.fromkeys(WINNER_COLUMNS, np.nan))
        average = _average(members.sort_values(["match", "model"]), weights)
        average["model"] = spelling[key]
        average = average.reindex(columns=forecasts.columns).astype(forecasts.dtypes)
        forecasts = pd.concat(
            [forecasts, with_derived(with_model_marks(average, settings), settings)],
            ignore_index=True,
        )
    return forecasts


def _would_repeat_one_winner(members: pd.DataFrame) -> bool:
    """Whether only one of several members forecasts the winner, so that there is no average."""
    does = members.assign(does=says_who_wins(members)).groupby("model", observed=True)["does"].any()
    return len(does) > 1 and does.sum() == 1


def _average(members: pd.DataFrame, weights: Mapping[str, float]) -> pd.DataFrame:
    """A forecast for each match of which some member gives more than a pick."""
    figures = [name for name in figure_columns(members) if name != "pick"]
    members = members.dropna(subset=figures, how="all")
    by_match = members.groupby("match")
    average = by_match[[*MARKS, *DERIVED]].any().assign(recorded=by_match["recorded"].all())
    weight = members["model"].map(weights).to_numpy(dtype=float)
    mean = partial(mean_by, by_match.ngroup().to_numpy(), weights=weight)
    for target in targets_in(members):
        average = average.assign(**target.averaged(members, mean))
    return average.reset_index().assign(
        stands=True,
        stands_for_version=True,
        version_number=0,
        **dict.fromkeys(MADE, np.nan),
        **dict.fromkeys(
            ["earlier", "frozen", "quoted", "winner_only", *priced_marks(members)], False
        ),
    )

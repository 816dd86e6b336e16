"""The tables of metrics and of comparisons, for any groups of matches."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sitegen.scoring.analysis import Analysis, Scope
from sitegen.scoring.metrics import BRIER, SQUARED_ERROR
from sitegen.scoring.pairs import Pair
from sitegen.scoring.standings import AgainstBenchmark, Marks, Standings
from sitegen.scoring.summary import summarise
from sitegen.spreadsheets import table_to_csv

SCOPE_COLUMNS = ("scope", "level", "competition", "season")
Groups = Iterable[tuple[Sequence[Hashable], Standings]]  # each with its values of the columns `by`


def metrics_table(analysis: Analysis, by: Sequence[str], groups: Groups) -> pd.DataFrame:
    """A row for each model in each group."""
    figures = summarise(analysis.sample.take(slice(0)), ["model"]).columns()
    parts: dict[str, list[Any]] = defaultdict(list)
    keys, extras = [], []
    for labels, standings in groups:
        against = standings.against(analysis.benchmark)
        keys += [(*labels, model) for model in standings.models]
        extras += [
            (*standings.marks[m], *against.get(m, [np.nan] * len(AgainstBenchmark._fields)))
            for m in standings.models
        ]
        for name, values in standings.summary.columns().items():
            parts[name].append(values)
    on_benchmark = [f"{name}_benchmark" for name in AgainstBenchmark._fields]
    pieces = [
        pd.DataFrame(keys, columns=[*by, "model"]),
        pd.DataFrame(
            {name: np.concatenate([none, *parts[name]]) for name, none in figures.items()}
        ),
        pd.DataFrame(extras, columns=[*(f"n_{name}" for name in Marks._fields), *on_benchmark]),
    ]
    return pd.concat(pieces, axis=1).drop(columns=[] if analysis.benchmark else on_benchmark)


def comparisons_table(by: Sequence[str], groups: Groups) -> pd.DataFrame:
    """A row for each pair of models that share a match, on each loss, in each group."""
    rows = []
    for labels, standings in groups:
        for loss in BRIER, SQUARED_ERROR:
            pairs = standings.pairs(loss)
            for one, other in np.argwhere(np.triu(pairs.field("n"))).tolist():
                models = pairs.models[one], pairs.models[other]
                pair = pairs.of(*models)
                rows.append((*labels, loss.key, *models, *pair, pair.verdict))
    keys = [*by, "metric", "model", "rival"]
    return pd.DataFrame(rows, columns=[*keys, *Pair._fields, "verdict"]).drop(
        columns=["loss", "rival_loss"]
    )


def groups_of(analysis: Analysis, scopes: Iterable[Scope]) -> Groups:
    return (((s.kind, s.level, s.competition, s.season), analysis.standings(s)) for s in scopes)


def metrics_of(analysis: Analysis, scopes: Iterable[Scope]) -> pd.DataFrame:
    return metrics_table(analysis, SCOPE_COLUMNS, groups_of(analysis, scopes))


def metrics_csv(analysis: Analysis, scopes: Iterable[Scope]) -> str:
    return table_to_csv(metrics_of(analysis, scopes))


def comparisons_csv(analysis: Analysis) -> str:
    return table_to_csv(comparisons_table(SCOPE_COLUMNS, groups_of(analysis, analysis.samples)))

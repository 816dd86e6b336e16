"""The tables of metrics and of comparisons, for any groups of matches."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sitegen.scoring.analysis import Analysis, Scope
from sitegen.scoring.losses import BRIER, SQUARED_ERROR
from sitegen.scoring.metrics import METRICS
from sitegen.scoring.standings import AgainstBenchmark, Marks, Standings
from sitegen.scoring.summary import summarise
from sitegen.spreadsheets import table_to_csv

SCOPE_COLUMNS = ("scope", "level", "competition", "season")
_OF_A_PAIR = ("n", "difference", "standard_error", "low", "high", "verdict", "chance_better")
Groups = Iterable[tuple[Sequence[Hashable], Standings]]  # each with its values of the columns `by`


def metrics_table(analysis: Analysis, by: Sequence[str], groups: Groups) -> pd.DataFrame:
    """A row for each model in each group."""
    figures = summarise(analysis.sample.take(slice(0)), ["model"]).columns()
    live = [name for metric in METRICS.values() for name in (metric.count, metric.key)]
    live = list(dict.fromkeys(live)) if analysis.sample["backtest"].any() else []
    parts: dict[str, list[Any]] = defaultdict(list)
    keys, extras = [], []
    for labels, standings in groups:
        whole, chances = standings.with_backtests, standings.chances(standings.ranking)
        against, blank = whole.against(analysis.benchmark), [np.nan] * len(AgainstBenchmark._fields)
        keys += [(*labels, model) for model in whole.models]
        extras += [
            (*whole.marks[m], *against.get(m, blank), chances.get(m, np.nan)) for m in whole.models
        ]
        for name, values in whole.summary.columns().items():
            parts[name].append(values)
        for name, values in whole.live_summary.columns().items() if live else ():
            parts[f"{name}_live"].append(values)

    def joined(names: Iterable[str], ending: str = "") -> pd.DataFrame:
        return pd.DataFrame(
            {n + ending: np.concatenate([figures[n], *parts[n + ending]]) for n in names}
        )

    on_benchmark = [f"{name}_benchmark" for name in AgainstBenchmark._fields]
    pieces = [
        pd.DataFrame(keys, columns=[*by, "model"]),
        joined(figures),
        pd.DataFrame(
            extras, columns=[*(f"n_{name}" for name in Marks._fields), *on_benchmark, "chance_best"]
        ),
        joined(live, "_live"),
    ]
    return pd.concat(pieces, axis=1).drop(columns=[] if analysis.benchmark else on_benchmark)


def comparisons_table(by: Sequence[str], groups: Groups) -> pd.DataFrame:
    """A row for each pair of models that share a match, on each loss, in each group."""
    keys, counts, parts = [], [], defaultdict(list)
    for labels, standings in groups:
        models = np.array(standings.models, dtype=object)
        for loss in dict.fromkeys([BRIER, SQUARED_ERROR, *(r.loss for r in standings.rankings)]):
            pairs = standings.pairs(loss)
            met = np.nonzero(np.triu(pairs.field("n")))
            keys.append((*labels, loss.key))
            counts.append(len(met[0]))
            parts["model"].append(models[met[0]])
            parts["rival"].append(models[met[1]])
            for name in _OF_A_PAIR:
                parts[name].append(
                    (pairs.verdicts if name == "verdict" else pairs.field(name))[met]
                )
    table = pd.DataFrame(keys, columns=[*by, "metric"]).take(np.arange(len(keys)).repeat(counts))
    figures = {
        name: np.concatenate(parts[name] or [np.empty(0)])
        for name in ("model", "rival", *_OF_A_PAIR)
    }
    return table.reset_index(drop=True).assign(**figures).astype({"n": int})


def groups_of(analysis: Analysis, scopes: Iterable[Scope]) -> Groups:
    return (((s.kind, s.level, s.competition, s.season), analysis.standings(s)) for s in scopes)


def metrics_of(analysis: Analysis, scopes: Iterable[Scope]) -> pd.DataFrame:
    return metrics_table(analysis, SCOPE_COLUMNS, groups_of(analysis, scopes))


def metrics_csv(analysis: Analysis, scopes: Iterable[Scope]) -> str:
    return table_to_csv(metrics_of(analysis, scopes))


def comparisons_csv(analysis: Analysis) -> str:
    return table_to_csv(comparisons_table(SCOPE_COLUMNS, groups_of(analysis, analysis.samples)))

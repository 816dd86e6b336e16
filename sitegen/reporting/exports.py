"""metrics.csv and comparisons.csv."""

from collections.abc import Iterable, Sequence

import numpy as np

from sitegen.arrays import Array
from sitegen.scoring.analysis import Analysis, Scope
from sitegen.scoring.metrics import BRIER, SQUARED_ERROR, export_columns
from sitegen.spreadsheets import number_cells, text_cells, to_csv

SCOPE_COLUMNS = ("scope", "level", "competition", "season")
_MARK_COUNTS = ("n_hindsight", "n_backtest", "n_prob_derived", "n_margin_derived")
_BENCHMARK = (
    *("n_prob_benchmark", "brier_skill_benchmark", "n_margin_benchmark", "rmse_skill_benchmark"),
    *("n_won_benchmark", "n_lost_benchmark", "n_pushed_benchmark"),
)
_BOUNDS = ("n", "difference", "standard_error", "low", "high")
Columns = dict[str, list[str]]


def _keys(scope: Scope) -> tuple[str, str, str, str]:
    return scope.kind, scope.level, scope.competition, scope.season


def _as_columns(names: Sequence[str], rows: Sequence[Sequence[str]]) -> Columns:
    return {name: [row[at] for row in rows] for at, name in enumerate(names)}


def metrics_table(analysis: Analysis, scopes: Iterable[Scope]) -> tuple[Columns, dict[str, Array]]:
    """The key columns and the figures, one row for each model in each scope."""
    names = [
        *export_columns(),
        *_MARK_COUNTS,
        *(_BENCHMARK if analysis.benchmark is not None else ()),
    ]
    keys: list[tuple[str, ...]] = []
    figures: dict[str, list[Array]] = {name: [np.empty(0)] for name in names}
    for scope in scopes:
        standings = analysis.standings(scope)
        summary = standings.summary | standings.against(analysis.benchmark)
        keys += [(*_keys(scope), analysis.model_keys[model]) for model in standings.models]
        absent = np.full(standings.size, np.nan)
        for name in names:
            figures[name].append(summary.get(name, absent))
    return _as_columns([*SCOPE_COLUMNS, "model"], keys), {
        k: np.concatenate(v) for k, v in figures.items()
    }


def metrics_csv(analysis: Analysis, scopes: Iterable[Scope]) -> str:
    keys, figures = metrics_table(analysis, scopes)
    return to_csv(
        {k: text_cells(v) for k, v in keys.items()}
        | {k: number_cells(v) for k, v in figures.items()}
    )


def comparisons_csv(analysis: Analysis) -> str:
    keys: list[tuple[str, ...]] = []
    verdicts: list[str] = []
    figures: dict[str, list[Array]] = {name: [np.empty(0)] for name in _BOUNDS}
    for scope in analysis.rows:
        standings = analysis.standings(scope)
        names = [analysis.model_keys[model] for model in standings.models]
        for loss in BRIER, SQUARED_ERROR:
            pairs = standings.pairs(loss)
            one, other = np.nonzero(np.triu(pairs.n))
            for model, rival in zip(one.tolist(), other.tolist(), strict=True):
                keys.append((*_keys(scope), loss.key, names[model], names[rival]))
                verdicts.append(pairs.verdict(model, rival))
            for name in _BOUNDS:
                figures[name].append(getattr(pairs, name)[one, other])
    texts = _as_columns([*SCOPE_COLUMNS, "metric", "model", "rival"], keys)
    return to_csv(
        {name: text_cells(values) for name, values in texts.items()}
        | {name: number_cells(np.concatenate(parts)) for name, parts in figures.items()}
        | {"verdict": verdicts}
    )

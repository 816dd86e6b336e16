"""The tables of metrics and of comparisons, for any groups of matches."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array
from sitegen.basics.problems import UserError
from sitegen.basics.wording import quoted
from sitegen.scoring.analysis import OVERALL, Analysis, Scope, by_scope
from sitegen.scoring.benchmark import against_benchmark, benchmark_columns
from sitegen.scoring.groups import COMPETITION, LEVEL, TEAM, divided
from sitegen.scoring.intervals import FEWEST_FOR_VERDICT
from sitegen.scoring.pairs import shared_matches
from sitegen.scoring.sample import Grouping, Sample
from sitegen.scoring.scores import MARK_COLUMNS
from sitegen.scoring.standings import Standings, standings_of_each
from sitegen.scoring.summary import Summary, summarise
from sitegen.scoring.versions import Versions
from sitegen.targets import TARGETS
from sitegen.targets.lookups import LOSSES, TARGET_OF
from sitegen.targets.margin import MARGIN
from sitegen.targets.pick import PICK
from sitegen.targets.three_way import THREE_WAY
from sitegen.targets.winner import WINNER

SCOPE_COLUMNS = ("scope", "level", "competition", "season")  # for the fields of a Scope
A_CROWD = 50  # with more models, only pairs that share enough matches for a verdict have a row
_OF_A_PAIR = ("n", "difference", "standard_error", "low", "high", "verdict", "chance_better")
COMPARISONS = ("metric", "model", "rival", *_OF_A_PAIR)
VERSIONS = (
    *("metric", "model", "version", "rival", *_OF_A_PAIR),
    *("n_backtest", "n_backtest_rival", "chance_through_rivals"),
)


class Lines(NamedTuple):
    """Some rows of a table: what they all have in its first columns, and the other columns."""

    labels: Sequence[Hashable]
    columns: Mapping[str, Array]


def as_frame(by: Sequence[str], names: Sequence[str], parts: Iterable[Lines]) -> pd.DataFrame:
    """The parts as one table: their labels under `by`, and then their columns of these `names`."""
    if both := [name for name in by if name in names]:
        raise UserError(f"The table has its own column {quoted(both[0])}. Rename yours.")
    if not (parts := list(parts)):
        return pd.DataFrame(columns=[*by, *names])
    sizes = [len(part.columns["model"]) for part in parts]
    keys = pd.DataFrame([part.labels for part in parts], range(len(parts)), list(by))
    figures = {name: np.concatenate([part.columns[name] for part in parts]) for name in names}
    keys = keys.iloc[np.arange(len(parts)).repeat(sizes)].reset_index(drop=True)
    return pd.concat([keys, pd.DataFrame(figures)], axis="columns")


def metrics_frame(
    analysis: Analysis, by: Sequence[str], groups: Iterable[tuple[Sequence[Hashable], Standings]]
) -> pd.DataFrame:
    """The columns `by` and those of metrics.csv, from each group's labels and standings."""
    return as_frame(by, metric_names(analysis), (metrics(analysis, *group) for group in groups))


def metrics_of_scopes(analysis: Analysis, scopes: Iterable[Scope]) -> pd.DataFrame:
    return metrics_frame(analysis, SCOPE_COLUMNS, ((s, analysis.standings(s)) for s in scopes))


def of_scopes(analysis: Analysis) -> dict[str, pd.DataFrame]:
    """The tables of metrics and of comparisons, with rows for every scope."""
    of_models, of_pairs = [], []
    for scope in analysis.samples:
        standings = analysis.standings(scope)
        of_models.append(metrics(analysis, scope, standings))
        of_pairs.append(comparisons(scope, standings))
    return {
        "metrics": as_frame(SCOPE_COLUMNS, metric_names(analysis), of_models),
        "comparisons": as_frame(SCOPE_COLUMNS, COMPARISONS, of_pairs),
    }


def versions_frame(of_models: Iterable[Versions]) -> pd.DataFrame:
    return as_frame(SCOPE_COLUMNS, VERSIONS, chain.from_iterable(map(_versions, of_models)))


def groups_frame(analysis: Analysis, teams: Iterable[str]) -> pd.DataFrame:
    """A row for each model in each group. Competitions and levels are scopes, and so have none."""
    names = ["value", "model", *_summary_names(analysis), *_names_apart(analysis)]
    return as_frame(["group"], names, _groups(analysis, teams) if analysis.samples else ())


def _without_traces(analysis: Analysis, names: Iterable[str]) -> list[str]:
    """Leaves out the columns that only a project with chances of a draw has."""
    of_draws = ("naive_rps", "rps_skill", "brier_three_way")
    has_draws = THREE_WAY in analysis.targets
    return [name for name in names if has_draws or not name.startswith(of_draws)]


def _names_apart(analysis: Analysis) -> list[str]:
    """Each count and metric again, for live forecasts alone and for backtests alone."""
    names = dict.fromkeys(
        name for metric in analysis.sample.metrics for name in (TARGET_OF[metric].count, metric.key)
    )
    kinds = ("live", "backtest") if analysis.has_backtests else ()
    return [f"{name}_{kind}" for kind in kinds for name in _without_traces(analysis, names)]


def _mark_names(analysis: Analysis) -> Sequence[str]:
    return [name for name in MARK_COLUMNS if name != "recorded" or analysis.has_record]


def _benchmark_names(analysis: Analysis) -> list[str]:
    targets = (one for one in TARGETS if one in (WINNER, MARGIN, *analysis.targets))
    return benchmark_columns(targets) if analysis.benchmark else []


def _summary_names(analysis: Analysis) -> list[str]:
    return _without_traces(analysis, summarise(analysis.sample.take(slice(0)), ["model"]).columns())


def metric_names(analysis: Analysis) -> list[str]:
    return [
        "model",
        *_summary_names(analysis),
        *(f"n_{name}" for name in _mark_names(analysis)),
        *(f"{name}_benchmark" for name in _benchmark_names(analysis)),
        "chance_best",
        *(f"{target.key}_chance_best" for target in analysis.other_targets),
        *_names_apart(analysis),
    ]


def metrics(analysis: Analysis, labels: Sequence[Hashable], standings: Standings) -> Lines:
    """A row for each model, in the columns of `metric_names`. The plain ones are the site's."""
    whole, models = standings.whole, standings.whole.grouping("model")
    is_shown = ~standings.set_aside
    summary = standings.summary if is_shown.all() else _summary_of(whole, is_shown, [models])
    columns = {"model": np.array(models.labels, dtype=object), **summary.columns()}
    for name in _mark_names(analysis):
        is_marked = whole[name] & (is_shown | (name == "backtest"))
        columns[f"n_{name}"] = np.bincount(models.of_row[is_marked], minlength=len(models.labels))
    against = against_benchmark(standings, analysis.benchmark)
    for name in _benchmark_names(analysis):
        figures = [against[model][name] if model in against else np.nan for model in models.labels]
        columns[f"{name}_benchmark"] = np.array(figures)
    contests = {f"{one.key}_chance_best": standings.on(one) for one in analysis.other_targets}
    for name, own in ({"chance_best": standings} | contests).items():
        chances = own.chances(own.ranking) if own.models else {}
        columns[name] = np.array([chances.get(model, np.nan) for model in models.labels])
    return Lines(labels, columns | _figures_apart(analysis, whole, [models]))


def comparisons(labels: Sequence[Hashable], standings: Standings) -> Lines:
    """A row for each pair of models that share a match, on each loss."""
    if not standings.models:
        return Lines(labels, dict.fromkeys(COMPARISONS, np.empty(0, dtype=int)))
    models, parts = np.array(standings.models, dtype=object), []
    fewest = FEWEST_FOR_VERDICT if len(models) > A_CROWD else 1
    usual = [one.losses[0] for one in standings.targets if one.losses and one is not PICK]
    for loss in {loss.key: loss for loss in (*usual, *standings.every_loss)}.values():
        pairs = standings.pairs(loss)
        met = np.nonzero(np.triu(pairs.n >= fewest))
        figures = ((pairs.verdicts if n == "verdict" else pairs.field(n))[met] for n in _OF_A_PAIR)
        parts.append(
            [np.full(len(met[0]), loss.key, dtype=object), *models[np.array(met)], *figures]
        )
    columns = dict(zip(COMPARISONS, map(np.concatenate, zip(*parts, strict=True)), strict=True))
    return Lines(labels, columns | {"n": columns["n"].astype(int)})


def _versions(of_model: Versions) -> Iterator[Lines]:
    """The comparisons of a model's versions in each scope, with the newer version first."""
    match = of_model.sample["match"]
    shared = of_model.sample.take(np.bincount(match)[match] > 1)
    loss_of = {loss.key: loss for loss in LOSSES}
    samples = by_scope(shared)
    each = standings_of_each([*samples.values()], of_model.standings.rules)
    for (scope, sample), standings in zip(samples.items(), each, strict=True):
        found = dict(comparisons((), standings).columns)
        found |= {
            "version": found["model"],
            "model": np.full(len(found["n"]), of_model.model, dtype=object),
        }
        pairs = [*zip(found["metric"], found["version"], found["rival"], strict=True)]
        both = [shared_matches(sample, one, other, loss_of[key]) for key, one, other in pairs]
        counts = np.array([[own["backtest"].sum() for own in pair] for pair in both])
        found["n_backtest"], found["n_backtest_rival"] = counts.reshape(-1, 2).T
        through_rivals = [
            of_model.chance_through_rivals(one, other)
            if scope == OVERALL and key == of_model.loss.key
            else None
            for key, one, other in pairs
        ]
        found["chance_through_rivals"] = np.array(through_rivals, dtype=float)
        yield Lines(scope, {name: found[name] for name in VERSIONS})


def _groups(analysis: Analysis, teams: Iterable[str]) -> Iterator[Lines]:
    wanted, standings = set(teams), analysis.standings(OVERALL)
    for division in (one for one in analysis.divisions if one not in (COMPETITION, LEVEL)):
        sample, by = divided(standings.whole, [division])
        groupings = [sample.grouping(one) for one in (*by, "model")]
        if standings.backtests:
            is_shown = ~np.isin(sample.positions, standings.backtests.whole.positions)
            summary = _summary_of(sample, is_shown, groupings)
        else:
            summary = standings.by_division(division)
        values, models = (np.array(labels, dtype=object) for labels in summary.labels)
        columns = {"value": values.repeat(len(models)), "model": np.tile(models, len(values))}
        columns |= summary.columns() | _figures_apart(analysis, sample, groupings)
        is_kept = [one in wanted if division is TEAM else one is not None for one in values]
        cells = groupings[0].of_row * len(models) + groupings[1].of_row
        kept = np.repeat(is_kept, len(models)) & np.isin(np.arange(len(columns["model"])), cells)
        yield Lines([division.name], {name: column[kept] for name, column in columns.items()})


def _figures_apart(analysis: Analysis, sample: Sample, by: Sequence[Grouping]) -> dict[str, Array]:
    """The columns of `_names_apart`."""
    if not analysis.has_backtests:
        return {}
    kinds = {"live": ~sample["backtest"], "backtest": sample["backtest"]}
    figures = {
        f"{name}_{kind}": values
        for kind, rows in kinds.items()
        for name, values in _summary_of(sample, rows, by).columns().items()
    }
    return {name: figures[name] for name in _names_apart(analysis)}


def _summary_of(sample: Sample, rows: Array, by: Sequence[Grouping]) -> Summary:
    """The summary of some rows, with a record for every group of the whole."""
    groupings = [Grouping(one.of_row[rows], one.labels) for one in by]
    return summarise(sample.take(rows), groupings, intervals=True)

"""Tables with a row for each model."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from sitegen.basics.wording import DASH, counted, out_of, shown_interval
from sitegen.figures.data import (
    BLANK,
    NO_TABLE,
    Cell,
    Part,
    Row,
    Table,
    column,
    count,
    metric_column,
    notes_of,
    plain,
    table_of_parts,
)
from sitegen.figures.view import View
from sitegen.scoring.benchmark import against_benchmark, benchmark_losses
from sitegen.scoring.intervals import wilson
from sitegen.scoring.ranking import Unranked
from sitegen.scoring.summary import Record
from sitegen.targets.lookups import METRICS, TARGET_OF
from sitegen.targets.margin import SQUARED_ERROR
from sitegen.targets.measures import Metric
from sitegen.targets.pick import ACCURACY
from sitegen.targets.three_way import RPS, THREE_WAY
from sitegen.targets.winner import WINNER

MODEL = column("Model", words=True)
MATCHES = column("Matches", "How many matches were scored.")
NAIVE = Cell("Naive model", swatch="naive")


def main_metrics(view: View) -> list[Metric]:
    """The leaderboard's metrics: the author's, or the usual ones after the one that decides."""
    standings, headline = view.standings, view.standings.ranking.loss.headline
    listed = (METRICS.get(key) for key in dict.fromkeys(view.analysis.settings.leaderboard))
    chosen = [metric for metric in listed if metric and metric in standings.metrics]
    if chosen and not standings.rules.target:
        return chosen
    usual = [metric for metric in standings.main_metrics if metric.on_leaderboard]
    usual.sort(key=lambda metric: metric.on_leaderboard)
    # Of RPS and the Brier skill, the one that belongs to the ranking is enough.
    spare = WINNER.skill if TARGET_OF[headline] is THREE_WAY else RPS.score
    usual = [metric for metric in usual if metric is not spare]
    return [*dict.fromkeys([headline, *usual])] if headline in standings.metrics else usual


def derived_mark(view: View, metric: Metric, model: str) -> str:
    return "†" if TARGET_OF[metric] in view.standings.marks[model].derived else ""


def metric_cell(
    metric: Metric, record: Record, best: bool = False, mark: str = "", with_naive: bool = False
) -> Cell:
    """A figure with its interval, and its own count where that differs from the row's."""
    value, n, naive, low, high = record.of(metric)
    notes = notes_of(
        "" if math.isnan(value) else shown_interval(low, high, metric.spec, metric.widest),
        out_of(value, n) if metric is ACCURACY else _own_count(n, record),
        f"naive {metric.show(naive)}" if with_naive and metric.naive and n else "",
    )
    return Cell(metric.show(value) + (mark if n else ""), notes, "best" if best else "", value)


def _own_count(n: int, record: Record) -> str:
    return counted(n, "match") if 0 < n < record.n else ""


def naive_cell(metric: Metric, figure: float) -> Cell:
    """The naive model's cell, from its own figure."""
    if metric.naive:
        return plain(metric.show(figure))
    return plain("0") if metric.is_skill else BLANK


def model_head(view: View, model: str) -> Cell:
    """A model's name, with whatever sets it apart."""
    ranking, backtests = view.standings.ranking, view.standings.marks[model].backtest
    reason = ranking.unranked.get(model)
    tags = [reason.tag] if reason and reason is not Unranked.BACKTEST else []
    if reason is Unranked.SILENT:
        tags = [f"no {ranking.loss.subject}"]
    if backtests:
        tags.append(
            "backtest" if backtests == view.summary[model].n else f"{backtests:,} backtested"
        )
    if model in view.standings.retired:
        tags.append("retired")
    if model == view.analysis.benchmark:
        tags.append("benchmark")
    name = view.labels.model(model)
    return name._replace(notes=(", ".join(tags),)) if tags else name


def plain_heads(view: View) -> dict[str, Cell]:
    """The models' names beside their forecasts of single matches."""
    marks = view.standings.marks
    return {
        model: view.labels.model(model, linked=False)._replace(
            notes=("hindsight",) if marks[model].hindsight else ()
        )
        for model in view.standings.order
    }


def gap_in_words(gap: float) -> str:
    """A gap in a score in which lower is better, such as `2.1% worse`."""
    if abs(gap) < 0.0005:
        return "the same"
    return (
        "over 1,000% worse" if gap >= 10 else f"{abs(gap):.1%} {'worse' if gap > 0 else 'better'}"
    )


def backtests(view: View, only: str | None = None) -> Table:
    """The backtests that were set aside, for the models that stand on their live forecasts."""
    if not (apart := view.standings.backtests):
        return NO_TABLE
    metrics, rows = main_metrics(view), []
    for model in (m for m in view.standings.order if m in apart.models and only in (m, None)):
        figures = (metric_cell(metric, apart.summary[model], with_naive=True) for metric in metrics)
        rows.append(Row([view.labels.model(model), count(apart.summary[model].n), *figures]))
    return Table(
        "Backtests",
        [MODEL, MATCHES, *map(metric_column, metrics)],
        rows,
        heading="Backtests, which are not ranked",
    )


def all_metrics(view: View) -> Table:
    """Each figure above the naive model's on the same matches."""

    def figure(metric: Metric, model: str) -> Cell:
        value, n, naive, _, _ = view.summary[model].of(metric)
        beside = f"naive {metric.show(naive)}" if metric.naive and n else ""
        notes = notes_of(beside, _own_count(n, view.summary[model]))
        return Cell(metric.show(value) + derived_mark(view, metric, model), notes)

    metrics = view.standings.metrics
    rows = []
    for model in view.standings.order:
        figures = (figure(metric, model) for metric in metrics)
        rows.append(Row([model_head(view, model), count(view.summary[model].n), *figures]))
    return Table("Every metric", [MODEL, MATCHES, *map(metric_column, metrics)], rows)


def benchmark(view: View) -> Table:
    """Each model's skill against the benchmark, and its record against the benchmark's margin."""
    against = against_benchmark(view.standings, view.analysis.benchmark)
    models = [model for model in view.standings.main_order if model != view.analysis.benchmark]
    parts = [Part(MODEL, [model_head(view, model) for model in models])] if against else []
    for loss in benchmark_losses(view.standings.main_targets):
        skill, n = loss.headline, TARGET_OF[loss].count
        if any(own[n] for own in against.values()):
            about = "Measured against the benchmark, on the matches that both forecast."
            cells = [
                Cell(skill.show(against[model][skill.key]), (counted(against[model][n], "match"),))
                for model in models
            ]
            parts.append(Part(column(skill.label, about), cells))
            if loss is SQUARED_ERROR:
                parts += _against_the_line([against[model] for model in models])
    return table_of_parts("Against the benchmark", parts) if parts[1:] else NO_TABLE


def _against_the_line(records: Sequence[Mapping[str, float]]) -> Iterator[Part]:
    about = (
        "Taking the side of the benchmark's margin that the model favoured. A push is a result "
        "exactly on that margin."
    )
    for end in "won", "lost", "pushed":
        cells = [Cell(f"{own[f'n_{end}']:,.10g}" if own["n_margin"] else DASH) for own in records]
        yield Part(column(end.capitalize(), about), cells)
    shares = [_share_won(own["n_won"], own["n_lost"]) for own in records]
    yield Part(column("Share won", "Pushes aside, with its 95% interval."), shares)


def _share_won(won: float, lost: float) -> Cell:
    if not (n := won + lost):
        return Cell(DASH)
    (low,), (high,) = wilson(np.array([won / n]), np.array([n]))
    return Cell(f"{won / n:.1%}", (shown_interval(low, high, ".1%"),))

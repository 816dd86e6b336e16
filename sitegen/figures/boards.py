"""Tables with a row for each model."""

import math
from typing import NamedTuple

import numpy as np

from sitegen.basics.arrays import Array
from sitegen.basics.wording import DASH, chance, counted, ordinal, out_of, shown_interval
from sitegen.figures.data import (
    BLANK,
    NO_TABLE,
    Cell,
    Column,
    Row,
    Table,
    column,
    count,
    metric_column,
    notes_of,
    plain_cells,
)
from sitegen.figures.view import View
from sitegen.scoring.intervals import wilson
from sitegen.scoring.metrics import ACCURACY, METRICS, SKILLS, Metric
from sitegen.scoring.pairs import Pair
from sitegen.scoring.ranking import Ranking, Unranked
from sitegen.scoring.summary import Record

MODEL = column("Model", words=True)
MATCHES = column("Matches", "How many matches were scored.")
NAIVE = Cell("Naive model", swatch="naive")


def main_metrics(view: View) -> list[Metric]:
    """Those that `leaderboard` lists; or else the usual ones, led by the one that decides."""
    present, headline = view.standings.metrics, view.standings.ranking.loss.headline
    if chosen := [
        METRICS[key]
        for key in dict.fromkeys(view.analysis.settings.leaderboard)
        if METRICS.get(key) in present
    ]:
        return chosen
    usual = (metric for metric in present if metric.on_leaderboard or metric is headline)
    return sorted(usual, key=lambda metric: (metric is not headline, metric.on_leaderboard))


def derived_mark(view: View, metric: Metric, model: str) -> str:
    marks = view.standings.marks[model]
    derived = {"n_prob": marks.prob_derived, "n_margin": marks.margin_derived}
    return "†" if derived.get(metric.count) else ""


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


def _best(view: View, metric: Metric) -> set[str]:
    """None, unless the ranked models' figures are for the same matches."""
    if not view.standings.on_same_matches(metric, view.standings.ranking.order):
        return set()
    values = {model: view.summary[model].of(metric).value for model in view.standings.ranking.order}
    badness = {
        model: metric.badness(value) for model, value in values.items() if math.isfinite(value)
    }
    least = min(badness.values(), default=0)
    best = {model for model, value in badness.items() if value - least < 1e-12}
    return best if len(best) < len(badness) else set()


def naive_cells(metric: Metric, figures: Array) -> list[Cell]:
    """From the naive model's own figures."""
    if metric.naive:
        return plain_cells(metric.show_each(figures))
    return [Cell("0") if metric.is_skill else BLANK] * len(figures)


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
    """Of a score in which lower is better, such as `2.1% worse`."""
    if abs(gap) < 0.0005:
        return "the same"
    return (
        "over 1,000% worse" if gap >= 10 else f"{abs(gap):.1%} {'worse' if gap > 0 else 'better'}"
    )


def how_sure(pair: Pair) -> str:
    return (
        "beyond luck"
        if pair.verdict != "undecided"
        else "probably real"
        if pair.is_probable
        else "could be luck"
    )


def _gap_cell(view: View, ranking: Ranking, model: str, with_place: bool) -> Cell:
    if model not in ranking.place:
        return Cell(DASH)
    leader, place = ranking.order[0], ordinal(ranking.place[model])
    if model == leader:
        return Cell(place if with_place else "leader", value=-1)
    if not (pair := view.standings.pairs(ranking.loss).of(model, leader)).n:
        return Cell(place if with_place else DASH, ("never met",))
    behind = pair.relative_gap(ranking.loss)
    gap = (
        "over 1,000%"
        if behind >= 10
        else f"{behind:.1%}"
        if behind >= 0
        else f"{-behind:.1%} ahead"
    )
    return Cell(f"{place}, {gap}" if with_place else gap, (how_sure(pair),), value=behind)


class _Part(NamedTuple):
    """One column of the leaderboard."""

    column: Column
    cells: list[Cell]
    naive: Cell = BLANK


def _figures(view: View, metric: Metric) -> _Part:
    """Where the models' matches differ, so do their naive models, so each is beside its own."""
    standings, best = view.standings, _best(view, metric)
    differ = not standings.on_same_matches(metric, standings.models)
    cells = [
        metric_cell(metric, view.summary[m], m in best, derived_mark(view, metric, m), differ)
        for m in standings.order
    ]
    (naive,) = naive_cells(metric, np.fmax.reduce(view.summary.arrays(metric)[2], keepdims=True))
    return _Part(metric_column(metric), cells, BLANK if differ and metric.naive else naive)


def _gaps(view: View, ranking: Ranking) -> _Part:
    is_main = ranking is view.standings.ranking
    label = "Behind leader" if is_main else f"Rank on {ranking.loss.subject}"
    about = (
        f"How much higher its {ranking.loss.error} is than the leader's, on the matches "
        "that both forecast."
    )
    return _Part(
        column(label, about),
        [_gap_cell(view, ranking, m, not is_main) for m in view.standings.order],
    )


def _chances(view: View) -> _Part:
    ranking, chances = view.standings.ranking, view.standings.chances(view.standings.ranking)
    cells = [
        Cell(chance(chances[m]), value=chances[m]) if m in chances else Cell(DASH)
        for m in view.standings.order
    ]
    about = f"Its chance of being the best ranked model on {ranking.loss.subject}, luck aside."
    return _Part(column("Chance best", about), cells)


def _matches(view: View) -> _Part:
    every, cells = view.standings.matches, []
    any_recorded = view.sample["recorded"].any()
    for model in view.standings.order:
        n, recorded = view.summary[model].n, view.standings.marks[model].recorded
        notes = notes_of(
            f"{n * 100 // every}% of all" if n < every else "",
            f"{recorded:,} on record" if any_recorded else "",
        )
        cells.append(Cell(f"{n:,}", notes))
    return _Part(MATCHES, cells, count(every))


def leaderboard(view: View) -> Table:
    standings, (first, *metrics) = view.standings, main_metrics(view) or [ACCURACY]
    ranking, order, chosen = standings.ranking, standings.order, view.analysis.settings.leaderboard
    is_contested = len(ranking.order) > 1
    names = [model_head(view, model) for model in order]
    if is_contested:
        names = [
            name._replace(value=at, place=ranking.place.get(order[at], ""))
            for at, name in enumerate(names)
        ]
    parts = [_Part(MODEL, names, NAIVE), _figures(view, first)]
    parts += [_chances(view)] if is_contested and (not chosen or "chance_best" in chosen) else []
    parts += [_matches(view), *([_gaps(view, ranking)] if is_contested else [])]
    parts += [_figures(view, metric) for metric in metrics]
    parts += [
        _gaps(view, other)
        for other in standings.rankings[1:]
        if len(other.order) > 1 and not chosen
    ]
    columns, cells, foot = zip(*parts, strict=True)
    rows = [
        Row(row, "apart" if model in ranking.unranked else "")
        for model, row in zip(order, zip(*cells, strict=True), strict=True)
    ]
    look = "ranked" if is_contested else ""
    title = f"Leaderboard: {view.scope.title}"
    return Table(title, columns, rows, [Row(foot)], look, has_filter=not view.on_paper)


def backtests(view: View, only: str | None = None) -> Table:
    """Those of the models that stand on their live forecasts."""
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
    against = view.standings.against(view.analysis.benchmark)
    skills = [m for m in SKILLS if any(getattr(record, m.count) for record in against.values())]
    if not skills:
        return NO_TABLE
    outcomes = ("won", "lost", "pushed") if METRICS["rmse_skill"] in skills else ()

    def cells(model: str) -> list[Cell]:
        record = against[model]._asdict()
        return [
            model_head(view, model),
            *(Cell(m.show(record[m.key]), (counted(record[m.count], "match"),)) for m in skills),
            *(count(record[f"n_{end}"]) if record["n_margin"] else Cell(DASH) for end in outcomes),
            *([_share_won(against[model].n_won, against[model].n_lost)] if outcomes else []),
        ]

    on_shared = "Measured against the benchmark, on the matches that both forecast."
    on_margins = (
        "Taking the side of the benchmark's margin that the model favoured. A push is a result "
        "exactly on that margin."
    )
    columns = [
        MODEL,
        *(column(m.label, on_shared) for m in skills),
        *(column(end.capitalize(), on_margins) for end in outcomes),
        *([column("Share won", "Pushes aside, with its 95% interval.")] if outcomes else []),
    ]
    rows = [Row(cells(model)) for model in view.standings.order if model != view.analysis.benchmark]
    return Table("Against the benchmark", columns, rows)


def _share_won(won: int, lost: int) -> Cell:
    if not (n := won + lost):
        return Cell(DASH)
    (low,), (high,) = wilson(np.array([won / n]), np.array([n]))
    return Cell(f"{won / n:.1%}", (shown_interval(low, high, ".1%"),))

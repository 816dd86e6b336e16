"""Tables with a row for each model."""

import math
from collections.abc import Sequence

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
)
from sitegen.figures.view import View
from sitegen.scoring.metrics import ACCURACY, METRICS, SKILLS, Metric
from sitegen.scoring.ranking import Ranking, Unranked
from sitegen.scoring.summary import Record
from sitegen.wording import DASH, counted, ordinal, shown_interval

MODEL = column("Model", words=True)
MATCHES = column("Matches", "How many matches were scored.")
NAIVE = Cell("Naive model", swatch="naive")


def main_metrics(view: View) -> list[Metric]:
    """The one that decides the ranking comes first."""
    headline = view.standings.ranking.loss.headline
    present = (metric for metric in view.standings.metrics if metric.on_leaderboard)
    return sorted(present, key=lambda metric: (metric is not headline, metric.on_leaderboard))


def derived_mark(view: View, metric: Metric, model: str) -> str:
    marks = view.standings.marks[model]
    derived = {"n_prob": marks.prob_derived, "n_margin": marks.margin_derived}
    return "†" if derived.get(metric.count) else ""


def metric_cell(metric: Metric, record: Record, best: bool = False, mark: str = "") -> Cell:
    """A figure with its interval, and its own count where that differs from the row's."""
    value, n, _, low, high = record.of(metric)
    notes = notes_of(shown_interval(low, high, metric.spec), _own_count(n, record))
    return Cell(metric.show(value) + (mark if n else ""), notes, "best" if best else "", value)


def _own_count(n: int, record: Record) -> str:
    return counted(n, "match") if 0 < n < record.n else ""


def _best(view: View, metric: Metric) -> set[str]:
    values = {model: view.summary[model].of(metric).value for model in view.standings.ranking.order}
    badness = {
        model: metric.badness(value) for model, value in values.items() if math.isfinite(value)
    }
    least = min(badness.values(), default=0)
    best = {model for model, value in badness.items() if value - least < 1e-12}
    return best if len(best) < len(badness) else set()


def naive_cells(metrics: Sequence[Metric], naive: Record) -> list[Cell]:
    return [
        Cell(m.show(naive.of(m).naive) if m.naive else "0" if m.is_skill else "") for m in metrics
    ]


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
    if model == view.analysis.benchmark:
        tags.append("benchmark")
    return view.labels.model(model)._replace(notes=notes_of(", ".join(tags)))


def _gap_cell(view: View, ranking: Ranking, model: str, with_place: bool) -> Cell:
    if model not in ranking.place:
        return Cell(DASH)
    leader, behind, place = ranking.order[0], ranking.behind[model], ordinal(ranking.place[model])
    if model == leader:
        return Cell(place if with_place else "leader", value=0)
    beaten = view.standings.pairs(ranking.loss).of(leader, model).verdict == "better"
    gap = f"{behind:.1%}" if behind < 10 else "over 1,000%"
    verdict = "beyond luck" if beaten else "could be luck"
    return Cell(f"{place}, {gap}" if with_place else gap, (verdict,), value=behind)


def leaderboard(view: View) -> Table:
    standings, metrics = view.standings, main_metrics(view) or [ACCURACY]
    ranking, order = standings.ranking, standings.order
    is_contested = len(ranking.order) > 1
    naive = dict(zip(metrics, naive_cells(metrics, standings.naive_record), strict=True))

    # Each part is one column: its head, its cells and the naive model's cell.
    def figures(metric: Metric) -> tuple[Column, list[Cell], Cell]:
        best = _best(view, metric)
        cells = [
            metric_cell(metric, view.summary[m], m in best, derived_mark(view, metric, m))
            for m in order
        ]
        return metric_column(metric), cells, naive[metric]

    def gaps(of: Ranking) -> tuple[Column, list[Cell], Cell]:
        label = "Behind leader" if of is ranking else f"Rank on {of.loss.subject}"
        about = f"How much higher its {of.loss.error} is than the leader's, like for like."
        return (
            column(label, about),
            [_gap_cell(view, of, m, of is not ranking) for m in order],
            BLANK,
        )

    def matches(n: int) -> Cell:
        share = f"{n * 100 // standings.matches}% of all" if n < standings.matches else ""
        return Cell(f"{n:,}", notes_of(share))

    names = [model_head(view, model) for model in order]
    if is_contested:
        names = [
            name._replace(value=at, place=ranking.place.get(order[at], ""))
            for at, name in enumerate(names)
        ]
    columns, cells, foot = zip(
        (MODEL, names, NAIVE),
        figures(metrics[0]),
        (MATCHES, [matches(view.summary[model].n) for model in order], count(standings.matches)),
        *([gaps(ranking)] if is_contested else []),
        *map(figures, metrics[1:]),
        *(gaps(other) for other in standings.rankings[1:] if len(other.order) > 1),
        strict=True,
    )
    rows = [
        Row(row, "apart" if model in ranking.unranked else "")
        for model, row in zip(order, zip(*cells, strict=True), strict=True)
    ]
    look = "ranked" if is_contested else ""
    return Table(
        f"Leaderboard: {view.scope.title}",
        columns,
        rows,
        [Row(foot)],
        look,
        has_filter=not view.on_paper,
    )


def all_metrics(view: View) -> Table:
    """Each figure above the naive model's on the same matches."""

    def figure(metric: Metric, model: str) -> Cell:
        value, n, naive, _, _ = view.summary[model].of(metric)
        beside = f"naive {metric.show(naive)}" if metric.naive and n else ""
        notes = notes_of(beside, _own_count(n, view.summary[model]))
        return Cell(metric.show(value) + derived_mark(view, metric, model), notes)

    metrics = view.standings.metrics
    rows = [
        Row(
            [
                model_head(view, model),
                count(view.summary[model].n),
                *(figure(m, model) for m in metrics),
            ]
        )
        for model in view.standings.order
    ]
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
    ]
    rows = [Row(cells(model)) for model in view.standings.order if model != view.analysis.benchmark]
    return Table("Against the benchmark", columns, rows)

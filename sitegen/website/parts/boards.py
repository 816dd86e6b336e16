"""Tables with a row for each model."""

import math
from collections.abc import Sequence

from markupsafe import Markup

from sitegen.problems import counted
from sitegen.reporting.findings import ordinal
from sitegen.scoring.metrics import METRICS, SKILLS, Metric, shown_interval
from sitegen.scoring.ranking import Apart, Ranking
from sitegen.scoring.summary import Summary
from sitegen.website.html import cell, column, count, head, metric_column, row, small, table
from sitegen.website.site import View

MAIN_METRICS = ("brier_skill", "accuracy", "log_loss", "rmse", "rmse_skill")
MODEL = column("Model", words=True)
MATCHES = column("Matches", "How many matches were scored.")
NAIVE = head('<i class="knaive"></i>Naive model')
_DERIVED = {"n_prob": "n_prob_derived", "n_margin": "n_margin_derived"}


def main_metrics(view: View) -> list[Metric]:
    """The one that decides the ranking comes first."""
    present = [METRICS[key] for key in MAIN_METRICS if METRICS[key] in view.standings.metrics]
    return sorted(present, key=lambda metric: metric is not view.standings.ranking.loss.headline)


def derived_mark(view: View, metric: Metric, model: int) -> str:
    return "†" if metric.count in _DERIVED and view.summary[_DERIVED[metric.count]][model] else ""


def metric_cell(
    metric: Metric, summary: Summary, at: int | tuple[int, int], best: bool = False, mark: str = ""
) -> str:
    """A figure with its interval, and its own count where that differs from the row's."""
    value, n = summary[metric.key][at], summary[metric.count][at]
    below = ""
    if f"{metric.key}_low" in summary:
        below = small(
            shown_interval(
                summary[f"{metric.key}_low"][at], summary[f"{metric.key}_high"][at], metric.spec
            )
        )
    if 0 < n < summary["n"][at]:
        below += small(counted(n, "match"))
    figure = metric.show(value) + (mark if n else "")
    return cell((f"<mark>{figure}</mark>" if best else figure) + below)


def _best(metric: Metric, summary: Summary, among: Sequence[int]) -> set[int]:
    values = {
        m: metric.badness(summary[metric.key][m])
        for m in among
        if math.isfinite(summary[metric.key][m])
    }
    least = min(values.values(), default=0)
    best = {model for model, value in values.items() if value - least < 1e-12}
    return best if len(best) < len(values) else set()


def naive_cells(metrics: Sequence[Metric], naive: Summary, at: int = 0) -> list[str]:
    return [
        cell(
            metric.show(naive[metric.naive][at]) if metric.naive else "0" if metric.is_skill else ""
        )
        for metric in metrics
    ]


def model_head(view: View, model: int) -> str:
    ranking, summary = view.standings.ranking, view.summary
    reason = ranking.apart.get(model)
    tags = [reason.tag] if reason and reason is not Apart.BACKTEST else []
    if reason is Apart.SILENT:
        tags = [f"no {ranking.loss.subject}"]
    if backtests := summary["n_backtest"][model]:
        tags.append("backtest" if backtests == summary["n"][model] else f"{backtests:,} backtested")
    if view.codes[model] == view.analysis.benchmark:
        tags.append("benchmark")
    return head(view.labels[model] + small(", ".join(tags)))


def _gap_cell(view: View, ranking: Ranking, model: int, with_place: bool) -> str:
    if model not in ranking.place:
        return cell("–")
    leader, behind = ranking.order[0], ranking.behind[model]
    place = ordinal(ranking.place[model])
    if model == leader:
        return cell(place if with_place else "leader", sort=0)
    beaten = view.standings.pairs(ranking.loss).verdict(leader, model) == "better"
    gap = f"{behind:.1%}" if behind < 10 else "over 1,000%"
    verdict = small("beyond luck" if beaten else "could be luck")
    return cell((f"{place}, {gap}" if with_place else gap) + verdict, sort=round(behind, 6))


def leaderboard(view: View) -> Markup:
    standings, summary = view.standings, view.summary
    first, *others = metrics = main_metrics(view) or [METRICS["accuracy"]]
    ranking, *more = standings.rankings
    contested, more = len(ranking.order) > 1, [other for other in more if len(other.order) > 1]
    best = {metric.key: _best(metric, summary, ranking.order) for metric in metrics}

    def gap_column(label: str, of: Ranking) -> str:
        return column(
            label, f"How much higher its {of.loss.error} is than the leader's, like for like."
        )

    rows: list[str] = []
    for model in standings.order:
        n = summary["n"][model]
        figures = [
            metric_cell(m, summary, model, model in best[m.key], derived_mark(view, m, model))
            for m in metrics
        ]
        name = model_head(view, model)
        if contested:
            place = f'<span class="place">{ranking.place.get(model, "")}</span>'
            name = name.replace(">", f' data-sort="{len(rows)}">{place}', 1)
        cells = [
            name,
            figures[0],
            cell(
                f"{n:,}"
                + small(f"{n * 100 // standings.matches}% of all" if n < standings.matches else "")
            ),
            *([_gap_cell(view, ranking, model, False)] if contested else []),
            *figures[1:],
            *(_gap_cell(view, other, model, True) for other in more),
        ]
        rows.append(row(cells, "apart" if model in ranking.apart else ""))
    naive = naive_cells(metrics, standings.naive_by_group())
    blank = [cell("")]
    return table(
        f"Leaderboard: {view.scope.title}",
        [
            MODEL,
            metric_column(first),
            MATCHES,
            *([gap_column("Behind leader", ranking)] if contested else []),
            *map(metric_column, others),
            *(gap_column(f"Rank on {other.loss.subject}", other) for other in more),
        ],
        rows,
        row(
            [
                NAIVE,
                naive[0],
                count(standings.matches),
                *blank * contested,
                *naive[1:],
                *blank * len(more),
            ]
        ),
        "ranked" if contested else "",
        filtered=view.root is not None,
    )


def all_metrics(view: View) -> Markup:
    """Each figure above the naive model's on the same matches."""
    summary, metrics = view.summary, view.standings.metrics

    def figure(metric: Metric, model: int) -> str:
        value, n = metric.show(summary[metric.key][model]), summary[metric.count][model]
        naive = f"naive {metric.show(summary[metric.naive][model])}" if metric.naive and n else ""
        own_count = counted(n, "match") if 0 < n < summary["n"][model] else ""
        return cell(value + derived_mark(view, metric, model) + small(naive) + small(own_count))

    rows = [
        row(
            [
                model_head(view, model),
                count(summary["n"][model]),
                *(figure(m, model) for m in metrics),
            ]
        )
        for model in view.standings.order
    ]
    return table("Every metric", [MODEL, MATCHES, *map(metric_column, metrics)], rows)


def benchmark(view: View) -> Markup:
    against = view.standings.against(view.analysis.benchmark)
    if not against:
        return Markup()
    skills = [METRICS[key] for key in SKILLS if against[f"{METRICS[key].count}_benchmark"].any()]
    has_margins = against["n_margin_benchmark"].any()
    outcomes = ("won", "lost", "pushed") if has_margins else ()
    rows = [
        row(
            [
                model_head(view, model),
                *(
                    cell(
                        m.show(against[f"{m.key}_benchmark"][model])
                        + small(counted(against[f"{m.count}_benchmark"][model], "match"))
                    )
                    for m in skills
                ),
                *(
                    count(against[f"n_{end}_benchmark"][model])
                    if against["n_margin_benchmark"][model]
                    else cell("–")
                    for end in outcomes
                ),
            ]
        )
        for model in view.standings.order
        if view.codes[model] != view.analysis.benchmark and skills
    ]
    explanation = (
        "Taking the side of the benchmark's margin that the model favoured. A push is a result "
        "exactly on that margin."
    )
    columns = [
        MODEL,
        *(
            column(m.label, "Measured against the benchmark, on the matches that both forecast.")
            for m in skills
        ),
        *(column(end.capitalize(), explanation) for end in outcomes),
    ]
    return table("Against the benchmark", columns, rows)

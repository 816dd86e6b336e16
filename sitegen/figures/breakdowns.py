"""Any metric by any division of the matches, and the teams that each model misjudged."""

import math
from collections.abc import Mapping, Sequence

from sitegen.basics.wording import DASH, counted, shown
from sitegen.figures.boards import MATCHES, MODEL, metric_cell
from sitegen.figures.chart import Chart
from sitegen.figures.data import NO_TABLE, Cell, Row, Table, column, count, metric_column
from sitegen.figures.dots import dots, room_for
from sitegen.figures.trends import NAIVE_KEY, by_model
from sitegen.figures.view import View
from sitegen.scoring.analysis import Scope
from sitegen.scoring.groups import (
    BUILT_IN,
    COMPETITION,
    LEVEL,
    TEAM,
    Division,
    divided,
    rows_and_groups,
)
from sitegen.scoring.summary import Estimate, summarise
from sitegen.scoring.teams import TeamBias, team_bias
from sitegen.targets.measures import Metric


def _labels(view: View, division: Division) -> list[object]:
    """A division's groups. The matches with a blank in the author's own column are one of them."""
    labels = rows_and_groups(view.sample, division)[1].labels
    return [label for label in labels if label is not None or division not in BUILT_IN]


def shown_divisions(view: View) -> list[Division]:
    """The divisions that put these matches into more than one group."""
    return [one for one in view.analysis.divisions if len(_labels(view, one)) > 1]


def group_head(view: View, division: Division, label: object, at: int) -> Cell:
    if label is None:
        return Cell("not stated")
    if division is TEAM:
        return view.labels.team(str(label))
    pages = {LEVEL: Scope("level", str(label)), COMPETITION: Scope("competition", "", str(label))}
    return Cell(str(label), link=pages.get(division), value=at if division.is_ordered else None)


def breakdown(
    view: View, division: Division, metrics: Sequence[Metric], only: str | None = None
) -> list[Chart]:
    if len(labels := _labels(view, division)) < 2:
        return []
    summary = view.standings.by_division(division)
    heads = [group_head(view, division, label, at) for at, label in enumerate(labels)]
    charts = []
    for metric in (one for one in metrics if one in view.standings.metrics):
        own = {
            model: estimates[: len(labels)]
            for model, estimates in by_model(view, summary, metric, only).items()
            if any(math.isfinite(estimate.value) for estimate in estimates[: len(labels)])
        }
        if own:
            drawn, room = room_for(view, list(own))
            rows, are_more = _largest_best_first(
                {model: own[model] for model in drawn}, metric, room
            )
            cut = f" The {room} largest are drawn." if are_more else ""
            has_zero = metric.is_skill or metric.better == "nearer zero"
            charts.append(
                dots(
                    view,
                    f"{metric.label} by {division.title}",
                    f"{metric.direction.capitalize()}.{cut}",
                    metric.label,
                    division.title,
                    heads,
                    own,
                    metric.spec,
                    sorted(rows) if division.is_ordered else rows,
                    [NAIVE_KEY] if metric.is_skill else [],
                    0 if has_zero else None,
                    metric.widest,
                )
            )
    return charts


def by_group_and_model(
    view: View, divisions: Sequence[Division], metrics: Sequence[Metric]
) -> Table:
    """A row for each model in each group, with a naive model for each."""
    sample, by = divided(view.sample, divisions)
    rows = []
    for at, (labels, own) in enumerate(sample.split(by)):
        summary = summarise(own, ["model"], intervals=True)
        heads = [
            group_head(view, division, label, at)
            for division, label in zip(divisions, labels, strict=True)
        ]
        for model in (model for model in view.standings.order if model in summary.labels[0]):
            figures = (metric_cell(metric, summary[model], with_naive=True) for metric in metrics)
            names = (cell._replace(look="words") for cell in (*heads, view.labels.model(model)))
            rows.append(Row([*names, count(summary[model].n), *figures]))
    titles = [division.title for division in divisions]
    columns = [*(column(title.capitalize(), words=True) for title in titles), MODEL, MATCHES]
    return Table(
        f"By {' and '.join(titles)}",
        [*columns, *map(metric_column, metrics)],
        rows,
        has_filter=True,
    )


def _largest_best_first(
    by_model: Mapping[str, Sequence[Estimate]], metric: Metric, room: int
) -> tuple[list[int], bool]:
    """The groups that there is room for, and whether there are more."""
    known = {
        at: found
        for at, estimates in enumerate(zip(*by_model.values(), strict=True))
        if (found := [estimate for estimate in estimates if math.isfinite(estimate.value)])
    }
    largest = sorted(known, key=lambda at: -max(estimate.n for estimate in known[at]))

    def badness(at: int) -> float:
        return metric.badness(sum(e.value * e.n for e in known[at]) / sum(e.n for e in known[at]))

    return sorted(largest[:room], key=badness), len(largest) > room


def misjudged_teams(view: View) -> tuple[Table, Chart | None]:
    """Each model's most over- and under-rated team, and the chart of every team.

    One match says nothing of a team.
    """
    bias = team_bias(view.standings)
    own = {model: bias.by_model[model] for model in view.standings.order if model in bias.by_model}
    if not any(estimate.n > 1 for estimates in own.values() for estimate in estimates):
        return NO_TABLE, None
    drawn, room = room_for(view, list(own))
    regulars = sorted({at for model in drawn for at in bias.regulars(model)})
    order = sorted(regulars, key=lambda at: -sum(own[m][at].value for m in drawn if own[m][at].n))
    ends = " Both ends of the order are drawn." if len(order) > room else ""
    chart = dots(
        view,
        "Over- and under-rated teams",
        f"Right of zero is over-rated.{ends}",
        f"{bias.unit}, per match",
        "team",
        [view.labels.team(team) for team in bias.teams if team is not None],
        own,
        bias.spec,
        order[: room // 2] + order[-(room // 2) :] if ends else order,
    )
    rows = [
        Row([view.labels.model(m), *(_extreme(view, bias, m, sign) for sign in (1, -1))])
        for m in own
    ]
    about = f"{bias.unit}, per match."
    columns = [column(f"Most {end}-rated", about, words=True) for end in ("over", "under")]
    return Table("Most misjudged teams", [MODEL, *columns], rows), chart


def _extreme(view: View, bias: TeamBias, model: str, sign: int) -> Cell:
    if not (found := bias.most_misjudged(model, sign)):
        return Cell(DASH, look="words")
    team, estimate = found
    notes = f"{shown(estimate.value, bias.spec)} a match", counted(estimate.n, "match")
    return Cell(team, notes, "words", link=view.labels.team(team).link)

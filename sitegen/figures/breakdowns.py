"""Skill by any column of Scores, and the teams that each model over- or under-rated."""

import math
from collections.abc import Mapping, Sequence

from sitegen.figures.boards import MODEL
from sitegen.figures.data import NO_TABLE, Cell, Chart, Row, Table, column
from sitegen.figures.dots import dots, room_for
from sitegen.figures.trends import NAIVE_KEY, by_model
from sitegen.figures.view import View
from sitegen.scoring.analysis import Scope
from sitegen.scoring.metrics import SKILLS, Metric
from sitegen.scoring.summary import Estimate
from sitegen.scoring.teams import TeamBias, team_bias
from sitegen.wording import DASH, shown


def scope_of(by: str, label: str) -> Scope | None:
    return {"level": Scope("level", label), "competition": Scope("competition", "", label)}.get(by)


def breakdown(
    view: View, by: str, metrics: Sequence[Metric] = SKILLS, only: str | None = None
) -> list[Chart]:
    """Each group of matches against its own naive model."""
    labels = [label for label in view.sample.grouping(by).labels if label is not None]
    if len(labels) < 2:
        return []
    summary = view.standings.summary_by(by, own_naive=True, intervals=True)
    heads = [Cell(str(label), link=scope_of(by, label)) for label in labels]
    charts = []
    for metric in metrics:
        own = {
            m: estimates[: len(labels)]
            for m, estimates in by_model(view, summary, metric, only).items()
        }
        own = {
            m: estimates
            for m, estimates in own.items()
            if any(math.isfinite(e.value) for e in estimates)
        }
        if own:
            drawn, room = room_for(view, list(own))
            rows, are_more = _largest_best_first({model: own[model] for model in drawn}, room)
            subtitle = f"{metric.direction.capitalize()}." + (
                f" The {room} largest are drawn." if are_more else ""
            )
            keys = [NAIVE_KEY] if metric.is_skill else []
            charts.append(
                dots(
                    view,
                    f"{metric.label} by {by}",
                    subtitle,
                    by,
                    heads,
                    own,
                    metric.spec,
                    rows,
                    keys,
                    0 if metric.is_skill else None,
                )
            )
    return charts


def _largest_best_first(
    by_model: Mapping[str, Sequence[Estimate]], room: int
) -> tuple[list[int], bool]:
    """The groups that there is room for, and whether there are more."""
    known = {
        at: found
        for at, estimates in enumerate(zip(*by_model.values(), strict=True))
        if (found := [estimate for estimate in estimates if math.isfinite(estimate.value)])
    }
    largest = sorted(known, key=lambda at: -max(estimate.n for estimate in known[at]))

    def mean(at: int) -> float:
        return float(sum(e.value * e.n for e in known[at]) / sum(e.n for e in known[at]))

    return sorted(largest[:room], key=lambda at: -mean(at)), len(largest) > room


def misjudged_teams(view: View) -> tuple[Table, Chart | None]:
    """Each model's most over- and under-rated team, and the chart of every team."""
    bias = team_bias(view.standings)
    own = {model: bias.by_model[model] for model in view.standings.order if model in bias.by_model}
    if not own:
        return NO_TABLE, None
    is_large = any(abs(estimate.value) > 3 for estimates in own.values() for estimate in estimates)
    spec = "+.1%" if not bias.by_margin else "+.1f" if is_large else "+.2f"
    unit = (
        "Predicted minus actual margin"
        if bias.by_margin
        else "Predicted minus actual wins (a draw is half)"
    )
    drawn, room = room_for(view, list(own))
    regulars = sorted({at for model in drawn for at in bias.regulars(model)})
    order = sorted(regulars, key=lambda at: -sum(own[m][at].value for m in drawn if own[m][at].n))
    ends = " Both ends of the order are drawn." if len(order) > room else ""
    chart = dots(
        view,
        "Over- and under-rated teams",
        f"{unit}, per match. Right of zero is over-rated.{ends}",
        "team",
        [*map(Cell, bias.teams)],
        own,
        spec,
        order[: room // 2] + order[-(room // 2) :] if ends else order,
    )
    rows = [
        Row([view.labels.model(m), *(_extreme(bias, m, sign, spec) for sign in (1, -1))])
        for m in own
    ]
    columns = [
        column(f"Most {end}-rated", f"{unit}, per match.", words=True) for end in ("over", "under")
    ]
    return Table("Most misjudged teams", [MODEL, *columns], rows), chart


def _extreme(bias: TeamBias, model: str, sign: int, spec: str) -> Cell:
    if not (found := bias.most_misjudged(model, sign)):
        return Cell(DASH, look="words")
    team, estimate = found
    return Cell(team, (f"{shown(estimate.value, spec)} a match, over {estimate.n:,}",), "words")

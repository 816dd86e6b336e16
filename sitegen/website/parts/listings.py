"""Tables that lead to other pages: competitions, levels and seasons."""

from collections.abc import Sequence

from markupsafe import Markup

from sitegen.reporting.findings import ordinal
from sitegen.scoring.analysis import Scope
from sitegen.website.html import cell, column, count, head, metric_column, row, small, table, words
from sitegen.website.parts.boards import MATCHES, main_metrics, metric_cell
from sitegen.website.site import View


def _name(view: View, scope: Scope) -> str:
    return head(view.link(scope, scope.season or scope.title))


def leaders(view: View, scopes: Sequence[Scope]) -> Markup:
    """Each scope with its leader and that model's figure."""
    if not scopes:
        return Markup()
    metric, several = view.standings.ranking.loss.headline, view.standings.size > 1
    rows = []
    for scope in scopes:
        standings = view.analysis.standings(scope)
        ranking, leader = standings.ranking, standings.order[0]
        verdict = (
            "not ranked"
            if not ranking.order
            else "the only one ranked"
            if len(ranking.order) == 1
            else "too close to call"
            if standings.unbeaten_rivals(ranking)
            else "beyond luck"
        )
        name = words(view.site.model_label(standings.models[leader], view.root) + small(verdict))
        rows.append(
            row(
                [
                    _name(view, scope),
                    *[name] * several,
                    metric_cell(metric, standings.summary, leader),
                    count(standings.summary["n"][leader]),
                ]
            )
        )
    columns = [
        column(scopes[0].kind.capitalize(), words=True),
        *[column("Leader", words=True)] * several,
        metric_column(metric),
        MATCHES,
    ]
    return table(f"{scopes[0].kind.capitalize()}s", columns, rows, filtered=True)


def of_model(view: View, model: int, scopes: Sequence[Scope]) -> Markup:
    """One model's figures in each scope that it has a part in."""
    code = view.codes[model]
    metrics = [metric for metric in main_metrics(view) if view.summary[metric.count][model]]
    several = view.standings.size > 1
    rows = []
    for scope in scopes:
        standings = view.analysis.standings(scope)
        if code in standings.models:
            at, ranking = standings.models.index(code), standings.ranking
            place = cell(
                f"{ordinal(ranking.place[at])} of {len(ranking.order)}"
                if at in ranking.place
                else "–"
            )
            figures = [metric_cell(metric, standings.summary, at) for metric in metrics]
            rows.append(
                row(
                    [
                        _name(view, scope),
                        *figures[:1],
                        count(standings.summary["n"][at]),
                        *[place] * several,
                        *figures[1:],
                    ]
                )
            )
    title = "Scope" if scopes[0].kind == "all" else scopes[0].kind.capitalize()
    headers = [*map(metric_column, metrics)]
    columns = [
        column(title, words=True),
        *headers[:1],
        MATCHES,
        *[column("Rank")] * several,
        *headers[1:],
    ]
    return table(f"{view.names[model]} by {title.lower()}", columns, rows, filtered=True)

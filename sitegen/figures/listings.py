"""Tables that lead to other pages: competitions, levels and seasons."""

from collections.abc import Sequence

from sitegen.figures.boards import MATCHES, main_metrics, metric_cell
from sitegen.figures.data import NO_TABLE, Cell, Column, Row, Table, column, count, metric_column
from sitegen.figures.view import View
from sitegen.scoring.analysis import Scope
from sitegen.scoring.standings import Standings
from sitegen.wording import DASH, ordinal


def _name(scope: Scope) -> Cell:
    return Cell(scope.season or scope.title, link=scope)


def _how_sure(standings: Standings) -> str:
    if len(standings.ranking.order) < 2:
        return "the only one ranked" if standings.ranking.order else "not ranked"
    return "too close to call" if standings.unbeaten_rivals(standings.ranking) else "beyond luck"


def leaders(view: View, scopes: Sequence[Scope]) -> Table:
    """Each scope with its leader and that model's figure."""
    if not scopes:
        return NO_TABLE
    metric, kind = view.standings.ranking.loss.headline, scopes[0].kind.capitalize()
    columns = [
        column(kind, words=True),
        column("Leader", words=True),
        metric_column(metric),
        MATCHES,
    ]
    rows = []
    for scope in scopes:
        standings = view.analysis.standings(scope)
        leader, record = (
            view.labels.model(standings.order[0]),
            standings.summary[standings.order[0]],
        )
        named = leader._replace(notes=(_how_sure(standings),), look="words")
        rows.append([_name(scope), named, metric_cell(metric, record), count(record.n)])
    return _without_rivals(view, f"{kind}s", columns, rows, 1)


def of_model(view: View, model: str, scopes: Sequence[Scope]) -> Table:
    """One model's figures in each scope that it has a part in."""
    metrics = [metric for metric in main_metrics(view) if view.summary[model].of(metric).n]
    rows = []
    for scope in scopes:
        standings = view.analysis.standings(scope)
        if model in standings.models:
            ranking, record = standings.ranking, standings.summary[model]
            place = (
                f"{ordinal(ranking.place[model])} of {len(ranking.order)}"
                if model in ranking.place
                else DASH
            )
            figures = [metric_cell(metric, record) for metric in metrics]
            rows.append([_name(scope), *figures[:1], count(record.n), Cell(place), *figures[1:]])
    kind = "scope" if scopes[0].kind == "all" else scopes[0].kind
    heads = [*map(metric_column, metrics)]
    columns = [
        column(kind.capitalize(), words=True),
        *heads[:1],
        MATCHES,
        column("Rank"),
        *heads[1:],
    ]
    return _without_rivals(
        view, f"{view.names[model]} by {kind}", columns, rows, 2 + len(heads[:1])
    )


def _without_rivals(
    view: View, label: str, columns: list[Column], rows: list[list[Cell]], at: int
) -> Table:
    """The table, less its column `at` where there is only one model."""
    if len(view.standings.models) == 1:
        del columns[at]
        for line in rows:
            del line[at]
    return Table(label, columns, [*map(Row, rows)], has_filter=True)

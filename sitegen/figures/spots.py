"""Where one model is strong and weak: what stands out, and its figures in every group."""

import math
from dataclasses import dataclass

from sitegen.basics.wording import DASH, counted
from sitegen.figures.boards import MATCHES, gap_in_words, main_metrics, metric_cell
from sitegen.figures.breakdowns import breakdown, group_head, shown_divisions
from sitegen.figures.chart import Chart
from sitegen.figures.data import Cell, Row, Table, column, count, metric_column, notes_of
from sitegen.figures.view import View
from sitegen.scoring.groups import Division
from sitegen.scoring.spots import FEWEST_MATCHES, Search, search

_MOST_ROWS = 30


@dataclass(frozen=True)
class Weaknesses:
    finding: str
    method: str
    charts: list[Chart]
    tables: list[Table]


class Spots:
    """The weak and strong spots of all the models, which are searched together."""

    def __init__(self, view: View) -> None:
        self._divisions = shown_divisions(view)
        self._found = search(view.standings, self._divisions) if self._divisions else {}

    def of(self, view: View, model: str) -> Weaknesses | None:
        if not (found := self._found.get(model)):
            return None
        charts = [
            chart
            for division in dict.fromkeys(spot.division for spot in found.spots)
            for chart in breakdown(view, division, [found.loss.headline], model)
        ]
        tables = [*filter(None, (self._table(view, model, found, one) for one in self._divisions))]
        if not (found.groups or tables):
            return None
        method = (
            f"That allows for having looked at {counted(found.groups, 'group')} of matches. "
            "With so many, some gaps in the tables will be large by luck."
        )
        return Weaknesses(
            _finding(view.names[model], found), method * bool(found.groups), charts, tables
        )

    def _table(self, view: View, model: str, found: Search, division: Division) -> Table | None:
        summary = view.standings.by_division(division)
        labels = [one for one in summary.labels[0] if one is not None and summary[one, model].n]
        if len(labels) < 2:
            return None
        spots = {
            spot.label: "weak spot" if spot.is_weak else "strong spot"
            for spot in found.spots
            if spot.division is division
        }
        largest = sorted(labels, key=lambda one: (one not in spots, -summary[one, model].n))
        kept = set(largest[:_MOST_ROWS])
        metrics = [metric for metric in main_metrics(view) if view.summary[model].of(metric).n][:2]
        rows = []
        for at, label in enumerate(label for label in labels if label in kept):
            record, gap = summary[label, model], found.gaps[division][str(label)]
            against = _gap_cell(gap if record.n > 1 else math.nan, spots.get(str(label), ""))
            figures = (metric_cell(metric, record) for metric in metrics)
            head = group_head(view, division, label, at)
            rows.append(Row([head, count(record.n), against, *figures]))
        whose = "its rivals' average" if found.has_rivals else "the naive model's"
        columns = [
            column(division.title.capitalize(), words=True),
            MATCHES,
            column(
                "Against rivals" if found.has_rivals else "Against naive",
                f"Its {found.loss.error} against {whose}, on the same matches.",
            ),
            *map(metric_column, metrics),
        ]
        cut = f" (the {_MOST_ROWS} with most matches)" if len(labels) > _MOST_ROWS else ""
        return Table(f"By {division.title}{cut}", columns, rows)


def _gap_cell(gap: float, note: str) -> Cell:
    return Cell(DASH) if math.isnan(gap) else Cell(gap_in_words(gap), notes_of(note), value=gap)


def _finding(name: str, found: Search) -> str:
    against = "its rivals" if found.has_rivals else "the naive model"
    if not found.groups:
        return (
            f"It is too soon to look for weak spots: a group needs {FEWEST_MATCHES} matches, "
            "and so does the rest."
        )
    if not found.spots:
        return f"Nothing stands out: against {against}, {name} has no clear weak or strong spot."
    sentences = [
        f"{name} {'loses' if spot.is_weak else 'gains'} most against {against} "
        f"{spot.division.matches(spot.label)}: over {counted(spot.n, 'match')} its "
        f"{found.loss.error} is {gap_in_words(spot.gap)}, and elsewhere "
        f"{gap_in_words(spot.gap_elsewhere)}."
        for spot in found.spots
    ]
    other = f"It has no clear {'strong' if found.spots[0].is_weak else 'weak'} spot."
    return " ".join([*sentences, other][:2])

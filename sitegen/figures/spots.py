"""Where one model is strong and weak: what stands out, and its figures in every group."""

import math
from dataclasses import dataclass

from sitegen.basics.wording import DASH, counted
from sitegen.figures.boards import MATCHES, gap_in_words, main_metrics, metric_cell
from sitegen.figures.breakdowns import group_head, shown_divisions
from sitegen.figures.chart import Chart
from sitegen.figures.data import Cell, Row, Table, column, count, metric_column, notes_of
from sitegen.figures.dots import dots
from sitegen.figures.view import View
from sitegen.scoring.groups import Division
from sitegen.scoring.spots import FEWEST_MATCHES, Search, Spot, search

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
        self.found = search(view.standings, self._divisions) if self._divisions else {}

    def of(self, view: View, model: str) -> Weaknesses | None:
        if not (found := self.found.get(model)):
            return None
        with_spots = dict.fromkeys(spot.division for spot in found.spots)
        charts = [_chart(view, model, found, division) for division in with_spots]
        tables = [*filter(None, (_table(view, model, found, one) for one in self._divisions))]
        if not (found.groups or tables):
            return None
        return Weaknesses(_finding(view.names[model], found), _method(found), charts, tables)


def in_words(name: str, found: Search, spot: Spot) -> str:
    return (
        f"{name} is {'weakest' if spot.is_weak else 'strongest'} "
        f"{spot.division.matches(spot.label)}: over {counted(spot.excess.n, 'match')}, its "
        f"{found.loss.error} is {gap_in_words(spot.excess.value)} than expected."
    )


def _finding(name: str, found: Search) -> str:
    if not found.groups:
        return (
            f"It is too soon to look for weak spots: a group needs {FEWEST_MATCHES} matches, "
            "and so does the rest."
        )
    if not found.spots:
        return f"Nothing stands out: {name} has no clear weak or strong spot."
    other = f"It has no clear {'strong' if found.spots[0].is_weak else 'weak'} spot."
    return " ".join([*(in_words(name, found, spot) for spot in found.spots), other][:2])


def _method(found: Search) -> str:
    yardstick = "its rivals" if found.has_rivals else "the naive model"
    luck = (
        f" Among {counted(found.groups, 'group')} some gaps will be large by luck, and a spot is "
        "named only if it is larger than that."
    )
    return (
        f"What is expected of a group is that the model does as well there, beside {yardstick}, as "
        "in its other matches. That allows for its overall bias and scale, and for the wider gaps "
        f"that close matches and bold forecasts bring to any model.{luck * bool(found.groups)}"
    )


def _largest(found: Search, division: Division) -> tuple[list[object], bool]:
    """The groups that there is room for, any spots among them; and whether there are more."""
    sizes = {one: e.n for one, e in found.excesses(division).items() if one is not None and e.n}
    spots = {spot.label for spot in found.spots if spot.division is division}
    kept = set(sorted(sizes, key=lambda one: (one not in spots, -sizes[one]))[:_MOST_ROWS])
    return [label for label in sizes if label in kept], len(sizes) > _MOST_ROWS


def _chart(view: View, model: str, found: Search, division: Division) -> Chart:
    excesses, (labels, are_more) = found.excesses(division), _largest(found, division)
    estimates = [excesses[label] for label in labels]
    rows = [at for at, estimate in enumerate(estimates) if math.isfinite(estimate.value)]
    error = found.loss.score.label
    return dots(
        view,
        f"{error} against what was expected, by {division.title}",
        "Right of zero is worse." + f" The {_MOST_ROWS} largest are drawn." * are_more,
        f"{error}, against what was expected",
        division.title,
        [group_head(view, division, label, at) for at, label in enumerate(labels)],
        {model: estimates},
        "+.1%",
        rows if division.is_ordered else sorted(rows, key=lambda at: -estimates[at].value),
    )


def _table(view: View, model: str, found: Search, division: Division) -> Table | None:
    labels, are_more = _largest(found, division)
    if len(labels) < 2:
        return None
    summary, excesses = view.standings.by_division(division), found.excesses(division)
    spots = {
        spot.label: "weak spot" if spot.is_weak else "strong spot"
        for spot in found.spots
        if spot.division is division
    }
    metrics = [metric for metric in main_metrics(view) if view.summary[model].of(metric).n][:2]
    rows = []
    for at, label in enumerate(labels):
        record, excess = summary[label, model], excesses[label]
        notes = notes_of(spots.get(str(label), ""), f"on {excess.n:,}" * (excess.n < record.n))
        against = Cell(gap_in_words(excess.value), notes, value=excess.value)
        cells = [
            group_head(view, division, label, at),
            count(record.n),
            against if excess.n > 1 and math.isfinite(excess.value) else Cell(DASH),
            *(metric_cell(metric, record) for metric in metrics),
        ]
        rows.append(Row(cells))
    columns = [
        column(division.title.capitalize(), words=True),
        MATCHES,
        column(
            "Against expected", f"Its {found.loss.error}, against what its other matches imply."
        ),
        *map(metric_column, metrics),
    ]
    cut = f" (the {_MOST_ROWS} with most matches)" * are_more
    return Table(f"By {division.title}{cut}", columns, rows)

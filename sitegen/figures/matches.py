"""Matches with each model's forecast: played, upcoming, and a season's most remarkable."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from sitegen.arrays import Array
from sitegen.figures.boards import MODEL
from sitegen.figures.data import Cell, Column, Row, Table, column, notes_of
from sitegen.figures.view import Labels, View
from sitegen.matching.calendar import DEFAULT_COMPETITION
from sitegen.reading.sides import DRAW
from sitegen.scoring.highlights import highlights
from sitegen.wording import DASH, percent, round_title, shown

OVERDUE_DAYS = 21
MOST_MODEL_COLUMNS = 8
MODELS_IN_HALF_A_PAGE = 4
MATCH = column("Match", words=True)
_MARKS = {1: ("right", "✓ "), 0: ("wrong", "✗ "), 0.5: ("", "½ ")}
_NONE = Cell(DASH)
Entry = tuple[int, str, Cell]  # a match, a model and its forecast


class ForecastCells:
    """Cells for any rows of the dataset's table of forecasts."""

    def __init__(self, labels: Labels) -> None:
        self._labels, forecasts = labels, labels.analysis.dataset.forecasts
        names = (
            "match",
            "model",
            "home_prob",
            "draw_prob",
            "margin",
            "pick",
            "prob_derived",
            "margin_derived",
        )
        self._columns = [forecasts[name].to_numpy() for name in names]
        margins = np.abs(forecasts["margin"].dropna())
        self._spec = "+.2f" if len(margins) and margins.quantile(0.95) < 3 else "+.1f"

    def entries(self, rows: Array, credits: Array) -> list[Entry]:
        """`credits` are what each was worth as a pick, or NaN."""
        entries, columns = [], (values[rows].tolist() for values in self._columns)
        for credit, match, model, home, draw, margin, pick, *derived in zip(
            credits.tolist(), *columns, strict=True
        ):
            lines = []
            if has_chance := not math.isnan(home):
                lines.append(percent(home) + ("†" if derived[0] else ""))
            if not math.isnan(draw):
                away = percent(round(1 - home - draw, 12))
                lines += f"draw {percent(draw)}", f"{self._labels.sides.away} {away}"
            if not math.isnan(margin):
                lines.append(shown(margin, self._spec) + ("†" if derived[1] else ""))
            if pick and (
                not lines or pick == DRAW or pick * (home - 0.5 if has_chance else margin) <= 0
            ):
                lines.append(f"picks {self._labels.pick(pick)}")
            look, mark = _MARKS.get(credit, ("", ""))
            # A pick for a final whose teams are not known has nothing to show.
            entries.append(
                (
                    match,
                    model,
                    Cell(mark + (lines[0] if lines else "picked"), tuple(lines[1:]), look),
                )
            )
        return entries

    def table(self, label: str, entries: Iterable[Entry], heads: Mapping[str, Cell]) -> Table:
        """A row for each match or, with many models, a row for each model."""
        by_match: dict[int, dict[str, Cell]] = {}
        for match, model, cell in entries:
            by_match.setdefault(match, {})[model] = cell
        present = set().union(*by_match.values())
        models, scoreline = [model for model in heads if model in present], self._labels.scoreline
        if len(models) > max(MOST_MODEL_COLUMNS, len(by_match)):
            columns = [MODEL, *(Column(scoreline(match)) for match in by_match)]
            rows = [
                Row([heads[model], *(cells.get(model, _NONE) for cells in by_match.values())])
                for model in models
            ]
        else:
            columns = [MATCH, *(Column(heads[model]) for model in models)]
            rows = [
                Row([scoreline(match, at), *[cells.get(model, _NONE) for model in models]])
                for at, (match, cells) in enumerate(by_match.items())
            ]
        return Table(label, columns, rows, look="matches")


@dataclass(frozen=True)
class Upcoming:
    tables: list[tuple[str, Table]]
    matches: int
    overdue: int


def upcoming(labels: Labels, cells: ForecastCells) -> Upcoming:
    """Overdue is judged by the project's latest result, since the site holds no build time."""
    forecasts, day = labels.analysis.dataset.forecasts, labels.day
    played, match = (
        labels.analysis.matches["outcome"].notna().to_numpy(),
        forecasts["match"].to_numpy(),
    )
    waiting = ~played[match] & ~forecasts["earlier"].to_numpy()
    overdue = day[match] < np.fmax.reduce(day[played], initial=0) - OVERDUE_DAYS
    rows = np.flatnonzero(waiting & ~overdue)
    rows = rows[np.argsort(day[match[rows]], kind="stable")]
    groups: dict[str, list[Entry]] = {}
    for entry in cells.entries(rows, np.full(len(rows), np.nan)):
        round_ = labels.round_of(entry[0])
        when = f": {round_title(round_.name)}" if math.isnan(day[entry[0]]) else ""
        groups.setdefault(round_.season.competition + when, []).append(entry)
    heads = {model: labels.model(model, linked=False) for model in labels.names}
    tables = [
        (
            "" if name == DEFAULT_COMPETITION else name,
            cells.table(f"Upcoming: {name}", entries, heads),
        )
        for name, entries in groups.items()
    ]
    return Upcoming(
        tables, len(set(match[rows].tolist())), len(set(match[waiting & overdue].tolist()))
    )


def upsets_and_calls(view: View) -> tuple[Table, Table]:
    found, labels = highlights(view.standings), view.labels
    what = "chance" if found.by_probability else "margin"
    label = "Winner's chance" if found.by_probability else "Winner's forecast margin"

    def backing(value: float, model: str | None = None, note: str = "") -> Cell:
        whose = [labels.model(model)] if model and len(view.standings.models) > 1 else []
        return Cell(
            percent(value) if found.by_probability else shown(value, "+.1f"),
            notes_of(note),
            links=tuple(whose),
        )

    upsets = Table(
        "Biggest upsets",
        [MATCH, column(label, "The mean over the models, hindsight models aside.")],
        [Row([labels.result_cell(upset.match), backing(upset.backing)]) for upset in found.upsets],
    )
    others = column(
        "Others said" if found.has_rivals else "Naive model",
        f"The {what} that they gave the winner.",
    )
    calls = Table(
        "Best calls",
        [MATCH, column(label, "As the model forecast it."), others],
        [
            Row(
                [
                    labels.result_cell(c.match),
                    backing(c.backing, c.model, "backtest" if c.is_backtest else ""),
                    backing(c.others),
                ]
            )
            for c in found.calls
        ],
    )
    return upsets, calls

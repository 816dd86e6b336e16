"""A season's rounds. All are worked out together, since a site can have tens of thousands."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from sitegen.figures.boards import (
    MATCHES,
    MODEL,
    NAIVE,
    derived_mark,
    main_metrics,
    model_head,
    naive_cells,
)
from sitegen.figures.data import Cell, Round, Row, Table, column, count, metric_column, notes_of
from sitegen.figures.findings import Findings
from sitegen.figures.matches import MOST_MODEL_COLUMNS, Entry, ForecastCells
from sitegen.figures.view import View
from sitegen.reading.sides import DRAW
from sitegen.scoring.form import round_leaders
from sitegen.scoring.intervals import FEWEST_FOR_VERDICT
from sitegen.scoring.metrics import ACCURACY
from sitegen.scoring.standings import Standings
from sitegen.wording import DASH, counted, joined, round_title

_COLUMNS_ON_PAPER = 8
_RIGHT = column("Right", "Correct picks. A toss-up is worth half.")


class Rounds:
    def __init__(self, view: View, cells: ForecastCells) -> None:
        self._view, self._cells, standings = view, cells, view.standings
        self.all = view.labels.rounds(view.scope)
        numbers = [round_.number for round_ in self.all]
        bounds = pairwise(
            [*view.sample["round_number"].searchsorted(numbers).tolist(), len(view.sample)]
        )
        self._rows = {number: slice(*ends) for number, ends in zip(numbers, bounds, strict=True)}
        self._leaders = dict(zip(numbers, round_leaders(standings), strict=True))
        self._summary, self._naive = (
            standings.summary_by("round_number"),
            standings.naive_by("round_number"),
        )
        # What is the same in every round's table of scores.
        self._metrics = [metric for metric in main_metrics(view) if metric is not ACCURACY]
        self._columns = [MODEL, MATCHES, _RIGHT, *map(metric_column, self._metrics)]
        self._models = [
            (
                model,
                model_head(view, model),
                [(m, derived_mark(view, m, model)) for m in self._metrics],
            )
            for model in standings.order
        ]

    def dates(self, round_: Round) -> str:
        return self._view.labels.dates(self._view.sample["match"][self._rows[round_.number]])

    def extent(self, round_: Round) -> str:
        return " · ".join(
            notes_of(counted(self._naive[round_.number].n, "match"), self.dates(round_))
        )

    def _right(self, round_: Round, model: str) -> str:
        picks = self._summary[round_.number, model].of(ACCURACY)
        return _out_of(picks.value, picks.n)

    def finding(self, round_: Round) -> str:
        view, leaders = self._view, self._leaders[round_.number]
        if self._naive[round_.number].n >= FEWEST_FOR_VERDICT:
            return Findings(
                Standings(view.sample.take(self._rows[round_.number])), view.names
            ).headline.text
        if not leaders:
            return "No ranked model was scored in this round."
        if len(leaders) > 1:
            return (
                f"{joined([view.names[m] for m in leaders])} were level in this round: too close "
                "to call."
            )
        ranking, name, right = (
            view.standings.ranking,
            view.names[leaders[0]],
            self._right(round_, leaders[0]),
        )
        if sum(self._summary[round_.number, model].n > 0 for model in ranking.order) > 1:
            called = f" and called {right} right" if right else ""
            return (
                f"{name} led the round on {ranking.loss.subject}{called}, but one round is too "
                "close to call."
            )
        return (
            f"{name} called {right} right."
            if right
            else f"{name} forecast this round, in which every match was drawn."
        )

    @cached_property
    def _entries(self) -> list[Entry]:
        sample = self._view.sample
        side, y = sample.side, sample["outcome"]
        verdicts = np.where(side == DRAW, np.where(y == 0.5, 1, -1), side * np.sign(y - 0.5))
        return self._cells.entries(sample.forecasts, verdicts.astype(int))

    @cached_property
    def _heads(self) -> dict[str, Cell]:
        labels, marks = self._view.labels, self._view.standings.marks
        return {
            model: labels.model(model, linked=False)._replace(
                notes=("hindsight",) if marks[model].hindsight else ()
            )
            for model in self._view.standings.order
        }

    def matches(self, round_: Round) -> Table:
        entries = self._entries[self._rows[round_.number]]
        return self._cells.table(f"Matches: {round_title(round_.name)}", entries, self._heads)

    def matches_for_paper(self, round_: Round) -> list[Table]:
        """With many models each match is a column, and a page has room for only so many."""
        entries, label = (
            self._entries[self._rows[round_.number]],
            f"Matches: {round_title(round_.name)}",
        )
        matches = list(dict.fromkeys(match for match, _, _ in entries))
        step = _COLUMNS_ON_PAPER if len(self._heads) > MOST_MODEL_COLUMNS else len(matches)
        parts = (set(matches[start : start + step]) for start in range(0, len(matches), step))
        return [
            self._cells.table(label, (e for e in entries if e[0] in part), self._heads)
            for part in parts
        ]

    def scores(self, round_: Round) -> Table:
        """Against the whole season's naive model."""
        rows = []
        for model, head, metrics in self._models:
            if (record := self._summary[round_.number, model]).n:
                figures = [
                    Cell(metric.show(record.of(metric).value) + mark) for metric, mark in metrics
                ]
                rows.append(
                    Row([head, count(record.n), Cell(self._right(round_, model) or DASH), *figures])
                )
        naive = self._naive[round_.number]
        right = Cell(_out_of(naive.of(ACCURACY).naive, naive.of(ACCURACY).n) or DASH)
        foot = Row([NAIVE, count(naive.n), right, *naive_cells(self._metrics, naive)])
        return Table("The round's scores", self._columns, rows, [foot])

    def listing(self) -> Table:
        is_contested, rows = len(self._view.standings.ranking.order) > 1, []
        for at, round_ in enumerate(self.all):
            leaders = self._leaders[round_.number]
            led = (
                self._view.labels.model(leaders[0])
                if len(leaders) == 1
                else Cell("level" if leaders else DASH)
            )
            name = Cell(
                round_title(round_.name), notes_of(self.dates(round_)), value=at, link=round_
            )
            right = Cell(self._right(round_, leaders[0]) if leaders else DASH)
            led_by = [led._replace(look="words")] if is_contested else []
            rows.append(Row([name, count(self._naive[round_.number].n), *led_by, right]))
        columns = [
            column("Round", words=True),
            MATCHES,
            *([column("Led by", words=True)] if is_contested else []),
            _RIGHT,
        ]
        return Table("Rounds", columns, rows, has_filter=True)


def _out_of(accuracy: float, picks: int) -> str:
    return f"{round(accuracy * picks, 1):g} of {picks}" if picks else ""

"""A season's rounds. All are worked out together, since a site can have tens of thousands."""

from functools import cached_property
from itertools import pairwise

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
from sitegen.figures.matches import MOST_MODEL_COLUMNS, Entry, ForecastCells
from sitegen.figures.view import View
from sitegen.scoring.intervals import FEWEST_FOR_VERDICT
from sitegen.scoring.metrics import ACCURACY
from sitegen.scoring.summary import summarise
from sitegen.wording import DASH, counted, joined, out_of, round_title

_COLUMNS_ON_PAPER = 8
_RIGHT = column("Right", "Correct picks. A toss-up is worth half.")


class Rounds:
    def __init__(self, view: View, cells: ForecastCells) -> None:
        self._view, self._cells, standings = view, cells, view.standings.with_backtests
        self.all, self._sample = view.labels.rounds(view.scope), standings.sample
        numbers = [round_.number for round_ in self.all]
        bounds = pairwise(
            [*self._sample["round_number"].searchsorted(numbers).tolist(), len(self._sample)]
        )
        self._rows = {number: slice(*ends) for number, ends in zip(numbers, bounds, strict=True)}
        # One naive model for all, so that on the same matches the lower loss has the higher skill.
        self._summary = summarise(self._sample, ["round_number", "model"], standings.common_naive)
        self._naive = standings.naive_by("round_number")
        self._leaders = {round_.number: self._leaders_of(round_) for round_ in self.all}
        # What is the same in every round's table of scores.
        self._metrics = [metric for metric in main_metrics(view) if metric is not ACCURACY]
        if (headline := view.standings.ranking.loss.headline) not in (*self._metrics, ACCURACY):
            self._metrics.insert(0, headline)
        self._columns = [MODEL, MATCHES, _RIGHT, *map(metric_column, self._metrics)]
        self._models = [
            (
                model,
                model_head(view, model),
                [(m, derived_mark(view, m, model)) for m in self._metrics],
            )
            for model in view.standings.order
        ]

    def dates(self, round_: Round) -> str:
        return self._view.labels.dates(self._sample["match"][self._rows[round_.number]])

    def extent(self, round_: Round) -> str:
        return " · ".join(
            notes_of(counted(self._naive[round_.number].n, "match"), self.dates(round_))
        )

    def _right(self, round_: Round, model: str) -> str:
        picks = self._summary[round_.number, model].of(ACCURACY)
        return out_of(picks.value, picks.n)

    def has_halves(self, round_: Round) -> bool:
        return 0.5 in self._sample["correct"][self._rows[round_.number]].tolist()

    def _leaders_of(self, round_: Round) -> tuple[list[str], int, bool]:
        """The best of the ranked models that forecast the most of it.

        Then how many of those there are, and whether any other forecast some of it.
        """
        ranking = self._view.standings.ranking
        score = ranking.loss.score
        figures = {model: self._summary[round_.number, model].of(score) for model in ranking.order}
        most = max((estimate.n for estimate in figures.values()), default=0)
        full = {m: score.badness(e.value) for m, e in figures.items() if e.n == most > 0}
        least = min(full.values(), default=0)
        are_others = any(0 < estimate.n < most for estimate in figures.values())
        return (
            [model for model, value in full.items() if value <= least + 1e-12],
            len(full),
            are_others,
        )

    def finding(self, round_: Round) -> str:
        view, (leaders, contenders, are_others) = self._view, self._leaders[round_.number]
        if not leaders:
            return "No ranked model was scored in this round."
        names, right = joined([view.names[m] for m in leaders]), self._right(round_, leaders[0])
        if contenders == 1:
            return (
                f"{names} called {right} right."
                if right
                else f"{names} forecast this round, in which every match was drawn."
            )
        on = f"on {view.standings.ranking.loss.subject}"
        on += " among those that forecast the most of it" if are_others else ""
        if len(leaders) > 1:
            return f"{names} were level in this round {on}."
        called = f", and called {right} right" if right else ""
        caveat = (
            " One round proves little." if self._naive[round_.number].n < FEWEST_FOR_VERDICT else ""
        )
        return f"{names} led the round {on}{called}.{caveat}"

    @cached_property
    def _entries(self) -> list[Entry]:
        return self._cells.entries(self._sample.forecasts, self._sample["correct"])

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
        rows, naive = [], self._naive[round_.number]
        for model, head, metrics in self._models:
            if (record := self._summary[round_.number, model]).n:
                figures = []
                for metric, mark in metrics:
                    value, n, own_naive, _, _ = record.of(metric)
                    # On only some of the round, the naive figure at the foot is not its own.
                    is_partial = metric.naive and 0 < n < naive.of(metric).n
                    notes = (f"naive {metric.show(own_naive)}",) if is_partial else ()
                    figures.append(Cell(metric.show(value) + mark, notes))
                rows.append(
                    Row([head, count(record.n), Cell(self._right(round_, model) or DASH), *figures])
                )
        right = Cell(out_of(naive.of(ACCURACY).naive, naive.of(ACCURACY).n) or DASH)
        foot = Row([NAIVE, count(naive.n), right, *naive_cells(self._metrics, naive)])
        return Table("The round's scores", self._columns, rows, [foot])

    def listing(self) -> Table:
        is_contested, rows = len(self._view.standings.ranking.order) > 1, []
        for at, round_ in enumerate(self.all):
            leaders = self._leaders[round_.number][0]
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

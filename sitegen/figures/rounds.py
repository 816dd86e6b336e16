"""A season's rounds. All are worked out together, since a site can have tens of thousands."""

from functools import cached_property
from itertools import pairwise

import numpy as np

from sitegen.arrays import sort_order
from sitegen.figures.boards import (
    MATCHES,
    MODEL,
    NAIVE,
    derived_mark,
    main_metrics,
    model_head,
    naive_cells,
    plain_heads,
)
from sitegen.figures.data import Cell, Round, Row, Table, column, count, metric_column, notes_of
from sitegen.figures.forecasts import MOST_IN_VIEW, Forecasts, Match, Matches
from sitegen.figures.view import View
from sitegen.scoring.intervals import FEWEST_FOR_VERDICT
from sitegen.scoring.metrics import ACCURACY
from sitegen.scoring.summary import summarise
from sitegen.wording import DASH, counted, joined, out_of, round_title

_RIGHT = column("Right", "Correct picks. A toss-up is worth half.")


class Rounds:
    def __init__(self, view: View, forecasts: Forecasts) -> None:
        self._view, self._forecasts, standings = view, forecasts, view.standings.with_backtests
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
        self._columns = {metric: metric_column(metric) for metric in self._metrics}
        self._heads, self._plain_heads = (
            {m: model_head(view, m) for m in view.standings.order},
            plain_heads(view),
        )
        self._marks = {
            model: [derived_mark(view, metric, model) for metric in self._metrics]
            for model in self._heads
        }
        self._orders = {round_.number: self._order(round_) for round_ in self.all}

    def _order(self, round_: Round) -> list[str]:
        """Its winner first; then the others that forecast it, by their own score there."""
        leaders, ranking = self._leaders[round_.number][0], self._view.standings.ranking
        score, keys = ranking.loss.score, {}
        for model in self._heads:
            if (record := self._summary[round_.number, model]).n:
                value, n, *_ = record.of(score)
                keys[model] = (
                    model not in leaders,
                    model not in ranking.place,
                    -n,
                    n and score.badness(value),
                )
        return sorted(keys, key=keys.__getitem__)

    def dates(self, round_: Round) -> str:
        return self._view.labels.dates(self._sample["match"][self._rows[round_.number]])

    def extent(self, round_: Round) -> str:
        return " · ".join(
            notes_of(counted(self._naive[round_.number].n, "match"), self.dates(round_))
        )

    def _right(self, round_: Round, model: str) -> str:
        picks = self._summary[round_.number, model].of(ACCURACY)
        return out_of(picks.value, picks.n)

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
    def _matches(self) -> dict[int, list[Match]]:
        """With many models, each round's are in its own order; with few, always in the same one."""
        models, rounds = self._sample.grouping("model"), self._sample.grouping("round_number")
        many, place = len(self._heads) > MOST_IN_VIEW, []
        for number in rounds.labels:
            order = {m: at for at, m in enumerate(self._orders[number] if many else self._heads)}
            place.append([order.get(model, 0) for model in models.labels])
        rows = sort_order(self._sample["match"], np.array(place)[rounds.of_row, models.of_row])
        found: dict[int, list[Match]] = {number: [] for number in rounds.labels}
        matches = self._forecasts.matches(
            self._sample.forecasts[rows], self._sample["correct"][rows], many
        )
        numbers = self._sample["round_number"][self._sample.match_starts].tolist()
        for number, match in zip(numbers, matches, strict=True):
            found[number].append(match)
        return found

    def matches(self, round_: Round) -> Matches:
        label = f"Matches: {round_title(round_.name)}"
        return Matches(label, self._matches[round_.number], self._plain_heads, self._view.on_paper)

    def scores(self, round_: Round) -> Table:
        """Against the whole season's naive model. One match has no skill worth showing."""
        rows, naive = [], self._naive[round_.number]
        shown = {m: naive.of(m).n for m in self._metrics if naive.of(m).n > m.is_skill}
        for model in self._orders[round_.number]:
            record = self._summary[round_.number, model]
            cells = [self._heads[model], count(record.n), Cell(self._right(round_, model) or DASH)]
            for metric, mark in zip(self._metrics, self._marks[model], strict=True):
                if metric in shown:
                    value, n, own_naive, _, _ = record.of(metric)
                    # On only some of the round, the naive figure at the foot is not its own.
                    is_partial = 0 < n < shown[metric] and metric.naive
                    notes = (f"naive {metric.show(own_naive)}",) if is_partial else ()
                    cells.append(Cell(metric.show(value) + mark, notes))
            rows.append(Row(cells))
        right = Cell(out_of(naive.of(ACCURACY).naive, naive.of(ACCURACY).n) or DASH)
        foot = Row([NAIVE, count(naive.n), right, *naive_cells([*shown], naive)])
        columns = [MODEL, MATCHES, _RIGHT, *(self._columns[metric] for metric in shown)]
        return Table("The round's scores", columns, rows, [foot])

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

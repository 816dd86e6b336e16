"""A season's rounds: who led each, its matches, and its table of scores."""

from collections.abc import Mapping
from functools import cached_property
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from sitegen.basics.arrays import run_starts, sort_order, where
from sitegen.basics.wording import DASH, counted, joined, out_of, round_title, shown, spoken_range
from sitegen.figures.boards import (
    MATCHES,
    MODEL,
    NAIVE,
    derived_mark,
    main_metrics,
    model_head,
    naive_cell,
    plain_heads,
)
from sitegen.figures.data import (
    Cell,
    Part,
    Round,
    Table,
    column,
    count,
    metric_column,
    notes_of,
    plain,
    table_of_parts,
)
from sitegen.figures.forecasts import MOST_IN_VIEW, Forecasts, Match, Matches
from sitegen.figures.palette import GREY, SPARE
from sitegen.figures.view import View
from sitegen.scoring.intervals import FEWEST_FOR_VERDICT
from sitegen.scoring.summary import Estimate, Record, summarise
from sitegen.targets.measures import Metric
from sitegen.targets.pick import ACCURACY, PICK

_RIGHT = column("Right", "Correct picks. A toss-up is worth half.")
_LED_BY = column(
    "Led by",
    "The best of the ranked models that forecast the most of the round. It is unopposed if no "
    "other forecast as many matches.",
    words=True,
)


def _right(picks: Estimate) -> str:
    return out_of(picks.value, picks.n) if picks.n else ""


def _with_first_coloured(match: Match, model: str) -> Match:
    first, *rest = match.calls
    coloured = first._replace(swatch=SPARE) if first.model == model else first
    return match._replace(calls=[coloured, *rest])


class _Played(NamedTuple):
    """How one round went."""

    records: dict[str, Record]  # of those that took part: its leaders first, then by their scores
    naive: Record  # on all of its matches
    leaders: list[str]  # the best of the ranked models that forecast the most of it
    contenders: int  # how many of those there are
    are_others: bool  # whether any other ranked model forecast some of it
    dates: str

    @property
    def right(self) -> str:
        """The picks of its first leader."""
        return _right(self.records[self.leaders[0]].of(ACCURACY))


class Rounds:
    def __init__(self, view: View, forecasts: Forecasts) -> None:
        self._view, self._forecasts, standings = view, forecasts, view.standings.with_backtests()
        self.all, self._sample = view.labels.rounds(view.scope), standings.sample
        self._metrics, score = _round_metrics(view), view.standings.ranking.loss.score
        # One naive model for all, so that on the same matches the lower loss has the higher skill.
        by, needed = ["round_number", "model"], [*self._metrics, ACCURACY, score]
        summary = self._summary = summarise(
            self._sample, by, standings.common_naive, metrics=needed
        )
        naive = self._naive = standings.naive_by("round_number", metrics=needed)
        days = view.labels.day[self._sample["match"]]
        starts = where(run_starts(self._sample["round_number"]))
        first_days, last_days = (end.reduceat(days, starts).tolist() for end in (np.fmin, np.fmax))
        self._played = {
            round_.number: self._judge(
                {model: summary[round_.number, model] for model in view.standings.order},
                naive[round_.number],
                spoken_range(first_day, last_day),
            )
            for round_, first_day, last_day in zip(self.all, first_days, last_days, strict=True)
        }

    def _judge(self, records: Mapping[str, Record], naive: Record, dates: str) -> _Played:
        """Orders a round's models. `records` are in the season's order, which settles ties."""
        ranking = self._view.standings.ranking
        metric, n, badness = ranking.loss.score, {}, {}
        for model, record in records.items():
            if record.n:
                score = record.of(metric)
                n[model], badness[model] = score.n, metric.badness(score.value) if score.n else 0
        ranked = [model for model in n if n[model] and model in ranking.place]
        most = max((n[model] for model in ranked), default=0)
        contenders = [model for model in ranked if n[model] == most]
        least = min((badness[model] for model in contenders), default=0)
        leaders = [model for model in contenders if badness[model] <= least + 1e-12]
        rest = sorted(n, key=lambda m: (m not in ranking.place, -n[m], badness[m]))
        return _Played(
            records={model: records[model] for model in (*leaders, *rest)},
            naive=naive,
            leaders=leaders,
            contenders=len(contenders),
            are_others=len(ranked) > len(contenders),
            dates=dates,
        )

    def extent(self, round_: Round) -> str:
        played = self._played[round_.number]
        return " · ".join(notes_of(counted(played.naive.n, "match"), played.dates))

    def finding(self, round_: Round) -> str:
        view, played = self._view, self._played[round_.number]
        if not played.leaders:
            return "No ranked model was scored in this round."
        names = joined([view.names[model] for model in played.leaders])
        if played.contenders == 1 and played.right:
            return f"{names} called {played.right} right."
        if played.contenders == 1:
            had_picks = PICK in view.standings.targets
            return f"{names} forecast this round{', in which every match was drawn' * had_picks}."
        on = f"on {view.standings.ranking.loss.subject}"
        on += " among those that forecast the most of it" if played.are_others else ""
        if len(played.leaders) > 1:
            return f"{names} were level in this round {on}."
        called = f", and called {played.right} right" if played.right else ""
        is_small = played.naive.n < FEWEST_FOR_VERDICT
        return f"{names} led the round {on}{called}.{' One round proves little.' * is_small}"

    @cached_property
    def _matches(self) -> dict[int, list[Match]]:
        """Each round's matches. Many models are in the round's order, and a few in the season's."""
        sample, season_order = self._sample, self._view.standings.order
        rounds, models = sample.grouping("round_number"), sample.grouping("model")
        seat = {model: at for at, model in enumerate(models.labels)}
        place = np.zeros((len(self.all), len(seat)), dtype=int)
        for own, played in zip(place, self._played.values(), strict=True):
            order = played.records if len(seat) > MOST_IN_VIEW else season_order
            own[[seat[model] for model in order]] = range(len(order))
        rows = sort_order(sample["match"], place[rounds.of_row, models.of_row])
        heads = plain_heads(self._view)
        each = iter(self._forecasts.scored(sample.take(rows), heads))
        return {number: [*islice(each, one.naive.n)] for number, one in self._played.items()}

    def _grey_winner(self, played: _Played) -> str | None:
        """A sole leader with no colour. On the round's own page it has one, as leaders do."""
        is_grey = len(played.leaders) == 1 and self._view.labels.slots[played.leaders[0]] == GREY
        return played.leaders[0] if is_grey else None

    def matches(self, round_: Round, on_own_page: bool = False) -> Matches:
        own = self._matches[round_.number]
        if on_own_page and (winner := self._grey_winner(self._played[round_.number])):
            own = [_with_first_coloured(match, self._view.names[winner]) for match in own]
        return Matches(f"Matches: {round_title(round_.name)}", own, self._view.on_paper)

    @cached_property
    def _heads(self) -> dict[str, Cell]:
        return {model: model_head(self._view, model) for model in self._view.standings.main_order}

    def scores(self, round_: Round) -> Table:
        """The round's figures for each model, against the whole season's naive model."""
        played = self._played[round_.number]
        naive, listed = played.naive, self._heads
        records = {model: record for model, record in played.records.items() if model in listed}
        heads = [self._heads[model] for model in records]
        if self._grey_winner(played):
            heads[0] = heads[0]._replace(swatch=SPARE)
        parts = [Part(MODEL, heads, NAIVE)]
        if any(record.n < naive.n for record in records.values()):
            parts.append(Part(MATCHES, [count(one.n) for one in records.values()], count(naive.n)))
        for metric, cells in self._cells.items():
            whole, own = naive.of(metric), [cells[record.at] for record in records.values()]
            if metric is ACCURACY:
                parts.append(Part(_RIGHT, own, plain(out_of(whole.naive, whole.n))))
            elif whole.n > (1 if metric.is_skill else 0):  # one match has no skill worth showing
                parts.append(Part(metric_column(metric), own, naive_cell(metric, whole.naive)))
        return table_of_parts("The round's scores", parts)

    @cached_property
    def _cells(self) -> dict[Metric, list[Cell]]:
        """For each column of figures, a cell for every record of the season's summary."""
        found = {metric: self._figures(metric) for metric in self._metrics}
        if PICK not in self._view.standings.targets:
            return found
        return {ACCURACY: [plain(_right(one)) for one in self._summary.estimates(ACCURACY)]} | found

    def _figures(self, metric: Metric) -> list[Cell]:
        marks = [derived_mark(self._view, metric, str(m)) for m in self._summary.labels[1]]
        each, cells = product(self._naive.estimates(metric), marks), []
        for own, (whole, mark) in zip(self._summary.estimates(metric), each, strict=True):
            text = shown(own.value, metric.spec) + mark
            # On only some of the round, the naive figure at the foot is not its own.
            is_partial = metric.naive and 0 < own.n < whole.n
            cells.append(
                Cell(text, (f"naive {metric.show(own.naive)}",)) if is_partial else plain(text)
            )
        return cells

    def _led_by(self, played: _Played) -> Cell:
        if len(played.leaders) != 1:
            return Cell("level" if played.leaders else DASH, look="words")
        notes = ("unopposed",) if played.contenders == 1 else ()
        return self._view.labels.model(played.leaders[0])._replace(look="words", notes=notes)

    def listing(self) -> Table:
        """A row for each round, which leads to its page."""
        standings, every = self._view.standings, self._played.values()
        names = [
            Cell(round_title(round_.name), notes_of(played.dates), value=at, link=round_)
            for at, (round_, played) in enumerate(zip(self.all, every, strict=True))
        ]
        parts = [
            Part(column("Round", words=True), names),
            Part(MATCHES, [count(played.naive.n) for played in every]),
        ]
        if len(standings.ranking.order) > 1:
            parts.append(Part(_LED_BY, [self._led_by(played) for played in every]))
        if PICK in standings.targets:
            parts.append(Part(_RIGHT, [Cell(one.right if one.leaders else DASH) for one in every]))
        return table_of_parts("Rounds", parts)._replace(has_filter=True)


def _round_metrics(view: View) -> list[Metric]:
    """The naive model's RMSE stands under the models', so a round needs no second skill."""
    chosen, headline = view.analysis.settings.leaderboard, view.standings.ranking.loss.headline
    metrics = [metric for metric in main_metrics(view) if chosen or metric.is_charted]
    metrics = metrics if headline in metrics else [headline, *metrics]
    return [metric for metric in metrics if metric is not ACCURACY]

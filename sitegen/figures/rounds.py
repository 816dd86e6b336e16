"""A season's rounds. All are worked out together, since a site can have tens of thousands."""

from functools import cached_property
from itertools import accumulate, compress, pairwise, repeat, starmap
from operator import add
from typing import NamedTuple

import numpy as np

from sitegen.basics.arrays import Array, or_zero, records, sort_order, where
from sitegen.basics.wording import DASH, counted, joined, out_of, round_title, spoken_range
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
from sitegen.figures.data import (
    Cell,
    Column,
    Round,
    Row,
    Table,
    column,
    count,
    metric_column,
    notes_of,
    plain_cells,
)
from sitegen.figures.forecasts import MOST_IN_VIEW, Forecasts, Match, Matches
from sitegen.figures.palette import GREY, SPARE
from sitegen.figures.view import View
from sitegen.scoring.intervals import FEWEST_FOR_VERDICT
from sitegen.scoring.metrics import ACCURACY
from sitegen.scoring.summary import summarise

_RIGHT = column("Right", "Correct picks. A toss-up is worth half.")
_LED_BY = column(
    "Led by",
    "The best of the ranked models that forecast the most of the round. It is unopposed if no "
    "other forecast as many matches.",
    words=True,
)


def _rights(accuracy: Array, picks: Array) -> list[str]:
    return [*map(out_of, or_zero(accuracy).tolist(), picks.tolist(), strict=True)]


def _with_first_coloured(match: Match, model: str) -> Match:
    first, *rest = match.calls
    coloured = first._replace(swatch=SPARE) if first.model == model else first
    return match._replace(calls=[coloured, *rest])


class _Played(NamedTuple):
    """One round. A model is known by its place in the season's `models`."""

    at: int
    rows: slice
    order: list[int]  # its winner first; then the others that forecast it, by their own score
    leaders: list[int]  # the best of the ranked models that forecast the most of it
    contenders: int  # how many of those there are
    are_others: bool  # whether any other ranked model forecast some of it


class Rounds:
    def __init__(self, view: View, forecasts: Forecasts) -> None:
        self._view, self._forecasts, standings = view, forecasts, view.standings.with_backtests
        self.all, self._sample = view.labels.rounds(view.scope), standings.sample
        self._models, loss = standings.models, view.standings.ranking.loss
        # The naive model's RMSE stands under the models', so a round needs no second skill.
        chosen = view.analysis.settings.leaderboard
        usual = (metric for metric in main_metrics(view) if chosen or metric.is_charted)
        self._metrics = [metric for metric in usual if metric is not ACCURACY]
        if loss.headline not in (*self._metrics, ACCURACY):
            self._metrics.insert(0, loss.headline)
        # One naive model for all, so that on the same matches the lower loss has the higher skill.
        by, needed = ["round_number", "model"], {*self._metrics, ACCURACY, loss.score}
        self._summary = summarise(self._sample, by, standings.common_naive, metrics=needed)
        self._naive = standings.naive_by("round_number", metrics=needed)
        self._rights = _rights(*self._summary.arrays(ACCURACY)[:2])
        self._played = dict(zip((round_.number for round_ in self.all), self._rank(), strict=True))

    def _rank(self) -> list[_Played]:
        standings, shape = self._view.standings, (len(self.all), len(self._models))
        score = standings.ranking.loss.score
        is_ranked = np.isin(self._models, standings.ranking.order)
        value, n = (part.reshape(shape) for part in self._summary.arrays(score)[:2])
        badness = or_zero(-value if score.better == "higher" else value)
        is_full = is_ranked & (n > 0) & (n == (n * is_ranked).max(axis=1, keepdims=True))
        least = np.where(is_full, badness, np.inf).min(axis=1, keepdims=True)
        leads = is_full & (badness <= least + 1e-12)
        took_part = np.reshape(self._summary.sizes, shape) > 0
        keys = ~took_part, ~leads, ~is_ranked, -n, badness * ~leads, self._season_places
        order = sort_order(*np.broadcast_arrays(*keys)).tolist()
        numbers = [round_.number for round_ in self.all]
        bounds = [*self._sample["round_number"].searchsorted(numbers).tolist(), len(self._sample)]
        return records(
            _Played,
            range(len(order)),
            starmap(slice, pairwise(bounds)),
            *(
                [own[:count] for own, count in zip(order, among.sum(axis=1).tolist(), strict=True)]
                for among in (took_part, leads)
            ),
            is_full.sum(axis=1),
            (is_ranked & (n > 0) & ~is_full).any(axis=1),
        )

    @cached_property
    def _season_places(self) -> list[int]:
        place = {model: at for at, model in enumerate(self._view.standings.order)}
        return [place[model] for model in self._models]

    @cached_property
    def _dates(self) -> list[str]:
        days = self._view.labels.day[self._sample["match"]]
        starts = [played.rows.start for played in self._played.values()]
        ends = (end.reduceat(days, starts).tolist() for end in (np.fmin, np.fmax))
        return [*map(spoken_range, *ends, strict=True)]

    def extent(self, round_: Round) -> str:
        at = self._played[round_.number].at
        return " · ".join(notes_of(counted(self._naive.sizes[at], "match"), self._dates[at]))

    def _right(self, played: _Played) -> str:
        """The picks of its first leader."""
        return self._rights[played.at * len(self._models) + played.leaders[0]]

    def finding(self, round_: Round) -> str:
        view, played = self._view, self._played[round_.number]
        if not played.leaders:
            return "No ranked model was scored in this round."
        names = joined([view.names[self._models[model]] for model in played.leaders])
        right = self._right(played)
        if played.contenders == 1:
            return (
                f"{names} called {right} right."
                if right
                else f"{names} forecast this round, in which every match was drawn."
            )
        on = f"on {view.standings.ranking.loss.subject}"
        on += " among those that forecast the most of it" if played.are_others else ""
        if len(played.leaders) > 1:
            return f"{names} were level in this round {on}."
        called = f", and called {right} right" if right else ""
        is_small = self._naive.sizes[played.at] < FEWEST_FOR_VERDICT
        return f"{names} led the round {on}{called}.{' One round proves little.' * is_small}"

    @cached_property
    def _matches(self) -> list[list[Match]]:
        """With many models, each round's are in its own order; with few, always in the same one."""
        sample, place = self._sample, np.tile(self._season_places, (len(self.all), 1))
        for played in self._played.values() if len(self._models) > MOST_IN_VIEW else ():
            place[played.at, played.order] = np.arange(len(played.order))
        rounds, models = (sample.grouping(name).of_row for name in ("round_number", "model"))
        rows = sort_order(sample["match"], place[rounds, models])
        heads = plain_heads(self._view)
        matches = self._forecasts.matches(sample.forecasts[rows], heads, sample["correct"][rows])
        return [matches[a:b] for a, b in pairwise(accumulate(self._naive.sizes, initial=0))]

    def _grey_winner(self, played: _Played) -> str | None:
        """Its name. On the round's own page it has a colour, as the season's leaders do."""
        winner, labels = self._models[played.order[0]], self._view.labels
        is_grey = len(played.leaders) == 1 and labels.slots[winner] == GREY
        return labels.names[winner] if is_grey else None

    def matches(self, round_: Round, on_own_page: bool = False) -> Matches:
        played = self._played[round_.number]
        own = self._matches[played.at]
        if on_own_page and (winner := self._grey_winner(played)):
            own = [_with_first_coloured(match, winner) for match in own]
        return Matches(f"Matches: {round_title(round_.name)}", own, self._view.on_paper)

    @cached_property
    def _scores(self) -> tuple[list[tuple[Cell, ...]], list[tuple[Cell, ...]]]:
        """Every cell that a table of scores may have: for each round and model, and the foot."""
        view, naive, models = self._view, self._naive, self._models
        heads = [model_head(view, model) for model in models] * len(self.all)
        cells = [heads, [*map(count, self._summary.sizes)], plain_cells(self._rights)]
        _, picks, accuracy, *_ = naive.arrays(ACCURACY)
        foot = [[NAIVE] * len(self.all), [*map(count, naive.sizes)]]
        foot.append(plain_cells(_rights(accuracy, picks)))
        for metric in self._metrics:
            value, n, own_naive, *_ = self._summary.arrays(metric)
            _, every, usual, *_ = naive.arrays(metric)
            marks = [derived_mark(view, metric, model) for model in models] * len(self.all)
            texts = metric.show_each(value)
            texts = [*map(add, texts, marks, strict=True)] if any(marks) else texts
            cells.append(plain_cells(texts))
            # On only some of the round, the naive figure at the foot is not its own.
            partial = where((n > 0) & (n < every.repeat(len(models))) & bool(metric.naive))
            for at, figure in zip(partial, metric.show_each(own_naive[partial]), strict=True):
                cells[-1][at] = Cell(texts[at], (f"naive {figure}",))
            foot.append(naive_cells(metric, usual))
        return [*zip(*cells, strict=True)], [*zip(*foot, strict=True)]

    @cached_property
    def _columns(self) -> tuple[tuple[Column, ...], list[list[bool]]]:
        """And which of them each round has. One match has no skill worth showing."""
        has = [self._naive.arrays(metric)[1] > metric.is_skill for metric in self._metrics]
        sizes = np.reshape(self._summary.sizes, (len(self.all), -1)).T
        counts_differ = ((sizes > 0) & (sizes < self._naive.sizes)).any(axis=0)
        always = np.ones(len(self.all), dtype=bool)
        columns = MODEL, MATCHES, _RIGHT, *map(metric_column, self._metrics)
        return columns, np.vstack([always, counts_differ, always, *has]).T.tolist()

    def scores(self, round_: Round) -> Table:
        """Against the whole season's naive model."""
        played = self._played[round_.number]
        cells, foot = self._scores
        columns, has = self._columns
        first = played.at * len(self._models)
        lines = [*(cells[first + model] for model in played.order), foot[played.at]]
        if self._grey_winner(played):
            lines[0] = lines[0][0]._replace(swatch=SPARE), *lines[0][1:]
        if not all(shown := has[played.at]):
            lines = [tuple(compress(line, shown)) for line in lines]
            columns = tuple(compress(columns, shown))
        rows = records(Row, lines, repeat(""))
        return Table("The round's scores", columns, rows[:-1], rows[-1:])

    def listing(self) -> Table:
        is_contested, rows = len(self._view.standings.ranking.order) > 1, []
        labels = [self._view.labels.model(model)._replace(look="words") for model in self._models]
        unopposed = [label._replace(notes=("unopposed",)) for label in labels]
        for at, (round_, played) in enumerate(zip(self.all, self._played.values(), strict=True)):
            led = Cell("level" if played.leaders else DASH, look="words")
            if len(played.leaders) == 1:
                led = (labels if played.contenders > 1 else unopposed)[played.leaders[0]]
            name = Cell(round_title(round_.name), notes_of(self._dates[at]), value=at, link=round_)
            right = Cell(self._right(played) if played.leaders else DASH)
            rows.append(Row([name, count(self._naive.sizes[at]), *[led] * is_contested, right]))
        columns = [column("Round", words=True), MATCHES, *[_LED_BY] * is_contested, _RIGHT]
        return Table("Rounds", columns, rows, has_filter=True)

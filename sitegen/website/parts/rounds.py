"""A season's rounds. All are worked out together, since a site can have tens of thousands."""

from functools import cached_property
from itertools import pairwise

import numpy as np
from markupsafe import Markup

from sitegen.arrays import ratio, run_starts, where
from sitegen.problems import counted
from sitegen.reading.sides import DRAW
from sitegen.reporting.findings import Findings, joined
from sitegen.scoring.intervals import FEWEST_FOR_VERDICT
from sitegen.scoring.periods import by_round
from sitegen.scoring.standings import Standings
from sitegen.website.html import (
    cell,
    column,
    count,
    head,
    link,
    metric_column,
    row,
    small,
    table,
    text,
    words,
)
from sitegen.website.parts.boards import (
    MATCHES,
    MODEL,
    NAIVE,
    derived_mark,
    main_metrics,
    model_head,
    naive_cells,
)
from sitegen.website.parts.match_tables import MOST_MODEL_COLUMNS, Forecasts
from sitegen.website.site import View

_COLUMNS_ON_PAPER = 8


class Rounds:
    """Methods take a round's position in `all`."""

    def __init__(self, view: View, forecasts: Forecasts) -> None:
        self._view, self._forecasts = view, forecasts
        self.all = list(view.site.rounds(view.scope).values())
        standings = view.standings
        self._of_row = by_round(view.analysis, standings).of_row
        self._rows = [
            slice(*ends)
            for ends in pairwise(
                np.searchsorted(self._of_row, np.arange(len(self.all) + 1)).tolist()
            )
        ]
        summary = standings.by_group(self._of_row, len(self.all))
        self._summary = {name: values.tolist() for name, values in summary.items()}
        self._naive = standings.naive_by_group(self._of_row, len(self.all))
        self._sizes: list[int] = self._naive["n"].tolist()

    def position(self, number: int) -> int:
        return [round_.number for round_ in self.all].index(number)

    def dates(self, at: int) -> str:
        return self._view.site.dates(self._view.standings.scores.match[self._rows[at]])

    def size(self, at: int) -> str:
        return counted(self._sizes[at], "match")

    @cached_property
    def _leaders(self) -> list[list[int]]:
        """Of the season's ranked models with half the round, the least loss beside the others'."""
        standings = self._view.standings
        scores, ranking = standings.scores, standings.ranking
        loss = getattr(scores, ranking.loss.field)
        rows = np.flatnonzero(~np.isnan(loss) & np.isin(standings.model, ranking.order))
        match = np.cumsum(run_starts(scores.match[rows])) - 1
        field = (np.bincount(match, loss[rows]) / np.bincount(match))[match]
        n, own, usual = (
            np.bincount(
                self._of_row[rows] * standings.size + standings.model[rows],
                weights,
                len(self.all) * standings.size,
            ).reshape(-1, standings.size)
            for weights in (None, loss[rows], field)
        )
        eligible = (n > 0) & (n >= n.max(axis=1, keepdims=True) / 2)
        relative = np.where(eligible, np.nan_to_num(ratio(own, usual), nan=1), np.inf)
        leading = eligible & (relative <= relative.min(axis=1, keepdims=True) + 1e-12)
        return [where(line) for line in leading]

    def _right(self, at: int, model: int) -> str:
        picks = self._summary["n_pick"][at][model]
        return _out_of(self._summary["accuracy"][at][model], picks)

    def finding(self, at: int) -> str:
        view, leaders = self._view, self._leaders[at]
        if self._sizes[at] >= FEWEST_FOR_VERDICT:
            return Findings(
                Standings(view.standings.scores.take(self._rows[at])), view.analysis.model_names
            ).headline
        if not leaders:
            return "No ranked model was scored in this round."
        if len(leaders) > 1:
            return (
                f"{joined([view.names[model] for model in leaders])} were level in this round: "
                "too close to call."
            )
        name, right = view.names[leaders[0]], self._right(at, leaders[0])
        if sum(self._summary["n"][at][model] > 0 for model in view.standings.ranking.order) == 1:
            return (
                f"{name} called {right} right."
                if right
                else f"{name} forecast this round, in which every match was drawn."
            )
        called = f" and called {right} right" if right else ""
        return (
            f"{name} led the round on {view.standings.ranking.loss.subject}{called}, but one "
            "round is too close to call."
        )

    @cached_property
    def _entries(self) -> list[tuple[int, int, str]]:
        standings = self._view.standings
        scores = standings.scores
        decided = scores.side * np.sign(scores.y - 0.5)
        verdicts = np.where(scores.side == DRAW, np.where(scores.y == 0.5, 1, -1), decided)
        cells = self._forecasts.cells(scores.forecast, verdicts.astype(int))
        return list(zip(scores.match.tolist(), standings.model.tolist(), cells, strict=True))

    @cached_property
    def _labels(self) -> dict[int, str]:
        view = self._view
        hindsight = view.summary["n_hindsight"]
        return {
            model: view.site.model_label(view.codes[model], None)
            + small("hindsight" if hindsight[model] else "")
            for model in view.standings.order
        }

    def matches(self, at: int) -> Markup:
        return self._forecasts.table(
            f"Matches: {self.all[at].title}", iter(self._entries[self._rows[at]]), self._labels
        )

    def matches_for_paper(self, at: int) -> list[Markup]:
        """With many models each match is a column, and a page has room for only so many."""
        entries = self._entries[self._rows[at]]
        matches = list(dict.fromkeys(match for match, _, _ in entries))
        step = _COLUMNS_ON_PAPER if len(self._labels) > MOST_MODEL_COLUMNS else len(matches)
        parts = (set(matches[start : start + step]) for start in range(0, len(matches), step))
        return [
            self._forecasts.table(
                f"Matches: {self.all[at].title}",
                (entry for entry in entries if entry[0] in part),
                self._labels,
            )
            for part in parts
        ]

    @cached_property
    def _board(self) -> "_Board":
        return _Board(self._view)

    def scores(self, at: int) -> Markup:
        """Against the whole season's naive model."""
        board, summary = self._board, self._summary
        rows = [
            row(
                [
                    name,
                    count(summary["n"][at][model]),
                    cell(self._right(at, model) or "–"),
                    *[
                        f"<td>{metric.show(summary[metric.key][at][model])}{mark}</td>"
                        for metric, mark in zip(board.metrics, marks, strict=True)
                    ],
                ]
            )
            for model, name, marks in board.models
            if summary["n"][at][model]
        ]
        right = _out_of(float(self._naive["naive_accuracy"][at]), int(self._naive["n_pick"][at]))
        foot = row(
            [
                NAIVE,
                count(self._sizes[at]),
                cell(right or "–"),
                *naive_cells(board.metrics, self._naive, at),
            ]
        )
        return table("The round's scores", board.columns, rows, foot)

    def listing(self) -> Markup:
        view = self._view
        several = len(view.standings.ranking.order) > 1
        rows = [
            row(
                [
                    head(
                        link(f"{view.root}{round_.path}", round_.title)
                        + small(text(self.dates(at))),
                        at,
                    ),
                    count(self._sizes[at]),
                    *(
                        [
                            words(
                                view.labels[leaders[0]]
                                if len(leaders) == 1
                                else "level"
                                if leaders
                                else "–"
                            )
                        ]
                        if several
                        else []
                    ),
                    cell(self._right(at, leaders[0]) if leaders else "–"),
                ]
            )
            for at, (round_, leaders) in enumerate(zip(self.all, self._leaders, strict=True))
        ]
        columns = [
            column("Round", words=True),
            MATCHES,
            *([column("Led by", words=True)] if several else []),
            _RIGHT,
        ]
        return table("Rounds", columns, rows, filtered=True)


_RIGHT = column("Right", "Correct picks. A toss-up is worth half.")


class _Board:
    """What is the same in every round's table of scores."""

    def __init__(self, view: View) -> None:
        self.metrics = [metric for metric in main_metrics(view) if metric.key != "accuracy"]
        self.columns = [MODEL, MATCHES, _RIGHT, *map(metric_column, self.metrics)]
        self.models = [
            (
                model,
                model_head(view, model),
                [derived_mark(view, metric, model) for metric in self.metrics],
            )
            for model in view.standings.order
        ]


def _out_of(accuracy: float, picks: int) -> str:
    return f"{round(accuracy * picks, 1):g} of {picks}" if picks else ""

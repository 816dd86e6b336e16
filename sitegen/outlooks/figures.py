"""What is shown of each question: its finding, its tables and its charts."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import pandas as pd

from sitegen.basics.wording import DASH, counted, percent, shown, shown_interval, spoken
from sitegen.figures.boards import MODEL, gap_in_words
from sitegen.figures.chart import Chart
from sitegen.figures.data import Cell, Outlook, Row, Table, column, count, notes_of
from sitegen.figures.view import Labels
from sitegen.outlooks import charts
from sitegen.outlooks.scoring import Comparison, Outlooks
from sitegen.scoring.intervals import FEWEST_FOR_INTERVAL
from sitegen.targets.winner import WINNER

FORMATS = {
    "n_entrants": ",",
    "brier_skill": WINNER.skill.spec,
    **dict.fromkeys(("brier", "naive_brier", "brier_first"), WINNER.brier.spec),
}
_MOST_MODELS = 8  # in a chart, or compared with the leader
_MOST_SEASONS = 6
_MOST_ENTRANTS = 100
_MOST_SURPRISES = 10
_MOST_ROWS = 400
_OF_FIGURES = [
    column("Brier skill", WINNER.skill.explanation),
    column("Entrants", "Each entrant in each season weighs 1, however often it was forecast."),
    column("Brier score", WINNER.brier.explanation),
    column("Naive", "The Brier score of giving each entrant the share to whom it happened."),
    column("First forecasts", "The Brier score of each entrant's first forecast."),
]


class Season(NamedTuple):
    """One contest: the chart of each model's chances and, while it is open, the latest ones."""

    title: str
    charts: list[Chart]
    latest: Table


def _figure_cells(row: Any) -> list[Cell]:
    spec = FORMATS["brier_skill"]
    interval = shown_interval(row.brier_skill_low, row.brier_skill_high, spec, WINNER.skill.widest)
    scores = (getattr(row, name) for name in ("brier", "naive_brier", "brier_first"))
    return [
        Cell(shown(row.brier_skill, spec), notes_of(interval), value=row.brier_skill),
        count(row.n_entrants),
        *(Cell(shown(score, FORMATS["brier"])) for score in scores),
    ]


def season_title(row: Any) -> str:
    return f"{row.competition} {row.season}".strip()


class Question:
    """The outlooks on one question."""

    def __init__(self, key: str, outlooks: Outlooks, labels: Labels) -> None:
        self.key, self.outlooks, self._labels = key, outlooks, labels
        self.name = key.replace("_", " ")
        self.title = self.name[:1].upper() + self.name[1:]

    @cached_property
    def figures(self) -> pd.DataFrame:
        """A row for each model that is scored: the leader, and then the others by their skill."""
        found = self.outlooks.figures().sort_values("brier_skill", ascending=False, kind="stable")
        leader, *rivals = [*found["model"][:_MOST_MODELS]] or [None]
        for rival in rivals:
            if self.outlooks.compared(rival, str(leader)).gap < 0:
                leader = rival
        return found.sort_values("model", key=lambda model: model != leader, kind="stable")

    @cached_property
    def _models(self) -> list[str]:
        """Every model, the best first."""
        every = self.outlooks.forecasts["model"].drop_duplicates().sort_values()
        return list(dict.fromkeys([*self.figures["model"], *every]))

    @cached_property
    def _against_leader(self) -> dict[str, Comparison]:
        leader, *rivals = [*self.figures["model"][:_MOST_MODELS]] or [""]
        return {rival: self.outlooks.compared(rival, leader) for rival in rivals}

    def _model(self, model: str) -> Cell:
        return self._labels.model(model, linked=False)

    @cached_property
    def finding(self) -> str:
        names = self._labels.names
        if self.figures.empty:
            return self._finding_while_unscored()
        best: Any = next(self.figures.itertuples())
        extent = f"{counted(best.n_entrants, 'entrant')} in {counted(best.n_seasons, 'season')}"
        if math.isnan(best.brier_skill):
            return f"On “{self.name}”, all {extent} ended alike, so there is no skill to measure."
        skill = shown(best.brier_skill, FORMATS["brier_skill"])
        leads = "leads, with" if any(c.entrants for c in self._against_leader.values()) else "has"
        return (
            f"On “{self.name}”, {names[best.model]} {leads} a Brier skill of {skill} over {extent}."
        )

    def _finding_while_unscored(self) -> str:
        forecasts = self.outlooks.forecasts
        if not forecasts["is_open"].any():
            return (
                f"Every forecast of “{self.name}” was made once it was settled, so none is scored."
            )
        newest = forecasts[forecasts["contest"] == forecasts["contest"][forecasts["is_open"]].max()]
        latest = newest.drop_duplicates(["entrant", "model"], keep="last")
        top: Any = next(latest.nlargest(1, "chance").itertuples())
        return (
            f"“{self.title}” is still open, and so is not scored. The highest chance is "
            f"{percent(top.chance)}, which {self._labels.names[top.model]} gives {top.team}."
        )

    @property
    def detail(self) -> str:
        """How far the finding can be trusted."""
        if self.figures.empty:
            return ""
        best: Any = next(self.figures.itertuples())
        if best.n_seasons < FEWEST_FOR_INTERVAL:
            return (
                f"That could be luck. A season's entrants stand or fall together, so it takes "
                f"{FEWEST_FOR_INTERVAL} seasons to say more."
            )
        if math.isnan(best.brier_skill):
            return ""
        interval = shown_interval(best.brier_skill_low, best.brier_skill_high, "+.3f")
        verdict = (
            "It beats the naive forecast by more than luck can explain"
            if best.brier_skill_low > 0
            else "It trails the naive forecast by more than luck can explain"
            if best.brier_skill_high < 0
            else "Its gap to the naive forecast could be luck"
        )
        return f"{verdict}: from one season to another, its skill's 95% interval is {interval}."

    @property
    def board(self) -> Table:
        rows = [Row([self._model(r.model), *_figure_cells(r)]) for r in _rows(self.figures)]
        return Table(f"{self.title}, by model", [MODEL, *_OF_FIGURES], rows)

    @property
    def comparisons(self) -> Table:
        rows = []
        for rival, found in self._against_leader.items():
            gap = Cell(gap_in_words(found.gap), value=found.gap) if found.entrants else Cell(DASH)
            verdict = Cell(_how_sure(found), look="words")
            rows.append(Row([self._model(rival), gap, count(found.entrants), verdict]))
        leader = self._labels.names[self._models[0]]
        columns = [
            MODEL,
            column(f"Against {leader}", "Its Brier score, on shared entrants and dates."),
            column("Shared entrants"),
            column("How sure", words=True),
        ]
        return Table("On shared entrants and dates", columns, rows)

    @property
    def by_season(self) -> Table:
        found = self.outlooks.figures(["season", "competition"])[::-1]
        has_several = len(self.figures) > 1
        rows = [
            Row([Cell(season_title(r)), *[self._model(r.model)] * has_several, *_figure_cells(r)])
            for r in _rows(found[:_MOST_ROWS] if len(found) > len(self.figures) else found[:0])
        ]
        columns = [column("Season", words=True), *[MODEL] * has_several, *_OF_FIGURES]
        cut = f" (the latest {_MOST_ROWS} rows)" * (len(found) > _MOST_ROWS)
        return Table(f"By season{cut}", columns, rows, has_filter=True)

    @property
    def surprises(self) -> Table:
        """The entrants with the worst forecasts, each by the one that was furthest out."""
        worst = self.outlooks.scored.sort_values("brier", ascending=False, kind="stable")
        worst = worst[worst["brier"] > 0.25].drop_duplicates("entrant")[:_MOST_SURPRISES]
        has_several = len(self.figures) > 1
        rows = []
        for row in _rows(worst):
            given = notes_of(self._labels.names[row.model] * has_several, spoken(row.day))
            cells = [
                Cell(row.team, (season_title(row),)),
                Cell(percent(row.chance), given, value=row.chance),
                Cell("It happened" if row.happened else "It did not", look="words"),
            ]
            rows.append(Row(cells))
        columns = [
            column("Entrant", words=True),
            column("Was given"),
            column("Outcome", words=True),
        ]
        return Table("The biggest surprises", columns, rows)

    @property
    def growth(self) -> Chart | None:
        models = [*self.figures["model"][:_MOST_MODELS]]
        return charts.growth(self._labels, self.outlooks.forecasts, models, self.name)

    @property
    def calibration(self) -> Chart | None:
        models = [*self.figures["model"][:_MOST_MODELS]]
        return charts.calibration(self._labels, self.outlooks.scored, models, self.name)

    @cached_property
    def season_count(self) -> int:
        return int(self.outlooks.entrants["contest"].nunique())

    @property
    def on_record(self) -> str:
        recorded = self.outlooks.forecasts["recorded"]
        return f"{recorded.sum():,} of {counted(len(recorded), 'forecast')}" * bool(recorded.any())

    def seasons(self) -> Iterator[Season]:
        """The latest contests. The first has a chart for two models, and the others for one."""
        contests = self.outlooks.entrants.drop_duplicates("contest")
        newest = contests.sort_values(["season", "competition"], ascending=[False, True])
        for at, contest in enumerate(islice(_rows(newest), _MOST_SEASONS)):
            own = self.outlooks.forecasts[self.outlooks.forecasts["contest"] == contest.contest]
            entered, title = set(own["model"].unique()), season_title(contest)
            models = [model for model in self._models if model in entered]
            drawn = (
                charts.paths(
                    self._labels,
                    own[own["model"] == model],
                    f"{self.title}, {title}: chances from {self._labels.names[model]}",
                )
                for model in models[: 1 if at else 2]
            )
            found = [*filter(None, drawn)]
            latest = self._latest(own, models[:4] if contest.is_open or not found else [], title)
            yield Season(title + " (open)" * contest.is_open, found, latest)

    def _latest(self, forecasts: pd.DataFrame, models: list[str], title: str) -> Table:
        latest = forecasts.groupby(["team", "model"])["chance"].last().unstack()[models]
        latest = latest.sort_values(models, ascending=False, kind="stable").dropna(how="all")
        did_it = set(forecasts["team"][forecasts["happened"] == 1])
        rows = [
            Row([Cell(team + " ✓" * (team in did_it)), *map(_chance_cell, chances)])
            for team, *chances in latest[:_MOST_ENTRANTS].itertuples()
        ]
        columns = [column("Entrant", words=True), *(column(self._labels.names[m]) for m in models)]
        cut = f" (the highest {_MOST_ENTRANTS})" * (len(latest) > _MOST_ENTRANTS)
        label = f"The latest chances, {title}{cut}"
        return Table(label, columns, rows, heading=label)


def _rows(table: pd.DataFrame) -> Iterable[Any]:
    return table.itertuples()


def _chance_cell(chance: float) -> Cell:
    return Cell(DASH) if math.isnan(chance) else Cell(percent(chance), value=chance)


def _how_sure(found: Comparison) -> str:
    if not found.entrants:
        return "no shared date"
    if found.seasons < FEWEST_FOR_INTERVAL:
        return f"could be luck, in {counted(found.seasons, 'season')}"
    return "beyond luck" if found.low > 0 or found.high < 0 else "could be luck"


class Questions:
    """All the questions of some outlooks."""

    def __init__(self, outlooks: Outlooks, labels: Labels) -> None:
        self.outlooks = outlooks
        self._labels = labels.with_models([*outlooks.forecasts["model"].cat.categories])
        self.each = [Question(key, own, self._labels) for (key,), own in outlooks.split("question")]

    @property
    def finding(self) -> str:
        """That of the question with the most behind it."""
        if not self.each:
            return "No outlook is of those."
        return max(self.each, key=lambda one: len(one.outlooks.scored)).finding

    def table(self, only_leaders: bool = False) -> Table:
        rows = []
        for question in self.each:
            name = Cell(question.title, link=Outlook(question.key))
            for row in _rows(question.figures[: 1 if only_leaders else None]):
                model = self._labels.model(row.model, linked=False)._replace(look="words")
                rows.append(Row([name, model, *_figure_cells(row)[:3]]))
            if question.figures.empty:
                is_open = question.outlooks.entrants["is_open"].any()
                state = Cell("open" if is_open else "not scored", look="words")
                rows.append(Row([name, state, *[Cell(DASH)] * 3]))
        has_rivals = any(len(one.figures) > 1 for one in self.each)
        whose = column("Leader" if only_leaders and has_rivals else "Model", words=True)
        columns = [column("Question", words=True), whose, *_OF_FIGURES[:3]]
        return Table("Outlooks, by question", columns, rows, has_filter=True)

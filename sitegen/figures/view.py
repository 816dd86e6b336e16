"""What figures are made from: the names of a project's models and matches, and one sample."""

import math
from collections.abc import Container, Sequence
from copy import copy
from functools import cache, partial
from typing import Any

import numpy as np

from sitegen.basics.arrays import Array, codes, run_starts
from sitegen.basics.wording import SIDED, UNSIDED, round_title, spoken, spoken_range
from sitegen.figures.chart import Key
from sitegen.figures.data import Cell, Model, Round, Team, notes_of
from sitegen.figures.findings import Findings
from sitegen.figures.palette import assign_slots
from sitegen.matching.calendar import DEFAULT_COMPETITION
from sitegen.scoring.analysis import OVERALL, Analysis, Scope
from sitegen.scoring.periods import Periods, choose_periods
from sitegen.scoring.standings import Standings
from sitegen.scoring.summary import Summary
from sitegen.settings.columns import RESULT
from sitegen.targets.target import Target

FEWEST_FOR_A_TEAM_PAGE = 10


class Labels:
    """What models, teams, rounds and matches are called. A match is its position in the dataset."""

    def __init__(self, analysis: Analysis, spare_bookmakers: Sequence[str] = ()) -> None:
        self.analysis, matches = analysis, analysis.matches
        self.spare_bookmakers = spare_bookmakers  # which the analysis leaves out
        self.names = {key: analysis.settings.model(key).name or key for key in analysis.models}
        order = analysis.standings(OVERALL).order if analysis.samples else []
        always = analysis.scores.groupby("model", observed=True)["hindsight"].all()
        self._with_hindsight = set(always.index[always])
        self.best_first = list(dict.fromkeys([*order, *analysis.models]))
        self.slots = assign_slots(analysis.models, order)
        self.paged_teams = _teams_with_pages(analysis)
        self.sides = UNSIDED if len(matches) and matches["no_home"].all() else SIDED
        self.day: Array = matches["day"].to_numpy()
        self.team = cache(partial(_team, self.paged_teams))
        self._ids = {key: at for at, key in enumerate(analysis.models)}
        self._results = matches[list(RESULT)].to_numpy(dtype=float)
        self._round_number = matches["round_number"].to_numpy()
        self._text = {
            name: np.array([*matches[name].cat.categories, ""], dtype=object)[codes(matches[name])]
            for name in ("competition", "season", "round", "match_id", "home", "away")
        }

    def led_by(self, leaders: Sequence[str]) -> Labels:
        """The labels of a page on which these models come first, and so have the colours."""
        other = copy(self)
        other.slots = assign_slots(list(self.names), list(dict.fromkeys(leaders)))
        return other

    def with_models(self, models: Sequence[str]) -> Labels:
        """The labels of figures about these models, some of which may have made no forecast."""
        other = copy(self)
        other.names = self.names | {m: self.analysis.settings.model(m).name or m for m in models}
        other.slots = assign_slots([*other.names], [*dict.fromkeys([*self.best_first, *models])])
        other._ids = {key: at for at, key in enumerate(other.names)}
        return other

    def of_others(self, slots: dict[str, int]) -> Labels:
        """The labels of figures in which versions or entrants take the place of the models."""
        other = copy(self)
        other.names, other.slots = {name: name for name in slots}, slots
        other._with_hindsight = set()
        other._ids = {name: at for at, name in enumerate(slots)}
        return other

    def model(self, model: str, linked: bool = True) -> Cell:
        return Cell(
            self.names[model], link=Model(model) if linked else None, swatch=self.slots[model]
        )

    def series(self, model: str) -> dict[str, Any]:
        """The fields that identify a model in a chart."""
        return {"id": self._ids[model], "name": self.names[model], "slot": self.slots[model]}

    def key(self, model: str) -> Key:
        name = self.names[model] + " (hindsight)" * (model in self._with_hindsight)
        return Key(name, self.slots[model], self._ids[model])

    def round_of(self, match: int) -> Round:
        competition, season, name = (
            self._text[n][match] for n in ("competition", "season", "round")
        )
        return Round(int(self._round_number[match]), Scope("season", "", competition, season), name)

    def rounds(self, season: Scope) -> list[Round]:
        """A season's rounds that have a scored prediction, in order."""
        sample = self.analysis.samples[season]
        first = sample["match"][run_starts(sample["round_number"])]
        return [
            Round(int(self._round_number[at]), season, self._text["round"][at])
            for at in first.tolist()
        ]

    def teams(self, match: int) -> tuple[str, str]:
        if home := self._text["home"][match]:
            return home, self._text["away"][match]
        return (
            f"Match {self._text['match_id'][match]}, {self.sides.home} side",
            f"{self.sides.away} side",
        )

    def result_words(self, match: int) -> tuple[str, str]:
        """What goes between the two teams, and what after them."""
        home_score, away_score, margin, outcome = self._results[match].tolist()
        if not math.isnan(home_score):
            return f"{home_score:g}–{away_score:g}", ""
        verb = {1: "beat", 0.5: "drew with", 0: "lost to"}.get(outcome, "v")
        return verb, f" by {abs(margin):g}" if abs(margin) > 0 else ""

    def result(self, match: int) -> str:
        """A match's result, such as `Harbour 24–17 Millers`."""
        (home, away), (between, after) = self.teams(match), self.result_words(match)
        return f"{home} {between} {away}{after}"

    def result_cell(self, match: int) -> Cell:
        return Cell(self.result(match), notes_of(self.when(match)), link=self.round_of(match))

    def when(self, match: int) -> str:
        return spoken(self.day[match]) or round_title(self._text["round"][match])

    def dates(self, matches: Array) -> str:
        days = self.day[matches]
        return spoken_range(float(np.fmin.reduce(days)), float(np.fmax.reduce(days)))

    def season_title(self, season: Scope) -> str:
        return (
            f"{season.season} season" if season.competition == DEFAULT_COMPETITION else season.title
        )

    def round_title(self, round_: Round) -> str:
        return f"{self.season_title(round_.season)}: {round_title(round_.name)}"


def _team(with_pages: Container[str], name: str) -> Cell:
    return Cell(name, link=Team(name) if name in with_pages else None)


def _teams_with_pages(analysis: Analysis) -> dict[str, int]:
    """The teams that have a page, with how many scored matches each has."""
    teams = analysis.sample.take(analysis.sample.match_starts).teams
    counts = zip(teams.labels, np.bincount(teams.of_row).tolist(), strict=True)
    return {team: n for team, n in counts if team is not None and n >= FEWEST_FOR_A_TEAM_PAGE}


class View:
    """One scope, or some `standings` within it. On paper, nothing can be filtered or opened."""

    def __init__(
        self,
        labels: Labels,
        scope: Scope,
        standings: Standings | None = None,
        on_paper: bool = False,
    ) -> None:
        self.labels, self.scope, self.on_paper = labels, scope, on_paper
        self.analysis, self.names = labels.analysis, labels.names
        self.standings = standings or self.analysis.standings(scope)
        self.sample, self.summary = self.standings.sample, self.standings.summary
        is_over = scope.kind == "season" and (on_paper or scope in self.analysis.finished)
        is_whole = is_over and len(self.standings.whole) == len(self.analysis.samples[scope])
        self.findings = Findings(self.standings, self.names, is_over=is_whole)
        # Its coloured copies share these.
        self._periods = cache(partial(choose_periods, self.sample))
        self._by_period: dict[str, tuple[Summary, Summary]] = {}

    def coloured(self, *subjects: str) -> View:
        """The view for a page of its own, whose colours go to its subjects and its leaders."""
        other = copy(self)
        leaders = (ranking.order[0] for ranking in self.standings.rankings if ranking.order)
        other.labels = self.labels.led_by([*subjects, *leaders, *self.standings.order])
        return other

    def standings_in(self, scope: Scope) -> Standings:
        """Another scope's standings, on this view's own target if it has one."""
        standings, target = self.analysis.standings(scope), self.standings.rules.target
        return standings.on(target) if target else standings

    def on(self, target: Target) -> View:
        """The view of the standings on one target alone."""
        return View(self.labels, self.scope, self.standings.on(target), self.on_paper)

    @property
    def periods(self) -> Periods | None:
        return self._periods()

    def by_period(self, periods: Periods) -> tuple[Summary, Summary]:
        """The models' figures and the naive model's."""
        if periods.unit not in self._by_period:
            by = periods.grouping, periods.own_naive
            self._by_period[periods.unit] = (
                self.standings.summary_by(*by, metrics=self.standings.metrics),
                self.standings.naive_by(*by, metrics=self.standings.metrics),
            )
        return self._by_period[periods.unit]

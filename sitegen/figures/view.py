"""What figures are made from: the names of a project's models and matches, and one sample."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from sitegen.arrays import Array, codes, run_starts
from sitegen.charts.palette import assign_slots
from sitegen.figures.data import Cell, Key, Model, Round, Side, notes_of
from sitegen.figures.findings import Findings
from sitegen.matching.calendar import DEFAULT_COMPETITION
from sitegen.reading.sides import AWAY, DRAW, HOME
from sitegen.scoring.analysis import OVERALL, Analysis, Scope
from sitegen.scoring.periods import Periods, choose_periods
from sitegen.scoring.standings import Standings
from sitegen.scoring.summary import Summary
from sitegen.wording import SIDED, UNSIDED, round_title, spoken, spoken_range


class Labels:
    """A match is given by its position in the dataset."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, matches = analysis, analysis.matches
        self.names = {key: analysis.settings.model(key).name or key for key in analysis.models}
        best_first = analysis.standings(OVERALL).order if analysis.samples else []
        self.slots = assign_slots(analysis.models, best_first)
        self.sides = UNSIDED if len(matches) and matches["no_home"].all() else SIDED
        self.day: Array = matches["day"].to_numpy()
        self._ids = {key: at for at, key in enumerate(analysis.models)}
        self._results = matches[["home_score", "away_score", "actual_margin", "outcome"]].to_numpy()
        self._round_number = matches["round_number"].to_numpy()
        self._text = {
            name: np.array([*matches[name].cat.categories, ""], dtype=object)[codes(matches[name])]
            for name in ("competition", "season", "round", "match_id", "home", "away")
        }

    def model(self, model: str, linked: bool = True) -> Cell:
        return Cell(
            self.names[model], link=Model(model) if linked else None, swatch=self.slots[model]
        )

    def series(self, model: str) -> dict[str, Any]:
        """The fields that identify a model in a chart."""
        return {"id": self._ids[model], "name": self.names[model], "slot": self.slots[model]}

    def key(self, model: str) -> Key:
        return Key(self.names[model], self.slots[model], self._ids[model])

    def pick(self, side: int) -> str:
        return {HOME: self.sides.home, AWAY: self.sides.away, DRAW: "a draw"}.get(side, "toss-up")

    def round_of(self, match: int) -> Round:
        competition, season, name = (
            self._text[n][match] for n in ("competition", "season", "round")
        )
        return Round(int(self._round_number[match]), Scope("season", "", competition, season), name)

    def rounds(self, season: Scope) -> list[Round]:
        """Those that have a scored prediction, in order."""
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

    def result(self, match: int) -> str:
        """Such as `Harbour 24–17 Millers`."""
        home, away = self.teams(match)
        home_score, away_score, margin, outcome = self._results[match].tolist()
        if not math.isnan(home_score):
            return f"{home} {home_score:g}–{away_score:g} {away}"
        verb = {1: "beat", 0.5: "drew with", 0: "lost to"}[outcome]
        return f"{home} {verb} {away}" + (f" by {abs(margin):g}" if abs(margin) > 0 else "")

    def result_cell(self, match: int) -> Cell:
        return Cell(self.result(match), notes_of(self.when(match)), link=self.round_of(match))

    def scoreline(self, match: int, order: int | None = None) -> Cell:
        """Both teams, each with its score, or with how it won if the score is not known."""
        home, away = self.teams(match)
        home_score, away_score, margin, outcome = self._results[match].tolist()
        if not math.isnan(home_score):
            scores = f"{home_score:g}", f"{away_score:g}"
        else:
            won = "drew" if outcome == 0.5 else f"by {abs(margin):g}" if abs(margin) > 0 else "won"
            scores = won if outcome > 0 else "", won if outcome < 1 else ""
        sides = Side(home, scores[0], outcome == 1), Side(away, scores[1], outcome == 0)
        return Cell("", notes_of(spoken(self.day[match])), value=order, sides=sides)

    def when(self, match: int) -> str:
        return spoken(self.day[match]) or round_title(self._text["round"][match])

    def dates(self, matches: Array) -> str:
        days = self.day[matches]
        return spoken_range(np.fmin.reduce(days), np.fmax.reduce(days))

    def season_title(self, season: Scope) -> str:
        return (
            f"{season.season} season" if season.competition == DEFAULT_COMPETITION else season.title
        )

    def round_title(self, round_: Round) -> str:
        return f"{self.season_title(round_.season)}: {round_title(round_.name)}"


class View:
    """One scope. On paper, nothing can be filtered or opened."""

    def __init__(self, labels: Labels, scope: Scope, on_paper: bool = False) -> None:
        self.labels, self.scope, self.on_paper = labels, scope, on_paper
        self.analysis, self.names = labels.analysis, labels.names
        self.standings: Standings = self.analysis.standings(scope)
        self.sample, self.summary = self.standings.sample, self.standings.summary
        self.findings = Findings(self.standings, self.names)

    @cached_property
    def periods(self) -> Periods | None:
        return choose_periods(self.sample)

    @cached_property
    def by_period(self) -> tuple[Summary, Summary]:
        """The models' figures and the naive model's."""
        assert self.periods
        by = self.periods.grouping, self.periods.own_naive
        return self.standings.summary_by(*by), self.standings.naive_by(*by)

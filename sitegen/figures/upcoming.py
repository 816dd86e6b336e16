"""The forecasts of matches that are still to come, round by round."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sitegen.basics.arrays import Array, group_numbers, sort_order, split_by
from sitegen.figures.data import Round
from sitegen.figures.forecasts import Forecasts, Matches
from sitegen.figures.view import Labels

OVERDUE_DAYS = 21


@dataclass(frozen=True, eq=False)
class UpcomingRound:
    round: Round
    rows: Array  # of the dataset's table of forecasts
    matches: int
    dates: str


class Upcoming:
    """Overdue is judged by the project's latest result, since the site holds no build time."""

    def __init__(self, labels: Labels, forecasts: Forecasts) -> None:
        self._labels, self._forecasts = labels, forecasts
        table, matches, day = labels.analysis.dataset.forecasts, labels.analysis.matches, labels.day
        played, self._match = matches["outcome"].notna().to_numpy(), table["match"].to_numpy()
        waiting = ~played[self._match] & table["stands"].to_numpy()
        overdue = day[self._match] < np.fmax.reduce(day[played], initial=0) - OVERDUE_DAYS
        rows = np.flatnonzero(waiting & ~overdue)
        place = {model: at for at, model in enumerate(labels.best_first)}
        best_first = [place[model] for model in table["model"].iloc[rows]]
        self.rows: Array = rows[sort_order(day[self._match[rows]], self._match[rows], best_first)]
        self.matches = len(np.unique(self._match[rows]))
        self.overdue = len(np.unique(self._match[waiting & overdue]))
        self._heads = {m: labels.model(m) for m in table["model"].iloc[rows].unique()}

    @cached_property
    def by_competition(self) -> dict[str, list[UpcomingRound]]:
        """The soonest come first, of competitions and of each one's rounds."""
        numbers = self._labels.analysis.matches["round_number"].to_numpy()[self._match[self.rows]]
        round_of, first = group_numbers(numbers)
        found: dict[str, list[UpcomingRound]] = {}
        for at in sorted(split_by(round_of, len(first)), key=lambda at: at[0]):
            matches = np.unique(self._match[self.rows[at]])
            round_ = self._labels.round_of(int(matches[0]))
            one = UpcomingRound(round_, self.rows[at], len(matches), self._labels.dates(matches))
            found.setdefault(round_.season.competition, []).append(one)
        return found

    @cached_property
    def next_of_team(self) -> dict[str, Array]:
        """The rows of each team's next match."""
        found: dict[str, Array] = {}
        match, first = group_numbers(self._match[self.rows])
        for at in sorted(split_by(match, len(first)), key=lambda at: at[0]):
            rows = self.rows[at]
            for team in self._labels.teams(int(self._match[rows[0]])):
                found.setdefault(team, rows)
        return found

    def shown(self, label: str, rows: Array) -> Matches:
        return Matches(label, self._forecasts.to_come(rows, self._heads))

"""Cutting a sample into periods of time, and picking out its latest matches."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np

from sitegen.arrays import Array, codes, group_numbers, run_starts
from sitegen.matching.calendar import as_dates, week_start
from sitegen.reading.dates import spoken
from sitegen.scoring.analysis import Analysis
from sitegen.scoring.standings import Standings

MOST_PERIODS = 26
FEWEST_MATCHES_A_PERIOD = 20
FEWEST_SEASONS = 4
RECENT_WEEKS = 8


@dataclass(frozen=True)
class Periods:
    unit: str
    of_row: Array
    labels: list[str]

    @property
    def own_naive(self) -> bool:
        """Only a whole season is long enough to set its own naive forecast."""
        return self.unit == "season"


def round_title(name: str) -> str:
    return f"Round {name}" if name.isdecimal() else name


def _periods(unit: str, key: Array, label: Callable[[int], str]) -> Periods:
    of_row, first = group_numbers(key)
    return Periods(unit, of_row, [label(row) for row in first.tolist()])


def by_round(analysis: Analysis, standings: Standings) -> Periods:
    match = standings.scores.match
    names = analysis.names("round")
    return _periods(
        "round",
        analysis.round_number[match],
        lambda row: names[match[row]].removeprefix("Week of "),
    )


def choose_periods(analysis: Analysis, standings: Standings) -> Periods | None:
    """The shortest unit that gives a readable line; None if no unit gives two points."""
    usable = []
    for periods in _candidates(analysis, standings):
        count = len(periods.labels)
        sizes = np.bincount(periods.of_row[run_starts(standings.scores.match)])
        if 3 <= count <= MOST_PERIODS and np.sort(sizes)[count // 8] >= FEWEST_MATCHES_A_PERIOD:
            return periods
        usable += [periods] * (count > 1)
    return next((p for p in reversed(usable) if len(p.labels) > 2), usable[0] if usable else None)


def _candidates(analysis: Analysis, standings: Standings) -> Iterator[Periods]:
    match, season = standings.scores.match, standings.scores.season
    day, names = analysis.day[match], analysis.names("season")
    competition = analysis.names("competition")
    one_competition = competition[match[0]] == competition[match[-1]]
    seasons = _periods("season", season, lambda row: names[match[row]]) if one_competition else None
    if seasons and len(seasons.labels) >= FEWEST_SEASONS:
        yield seasons
        return
    one_season = season[0] == season[-1]
    if one_season:
        yield by_round(analysis, standings)
    if np.isnan(day).any():
        yield seasons or _undated(analysis, match)
        return
    month = as_dates(day).astype("datetime64[M]").astype(int)

    def when(row: int) -> date:
        return date.fromordinal(int(day[row]))

    if not one_season:
        yield _periods("week", week_start(day), lambda row: spoken(float(week_start(day[row]))))
    yield _periods("month", month, lambda row: f"{when(row):%b %Y}")
    if not one_season:
        yield _periods(
            "quarter", month // 3, lambda row: f"Q{(when(row).month + 2) // 3} {when(row).year}"
        )
        yield seasons or _periods("year", month // 12, lambda row: str(when(row).year))


def _undated(analysis: Analysis, match: Array) -> Periods:
    """Seasons of the same name in several competitions, taken together."""
    season, names = codes(analysis.matches["season"]), analysis.names("season")
    return _periods("season", season[match], lambda row: names[match[row]])


def latest_rounds(analysis: Analysis) -> list[int]:
    """Each competition's last scored round, if it was played in the project's last seven days."""
    last = {}
    for scope in analysis.scopes("competition"):
        match = analysis.scores.match[analysis.rows[scope]]
        number = analysis.round_number[match[-1]]
        last[int(number)] = np.nan_to_num(
            analysis.day[match[analysis.round_number[match] == number]]
        ).max()
    newest = max(last.values(), default=0)
    return sorted((n for n, day in last.items() if day > newest - 7), key=lambda n: (-last[n], n))


def is_recent(analysis: Analysis, standings: Standings) -> Array:
    """Rows in the last RECENT_WEEKS weeks that had matches (rounds, if there are no dates)."""
    match = standings.scores.match
    day = analysis.day[match]
    period = analysis.round_number[match] if np.isnan(day).all() else np.nan_to_num(week_start(day))
    return np.asarray(period >= np.unique(period)[-RECENT_WEEKS:][0])

"""Cutting a sample into periods of time, and picking out its latest matches."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, group_numbers, or_zero, split_by
from sitegen.basics.wording import spoken
from sitegen.matching.calendar import as_days, week_start
from sitegen.scoring.sample import Grouping, Sample

UNITS = ("round", "season", "week", "month", "quarter", "year")
MOST_PERIODS = 26
FEWEST_MATCHES_A_PERIOD = 20
FEWEST_SEASONS = 4
RECENT_WEEKS = 8


@dataclass(frozen=True)
class Periods:
    """Some periods of time. `grouping` numbers them, since two can have the same name."""

    unit: str
    grouping: Grouping
    names: list[str]

    @property
    def own_naive(self) -> bool:
        """Whether each period sets its own naive forecast, as only a whole season can."""
        return self.unit == "season"


def _periods(unit: str, key: Array, name: Callable[[int], str]) -> Periods:
    of_row, first = group_numbers(key)
    return Periods(unit, Grouping(of_row, range(len(first))), [*map(name, first.tolist())])


def _steps(unit: str, key: Array, name: Callable[[int], str], step: int = 1) -> Periods:
    """Every step from the first key to the last, so that a break in play shows as one."""
    first, of_row = int(key.min()), ((key - key.min()) // step).astype(int)
    count = int(of_row.max()) + 1
    return Periods(
        unit, Grouping(of_row, range(count)), [name(first + at * step) for at in range(count)]
    )


def _seasons(sample: Sample, key: Array) -> Periods:
    """A sample's seasons, with a gap for each year in which one was due and none was played."""
    periods = _periods("season", key, lambda row: sample["season"][row])
    years = _years(sample, periods)
    gaps = np.diff(years)
    if np.isnan(years).any() or (gaps < 0).any() or not gaps.any():
        return periods
    step = int(np.gcd.reduce(gaps.astype(int)))
    places = np.cumsum([0, *np.maximum(gaps // step, 1)]).astype(int)
    names = [f"{year:.0f}" for year in np.interp(range(places[-1] + 1), places, years)]
    for place, name in zip(places, periods.names, strict=True):
        names[place] = name
    return Periods("season", Grouping(places[periods.grouping.of_row], range(len(names))), names)


def _years(sample: Sample, seasons: Periods) -> Array:
    """The year in each season's name; or, unless all have one, that of its first match."""
    named = [re.search(r"(18|19|20)\d\d", name) for name in seasons.names]
    if all(named):
        return np.array([float(found[0]) for found in named if found])
    years = pd.Series(pd.DatetimeIndex(sample["date"]).year)
    return years.groupby(seasons.grouping.of_row).min().to_numpy(dtype=float)


def by_round(sample: Sample) -> Periods:
    return _periods(
        "round", sample["round_number"], lambda row: sample["round"][row].removeprefix("Week of ")
    )


def choose_periods(sample: Sample) -> Periods | None:
    """The shortest unit that gives a readable line; None if no unit gives two points."""
    usable = []
    once = sample.take(sample.match_starts)
    for periods in (periods_of(once, unit) for unit in _likely_units(once)):
        sizes = np.bincount(periods.grouping.of_row)
        sizes = np.sort(sizes[sizes > 0])
        most_steps = min(2 * MOST_PERIODS, 3 * len(sizes))  # or the gaps would leave no line
        fits = 3 <= len(sizes) <= MOST_PERIODS and len(periods.names) <= most_steps
        if fits and sizes[len(sizes) // 8] >= FEWEST_MATCHES_A_PERIOD:
            return periods_of(sample, periods.unit)
        if len(sizes) > 1:
            usable.append((len(sizes) > 2, periods.unit))
    units = [*(unit for has_three, unit in reversed(usable) if has_three), *(u for _, u in usable)]
    return periods_of(sample, units[0]) if units else None


def periods_of(sample: Sample, unit: str) -> Periods:
    """A sample's periods in any of UNITS. The calendar's need every match to have a date."""
    if unit == "round":
        return by_round(sample)
    if unit == "season":
        # Seasons of the same name in several competitions are taken together.
        is_one = len(sample.grouping("competition").labels) == 1
        return _seasons(
            sample, sample["season_number"] if is_one else sample.grouping("season").of_row
        )
    if unit == "week":
        return _steps(unit, week_start(as_days(sample["date"])), spoken, 7)
    month = sample["date"].astype("datetime64[M]").astype(int) + 1970 * 12
    if unit == "month":
        return _steps(unit, month, lambda at: f"{date(at // 12, at % 12 + 1, 1):%b %Y}")
    if unit == "quarter":
        return _steps(unit, month // 3, lambda at: f"Q{at % 4 + 1} {at // 4}")
    return _steps(unit, month // 12, str)


def _likely_units(sample: Sample) -> list[str]:
    seasons = len(sample.grouping("season_number").labels)
    is_one = len(sample.grouping("competition").labels) == 1
    if is_one and seasons >= FEWEST_SEASONS:
        return ["season"]
    if np.isnat(sample["date"]).any():
        return ["round", "season"] if seasons == 1 else ["season"]
    return (
        ["round", "month"]
        if seasons == 1
        else ["week", "month", "quarter", "season" if is_one else "year"]
    )


def is_latest(sample: Sample) -> Array:
    """Rows in each competition's last scored round, or played since it began, as if postponed.

    A competition with no such match in the sample's last seven days has none.
    """
    day, number = or_zero(as_days(sample["date"])), sample["round_number"]
    latest, competitions = np.zeros(len(day), dtype=bool), sample.grouping("competition")
    for rows in split_by(competitions.of_row, len(competitions.labels)):
        last = number[rows] == number[rows[-1]]
        own = rows[last | (day[rows] > (day[rows[last]].min() or np.inf))]
        latest[own] = day[own].max() > day.max() - 7
    return latest


def latest_rounds(sample: Sample) -> list[int]:
    """The rounds of the latest matches, the most recently played first."""
    latest = sample.take(is_latest(sample))
    number, day = latest["round_number"], or_zero(as_days(latest["date"]))
    return list(dict.fromkeys(number[np.lexsort([number, -day])].tolist()))


def is_recent(sample: Sample) -> Array:
    """Rows in the last RECENT_WEEKS weeks that had matches (rounds, if there are no dates)."""
    day = as_days(sample["date"])
    period = sample["round_number"] if np.isnan(day).all() else or_zero(week_start(day))
    return np.asarray(period >= np.unique(period)[-RECENT_WEEKS:][0])

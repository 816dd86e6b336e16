"""Cutting a sample into periods of time, and picking out its latest matches."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date

import numpy as np

from sitegen.arrays import Array, group_numbers
from sitegen.matching.calendar import as_days, week_start
from sitegen.scoring.sample import Grouping, Sample
from sitegen.wording import spoken

MOST_PERIODS = 26
FEWEST_MATCHES_A_PERIOD = 20
FEWEST_SEASONS = 4
RECENT_WEEKS = 8


@dataclass(frozen=True)
class Periods:
    """`grouping` numbers them from 0, since two can have the same one of `names`."""

    unit: str
    grouping: Grouping
    names: list[str]

    @property
    def own_naive(self) -> bool:
        """Only a whole season is long enough to set its own naive forecast."""
        return self.unit == "season"


def _periods(unit: str, key: Array, name: Callable[[int], str]) -> Periods:
    of_row, first = group_numbers(key)
    return Periods(unit, Grouping(of_row, range(len(first))), [*map(name, first.tolist())])


def by_round(sample: Sample) -> Periods:
    return _periods(
        "round", sample["round_number"], lambda row: sample["round"][row].removeprefix("Week of ")
    )


def choose_periods(sample: Sample) -> Periods | None:
    """The shortest unit that gives a readable line; None if no unit gives two points."""
    usable = []
    for periods in _candidates(sample):
        count = len(periods.names)
        sizes = np.bincount(periods.grouping.of_row[sample.match_starts])
        if 3 <= count <= MOST_PERIODS and np.sort(sizes)[count // 8] >= FEWEST_MATCHES_A_PERIOD:
            return periods
        if count > 1:
            usable.append(periods)
    return next((p for p in reversed(usable) if len(p.names) > 2), usable[0] if usable else None)


def _candidates(sample: Sample) -> Iterator[Periods]:
    day, season = as_days(sample["date"]), sample["season_number"]

    def seasons(key: Array) -> Periods:
        return _periods("season", key, lambda row: sample["season"][row])

    def when(row: int) -> date:
        return date.fromordinal(int(day[row]))

    own_seasons = seasons(season) if len(sample.grouping("competition").labels) == 1 else None
    if own_seasons and len(own_seasons.names) >= FEWEST_SEASONS:
        yield own_seasons
        return
    if one_season := season[0] == season[-1]:
        yield by_round(sample)
    if np.isnan(day).any():
        # Seasons of the same name in several competitions are taken together.
        yield own_seasons or seasons(sample.grouping("season").of_row)
        return
    month = sample["date"].astype("datetime64[M]").astype(int)
    if not one_season:
        yield _periods("week", week_start(day), lambda row: spoken(float(week_start(day[row]))))
    yield _periods("month", month, lambda row: f"{when(row):%b %Y}")
    if not one_season:
        yield _periods(
            "quarter", month // 3, lambda row: f"Q{(when(row).month + 2) // 3} {when(row).year}"
        )
        yield own_seasons or _periods("year", month // 12, lambda row: str(when(row).year))


def latest_rounds(sample: Sample) -> list[int]:
    """Each competition's last scored round, if it was played in the sample's last seven days."""
    last = {}
    for _, own in sample.split(["competition"]):
        number = own["round_number"][-1]
        last[int(number)] = np.nan_to_num(as_days(own["date"][own["round_number"] == number])).max()
    newest = max(last.values(), default=0)
    return sorted((n for n, day in last.items() if day > newest - 7), key=lambda n: (-last[n], n))


def is_recent(sample: Sample) -> Array:
    """Rows in the last RECENT_WEEKS weeks that had matches (rounds, if there are no dates)."""
    day = as_days(sample["date"])
    period = sample["round_number"] if np.isnan(day).all() else np.nan_to_num(week_start(day))
    return np.asarray(period >= np.unique(period)[-RECENT_WEEKS:][0])

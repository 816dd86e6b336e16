"""Competition, level, season and round for matches that state none, and the order of play."""

from collections.abc import Iterable
from datetime import date, timedelta
from itertools import pairwise

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, codes, group_numbers, run_starts, sort_order
from sitegen.basics.names import name_key, natural_key, tidy
from sitegen.basics.wording import spoken
from sitegen.reading.cells import season_key
from sitegen.settings.config import MatchingSettings

DEFAULT_COMPETITION = "All matches"
UNDATED = "Undated"
WINTER_START = "07-01"
_BREAK_BETWEEN_SEASONS = timedelta(weeks=4)
_UNIX_EPOCH = date(1970, 1, 1).toordinal()
_A_TUESDAY = date(2024, 1, 2).toordinal()


def as_dates(day: Array) -> Array:
    return (day - _UNIX_EPOCH).astype("datetime64[D]")


def as_days(dates: Array) -> Array:
    """Dates as ordinals, with NaN for none."""
    days: Array = dates.astype("datetime64[D]").astype(float) + _UNIX_EPOCH
    return np.where(np.isnat(dates), np.nan, days)


def week_start(day: Array) -> Array:
    return np.asarray(day - (day - _A_TUESDAY) % 7)


def with_defaults(matches: pd.DataFrame, settings: MatchingSettings) -> pd.DataFrame:
    matches = matches.copy()
    absent = matches["competition"].isna().to_numpy()
    _fill(matches, "competition", absent, [DEFAULT_COMPETITION], np.zeros(absent.sum(), dtype=int))
    competition = codes(matches["competition"])
    tables = [settings.competition(name) for name in matches["competition"].cat.categories]
    levelled = np.array([table.level is not None for table in tables], dtype=bool)[competition]
    _fill(matches, "level", levelled, [tidy(t.level or "") for t in tables], competition[levelled])

    day = matches["day"].to_numpy()
    dated = ~np.isnan(day)
    month = as_dates(day[dated]).astype("datetime64[M]").astype(int) % 12 + 1
    in_winter = set(competition[dated][month == 12]) & set(competition[dated][month == 1])
    starts = [
        table.season_starts or (WINTER_START if number in in_winter else "01-01")
        for number, table in enumerate(tables)
    ]
    absent = matches["season"].isna().to_numpy()
    finishes = [table.late_finishes for table in tables]
    for number in in_winter if absent.any() else ():
        if not tables[number].season_starts:
            days = np.unique(day[dated & (competition == number)])
            finishes[number] = [*finishes[number], *_late_finishes(days)]
    which, first = group_numbers(competition[absent], np.nan_to_num(day[absent]))
    pairs = zip(competition[absent][first], day[absent][first], strict=True)
    seasons = [_season(when, starts[at], finishes[at]) for at, when in pairs]
    _fill(matches, "season", absent, seasons, which)

    absent = matches["round"].isna().to_numpy()
    weeks, which = np.unique(week_start(day[absent]), return_inverse=True)
    names = [UNDATED if np.isnan(week) else f"Week of {spoken(week)}" for week in weeks]
    _fill(matches, "round", absent, names, which)
    return matches


def _late_finishes(days: Array) -> list[date]:
    """The last day of each winter season that was still being played on 1 July, as in 2020.

    It ends at the first break in play, if that comes before the autumn. `days` are in order.
    """
    played = [date.fromordinal(int(day)) for day in days]
    starts = [day for before, day in pairwise(played) if day - before >= _BREAK_BETWEEN_SEASONS]
    ends = [day for day, after in pairwise(played) if after - day >= _BREAK_BETWEEN_SEASONS]
    spells = list(zip([played[0], *starts], [*ends, played[-1]], strict=True))
    found = [
        last
        for first, last in spells
        if first < date(last.year, 6, 24) and date(last.year, 7, 1) <= last < date(last.year, 10, 1)
    ]
    # The latest matches have no break after them yet. They may be a new season's, if there are
    # usually matches at that time of year.
    plays_in_july = any(day.month == 7 and day.year < played[-1].year for day in played)
    return [last for last in found if not (last == played[-1] and plays_in_july)]


def _season(day: float, starts: str, late_finishes: list[date]) -> str:
    if np.isnan(day):
        return UNDATED
    when = date.fromordinal(int(day))
    ran_on = any(when.year == last.year and when <= last for last in late_finishes)
    year = when.year - (f"{when:%m-%d}" < starts or ran_on)
    return str(year) if starts == "01-01" else f"{year}-{(year + 1) % 100:02}"


def _fill(
    matches: pd.DataFrame, column: str, rows: Array, names: Iterable[str], which: Array
) -> None:
    """Sets `rows` to names[which], spelt as the data spell them if they do."""
    key = season_key if column == "season" else name_key
    old = list(matches[column].cat.categories)
    spelling = {key(name): name for name in old}
    names = [spelling.setdefault(key(name), name) for name in names]
    categories = sorted({*old, *names}, key=natural_key)
    number = {name: position for position, name in enumerate(categories)}
    code = np.array([*(number[name] for name in old), -1])[codes(matches[column])]
    code[rows] = np.array([number[name] for name in names], dtype=int)[which]
    matches[column] = pd.Categorical.from_codes(code, pd.Index(categories, dtype=object))


def in_order_of_play(matches: pd.DataFrame) -> pd.DataFrame:
    """The matches by competition, season, round and kick-off, with seasons and rounds numbered."""
    competition = codes(matches["competition"])
    season = _numbered_within(competition, codes(matches["season"]), matches["day"])
    round_ = _numbered_within(season, codes(matches["round"]), matches["day"])
    ties = [codes(matches[name]) for name in ("home", "away", "match_id")]
    order = sort_order(round_, matches["day"], matches["time"], matches["game"], *ties)
    return matches.assign(season_number=season, round_number=round_).iloc[order]


def _numbered_within(parent: Array, name: Array, day: pd.Series[float]) -> Array:
    """Numbers a parent's children: by date where all have one, or else by name.

    The median date keeps a round in its place when one of its matches is postponed.
    """
    child, first = group_numbers(parent, name)
    median = day.groupby(child).median().to_numpy()
    siblings = np.cumsum(run_starts(parent[first])) - 1
    undated = np.bincount(siblings, np.isnan(median))[siblings] > 0
    rank, _ = group_numbers(parent[first], np.where(undated, 0, median), name[first])
    return np.asarray(rank[child])

"""Where a forecast goes when neither a result nor a match to come has its own date.

The schedule says which match it could be about. But a forecast never moves to a match that had
started when it was made, nor to one of which its model has another forecast.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from sitegen.basics.arrays import codes
from sitegen.matching.keys import NO_MATCH, UNSTATED, MatchKey, as_keys, key_columns
from sitegen.matching.moves import Schedule, is_within_days
from sitegen.matching.status import Status
from sitegen.reading.dates import DAY
from sitegen.reading.orientation import turn
from sitegen.targets.lookups import WINNER_COLUMNS, figure_columns

_DAYS_ROUND_A_SEASON = 45
_HAD_STARTED = "which may have started when it was made"
_HAS_ITS_OWN = "of which the model has another forecast"
_IN_DOUBT = "which may be another match"


class Placement(NamedTuple):
    """Where a forecast ends up. UPCOMING with NO_MATCH is a match that only the record knows."""

    match: int
    status: Status
    moved: bool = False
    passed_over: int = NO_MATCH  # a match that it might have moved to
    reason: str = ""  # why it did not
    is_a_guess: bool = False  # a move from the record, on the evidence of teams and dates alone


class Forecast(NamedTuple):
    row: int
    key: MatchKey
    match: int  # that it joined by its id, or by its teams and date
    model: int
    on_record: bool
    is_stranded: bool  # only the record has a match on its date
    is_true: bool  # neither hindsight nor a backtest
    made_day: float
    made: float  # in seconds, or NaN if it has no time of day
    figures: list[float]  # its pick and then the rest, for the teams in alphabetical order

    def repeats(self, other: Forecast) -> bool:
        """Whether the other has its figures. It may have more, as an archive has derived ones."""
        pairs = zip(self.figures, other.figures, strict=True)
        return all(math.isnan(own) or abs(own - theirs) < 1e-9 for own, theirs in pairs)

    @property
    def is_only_a_pick(self) -> bool:
        return all(map(math.isnan, self.figures[1:]))


def place_strays(
    forecasts: pd.DataFrame, matches: pd.DataFrame, schedule: Schedule
) -> dict[int, Placement]:
    """For each row of `forecasts` that `is_stray`. They also have a `match` and `is_stranded`."""
    series = defaultdict(list)
    for stray in _as_forecasts(forecasts[forecasts["is_stray"]]):
        series[stray.key, stray.model, stray.on_record].append(stray)
    meetings = {match for key, _, _ in series for match in schedule.meetings(key)}
    joined = forecasts[~forecasts["is_stray"] & forecasts["match"].isin(meetings)]
    placer = _Placer(_as_forecasts(joined), matches, schedule)
    by_teams = defaultdict(list)
    for own in series.values():
        for stray in own:
            by_teams[stray.key.teams, stray.model].append((stray, placer.place(stray, own)))
    return {
        stray.row: placer.stay(stray, to.match, _IN_DOUBT)
        if to.is_a_guess and any(placer.also_claims(to.match, stray, *other) for other in placed)
        else to
        for placed in by_teams.values()
        for stray, to in placed
    }


def _as_forecasts(rows: pd.DataFrame) -> Iterator[Forecast]:
    facing = rows.copy()
    turn(facing, codes(rows["home"]) > codes(rows["away"]))
    # A forecast of the winner is known by that alone, since an old record holds no more.
    figures = facing[figure_columns(facing)]
    of_winner = figures.columns.isin(WINNER_COLUMNS)
    figures.loc[figures.loc[:, of_winner].notna().any(axis=1), ~of_winner] = np.nan
    columns = {
        "row": rows.index,
        "key": as_keys(key_columns(rows)),
        "match": rows["match"],
        "model": codes(rows["model"]).tolist(),
        "on_record": rows["recorded"] & ~rows["frozen"],
        "is_stranded": rows["is_stranded"],
        "is_true": ~(rows["hindsight"] | rows["backtest"]),
        "made_day": rows["made_day"],
        "made": rows["made_day"] * DAY + rows["made_time"] - rows["made_offset"].fillna(0),
        "figures": figures.to_numpy().tolist(),
    }
    return map(Forecast, *(columns[name] for name in Forecast._fields), strict=True)


class _Placer:
    """Places stray forecasts. A `series` is one model's of one date, in data/ or on record."""

    def __init__(
        self, joined: Iterator[Forecast], matches: pd.DataFrame, schedule: Schedule
    ) -> None:
        self._matches, self._schedule = matches, schedule
        self._keys = as_keys(key_columns(matches))
        kick_off = matches["day"] * DAY + matches["time"] - matches["offset"].fillna(0)
        self._kick_off = kick_off.tolist()
        self._played, self._to_come = matches["played"].tolist(), matches["to_come"].tolist()
        self._joined: dict[tuple[int, int], list[Forecast]] = defaultdict(list)
        for one in joined:
            self._joined[one.match, one.model].append(one)

    def place(self, stray: Forecast, series: list[Forecast]) -> Placement:
        match = self._likeliest_match(stray, series)
        if match is None:
            return self.stay(stray)
        is_same = self._has_same_forecast(match, series)
        if self._had_started(match, stray, is_same):
            return self.stay(stray, match, _HAD_STARTED)
        if not is_same and self._rivals(match, stray):
            return self._yield_to_rivals(stray, series, match)
        is_doubtful = stray.is_stranded and self._schedule.is_taken(stray.key)
        if not is_same and (is_doubtful or self._is_archived(stray)):
            return self.stay(stray, match, _IN_DOUBT)
        waiting = Status.UPCOMING if self._to_come[match] else Status.NOT_PLAYED
        same_round = stray.key.round == self._keys[match].round != UNSTATED
        return Placement(
            match,
            Status.SCORED if self._played[match] else waiting,
            moved=True,
            is_a_guess=stray.is_stranded and not (is_same or same_round),
        )

    def also_claims(self, match: int, stray: Forecast, other: Forecast, to: Placement) -> bool:
        """Whether the model's recorded forecast of another date could as well be of the match."""
        if not other.is_stranded or other.key.day == stray.key.day or other.repeats(stray):
            return False
        has_no_other_match = to.match == match or to.status == Status.UNMATCHED
        return has_no_other_match and match in self._schedule.near(other.key, other.made_day)

    def stay(self, stray: Forecast, passed_over: int = NO_MATCH, reason: str = "") -> Placement:
        """Leaves a forecast on its own date, and so not scored."""
        if stray.match != NO_MATCH or self._is_archived(stray):
            return Placement(stray.match, Status.NOT_PLAYED, passed_over=passed_over, reason=reason)
        if stray.is_stranded and self._schedule.is_still_to_come(stray.key):
            return Placement(NO_MATCH, Status.UPCOMING)
        return Placement(NO_MATCH, Status.UNMATCHED, passed_over=passed_over, reason=reason)

    def _yield_to_rivals(self, stray: Forecast, series: list[Forecast], match: int) -> Placement:
        """The date may have been changed along with the forecast, which makes this an old one."""
        is_listed = stray.match != NO_MATCH or self._is_archived(stray)
        if is_listed or self._is_another_match(match, series):
            return self.stay(stray, match, _HAS_ITS_OWN)
        # A forecast on record never gives way in silence to one that is not.
        is_off_record = not any(rival.on_record for rival in self._rivals(match, stray))
        needs_warning = stray.on_record and is_off_record and self._played[match]
        status = Status.UNMATCHED if needs_warning else Status.SUPERSEDED
        return Placement(NO_MATCH, status, passed_over=match, reason=_HAS_ITS_OWN)

    def _likeliest_match(self, stray: Forecast, series: list[Forecast]) -> int | None:
        schedule, key = self._schedule, stray.key
        if stray.match != NO_MATCH:
            return schedule.rescheduled(stray.match)
        if not stray.is_stranded:
            return schedule.moved(key)
        # The record cannot be given a match's new date, so it has to find the match.
        copies = [m for m in schedule.meetings(key) if self._has_same_forecast(m, series)]
        if len(copies) == 1 and not stray.is_only_a_pick:
            return copies[0]
        result = schedule.moved(key, since=stray.made_day)
        if result is None:
            return schedule.put_off(key, since=stray.made_day)
        may_be_the_next_game = is_within_days(key, self._keys[result])
        if may_be_the_next_game and schedule.is_still_to_come(key):
            return result if self._rivals(result, stray) else None
        return result

    def _rivals(self, match: int, stray: Forecast) -> list[Forecast]:
        """Its model's own forecasts of the match. A backtest is no rival to a true forecast."""
        own = self._joined.get((match, stray.model), [])
        return [one for one in own if one.is_true or not stray.is_true]

    def _is_another_match(self, match: int, series: list[Forecast]) -> bool:
        """Whether the match was on record already, when the series last went on record."""
        recorded = [one.made for one in self._rivals(match, series[0]) if one.on_record]
        return series[0].on_record and min(recorded, default=math.inf) <= max(
            s.made for s in series
        )

    def _has_same_forecast(self, match: int, series: list[Forecast]) -> bool:
        """Whether the match's own forecast is one of the series, under a corrected date."""
        rivals = self._rivals(match, series[0])
        is_repeated = any(one.repeats(rival) for one in series for rival in rivals)
        return is_repeated and not self._is_another_match(match, series)

    def _had_started(self, match: int, stray: Forecast, is_same: bool) -> bool:
        day, kick_off = self._keys[match].day, self._kick_off[match]
        if not stray.is_true or day == UNSTATED:
            return False
        if not math.isnan(stray.made + kick_off):
            return bool(stray.made > kick_off)
        if not stray.on_record:
            return stray.made_day > day
        # `record` took it before its own date, but perhaps after a match earlier that same day.
        return day < stray.key.day and stray.made_day >= day + is_same

    def _is_archived(self, stray: Forecast) -> bool:
        """Whether it is of an archived season, whose list of cancelled matches may be gone."""
        key = stray.key
        for season in self._archived_seasons if stray.is_stranded else ():
            if key.competition not in (season.competition, UNSTATED):
                continue
            if key.season == season.season:
                return True
            has_begun = key.day >= season.first_day - _DAYS_ROUND_A_SEASON
            ends = min(key.day - _DAYS_ROUND_A_SEASON, stray.made_day) <= season.last_day
            if key.season == UNSTATED and has_begun and ends and season.teams & set(key.teams):
                return True
        return False

    @cached_property
    def _archived_seasons(self) -> list[_Season]:
        by_season = defaultdict(list)
        for key, is_frozen in zip(self._keys, self._matches["frozen"], strict=True):
            if is_frozen:
                by_season[key.competition, key.season].append(key)
        return [
            _Season(
                competition,
                season,
                first_day=min(key.day for key in keys),
                last_day=max(key.day for key in keys),
                teams={team for key in keys for team in key.teams},
            )
            for (competition, season), keys in by_season.items()
        ]


class _Season(NamedTuple):
    competition: int
    season: int
    first_day: int
    last_day: int
    teams: set[int]

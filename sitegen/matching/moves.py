"""Whether a match with no result is still to come, or was played on another day."""

import math
from collections import defaultdict
from collections.abc import Callable
from datetime import date
from functools import cached_property

import pandas as pd
from dateutil.relativedelta import relativedelta

from sitegen.basics.arrays import Array
from sitegen.matching.keys import UNSTATED, MatchKey

DAYS_EARLY = 3
MONTHS_LATE = 6
_DAYS_IN_A_SERIES = 6


class Schedule:
    """The matches that are known, by their position in `matches`."""

    def __init__(
        self, matches: list[MatchKey], played: set[int], rows: pd.DataFrame, listed: Array
    ) -> None:
        """`listed` is the match that each of `rows` lists, or -1."""
        self._matches, self._played = matches, played
        self._called_off = set(listed[rows["called_off"]].tolist())
        self._cancelled = set(listed[rows["cancelled"]].tolist())
        self._by_teams: dict[tuple[int, int], list[int]] = defaultdict(list)
        self._latest: dict[int, int] = {}
        self._rounds: dict[int, set[tuple[int, int]]] = defaultdict(set)
        for number, match in enumerate(matches):
            self._by_teams[match.teams].append(number)
            if number in played:
                latest = self._latest.get(match.competition, 0)
                self._latest[match.competition] = max(match.day, latest)
                self._rounds[match.round].add((match.competition, match.season))
        # The files that list each match, and those that list it with no result.
        self._files: dict[int, set[int]] = defaultdict(set)
        self._fixture_lists: dict[int, set[int]] = defaultdict(set)
        listings = pd.DataFrame(
            {"match": listed, "file": rows["file"], "blank": rows["outcome"].isna()}
        )
        unplayed = {matches[number].teams for number in set(range(len(matches))) - played}
        wanted = [number for teams in unplayed for number in self._by_teams[teams]]
        for number, file, blank in listings[listings["match"].isin(wanted)].to_numpy().tolist():
            self._files[number].add(file)
            if blank:
                self._fixture_lists[number].add(file)

    def fixtures_to_come(self) -> set[int]:
        waiting = set(range(len(self._matches))) - self._played - self._called_off
        return {number for number in waiting if self.is_still_to_come(self._matches[number])}

    def is_still_to_come(self, key: MatchKey) -> bool:
        """Whether it is dated from its competition's latest result on, or its round has none."""
        days = [
            day
            for competition, day in self._latest.items()
            if key.competition == competition or UNSTATED in (key.competition, competition)
        ]
        if key.day != UNSTATED and (not days or max(days) > 0):
            return key.day >= max(days, default=0)
        if key.round == UNSTATED or key.leg == 1:
            return True
        return not any(
            key.agrees_with(key._replace(competition=competition, season=season))
            for competition, season in self._rounds[key.round]
        )

    def meetings(self, key: MatchKey) -> list[int]:
        """Every match between its teams."""
        return self._by_teams.get(key.teams, [])

    def is_taken(self, key: MatchKey) -> bool:
        """Whether one of its teams met another opponent that day, as if a name was mistyped."""
        opponents = (self._opponents.get((team, key.day), set()) for team in key.teams)
        return any(found - set(key.teams) for found in opponents)

    @cached_property
    def _opponents(self) -> dict[tuple[int, int], set[int]]:
        """Each team's opponents, by team and day."""
        found = defaultdict(set)
        for number, match in enumerate(self._matches):
            if number not in self._called_off:
                found[match.home, match.day].add(match.away)
                found[match.away, match.day].add(match.home)
        return found

    def moved(self, key: MatchKey, since: float = math.inf) -> int | None:
        """The result for a forecast whose own match is not listed, if only one can be meant.

        It may have been brought forward to any day `since` that one.
        """

        def is_postponed(match: MatchKey) -> bool:
            # A round that no result has may be only another way to spell one.
            is_another_round = _rounds_differ(key, match) and key.round in self._rounds
            return match.home == key.home and not is_another_round and not self.is_taken(key)

        result = self._only(
            [number for number in self.near(key, since) if number in self._played],
            lambda match: match.round == key.round != UNSTATED,
            lambda match: is_within_days(key, match),
            is_postponed,
        )
        return None if result is None or self._ended_a_series(result, key) else result

    def put_off(self, key: MatchKey, since: float) -> int | None:
        """The one unplayed match that a forecast can be about."""
        fixtures = [
            number
            for number in self.near(key, since)
            if number not in self._played and number not in self._cancelled
            if not _rounds_differ(key, self._matches[number])
        ]
        return self._only(fixtures, lambda match: match.home == key.home)

    def _ended_a_series(self, result: int, key: MatchKey) -> bool:
        """Whether the result is an earlier game of a series, in which `key` was never needed."""
        day = self._matches[result].day
        earlier = (self._matches[n].day for n in self.meetings(key) if n in self._played)
        return day < key.day and any(0 < day - other <= _DAYS_IN_A_SERIES for other in earlier)

    def rescheduled(self, fixture: int) -> int | None:
        """The result that is plainly this unplayed fixture, and no other one, on another day."""
        result = self._replay_of(fixture)
        own = self._matches[fixture]
        if result is None or self._ended_a_series(result, own):
            return None
        if fixture in self._cancelled and not own.round == self._matches[result].round != UNSTATED:
            return None
        rivals = (
            self._matches[number]
            for number in self._by_teams[own.teams]
            if number != fixture and number not in self._played
            if self._replay_of(number) == result
        )
        # One match may be put off twice. Two games of a series were not both replayed as one.
        is_one_match = all(
            rival.round == own.round != UNSTATED and not is_within_days(own, rival)
            for rival in rivals
        )
        return result if is_one_match else None

    def _replay_of(self, fixture: int) -> int | None:
        own = self._matches[fixture]

        def is_listed_apart(number: int) -> bool:
            """A file that lists both holds them for two matches, unless one was put off."""
            match = self._matches[number]
            if is_within_days(own, match):
                return bool(self._files[fixture] & self._files[number])
            was_put_off = fixture in self._called_off or match.round == own.round != UNSTATED
            return not was_put_off and bool(self._files[fixture] & self._fixture_lists[number])

        candidates = [
            number
            for number in self.near(own)
            if number in self._played
            if not _rounds_differ(own, self._matches[number]) and not is_listed_apart(number)
        ]
        return self._only(
            candidates,
            lambda match: is_within_days(own, match),
            lambda match: match.home == own.home,
        )

    def near(self, key: MatchKey, since: float = math.inf) -> list[int]:
        """The teams' matches to which one on this date could have been moved."""
        if UNSTATED in (key.day, key.home):
            return []
        last = (date.fromordinal(key.day) + relativedelta(months=MONTHS_LATE)).toordinal()
        return [
            number
            for number in self.meetings(key)
            if min(key.day - DAYS_EARLY, since) <= self._matches[number].day <= last
            and key.agrees_with(self._matches[number])
        ]

    def _only(self, candidates: list[int], *tests: Callable[[MatchKey], bool]) -> int | None:
        """The candidate that alone passes a test, trying the tests in turn."""
        for test in tests:
            if len(found := [n for n in candidates if test(self._matches[n])]) == 1:
                return found[0]
        return None


def is_within_days(one: MatchKey, other: MatchKey) -> bool:
    return abs(one.day - other.day) <= DAYS_EARLY


def _rounds_differ(one: MatchKey, other: MatchKey) -> bool:
    return one.round != other.round and UNSTATED not in (one.round, other.round)

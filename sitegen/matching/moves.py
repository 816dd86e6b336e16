"""Whether a match with no result is still to come, or was played on another day."""

from collections import defaultdict
from collections.abc import Callable
from datetime import date

import pandas as pd
from dateutil.relativedelta import relativedelta

from sitegen.arrays import Array
from sitegen.matching.keys import UNSTATED, MatchKey

DAYS_EARLY = 3
MONTHS_LATE = 6


class Schedule:
    """The listed matches, by their position in `matches`."""

    def __init__(
        self, matches: list[MatchKey], played: set[int], rows: pd.DataFrame, listed: Array
    ) -> None:
        """`listed` is the match that each of `rows` lists, or -1."""
        self._matches, self._played = matches, played
        self._called_off = set(listed[rows["called_off"]].tolist())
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
        """It is dated on or after its competition's latest result, or its round has none."""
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

    def moved(self, key: MatchKey) -> int | None:
        """The result for a forecast whose own match is not listed, if only one can be meant."""

        def is_another_round(match: MatchKey) -> bool:
            # A round that no result has may be only another way to spell one.
            return _rounds_differ(key, match) and key.round in self._rounds

        return self._only(
            self._results_near(key),
            lambda match: match.round == key.round != UNSTATED,
            lambda match: _is_within_days(key, match),
            lambda match: match.home == key.home and not is_another_round(match),
        )

    def put_off(self, key: MatchKey) -> int | None:
        """The one unplayed fixture that a forecast can be about, if no result can."""
        fixtures = [
            number
            for number in self._near(key)
            if number not in self._played and not _rounds_differ(key, self._matches[number])
        ]
        if self.moved(key) is not None:
            return None
        return self._only(fixtures, lambda match: match.home == key.home)

    def rescheduled(self, fixture: int) -> int | None:
        """The result that is plainly this unplayed fixture, and no other one, on another day."""
        result = self._replay_of(fixture)
        if result is None:
            return None
        own = self._matches[fixture]
        rivals = (
            self._matches[number]
            for number in self._by_teams[own.teams]
            if number != fixture and number not in self._played
            if self._replay_of(number) == result
        )
        # One match may be put off twice. Two games of a series were not both replayed as one.
        is_one_match = all(
            rival.round == own.round != UNSTATED and not _is_within_days(own, rival)
            for rival in rivals
        )
        return result if is_one_match else None

    def _replay_of(self, fixture: int) -> int | None:
        own = self._matches[fixture]

        def is_listed_apart(number: int) -> bool:
            """A file that lists both holds them for two matches, unless one was put off."""
            match = self._matches[number]
            if _is_within_days(own, match):
                return bool(self._files[fixture] & self._files[number])
            was_put_off = fixture in self._called_off or match.round == own.round != UNSTATED
            return not was_put_off and bool(self._files[fixture] & self._fixture_lists[number])

        candidates = [
            number
            for number in self._results_near(own)
            if not _rounds_differ(own, self._matches[number]) and not is_listed_apart(number)
        ]
        return self._only(
            candidates,
            lambda match: _is_within_days(own, match),
            lambda match: match.home == own.home,
        )

    def _results_near(self, key: MatchKey) -> list[int]:
        return [number for number in self._near(key) if number in self._played]

    def _near(self, key: MatchKey) -> list[int]:
        if UNSTATED in (key.day, key.home):
            return []
        last = (date.fromordinal(key.day) + relativedelta(months=MONTHS_LATE)).toordinal()
        return [
            number
            for number in self._by_teams.get(key.teams, [])
            if key.day - DAYS_EARLY <= self._matches[number].day <= last
            and key.agrees_with(self._matches[number])
        ]

    def _only(self, candidates: list[int], *tests: Callable[[MatchKey], bool]) -> int | None:
        """The candidate that alone passes a test, trying the tests in turn."""
        for test in tests:
            if len(found := [n for n in candidates if test(self._matches[n])]) == 1:
                return found[0]
        return None


def _is_within_days(one: MatchKey, other: MatchKey) -> bool:
    return abs(one.day - other.day) <= DAYS_EARLY


def _rounds_differ(one: MatchKey, other: MatchKey) -> bool:
    return one.round != other.round and UNSTATED not in (one.round, other.round)

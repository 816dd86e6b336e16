"""What a row says about which match it is, and the index that finds it by id or by teams."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, codes, group_numbers, named_rows

UNSTATED = -1
NO_MATCH = -1
_DAYS_AN_ID_HOLDS = 200


class MatchKey(NamedTuple):
    """What identifies a match. Each field is a code, a number, a date's ordinal or UNSTATED."""

    competition: int
    season: int
    match_id: int
    game: int
    round: int
    home: int
    away: int
    day: int
    leg: int  # 1 if it has no date, and its round holds both home and away legs

    @property
    def teams(self) -> tuple[int, int]:
        return (self.home, self.away) if self.home < self.away else (self.away, self.home)

    def agrees_with(self, other: MatchKey) -> bool:
        """Competition, season, id and game number are equal wherever both state one."""
        return self[:4] == other[:4] or all(
            mine == theirs or UNSTATED in (mine, theirs)
            for mine, theirs in zip(self[:4], other[:4], strict=True)
        )

    def could_be_undated(self, other: MatchKey) -> bool:
        """Whether two keys of a round can be one match: one is undated, and they are not legs."""
        is_other_leg = 1 in (self.leg, other.leg) and self.home != other.home
        return UNSTATED in (self.day, other.day) and not is_other_leg

    def may_share_id(self, other: MatchKey) -> bool:
        """Ids may start again each year. Far apart, only a season can say that they do not."""
        if UNSTATED in (self.day, other.day) or self.season == other.season != UNSTATED:
            return True
        return abs(self.day - other.day) <= _DAYS_AN_ID_HOLDS

    def filled_from(self, other: MatchKey) -> MatchKey:
        return MatchKey(*(b if a == UNSTATED else a for a, b in zip(self, other, strict=True)))


def key_columns(table: pd.DataFrame) -> list[Array]:
    return [
        table[name].fillna(UNSTATED).to_numpy(np.int64)
        if name in ("day", "game", "leg")
        else codes(table[name])
        for name in MatchKey._fields
    ]


def as_keys(columns: list[Array]) -> list[MatchKey]:
    return named_rows(MatchKey, **dict(zip(MatchKey._fields, columns, strict=True)))


def distinct_keys(table: pd.DataFrame) -> tuple[list[MatchKey], Array]:
    """The distinct keys, in an order that ignores the rows' order, and each row's key."""
    columns = key_columns(table)
    key_of_row, first = group_numbers(*columns)
    return as_keys([column[first] for column in columns]), key_of_row


class IdClash(Exception):
    """The key's id belongs to a match between other teams."""


class Ambiguous(Exception):
    """The key fits two matches."""


class MatchIndex:
    """Matches by id, by date and by round. Each exception above carries the matches concerned."""

    def __init__(self, any_undated: bool) -> None:
        self.matches: list[MatchKey] = []
        self._any_undated = any_undated
        self._by_id: dict[int, list[int]] = defaultdict(list)
        self._by_teams: dict[tuple[object, ...], list[int]] = defaultdict(list)

    def add(self, key: MatchKey) -> int:
        """The key's match, which is new if no known one fits."""
        match = self.by_id(key)
        if match is None:
            match = self.by_teams(key)
        if match is None:
            match = len(self.matches)
            self.matches.append(key)
            self._file(key, match)
        else:
            known = self.matches[match] = self.matches[match].filled_from(key)
            self._file(known, match)
            self._file(key.filled_from(known), match)
        return match

    def _file(self, key: MatchKey, match: int) -> None:
        shelves = []
        if key.match_id != UNSTATED:
            shelves.append(self._by_id[key.match_id])
        if key.home != UNSTATED:
            if key.day != UNSTATED:
                shelves.append(self._by_teams[key.teams, key.day])
            if self._any_undated and UNSTATED not in (key.season, key.round):
                shelves.append(self._by_teams[key.teams, key.season, key.round])
        for shelf in shelves:
            if match not in shelf:
                shelf.append(match)

    def by_id(self, key: MatchKey) -> int | None:
        if key.match_id not in self._by_id:
            return None
        anytime = key._replace(game=UNSTATED)
        found = [
            match
            for match in self._by_id[key.match_id]
            if anytime.agrees_with(self.matches[match]) and key.may_share_id(self.matches[match])
        ]
        same_teams = [
            match
            for match in found
            if UNSTATED in (key.home, self.matches[match].home)
            or key.teams == self.matches[match].teams
        ]
        if found and not same_teams:
            raise IdClash(found[0])
        # Ids may start again each season; the date then tells which is meant.
        same_day = [match for match in same_teams if self.matches[match].day == key.day]
        return _only(same_day or same_teams)

    def by_teams(self, key: MatchKey) -> int | None:
        """The teams' match on that date or, where either has no date, in that season and round."""
        teams = key.teams
        found = self._by_teams.get((teams, key.day), [])
        if self._any_undated:
            found = found + [
                match
                for match in self._by_teams.get((teams, key.season, key.round), [])
                if key.could_be_undated(self.matches[match]) and match not in found
            ]
        if not found:
            return None
        return _only([match for match in found if key.agrees_with(self.matches[match])])


def _only(matches: list[int]) -> int | None:
    if len(matches) > 1:
        raise Ambiguous(*matches[:2])
    return matches[0] if matches else None

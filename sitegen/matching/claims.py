"""What a row says about which match it is, and the index that finds it by id or by teams."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pandas as pd

from sitegen.arrays import Array, codes, group_numbers

UNSTATED = -1


class Claim(NamedTuple):
    """Each field is a code, a game number or a date's ordinal; or UNSTATED."""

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

    def agrees_with(self, other: "Claim") -> bool:
        """Competition, season, id and game number are equal wherever both state one."""
        return self[:4] == other[:4] or all(
            mine == theirs or UNSTATED in (mine, theirs)
            for mine, theirs in zip(self[:4], other[:4], strict=True)
        )

    def could_be_undated(self, other: "Claim") -> bool:
        """For two claims on one round: one has no date, and they are not two legs of a tie."""
        is_other_leg = 1 in (self.leg, other.leg) and self.home != other.home
        return UNSTATED in (self.day, other.day) and not is_other_leg

    def filled_from(self, other: "Claim") -> "Claim":
        return Claim(*(b if a == UNSTATED else a for a, b in zip(self, other, strict=True)))


def claim_columns(table: pd.DataFrame) -> list[Array]:
    return [
        table[name].fillna(UNSTATED).to_numpy(np.int64)
        if name in ("day", "game", "leg")
        else codes(table[name])
        for name in Claim._fields
    ]


def as_claims(columns: list[Array]) -> list[Claim]:
    return list(map(Claim._make, zip(*(column.tolist() for column in columns), strict=True)))


def distinct_claims(table: pd.DataFrame) -> tuple[list[Claim], Array]:
    """The distinct claims, in an order that ignores the rows' order, and each row's claim."""
    columns = claim_columns(table)
    claim_of_row, first = group_numbers(*columns)
    return as_claims([column[first] for column in columns]), claim_of_row


class IdClash(Exception):
    """The claim's id belongs to a match between other teams."""


class Ambiguous(Exception):
    """The claim fits two matches."""


class MatchIndex:
    """Matches by id, by date and by round. Each exception above carries the matches concerned."""

    def __init__(self, any_undated: bool) -> None:
        self.matches: list[Claim] = []
        self._any_undated = any_undated
        self._by_id: dict[int, list[int]] = defaultdict(list)
        self._by_teams: dict[tuple[int, ...], list[int]] = defaultdict(list)

    def add(self, claim: Claim) -> int:
        """The claim's match, which is new if no known one fits."""
        match = self.by_id(claim)
        if match is None:
            match = self.by_teams(claim)
        if match is None:
            match = len(self.matches)
            self.matches.append(claim)
            self._file(claim, match)
        else:
            known = self.matches[match] = self.matches[match].filled_from(claim)
            self._file(known, match)
            self._file(claim.filled_from(known), match)
        return match

    def _file(self, claim: Claim, match: int) -> None:
        shelves = []
        if claim.match_id != UNSTATED:
            shelves.append(self._by_id[claim.match_id])
        if claim.home != UNSTATED:
            if claim.day != UNSTATED:
                shelves.append(self._by_teams[*claim.teams, claim.day])
            if self._any_undated and UNSTATED not in (claim.season, claim.round):
                shelves.append(self._by_teams[*claim.teams, claim.season, claim.round])
        for shelf in shelves:
            if match not in shelf:
                shelf.append(match)

    def by_id(self, claim: Claim) -> int | None:
        if claim.match_id not in self._by_id:
            return None
        anytime = claim._replace(game=UNSTATED)
        found = [m for m in self._by_id[claim.match_id] if anytime.agrees_with(self.matches[m])]
        same_teams = [
            match
            for match in found
            if UNSTATED in (claim.home, self.matches[match].home)
            or claim.teams == self.matches[match].teams
        ]
        if found and not same_teams:
            raise IdClash(found[0])
        # Ids may start again each season; the date then tells which is meant.
        same_day = [match for match in same_teams if self.matches[match].day == claim.day]
        return _only(same_day or same_teams)

    def by_teams(self, claim: Claim) -> int | None:
        """On the same date or, where either has no date, in the same season and round."""
        teams = claim.teams
        found = self._by_teams.get((*teams, claim.day), [])
        if self._any_undated:
            found = found + [
                match
                for match in self._by_teams.get((*teams, claim.season, claim.round), [])
                if claim.could_be_undated(self.matches[match]) and match not in found
            ]
        if not found:
            return None
        return _only([match for match in found if claim.agrees_with(self.matches[match])])


def _only(matches: list[int]) -> int | None:
    if len(matches) > 1:
        raise Ambiguous(*matches[:2])
    return matches[0] if matches else None

"""Which match each row is about: results and fixtures first, then predictions by rules 1 to 3."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import numpy as np
from dateutil.relativedelta import relativedelta

from sitegen.arrays import Array, sort_order
from sitegen.matching.claims import (
    UNSTATED,
    Ambiguous,
    Claim,
    IdClash,
    MatchIndex,
    as_claims,
    claim_columns,
    distinct_claims,
)
from sitegen.matching.matches import describe_matches
from sitegen.matching.status import Status
from sitegen.problems import Problems, quoted
from sitegen.reading.rows import Rows

NO_MATCH = -1
DAYS_EARLY = 3
MONTHS_LATE = 6


@dataclass(frozen=True)
class Links:
    """The arrays have one entry a row, but for the first."""

    size: int  # how many matches there are
    to_come: Array  # one entry a match: it has no result, and is not overdue
    claim: Array
    listed: Array  # the match that the row's result or fixture is
    predicted: Array  # the match that its prediction is about
    moved: Array
    status: Array  # of a prediction, before one model's forecasts of a match are compared


def link_rows(rows: Rows, problems: Problems) -> Links:
    linker = _Linker(rows, problems)
    linker.list_matches()
    problems.stop_on_errors()
    linker.join_directly()
    linker.join_the_rest()
    problems.stop_on_errors()
    return linker.links()


class _Linker:
    def __init__(self, rows: Rows, problems: Problems) -> None:
        self.rows, self.problems = rows, problems
        self.claims, self.claim = distinct_claims(rows.table)
        self.lists = rows.table["lists"].to_numpy()
        self.predicts = rows.table["predicts"].to_numpy()
        self.index = MatchIndex(any_undated=bool(rows.table["day"].isna().any()))
        self.played: set[int] = set()
        self.to_come: set[int] = set()
        # One entry a claim.
        self.listed = np.full(len(self.claims), NO_MATCH)
        self.predicted = np.full(len(self.claims), NO_MATCH)
        self.moved = np.zeros(len(self.claims), dtype=bool)
        self.status = np.full(len(self.claims), Status.SCORED)

    def links(self) -> Links:
        return Links(
            len(self.index.matches),
            np.isin(np.arange(len(self.index.matches)), list(self.to_come)),
            self.claim,
            np.where(self.lists, self.listed[self.claim], NO_MATCH),
            np.where(self.predicts, self.predicted[self.claim], NO_MATCH),
            self.moved[self.claim],
            self.status[self.claim],
        )

    def list_matches(self) -> None:
        numbers = self._fullest_first(self.lists)
        self.listed[numbers] = [self._apply(self.index.add, number) for number in numbers]
        has_result = self.lists & self.rows.table["outcome"].notna().to_numpy()
        self.played = set(self.listed[self.claim[has_result]].tolist())

    def join_directly(self) -> None:
        self.predicted = self.listed.copy()
        pending = self.predicts & ~np.isin(self.listed, list(self.played))[self.claim]
        numbers = np.unique(self.claim[pending]).tolist()
        self.predicted[numbers] = [self._apply(self._by_id_or_teams, number) for number in numbers]

    def _by_id_or_teams(self, claim: Claim) -> int | None:
        by_id = self.index.by_id(claim)
        if by_id in self.played:
            return by_id
        by_teams = self.index.by_teams(claim)
        return by_teams if by_id is None or by_teams in self.played else by_id

    def join_the_rest(self) -> None:
        pending = self.predicts & ~np.isin(self.predicted, list(self.played))[self.claim]
        if not pending.any() and len(self.played) == len(self.index.matches):
            return
        links = self.links()
        table = describe_matches(self.rows, links.size, self.claim, links.listed, links.predicted)
        results = _Results(as_claims(claim_columns(table)), self.played)
        unplayed = set(range(links.size)) - self.played
        self.to_come = {m for m in unplayed if results.is_still_to_come(results.matches[m])}
        for number in self._fullest_first(pending):
            claim, fixture = self.claims[number], self.predicted[number]
            if fixture != NO_MATCH and claim.match_id != UNSTATED:
                known = results.matches[fixture]
                unstated = {"competition": UNSTATED, "season": UNSTATED}
                claim = claim.filled_from(known._replace(**unstated))
            if results.is_still_to_come(claim):
                self.status[number] = Status.UPCOMING
                if fixture == NO_MATCH:
                    self.predicted[number] = self._apply(self.index.add, number)
                self.to_come.add(int(self.predicted[number]))
            elif (match := results.moved(claim)) is not None:
                self.predicted[number], self.moved[number] = match, True
            else:
                self.status[number] = Status.UNMATCHED if fixture == NO_MATCH else Status.NOT_PLAYED

    def _fullest_first(self, among: Array) -> list[int]:
        """Claims that say more go first, so that vaguer ones find them whatever the row order."""
        numbers, first = np.unique(self.claim[among], return_index=True)
        part = self.rows.table.iloc[np.flatnonzero(among)[first]]
        vague = [part[name].isna() for name in ("match_id", "home", "day", "competition", "season")]
        return list(numbers[sort_order(*vague, part["game"] < 0)].tolist())

    def _apply(self, rule: Callable[[Claim], int | None], number: int) -> int:
        try:
            match = rule(self.claims[number])
        except (IdClash, Ambiguous) as error:
            kind = (
                "ids for two matches" if isinstance(error, IdClash) else "rows that fit two matches"
            )
            self.problems.errors.add_each(kind, [error], lambda e: self._explain(number, e))
            return NO_MATCH
        return NO_MATCH if match is None else match

    def _explain(self, number: int, error: Exception) -> str:
        def row_of(claims: Array) -> int:
            return int(np.argmax(claims[self.claim]))

        def cite(row: int) -> str:
            return f"{self.rows.fixture(row)} ({self.rows.place(row)})"

        row = row_of(np.arange(len(self.claims)) == number)
        numbers = range(len(self.claims))
        others = [
            row_of(
                np.array(
                    [
                        n != number and _is_part_of(self.claims[n], self.index.matches[match])
                        for n in numbers
                    ]
                )
            )
            for match in error.args
        ]
        if isinstance(error, IdClash):
            return (
                f"match_id {quoted(self.rows.table['match_id'].iat[row])} is both {cite(row)} and "
                f"{cite(others[0])}. Correct the id, add an alias under [teams] or, if the files "
                'number matches differently, set columns = { match_id = "" } for one of them.'
            )
        return (
            f"{cite(row)} fits two matches: {cite(others[0])} and {cite(others[1])}. Give the row "
            "a date, competition or match_id, or set doubleheaders = true for its file."
        )


def _is_part_of(claim: Claim, match: Claim) -> bool:
    """Whether the claim could be the one that first listed the match."""
    same_key = (claim.match_id, claim.game, claim.competition) == (
        match.match_id,
        match.game,
        match.competition,
    )
    return same_key and claim.filled_from(match) == match


class _Results:
    """The played matches, as rule 3 and the test for "upcoming" look them up."""

    def __init__(self, matches: list[Claim], played: set[int]) -> None:
        self.matches = matches
        self._by_teams: dict[tuple[int, int], list[int]] = defaultdict(list)
        self._latest: dict[int, int] = {}
        self._rounds: dict[int, set[tuple[int, int]]] = defaultdict(set)
        for number in played:
            match = matches[number]
            self._by_teams[match.teams].append(number)
            self._latest[match.competition] = max(match.day, self._latest.get(match.competition, 0))
            self._rounds[match.round].add((match.competition, match.season))

    def is_still_to_come(self, claim: Claim) -> bool:
        days = [
            day
            for competition, day in self._latest.items()
            if claim.competition == competition or UNSTATED in (claim.competition, competition)
        ]
        if claim.day != UNSTATED and (not days or max(days) > 0):
            return claim.day >= max(days, default=0)
        return claim.round == UNSTATED or not any(
            claim.agrees_with(claim._replace(competition=competition, season=season))
            for competition, season in self._rounds[claim.round]
        )

    def moved(self, claim: Claim) -> int | None:
        """Rule 3."""
        if UNSTATED in (claim.day, claim.home) or claim.teams not in self._by_teams:
            return None
        last = (date.fromordinal(claim.day) + relativedelta(months=MONTHS_LATE)).toordinal()
        candidates = {
            number: match
            for number in self._by_teams[claim.teams]
            if claim.day - DAYS_EARLY <= (match := self.matches[number]).day <= last
            and claim.agrees_with(match)
        }
        tests: tuple[Callable[[Claim], bool], ...] = (
            lambda match: match.round == claim.round != UNSTATED,
            lambda match: abs(match.day - claim.day) <= DAYS_EARLY,
            lambda match: match.home == claim.home,
        )
        for test in tests:
            if len(found := [number for number, match in candidates.items() if test(match)]) == 1:
                return found[0]
        return None

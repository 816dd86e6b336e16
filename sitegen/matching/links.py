"""Which match each row is about: results and fixtures first, then predictions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from sitegen.arrays import Array, sort_order
from sitegen.matching.keys import (
    Ambiguous,
    IdClash,
    MatchIndex,
    MatchKey,
    as_keys,
    distinct_keys,
    key_columns,
)
from sitegen.matching.matches import describe_matches
from sitegen.matching.moves import Schedule
from sitegen.matching.status import Status
from sitegen.problems import Problems
from sitegen.reading.rows import Rows
from sitegen.wording import quoted

NO_MATCH = -1


@dataclass(frozen=True)
class Links:
    """The arrays have one entry a row, but for the first."""

    size: int  # how many matches there are
    to_come: Array  # one entry a match: it has no result, and is not overdue
    key: Array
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
        self.keys, self.key = distinct_keys(rows.table)
        self.lists = rows.table["lists_match"].to_numpy()
        self.predicts = rows.table["predicts"].to_numpy()
        self.index = MatchIndex(any_undated=bool(rows.table["day"].isna().any()))
        self.played: set[int] = set()
        self.to_come: set[int] = set()
        # One entry a key.
        self.listed = np.full(len(self.keys), NO_MATCH)
        self.predicted = np.full(len(self.keys), NO_MATCH)
        self.moved = np.zeros(len(self.keys), dtype=bool)
        self.status = np.full(len(self.keys), Status.SCORED)

    def links(self) -> Links:
        return Links(
            len(self.index.matches),
            np.isin(np.arange(len(self.index.matches)), list(self.to_come)),
            self.key,
            np.where(self.lists, self.listed[self.key], NO_MATCH),
            np.where(self.predicts, self.predicted[self.key], NO_MATCH),
            self.moved[self.key],
            self.status[self.key],
        )

    def list_matches(self) -> None:
        numbers = self._fullest_first(self.lists)
        if (added := self.index.add_if_distinct([self.keys[n] for n in numbers])) is None:
            added = [self._apply(self.index.add, number) for number in numbers]
        self.listed[numbers] = added
        has_result = self.lists & self.rows.table["outcome"].notna().to_numpy()
        self.played = set(self.listed[self.key[has_result]].tolist())

    def join_directly(self) -> None:
        self.predicted = self.listed.copy()
        pending = self.predicts & ~np.isin(self.listed, list(self.played))[self.key]
        numbers = np.unique(self.key[pending]).tolist()
        self.predicted[numbers] = [self._apply(self._by_id_or_teams, number) for number in numbers]

    def _by_id_or_teams(self, key: MatchKey) -> int | None:
        by_id = self.index.by_id(key)
        if by_id in self.played:
            return by_id
        by_teams = self.index.by_teams(key)
        return by_teams if by_id is None or by_teams in self.played else by_id

    def join_the_rest(self) -> None:
        pending = self.predicts & ~np.isin(self.predicted, list(self.played))[self.key]
        if not pending.any() and len(self.played) == len(self.index.matches):
            return
        links = self.links()
        table = describe_matches(self.rows, links.size, self.key, links.listed, links.predicted)
        schedule = Schedule(as_keys(key_columns(table)), self.played, self.rows.table, links.listed)
        self.to_come = schedule.fixtures_to_come()
        recorded = self.rows.table["recorded"].to_numpy()
        in_data = set(self.key[pending & ~recorded].tolist())
        matches = self.predicted[self.key]
        never_recorded = set(np.setdiff1d(matches[self.predicts], matches[recorded]).tolist())
        for number in sorted(
            self._fullest_first(pending), key=lambda number: number not in in_data
        ):
            key, fixture = self.keys[number], int(self.predicted[number])
            # The record cannot be given a fixture's new date, so it follows the fixture.
            is_stranded = fixture == NO_MATCH and number not in in_data
            if (
                is_stranded
                and self._apply(self._by_id_or_teams, number) == NO_MATCH
                and (new := schedule.put_off(key)) is not None
            ):
                self.predicted[number], self.moved[number] = new, True
                self.status[number] = Status.UPCOMING if new in self.to_come else Status.NOT_PLAYED
                continue
            if fixture == NO_MATCH:
                # If data/ has given it an earlier date, it is not tomorrow's game of a series.
                was_brought_forward = is_stranded and schedule.moved(key) in never_recorded
                is_to_come = schedule.is_still_to_come(key) and not was_brought_forward
            else:
                is_to_come = fixture in self.to_come
            if is_to_come:
                self.status[number] = Status.UPCOMING
                if fixture == NO_MATCH:
                    self.predicted[number] = self._apply(self.index.add, number)
                self.to_come.add(int(self.predicted[number]))
                continue
            moved = schedule.moved(key) if fixture == NO_MATCH else schedule.rescheduled(fixture)
            if moved is None:
                self.status[number] = Status.UNMATCHED if fixture == NO_MATCH else Status.NOT_PLAYED
            else:
                self.predicted[number], self.moved[number] = moved, True

    def _fullest_first(self, among: Array) -> list[int]:
        """Keys that say more go first, so that vaguer ones find them whatever the row order."""
        numbers, first = np.unique(self.key[among], return_index=True)
        part = self.rows.table.iloc[np.flatnonzero(among)[first]]
        vague = [part[name].isna() for name in ("match_id", "home", "day", "competition", "season")]
        return list(numbers[sort_order(*vague, part["game"] < 0)].tolist())

    def _apply(self, rule: Callable[[MatchKey], int | None], number: int) -> int:
        try:
            match = rule(self.keys[number])
        except (IdClash, Ambiguous) as error:
            kind = (
                "ids for two matches" if isinstance(error, IdClash) else "rows that fit two matches"
            )
            self.problems.errors.add_each(kind, [error], lambda e: self._explain(number, e))
            return NO_MATCH
        return NO_MATCH if match is None else match

    def _explain(self, number: int, error: Exception) -> str:
        def row_of(keys: Array) -> int:
            return int(np.argmax(keys[self.key]))

        def cite(row: int) -> str:
            return f"{self.rows.fixture(row)} ({self.rows.place(row)})"

        row = row_of(np.arange(len(self.keys)) == number)
        numbers = range(len(self.keys))
        others = []
        for match in error.args:
            parts = [
                n != number and _is_part_of(self.keys[n], self.index.matches[match])
                for n in numbers
            ]
            others.append(row_of(np.array(parts)))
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


def _is_part_of(key: MatchKey, match: MatchKey) -> bool:
    """Whether the key could be the one that first listed the match."""
    same_game = key.match_id == match.match_id and key.game == match.game
    return same_game and key.competition == match.competition and key.filled_from(match) == match

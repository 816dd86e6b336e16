"""Which match each row is about: results and fixtures first, then predictions."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, sort_order
from sitegen.basics.problems import Problems
from sitegen.basics.wording import quoted
from sitegen.matching.keys import (
    NO_MATCH,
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
from sitegen.matching.strays import place_strays
from sitegen.reading.rows import FIXTURE, Rows, fixture_in_words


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
    unmoved: dict[int, str]  # by row: a sentence on why it did not move to a likely match


def link_rows(rows: Rows, problems: Problems) -> Links:
    linker = _Linker(rows, problems)
    linker.list_matches()
    problems.stop_on_errors()
    linker.join_directly()
    linker.add_matches_to_come()
    links = linker.with_strays_placed()
    problems.stop_on_errors()
    return links


class _Linker:
    def __init__(self, rows: Rows, problems: Problems) -> None:
        self.rows, self.problems = rows, problems
        self.keys, self.key = distinct_keys(rows.table)
        self.lists = rows.table["lists_match"].to_numpy()
        self.predicts = rows.table["predicts"].to_numpy()
        self.on_record = (rows.table["recorded"] & ~rows.table["frozen"]).to_numpy()
        self.index = MatchIndex(any_undated=bool(rows.table["day"].isna().any()))
        self.played: set[int] = set()
        self.to_come: set[int] = set()
        # One entry a key.
        self.listed = np.full(len(self.keys), NO_MATCH)
        self.predicted = np.full(len(self.keys), NO_MATCH)
        self.is_in_data = np.bincount(self.key, ~self.on_record, len(self.keys)) > 0

    def links(self) -> Links:
        """The links so far. A prediction with no result and no match to come is unmatched."""
        predicted = np.where(self.predicts, self.predicted[self.key], NO_MATCH)
        is_played, is_to_come = (np.isin(predicted, [*m]) for m in (self.played, self.to_come))
        return Links(
            size=len(self.index.matches),
            to_come=np.isin(np.arange(len(self.index.matches)), list(self.to_come)),
            key=self.key,
            listed=np.where(self.lists, self.listed[self.key], NO_MATCH),
            predicted=predicted,
            moved=np.zeros(len(self.key), dtype=bool),
            status=np.select(
                [is_played, is_to_come], [Status.SCORED, Status.UPCOMING], Status.UNMATCHED
            ),
            unmoved={},
        )

    def list_matches(self) -> None:
        numbers = self._fullest_first(self.lists)
        self.listed[numbers] = [self._apply(self.index.add, number) for number in numbers]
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

    def add_matches_to_come(self) -> None:
        """The fixtures that are not overdue, and those that only a prediction in data/ names."""
        pending = self.predicts & ~np.isin(self.predicted, list(self.played))[self.key]
        if not pending.any() and len(self.played) == len(self.index.matches):
            return
        _, schedule = self._schedule()
        self.to_come = schedule.fixtures_to_come()
        unlisted = pending & (self.predicted[self.key] == NO_MATCH)
        for number in self._fullest_first(unlisted & self.is_in_data[self.key]):
            if schedule.is_still_to_come(self.keys[number]):
                self.predicted[number] = self._add_to_come(number)
        for number in self._fullest_first(unlisted & ~self.is_in_data[self.key]):
            self.predicted[number] = self._apply(self._by_id_or_teams, number)

    def _add_to_come(self, number: int) -> int:
        match = self._apply(self.index.add, number)
        self.to_come |= {match} - {NO_MATCH}
        return match

    def _schedule(self) -> tuple[pd.DataFrame, Schedule]:
        """The matches so far, as a table and by their teams."""
        links = self.links()
        table = describe_matches(self.rows, links.size, self.key, links.listed, links.predicted)
        table = table.assign(played=table.index.isin(self.played), to_come=links.to_come)
        keys = as_keys(key_columns(table))
        return table, Schedule(keys, self.played, self.rows.table, links.listed)

    def with_strays_placed(self) -> Links:
        links = self.links()
        is_stray = self.predicts & (links.status == Status.UNMATCHED)
        if not is_stray.any():
            return links
        is_stranded = ~self.is_in_data[self.key] & (links.predicted == NO_MATCH)
        table = self.rows.table.assign(
            match=links.predicted, is_stray=is_stray, is_stranded=is_stranded
        )
        matches, schedule = self._schedule()
        placements = place_strays(table[self.predicts], matches, schedule)
        fixtures = matches[list(FIXTURE)].to_numpy()
        for row, to in placements.items():
            links.predicted[row], links.status[row], links.moved[row] = (
                to.match,
                to.status,
                to.moved,
            )
            if to.status == Status.UPCOMING and to.match == NO_MATCH:
                links.predicted[row] = match = self._add_to_come(self.key[row])
                links.status[row] = Status.UNMATCHED if match == NO_MATCH else Status.UPCOMING
            if to.reason:
                fixture = fixture_in_words(*fixtures[to.passed_over])
                links.unmoved[row] = f"It was not moved to {fixture}, {to.reason}."
        return replace(links, size=len(self.index.matches), to_come=self.links().to_come)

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
            if not self.is_in_data[number]:
                return NO_MATCH  # nobody can mend the record, so it must not stop a build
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

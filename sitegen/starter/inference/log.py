"""Files that share a header, with what has been worked out about them so far."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array
from sitegen.basics.names import name_key
from sitegen.basics.wording import listed
from sitegen.reading.formats.table import Table
from sitegen.reading.headers import piece, pieces
from sitegen.reading.sides import SideReader
from sitegen.reading.vocabulary import header_words, meanings_of
from sitegen.settings import columns
from sitegen.settings.columns import header_key
from sitegen.starter.inference.column import Column
from sitegen.starter.proposal import Option, Proposal, Question
from sitegen.targets.sides import AWAY, DRAW, HOME

# Letters and digits mark a side only where another column has the opposite one.
_PAIRED_MARKS = (("h", "a"), ("a", "b"), ("1", "2"), ("h", "v"), ("l", "v"))
_DRAW_MARKS = ("d", "x", "e", "n")
_SIDE_WORDS = {"home": HOME, "away": AWAY, "draw": DRAW}
_LABELS = ("round", "season", "match_id", "model", "version", "winner", "pick", "home", "away")
Stem = tuple[str, ...]


class Log:
    """Arrays have an entry for each row, and speak of the row's own first team as `home`."""

    def __init__(self, tables: Mapping[str, Table]) -> None:
        self.labels, self.part = list(tables), next(iter(tables.values())).name
        self.proposal = Proposal("Worked out from the headers and the values")
        named = [
            dict(zip(_names(t.header), zip(t.header, t.columns, strict=True), strict=True))
            for t in tables.values()
        ]
        sizes = [table.size for table in tables.values()]
        self.file: Array = np.repeat(np.arange(len(sizes)), sizes)
        self.size = len(self.file)
        headers = {name: header for own in named for name, (header, _) in own.items()}
        self.columns: list[Column] = []
        for name, header in headers.items():
            parts = zip(named, sizes, strict=True)
            texts = (own[name][1] if name in own else [""] * size for own, size in parts)
            self.columns.append(
                Column(header_words(header), name, [cell for part in texts for cell in part])
            )
        for column in self.columns[-2:] if list(headers)[-2:] == ["key", "value"] else ():
            # A lookup's values are whatever its file says they are.
            column.words = (
                header_words(Path(self.labels[0]).stem) if column.name == "value" else ("match",)
            )
            column.meanings = set(meanings_of(*column.words))
        for column in (one for one in self.columns if one.name == "key" and "*" in self.part):
            column.words, column.meanings = ("match", "key"), {"match", "id"}
        self.columns += [item for column in self.columns for item in _items_of_lists(column)]
        self.used: set[Column] = set()
        self.name = ""  # of its model, if it is one of several tables side by side
        self.beside: list[Column] = []  # the columns of those others
        self.roles: dict[str, Column] = {}  # by sitegen's name, in `columns`
        self.home: Array = np.full(self.size, "", dtype=object)
        self.away: Array = self.home
        self.side_words: dict[str, int] = {}
        self.lists_away_first = False
        self.borrows_from: Log | None = None  # the log that names the teams for its keys
        self.key: list[Column] = []  # what joins it to such a log
        self.day, self.outcome, self.margin = np.full((3, self.size), np.nan)
        self.has_own_results = False
        self.repeats_of_results: set[Column] = set()
        self.lean: Array = np.full(self.size, np.nan)  # a home chance that the headers vouch for
        self.draw_chance: Array = self.lean
        self.forecasts: list[Array] = []
        self.made: Column | None = None
        self.side_of = SideReader({})
        self._sides: dict[Column, Array] = {}

    @property
    def has_sides(self) -> bool:
        return bool((self.home != "").any())

    @property
    def is_named_for_forecasts(self) -> bool:
        return bool(meanings_of(*header_words(Path(self.labels[0]).stem)) & {"predicted", "pick"})

    @property
    def free(self) -> list[Column]:
        return [column for column in self.columns if column.distinct and column not in self.used]

    def map(self, name: str, column: Column) -> None:
        self.proposal.columns[name], self.roles[name] = column.name, column
        if name in _LABELS:  # among which a word such as Final is no missing number
            self.used.add(column)
        else:
            self.take(column)

    def unmap(self, name: str) -> None:
        if name in self.roles:
            del self.proposal.columns[name]
            self.used.discard(self.roles.pop(name))

    def take(self, column: Column) -> None:
        self.used.add(column)
        self.blank(column.odd_words)

    def blank(self, words: Sequence[str]) -> None:
        """Adds words that stand for nothing to the source's `blanks`."""
        if words:
            self.proposal.source["blanks"] = sorted(
                {*self.proposal.source.get("blanks", []), *words}
            )

    def set(self, table: str, key: str, value: object) -> None:
        self.proposal.source.setdefault(table, {})[key] = value

    def keep_rows(self, by: Column, values: list[str]) -> None:
        """Sets the source's `where`, and empties every other row."""
        self.set("where", by.name, values)
        self.proposal.notes.append(f"Only rows whose {by.name} is {listed(values)} are read.")
        self.columns.remove(by)
        self.empty_rows(~np.isin(by.cells, values))

    def empty_rows(self, rows: Array) -> None:
        """Empties some rows of the columns that are not in use, so that they mislead no test."""
        self.columns = [
            Column(column.words, column.name, np.where(rows, "", column.cells).tolist())
            if column not in self.used and column.filled[rows].any()
            else column
            for column in self.columns
        ]

    def ask(self, text: str, place: str, options: list[Option]) -> None:
        self.proposal.questions.append(Question(text, place, options))

    def adopt(self, source: Mapping[str, Any]) -> None:
        """Adds a reading's settings to the source's."""
        for key, value in source.items():
            if key == "blanks":
                self.blank(value)
            elif isinstance(value, dict):
                self.proposal.source.setdefault(key, {}).update(value)
            else:
                self.proposal.source[key] = value

    def forget_results(self, rows: Array) -> None:
        self.outcome, self.margin = np.where(rows, np.nan, [self.outcome, self.margin])

    def use_aliases(self, aliases: Mapping[str, Sequence[str]]) -> None:
        shown = {name_key(other): name for name, others in aliases.items() for other in others}
        for side in "home", "away":
            names = pd.Series(getattr(self, side))
            renamed = {name: shown.get(name_key(name), name) for name in names.unique()}
            setattr(self, side, names.map(renamed).to_numpy(dtype=object))
        self.side_of, self._sides = SideReader(aliases), {}
        vars(self).pop("pair", None)

    @cached_property
    def pair(self) -> Array:
        """The two teams, as text that is the same whichever is listed first."""
        teams = list(zip(self.home, self.away, strict=True))
        keys = {both: "\n".join(sorted(map(name_key, both))).strip() for both in set(teams)}
        return np.array([keys[both] for both in teams], dtype=object)

    @property
    def sign(self) -> Array:
        """1 where the row lists its teams in the order of `pair`, and else -1."""
        keys = {name: name_key(name) for name in {*self.home, *self.away}}
        teams = zip(self.home, self.away, strict=True)
        return np.where([keys[home] <= keys[away] for home, away in teams], 1, -1)

    def sides(self, column: Column) -> Array:
        """The side that each cell names, as `SideReader` gives it."""
        if column not in self._sides:
            rows = list(zip(column.cells, self.home, self.away, strict=True))
            read = {row: self.side_of(*row) if row[1] and row[2] else np.nan for row in set(rows)}
            self._sides[column] = np.array([read[row] for row in rows], dtype=float)
        return self._sides[column]

    def side_in_header(self, column: Column) -> tuple[int, Stem]:
        """The side that a header speaks of, or 0; and its other words."""
        words = column.words
        for at, word in enumerate(words):
            for meaning in meanings_of(word) & _SIDE_WORDS.keys():
                return _SIDE_WORDS[meaning], (*words[:at], *words[at + 1 :])
        # In team1_m2, the mark that follows the word for a team is the side.
        places = sorted(
            range(len(words)), key=lambda at: "team" in meanings_of(*words[at - 1 : at])
        )
        marks = [(at, side) for at in reversed(places) for side in self._sides_marked(words, at)]
        at, side = next(iter(marks), (len(words), 0))
        return side, (*words[:at], *words[at + 1 :])

    def _sides_marked(self, words: Stem, at: int) -> Iterator[int]:
        def exists_with(mark: str) -> bool:
            return (*words[:at], mark, *words[at + 1 :]) in self._headers

        if words[at].isdigit() and at and meanings_of(words[at - 1]) & {"forecaster", "version"}:
            return  # as in model_2
        if words[at] in self.side_words:
            yield self.side_words[words[at]]
        for first, second in _PAIRED_MARKS:
            # Numbers may follow the order of the columns, so they are no sides if away comes first.
            if first == "1" and self.lists_away_first and not exists_with("x"):
                continue
            if words[at] in (first, second) and exists_with(first) and exists_with(second):
                yield HOME if words[at] == first else AWAY
            if words[at] in _DRAW_MARKS and exists_with(first) and exists_with(second):
                yield DRAW

    @cached_property
    def _headers(self) -> frozenset[Stem]:
        return frozenset(column.words for column in self.columns)

    def twins(self, candidates: Sequence[Column]) -> list[dict[int, Column]]:
        """Columns whose headers differ only in their side, by side."""
        groups: list[tuple[Stem, dict[int, Column]]] = []
        for column in candidates:
            side, stem = self.side_in_header(column)
            key = tuple(sorted(w for w in stem if not meanings_of(w) & {"win", "team", "filler"}))
            if side:
                group = next((g for known, g in groups if known == key and side not in g), None)
                if group is None:
                    groups.append((key, group := {}))
                group[side] = column
        return [group for _, group in groups]

    def finish(self) -> None:
        """Lists what was left out, and keeps sitegen from reading any of it by its header."""
        proposal, left = self.proposal, [c for c in self.columns if c not in self.used]
        proposal.left_out = [column.name for column in left if column.distinct]
        understood = (*columns.STANDARD, *columns.SYNONYMS, *columns.NEVER_GUESSED)
        if unused := [
            column.name
            for column in (*left, *self.beside)
            if header_key(column.name.partition("#")[0]) in understood
            and (column.distinct or header_key(column.name) not in columns.RESULT)
        ]:
            proposal.source["unused"] = unused


def pieces_of(column: Column, words: Sequence[Stem]) -> list[Column]:
    """A column for each piece of its cells, with those words for a header."""
    return [
        Column(own, f"{column.name}[{at}]", piece(column.cells.tolist(), at))
        for at, own in enumerate(words, 1)
    ]


def _items_of_lists(column: Column) -> list[Column]:
    """Cells that are lists, as a column for each item. Two or three numbers are a side's each."""
    sizes = {len(pieces(text)) if text.startswith(("[", "(")) else 0 for text in column.distinct}
    if len(sizes) != 1 or not 2 <= (size := sizes.pop()) <= 8:
        return []
    items = pieces_of(column, [()] * size)
    if size > 3 or not all(item.is_numeric for item in items):
        return items
    marks = ["1", "2"]
    if size == 3:  # the chance of a draw is the one that varies least
        marks.insert(int(np.argmin([item.known.std() for item in items])), "x")
    return pieces_of(column, [(*column.words, mark) for mark in marks])


def _names(header: Sequence[str]) -> list[str]:
    """Each header as settings name it: `Score#2` for a repeat, and `#5` for a blank."""
    keys = [*map(header_key, header)]
    total, seen, names = Counter(keys), Counter[str](), []
    for at, (text, key) in enumerate(zip(header, keys, strict=True)):
        seen[key] += 1
        repeat = f"#{seen[key]}" if total[key] > 1 else ""
        names.append(text.strip() + repeat if key else f"#{at + 1}")
    return names

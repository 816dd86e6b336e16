"""A file's columns by the names that settings give them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from sitegen.basics.problems import UserError
from sitegen.basics.wording import did_you_mean, quoted
from sitegen.reading.cells import identifier
from sitegen.reading.formats.table import Row, Table
from sitegen.reading.shapes import cell_key, each_distinct
from sitegen.settings.columns import header_key
from sitegen.settings.config import Source

ROW_NUMBER, TABLE_NAME = "#row", "#sheet"
_POSITION = re.compile(r"(.*?) ?#(\d+)")
_PIECE = re.compile(r"(.+)\[([1-9]\d?)\]")


def mapped_headers(source: Source) -> list[str]:
    tables: tuple[Mapping[Any, list[str]], ...]
    tables = (source.columns, *source.models.values(), *source.questions.values())
    return [header for table in tables for names in table.values() for header in names if header]


def without_position(header: str) -> str:
    found = _PIECE.fullmatch(header) or _POSITION.fullmatch(header)
    return found[1] if found else header


def pieces(cell: str) -> list[str]:
    """The items of a list such as `[0.5, 0.2, 0.3]`, or the parts of an id such as `2024_11_17`."""
    if cell.startswith(("[", "(")):
        return [item.strip(" '\"") for item in cell[1:-1].split(",")]
    return cell.split("|" if "|" in cell else "_")


def piece(column: Row, number: int) -> Row:
    """One of the `pieces` of each cell, counted from 1."""
    return each_distinct(lambda cell: "".join(pieces(cell)[number - 1 : number]), column)


class Headers:
    """Finds a table's columns. `Score#2` is the second called Score, and `#5` is the fifth.

    `Chances[2]` is the second piece of each cell under Chances.
    """

    def __init__(self, label: str, table: Table, source: Source) -> None:
        self.table, self._label, self.source = table, label, source
        self.keys = [*map(header_key, table.header)]
        self._kept = self.rows_that_fit("where", "unless")

    def positions(self, header: str) -> list[int]:
        key = header_key(header)
        if key not in self.keys and (whole := _PIECE.fullmatch(header)):
            return self.positions(whole[1])
        if key in self.keys or not (found := _POSITION.fullmatch(header)):
            return [at for at, other in enumerate(self.keys) if other == key]
        among = self.positions(found[1]) if found[1] else range(len(self.keys))
        return list(among[int(found[2]) - 1 : int(found[2])])

    def has(self, header: str) -> bool:
        return header in (ROW_NUMBER, TABLE_NAME) or bool(self.positions(header))

    def only(self, name: str, positions: Sequence[int]) -> int:
        columns, header = self.table.columns, self.table.header
        if any(columns[other] != columns[positions[0]] for other in positions[1:]):
            both = " and ".join(f"{quoted(header[at])} (column {at + 1})" for at in positions)
            raise UserError(
                f"{both} could each be {name}. Rename one, or choose in [[sources]], as with "
                f'columns = {{ {name} = "#{positions[0] + 1}" }}.'
            )
        return positions[0]

    def cells(self, name: str, headers: Sequence[str]) -> Row:
        """The cells for sitegen's column `name`. Those of several headers are joined."""
        parts = [self._one(name, header) for header in headers]
        if len(parts) == 1:
            return parts[0]
        joint = "-" if name in ("match_id", "date") else " "
        return each_distinct(
            lambda *row: joint.join(map(identifier, row)) if any(map(identifier, row)) else "",
            *parts,
        )

    def _one(self, name: str, header: str) -> Row:
        if header == TABLE_NAME:
            return self.filtered([self.table.name] * self.table.size)
        if header == ROW_NUMBER:
            first, stem = self.table.first_row, self._label.removeprefix("data/")
            filled = map(any, zip(*self.table.columns, strict=True))
            return self.filtered([f"{stem} {at}" * kept for at, kept in enumerate(filled, first)])
        column = self.at(self.only(name, self.positions(header)))
        found = None if header_key(header) in self.keys else _PIECE.fullmatch(header)
        return piece(column, int(found[2])) if found else column

    def at(self, position: int) -> Row:
        """A column with its `codes` and `blanks` read, and emptied in the rows filtered out."""
        words = dict.fromkeys(map(cell_key, self.source.blanks), "")
        for header, codes in self.source.codes.items():
            if position in self.positions(header):
                words |= {cell_key(code): word for word, all_ in codes.items() for code in all_}
        column = self.table.columns[position]
        if words:
            column = each_distinct(lambda cell: str(words.get(cell_key(cell), cell)), column)
        return self.filtered(column)

    def filtered(self, column: Row) -> Row:
        if self._kept is None:
            return column
        return [cell if kept else "" for cell, kept in zip(column, self._kept, strict=True)]

    def rows_that_fit(self, wanted: str, unwanted: str) -> list[bool] | None:
        """Which rows fit two settings, such as `where` and `unless`; None if neither is set."""
        tests = [self._fitting(wanted)] if getattr(self.source, wanted) else []
        if getattr(self.source, unwanted):
            tests.append([not fits for fits in self._fitting(unwanted)])
        return [*map(all, zip(*tests, strict=True))] if tests else None

    def _fitting(self, setting: str) -> list[bool]:
        """Whether each row has, under each of the setting's headers, one of its values."""
        tests = []
        for header, values in getattr(self.source, setting).items():
            if not self.positions(header):
                raise UserError(
                    f"it has no column {quoted(header)}, which `{setting}` names in sitegen.toml."
                    + did_you_mean(header, self.table.header)
                )
            wanted = set(map(cell_key, values))
            column = self.table.columns[self.positions(header)[0]]
            fits = {cell: cell_key(cell) in wanted for cell in set(column)}
            tests.append([fits[cell] for cell in column])
        return [*map(all, zip(*tests, strict=True))]

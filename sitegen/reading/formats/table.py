"""What every format is read into: a header, and columns of text."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice, zip_longest

lazy import pandas as pd

from sitegen.basics import limits
from sitegen.basics.problems import UserError
from sitegen.settings.columns import SYNONYMS, header_key

type Frame = pd.DataFrame  # named in a dataclass field, pandas itself would load at once
Row = Sequence[str]
IsName = Callable[[str], bool]  # whether a cell is a known name for a column
EVERY_TABLE = "**"
_COLUMNS_SEARCHED_FOR_HEADERS = 4


@dataclass(frozen=True)
class Table:
    format: str
    header: Row
    columns: Sequence[Row]
    first_row: int = 1  # the number that a spreadsheet gives the first row under the header
    unit: str = "row"
    overlong: Sequence[tuple[int, Row]] = ()  # rows with more cells than the header
    name: str = ""  # within a file that can hold several
    frame: Frame | None = None  # that it was made from

    @property
    def size(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @property
    def header_keys(self) -> frozenset[str]:
        """Equal for tables that have the same columns, in any order."""
        return frozenset(map(header_key, self.header)) - {""}


def check_size(rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    for count, limit, unit in (
        (rows, limits.ROWS, "rows"),
        (columns, limits.COLUMNS, "columns"),
        (max(cells, rows * columns), limits.CELLS, "cells"),
    ):
        if count > limit:
            raise UserError(f"it has {count:,} {unit}, over the limit of {limit:,}. Split it.")


def is_header(row: Row, is_name: IsName) -> bool:
    return len({header_key(cell) for cell in row[: 2 * limits.COLUMNS] if is_name(cell)}) >= 2


def from_rows(rows: Sequence[Row], format: str, is_name: IsName) -> Table:
    """Rows as a table. With no header, the likeliest row stands in, for messages to list."""
    top = rows[: limits.TITLE_ROWS]
    if not top:
        return Table(format, [], [])
    at = next((index for index, row in enumerate(top) if is_header(row, is_name)), None)
    if at is None:
        filled = [sum(map(bool, row)) for row in top]
        at = next(index for index, count in enumerate(filled) if count >= 0.7 * max(filled))
    header, body = rows[at], rows[at + 1 :]
    columns = _columns(header, body)
    if later := _later_headers(header, body, columns, is_name):
        header, body = _under_one_header(header, body, later)
        columns = _columns(header, body)
    width = len(header)
    overlong = [(index, row) for index, row in enumerate(body) if len(row) > width]
    return Table(format, header, columns, at + 2, overlong=overlong)


def _columns(header: Row, body: Sequence[Row]) -> list[Row]:
    check_size(len(body), len(header))
    return [cells[1:] for cells in islice(zip_longest(header, *body, fillvalue=""), len(header))]


def _later_headers(
    header: Row, body: Sequence[Row], columns: Sequence[Row], is_name: IsName
) -> set[int]:
    """Rows that are mostly names of columns, as where two weeks' files were pasted together."""
    own = set(map(header_key, header))

    def is_column_name(cell: str) -> bool:
        return cell.lstrip()[:1].isalpha() and (is_name(cell) or header_key(cell) in own)

    @cache
    def is_a_figure(cell: str) -> bool:
        return cell.lstrip()[:1].isdigit() and header_key(cell) not in own

    def is_another_header(row: Row) -> bool:
        # Teams may be called Home and Away, but a header has no date or number of its own.
        if any(map(is_a_figure, row)):
            return False
        filled = [cell for cell in row if cell.strip()]
        names = {header_key(cell) for cell in filled if is_column_name(cell)}
        return is_header(row, is_name) and len(names) > len(filled) / 2

    suspects: set[int] = set()
    for column in columns[:_COLUMNS_SEARCHED_FOR_HEADERS]:
        if names := set(filter(is_column_name, set(column))):
            suspects.update(index for index, cell in enumerate(column) if cell in names)
    return {index for index in suspects if is_another_header(body[index])}


def _under_one_header(header: Row, body: Sequence[Row], later: set[int]) -> tuple[Row, list[Row]]:
    """Moves each cell under its own column, and empties the later headers."""
    joint: list[str] = []
    positions: dict[tuple[str, int], int] = {}

    def places(row: Row) -> list[int]:
        seen: Counter[str] = Counter()
        found = []
        for cell in row:
            key = SYNONYMS.get(header_key(cell), header_key(cell))
            seen[key] += 1
            found.append(positions.setdefault((key, seen[key]), len(joint)))
            if found[-1] == len(joint):
                joint.append(cell)
        return found

    own, blocks = places(header), {index: places(body[index]) for index in sorted(later)}
    check_size(len(body), len(joint))
    moved: list[Row] = []
    for index, row in enumerate(body):
        cells = [""] * len(joint)
        if index in blocks:
            own = blocks[index]
        else:
            for place, cell in zip(own, row, strict=False):
                cells[place] = cell
            cells += row[len(own) :]
        moved.append(cells)
    return joint, moved


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else str(value).removesuffix(".0")

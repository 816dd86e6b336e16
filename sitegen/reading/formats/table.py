"""What every format is read into: a header, and columns of text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

from sitegen import limits
from sitegen.problems import UserError

Row = Sequence[str]
IsHeader = Callable[[Row], bool]


@dataclass(frozen=True)
class Table:
    format: str
    header: Row
    columns: Sequence[Row]
    first_row: int = 1  # the number that a spreadsheet gives the first row under the header
    unit: str = "row"
    overlong: Sequence[tuple[int, Row]] = ()  # rows with more cells than the header
    has_unread_sheets: bool = False

    @property
    def size(self) -> int:
        return len(self.columns[0]) if self.columns else 0


def check_size(rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    for count, limit, unit in (
        (rows, limits.ROWS, "rows"),
        (columns, limits.COLUMNS, "columns"),
        (max(cells, rows * columns), limits.CELLS, "cells"),
    ):
        if count > limit:
            raise UserError(f"it has {count:,} {unit}, over the limit of {limit:,}. Split it.")


def from_rows(rows: Sequence[Row], format: str, is_header: IsHeader) -> Table:
    top = rows[: limits.TITLE_ROWS]
    if not top:
        return Table(format, [], [])
    at = next((index for index, row in enumerate(top) if is_header(row)), None)
    if at is None:
        at = max(range(len(top)), key=lambda index: sum(map(bool, top[index])))
    header, body = rows[at], rows[at + 1 :]
    check_size(len(body), len(header))
    columns = [cells[1:] for cells in islice(zip_longest(header, *body, fillvalue=""), len(header))]
    overlong = [(index, row) for index, row in enumerate(body) if len(row) > len(header)]
    return Table(format, header, columns, at + 2, overlong=overlong)


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else str(value).removesuffix(".0")

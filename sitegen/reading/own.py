"""The author's own columns, such as a venue, which are carried along and never interpreted."""

from collections.abc import Hashable, Mapping
from contextlib import suppress
from typing import Any

import pandas as pd

from sitegen.basics.names import tidy
from sitegen.reading.cells import MISSING
from sitegen.reading.formats.table import Row, Table
from sitegen.reading.headers import Headers
from sitegen.reading.shapes import each_distinct
from sitegen.settings.columns import group_column
from sitegen.settings.config import ReadingSettings


def own_columns(headers: Headers, settings: ReadingSettings, keep_all: bool) -> pd.DataFrame | None:
    """Each of `groups` as text and, to `keep_all`, every column under its own header."""
    groups = {
        group_column(name): _values(headers.cells(name, [name]))
        for name in settings.groups
        if headers.has(name)
    }
    if keep_all:
        return _typed(headers.table).assign(**groups)
    return pd.DataFrame(groups) if groups else None


def stored_groups(cells: Mapping[str, Row], settings: ReadingSettings) -> pd.DataFrame | None:
    """The author's groups, from a file that sitegen wrote."""
    names = [name for name in map(group_column, settings.groups) if name in cells]
    return pd.DataFrame({name: _values(cells[name]) for name in names}) if names else None


def _values(cells: Row) -> pd.Series[str]:
    # "None" stands for no value in a column of numbers, but is a fair value of "rain".
    blanks = set(MISSING) - {"none"}
    values = pd.Series(
        each_distinct(lambda c: "" if c.strip().casefold() in blanks else tidy(c), cells)
    )
    return values.where(values != "")


def _typed(table: Table) -> pd.DataFrame:
    """A DataFrame's columns as they came; a file's as numbers where they hold nothing else."""
    if table.frame is not None:
        frame = table.frame.loc[:, ~table.frame.columns.duplicated()]
        return pd.DataFrame({name: _groupable(column) for name, column in frame.items()})
    columns = {}
    for header, cells in zip(map(str.strip, table.header), table.columns, strict=True):
        columns[header] = pd.Series([cell.strip() or None for cell in cells], dtype=object)
        with suppress(ValueError):
            columns[header] = pd.to_numeric(columns[header])
    return pd.DataFrame(columns).drop(columns="", errors="ignore")


def _groupable(column: pd.Series[Any]) -> pd.Series[Any]:
    """A column that can be grouped by: a list becomes its text, and empty text no value."""
    if column.dtype == object:
        column = column.map(lambda cell: cell if isinstance(cell, Hashable) else str(cell))
    return column.mask(column.isin([""])) if column.dtype.kind == "O" else column

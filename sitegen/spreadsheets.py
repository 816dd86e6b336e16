"""CSV that a spreadsheet opens safely and that reads back exactly."""

import csv
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import pandas as pd

from sitegen.arrays import Array

_ROWS_AT_ONCE = 50_000
# The apostrophe is guarded too, so that removing one guard always restores the text.
_GUARDED = ("=", "+", "-", "@", "\t", "\r", "'", "＝", "＋", "－", "＠")


@lru_cache(maxsize=65536)
def guard(text: str) -> str:
    """Keeps a text cell from starting a formula."""
    return f"'{text}" if text.startswith(_GUARDED) else text


def unguard(text: str) -> str:
    return text.removeprefix("'")


def pad(text: str) -> str:
    """The guard for a data file: a leading space, which is no part of a name when it is read."""
    return f" {text}" if text.startswith(_GUARDED) else text


def text_cells(values: Iterable[str]) -> list[str]:
    return [*map(guard, values)]


def number_cells(values: Array) -> list[str]:
    """The shortest digits that read back as the same number; empty for NaN."""
    return [
        "" if math.isnan(value) else repr(value).removesuffix(".0")
        for value in (values + 0.0).tolist()
    ]


def to_csv(columns: Mapping[str, Sequence[str]]) -> str:
    """From cells that are text already, on which `DataFrame.to_csv` takes twice as long."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(zip(*columns.values(), strict=True))
    return out.getvalue()


def table_to_csv(table: pd.DataFrame) -> str:
    """In parts, since a cell as text takes many times its room as a number."""
    numbers, parts = set(table.select_dtypes("number")), [",".join(table.columns) + "\n"]
    for first in range(0, len(table), _ROWS_AT_ONCE):
        cells = {
            str(name): number_cells(column.to_numpy())
            if name in numbers
            else text_cells(column.tolist())
            for name, column in table.iloc[first : first + _ROWS_AT_ONCE].items()
        }
        parts.append(to_csv(cells).partition("\n")[2])
    return "".join(parts)

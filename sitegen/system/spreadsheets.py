"""CSV that a spreadsheet opens safely and that reads back exactly."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from pydantic_core import to_json

from sitegen.basics.arrays import Array
from sitegen.basics.problems import UserError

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


def number_cells(values: Array) -> list[str]:
    """The shortest digits that read back as the same number; empty for NaN."""
    # As JSON, since `repr` takes five times as long.
    text = to_json((values + 0.0).tolist(), inf_nan_mode="constants").decode()[1:-1] + ","
    text = text.replace(".0,", ",").replace("NaN", "").replace("Infinity", "inf")
    return text.split(",")[: len(values)]


def cells_of(values: Array) -> list[str]:
    if values.dtype != object:
        return number_cells(values)
    return ["" if value is None else guard(str(value)) for value in values.tolist()]


def csv_lines(rows: Iterable[Iterable[str]]) -> str:
    """Rows of cells, as lines of CSV."""
    csv.writer(lines := io.StringIO(), lineterminator="\n").writerows(rows)
    return lines.getvalue()


def to_csv(columns: Mapping[str, Sequence[str]]) -> str:
    """Columns of cells, as a CSV file."""
    return csv_lines([columns]) + csv_lines(zip(*columns.values(), strict=True))


def read_columns(path: Path) -> dict[str, list[str]]:
    """The columns of a file that sitegen wrote."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return {
                name: [*map(unguard, cells)] for name, *cells in zip(*csv.reader(file), strict=True)
            }
    except ValueError, csv.Error:
        raise UserError(f"{path} is not as sitegen wrote it. Restore it from git.") from None

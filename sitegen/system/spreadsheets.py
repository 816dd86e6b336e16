"""CSV that a spreadsheet opens safely and that reads back exactly."""

import csv
import io
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv
from pandas.api.types import is_float_dtype, is_numeric_dtype

from sitegen.basics.problems import UserError

# The apostrophe is guarded too, so that removing one guard always restores the text.
_GUARDED = ("=", "+", "-", "@", "\t", "\r", "'", "＝", "＋", "－", "＠")


def guard(text: str) -> str:
    """Keeps a text cell from starting a formula."""
    return f"'{text}" if text.startswith(_GUARDED) else text


def unguard(text: str) -> str:
    return text.removeprefix("'")


def pad(text: str) -> str:
    """The guard for a data file: a leading space, which is no part of a name when it is read."""
    return f" {text}" if text.startswith(_GUARDED) else text


def guarded(frame: pd.DataFrame) -> pa.Table:
    """A table for `to_csv`, in which no text can start a formula. NaN becomes an empty cell."""
    columns = {}
    for name, column in frame.items():
        if is_numeric_dtype(column):
            columns[guard(str(name))] = pa.array(column + 0.0 if is_float_dtype(column) else column)
        else:
            which, distinct = pd.factorize(column)
            texts = pa.array([guard(str(text)) for text in distinct], pa.string())
            columns[guard(str(name))] = pa.DictionaryArray.from_arrays(which, texts, which < 0)
    return pa.table(columns)


def to_csv(table: pa.Table) -> bytes:
    """The table as a CSV file. Numbers have the shortest digits that read back the same."""

    def written(quoting: str) -> bytes:
        options = pyarrow.csv.WriteOptions(quoting_style=quoting, quoting_header=quoting)
        pyarrow.csv.write_csv(table, file := io.BytesIO(), options)
        return file.getvalue()

    try:
        return written("none")
    except pa.ArrowInvalid:  # some text needs quotes, and pyarrow then quotes all of it
        return written("needed")


def read_columns(path: Path) -> dict[str, list[str]]:
    """The columns of a file that sitegen wrote."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            return {
                name: [*map(unguard, cells)] for name, *cells in zip(*csv.reader(file), strict=True)
            }
    except ValueError, csv.Error:
        raise UserError(f"{path} is not as sitegen wrote it. Restore it from git.") from None

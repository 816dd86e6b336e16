"""A file of any format as a header and columns of text."""

from pathlib import Path

from sitegen import limits
from sitegen.files import decode, read_bytes
from sitegen.reading.formats.records import read_json, read_parquet
from sitegen.reading.formats.table import IsHeader, Table
from sitegen.reading.formats.text import read_delimited
from sitegen.reading.formats.workbook import read_workbook


def read_table(path: Path, is_header: IsHeader, sheet: str | None = None) -> Table:
    """Where no row is a header, the likeliest one stands in, so that messages can list it."""
    data = read_bytes(path, limits.FILE_BYTES)
    match path.suffix.casefold() if data else "":
        case ".xlsx":
            return read_workbook(data, is_header, sheet)
        case ".json":
            return read_json(decode(data)[0])
        case ".parquet":
            return read_parquet(data)
        case _:
            return read_delimited(data, is_header)

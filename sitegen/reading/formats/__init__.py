"""A file of any format as tables, each a header and columns of text."""

from pathlib import Path

from sitegen import limits
from sitegen.files import decode, read_bytes
from sitegen.reading.formats.records import read_json, read_parquet
from sitegen.reading.formats.table import IsName, Table
from sitegen.reading.formats.text import read_delimited
from sitegen.reading.formats.workbook import read_workbook


def read_tables(path: Path, is_name: IsName, wanted: str | None = None) -> list[Table]:
    """The file's one table, or a workbook's visible sheets, or the `wanted` one of those."""
    data = read_bytes(path, limits.FILE_BYTES)
    match path.suffix.casefold() if data else "":
        case ".xlsx":
            return read_workbook(data, is_name, wanted)
        case ".json":
            return [read_json(decode(data)[0])]
        case ".parquet":
            return [read_parquet(data)]
        case _:
            return [read_delimited(data, is_name)]

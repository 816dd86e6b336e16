"""A file of any format as tables, each a header and columns of text."""

from pathlib import Path

from sitegen.basics import limits
from sitegen.reading.formats.database import read_database
from sitegen.reading.formats.records import read_json, read_json_lines, read_parquet
from sitegen.reading.formats.table import IsName, Table
from sitegen.reading.formats.text import read_delimited
from sitegen.reading.formats.workbook import read_workbook
from sitegen.system.files import decode, read_bytes

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
DATABASES = (".db", ".sqlite", ".sqlite3")
ALWAYS_READ = (".csv", ".tsv", *WORKBOOKS, ".json", ".jsonl", ".ndjson", ".parquet")
# These often hold something else, so they are read only if a source's `files` end that way.
READ_IF_NAMED = (*DATABASES, ".txt")


def read_tables(path: Path, is_name: IsName, wanted: str | None = None) -> list[Table]:
    """The file's one table or visible sheets; or the `wanted` one, which may be EVERY_TABLE."""
    data = read_bytes(path, limits.FILE_BYTES)
    suffix = path.suffix.casefold() if data else ""
    if suffix in WORKBOOKS:
        return read_workbook(data, is_name, wanted)
    if suffix in DATABASES:
        return read_database(path, wanted)
    if suffix == ".json":
        return read_json(decode(data)[0], wanted)
    if suffix in (".jsonl", ".ndjson"):
        return [read_json_lines(decode(data)[0])]
    return [read_parquet(data) if suffix == ".parquet" else read_delimited(data, is_name)]

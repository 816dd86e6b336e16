"""A file of any format as a header and columns of text."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from sitegen import limits
from sitegen.files import decode, read_bytes
from sitegen.names import name_key
from sitegen.problems import UserError, listed, quoted

Row = Sequence[str]
IsHeader = Callable[[Row], bool]
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs"}
_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}


@dataclass(frozen=True)
class Table:
    format: str
    header: Row
    columns: Sequence[Row]
    first_row: int = 1  # the number that a spreadsheet gives the first row under the header
    unit: str = "row"
    overlong: Sequence[tuple[int, Row]] = ()  # rows with more cells than the header

    @property
    def size(self) -> int:
        return len(self.columns[0]) if self.columns else 0


def read_table(path: Path, is_header: IsHeader, sheet: str | None = None) -> Table:
    """Where no row is a header, the likeliest one stands in, so that messages can list it."""
    data = read_bytes(path, limits.FILE_BYTES)
    match path.suffix.casefold() if data else "":
        case ".xlsx":
            return _from_rows(*_workbook_rows(data, sheet), is_header)
        case ".json":
            return _from_json(decode(data)[0])
        case ".parquet":
            return _from_parquet(data)
        case _:
            return _from_rows(*_text_rows(data, is_header), is_header)


def _check_size(rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    for count, limit, unit in (
        (rows, limits.ROWS, "rows"),
        (columns, limits.COLUMNS, "columns"),
        (max(cells, rows * columns), limits.CELLS, "cells"),
    ):
        if count > limit:
            raise UserError(f"it has {count:,} {unit}, over the limit of {limit:,}. Split it.")


def _from_rows(rows: Sequence[Row], format: str, is_header: IsHeader) -> Table:
    top = rows[: limits.TITLE_ROWS]
    if not top:
        return Table(format, [], [])
    at = next((index for index, row in enumerate(top) if is_header(row)), None)
    if at is None:
        at = max(range(len(top)), key=lambda index: sum(map(bool, top[index])))
    header, body = rows[at], rows[at + 1 :]
    _check_size(len(body), len(header))
    columns = [cells[1:] for cells in islice(zip_longest(header, *body, fillvalue=""), len(header))]
    overlong = [(index, row) for index, row in enumerate(body) if len(row) > len(header)]
    return Table(format, header, columns, at + 2, overlong=overlong)


def _text_rows(data: bytes, is_header: IsHeader) -> tuple[list[list[str]], str]:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UserError("it is a workbook with the name of a text file. Save it as CSV or .xlsx.")
    _check_size(
        rows=max(data.count(b"\n"), data.count(b"\r")) - 1,
        cells=sum(data.count(separator.encode()) for separator in _SEPARATORS),
    )
    text, encoding = decode(data)
    top = text[: 2**16].splitlines()[: limits.TITLE_ROWS]

    def merit(separator: str) -> tuple[bool, int]:
        first = next(
            filter(is_header, (_split(line, separator) for line in top if separator in line)), None
        )
        return first is not None, len(first or []) or max(
            (line.count(separator) for line in top), default=0
        )

    separator = max(_SEPARATORS, key=merit)
    rows: list[list[str]] = []
    lines = io.StringIO(text, newline="")
    try:
        # Strict, or one stray quote would silently swallow the rows after it.
        rows.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise UserError(
            f"row {len(rows) + 1} has a quotation mark that is not closed at the end of its "
            f"cell, or a cell that is far too long ({error}). Correct that cell."
        ) from None
    return rows, f"{_ENCODINGS.get(encoding, encoding)} text, {_SEPARATORS[separator]}"


def _split(line: str, separator: str) -> Row:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _workbook_rows(data: bytes, sheet: str | None) -> tuple[list[list[str]], str]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _check_workbook_size(zipfile.ZipFile(io.BytesIO(data)))
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [n for n in workbook.sheet_names if sheet is None or name_key(n) == name_key(sheet)]
        if not names:
            sheets = listed(map(quoted, workbook.sheet_names))
            raise UserError(f"it has no sheet {quoted(sheet or '')}. Its sheets are {sheets}.")
        cells = workbook.get_sheet_by_name(names[0]).to_python(skip_empty_area=False)
    except UserError:
        raise
    except (CalamineError, Exception) as error:
        raise UserError(
            f"it cannot be opened as a workbook ({error}). Save it again as .xlsx, "
            "with no password."
        ) from None
    return [[*map(_as_text, row)] for row in cells], f"workbook, sheet {quoted(names[0])}"


def _check_workbook_size(package: zipfile.ZipFile) -> None:
    if (unpacked := sum(part.file_size for part in package.infolist())) > limits.UNPACKED_BYTES:
        raise UserError(
            f"it unpacks to {unpacked // 2**20:,} MB, over the limit of "
            f"{limits.UNPACKED_BYTES // 2**20} MB. Split it."
        )
    # The reader fills the whole rectangle up to the farthest value, so measure that first.
    for name in package.namelist():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            xml = package.read(name)
            xml = xml[: max(xml.rfind(b"</v>"), xml.rfind(b"</is>"), 0)]
            letters = {b"Z", *re.findall(rb' r="([A-Z]{2,3})\d+"[^>/]*>', xml)}
            last = max(letters, key=lambda column: (len(column), column))
            width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
            height = max(map(int, re.findall(rb'row r="(\d{1,9})"', xml)), default=0)
            _check_size(height - 1, width)


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else str(value).removesuffix(".0")


def _from_json(text: str) -> Table:
    try:
        document = json.loads(
            text.strip() or "[]", parse_float=str, parse_int=str, parse_constant=str
        )
    except RecursionError:
        raise _too_deep() from None
    except json.JSONDecodeError as error:
        raise UserError(
            f"it is not valid JSON at line {error.lineno}, column {error.colno} ({error.msg}). "
            "It should be one array of records."
        ) from None
    arrays = dict(_record_arrays(document, "", 0))
    filled = {name: records for name, records in arrays.items() if records}
    if len(filled) > 1 or (document and not arrays):
        found = f"{len(filled)} arrays of records ({listed(filled)})" if filled else "no records"
        raise UserError(
            f"it holds {found}. It should be an array of records, or an object with exactly one "
            "such array. If it is not data, list it under `ignore`."
        )
    records = next(iter(filled.values()), [])
    _check_size(len(records))
    flat = [_flatten(record, 1) for record in records]
    header = list({name: None for record in flat for name in record})
    _check_size(len(flat), len(header))
    columns = [[_as_text(record.get(name)) for record in flat] for name in header]
    return Table("JSON", header, columns, unit="record")


def _too_deep() -> UserError:
    return UserError(f"it is nested deeper than the limit of {limits.JSON_DEPTH} levels.")


def _record_arrays(value: object, name: str, depth: int) -> Iterator[tuple[str, list[Any]]]:
    if depth > limits.JSON_DEPTH:
        raise _too_deep()
    if isinstance(value, list) and all(isinstance(item, dict | None) for item in value):
        yield name, [item or {} for item in value]
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _record_arrays(inner, f"{name}.{key}".lstrip("."), depth + 1)


def _flatten(record: dict[str, Any], depth: int) -> dict[str, Any]:
    if depth > limits.JSON_DEPTH:
        raise _too_deep()
    for name in [name for name, value in record.items() if isinstance(value, dict)]:
        inner: Iterable[tuple[str, Any]] = _flatten(record.pop(name), depth + 1).items()
        record.update((f"{name}.{key}", value) for key, value in inner)
    return record


def _from_parquet(data: bytes) -> Table:
    import pyarrow as arrow
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(arrow.BufferReader(data))
        _check_size(file.metadata.num_rows, file.metadata.num_columns)
        table = file.read(use_threads=False)
        while any(arrow.types.is_struct(field.type) for field in table.schema):
            table = table.flatten()
        flat = [i for i, field in enumerate(table.schema) if not arrow.types.is_nested(field.type)]
        columns = [table[i].cast(arrow.string()).fill_null("").to_pylist() for i in flat]
    except (arrow.ArrowException, OSError, ValueError) as error:
        raise UserError(f"it cannot be read as Parquet ({error}). Export it again.") from None
    return Table("Parquet", [table.column_names[i] for i in flat], columns)

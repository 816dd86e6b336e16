"""CSV and TSV. The separator is the one under which a row reads as a header."""

import csv
import io

from sitegen import limits
from sitegen.files import decode
from sitegen.problems import UserError
from sitegen.reading.formats.table import IsHeader, Row, Table, check_size, from_rows

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs"}
_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}


def read_delimited(data: bytes, is_header: IsHeader) -> Table:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UserError("it is a workbook with the name of a text file. Save it as CSV or .xlsx.")
    check_size(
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
            f"row {len(rows) + 1} has a quotation mark that is not closed at the end of its cell, "
            f"or a cell that is far too long ({error}). Correct that cell."
        ) from None
    return from_rows(
        rows, f"{_ENCODINGS.get(encoding, encoding)} text, {_SEPARATORS[separator]}", is_header
    )


def _split(line: str, separator: str) -> Row:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))

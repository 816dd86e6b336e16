"""CSV and TSV. The separator is the one under which a row reads as a header."""

import csv
import io
from statistics import mode

from sitegen.basics import limits
from sitegen.basics.problems import UserError
from sitegen.reading.formats.table import IsName, Row, Table, check_size, from_rows, is_header
from sitegen.system.files import decode

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs"}
_TOP = 2**16
_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}


def read_delimited(data: bytes, is_name: IsName) -> Table:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UserError("it is a workbook with the name of a text file. Save it as CSV or .xlsx.")
    # Measured in the bytes, since text and cells take many times the room.
    lines = max(data.count(b"\n"), data.count(b"\r")) + (data[-1:] not in b"\r\n")
    separator, width = _layout(data[:_TOP].decode("latin-1"), is_name)
    check_size(lines - 1, width, data.count(separator.encode()))
    text, encoding = decode(data)
    separator, _ = _layout(text[:_TOP], is_name)
    rows: list[list[str]] = []
    file = io.StringIO(text, newline="")
    try:
        # Strict, or one stray quote would silently swallow the rows after it.
        rows.extend(csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise UserError(
            f"row {len(rows) + 1} has a quotation mark that is not closed at the end of its cell, "
            f"or a cell that is far too long ({error}). Correct that cell."
        ) from None
    return from_rows(
        rows, f"{_ENCODINGS.get(encoding, encoding)} text, {_SEPARATORS[separator]}", is_name
    )


def _layout(top: str, is_name: IsName) -> tuple[str, int]:
    """The separator, and the number of columns: the header's, or else the commonest."""
    lines = top.splitlines()[: limits.TITLE_ROWS]

    def merit(separator: str) -> tuple[bool, int]:
        widths = []
        for row in (_split(line, separator) for line in lines if separator in line):
            if is_header(row, is_name):
                return True, len(row)
            widths.append(len(row))
        return False, mode(widths) if len(widths) * 2 >= len(lines) > 0 else 0

    separator = max(_SEPARATORS, key=merit)
    return separator, merit(separator)[1]


def _split(line: str, separator: str) -> Row:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))

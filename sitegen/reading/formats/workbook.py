"""Excel workbooks."""

import io
import re
import zipfile
from dataclasses import replace

from python_calamine import CalamineWorkbook

from sitegen import limits
from sitegen.names import name_key
from sitegen.problems import UserError, listed, quoted
from sitegen.reading.formats.table import IsHeader, Table, as_text, check_size, from_rows

_WORKSHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
_NEVER_CALCULATED = re.compile(
    rb'(<c r="\w+"(?: s="\d+")?)(?: t="n")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)


def read_workbook(data: bytes, is_header: IsHeader, sheet: str | None) -> Table:
    try:
        workbook = CalamineWorkbook.from_filelike(_checked(data))
        sheets = listed(map(quoted, workbook.sheet_names))
        names = [n for n in workbook.sheet_names if sheet is None or name_key(n) == name_key(sheet)]
        if not names:
            raise UserError(f"it has no sheet {quoted(sheet or '')}. Its sheets are {sheets}.")
        found = workbook.get_sheet_by_name(names[0], load_merged_cells=True)
        cells = found.to_python(skip_empty_area=False)
    except (UserError, MemoryError):
        raise
    except Exception as error:  # zip, zlib and XML errors share no narrower class
        raise UserError(
            f"it cannot be opened as a workbook ({error}). Save it again as .xlsx, with no "
            "password."
        ) from None
    rows = [[cell if type(cell) is str else as_text(cell) for cell in row] for row in cells]
    # A date or a round merged down the side of its matches belongs to each of them.
    for (top, left), (bottom, right) in found.merged_cell_ranges:
        for row in rows[top + 1 : bottom + 1] if left == right else ():
            row[left : left + 1] = rows[top][left : left + 1]
    if len(workbook.sheet_names) > 1 and not any(map(is_header, rows[: limits.TITLE_ROWS])):
        raise UserError(
            f"the sheet {quoted(names[0])} has no usable header. Its sheets are {sheets}: choose "
            "one with `sheet` in [[sources]], and map any columns that have other names."
        )
    others = [name for name in workbook.sheet_names if name != names[0]]
    unread = f", not {listed(map(quoted, others), 3)}" if others and sheet is None else ""
    table = from_rows(rows, f"workbook, sheet {quoted(names[0])}{unread}", is_header)
    return replace(table, has_unread_sheets=bool(unread))


def _checked(data: bytes) -> io.BytesIO:
    """The workbook, within the limits, and with its broken cells turned into text.

    The library reads #DIV/0!, and a formula that has never been calculated, as an empty cell.
    """
    package = zipfile.ZipFile(io.BytesIO(data))
    if (unpacked := sum(part.file_size for part in package.infolist())) > limits.UNPACKED_BYTES:
        raise UserError(
            f"it unpacks to {unpacked // 2**20:,} MB, over the limit of "
            f"{limits.UNPACKED_BYTES // 2**20} MB. Split it."
        )
    mended = {}
    for name in filter(_WORKSHEET.fullmatch, package.namelist()):
        xml = package.read(name)
        _check_extent(xml)
        if b' t="e"' in xml or b"<f>" in xml:
            xml = _NEVER_CALCULATED.sub(
                rb'\1 t="str"><v>=(formula with no saved value)</v></c>', xml
            )
            mended[name] = xml.replace(b' t="e"', b' t="str"')
    if not mended:
        return io.BytesIO(data)
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as out:
        for name in package.namelist():
            out.writestr(name, mended.get(name) or package.read(name))
    return io.BytesIO(copy.getvalue())


def _check_extent(xml: bytes) -> None:
    """The library fills the whole rectangle up to the farthest value, so measure that first."""
    end = max(xml.rfind(b"v>"), xml.rfind(b"is>"), 0)
    letters = {b"Z", *re.compile(rb' r="([A-Z]{2,3})\d+"[^>/]*>').findall(xml, 0, end)}
    last = max(letters, key=lambda column: (len(column), column))
    width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
    height = max(map(int, re.compile(rb'row r="(\d{1,9})"').findall(xml, 0, end)), default=0)
    check_size(height - 1, width)

"""A workbook's sheets."""

import io
import re
import zipfile
from collections import defaultdict
from dataclasses import replace

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from sitegen.basics import limits
from sitegen.basics.names import name_key
from sitegen.basics.problems import UserError
from sitegen.basics.wording import listed, quoted
from sitegen.reading.formats.table import EVERY_TABLE, IsName, Table, as_text, check_size, from_rows

NEVER_CALCULATED = "=(formula with no saved value)"
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_WORKSHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
_FORMULA = re.compile(
    rb'<c r="(?P<column>[A-Z]+)(?P<row>\d+)"(?P<about>[^>]*)><f\b[^>]*?(?:/>|>[^<]*</f>)'
    rb"(?:<v ?/>|<v>(?P<value>[^<]*)</v>)?</c>"
)
_OPEN_FORMULA = re.compile(
    rb"<table:table-cell(?P<about>\s[^>]*?\btable:formula=(?P<quote>[\"']).*?(?P=quote)[^>]*?)"
    rb"\s*(?:/>|>(?P<shown>.*?)</table:table-cell>)",
    re.DOTALL,
)
_VAST_NEGATIVE = rb"<v>-(?:\d{10}|[\d.]+[eE]\+?\d\d)"


def read_workbook(data: bytes, is_name: IsName, wanted: str | None) -> list[Table]:
    """The visible sheets, or the `wanted` one even if it is hidden."""
    try:
        workbook = CalamineWorkbook.from_filelike(_mended(data))
        has_merges = b"META-INF/manifest.xml" not in data  # the library reads none from .ods
        sheets = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        if wanted is None or wanted == EVERY_TABLE:
            names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        else:
            names = [sheet.name for sheet in sheets if name_key(sheet.name) == name_key(wanted)]
        if not names:
            raise UserError(
                f"it has no {'visible sheet' if wanted is None else f'sheet {quoted(wanted)}'}. "
                f"Its sheets are {listed(map(quoted, workbook.sheet_names))}."
            )
        return [
            _as_table(
                workbook.get_sheet_by_name(name, load_merged_cells=has_merges), has_merges, is_name
            )
            for name in names
        ]
    except UserError, MemoryError, KeyboardInterrupt:
        raise
    except BaseException as error:  # zip, zlib, XML and Rust's errors share no narrower class
        raise UserError(
            f"it cannot be opened as a workbook ({error}). Save it again as .xlsx, with no "
            "password."
        ) from None


def _as_table(sheet: CalamineSheet, has_merges: bool, is_name: IsName) -> Table:
    cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[cell if type(cell) is str else _as_text(cell) for cell in row] for row in cells]
    # A date or a round merged down the side of its matches belongs to each of them.
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if has_merges else ():
        for row in rows[top + 1 : bottom + 1] if left == right else ():
            row[left : left + 1] = rows[top][left : left + 1]
    table = from_rows(rows, f"workbook, sheet {quoted(sheet.name)}", is_name)
    return replace(table, name=sheet.name)


def _as_text(cell: object) -> str:
    return cell.value if isinstance(cell, CellError) else as_text(cell)


def _mended(data: bytes) -> io.BytesIO:
    """The workbook, within the limits, and with its broken cells turned into text.

    The library reads a formula that has never been calculated as an empty cell, and crashes on a
    date that is a vast negative number.
    """
    if data.startswith(_OLD_EXCEL):  # whose own limits are lower than these
        return io.BytesIO(data)
    package = zipfile.ZipFile(io.BytesIO(data))
    if (unpacked := sum(part.file_size for part in package.infolist())) > limits.UNPACKED_BYTES:
        raise UserError(
            f"it unpacks to {unpacked // 2**20:,} MB, over the limit of "
            f"{limits.UNPACKED_BYTES // 2**20} MB. Split it."
        )
    mended = {}
    if "content.xml" in package.namelist():
        mended["content.xml"] = _mended_opendocument(package.read("content.xml"))
    for name in filter(_WORKSHEET.fullmatch, package.namelist()):
        xml = original = package.read(name)
        _check_extent(xml)
        if b"</f>" in xml:
            # Programs that cannot calculate ask the spreadsheet to, and it clears that on saving.
            by_script = re.search(rb'fullCalcOnLoad="(1|true)"', package.read("xl/workbook.xml"))
            xml = _with_uncalculated_as_text(xml, bool(by_script))
        if re.search(_VAST_NEGATIVE, xml):
            xml = re.sub(
                rb' s="\d+"(?=[^>]*>(?:<f[^>]*>[^<]*</f>)?' + _VAST_NEGATIVE + b")", b"", xml
            )
        if xml != original:
            mended[name] = xml
    if not mended:
        return io.BytesIO(data)
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as out:
        for name in package.namelist():
            out.writestr(name, mended.get(name) or package.read(name))
    return io.BytesIO(copy.getvalue())


def _with_uncalculated_as_text(xml: bytes, by_script: bool) -> bytes:
    """A script saves no value for a formula or, as XlsxWriter does, 0 for a whole column."""
    saved = defaultdict(set)
    for formula in _FORMULA.finditer(xml) if by_script else ():
        saved[formula["column"]].add(formula["value"])

    def mend(formula: re.Match[bytes]) -> bytes:
        has_no_value = not formula["value"] and b't="str"' not in formula["about"]
        if has_no_value or saved[formula["column"]] == {b"0"}:
            place = formula["column"] + formula["row"]
            return b'<c r="%s" t="str"><v>%s</v></c>' % (place, NEVER_CALCULATED.encode())
        return formula[0]

    return _FORMULA.sub(mend, xml)


def _check_extent(xml: bytes) -> None:
    """The library fills the whole rectangle up to the farthest value, so measure that first."""
    end = max(xml.rfind(b"v>"), xml.rfind(b"is>"), 0)
    letters = {b"Z", *re.compile(rb' r="([A-Z]{2,3})\d+"[^>/]*>').findall(xml, 0, end)}
    last = max(letters, key=lambda column: (len(column), column))
    width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last)))
    height = max(map(int, re.compile(rb'row r="(\d{1,9})"').findall(xml, 0, end)), default=0)
    check_size(height - 1, width)


def _mended_opendocument(xml: bytes) -> bytes:
    """Measures each sheet, whose rows and cells may each stand for millions; and mends cells."""

    def extent(parts: list[bytes], repeats: bytes) -> int:
        """How far the last part that has a value reaches."""
        last = max((at for at, part in enumerate(parts) if b"value-type" in part), default=-1)
        pattern = re.compile(rb'[^>]*number-%s-repeated="(\d+)"' % repeats)
        return sum(int(n[1]) if (n := pattern.match(part)) else 1 for part in parts[: last + 1])

    for sheet in xml.split(b"<table:table ")[1:]:
        rows = re.split(rb"<table:table-row\b(?!-)", sheet)[1:]
        width = max(
            (extent(row.split(b"<table:table-cell")[1:], b"columns") for row in rows), default=0
        )
        check_size(extent(rows, b"rows") - 1, width)
    xml = _OPEN_FORMULA.sub(_with_a_value, xml) if b"table:formula=" in xml else xml
    # An error is saved as an empty string, with what the user saw as its text.
    return re.sub(rb' office:string-value=""(?= calcext:value-type="error")', b"", xml)


def _with_a_value(cell: re.Match[bytes]) -> bytes:
    """Marks a formula that was never calculated. One that gave empty text is left as it is."""
    has_value = re.search(rb"office:(\w+-)?value=", cell["about"])
    if has_value or b"<text:p" in (cell["shown"] or b""):
        return cell[0]
    repeats = b"".join(re.findall(rb' table:number-columns-repeated="\d+"', cell["about"]))
    value = b'office:value-type="string" office:string-value="%s"' % NEVER_CALCULATED.encode()
    return b"<table:table-cell%s %s/>" % (repeats, value)

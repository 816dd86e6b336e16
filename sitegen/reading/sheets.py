"""A file's columns under sitegen's names, as its `[[sources]]` table describes them."""

import sys
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from zoneinfo import ZoneInfo

from sitegen import columns
from sitegen.columns import header_key
from sitegen.config import Source
from sitegen.names import name_key
from sitegen.problems import Problems, UserError, did_you_mean, listed, quoted
from sitegen.reading import suspicions
from sitegen.reading.cells import plain_label
from sitegen.reading.dates import is_utc_zone, with_clock_time
from sitegen.reading.formats import read_tables
from sitegen.reading.formats.table import Row, Table, is_header
from sitegen.reading.sources import PLAIN, DataFile

_MAP_THEM = "Rename its columns, map them with `sitegen init --from`, or list it under `ignore`."


@dataclass(frozen=True)
class Sheet:
    """Rows of one file. A file with a column for each model gives one more sheet for each."""

    label: str
    source: Source
    format: str
    size: int
    cells: dict[str, Row] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)  # as the file spells them
    first_row: int = 2
    unit: str = "row"
    ignored: Sequence[str] = ()
    lists_matches: bool = False
    one_of_many_models: bool = False
    frozen: bool = False  # from a season archive
    path: Path | None = None  # which the sheets of a workbook share

    def zones(self, timezone: str | None) -> tuple[ZoneInfo | None, ZoneInfo | None]:
        """The zone of its times that have no offset, and the zone whose date a UTC time takes."""
        own, project = (
            ZoneInfo(name) if name else None for name in (self.source.timezone, timezone)
        )
        return own or project, project if own is None or is_utc_zone(own) else own


def read_sheets(
    files: Iterable[DataFile], known: Collection[str], problems: Problems
) -> list[Sheet]:
    sheets: list[Sheet] = []
    headers: dict[int, tuple[DataFile, set[str]]] = {}
    named: dict[Path, set[str]] = {}
    unread: dict[str, tuple[Path, list[str]]] = {}
    for file in files:
        try:
            tables, others = _read(file, known)
            unread[file.label] = file.path, others
            named.setdefault(file.path, set()).update(table.name for table in tables)
            for table in tables:
                if table.size:
                    headers.setdefault(id(file.source), (file, set()))[1].update(table.header)
                label = file.label if table is tables[0] else f"{file.label} [{table.name}]"
                sheets += _name_columns(replace(file, label=label), table, known, problems)
        except UserError as error:
            problems.errors.add("unreadable files", f"{file.label}: {error}")
        except OSError as error:
            problems.errors.add("unreadable files", f"{file.label}: {error.strerror}.")
    for label, (path, others) in unread.items():
        if left := [quoted(name) for name in others if name not in named[path]]:
            problems.warnings.add(
                "unread sheets",
                f"{label}: {listed(left, 6)} went unread, having other columns than the sheet "
                "that was read. Give each sheet that you need a [[sources]] table with `sheet`.",
            )
    for file, found in headers.values():
        keys = set(map(header_key, found))
        for header in _mapped_headers(file.source):
            if header_key(header) not in keys:
                problems.errors.add(
                    "missing columns",
                    f"sitegen.toml maps the column {quoted(header)}, but it is not in "
                    f"{file.label} or any other file of that source."
                    + (did_you_mean(header, found) or f" They have {listed(sorted(found))}."),
                )
    return sheets


def _mapped_headers(source: Source) -> list[str]:
    tables = (source.columns, *source.models.values())
    return [header for table in tables for header in table.values() if header]


def _read(file: DataFile, known: Collection[str]) -> tuple[list[Table], list[str]]:
    """The first table that has a header and those like it; and the names of any others."""
    wanted = {*known, *columns.SYNONYMS, *map(header_key, _mapped_headers(file.source))}

    def is_name(cell: str) -> bool:
        return header_key(cell) in wanted

    tables = read_tables(file.path, is_name, file.source.sheet)
    filled = [table for table in tables if any(map(any, table.columns))] or tables[:1]
    first = next((table for table in filled if is_header(table.header, is_name)), filled[0])
    alike = [table for table in filled if table.header_keys == first.header_keys]
    return alike, [table.name for table in filled if table.header_keys != first.header_keys]


def _name_columns(
    file: DataFile, table: Table, known: Collection[str], problems: Problems
) -> list[Sheet]:
    source = file.source
    sheet = Sheet(file.label, source, table.format, 0, {}, {}, table.first_row, table.unit)
    sheet = replace(sheet, path=file.path)
    if not any(map(any, table.columns)):
        return [sheet]
    keys = [*map(header_key, table.header)]
    sheet = _with_columns(replace(sheet, size=table.size), table, _own_columns(source, keys, known))
    sheet = _with_constants(
        sheet, {k: v for k, v in (file.from_path | source.set).items() if k in known}
    )
    names = sheet.cells.keys()
    if file.holds_lineups:
        _require(sheet, table, {"date", "team", "player"} <= names, "date, team and player")
        return [sheet]

    _require(
        sheet, table, {"home", "away"} <= names or "match_id" in names, "home and away, or match_id"
    )
    models = _model_sheets(sheet, table, keys)
    has_results = not names.isdisjoint(columns.RESULT)
    has_forecasts = bool(models) or not names.isdisjoint(columns.FORECAST)
    lists_matches = has_results or not has_forecasts
    sheet, models = _with_kick_off(sheet), [*map(_with_kick_off, models)]
    used = {*map(header_key, (*sheet.headers.values(), *_mapped_headers(source), *source.played))}
    ignored = [
        h.strip() for h, key in zip(table.header, keys, strict=True) if key and key not in used
    ]
    if not has_forecasts:
        if not has_results:
            suspicions.refuse_bare_margin(table)
        if "model" in sheet.headers:
            raise UserError(
                "it has a model column but no prediction column, such as home_prob, "
                f"predicted_margin or pick. Its columns are {_column_list(table)}. {_MAP_THEM}"
            )
        suspicions.warn_of_unread_columns(
            file.label, ignored, not has_results, source is not PLAIN, problems
        )
    if header_key(sheet.headers.get("status", "")) in map(header_key, source.played):
        # `played` says what this column's words mean, in place of the usual meanings.
        sheet = replace(sheet, cells={k: v for k, v in sheet.cells.items() if k != "status"})
    if has_results and source.played:
        sheet = _without_placeholders(sheet, table, keys, problems)
    return [replace(sheet, lists_matches=lists_matches, ignored=ignored), *models]


def _own_columns(source: Source, keys: list[str], known: Collection[str]) -> dict[str, list[int]]:
    """Where each of sitegen's columns is. A header that is mapped no longer means what it says."""
    taken = set(map(header_key, _mapped_headers(source)))
    unmapped = [None if key in taken else columns.SYNONYMS.get(key, key) for key in keys]
    own = {name: _positions(unmapped, name) for name in known if name in unmapped}
    for name, header in source.columns.items():
        if name in known:
            own[name] = (
                (_positions(keys, header_key(header)) or own.get(name, [])) if header else []
            )
    not_its_own = ("model", *columns.FORECAST) if source.models else ()
    return {name: at for name, at in own.items() if name not in not_its_own}


def _model_sheets(sheet: Sheet, table: Table, keys: list[str]) -> list[Sheet]:
    cells = {name: column for name, column in sheet.cells.items() if name not in columns.RESULT}
    shared, sheets = replace(sheet, cells=cells, one_of_many_models=True), []
    for model, mapping in sheet.source.models.items():
        positions = {name: _positions(keys, header_key(h)) for name, h in mapping.items() if h}
        own = _with_columns(shared, table, positions)
        if not own.cells.keys().isdisjoint(columns.FORECAST):
            sheets.append(_with_constants(own, {"model": model}))
    return sheets


def _with_columns(sheet: Sheet, table: Table, positions: dict[str, list[int]]) -> Sheet:
    found = {name: _only(table, name, at) for name, at in positions.items() if at}
    suspicions.refuse_split_decimals(table, found)
    suspicions.refuse_uncalculated_formulas(table, found)
    return replace(
        sheet,
        cells=sheet.cells | {name: _shared(table.columns[at]) for name, at in found.items()},
        headers=sheet.headers | {name: table.header[at].strip() for name, at in found.items()},
    )


def _with_kick_off(sheet: Sheet) -> Sheet:
    """Joins each clock time in a `time` column to its date; `TBC` and the like are no time."""
    if not {"date", "time"} <= sheet.cells.keys():
        return sheet
    pairs = list(zip(sheet.cells["date"], sheet.cells["time"], strict=True))
    joined = {pair: with_clock_time(*pair) for pair in set(pairs)}
    return replace(sheet, cells=sheet.cells | {"date": [joined[pair] for pair in pairs]})


def _shared(cells: Row) -> Row:
    """Most cells repeat another, so keeping each text once saves memory."""
    return tuple(map(sys.intern, cells))


def _positions(keys: Sequence[str | None], wanted: str) -> list[int]:
    return [index for index, key in enumerate(keys) if key == wanted]


def _only(table: Table, name: str, positions: list[int]) -> int:
    if any(table.columns[other] != table.columns[positions[0]] for other in positions[1:]):
        both = " and ".join(f"{quoted(table.header[at])} (column {at + 1})" for at in positions)
        raise UserError(
            f"{both} could each be {name}. Rename one, or choose with `columns` in [[sources]]."
        )
    return positions[0]


def _with_constants(sheet: Sheet, constants: dict[str, str]) -> Sheet:
    return replace(
        sheet,
        cells=sheet.cells | {name: (value,) * sheet.size for name, value in constants.items()},
        headers={name: header for name, header in sheet.headers.items() if name not in constants},
    )


def _column_list(table: Table) -> str:
    return listed(header.strip()[:40] for header in table.header if header.strip())


def _require(sheet: Sheet, table: Table, present: bool, needed: str) -> None:
    if not present or not sheet.headers:
        raise UserError(
            f"no usable header: it needs the columns {needed}. Its columns are "
            f"{_column_list(table)}. {_MAP_THEM}"
        )


def _without_placeholders(sheet: Sheet, table: Table, keys: list[str], problems: Problems) -> Sheet:
    played = [True] * sheet.size
    for header, values in sheet.source.played.items():
        if header_key(header) not in keys:
            raise UserError(
                f"it has no column {quoted(header)}, which `played` names in sitegen.toml."
                + did_you_mean(header, table.header)
            )
        wanted = {name_key(plain_label(value)) for value in values}
        cells = table.columns[keys.index(header_key(header))]
        fits = {cell: name_key(plain_label(cell)) in wanted for cell in set(cells)}
        played = [so_far and fits[cell] for so_far, cell in zip(played, cells, strict=True)]
    scores = (cell for name in columns.RESULT for cell in sheet.cells.get(name, ()))
    if not any(played) and any(cell.strip(" 0.,") for cell in scores):
        problems.warnings.add(
            "files with nothing played",
            f"{sheet.label} has scores, but no row fits `played`, so none is a result. Its "
            f"{header} column holds {listed(map(quoted, sorted(fits)), 5)}.",
        )
    results = {
        name: [cell if real else "" for cell, real in zip(cells, played, strict=True)]
        for name, cells in sheet.cells.items()
        if name in columns.RESULT
    }
    return replace(sheet, cells=sheet.cells | results)

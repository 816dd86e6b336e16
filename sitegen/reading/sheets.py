"""A file's columns under sitegen's names, as its `[[sources]]` table describes them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from sitegen.basics.problems import Problems, UserError
from sitegen.basics.wording import did_you_mean, listed, quoted
from sitegen.reading import suspicions
from sitegen.reading.dates import is_utc_zone
from sitegen.reading.formats import read_tables
from sitegen.reading.formats.table import Frame, Row, Table, is_header
from sitegen.reading.headers import Headers, mapped_headers, without_position
from sitegen.reading.packed import Packed
from sitegen.reading.shapes import reshaped
from sitegen.reading.sources import OUTLOOKS, PLAIN, DataFile
from sitegen.settings import columns
from sitegen.settings.columns import header_key
from sitegen.settings.config import ReadingSettings, Source
from sitegen.system.workers import in_order
lazy from sitegen.reading.own import own_columns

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
    holds_outlooks: bool = False
    frozen: bool = False  # from a season archive
    path: Path | None = None  # which the sheets of a workbook share
    like_a_result: str = ""  # an ignored header, whose cells are under "unread_result"
    own: Frame | None = None  # the author's own columns, on a file's first sheet

    def zones(self, timezone: str | None) -> tuple[ZoneInfo | None, ZoneInfo | None]:
        """The zone of its times that have no offset, and the zone whose date a UTC time takes."""
        own, project = (
            ZoneInfo(name) if name else None for name in (self.source.timezone, timezone)
        )
        return own or project, project if own is None or is_utc_zone(own) else own


@dataclass
class _Read:
    """What came of one file."""

    sheets: list[Sheet] = field(default_factory=list)
    problems: Problems = field(default_factory=Problems)
    tables: list[str] = field(default_factory=list)  # the names of those that were read
    others: list[str] = field(default_factory=list)
    headers: set[str] = field(default_factory=set)
    mapped: set[str] = field(default_factory=set)  # those of its source's headers that it has


def _read_file(file: DataFile, settings: ReadingSettings, keep_all: bool) -> _Read:
    read = _Read()
    try:
        tables, read.others = _read(file)
        read.tables = [table.name for table in tables]
        for table in tables:
            label = file.label if table is tables[0] else f"{file.label} [{table.name}]"
            if not any(map(any, table.columns)):
                read.sheets.append(Sheet(label, file.source, table.format, 0))
                continue
            headers = Headers(label, table, file.source)
            read.headers.update(table.header)
            read.mapped.update(filter(headers.has, mapped_headers(file.source)))
            own = replace(file, label=label)
            first, *rest = name_columns(own, headers, settings, read.problems)
            if keep_all or settings.groups:
                first = replace(first, own=own_columns(headers, settings, keep_all))
            read.sheets += first, *rest
    except UserError as error:
        read.problems.errors.add("unreadable files", f"{file.label}: {error}")
    except OSError as error:
        read.problems.errors.add("unreadable files", f"{file.label}: {error.strerror}.")
    return read


def read_sheets(
    files: Sequence[DataFile],
    settings: ReadingSettings,
    problems: Problems,
    keep_all: bool = False,
    meanwhile: Callable[[], object] | None = None,
) -> list[Sheet]:
    """The files as sheets. Of the author's own columns, only `groups` stay, unless `keep_all`."""
    jobs = [partial(_read_file, file, settings, keep_all) for file in files]
    sheets: list[Sheet] = []
    absent: dict[int, tuple[DataFile, list[str], set[str]]] = {}  # by source
    named: dict[Path, set[str]] = {}
    unread: dict[str, tuple[Path, list[str]]] = {}
    for file, read in zip(files, in_order("Reading files", jobs, meanwhile), strict=True):
        problems.take(read.problems)
        sheets += read.sheets
        unread[file.label] = file.path, read.others
        named.setdefault(file.path, set()).update(read.tables)
        if read.headers:
            _, missing, seen = absent.setdefault(
                id(file.source), (file, mapped_headers(file.source), set())
            )
            missing[:] = [header for header in missing if header not in read.mapped]
            seen.update(read.headers)
    for label, (path, others) in unread.items():
        if left := [quoted(name) for name in others if name not in named[path]]:
            problems.warnings.add(
                "unread sheets",
                f"{label}: {listed(left, 6)} went unread, having other columns than the sheet "
                "that was read. Give each sheet that you need a [[sources]] table with `sheet`.",
            )
    for file, missing, seen in absent.values():
        for header in missing:
            problems.errors.add(
                "missing columns",
                f"sitegen.toml maps the column {quoted(header)}, but it is not in {file.label} or "
                "any other file of that source."
                + (did_you_mean(header, seen) or f" They have {listed(sorted(seen))}."),
            )
    return sheets


def _read(file: DataFile) -> tuple[list[Table], list[str]]:
    """The first table that has a header and those like it; and the names of any others."""
    mapped = [
        header for one in mapped_headers(file.source) for header in (one, without_position(one))
    ]
    wanted = {*file.known, *columns.SYNONYMS, *map(header_key, mapped)} - {""}
    wanted |= set(columns.OUTLOOK if _is_among_outlooks(file) else ())

    def is_name(cell: str) -> bool:
        return header_key(cell) in wanted

    tables = [file.table] if file.table else read_tables(file.path, is_name, file.source.part)
    filled = [table for table in tables if any(map(any, table.columns))] or tables[:1]
    first = next((table for table in filled if is_header(table.header, is_name)), filled[0])
    alike = [table for table in filled if table.header_keys == first.header_keys]
    return alike, [table.name for table in filled if table.header_keys != first.header_keys]


def name_columns(
    file: DataFile, headers: Headers, settings: ReadingSettings, problems: Problems
) -> list[Sheet]:
    source, table = file.source, headers.table
    sheet = Sheet(file.label, source, table.format, table.size, {}, {}, table.first_row, table.unit)
    if outlooks := _outlook_sheets(file, sheet, headers):
        return outlooks
    known = (*file.known, *(columns.BET if settings.betting else ()))
    allowed = (*known, *columns.MAPPED_ONLY)
    found = _own_columns(source, known, headers)
    found = {
        name: own for name, own in found.items() if settings.betting or name not in columns.BET
    }
    sheet = _with_columns(replace(sheet, path=file.path), headers, found)
    constants = {k: v for k, v in (file.from_path | source.set).items() if k in allowed}
    sheet = _with_constants(sheet, headers, constants)
    if file.holds_lineups:
        needed = {"date", "team", "player"} <= sheet.cells.keys()
        _require(sheet, table, needed, "date, team and player")
        return [sheet]

    models = _model_sheets(sheet, headers, settings)
    sheet = _reshaped(sheet, settings)
    if source.models:
        own = {k: v for k, v in sheet.cells.items() if k not in ("model", *columns.FORECAST)}
        sheet = replace(sheet, cells=own)
    names = sheet.cells.keys()
    has_sides = {"home", "away"} <= names or "match_id" in names
    or_else = "question, team and chance or happened; or " * _is_among_outlooks(file)
    _require(sheet, table, has_sides, f"{or_else}home and away, or match_id")
    has_results = not names.isdisjoint(columns.ANY_RESULT)
    has_forecasts = bool(models) or not names.isdisjoint(columns.FORECAST)
    ignored = _ignored(sheet, headers, settings)
    if "stake" in names:
        _refuse_to_group_by_stake(sheet, headers, settings)
    if not has_forecasts and "bet" not in names:
        _check_for_missed_forecasts(sheet, table, ignored, has_results, problems)
    if has_results and (source.played or source.unplayed):
        sheet = _without_placeholders(sheet, headers, problems)
    if like := suspicions.like_a_result(ignored, headers):
        cells = sheet.cells | {"unread_result": headers.at(headers.positions(like)[0])}
        sheet = replace(sheet, cells=cells, like_a_result=like)
    return [
        replace(sheet, lists_matches=has_results or not has_forecasts, ignored=ignored),
        *models,
    ]


def _is_among_outlooks(file: DataFile) -> bool:
    return file.label.casefold().startswith(OUTLOOKS)


def _outlook_sheets(file: DataFile, sheet: Sheet, headers: Headers) -> list[Sheet]:
    """The file as outlooks, if its columns are theirs: a sheet for each question or model."""
    source, constants = file.source, file.from_path | file.source.set
    named = {*map(header_key, headers.table.header), *source.columns, *constants}
    parts: list[tuple[dict[str, str], Mapping[Any, list[str]]]] = [
        *(({"question": name}, own) for name, own in source.questions.items()),
        *(({"model": name}, own) for name, own in source.models.items() if "chance" in own),
    ]
    is_marked = parts or "question" in named or _is_among_outlooks(file)
    has_figures = parts or named & {"chance", "happened"}
    if not (is_marked and has_figures and "team" in named) or {"home", "away"} <= named:
        return []
    shared = _with_columns(sheet, headers, _own_columns(source, columns.OUTLOOK, headers))
    shared = replace(_with_constants(shared, headers, constants), path=file.path)
    sheets = []
    for constant, mapping in parts:
        if present := {name: h for name, h in mapping.items() if all(map(headers.has, h))}:
            sheets.append(
                _with_constants(_with_columns(shared, headers, present), headers, constant)
            )
    for own in sheets or [shared]:
        if "question" not in own.cells:
            raise UserError(
                "it has outlooks, but no question column. Add one, or name the question with "
                'set = { question = "title" } in the file\'s [[sources]] table.'
            )
    return [replace(own, holds_outlooks=True) for own in sheets or [shared]]


def _check_for_missed_forecasts(
    sheet: Sheet, table: Table, ignored: Sequence[str], has_results: bool, problems: Problems
) -> None:
    """Objects to a file that gave no forecast, if it looks as though it should have."""
    doubtful = [header for header in ignored if header not in sheet.source.unused]
    if not has_results:
        suspicions.refuse_bare_margin(doubtful)
    if "model" in sheet.headers:
        raise UserError(
            "it has a model column but no prediction column, such as home_prob, "
            f"predicted_margin or pick. Its columns are {_column_list(table)}. {_MAP_THEM}"
        )
    is_described = sheet.source is not PLAIN
    suspicions.warn_of_unread_columns(
        sheet.label, doubtful, not has_results, is_described, problems
    )


def _refuse_to_group_by_stake(sheet: Sheet, headers: Headers, settings: ReadingSettings) -> None:
    header = sheet.headers.get("stake", "")
    is_a_group = any(
        headers.positions(g) == headers.positions(header) != [] for g in settings.groups
    )
    if is_a_group and settings.betting and settings.betting.unit != 1:
        raise UserError(
            f"`groups` names {quoted(header)}, which would publish sums of money. Remove it from "
            "there or, if that is what you want, set unit = 1 under [betting]."
        )


def _own_columns(source: Source, known: Sequence[str], headers: Headers) -> dict[str, list[str]]:
    """The headers for each of sitegen's columns. A mapped one no longer means what it says."""
    taken = {at for h in (*mapped_headers(source), *source.unused) for at in headers.positions(h)}
    found: dict[str, list[int]] = {}
    for at, key in enumerate(headers.keys):
        if at not in taken and (name := columns.SYNONYMS.get(key, key)) in known:
            found.setdefault(name, []).append(at)
    not_its_own = ("model", *columns.FORECAST) if source.models else ()
    mapped = {name: names for name, names in source.columns.items() if all(map(headers.has, names))}
    stated = {*mapped, *(name for name, names in source.columns.items() if not any(names))}
    own = {
        name: [f"#{headers.only(name, positions) + 1}"]
        for name, positions in found.items()
        if name not in (*not_its_own, *stated)
    }
    return own | {name: names for name, names in mapped.items() if all(names)}


def _model_sheets(sheet: Sheet, headers: Headers, settings: ReadingSettings) -> list[Sheet]:
    dropped = {*columns.ANY_RESULT, *columns.FORECAST, *columns.BET} - {"winner", "loser"}
    cells = {name: column for name, column in sheet.cells.items() if name not in dropped}
    shared, sheets = replace(sheet, cells=cells, one_of_many_models=True), []
    for model, mapping in sheet.source.models.items():
        present = {name: h for name, h in mapping.items() if all(h) and all(map(headers.has, h))}
        if not present.keys().isdisjoint(columns.FORECAST):
            own = _with_constants(
                _with_columns(shared, headers, present), headers, {"model": model}
            )
            own = _reshaped(own, settings)
            forecast = {k: v for k, v in own.cells.items() if k not in columns.ANY_RESULT}
            sheets.append(replace(own, cells=forecast))
    return sheets


def _with_columns(sheet: Sheet, headers: Headers, wanted: Mapping[str, Sequence[str]]) -> Sheet:
    table = headers.table
    found = {name: at for name, names in wanted.items() for at in headers.positions(names[0])[:1]}
    suspicions.refuse_split_decimals(table, found)
    suspicions.refuse_uncalculated_formulas(table, found)
    spelt = {
        name: table.header[found[name]].strip() or names[0]
        if len(names) == 1 and name in found
        else " + ".join(names)
        for name, names in wanted.items()
    }
    cells = {name: Packed(headers.cells(name, header)) for name, header in wanted.items()}
    return replace(sheet, cells=sheet.cells | cells, headers=sheet.headers | spelt)


def _with_constants(sheet: Sheet, headers: Headers, constants: dict[str, str]) -> Sheet:
    cells = {name: headers.filtered((value,) * sheet.size) for name, value in constants.items()}
    spelt = {name: header for name, header in sheet.headers.items() if name not in constants}
    return replace(sheet, cells=sheet.cells | cells, headers=spelt)


def _reshaped(sheet: Sheet, settings: ReadingSettings) -> Sheet:
    cells, origin = reshaped(sheet.cells, sheet.source, settings.teams)
    if "correct" in cells:
        if "pick" not in cells:
            raise UserError("`correct` needs a `pick` beside it, in `columns`.")
        cells["judged"] = cells["pick"]
    if header_key(sheet.headers.get("status", "")) in map(header_key, sheet.source.played):
        del cells["status"]  # `played` says what its words mean, in place of the usual meanings
    spelt = {name: sheet.headers[old] for name, old in origin.items() if old in sheet.headers}
    return replace(sheet, cells=cells, headers=sheet.headers | spelt)


def _ignored(sheet: Sheet, headers: Headers, settings: ReadingSettings) -> list[str]:
    source = sheet.source
    in_use = (
        *sheet.headers.values(),
        *mapped_headers(source),
        *source.played,
        *source.where,
        *source.unless,
        *settings.groups,
    )
    used = {at for header in in_use for at in headers.positions(header)}
    return [h.strip() for at, h in enumerate(headers.table.header) if h.strip() and at not in used]


def _column_list(table: Table) -> str:
    return listed(header.strip()[:40] for header in table.header if header.strip())


def _require(sheet: Sheet, table: Table, present: bool, needed: str) -> None:
    if not present or not sheet.headers:
        raise UserError(
            f"no usable header: it needs the columns {needed}. Its columns are "
            f"{_column_list(table)}. {_MAP_THEM}"
        )


def _without_placeholders(sheet: Sheet, headers: Headers, problems: Problems) -> Sheet:
    tests = sheet.source.played
    played = headers.rows_that_fit("played", "unplayed") or []
    results = {name: cells for name, cells in sheet.cells.items() if name in columns.ANY_RESULT}
    if (
        tests
        and not any(played)
        and any(cell.strip(" 0.,") for cells in results.values() for cell in cells)
    ):
        header = list(tests)[-1]
        values = sorted(set(headers.table.columns[headers.positions(header)[0]]))
        problems.warnings.add(
            "files with nothing played",
            f"{sheet.label} has scores, but no row fits `played`, so none is a result. Its "
            f"{header} column holds {listed(map(quoted, values), 5)}.",
        )
    for name, cells in results.items():
        results[name] = [cell if real else "" for cell, real in zip(cells, played, strict=True)]
    return replace(sheet, cells=sheet.cells | results)

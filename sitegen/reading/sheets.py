"""A file's columns under sitegen's names, as its `[[sources]]` table describes them."""

import sys
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from sitegen import columns
from sitegen.columns import header_key
from sitegen.config import Source
from sitegen.names import name_key
from sitegen.problems import Problems, UserError, did_you_mean, listed, quoted
from sitegen.reading.cells import plain_label
from sitegen.reading.formats import read_table
from sitegen.reading.formats.table import Row, Table
from sitegen.reading.sources import DataFile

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
    lists_matches: bool = False
    one_of_many_models: bool = False
    frozen: bool = False  # from a season archive


def read_sheets(
    files: Iterable[DataFile], known: Collection[str], problems: Problems
) -> list[Sheet]:
    sheets: list[Sheet] = []
    headers: dict[int, tuple[DataFile, set[str]]] = {}
    for file in files:
        try:
            table = _read(file, known)
            if table.size:
                headers.setdefault(id(file.source), (file, set()))[1].update(table.header)
            sheets += _name_columns(file, table, known)
        except UserError as error:
            problems.errors.add("unreadable files", f"{file.label}: {error}")
        except OSError as error:
            problems.errors.add("unreadable files", f"{file.label}: {error.strerror}.")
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


def _read(file: DataFile, known: Collection[str]) -> Table:
    mapped = map(header_key, _mapped_headers(file.source))
    wanted = {*known, *columns.SYNONYMS, *mapped}

    def is_header(row: Row) -> bool:
        return len(wanted.intersection(map(header_key, row[:2000]))) >= 2

    return read_table(file.path, is_header, file.source.sheet)


def _name_columns(file: DataFile, table: Table, known: Collection[str]) -> list[Sheet]:
    source = file.source
    empty = Sheet(file.label, source, table.format, 0, {}, {}, table.first_row, table.unit)
    if not any(map(any, table.columns)):
        return [empty]
    keys = [*map(header_key, table.header)]
    taken = set(map(header_key, _mapped_headers(source)))
    unmapped = [None if key in taken else columns.SYNONYMS.get(key, key) for key in keys]
    own = {name: _positions(unmapped, name) for name in known if name in unmapped}
    mapped = {name: header for name, header in source.columns.items() if name in known}

    def with_columns(sheet: Sheet, positions: dict[str, list[int]]) -> Sheet:
        found = {name: _only(table, name, at) for name, at in positions.items() if at}
        _refuse_split_decimals(table, found)
        return replace(
            sheet,
            cells=sheet.cells | {name: _shared(table.columns[at]) for name, at in found.items()},
            headers=sheet.headers | {name: table.header[at].strip() for name, at in found.items()},
        )

    for name, header in mapped.items():
        own[name] = (_positions(keys, header_key(header)) or own.get(name, [])) if header else []
    if source.models:
        own = {name: at for name, at in own.items() if name not in ("model", *columns.FORECAST)}
    sheet = with_columns(replace(empty, size=table.size), own)
    constants = {k: v for k, v in (file.from_path | source.set).items() if k in known}
    sheet = _with_constants(sheet, constants)
    if file.holds_lineups:
        _require(
            sheet, table, {"date", "team", "player"} <= sheet.cells.keys(), "date, team and player"
        )
        return [sheet]

    names = sheet.cells.keys()
    has_match = {"home", "away"} <= names or "match_id" in names
    _require(sheet, table, has_match, "home and away, or match_id")
    shared = replace(sheet, cells={k: v for k, v in sheet.cells.items() if k not in columns.RESULT})
    models = [
        _with_constants(replace(part, one_of_many_models=True), {"model": model})
        for model, mapping in source.models.items()
        for part in [
            with_columns(
                shared, {k: _positions(keys, header_key(v)) for k, v in mapping.items() if v}
            )
        ]
        if not part.cells.keys().isdisjoint(columns.FORECAST)
    ]
    has_results = not names.isdisjoint(columns.RESULT)
    has_forecasts = bool(models) or not names.isdisjoint(columns.FORECAST)
    if not (has_results or has_forecasts):
        _refuse_bare_margin(table)
    if "model" in sheet.headers and not has_forecasts:
        raise UserError(
            "it has a model column but no prediction column, such as home_prob, predicted_margin "
            f"or pick. Its columns are {_column_list(table)}. {_MAP_THEM}"
        )
    if has_results and source.played:
        sheet = _without_placeholders(sheet, table, keys)
    return [replace(sheet, lists_matches=has_results or not has_forecasts), *models]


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


def _refuse_bare_margin(table: Table) -> None:
    for header in table.header:
        if header_key(header) in columns.NEVER_GUESSED:
            raise UserError(
                f"the column {quoted(header)} means opposite things in different files. Rename or "
                "map it to predicted_margin (a forecast of home minus away), home_spread (a "
                "handicap: -3.5 means home by 3.5) or actual_margin (the result, home minus "
                "away)."
            )


def _refuse_split_decimals(table: Table, found: dict[str, int]) -> None:
    """`0,64` without quotes in a comma-separated file would read as 0, then 64."""
    numeric = [at for name, at in found.items() if name in (*columns.PROBABILITY, *columns.MARGIN)]
    for index, row in table.overlong if table.format.endswith("commas") else ():
        for at, (whole, fraction) in enumerate(pairwise(row)):
            split = whole.lstrip("+-−").isdigit() and fraction.rstrip(" %").isdigit()
            if at in numeric and split and any(row[len(table.header) :]):
                raise UserError(
                    f"row {table.first_row + index} has more cells than the header, and "
                    f"{table.header[at]} looks like {whole},{fraction} cut in two at a decimal "
                    "comma. Put such numbers in quotes, or separate columns with semicolons."
                )


def _without_placeholders(sheet: Sheet, table: Table, keys: list[str]) -> Sheet:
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
    results = {
        name: [cell if real else "" for cell, real in zip(cells, played, strict=True)]
        for name, cells in sheet.cells.items()
        if name in columns.RESULT
    }
    return replace(sheet, cells=sheet.cells | results)

"""JSON, JSON Lines and Parquet, whose nested fields become columns such as `home.team`."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

lazy import pyarrow as arrow
lazy from pyarrow import parquet

from sitegen.basics import limits
from sitegen.basics.problems import UserError
from sitegen.basics.wording import listed, quoted
from sitegen.reading.formats.table import EVERY_TABLE, Table, as_text, check_size

Record = dict[str, Any]
ANY_KEY = "*"
_AS_WRITTEN: dict[str, Any] = {"parse_float": str, "parse_int": str, "parse_constant": str}
_MOST_NAMED_KEYS = 12
_NAMES_A_MATCH = re.compile(r"(?i)[ _-](vs?\.?|at)[ _-]|@| [-–] ")


def read_json(text: str, wanted: str | None) -> list[Table]:
    """The one array of records; or those at the `wanted` path, or at every path for EVERY_TABLE."""
    document = _parsed(text.strip() or "[]")
    if wanted is not None:
        return _tables_at(document, wanted)
    arrays = dict(_record_arrays(document, "", 0))
    filled = {name: records for name, records in arrays.items() if records}
    if len(filled) > 1 or (document and not arrays):
        found = f"{len(filled)} arrays of records ({listed(filled)})" if filled else "no records"
        raise UserError(
            f"it holds {found}. It should be an array of records, or an object with exactly one "
            "such array. Name one with `table` in [[sources]] or, if it is not data, list it "
            "under `ignore`."
        )
    return [_as_table(next(iter(filled.values()), []), "")]


def _tables_at(document: Any, wanted: str) -> list[Table]:
    known = {".".join(path): path for path in _paths(document, 0)}
    if wanted != EVERY_TABLE and document:
        paths = {wanted: known.get(wanted, tuple(wanted.split(".")))}
    else:
        paths = known
    tables = [_as_table(list(_at(document, path, {})), name) for name, path in paths.items()]
    if known and not tables[0].size:
        found = listed(map(quoted, known))
        raise UserError(f"it has no records at {quoted(wanted)}. It has some at {found}.")
    return tables or [_as_table([], "")]


def read_json_lines(text: str) -> Table:
    check_size(text.count("\n") - 1)
    # A comma after each record, on its own line, keeps the line numbers of any error.
    lines = (line and f"{line}," for line in map(str.strip, text.split("\n")))
    records = _parsed("[" + "\n".join(lines).rstrip().removesuffix(",") + "]")
    if not all(isinstance(record, dict) for record in records):
        raise UserError("each of its lines should be one JSON record, in braces.")
    return _as_table(records, "", "JSON Lines")


def _parsed(text: str) -> Any:
    try:
        if text.count("{") > limits.ROWS or text.count(":") > limits.CELLS:
            _check_extent(text)
        return json.loads(text, **_AS_WRITTEN)
    except RecursionError:
        raise _too_deep() from None
    except json.JSONDecodeError as error:
        raise UserError(
            f"it is not valid JSON at line {error.lineno}, column {error.colno} ({error.msg}). It "
            "should be one array of records or, if it is called .jsonl, a record on each line."
        ) from None


def _check_extent(text: str) -> None:
    """Reads it once without keeping any record, since records take many times the text's room."""
    fields = 0

    def measure(pairs: list[tuple[str, object]]) -> None:
        nonlocal fields
        fields += len(pairs)
        check_size(max((len(value) for _, value in pairs if type(value) is list), default=0))

    measure([("", json.loads(text, object_pairs_hook=measure, parse_int=len))])
    check_size(cells=fields)


def _too_deep() -> UserError:
    return UserError(f"it is nested deeper than the limit of {limits.JSON_DEPTH} levels.")


def _as_table(records: list[Record], name: str, format: str = "JSON") -> Table:
    check_size(len(records))
    flat = [_flatten(record, 1) for record in records]
    header = list({name: None for record in flat for name in record})
    check_size(len(flat), len(header))
    columns = [[as_text(record.get(name)) for record in flat] for name in header]
    return Table(format, header, columns, unit="record", name=name)


def _is_records(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict | None) for item in value)


def _record_arrays(value: Any, name: str, depth: int) -> Iterator[tuple[str, list[Record]]]:
    if depth > limits.JSON_DEPTH:
        raise _too_deep()
    if _is_records(value):
        yield name, [item or {} for item in value]
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _record_arrays(inner, f"{name}.{key}".lstrip("."), depth + 1)


def _paths(value: Any, depth: int) -> Iterator[tuple[str, ...]]:
    """Where there are records. Keys that are dates, ids or the like are written ANY_KEY."""
    if depth > limits.JSON_DEPTH:
        raise _too_deep()
    items = value if isinstance(value, list) else [value]
    objects = [item for item in items if isinstance(item, dict)]
    if objects and isinstance(value, list):
        yield ()
    if len(objects) == 1 and _is_a_lookup(objects[0]):
        yield (ANY_KEY,)
    for key, found in _nested(objects).items():
        merged = [one for item in found for one in (item if isinstance(item, list) else [item])]
        are_records = key == ANY_KEY or any(isinstance(item, list) for item in found)
        yield from ((key, *rest) for rest in _paths(merged, depth + 1) if rest or are_records)


def _nested(objects: list[Record]) -> dict[str, list[Any]]:
    """The lists and objects inside some objects, by their key."""
    inner: dict[str, list[Any]] = {}
    for one in objects:
        nested = {key: item for key, item in one.items() if isinstance(item, dict | list)}
        has_odd_keys = len(one) > _MOST_NAMED_KEYS or all(any(map(str.isdigit, k)) for k in one)
        # A few plain fields, such as when the file was written, may stand among the records.
        is_keyed = has_odd_keys and len(nested) >= 0.8 * len(one)
        is_keyed |= len(nested) > 1 and all(map(_NAMES_A_MATCH.search, nested))
        for key, item in nested.items():
            inner.setdefault(ANY_KEY if is_keyed else key, []).append(item)
    return inner


def _is_a_lookup(record: Record) -> bool:
    """Whether an object is many keys with a plain value or list each, such as scores."""
    items = (one for item in record.values() for one in (item if type(item) is list else [item]))
    return len(record) > _MOST_NAMED_KEYS and not any(isinstance(one, dict | list) for one in items)


def _at(value: Any, path: Sequence[str], outer: Record) -> Iterator[Record]:
    """The records at a path. Each also has the plain fields of the objects round it."""
    if isinstance(value, list):
        for item in value:
            yield from _at(item, path, outer)
    elif isinstance(value, dict) and not path:
        yield outer | value
    elif isinstance(value, dict) and tuple(path) == (ANY_KEY,) and _is_a_lookup(value):
        yield from (outer | {"key": key, "value": item} for key, item in value.items())
    elif isinstance(value, dict):
        plain = {key: item for key, item in value.items() if not isinstance(item, list | dict)}
        for key in value if path[0] == ANY_KEY else path[:1]:
            own_key = (
                {"key" if "key" not in outer else "inner_key": key} if path[0] == ANY_KEY else {}
            )
            yield from _at(value.get(key), path[1:], outer | plain | own_key)


def _flatten(record: Record, depth: int) -> Record:
    """A record with dotted names. `json_normalize` can fill gigabytes before any limit."""
    if depth > limits.JSON_DEPTH:
        raise _too_deep()
    nested = [name for name, value in record.items() if isinstance(value, dict)]
    record = dict(record) if nested else record
    for name in nested:
        inner: Iterable[tuple[str, Any]] = _flatten(record.pop(name), depth + 1).items()
        record.update((f"{name}.{key}", value) for key, value in inner)
    return record


def read_parquet(data: bytes) -> Table:
    try:
        file = parquet.ParquetFile(arrow.BufferReader(data))
        check_size(file.metadata.num_rows, file.metadata.num_columns)
        table = file.read(use_threads=False)
        while any(arrow.types.is_struct(field.type) for field in table.schema):
            table = table.flatten()
        flat = [i for i, field in enumerate(table.schema) if not arrow.types.is_nested(field.type)]
        columns = [_texts(table[i]) for i in flat]
    except (arrow.ArrowException, OSError, ValueError) as error:
        raise UserError(f"it cannot be read as Parquet ({error}). Export it again.") from None
    return Table("Parquet", [table.column_names[i] for i in flat], columns)


def _texts(column: arrow.ChunkedArray) -> list[str]:
    """A column as text. Bytes that are no text, as in a UUID, are written in hexadecimal."""
    if not isinstance(column.type, arrow.BaseExtensionType):
        with suppress(arrow.ArrowInvalid, arrow.ArrowNotImplementedError):
            return list(column.cast(arrow.string()).fill_null("").to_pylist())
    return [cell.hex() if isinstance(cell, bytes) else as_text(cell) for cell in column.to_pylist()]

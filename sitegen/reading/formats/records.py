"""JSON and Parquet, whose nested fields become columns such as `home.team`."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from sitegen import limits
from sitegen.problems import UserError, listed
from sitegen.reading.formats.table import Table, as_text, check_size


def read_json(text: str) -> Table:
    try:
        if text.count("{") > limits.ROWS or text.count(":") > limits.CELLS:
            _check_extent(text)
        document = json.loads(
            text.strip() or "[]", parse_float=str, parse_int=str, parse_constant=str
        )
    except RecursionError:
        raise _too_deep() from None
    except json.JSONDecodeError as error:
        raise UserError(
            f"it is not valid JSON at line {error.lineno}, column {error.colno} ({error.msg}). It "
            "should be one array of records."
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
    check_size(len(records))
    flat = [_flatten(record, 1) for record in records]
    header = list({name: None for record in flat for name in record})
    check_size(len(flat), len(header))
    columns = [[as_text(record.get(name)) for record in flat] for name in header]
    return Table("JSON", header, columns, unit="record")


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


def read_parquet(data: bytes) -> Table:
    import pyarrow as arrow
    from pyarrow import parquet

    try:
        file = parquet.ParquetFile(arrow.BufferReader(data))
        check_size(file.metadata.num_rows, file.metadata.num_columns)
        table = file.read(use_threads=False)
        while any(arrow.types.is_struct(field.type) for field in table.schema):
            table = table.flatten()
        flat = [i for i, field in enumerate(table.schema) if not arrow.types.is_nested(field.type)]
        columns = [table[i].cast(arrow.string()).fill_null("").to_pylist() for i in flat]
    except (arrow.ArrowException, OSError, ValueError) as error:
        raise UserError(f"it cannot be read as Parquet ({error}). Export it again.") from None
    return Table("Parquet", [table.column_names[i] for i in flat], columns)

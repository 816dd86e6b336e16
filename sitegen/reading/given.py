"""Tables and settings that come from Python, in place of a project's files."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from sitegen.basics.problems import Problems, UserError
from sitegen.basics.wording import listed
from sitegen.reading.formats import ALWAYS_READ, READ_IF_NAMED
from sitegen.reading.formats.table import Table, check_size
from sitegen.reading.sources import DataFile, describe_files
from sitegen.settings.config import Settings, Source, settings_from
from sitegen.system.files import list_files

_One = pd.DataFrame | str | os.PathLike[str]
Given = _One | Sequence[_One]
_OF_A_SOURCE = Source.model_fields.keys() - Settings.model_fields.keys() - {"files"}


def given_tables(
    arguments: Mapping[str, Given | None], options: dict[str, Any], problems: Problems
) -> tuple[list[DataFile], Settings]:
    """Tables from Python as data files. A DataFrame goes by its argument's name."""
    tables: dict[str, Table] = {}
    paths: dict[str, Path] = {}
    for label, one in _each(arguments):
        if isinstance(one, pd.DataFrame):
            tables[label], paths[label] = _as_table(_flat(one)), Path(f"{label}.csv")
        else:
            paths |= _files_at(Path(one), problems)
    settings = settings_from({k: v for k, v in options.items() if k not in _OF_A_SOURCE})
    shared = {k: v for k, v in options.items() if k in _OF_A_SOURCE}
    if shared and settings.sources:
        raise UserError(f"Move {listed(shared)} into `sources`, or leave `sources` out.")
    if named := [
        k for k, path in paths.items() if shared or path.suffix.casefold() in READ_IF_NAMED
    ]:
        (source,) = settings_from({"sources": [{"files": "**", **shared}]}).sources
        sources = [*settings.sources, source.model_copy(update={"files": named})]
        settings = settings.model_copy(update={"sources": sources})
    files = describe_files(paths, settings, problems)
    return [replace(file, table=tables.get(file.label)) for file in files], settings


def _each(arguments: Mapping[str, Given | None]) -> Iterator[tuple[str, _One]]:
    for name, given in arguments.items():
        if isinstance(given, list | tuple):
            yield from _each({f"{name}[{at}]": one for at, one in enumerate(given)})
        elif isinstance(given, pd.DataFrame | str | os.PathLike):
            yield name, given
        elif given is not None:
            raise UserError(
                f"{name} is a {type(given).__name__}. Give a pandas DataFrame or a path."
            )


def _files_at(path: Path, problems: Problems) -> dict[str, Path]:
    if path.is_dir():
        inside = list_files(path.resolve().parent, path.resolve().name, problems)
        return {(path / label.partition("/")[2]).as_posix(): file for label, file in inside.items()}
    if not path.exists():
        raise UserError(f"There is no file {path}.")
    if path.suffix.casefold() not in (known := (*ALWAYS_READ, *READ_IF_NAMED)):
        raise UserError(f"{path} is not of a type that can be read: {listed(known)}.")
    return {path.as_posix(): path}


def _flat(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy whose named index has become columns."""
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    flat = (frame.reset_index(named) if named else frame).reset_index(drop=True)
    names = [
        ".".join(filter(None, map(str, n))) if isinstance(n, tuple) else str(n)
        for n in flat.columns
    ]
    return flat.set_axis(names, axis=1)


def _as_table(frame: pd.DataFrame) -> Table:
    """A DataFrame as text, so that it meets the same checks as a file."""
    check_size(*frame.shape)
    columns = []
    for _, column in frame.items():
        text = column.astype(str).where(column.notna(), "").tolist()
        is_text = pd.api.types.is_string_dtype(column)
        columns.append(text if is_text else [cell.removesuffix(".0") for cell in text])
    return Table(
        "DataFrame", list(frame.columns), columns, first_row=0, unit="position", frame=frame
    )

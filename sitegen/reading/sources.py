"""Which files are read, and which `[[sources]]` table describes each."""

import fnmatch
import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

from sitegen.config import Settings, Source
from sitegen.files import list_files
from sitegen.names import name_key
from sitegen.problems import Problems, quoted

SUFFIXES = (".csv", ".tsv", ".xlsx", ".json", ".parquet")
_UNREAD_TABLES = (
    *(".xls", ".xlsm", ".xlsb", ".ods", ".numbers", ".gsheet", ".jsonl", ".ndjson", ".xml"),
    *(".db", ".sqlite", ".sqlite3", ".duckdb", ".feather", ".arrow", ".pq", ".pkl", ".pickle"),
    *(".h5", ".rds", ".rda", ".rdata", ".dta", ".sav", ".zip", ".gz", ".bz2", ".xz", ".zst"),
)
_PROSE_AND_CODE = (".md", ".markdown", ".py", ".r", ".ipynb")
LINEUPS = "data/lineups/"
PLAIN = Source(files=[])
_TOKEN = re.compile(r"(\*\*/?|\*|\?|\{\w+\}|\[[^\]/]+\])")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


@dataclass(frozen=True)
class DataFile:
    label: str
    path: Path
    source: Source
    from_path: dict[str, str]

    @property
    def holds_lineups(self) -> bool:
        return self.label.casefold().startswith(LINEUPS)


def find_files(project: Path, settings: Settings, problems: Problems) -> list[DataFile]:
    """Every table under data/, line-ups included, in the order that settles ties."""
    found, fitted = [], set()
    for label, path in list_files(project, "data", problems).items():
        if _is_ignored(label, settings):
            continue
        if path.suffix.casefold() not in SUFFIXES and _looks_like_a_table(path):
            problems.warnings.add(
                "unread files",
                f"{label} was not read: sitegen reads {', '.join(SUFFIXES)}. Save it as one of "
                "those, or list it under `ignore`.",
            )
        elif path.suffix.casefold() in SUFFIXES:
            fits = _fitting_sources(label, settings)
            fitted |= {id(source) for source, _ in fits}
            found.append(DataFile(label, path, *(fits[0] if fits else (PLAIN, {}))))
            found += _further_sheets(found[-1], fits[1:])
    for source in settings.sources:
        if id(source) not in fitted and found:
            problems.warnings.add(
                "unused sources",
                f"sitegen.toml: no file fits files = {', '.join(map(quoted, source.files))}. "
                f"Paths start at the project folder, as in {quoted(found[0].label)}.",
            )
    return found


def _looks_like_a_table(path: Path) -> bool:
    """By its type or, as with tips.txt, by first lines that have the same number of cells."""
    if path.suffix.casefold() in (*_UNREAD_TABLES, *_PROSE_AND_CODE):
        return path.suffix.casefold() in _UNREAD_TABLES
    with path.open("rb") as file:
        top = file.read(2**14)
    counts = ([line.count(mark) for line in top.splitlines()[:20]] for mark in b",;\t|")
    return b"<table" in top or any(
        this == next_ >= 2 for lines in counts for this, next_ in pairwise(lines)
    )


def _further_sheets(first: DataFile, later: list[tuple[Source, dict[str, str]]]) -> list[DataFile]:
    """A later source that names another sheet of a workbook reads that sheet too."""
    by_sheet = {name_key(first.source.sheet or ""): first}
    for source, values in later if first.path.suffix.casefold() == ".xlsx" else ():
        label = f"{first.label} [{source.sheet}]"
        if source.sheet:
            by_sheet.setdefault(name_key(source.sheet), DataFile(label, first.path, source, values))
    return list(by_sheet.values())[1:]


def _is_ignored(label: str, settings: Settings) -> bool:
    globs = (glob + below for glob in settings.ignore for below in ("", "/**"))
    return any(fit(glob, label) is not None for glob in globs)


def _fitting_sources(label: str, settings: Settings) -> list[tuple[Source, dict[str, str]]]:
    fits = ((source, fit(glob, label)) for source in settings.sources for glob in source.files)
    return [(source, values) for source, values in fits if values is not None]


def is_read_plainly(label: str, settings: Settings) -> bool:
    """Whether a file of this name would be read, with no setting applied to it."""
    source, from_path = next(iter(_fitting_sources(label, settings)), (PLAIN, {}))
    return not (_is_ignored(label, settings) or from_path or source.model_fields_set - {"files"})


def fit(glob: str, label: str) -> dict[str, str] | None:
    """The values that a path gives to a glob's {column} parts, or None if it does not fit."""
    glob, label = (unicodedata.normalize("NFC", text) for text in (glob, label))
    if glob.casefold() == label.casefold():
        return {}
    found = _compile(glob).fullmatch(label)
    return found.groupdict() if found else None


@cache
def _compile(glob: str) -> re.Pattern[str]:
    pattern, seen = "", set()
    for index, token in enumerate(_TOKEN.split(glob)):
        if index % 2 == 0:
            pattern += re.escape(token)
        elif token in _WILDCARDS:
            pattern += _WILDCARDS[token]
        elif token.startswith("["):
            pattern += fnmatch.translate(token)[:-2]  # less its end-of-text anchor
        else:
            name = token[1:-1]
            pattern += f"(?P={name})" if name in seen else f"(?P<{name}>[^/]+)"
            seen.add(name)
    return re.compile(pattern, re.IGNORECASE)

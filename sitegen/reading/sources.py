"""Which files are read, and which `[[sources]]` table describes each."""

import fnmatch
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

from sitegen.basics.names import name_key
from sitegen.basics.problems import Problems
from sitegen.basics.wording import quoted
from sitegen.reading.formats import ALWAYS_READ, DATABASES, READ_IF_NAMED, WORKBOOKS
from sitegen.reading.formats.table import Table
from sitegen.reading.stored import archive_format
from sitegen.settings import columns
from sitegen.settings.config import ReadingSettings, Source
from sitegen.system.files import list_files

_UNREAD_TABLES = (
    *(*DATABASES, ".xlsb", ".numbers", ".gsheet", ".xml", ".duckdb", ".feather", ".arrow", ".pq"),
    *(".pkl", ".pickle", ".h5", ".rds", ".rda", ".rdata", ".dta", ".sav"),
    *(".zip", ".gz", ".bz2", ".xz", ".zst"),
)
_PROSE_AND_CODE = (".md", ".markdown", ".py", ".r", ".ipynb")
LINEUPS, OUTLOOKS = "data/lineups/", "data/outlooks/"
PLAIN = Source(files=[])
_TOKEN = re.compile(r"(\*\*/?|\*|\?|\{\w+\}|\[[^\]/]+\])")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


@dataclass(frozen=True)
class DataFile:
    label: str
    path: Path
    source: Source
    from_path: dict[str, str]
    table: Table | None = None  # if it is in memory already

    @property
    def holds_lineups(self) -> bool:
        return self.label.casefold().startswith(LINEUPS)

    @property
    def known(self) -> tuple[str, ...]:
        """The headers that it may have with no mapping."""
        return columns.LINEUP if self.holds_lineups else columns.STANDARD


def find_files(project: Path, settings: ReadingSettings, problems: Problems) -> list[DataFile]:
    """Every table under data/, line-ups included, in the order that settles ties."""
    archived = [folder.name for folder in (project / archive_format.FOLDER).glob("*/*")]
    return describe_files(list_files(project, "data", problems), settings, problems, archived)


def describe_files(
    files: dict[str, Path],
    settings: ReadingSettings,
    problems: Problems,
    archived_seasons: Sequence[str] = (),
) -> list[DataFile]:
    found, fitted = [], set()
    for label, path in files.items():
        if _is_ignored(label, settings):
            continue
        suffix, fits = path.suffix.casefold(), _fitting_sources(label, settings)
        if suffix in READ_IF_NAMED:
            fits = [fit for fit in fits if _names_the_type(fit[0], suffix)]
        if suffix in ALWAYS_READ or (fits and suffix in READ_IF_NAMED):
            fitted |= {id(source) for source, _ in fits}
            found.append(DataFile(label, path, *(fits[0] if fits else (PLAIN, {}))))
            found += _further_parts(found[-1], fits[1:])
        elif looks_like_a_table(path):
            way = "Give it a [[sources]] table" if suffix in READ_IF_NAMED else "Save it as CSV"
            problems.warnings.add(
                "unread files", f"{label} was not read. {way}, or list it under `ignore`."
            )
    for source in settings.sources:
        if id(source) not in fitted and found and not _is_for_any(source, archived_seasons):
            problems.warnings.add(
                "unused sources",
                f"sitegen.toml: no file fits files = {', '.join(map(quoted, source.files))}. "
                "If its files are gone for good, delete that [[sources]] table. If not, note that "
                f"paths start at the project folder, as in {quoted(found[0].label)}.",
            )
    return found


def _is_for_any(source: Source, seasons: Sequence[str]) -> bool:
    """Whether a source names one of the archived seasons, whose files are free to go."""
    about = re.sub(r"[\W_]+", "-", " ".join([*source.files, source.set.get("season", "")]))
    return any(re.search(rf"(?<!\d){re.escape(one)}(?!\d)", about.casefold()) for one in seasons)


def _names_the_type(source: Source, suffix: str) -> bool:
    return any(glob.casefold().endswith(suffix) for glob in source.files)


def looks_like_a_table(path: Path) -> bool:
    """Whether a file is a table: by its type, or by first lines with equally many cells."""
    if path.suffix.casefold() in (*_UNREAD_TABLES, *_PROSE_AND_CODE):
        return path.suffix.casefold() in _UNREAD_TABLES
    with path.open("rb") as file:
        top = file.read(2**14)
    counts = ([line.count(mark) for line in top.splitlines()[:20]] for mark in b",;\t|")
    return b"<table" in top or any(
        this == next_ >= 2 for lines in counts for this, next_ in pairwise(lines)
    )


def _further_parts(first: DataFile, later: list[tuple[Source, dict[str, str]]]) -> list[DataFile]:
    """A later source that names another sheet or table of a file, or says `again`, reads it too."""
    by_part = {name_key(first.source.part or ""): first}
    holds_several = first.path.suffix.casefold() in (*WORKBOOKS, *DATABASES, ".json")
    for source, values in later if holds_several else ():
        label = f"{first.label} [{source.part}]"
        if source.part:
            by_part.setdefault(name_key(source.part), DataFile(label, first.path, source, values))
    again = [fit for fit in later if fit[0].again and fit[0].part == first.source.part]
    return [
        *list(by_part.values())[1:],
        *(DataFile(f"{first.label} [{at}]", first.path, *fit) for at, fit in enumerate(again, 2)),
    ]


def _is_ignored(label: str, settings: ReadingSettings) -> bool:
    globs = (glob + below for glob in settings.ignore for below in ("", "/**"))
    return any(fit(glob, label) is not None for glob in globs)


def _fitting_sources(label: str, settings: ReadingSettings) -> list[tuple[Source, dict[str, str]]]:
    fits = ((source, fit(glob, label)) for source in settings.sources for glob in source.files)
    return [(source, values) for source, values in fits if values is not None]


def is_read_plainly(label: str, settings: ReadingSettings) -> bool:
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


def match_files(project: Path, settings: ReadingSettings, problems: Problems) -> list[DataFile]:
    """The files that hold results, fixtures or predictions."""
    return [file for file in find_files(project, settings, problems) if not file.holds_lineups]

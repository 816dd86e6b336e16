"""Planning a new project's files, and writing them without overwriting anything."""

import glob
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

from sitegen import columns
from sitegen.config import FILE_NAME
from sitegen.files import list_files
from sitegen.names import natural_key
from sitegen.problems import Problems, UserError, counted
from sitegen.reading.formats import read_tables
from sitegen.reading.formats.table import Table
from sitegen.reading.sources import LINEUPS, SUFFIXES, fit
from sitegen.safe_writes import write_whole
from sitegen.starter import guessing, known_files
from sitegen.starter.proposal import Proposal, settings_text

_STARTER_FILES = {"results.csv": "data", "predictions.csv": "data", "index.md": "content"}


@dataclass
class Plan:
    files: dict[Path, str | bytes] = field(default_factory=dict)
    advice: list[str] = field(default_factory=list)

    def write(self) -> Iterator[Path]:
        if present := [path for path in self.files if path.exists() or path.is_symlink()]:
            raise UserError(
                *(f"{path} already exists, and init never overwrites." for path in present)
            )
        for path, content in self.files.items():
            write_whole(path, content)
            yield path


def plan_starter(project: Path) -> Plan:
    plan = _settings(project, settings_text())
    if not list_files(project, "data", Problems()):
        for name, folder in _STARTER_FILES.items():
            if not (project / folder / name).exists():
                plan.files[project / folder / name] = (
                    files(__package__).joinpath("project", name).read_bytes()
                )
        plan.advice.append("The files in data/ are simulated: replace them with your own.")
    plan.advice.append("Next: sitegen build")
    return plan


def _settings(project: Path, text: str) -> Plan:
    plan = Plan({project / FILE_NAME: text})
    if not (project / ".gitignore").exists():
        plan.files[project / ".gitignore"] = "/site/\n"
    return plan


def plan_from(project: Path, given: Sequence[Path], problems: Problems) -> Plan:
    """Files from outside the project's data/ are copied into it."""
    copies: dict[Path, str | bytes] = {}
    tables: dict[str, Table] = {}
    for path, name in _each_file(given):
        try:
            table = read_tables(path, _is_usual_header)[0]
            label = _label(project, path, name)
        except UserError as error:
            problems.errors.add("unreadable files", f"{path}: {error}")
            continue
        target = project / label
        data = path.read_bytes()
        in_place = target.is_file() and target.read_bytes() == data
        if not in_place and copies.setdefault(target, data) != data:
            problems.errors.add(
                "clashing names",
                f"Two different files would be copied to {label}. Give the folder that holds "
                "their folders instead.",
            )
        if not label.casefold().startswith(LINEUPS):
            tables[label] = table
    problems.stop_on_errors()
    sources, starts = _propose(project, tables)
    if (project / FILE_NAME).exists():
        raise UserError(
            f"{FILE_NAME} already exists, and init never overwrites. Put these files in data/, and "
            f"add this to it:\n\n{settings_text(sources, starts, preamble=False)}"
        )
    plan = _settings(project, settings_text(sources, starts))
    plan.files = copies | plan.files
    for globs, proposal in sources:
        said = [f"{proposal.about}."] * any(proposal.source.values()) + proposal.assumptions
        plan.advice += [f"{', '.join(globs)}: {' '.join(said)}"] * bool(said)
    if choices := sum(len(found) for _, proposal in sources for found in proposal.choices.values()):
        plan.advice.append(
            f"{FILE_NAME} has {counted(choices, 'choice')} for you to make, marked CHOOSE."
        )
    plan.advice.append("Next: sitegen check, then sitegen build")
    return plan


def _each_file(given: Sequence[Path]) -> Iterator[tuple[Path, str]]:
    """Each file, with the name that it would have under data/."""
    for path in given:
        if path.is_dir():
            found = list_files(path.resolve().parent, path.resolve().name, Problems())
            yield from (
                (file, label.partition("/")[2])
                for label, file in found.items()
                if file.suffix.casefold() in SUFFIXES
            )
        elif not path.exists() and (matches := sorted(glob.glob(str(path)))):  # noqa: PTH207
            yield from _each_file([*map(Path, matches)])  # Windows shells leave patterns as typed
        elif path.suffix.casefold() in SUFFIXES:
            yield path, path.name
        else:
            raise UserError(f"{path} is not a file that sitegen reads ({', '.join(SUFFIXES)}).")


def _label(project: Path, path: Path, name: str) -> str:
    data, file = (project / "data").resolve(), path.parent.resolve() / path.name
    return f"data/{file.relative_to(data).as_posix() if file.is_relative_to(data) else name}"


def _is_usual_header(cell: str) -> bool:
    usual = guessing.usual_headers()
    known = {
        *map(guessing.squeezed, columns.STANDARD),
        *(word for words in usual.values() for word in words),
    }
    return guessing.squeezed(cell) in known


def _propose(
    project: Path, tables: dict[str, Table]
) -> tuple[list[tuple[list[str], Proposal]], dict[str, str]]:
    """One source for each publisher, and one for each other set of headers."""
    groups: dict[object, list[str]] = defaultdict(list)
    starts: dict[str, str] = {}
    for label in sorted(tables, key=natural_key):
        recipe = known_files.recognise(tables[label])
        if tables[label].size:
            groups[recipe["name"] if recipe else tuple(tables[label].header)].append(label)
        for name, start in (
            known_files.season_starts(recipe, tables[label]).items() if recipe else ()
        ):
            starts[name] = min(start, starts.get(name, start))
    everything = {*tables, *list_files(project, "data", Problems())}
    sources = []
    for labels in groups.values():
        if recipe := known_files.recognise(tables[labels[0]]):
            proposal = known_files.follow(
                recipe, {header for label in labels for header in tables[label].header}
            )
        else:
            parts = zip(*(tables[label].columns for label in labels), strict=True)
            whole = [[cell for part in column for cell in part] for column in parts]
            proposal = guessing.guess(Table("", tables[labels[0]].header, whole))
        sources.append((_globs(labels, everything - set(labels)), proposal))
    return sources, starts


def _globs(labels: Sequence[str], others: set[str]) -> list[str]:
    """Numbers in a name become wildcards, so that next week's file fits too."""
    globs = []
    for label in labels:
        exact = re.sub(r"[*?\[{}]", r"[\g<0>]", label)
        general = re.sub(r"\d+([-_]\d+)*", "[0-9]*", exact)
        globs.append(exact if any(fit(general, other) is not None for other in others) else general)
    return list(dict.fromkeys(globs))

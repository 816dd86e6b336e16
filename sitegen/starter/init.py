"""Planning a new project's files, and writing them without overwriting anything."""

import glob
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path

from sitegen.basics.names import natural_key
from sitegen.basics.problems import Problems, UserError
from sitegen.reading.formats import ALWAYS_READ, READ_IF_NAMED, read_tables
from sitegen.reading.formats.table import EVERY_TABLE, Table
from sitegen.reading.sources import LINEUPS, looks_like_a_table
from sitegen.reading.vocabulary import header_words, meanings_of
from sitegen.settings.config import FILE_NAME
from sitegen.starter.account import account
from sitegen.starter.proposal import Draft, Option, Question
from sitegen.starter.survey import survey
from sitegen.starter.trial import try_out
from sitegen.system.files import list_files
from sitegen.system.safe_writes import write_whole

Ask = Callable[[Question], Option | None]
_SUFFIXES = (*ALWAYS_READ, *READ_IF_NAMED)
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
    plan = _settings(project, Draft().text())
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


def plan_from(
    project: Path, given: Sequence[Path], problems: Problems, ask: Ask | None = None
) -> Plan:
    """Files from outside data/ are copied into it. `ask` puts a question to the user."""
    copies: dict[Path, str | bytes] = {}
    paths: dict[str, Path] = {}
    tables: dict[str, list[Table]] = {}
    passed_over = []
    for path, name in _each_file(given):
        suffix = path.suffix.casefold()
        if suffix not in ALWAYS_READ and not (suffix in READ_IF_NAMED and looks_like_a_table(path)):
            passed_over += [name] * (suffix == ".txt" or looks_like_a_table(path))
            continue
        try:
            found = read_tables(path, _is_a_columns_name, EVERY_TABLE)
        except UserError as error:
            problems.errors.add("unreadable files", f"{path}: {error}")
            continue
        label = _label(project, path, name)
        _plan_copy(path, project, label, copies, problems)
        if not label.casefold().startswith(LINEUPS):
            paths[label], tables[label] = path, found
    problems.stop_on_errors()
    draft = survey(tables, set(list_files(project, "data", Problems())), passed_over)
    if (project / FILE_NAME).exists():
        raise UserError(
            f"{FILE_NAME} already exists, and init never overwrites. Put these files in data/, and "
            f"add this to it:\n\n{draft.text(preamble=False)}"
        )
    for question in draft.questions if ask else ():
        question.answer = ask(question) if ask and question.options else None
    trial = try_out(draft, {label: paths[label] for label in sorted(paths, key=natural_key)})
    if trial and (doubt := trial.question) and draft.sources:
        doubt.answer = ask(doubt) if ask else None
        draft.sources[-1].questions.append(doubt)
    plan = _settings(project, draft.text())
    plan.files = copies | plan.files
    plan.advice += account(draft, trial)
    return plan


def _plan_copy(
    path: Path, project: Path, label: str, copies: dict[Path, str | bytes], problems: Problems
) -> None:
    """Adds a file to the `copies`, unless it is in place already."""
    # A database's latest rows may still be in the log beside it.
    for end in ("", "-wal") if path.with_name(f"{path.name}-wal").is_file() else ("",):
        target, data = project / (label + end), path.with_name(path.name + end).read_bytes()
        in_place = target.is_file() and target.read_bytes() == data
        if not in_place and copies.setdefault(target, data) != data:
            problems.errors.add(
                "clashing names",
                f"Two different files would be copied to {label}. Give the folder that holds "
                "their folders instead.",
            )


def _each_file(given: Sequence[Path]) -> Iterator[tuple[Path, str]]:
    """Each file, with the name that it would have under data/."""
    for path in given:
        if path.is_dir():
            found = list_files(path.resolve().parent, path.resolve().name, Problems())
            yield from ((file, label.partition("/")[2]) for label, file in found.items())
        elif not path.exists() and (matches := sorted(glob.glob(str(path)))):  # noqa: PTH207
            yield from _each_file([*map(Path, matches)])  # Windows shells leave patterns as typed
        elif path.suffix.casefold() in _SUFFIXES:
            yield path, path.name
        else:
            raise UserError(f"{path} is not a file that sitegen reads ({', '.join(_SUFFIXES)}).")


def _label(project: Path, path: Path, name: str) -> str:
    data, file = (project / "data").resolve(), path.parent.resolve() / path.name
    return f"data/{file.relative_to(data).as_posix() if file.is_relative_to(data) else name}"


def _is_a_columns_name(cell: str) -> bool:
    words = header_words(cell) if len(cell) < 40 else ()
    return any(meanings_of(word) - {"filler"} for word in words) and not cell.strip()[0].isdigit()

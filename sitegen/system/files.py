"""Listing and reading a project's files without leaving the project."""

from collections.abc import Iterator
from pathlib import Path

from charset_normalizer import from_bytes

from sitegen.basics.names import natural_key
from sitegen.basics.problems import Problems, UserError


def read_bytes(path: Path, limit: int) -> bytes:
    if (size := path.stat().st_size) > limit:
        raise UserError(
            f"it is {size / 2**20:,.0f} MB, over the limit of {limit // 2**20} MB. Split it."
        )
    return path.read_bytes()


def decode(data: bytes) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    # The library's own ranking can prefer Windows-1252 for UTF-8 with one odd sign, such as −.
    fitting = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100)
    best = min(fitting, key=lambda match: match.encoding == "cp1252", default=None)
    if best is None:
        raise UserError("it is not UTF-8, UTF-16 or Windows-1252 text. Save it as UTF-8.")
    return str(best).removeprefix("\ufeff"), best.encoding


def read_text(path: Path, label: str, limit: int) -> str:
    """A file that a person typed: settings, prose or a template."""
    try:
        return "\n".join(decode(read_bytes(path, limit))[0].replace("\r\n", "\n").split("\r"))
    except UserError as error:
        raise UserError(f"{label}: {error}") from None


def list_files(project: Path, folder: str, problems: Problems) -> dict[str, Path]:
    """The visible files under a project's folder, by path from the project, in natural order."""
    top = project / folder
    allowed = (project.resolve(), top.resolve())

    def walk(parent: Path, label: str, above: frozenset[Path]) -> Iterator[tuple[str, Path]]:
        for path in sorted(parent.iterdir(), key=lambda path: natural_key(path.name)):
            name = f"{label}/{path.name}"
            if path.name.startswith((".", "~$")):
                continue
            if path.info.is_symlink() and not is_visible_inside(path, allowed):
                problems.warnings.add(
                    "links",
                    f"{name} is a link that is broken or leads outside the project's visible "
                    "files, so it was left out. Copy the file in instead.",
                )
            elif path.info.is_file():
                yield name, path
            elif path.info.is_dir() and path.resolve() not in above:
                yield from walk(path, name, above | {path.resolve()})

    return dict(walk(top, folder, frozenset(allowed))) if top.is_dir() else {}


def is_visible_inside(link: Path, folders: tuple[Path, ...]) -> bool:
    target = link.resolve()
    return target.exists() and any(
        target.is_relative_to(folder)
        and not any(part.startswith(".") for part in target.relative_to(folder).parts)
        for folder in folders
    )

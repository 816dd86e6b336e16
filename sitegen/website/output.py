"""Writing the site so that a failure changes nothing and only sitegen's own files are removed."""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from sitegen.basics.problems import UserError
from sitegen.basics.wording import listed
from sitegen.system.safe_writes import only_writer, staging_folder

MANIFEST = ".sitegen-manifest.json"
INPUTS = ("data", "content", "templates")
_BUFFER = 4096  # stating one saves asking the system, for each file

File = tuple[str, str | bytes]
Job = Callable[[], Iterable[File]]


def check_destination(project: Path, out: Path) -> None:
    target = out.resolve()
    for name in INPUTS:
        folder = (project / name).resolve()
        if target.is_relative_to(folder) or folder.is_relative_to(target):
            raise UserError(
                f"The output folder {out} is, holds or lies inside the project's {name}/. Choose "
                "another with --out."
            )
    if out.exists() and not out.is_dir():
        raise UserError(f"The output folder {out} is a file. Choose another with --out.")
    # List first: a build that is running writes its manifest before anything else.
    names = sorted(path.name for path in out.iterdir()) if out.exists() else []
    strangers = [name for name in names if not is_welcome(name)]
    if strangers and not (out / MANIFEST).exists():
        raise UserError(
            f"The output folder {out} holds files that sitegen did not write "
            f"({listed(strangers, 3)}). Choose an empty or a new folder with --out."
        )


def is_welcome(name: str) -> bool:
    """Whether a folder or branch that holds this, and no manifest, may still take the site."""
    return name.startswith(".") or name == "CNAME"


def parse_manifest(text: str | bytes) -> list[str]:
    """The paths that an earlier build wrote. ValueError if it is damaged."""
    with suppress(RecursionError):
        match json.loads(text):
            case {"files": list(paths)} if all(map(_stays_inside, paths)):
                return paths
    raise ValueError


def _stays_inside(path: object) -> bool:
    if not isinstance(path, str) or re.search(r"[\\:\0\ud800-\udc7f\udd00-\udfff]", path):
        return False
    parts = path.split("/")
    return all(0 < len(os.fsencode(part)) < 256 and not part.startswith(".") for part in parts)


@contextmanager
def staging(out: Path) -> Iterator[Stage]:
    with only_writer(out), staging_folder(out) as folder:
        yield Stage(out, folder)


class Stage:
    def __init__(self, out: Path, folder: Path) -> None:
        self.out = out
        self.folder = folder
        self._made: set[str] = set()

    def write_job(self, job: Job) -> list[str]:
        """Writes a job's files, and returns their paths."""
        files = list(job())  # a write between each two pages would slow them both
        for path, content in files:
            target = f"{self.folder}/{path}"
            try:
                if (parent := target.rpartition("/")[0]) not in self._made:
                    Path(parent).mkdir(parents=True, exist_ok=True)
                    self._made.add(parent)
                with open(target, "xb", _BUFFER) as file:  # noqa: PTH123 (a Path for each is slow)
                    file.write(content.encode() if isinstance(content, str) else content)
            except FileExistsError, NotADirectoryError:
                raise _same_address(path) from None
        return [path for path, _ in files]

    def commit(self, paths: list[str]) -> None:
        seen: dict[str, str] = {}
        for path in paths:
            if seen.setdefault(path.casefold(), path) != path:
                raise _same_address(path)
        old, new = self._last_written(), set(paths)
        self._check_nothing_is_lost(old, new)
        # Listing both sets first lets the next build tidy up if this one is killed.
        self._write_manifest(old | new)
        try:
            self._swap(old - new)
        except BaseException:
            with suppress(OSError):
                self._write_manifest(old)
            raise
        for folder in sorted(
            {f for path in old - new for f in PurePosixPath(path).parents[:-1]}, reverse=True
        ):
            with suppress(OSError):
                (self.out / folder).rmdir()
        self._write_manifest(new)
        if not (self.out / ".nojekyll").exists():
            (self.out / ".nojekyll").touch()

    def _last_written(self) -> set[str]:
        try:
            return set(parse_manifest((self.out / MANIFEST).read_bytes()))
        except FileNotFoundError:
            return set()
        except ValueError:
            raise UserError(
                f"{self.out / MANIFEST} is damaged, so sitegen cannot tell its own files from "
                "yours. Empty the folder, or choose another with --out."
            ) from None

    def _check_nothing_is_lost(self, old: set[str], new: set[str]) -> None:
        folders = {path.rpartition("/")[0] for path in old | new} - {""}
        folders |= {
            str(above) for folder in folders for above in PurePosixPath(folder).parents[:-1]
        }
        present = {folder for folder in folders if os.path.lexists(f"{self.out}/{folder}")}
        in_the_way = [
            f for f in present if (self.out / f).is_symlink() or not (self.out / f).is_dir()
        ]
        present.add("")
        in_the_way += [
            path
            for path in new - old
            if path.rpartition("/")[0] in present and os.path.lexists(f"{self.out}/{path}")
        ]
        ours = {path.casefold() for path in old - new if (self.out / path).exists()}
        if in_the_way := sorted(path for path in in_the_way if path.casefold() not in ours):
            raise UserError(
                f"The site would overwrite {listed(in_the_way, 3)} in {self.out}, which sitegen "
                "did not write. Move it away, or choose another folder with --out."
            )

    def _write_manifest(self, paths: set[str]) -> None:
        draft = self.folder / MANIFEST
        draft.write_bytes(json.dumps({"format": 1, "files": sorted(paths)}, indent=0).encode())
        draft.replace(self.out / MANIFEST)

    def _swap(self, stale: set[str]) -> None:
        """Old files are only moved aside, so that one locked file can put the last site back."""
        moves: list[tuple[str, str | None]] = [
            (f"{self.out}/{path}", None) for path in sorted(stale)
        ]
        moves += self._arrivals(str(self.folder), str(self.out))
        (aside := self.folder / ".old").mkdir()
        done: list[tuple[str, str]] = []

        def move(source: str, target: str) -> None:
            os.rename(source, target)  # noqa: PTH104 (a Path for each page is slow)
            done.append((source, target))

        try:
            for place, arrival in moves:
                if os.path.isfile(place):  # noqa: PTH113
                    move(place, f"{aside}/{len(done)}")
                if arrival:
                    move(arrival, place)
        except BaseException as error:
            for source, target in reversed(done):
                Path(target).rename(source)
            if not isinstance(error, OSError):
                raise
            raise UserError(
                f"{place} cannot be replaced ({error.strerror}), so the last site is as it was. "
                "Close any program that has it open, or unlock it or its folder."
            ) from None

    def _arrivals(self, source: str, target: str) -> Iterator[tuple[str, str]]:
        """Where each new file, or wholly new folder, goes, and where it is now."""
        for entry in os.scandir(source):
            place = f"{target}/{entry.name}"
            if entry.is_dir() and Path(place).is_dir():
                yield from self._arrivals(entry.path, place)
            else:
                yield place, entry.path


def _same_address(path: str) -> UserError:
    return UserError(
        f"Two files would both be published as {path}. Rename the one in content/ that has this "
        "name (a Markdown page becomes .html)."
    )

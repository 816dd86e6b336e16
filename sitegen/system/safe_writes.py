"""Writing so that a second command, a full disk or a kill never leaves half a file."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from sitegen.basics.problems import UserError
from sitegen.system.console import say

LOCK = ".sitegen-lock"
STAGING = ".sitegen-staging"
SECONDS_TO_WAIT = 300


@contextmanager
def only_writer(folder: Path) -> Iterator[None]:
    """Makes the folder if need be, and removes it again if nothing was written to it."""
    new_folders = [path for path in (folder, *folder.parents) if not path.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        say(f"Waiting for another sitegen command that is writing to {folder}.")
        try:
            lock.acquire(timeout=SECONDS_TO_WAIT)
        except Timeout:
            raise UserError(f"Another command is still writing to {folder}. Stop it.") from None
    try:
        yield
    finally:
        with suppress(OSError):
            (folder / LOCK).unlink()
        lock.release()
        for path in new_folders:
            with suppress(OSError):
                path.rmdir()


@contextmanager
def staging_folder(parent: Path) -> Iterator[Path]:
    """An empty folder inside `parent`, so that moving a file into place is atomic."""
    folder = parent / STAGING
    shutil.rmtree(folder, ignore_errors=True)  # left by a command that was killed
    try:
        folder.mkdir()
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def write_whole(path: Path, content: str | bytes) -> None:
    """Writes a file whole or not at all, by way of a hidden draft that no command reads."""
    draft = path.with_name(".sitegen-draft")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

"""What is slow to make, and the same for every project, is kept in the user's cache folder."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path | None:
    """The cache's folder, if it can be written to."""
    with suppress(OSError):
        folder = user_cache_path("sitegen", ensure_exists=True)
        return folder if os.access(folder, os.W_OK) else None
    return None


def cached(name: str, made_from: object, make: Callable[[], bytes]) -> bytes:
    """What `make` gives. It is made again if `made_from` is new, or if the copy is damaged."""
    version = _checksum(repr(made_from).encode()).decode()[:16]
    path = user_cache_path("sitegen") / f"{name}-{version}"
    with suppress(OSError):
        checksum, _, content = path.read_bytes().partition(b"\n")
        if checksum == _checksum(content):
            return content
    content = make()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_checksum(content) + b"\n" + content)
    return content


def _checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode()

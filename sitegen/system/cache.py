"""What is slow to make, and the same for every project, is kept in the user's cache folder."""

import hashlib
from collections.abc import Callable
from contextlib import suppress

from platformdirs import user_cache_path


def cached(name: str, made_from: object, make: Callable[[], bytes]) -> bytes:
    """It is made again if the text of `made_from` is new, or if the copy is damaged."""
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

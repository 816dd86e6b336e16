"""When two spellings are one name, how names sort, and how they become file names."""

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache, partial

from slugify import slugify

_INVISIBLE = re.compile(
    r"\x1b\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff"
    r"\ud800-\udfff\ufffe\uffff]"
)
_SPACE_UNLESS_BETWEEN_DIGITS = re.compile(r"(?<!\d) | (?!\d)")
_DIGITS = re.compile(r"([0-9]+)")
# Only Latin and Greek letters are the same without their marks.
_ACCENTS = re.compile(r"(?<=[a-z\u03b1-\u03c9])[\u0300-\u036f]+")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})  # noqa: RUF001
_PUNCTUATION = re.compile(r"[-‐-―_.,;:'‘’ʼ`´\"“”()]")  # noqa: RUF001
_RESERVED_FILE_NAME = re.compile(r"index|con|prn|aux|nul|(com|lpt)\d")
_slug = lru_cache(2**14)(partial(slugify, max_length=48))


def tidy(text: str) -> str:
    """A name as it is shown: composed, with single spaces and no invisible characters."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def name_key(text: str) -> str:
    """Equal for names that differ only in letter case, white space or Unicode form."""
    folded = unicodedata.normalize("NFKC", tidy(text)).casefold()
    return _SPACE_UNLESS_BETWEEN_DIGITS.sub("", folded)


@lru_cache(maxsize=65536)
def loose_key(text: str) -> str:
    """Equal too for teams, or competitions, that differ only in accents or punctuation."""
    letters = unicodedata.normalize("NFD", tidy(text).casefold()).translate(_PLAIN_LETTERS)
    return name_key(_PUNCTUATION.sub(" ", _ACCENTS.sub("", letters))) or name_key(text)


def natural_key(text: str) -> tuple[list[str | int], str]:
    """Sorts `week9` before `week10`."""
    parts = _DIGITS.split(text.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], text


def slugs(names: Iterable[str]) -> dict[str, str]:
    """A distinct file name for each name, safe in a URL and on every file system."""
    plain = {name: _slug(name) for name in names}
    uses = Counter(plain.values())
    return {
        name: slug
        if slug and (uses[slug] == 1 or slug == name) and not _RESERVED_FILE_NAME.fullmatch(slug)
        else fingerprinted(slug, name)
        for name, slug in plain.items()
    }


def fingerprinted(slug: str, name: str) -> str:
    # A slug never holds an underscore, so this cannot collide with a plain one.
    return f"{slug or 'x'}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"

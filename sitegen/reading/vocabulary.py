"""What the words in a header or a cell mean, from the lists in vocabulary.toml."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from functools import cache, lru_cache
from importlib.resources import files

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|%|[^\W\d_A-Za-z]+")
# Publishers' short headers, spelt out.
_SHORTHAND = {
    "fthg": "ft home goals",
    "ftag": "ft away goals",
    "ftr": "ft result",
    "hg": "home goals",
    "ag": "away goals",
    "gl": "goals l",
    "gv": "goals v",
    "hp": "home p",
    "pb": "p b",
    "ph": "p h",
    "pd": "p d",
    "pa": "p a",
    "px": "p x",
    "ha": "venue",
}
_PHRASES = re.compile(
    r"(?i)(?<![a-z])(money|full|kick|as|no|x|match|game)[ _-]?(line|time|off|of|vig|g|day|week|up)"
    r"(?![a-z])"
)


@cache
def _meanings() -> dict[str, frozenset[str]]:
    lists = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))
    meanings = defaultdict(set)
    for meaning, words in lists.items():
        for word in words.split():
            meanings[word].add(meaning)
    return {word: frozenset(found) for word, found in meanings.items()}


def meanings_of(*words: str) -> frozenset[str]:
    return frozenset().union(*(_meanings().get(word, ()) for word in words))


def plain_words(text: str) -> list[str]:
    """The words of a name or a cell, in lower case and without accents."""
    return re.findall(r"[^\W_]+", _unaccented(text).casefold())


@lru_cache(maxsize=65536)
def header_words(header: str) -> tuple[str, ...]:
    """A header's words: `homeWinProb` and `homewinprob` are both home, win and prob."""

    def join(phrase: re.Match[str]) -> str:
        word = (phrase[1] + phrase[2]).casefold()
        return f" {word} " if word in _meanings() else phrase[0]

    words = map(str.casefold, _WORD.findall(_PHRASES.sub(join, _unaccented(header[:100]))))
    return tuple(
        part for word in words for part in _SHORTHAND.get(word, "").split() or _parts(word)
    )


def _unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


@lru_cache(maxsize=65536)
def _parts(word: str) -> list[str]:
    """A run-together word as known ones, such as `hscore` or `probtie`; or else whole."""
    if word in _meanings() or not 4 <= len(word) <= 30:
        return [word]
    for cut in range(len(word) - 1, 0, -1):
        first, rest = word[:cut], _parts(word[cut:])
        is_known = [len(part) > 2 and part in _meanings() for part in (first, *rest)]
        if all(is_known) or (first in "hap" and all(is_known[1:])):
            return [first, *rest]
        if is_known[0] and len(first) > 3 and rest[0] in ("h", "a", "b", "d", "id"):
            return [first, *rest]
    return [word]

"""Which side a cell names: a team, H/D/A, 1/X/2 or words such as `Away win`."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from sitegen.basics.names import loose_key, name_key, tidy
from sitegen.reading import cells, voids
from sitegen.reading.vocabulary import header_words, meanings_of, plain_words
from sitegen.targets.sides import AWAY, DRAW, HOME

UNKNOWN = 0  # the cell says something, but not which of these teams
_LETTERS = {"h": HOME, "1": HOME, "d": DRAW, "x": DRAW, "a": AWAY, "2": AWAY}
_MEANINGS = {"home": HOME, "draw": DRAW, "away": AWAY}
_DECORATION = frozenset(("win", "winner", "odds", "filler", "team", "match"))
_NOBODY = ("none", "-", "–", "—", "?", "pass", "skip", "nopick", "nobet", "noplay", "tossup", "pk")
_FIGURE_AFTER = re.compile(r"\s+by\s+\d[\d.,]*\s*\w*$|\s*\(?[\d.,]+ ?%\)?$|\s*\(?[+-]\d{3,}\)?$")
_TWO_WAYS = re.compile(r"([^()]+)\(([^()]+)\)")  # such as `Home (Owls)`
# A handicap, a total or a double chance.
_OTHER_BET = re.compile(
    r"(?i)(^|[\s(])[+\-−–] ?\d\d?([.,]\d+|½)?\)?(\s|$)|\b(over|under|btts)\b|^(1x|x2|12)$"
    r"|\b(or draw|draw or)\b"
)


def is_other_bet(text: str) -> bool:
    return bool(_OTHER_BET.search(text))


class SideReader:
    def __init__(self, aliases: Mapping[str, Sequence[str]]) -> None:
        self._shown = {
            name_key(other): name for name, others in aliases.items() for other in (name, *others)
        }

    def __call__(self, text: str, home: str, away: str) -> float:
        """HOME, AWAY, DRAW or UNKNOWN; or NaN if the cell is empty or names no winner."""
        teams = [self._shown.get(_key(team), team) for team in (home, away)]
        if side := self._named(text, teams) or _spelt_loosely(text, teams):
            return side
        key = _key(text).replace("-", "") or _key(text)
        if key in cells.MISSING or key in _NOBODY or is_other_bet(text):
            return math.nan
        if both := _TWO_WAYS.fullmatch(tidy(text)):
            sides = {self(part, home, away) for part in both.groups()} & {HOME, AWAY, DRAW}
            if len(sides) == 1:
                return sides.pop()
        bare = _FIGURE_AFTER.sub("", tidy(text))
        words = [word for word in plain_words(bare) if not meanings_of(word) & _DECORATION]
        side = self._named(bare, teams) or _coded(bare) or self._in_part(words, teams)
        return math.nan if not side and voids.means_no_result(text) else side

    def _named(self, text: str, teams: list[str]) -> int:
        key = _key(self._shown.get(_key(text), text))
        return {_key(teams[0]): HOME, _key(teams[1]): AWAY, "": UNKNOWN}.get(key, UNKNOWN)

    def _in_part(self, words: list[str], teams: list[str]) -> int:
        """The one team that some words can mean, as `Owls` does the Otley Owls; or else 0."""
        fits = [bool(words) and set(words) <= set(plain_words(team)) for team in teams]
        return self._named(" ".join(words), teams) or fits[0] - fits[1]


_key = lru_cache(maxsize=65536)(name_key)


def _spelt_loosely(text: str, teams: list[str]) -> int:
    is_home, is_away = (bool(team) and loose_key(team) == loose_key(text) for team in teams)
    return is_home - is_away


def _coded(text: str) -> int:
    label = cells.plain_label(text).casefold()
    if label in _LETTERS:
        return _LETTERS[label]
    words = [word for word in header_words(text) if not meanings_of(word) & _DECORATION]
    if words in (["1"], ["2"]) and "team" in meanings_of(*header_words(text)):  # as in team1_win
        return _LETTERS[words[0]]
    sides = [_MEANINGS[meaning] for meaning in meanings_of(*words) if meaning in _MEANINGS]
    return sides[0] if len(words) == len(sides) == 1 else UNKNOWN

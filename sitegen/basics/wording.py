"""Words, numbers and dates as readers see them."""

import difflib
import math
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache
from itertools import takewhile
from unicodedata import east_asian_width

from sitegen.basics.problems import UserError

MINUS = "−"
DASH = "–"
UNBOUNDED = "too few to judge"


@lru_cache(maxsize=4096)
def counted(count: int, noun: str) -> str:
    ending = "" if count == 1 else "es" if noun.endswith("ch") else "s"
    return f"{count:,} {noun}{ending}"


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def listed(words: Iterable[str], most: int = 40) -> str:
    """Words as a message lists them: `a, b and 3 more`."""
    items = list(words)
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def joined(names: Sequence[str], most: int = 3) -> str:
    """Names as a sentence lists them: `a, b and c`, or `a, b and 3 others`."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that names the nearest known word, with a leading space; or nothing."""
    by_case = {name.casefold(): name for name in known}
    nearest = difflib.get_close_matches(word.casefold(), by_case, n=1)
    return f" Did you mean {quoted(by_case[nearest[0]])}?" if nearest else ""


def choose(name: object, known: Sequence[str], what: str) -> None:
    """Refuses a name that is not among those `known`."""
    if name not in known:
        hint = did_you_mean(str(name), known) or f" Choose from {listed(known)}."
        raise UserError(f"{quoted(str(name))} is not a known {what}.{hint}")


def ordinal(place: int) -> str:
    endings = {} if 10 <= place % 100 <= 20 else {1: "st", 2: "nd", 3: "rd"}
    return f"{place}{endings.get(place % 10, 'th')}"


def shown(value: float, spec: str) -> str:
    """A number with a true minus sign, no signed zero, and a dash for none."""
    return _tidied(format(value, spec))


@cache
def _tidied(text: str) -> str:
    if "nan" in text:
        return DASH
    if "inf" in text:
        return MINUS * text.startswith("-") + "∞"
    if text[0] in "+-" and not text.strip("+-0.%"):
        return text[1:]
    return text.replace("-", MINUS)


def shown_interval(low: float, high: float, spec: str, widest: float = math.inf) -> str:
    if math.isnan(low):
        return ""
    return f"{shown(low, spec)} to {shown(high, spec)}" if high - low < widest else UNBOUNDED


def letters_wide(text: str) -> float:
    """The room that a text takes, in Latin letters. A Chinese or Japanese character takes more."""
    return sum(1.75 if east_asian_width(letter) in "WF" else 1 for letter in text)


def wrapped_apart(labels: Sequence[str], width: int) -> list[list[str]]:
    """Each label on one or two lines. Any that must be cut keeps what tells it from the others."""

    def lines(text: str) -> list[str]:
        return (
            [text]
            if len(text) <= width
            else textwrap.wrap(text, width, max_lines=2, placeholder="…")
        )

    wrapped = [*map(lines, labels)]
    for at, own in enumerate([*wrapped]):
        if own[-1].endswith("…"):
            alike = [text for text in labels if text != labels[at] and lines(text) == own]
            if alike:
                same = max(
                    sum(takewhile(bool, map(str.__eq__, labels[at], text, strict=False)))
                    for text in alike
                )
                start = max(labels[at].rfind(" ", 0, same + 1) + 1, same - width // 2)
                wrapped[at] = [own[0], f"…{labels[at][start : start + width - 1]}"]
    return wrapped


@lru_cache(maxsize=16384)
def percent(p: float) -> str:
    """Whole percentages, but never 0% or 100% for less than certainty."""
    if 0.01 <= p <= 0.99 or p in (0, 1):
        return f"{p:.0%}"
    return "<0.1%" if p < 0.001 else ">99.9%" if p > 0.999 else f"{p:.1%}"


def chance(p: float) -> str:
    """An estimate, and so never 0% or 100%."""
    return "over 99%" if p > 0.99 else "under 1%" if p < 0.01 else f"{p:.0%}"


@lru_cache(maxsize=4096)
def out_of(accuracy: float, picks: int) -> str:
    return f"{round(accuracy * picks, 1):,.10g} of {picks:,}" if picks else ""


@lru_cache(maxsize=65536)
def spoken(day: float) -> str:
    """An ordinal as `2 Mar 2024`."""
    if math.isnan(day):
        return ""
    value = date.fromordinal(int(day))
    return f"{value.day} {value:%b} {value.year}"


def spoken_time(seconds: float) -> str:
    """Seconds in UTC, counted as ordinals are, as `2 Mar 2024, 09:30 UTC`."""
    if math.isnan(seconds):
        return ""
    day, minutes = divmod(int(seconds) // 60, 24 * 60)
    return f"{spoken(day)}, {minutes // 60:02}:{minutes % 60:02} UTC"


@lru_cache(maxsize=4096)
def spoken_range(first_day: float, last_day: float) -> str:
    """Two days as a range, such as `2 to 9 Mar 2024`."""
    first, last = spoken(first_day), spoken(last_day)
    if first == last:
        return first
    own = 1 if first.split()[1:] == last.split()[1:] else 2 if first[-4:] == last[-4:] else 3
    return f"{' '.join(first.split()[:own])} to {last}"


def round_title(name: str) -> str:
    return f"Round {name}" if name.isdecimal() else name


@dataclass(frozen=True)
class Sides:
    """What a match's two sides are called."""

    home: str
    away: str
    has_home: bool

    def worded(self, text: str) -> str:
        """A text that was written for home and away."""
        return text.replace("home", self.home).replace("away", self.away)


SIDED = Sides("home", "away", True)
UNSIDED = Sides("first", "second", False)

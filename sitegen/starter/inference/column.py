"""One column of a stranger's file: what its header says, and what its cells are."""

import math
import re
from functools import cached_property

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array
from sitegen.basics.wording import listed, quoted
from sitegen.reading import cells, dates, voids
from sitegen.reading.formats.table import Row
from sitegen.reading.vocabulary import meanings_of

_MOST_ODD_WORDS = 4
_DATES_TRIED = 40
_SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]?|Err:\d+")


class Column:
    def __init__(self, words: tuple[str, ...], name: str, texts: Row) -> None:
        """`name` is the header as settings must write it, with a position if it is repeated."""
        self.name, said = name, meanings_of(*words)
        if "score" in said and said & {"home", "away"}:  # one side's total is its score
            words = tuple(word for word in words if word != "total")
        if said & {"predicted", "pick", "probability"}:  # a final pick is no final score
            words = tuple("predicted" if word == "final" else word for word in words)
        self.words, self.meanings = words, set(meanings_of(*words))
        code, distinct = pd.factorize(np.array(texts, dtype=object))
        self._code: Array = code
        self._texts = ["" if t.strip().casefold() in cells.MISSING else t.strip() for t in distinct]
        self.distinct = list(dict.fromkeys(filter(None, self._texts)))
        self.cells = self.each(self._texts, object)
        self.filled: Array = self.cells != ""

    def each(self, values: list[object] | list[str] | list[float], kind: type = float) -> Array:
        return np.asarray(np.array(values, dtype=kind)[self._code])

    def says(self, *meanings: str) -> bool:
        """Whether its header has any of these meanings."""
        return not self.meanings.isdisjoint(meanings)

    def says_only(self, *meanings: str) -> bool:
        """Whether each word of its header has one of these meanings, or none that matters."""
        return all(meanings_of(word) & {*meanings, "filler"} for word in self.words)

    @property
    def samples(self) -> str:
        return f"{quoted(self.name)} (such as {listed((t[:24] for t in self.distinct[:3]), 3)})"

    @cached_property
    def _parsed(self) -> tuple[Array | None, list[str]]:
        values, odd = [], []
        for text in self._texts:
            try:
                values.append(cells.percentage_or_number(text))
            except ValueError:
                values.append(math.nan)
                odd.append(text)
                has_digits = any(map(str.isdigit, _SPREADSHEET_ERROR.sub("", text)))
                if len(odd) > _MOST_ODD_WORDS or (has_digits and len(self.distinct) < 30):
                    return None, []
        numbers = self.each(values)
        return (None, []) if np.isnan(numbers).all() else (numbers, odd)

    @property
    def is_numeric(self) -> bool:
        return self._parsed[0] is not None

    @property
    def numbers(self) -> Array:
        return np.full(len(self.cells), np.nan) if self._parsed[0] is None else self._parsed[0]

    @property
    def odd_words(self) -> list[str]:
        """What stands in for a missing number, such as None or TBD."""
        return self._parsed[1]

    @cached_property
    def known(self) -> Array:
        return np.asarray(self.numbers[~np.isnan(self.numbers)])

    @property
    def is_whole(self) -> bool:
        return self.is_numeric and not (self.known % 1).any()

    def parsed(self, parse: cells.Parser) -> Array | None:
        """Its few values as numbers; None if they are many, or if any cannot be read so."""
        try:
            value = {text: parse(text) for text in self.values[:7]}
        except ValueError:
            return None
        is_few = 0 < len(self.values) < 7
        return self.each([value.get(text, math.nan) for text in self._texts]) if is_few else None

    @cached_property
    def values(self) -> list[str]:
        """Its distinct cells, less those that say that there is no result yet."""
        if len(self.distinct) > 20:
            return self.distinct
        return [text for text in self.distinct if not voids.stands_in_for_a_score(text)]

    @cached_property
    def holds_dates(self) -> bool:
        if self.is_numeric and not self.says("date", "time", "made", "stamp"):
            return False
        tried = self.distinct[:: len(self.distinct) // _DATES_TRIED + 1]
        tried = [text for text in tried if not voids.stands_in_for_a_score(text)] or tried
        read = sum(any(dates.readings(text[:80], None)) for text in tried)
        return read > 0.8 * len(tried)

    def moments(self, month_first: bool = False) -> Array:
        """Day, time and offset, a row for each cell."""
        read = [
            pair[month_first] or pair[not month_first] or dates.NO_MOMENT for pair in self.readings
        ]
        return np.asarray(np.array(read)[self._code])

    @cached_property
    def readings(self) -> list[tuple[dates.Moment | None, dates.Moment | None]]:
        return [dates.readings(text[:80], None) for text in self._texts]


def share(fits: Array, among: Array) -> float:
    """The share of those rows that fit; NaN if there are none."""
    return float(fits[among].mean()) if among.any() else math.nan


def may_be_id(column: Column) -> bool:
    is_a_noun = " ".join(column.words) in ("match", "game", "fixture", "partido")
    is_named = column.says("id") or is_a_noun
    return (
        is_named
        and not column.says("home", "away", "competition", "season", "forecaster", "venue")
        and not column.says("other", "statistic")
        and not (column.says("team") and not column.says("match"))
    )

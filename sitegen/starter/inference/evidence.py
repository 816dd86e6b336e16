"""A reading of some columns, the evidence for it, and choosing among readings.

A score is in log-odds against the columns' meaning nothing. The header gives the prior, and the
values add to it or take from it.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sitegen.basics.arrays import Array
from sitegen.reading.vocabulary import meanings_of
from sitegen.starter.inference.column import Column, share

RESULT, CHANCE, MARGIN, PICK = "result", "chance", "margin", "pick"
CLEAR = 3  # a lead of about 20 to 1


@dataclass(eq=False)
class Reading:
    """One way to read some columns: as the results, or as a forecast."""

    kind: str
    columns: dict[str, Column]  # by sitegen's name
    lean: Array  # a margin; or else a home chance, or an outcome or a pick as 1, 0.5 or 0
    meaning: str  # as a question offers it
    score: float = 0
    source: dict[str, Any] = field(default_factory=dict)  # the settings that it needs
    margin: Array | None = None  # of a result
    draw: Array | None = None  # the chance of one
    owner: str = ""  # of a forecast
    of_pick: Reading | None = None  # whose side it speaks of

    @property
    def column(self) -> Column:
        return next(iter(self.columns.values()))

    @property
    def signed(self) -> Array:
        """Above 0 where it is for the home side."""
        return self.lean if self.kind == MARGIN else self.lean - 0.5

    def agreement(self, other: Array) -> float:
        """How often it is for the same side as those signed values, where both are for one."""
        return share(self.signed * other > 0, np.abs(self.signed * other) > 0)


def prior(words: Sequence[str], weights: Mapping[str, float]) -> float:
    """What a header's words say for a reading. `weights` may have one for each "unknown" word."""
    known = sum(weights.get(meaning, 0) for meaning in meanings_of(*words))
    unknown = sum(len(word) > 1 and word.isalpha() and not meanings_of(word) for word in words)
    return known + weights.get("unknown", 0) * min(unknown, 2)


def contenders(readings: Sequence[Reading]) -> list[Reading]:
    """The best reading, and then any that it does not clearly beat and that give other figures."""
    best, *others = sorted(readings, key=lambda reading: -reading.score)
    close = (one for one in others if one.score > best.score - CLEAR)
    return [
        best,
        *(one for one in close if not np.array_equal(one.lean, best.lean, equal_nan=True)),
    ]


def correlation(one: Array, other: Array) -> tuple[float, float]:
    """Pearson's r over the rows that have both, and how many standard errors it is from 0."""
    both = ~np.isnan(one + other)
    if both.sum() < 4 or not (np.ptp(one[both]) > 1e-9 and np.ptp(other[both]) > 1e-9):
        return 0.0, 0.0
    r = float(np.corrcoef(one[both], other[both])[0, 1])
    return r, math.atanh(np.clip(r, -0.999, 0.999)) * math.sqrt(both.sum() - 3)


def rows_in_common(one: Array, other: Array) -> int:
    return int((~np.isnan(one + other)).sum())

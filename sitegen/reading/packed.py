"""A column with each distinct text once, which is small to keep and quick to send on."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from sys import intern
from typing import Any


def numbering() -> defaultdict[str, int]:
    """Gives each text that it has not seen the next number. The empty text has 0."""
    return defaultdict(count(1).__next__, {"": 0})


class Packed(Sequence[str]):
    """A column of text, as `codes` that are positions in its distinct `texts`."""

    def __init__(self, cells: Sequence[str]) -> None:
        numbers = numbering()
        self.codes = array("I", [*map(numbers.__getitem__, cells)])
        self.texts = tuple(map(intern, map(str, numbers)))  # so that files share them too

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[str]:
        return map(self.texts.__getitem__, self.codes)

    def __getitem__(self, at: Any) -> Any:
        return [*self][at] if isinstance(at, slice) else self.texts[self.codes[at]]

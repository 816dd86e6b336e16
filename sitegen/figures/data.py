"""What a figure is. Templates, the terminal and the Python API only present these."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sitegen.scoring.analysis import Scope
from sitegen.scoring.metrics import Metric


class Model(NamedTuple):
    key: str


class Round(NamedTuple):
    number: int
    season: Scope
    name: str


# What a cell leads to. Only the website knows addresses, so only its own tables give one as text.
Subject = Scope | Model | Round | str


class Side(NamedTuple):
    """One line of a match."""

    team: str
    score: str
    has_won: bool


class Cell(NamedTuple):
    text: str
    notes: tuple[str, ...] = ()  # in small print under the text
    look: str = ""  # such as best, right, wrong, or words for text that is not a number
    value: float | None = None  # the number behind the text, by which its column sorts
    link: Subject | None = None
    swatch: int | str | None = None  # a model's palette slot, or naive
    place: int | str | None = None  # a rank, before the text
    sides: tuple[Side, ...] = ()  # a match, in place of the text
    links: tuple["Cell", ...] = ()  # after the text


class Column(NamedTuple):
    head: Cell
    explanation: str = ""


class Row(NamedTuple):
    """Its first cell names it."""

    cells: Sequence[Cell]
    look: str = ""


@dataclass(frozen=True)
class Table:
    """One with no rows is false, and is not shown."""

    label: str
    columns: Sequence[Column] = ()
    rows: Sequence[Row] = ()
    foot: Sequence[Row] = ()
    look: str = ""
    heading: str = ""
    has_filter: bool = False

    def __bool__(self) -> bool:
        return bool(self.rows)

    @property
    def head(self) -> Row:
        return Row([column.head for column in self.columns])


NO_TABLE = Table("")
BLANK = Cell("")


class Note(NamedTuple):
    """A sentence, some of whose parts lead somewhere."""

    parts: Sequence[Cell]


class Key(NamedTuple):
    """An entry in a chart's legend. Its `look` is a palette slot, or naive or band."""

    name: str
    look: int | str
    id: int | None = None


@dataclass(frozen=True)
class Chart:
    kind: Literal["lines", "dots", "plot"]
    title: str
    subtitle: str
    alternative: str  # what the chart shows, for those who cannot see it
    data: dict[str, list[dict[str, Any]]]
    params: dict[str, Any]
    table: Table  # the same numbers
    legend: Sequence[Key] = field(default_factory=list)
    across: str = ""  # the title of the horizontal axis
    height: int = 260

    @property
    def payload(self) -> dict[str, Any]:
        return {"kind": self.kind, "data": self.data, "params": self.params}


def column(label: str, explanation: str = "", words: bool = False) -> Column:
    """Columns of `words` are aligned left."""
    return Column(Cell(label, look="words" if words else ""), explanation)


def metric_column(metric: Metric) -> Column:
    return column(metric.label, f"{metric.explanation} {metric.direction.capitalize()}.")


@lru_cache(maxsize=4096)
def count(n: int) -> Cell:
    return Cell(f"{n:,}")


def notes_of(*texts: str) -> tuple[str, ...]:
    return tuple(filter(None, texts))


def chart_numbers(**fields: ArrayLike) -> dict[str, Any]:
    """Lists of numbers for a chart: short, and None where they cannot be drawn."""
    rounded = {name: np.asarray(values).round(6).tolist() for name, values in fields.items()}
    return {
        name: [v if math.isfinite(v) else None for v in values] for name, values in rounded.items()
    }

"""What a table is. Templates, the terminal and the Python API only present these."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from sitegen.basics.wording import DASH
from sitegen.scoring.analysis import Scope
from sitegen.scoring.metrics import Metric


class Model(NamedTuple):
    key: str
    kind: str = "model"  # or it would equal a team of its name


class Team(NamedTuple):
    name: str


class Round(NamedTuple):
    number: int
    season: Scope
    name: str


class Download(NamedTuple):
    path: str
    saved_as: str


# What a cell leads to. Only the website knows addresses, so only its own tables give one as text.
Subject = Scope | Model | Team | Round | Download | str


class Cell(NamedTuple):
    text: str
    notes: tuple[str, ...] = ()  # in small print under the text
    look: str = ""  # such as best, right, wrong, or words for text that is not a number
    value: float | None = None  # the number behind the text, by which its column sorts
    link: Subject | None = None
    swatch: int | str | None = None  # a model's palette slot, or naive
    place: int | str | None = None  # a rank, before the text
    links: tuple[Cell, ...] = ()  # after the text


class Column(NamedTuple):
    head: Cell
    explanation: str = ""


class Row(NamedTuple):
    """Its first cell names it."""

    cells: Sequence[Cell]
    look: str = ""


class Table(NamedTuple):
    """One with no rows is false, and is not shown."""

    label: str
    columns: Sequence[Column] = ()
    rows: Sequence[Row] = ()
    foot: Sequence[Row] = ()
    look: str = ""
    heading: str = ""
    has_filter: bool = False
    may_be_empty: bool = False  # since the page's script fills it

    def __bool__(self) -> bool:
        return bool(self.rows) or self.may_be_empty

    @property
    def head(self) -> Row:
        return Row([column.head for column in self.columns])


NO_TABLE = Table("")
BLANK = Cell("")


class Note(NamedTuple):
    """A sentence, some of whose parts lead somewhere."""

    parts: Sequence[Cell]


def column(label: str, explanation: str = "", words: bool = False) -> Column:
    """Columns of `words` are aligned left."""
    return Column(Cell(label, look="words" if words else ""), explanation)


@cache
def metric_column(metric: Metric) -> Column:
    return column(metric.label, f"{metric.explanation} {metric.direction.capitalize()}.")


@cache
def count(n: int) -> Cell:
    return Cell(f"{n:,}")


@cache
def _plain(text: str) -> Cell:
    return Cell(text or DASH)


def plain_cells(texts: Iterable[str]) -> list[Cell]:
    """With a dash for an empty one."""
    return [*map(_plain, texts)]


def notes_of(*texts: str) -> tuple[str, ...]:
    return tuple(filter(None, texts))

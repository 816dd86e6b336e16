"""What a table is. Templates, the terminal and the Python API only present these."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from sitegen.basics.wording import DASH
from sitegen.scoring.analysis import Scope
from sitegen.targets.measures import Metric


class Model(NamedTuple):
    key: str
    kind: str = "model"  # or it would equal a team of its name


class Team(NamedTuple):
    name: str


class Round(NamedTuple):
    number: int
    season: Scope
    name: str


class Standing(NamedTuple):
    """The standings on a target that is not about the winner."""

    target: str
    kind: str = "target"


class Outlook(NamedTuple):
    """The outlooks on one question."""

    question: str
    kind: str = "outlook"


class Download(NamedTuple):
    path: str
    saved_as: str


# What a cell leads to. Only the website knows addresses, so only its own tables give one as text.
Subject = Scope | Model | Team | Round | Standing | Outlook | Download | str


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
    """A row of a table, which its first cell names."""

    cells: Sequence[Cell]
    look: str = ""


class Table(NamedTuple):
    """A table of figures. One with no rows is false, and is not shown."""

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


class Part(NamedTuple):
    """One column of a table, with its cells."""

    column: Column
    cells: Sequence[Cell]
    foot: Cell = BLANK  # the table has a foot if its first column does


def table_of_parts(label: str, parts: Sequence[Part]) -> Table:
    """A table, from its columns."""
    columns, cells, foot = zip(*parts, strict=True)
    rows = [Row(row) for row in zip(*cells, strict=True)]
    return Table(label, columns, rows, [Row(foot)] if foot[0].text else [])


def column(label: str, explanation: str = "", words: bool = False) -> Column:
    """A column with a plain heading. One of `words` is aligned left."""
    return Column(Cell(label, look="words" if words else ""), explanation)


@cache
def metric_column(metric: Metric) -> Column:
    return column(metric.label, f"{metric.explanation} {metric.direction.capitalize()}.")


@cache
def count(n: int) -> Cell:
    return Cell(f"{n:,}")


@cache
def plain(text: str) -> Cell:
    """A cell that is only text, or a dash if there is none."""
    return Cell(text or DASH)


def notes_of(*texts: str) -> tuple[str, ...]:
    return tuple(filter(None, texts))

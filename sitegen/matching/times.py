"""Comparing times that may lack a time of day, or an offset."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, where
from sitegen.basics.problems import Problems
from sitegen.reading.dates import DAY, iso
from sitegen.reading.rows import Rows


class Times(NamedTuple):
    day: Array
    time: Array
    offset: Array

    @classmethod
    def of(cls, table: pd.DataFrame, columns: Sequence[str] = ("day", "time", "offset")) -> Times:
        return cls(*(table[name].to_numpy() for name in columns))

    def take(self, rows: Array) -> Times:
        return Times(*(part[rows] for part in self))

    @property
    def instant(self) -> Array:
        return np.asarray(self.day * DAY + np.nan_to_num(self.time) - np.nan_to_num(self.offset))

    def is_after(self, other: Times) -> Array:
        """Whether each is later than the other's: by the day alone, where either has no time."""
        timed = ~np.isnan(self.time + other.time)
        return np.where(timed, self.instant > other.instant, self.day > other.day)

    def needs_timezone(self, other: Times) -> Array:
        """Whether two times are within a day of each other, and only one has an offset."""
        apart = (self.day - other.day) * DAY + self.time - other.time
        return np.asarray(
            (np.abs(apart) <= DAY) & (np.isnan(self.offset) != np.isnan(other.offset))
        )

    def text(self, at: int) -> str:
        return iso(self.day[at], self.time[at], self.offset[at])


def ask_for_timezone(
    rows: Rows, row: Array, one: Times, other: Times, among: Array, problems: Problems
) -> None:
    problems.errors.add_each(
        "times with no offset",
        where(among & one.needs_timezone(other)),
        lambda at: (
            f"{rows.place(row[at])}: {rows.fixture(row[at])} was predicted at "
            f"{one.text(at)}, which cannot be compared with {other.text(at)}, as only one has an "
            'offset. Set timezone in sitegen.toml, such as timezone = "Europe/London".'
        ),
    )

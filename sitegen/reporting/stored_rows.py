"""Matches and forecasts as text in the standard columns, which reads back exactly."""

from collections.abc import Container, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, codes, group_numbers
from sitegen.matching.dataset import Dataset
from sitegen.matching.forecasts import MADE, MARKS
from sitegen.matching.selection import ROLES
from sitegen.reading.dates import iso
from sitegen.settings.columns import GROUP, RESULT
from sitegen.system.spreadsheets import guard, number_cells
from sitegen.targets.lookups import DERIVED, figure_columns, priced_marks
from sitegen.targets.sides import AWAY, DRAW, HOME

ROLE_COLUMNS = ["scored", *ROLES[1:]]


def _names(column: pd.Series[Any]) -> Array:
    cells = np.array([*map(guard, column.cat.categories), ""], dtype=object)
    return np.asarray(cells[codes(column)])


def _numbers(values: Array) -> Array:
    which, distinct = pd.factorize(values, use_na_sentinel=False)
    return np.array(number_cells(distinct), dtype=object)[which]


def _moments(parts: Sequence[Array]) -> Array:
    which, first = group_numbers(*(np.nan_to_num(part, nan=-np.inf) for part in parts))
    texts = map(iso, *(part[first].tolist() for part in parts), strict=True)
    return np.asarray(np.array([*texts], dtype=object)[which])


class StoredRows:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset, self._forecasts = dataset, dataset.forecasts

    @cached_property
    def _match_cells(self) -> dict[str, Array]:
        matches = self._dataset.matches
        names = ("competition", "level", "season", "round", "match_id", "home", "away")
        return {
            "date": _moments([matches[part].to_numpy() for part in ("day", "time", "offset")]),
            **{name: _names(matches[name]) for name in names},
            **{name: _numbers(matches[name].to_numpy()) for name in ("neutral", *RESULT)},
            "no_home": np.where(matches["no_home"], "true", "").astype(object),
            "doubleheader_game": _numbers(
                matches["game"].where(matches["game"] > 0).to_numpy(dtype=float)
            ),
        }

    @cached_property
    def _forecast_cells(self) -> dict[str, Array]:
        forecasts = self._forecasts
        match, pick = forecasts["match"].to_numpy(), forecasts["pick"].to_numpy()
        teams = {side: self._match_cells[side] for side in ("home", "away")}
        home, away = (np.where(names == "", side, names)[match] for side, names in teams.items())
        marks = (*MARKS, *DERIVED, *["recorded"] * self._dataset.has_record)
        marks += tuple(name for name in priced_marks(forecasts) if forecasts[name].any())
        flags = np.array(["false", "true"], dtype=object)
        return {
            "model": _names(forecasts["model"]),
            "version": _names(forecasts["version"]),
            "predicted_at": _moments([forecasts[part].to_numpy() for part in MADE]),
            **{name: _numbers(forecasts[name].to_numpy()) for name in figure_columns(forecasts)},
            "pick": np.select([pick == HOME, pick == AWAY, pick == DRAW], [home, away, "draw"], ""),
            **{name: flags[forecasts[name].to_numpy(dtype=int)] for name in marks},
            **{
                name: flags[forecasts[role].to_numpy(dtype=int)]
                for name, role in zip(ROLE_COLUMNS, ROLES, strict=True)
            },
            **{
                name: _names(column.astype("category"))
                for name, column in self._dataset.own.items()
                if isinstance(name, str) and name.startswith(GROUP)
            },
        }

    def matches(self, positions: Array) -> dict[str, list[str]]:
        return {name: cells[positions].tolist() for name, cells in self._match_cells.items()}

    def predictions(self, rows: Array, leave_out: Container[str]) -> dict[str, list[str]]:
        """Some of the dataset's forecasts, each after the columns of its match."""
        columns = self.matches(self._forecasts["match"].to_numpy()[rows])
        columns |= {name: cells[rows].tolist() for name, cells in self._forecast_cells.items()}
        return {name: cells for name, cells in columns.items() if name not in leave_out}

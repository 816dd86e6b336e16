"""A season's results and predictions as CSV, for downloads and archives."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from sitegen.arrays import Array, codes, group_numbers
from sitegen.columns import GROUP, RESULT, STANDARD, SYNONYMS, group_column, header_key
from sitegen.matching.forecasts import DERIVED, MADE, MARKS
from sitegen.matching.selection import ROLES
from sitegen.reading.dates import iso
from sitegen.reading.sides import AWAY, DRAW, HOME
from sitegen.scoring.analysis import Analysis, Scope
from sitegen.spreadsheets import guard, number_cells, text_cells, to_csv

_ROLE_COLUMNS = ["scored", *ROLES[1:]]


def _names(column: "pd.Series[Any]") -> Array:
    return np.array([*text_cells(column.cat.categories), ""], dtype=object)[codes(column)]


def _numbers(values: Array) -> Array:
    distinct, which = np.unique(values, return_inverse=True)
    return np.array(number_cells(distinct), dtype=object)[which]


def _moments(parts: Sequence[Array]) -> Array:
    which, first = group_numbers(*(np.nan_to_num(part, nan=-np.inf) for part in parts))
    return np.array([*map(iso, *(part[first].tolist() for part in parts))], dtype=object)[which]


class SeasonFiles:
    """Rows in the standard columns, so that a download is itself a valid data file."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._forecasts = analysis.dataset.forecasts
        self._match_cells = self._cells_of_matches()
        self._forecast_cells = self._cells_of_forecasts()

    def _cells_of_matches(self) -> dict[str, Array]:
        matches = self._analysis.matches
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

    def _cells_of_forecasts(self) -> dict[str, Array]:
        forecasts = self._forecasts
        match, pick = forecasts["match"].to_numpy(), forecasts["pick"].to_numpy()
        teams = {side: self._match_cells[side][match] for side in ("home", "away")}
        home, away = (np.where(names == "", side, names) for side, names in teams.items())
        flags = np.array(["false", "true"], dtype=object)
        return {
            "model": _names(forecasts["model"]),
            "version": _names(forecasts["version"]),
            "predicted_at": _moments([forecasts[part].to_numpy() for part in MADE]),
            "pick": np.select([pick == HOME, pick == AWAY, pick == DRAW], [home, away, "draw"], ""),
            "home_prob": _numbers(forecasts["home_prob"].to_numpy()),
            "draw_prob": _numbers(forecasts["draw_prob"].to_numpy()),
            "predicted_margin": _numbers(forecasts["margin"].to_numpy()),
            **{name: flags[forecasts[name].to_numpy(dtype=int)] for name in (*MARKS, *DERIVED)},
            **{
                name: flags[forecasts[role].to_numpy(dtype=int)]
                for name, role in zip(_ROLE_COLUMNS, ROLES, strict=True)
            },
            **{
                name: _names(column.astype("category"))
                for name, column in self._analysis.dataset.own.items()
                if isinstance(name, str) and name.startswith(GROUP)
            },
        }

    def _predictions(
        self, rows: Array, match: Array, leave_out: Sequence[str]
    ) -> dict[str, list[str]]:
        cells = {name: values[match] for name, values in self._match_cells.items()}
        cells |= {name: values[rows] for name, values in self._forecast_cells.items()}
        return {name: values.tolist() for name, values in cells.items() if name not in leave_out}

    def download(self, scope: Scope) -> str:
        """The scored predictions with their results."""
        sample = self._analysis.samples[scope]
        cells = self._predictions(sample.forecasts, sample["match"], _ROLE_COLUMNS)
        for name in self._analysis.settings.groups:
            if (
                header_key(name) not in (*STANDARD, *SYNONYMS, *cells)
                and group_column(name) in cells
            ):
                cells[guard(name)] = cells.pop(group_column(name))
        return to_csv(cells)

    def _played(self, scope: Scope) -> Array:
        matches, season = self._analysis.matches, self._analysis.season_number(scope)
        return np.flatnonzero((matches["season_number"] == season) & matches["outcome"].notna())

    def archive_results(self, scope: Scope) -> str:
        played = self._played(scope)
        return to_csv({name: values[played].tolist() for name, values in self._match_cells.items()})

    def archive_predictions(self, scope: Scope) -> str:
        """Earlier forecasts too, which the lead-time chart needs, and each version's."""
        match = self._forecasts["match"].to_numpy()
        rows = np.flatnonzero(np.isin(match, self._played(scope)))
        return to_csv(self._predictions(rows, match[rows], RESULT))

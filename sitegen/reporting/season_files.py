"""A season's results and predictions as CSV, for downloads and archives."""

import numpy as np

from sitegen.basics.arrays import Array
from sitegen.reporting.stored_rows import ROLE_COLUMNS, StoredRows
from sitegen.scoring.analysis import Analysis, Scope
from sitegen.settings.columns import RESULT, STANDARD, SYNONYMS, group_column, header_key
from sitegen.system.spreadsheets import guard, to_csv
from sitegen.targets.lookups import priced_marks


class SeasonFiles:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._stored = analysis, StoredRows(analysis.dataset)
        self._match = analysis.dataset.forecasts["match"].to_numpy()

    def download(self, rows: Array) -> str:
        """Some of the dataset's forecasts with their results, as a valid data file."""
        stored_only = *ROLE_COLUMNS, *priced_marks(self._analysis.dataset.forecasts)
        cells = self._stored.predictions(rows, stored_only)
        for name in self._analysis.settings.groups:
            is_free = header_key(name) not in (*STANDARD, *SYNONYMS, *cells)
            if is_free and group_column(name) in cells:
                cells[guard(name)] = cells.pop(group_column(name))
        return to_csv(cells)

    def _played(self, scope: Scope) -> Array:
        matches, season = self._analysis.matches, self._analysis.season_number(scope)
        return np.flatnonzero((matches["season_number"] == season) & matches["outcome"].notna())

    def archive_results(self, scope: Scope) -> str:
        return to_csv(self._stored.matches(self._played(scope)))

    def archive_predictions(self, scope: Scope) -> str:
        """Earlier forecasts too, which the lead-time chart needs, and each version's."""
        rows = np.flatnonzero(np.isin(self._match, self._played(scope)))
        return to_csv(self._stored.predictions(rows, RESULT))

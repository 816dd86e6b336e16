"""A season's results and predictions as CSV, for downloads and archives."""

from functools import cached_property

import pandas as pd
import pyarrow as pa

from sitegen.basics.arrays import Array
from sitegen.reporting.stored_rows import ROLE_COLUMNS, stored_matches, stored_predictions
from sitegen.scoring.analysis import Analysis, Scope
from sitegen.settings.columns import RESULT, STANDARD, SYNONYMS, group_column, header_key
from sitegen.system.spreadsheets import guarded, to_csv
from sitegen.targets.lookups import priced_marks


class SeasonFiles:
    def __init__(self, analysis: Analysis) -> None:
        self._analysis, self._dataset = analysis, analysis.dataset

    @cached_property
    def _predictions(self) -> pd.DataFrame:
        return stored_predictions(self._dataset)

    @cached_property
    def _downloadable(self) -> pa.Table:
        """Every forecast, with the author's groups under their own names where those are free."""
        stored = self._predictions
        table = stored.drop(columns=ROLE_COLUMNS + priced_marks(stored), errors="ignore")
        for name in self._analysis.settings.groups:
            is_free = header_key(name) not in (*STANDARD, *SYNONYMS, *table)
            if is_free and group_column(name) in table:
                table[name] = table.pop(group_column(name))
        return guarded(table)

    def download(self, rows: Array) -> bytes:
        """Some of the dataset's forecasts with their results, as a valid data file."""
        return to_csv(self._downloadable.take(rows))

    def _played(self, scope: Scope) -> pd.Series[bool]:
        matches, season = self._analysis.matches, self._analysis.season_number(scope)
        return (matches["season_number"] == season) & matches["outcome"].notna()

    def archive_results(self, scope: Scope) -> bytes:
        return to_csv(guarded(stored_matches(self._dataset)[self._played(scope)]))

    def archive_predictions(self, scope: Scope) -> bytes:
        """A season's forecasts, with the earlier ones and each version's too."""
        rows = self._played(scope).to_numpy()[self._dataset.forecasts["match"]]
        return to_csv(guarded(self._predictions[rows].drop(columns=list(RESULT))))

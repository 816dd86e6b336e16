"""Forecasts in data/ against those on record, which stand unless data/ claims a later time."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import tomlkit

from sitegen.arrays import Array, codes, group_numbers, sort_order
from sitegen.matching.forecasts import CLAIMED, MADE, MARKS, VALUES, same_values
from sitegen.matching.status import Status
from sitegen.matching.times import Times, ask_for_timezone
from sitegen.problems import Problems
from sitegen.reading.rows import Rows
from sitegen.wording import quoted

LATER, ON_RECORD, OTHER = range(3)


class Weighed(NamedTuple):
    """Each has an entry for each forecast."""

    precedence: Array  # LATER than the record, ON_RECORD or OTHER
    is_copy: Array  # of one on record, and so not a forecast of its own
    is_overruled: Array


class _Beside:
    """Timely forecasts, each beside the latest record of its model's forecast of the match."""

    def __init__(self, forecasts: pd.DataFrame) -> None:
        self.recorded = forecasts["recorded"].to_numpy()
        self.values, self.made = forecasts[VALUES].to_numpy(dtype=float), Times.of(forecasts, MADE)
        self.of_model, _ = group_numbers(forecasts["match"].to_numpy(), codes(forecasts["model"]))
        self.of_version, _ = group_numbers(self.of_model, codes(forecasts["version"]))
        records = sort_order(self.made.instant, forecasts["scored"])
        self._records = records[self.recorded[records]]
        self.models_latest, self.versions_latest = map(
            self._latest, (self.of_model, self.of_version)
        )
        self.latest = np.where(self.versions_latest >= 0, self.versions_latest, self.models_latest)
        is_true = ~forecasts[[*MARKS]].any(axis=1).to_numpy()
        self.in_data = ~self.recorded & (self.latest >= 0) & is_true
        self.agrees = self.in_data & same_values(self.values, self.values[self.latest])

    def _latest(self, group: Array) -> Array:
        """For each row, the position of its group's latest record, or -1."""
        latest = np.full(len(group), -1)
        latest[group[self._records]] = self._records  # the last to be written stays
        return np.asarray(latest[group])

    def repeats_any(self) -> Array:
        """Whether each row in data/ has the figures of any record of its version."""
        positions = pd.DataFrame({"group": self.of_version, "at": np.arange(len(self.recorded))})
        own, record = (
            positions[self.in_data].merge(positions[self.recorded], on="group").to_numpy()[:, 1:].T
        )
        return np.isin(positions["at"], own[same_values(self.values[own], self.values[record])])

    def any_in(self, group: Array, condition: Array) -> Array:
        return np.isin(group, group[condition])


def already_recorded(forecasts: pd.DataFrame) -> Array:
    """Whether each forecast is its version's latest record, for the match's present date."""
    beside = _Beside(forecasts)
    moved = forecasts["moved"].to_numpy()[beside.latest] & ~forecasts["moved"].to_numpy()
    # If the version that stood has been withdrawn, another takes its place.
    stood = ~beside.recorded & (beside.of_version == beside.of_version[beside.models_latest])
    is_known = beside.agrees & (beside.versions_latest >= 0) & beside.any_in(beside.of_model, stood)
    return np.asarray(is_known & ~moved)


def unscored_copies(rows: Rows, unscored: pd.DataFrame) -> list[int]:
    """Of forecasts that met no result, those on record that data/ has too, and can mend."""
    if not unscored["recorded"].any():
        return []
    fixtures = rows.table.loc[unscored.index, ["home", "away", "day"]]
    figures = fixtures.join(unscored[["model", "status", *VALUES]].round(9))
    in_data = figures[~unscored["recorded"]].drop_duplicates()
    return list(figures[unscored["recorded"]].reset_index().merge(in_data)["index"])


def weigh(rows: Rows, forecasts: pd.DataFrame, problems: Problems) -> Weighed:
    beside, row = _Beside(forecasts), forecasts.index.to_numpy()
    made, on_record = beside.made, beside.made.take(beside.models_latest)
    # A row that keeps the time which it had when it was recorded claims no later one.
    is_restamped = beside.in_data & ~(
        made.instant <= Times.of(forecasts, CLAIMED).take(beside.latest).instant
    )
    ask_for_timezone(rows, row, made, on_record, is_restamped & ~beside.agrees, problems)
    is_later = is_restamped & made.is_after(on_record)
    is_undone = beside.any_in(beside.of_version, is_later & ~beside.agrees)
    is_copy = np.where(is_later, beside.agrees & ~is_undone, beside.agrees | beside.repeats_any())

    instant = pd.Series(np.where(beside.in_data, np.nan_to_num(made.instant), -1))
    is_newest = (instant == instant.groupby(beside.of_version).transform("max")).to_numpy()
    is_own_version = beside.versions_latest >= 0
    is_answered = np.where(
        is_own_version,
        is_copy & beside.any_in(beside.of_version, beside.agrees),
        beside.any_in(beside.of_model, beside.agrees | is_later),
    )
    differs = beside.in_data & is_newest & ~is_later & ~beside.agrees & ~is_answered
    is_upcoming = (forecasts["status"] == Status.UPCOMING).to_numpy()
    problems.warnings.add_each(
        "predictions that differ from the record",
        np.flatnonzero(differs),
        lambda at: (
            f"{rows.place(row[at])}: the forecast of {rows.fixture(row[at])} by "
            f"{quoted(rows.table['model'].iat[row[at]])} is not the one on record "
            f"({rows.place(row[beside.latest[at]])}), and claims no later time. The record stands. "
            + (
                "If the match is still to come, `sitegen record` adds the new forecast."
                if is_upcoming[at]
                else "Restore the row, remove it, or mark it as a backtest."
            )
        ),
    )
    precedence = np.where(beside.recorded, ON_RECORD, np.where(is_later, LATER, OTHER))
    return Weighed(precedence, is_copy & ~differs, differs & is_own_version)


def warn_of_renamed_models(rows: Rows, forecasts: pd.DataFrame, problems: Problems) -> None:
    """A model that only the record has, with the very forecasts of one that data/ has."""
    recorded, figures = forecasts["recorded"], forecasts[["match", "model", *VALUES]]
    figures = figures[figures[["home_prob", "margin"]].notna().any(axis=1)].round(9)
    in_data = figures[~recorded.loc[figures.index]]
    gone = figures[~figures["model"].isin(in_data["model"])].reset_index(names="row")
    twins = gone.merge(in_data, on=["match", *VALUES], suffixes=("_old", ""))
    for old, new, row in twins.drop_duplicates("model_old")[
        ["model_old", "model", "row"]
    ].to_numpy():
        lines = tomlkit.dumps({"models": {new: {"aliases": [old]}}}).strip()
        problems.warnings.add(
            "renamed models",
            f"{rows.place(row)}: the record has the model {quoted(old)}, and data/ has the same "
            f"forecast by {quoted(new)}. If it was renamed, put this in sitegen.toml:\n{lines}",
        )


def forget_reused_ids(rows: Rows) -> None:
    """A file that is overwritten each week may number its matches from 1 each time."""
    table = rows.table
    named = table["match_id"].notna() & table["home"].notna()
    if not (on_record := named & table["recorded"] & ~table["frozen"]).any():
        return
    sides = np.sort([codes(table["home"]), codes(table["away"])], axis=0)
    pairings = pd.Series(group_numbers(*sides)[0])[named].groupby(codes(table["match_id"])[named])
    if (pairings.nunique() > 1).any():
        is_placed = table["day"].notna() | (table["season"].notna() & table["round"].notna())
        table.loc[on_record & is_placed, "match_id"] = np.nan

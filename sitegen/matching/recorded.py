"""Forecasts in data/ against those on record, which stand unless data/ claims a later time."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import tomlkit

from sitegen.basics.arrays import Array, codes, group_numbers, sort_order
from sitegen.basics.problems import Problems
from sitegen.basics.wording import quoted
from sitegen.matching.forecasts import CLAIMED, MADE, MARKS, figures_of, same_values
from sitegen.matching.status import Status
from sitegen.matching.times import Times, ask_for_timezone
from sitegen.reading.rows import Rows
from sitegen.targets.lookups import WINNER_COLUMNS, figure_columns

LATER, ON_RECORD, OTHER = range(3)


class Weighed(NamedTuple):
    """How forecasts stand against the record. Each field has an entry for each forecast."""

    precedence: Array  # LATER than the record, ON_RECORD or OTHER
    is_copy: Array  # of one on record, and so not a forecast of its own
    is_overruled: Array


class _Beside:
    """Timely forecasts, each beside the latest record of its model's forecast of the match."""

    def __init__(self, forecasts: pd.DataFrame) -> None:
        self.recorded = forecasts["recorded"].to_numpy()
        self.values, self.made = figures_of(forecasts), Times.of(forecasts, MADE)
        self.claimed = Times.of(forecasts, CLAIMED)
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

    def repeats_any(self, with_its_time: bool = False) -> Array:
        """Whether each row in data/ has the figures of any record of its version."""
        positions = pd.DataFrame({"group": self.of_version, "at": np.arange(len(self.recorded))})
        own, record = (
            positions[self.in_data].merge(positions[self.recorded], on="group").to_numpy()[:, 1:].T
        )
        is_same = same_values(self.values[own], self.values[record])
        if with_its_time:
            is_same &= self.made.instant[own] == self.claimed.instant[record]
        return np.isin(positions["at"], own[is_same])

    def is_stale(self) -> Array:
        """Whether each row in data/ is one that its version's latest record had replaced."""
        is_older = self.claimed.take(self.latest).is_after(self.made)
        is_replaced = is_older | self.repeats_any(with_its_time=True)
        return np.asarray(is_replaced & self.in_data & ~self.agrees & (self.versions_latest >= 0))

    def any_in(self, group: Array, condition: Array) -> Array:
        return np.isin(group, group[condition])


def with_old_records_completed(forecasts: pd.DataFrame) -> pd.DataFrame:
    """Gives a forecast in the first format of record the figures that it had no room for.

    They come from its copy in data/, which says the same of the winner.
    """
    is_old = forecasts["recorded"] & forecasts["winner_only"] & ~forecasts["frozen"]
    further = [name for name in figure_columns(forecasts) if name not in WINNER_COLUMNS]
    if not (further and is_old.any()):
        return forecasts
    keys = forecasts[["match", "model", "version", *WINNER_COLUMNS]].round(9)
    copies = keys.join(forecasts[further])[~forecasts["recorded"] & ~forecasts["frozen"]]
    copies = copies.drop_duplicates(list(keys.columns), keep="last")
    completed = forecasts.copy()
    completed.loc[is_old, further] = keys[is_old].merge(copies, how="left")[further].to_numpy()
    return completed


def recordable(forecasts: pd.DataFrame) -> pd.DataFrame:
    """The forecasts in data/ that may go on record, of which those `recorded` are there already.

    That is, each is its version's latest record, for the match's present date.
    """
    beside = _Beside(forecasts)
    moved = forecasts["moved"].to_numpy()[beside.latest] & ~forecasts["moved"].to_numpy()
    # If the version that stood has been withdrawn, another takes its place.
    stood = ~beside.recorded & (beside.of_version == beside.of_version[beside.models_latest])
    is_known = beside.agrees & (beside.versions_latest >= 0) & beside.any_in(beside.of_model, stood)
    return forecasts.assign(recorded=is_known & ~moved)[~beside.recorded & ~beside.is_stale()]


def recorded_quotes(forecasts: pd.DataFrame) -> tuple[pd.Index, pd.Index]:
    """The market's prices in an old record, which are no forecast of the author's.

    Also gives those of them that data/ quotes too, and which so are not needed.
    """
    quotes = forecasts[forecasts["quoted"] & ~forecasts["recorded"]]
    old = forecasts[forecasts["recorded"] & forecasts["model"].isin(quotes["model"])]
    return old.index, old.index[old["match"].isin(quotes["match"])]


def unscored_copies(rows: Rows, unscored: pd.DataFrame) -> list[int]:
    """The unscored forecasts on record that data/ has too, where they can be mended."""
    if not unscored["recorded"].any():
        return []
    fixtures = rows.table.loc[unscored.index, ["home", "away", "day"]]
    figures = fixtures.join(unscored[["model", "status", *figure_columns(unscored)]].round(9))
    in_data = figures[~unscored["recorded"]].drop_duplicates()
    return list(figures[unscored["recorded"]].reset_index().merge(in_data)["index"])


def weigh(rows: Rows, forecasts: pd.DataFrame, kick_off: Times, problems: Problems) -> Weighed:
    beside, row = _Beside(forecasts), forecasts.index.to_numpy()
    made, on_record = beside.made, beside.made.take(beside.models_latest)
    # A row claims no later time if it keeps one that it was recorded with, or gives the match's.
    is_stale = beside.is_stale()
    keeps_its_time = is_stale | (made.instant <= beside.claimed.take(beside.latest).instant)
    gives_the_date = np.isnan(made.time) & (made.day == kick_off.day)
    gives_the_kick_off = made.instant == kick_off.instant
    is_restamped = beside.in_data & ~(keeps_its_time | gives_the_date | gives_the_kick_off)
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
                if is_upcoming[at] and not is_stale[at]
                else "Restore the row, remove it, or mark it as a backtest."
            )
        ),
    )
    precedence = np.where(beside.recorded, ON_RECORD, np.where(is_later, LATER, OTHER))
    return Weighed(precedence, is_copy & ~differs, differs & is_own_version)


def warn_of_renamed_models(rows: Rows, forecasts: pd.DataFrame, problems: Problems) -> None:
    """Warns of a model that only the record has, with the very forecasts of one in data/."""
    figures = forecasts[["match", "model", "file", *figure_columns(forecasts)]].round(9)
    on_record, in_data = figures[forecasts["recorded"]], figures[~forecasts["recorded"]]
    gone = on_record[~on_record["model"].isin(in_data["model"])]
    latest = gone.drop_duplicates(["match", "model"], keep="last").reset_index(names="row")
    pairs = latest.merge(in_data, on="match", suffixes=("_old", ""))
    is_same = pd.Series(same_values(figures_of(pairs), figures_of(pairs, "_old")))
    # Two tipsters often agree. So every pick must, and the new name be newer than the old.
    always_agree = is_same.groupby([pairs["model_old"], pairs["model"]]).transform("all")
    first_file = on_record.groupby("model", observed=False)["file"].min().reindex(pairs["model"])
    were_together = pairs["file_old"] >= first_file.to_numpy()
    has_figures = pairs[figure_columns(pairs)].drop(columns="pick").notna().any(axis=1)
    twins = pairs[is_same & (has_figures | (always_agree & ~were_together))]
    for old, new, row in twins.drop_duplicates("model_old")[
        ["model_old", "model", "row"]
    ].to_numpy():
        lines = tomlkit.dumps({"models": {new: {"aliases": [old]}}}).strip()
        problems.warnings.add(
            "renamed models",
            f"{rows.place(row)}: the record has the model {quoted(old)}, and data/ has the same "
            f"forecast by {quoted(new)}. If it was renamed, put this in sitegen.toml:\n{lines}",
        )

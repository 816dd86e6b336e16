"""Which of a model's forecasts of a match counts: the latest that was made in time."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from sitegen.arrays import Array, codes, run_leader, run_starts, sort_order, where
from sitegen.matching.forecasts import MADE
from sitegen.matching.status import Status
from sitegen.problems import Problems
from sitegen.reading.dates import DAY, iso
from sitegen.reading.quantities import TOLERANCE
from sitegen.reading.rows import Rows
from sitegen.wording import quoted

VALUES = ["home_prob", "draw_prob", "margin", "pick"]


class _Times(NamedTuple):
    day: Array
    time: Array
    offset: Array

    def take(self, rows: Array) -> "_Times":
        return _Times(*(part[rows] for part in self))

    @property
    def instant(self) -> Array:
        return np.asarray(self.day * DAY + np.nan_to_num(self.time) - np.nan_to_num(self.offset))

    def needs_timezone(self, other: "_Times") -> Array:
        """Two times within a day, of which only one has an offset."""
        apart = (self.day - other.day) * DAY + self.time - other.time
        return np.asarray(
            (np.abs(apart) <= DAY) & (np.isnan(self.offset) != np.isnan(other.offset))
        )

    def text(self, at: int) -> str:
        return iso(self.day[at], self.time[at], self.offset[at])


def same_values(one: Array, other: Array) -> Array:
    return np.asarray(np.isclose(one, other, rtol=0, atol=TOLERANCE, equal_nan=True).all(axis=1))


def select(
    rows: Rows,
    forecasts: pd.DataFrame,
    matches: pd.DataFrame,
    problems: Problems,
) -> pd.DataFrame:
    """Settles `status`, and marks as `earlier` the timely forecasts that a later one superseded."""
    forecasts = forecasts.assign(earlier=False, replaced=False)
    frozen = forecasts["frozen"]
    forecasts.loc[frozen & ~forecasts["scored"], ["status", "earlier"]] = (
        int(Status.SUPERSEDED),
        True,
    )
    in_play = forecasts["status"].isin([Status.SCORED, Status.UPCOMING]) & ~frozen
    late = _late(rows, forecasts[in_play], matches, problems)
    forecasts.loc[late, "status"] = int(Status.LATE)
    unscored = forecasts[
        forecasts["status"].isin([Status.LATE, Status.UNMATCHED, Status.NOT_PLAYED])
    ]
    repeats = unscored[["key", "model", *MADE, *VALUES]].round(9).duplicated()
    forecasts.loc[unscored.index[repeats], "status"] = int(Status.DUPLICATE)
    contenders = forecasts[in_play & ~forecasts.index.isin(late)]
    contested = contenders[contenders.duplicated(["match", "model"], keep=False)]
    if len(contested):
        settled = _contest(rows, contested, problems)
        for column in settled:
            forecasts.loc[settled.index, column] = settled[column]
    return forecasts


def _made(forecasts: pd.DataFrame) -> _Times:
    return _Times(*(forecasts[name].to_numpy() for name in MADE))


def _is_true_forecast(forecasts: pd.DataFrame) -> Array:
    return ~(forecasts["hindsight"] | forecasts["backtest"]).to_numpy()


def _ask_for_timezone(
    rows: Rows, row: Array, one: _Times, other: _Times, among: Array, problems: Problems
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


def _late(rows: Rows, forecasts: pd.DataFrame, matches: pd.DataFrame, problems: Problems) -> Array:
    made = _made(forecasts)
    kick_off = _Times(*(matches[name].to_numpy() for name in _Times._fields)).take(
        forecasts["match"].to_numpy()
    )
    true, row = _is_true_forecast(forecasts), forecasts.index.to_numpy()
    _ask_for_timezone(rows, row, made, kick_off, true, problems)
    timed = ~np.isnan(made.time + kick_off.time)
    late = true & np.where(timed, made.instant > kick_off.instant, made.day > kick_off.day)
    problems.warnings.add_each(
        "late predictions",
        where(late),
        lambda at: (
            f"{rows.place(row[at])}: {rows.fixture(row[at])} was predicted at {made.text(at)}, "
            f"after kick-off ({kick_off.text(at)}), so it is late and not scored. To score such "
            "rows, mark them hindsight or backtest."
        ),
    )
    return np.asarray(row[late])


def _contest(rows: Rows, forecasts: pd.DataFrame, problems: Problems) -> pd.DataFrame:
    """For forecasts that share their match and model with another."""
    last_wins = forecasts["last_wins"].to_numpy()
    true, moved = _is_true_forecast(forecasts), forecasts["moved"].to_numpy()
    group = [forecasts["match"].to_numpy(), codes(forecasts["model"])]
    quoted_beside = forecasts["quoted"].to_numpy()
    standing = [~true, true & moved, -np.nan_to_num(_made(forecasts).instant), moved, quoted_beside]
    values = forecasts[VALUES].to_numpy(dtype=float)
    # Under "error" the order of equals must not depend on the order of rows.
    later_first = [-forecasts[name].to_numpy() * last_wins for name in ("file", "row")]
    marks = [
        ~forecasts["hindsight"],
        ~forecasts["backtest"],
        forecasts["flipped"],
        -codes(forecasts["version"]),
    ]
    order = sort_order(*group, *standing, *later_first, *values.T, *marks)
    row, values, made = (
        forecasts.index.to_numpy()[order],
        values[order],
        _made(forecasts).take(order),
    )

    best = run_leader(run_starts(*(key[order] for key in group)))
    equal = run_leader(run_starts(*(key[order] for key in (*group, *standing))))
    position = np.arange(len(order))
    rival = run_leader(run_starts(*(key[order] for key in (*group, *standing[:2])))) == best
    _ask_for_timezone(rows, row, made, made.take(best), rival, problems)
    duplicate = (position != equal) & same_values(values, values[equal])
    conflict = rival & (position != equal) & ~duplicate
    problems.errors.add_each(
        "conflicting predictions",
        where(conflict & ~last_wins[order[equal]]),
        lambda at: (
            f"{rows.place(row[equal[at]])} and {rows.place(row[at])} give different forecasts of "
            f"{rows.fixture(row[at])} by {quoted(rows.table['model'].iat[row[at]])}, and neither "
            "is the more recent. Add a predicted_at column, or a model column if they are two "
            "models; set doubleheaders = true if they are two games; or let the later row win "
            'with conflicts = "last".'
        ),
    )
    status = np.where(position == best, forecasts["status"].to_numpy()[order], Status.SUPERSEDED)
    timely = rival & true[order] & ~np.isnan(made.day)
    return pd.DataFrame(
        {
            "status": np.where(duplicate, Status.DUPLICATE, status),
            "earlier": timely & (position == equal) & (position != best),
            "replaced": conflict,
        },
        index=row,
    )

"""One date for each kick-off, though files write it in different time zones."""

import numpy as np
import pandas as pd

from sitegen.basics.arrays import codes, group_numbers, run_leader, run_starts, sort_order
from sitegen.reading.dates import DAY

_SAME_KICK_OFF = 6 * 3600  # seconds; starts are put back, and feeds round them
_SAME_PLACE = 4 * DAY


def align_dates(table: pd.DataFrame) -> None:
    """Rewrites each time that has an offset in the offset of the teams' listed match nearby."""
    timed = table[table["offset"].notna() & table["home"].notna()]
    if timed["offset"].nunique() < 2:
        return
    home, away = codes(timed["home"]), codes(timed["away"])
    pair, _ = group_numbers(np.minimum(home, away), np.maximum(home, away))
    instant = (timed["day"] * DAY + timed["time"] - timed["offset"]).to_numpy()
    order = sort_order(pair, instant)
    timed, pair, instant = timed.iloc[order], pair[order], instant[order]

    # Of the rows about one kick-off, a result in local time says best what day it was.
    kick_off = np.cumsum(run_starts(pair) | (np.diff(instant, prepend=0) > _SAME_KICK_OFF))
    ranked = sort_order(kick_off, ~timed["lists_match"], timed["offset"] == 0, timed["file"])
    leader = timed.iloc[ranked[run_leader(run_starts(kick_off))]]
    offset, day = leader["offset"].to_numpy(), leader["day"].to_numpy()

    # A kick-off that nothing lists is still dated as the rest of its series is.
    listed = leader["lists_match"].to_numpy()
    series = pd.DataFrame({"offset": offset, "instant": instant})[listed].reindex(range(len(pair)))
    for near in series.groupby(pair).ffill(), series.groupby(pair).bfill():
        close = ~listed & ((near["instant"] - instant).abs() < _SAME_PLACE).to_numpy()
        offset = np.where(close, near["offset"], offset)
        day = np.where(close, (instant + offset) // DAY, day)

    differs = offset != timed["offset"].to_numpy()
    time = np.clip(instant + offset - day * DAY, 0, DAY - 1)
    table.loc[timed.index[differs], ["day", "time", "offset"]] = np.column_stack(
        [day, time, offset]
    )[differs]


def rows_needing_a_zone(table: pd.DataFrame) -> list[int]:
    """UTC times against another file's plain dates, where the teams play on adjacent days."""
    if not table["utc"].any() or table["offset"][table["day"].notna()].notna().all():
        return []
    dated = table[table["day"].notna() & table["home"].notna()]
    home, away = codes(dated["home"]), codes(dated["away"])
    dated = dated.assign(one=np.minimum(home, away), other=np.maximum(home, away))
    dated = dated.assign(has_id=dated["match_id"].notna()).reset_index(names="position")
    keys = ["one", "other", "day"]
    about = [*keys, "file", "lists_match", "frozen", "has_id"]
    utc = dated.loc[dated["utc"] & (dated["offset"] == 0), ["position", *about]]
    plain = dated.loc[dated["offset"].isna(), about].drop_duplicates()

    def shifted(rows: pd.DataFrame, *steps: int) -> pd.DataFrame:
        return pd.concat([rows.assign(day=rows["day"] + step, step=step) for step in steps])

    near = utc.merge(shifted(plain, -1, 0, 1), on=keys, suffixes=("", "_plain"))
    near = near[
        (near["file"] != near["file_plain"])
        & (near["lists_match"] | near["lists_match_plain"])
        & ~(near["has_id"] & near["has_id_plain"])
        & ~(near["frozen"] & near["frozen_plain"])
    ]
    plain_days = near.groupby("position")["step"].nunique()
    in_a_series = near.merge(shifted(utc[keys].drop_duplicates(), -1, 1), on=keys)["position"]
    return sorted({*plain_days.index[plain_days > 1], *in_a_series})

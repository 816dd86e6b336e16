"""The record keeps each match's id and season as they were, though data/ may have changed them."""

import numpy as np
import pandas as pd

from sitegen.basics.arrays import codes
from sitegen.matching.identity import unordered
from sitegen.reading.rows import Rows

_MEETING = ["one", "other", "day"]


def forget_stale_labels(rows: Rows) -> None:
    """Empties those on record that would keep a forecast from its match, or lead it to another."""
    table = rows.table
    on_record = table["recorded"] & ~table["frozen"]
    if not on_record.any():
        return
    labels = {name: codes(table[name]) for name in ("competition", "season", "match_id")}
    facts = unordered(table)[["one", "other"]].assign(**labels, **table[["day", "file"]])
    facts = facts[table["home"].notna()]
    recorded, present = facts[on_record[facts.index]], facts[~on_record[facts.index]]

    old_seasons = _relabelled(recorded, present, "season")["season"]
    has_old_season = recorded["season"].isin(old_seasons) & recorded["day"].notna()
    table.loc[recorded.index[has_old_season], "season"] = np.nan

    is_placed = table["day"].notna() | (table["season"].notna() & table["round"].notna())
    doubtful = _with_doubtful_ids(recorded, present)
    table.loc[doubtful[is_placed[doubtful]], "match_id"] = np.nan


def _relabelled(recorded: pd.DataFrame, present: pd.DataFrame, label: str) -> pd.DataFrame:
    """Recorded rows whose teams have one match on that day, with another label: its `…_now`."""
    recorded, present = (
        rows[(rows[label] >= 0) & rows["day"].notna()] for rows in (recorded, present)
    )
    pairs = recorded.reset_index(names="row").merge(present, on=_MEETING, suffixes=("", "_now"))
    competitions = pairs[["competition", "competition_now"]]
    pairs = pairs[
        competitions.lt(0).any(axis=1) | (pairs["competition"] == pairs["competition_now"])
    ]
    pairs = pairs.drop_duplicates(["row", f"{label}_now"]).drop_duplicates("row", keep=False)
    return pairs[pairs[label] != pairs[f"{label}_now"]]


def _with_doubtful_ids(recorded: pd.DataFrame, present: pd.DataFrame) -> pd.Index:
    recorded, present = (rows[rows["match_id"] >= 0] for rows in (recorded, present))
    renumbered = _relabelled(recorded, present, "match_id")
    # If the new id was on record already, the two are the games of a doubleheader.
    other_games = renumbered.merge(
        recorded, left_on=[*_MEETING, "match_id_now"], right_on=[*_MEETING, "match_id"],
        suffixes=("", "_other"),
    )  # fmt: skip
    second_games = other_games.loc[other_games["file_other"] <= other_games["file"], "row"]
    is_doubtful = recorded.index.isin(renumbered["row"]) & ~recorded.index.isin(second_games)
    if is_doubtful.any():
        is_doubtful |= recorded["match_id"].isin(present["match_id"])
    # A file that is overwritten each week may number its matches from 1 each time.
    pairings = pd.concat([recorded, present])[["match_id", "one", "other"]].drop_duplicates()
    is_doubtful |= pairings["match_id"].duplicated().any()
    unchanged = recorded.reset_index(names="row").merge(present, on=[*_MEETING, "match_id"])
    return recorded.index[is_doubtful].difference(unchanged["row"].tolist())

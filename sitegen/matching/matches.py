"""One row a match, from all the rows that are about it."""

from typing import Any

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, codes, run_starts, sort_order
from sitegen.basics.problems import Problems
from sitegen.reading.orientation import turn
from sitegen.reading.rows import Rows
from sitegen.settings.columns import RESULT
from sitegen.targets.sides import TOLERANCE

ARCHIVE_STANDS = "The archive stands, until you archive that season again with --replace."
_NAMES = ("competition", "level", "season", "round", "match_id", "home", "away")
_DESCRIPTION = (*_NAMES, "day", "neutral", "leg")


def _first_rows(order: Array, match: Array, size: int) -> Array:
    """For each match, its first row in `order` (which is sorted by match), or -1."""
    leaders = order[run_starts(match[order])]
    first = np.full(size, -1)
    first[match[leaders]] = leaders
    return first


def _take(column: pd.Series[Any], rows: Array) -> Any:
    return pd.api.extensions.take(column.values, rows, allow_fill=True)


def describe_matches(
    rows: Rows, size: int, key: Array, listed: Array, predicted: Array
) -> pd.DataFrame:
    """A row for each match. Facts come from archives, then results, fixtures, predictions."""
    table = rows.table
    match = np.where(listed >= 0, listed, predicted)
    frozen = table["frozen"].to_numpy()
    by_kind = ~frozen, listed < 0, table["outcome"].isna()
    # Of forecasts that date a match differently, the latest in data/ knows when it was played.
    by_age = table["recorded"], np.where(listed < 0, -table["made_day"], 0)
    ranks = *by_kind, *by_age, table["file"], key, codes(table["level"]), table["time"]
    order = sort_order(match, *ranks)
    order = order[match[order] >= 0]

    def first(stated: pd.Series[bool] | Array) -> Array:
        return _first_rows(order[np.asarray(stated)[order]], match, size)

    source = {name: first(table[name].notna()) for name in _DESCRIPTION}
    # A row that lists the winner first says who was at home only if no other row does.
    knows_home = table["home"].notna() & ~table["winner_first"] & ~table["no_home"]
    doubtful = table["unsided"] | table["no_home"]
    no_home = (first(table["no_home"]) >= 0) & (first(knows_home & (listed >= 0)) < 0)
    no_home |= (first(doubtful) >= 0) & (first(knows_home) < 0)
    sided = np.where(no_home, first(doubtful & table["home"].notna()), first(knows_home))
    source["home"] = source["away"] = np.where(sided >= 0, sided, source["home"])
    matches = pd.DataFrame({name: _take(table[name], rows) for name, rows in source.items()})
    matches["no_home"] = no_home
    on_the_day = table["day"].to_numpy() == np.append(matches["day"], np.nan)[match]
    timed = first(table["time"].notna() & on_the_day)
    matches["time"], matches["offset"] = (_take(table[name], timed) for name in ("time", "offset"))
    matches["game"] = np.nan_to_num(_take(table["game"], first(table["game"] >= 0)), nan=-1).astype(
        int
    )
    matches["listed"] = first(listed >= 0) >= 0
    in_round = table["day"].isna() & table["season"].notna() & table["round"].notna()
    matches["listed_by_round"] = first((listed >= 0) & in_round) >= 0
    matches["frozen"] = first(frozen) >= 0
    return matches


def is_flipped(rows: pd.DataFrame, matches: pd.DataFrame, match: Array) -> Array:
    home = codes(rows["home"])
    return np.asarray(
        (match >= 0) & (home >= 0) & (home != np.append(codes(matches["home"]), -1)[match])
    )


def settle_results(
    rows: Rows, matches: pd.DataFrame, listed: Array, problems: Problems
) -> tuple[pd.DataFrame, int]:
    """The matches with their results and its row, and how many results a later one replaced."""
    table = rows.table
    results = table[list(RESULT)]
    turn(results, is_flipped(table, matches, listed))
    values = results.to_numpy(dtype=float)
    last_wins = table["last_wins"].to_numpy()
    frozen = table["frozen"].to_numpy()
    position = (table["file"].to_numpy() * 2**32 + table["row"].to_numpy()) * np.where(
        last_wins, -1, 1
    )
    order = sort_order(listed, ~frozen, position)
    order = order[(listed[order] >= 0) & results["outcome"].notna().to_numpy()[order]]

    def differing_from(reference: Array) -> Array:
        other = reference[listed[order]]
        gaps = np.abs(values[order] - values[other])
        return np.asarray((gaps > TOLERANCE).any(axis=1))

    # Of the rows that agree with the deciding one, the fullest gives the result.
    agreeing = order[~differing_from(_first_rows(order, listed, len(matches)))]
    gaps = np.isnan(values[agreeing]).sum(axis=1)
    fullest = agreeing[sort_order(listed[agreeing], ~frozen[agreeing], gaps)]
    source = _first_rows(fullest, listed, len(matches))
    dissent = order[differing_from(source)]
    dissent = dissent[run_starts(listed[dissent])]

    def versus(row: int) -> str:
        other = source[listed[row]]
        return (
            f"{rows.fixture(other)} ended {_result_text(values[other])} in {rows.place(other)}, "
            f"but {_result_text(values[row])} in {rows.place(row)}."
        )

    deciding = source.take(listed[dissent])
    archived = frozen[deciding]
    problems.warnings.add_each(
        "results that differ from an archive",
        dissent[archived],
        lambda row: f"{versus(row)} {ARCHIVE_STANDS}",
    )
    problems.errors.add_each(
        "conflicting results",
        dissent[~archived & ~last_wins[deciding]],
        lambda row: (
            f"{versus(row)} Correct one. If they are two games, set doubleheaders = true for the "
            'file; to let the later row win, set conflicts = "last".'
        ),
    )
    settled = np.vstack([values, np.full(len(RESULT), np.nan)])[source]
    matches = matches.assign(**dict(zip(RESULT, settled.T, strict=True)), result_row=source)
    return matches, int((~archived).sum())


def _result_text(values: Array) -> str:
    home, away, margin, outcome = values
    if not np.isnan(home):
        return f"{home:g}-{away:g}"
    if not np.isnan(margin):
        return f"with a margin of {margin:g}"
    return ("in an away win", "in a draw", "in a home win")[int(outcome * 2)]

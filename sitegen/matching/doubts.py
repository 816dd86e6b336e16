"""Scores and dates that are probably slips, and the author's way to say that they are not."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import tomlkit

from sitegen.basics.arrays import Array, codes, group_numbers
from sitegen.basics.names import name_key
from sitegen.basics.problems import Problems
from sitegen.reading.dates import iso
from sitegen.reading.rows import Rows
from sitegen.settings.config import MatchingSettings

FEWEST_TO_JUDGE = 8
_FEWEST_TO_RULE_OUT_DRAWS = 300
_DAYS_OUT_OF_LINE = 150
_DAYS_APART = 300


class Confirmed:
    """The matches that the `confirmed` setting vouches for."""

    def __init__(self, rows: Rows, settings: MatchingSettings) -> None:
        self._rows, self._keys = rows, set(map(name_key, settings.confirmed))

    def holds(self, rows: Iterable[int]) -> Array:
        found = (self._keys and name_key(self._rows.fixture(row)) in self._keys for row in rows)
        return np.fromiter(map(bool, found), dtype=bool)

    def without(self, rows: Array) -> Array:
        return np.asarray(rows[~self.holds(rows)])

    def how(self, row: int) -> str:
        entry = tomlkit.string(self._rows.fixture(row)).as_string()
        if self._keys:
            return f"add {entry} to `confirmed` in sitegen.toml."
        return f"put this at the top of sitegen.toml:\nconfirmed = [{entry}]"


def check_scores(
    rows: Rows, matches: pd.DataFrame, confirmed: Confirmed, problems: Problems
) -> None:
    scored = matches[matches["home_score"].notna() & ~matches["frozen"]]
    row = scored["result_row"].to_numpy()
    goalless = ((scored["home_score"] == 0) & (scored["away_score"] == 0)).to_numpy()
    round_, first = group_numbers(
        *(codes(scored[name]) for name in ("competition", "season", "round"))
    )
    size = np.bincount(round_)
    all_goalless = (size >= 3) & (np.bincount(round_, goalless) == size)
    size_of = dict(zip(row[first].tolist(), size.tolist(), strict=True))
    problems.errors.add_each(
        "rounds of 0-0 draws",
        confirmed.without(row[first][all_goalless]),
        lambda at: (
            f"{rows.place(at)}: all {size_of[at]} matches in the round of "
            f"{rows.fixture(at)} ended 0-0. If they are placeholders, empty the "
            "scores, or mark real results with `played` in the file's [[sources]] table. If they "
            f"are real, {confirmed.how(at)}"
        ),
    )
    impossible, usual = _impossible(scored)
    typical = dict(zip(row[impossible].tolist(), usual[impossible].tolist(), strict=True))
    problems.errors.add_each(
        "impossible scores",
        confirmed.without(row[impossible]),
        lambda at: (
            f"{rows.place(at)}: {rows.fixture(at)} ended {rows.table['home_score'].iat[at]:g}-"
            f"{rows.table['away_score'].iat[at]:g}, in a season whose usual score is "
            f"{typical[at]:g}. Correct it, or empty it if the match was not played. If it is "
            f"right, {confirmed.how(at)}"
        ),
    )


def _impossible(matches: pd.DataFrame) -> tuple[Array, Array]:
    """Which matches have a score that their season's sport cannot produce; and its median score.

    The bars are far enough out for real routs, such as 73-0 in the NFL and 13-0 in soccer.
    """
    season, _ = group_numbers(codes(matches["competition"]), codes(matches["season"]))
    scores = pd.Series(np.concatenate([matches["home_score"], matches["away_score"]]))
    both = np.tile(season, 2)
    low, usual, high = (
        scores.groupby(both).quantile(share).to_numpy()[both] for share in (0.1, 0.5, 0.9)
    )
    too_high = scores > usual + 10 * np.maximum(high - usual, 2)
    too_high &= scores > 2.5 * scores.mask(too_high).groupby(both).transform("max")
    too_low = (scores < usual - 5 * np.maximum(usual - low, 2)) & (scores < usual / 3)
    total = matches["home_score"] + matches["away_score"]
    low_total = total.groupby(season).quantile(0.1, interpolation="higher").to_numpy()[season]
    scoreless = (low_total >= 40) & (total < low_total / 10).to_numpy()
    # In baseball and basketball every match has a winner, so a lone 0-0 was never played.
    draws = np.bincount(season, (matches["actual_margin"] == 0) & (total > 0))[season]
    never_drawn = (draws == 0) & (np.bincount(season)[season] >= _FEWEST_TO_RULE_OUT_DRAWS)
    scoreless |= never_drawn & (total == 0).to_numpy() & (usual[: len(season)] > 2)
    odd = (too_high | too_low).to_numpy().reshape(2, -1).any(axis=0) | scoreless
    return odd & (np.bincount(season)[season] >= FEWEST_TO_JUDGE), usual[: len(season)]


def warn_of_odd_dates(rows: Rows, confirmed: Confirmed, problems: Problems) -> None:
    """A wrong year shows as one date far from those round it, or far from all the others."""
    table = rows.table
    dated = table.loc[table["day"].notna() & ~table["frozen"], ["file", "row", "day"]]
    by_file = dated.groupby("file")["day"]
    dated = dated[by_file.transform("max") - by_file.transform("min") > _DAYS_APART]
    if dated.empty:
        return
    days = dated.drop_duplicates(["file", "row"]).sort_values(["file", "row"])
    odd = days[
        _is_out_of_line(days) | _is_apart(days, _DAYS_APART) | _is_apart(days, 2 * _DAYS_APART)
    ]
    usual = days.groupby("file")["day"].median()
    problems.warnings.add_each(
        "odd dates",
        confirmed.without(odd.index.to_numpy()),
        lambda row: (
            f"{rows.place(row)}: {rows.fixture(row)} is far from the dates round it, in a file "
            f"whose middle date is {iso(usual[table['file'].iat[row]])}. Check the year. If it is "
            f"right, {confirmed.how(row)}"
        ),
    )


def _is_out_of_line(days: pd.DataFrame) -> pd.Series[bool]:
    """Finds rows about a year from their close neighbours, in a file in order of date."""
    by_file = days.groupby("file")["day"]
    before, after = by_file.shift(1), by_file.shift(-1)
    step = days["day"] - before
    # The last row has only one neighbour, and a jump forward from that may be a new season.
    after = after.fillna(before.where(step < 0))
    in_order = (step < -_DAYS_OUT_OF_LINE / 5).groupby(days["file"]).transform("mean") < 0.15
    off_by = step.abs()
    return (
        in_order
        & (by_file.transform("size") >= FEWEST_TO_JUDGE)
        & ((after - before).abs() < _DAYS_OUT_OF_LINE / 5)
        & (off_by > _DAYS_APART)
        & ((off_by + 30) % 365.25 < 60)
    )


def _is_apart(days: pd.DataFrame, least: int) -> pd.Series[bool]:
    """Finds a few rows beyond a gap that is over twice any other in their file."""
    days = days.sort_values(["file", "day"])
    gap = days.groupby("file")["day"].diff()
    second_widest = gap.mask(gap > least).groupby(days["file"]).transform("max")
    cluster = (gap.isna() | ((gap > least) & (gap > 2 * second_widest))).cumsum()
    size, whole = cluster.groupby(cluster).transform("size"), days.groupby("file")["day"]
    largest = size.groupby(days["file"]).transform("max")
    is_main_body = largest >= 0.8 * whole.transform("size")
    return is_main_body & (largest >= FEWEST_TO_JUDGE - 1) & (size <= (largest / 50).clip(lower=1))

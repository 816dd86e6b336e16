"""The tables under data/lineups/, as one typed table."""

from pathlib import Path

import numpy as np
import pandas as pd

from sitegen.basics.arrays import codes, group_numbers, where
from sitegen.basics.names import loose_key, tidy
from sitegen.basics.problems import Problems
from sitegen.basics.wording import quoted
from sitegen.reading import cells
from sitegen.reading.sheets import read_sheets
from sitegen.reading.sources import find_files
from sitegen.reading.stack import StackedSheets
from sitegen.settings import columns
from sitegen.settings.config import ReadingSettings


def read_lineups(project: Path, settings: ReadingSettings, problems: Problems) -> pd.DataFrame:
    """One row for each player in each side: day, team, player, starter, minutes, file and row."""
    files = [file for file in find_files(project, settings, problems) if file.holds_lineups]
    stack = StackedSheets(read_sheets(files, settings, problems), problems)
    has = {name: stack.satisfies(name, tidy) for name in ("date", "team", "player")}
    used = has["team"] | has["player"]
    stack.blank_out(~used, columns.LINEUP)
    stack.report(
        "incomplete line-up rows",
        used & ~(has["date"] & has["team"] & has["player"]),
        lambda at: (
            f"it has no {' or '.join(n for n in has if not has[n][at])}. Complete or remove it."
        ),
    )
    table = pd.DataFrame(
        {
            "day": stack.moments("date", None)[0],
            "team": stack.names(["team"], key=loose_key, aliases=settings.teams)[0],
            "player": stack.names(["player"], cells.plain_label)[0],
            "starter": stack.values("starter", cells.truth),
            "minutes": stack.values("minutes", cells.number),
            "file": np.array(stack.files, dtype=object)[stack.file],
            "row": stack.row,
        }
    )
    stack.report_cell("minutes", (table["minutes"] < 0).to_numpy(), lambda _: "is below zero.")
    problems.stop_on_errors()
    return _each_player_once(stack, table[used & table["day"].notna()], settings)


def _each_player_once(
    stack: StackedSheets, table: pd.DataFrame, settings: ReadingSettings
) -> pd.DataFrame:
    """The named side and the side that played may be two files; their rows fill each other in."""
    group, first = group_numbers(
        table["day"].to_numpy(), codes(table["team"]), codes(table["player"])
    )
    facts = table[["starter", "minutes"]]
    merged = facts.groupby(group).last()
    if settings.conflicts == "error":
        gaps = facts - merged.iloc[group].set_axis(facts.index)
        differs = gaps.abs().gt(0).any(axis=1)
        last = pd.Series(table.index).groupby(group).transform("last")
        stack.problems.errors.add_each(
            "conflicting line-ups",
            where(differs),
            lambda at: (
                f"{stack.place(table.index[at])} and {stack.place(last[at])} disagree "
                f"about {quoted(table['player'].iat[at])}. Correct one, or let the later row win "
                'with conflicts = "last".'
            ),
        )
        stack.problems.stop_on_errors()
    once = table.iloc[first].reset_index(drop=True)
    return once.assign(starter=merged["starter"], minutes=merged["minutes"])

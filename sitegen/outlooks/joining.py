"""Rows of outlooks joined up: one outcome for each entrant, and one forecast for each time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sitegen.basics.problems import Problems
from sitegen.basics.wording import did_you_mean, quoted
from sitegen.matching.matches import ARCHIVE_STANDS
from sitegen.outlooks.rows import CONTEST, VOID, type_rows
from sitegen.reading.dates import DAY
from sitegen.reading.sheets import Sheet
from sitegen.reading.stack import StackedSheets
from sitegen.settings.config import ReadingSettings

_OF_A_FORECAST = ["entrant", "model", "day", "time", "offset", "chance", "recorded"]


@dataclass(frozen=True)
class Joined:
    """`entrants` has a row for each team in each contest, and `forecasts["entrant"]` indexes it.

    An entrant has its contest's names and number, its `team`, what `happened`, and whether the
    contest `is_open`. The forecasts are in order of entrant, model and time.
    """

    entrants: pd.DataFrame
    forecasts: pd.DataFrame


def join_outlooks(sheets: Sequence[Sheet], settings: ReadingSettings, problems: Problems) -> Joined:
    stack, rows = type_rows(sheets, settings, problems)
    rows = rows[rows["chance"].notna() | rows["awaits_outcome"]]
    rows["entrant"] = rows.groupby([*CONTEST, "team"]).ngroup()
    rows["contest"] = rows.groupby(CONTEST).ngroup()
    # A forecast with no time is the current one, and so comes last.
    seconds = rows["day"] * DAY + rows["time"].fillna(0) - rows["offset"].fillna(0)
    rows["when"] = seconds.fillna(np.inf)
    joiner = _Joiner(stack, rows)
    entrants = joiner.entrants().query(f"happened != {VOID}")
    forecasts = joiner.forecasts(entrants)
    problems.stop_on_errors()
    # A row of an entrant that nobody forecast may be only a gap in a wide table.
    is_known = entrants["happened"].notna() | entrants.index.isin(forecasts["entrant"])
    is_forecast = entrants["contest"].isin(forecasts["contest"])
    entrants = entrants[is_known & is_forecast]
    entrants["is_open"] = entrants["happened"].isna().groupby(entrants["contest"]).transform("any")
    joiner.check_outcomes(entrants, forecasts)
    problems.stop_on_errors()
    return Joined(entrants, forecasts[_OF_A_FORECAST].reset_index(drop=True))


class _Joiner:
    def __init__(self, stack: StackedSheets, rows: pd.DataFrame) -> None:
        self._stack, self._rows = stack, rows

    def _report(
        self, kind: str, rows: pd.DataFrame, cause: Callable[[int], str], warn: bool = False
    ) -> None:
        """A message for the first of those rows for each entrant, which it names."""

        def describe(at: int) -> str:
            team, question, season = self._rows.loc[at, ["team", "question", "season"]]
            return f"{quoted(str(team))}, in {question} {season}, {cause(at)}"

        faulty = np.zeros(len(self._stack), dtype=bool)
        faulty[rows.drop_duplicates("entrant").index] = True
        self._stack.report(kind, faulty, describe, warn)

    def entrants(self) -> pd.DataFrame:
        rows = self._rows
        stated = rows[rows["happened"].notna()].sort_values(
            "frozen", ascending=False, kind="stable"
        )
        deciding = stated.drop_duplicates("entrant").reset_index(names="row").set_index("entrant")
        dissent = stated[stated["happened"] != stated["entrant"].map(deciding["happened"])]
        is_archived = dissent["entrant"].map(deciding["frozen"]).astype(bool)
        self._report(
            "outcomes that differ from an archive",
            dissent[is_archived],
            lambda _: f"has another outcome in its archive. {ARCHIVE_STANDS}",
            warn=True,
        )
        self._report(
            "entrants with two outcomes",
            dissent[~is_archived],
            lambda at: (
                f"has two outcomes: this one, and that in "
                f"{self._stack.place(deciding['row'][rows['entrant'][at]])}. Correct one or, if "
                "they are of two seasons, add a season column."
            ),
        )
        first = rows.drop_duplicates("entrant").set_index("entrant").sort_index()
        return first[[*CONTEST, "contest", "team"]].assign(happened=deciding["happened"])

    def forecasts(self, entrants: pd.DataFrame) -> pd.DataFrame:
        """One forecast by each model of each entrant at each time. What is stored comes first."""
        rows = self._rows[self._rows["chance"].notna() & self._rows["entrant"].isin(entrants.index)]
        rows = self._without_undated_copies(self._without_archived(rows))
        rows = rows.sort_values(["entrant", "model", "when", "in_record"], kind="stable")
        same_time = rows.groupby(["entrant", "model", "when"], sort=False)
        standing, is_on_record = (
            same_time[name].transform("last") for name in ("chance", "in_record")
        )
        differs = ~np.isclose(rows["chance"], standing, rtol=0, atol=1e-9) & ~rows["in_record"]
        self._report(
            "outlooks that differ from the record",
            rows[differs & is_on_record],
            lambda _: "has another chance on record for that time, and that one is scored.",
            warn=True,
        )
        self._report(
            "outlooks given twice",
            rows[differs & ~is_on_record & ~rows["last_wins"]],
            lambda _: (
                "has two chances from one model at one time. Give each its own predicted_at, "
                'remove one, or set conflicts = "last".'
            ),
        )
        return rows[~rows.duplicated(["entrant", "model", "when"], keep="last")]

    def _without_archived(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Leaves out a model's live forecasts in a contest of which an archive has its own."""
        if not rows["frozen"].any():
            return rows
        is_archived = rows.groupby(["contest", "model"])["frozen"].transform("any")
        by_chance = rows.groupby(["entrant", "model", rows["chance"].round(9)])
        self._report(
            "outlooks that differ from an archive",
            rows[is_archived & ~by_chance["frozen"].transform("any") & ~rows["in_record"]],
            lambda _: f"has a chance that its season's archive lacks. {ARCHIVE_STANDS}",
            warn=True,
        )
        return rows[rows["frozen"] | ~is_archived]

    def _without_undated_copies(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Leaves out a model's undated forecasts in a contest, if the last record has them all."""
        on_record = rows[rows["in_record"] & rows["claims_no_time"]].sort_values("when")
        if on_record.empty:
            return rows
        last = on_record.groupby(["entrant", "model"])["chance"].last().rename("last")
        undated = rows[rows["day"].isna()].join(last, on=["entrant", "model"])
        is_same = (undated["chance"] - undated["last"]).abs() < 1e-9
        is_copy = is_same.groupby([undated["contest"], undated["model"]]).transform("all")
        return rows.drop(undated.index[is_copy])

    def check_outcomes(self, entrants: pd.DataFrame, forecasts: pd.DataFrame) -> None:
        """Objects to an entrant that lacks an outcome where the others have theirs."""
        has_outcome = entrants["happened"].notna()
        lacking = entrants[~has_outcome & has_outcome.groupby(entrants["contest"]).transform("any")]
        is_listed = lacking.index.isin(self._rows["entrant"][self._rows["awaits_outcome"]])

        def nearest(at: int) -> str:
            others = entrants[has_outcome & (entrants["contest"] == self._rows["contest"][at])]
            return did_you_mean(self._rows["team"][at], others["team"])

        self._report(
            "entrants that match no outcome",
            forecasts[forecasts["entrant"].isin(lacking.index[~is_listed])],
            lambda at: (
                f"matches no outcome, though others have one.{nearest(at)} Correct the name, or "
                "give it an alias under [teams]. If it is undecided, list it with happened empty."
            ),
        )
        is_alone = ~lacking.duplicated("contest", keep=False)
        self._report(
            "entrants with no outcome",
            forecasts[forecasts["entrant"].isin(lacking.index[is_listed & is_alone])],
            lambda at: (
                f"is the only entrant with no outcome, so the question is still open.{nearest(at)} "
                'If it was withdrawn, write "void" under happened.'
            ),
            warn=True,
        )
        unmatched = self._rows["happened"].notna() & ~self._rows["contest"].isin(
            entrants["contest"]
        )
        if entrants["is_open"].any():
            self._report(
                "outcomes that match no forecast",
                self._rows[unmatched].drop_duplicates("contest"),
                lambda _: "has an outcome, but no forecast has that question and season.",
                warn=True,
            )

"""The settled bets of a project, in units. No sum of money goes further than this file."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sitegen.basics.problems import Problems
from sitegen.basics.wording import counted
from sitegen.betting.paper import claimed_edges, paper_bets
from sitegen.betting.settling import by_the_result, draw_loses, kinds
from sitegen.matching.bets import Wagers
from sitegen.matching.dataset import Dataset
from sitegen.matching.matches import ARCHIVE_STANDS
from sitegen.settings.config import MatchingSettings, Naming
from sitegen.targets.lines import VOID, WORD_FOR

PLACED, PAPER = "placed", "paper"
_SAME_BET = ["match", "model", "bet", "bet_line", "bet_odds", "stake"]
_KEPT = [*_SAME_BET, "basis", "backtest", "closing_odds", "claimed_edge", "won", "frozen"]
_OF_ITS_MATCH = ["level", "competition", "season", "season_number", "round", "day", "time"]


@dataclass(frozen=True)
class Ledger:
    """`bets` has a row for each settled bet, in order of play, with its `stake` and `profit`.

    `won` is the share of the stake that won or, below zero, lost. The counts are of placed bets.
    """

    bets: pd.DataFrame
    void: int
    open: int
    unsettled: int  # their matches are past, yet nothing says how they ended
    naming: Naming

    def in_words(self) -> str:
        placed, paper = (int((self.bets["basis"] == basis).sum()) for basis in (PLACED, PAPER))
        counts = {"settled": placed, "void": self.void, "open": self.open}
        counts["that cannot be settled"] = self.unsettled
        parts = [f"{n:,} {words}" for words, n in counts.items() if n or words == "settled"]
        return (
            f"{counted(sum(counts.values()), 'placed bet')}: {', '.join(parts)}. "
            f"{counted(paper, 'bet')} on paper."
        )


def settle(dataset: Dataset, settings: MatchingSettings, problems: Problems) -> Ledger | None:
    """The project's ledger; or None, unless its settings ask for one."""
    if settings.betting is None or dataset.wagers is None:
        return None
    return _Settler(dataset, dataset.wagers, settings, problems).ledger(settings.betting.unit)


class _Settler:
    def __init__(
        self, dataset: Dataset, wagers: Wagers, settings: MatchingSettings, problems: Problems
    ) -> None:
        self._dataset, self._wagers, self._problems = dataset, wagers, problems
        self._settings, self._matches = settings, dataset.matches
        self._draw_loses = draw_loses(dataset, wagers.bets)

    def ledger(self, unit: float | None) -> Ledger:
        read = self._as_read()
        archived = read.assign(won=read["bet_result"])[read["frozen"]]
        placed = self._with_endings(self._each_once(read[~read["frozen"]]))
        placed = self._outside_archives(placed, archived)
        is_void, has_ending = placed["won"] == VOID, placed["won"].notna()
        waiting = self._warn_of_unsettled(placed[~has_ending])
        settled = placed[has_ending & ~is_void]
        settled = settled.assign(
            stake=(settled["stake"] / (unit or settled["stake"].dropna().median())).fillna(1),
            claimed_edge=claimed_edges(settled, self._dataset.forecasts),
        )
        on_paper = self._outside_archives(self._on_paper(), archived)
        bets = pd.concat([part.reindex(columns=_KEPT) for part in (archived, settled, on_paper)])
        bets = bets.join(self._matches[_OF_ITS_MATCH], on="match")
        bets = bets.assign(
            kind=kinds(bets),
            profit=bets["stake"] * bets["won"] * np.where(bets["won"] > 0, bets["bet_odds"] - 1, 1),
        )
        in_order = bets.sort_values(["day", "time", *_SAME_BET], kind="stable", ignore_index=True)
        unsettled = int((~has_ending).sum()) - waiting
        return Ledger(in_order, int(is_void.sum()), waiting, unsettled, self._settings)

    def _as_read(self) -> pd.DataFrame:
        bets = self._wagers.bets
        bets = bets.assign(model=bets["bettor"].astype(str))
        tables = {name: self._settings.model(name) for name in bets["model"].unique()}
        afterwards = [name for name, table in tables.items() if table.backtest or table.hindsight]
        return bets.assign(
            basis=np.where(bets["on_paper"], PAPER, PLACED),
            # A bet in a row that was written after the match was never placed.
            backtest=bets["backtest"] | bets["hindsight"] | bets["model"].isin(afterwards),
        )

    def _place(self, bets: pd.DataFrame, index: int) -> str:
        return self._dataset.files[int(bets["file"][index])].place(bets["row"][index])

    def _each_once(self, bets: pd.DataFrame) -> pd.DataFrame:
        """A bet that is in two files, or beside two forecasts of its match, is one bet.

        Its last copy stands, with any result or closing price that only another has.
        """
        same = bets.groupby(_SAME_BET, dropna=False).ngroup()
        same = same.where(bets["match"] >= 0, -1 - bets.index.to_series())
        repeat = same.groupby([same, bets["file"]]).cumcount().mask(bets["predicts"], 0)
        self._problems.warnings.add_each(
            "repeated bets",
            bets.index[repeat > 0],
            lambda at: (
                f"{self._place(bets, at)}: this bet repeats an earlier row, and both are counted. "
                "If it is a copy, remove it; if you placed both, add their stakes in one row."
            ),
        )
        copies = bets[["bet_result", "closing_odds"]].groupby([same, repeat])
        filled = bets.assign(**copies.transform("last"))
        return filled[copies.cumcount(ascending=False) == 0]

    def _with_endings(self, bets: pd.DataFrame) -> pd.DataFrame:
        """Adds `won`: by the match's result where that can tell, or else as stated."""
        stated = bets["bet_result"]
        scored = pd.Series(by_the_result(bets, self._matches, self._draw_loses), bets.index)
        outcome = bets["match"].map(self._matches["outcome"])
        # Bookmakers differ over a draw, so there the row knows best whether it lost or pushed.
        is_drawn = (outcome == 0.5) & (kinds(bets) == "winner")
        lost_or_pushed = is_drawn & (scored <= 0) & (stated <= 0)
        is_as_stated = (stated == VOID) | lost_or_pushed | scored.isna()
        # People write a half win as "won" or "push", and a half loss likewise.
        rounds_a_half = (scored.abs() == 0.5) & (stated * scored >= 0)
        agrees = stated.isna() | (stated == scored) | rounds_a_half
        self._problems.errors.add_each(
            "bets that the score contradicts",
            bets.index[~agrees & ~is_as_stated],
            lambda at: (
                f"{self._place(bets, at)}: bet_result is {WORD_FOR[stated[at]]}, but by the "
                f"match's result it is {WORD_FOR[scored[at]]}. Correct the bet, its line or "
                "the score."
            ),
        )
        won = stated.where(is_as_stated, scored)
        return bets.assign(won=won.mask(won.isna() & outcome.isna() & bets["called_off"], VOID))

    def _warn_of_unsettled(self, bets: pd.DataFrame) -> int:
        """Lists those that ought to have an ending by now, and returns how many are just open."""
        is_open = bets["match"].map(self._matches["to_come"]).eq(True)
        is_played = bets["match"].map(self._matches["outcome"]).notna()
        self._problems.warnings.add_each(
            "bets that cannot be settled",
            bets.index[~is_open],
            lambda at: (
                f"{self._place(bets, at)}: this bet is not counted, since "
                + (
                    "its match's result does not say how it ended. Add the scores"
                    if is_played[at]
                    else "no result fits its match. Correct its date or teams"
                )
                + ", or give its bet_result."
            ),
        )
        return int(is_open.sum())

    def _on_paper(self) -> pd.DataFrame:
        benchmark = self._settings.benchmark or ""
        bets = paper_bets(self._dataset.forecasts, self._wagers.quotes, benchmark)
        won = by_the_result(bets, self._matches, self._draw_loses)
        return bets.assign(won=won, basis=PAPER, frozen=False).dropna(subset="won")

    def _outside_archives(self, bets: pd.DataFrame, archived: pd.DataFrame) -> pd.DataFrame:
        """Leaves out the bets of any season whose archive has its own of that basis."""
        season = self._matches["season_number"]
        kept = archived[archived["basis"].isin(bets["basis"].unique())]
        is_archived = bets["match"].map(season).isin(kept["match"].map(season))
        placed = bets[is_archived & (bets["basis"] == PLACED) & (bets["won"].abs() <= 1)]
        terms = ["match", "model", "bet", "bet_line", "bet_odds", "won"]
        found = placed[terms].merge(kept[terms].drop_duplicates(), how="left", indicator=True)
        self._problems.warnings.add_each(
            "bets that differ from an archive",
            placed.index[found["_merge"] == "left_only"],
            lambda at: (
                f"{self._place(bets, at)}: this bet is not in its season's archive. "
                + ARCHIVE_STANDS
            ),
        )
        return bets[~is_archived]

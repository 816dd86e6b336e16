"""Bets and quoted prices, each joined to its match and turned to face it."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array
from sitegen.matching.links import Links
from sitegen.matching.matches import is_flipped
from sitegen.matching.status import Status
from sitegen.reading.orientation import turn
from sitegen.reading.quantities import QUOTES
from sitegen.reading.rows import Rows

_OF_A_BET = [
    *("bettor", "bet", "bet_line", "bet_odds", "stake", "closing_odds", "bet_result"),
    *("on_paper", "claimed_edge", "hindsight", "backtest", "predicts", "frozen", "file", "row"),
]


@dataclass(frozen=True)
class Wagers:
    """What the files say of bets. `match` is a position among the matches, or -1 for none.

    `bets` still has its stakes in money, so nothing of it may be published as it is.
    `quotes` has the prices beside each forecast, under the number that is that one's `origin`.
    """

    bets: pd.DataFrame
    quotes: pd.DataFrame

    def renumbered(self, position: Array) -> Wagers:
        """The same, once each match has moved to its new `position`."""
        position = np.append(position, -1)
        return replace(
            self,
            bets=self.bets.assign(match=position[self.bets["match"]]),
            quotes=self.quotes.assign(match=position[self.quotes["match"]]),
        )


def join_wagers(rows: Rows, links: Links, matches: pd.DataFrame, forecasts: pd.DataFrame) -> Wagers:
    """A bet is on the match that its row lists, or else on the one that its forecast is about."""
    table = rows.table
    match = np.where(links.listed >= 0, links.listed, links.predicted)
    facing = table[[*_OF_A_BET, *QUOTES, "model"]].assign(match=match)
    turn(facing, is_flipped(table, matches, match))
    facing["called_off"] = table["called_off"] | np.isin(
        match, links.listed[table["called_off"] & table["lists_match"]]
    ) & (match >= 0)
    bets = facing.loc[table["has_bet"] & ~table["quoted"], [*_OF_A_BET, "match", "called_off"]]
    in_time = forecasts[forecasts["status"] != Status.LATE]
    quotes = facing.loc[in_time.index, [*QUOTES, "model", "match"]].assign(stands=in_time["stands"])
    return Wagers(bets, quotes.dropna(subset=list(QUOTES), how="all"))

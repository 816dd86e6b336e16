"""What `check` and `score` say of bets, and the ledger that an archive keeps."""

import re
from typing import Any

import pandas as pd

from sitegen.basics.wording import listed, quoted
from sitegen.betting.catalogue import narrowed
from sitegen.betting.figures import Book
from sitegen.betting.ledger import Ledger
from sitegen.betting.returns import of_scopes
from sitegen.figures.view import Labels
from sitegen.matching.dataset import Dataset
from sitegen.reporting import terminal
from sitegen.reporting.stored_rows import stored_matches
from sitegen.settings.columns import BET, RESULT, header_key
from sitegen.settings.config import ReadingSettings
from sitegen.system.spreadsheets import guarded, to_csv
from sitegen.targets.lines import OTHER, OVER, UNDER, WORD_FOR
from sitegen.targets.sides import AWAY, DRAW, HOME

_LIKE_A_BET = re.compile(r"(^|_)(bets?|stakes?|staked|wagers?|pnl|bankroll|closing_odds)(_|$)")
_BET_ON = {HOME: "home", AWAY: "away", DRAW: "draw", OVER: "over", UNDER: "under", OTHER: "other"}


def about_bets(dataset: Dataset, settings: ReadingSettings, ledger: Ledger | None) -> list[str]:
    """For `check`: what became of the bets; or, if they are private, where some seem to be."""
    if ledger:
        return [ledger.in_words()]
    headers = [
        h for file in dataset.files for h in file.ignored if _LIKE_A_BET.search(header_key(h))
    ]
    headers += [h for one in settings.sources for n in BET for h in one.columns.get(n, ()) if h]
    if not headers:
        return []
    return [
        f"Some columns look like bets: {listed(map(quoted, dict.fromkeys(headers)), 6)}. They are "
        "private, and were not read. To report on them, add a [betting] table to sitegen.toml."
    ]


def printed_bets(ledger: Ledger | None, labels: Labels, format: str, **where: Any) -> str:
    """The returns on the bets that are asked for: as a table, or as the rows of bets.csv."""
    bets = narrowed(ledger, **where)
    if format == "table":
        book = Book(bets, labels)
        return (
            terminal.titled(book.finding, table) if (table := book.table()) else f"{book.finding}\n"
        )
    return terminal.exported(of_scopes(bets), format)


def stored_bets(dataset: Dataset, bets: pd.DataFrame) -> bytes:
    """Settled bets as a data file, with their stakes in units."""
    matches = stored_matches(dataset).drop(columns=list(RESULT))
    stored = matches.iloc[bets["match"]].set_axis(bets.index)
    own = bets.assign(
        bet=bets["bet"].map(_BET_ON),
        bet_result=bets["won"].map(WORD_FOR),
    )
    names = ["model", "basis", "backtest", "bet", "bet_line", "bet_odds", "stake", "closing_odds"]
    return to_csv(guarded(stored.join(own[[*names, "claimed_edge", "bet_result"]])))

"""The bets that a person asks for, alike on the command line, in prose and in Python."""

from typing import Any

import pandas as pd

from sitegen.basics.problems import UserError
from sitegen.basics.wording import DASH, choose, shown
from sitegen.betting.figures import RATE, UNITS, Book
from sitegen.betting.ledger import PAPER, PLACED, Ledger
from sitegen.figures.catalogue import Catalogue
from sitegen.figures.chart import Chart
from sitegen.figures.data import Table
from sitegen.figures.view import Labels
from sitegen.scoring.narrowing import NAMED, day_meant, spellings

_FORMATS = {"n_bets": ",", "staked": ",.1f", "profit": UNITS, "roi": RATE, "clv": RATE}


def narrowed(ledger: Ledger | None, **where: Any) -> pd.DataFrame:
    """The bets of a `level`, `competition`, `season`, `model` or `basis`, or of some dates."""
    if ledger is None:
        raise UserError(
            "Bets are private. To have them read, add a [betting] table to the settings."
        )
    bets = ledger.bets
    for option, wanted in where.items():
        choose(option, (*NAMED, "basis", "since", "until"), "option for bets")
        if wanted is None:
            continue
        if option == "basis":
            choose(wanted, (PLACED, PAPER), "basis")
            bets = bets[bets["basis"] == wanted]
        elif option in NAMED:
            bets = bets[
                bets[option].isin(spellings(ledger.bets[option], wanted, ledger.naming, "bet"))
            ]
        elif day := day_meant(wanted, option):
            days_after = bets["day"] - day.toordinal()
            bets = bets[days_after >= 0 if option == "since" else days_after <= 0]
    return bets


class CatalogueWithBets(Catalogue):
    """Adds `table("bets")`, `chart("profit")`, and figures such as `figure("roi")`."""

    def __init__(self, labels: Labels, ledger: Ledger | None, **options: Any) -> None:
        super().__init__(labels, **options)
        self._ledger = ledger

    def _book(self, **where: Any) -> Book:
        return Book(narrowed(self._ledger, **where), self._labels)

    def table(self, name: str = "leaderboard", *more: Any, **options: Any) -> Table:
        if name != "bets":
            return super().table(name, *more, **options)
        return self._book(**options).table()

    def chart(self, name: str, *more: Any, **options: Any) -> list[Chart]:
        if name != "profit":
            return super().chart(name, *more, **options)
        book = self._book(**options)
        return [*filter(None, map(book.chart, (PLACED, PAPER)))]

    def figure(self, name: str, model: str | None = None, **where: Any) -> str:
        if name not in _FORMATS:
            return super().figure(name, model, **where)
        values = self._book(model=model, **where).figures[name]
        return shown(values.iloc[0], _FORMATS[name]) if len(values) else DASH

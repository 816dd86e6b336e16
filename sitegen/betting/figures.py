"""Bets as sentences, tables and charts. They report the past, and recommend nothing."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sitegen.basics.wording import (
    DASH,
    UNBOUNDED,
    counted,
    round_title,
    shown,
    shown_interval,
    spoken,
)
from sitegen.betting.ledger import PAPER, PLACED
from sitegen.betting.returns import ACCOUNT, returns
from sitegen.figures.chart import Chart
from sitegen.figures.data import Cell, Part, Table, column, count, notes_of, table_of_parts
from sitegen.figures.trends import Lines
from sitegen.figures.view import Labels
from sitegen.reading.market import DEFAULT_MODEL
from sitegen.scoring.summary import Estimate
from sitegen.targets.measures import Metric

NOTHING_SETTLED = "No bet has been settled yet."
RATE, UNITS = "+.1%", "+,.1f"
_MOST_STEPS = 100
_MOST_IN_DETAIL = 12  # models; bets.csv has the others
_KINDS = {"winner": "Winner", "spread": "Handicap", "total": "Total", "other": "Other"}
_PRICES = {1: "Under 1.5", 1.5: "1.5 to 2", 2: "2 to 3", 3: "3 to 5", 5: "5 or more"}
_EDGES = {-math.inf: "None", 1e-9: "Under 5%", 0.05: "5% to 10%", 0.1: "10% to 20%"}
_EDGES |= {0.2: "20% or more"}
_PROFIT = Metric(
    key="profit",
    label="Profit",
    explanation="What the bets won, less what they lost, in units.",
    formula="sum of winnings − sum of losses",
    spec=UNITS,
    better="higher",
    column="profit",
    score=lambda bets: np.asarray(bets["profit"]),
    against_naive="skill",
)


class Account(NamedTuple):
    """One model's bets of one basis."""

    name: str
    finding: str
    breakdowns: list[Table]


class Section(NamedTuple):
    """All the bets of one basis."""

    basis: str
    summary: Table
    chart: Chart | None
    accounts: list[Account]
    backtests: Table


def _luck(own: Any) -> str:
    """What a row of `returns` shows, once luck is allowed for."""
    if math.isinf(own.roi_high):
        return "That is too few matches to tell an edge from luck."
    bounds = shown_interval(own.roi_low, own.roi_high, RATE)
    if own.roi_low > 0:
        return f"That is a proved profit: the true return is between {_between(bounds)}."
    if own.roi_high < 0:
        return f"That is a proved loss: the true return is between {_between(bounds)}."
    return f"Luck could explain that: the true return could be anywhere from {bounds}."


def _between(bounds: str) -> str:
    return bounds.replace(" to ", " and ")


def _summary(label: str, heading: str, heads: list[Cell], figures: pd.DataFrame) -> Table:
    rows: list[Any] = [*figures.itertuples()]
    parts = [
        Part(column(heading, words=True), heads),
        Part(column("Bets"), [count(row.n_bets) for row in rows]),
        Part(
            column("Return", "Profit over the amount staked, with the range that luck allows."),
            [Cell(shown(row.roi, RATE), (_range(row),), value=row.roi) for row in rows],
        ),
        Part(
            column("Profit (units)", _PROFIT.explanation),
            [Cell(shown(row.profit, UNITS)) for row in rows],
        ),
    ]
    return table_of_parts(label, parts + (_further_parts(rows) if heading == "Model" else []))


def _range(own: Any) -> str:
    is_unbounded = math.isinf(own.roi_high)
    return UNBOUNDED if is_unbounded else shown_interval(own.roi_low, own.roi_high, "+.0%")


def _further_parts(rows: list[Any]) -> list[Part]:
    records = [f"{row.won:,.10g}–{row.lost:,.10g}–{row.pushed:,.10g}" for row in rows]
    values = [
        Cell(shown(row.clv, RATE), notes_of(counted(row.n_clv, "bet"))) if row.n_clv else Cell(DASH)
        for row in rows
    ]
    closing = column("Closing-line value", "The mean of price taken ÷ closing price − 1.")
    return [
        Part(column("Won–lost–pushed", "A quarter line is two half bets."), [*map(Cell, records)]),
        Part(
            column(
                "Worst drawdown (units)", "The largest fall of the profit from an earlier peak."
            ),
            [Cell(shown(row.drawdown, ",.1f")) for row in rows],
        ),
        *([Part(closing, values)] if any(row.n_clv for row in rows) else []),
    ]


def _banded(values: pd.Series[float], bands: dict[float, str]) -> pd.Series[str]:
    return pd.cut(values, [*bands, math.inf], right=False, labels=[*bands.values()])


def _breakdowns(bets: pd.DataFrame) -> Iterator[Table]:
    """The return on each way of dividing the bets that gives two groups or more."""
    place = "competition" if bets["competition"].nunique() > 1 else "season"
    divisions: dict[str, pd.Series[Any]] = {
        "kind of bet": bets["kind"].map(_KINDS).astype(pd.CategoricalDtype([*_KINDS.values()])),
        "price": _banded(bets["bet_odds"], _PRICES),
        "claimed edge": _banded(bets["claimed_edge"], _EDGES),
        place: bets[place],
    }
    for name, groups in divisions.items():
        if len(figures := returns(bets.assign(group=groups), ["group"])) > 1:
            heads = [Cell(str(group), value=at) for at, group in enumerate(figures["group"])]
            table = _summary(f"Return by {name}", name.capitalize(), heads, figures)
            yield table._replace(heading=f"By {name}")


class Book:
    """Puts any of a ledger's bets into words."""

    def __init__(self, bets: pd.DataFrame, labels: Labels) -> None:
        self._models = labels.names.keys() & {*labels.analysis.dataset.forecasts["model"].unique()}
        self._labels = labels.with_models(sorted(bets["model"].unique()))
        self._live, self._backtests = bets[~bets["backtest"]], bets[bets["backtest"]]
        # The busiest come first, since the luckiest would make a misleading headline.
        self.figures = returns(self._live, ACCOUNT).sort_values(
            ["basis", "n_bets"], ascending=False, kind="stable"
        )

    def _sentence(self, own: Any) -> str:
        name, bets = self._labels.names[own.model], counted(own.n_bets, "bet")
        subject = (
            f"On paper, {bets} by {name}" if own.basis == PAPER else f"{bets} placed by {name}"
        )
        if own.basis == PLACED and name == DEFAULT_MODEL:
            subject = counted(own.n_bets, "placed bet")
        result = f"{'lost' if own.profit < 0 else 'made'} {abs(own.roi):.1%} of the amount staked"
        return f"{subject} {result}. {_luck(own)}"

    @property
    def finding(self) -> str:
        """The return on the placed bets or, if there are none, on paper."""
        return next(map(self._sentence, self.figures.itertuples()), NOTHING_SETTLED)

    def of_model(self, model: str) -> list[str]:
        return [*map(self._sentence, self.figures[self.figures["model"] == model].itertuples())]

    def _heads(self, figures: pd.DataFrame) -> list[Cell]:
        return [self._labels.model(model, model in self._models) for model in figures["model"]]

    def _table(self, label: str, figures: pd.DataFrame) -> Table:
        if figures.empty:
            return Table(label)
        return _summary(label, "Model", self._heads(figures), figures)

    def table(self) -> Table:
        """A row for each model's placed bets, and one for its bets on paper."""
        if self.figures.empty:
            return Table("Bets")
        bases = self.figures["basis"].replace(PAPER, "on paper")
        heads = [
            head._replace(notes=(basis,))
            for head, basis in zip(self._heads(self.figures), bases, strict=True)
        ]
        return _summary("Bets", "Model", heads, self.figures)

    def chart(self, basis: str) -> Chart | None:
        """Each model's profit so far, after each day of play or, with no dates, each round."""
        if (bets := self._live[self._live["basis"] == basis]).empty:
            return None
        when = bets["day"].map(spoken)
        when = when.where(when != "", bets["round"].astype(str).map(round_title))
        position = (when != when.shift()).cumsum()
        step = np.ceil(position / math.ceil(position.max() / _MOST_STEPS)).rename("step")
        sums = bets.groupby([step, "model"])["profit"].agg(["sum", "size"]).unstack(fill_value=0)
        profit, n = sums["sum"].cumsum(), sums["size"].cumsum()
        lines = {
            model: [
                Estimate(value if so_far else math.nan, so_far, math.nan, math.nan, math.nan)
                for value, so_far in zip(profit[model].tolist(), n[model].tolist(), strict=True)
            ]
            for model in self.figures["model"][self.figures["basis"] == basis]
        }
        return Lines(
            metric=_PROFIT,
            title="Running profit" + (" on paper" if basis == PAPER else ""),
            unit="date",
            steps=when.groupby(step).last().tolist(),
            by_model=lines,
            dashed="Breaking even",
            about="The profit so far, in units.",
            counts="",
        ).chart(self._labels)

    def sections(self) -> Iterator[Section]:
        for basis in PLACED, PAPER:
            figures = self.figures[self.figures["basis"] == basis]
            backtests = returns(self._backtests[self._backtests["basis"] == basis], ACCOUNT)
            if len(figures) or len(backtests):
                yield Section(
                    basis,
                    self._table(f"Bets, {basis}", figures),
                    self.chart(basis),
                    [*map(self._account, figures[:_MOST_IN_DETAIL].itertuples())],
                    self._table(f"Backtests, {basis}", backtests)._replace(heading="Backtests"),
                )

    def _account(self, own: Any) -> Account:
        bets = self._live[(self._live["model"] == own.model) & (self._live["basis"] == own.basis)]
        return Account(self._labels.names[own.model], self._sentence(own), [*_breakdowns(bets)])

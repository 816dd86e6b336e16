"""The return on any groups of bets, and how far luck could explain it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sitegen.scoring.intervals import sequence_radius

ACCOUNT = ["model", "basis"]
FIGURES = ["n_bets", "staked", "profit", "roi", "roi_low", "roi_high", "n_clv", "clv"]
FIGURES += ["won", "lost", "pushed", "drawdown"]
_SCOPE_COLUMNS = ["scope", "level", "competition", "season"]
_SCOPES = {
    "all": [],
    "level": ["level"],
    "competition": ["competition"],
    "season": ["competition", "season"],
}
_OF_BACKTESTS = ["n_bets", "staked", "profit", "roi"]


def returns(bets: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """The FIGURES for each group of a ledger's bets, which must be in order of play.

    The interval is the confidence sequence of the site's verdicts, so it may be read each week.
    It counts matches, since the bets on one match win and lose together.
    """
    keys = list(by)
    each_bet = bets[[*keys, "match", "profit"]].assign(
        n_bets=1,
        staked=bets["stake"],
        n_clv=bets["closing_odds"].notna(),
        clv=bets["bet_odds"] / bets["closing_odds"] - 1,
        won=bets["won"].clip(lower=0),
        lost=(0 - bets["won"]).clip(lower=0),
        pushed=1 - bets["won"].abs(),
        # The standard deviation of the profit, had the price been fair.
        fair_spread=bets["stake"] * np.sqrt(bets["bet_odds"] - 1),
    )
    each_match = each_bet.groupby([*keys, "match"], sort=False, observed=True).sum().reset_index()
    groups = each_match.groupby(keys, observed=True)
    roi = groups["profit"].transform("sum") / groups["staked"].transform("sum")
    running = groups["profit"].cumsum()
    peak = running.groupby(groups.ngroup()).cummax().clip(lower=0)
    each_match = each_match.assign(
        matches=1,
        seen_variance=(each_match["profit"] - roi * each_match["staked"]) ** 2,
        fair_variance=each_match["fair_spread"] ** 2,
        drawdown=peak - running,
    )
    groups = each_match.groupby(keys, observed=True)
    total = groups.sum().assign(drawdown=groups["drawdown"].max())
    # A run of short prices that all won, or of long ones that all lost, shows too little variance.
    variance = total[["seen_variance", "fair_variance"]].max(axis="columns") / total["matches"]
    radius = sequence_radius(total["matches"].to_numpy(), variance.to_numpy())
    roi, reach = total["profit"] / total["staked"], radius * total["matches"] / total["staked"]
    return total.assign(
        roi=roi,
        roi_low=(roi - reach).clip(lower=-1),
        roi_high=roi + reach,
        clv=total["clv"] / total["n_clv"].where(total["n_clv"] > 0),
    )[FIGURES].reset_index()


def by_kind(bets: pd.DataFrame, by: Sequence[str] = ()) -> pd.DataFrame:
    """Each account's figures, on all its bets and on each kind. Backtests have further columns."""
    keys = [*by, *ACCOUNT, "kind"]
    both = pd.concat([bets.assign(kind="all"), bets[bets["kind"] != "other"]])
    live = returns(both[~both["backtest"]], keys)
    if not bets["backtest"].any():
        return live
    backtests = returns(both[both["backtest"]], keys)[keys + _OF_BACKTESTS]
    table = live.merge(backtests, how="outer", on=keys, suffixes=("", "_backtest"))
    counts = ["n_bets", "n_clv", "n_bets_backtest"]
    return table.fillna(dict.fromkeys(counts, 0)).astype(dict.fromkeys(counts, int))


def of_scopes(bets: pd.DataFrame) -> pd.DataFrame:
    """The rows of bets.csv."""
    tables = [by_kind(bets, by).assign(scope=scope) for scope, by in _SCOPES.items()]
    table = pd.concat(tables, ignore_index=True)
    names = table[_SCOPE_COLUMNS].astype(object).fillna("")
    return names.join(table.drop(columns=_SCOPE_COLUMNS))

"""Bets on paper: what a model's chances imply at the prices that stand beside them."""

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array
from sitegen.basics.names import name_key
from sitegen.reading.market import MARKET
from sitegen.targets.lines import OVER, UNDER
from sitegen.targets.sides import AWAY, DRAW, HOME, TOLERANCE, away_chance

_ON_THE_WINNER = {HOME: "home_quote", AWAY: "away_quote", DRAW: "draw_quote"}
_ON_THE_TOTAL = {OVER: "over_quote", UNDER: "under_quote"}


def _own_chances(forecasts: pd.DataFrame) -> pd.DataFrame:
    """The forecasts that may bet, with a column for their chance of each thing that is bet on."""
    is_market = forecasts["model"].astype(str).map(name_key) == MARKET
    own = forecasts[forecasts["stands"] & ~forecasts["hindsight"] & ~is_market]
    totals = own.reindex(columns=["over_prob", "over_line", "over_priced"])
    winner = {HOME: own["home_prob"], AWAY: away_chance(own), DRAW: own["draw_prob"]}
    over = totals["over_prob"].mask(totals["over_priced"].eq(True))
    chances = pd.DataFrame(winner).mask(own["prob_priced"], axis="index")
    chances[OVER], chances[UNDER] = over, 1 - over
    return own[["match", "model", "origin", "backtest"]].join([totals["over_line"], chances])


def _prices_for(own: pd.DataFrame, quotes: pd.DataFrame, benchmark: str) -> pd.DataFrame:
    """Each forecast's prices: its own row's, or else the benchmark's, the market's or another's."""
    name = quotes["model"].astype(str).map(name_key)
    rank = quotes.assign(other=name != name_key(benchmark), unusual=name != MARKET, name=name)
    order = rank[::-1].sort_values(
        ["other", "unusual", "name", "stands"], ascending=[True, True, True, False], kind="stable"
    )
    usual = order.reset_index(names="at").groupby("match")["at"].first()
    source = own["origin"].where(own["origin"].isin(quotes.index), own["match"].map(usual))
    return quotes.reindex(source).set_axis(own.index)


def _best_sides(own: pd.DataFrame, prices: pd.DataFrame, sides: dict[int, str]) -> pd.DataFrame:
    """A bet on the side with the greatest edge, for each forecast that sees one."""
    odds = prices[[*sides.values()]].to_numpy(dtype=float)
    edges = np.nan_to_num(own[[*sides]].to_numpy(dtype=float) * odds - 1, nan=-1)
    best = np.arange(len(own)), edges.argmax(axis=1)
    bets = own[["match", "model", "backtest"]].assign(
        bet=np.array([*sides], dtype=float)[best[1]],
        bet_line=own["over_line"] if OVER in sides else np.nan,
        bet_odds=odds[best],
        claimed_edge=edges[best],
    )
    return bets[bets["claimed_edge"] > TOLERANCE]


def paper_bets(forecasts: pd.DataFrame, quotes: pd.DataFrame, benchmark: str) -> pd.DataFrame:
    """A unit on each model's best side, of the winner and of the total, where it sees an edge."""
    own = _own_chances(forecasts)
    winner = _prices_for(own, quotes.dropna(subset=["home_quote", "away_quote"]), benchmark)
    total = _prices_for(own, quotes.dropna(subset=["over_quote", "under_quote"]), benchmark)
    # A chance that has half the draw's in it would see an edge in every three-way price.
    is_alike = own[DRAW].notna() | winner["draw_quote"].isna()
    same_line = own["over_line"] == total["line_quote"]
    bets = [
        _best_sides(own[is_alike], winner[is_alike], _ON_THE_WINNER),
        _best_sides(own[same_line], total[same_line], _ON_THE_TOTAL),
    ]
    return pd.concat(bets, ignore_index=True).astype({"model": str}).assign(stake=1.0)


def claimed_edges(bets: pd.DataFrame, forecasts: pd.DataFrame) -> Array:
    """Chance × odds − 1 for each placed bet, by its own model or else the match's only one."""
    own = _own_chances(forecasts).astype({"model": str})
    own = own.dropna(subset=[HOME, OVER], how="all")
    named = bets[["match", "model"]].merge(own, how="left")
    lone = bets[["match"]].merge(own.drop_duplicates("match", keep=False), how="left")
    has_forecasts = bets["model"].isin(own["model"]).to_numpy()
    theirs = named.where(pd.Series(has_forecasts), lone, axis="index")
    on, line = bets["bet"].to_numpy(), bets["bet_line"].to_numpy()
    tests = [(on == side) & np.isnan(line) for side in _ON_THE_WINNER]
    tests += [(on == side) & (line == theirs["over_line"].to_numpy()) for side in _ON_THE_TOTAL]
    chances = [theirs[side].to_numpy(dtype=float) for side in (*_ON_THE_WINNER, *_ON_THE_TOTAL)]
    return np.asarray(np.select(tests, chances, np.nan) * bets["bet_odds"].to_numpy() - 1)

"""Whose forecast a price is: odds and handicaps never fill the gaps in a model's own figures."""

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, codes
from sitegen.basics.names import name_key, natural_key
from sitegen.settings.config import Settings

MARKET = "market"
PRICED = ("prob_priced", "margin_priced")  # whether a model's figure came from a price
PRICES = {"priced_home": "home_prob", "priced_draw": "draw_prob", "handicap": "margin"}


def credit_prices(table: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """Makes each price its row's forecast or, beside a model's own, a new row of `market`.

    The new rows, marked `quoted`, go at the end.
    """
    has_odds, has_handicap = (
        table[name].notna().to_numpy() for name in ("priced_home", "handicap")
    )
    odds_go = _models_with(table, table["home_prob"].mask(table["prob_priced"]), table["pick"])
    odds_go = odds_go & has_odds
    odds_went = np.isin(codes(table["model"]), codes(table["model"])[odds_go])
    has_margins = _models_with(table, table["margin"].mask(table["margin_priced"]))
    handicap_goes = (has_margins | odds_went) & has_handicap
    odds_stay = table["home_prob"].isna() & ~odds_go
    handicap_stays = table["margin"].isna() & has_handicap & ~handicap_goes
    own = table.drop(columns=list(PRICES)).assign(
        home_prob=table["home_prob"].mask(odds_stay, table["priced_home"]),
        draw_prob=table["draw_prob"].mask(odds_stay, table["priced_draw"]),
        margin=table["margin"].fillna(table["handicap"].mask(handicap_goes)),
        prob_priced=table["prob_priced"] | (odds_stay & has_odds),
        margin_priced=table["margin_priced"] | handicap_stays,
        quoted=False,
    )
    own["predicts"] = own[["home_prob", "margin", "pick"]].notna().any(axis=1)
    if not (odds_go | handicap_goes).any():
        return own
    names = table["model"].cat.categories
    market = next((name for name in names if name_key(name) == MARKET), MARKET)
    own["model"] = own["model"].cat.set_categories(
        pd.Index(sorted({*names, market}, key=natural_key), dtype=object)
    )
    quotes = own.assign(
        home_prob=table["priced_home"].where(odds_go),
        draw_prob=table["priced_draw"].where(odds_go),
        margin=table["handicap"].where(handicap_goes),
    )[odds_go | handicap_goes]
    both = pd.concat([own, _as_market(quotes, market, settings)], ignore_index=True)
    return both.assign(model=both["model"].where(both["predicts"]).cat.remove_unused_categories())


def _models_with(table: pd.DataFrame, *figures: pd.Series[float]) -> Array:
    """Whether each row's model, unless it is the market, states one of these figures anywhere."""
    model = codes(table["model"])
    is_market = np.array([*(name_key(n) == MARKET for n in table["model"].cat.categories), False])
    frozen = table["frozen"].to_numpy()
    # An archive may not say which chances were odds, but one that has the market kept them apart.
    telling = ~frozen | is_market[model[frozen]].any()
    states = ~np.isnan(np.array(figures)).all(axis=0) & telling
    return np.asarray(np.isin(model, model[states]) & ~is_market[model])


def _as_market(quotes: pd.DataFrame, market: str, settings: Settings) -> pd.DataFrame:
    tables = {name: settings.model(name) for name in quotes["model"].cat.categories}
    marked = [name for name, table in tables.items() if table.hindsight or table.backtest]
    # A price is from before the match, even in a row that was written after it.
    afterwards = quotes["hindsight"] | quotes["backtest"] | quotes["model"].isin(marked)
    quotes = quotes.assign(
        lists_match=False, predicts=True, quoted=True, hindsight=False, backtest=False
    )
    # Two models' files often quote the market at different moments, which is no fault of either.
    quotes["last_wins"] = True
    quotes.loc[afterwards, ["made_day", "made_time", "made_offset"]] = np.nan
    quotes.loc[:, ["version", "pick"]] = np.nan
    quotes.loc[:, "model"] = market
    return quotes

"""Whose forecast a price is: odds and handicaps never fill the gaps in a model's own figures."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, codes
from sitegen.basics.names import name_key, natural_key
from sitegen.settings.config import ReadingSettings
from sitegen.targets.lookups import WINNER_COLUMNS, figure_columns, has_own_figure, targets_in
from sitegen.targets.target import Target

MARKET, DEFAULT_MODEL = "market", "Model"
PRICE = "price:"  # before the name of a target's column, for the figure that prices imply


def credit_prices(table: pd.DataFrame, settings: ReadingSettings) -> pd.DataFrame:
    """Makes each price its row's forecast or, beside a model's own, a new row of `market`.

    The new rows, marked `quoted`, go at the end.
    """
    figures, model = figure_columns(table), codes(table["model"])
    own = table.drop(columns=price_columns(table)).assign(quoted=False)
    quoted = pd.DataFrame(np.nan, table.index, figures)
    quotes_the_market = np.zeros(len(table), dtype=bool)  # as an earlier target has shown
    for target in (one for one in targets_in(table) if one.priced_mark):
        if not (has_price := table[PRICE + target.columns[0]].notna().to_numpy()).any():
            continue
        goes = has_price & (quotes_the_market | _is_the_markets(table, target))
        stays = has_price & ~goes & ~target.is_stated(table)
        quotes_the_market |= np.isin(model, model[goes])
        for name in target.columns:
            own[name] = table[name].mask(stays, table[PRICE + name])
            quoted[name] = table[PRICE + name].where(goes)
        own[target.priced_mark] |= stays
    own["predicts"] = own[figures].notna().any(axis=1)
    if (quoted := quoted.dropna(how="all")).empty:
        return own
    names = table["model"].cat.categories
    market = next((name for name in names if name_key(name) == MARKET), MARKET)
    models = pd.CategoricalDtype(pd.Index(sorted({*names, market}, key=natural_key), dtype=object))
    own = own.astype({"model": models})
    quotes = own.loc[quoted.index].assign(**quoted)
    both = pd.concat([own, _as_market(quotes, market, settings)], ignore_index=True)
    return both.assign(model=both["model"].where(both["predicts"]).cat.remove_unused_categories())


def price_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table.columns if name.startswith(PRICE)]


def _is_the_markets(table: pd.DataFrame, priced: Target) -> Array:
    """Whether a price in each row is the market's, as it is where the row's model has its own."""
    model = codes(table["model"])
    is_market = np.array([*(name_key(n) == MARKET for n in table["model"].cat.categories), False])
    frozen = table["frozen"].to_numpy()
    # An archive may not say which chances were odds, but one that has the market kept them apart.
    is_telling = (~frozen | is_market[model[frozen]].any()) & ~is_market[model]

    def ever_states(targets: Iterable[Target]) -> Array:
        is_own = has_own_figure(table, targets)
        return np.isin(model, model[is_own & is_telling])

    targets = targets_in(table)
    if priced.overrules_prices is None:
        # With no name and no price on the winner, a row is only a result that has a line beside it.
        on_winner = table[[PRICE + name for name in WINNER_COLUMNS if PRICE + name in table]]
        is_bookmaker = np.isin(model, model[on_winner.notna().any(axis=1)])
        is_nobody = (table["model"] == DEFAULT_MODEL).to_numpy() & ~is_bookmaker
        return np.asarray(ever_states(targets) | is_nobody)
    ignores_the_winner = ~ever_states(one for one in targets if one.is_about_the_winner)
    overrules = ever_states(one for one in targets if one.key in priced.overrules_prices)
    return np.asarray(overrules | (ever_states(targets) & ignores_the_winner))


def _as_market(quotes: pd.DataFrame, market: str, settings: ReadingSettings) -> pd.DataFrame:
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
    quotes.loc[:, "version"] = np.nan
    quotes.loc[:, "model"] = market
    return quotes

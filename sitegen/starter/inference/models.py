"""Deciding whose each forecast is, and mapping each model's columns."""

from collections.abc import Container

import numpy as np
import pandas as pd

from sitegen.reading.market import DEFAULT_MODEL, MARKET
from sitegen.starter.inference.column import Column, share
from sitegen.starter.inference.forecast import CHANCE, MARGIN, OWN, PICK, Forecast
from sitegen.starter.inference.log import Log
from sitegen.starter.inference.named_results import names_a_side, strange_words


def group_by_model(log: Log, found: list[Forecast]) -> dict[str, list[Forecast]]:
    """The forecasts by model, each of which has at most one chance, one margin and one pick."""
    models: dict[str, list[Forecast]] = {}
    for forecast in sorted(found, key=lambda f: (CHANCE, MARGIN, PICK).index(f.kind)):
        if any(f.of_pick is forecast for own in models.values() for f in own):
            continue
        free = [name for name, own in models.items() if all(f.kind != forecast.kind for f in own)]
        fitting = [name for name in free if _goes_with(forecast, name, models[name])]
        name = forecast.owner if forecast.owner in fitting else next(iter(fitting), None)
        if name is None and forecast.kind == PICK and _is_a_bet(log, forecast, found):
            continue
        own = models.setdefault(_new_name(forecast, models) if name is None else name, [])
        own.append(forecast)
        if forecast.of_pick and forecast.of_pick not in own:
            own[:] = [*(f for f in own if f.kind != PICK), forecast.of_pick]
    return models


def _new_name(forecast: Forecast, taken: Container[str]) -> str:
    """What to call the model of a forecast that goes with no other."""
    if forecast.owner not in taken:
        return forecast.owner
    is_a_score = not forecast.columns.keys().isdisjoint(["predicted_home_score", "predicted_score"])
    return "scoreline" if is_a_score and "scoreline" not in taken else forecast.column.name


def _goes_with(forecast: Forecast, name: str, own: list[Forecast]) -> bool:
    # A pick that only repeats a model's favourite is that model's, whatever it is called.
    may_repeat = (
        forecast.kind == PICK and forecast.column.says(*OWN) and not forecast.column.says("method")
    )
    if forecast.owner != name and ((forecast.owner and not may_repeat) or name.startswith(MARKET)):
        return False
    if forecast.kind != PICK:
        return True
    other = own[0].signed
    agreement = share(forecast.signed * other > 0, np.abs(forecast.signed * other) > 0)
    return not agreement < (
        0.7 if forecast.column.says("predicted") and forecast.owner == name else 0.97
    )


def _is_a_bet(log: Log, pick: Forecast, found: list[Forecast]) -> bool:
    """Whether a pick at odds with the model, beside prices, is a bet and not a forecast."""
    has_prices = any(
        column.says("odds", "spread") and not column.says("probability") for column in log.columns
    )
    has_own = any(f.kind != PICK and not f.owner.startswith(MARKET) for f in found)
    return pick.column.says("favourite") or (has_prices and has_own and not pick.owner)


def map_models(log: Log, models: dict[str, list[Forecast]]) -> None:
    """Writes each model's columns into the log's proposal."""
    forecaster = find_forecaster(log)
    if forecaster and len(models) > 1:
        models = _first_and_odds(models)
    mapped: list[tuple[str, Column]] = []
    for name, own in models.items():
        mapping = {key: column for forecast in own for key, column in forecast.columns.items()}
        mapped += mapping.items()
        if forecaster or len(models) == 1:
            for key, column in mapping.items():
                log.map(key, column)
            if name and not forecaster:
                log.set("set", "model", name)
        else:
            log.proposal.models[name or DEFAULT_MODEL] = {k: c.name for k, c in mapping.items()}
        for forecast in own:
            _adopt(log, forecast)
    _mark_percentages(log, mapped)
    if forecaster and models:
        log.map("model", forecaster)


def _first_and_odds(models: dict[str, list[Forecast]]) -> dict[str, list[Forecast]]:
    """The first model and one set of odds: all that a row with a model's name can hold."""
    first, *others = models
    markets = (forecast for name in others if name.startswith(MARKET) for forecast in models[name])
    odds = [one for one in markets if one.columns.keys() & {"home_odds", "home_moneyline"}]
    return {first: models[first]} | {MARKET: odds[:1]}


def _adopt(log: Log, forecast: Forecast) -> None:
    for column in forecast.columns.values():
        log.take(column)
    log.forecasts.append(forecast.lean)
    if forecast.kind == PICK and not forecast.source:
        log.blank(strange_words(log, forecast.column))
    for table, values in forecast.source.items():
        log.proposal.source.setdefault(table, {}).update(values)


def _mark_percentages(log: Log, mapped: list[tuple[str, Column]]) -> None:
    bare = [one for key, one in mapped if key.endswith("_prob") and "%" not in one.distinct[0]]
    if in_percent := [column.name for column in bare if column.known.max() > 1]:
        log.proposal.source["percent"] = True if len(in_percent) == len(bare) else in_percent


def find_forecaster(log: Log) -> Column | None:
    """A column that says whose forecast each row is, where several forecast the same matches."""
    named = [
        c
        for c in log.free
        if c.says("forecaster", "version")
        or c.words in (("type",), ("kind",))
        or (len(c.words) == 1 and c.says("team") and not c.is_numeric and not names_a_side(log, c))
    ]
    for column in sorted(named, key=lambda c: (c.says("id"), c.says("version"))):
        if (
            not 1 < len(column.distinct) <= 200
            or column.says("probability", "odds", "other", "score", "home", "away", "pick")
            or (column.is_numeric and not column.is_whole)
        ):
            continue
        rows = pd.DataFrame({"pair": log.pair, "day": log.day, "by": column.cells})
        matches, forecasts = ((~rows.duplicated(key)).sum() for key in (["pair", "day"], None))
        if forecasts > 1.3 * matches and not (
            column.says("version") and (log.made or forecasts < 0.98 * log.size)
        ):
            return column
    return None

"""Deciding whose each forecast is, and mapping each model's columns."""

from collections.abc import Container

import pandas as pd

from sitegen.basics.names import name_key
from sitegen.reading.market import DEFAULT_MODEL, MARKET
from sitegen.starter.inference.column import Column
from sitegen.starter.inference.evidence import CHANCE, MARGIN, PICK, Reading
from sitegen.starter.inference.forecast_readings import OWN
from sitegen.starter.inference.forecasts import Found
from sitegen.starter.inference.log import Log
from sitegen.starter.inference.result_readings import names_a_side
from sitegen.starter.proposal import COLUMNS, MODELS, Option, no_change

_MOST_QUESTIONS = 5


def _group_by_model(log: Log, found: list[Reading]) -> dict[str, list[Reading]]:
    """The forecasts by model, each of which has at most one chance, one margin and one pick."""
    models: dict[str, list[Reading]] = {}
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


def _new_name(forecast: Reading, taken: Container[str]) -> str:
    """What to call the model of a forecast that goes with no other."""
    if forecast.owner not in taken:
        return forecast.owner
    is_a_score = not forecast.columns.keys().isdisjoint(["predicted_home_score", "predicted_score"])
    return "scoreline" if is_a_score and "scoreline" not in taken else forecast.column.name


def _goes_with(forecast: Reading, name: str, own: list[Reading]) -> bool:
    # A pick that only repeats a model's favourite is that model's, whatever it is called.
    may_repeat = (
        forecast.kind == PICK and forecast.column.says(*OWN) and not forecast.column.says("method")
    )
    if forecast.owner != name and ((forecast.owner and not may_repeat) or name.startswith(MARKET)):
        return False
    if forecast.kind != PICK:
        return True
    return not forecast.agreement(own[0].signed) < (
        0.7 if forecast.column.says("predicted") and forecast.owner == name else 0.97
    )


def _is_a_bet(log: Log, pick: Reading, found: list[Reading]) -> bool:
    """Whether a pick at odds with the model, beside prices, is a bet and not a forecast."""
    has_prices = any(
        column.says("odds", "spread") and not column.says("probability") for column in log.columns
    )
    has_own = any(f.kind != PICK and not f.owner.startswith(MARKET) for f in found)
    return pick.column.says("favourite") or (has_prices and has_own and not pick.owner)


def map_models(log: Log, found: Found) -> None:
    """Writes each model's columns into the log's proposal, and asks about those in doubt."""
    models, forecaster = _group_by_model(log, found.forecasts), _find_forecaster(log)
    # Beside other forecasts, a bookmaker's figure that is unclear is only left out.
    doubts = [own for own in found.doubts if not (models and own[0].owner.startswith(MARKET))]
    if forecaster and len(models) > 1:
        models = _first_and_odds(models, forecaster)
    kinds = [forecast.kind for own in models.values() for forecast in own]
    kinds += [own[0].kind for own in doubts]
    is_one_model = len(models) <= 1 and len(set(kinds)) == len(kinds)
    is_flat = bool(forecaster) or (is_one_model and all(len(d[0].columns) == 1 for d in doubts))
    for name, own in models.items():
        mapping = {key: column for forecast in own for key, column in forecast.columns.items()}
        if is_flat:
            log.proposal.columns |= {key: column.name for key, column in mapping.items()}
            if (name or log.name) and not forecaster:
                log.set("set", "model", name or log.name)
        else:
            log.proposal.models[name or log.name or DEFAULT_MODEL] = {
                k: c.name for k, c in mapping.items()
            }
        for forecast in own:
            log.forecasts.append(forecast.lean)
            log.adopt(forecast.source)
            log.used.update(forecast.columns.values())
            log.blank(
                [w for c in forecast.columns.values() for w in c.odd_words if forecast.kind != PICK]
            )
    for readings in doubts[:_MOST_QUESTIONS]:
        _ask(log, readings, is_flat)
    _mark_percentages(log, [*(f for own in models.values() for f in own), *(d[0] for d in doubts)])
    if forecaster and (models or doubts):
        log.map("model", forecaster)


def _ask(log: Log, readings: list[Reading], is_flat: bool) -> None:
    """Asks what a column is. The answer maps it, as a model of its own unless the log `is_flat`."""
    best, options = readings[0], []
    is_taken = (best.owner or DEFAULT_MODEL) in log.proposal.models or not best.owner
    name = best.column.name if is_taken else best.owner
    for reading in (one for one in readings if one.source == best.source or "blanks" in one.source):
        picked = reading.of_pick.columns if reading.of_pick and not is_flat else {}
        mapping = {key: column.name for key, column in (reading.columns | picked).items()}
        if not is_flat:
            options.append(Option(name, mapping, reading.meaning))
        elif (key := next(iter(mapping))) not in log.proposal.columns:
            options.append(Option(key, mapping[key], reading.meaning))
    if options:
        log.adopt(best.source)
        log.blank(best.column.odd_words)
        log.forecasts.append(best.lean)
        text = f"{best.column.samples} may be a forecast. What is it?"
        log.ask(text, COLUMNS if is_flat else MODELS, [*options, no_change("no forecast")])
    else:
        log.proposal.notes.append(
            f"{best.column.name} may be another forecast, but a row holds one."
        )


def _first_and_odds(models: dict[str, list[Reading]], by: Column) -> dict[str, list[Reading]]:
    """The first model and one set of odds: all that a row with a model's name can hold."""
    first, *others = models
    markets = (forecast for name in others if name.startswith(MARKET) for forecast in models[name])
    odds = [one for one in markets if one.columns.keys() & {"home_odds", "home_moneyline"}]
    # The odds would be taken for those of an author's own model that is called market.
    is_taken = MARKET in map(name_key, by.distinct)
    return {first: models[first]} | ({} if is_taken else {MARKET: odds[:1]})


def _mark_percentages(log: Log, readings: list[Reading]) -> None:
    chances = (c for one in readings for key, c in one.columns.items() if key.endswith("_prob"))
    bare = [column for column in chances if "%" not in column.distinct[0]]
    if in_percent := [column.name for column in bare if column.known.max() > 1]:
        log.proposal.source["percent"] = in_percent


def _find_forecaster(log: Log) -> Column | None:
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
            or column.says(
                "probability", "odds", "other", "statistic", "score", "home", "away", "pick"
            )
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

"""Publishers' files, recognised by their headers from the recipes beside this module."""

import copy
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from sitegen.reading import dates
from sitegen.reading.formats.table import Row, Table
from sitegen.reading.vocabulary import header_words, meanings_of
from sitegen.settings.columns import header_key
from sitegen.starter.proposal import Draft, Proposal

Recipe = dict[str, Any]


@cache
def recipes() -> list[Recipe]:
    """The most particular come first."""
    found = {
        file.name.removesuffix(".toml"): tomllib.loads(file.read_text(encoding="utf-8"))
        for file in sorted(files(__package__).joinpath("recipes").iterdir(), key=str)
    }
    for name, recipe in found.items():
        if parent := found.get(recipe.get("extends", "")):
            found[name] = parent | recipe | {"source": parent["source"] | recipe.get("source", {})}
    return sorted(found.values(), key=lambda recipe: -len(recipe["recognised_by"]))


def recognise(table: Table) -> Recipe | None:
    """People add their own forecasts to files that are `often_extended`, which no recipe knows."""
    words = {word for header in table.header for word in header_words(header) if len(word) > 2}
    has_forecasts = meanings_of(*words) & {"predicted", "pick", "probability"}
    for recipe in recipes():
        if table.header_keys >= set(map(header_key, recipe["recognised_by"])):
            return None if recipe.get("often_extended") and has_forecasts else recipe
    return None


def follow(tables: Sequence[Table], draft: Draft) -> Proposal:
    """The tables' recipe, less whatever maps a column that they lack. Adds to the draft."""
    recipe = recognise(tables[0])
    assert recipe
    keys = frozenset().union(*(table.header_keys for table in tables))

    def has(*headers: str) -> bool:
        return keys.issuperset(map(header_key, headers))

    source = copy.deepcopy(recipe["source"])
    columns = {
        name: header
        for name, header in source.pop("columns").items()
        if has(*([header] if isinstance(header, str) else header))
    }
    models = source.pop("models", {}) | {
        name: {f"{side}_odds": name + side[0].upper() for side in ("home", "draw", "away")}
        for stem in recipe.get("bookmakers", [])
        for name in (stem, f"{stem}C")
    }
    draft.models |= recipe.get("models", {})
    for table in tables if recipe.get("one_season_a_file") else ():
        _note_season_starts(recipe, table, draft)
    own = {name: table for name, table in models.items() if has(*table.values())}
    if line := recipe.get("over_line"):
        for name, table in own.items():
            if has(*(prices := (f"{name}>{line}", f"{name}<{line}"))):
                table["over_odds"], table["under_odds"] = prices
                source.setdefault("set", {})["over_line"] = line
    return Proposal(recipe["name"], [], source, columns, own, list(recipe.get("notes", [])))


def _note_season_starts(recipe: Recipe, table: Table, draft: Draft) -> None:
    """A season starts on 1 August, or sooner if a file does; or later, if one ran on past that."""
    by_key: dict[str, Row] = dict(zip(map(header_key, table.header), table.columns, strict=True))
    readings = (
        dates.readings(cell, recipe["source"]["date_format"])[0] for cell in set(by_key["date"])
    )
    days = sorted(moment.day for moment in readings if moment and moment.day > 0)
    if not days:
        return
    first, after = dates.iso(days[0]), dates.iso(days[-1] + 1)
    start = f"{first[5:7]}-01" if first[5:7] in ("06", "07") else "08-01"
    overran = after[:4] > first[:4] and start < after[5:] < "10-01"
    for name in sorted(set(by_key[header_key(recipe["source"]["columns"]["competition"])]) - {""}):
        own = draft.competitions.setdefault(name, {"season_starts": start})
        own["season_starts"] = min(own["season_starts"], start)
        if overran:
            own["late_finishes"] = [*own.get("late_finishes", []), dates.iso(days[-1])]

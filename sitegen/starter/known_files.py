"""Publishers' files, recognised by their headers from the recipes beside this module."""

import tomllib
from collections.abc import Collection
from functools import cache
from importlib.resources import files
from typing import Any

from sitegen.columns import header_key
from sitegen.reading import dates
from sitegen.reading.formats.table import Table
from sitegen.starter.proposal import Proposal

Recipe = dict[str, Any]


@cache
def recipes() -> list[Recipe]:
    """The most particular come first."""
    found = {
        file.name.removesuffix(".toml"): tomllib.loads(file.read_text(encoding="utf-8"))
        for file in sorted(files(__package__).joinpath("recipes").iterdir(), key=str)
    }
    for recipe in found.values():
        if "extends" in recipe:
            recipe["source"] = found[recipe["extends"]]["source"] | recipe["source"]
    return sorted(found.values(), key=lambda recipe: -len(recipe["recognised_by"]))


def recognise(table: Table) -> Recipe | None:
    keys = set(map(header_key, table.header))
    return next(
        (r for r in recipes() if keys.issuperset(map(header_key, r["recognised_by"]))), None
    )


def follow(recipe: Recipe, headers: Collection[str]) -> Proposal:
    """The recipe, less whatever maps a column that these files lack."""
    keys = set(map(header_key, headers))
    source = dict(recipe["source"])
    source["columns"] = {
        name: header for name, header in source["columns"].items() if header_key(header) in keys
    }
    source["models"] = {
        name: table
        for name, table in source.get("models", {}).items()
        if keys.issuperset(map(header_key, table.values()))
    }
    return Proposal(
        recipe["name"],
        source,
        recipe.get("notes", []),
        {},
        recipe.get("model_note", ""),
        recipe.get("models", {}),
    )


def season_starts(recipe: Recipe, table: Table) -> dict[str, str]:
    """Where a file is one season, the season starts in the month of its first match."""
    by_key = dict(zip(map(header_key, table.header), table.columns, strict=True))
    if not recipe.get("one_season_a_file") or "date" not in by_key:
        return {}
    readings = (
        dates.readings(cell, recipe["source"]["date_format"])[0] for cell in set(by_key["date"])
    )
    days = [moment.day for moment in readings if moment and moment.day > 0]
    month = dates.iso(min(days))[5:7] if days else ""
    names = sorted(set(by_key[header_key(recipe["source"]["columns"]["competition"])]) - {""})
    # A season that opened late, or a file that starts part-way, says nothing of the usual start.
    return dict.fromkeys(names, f"{month if month in ('06', '07') else '08'}-01")

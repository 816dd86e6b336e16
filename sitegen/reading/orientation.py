"""Rows that do not simply give the home side first, and cells that name a side."""

from typing import Any

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, codes, group_numbers
from sitegen.basics.names import name_key
from sitegen.reading import cells
from sitegen.reading.market import PRICE
from sitegen.reading.sides import UNKNOWN, SideReader
from sitegen.reading.stack import StackedSheets
from sitegen.reading.vocabulary import meanings_of
from sitegen.settings.columns import FIGURES
from sitegen.targets.lookups import targets_in
from sitegen.targets.sides import AWAY, HOME

_VENUES = {"h": 1.0, "vs": 1.0, "vs.": 1.0, "v": 1.0, "a": 0.0, "@": 0.0, "at": 0.0, "n": 0.5}
_VENUE_WORDS = {"home": 1.0, "away": 0.0, "neutral": 0.5}


def venue(text: str) -> float:
    """1 if the row's first team is at home, 0 if it is away, and a half on neutral ground."""
    word = name_key(text)
    for meaning in meanings_of(word) & _VENUE_WORDS.keys():
        return _VENUE_WORDS[meaning]
    try:
        return _VENUES[word] if word in _VENUES else cells.truth(text)
    except ValueError:
        raise ValueError("should be H, A or N, or true or false.") from None


def sides_named(
    stack: StackedSheets, table: pd.DataFrame, column: str, side_of: SideReader
) -> Array:
    """The side that each cell of a column names. A row with only an id is given its teams."""
    code, texts = stack.text(column)
    if len(texts) == 1:
        return np.full(len(stack), np.nan)
    teams = [*table["home"].cat.categories, ""]
    home, away = codes(table["home"]), codes(table["away"])
    group, first = group_numbers(code, home * (code > 0), away * (code > 0))
    side = np.array([side_of(texts[code[at]], teams[home[at]], teams[away[at]]) for at in first])
    side = side[group]
    if (lacking := (side == UNKNOWN) & ((home < 0) | (away < 0))).any():
        for at, donor in _rows_with_the_same_id(table, lacking):
            side_there = side_of(texts[code[at]], teams[home[donor]], teams[away[donor]])
            if side[at] == UNKNOWN and (side_there or min(home[at], away[at]) < 0):
                side[at], home[at], away[at] = side_there, home[donor], away[donor]
        for name, team in ("home", home), ("away", away):
            table[name] = pd.Categorical.from_codes(team, table[name].cat.categories)
    return np.asarray(side)


def _rows_with_the_same_id(table: pd.DataFrame, lacking: Array) -> list[list[int]]:
    """Each lacking row with each row that could lend it teams, the likeliest first."""
    about = ["match_id", "competition", "season", "day"]
    has_teams = table["home"].notna() & table["away"].notna() & table["match_id"].notna()
    donors = table[has_teams].sort_values(["frozen", "lists_match"], ascending=False, kind="stable")
    donors = donors.drop_duplicates([*about, "home", "away"])[about].reset_index(names="donor")
    pairs = table.loc[lacking, about].reset_index(names="at").merge(donors, on="match_id")
    for name in "competition", "season":
        own, theirs = pairs[f"{name}_x"], pairs[f"{name}_y"]
        pairs = pairs[(own == theirs) | own.isna() | theirs.isna()]
    pairs = pairs.assign(other_day=pairs["day_x"] != pairs["day_y"])
    return list(pairs.sort_values("other_day", kind="stable")[["at", "donor"]].to_numpy().tolist())


def put_home_first(stack: StackedSheets, table: pd.DataFrame) -> None:
    """Turns the rows whose team is away. With no home side, the teams go in alphabetical order."""
    at_home = stack.values("at_home", venue)
    table["neutral"] = table["neutral"].mask(at_home == 0.5, 1)
    table["no_home"] = stack.flags("no_home", cells.truth)
    turn(table, at_home == 0)
    put_in_alphabetical_order(table, table["no_home"].to_numpy())


def put_in_alphabetical_order(table: pd.DataFrame, among: Array) -> None:
    """A row with only an id speaks of the teams as they were written, so it turns with them."""
    rows = among & (codes(table["home"]) > codes(table["away"]))
    if rows.any() and (lacking := table["home"].isna() & table["match_id"].notna()).any():
        for at, donor in reversed(_rows_with_the_same_id(table, lacking.to_numpy())):
            rows[at] = rows[donor]
    turn(table, rows)


def turn(table: pd.DataFrame, rows: Array) -> None:
    """Swaps the two sides of these rows, in whichever of a match's columns the table has."""
    if not rows.any():
        return
    turned = _turned_forecasts(table, "") | _turned_forecasts(table, PRICE)
    for home, away in ("home", "away"), ("home_score", "away_score"), ("home_quote", "away_quote"):
        if home in table:
            turned |= {home: table[away], away: table[home]}
    if "outcome" in table:
        turned |= {"actual_margin": 0 - table["actual_margin"], "outcome": 1 - table["outcome"]}
    if "bet" in table:
        turned["bet"] = table["bet"].replace({HOME: AWAY, AWAY: HOME})
    for name, values in turned.items():
        table[name] = table[name].mask(rows, values)


def _turned_forecasts(table: pd.DataFrame, prefix: str) -> dict[str, Any]:
    """The targets' columns with this prefix, as they would be with the sides swapped."""
    figures = {
        name.removeprefix(prefix): table[name].to_numpy()
        for name in table.columns
        if name.startswith(prefix) and name.removeprefix(prefix) in FIGURES
    }
    return {
        prefix + name: values
        for target in targets_in(figures)
        for name, values in target.turned(figures).items()
    }

"""Forecasts in plain words, such as "Capstan 86%, by 14.7".

A site has one for each prediction, and wording them one at a time would add a fifteenth to a build.
So each function here takes columns of forecasts, and gives an array of text.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from sitegen.basics.arrays import Array, worded
from sitegen.basics.wording import percent
from sitegen.targets.exact import EXACT
from sitegen.targets.lookups import targets_in
from sitegen.targets.measures import Rows
from sitegen.targets.sides import AWAY, DRAW, HOME, TOLERANCE, away_chance, favoured, likeliest


class TeamNames(NamedTuple):
    """The names of each forecast's two sides."""

    home: Array
    away: Array

    def named(self, side: Array) -> Array:
        """What each forecast calls an outcome: HOME, AWAY, DRAW, or 0 for none of them."""
        names = np.where(side == HOME, self.home, self.away)
        names[side == DRAW], names[side == 0] = "Draw", "Even at"
        return names


def joined_by(separator: str, first: Array, *others: Array) -> Array:
    """For each row, those of its texts that are not empty, with the separator between them."""
    text = first.copy()
    for other in others:
        if (rows := other != "").any():
            text[rows & (text != "")] += separator
            text[rows] += other[rows]
    return text


def on_the_winner(forecasts: Rows, teams: TeamNames, margin_spec: str) -> Array:
    """Each forecast's chance, margin and pick, as far as it gives them."""
    margin, pick = forecasts["predicted_margin"], forecasts["pick"]
    (side, chance), ahead = likeliest(forecasts), favoured(margin)
    chances = np.where(np.isnan(chance), "", teams.named(side) + " " + worded(_percent, chance))
    chances[forecasts["prob_derived"]] += "†"

    def by(size: float) -> str:
        return f"by {size:{margin_spec}}" if size > TOLERANCE else "level on points"

    margins, disagree = worded(by, np.abs(margin)), (ahead != 0) & (ahead != side)
    # A bare "Wales by 13" would read as the result.
    margins[disagree] = teams.named(ahead)[disagree] + " to win " + margins[disagree]
    margins[forecasts["margin_derived"]] += "†"
    text = joined_by(", ", chances, margins)
    # A tick or a cross is for the pick, so that comes first, unless the figures start with it.
    if (rows := (pick != 0) & (pick != np.where(np.isnan(chance), ahead, side))).any():
        picked = np.where(pick == DRAW, "a draw", teams.named(pick))[rows]
        text[rows] = joined_by(". ", "Picks " + picked, text[rows])
    return text


def _percent(p: float) -> str:
    """A favourite's chance, which is never rounded to a toss-up."""
    if (usual := percent(p)) != "50%" or abs(p - 0.5) <= TOLERANCE:
        return usual
    return f"{p:.1%}".replace("50.0%", f"just {'over' if p > 0.5 else 'under'} 50%")


def other_chances(forecasts: Rows, teams: TeamNames) -> Array:
    """The chances of the less likely outcomes, for each forecast that has three."""
    has_draw = ~np.isnan(forecasts["draw_prob"])
    parts = [np.full(len(has_draw), "", dtype=object)]
    if has_draw.any():
        side, _ = likeliest(forecasts)
        for outcome, name, chance in (
            (HOME, teams.home, forecasts["home_prob"]),
            (DRAW, "draw", forecasts["draw_prob"]),
            (AWAY, teams.away, away_chance(forecasts)),
        ):
            words = name + " " + worded(percent, chance)
            parts.append(np.where(has_draw & (side != outcome), words, ""))
    return joined_by(", ", *parts)


def beyond_the_winner(forecasts: Mapping[str, Array], in_brief: bool = False) -> Array:
    """What each forecast says of the other targets; or, in brief, of the first that it has."""
    others = [one for one in targets_in(forecasts) if not one.is_about_the_winner]
    others.sort(key=lambda one: one is not EXACT)  # the score says the most
    text = np.full(len(forecasts["pick"]), "", dtype=object)
    for phrase in (one.phrases(forecasts) for one in others):
        text = np.where(text == "", phrase, text) if in_brief else joined_by(" · ", text, phrase)
    return text

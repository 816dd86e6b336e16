"""Forecasts in plain words, such as "Capstan 86%, by 14.7"."""

from collections.abc import Mapping
from math import isnan
from typing import NamedTuple

import numpy as np

from sitegen.basics.arrays import Array, named_rows
from sitegen.basics.wording import percent
from sitegen.targets.lookups import targets_in
from sitegen.targets.sides import AWAY, DRAW, HOME, away_chance, favoured, likeliest


class Said(NamedTuple):
    """What one forecast says. A figure that it does not give is NaN."""

    home_prob: float
    draw_prob: float
    away_prob: float
    likeliest: int  # HOME, AWAY, DRAW, or 0 for none
    chance: float  # of that
    margin: float
    ahead: int  # the side that the margin favours
    pick: int
    prob_derived: bool
    margin_derived: bool
    others: str  # its forecasts of the targets that are not about the winner


def each_said(forecasts: Mapping[str, Array]) -> list[Said]:
    """What each forecast says, from columns of the dataset's table of forecasts."""
    side, chance = likeliest(forecasts)
    others = np.full(len(side), "", dtype=object)
    apart = (one for one in targets_in(forecasts) if not one.is_about_the_winner)
    if phrases := [target.statements(forecasts)[1] for target in apart]:
        others[:] = [" · ".join(filter(None, own)) for own in zip(*phrases, strict=True)]
    return named_rows(
        Said,
        home_prob=forecasts["home_prob"],
        draw_prob=forecasts["draw_prob"],
        away_prob=away_chance(forecasts),
        likeliest=side,
        chance=chance,
        margin=forecasts["predicted_margin"],
        ahead=favoured(forecasts["predicted_margin"]),
        pick=forecasts["pick"],
        prob_derived=forecasts["prob_derived"],
        margin_derived=forecasts["margin_derived"],
        others=others,
    )


def side_names(home: str, away: str) -> dict[int, str]:
    """What a forecast calls each outcome of a match."""
    return {HOME: home, AWAY: away, DRAW: "Draw", 0: "Even at"}


def in_words(said: Said, names: Mapping[int, str], margin_spec: str) -> str:
    """A forecast of the winner: its chance, its margin and its pick, as far as it gives them."""
    text = ""
    if not isnan(said.home_prob):
        text = f"{names[said.likeliest]} {percent(said.chance)}{'†' * said.prob_derived}"
    if not isnan(said.margin):
        margin = f"by {abs(said.margin):{margin_spec}}" if said.ahead else "level on points"
        if said.ahead and said.ahead != said.likeliest:
            margin = f"{names[said.ahead]} {margin}"
        text += f"{', ' if text else ''}{margin}{'†' * said.margin_derived}"
    # A pick is named only where the figures do not say it already.
    if said.pick and said.pick != (said.likeliest or said.ahead):
        picked = "a draw" if said.pick == DRAW else names[said.pick]
        text += f"; picks {picked}" if text else f"Picks {picked}"
    return text


def other_chances(said: Said, names: Mapping[int, str]) -> str:
    """The chances of the less likely outcomes, for a forecast that has three."""
    if isnan(said.draw_prob):
        return ""
    chances = {HOME: said.home_prob, DRAW: said.draw_prob, AWAY: said.away_prob}
    return ", ".join(
        f"{'draw' if side == DRAW else names[side]} {percent(chance)}"
        for side, chance in chances.items()
        if side != said.likeliest
    )

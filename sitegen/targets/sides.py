"""The sides of a match, and which of them a figure favours."""

lazy import numpy as np

from sitegen.targets.measures import Rows
lazy from sitegen.basics.arrays import Array, or_zero

HOME, AWAY, DRAW = 1, -1, 2
TOLERANCE = 1e-9  # figures that differ by less are the same


def favoured(*leanings: Array) -> Array:
    """HOME or AWAY, by the sign of the first of the `leanings` that has one; otherwise 0."""
    side = np.zeros(len(leanings[0]), dtype=np.int8)
    for leaning in leanings:
        sign = (leaning > TOLERANCE).astype(np.int8) - (leaning < -TOLERANCE)
        side = np.where(side == 0, sign, side)
    return side


def win_probability(forecasts: Rows) -> Array:
    """p: the chance of a home win, with a draw counted as half."""
    return np.asarray(forecasts["home_prob"] + or_zero(forecasts["draw_prob"]) / 2)


def away_chance(forecasts: Rows) -> Array:
    """The chance of an away win: what the other two outcomes leave."""
    left = 1 - forecasts["home_prob"] - or_zero(forecasts["draw_prob"])
    return np.asarray(left).round(15).clip(0)


def likeliest(forecasts: Rows) -> tuple[Array, Array]:
    """The outcome with the greatest chance (HOME, AWAY, DRAW, or 0 for none), and that chance."""
    home, away = forecasts["home_prob"], away_chance(forecasts)
    draw, likelier_side = or_zero(forecasts["draw_prob"]), np.maximum(home, away)
    is_draw = favoured(draw - likelier_side) > 0
    return np.where(is_draw, DRAW, favoured(home - away)), np.where(is_draw, draw, likelier_side)


def expects_a_draw(forecasts: Rows) -> Array:
    """Whether each forecast gives the draw a chance, or picks it."""
    return np.asarray((forecasts["draw_prob"] > 0) | (forecasts["pick"] == DRAW))

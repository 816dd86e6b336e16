"""95% intervals and the confidence sequence, all in closed form."""

import math
from collections.abc import Sequence

import numpy as np
lazy from scipy.special import stdtrit

from sitegen.basics.arrays import Array, ratio

Z = 1.959963984540054
ALPHA = 0.05
FEWEST_FOR_INTERVAL = 4
FEWEST_FOR_VERDICT = 25
TIGHTEST_AT = 300  # matches; fixed in advance, as the sequence's guarantee requires


def wilson(share: Array, n: Array) -> tuple[Array, Array]:
    """The score interval for a proportion (Wilson, 1927)."""
    pull = ratio(np.full(len(n), Z * Z), n)
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull)
    return np.clip(centre - half, 0, share), np.clip(centre + half, share, 1)


def student_t(degrees: Array, alpha: float = ALPHA) -> Array:
    """The point of Student's t that leaves `alpha` in the two tails."""
    return np.asarray(stdtrit(degrees, 1 - alpha / 2))


def fieller(n: Array, top: Array, bottom: Array, squares: Sequence[Array]) -> tuple[Array, Array]:
    """Bounds on top / bottom, two means of paired losses that are never negative (Fieller, 1954).

    `squares` are the means of top², top × bottom and bottom². The upper bound is infinite when
    the bottom cannot be told from zero.
    """
    degrees = np.maximum(n - 1, FEWEST_FOR_INTERVAL - 1)
    k = student_t(degrees) ** 2 / degrees
    a = bottom**2 - k * (squares[2] - bottom**2)
    b = top * bottom - k * (squares[1] - top * bottom)
    c = top**2 - k * (squares[0] - top**2)
    root = np.sqrt(np.maximum(b * b - a * c, 0))
    estimate, enough = ratio(top, bottom), n >= FEWEST_FOR_INTERVAL
    low = np.where(enough & (c > 0), ratio(c, b + root), 0)
    high = np.where(enough & (a > 0), ratio(b + root, a), np.inf)
    return np.minimum(low, estimate), np.maximum(high, estimate)


def draw_share(draws: Array | np.integer, spread: Array) -> Array:
    """c, where a draw has the chance 4c·p(1 − p), from the draws and the total of p(1 − p).

    Draws shrink the variance of y by the factor 1 − c.
    """
    return np.asarray(np.minimum(draws / np.maximum(4 * spread, 1), 0.5))


def sequence_radius(n: Array, variance: Array, alpha: float = ALPHA) -> Array:
    """Half the width of the asymptotic confidence sequence of Waudby-Smith and others (2024).

    With probability 1 − alpha the true mean stays inside at every n at once, so the bounds may be
    read after every round. They are infinite below FEWEST_FOR_VERDICT matches.
    """
    rho2 = (-2 * math.log(alpha) + math.log(1 - 2 * math.log(alpha))) / TIGHTEST_AT
    size = np.maximum(n, 1)
    mixed = size * rho2 + 1
    radius = np.sqrt(variance * 2 * mixed / (size**2 * rho2) * np.log(np.sqrt(mixed) / alpha))
    return np.asarray(np.where(n >= FEWEST_FOR_VERDICT, radius, np.inf))

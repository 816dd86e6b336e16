"""Short of proof: the chance that a model is better than a rival, or the best of them all.

Each model's true mean loss has a normal prior, as wide as the forecasts' disagreement allows.
"""

import math
from functools import cache

import numpy as np
lazy from scipy.special import ndtr

from sitegen.basics.arrays import Array, or_zero, ratio, run_numbers, run_starts, where
from sitegen.scoring.seats import Seats, Tables

PRIOR_SHARE = 0.35  # of the mean gap between two models' forecasts: the prior's standard deviation
PROVED = 0.95  # the least chance that goes with a verdict
_CAUTION = 0.2
_MATCHES_PER_MODEL = 10  # from which every contrast's noise is taken as measured
_DRAWS = 4000


def _for_few(n: Array) -> Array:
    """What a variance from n matches is multiplied by, since it may itself be low by luck."""
    return ratio(n + 2, np.maximum(n - 1, 0))


def chance_better(n: Array, difference: Array, variance: Array, gap: Array) -> Array:
    """The chance that a model is the better, from its differences in loss on n shared matches."""
    noise, prior = ratio(variance * _for_few(n), n), 2 * (PRIOR_SHARE * gap) ** 2
    with np.errstate(divide="ignore", invalid="ignore"):
        z = -difference * np.sqrt(prior / (noise * (noise + prior)))
    return np.asarray(np.where(n > 0, ndtr(or_zero(z)), np.nan))


def chance_best(seats: Seats, loss: Array, first: Array, second: Array) -> Array:
    """Each model's chance of having the lowest true loss, by contest and seat.

    It fits loss = match effect + model effect, and counts the winners in draws of the latter. Every
    seat must be filled, and shared matches must link a contest's models. `first` and `second` are
    as `pairs.forms` gives them.
    """
    (contests, size), tables = seats.shape, Tables(seats)
    match = run_numbers(seats.contest, seats.match)
    count, cell = np.bincount(match), seats.contest * size + seats.seat
    contest_of_match = seats.contest[run_starts(match)]
    contested = np.bincount(contest_of_match, count > 1)

    def centred(values: Array) -> Array:
        return np.asarray(values - (np.bincount(match, values) / count)[match])

    def products(values: Array) -> Array:
        """For each two models, the sum over matches of their values' product."""
        return tables.sums(lambda made, x: {"sum": x.mT @ x}, x=values)["sum"]

    parts = [centred(one) * centred(other) for one, other in zip(first, second, strict=True)]
    apart = 2 * np.bincount(seats.contest, np.sum(parts, axis=0))
    gap = apart / np.bincount(contest_of_match, count - 1).clip(1)
    made = np.bincount(cell).reshape(contests, size, 1) * np.eye(size)
    # Adding ones pins the mean effect at 0, which differences alone leave free.
    inverse = np.linalg.inv(made - products(count[match] ** -0.5) + 1)
    effects = np.matvec(inverse, np.bincount(cell, centred(loss)).reshape(contests, size))
    noise = inverse @ products(centred(loss - effects.ravel()[cell])) @ inverse
    alike = np.sum([products(centred(part)) for part in first], axis=0).round(10)
    chances = np.full((contests, size), 1 / size)
    for at in where((contested > 1) & (gap >= 1e-20)):
        chances[at] = _share_of_wins(effects[at], noise[at], alike[at], gap[at], contested[at])
    return chances


def _share_of_wins(effects: Array, noise: Array, alike: Array, gap: float, matches: float) -> Array:
    """How often each model has the lowest loss, in draws from the posterior of their effects."""
    size, prior = len(effects), (PRIOR_SHARE * gap) ** 2
    variances, axes = np.linalg.eigh(noise * _for_few(np.array(matches)))
    # Few matches cannot show the noise in every contrast of many models: unseen is not absent.
    unseen = max(1 - matches / (_MATCHES_PER_MODEL * (size - 1)), 0)
    kept = prior / (prior + np.maximum(variances, unseen * variances.mean()))
    # In a large field the favourite is more often a lucky one than a normal prior expects.
    spread = (axes * np.sqrt(prior * (1 - kept))) @ axes.T * (1 + _CAUTION * math.log(size / 2))
    drawn = spread @ _normal_draws(2 ** size.bit_length())[:size]
    drawn += (axes @ (kept * (effects @ axes)))[:, None]
    # Copies of one model tie in every draw, and share it.
    if unseen:
        _, first, copy_of = np.unique(alike, axis=0, return_index=True, return_inverse=True)
        drawn = drawn[first[copy_of]]
    wins = drawn <= drawn.min(axis=0) + 1e-6 * gap
    if (counts := np.array([*map(np.count_nonzero, wins)])).sum() > _DRAWS:
        counts = wins @ (1 / wins.sum(axis=0))
    return np.asarray(counts / _DRAWS)


def within_limits(chances: Array, limits: Array) -> Array:
    """Caps each chance of being best at that of beating its hardest rival; shares the excess."""
    if limits.sum() <= 1:
        return np.asarray(limits / limits.sum())
    chances, held = chances + 1e-9, np.zeros(len(chances), dtype=bool)
    while True:
        shared = np.where(held, limits, chances * (1 - limits[held].sum()) / chances[~held].sum())
        if not (over := shared > limits + 1e-12).any():
            return shared
        held |= over


@cache
def _normal_draws(size: int) -> Array:
    half = np.random.default_rng(0).standard_normal((size, _DRAWS // 2))
    return np.hstack([half, -half])

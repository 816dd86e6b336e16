"""A Glicko-style filter on margins, run under many settings at once.

A match's margin is a weighted sum of ratings, plus noise. Each rating has a mean and a variance.
Variances are in units of the noise, so the sport's scale cancels out and is estimated apart. The
settings are averaged by how well each forecast the earlier matches, so the user tunes nothing.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from sitegen.basics.arrays import Array

MEMORY = 2000  # matches: how long the scale and the weights remember
OUTLIER = 3.0  # standard deviations: a larger surprise moves ratings no further
SHARPNESS = np.linspace(0.8, 1.4, 7)  # real margins are more peaked than a normal curve
_WIN_BY_DEFAULT = 0.8  # a win with no score counts as this many standard deviations


class Terms(NamedTuple):
    """Which ratings make up each match's margin, sorted by match."""

    match: Array
    rating: Array
    named: Array  # the weight as known before the match
    played: Array  # the weight as known after it


class Priors(NamedTuple):
    """Shaped kinds of rating × settings."""

    variance: Array
    days: Array  # how long a rating takes to fade back towards that prior


class MarginsAndChances(NamedTuple):
    margin: Array  # NaN where earlier results had no scores, and so no scale
    probability: Array


@dataclass(frozen=True)
class Filtered:
    named: MarginsAndChances
    played: MarginsAndChances
    rating: Array  # as they stand after the last result
    uncertainty: Array


class _Ratings:
    def __init__(self, kind: Array, priors: Priors) -> None:
        self._kind, self._priors = kind, priors
        self._variance = priors.variance[kind]
        self._mean = np.zeros_like(self._variance)
        self._seen = np.full(len(kind), -np.inf)

    def on(self, day: float, which: Array) -> tuple[Array, Array]:
        """The rating on a later day: with time away, it drifts to average and grows less sure."""
        kind = self._kind[which]
        kept = np.exp((self._seen[which] - day)[:, None] / self._priors.days[kind])
        prior = self._priors.variance[kind]
        return self._mean[which] * kept, prior + (self._variance[which] - prior) * kept**2

    def learn(
        self, day: float, which: Array, weight: Array, surprise: Array, other_variance: Array
    ) -> None:
        """Adding precisions keeps a rating that is in many of a day's matches from overshooting."""
        order = np.argsort(which, kind="stable")
        changed, starts = np.unique(which[order], return_index=True)
        mean, variance = self.on(day, changed)
        gain = weight / other_variance
        variance = 1 / (1 / variance + np.add.reduceat((gain * weight)[order], starts))
        self._mean[changed] = mean + variance * np.add.reduceat((gain * surprise)[order], starts)
        self._variance[changed], self._seen[changed] = variance, day


class _Record:
    """How well each setting has forecast so far."""

    def __init__(self, settings: int) -> None:
        self._count = 0.0
        self._squares, self._log_variances = np.zeros(settings), np.zeros(settings)
        self._log_losses = np.zeros(len(SHARPNESS))
        self.weights = np.full(settings, 1 / settings)
        self.noise = np.ones(settings)  # the variance of a margin between sides known exactly
        self.sharpness = 1.0

    def add(self, error: Array, variance: Array, z: Array, outcome: Array) -> None:
        kept = (1 - 1 / MEMORY) ** len(error)
        self._count = self._count * kept + len(error)
        self._squares = self._squares * kept + (error**2 / variance).sum(axis=0)
        self._log_variances = self._log_variances * kept + np.log(variance).sum(axis=0)
        p = ndtr(SHARPNESS[:, None] * z).clip(1e-6, 1 - 1e-6)
        self._log_losses = (
            self._log_losses * kept - np.log(p) @ outcome - np.log1p(-p) @ (1 - outcome)
        )
        if self._squares.min() > 0:
            # The 3 allows for how roughly a few matches give the scale.
            self.noise = self._squares / self._count * (1 + 3 / self._count)
            self.weights = _normalised(
                -(self._count * np.log(self.noise) + self._log_variances) / 2
            )
        self.sharpness = float(_normalised(-self._log_losses) @ SHARPNESS)


def _normalised(log_weights: Array) -> Array:
    weights = np.exp(log_weights - log_weights.max())
    return np.asarray(weights / weights.sum())


def run_filter(
    day: Array,
    margin: Array,
    outcome: Array,
    known: Array,
    terms: Terms,
    kind: Array,
    priors: Priors,
) -> Filtered:
    """Matches are sorted by `day`. A day's forecasts are all made before any of its results.

    `known` is the part of each margin that is given and not learned.
    """
    ratings, record = _Ratings(kind, priors), _Record(priors.variance.shape[1])
    first_term = np.searchsorted(terms.match, np.arange(len(day) + 1))
    expected, z = np.zeros((2, len(day))), np.zeros((2, len(day)))
    sharpness = np.ones(len(day))
    first_result, first_margin = (day[~np.isnan(v)].min(initial=np.inf) for v in (outcome, margin))
    for start, end in pairwise([*np.unique(day, return_index=True)[1].tolist(), len(day)]):
        today, own = slice(start, end), slice(first_term[start], first_term[end])
        which, starts = terms.rating[own], first_term[today] - first_term[start]
        mean, variance = ratings.on(day[start], which)
        views = []
        for view, weight in enumerate((terms.named[own, None], terms.played[own, None])):
            centre = np.add.reduceat(weight * mean, starts) + known[today, None]
            spread = 1 + np.add.reduceat(weight**2 * variance, starts)
            views.append((centre, spread))
            expected[view, today] = centre @ record.weights
            z[view, today] = expected[view, today] / np.sqrt(
                (spread * record.noise) @ record.weights
            )
        sharpness[today] = record.sharpness

        played = ~np.isnan(outcome[today])
        if not played.any():
            continue
        has_scale = day[start] > first_margin
        win = _WIN_BY_DEFAULT * np.sqrt(record.noise @ record.weights) if has_scale else 1
        result = np.where(np.isnan(margin[today]), (2 * outcome[today] - 1) * win, margin[today])[
            :, None
        ]
        (centre, spread), (centre_after, spread_after) = views
        record.add(
            (result - centre)[played], spread[played], z[0, today][played], outcome[today][played]
        )
        limit = OUTLIER * np.sqrt(spread_after * record.noise)
        surprise = np.clip(result - centre_after, -limit, limit)
        match = terms.match[own] - start
        rows = played[match]
        weight = terms.played[own, None][rows]
        unexplained = spread_after[match[rows]] - weight**2 * variance[rows]
        ratings.learn(day[start], which[rows], weight, surprise[match[rows]], unexplained)

    shown = np.where((day > first_result) & (day <= first_margin), np.nan, expected)
    named, after = (MarginsAndChances(shown[view], ndtr(sharpness * z[view])) for view in range(2))
    mean, variance = ratings.on(day[~np.isnan(outcome)].max(initial=day[0]), np.arange(len(kind)))
    return Filtered(
        named, after, mean @ record.weights, np.sqrt((variance * record.noise) @ record.weights)
    )

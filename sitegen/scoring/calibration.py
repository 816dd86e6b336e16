"""Whether 70% means 70%: the CORP approach of Dimitriadis, Gneiting and Jordan (2021)."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from sitegen.basics.arrays import Array
from sitegen.scoring.intervals import ALPHA, FEWEST_FOR_VERDICT, Z, draw_share, sequence_radius

Reading = Literal["overconfident", "underconfident", "too high", "too low"]
FEWEST_FOR_DIAGRAM = 20
MOST_TO_RESAMPLE = 1000
RESAMPLES = 200
BAND_POINTS = 41
HISTOGRAM_BINS = 20
_Z_OF_A_LEAN = 2.576  # 1%, so that the two tests together seldom flag a calibrated model
_CHERNOFF = 0.9982  # the 97.5% point of Chernoff's distribution


class Band(NamedTuple):
    """A row of the plain table: forecasts that gave a chance from `low` to `low` + 10%."""

    low: int
    said: float
    won: int
    drew: int
    lost: int


@dataclass(frozen=True)
class Calibration:
    n: int
    curve: tuple[Array, Array]  # the ends of each flat step: forecast, and fitted rate
    band: tuple[Array, Array, Array]  # forecast, low, high
    histogram: Array
    happened: Array  # the total of y in each of its bins
    miscalibration: float
    discrimination: float
    uncertainty: float
    bands: list[Band]
    readings: dict[Reading, bool]  # and whether each is proved, or rests on a single test


def _isotonic(means: Array, weights: Array) -> Array:
    """The nearest curve that never falls, by pooling adjacent violators.

    SciPy has this too, but takes longer to load it than a whole build takes to run it.
    """
    totals, sizes = means * weights, np.ones(len(means), dtype=int)
    while len(rises := np.flatnonzero(np.diff(totals / weights, prepend=-1) > 0)) < len(sizes):
        totals, weights, sizes = (np.add.reduceat(one, rises) for one in (totals, weights, sizes))
    return np.repeat(totals / weights, sizes)


def calibrate(p: Array, y: Array, has_sides: bool = True) -> Calibration:
    """How well chances came true. With `has_sides` they are a home side's, and name a favourite."""
    values, which, counts = np.unique(p, return_inverse=True, return_counts=True)
    fitted = _isotonic(np.bincount(which, y) / counts, counts)
    recalibrated, uncertainty = ((fitted[which] - y) ** 2).mean(), y.var()
    steps = np.diff(fitted) != 0
    corners = np.append(True, steps) | np.append(steps, True)
    draws = float(draw_share((y == 0.5).sum(), (p * (1 - p)).sum()))
    bins = np.minimum(np.round(p * HISTOGRAM_BINS, 9).astype(int), HISTOGRAM_BINS - 1)
    grid = np.unique(np.linspace(values[0], values[-1], BAND_POINTS))
    band = _resampled_band if len(p) <= MOST_TO_RESAMPLE else _asymptotic_band
    return Calibration(
        n=len(p),
        curve=(values[corners], fitted[corners]),
        band=band(grid, values, counts, draws),
        histogram=np.bincount(bins, minlength=HISTOGRAM_BINS),
        happened=np.bincount(bins, y, HISTOGRAM_BINS),
        miscalibration=max(float(((p - y) ** 2).mean() - recalibrated), 0),
        discrimination=max(float(uncertainty - recalibrated), 0),
        uncertainty=float(uncertainty),
        bands=_bands(*_of_the_favourite(p, y)) if has_sides else _bands(p, y),
        readings=_readings(p, y, draws, middle=0.5 if has_sides else p.mean()),
    )


def _resampled_band(
    grid: Array, values: Array, counts: Array, draws: float
) -> tuple[Array, Array, Array]:
    """Where the curve would fall 95% of the time if the forecasts were exactly right."""
    p = np.repeat(values, counts)
    half_draw = 2 * draws * p * (1 - p)
    chance = np.random.default_rng(0).random((RESAMPLES, len(p)))
    outcomes = ((chance < p - half_draw).astype(float) + (chance < p + half_draw)) / 2
    means = np.add.reduceat(outcomes, np.cumsum(counts) - counts, axis=1) / counts
    # Lifting each resample clear above the last lets one call fit them all.
    lift = 2.0 * np.arange(RESAMPLES)[:, None]
    fits = _isotonic((means + lift).ravel(), np.tile(counts, RESAMPLES)).reshape(means.shape) - lift
    curves = [np.interp(grid, values, fit) for fit in fits]
    low, high = np.quantile(curves, [ALPHA / 2, 1 - ALPHA / 2], axis=0).clip(0, 1)
    return grid, low, high


def _asymptotic_band(
    grid: Array, values: Array, counts: Array, draws: float
) -> tuple[Array, Array, Array]:
    """The narrower of the limits for continuous forecasts and for a few repeated values."""
    if len(values) <= BAND_POINTS:
        grid = values
    variance = grid * (1 - grid) * (1 - draws)
    reach = 0.05
    near = np.abs(grid[:, None] - values) <= reach
    width = np.minimum(grid + reach, values[-1]) - np.maximum(grid - reach, values[0])
    density = np.maximum(near @ counts, 0.5) / np.maximum(width, 1e-9)
    half = _CHERNOFF * np.cbrt(4 * variance / density)
    if len(values) <= BAND_POINTS:
        discrete = Z * np.sqrt(variance / counts)
        gap = np.minimum(np.diff(values, prepend=-np.inf), np.diff(values, append=np.inf))
        half = np.where(gap > discrete, discrete, np.minimum(half, discrete))
    return grid, (grid - half).clip(0, 1), (grid + half).clip(0, 1)


def _of_the_favourite(p: Array, y: Array) -> tuple[Array, Array]:
    decided = np.abs(p - 0.5) > 1e-9
    return np.maximum(p, 1 - p)[decided], np.where(p > 0.5, y, 1 - y)[decided]


def _bands(said: Array, got: Array) -> list[Band]:
    tenth = np.minimum(np.floor(np.round(said * 10, 9)), 9)
    bands = []
    for low in np.unique(tenth):
        rows = np.flatnonzero(tenth == low)
        ends = (int((got[rows] == result).sum()) for result in (1, 0.5, 0))
        bands.append(Band(int(low) * 10, float(said[rows].mean()), *ends))
    return bands


def _readings(p: Array, y: Array, draws: float, middle: float) -> dict[Reading, bool]:
    """Its faults: proved by the verdicts' sequence, or suggested by one test (Spiegelhalter)."""
    tests: tuple[tuple[Array, Reading, Reading, float], ...] = (
        (p - middle, "underconfident", "overconfident", Z),
        (np.ones(len(p)), "too low", "too high", _Z_OF_A_LEAN),
    )
    found = {}
    for weight, above, below, z in tests if len(p) >= FEWEST_FOR_VERDICT else ():
        surprise = weight * (y - p)
        expected = (weight**2 * p * (1 - p)).mean() * (1 - draws)
        radius = sequence_radius(np.array(len(p)), np.maximum(surprise.var(), expected), ALPHA / 2)
        if (size := abs(surprise.mean()) - 1e-12) > z * np.sqrt(expected / len(p)):
            found[above if surprise.mean() > 0 else below] = bool(size > radius)
    return found

"""Small regressions, for many groups of forecasts at once, and what each would have gained.

Each fits outcome = base + terms · coefficients, so coefficients of 0 change nothing. For chances
that sum is in log-odds.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
lazy from scipy.special import expit, fdtrc

from sitegen.basics.arrays import Array, or_zero, ratio, run_leader, run_starts
from sitegen.scoring.intervals import student_t

FEWEST_TO_FIT = 30  # matches, in a fit that is tried on later ones
FEWEST_FOR_ADVICE = 50
PERIODS = 5
_MOST_STEPS = 25
_SETTLED = 1e-6  # a step this small leaves an error of about its square


class Groups:
    """Rows that come group by group, and within each group in order of time."""

    def __init__(self, group: Array, when: Array) -> None:
        is_first = run_starts(group)
        self.starts = np.flatnonzero(is_first)
        self.sizes = np.diff(self.starts, append=len(group))
        # Matches of one day count the same rows as earlier, and so share a period.
        earlier = run_leader(run_starts(group, when)) - run_leader(is_first)
        self.period = earlier * PERIODS // self.spread(self.sizes)

    def sums(self, values: Array) -> Array:
        """Each group's total, along the last axis."""
        return np.asarray(np.add.reduceat(values, self.starts, axis=-1, dtype=float))

    def spread(self, values: Array) -> Array:
        """Each group's value on each of its rows, along the last axis."""
        return np.asarray(values.repeat(self.sizes, axis=-1))


class Fit(NamedTuple):
    """Arrays by group, and then by term. A coefficient that the rows cannot show is NaN."""

    coefficients: Array
    covariance: Array
    degrees: Array  # of freedom, left over

    @property
    def reach(self) -> Array:
        """Half the width of each coefficient's 95% interval."""
        errors = np.sqrt(self.covariance.diagonal(axis1=1, axis2=2).clip(0))
        return np.asarray(student_t(self.degrees)[:, None] * errors)

    @property
    def p_value(self) -> Array:
        """How often luck alone would take the coefficients as far from 0 (Wald's test)."""
        fitted = or_zero(self.coefficients)
        weighted, _ = _solved(self.covariance, fitted)
        size = np.isfinite(self.coefficients).sum(axis=1).clip(1)
        return np.asarray(fdtrc(size, self.degrees, (fitted * weighted).sum(axis=1) / size))


@dataclass(frozen=True)
class Regression:
    """Least squares or, with `is_logistic`, logistic regression. `terms` has a row for each."""

    groups: Groups
    base: Array
    terms: Array
    outcome: Array
    is_logistic: bool = False

    def forecasts(self, coefficients: Array) -> Array:
        """Each row's forecast under its group's coefficients."""
        change = self.terms * self.groups.spread(or_zero(coefficients).T)
        line = self.base + change.sum(axis=0)
        return np.asarray(expit(line) if self.is_logistic else line)

    def fit(self, start: Array) -> Fit:
        """The fit to all the rows. Its errors are robust (HC1), and so allow for draws."""
        coefficients = self.coefficients(np.ones(len(self.base)), start)
        said = self.forecasts(coefficients)
        curvature = self._products(self._variance(said))
        inverse = np.linalg.inv(_without_dependent_terms(curvature)[0])
        degrees = self.groups.sizes - np.isfinite(coefficients).sum(axis=1)
        scatter = self._products((self.outcome - said) ** 2)
        scatter *= ratio(self.groups.sizes, degrees.clip(0))[:, None, None]
        is_known = np.isfinite(coefficients)
        both_known = is_known[:, :, None] & is_known[:, None, :]
        return Fit(coefficients, np.where(both_known, inverse @ scatter @ inverse, 0), degrees)

    def on_later_rows(self, start: Array, bounds: tuple[float, float] = (-np.inf, np.inf)) -> Array:
        """Each period's forecasts by a fit to the periods before it; NaN if those are too few."""
        found, groups = np.full(len(self.base), np.nan), self.groups
        for period in range(1, PERIODS):
            is_earlier = groups.period < period
            coefficients = self.coefficients(is_earlier, start).clip(*bounds)
            has_enough = groups.spread(groups.sums(is_earlier) >= FEWEST_TO_FIT)
            found = np.where(
                has_enough & (groups.period == period), self.forecasts(coefficients), found
            )
        return found

    def gain(self, later: Array, *others: Array) -> Array:
        """The share of the squared loss that `later` saves, on the best of the `others`."""
        new, *old = (
            self.groups.sums(np.where(np.isnan(later), 0, (said - self.outcome) ** 2))
            for said in (later, *others)
        )
        return 1 - ratio(new, np.min(old, axis=0))

    def coefficients(self, counts: Array, start: Array) -> Array:
        """The best fit to the rows that count, by Newton's method. A straight line takes a step."""
        coefficients = or_zero(start)
        for _ in range(_MOST_STEPS):
            said = self.forecasts(coefficients)
            slope = self.groups.sums(self.terms * (counts * (self.outcome - said))).T
            step, is_free = _solved(self._products(counts * self._variance(said)), slope)
            coefficients = coefficients + step
            is_settled = (np.abs(step) < _SETTLED).all(axis=1) | (not self.is_logistic)
            if is_settled.all():
                break
        # It never settles where the favourites won every time, since bolder is then always better.
        return np.where(is_free & is_settled[:, None], coefficients, np.nan)

    def _variance(self, said: Array) -> Array:
        return np.asarray(said * (1 - said) if self.is_logistic else np.ones(len(said)))

    def _products(self, weights: Array) -> Array:
        """For each group, the weighted sums of each term times each."""
        return self.groups.sums((self.terms * weights)[:, None] * self.terms).transpose(2, 0, 1)


def _without_dependent_terms(matrices: Array) -> tuple[Array, Array]:
    """Matrices that can be inverted, and which terms add something to those before them."""
    size = matrices.shape[-1]
    matrices, is_free = matrices.copy(), np.ones(matrices.shape[:2], dtype=bool)
    for term in range(size):
        so_far = matrices[:, : term + 1, : term + 1]
        scale = so_far.diagonal(axis1=1, axis2=2).prod(axis=1)
        is_free[:, term] = np.linalg.det(or_zero(so_far)) > 1e-10 * scale + 1e-30
        dependent = ~is_free[:, term]
        matrices[dependent, term, :] = matrices[dependent, :, term] = np.eye(size)[term]
    return matrices, is_free


def _solved(matrices: Array, vectors: Array) -> tuple[Array, Array]:
    """The x in each matrix · x = vector, with 0 for a dependent term; and which terms are free."""
    matrices, is_free = _without_dependent_terms(matrices)
    return np.linalg.solve(matrices, (vectors * is_free)[..., None])[..., 0], is_free

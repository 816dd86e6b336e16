"""The straight line that would correct some forecasts: actual = offset + slope × forecast."""

import numpy as np
import pandas as pd
lazy from scipy.special import logit

from sitegen.basics.arrays import Array, group_numbers, or_zero, ratio, sort_order
from sitegen.scoring.fits import FEWEST_FOR_ADVICE, Groups, Regression
from sitegen.scoring.sample import Sample
from sitegen.targets.chance import Chance
from sitegen.targets.measures import NEAREST_TO_CERTAIN
from sitegen.targets.number import Number

type Adjustable = Chance | Number


def can_be_adjusted(sample: Sample, target: Adjustable) -> Array:
    """Whether each row is scored on the target. No line moves a certainty, so those are not."""
    is_scored = sample.scored_on(target)
    if isinstance(target, Chance):
        is_scored &= np.abs(sample[target.said] - 0.5) < 0.5 - NEAREST_TO_CERTAIN
    return is_scored


def _line(sample: Sample, target: Adjustable, rows: Array, groups: Groups) -> Regression:
    """The regression of those `rows`, whose coefficients are the offset and the slope less 1."""
    is_chance, said = isinstance(target, Chance), sample[target.said][rows]
    forecast = logit(said) if is_chance else said
    # An offset on the winner or the margin is home advantage, which needs somebody at home.
    lacks_home = (sample["no_home"] | (sample["neutral"] == 1))[rows] & target.is_about_the_winner
    terms = np.array([~lacks_home, forecast])
    return Regression(groups, forecast, terms, sample[target.actual][rows], is_chance)


def _start(line: Regression) -> Array:
    """A slope of 0, from which Newton's method does not overshoot. A constant has no slope."""
    highest, lowest = (end.reduceat(line.base, line.groups.starts) for end in (np.fmax, np.fmin))
    return np.outer(highest > lowest, [0, -1.0])


def adjustments(
    sample: Sample, target: Adjustable, rows: Array, group: Array, when: Array
) -> pd.DataFrame:
    """The line for each group of those `rows`, indexed by the position of one row of the group."""
    rows = rows[sort_order(group[rows], when[rows])]
    groups = Groups(group[rows], when[rows])
    line = _line(sample, target, rows, groups)
    fit = line.fit(_start(line))
    (offset, change), (offset_reach, slope_reach) = fit.coefficients.T, fit.reach.T
    later = line.on_later_rows(fit.coefficients)
    # The lean is what the line adds to an even match, or where there are no sides, to a usual one.
    usual = groups.sums(line.base) / groups.sizes * (not target.is_about_the_winner)
    at_usual = np.column_stack([np.ones(len(usual)), usual])
    lean = np.vecdot(at_usual, or_zero(fit.coefficients))
    lean_variance = np.vecdot(at_usual, np.matvec(fit.covariance, at_usual))
    columns = {
        "n": groups.sizes,
        "slope": 1 + change,
        "slope_low": 1 + change - slope_reach,
        "slope_high": 1 + change + slope_reach,
        "offset": offset,
        "offset_low": offset - offset_reach,
        "offset_high": offset + offset_reach,
        "gain": line.gain(later, sample[target.said][rows]),
        "p_value": np.where(groups.sizes >= FEWEST_FOR_ADVICE, fit.p_value, np.nan),
        "n_later": groups.sums(~np.isnan(later)).astype(int),
        "usual": usual,
        "lean": lean,
        "lean_z": ratio(lean, np.sqrt(lean_variance.clip(0))),
        "some_lack_home": groups.sums(line.terms[0]) < groups.sizes,
    }
    return pd.DataFrame(columns, index=rows[groups.starts])


def corrected(sample: Sample, target: Adjustable, judged_on: Array) -> Array:
    """Each forecast, less the bias and wrong scale that its version shows in those rows."""
    said = sample[target.said].copy()
    group, _ = group_numbers(*(sample.grouping(name).of_row for name in ("model", "version")))
    can_be = can_be_adjusted(sample, target)
    has_enough = np.bincount(group, can_be & judged_on) >= FEWEST_FOR_ADVICE
    if len(rows := np.flatnonzero(can_be & has_enough[group])):
        rows = rows[sort_order(group[rows])]
        line = _line(sample, target, rows, Groups(group[rows], rows))
        said[rows] = line.forecasts(line.coefficients(judged_on[rows], _start(line)))
    return said

"""The best mix of two models' forecasts: weight × the model's + (1 − weight) × its rival's."""

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, sort_order
from sitegen.scoring.adjustments import Adjustable
from sitegen.scoring.fits import FEWEST_FOR_ADVICE, Groups, Regression
from sitegen.scoring.sample import Sample


def blends(
    sample: Sample, target: Adjustable, rows: Array, rivals: Array, group: Array, when: Array
) -> pd.DataFrame:
    """The blend for each group of `rows`, indexed by the position of one row of the group.

    `rivals` has the rival's row for each of them, and `group` each one's group. Chances are mixed
    as they stand, and not in log-odds, since that is how `average_of` mixes them.
    """
    order = sort_order(group, when[rows])
    rows, rivals = rows[order], rivals[order]
    groups = Groups(group[order], when[rows])
    own, theirs = sample[target.said][rows], sample[target.said][rivals]
    mix = Regression(groups, theirs, (own - theirs).round(12)[None], sample[target.actual][rows])
    fit = mix.fit(np.zeros((len(groups.sizes), 1)))
    weight, reach = fit.coefficients[:, 0], fit.reach[:, 0]
    later = mix.on_later_rows(fit.coefficients, bounds=(0, 1))
    # A blend is worth making only if the weight is clear of both ends.
    from_nearer_end = np.minimum(fit.coefficients, 1 - fit.coefficients).clip(0)
    p_value = fit._replace(coefficients=from_nearer_end).p_value
    columns = {
        "rival": sample["model"][rivals[groups.starts]],
        "n": groups.sizes,
        "weight": weight.clip(0, 1),
        "weight_low": (weight - reach).clip(0, 1),
        "weight_high": (weight + reach).clip(0, 1),
        "gain": mix.gain(later, own, theirs),
        "p_value": np.where(groups.sizes >= FEWEST_FOR_ADVICE, p_value, np.nan),
        "n_later": groups.sums(~np.isnan(later)).astype(int),
    }
    return pd.DataFrame(columns, index=rows[groups.starts])

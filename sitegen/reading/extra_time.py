"""Matches that went to extra time, whose result depends on which score counts."""

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array
from sitegen.reading import voids
from sitegen.reading.stack import StackedSheets


def with_score_that_counts(
    stack: StackedSheets, results: pd.DataFrame, setting: str | None
) -> pd.DataFrame:
    """Puts in the result at the end of regular time, where `score_after` asks for it.

    Where nothing is set, and it would make a difference, the row is `unsettled_extra_time`. Where
    that result is not stated, it is taken for a draw, and the row is `assumed_level`.
    """
    home, away = stack.pair("regular_home_score", "regular_away_score")
    is_stated, is_played = ~np.isnan(home), results["outcome"].notna().to_numpy()
    margin = np.where(is_stated, home - away, 0)
    regular = pd.DataFrame(
        {
            "home_score": home,
            "away_score": away,
            "actual_margin": margin,
            "outcome": (np.sign(margin) + 1) / 2,
        }
    )
    rule = stack.of_sheet(lambda sheet: sheet.source.score_after or setting or "", str)
    has_two = is_stated | (_is_marked(stack) & is_played)
    differs = has_two & is_played & (regular["outcome"] != results["outcome"])
    counts = (has_two & (rule == "regular-time")) | (is_stated & ~is_played)
    return results.assign(
        **{name: results[name].mask(counts, regular[name]) for name in map(str, regular)},
        unsettled_extra_time=differs & (rule == ""),
        assumed_level=counts & ~is_stated,
    )


def _is_marked(stack: StackedSheets) -> Array:
    said = [stack.satisfies(name, voids.went_to_extra_time) for name in ("status", "score")]
    return np.asarray(np.any([*said, stack.satisfies("extra_time", _says_yes)], axis=0))


def _says_yes(cell: str) -> bool:
    return cell.strip().casefold() in ("true", "t", "yes", "y", "1") or voids.went_to_extra_time(
        cell
    )

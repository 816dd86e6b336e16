"""How each bet ends by its match's result."""

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array
from sitegen.matching.dataset import Dataset
from sitegen.scoring.intervals import wilson
from sitegen.settings.columns import RESULT
from sitegen.targets.lines import OTHER, OVER, UNDER, share_won
from sitegen.targets.sides import AWAY, DRAW, HOME, expects_a_draw

# Draws are common if they are this share of a competition's results, and surely half of it.
# One draw never makes them so.
COMMON = 0.1


def kinds(bets: pd.DataFrame) -> Array:
    """Each bet's kind: winner, spread, total or other."""
    tests = bets["bet"] == OTHER, bets["bet"].isin([OVER, UNDER]), bets["bet_line"].notna()
    return np.select(tests, ["other", "total", "spread"], "winner")


def draw_loses(dataset: Dataset, bets: pd.DataFrame) -> Array:
    """For each match, whether draws are priced, forecast, bet on or common in its competition."""
    matches, forecasts = dataset.matches, dataset.forecasts
    expected = forecasts["match"][expects_a_draw(forecasts)]
    is_an_outcome = pd.Series(matches.index.isin([*expected, *bets["match"][bets["bet"] == DRAW]]))
    is_draw = (matches["outcome"] == 0.5).astype(float).where(matches["outcome"].notna())
    draws = is_draw.groupby(matches["competition"], observed=True)
    share, n = draws.transform("mean").to_numpy(), draws.transform("count").to_numpy()
    are_several = draws.transform("sum").to_numpy() > 1
    is_common = are_several & (share >= COMMON) & (wilson(share, n)[0] > COMMON / 2)
    somewhere = is_an_outcome.groupby(matches["competition"], observed=True).transform("any")
    return np.asarray(somewhere.to_numpy() | is_common)


def by_the_result(bets: pd.DataFrame, matches: pd.DataFrame, loses_on_a_draw: Array) -> Array:
    """The share of each stake that won, as in ENDINGS; or NaN, if the result cannot tell."""
    results = matches[list(RESULT)].assign(draw_loses=loses_on_a_draw).reindex(bets["match"])
    home_score, away_score, margin, outcome = results[list(RESULT)].to_numpy(dtype=float).T
    on, line = bets["bet"].to_numpy(), bets["bet_line"].to_numpy()
    is_on_a_team = np.isin(on, (HOME, AWAY))
    on_a_draw = np.where(results["draw_loses"].eq(True), -1, 0)
    to_win = np.where(outcome == 0.5, on_a_draw, on * (2 * outcome - 1))
    tests, shares = zip(
        (is_on_a_team & ~np.isnan(line), share_won(on * margin, line)),
        (is_on_a_team, to_win),
        ((on == DRAW) & ~np.isnan(outcome), np.where(outcome == 0.5, 1, -1)),
        (on == OVER, share_won(home_score + away_score, -line)),
        (on == UNDER, share_won(-home_score - away_score, line)),
        strict=True,
    )
    return np.asarray(np.select(tests, shares, np.nan))

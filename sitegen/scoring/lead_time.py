"""How a model's skill changes as the match draws near, always on the same matches."""

from dataclasses import dataclass

import numpy as np

from sitegen.arrays import codes, run_starts
from sitegen.scoring.analysis import Analysis
from sitegen.scoring.scores import score
from sitegen.scoring.summary import Summary, summarise

HORIZONS = (0, 1, 2, 3, 5, 7, 14, 21, 28, 42, 56, 90, 180)
FEWEST_MATCHES = 5


@dataclass(frozen=True)
class LeadTime:
    days: list[int]  # farthest first
    summary: Summary  # of the forecast that stood that many days before each match


def lead_time(analysis: Analysis, model: int) -> LeadTime | None:
    forecasts = analysis.dataset.forecasts
    own = forecasts[codes(forecasts["model"]) == model]
    own = own[own["match"].isin(own.loc[own["earlier"], "match"])]
    scores = score(analysis.matches, own, analysis.settings.draws)
    ahead = np.maximum(
        analysis.day[scores.match] - forecasts["made_day"].to_numpy()[scores.forecast], 0
    )
    longest = np.fmax.reduceat(ahead, np.flatnonzero(run_starts(scores.match)))
    enough = max(FEWEST_MATCHES, len(longest) / 2)
    horizons = [days for days in HORIZONS if (longest >= days).sum() >= enough]
    if not horizons:
        return None
    shared = np.isin(scores.match, scores.match[ahead >= horizons[-1]])
    standing = {}
    previous = np.empty(0, dtype=int)
    for days in reversed(horizons):
        rows = np.flatnonzero(shared & (ahead >= days))
        rows = rows[run_starts(scores.match[rows])]  # a match's forecasts come newest first
        if not np.array_equal(rows, previous):
            standing[days] = previous = rows
    if len(standing) < 2:
        return None
    group = np.repeat(np.arange(len(standing)), len(previous))
    chosen = scores.take(np.concatenate(list(standing.values())))
    return LeadTime(list(standing), summarise(chosen, group, len(standing)))

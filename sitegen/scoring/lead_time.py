"""How a model's skill changes as the match draws near, always on the same matches."""

import numpy as np

from sitegen.basics.arrays import run_starts
from sitegen.matching.calendar import as_days
from sitegen.scoring.analysis import Analysis
from sitegen.scoring.sample import Grouping, Sample
from sitegen.scoring.scores import score
from sitegen.scoring.summary import Summary, summarise

HORIZONS = (0, 1, 2, 3, 5, 7, 14, 21, 28, 42, 56, 90, 180)
FEWEST_MATCHES = 5


def lead_time(analysis: Analysis, sample: Sample, model: str) -> Summary | None:
    """A model's metrics by the days before each match at which its forecast stood."""
    if model not in analysis.reforecasts:
        return None
    own = analysis.reforecasts[model]
    if (own := own[own["match"].isin(sample["match"])]).empty:
        return None
    scores = Sample(score(analysis.matches, own, analysis.draw_rules))
    match = scores["match"]
    ahead = np.maximum(as_days(scores["date"]) - as_days(scores["predicted_at"]), 0)
    longest = np.fmax.reduceat(ahead, np.flatnonzero(run_starts(match)))
    enough = max(FEWEST_MATCHES, len(longest) / 2)
    horizons = [days for days in HORIZONS if (longest >= days).sum() >= enough]
    if not horizons:
        return None
    shared = np.isin(match, match[ahead >= horizons[-1]])
    standing = {}
    previous = np.empty(0, dtype=int)
    for days in reversed(horizons):
        rows = np.flatnonzero(shared & (ahead >= days))
        rows = rows[run_starts(match[rows])]  # a match's forecasts come newest first
        if not np.array_equal(rows, previous):
            standing[days] = previous = rows
    if len(standing) < 2:
        return None
    group = np.repeat(np.arange(len(standing)), len(previous))
    return summarise(
        scores.take(np.concatenate(list(standing.values()))), [Grouping(group, list(standing))]
    )

"""A season's upsets and best calls."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sitegen.arrays import ratio, run_starts
from sitegen.scoring.metrics import BRIER
from sitegen.scoring.standings import Standings
from sitegen.scoring.summary import each_match_once, naive_calls

SHOWN = 5


class Upset(NamedTuple):
    match: int
    backing: float  # the models' mean probability or margin for the side that won


class Call(NamedTuple):
    match: int
    model: str
    backing: float
    others: float  # the other models' mean; the naive model's if there are none


@dataclass(frozen=True)
class Highlights:
    by_probability: bool
    has_rivals: bool
    upsets: list[Upset]
    calls: list[Call]


def highlights(standings: Standings) -> Highlights:
    sample, by_probability = standings.sample, BRIER.score in standings.metrics
    # Both kinds of forecast become a lean from even, towards the winner.
    lean, even = (sample["p"] - 0.5, 0.5) if by_probability else (sample["predicted_margin"], 0)
    rows = np.flatnonzero(~np.isnan(lean) & (sample["outcome"] != 0.5) & ~sample["hindsight"])
    matches, winner = sample["match"][rows], 2 * sample["outcome"][rows] - 1
    starts = run_starts(matches)
    backing, match = lean[rows] * winner, np.cumsum(starts) - 1
    count, total = np.bincount(match), np.bincount(match, backing)
    mean = total / count
    upsets = [
        Upset(int(matches[starts][at]), float(mean[at] + even))
        for at in np.argsort(mean, kind="stable")[:SHOWN]
        if mean[at] < 0
    ]
    if has_rivals := bool((count > 1).any()):
        others = ratio(total[match] - backing, count[match] - 1)
    else:
        once, covered = each_match_once(sample)
        naive = naive_calls(once, [], covered)
        of_row = (np.cumsum(sample.match_starts) - 1)[rows]
        others = ((naive.p if by_probability else naive.margin)[of_row] - even) * winner
    gain, models = np.where(backing > 0, backing - others, np.nan), sample.grouping("model")
    calls: dict[int, Call] = {}
    for at in np.argsort(-gain, kind="stable")[: SHOWN * len(models.labels)].tolist():
        if gain[at] > 0 and len(calls) < SHOWN:
            model = models.labels[models.of_row[rows[at]]]
            call = Call(int(matches[at]), model, backing[at] + even, others[at] + even)
            calls.setdefault(call.match, call)
    return Highlights(by_probability, has_rivals, upsets, list(calls.values()))

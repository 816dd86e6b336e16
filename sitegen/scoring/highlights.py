"""A season's upsets and best calls."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sitegen.basics.arrays import Array, or_zero, ratio, run_starts
from sitegen.scoring.losses import BRIER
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
    is_backtest: bool


@dataclass(frozen=True)
class Highlights:
    by_probability: bool
    has_rivals: bool
    upsets: list[Upset]
    calls: list[Call]


def highlights(standings: Standings) -> Highlights:
    sample, by_probability = standings.sample, BRIER.score in standings.metrics
    lean = sample["p"] - 0.5 if by_probability else sample["predicted_margin"]
    rows = np.flatnonzero(~np.isnan(lean) & (sample["outcome"] != 0.5) & ~sample["hindsight"])
    matches, home_won = sample["match"][rows], sample["outcome"][rows] == 1
    draw = or_zero(sample["draw_prob"][rows])

    def for_winner(home: Array, draw: Array) -> Array:
        return np.where(home_won, home, (1 - home - draw).clip(0) if by_probability else 0 - home)

    backing = for_winner(sample["home_prob" if by_probability else "predicted_margin"][rows], draw)
    starts, towards_winner = run_starts(matches), np.where(home_won, lean[rows], -lean[rows])
    match = np.cumsum(starts) - 1
    count, total = np.bincount(match), np.bincount(match, backing)
    mean, were_upsets = total / count, np.bincount(match, towards_winner) < 0
    order = np.argsort(mean, kind="stable")
    upsets = [
        Upset(int(matches[starts][at]), float(mean[at])) for at in order[were_upsets[order]][:SHOWN]
    ]
    if has_rivals := bool((count > 1).any()):
        others = ratio(total[match] - backing, count[match] - 1)
    else:
        once, covered = each_match_once(sample)
        naive, of_row = naive_calls(once, [], covered), (np.cumsum(sample.match_starts) - 1)[rows]
        # Like the model, it gives a draw a chance of its own, or does not.
        drawn = (draw > 0) * (naive.y[~np.isnan(covered["brier"])] == 0.5).sum() / len(once)
        others = for_winner(
            naive.p[of_row] - drawn / 2 if by_probability else naive.margin[of_row], drawn
        )
    gain, models = np.where(towards_winner > 0, backing - others, np.nan), sample.grouping("model")
    calls: dict[int, Call] = {}
    for at in np.argsort(-gain, kind="stable")[: SHOWN * len(models.labels)].tolist():
        if gain[at] > 0 and len(calls) < SHOWN:
            model = models.labels[models.of_row[rows[at]]]
            call = Call(
                int(matches[at]), model, backing[at], others[at], sample["backtest"][rows[at]]
            )
            calls.setdefault(call.match, call)
    return Highlights(by_probability, has_rivals, upsets, list(calls.values()))

"""A season's upsets and best calls."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sitegen.basics.arrays import Array, ratio, run_numbers
from sitegen.scoring.sample import Sample
from sitegen.scoring.standings import Standings
from sitegen.scoring.summary import each_match_once, naive_forecasts
from sitegen.targets.margin import MARGIN
from sitegen.targets.measures import Rows
from sitegen.targets.sides import away_chance, favoured
from sitegen.targets.target import Target
from sitegen.targets.winner import WINNER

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
    """The results that the models least expected, and the forecasts that saw them best."""
    by_probability, whole = WINNER in standings.targets, standings.sample
    target = WINNER if by_probability else MARGIN
    rows = whole.scored_on(target) & (whole["outcome"] != 0.5) & ~whole["hindsight"]
    sample = whole.take(rows)
    match, winner = run_numbers(sample["match"]), favoured(sample["outcome"] - 0.5)
    lean = (sample["p"] - 0.5 if by_probability else sample["predicted_margin"]) * winner
    backing = _for_the_winner(sample, by_probability)
    count, total = np.bincount(match), np.bincount(match, backing)

    mean, were_upsets = total / count, np.bincount(match, lean) < 0
    biggest = [at for at in np.argsort(mean, kind="stable").tolist() if were_upsets[at]][:SHOWN]
    matches = sample["match"][sample.match_starts]
    upsets = [Upset(int(matches[at]), float(mean[at])) for at in biggest]

    if has_rivals := bool((count > 1).any()):
        others = ratio(total[match] - backing, count[match] - 1)
    else:
        others = _for_the_winner(_naive_rival(whole, target), by_probability)[rows]
    gain = np.where(lean > 0, backing - others, np.nan)
    calls: dict[int, Call] = {}
    for at in np.argsort(-gain, kind="stable").tolist():
        if not gain[at] > 0 or len(calls) == SHOWN:
            break
        position, model = int(sample["match"][at]), sample["model"][at]
        call = Call(position, model, backing[at], others[at], sample["backtest"][at])
        calls.setdefault(position, call)
    return Highlights(by_probability, has_rivals, upsets, list(calls.values()))


def _for_the_winner(rows: Rows, by_probability: bool) -> Array:
    """The chance or the margin that each forecast gave the side that won."""
    if by_probability:
        return np.where(rows["outcome"] == 1, rows["home_prob"], away_chance(rows))
    margin: Array = rows["predicted_margin"]
    return np.where(rows["outcome"] == 1, margin, 0 - margin)


def _naive_rival(sample: Sample, target: Target) -> Rows:
    """The naive model's forecast on each row. It gives a draw a chance only where the row does."""
    once, covered = each_match_once(sample)
    naive, match = naive_forecasts(once, target, [], covered), run_numbers(sample["match"])
    draws = (once["outcome"] == 0.5) & ~np.isnan(covered["brier"])
    draw = np.where(sample["draw_prob"] > 0, draws.mean(), 0)
    return sample.saying(
        {
            "home_prob": naive["p"][match] - draw / 2,
            "draw_prob": draw,
            "predicted_margin": naive["predicted_margin"][match],
        }
    )

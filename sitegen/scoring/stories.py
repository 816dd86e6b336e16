"""A season's upsets and best calls, and the teams that each model misjudged."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sitegen.arrays import Array, ratio, run_starts
from sitegen.scoring.intervals import FEWEST_FOR_INTERVAL, student_t
from sitegen.scoring.standings import Standings
from sitegen.scoring.summary import each_match_once

SHOWN = 5


class Upset(NamedTuple):
    match: int
    backing: float  # the models' mean probability or margin for the side that won


class Call(NamedTuple):
    match: int
    model: int
    backing: float
    others: float  # the other models' mean; the naive model's if there are none


@dataclass(frozen=True)
class Stories:
    by_probability: bool
    has_rivals: bool
    upsets: list[Upset]
    calls: list[Call]


def stories(standings: Standings) -> Stories:
    scores = standings.scores
    by_probability = bool(standings.summary["n_prob"].any())
    # Both kinds of forecast become a lean from even, towards the winner.
    lean, even = (scores.p - 0.5, 0.5) if by_probability else (scores.margin, 0)
    once = each_match_once(scores)
    results = (
        once.y[~np.isnan(once.brier)]
        if by_probability
        else once.actual_margin[~np.isnan(once.squared_error)]
    )
    naive = results.mean() - even if len(results) else np.nan
    rows = np.flatnonzero(~np.isnan(lean) & (scores.y != 0.5) & ~scores.hindsight)
    winner, starts = 2 * scores.y[rows] - 1, run_starts(scores.match[rows])
    backing, match = lean[rows] * winner, np.cumsum(starts) - 1
    count, total = np.bincount(match), np.bincount(match, backing)
    mean = total / count
    upsets = [
        Upset(int(scores.match[rows[starts][at]]), float(mean[at] + even))
        for at in np.argsort(mean, kind="stable")[:SHOWN]
        if mean[at] < 0
    ]
    has_rivals = bool((count > 1).any())
    others = ratio(total[match] - backing, count[match] - 1) if has_rivals else naive * winner
    gain = np.where(backing > 0, backing - others, np.nan)
    calls: dict[int, Call] = {}
    for at in np.argsort(-gain, kind="stable")[: SHOWN * standings.size].tolist():
        if gain[at] > 0 and len(calls) < SHOWN:
            call = Call(
                int(scores.match[rows[at]]),
                int(standings.model[rows[at]]),
                backing[at] + even,
                others[at] + even,
            )
            calls.setdefault(call.match, call)
    return Stories(by_probability, has_rivals, upsets, list(calls.values()))


@dataclass(frozen=True)
class TeamBias:
    """Teams × models. Above zero, the model expected more of the team than it got."""

    by_margin: bool
    teams: list[int]
    n: Array
    mean: Array
    half_width: Array  # of the 95% interval; infinite where matches are too few


def team_bias(standings: Standings, home: Array, away: Array) -> TeamBias:
    """`home` and `away` give each match's teams."""
    scores, summary = standings.scores, standings.summary
    by_margin = (summary["n_margin"] > 0).sum() >= max(int((summary["n_prob"] > 0).sum()), 1)
    error = scores.margin - scores.actual_margin if by_margin else scores.p - scores.y
    rows = np.flatnonzero(~np.isnan(error) & (home[scores.match] >= 0))
    match = scores.match[rows]
    teams, team = np.unique(np.concatenate([home[match], away[match]]), return_inverse=True)
    cell = team * standings.size + np.tile(standings.model[rows], 2)
    signed = np.concatenate([error[rows], -error[rows]])
    n, total, squares = (
        np.bincount(cell, signed**power, len(teams) * standings.size).reshape(-1, standings.size)
        for power in range(3)
    )
    mean, degrees = ratio(total, n), np.maximum(n - 1, 1)
    variance = np.maximum(ratio(squares, n) - mean**2, 0)
    return TeamBias(
        bool(by_margin),
        teams.tolist(),
        n.astype(int),
        mean,
        np.where(
            n >= FEWEST_FOR_INTERVAL, student_t(degrees) * np.sqrt(variance / degrees), np.inf
        ),
    )

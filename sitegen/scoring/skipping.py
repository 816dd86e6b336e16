"""Whether a model flatters itself by leaving out the hard matches."""

import math

import numpy as np

from sitegen.basics.arrays import Array, or_zero, ratio, run_numbers, run_starts
from sitegen.scoring.pairs import losses
from sitegen.scoring.sample import Sample
from sitegen.scoring.seats import Seats
from sitegen.targets.measures import Loss

SKIPPING_Z = 3
FEWEST_SKIPPED = 5
TRIFLE = 0.02
_LEAST_VARIANCE = 1e-9


def skips_hard_matches(sample: Sample, seats: Seats, loss: Loss) -> Array:
    """By contest and seat: whether a model's rivals did far worse on the matches that it left out.

    Matches are compared only within seasons that the model entered.
    """
    values = losses(sample, loss)
    rows = ~np.isnan(values) & ~sample["hindsight"]
    if not rows.any():
        return np.zeros(seats.shape, dtype=bool)
    seats = seats.take(rows)
    season = run_numbers(seats.contest, sample["season_number"][rows])
    entered, skipped = _rivals_losses(values[rows], seats, season)

    def over_seasons(figures: Array) -> Array:
        totals = np.zeros(seats.shape)
        np.add.at(totals, seats.contest[run_starts(season)], figures)
        return totals

    usable = (entered[0] > 0) & (skipped[0] > 0.5)
    kept, left = entered[0] * usable, skipped[0] * usable
    n = np.maximum(kept + left, 2)
    mean, mean_square, mean_cube = (entered[1:] + skipped[1:]) / n
    # The moments of the skipped matches' total loss, had they been chosen at random.
    excess = over_seasons(skipped[1] * usable - left * mean)
    variance = over_seasons((mean_square - mean**2) * kept * left / (n - 1)).clip(_LEAST_VARIANCE)
    skew = mean_cube - 3 * mean * mean_square + 2 * mean**3
    third_moment = over_seasons(skew * kept * left * (kept - left) / n**2)
    # Losses are skewed, so a few skipped matches pass 3 too easily (Cornish and Fisher, 1938).
    allowance = third_moment.clip(0) / variance**1.5 * (SKIPPING_Z**2 - 1) / 6
    is_beyond_luck = excess / np.sqrt(variance) - allowance > SKIPPING_Z
    # A few walkovers with no team sheets can pass that test, and yet flatter nobody.
    matches, total_loss = map(over_seasons, (entered[:2] + skipped[:2]) * (entered[0] > 0))
    left_out = over_seasons(left)
    matters = (left_out > TRIFLE * matches) | (excess > TRIFLE * total_loss)
    return np.asarray(is_beyond_luck & matters & (left_out >= FEWEST_SKIPPED))


def _rivals_losses(own: Array, seats: Seats, season: Array) -> tuple[Array, Array]:
    """Sums of the rivals' mean loss, over the matches that each model entered and that it skipped.

    Each is by power of that loss, from 0 to 3; then by season; then by seat.
    """
    match = run_numbers(seats.contest, seats.match)
    count, total = np.bincount(match), np.bincount(match, own)
    rivals = or_zero(ratio(total[match] - own, count[match] - 1))
    cell, shape = season * seats.shape[1] + seats.seat, (season[-1] + 1, seats.shape[1])

    def by_seat(values: Array) -> Array:
        return np.bincount(cell, values, math.prod(shape)).reshape(shape)

    entered, skipped = [], []
    of_rivals, of_match = count[match] > 1, np.ones(len(count))
    for _ in range(4):
        entered.append(by_seat(of_rivals))
        of_season = np.bincount(season[run_starts(match)], of_match)
        skipped.append(of_season[:, None] - by_seat(of_match[match]))
        of_rivals, of_match = of_rivals * rivals, of_match * total / count
    return np.array(entered), np.array(skipped)

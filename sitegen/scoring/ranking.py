"""A fair order for models that forecast different matches, and who is left out of it."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np

from sitegen.basics.arrays import Array, or_zero, ratio, run_starts
from sitegen.matching.calendar import as_days
from sitegen.scoring.intervals import FEWEST_FOR_VERDICT
from sitegen.scoring.losses import Loss
from sitegen.scoring.pairs import Pairs, losses
from sitegen.scoring.sample import Sample

SKIPPING_Z = 3
FEWEST_SKIPPED = 5
TRIFLE = 0.02
_PERFECT = 1e-9  # stands in for a mean loss of 0, which has no logarithm
_YEAR = 366
_TIE = 1e-9


class Unranked(Enum):
    """Why a model is shown apart: a tag, and the reason in full."""

    HINDSIGHT = "hindsight", "uses what was known only after the match"
    CERTAIN = "infinite log loss", "was certain and wrong, so its log loss is infinite"
    FEW = "few matches", "has too few matches here to be ranked"
    SKIPPED = "skipped hard matches", "left out matches on which its rivals scored far worse"
    BACKTEST = "backtest", "made most of its forecasts afterwards, as a backtest"
    ISOLATED = "no shared matches", "shares no match with the ranked models"
    SILENT = "other outputs", "does not make the kind of forecast that this ranking uses"

    def __init__(self, tag: str, reason: str) -> None:
        self.tag, self.reason = tag, reason


@dataclass(frozen=True)
class Ranking:
    loss: Loss
    order: list[str]
    place: dict[str, int]  # from 1; equal models share one
    unranked: dict[str, Unranked]


class Traits(NamedTuple):
    """Which of the models each is true of."""

    hindsight: list[bool]
    backtest: list[bool]  # mostly
    skipped: list[bool]
    newly_live: list[bool]  # with enough live forecasts to have had its backtests set aside


def own_ranking(model: str, rankings: list[Ranking]) -> Ranking:
    """The first that is on the kind of forecast that it makes."""
    return next((r for r in rankings if r.unranked.get(model) is not Unranked.SILENT), rankings[0])


def fewest_to_rank(most: int) -> int:
    """A tenth of the fullest model's matches, from 25 to 100, but never more than half of them."""
    return min(math.ceil(most / 2), min(max(math.ceil(most / 10), 25), 100))


def fit_strengths(n: Array, loss: Array) -> Array:
    """Least squares on the pairwise log ratios of mean loss, weighted by shared matches."""
    logs = np.log(or_zero(loss) + _PERFECT)
    laplacian = np.diag(n.sum(axis=1)) - n
    # Adding ones pins the mean strength at 0, which differences alone leave free.
    return np.linalg.solve(laplacian + 1.0, (n * (logs - logs.T)).sum(axis=1))


def skips_hard_matches(sample: Sample, loss: Loss) -> Array:
    """Whether each model's rivals did far worse on the matches that it left out.

    Matches are compared only within seasons that the model entered.
    """
    values, models = losses(sample, loss), sample.grouping("model")
    model, size = models.of_row, len(models.labels)
    rows = np.flatnonzero(~np.isnan(values) & ~sample["hindsight"])
    own, starts = values[rows], run_starts(sample["match"][rows])
    match = np.cumsum(starts) - 1
    season = np.cumsum(run_starts(sample["season_number"][rows])) - 1
    count, total = np.bincount(match), np.bincount(match, own)
    if not len(rows) or count.min() == size:
        return np.zeros(size, dtype=bool)
    mean, cell = total / count, season * size + model[rows]
    rivalled = count[match] > 1
    rivals = or_zero(ratio(total[match] - own, count[match] - 1))

    season_of_match = season[starts]

    def by_model(weights: Array | None) -> Array:
        return np.bincount(cell, weights, (season[-1] + 1) * size).reshape(-1, size)

    def totals(power: int) -> tuple[Array, Array]:
        """Of the rivals' loss to that power, on the matches that it entered and that it skipped."""
        of_match = mean**power
        whole = np.bincount(season_of_match, of_match)[:, None]
        return by_model(rivalled * rivals**power), whole - by_model(of_match[match])

    entered, skipped = zip(*map(totals, range(3)), strict=True)
    usable = (entered[0] > 0) & (skipped[0] > 0.5)
    kept, left = entered[0] * usable, skipped[0] * usable
    n = np.maximum(kept + left, 2)
    first, second = ((a + b) / n for a, b in zip(entered[1:], skipped[1:], strict=True))
    # The moments of the skipped matches' total loss, had they been chosen at random.
    excess = (skipped[1] * usable - left * first).sum(axis=0)
    variance = ((second - first**2) * kept * left / (n - 1)).sum(axis=0).clip(_PERFECT)
    if (excess <= SKIPPING_Z * np.sqrt(variance)).all():
        return np.zeros(size, dtype=bool)
    third = np.add(*totals(3)) / n
    lopsided = (
        (third - 3 * first * second + 2 * first**3) * kept * left * (kept - left) / n**2
    ).sum(axis=0)
    # Losses are skewed, so a few skipped matches pass 3 too easily (Cornish and Fisher, 1938).
    z = (
        excess / np.sqrt(variance)
        - np.maximum(lopsided, 0) / variance**1.5 * (SKIPPING_Z**2 - 1) / 6
    )
    # A few walkovers with no team sheets can pass that test, and yet flatter nobody.
    matches, lost = (((entered[k] + skipped[k]) * (entered[0] > 0)).sum(axis=0) for k in (0, 1))
    matters = (left.sum(axis=0) > TRIFLE * matches) | (excess > TRIFLE * lost)
    return np.asarray(matters & (left.sum(axis=0) >= FEWEST_SKIPPED) & (z > SKIPPING_Z))


def rank(loss: Loss, pairs: Pairs, n: Array, score: Array, traits: Traits) -> Ranking:
    """`n` counts each model's matches, and `score` is its figure on them."""
    hindsight, backtest, skipped, newly_live = traits
    unranked: dict[str, Unranked] = {}
    counts, left = n.tolist(), [*range(len(n))]

    def set_apart(reason: Unranked, among: Sequence[bool]) -> None:
        if any(among):
            unranked.update((pairs.models[at], reason) for at in left if among[at])
            left[:] = [at for at in left if not among[at]]

    set_apart(Unranked.HINDSIGHT, hindsight)
    set_apart(Unranked.CERTAIN, [*map(math.isinf, score.tolist())])
    set_apart(Unranked.SILENT, [not count for count in counts])
    # Before the count, or a long backtest would make every live model's matches seem few.
    if not all(backtest[at] for at in left):
        set_apart(Unranked.BACKTEST, backtest)
    fewest = fewest_to_rank(max((counts[at] for at in left), default=0))
    set_apart(
        Unranked.FEW, [c < fewest and not new for c, new in zip(counts, newly_live, strict=True)]
    )
    set_apart(Unranked.SKIPPED, skipped)
    if np.count_nonzero(pairs.n) < len(n) * (len(n) - 1):
        among = np.isin(np.arange(len(n)), left)
        set_apart(Unranked.ISOLATED, (~_largest_linked_set(pairs.n > 0, n, among)).tolist())
    if not left:
        return Ranking(loss, [], {}, unranked)
    shared, mean_loss = (one.take(left, 0).take(left, 1) for one in (pairs.n, pairs.mean_loss))
    strength = fit_strengths(shared, mean_loss).tolist()
    in_order = sorted(strength)
    place = {
        pairs.models[at]: 1 + bisect_left(in_order, own - _TIE)
        for at, own in zip(left, strength, strict=True)
    }
    return Ranking(loss, sorted(place, key=place.__getitem__), place, unranked)


def _largest_linked_set(shares: Array, n: Array, among: Array) -> Array:
    """The models, linked by shared matches, that have the most forecasts between them."""
    reach = (shares | np.eye(len(n), dtype=bool)) & among & among[:, None]
    while ((further := reach @ reach.astype(float) > 0) != reach).any():
        reach = further
    return np.asarray(reach[np.argmax(reach @ n)])


def retired(sample: Sample) -> set[str]:
    """Models with no forecast in the sample's last year, or in a latest season of theirs.

    A season counts as a competition's latest once it is well under way.
    """
    models, season, day = sample.grouping("model"), sample["season_number"], as_days(sample["date"])
    matches = np.bincount(season[sample.match_starts])
    competition = sample.grouping("competition").of_row
    latest = np.zeros(competition.max() + 1, dtype=int)
    np.maximum.at(latest, competition, np.where(matches[season] >= FEWEST_FOR_VERDICT, season, 0))
    is_current = (season >= latest[competition]) & ~(day < np.fmax.reduce(day) - _YEAR)
    return set(models.labels) - {models.labels[at] for at in np.unique(models.of_row[is_current])}

"""A fair order for models that forecast different matches, and who is left out of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np

from sitegen.basics.arrays import Array, or_zero
from sitegen.matching.calendar import as_days
from sitegen.scoring.intervals import FEWEST_FOR_VERDICT
from sitegen.scoring.pairs import Comparisons
from sitegen.scoring.sample import Sample
from sitegen.targets.lookups import TARGET_OF
from sitegen.targets.measures import Loss
from sitegen.targets.three_way import THREE_WAY
from sitegen.targets.winner import WINNER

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
    ISOLATED = "nothing to compare", "has no forecast to compare with a ranked model's of its match"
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
    """Which of the models each is true of, by contest and seat."""

    hindsight: Array
    backtest: Array  # mostly
    skipped: Array
    newly_live: Array  # with enough live forecasts to have had its backtests set aside


class Rankings(NamedTuple):
    """The ranking of every contest on one loss. Arrays are by contest and seat."""

    loss: Loss
    is_ranked: Array
    place: Array
    reason: Array  # why the model is Unranked, or None

    def of(self, contest: int, models: Sequence[str]) -> Ranking:
        """One contest's, whose `models` are in the order of their seats."""
        seated = [*zip(models, self.place[contest].tolist(), self.reason[contest], strict=False)]
        place = {model: own for model, own, reason in seated if reason is None}
        unranked = {model: why for why in Unranked for model, _, reason in seated if reason is why}
        return Ranking(self.loss, sorted(place, key=place.__getitem__), place, unranked)


def own_ranking(model: str, rankings: Sequence[Ranking]) -> Ranking:
    """The first ranking that is on the kind of forecast that the model makes."""
    return next((r for r in rankings if r.unranked.get(model) is not Unranked.SILENT), rankings[0])


def without_repeats(rankings: list[Ranking]) -> list[Ranking]:
    """Leaves out a second ranking on the chances of winning, unless it ranks some further model."""
    on_chances = [one for one in rankings if TARGET_OF[one.loss] in (WINNER, THREE_WAY)]
    repeats = [one for one in on_chances[1:] if one.place.keys() <= on_chances[0].place.keys()]
    return [one for one in rankings if one not in repeats]


def fewest_to_rank(most: Array) -> Array:
    """A tenth of the fullest model's matches, from 25 to 100, but never more than half of them."""
    return np.asarray(np.minimum(np.ceil(most / 2), np.ceil(most / 10).clip(25, 100)))


def fit_strengths(n: Array, loss: Array, among: Array) -> Array:
    """Least squares on the pairwise log ratios of mean loss, weighted by shared matches.

    Only the models `among` those ranked are fitted. Lower is stronger.
    """
    both = among[:, :, None] & among[:, None, :]
    n, logs = n * both, np.log(or_zero(loss) + _PERFECT)
    diagonal = np.where(among, n.sum(axis=-1), 1)[..., None] * np.eye(among.shape[1])
    # Adding ones pins the mean strength at 0, which differences alone leave free.
    gaps = (n * (logs - logs.mT)).sum(axis=-1, keepdims=True)
    return np.linalg.solve(diagonal - n + both, gaps)[..., 0]


def rank(loss: Loss, pairs: Comparisons, n: Array, score: Array, traits: Traits) -> Rankings:
    """Ranks every contest. `n` counts each model's matches, and `score` is its figure on them."""
    reason, is_ranked = np.full(n.shape, None), np.ones(n.shape, dtype=bool)

    def set_apart(why: Unranked, those: Array) -> None:
        reason[is_ranked & those] = why
        is_ranked[those] = False

    set_apart(Unranked.HINDSIGHT, traits.hindsight)
    set_apart(Unranked.CERTAIN, np.isinf(score))
    set_apart(Unranked.SILENT, n == 0)
    # Before the count, or a long backtest would make every live model's matches seem few.
    has_live_model = (is_ranked & ~traits.backtest).any(axis=1, keepdims=True)
    set_apart(Unranked.BACKTEST, traits.backtest & has_live_model)
    fewest = fewest_to_rank((n * is_ranked).max(axis=1, keepdims=True))
    set_apart(Unranked.FEW, (n < fewest) & ~traits.newly_live)
    set_apart(Unranked.SKIPPED, traits.skipped)
    set_apart(Unranked.ISOLATED, ~_largest_linked_set(pairs.n > 0, n, is_ranked))
    strength = _shared_by_equals(
        fit_strengths(pairs.n, pairs.mean_loss, is_ranked), pairs, is_ranked
    )
    is_behind = (strength[:, :, None] - _TIE > strength[:, None, :]) & is_ranked[:, None, :]
    return Rankings(loss, is_ranked, 1 + is_behind.sum(axis=-1), reason)


def _shared_by_equals(strength: Array, pairs: Comparisons, among: Array) -> Array:
    """Gives models with the same score on the same matches their mean strength.

    A rival that forecast only some of those matches would otherwise part them.
    """
    same_matches = (pairs.n == pairs.made[:, :, None]) & (pairs.n == pairs.made[:, None, :])
    same_score = np.isclose(pairs.mean_loss, pairs.mean_loss.mT, rtol=_TIE, atol=0)
    equals = (same_matches & same_score & among[:, None, :]) | np.eye(among.shape[1], dtype=bool)
    return np.asarray(np.matvec(equals, strength) / equals.sum(axis=-1))


def _largest_linked_set(shares: Array, n: Array, among: Array) -> Array:
    """The models, linked by shared matches, that have the most forecasts between them."""
    reach = (shares | np.eye(n.shape[1], dtype=bool)) & among[:, :, None] & among[:, None, :]
    while ((further := reach @ reach.astype(float) > 0) != reach).any():
        reach = further
    forecasts = (reach * n[:, None, :]).sum(axis=-1)
    return np.asarray(reach[np.arange(len(n)), forecasts.argmax(axis=1)])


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

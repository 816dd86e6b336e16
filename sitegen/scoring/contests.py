"""Summaries, comparisons and rankings for many samples in one pass. `Standings` looks them up."""

from collections.abc import Collection, Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from sitegen.basics.arrays import Array, where
from sitegen.scoring.chances import chance_best
from sitegen.scoring.intervals import FEWEST_FOR_VERDICT
from sitegen.scoring.pairs import Comparisons, forms, losses
from sitegen.scoring.ranking import Rankings, Traits, rank
from sitegen.scoring.sample import Grouping, Sample
from sitegen.scoring.scores import MARK_COLUMNS
from sitegen.scoring.seats import Seats
from sitegen.scoring.skipping import skips_hard_matches
from sitegen.scoring.summary import Scored, Summary, naive_scores, summarise
from sitegen.targets.measures import Loss, Metric
from sitegen.targets.pick import PICK
from sitegen.targets.target import Target

_PAIRS_IN_A_PASS = 50_000  # the memory that a pass takes grows with the square of its models


class Rules(NamedTuple):
    """How a contest is decided."""

    rank_by: str | None = None
    # The models that stand on their live forecasts alone. None means those that have enough.
    live_models: Collection[str] | None = None
    target: Target | None = None  # for the standings on one that is not about the winner


def models_with_enough_live(sample: Sample) -> set[str]:
    models = sample.grouping("model")
    counts = np.bincount(models.of_row[~sample["backtest"]], minlength=len(models.labels))
    return {models.labels[at] for at in where(counts >= FEWEST_FOR_VERDICT)}


def in_passes(samples: Sequence[Sample]) -> list[range]:
    """The positions of the samples that go together: all of them, unless the models are a crowd."""
    passes, start, widest = [], 0, 0
    for at, sample in enumerate(samples):
        width = len(sample.grouping("model").labels)
        if at > start and (at + 1 - start) * max(widest, width) ** 2 > _PAIRS_IN_A_PASS:
            passes.append(range(start, at))
            start, widest = at, 0
        widest = max(widest, width)
    return [*passes, range(start, len(samples))] if samples else []


class Contests:
    """A contest for each of the samples. Arrays are by contest, and then by a model's seat in it.

    Backtests are set aside for a model that has enough live forecasts. Each figure is worked out
    for every contest when it is first needed.
    """

    def __init__(
        self, wholes: Sequence[Sample], rules: Rules, set_aside: Sequence[Array] | None = None
    ) -> None:
        self.wholes, self.rules = wholes, rules
        self.set_aside = set_aside or [self._backtests_of_live_models(whole) for whole in wholes]
        self.samples = [
            whole.take(~aside) if aside.any() else whole
            for whole, aside in zip(wholes, self.set_aside, strict=True)
        ]
        models = [sample.grouping("model") for sample in self.samples]
        self.models = [list[str](one.labels) for one in models]
        self._rows = Sample.joined(self.samples)
        self._seats = Seats(
            contest=np.arange(len(wholes)).repeat([len(one) for one in self.samples]),
            match=self._rows["match"],
            seat=np.concatenate([one.of_row for one in models]),
            shape=(len(wholes), max(1, *map(len, self.models))),
        )
        contests, self.width = self._seats.shape
        self._by = [
            Grouping(self._seats.contest, range(contests)),
            Grouping(self._seats.seat, range(self.width)),
        ]
        self.comparisons = cache(partial(Comparisons, self._rows, self._seats))
        # A cached method would refer back to its object, which a build would then never free.
        self._by_target: dict[Target, Contests] = {}
        self._ranked: dict[Loss, Rankings] = {}
        self._chances: dict[Loss, Array] = {}

    def on(self, target: Target) -> Contests:
        if target not in self._by_target:
            self._by_target[target] = self._on(target)
        return self._by_target[target]

    def rankings(self, loss: Loss) -> Rankings:
        if loss not in self._ranked:
            self._ranked[loss] = self._rankings(loss)
        return self._ranked[loss]

    def chances_best(self, loss: Loss) -> Array:
        if loss not in self._chances:
            self._chances[loss] = self._chances_best(loss)
        return self._chances[loss]

    def _on(self, target: Target) -> Contests:
        """The same contests on one target alone."""
        rows = [whole.scored_on(target) for whole in self.wholes]
        return Contests(
            [whole.take(own) for whole, own in zip(self.wholes, rows, strict=True)],
            self.rules._replace(target=target),
            [aside[own] for aside, own in zip(self.set_aside, rows, strict=True)],
        )

    def _backtests_of_live_models(self, whole: Sample) -> Array:
        if not whole["backtest"].any():
            return whole["backtest"]
        live, models = self.rules.live_models, whole.grouping("model")
        live = models_with_enough_live(whole) if live is None else live
        is_live = np.array([model in live for model in models.labels])
        return np.asarray(whole["backtest"] & is_live[models.of_row])

    @cached_property
    def _naive(self) -> Scored:
        return naive_scores(self._rows, self._by)

    def naive(self, contest: int) -> Scored:
        """On each of a contest's rows, the scores of the naive model of that row's model."""
        rows = slice(*self._seats.contest.searchsorted([contest, contest + 1]))
        return {column: scores[rows] for column, scores in self._naive.items()}

    @cached_property
    def summary(self) -> Summary:
        return summarise(self._rows, self._by, self._naive, intervals=True)

    @cached_property
    def marks(self) -> dict[str, Array]:
        """How many of each model's rows have each mark."""
        return {name: self._seats.tally(self._rows[name]) for name in MARK_COLUMNS}

    def _counts(self, metric: Metric) -> Array:
        return self.summary.arrays[metric].n.reshape(self._seats.shape)

    @cached_property
    def usual_losses(self) -> dict[Loss, Array]:
        """For each loss, the contests that it ranks by default: those that have nothing better."""
        targets = [one for one in self._rows.targets if one.losses and one is not PICK]
        on_figures = [one for one in targets if one.is_about_the_winner]
        best_first: list[list[Target]] = [on_figures, [PICK]]
        best_first += [[one] for one in targets if not one.is_about_the_winner]
        best_first = [[self.rules.target]] if self.rules.target else best_first
        found, is_open = {}, np.ones(len(self.samples), dtype=bool)
        for equals in best_first:
            for loss in (target.losses[0] for target in equals):
                found[loss] = is_open & self._counts(loss.score).any(axis=1)
            is_open = ~np.any([*found.values()], axis=0)
        return found

    @cached_property
    def _traits(self) -> Traits:
        skipped = np.zeros(self._seats.shape, dtype=bool)
        for loss, contests in self.usual_losses.items():
            if contests.any():
                skipped |= skips_hard_matches(self._rows, self._seats, loss) & contests[:, None]
        newly_live = np.zeros(self._seats.shape, dtype=bool)
        for at in where([aside.any() for aside in self.set_aside]):
            had_backtests = self.wholes[at]["model"][self.set_aside[at]]
            newly_live[at, : len(self.models[at])] = np.isin(self.models[at], [*{*had_backtests}])
        sizes = np.reshape(self.summary.sizes, self._seats.shape)
        return Traits(
            hindsight=self.marks["hindsight"] > 0,
            backtest=self.marks["backtest"] > sizes / 2,
            skipped=skipped,
            newly_live=newly_live,
        )

    def _rankings(self, loss: Loss) -> Rankings:
        score = self.summary.arrays[loss.score].value.reshape(self._seats.shape)
        return rank(loss, self.comparisons(loss), self._counts(loss.score), score, self._traits)

    def _chances_best(self, loss: Loss) -> Array:
        """Each ranked model's chance of being the best, where three or more are ranked."""
        seats, is_ranked = self._seats, self.rankings(loss).is_ranked
        values, (first, second) = losses(self._rows, loss), forms(self._rows, loss, seats.contest)
        sizes, found = is_ranked.sum(axis=1), np.full(seats.shape, np.nan)
        for size in {size for size in sizes.tolist() if size > 2}:
            those = is_ranked & (sizes == size)[:, None]
            rows = those[seats.contest, seats.seat] & ~np.isnan(values)
            own = seats.take(rows).renumbered(those)
            found[those] = chance_best(own, values[rows], first[:, rows], second[:, rows]).ravel()
        return found

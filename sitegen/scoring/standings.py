"""How the models stand on one sample of matches. Each part is worked out when first needed."""

from collections.abc import Collection, Container, Iterable
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

import numpy as np

from sitegen.basics.arrays import Array, run_starts
from sitegen.scoring import pairs as pairwise
from sitegen.scoring.chances import PROVED, chance_best, within_limits
from sitegen.scoring.groups import Division, divided
from sitegen.scoring.intervals import FEWEST_FOR_VERDICT
from sitegen.scoring.losses import BRIER, LOSSES, MISSES, SQUARED_ERROR, Loss
from sitegen.scoring.metrics import METRICS, Metric
from sitegen.scoring.pairs import Pair, Pairs
from sitegen.scoring.ranking import Ranking, Traits, rank, retired, skips_hard_matches
from sitegen.scoring.sample import Grouping, Sample
from sitegen.scoring.summary import (
    Scored,
    Summary,
    each_match_once,
    naive_calls,
    naive_scores,
    summarise,
)

SMALL_SAMPLE = 30


class Marks(NamedTuple):
    """How many of a model's rows have each mark."""

    hindsight: int
    backtest: int
    prob_derived: int
    margin_derived: int
    recorded: int


class AgainstBenchmark(NamedTuple):
    n_prob: int
    brier_skill: float
    n_margin: int
    rmse_skill: float
    n_won: int
    n_lost: int
    n_pushed: int


def models_with_enough_live(sample: Sample) -> set[str]:
    models = sample.grouping("model")
    counts = np.bincount(models.of_row[~sample["backtest"]], minlength=len(models.labels))
    return {
        model for model, n in zip(models.labels, counts, strict=True) if n >= FEWEST_FOR_VERDICT
    }


class Standings:
    """A model that has enough live forecasts stands on those alone.

    Give the `live_models` to say which those are, as for one group of a larger sample.
    """

    def __init__(
        self, sample: Sample, rank_by: str | None = None, live_models: Collection[str] | None = None
    ) -> None:
        self.whole, self._rank_by = sample, rank_by
        self.live_models = models_with_enough_live(sample) if live_models is None else live_models
        models = sample.grouping("model")
        is_live = np.array([model in self.live_models for model in models.labels], dtype=bool)
        self.set_aside = sample["backtest"] & is_live[models.of_row]
        self.sample = sample.take(~self.set_aside) if self.set_aside.any() else sample
        self.models: list[str] = list(self.sample.grouping("model").labels)
        self.matches = int(self.sample.match_starts.sum())
        self._pairs: dict[Loss, Pairs] = {}
        self._divided: dict[Division, Summary] = {}
        self._chances: dict[Loss, dict[str, float]] = {}

    def within(self, rows: Array) -> Standings:
        return Standings(self.sample.take(rows), self._rank_by)

    @cached_property
    def backtests(self) -> Standings | None:
        """Those that were set aside."""
        return Standings(self.whole.take(self.set_aside)) if self.set_aside.any() else None

    @property
    def with_backtests(self) -> Standings:
        return self._on_the_whole if self.backtests else self

    @cached_property
    def _on_the_whole(self) -> Standings:
        return Standings(self.whole, self._rank_by, live_models=())

    @cached_property
    def naive(self) -> Scored:
        """On each row, the scores of the naive model of that row's model's whole sample."""
        return naive_scores(self.sample, ["model"])

    @cached_property
    def summary(self) -> Summary:
        """By model."""
        return summarise(self.sample, ["model"], self.naive, intervals=True)

    @cached_property
    def marks(self) -> dict[str, Marks]:
        model = self.sample.grouping("model").of_row
        counts = (
            np.bincount(model[self.sample[mark]], minlength=len(self.models)).tolist()
            for mark in Marks._fields
        )
        return dict(zip(self.models, map(Marks, *counts, strict=True), strict=True))

    def is_mostly_backtested(self, model: str) -> bool:
        return self.marks[model].backtest > self.summary[model].n / 2

    @cached_property
    def metrics(self) -> list[Metric]:
        """Those that some model has."""
        return [m for m in METRICS.values() if self.summary.arrays(m)[1].any()]

    def summary_by(
        self,
        by: str | Grouping,
        own_naive: bool = False,
        intervals: bool = False,
        running: bool = False,
        metrics: Collection[Metric] = METRICS.values(),
    ) -> Summary:
        """By group and model: against the whole sample's naive model, unless each has its own."""
        naive = None if own_naive else self.naive
        return summarise(self.sample, [by, "model"], naive, intervals, running, metrics=metrics)

    @cached_property
    def _each_match_once(self) -> tuple[Sample, Scored, Scored]:
        once, covered = each_match_once(self.sample)
        return once, covered, naive_scores(once, [], covered)

    def naive_by(
        self,
        by: str | Grouping,
        own_naive: bool = False,
        running: bool = False,
        metrics: Collection[Metric] = METRICS.values(),
    ) -> Summary:
        """The naive model alone, on every match that any model forecast."""
        (once, covered, naive), grouping = self._each_match_once, self.sample.grouping(by)
        each = Grouping(grouping.of_row[self.sample.match_starts], grouping.labels)
        usual = None if own_naive else naive
        return summarise(once, [each], usual, False, running, covered, metrics)

    def by_division(self, division: Division) -> Summary:
        """By group and model, with intervals. Each group of matches has its own naive model."""
        if division not in self._divided:
            sample, by = divided(self.sample, [division])
            self._divided[division] = summarise(sample, [*by, "model"], intervals=True)
        return self._divided[division]

    def pairs(self, loss: Loss) -> Pairs:
        if loss not in self._pairs:
            self._pairs[loss] = Pairs(self.sample, loss)
        return self._pairs[loss]

    @cached_property
    def common_naive(self) -> Scored:
        """On each row, the scores of the one naive model of all the matches."""
        match = np.cumsum(self.sample.match_starts) - 1
        return {name: scores[match] for name, scores in self._each_match_once[2].items()}

    def on_same_matches(self, metric: Metric, models: Iterable[str]) -> bool:
        """Whether those of the models that have the metric all have it for the same matches."""
        counts = {model: self.summary[model].of(metric).n for model in models}
        if len(sizes := set(counts.values()) - {0}) != 1:
            return not sizes
        rows = self._rows_by(counts) & ~np.isnan(self.sample[metric.column])
        return int(run_starts(self.sample["match"][rows]).sum()) in sizes

    def _among(self, models: Container[str]) -> Array:
        return np.array([model in models for model in self.models])

    def _rows_by(self, models: Container[str]) -> Array:
        return np.asarray(self._among(models)[self.sample.grouping("model").of_row])

    @cached_property
    def _usual_losses(self) -> list[Loss]:
        return [loss for loss in (BRIER, SQUARED_ERROR) if loss.score in self.metrics] or [MISSES]

    @cached_property
    def _traits(self) -> Traits:
        skipped = np.any([skips_hard_matches(self.sample, one) for one in self._usual_losses], 0)
        return Traits(
            hindsight=[self.marks[model].hindsight > 0 for model in self.models],
            backtest=[*map(self.is_mostly_backtested, self.models)],
            skipped=skipped.tolist(),
            newly_live=self._among(self.backtests.models if self.backtests else ()).tolist(),
        )

    def ranking_on(self, loss: Loss) -> Ranking:
        score, n, *_ = self.summary.arrays(loss.score)
        return rank(loss, self.pairs(loss), n, score, self._traits)

    @cached_property
    def rankings(self) -> list[Ranking]:
        """The first decides the leader: that of `rank_by`, or else the one that ranks the most."""
        losses = self._usual_losses.copy()
        if not all(any(self.summary[m].of(loss.score).n for loss in losses) for m in self.models):
            losses += [MISSES] * (MISSES not in losses)  # for those that give picks alone
        rankings = sorted(
            map(self.ranking_on, losses), key=lambda r: (r.loss is MISSES, -len(r.order))
        )
        if self._rank_by and (chosen := self.ranking_on(LOSSES[self._rank_by])).order:
            return [chosen, *(r for r in rankings if r.loss.score.count != chosen.loss.score.count)]
        return rankings

    @property
    def ranking(self) -> Ranking:
        return self.rankings[0]

    def first_on(self, loss: Loss) -> list[str]:
        """The winner on any measure, or those level; none, if there is no contest."""
        ranking = next((r for r in self.rankings if r.loss is loss), None) or self.ranking_on(loss)
        return [m for m in ranking.order if ranking.place[m] == 1] if len(ranking.order) > 1 else []

    def chances(self, ranking: Ranking) -> dict[str, float]:
        """Each ranked model's chance of being the best of them; none, if there is no contest."""
        loss, models = ranking.loss, [m for m in self.models if m in ranking.place]
        if len(models) < 3:
            pairs = permutations(models, 2)
            return {one: self.pairs(loss).of(one, other).chance_better for one, other in pairs}
        if loss not in self._chances:
            values = pairwise.losses(self.sample, loss)
            rows = self._rows_by(ranking.place) & ~np.isnan(values)
            ranked, (first, second) = self._among(ranking.place), loss.said(self.sample.calls)
            model = (np.cumsum(ranked) - 1)[self.sample.grouping("model").of_row[rows]]
            found = chance_best(
                self.sample["match"][rows], model, values[rows], (first[rows], second[rows])
            )
            better = self.pairs(loss).field("chance_better")[ranked][:, ranked]
            found = within_limits(found, np.fmin.reduce(better, axis=1))
            if found[at := found.argmax()] < PROVED and self.beats_all(loss, models[at], models):
                found *= (1 - PROVED) / (1 - found[at])
                found[at] = PROVED
            self._chances[loss] = dict(zip(models, found.tolist(), strict=True))
        return self._chances[loss]

    @cached_property
    def order(self) -> list[str]:
        """Ranked models, then the others by their own score."""
        metric = self.ranking.loss.headline

        def worst_last(model: str) -> tuple[float, int]:
            value = self.summary[model].of(metric).value
            return np.inf if np.isnan(value) else metric.badness(value), self.models.index(model)

        return self.ranking.order + sorted(self.ranking.unranked, key=worst_last)

    @cached_property
    def retired(self) -> set[str]:
        is_one_season = self.sample["season_number"][0] == self.sample["season_number"][-1]
        return set() if is_one_season else retired(self.sample)

    def beats_all(self, loss: Loss, model: str, rivals: Iterable[str]) -> bool:
        pairs = self.pairs(loss)
        return all(one == model or pairs.of(model, one).verdict == "better" for one in rivals)

    def against_naive(self, model: str, loss: Loss) -> Pair:
        """The naive model as a rival, for a model that has no other."""
        own = self.sample.take(self.sample.is_by(model) & ~np.isnan(self.sample[loss.score.column]))
        return pairwise.pair_of(own.calls, naive_calls(own, []), loss)

    def against(self, benchmark: str | None) -> dict[str, AgainstBenchmark]:
        """Each model's skill and record against a benchmark, on the matches that both forecast."""
        if benchmark is None or benchmark not in self.models:
            return {}

        def skill(model: str, loss: Loss) -> tuple[int, float]:
            pair = self.pairs(loss).of(model, benchmark)
            return pair.n, 0 - pair.relative_gap(loss) if pair.rival_loss else np.nan

        def record(model: str) -> AgainstBenchmark:
            both = pairwise.shared_matches(self.sample, model, benchmark, SQUARED_ERROR)
            bets = pairwise.record_against_margin(*both)
            return AgainstBenchmark(*skill(model, BRIER), *skill(model, SQUARED_ERROR), *bets)

        return {model: record(model) for model in self.models}

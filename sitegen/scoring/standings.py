"""How the models stand on one sample of matches. Each part is worked out when first needed."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from sitegen.arrays import Array, ratio
from sitegen.matching.forecasts import DERIVED, MARKS
from sitegen.scoring import pairs as pairwise
from sitegen.scoring.intervals import ALPHA
from sitegen.scoring.metrics import BRIER, METRICS, MISSES, SQUARED_ERROR, Loss, Metric
from sitegen.scoring.pairs import Pairs, Verdict
from sitegen.scoring.ranking import SKIPPING_Z, Ranking, rank, skipping_z
from sitegen.scoring.sample import Grouping, Sample
from sitegen.scoring.summary import (
    Record,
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


class AgainstBenchmark(NamedTuple):
    n_prob: int
    brier_skill: float
    n_margin: int
    rmse_skill: float
    n_won: int
    n_lost: int
    n_pushed: int


class Standings:
    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self.models: list[str] = list(sample.grouping("model").labels)
        self.matches = int(sample.match_starts.sum())
        self._pairs: dict[Loss, Pairs] = {}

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
            for mark in (*MARKS, *DERIVED)
        )
        return dict(zip(self.models, map(Marks, *counts), strict=True))

    def is_mostly_backtested(self, model: str) -> bool:
        return self.marks[model].backtest > self.summary[model].n / 2

    @cached_property
    def metrics(self) -> list[Metric]:
        """Those that some model has."""
        return [m for m in METRICS.values() if any(e.n for e in self.summary.estimates(m))]

    def summary_by(
        self,
        by: str | Grouping,
        own_naive: bool = False,
        intervals: bool = False,
        running: bool = False,
    ) -> Summary:
        """By group and model: against the whole sample's naive model, unless each has its own."""
        naive = None if own_naive else self.naive
        return summarise(self.sample, [by, "model"], naive, intervals, running)

    @cached_property
    def _each_match_once(self) -> tuple[Sample, Scored, Scored]:
        once, covered = each_match_once(self.sample)
        return once, covered, naive_scores(once, [], covered)

    def naive_by(
        self, by: str | Grouping, own_naive: bool = False, running: bool = False
    ) -> Summary:
        """The naive model alone, on every match that any model forecast."""
        (once, covered, naive), grouping = self._each_match_once, self.sample.grouping(by)
        each = Grouping(grouping.of_row[self.sample.match_starts], grouping.labels)
        return summarise(once, [each], None if own_naive else naive, False, running, covered)

    @cached_property
    def naive_record(self) -> Record:
        once, covered, naive = self._each_match_once
        return summarise(once, [], naive, covered=covered)[()]

    def pairs(self, loss: Loss) -> Pairs:
        if loss not in self._pairs:
            self._pairs[loss] = pairwise.compare(self.sample, loss)
        return self._pairs[loss]

    @cached_property
    def rankings(self) -> list[Ranking]:
        """The one that ranks the most models comes first, and decides the leader."""
        losses = [loss for loss in (BRIER, SQUARED_ERROR) if loss.score in self.metrics] or [MISSES]
        z = np.max([skipping_z(self.sample, loss) for loss in losses], axis=0)
        hindsight = np.array([self.marks[model].hindsight > 0 for model in self.models])
        backtest = np.array([*map(self.is_mostly_backtested, self.models)])
        rankings = [
            rank(loss, self.pairs(loss), self._counts(loss), hindsight, z > SKIPPING_Z, backtest)
            for loss in losses
        ]
        return sorted(rankings, key=lambda ranking: -len(ranking.order))

    def _counts(self, loss: Loss) -> Array:
        return np.array([estimate.n for estimate in self.summary.estimates(loss.score)])

    @property
    def ranking(self) -> Ranking:
        return self.rankings[0]

    @cached_property
    def order(self) -> list[str]:
        """Ranked models, then the others by their own score."""

        def worst_last(model: str) -> tuple[float, int]:
            value = self.summary[model].of(self.ranking.loss.headline).value
            return np.inf if np.isnan(value) else -value, self.models.index(model)

        return self.ranking.order + sorted(self.ranking.unranked, key=worst_last)

    def unbeaten_rivals(self, ranking: Ranking) -> list[str]:
        """The ranked models that the leader has not been shown to beat."""
        pairs, (leader, *rivals) = self.pairs(ranking.loss), ranking.order
        return [rival for rival in rivals if pairs.of(leader, rival).verdict != "better"]

    def verdict_on_naive(self, model: str, loss: Loss) -> Verdict:
        """The naive model as a rival, by the same sequence, for a model that has no other."""
        own = self.sample.take(self.sample.is_by(model) & ~np.isnan(self.sample[loss.score.column]))
        naive = naive_calls(own, [])
        both = pairwise.losses(own, loss), loss.of(loss.score.score(naive)), own["p"], naive.p
        total, radius = pairwise.running_bounds(*both, loss, ALPHA)
        if not len(own) or abs(total[-1]) <= radius[-1]:
            return "undecided"
        return "better" if total[-1] < 0 else "worse"

    def against(self, benchmark: str | None) -> dict[str, AgainstBenchmark]:
        """Each model's skill and record against a benchmark, on the matches that both forecast."""
        if benchmark is None or benchmark not in self.models:
            return {}

        def skill(model: str, loss: Loss) -> tuple[int, float]:
            pair = self.pairs(loss).of(model, benchmark)
            return pair.n, float(
                1 - ratio(np.array(pair.loss), np.array(pair.rival_loss)) ** loss.root
            )

        return {
            model: AgainstBenchmark(
                *skill(model, BRIER),
                *skill(model, SQUARED_ERROR),
                *pairwise.record_against_margin(
                    *pairwise.shared_matches(self.sample, model, benchmark, SQUARED_ERROR)
                ),
            )
            for model in self.models
        }

"""How the models stand on one sample of matches. Each part is worked out when first needed."""

from functools import cached_property

import numpy as np

from sitegen.arrays import Array, ratio, run_starts, where
from sitegen.scoring.metrics import BRIER, METRICS, MISSES, SQUARED_ERROR, Loss, Metric
from sitegen.scoring.pairs import Pairs, Verdict, compare, record_against_margin, shared_rows
from sitegen.scoring.ranking import SKIPPING_Z, Ranking, rank, skipping_z
from sitegen.scoring.scores import Scores
from sitegen.scoring.summary import Naive, Summary, each_match_once, naive_scores, summarise

SMALL_SAMPLE = 30


class Standings:
    """Models are numbered from 0 among those present; `models` gives their project-wide codes."""

    def __init__(self, scores: Scores) -> None:
        self.scores = scores
        present = np.bincount(scores.model) > 0
        self.models = where(present)
        self.model: Array = (np.cumsum(present) - 1)[scores.model]
        self.size = len(self.models)
        self.matches = int(run_starts(scores.match).sum())
        self._pairs: dict[str, Pairs] = {}

    @cached_property
    def naive(self) -> Naive:
        return naive_scores(self.scores, self.model, self.size)

    @cached_property
    def summary(self) -> Summary:
        table = summarise(self.scores, self.model, self.size, self.naive)
        for mark in "hindsight", "backtest", "prob_derived", "margin_derived":
            table[f"n_{mark}"] = np.bincount(
                self.model[getattr(self.scores, mark)], minlength=self.size
            )
        return table

    @property
    def mostly_backtested(self) -> Array:
        return self.summary["n_backtest"] > self.summary["n"] / 2

    @cached_property
    def metrics(self) -> list[Metric]:
        """Those that some model has."""
        return [metric for metric in METRICS.values() if self.summary[metric.count].any()]

    def by_group(
        self, group_of_row: Array, size: int, own_naive: bool = False, intervals: bool = False
    ) -> Summary:
        """A summary shaped groups × models, against the whole sample's naive model by default."""
        table = summarise(
            self.scores,
            group_of_row * self.size + self.model,
            size * self.size,
            None if own_naive else self.naive,
            intervals,
        )
        return {name: values.reshape(size, self.size) for name, values in table.items()}

    @cached_property
    def _each_match_once(self) -> Scores:
        return each_match_once(self.scores)

    def naive_by_group(
        self, group_of_row: Array | None = None, size: int = 1, own_naive: bool = False
    ) -> Summary:
        """The naive model alone, on every match that any model forecast."""
        once = self._each_match_once
        whole = np.zeros(len(once), dtype=int)
        group = whole if group_of_row is None else group_of_row[run_starts(self.scores.match)]
        return summarise(
            once, group, size, None if own_naive else naive_scores(once, whole, 1), False
        )

    def pairs(self, loss: Loss) -> Pairs:
        if loss.key not in self._pairs:
            self._pairs[loss.key] = compare(self.scores, self.model, self.size, loss)
        return self._pairs[loss.key]

    @cached_property
    def rankings(self) -> list[Ranking]:
        """The one that ranks the most models comes first, and decides the leader."""
        summary = self.summary
        losses = [loss for loss in (BRIER, SQUARED_ERROR) if summary[loss.score.count].any()] or [
            MISSES
        ]
        z = [skipping_z(self.scores, self.model, self.size, loss) for loss in losses]
        marks = (
            summary["n_hindsight"] > 0,
            np.max(z, axis=0) > SKIPPING_Z,
            self.mostly_backtested,
        )
        rankings = [
            rank(loss, self.pairs(loss), summary[loss.score.count], *marks) for loss in losses
        ]
        return sorted(rankings, key=lambda ranking: -len(ranking.order))

    @property
    def ranking(self) -> Ranking:
        return self.rankings[0]

    @cached_property
    def order(self) -> list[int]:
        """Ranked models, then the others by their own score."""
        metric = self.ranking.loss.headline
        values = np.nan_to_num(self.summary[metric.key], nan=-np.inf)
        return self.ranking.order + sorted(self.ranking.apart, key=lambda m: (-values[m], m))

    def unbeaten_rivals(self, ranking: Ranking) -> list[int]:
        """The ranked models that the leader has not been shown to beat."""
        pairs, leader = self.pairs(ranking.loss), ranking.order[0]
        return [rival for rival in ranking.order[1:] if pairs.verdict(leader, rival) != "better"]

    def verdict_on_naive(self, model: int, loss: Loss) -> Verdict:
        """The naive model as a rival, by the same sequence, for a model that has no other."""
        rows = np.flatnonzero(self.model == model)
        twice = self.scores.take(np.repeat(rows, 2))
        for name, values in self.naive._asdict().items():
            getattr(twice, name)[1::2] = values[rows]
        return compare(twice, np.tile([0, 1], len(rows)), 2, loss).verdict(0, 1)

    def against(self, benchmark: int | None) -> Summary:
        """Each model's skill and record against a benchmark, given by its project-wide code."""
        if benchmark is None or benchmark not in self.models:
            return {}
        other = self.models.index(benchmark)
        table = {}
        for loss in BRIER, SQUARED_ERROR:
            pairs = self.pairs(loss)
            table[f"{loss.score.count}_benchmark"] = pairs.n[:, other]
            table[f"{loss.headline.key}_benchmark"] = (
                1 - ratio(pairs.loss[:, other], pairs.loss[other]) ** loss.root
            )
        records = [
            record_against_margin(
                self.scores,
                shared_rows(self.scores, self.model, model, other, self.scores.squared_error),
            )
            for model in range(self.size)
        ]
        names = "n_won_benchmark", "n_lost_benchmark", "n_pushed_benchmark"
        return table | dict(zip(names, np.array(records).T, strict=True))

"""How the models stand on one sample of matches."""

import math
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

import numpy as np

from sitegen.basics.arrays import Array, run_numbers, run_starts
from sitegen.scoring.chances import PROVED, within_limits
from sitegen.scoring.contests import Contests, Rules, in_passes
from sitegen.scoring.groups import Division, divided
from sitegen.scoring.pairs import Pair, Pairs, pair_of
from sitegen.scoring.ranking import Ranking, retired, without_repeats
from sitegen.scoring.sample import Grouping, Sample
from sitegen.scoring.summary import (
    Scored,
    Summary,
    each_match_once,
    naive_forecasts,
    naive_scores,
    summarise,
)
from sitegen.targets import TARGETS
from sitegen.targets.lookups import RANK_BY, TARGET_OF
from sitegen.targets.margin import MARGIN
from sitegen.targets.measures import Loss, Metric
from sitegen.targets.pick import ACCURACY, MISSES, PICK
from sitegen.targets.target import Target
from sitegen.targets.three_way import RPS

SMALL_SAMPLE = 30


class Marks(NamedTuple):
    """How many of a model's rows have each mark."""

    hindsight: int
    backtest: int
    recorded: int
    derived: list[Target]  # of which any figure was


def standings_of_each(samples: Sequence[Sample], rules: Rules) -> Iterator[Standings]:
    """The standings of many samples, which are worked out together."""
    for those in in_passes(samples):
        contests = Contests([samples[at] for at in those], rules)
        yield from (Standings(contests, at) for at in range(len(those)))


class Standings:
    """One of some Contests. `whole` is all its rows, and `sample` leaves out those `set_aside`."""

    def __init__(self, contests: Contests, at: int) -> None:
        self._contests, self._at, self.rules = contests, at, contests.rules
        self.whole, self.sample = contests.wholes[at], contests.samples[at]
        self.set_aside, self.models = contests.set_aside[at], contests.models[at]
        self.matches = int(self.sample.match_starts.sum())
        self._on: dict[Target, Standings] = {}
        self._pairs: dict[Loss, Pairs] = {}
        self._divided: dict[Division, Summary] = {}
        self._chances: dict[Loss, dict[str, float]] = {}

    @classmethod
    def of(cls, sample: Sample, rules: Rules | None = None) -> Standings:
        """The standings of one sample alone."""
        return cls(Contests([sample], rules or Rules()), 0)

    def on(self, target: Target) -> Standings:
        """The standings on one target alone, among the forecasts that have it."""
        if target not in self._on:
            self._on[target] = Standings(self._contests.on(target), self._at)
        return self._on[target]

    def within(self, rows: Array) -> Standings:
        return Standings.of(self.sample.take(rows), self.rules._replace(live_models=None))

    @cached_property
    def backtests(self) -> Standings | None:
        """The standings of the rows that were set aside."""
        return Standings.of(self.whole.take(self.set_aside)) if self.set_aside.any() else None

    def with_backtests(self) -> Standings:
        if not self.backtests:
            return self
        return Standings.of(self.whole, self.rules._replace(live_models=()))

    @cached_property
    def summary(self) -> Summary:
        """Every metric, by model."""
        return self._contests.summary.part(self._at * self._contests.width, self.models)

    @cached_property
    def marks(self) -> dict[str, Marks]:
        counts = {name: every[self._at].tolist() for name, every in self._contests.marks.items()}
        derivable = {one: counts[one.derived_mark] for one in TARGETS if one.derived_mark}
        return {
            model: Marks(
                hindsight=counts["hindsight"][seat],
                backtest=counts["backtest"][seat],
                recorded=counts["recorded"][seat],
                derived=[target for target, own in derivable.items() if own[seat]],
            )
            for seat, model in enumerate(self.models)
        }

    def is_mostly_backtested(self, model: str) -> bool:
        return self.marks[model].backtest > self.summary[model].n / 2

    @cached_property
    def targets(self) -> list[Target]:
        """The targets that some model forecast; in one target's own standings, only that."""
        targets = [self.rules.target] if self.rules.target else self.sample.targets
        return [one for one in targets if self.summary.arrays[one.metrics[0]].n.any()]

    @cached_property
    def metrics(self) -> list[Metric]:
        return [metric for target in self.targets for metric in target.metrics]

    @cached_property
    def main_targets(self) -> list[Target]:
        """The targets that its leaderboard and charts show: the winner's, and any that decides."""
        deciding = TARGET_OF[self.ranking.loss]
        return [one for one in self.targets if one.is_about_the_winner or one is deciding]

    @cached_property
    def main_order(self) -> list[str]:
        """The models in order, less those that forecast none of the main targets."""
        counts = (self.summary.arrays[one.metrics[0]].n for one in self.main_targets)
        has_any = dict(zip(self.models, sum(counts, np.zeros(len(self.models))), strict=True))
        return [model for model in self.order if has_any[model]] or self.order

    @cached_property
    def main_metrics(self) -> list[Metric]:
        return [metric for target in self.main_targets for metric in target.metrics]

    def first_skill(self, model: str) -> Metric | None:
        """The first measure of skill that a model has a figure for."""
        deciding = TARGET_OF[self.ranking.loss]
        in_order = deciding.metrics if deciding is not MARGIN else ()
        skills = (metric for metric in (*in_order, *self.metrics) if metric.is_skill)
        return next((m for m in skills if math.isfinite(self.summary[model].of(m).value)), None)

    def summary_by(
        self,
        by: str | Grouping,
        own_naive: bool = False,
        intervals: bool = False,
        running: bool = False,
        metrics: Collection[Metric] | None = None,
    ) -> Summary:
        """The metrics by group and model. The naive model is the whole sample's, or each one's."""
        naive = None if own_naive else self._contests.naive(self._at)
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
        metrics: Collection[Metric] | None = None,
    ) -> Summary:
        """The naive model alone, by group, on every match that any model forecast."""
        (once, covered, naive), grouping = self._each_match_once, self.sample.grouping(by)
        each = Grouping(grouping.of_row[self.sample.match_starts], grouping.labels)
        usual = None if own_naive else naive
        return summarise(once, [each], usual, False, running, covered, metrics)

    def by_division(self, division: Division) -> Summary:
        """The metrics by group and model, with intervals. Each group has its own naive model."""
        if division not in self._divided:
            sample, by = divided(self.sample, [division])
            self._divided[division] = summarise(sample, [*by, "model"], intervals=True)
        return self._divided[division]

    def pairs(self, loss: Loss) -> Pairs:
        if loss not in self._pairs:
            self._pairs[loss] = Pairs(self._contests.comparisons(loss), self._at, self.models)
        return self._pairs[loss]

    @cached_property
    def common_naive(self) -> Scored:
        """On each row, the scores of the one naive model of all the matches."""
        match = run_numbers(self.sample["match"])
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

    def ranking_on(self, loss: Loss) -> Ranking:
        return self._contests.rankings(loss).of(self._at, self.models)

    @cached_property
    def rankings(self) -> list[Ranking]:
        """One ranking for each of the main targets that needs one, and the deciding one first.

        That is the one that `rank_by` names; or else by RPS, where enough of the models forecast
        draws; or else the one that ranks the most models.
        """
        usual = [loss for loss, ranks in self._contests.usual_losses.items() if ranks[self._at]]
        if RPS in usual and np.isnan(self.sample["draw_credit"]).any():
            usual.remove(RPS)  # the author has asked for draws to be left out
        if not usual or (MISSES not in usual and self._some_only_pick(usual)):
            usual.append(MISSES)
        rankings = [self.ranking_on(loss) for loss in usual]
        most = max(len(one.order) for one in rankings if one.loss is not MISSES or len(usual) == 1)
        enough = max(most / 2, min(most, 2))

        def precedence(one: Ranking) -> tuple[bool, bool, int]:
            return (
                not (one.loss is RPS and len(one.order) >= enough),
                one.loss is MISSES,
                -len(one.order),
            )

        rankings.sort(key=precedence)
        wanted = RANK_BY.get(self.rules.rank_by or "")
        if wanted and wanted.score in self.metrics and (chosen := self.ranking_on(wanted)).order:
            rankings = [
                chosen,
                *(r for r in rankings if TARGET_OF[r.loss] is not TARGET_OF[wanted]),
            ]
        return without_repeats(rankings)

    def _some_only_pick(self, usual: Sequence[Loss]) -> bool:
        """Whether any model gives picks, and none of the figures that these losses are on."""
        figures = sum(self.summary.arrays[loss.score].n for loss in usual)
        picks = self.summary.arrays[ACCURACY].n
        return PICK in self.targets and bool(((figures == 0) & (picks > 0)).any())

    @property
    def ranking(self) -> Ranking:
        return self.rankings[0]

    @property
    def other_targets(self) -> list[Target]:
        """The targets that have standings of their own."""
        return [one for one in self.targets if not (one.is_about_the_winner or self.rules.target)]

    @property
    def every_loss(self) -> list[Loss]:
        """The losses that it ranks on, and the one that ranks each of its other targets."""
        others = (self.on(target).ranking for target in self.other_targets)
        return [*dict.fromkeys(ranking.loss for ranking in (*self.rankings, *others))]

    def first_on(self, loss: Loss) -> list[str]:
        """The winner on any measure, or those level; none, if there is no contest."""
        ranking = self.ranking_on(loss)
        return [m for m in ranking.order if ranking.place[m] == 1] if len(ranking.order) > 1 else []

    def chances(self, ranking: Ranking) -> dict[str, float]:
        """Each ranked model's chance of being the best of them; none, if there is no contest."""
        loss, models = ranking.loss, [m for m in self.models if m in ranking.place]
        if len(models) < 3:
            pairs = permutations(models, 2)
            return {one: self.pairs(loss).of(one, other).chance_better for one, other in pairs}
        if loss not in self._chances:
            ranked = self._among(ranking.place)
            found = self._contests.chances_best(loss)[self._at, : len(self.models)][ranked]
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
        return pair_of(own, naive_forecasts(own, TARGET_OF[loss], []), loss)

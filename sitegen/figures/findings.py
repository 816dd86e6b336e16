"""The sentences that open each page: who leads, by how much, and how sure that is."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np

from sitegen.basics.wording import chance, counted, joined, ordinal
from sitegen.scoring.chances import PROBABLE
from sitegen.scoring.intervals import FEWEST_FOR_VERDICT
from sitegen.scoring.ranking import Ranking, Unranked, own_ranking
from sitegen.scoring.standings import Standings
from sitegen.targets.exact import EXACT, EXACT_SCORE
from sitegen.targets.lookups import TARGET_OF
from sitegen.targets.measures import Loss
from sitegen.targets.pick import ACCURACY, PICK

NOTHING_SCORED = "No prediction has a result yet, so there is nothing to score."
_TOO_SLIM_TO_LIST = 0.015
_PROVED = "by more than luck can explain"


class Finding(NamedTuple):
    """The verdict on a contest, or on a lone model against the naive one."""

    text: str
    strength: Literal["proved", "probable", "unclear"] = "unclear"
    model: str | None = None  # of whom that is claimed


class Findings:
    def __init__(self, standings: Standings, names: Mapping[str, str]) -> None:
        self._standings, self._names = standings, names
        self._verdicts: dict[Loss, Finding] = {}

    @property
    def headline(self) -> Finding:
        return self.verdict(self._standings.ranking)

    @property
    def detail(self) -> str:
        """The leader's record, its lead, and the other rankings' verdicts."""
        standings, (first, *others) = self._standings, self._standings.rankings
        sentences = [self.record(standings.order[0]), *self._lead(first)]
        return " ".join(sentences + [self.verdict(r).text for r in others if len(r.order) > 1])

    def _lead(self, ranking: Ranking) -> Iterator[str]:
        if len(ranking.order) < 2:
            return
        standings, loss, (leader, second) = self._standings, ranking.loss, ranking.order[:2]
        pair = standings.pairs(loss).of(second, leader)
        name = self._names[second]
        metric = loss.headline
        own, theirs = (standings.summary[model].of(metric).value for model in (leader, second))
        if metric.badness(theirs) < metric.badness(own) - 1e-12:
            yield f"{name} has the better {metric.in_sentence}, but on other matches."
        if not pair.n:
            yield (
                f"{self._names[leader]} and {name} have never met: their order rests on common "
                "rivals."
            )
        elif 0.0005 <= abs(gap := pair.relative_gap(loss)) < 10:
            way = "worse" if gap > 0 else "better, but it did less well against the rest"
            yield (
                f"Like for like, on {counted(pair.n, 'shared match')}, the {loss.error} of {name} "
                f"is {abs(gap):.1%} {way}."
            )

    def verdict(self, ranking: Ranking) -> Finding:
        if ranking.loss not in self._verdicts:
            self._verdicts[ranking.loss] = self._verdict(ranking)
        return self._verdicts[ranking.loss]

    def _verdict(self, ranking: Ranking) -> Finding:
        standings, names = self._standings, self._names
        if not ranking.order:
            first = standings.order[0]
            return Finding(
                f"No model can be ranked here: {names[first]} {ranking.unranked[first].reason}."
            )
        leader, on = ranking.order[0], self._on(ranking)
        if len(ranking.order) == 1:
            return self._against_naive(leader, ranking)
        if len(level := [model for model in ranking.order if ranking.place[model] == 1]) > 1:
            return Finding(
                f"There is no clear leader{on}: {joined([names[m] for m in level])} are level."
            )
        on += " in backtests" if standings.is_mostly_backtested(leader) else ""
        current = [model for model in ranking.order if model not in standings.retired]
        return (
            self._proved(ranking, ranking.order, on)
            or self._proved(ranking, current, f"{on} of the models still forecasting")
            or self._short_of_proof(ranking, on)
        )

    def _proved(self, ranking: Ranking, among: Sequence[str], where: str) -> Finding | None:
        """The finding that one of these models beats all the rest, if any does."""
        for model in among if len(among) > 1 else ():
            if self._standings.beats_all(ranking.loss, model, among):
                rivals = [self._names[rival] for rival in among if rival != model]
                beaten = joined(rivals) if len(rivals) < 3 else f"all {len(rivals)} rivals"
                claim = f"{self._subject(model, among[0])} is the best{where}"
                return Finding(f"{claim}: it beats {beaten} {_PROVED}.", "proved", model)
        return None

    def _short_of_proof(self, ranking: Ranking, on: str) -> Finding:
        standings, names, leader = self._standings, self._names, ranking.order[0]
        chances, pairs = standings.chances(ranking), standings.pairs(ranking.loss)
        likeliest = sorted(ranking.order, key=lambda model: -chances[model])[:2]
        model = likeliest[0]
        shared = max(pairs.of(model, rival).n for rival in ranking.order)
        if shared >= FEWEST_FOR_VERDICT and chances[model] >= PROBABLE:
            text = (
                f"{self._subject(model, leader)} is probably the best{on} "
                f"({chance(chances[model])})."
            )
            return Finding(text, "probable", model)
        odds = ", ".join(f"{names[model]} {chance(chances[model])}" for model in likeliest)
        if leader not in likeliest:
            odds += f"; {names[leader]} comes first, with {chance(chances[leader])}"
        if chances[model] < _TOO_SLIM_TO_LIST:
            odds = f"{names[leader]} comes first, but no model's chance is over 1%"
        few = (
            f"After only {counted(shared, 'shared match')} there"
            if shared < FEWEST_FOR_VERDICT
            else "There"
        )
        return Finding(f"{few} is no clear leader{on}: {odds}.")

    def _on(self, ranking: Ranking) -> str:
        """The words that name a ranking's measure, wherever there is more than one."""
        standings = self._standings
        is_one_of_many = (
            len(standings.rankings) > 1 or not TARGET_OF[ranking.loss].is_about_the_winner
        )
        return f" on {ranking.loss.subject}" if is_one_of_many else ""

    def _subject(self, model: str, leader: str) -> str:
        """Who a claim is about. That may not be the leader, whose lead may look more like luck."""
        name = self._names[model]
        return name if model == leader else f"{self._names[leader]} comes first, but {name}"

    def _against_naive(self, model: str, ranking: Ranking) -> Finding:
        standings = self._standings
        name = self._names[model] + (
            ", the only ranked model," if len(standings.models) > 1 else ""
        )
        naive = f"the naive model{self._on(ranking)}" + (
            " in backtests" if standings.is_mostly_backtested(model) else ""
        )
        if math.isnan(standings.summary[model].of(ranking.loss.headline).value):
            return Finding(
                f"{name} cannot be measured against the naive model yet, as every result was alike."
            )
        pair = standings.against_naive(model, ranking.loss)
        verb = "beats" if pair.difference < 0 else "trails"
        sure = max(pair.chance_better, 1 - pair.chance_better)
        if pair.verdict != "undecided":
            return Finding(f"{name} {verb} {naive} {_PROVED}.", "proved", model)
        if pair.is_probable:
            return Finding(f"{name} probably {verb} {naive} ({chance(sure)}).", "probable", model)
        position = (
            "ahead of" if pair.difference < 0 else "behind" if pair.difference > 0 else "level with"
        )
        if pair.n < FEWEST_FOR_VERDICT:
            return Finding(
                f"{name} is {position} {naive}, but after only {counted(pair.n, 'match')} it is "
                "too close to call."
            )
        return Finding(
            f"{name} is {position} {naive}, but it is too close to call "
            f"({chance(pair.chance_better)} to be better)."
        )

    def record(self, model: str) -> str:
        record, parts = self._standings.summary[model], []
        if PICK in self._standings.targets and (picks := record.of(ACCURACY)).n:
            sample = self._standings.sample
            drawn = sample["draw_credit"][(sample["outcome"] == 0.5) & sample.is_by(model)]
            worth = {0.5: "half right", 1: "right"}.get(float(np.fmax.reduce(drawn, initial=0)))
            parts.append(
                f"called {ACCURACY.show(picks.value)} of {counted(picks.n, 'match')} right"
                f"{f', counting a draw as {worth}' if worth else ''} "
                f"(the naive pick: {ACCURACY.show(picks.naive)})"
            )
        if self._standings.main_targets == [EXACT] and (tips := record.of(EXACT_SCORE)).n:
            parts.append(
                f"called {EXACT_SCORE.show(tips.value)} of {counted(tips.n, 'score')} exactly "
                f"(always tipping the commonest: {EXACT_SCORE.show(tips.naive)})"
            )
        if skill := self._standings.first_skill(model):
            article = "an" if skill.in_sentence.startswith(("R", "o")) else "a"
            parts.append(
                f"has {article} {skill.in_sentence} of {skill.show(record.of(skill).value)}"
            )
        return f"{self._names[model]} {' and '.join(parts)}." if parts else ""

    def of_model(self, model: str) -> str:
        standings, name = self._standings, self._names[model]
        if model not in standings.main_order:
            own = (standings.on(target) for target in standings.other_targets)
            if theirs := next((one for one in own if model in one.models), None):
                return Findings(theirs, self._names).of_model(model)
        ranking = own_ranking(model, standings.rankings)
        if ranking.unranked.get(model) is Unranked.SILENT:
            return f"{name} is shown apart, because it gives no {ranking.loss.subject}."
        if model in ranking.unranked:
            return f"{name} is shown apart, because it {ranking.unranked[model].reason}."
        if len(ranking.order) == 1 or (found := self.verdict(ranking)).model == model:
            return self.verdict(ranking).text
        place = (
            f"{name} ranks {ordinal(ranking.place[model])} of {len(ranking.order)} on "
            f"{ranking.loss.subject}{' in backtests' * standings.is_mostly_backtested(model)}"
        )
        if model == (leader := ranking.order[0]):
            return f"{place}. {found.text}"
        pair, rival = standings.pairs(ranking.loss).of(leader, model), self._names[leader]
        if not pair.n:
            return f"{place}. It has never met the leader, {rival}."
        if pair.verdict == "better":
            return f"{place}. It trails {rival} {_PROVED}."
        if pair.is_probable and pair.chance_better > 0.5:
            return f"{place}. {rival} is probably better ({chance(pair.chance_better)})."
        return (
            f"{place}. On {counted(pair.n, 'shared match')}, its chance of being better than "
            f"{rival} is {chance(1 - pair.chance_better)}."
        )

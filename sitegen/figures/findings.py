"""The sentences that open each page: who leads, by how much, and how sure that is."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sitegen.basics.wording import chance, counted, joined, ordinal
from sitegen.figures.sureness import (
    PROVED,
    TOO_CLOSE,
    TOO_EARLY,
    how_likely,
    with_chance,
)
from sitegen.scoring.intervals import FEWEST_FOR_VERDICT
from sitegen.scoring.ranking import Ranking, Unranked, own_ranking
from sitegen.scoring.standings import Standings
from sitegen.targets.exact import EXACT, EXACT_SCORE
from sitegen.targets.lookups import TARGET_OF
from sitegen.targets.measures import Loss
from sitegen.targets.pick import ACCURACY, PICK

NOTHING_SCORED = "No prediction has a result yet, so there is nothing to score."
_TOO_SLIM_TO_LIST = 0.015


class Finding(NamedTuple):
    """The verdict on a contest, or on a lone model against the naive one."""

    claim: str
    strength: str = ""  # PROVED, or a word of the scale, or none
    model: str | None = None  # of whom that is claimed
    chances: str = ""  # a sentence on them, where nothing is claimed of any model

    @property
    def text(self) -> str:
        return f"{self.claim} {self.chances}".rstrip()


class Findings:
    """The sentences about some standings. Those of a season that `is_over` name its winner."""

    def __init__(
        self, standings: Standings, names: Mapping[str, str], is_over: bool = False
    ) -> None:
        self._standings, self._names, self._is_over = standings, names, is_over
        self._verdicts: dict[Loss, Finding] = {}

    @property
    def headline(self) -> Finding:
        return self.verdict(self._standings.ranking)

    @property
    def detail(self) -> str:
        """The leader's record, its lead, and the other rankings' verdicts."""
        standings, (first, *others) = self._standings, self._standings.rankings
        sentences = [self.record(standings.order[0]), *self._lead(first)]
        return " ".join(sentences + [self.verdict(r).claim for r in others if len(r.order) > 1])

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
                f"{self._names[leader]} and {name} have no {loss.subject} to compare on the same "
                "match: their order rests on common rivals."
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
            those = joined([names[model] for model in level])
            if self._is_over:
                return Finding(f"{those} finished the season level in first place{on}.")
            return Finding(f"There is no clear leader{on}: {those} are level.")
        on += " in backtests" if standings.is_mostly_backtested(leader) else ""
        if self._is_over and ranking is standings.ranking:
            return self._winner(ranking, on)
        found = self._likeliest_best(ranking, on)
        if found and found.strength == PROVED:
            return found
        return self._best_of_the_current(ranking, on) or found or self._no_clear_leader(ranking, on)

    def _winner(self, ranking: Ranking, on: str) -> Finding:
        """Who won a finished season, and then how far that was luck."""
        won = f"{self._names[ranking.order[0]]} won the season{on}"
        if found := self._likeliest_best(ranking, "", leader_is="It"):
            return found._replace(claim=f"{won}. {found.claim}")
        return Finding(f"{won}, but that could be luck.", chances=self._chances(ranking))

    def _likeliest_best(self, ranking: Ranking, on: str, leader_is: str = "") -> Finding | None:
        """The model that is likely enough to be the best to be called so, if one is.

        That may not be the leader, whose lead may look more like luck.
        """
        chances, leader = self._standings.chances(ranking), ranking.order[0]
        model = max(ranking.order, key=chances.__getitem__)
        likely = how_likely(chances[model]) if chances[model] > 0.5 else ""
        if not likely or self._most_shared(ranking, model) < FEWEST_FOR_VERDICT:
            return None
        subject = leader_is or self._names[leader]
        if model != leader:
            subject = f"{subject} comes first, but {self._names[model]}"
        claim = f"{subject} is {likely} the best{on} {with_chance(chances[model])}"
        if self._standings.beats_all(ranking.loss, model, ranking.order):
            lead = self._lead_over(model, ranking.order)
            return Finding(f"{claim}, and its {lead} is {PROVED}.", PROVED, model)
        return Finding(f"{claim}.", likely, model)

    def _best_of_the_current(self, ranking: Ranking, on: str) -> Finding | None:
        """The model that beats all the others that are still forecasting, if one does."""
        current = [model for model in ranking.order if model not in self._standings.retired]
        for model in current if len(current) > 1 else ():
            if self._standings.beats_all(ranking.loss, model, current):
                claim = f"{self._names[model]} is the best{on} of the models still forecasting"
                lead = self._lead_over(model, current)
                return Finding(f"{claim}: its {lead} is {PROVED}.", PROVED, model)
        return None

    def _lead_over(self, model: str, among: Sequence[str]) -> str:
        rivals = [self._names[rival] for rival in among if rival != model]
        return f"lead over {joined(rivals) if len(rivals) < 3 else f'all {len(rivals)} rivals'}"

    def _most_shared(self, ranking: Ranking, model: str) -> int:
        pairs = self._standings.pairs(ranking.loss)
        return max(pairs.of(model, rival).n for rival in ranking.order)

    def _no_clear_leader(self, ranking: Ranking, on: str) -> Finding:
        chances = self._standings.chances(ranking)
        shared = self._most_shared(ranking, max(ranking.order, key=chances.__getitem__))
        if shared < FEWEST_FOR_VERDICT:
            few = counted(shared, "shared match")
            verdict = f"After only {few} it is {TOO_EARLY} which is the best{on}."
        else:
            verdict = f"There is no clear leader{on}."
        return Finding(verdict, chances=self._chances(ranking))

    def _chances(self, ranking: Ranking) -> str:
        """The two likeliest models' chances of being the best, and the leader's."""
        chances, names, leader = self._standings.chances(ranking), self._names, ranking.order[0]
        first, second = sorted(ranking.order, key=lambda model: -chances[model])[:2]
        if chances[first] < _TOO_SLIM_TO_LIST:
            return f"{names[leader]} comes first, but no model's chance of being best is over 1%."
        text = (
            f"The chance of being the best is {chance(chances[first])} for {names[first]} and "
            f"{chance(chances[second])} for {names[second]}"
        )
        if leader not in (first, second):
            text += f"; {names[leader]} comes first, with {chance(chances[leader])}"
        return f"{text}."

    def _on(self, ranking: Ranking) -> str:
        """The words that name a ranking's measure, wherever there is more than one."""
        standings = self._standings
        is_one_of_many = (
            len(standings.rankings) > 1 or not TARGET_OF[ranking.loss].is_about_the_winner
        )
        return f" on {ranking.loss.subject}" if is_one_of_many else ""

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
        sure, verb = pair.chance_better, "beats"
        if sure < 0.5:
            sure, verb = 1 - sure, "trails"
        if pair.n >= FEWEST_FOR_VERDICT and (likely := how_likely(sure)):
            claim = f"{name} {likely} {verb} {naive} {with_chance(sure)}"
            if pair.verdict != "undecided":
                return Finding(f"{claim}, and that is {PROVED}.", PROVED, model)
            return Finding(f"{claim}.", likely, model)
        position = (
            "ahead of" if pair.difference < 0 else "behind" if pair.difference > 0 else "level with"
        )
        if pair.n < FEWEST_FOR_VERDICT:
            unsure = f"after only {counted(pair.n, 'match')} it is {TOO_EARLY} which is better"
        else:
            unsure = f"it is {TOO_CLOSE} ({chance(pair.chance_better)} chance that it is better)"
        return Finding(f"{name} is {position} {naive}, but {unsure}.")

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
            return f"{place}. It has nothing to compare with the leader, {rival}."
        likely = how_likely(pair.chance_better) if pair.chance_better > 0.5 else ""
        if likely and pair.n >= FEWEST_FOR_VERDICT:
            mark = f", and that is {PROVED}" if pair.verdict == "better" else ""
            return f"{place}. {rival} is {likely} better {with_chance(pair.chance_better)}{mark}."
        return (
            f"{place}. On {counted(pair.n, 'shared match')}, its chance of being better than "
            f"{rival} is {chance(1 - pair.chance_better)}."
        )

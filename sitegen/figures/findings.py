"""The sentences that open each page: who leads, by how much, and whether that could be luck."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Literal, NamedTuple

from sitegen.scoring.intervals import FEWEST_FOR_VERDICT
from sitegen.scoring.metrics import ACCURACY, SKILLS
from sitegen.scoring.ranking import Ranking, Unranked
from sitegen.scoring.standings import Standings
from sitegen.wording import counted, joined, ordinal

NOTHING_SCORED = "No prediction has a result yet, so there is nothing to score."


class Finding(NamedTuple):
    text: str
    claim: Literal["best", "leads", "level", "beats naive", "trails naive", "near naive", "none"]
    models: tuple[str, ...] = ()  # of whom it is claimed

    @property
    def is_decided(self) -> bool:
        return self.claim in ("best", "beats naive", "trails naive")


class Findings:
    def __init__(self, standings: Standings, names: Mapping[str, str]) -> None:
        self._standings, self._names = standings, names

    @cached_property
    def headline(self) -> Finding:
        return self._verdict(self._standings.ranking)

    @property
    def detail(self) -> str:
        """The leader's record, then the other ranking's verdict."""
        standings = self._standings
        leader, (first, *others) = standings.order[0], standings.rankings
        sentences = [self.record(leader)]
        if len(first.order) > 1 and 0.0005 <= (gap := first.behind[first.order[1]]) < 10:
            runner_up, metric = self._names[first.order[1]], first.loss.headline
            own, theirs = (standings.summary[model].of(metric).value for model in first.order[:2])
            if theirs > own:
                sentences.append(
                    f"{runner_up} has the higher {metric.in_sentence}, but on other matches."
                )
            sentences.append(
                f"Like for like, the {first.loss.error} of {runner_up} is {gap:.1%} worse."
            )
        sentences += [self._second_verdict(r, leader) for r in others if len(r.order) > 1]
        return " ".join(sentences)

    def _second_verdict(self, ranking: Ranking, overall_leader: str) -> str:
        leader, subject = ranking.order[0], ranking.loss.subject
        if ranking.place[ranking.order[1]] == 1:
            return f"On {subject}, the leaders are level."
        too = " too" if leader == overall_leader else ""
        if self._standings.unbeaten_rivals(ranking):
            return f"{self._names[leader]} leads on {subject}{too}, within the reach of luck."
        return (
            f"{self._names[leader]} is the best on "
            f"{subject}{too if self.headline.is_decided else ''}."
        )

    def _verdict(self, ranking: Ranking) -> Finding:
        standings, names = self._standings, self._names
        if not ranking.order:
            first = standings.order[0]
            reason = ranking.unranked[first].reason
            return Finding(f"No model can be ranked here: {names[first]} {reason}.", "none")
        leader, *rivals = ranking.order
        if not rivals:
            return self._against_naive(leader, ranking)
        if len(level := [model for model in ranking.order if ranking.place[model] == 1]) > 1:
            text = f"{joined([names[m] for m in level])} are level, so it is too close to call."
            return Finding(text, "level", tuple(level))
        if unbeaten := standings.unbeaten_rivals(ranking):
            few = standings.matches < FEWEST_FOR_VERDICT
            reason = f"after only {counted(standings.matches, 'match')} " if few else ""
            against = "" if few else f" against {joined([names[rival] for rival in unbeaten])}"
            text = f"{names[leader]} leads, but {reason}it is too close to call{against}."
            return Finding(text, "leads", (leader,))
        beaten = (
            joined([names[rival] for rival in rivals]) if len(rivals) < 3 else "every ranked rival"
        )
        backtest = " in backtests" if standings.is_mostly_backtested(leader) else ""
        text = (
            f"{names[leader]} is the best{backtest}: it beats {beaten} by more than luck can "
            "explain."
        )
        return Finding(text, "best", (leader,))

    def _against_naive(self, model: str, ranking: Ranking) -> Finding:
        standings = self._standings
        estimate = standings.summary[model].of(ranking.loss.headline)
        name = self._names[model] + (
            ", the only ranked model," if len(standings.models) > 1 else ""
        )
        naive = "the naive model" + (
            " in backtests" if standings.is_mostly_backtested(model) else ""
        )
        if math.isnan(lead := estimate.value - estimate.naive):
            text = (
                f"{name} cannot be measured against the naive model yet, as every result was alike."
            )
            return Finding(text, "none")
        verdict = standings.verdict_on_naive(model, ranking.loss)
        if verdict == "better":
            return Finding(
                f"{name} beats {naive} by more than luck can explain.", "beats naive", (model,)
            )
        if verdict == "worse":
            return Finding(
                f"{name} trails {naive} by more than luck can explain.", "trails naive", (model,)
            )
        position = "ahead of" if lead > 0 else "behind" if lead < 0 else "level with"
        return Finding(
            f"{name} is {position} {naive}, but it is too close to call.", "near naive", (model,)
        )

    def record(self, model: str) -> str:
        record, parts = self._standings.summary[model], []
        if (picks := record.of(ACCURACY)).n:
            parts.append(
                f"called {ACCURACY.show(picks.value)} of {counted(picks.n, 'match')} right "
                f"(the naive pick: {ACCURACY.show(picks.naive)})"
            )
        for skill in [metric for metric in SKILLS if math.isfinite(record.of(metric).value)][:1]:
            article = "an" if skill.label.startswith("R") else "a"
            parts.append(f"has {article} {skill.label} of {skill.show(record.of(skill).value)}")
        return f"{self._names[model]} {' and '.join(parts)}." if parts else ""

    def of_model(self, model: str) -> str:
        standings, name = self._standings, self._names[model]
        rankings = (r for r in standings.rankings if r.unranked.get(model) is not Unranked.SILENT)
        ranking = next(rankings, standings.ranking)
        if model in ranking.unranked:
            return f"{name} is shown apart, because it {ranking.unranked[model].reason}."
        if model == (leader := ranking.order[0]):
            return self._verdict(ranking).text
        behind = standings.pairs(ranking.loss).of(leader, model).verdict == "better"
        gap = "is more than luck can explain" if behind else "is too close to call"
        return (
            f"{name} ranks {ordinal(ranking.place[model])} of {len(ranking.order)} on "
            f"{ranking.loss.subject}. The gap to {self._names[leader]} {gap}."
        )

"""The sentences that open each page: who leads, by how much, and whether that could be luck."""

import math
from collections.abc import Sequence

from sitegen.problems import counted
from sitegen.scoring.intervals import FEWEST_FOR_VERDICT
from sitegen.scoring.metrics import METRICS, SKILLS, Metric
from sitegen.scoring.ranking import Apart, Ranking
from sitegen.scoring.standings import Standings

NOTHING_SCORED = "No prediction has a result yet, so there is nothing to score."


def joined(names: Sequence[str], most: int = 3) -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def ordinal(place: int) -> str:
    endings = {} if 10 <= place % 100 <= 20 else {1: "st", 2: "nd", 3: "rd"}
    return f"{place}{endings.get(place % 10, 'th')}"


def in_sentence(metric: Metric) -> str:
    """The label as it reads in mid-sentence."""
    return metric.label if metric.label.startswith(("Brier", "R")) else metric.label.lower()


class Findings:
    def __init__(self, standings: Standings, model_names: Sequence[str]) -> None:
        self._standings = standings
        self._names = [model_names[model] for model in standings.models]

    @property
    def headline(self) -> str:
        return self._verdict(self._standings.ranking)

    @property
    def is_decided(self) -> bool:
        """Whether the leader has beaten its rivals or, if it has none, differs from naive."""
        ranking = self._standings.ranking
        if len(ranking.order) == 1:
            return self._standings.verdict_on_naive(ranking.order[0], ranking.loss) != "undecided"
        return bool(ranking.order) and not self._standings.unbeaten_rivals(ranking)

    @property
    def detail(self) -> str:
        """The leader's record, then the other ranking's verdict."""
        standings = self._standings
        leader, (first, *others) = standings.order[0], standings.rankings
        sentences = [self.record(leader)]
        if len(first.order) > 1 and 0.0005 <= (gap := first.behind[first.order[1]]) < 10:
            runner_up = self._names[first.order[1]]
            metric = first.loss.headline
            own, theirs = standings.summary[metric.key][first.order[:2]]
            despite = (
                f"{runner_up} has the higher {in_sentence(metric)}, but on other matches. "
                if theirs > own
                else ""
            )
            sentences.append(
                f"{despite}Like for like, the {first.loss.error} of {runner_up} is {gap:.1%} worse."
            )
        for ranking in others:
            if len(ranking.order) > 1:
                sentences.append(self._second_verdict(ranking, leader))
        return " ".join(sentences)

    def _second_verdict(self, ranking: Ranking, overall_leader: int) -> str:
        leader, subject = ranking.order[0], ranking.loss.subject
        if ranking.place[ranking.order[1]] == 1:
            return f"On {subject}, the leaders are level."
        too = " too" if leader == overall_leader else ""
        if self._standings.unbeaten_rivals(ranking):
            return f"{self._names[leader]} leads on {subject}{too}, within the reach of luck."
        return f"{self._names[leader]} is the best on {subject}{too if self.is_decided else ''}."

    def _verdict(self, ranking: Ranking) -> str:
        standings, names = self._standings, self._names
        if not ranking.order:
            first = standings.order[0]
            return f"No model can be ranked here: {names[first]} {ranking.apart[first].reason}."
        leader = ranking.order[0]
        if len(ranking.order) == 1:
            return self._against_naive(leader, ranking)
        level = [names[model] for model in ranking.order if ranking.place[model] == 1]
        if len(level) > 1:
            return f"{joined(level)} are level, so it is too close to call."
        if unbeaten := standings.unbeaten_rivals(ranking):
            few = standings.matches < FEWEST_FOR_VERDICT
            reason = f"after only {counted(standings.matches, 'match')} " if few else ""
            rivals = "" if few else f" against {joined([names[rival] for rival in unbeaten])}"
            return f"{names[leader]} leads, but {reason}it is too close to call{rivals}."
        rivals = (
            joined([names[rival] for rival in ranking.order[1:]])
            if len(ranking.order) < 4
            else "every ranked rival"
        )
        backtest = " in backtests" if standings.mostly_backtested[leader] else ""
        return (
            f"{names[leader]} is the best{backtest}: it beats {rivals} by more than luck can "
            "explain."
        )

    def _against_naive(self, model: int, ranking: Ranking) -> str:
        summary, metric = self._standings.summary, ranking.loss.headline
        lead = summary[metric.key][model] - (summary[metric.naive][model] if metric.naive else 0)
        name = self._names[model] + (", the only ranked model," if self._standings.size > 1 else "")
        naive = "the naive model" + (
            " in backtests" if self._standings.mostly_backtested[model] else ""
        )
        if math.isnan(lead):
            return (
                f"{name} cannot be measured against the naive model yet, as every result was alike."
            )
        if (verdict := self._standings.verdict_on_naive(model, ranking.loss)) != "undecided":
            return (
                f"{name} {'beats' if verdict == 'better' else 'trails'} {naive} by more than luck "
                "can explain."
            )
        position = "ahead of" if lead > 0 else "behind" if lead < 0 else "level with"
        return f"{name} is {position} {naive}, but it is too close to call."

    def record(self, model: int) -> str:
        summary = self._standings.summary
        parts = []
        if picks := int(summary["n_pick"][model]):
            accuracy, naive = (
                METRICS["accuracy"].show(summary[key][model])
                for key in ("accuracy", "naive_accuracy")
            )
            parts.append(
                f"called {accuracy} of {counted(picks, 'match')} right (the naive pick: {naive})"
            )
        skills = [METRICS[key] for key in SKILLS if math.isfinite(summary[key][model])]
        if skills:
            article = "a" if skills[0].key == "brier_skill" else "an"
            parts.append(
                f"has {article} {skills[0].label} of "
                f"{skills[0].show(summary[skills[0].key][model])}"
            )
        return f"{self._names[model]} {' and '.join(parts)}." if parts else ""

    def of_model(self, model: int) -> str:
        standings, name = self._standings, self._names[model]
        ranking = next(
            (r for r in standings.rankings if r.apart.get(model) is not Apart.SILENT),
            standings.ranking,
        )
        if model in ranking.apart:
            return f"{name} is shown apart, because it {ranking.apart[model].reason}."
        leader = ranking.order[0]
        if model == leader:
            return self._verdict(ranking)
        behind = standings.pairs(ranking.loss).verdict(leader, model) == "better"
        gap = "is more than luck can explain" if behind else "is too close to call"
        return (
            f"{name} ranks {ordinal(ranking.place[model])} of {len(ranking.order)} on "
            f"{ranking.loss.subject}. The gap to {self._names[leader]} {gap}."
        )

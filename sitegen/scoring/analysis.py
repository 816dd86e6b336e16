"""The scored project, and the scopes that it is reported by."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from sitegen.basics.names import loose_key, name_key
from sitegen.basics.problems import UserError
from sitegen.basics.wording import did_you_mean, listed, quoted
from sitegen.matching.dataset import Dataset
from sitegen.matching.squads import with_squads_apart
from sitegen.reading.cells import season_key
from sitegen.reading.stored.archive_format import Archive
from sitegen.scoring.contests import Rules, in_passes
from sitegen.scoring.groups import BUILT_IN, built_in_columns, own_divisions
from sitegen.scoring.sample import Sample
from sitegen.scoring.scores import draw_rules, score
from sitegen.scoring.standings import Standings, standings_of_each
from sitegen.settings.columns import GROUP, header_key
from sitegen.settings.config import ScoringSettings
from sitegen.targets.lookups import METRICS, TARGET_OF
from sitegen.targets.margin import MARGIN
from sitegen.targets.measures import Metric
from sitegen.targets.pick import PICK
from sitegen.targets.target import Target
from sitegen.targets.winner import WINNER


class Scope(NamedTuple):
    kind: Literal["all", "level", "competition", "season"]
    level: str = ""
    competition: str = ""
    season: str = ""

    @property
    def title(self) -> str:
        return " ".join(filter(None, (self.level, self.competition, self.season))) or "Overall"


OVERALL = Scope("all")
_ALWAYS = {metric.key for target in (PICK, WINNER, MARGIN) for metric in target.metrics}
_ALWAYS |= {"rps", "log_loss_three_way"}
_LONGEST_BREAK = pd.Timedelta(days=180)  # within a season
_PASSES_KEPT = 14  # which is all of them, unless the models are a crowd


def by_scope(sample: Sample) -> dict[Scope, Sample]:
    """The rows of each scope that has any: all, then levels, competitions and seasons."""
    found = {OVERALL: sample} if len(sample) else {}
    for (level,), own in sample.split(["level"]):
        found |= {Scope("level", str(level)): own} if level else {}
    for (name,), own in sample.split(["competition"]):
        found[Scope("competition", competition=str(name))] = own
    for _, own in sample.split(["season_number"]):
        found[Scope("season", competition=own["competition"][0], season=own["season"][0])] = own
    return found


class Analysis:
    """A project's Scores and standings. A model is known by its key: its name in the data."""

    def __init__(self, dataset: Dataset, settings: ScoringSettings) -> None:
        self.dataset, self.settings = dataset, settings
        self.matches, forecasts = with_squads_apart(dataset.matches, settings), dataset.forecasts
        for name in settings.leaderboard:
            if name not in (known := [*METRICS, "chance_best"]):
                hint = did_you_mean(name, known) or f" Choose from {listed(known)}."
                raise UserError(f"sitegen.toml: leaderboard has no column {quoted(name)}.{hint}")
        self.draw_rules = draw_rules(forecasts, self.matches, settings.draws)
        scores = score(self.matches, forecasts[forecasts["stands"]], self.draw_rules)
        own = dataset.own.loc[scores.index]
        groups = own_divisions(settings.groups, own)
        self.scores = scores.assign(
            **built_in_columns(scores, self.matches),
            **{division.column: values for division, values in groups.items()},
        )
        # The author's other columns are there only where they were asked for, and stay private.
        self.unpublished = [
            str(name)
            for name in own.columns
            if name not in self.scores and not str(name).startswith(GROUP)
        ]
        self.scores = self.scores.join(own[self.unpublished]) if self.unpublished else self.scores
        taken = {header_key(division.name) for division in groups}
        self.divisions = [*groups, *(one for one in BUILT_IN if one.name not in taken)]
        self.sample = Sample(self.scores)
        self.models: list[str] = list(forecasts["model"].cat.categories)
        self.benchmark = self.model_named(settings.benchmark or "")
        self.has_backtests = bool(scores["backtest"].any())
        self.has_record = dataset.has_record
        self.rules = Rules(settings.rank_by)
        self._pass = lru_cache(_PASSES_KEPT)(self._work_out)

    def model_named(self, name: str) -> str | None:
        return next((model for model in self.models if name_key(model) == name_key(name)), None)

    @cached_property
    def reforecasts(self) -> dict[str, pd.DataFrame]:
        """For each model, all its forecasts of the matches that it forecast more than once."""
        forecasts = self.dataset.forecasts
        forecasts = forecasts[forecasts["stands"] | forecasts["earlier"]]
        repeated = forecasts[forecasts.duplicated(["match", "model"], keep=False)]
        return {str(model): own for model, own in repeated.groupby("model", observed=True)}

    @cached_property
    def samples(self) -> dict[Scope, Sample]:
        """Every scope that has a scored prediction."""
        return by_scope(self.sample)

    @cached_property
    def archived(self) -> dict[Scope, Archive]:
        return self.seasons_of(self.dataset.archives)

    @cached_property
    def finished(self) -> set[Scope]:
        """The seasons that are over, which is judged from the data and never from the clock."""
        last_day = self.scores.groupby("season_number")["date"].max()
        long_ago = set(last_day.index[last_day < last_day.max() - _LONGEST_BREAK])
        found = set(self.archived)
        for _, of_a_competition in groupby(self.scopes("season"), lambda one: one.competition):
            *earlier, latest = of_a_competition
            found.update(earlier)
            if self.season_number(latest) in long_ago or self._has_run_its_course(latest, earlier):
                found.add(latest)
        return found

    def _has_run_its_course(self, season: Scope, earlier: Sequence[Scope]) -> bool:
        """Whether it has no match to come, and is as long as any before it.

        That takes two earlier seasons, since a log often starts in the middle of one.
        """
        number, is_played = self.matches["season_number"], self.matches["outcome"].notna()
        lengths, own = np.bincount(number, is_played), self.season_number(season)
        is_full = all(lengths[own] >= lengths[self.season_number(one)] for one in earlier)
        return len(earlier) > 1 and is_full and bool(is_played[number == own].all())

    def seasons_of(self, archives: Sequence[Archive]) -> dict[Scope, Archive]:
        """Archives by their season's present name, which an alias may have changed."""
        archives = [archive for archive in archives if not archive.holds_outlooks]
        seasons = {
            (loose_key(s.competition), season_key(s.season)): s for s in self.scopes("season")
        }
        keys = (
            (
                loose_key(self.settings.unaliased(a.manifest.competition)),
                season_key(a.manifest.season),
            )
            for a in archives
        )
        return {
            seasons[key]: one for key, one in zip(keys, archives, strict=True) if key in seasons
        }

    def scopes(self, kind: str) -> list[Scope]:
        return [scope for scope in self.samples if scope.kind == kind]

    @property
    def parts(self) -> list[Scope]:
        """What a project divides into: its competitions or, if it has one, its seasons."""
        competitions = self.scopes("competition")
        return competitions if len(competitions) > 1 else self.scopes("season")[::-1]

    def season_number(self, season: Scope) -> int:
        return int(self.samples[season]["season_number"][0])

    def standings(self, scope: Scope) -> Standings:
        scopes, at = self._passes[scope]
        return self._overall if scopes == (OVERALL,) else self._pass(scopes)[at]

    @cached_property
    def targets(self) -> list[Target]:
        """The targets that some prediction is scored on."""
        return [target for target in self.sample.targets if self.sample.scored_on(target).any()]

    @property
    def other_targets(self) -> list[Target]:
        """Those of its targets that have a page of their own."""
        return [target for target in self.targets if not target.is_about_the_winner]

    @cached_property
    def metrics(self) -> list[Metric]:
        """The metrics that the site explains: those that it always has, and its targets' too."""
        return [m for m in self.sample.metrics if m.key in _ALWAYS or TARGET_OF[m] in self.targets]

    @cached_property
    def _overall(self) -> Standings:
        return Standings.of(self.sample, self.rules)

    @cached_property
    def _passes(self) -> dict[Scope, tuple[tuple[Scope, ...], int]]:
        """For each scope, those that are worked out with it, and its place among them.

        Scopes that hold the same matches, such as a project's only competition, share a place.
        """
        first_with: dict[tuple[int, ...], Scope] = {}
        stand_in = {
            scope: first_with.setdefault((len(sample), *sample.positions[[0, -1]]), scope)
            for scope, sample in self.samples.items()
        }
        places: dict[Scope, tuple[tuple[Scope, ...], int]] = {}
        for _, of_a_kind in groupby(first_with.values(), key=lambda scope: scope.kind):
            scopes = list(of_a_kind)
            for those in in_passes([self.samples[scope] for scope in scopes]):
                together = tuple(scopes[at] for at in those)
                places |= {scope: (together, at) for at, scope in enumerate(together)}
        return {scope: places[other] for scope, other in stand_in.items()}

    def _work_out(self, scopes: Sequence[Scope]) -> list[Standings]:
        # Samples of their own, whose columns go when the pass does.
        samples = [self.samples[scope].take(slice(None)) for scope in scopes]
        return [*standings_of_each(samples, self.rules)]

    def find(
        self, level: str | None = None, competition: str | None = None, season: str | None = None
    ) -> list[Scope]:
        """The scopes that a person means by these names; a season alone may be several."""
        competition = competition and self.settings.unaliased(competition)
        wanted = {"level": level, "competition": competition, "season": season}
        given = {field: name for field, name in wanted.items() if name is not None}
        if level is not None and len(given) > 1:
            raise UserError("Give a level, or a competition and season, but not both.")
        found = self.scopes([*given][-1] if given else "all")
        for field, name in given.items():
            found = _named(found, field, name)
        return found


def _named(scopes: Sequence[Scope], field: str, name: str) -> list[Scope]:
    """The scopes whose level, competition or season has this name. It is an error if none does."""
    known = dict.fromkeys(getattr(scope, field) for scope in scopes)
    key: Callable[[str], str] = season_key if field == "season" else name_key
    if field == "competition" and name_key(name) not in map(name_key, known):
        key = loose_key
    if found := [scope for scope in scopes if key(getattr(scope, field)) == key(name)]:
        return found
    hint = did_you_mean(name, known) if field != "season" else ""
    raise UserError(
        f"No prediction is scored in the {field} {quoted(name)}."
        + (hint or (f" There are: {listed(known)}." if known else ""))
    )

"""The scored project, and the scopes that it is reported by."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import pandas as pd

from sitegen.archives.format import Archive
from sitegen.config import Settings
from sitegen.dataset import Dataset
from sitegen.names import name_key
from sitegen.problems import UserError
from sitegen.reading.cells import season_key
from sitegen.scoring.metrics import METRICS
from sitegen.scoring.sample import Sample
from sitegen.scoring.scores import draw_rules, score
from sitegen.scoring.standings import Standings
from sitegen.wording import did_you_mean, listed, quoted


@dataclass(frozen=True)
class Scope:
    kind: Literal["all", "level", "competition", "season"]
    level: str = ""
    competition: str = ""
    season: str = ""

    @property
    def title(self) -> str:
        return " ".join(filter(None, (self.level, self.competition, self.season))) or "Overall"


OVERALL = Scope("all")


class Analysis:
    """A model is known everywhere by its key: its name in the data."""

    def __init__(
        self, dataset: Dataset, settings: Settings, own: pd.DataFrame | None = None
    ) -> None:
        """`own` has further columns for each forecast, which Scores takes in."""
        self.dataset, self.settings = dataset, settings
        self.matches, forecasts = dataset.matches, dataset.forecasts
        for name in settings.leaderboard:
            if name not in (known := [*METRICS, "chance_best"]):
                hint = did_you_mean(name, known) or f" Choose from {listed(known)}."
                raise UserError(f"sitegen.toml: leaderboard has no column {quoted(name)}.{hint}")
        self.draw_rules = draw_rules(forecasts, self.matches, settings.draws)
        self.scores = score(self.matches, forecasts[~forecasts["earlier"]], self.draw_rules)
        if own is not None and len(own.columns):
            self.scores = self.scores.join(own.drop(columns=self.scores.columns, errors="ignore"))
        self.sample = Sample(self.scores)
        self.models: list[str] = list(forecasts["model"].cat.categories)
        self.benchmark = self.model_named(settings.benchmark or "")
        self._standings: dict[tuple[int, int] | Scope, Standings] = {}

    def model_named(self, name: str) -> str | None:
        return next((model for model in self.models if name_key(model) == name_key(name)), None)

    @cached_property
    def reforecasts(self) -> dict[str, pd.DataFrame]:
        """For each model, all its forecasts of the matches that it forecast more than once."""
        forecasts = self.dataset.forecasts
        repeated = forecasts[forecasts.duplicated(["match", "model"], keep=False)]
        return {str(model): own for model, own in repeated.groupby("model", observed=True)}

    @cached_property
    def samples(self) -> dict[Scope, Sample]:
        """Every scope that has a scored prediction."""
        found = {OVERALL: self.sample} if len(self.sample) else {}
        for (level,), own in self.sample.split(["level"]):
            found |= {Scope("level", str(level)): own} if level else {}
        for (name,), own in self.sample.split(["competition"]):
            found[Scope("competition", competition=str(name))] = own
        for _, own in self.sample.split(["season_number"]):
            found[Scope("season", competition=own["competition"][0], season=own["season"][0])] = own
        return found

    @cached_property
    def archived(self) -> dict[Scope, Archive]:
        return self.seasons_of(self.dataset.archives)

    def seasons_of(self, archives: Sequence[Archive]) -> dict[Scope, Archive]:
        """Archives by their season's present name, which an alias may have changed."""
        seasons = {
            (name_key(s.competition), season_key(s.season)): s for s in self.scopes("season")
        }
        keys = (
            (name_key(self._unaliased(a.manifest.competition)), season_key(a.manifest.season))
            for a in archives
        )
        return {
            seasons[key]: archive
            for key, archive in zip(keys, archives, strict=True)
            if key in seasons
        }

    def _unaliased(self, competition: str) -> str:
        aliases = self.settings.competition_aliases.items()
        return next(
            (name for name, others in aliases if name_key(competition) in map(name_key, others)),
            competition,
        )

    def scopes(self, kind: str) -> list[Scope]:
        return [scope for scope in self.samples if scope.kind == kind]

    def season_number(self, season: Scope) -> int:
        return int(self.samples[season]["season_number"][0])

    def standings(self, scope: Scope) -> Standings:
        """Scopes that hold the same matches, such as a project's only competition, share one."""
        rows = self.samples[scope].positions
        key = (int(rows[0]), len(rows)) if rows[-1] - rows[0] + 1 == len(rows) else scope
        if key not in self._standings:
            self._standings[key] = Standings(self.samples[scope], self.settings.rank_by)
        return self._standings[key]

    def find(
        self, level: str | None = None, competition: str | None = None, season: str | None = None
    ) -> list[Scope]:
        """The scopes that a person means by these names; a season alone may be several."""
        wanted = {
            "level": level,
            "competition": competition and self._unaliased(competition),
            "season": season,
        }
        given = {field: name for field, name in wanted.items() if name is not None}
        if level is not None and len(given) > 1:
            raise UserError("Give a level, or a competition and season, but not both.")
        found = self.scopes([*given][-1] if given else "all")
        for field, name in given.items():
            known = dict.fromkeys(getattr(scope, field) for scope in found)
            key = season_key if field == "season" else name_key
            found = [scope for scope in found if key(getattr(scope, field)) == key(name)]
            if not found:
                hint = did_you_mean(name, known) if field != "season" else ""
                raise UserError(
                    f"No prediction is scored in the {field} {quoted(name)}."
                    + (hint or (f" There are: {listed(known)}." if known else ""))
                )
        return found

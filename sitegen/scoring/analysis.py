"""The scored project, and the scopes that it is reported by."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from sitegen.archive_format import Archive
from sitegen.arrays import Array, codes, split_by
from sitegen.config import Settings
from sitegen.matching.dataset import Dataset
from sitegen.names import name_key
from sitegen.problems import UserError, did_you_mean, listed, quoted
from sitegen.reading.cells import season_key
from sitegen.scoring.scores import score
from sitegen.scoring.standings import Standings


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
    def __init__(self, dataset: Dataset, settings: Settings) -> None:
        self.dataset, self.settings = dataset, settings
        self.matches, forecasts = dataset.matches, dataset.forecasts
        self.scores = score(self.matches, forecasts[~forecasts["earlier"]], settings.draws)
        self.model_keys: list[str] = list(forecasts["model"].cat.categories)
        self.model_names = [settings.model(key).name or key for key in self.model_keys]
        self.benchmark = self.model_code(settings.benchmark or "")
        self.day: Array = self.matches["day"].to_numpy()
        self.round_number: Array = self.matches["round_number"].to_numpy()
        self._names: dict[str, Array] = {}
        self._standings: dict[tuple[int, int] | Scope, Standings] = {}

    def model_code(self, name: str) -> int | None:
        keys = [*map(name_key, self.model_keys)]
        return keys.index(name_key(name)) if name_key(name) in keys else None

    def names(self, column: str) -> Array:
        """A column of `matches` as text, empty where it is missing."""
        if column not in self._names:
            names = np.array([*self.matches[column].cat.categories, ""], dtype=object)
            self._names[column] = names[codes(self.matches[column])]
        return self._names[column]

    @cached_property
    def rows(self) -> dict[Scope, Array]:
        """Every scope that has a scored prediction, with its positions in `scores`."""
        match = self.scores.match
        found = {OVERALL: np.arange(len(match))}
        for kind in "level", "competition":
            names = self.matches[kind].cat.categories
            for name, rows in zip(
                names, split_by(codes(self.matches[kind])[match], len(names)), strict=True
            ):
                found[Scope(kind, **{kind: name})] = rows
        competition, season = self.names("competition"), self.names("season")
        for rows in split_by(self.scores.season, int(self.scores.season.max(initial=-1)) + 1):
            for first in match[rows[:1]]:
                found[Scope("season", competition=competition[first], season=season[first])] = rows
        return {scope: rows for scope, rows in found.items() if len(rows)}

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
        return [scope for scope in self.rows if scope.kind == kind]

    def season_number(self, season: Scope) -> int:
        return int(self.scores.season[self.rows[season][0]])

    def standings(self, scope: Scope) -> Standings:
        """Scopes that hold the same matches, such as a project's only competition, share one."""
        rows = self.rows[scope]
        first, last = int(rows[0]), int(rows[-1])
        unbroken = last - first + 1 == len(rows)
        key = (first, last) if unbroken else scope
        if key not in self._standings:
            self._standings[key] = Standings(
                self.scores.take(slice(first, last + 1) if unbroken else rows)
            )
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

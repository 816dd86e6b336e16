"""What all pages share: the address of each page, and how models and matches are named."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from sitegen.archive_format import REPORT
from sitegen.arrays import Array, codes, run_starts
from sitegen.charts.palette import assign_slots
from sitegen.matching.calendar import DEFAULT_COMPETITION
from sitegen.names import slugs
from sitegen.reading.dates import spoken
from sitegen.reporting.findings import Findings
from sitegen.reporting.sides import SIDED, UNSIDED
from sitegen.scoring.analysis import OVERALL, Analysis, Scope
from sitegen.scoring.periods import Periods, choose_periods, round_title
from sitegen.scoring.summary import Summary
from sitegen.website.html import Key, link, text

spoken_once = cache(spoken)


@dataclass(frozen=True)
class Round:
    number: int
    season: Scope
    title: str
    path: str


class Site:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.settings = analysis.settings
        self.sides = (
            UNSIDED if analysis.matches["no_home"].all() and len(analysis.matches) else SIDED
        )
        best_first = []
        if OVERALL in analysis.rows:
            standings = analysis.standings(OVERALL)
            best_first = [standings.models[model] for model in standings.order]
        self.slots = assign_slots(len(analysis.model_keys), best_first)
        in_use = np.unique(codes(analysis.dataset.forecasts["model"])).tolist()
        model_slugs = slugs(analysis.model_keys)
        self.model_paths = {
            code: f"models/{model_slugs[analysis.model_keys[code]]}.html" for code in in_use
        }
        self.seasons: dict[str, list[Scope]] = {}
        for scope in analysis.scopes("season"):
            self.seasons.setdefault(scope.competition, []).append(scope)
        self.paths = self._scope_paths()
        self.archive_paths = {
            scope: f"{archive.site_folder}/{REPORT}" for scope, archive in analysis.archived.items()
        }
        self.team_names: list[str] = list(analysis.matches["home"].cat.categories)
        self.team_codes = codes(analysis.matches["home"]), codes(analysis.matches["away"])
        self.results: Array = analysis.matches[
            ["home_score", "away_score", "actual_margin", "outcome"]
        ].to_numpy()

    def _scope_paths(self) -> dict[Scope, str]:
        paths = {OVERALL: "index.html"}
        for level, slug in slugs(scope.level for scope in self.analysis.scopes("level")).items():
            paths[Scope("level", level)] = f"levels/{slug}.html"
        for competition, slug in slugs(self.seasons).items():
            paths[Scope("competition", competition=competition)] = f"competitions/{slug}/index.html"
            season_slugs = slugs(scope.season for scope in self.seasons[competition])
            for scope in self.seasons[competition]:
                paths[scope] = f"competitions/{slug}/{season_slugs[scope.season]}/index.html"
        return paths

    def download_path(self, season: Scope) -> str:
        return f"data/predictions/{'/'.join(self.paths[season].split('/')[1:3])}.csv"

    def season_of(self, match: int) -> Scope:
        names = self.analysis.names
        return Scope(
            "season", competition=names("competition")[match], season=names("season")[match]
        )

    @cache  # noqa: B019 (one Site lives as long as the build)
    def rounds(self, season: Scope) -> dict[int, Round]:
        """The rounds of a season that have a scored prediction, in order."""
        match = self.analysis.scores.match[self.analysis.rows[season]]
        first = match[run_starts(self.analysis.round_number[match])]
        names = self.analysis.names("round")[first].tolist()
        slug, folder = slugs(names), self.paths[season].removesuffix("index.html")
        return {
            number: Round(number, season, round_title(name), f"{folder}{slug[name]}.html")
            for number, name in zip(self.analysis.round_number[first].tolist(), names, strict=True)
        }

    def round_of(self, match: int) -> Round:
        return self.rounds(self.season_of(match))[int(self.analysis.round_number[match])]

    def series(self, code: int) -> dict[str, Any]:
        """The fields that identify a model in a chart."""
        return {"id": code, "name": self.analysis.model_names[code], "slot": self.slots[code]}

    def key(self, code: int) -> Key:
        return Key(self.analysis.model_names[code], self.slots[code], code)

    def model_label(self, code: int, root: str | None) -> str:
        """A model's swatch and name, as HTML; a link unless `root` is None."""
        name = self.analysis.model_names[code]
        label = text(name) if root is None else link(root + self.model_paths[code], name)
        return f'<i class="k{self.slots[code]}"></i>{label}'

    def teams(self, match: int) -> tuple[str, str]:
        names = self.analysis.names
        if home := names("home")[match]:
            return home, names("away")[match]
        return (
            f"Match {names('match_id')[match]}, {self.sides.home} side",
            f"{self.sides.away} side",
        )

    def result(self, match: int) -> str:
        """Such as `Harbour 24–17 Millers`."""
        home, away = self.teams(match)
        home_score, away_score, margin, outcome = self.results[match].tolist()
        if not np.isnan(home_score):
            return f"{home} {home_score:g}–{away_score:g} {away}"
        verb = {1: "beat", 0.5: "drew with", 0: "lost to"}[outcome]
        return f"{home} {verb} {away}" + (f" by {abs(margin):g}" if abs(margin) > 0 else "")

    def result_link(self, match: int, root: str | None) -> str:
        if root is None:
            return text(self.result(match))
        return link(root + self.round_of(match).path, self.result(match))

    def when(self, match: int) -> str:
        day = self.analysis.day[match]
        return (
            round_title(self.analysis.names("round")[match]) if np.isnan(day) else spoken_once(day)
        )

    def dates(self, matches: Array) -> str:
        days = self.analysis.day[matches]
        first, last = (spoken_once(end.reduce(days)) for end in (np.fmin, np.fmax))
        if first == last:
            return first
        shared = 1 if first.split()[1:] == last.split()[1:] else 2 if first[-4:] == last[-4:] else 3
        return f"{' '.join(first.split()[:shared])} to {last}"

    def season_title(self, season: Scope) -> str:
        return (
            f"{season.season} season" if season.competition == DEFAULT_COMPETITION else season.title
        )


class View:
    """One scope, as a page at one depth shows it. With no `root`, nothing is linked."""

    def __init__(self, site: Site, scope: Scope, root: str | None) -> None:
        self.site, self.scope, self.root = site, scope, root
        self.analysis = site.analysis
        self.standings = self.analysis.standings(scope)
        self.summary = self.standings.summary
        self.findings = Findings(self.standings, self.analysis.model_names)
        self.codes = self.standings.models
        self.names = [self.analysis.model_names[code] for code in self.codes]
        self.labels = [site.model_label(code, root) for code in self.codes]

    @cached_property
    def periods(self) -> Periods | None:
        return choose_periods(self.analysis, self.standings)

    @cached_property
    def by_period(self) -> tuple[Summary, Summary]:
        """The models' figures and the naive model's."""
        assert self.periods
        grouping = self.periods.of_row, len(self.periods.labels), self.periods.own_naive
        return self.standings.by_group(*grouping), self.standings.naive_by_group(*grouping)

    def link(self, scope: Scope, label: str) -> str:
        return text(label) if self.root is None else link(self.root + self.site.paths[scope], label)


def root_of(path: str) -> str:
    return "../" * path.count("/")

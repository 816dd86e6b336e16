"""The address of everything in the site."""

from collections.abc import Callable
from functools import cache
from urllib.parse import quote

from sitegen.basics.names import slugs
from sitegen.betting.figures import Book
from sitegen.betting.ledger import Ledger
from sitegen.figures.changes import Adviser
from sitegen.figures.data import Download, Model, Outlook, Round, Standing, Subject, Team
from sitegen.figures.view import Labels
from sitegen.outlooks.figures import Questions
from sitegen.outlooks.scoring import Outlooks
from sitegen.reading.stored.archive_format import REPORT
from sitegen.scoring.analysis import OVERALL, Scope
from sitegen.settings.config import SiteSettings


class Site:
    """Where each thing is, as a path from the top of the site."""

    def __init__(
        self,
        labels: Labels,
        settings: SiteSettings,
        ledger: Ledger | None,
        outlooks: Outlooks | None,
        every_model: Labels | None = None,
    ) -> None:
        self.labels, self.analysis, self.settings = labels, labels.analysis, settings
        self.adviser = self.of_every_model = Adviser(labels)
        if every_model and labels.spare_bookmakers:  # whom the exports keep
            self.of_every_model = Adviser(every_model)
        self.ledger, self.book = ledger, Book(ledger.bets, labels) if ledger else None
        self.outlooks, self.questions = outlooks, outlooks and Questions(outlooks, labels)
        asked = slugs(one.key for one in self.questions.each) if self.questions else {}
        self.question_paths = {key: f"outlooks/{slug}.html" for key, slug in asked.items()}
        slug, in_use = slugs(labels.names), set(self.analysis.dataset.forecasts["model"].unique())
        self.model_paths = {
            model: f"models/{slug[model]}.html" for model in labels.names if model in in_use
        }
        self.team_paths = {
            team: f"teams/{slug}.html" for team, slug in slugs(labels.paged_teams).items()
        }
        self.seasons: dict[str, list[Scope]] = {}
        for scope in self.analysis.scopes("season"):
            self.seasons.setdefault(scope.competition, []).append(scope)
        self.paths = self._scope_paths()
        self.archive_paths = {
            scope: f"{archive.site_folder}/{REPORT}"
            for scope, archive in self.analysis.archived.items()
        }
        self.path, self.addresses = cache(self._path), cache(self._addresses)
        self._round_slugs: dict[Scope, dict[str, str]] = {}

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

    def download(self, season: Scope) -> Download:
        competition, name = self.paths[season].split("/")[1:3]
        return Download(f"data/predictions/{competition}/{name}.csv", f"{competition}-{name}.csv")

    def model_slug(self, model: str) -> str:
        return self.model_paths[model].removeprefix("models/").removesuffix(".html")

    def _path(self, subject: Subject) -> str:
        match subject:
            case Model(key):
                return self.model_paths[key]
            case Team(name):
                return self.team_paths[name]
            case Standing(target):
                return f"targets/{target.replace('_', '-')}.html"
            case Outlook(question):
                return self.question_paths[question]
            case Download(path):
                return path
            case Round(_, season, name):
                if season not in self._round_slugs:
                    self._round_slugs[season] = slugs(r.name for r in self.labels.rounds(season))
                folder = self.paths[season].removesuffix("index.html")
                return f"{folder}{self._round_slugs[season][name]}.html"
        return subject if isinstance(subject, str) else self.paths[subject]

    def _addresses(self, root: str) -> Callable[[Subject], str]:
        """Gives addresses as seen from a page that reaches the top by `root`."""
        return cache(lambda subject: root + self.path(subject))


def root_of(path: str) -> str:
    return "../" * path.count("/")


def archived_download(folder: str, name: str) -> Download:
    """One of an archive's files, which is saved under its competition and season."""
    return Download(quote(f"{folder}/{name}"), "-".join([*folder.split("/")[1:], name]))

"""What surrounds every page: navigation, assets, and the link-preview tags."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from markupsafe import Markup

from sitegen.basics import limits
from sitegen.basics.names import slugs
from sitegen.basics.problems import Problems
from sitegen.basics.wording import round_title
from sitegen.charts.scripts import ChartScripts
from sitegen.figures.data import NO_TABLE, Table
from sitegen.figures.forecasts import Forecasts, Matches
from sitegen.figures.upcoming import Upcoming
from sitegen.figures.view import View
from sitegen.reporting.season_files import SeasonFiles
from sitegen.scoring.analysis import OVERALL, Scope
from sitegen.system.files import read_bytes
from sitegen.website.output import File
from sitegen.website.prose import Content
from sitegen.website.site import Site, root_of
from sitegen.website.theme import Theme, hashed

_SCRIPTS = ("site.js", "figures.js", "sharing.js")
_MOST_ESSAYS_IN_MENU = 4


class Link(NamedTuple):
    label: str
    path: str


COMPETITIONS = Link("Competitions", "competitions/index.html")
MODELS = Link("Models", "models/index.html")
TEAMS = Link("Teams", "teams/index.html")
COMPARE = Link("Head to head", "compare.html")
BREAKDOWNS = Link("Breakdowns", "breakdowns/index.html")
OUTLOOKS = Link("Outlooks", "outlooks/index.html")
BETTING = Link("Betting", "betting/index.html")
UPCOMING = Link("Upcoming", "upcoming.html")
ARCHIVE = Link("Archive", "archive/index.html")
RECORD = Link("Record", "record/index.html")
DATA = Link("Data", "data/index.html")


def neighbours(links: Sequence[Link | None], at: int) -> tuple[Link | None, Link | None]:
    return links[at - 1] if at else None, links[at + 1] if at + 1 < len(links) else None


class Page(NamedTuple):
    """What base.html needs to know of a page."""

    path: str
    title: str
    finding: str = ""
    crumbs: Sequence[Link] = ()
    previous: Link | None = None
    next: Link | None = None
    has_charts: bool = True


class Layout:
    def __init__(
        self,
        project: Path | None,
        site: Site,
        theme: Theme,
        scripts: ChartScripts,
        problems: Problems,
    ) -> None:
        self.site, self.theme = site, theme
        self.forecasts = Forecasts(site.labels)
        self.upcoming = Upcoming(site.labels, self.forecasts)
        self.content = Content(project, site, self.theme, problems)
        self.files = SeasonFiles(site.of_every_model.labels.analysis)
        relink = partial(
            self.content.links.relink, "templates/extra.css", "", "assets/style.css", is_image=True
        )
        contents = {
            "style": ("style.css", theme.stylesheet(site.settings, relink).encode()),
            "script": ("site.js", "".join(map(self.theme.text, _SCRIPTS)).encode()),
            "compare": ("compare.js", self.theme.text("compare.js").encode()),
            "charts": ("charts.js", scripts.specs),
            "vega": ("vega.js", scripts.vega),
        }
        if logo := theme.logo(site.settings):
            contents["logo"] = f"logo{logo.suffix.lower()}", read_bytes(logo, limits.FILE_BYTES)
        self.asset_paths = {role: hashed(*named) for role, named in contents.items()}
        self.assets: list[File] = [
            (self.asset_paths[role], content) for role, (_, content) in contents.items()
        ]
        essays = sorted(
            (p for p in self.content.pages.values() if p.in_navigation),
            key=lambda p: (p.order, p.path),
        )
        self.essays = [Link(page.nav_title, page.path) for page in essays]
        self.essays_have_index = len(essays) > _MOST_ESSAYS_IN_MENU
        self.has_feed = bool(site.settings.url) and site.analysis.scores["date"].notna().any()
        self.navigation = self._navigation()
        self._menus: dict[tuple[str, str], Markup] = {}
        self._shared = {
            "settings": site.settings,
            "sides": site.labels.sides,
            "assets": self.asset_paths,
            "has_feed": self.has_feed,
            "has_outlooks": bool(site.outlooks),
            "has_record": site.analysis.has_record,
            "amendments": site.analysis.dataset.amendments,
            "is_adrift": False,  # with no way to know where the rest of the site is
        }

    def _navigation(self) -> list[Link]:
        analysis = self.site.analysis
        scored = bool(analysis.samples)
        entries = (
            (Link("Leaderboard" if scored else "Home", "index.html"), True),
            (UPCOMING, self.upcoming.matches > 0),
            (COMPETITIONS, scored),
            (MODELS, bool(self.site.model_paths)),
            (TEAMS, bool(self.site.team_paths)),
            (COMPARE, scored and len(analysis.standings(OVERALL).models) > 1),
            (BREAKDOWNS, scored),
            (OUTLOOKS, bool(self.site.outlooks)),
            (BETTING, bool(self.site.ledger)),
            (RECORD, analysis.has_record),
            (ARCHIVE, bool(analysis.dataset.archives)),
            (Link("Scoring", "scoring.html"), True),
            (DATA, True),
        )
        essays = [Link("Articles", "articles.html")] if self.essays_have_index else self.essays
        return [link for link, shown in entries if shown] + essays

    @cached_property
    def rounds_to_come(self) -> dict[str, list[Link]]:
        """For each competition, a link to each of its rounds that has a match to come."""
        found = {}
        for name, folder in slugs(self.upcoming.by_competition).items():
            rounds = [one.round for one in self.upcoming.by_competition[name]]
            several = len({one.season for one in rounds}) > 1
            files = slugs(f"{one.season.season} {one.name}" for one in rounds)
            found[name] = [
                Link(
                    f"{one.season.season}: " * several + round_title(one.name),
                    f"upcoming/{folder}/{file}.html",
                )
                for one, file in zip(rounds, files.values(), strict=True)
            ]
        return found

    def view(self, scope: Scope = OVERALL) -> View:
        """A scope's view, in the colours of its own page."""
        return View(self.site.labels, scope).coloured()

    def _menu(self, root: str, current: str) -> Markup:
        if (root, current) not in self._menus:
            menu = self.theme.render(
                "menu.html", navigation=self.navigation, root=root, current=current
            )
            self._menus[root, current] = Markup(menu)
        return self._menus[root, current]

    def render(self, template: str, page: Page, root: str | None = None, **context: Any) -> File:
        root = root_of(page.path) if root is None else root
        menu = self._menu(root, page.crumbs[0].path if page.crumbs else page.path)
        prose = self.content.addition(page.path)
        logo = root + self.asset_paths["logo"] if "logo" in self.asset_paths else ""
        standard = {"page": page, "root": root, "menu": menu, "prose": prose, "logo": logo}
        context = self._shared | standard | context
        anchors = self.content.anchors.get(page.path)
        return page.path, self.theme.page(template, self.site.addresses(root), anchors, **context)

    def render_round(
        self, page: Page, matches: Matches, extent: str, scores: Table = NO_TABLE
    ) -> Iterator[File]:
        """A page of `matches`, which goes on to further pages if they are too many for one."""
        parts, stem = matches.in_parts(), page.path.removesuffix(".html")
        # No slug ends in an underscore and a short number.
        paths = [page.path, *(f"{stem}_{at + 1}.html" for at in range(1, len(parts)))]
        for path, part in zip(paths, parts, strict=True):
            own = page if path == page.path else page._replace(path=path)
            yield self.render(
                "round.html", own, matches=part, part_paths=paths, extent=extent, scores=scores
            )

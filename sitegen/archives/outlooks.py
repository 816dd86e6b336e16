"""Freezing a season's outlooks, in an archive of their own: the season may have no matches."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sitegen import __version__
from sitegen.archives.folders import checksums, write_archive
from sitegen.archives.report import frozen_page
from sitegen.archives.request import Request
from sitegen.basics.names import fingerprinted, loose_key, name_key, slugs
from sitegen.basics.problems import Problems
from sitegen.basics.wording import counted, listed
from sitegen.outlooks.figures import Questions
from sitegen.outlooks.scoring import Outlooks
from sitegen.reading.cells import season_key
from sitegen.reading.stored import archive_format
from sitegen.reading.stored.archive_format import Archive, Manifest
from sitegen.reading.stored.archives import archive_sheets
from sitegen.reporting.outlooks import stored_season
from sitegen.settings.config import Settings
from sitegen.system.spreadsheets import guarded, to_csv
from sitegen.website.site import Site
from sitegen.website.theme import Theme


class Season(NamedTuple):
    competition: str  # which may be empty
    name: str
    outlooks: Outlooks
    old: Archive | None

    @property
    def title(self) -> str:
        return f"the outlooks of {f'{self.competition} {self.name}'.strip()}"


class OutlookSeasons:
    """The seasons of outlooks that a request is for, and those of them that are to be written."""

    def __init__(
        self,
        project: Path,
        site: Site,
        settings: Settings,
        archives: Sequence[Archive],
        request: Request,
        problems: Problems,
    ) -> None:
        self._project, self._site, self._settings, self._request = project, site, settings, request
        self._problems, self._archives = problems, [a for a in archives if a.holds_outlooks]
        live = Outlooks.read(site.analysis.dataset.outlook_sheets, settings, problems)
        seasons = (
            Season(competition, name, own, self._archive_of(competition, name))
            for (competition, name), own in (live.split("competition", "season") if live else ())
        )
        self.wanted = [*filter(self._is_wanted, seasons)]
        new = (season for season in self.wanted if request.replace or not season.old)
        self.chosen = [
            season for season in map(self._checked, new) if len(season.outlooks.forecasts)
        ]

    def _archive_of(self, competition: str, season: str) -> Archive | None:
        for archive in self._archives:
            named = loose_key(self._settings.unaliased(archive.manifest.competition))
            if season_key(archive.manifest.season) == season_key(season) and (
                named == loose_key(competition)
            ):
                return archive
        return None

    def _is_wanted(self, season: Season) -> bool:
        competition, name = self._request.competition, self._request.season
        asked = loose_key(self._settings.unaliased(competition or season.competition))
        if asked != loose_key(season.competition):
            return False
        if name:
            return season_key(name) == season_key(season.name)
        return not season.outlooks.entrants["is_open"].any()

    def _checked(self, season: Season) -> Season:
        """The season less its open questions, to which it objects, as it does to any loss."""
        entrants, forecasts = season.outlooks.entrants, season.outlooks.forecasts
        if entrants["is_open"].any() and not self._request.unfinished:
            self._problems.errors.add(
                "unfinished seasons",
                f"Some of {season.title} are open: "
                f"{listed(entrants['question'][entrants['is_open']].unique(), 5)}. Add what "
                "happened first or, to freeze the season without them, add --unfinished.",
            )
        closed = Outlooks(
            entrants[~entrants["is_open"]], forecasts[~forecasts["is_open"]], self._settings
        )
        if (
            season.old
            and not self._request.drop_missing
            and (lost := self._lost(closed, season.old))
        ):
            self._problems.errors.add(
                "losses",
                f"Replacing {season.title} would lose {counted(lost, 'forecast')} that only the "
                "archive holds. Restore their files or, to lose them, add --drop-missing.",
            )
        return season._replace(outlooks=closed)

    def _lost(self, live: Outlooks, old: Archive) -> int:
        """How many fewer forecasts there now are, of any entrant by any model."""
        frozen = Outlooks.read(
            archive_sheets(old, self._settings, Problems()), self._settings, Problems()
        )
        if not frozen:  # it is damaged, but its manifest still has the count
            return max((old.manifest.outlooks or 0) - len(live.forecasts), 0)
        before, after = (
            one.forecasts.groupby(
                [
                    one.forecasts[name].map(name_key).astype(str)
                    for name in ("question", "team", "model")
                ]
            )["recorded"].agg(["size", "sum"])
            for one in (frozen, live)
        )
        return int(before.sub(after, fill_value=0).max(axis="columns").clip(lower=0).sum())

    def write(self, season: Season) -> str:
        label = season.old.label if season.old else self._free_label(season)
        questions, export = Questions(season.outlooks, self._site.labels), season.outlooks.export()
        report = frozen_page(
            "outlooks_report.html",
            season.title[0].upper() + season.title[1:],
            questions.finding,
            label.removeprefix("content/"),
            archive_format.OUTLOOK_FILES,
            self._settings,
            Theme(self._project, self._problems),
            questions=questions.each,
        )
        contents = {
            archive_format.REPORT: report.encode(),
            archive_format.OUTLOOKS: to_csv(guarded(stored_season(season.outlooks))),
            archive_format.METRICS: to_csv(guarded(export[export["scope"] == "season"])),
        }
        manifest = Manifest(
            format=archive_format.VERSION,
            written_by=f"sitegen {__version__}",
            competition=season.competition,
            season=season.name,
            finding=questions.finding,
            matches=0,
            predictions=0,
            draws=None,
            benchmark=None,
            models={},
            outlooks=len(season.outlooks.forecasts),
            sha256=checksums(contents),
        )
        write_archive(self._project, label, contents, manifest, season.old)
        size = counted(len(season.outlooks.forecasts), "forecast")
        return f"Archived {season.title} in {label}: {size}."

    def _free_label(self, season: Season) -> str:
        competition, name = season.competition or "all", season.name
        within, slug = (
            f"{archive_format.FOLDER}/{slugs([competition])[competition]}",
            slugs([name])[name],
        )
        if (self._project / within / (slug + archive_format.OF_OUTLOOKS)).exists():
            slug = fingerprinted(slug, season.title)
        return f"{within}/{slug}{archive_format.OF_OUTLOOKS}"

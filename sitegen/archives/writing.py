"""Freezing seasons into content/archive/."""

from collections.abc import Iterator
from contextlib import nullcontext
from datetime import date
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from sitegen import __version__
from sitegen.archives.folders import checksums, write_archive
from sitegen.archives.losses import lost_from_archive
from sitegen.archives.outlooks import OutlookSeasons
from sitegen.archives.report import season_report
from sitegen.archives.request import Request
from sitegen.basics.names import fingerprinted
from sitegen.basics.problems import Problems, UserError
from sitegen.basics.wording import counted, listed
from sitegen.betting.ledger import settle
from sitegen.charts.static import check_renderer
from sitegen.figures.forecasts import Forecasts
from sitegen.figures.view import Labels, View
from sitegen.matching.calendar import DEFAULT_COMPETITION
from sitegen.matching.dataset import load_dataset
from sitegen.reading.stored import archive_format
from sitegen.reading.stored.archive_format import Archive, Manifest
from sitegen.reading.stored.archives import find_archives
from sitegen.reporting import exports
from sitegen.reporting.bets import stored_bets
from sitegen.reporting.season_files import SeasonFiles
from sitegen.scoring.analysis import Analysis, Scope
from sitegen.settings.config import Settings
from sitegen.system.safe_writes import only_writer
from sitegen.system.spreadsheets import guarded, to_csv
from sitegen.system.workers import started
from sitegen.website.site import Site
from sitegen.website.theme import Theme

_DAYS_A_SEASON_MAY_RESUME = 45
_DAYS_OF_OFF_SEASON = 150
_DAYS_OF_A_FULL_YEAR = 300
_FEW = 5


def archive_seasons(
    project: Path, settings: Settings, request: Request, problems: Problems
) -> Iterator[str]:
    """Yields a line for each season, as it is done."""
    with nullcontext() if request.dry_run else only_writer(project / archive_format.FOLDER):
        yield from _archive(project, settings, request, problems)


def _archive(
    project: Path, settings: Settings, request: Request, problems: Problems
) -> Iterator[str]:
    archives = find_archives(project, problems)
    old = _to_replace(project, settings, request, archives) if request.replace else {}
    kept = [one for one in archives if one not in old.values() and not one.holds_outlooks]
    analysis = Analysis(load_dataset(project, settings, problems, kept), settings)
    site = Site(Labels(analysis), settings, settle(analysis.dataset, settings, problems), None)
    outlooks = OutlookSeasons(project, site, settings, archives, request, problems)
    chosen = _chosen(analysis, request, outlooks, problems)
    for scope in chosen:
        _check_season(analysis, scope, old.get(scope), request, problems)
        if scope in old and not request.drop_missing:
            _check_bets(site, scope, old[scope], problems)
    problems.stop_on_errors()
    if not (count := len(chosen) + len(outlooks.chosen)):
        yield "There is no finished season that is not archived."
    elif request.dry_run:
        titles = [(scope.title, scope in old) for scope in chosen]
        titles += [(season.title, bool(season.old)) for season in outlooks.chosen]
        yield from (
            f"Would {'replace' if is_old else 'archive'} {title}" for title, is_old in titles
        )
    else:
        check_renderer()
        writer = _Writer(project, site, problems)
        jobs = [partial(writer.render, scope, old.get(scope)) for scope in chosen]
        # Each process takes a second to start its renderer.
        with started(jobs, share=len(jobs) > _FEW) as rendered:
            yield from (writer.write(one, old.get(one.scope)) for one in rendered)
        yield from map(outlooks.write, outlooks.chosen)
        yield f"Commit {archive_format.FOLDER}/ to keep {'it' if count == 1 else 'them'}."


def _to_replace(
    project: Path, settings: Settings, request: Request, archives: list[Archive]
) -> dict[Scope, Archive]:
    """The archives to renew. Their seasons are read from data/ alone, so they may be damaged."""
    alone = settings.model_copy(update={"benchmark": None, "models": {}})
    live = Analysis(load_dataset(project, alone, Problems(), archives=[]), alone)
    wanted = _wanted(live, request, may_be_none=bool(live.dataset.outlook_sheets))
    return {scope: one for scope, one in live.seasons_of(archives).items() if scope in wanted}


def _chosen(
    analysis: Analysis, request: Request, outlooks: OutlookSeasons, problems: Problems
) -> list[Scope]:
    """The seasons that are wanted and not archived, less any that may be half of a season."""
    wanted = _wanted(analysis, request, may_be_none=bool(outlooks.wanted))
    chosen = [scope for scope in wanted if scope not in analysis.archived]
    if request.season and not (chosen or outlooks.chosen):
        titles = [*(scope.title for scope in wanted), *(one.title for one in outlooks.wanted)]
        raise UserError(
            f"Already archived: {listed(titles)}. To renew an archive from data/, add --replace."
        )
    for scope in [] if request.season else [s for s in chosen if _may_go_on(analysis, s)]:
        chosen.remove(scope)
        problems.warnings.add(
            "seasons that may go on",
            f"{scope.title} was left out: play resumes so soon that it may be half of a season. "
            'If so, say when seasons start, as with season_starts = "08-01" under '
            f"[competitions]. If not, archive it with --season {scope.season}.",
        )
    return chosen


def _check_season(
    analysis: Analysis, scope: Scope, old: Archive | None, request: Request, problems: Problems
) -> None:
    """Objects to a season that is unfinished, or that lacks what its `old` archive holds."""
    if not request.unfinished and (waiting := _upcoming_matches(analysis, scope)):
        problems.errors.add(
            "unfinished seasons",
            f"{scope.title} has {counted(waiting, 'upcoming match')}. Add the results first or, "
            "to freeze it without them, add --unfinished.",
        )
    if old and not request.drop_missing and (lost := lost_from_archive(analysis, scope, old)):
        problems.errors.add(
            "losses",
            f"Replacing {scope.title} would lose {lost} that only its archive holds. Restore the "
            "season's files or, to lose them, add --drop-missing.",
        )


def _bets_of(site: Site, scope: Scope) -> pd.DataFrame:
    if site.ledger is None:
        return pd.DataFrame()
    bets = site.ledger.bets
    return bets[bets["season_number"] == site.analysis.season_number(scope)]


def _check_bets(site: Site, scope: Scope, old: Archive, problems: Problems) -> None:
    if (lost := (old.manifest.bets or 0) - len(_bets_of(site, scope))) > 0:
        problems.errors.add(
            "losses",
            f"Replacing {scope.title} would lose {counted(lost, 'bet')} that only its archive "
            "holds. Restore the bets, their prices and the [betting] table or, to lose them, add "
            "--drop-missing.",
        )


def _wanted(analysis: Analysis, request: Request, may_be_none: bool) -> list[Scope]:
    """The seasons of matches that are asked for. Only outlooks may have a name that none has."""
    try:
        found = analysis.find(competition=request.competition, season=request.season)
    except UserError:
        if may_be_none:
            return []
        raise
    if request.season:
        return found
    within = found if request.competition else analysis.scopes("competition")
    played = analysis.matches[analysis.matches["outcome"].notna()]
    last = played.groupby("competition", observed=True)["season_number"].max()
    return [
        scope
        for scope in analysis.scopes("season")
        if Scope("competition", competition=scope.competition) in within
        and analysis.season_number(scope) < last[scope.competition]
    ]


def _may_go_on(analysis: Analysis, scope: Scope) -> bool:
    """Whether New Year may have cut one season in two, as it does a September-to-February one."""
    matches, number = analysis.matches, analysis.season_number(scope)
    own, later = (
        np.unique(matches["day"][matches["season_number"] == at].dropna())
        for at in (number, number + 1)
    )
    if not (len(own) and len(later)):
        return False
    first, last, resumed = (date.fromordinal(int(day)) for day in (own[0], own[-1], later[0]))
    if (scope.season, last.year, resumed.year) != (str(first.year), first.year, first.year + 1):
        return False
    pause = later[0] - own[-1]
    is_off_season = pause >= _DAYS_OF_OFF_SEASON or (resumed - first).days >= _DAYS_OF_A_FULL_YEAR
    return bool(pause < np.diff(own).max(initial=0) or not is_off_season)


def _upcoming_matches(analysis: Analysis, scope: Scope) -> int:
    """Fixtures and forecasts with no result, including any that name no competition or season."""
    matches, own = analysis.matches, analysis.season_number(scope)
    played = matches["outcome"].notna()
    end = matches["day"][played & (matches["season_number"] == own)].max()
    has_results = matches["season_number"].isin(matches["season_number"][played])
    perhaps = ~has_results & matches["competition"].isin([scope.competition, DEFAULT_COMPETITION])
    perhaps &= matches["day"].between(end, end + _DAYS_A_SEASON_MAY_RESUME)
    return int((matches["to_come"] & ((matches["season_number"] == own) | perhaps)).sum())


class _Rendered(NamedTuple):
    scope: Scope
    label: str  # its folder, from the project
    contents: dict[str, bytes]
    manifest: Manifest


class _Writer:
    def __init__(self, project: Path, site: Site, problems: Problems) -> None:
        self._project, self._analysis, self._site = project, site.analysis, site
        self._theme, self._forecasts = Theme(project, problems), Forecasts(self._site.labels)
        self._files = SeasonFiles(site.analysis)

    def render(self, scope: Scope, old: Archive | None) -> _Rendered:
        view = View(self._site.labels, scope, on_paper=True).coloured()
        label = old.label if old else self._free_label(scope)
        in_site = label.removeprefix("content/")
        metrics = exports.metrics_of_scopes(self._analysis, [scope])
        contents = {
            archive_format.REPORT: season_report(
                view, self._site.settings, self._theme, self._forecasts, in_site
            ).encode(),
            archive_format.RESULTS: self._files.archive_results(scope),
            archive_format.PREDICTIONS: self._files.archive_predictions(scope),
            archive_format.METRICS: to_csv(guarded(metrics)),
        }
        if len(bets := _bets_of(self._site, scope)):
            contents[archive_format.BETS] = stored_bets(self._analysis.dataset, bets)
        return _Rendered(scope, label, contents, self._manifest(view, contents))

    def write(self, rendered: _Rendered, old: Archive | None) -> str:
        scope, label, contents, manifest = rendered
        write_archive(self._project, label, contents, manifest, old)
        before = f" (it had {old.manifest.predictions:,})" if old else ""
        return (
            f"Archived {scope.title} in {label}: "
            f"{counted(manifest.predictions, 'scored prediction')}{before}."
        )

    def _free_label(self, scope: Scope) -> str:
        _, competition, season, _ = self._site.paths[scope].split("/")
        within = f"{archive_format.FOLDER}/{competition}"
        is_taken = (self._project / within / season).exists()
        return f"{within}/{fingerprinted(season, scope.title) if is_taken else season}"

    def _manifest(self, view: View, contents: dict[str, bytes]) -> Manifest:
        analysis, standings, scope = self._analysis, view.standings.with_backtests(), view.scope
        return Manifest(
            format=archive_format.VERSION,
            written_by=f"sitegen {__version__}",
            competition=scope.competition,
            season=scope.season,
            finding=view.findings.headline.text,
            matches=standings.matches,
            predictions=len(standings.sample),
            draws=analysis.draw_rules[scope.competition],
            benchmark=analysis.benchmark if analysis.benchmark in standings.models else None,
            models={
                key: analysis.settings.model(key).model_dump(exclude_defaults=True)
                for key in standings.models
            },
            bets=len(_bets_of(self._site, scope)) or None,
            sha256=checksums(contents),
        )

"""The pages of one sample of matches: home, a level, a competition, a season and its rounds."""

from collections.abc import Iterator, Sequence
from typing import Any

from sitegen.figures import boards, head_to_head, listings, trends
from sitegen.figures.breakdowns import breakdown, misjudged_teams
from sitegen.figures.data import NO_TABLE
from sitegen.figures.dots import each_model
from sitegen.figures.findings import NOTHING_SCORED
from sitegen.figures.form import news
from sitegen.figures.matches import MODELS_IN_HALF_A_PAGE, MOST_MODEL_COLUMNS, upsets_and_calls
from sitegen.figures.notes import notes
from sitegen.figures.rounds import Rounds
from sitegen.figures.view import View
from sitegen.reporting.season_files import SeasonFiles
from sitegen.scoring.analysis import Scope
from sitegen.scoring.periods import latest_rounds
from sitegen.website.layout import Layout, Link, Page
from sitegen.website.output import File
from sitegen.wording import counted, round_title

COMPETITIONS = Link("Competitions", "competitions/index.html")
_LATEST_IN_FULL = 2


def standings_context(view: View) -> dict[str, Any]:
    """What standings.html needs."""
    standings, benchmark = view.standings, view.analysis.benchmark
    counts = counted(standings.matches, "match"), counted(len(standings.models), "model")
    return {
        "extent": " · ".join(filter(None, (*counts, view.labels.dates(view.sample["match"])))),
        "detail": view.findings.detail,
        "leaderboard": boards.leaderboard(view),
        "backtests": boards.backtests(view),
        "is_contested": len(standings.ranking.order) > 1,
        "notes": notes(view),
        "all_metrics": boards.all_metrics(view),
        "metrics": standings.metrics,
        "many_models": len(standings.models) > MODELS_IN_HALF_A_PAGE,
        "verdicts": head_to_head.leader_verdicts(view),
        "benchmark": boards.benchmark(view),
        "benchmark_name": view.names.get(benchmark or "", ""),
    }


def season_context(view: View) -> dict[str, Any]:
    """What a season's page and its archived report share."""
    upsets, calls = upsets_and_calls(view)
    misjudged, teams = misjudged_teams(view)
    return standings_context(view) | {
        "race": trends.race(view),
        "upsets": upsets,
        "calls": calls,
        "misjudged": misjudged,
        "teams": teams,
    }


def _neighbours(links: Sequence[Link], at: int) -> tuple[Link | None, Link | None]:
    return links[at - 1] if at else None, links[at + 1] if at + 1 < len(links) else None


def home(layout: Layout) -> Iterator[File]:
    site = layout.site
    if not site.analysis.samples:
        yield layout.render(
            "waiting.html",
            Page("index.html", site.settings.title, NOTHING_SCORED),
            upcoming=layout.upcoming,
        )
        return
    view, numbers = layout.view(), latest_rounds(site.analysis.sample)
    latest: list[dict[str, Any]] = []
    for number in numbers:
        round_ = site.labels.round_of(
            int(site.analysis.matches["round_number"].searchsorted(number))
        )
        entry: dict[str, Any] = {
            "title": site.labels.round_title(round_),
            "path": site.path(round_),
            "matches": None,
        }
        if len(latest) < _LATEST_IN_FULL:
            rounds = Rounds(layout.view(round_.season), layout.forecasts)
            entry |= {"finding": rounds.finding(round_), "matches": rounds.matches(round_)}
        latest.append(entry)
    # A lone competition would only repeat this page, so its seasons are listed instead.
    kind = "season" if len(site.seasons) == 1 else "competition"
    places = [Link(s.season or s.title, site.paths[s]) for s in site.analysis.scopes(kind)]
    yield layout.render(
        "home.html",
        Page("index.html", site.settings.title, view.findings.headline.text),
        **standings_context(view),
        form=news(view),
        latest=latest,
        crowded=len(view.standings.models) > MOST_MODEL_COLUMNS,
        upcoming=layout.upcoming,
        over_time=trends.over_time(view),
        by_model=each_model(view),
        by_competition=breakdown(view, "competition"),
        by_level=breakdown(view, "level"),
        places=places[::-1] if kind == "season" else places,
        levels=[Link(s.title, site.paths[s]) for s in site.analysis.scopes("level")],
        kind=kind,
    )


def competitions(layout: Layout) -> Iterator[File]:
    view = layout.view()
    scopes, levels = view.analysis.scopes("competition"), view.analysis.scopes("level")
    finding = (
        f"{counted(view.standings.matches, 'match')} scored in "
        f"{counted(len(scopes), 'competition')}."
    )
    yield layout.render(
        "competitions.html",
        Page(COMPETITIONS.path, COMPETITIONS.label, finding, has_charts=False),
        competitions=listings.leaders(view, scopes),
        levels=listings.leaders(view, levels),
        seasons=listings.leaders(
            view, view.analysis.scopes("season")[::-1] if len(scopes) == 1 else []
        ),
    )


def level_or_competition(layout: Layout, scope: Scope) -> Iterator[File]:
    site = layout.site
    view = layout.view(scope)
    is_level = scope.kind == "level"
    parts = site.seasons.get(scope.competition, [])[::-1]
    if is_level:
        parts = [
            Scope("competition", competition=c) for c in view.sample.grouping("competition").labels
        ]
    yield layout.render(
        "level.html" if is_level else "competition.html",
        Page(site.paths[scope], scope.title, view.findings.headline.text, [COMPETITIONS]),
        **standings_context(view),
        listing=listings.leaders(view, parts),
        winners=NO_TABLE if is_level else listings.winners(view, parts),
        over_time=trends.over_time(view),
        by_model=each_model(view),
        by_competition=breakdown(view, "competition") if is_level else [],
    )


def season(layout: Layout, files: SeasonFiles, scope: Scope) -> Iterator[File]:
    site = layout.site
    view, title = layout.view(scope), site.labels.season_title(scope)
    rounds = Rounds(view, layout.forecasts)
    crumbs = [
        COMPETITIONS,
        Link(scope.competition, site.paths[Scope("competition", competition=scope.competition)]),
    ]
    siblings = site.seasons[scope.competition]
    seasons = [Link(other.season, site.paths[other]) for other in siblings]
    yield site.download_path(scope), files.download(scope)
    yield layout.render(
        "season.html",
        Page(
            site.paths[scope],
            title,
            view.findings.headline.text,
            crumbs,
            *_neighbours(seasons, siblings.index(scope)),
        ),
        **season_context(view),
        rounds=rounds.listing(),
        download=site.download_path(scope),
        archived=site.archive_paths.get(scope),
    )
    crumbs = [*crumbs, Link(scope.season, site.paths[scope])]
    links = [Link(round_title(round_.name), site.path(round_)) for round_ in rounds.all]
    derived = any(
        marks.prob_derived or marks.margin_derived for marks in view.standings.marks.values()
    )
    for at, round_ in enumerate(rounds.all):
        yield layout.render(
            "round.html",
            Page(
                links[at].path,
                f"{title}: {links[at].label}",
                rounds.finding(round_),
                crumbs,
                *_neighbours(links, at),
                has_charts=False,
            ),
            extent=rounds.extent(round_),
            matches=rounds.matches(round_),
            scores=rounds.scores(round_),
            derived=derived,
            halves=rounds.has_halves(round_),
        )

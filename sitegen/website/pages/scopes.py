"""The pages of one sample of matches: home, a level, a competition, a season and its rounds."""

from collections.abc import Iterator, Sequence
from typing import Any

from sitegen.problems import counted
from sitegen.reporting.findings import NOTHING_SCORED
from sitegen.reporting.season_files import SeasonFiles
from sitegen.scoring.analysis import OVERALL, Scope
from sitegen.scoring.periods import latest_rounds
from sitegen.website.html import filter_box
from sitegen.website.layout import Layout, Link, Page
from sitegen.website.output import File
from sitegen.website.parts import boards, breakdowns, head_to_head, listings, trends
from sitegen.website.parts.form import form
from sitegen.website.parts.match_tables import (
    MODELS_IN_HALF_A_PAGE,
    MOST_MODEL_COLUMNS,
    upsets_and_calls,
)
from sitegen.website.parts.notes import notes
from sitegen.website.parts.rounds import Rounds
from sitegen.website.parts.teams import misjudged_teams
from sitegen.website.parts.uncertainty import by_model
from sitegen.website.site import Site, View, root_of

COMPETITIONS = Link("Competitions", "competitions/index.html")
_LATEST_IN_FULL = 2


def standings_context(view: View) -> dict[str, Any]:
    """What standings.html needs."""
    standings, benchmark = view.standings, view.analysis.benchmark
    counts = counted(standings.matches, "match"), counted(standings.size, "model")
    return {
        "extent": " · ".join(filter(None, (*counts, view.site.dates(standings.scores.match)))),
        "detail": view.findings.detail,
        "leaderboard": boards.leaderboard(view),
        "notes": notes(view),
        "all_metrics": boards.all_metrics(view),
        "metrics": standings.metrics,
        "many_models": standings.size > MODELS_IN_HALF_A_PAGE,
        "verdicts": head_to_head.leader_verdicts(view),
        "benchmark": boards.benchmark(view),
        "benchmark_name": "" if benchmark is None else view.analysis.model_names[benchmark],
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


def _view(site: Site, scope: Scope) -> View:
    return View(site, scope, root_of(site.paths[scope]))


def _neighbours(links: Sequence[Link], at: int) -> tuple[Link | None, Link | None]:
    return links[at - 1] if at else None, links[at + 1] if at + 1 < len(links) else None


def home(layout: Layout) -> Iterator[File]:
    site = layout.site
    if OVERALL not in site.analysis.rows:
        yield layout.render(
            "waiting.html",
            Page("index.html", site.settings.title, NOTHING_SCORED),
            upcoming=layout.upcoming,
        )
        return
    view, numbers = _view(site, OVERALL), latest_rounds(site.analysis)
    latest: list[dict[str, Any]] = []
    for number in numbers:
        round_ = site.round_of(int(site.analysis.round_number.searchsorted(number)))
        entry: dict[str, Any] = {
            "title": f"{site.season_title(round_.season)}: {round_.title}",
            "path": round_.path,
            "matches": None,
        }
        if len(latest) < _LATEST_IN_FULL:
            rounds = Rounds(View(site, round_.season, ""), layout.forecasts)
            at = rounds.position(number)
            entry |= {"finding": rounds.finding(at), "matches": rounds.matches(at)}
        latest.append(entry)
    # A lone competition would only repeat this page, so its seasons are listed instead.
    kind = "season" if len(site.seasons) == 1 else "competition"
    places = [Link(s.season or s.title, site.paths[s]) for s in site.analysis.scopes(kind)]
    yield layout.render(
        "home.html",
        Page("index.html", site.settings.title, view.findings.headline),
        **standings_context(view),
        form=form(view, numbers),
        latest=latest,
        crowded=view.standings.size > MOST_MODEL_COLUMNS,
        places_title=f"Every {kind}",
        upcoming=layout.upcoming,
        over_time=trends.over_time(view),
        by_model=by_model(view),
        by_competition=breakdowns.by_scope(view, "competition"),
        by_level=breakdowns.by_scope(view, "level"),
        places=places[::-1] if kind == "season" else places,
        levels=[Link(s.title, site.paths[s]) for s in site.analysis.scopes("level")],
        places_filter=filter_box(f"{kind}s", len(places)),
    )


def competitions(layout: Layout) -> Iterator[File]:
    view = View(layout.site, OVERALL, "../")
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
    view = _view(site, scope)
    is_level = scope.kind == "level"
    parts = (
        breakdowns.scopes_within(view, "competition")[0]
        if is_level
        else site.seasons[scope.competition][::-1]
    )
    yield layout.render(
        "level.html" if is_level else "competition.html",
        Page(site.paths[scope], scope.title, view.findings.headline, [COMPETITIONS]),
        **standings_context(view),
        listing=listings.leaders(view, parts),
        over_time=trends.over_time(view),
        by_model=by_model(view),
        by_competition=breakdowns.by_scope(view, "competition") if is_level else [],
    )


def season(layout: Layout, files: SeasonFiles, scope: Scope) -> Iterator[File]:
    site = layout.site
    view, title = _view(site, scope), site.season_title(scope)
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
            view.findings.headline,
            crumbs,
            *_neighbours(seasons, siblings.index(scope)),
        ),
        **season_context(view),
        rounds=rounds.listing(),
        download=site.download_path(scope),
        archived=site.archive_paths.get(scope),
    )
    crumbs = [*crumbs, Link(scope.season, site.paths[scope])]
    links = [Link(round_.title, round_.path) for round_ in rounds.all]
    derived = view.summary["n_prob_derived"].any() or view.summary["n_margin_derived"].any()
    for at, round_ in enumerate(rounds.all):
        yield layout.render(
            "round.html",
            Page(
                round_.path,
                f"{title}: {round_.title}",
                rounds.finding(at),
                crumbs,
                *_neighbours(links, at),
                has_charts=False,
            ),
            extent=" · ".join(filter(None, (rounds.size(at), rounds.dates(at)))),
            matches=rounds.matches(at),
            scores=rounds.scores(at),
            derived=derived,
        )

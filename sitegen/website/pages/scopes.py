"""The pages of one sample of matches: a level, a competition, a season and its rounds."""

from collections.abc import Iterator
from typing import Any

from sitegen.figures import boards, head_to_head, listings, trends
from sitegen.figures.breakdowns import breakdown, misjudged_teams
from sitegen.figures.data import NO_TABLE
from sitegen.figures.dots import each_model
from sitegen.figures.highlights import upsets_and_calls
from sitegen.figures.notes import notes
from sitegen.figures.rounds import Rounds
from sitegen.figures.view import View
from sitegen.scoring.analysis import Scope
from sitegen.scoring.groups import COMPETITION
from sitegen.website.layout import COMPETITIONS, Layout, Link, Page, neighbours
from sitegen.website.output import File, Piece
from sitegen.website.pages.data import of_scope
from sitegen.wording import counted, round_title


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


def level_or_competition(layout: Layout, scope: Scope) -> Iterator[File | Piece]:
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
        by_competition=breakdown(view, COMPETITION) if is_level else [],
    )
    yield from of_scope(layout, scope)


def season(layout: Layout, scope: Scope) -> Iterator[File | Piece]:
    site = layout.site
    view, title = layout.view(scope), site.labels.season_title(scope)
    rounds = Rounds(view, layout.forecasts)
    crumbs = [
        COMPETITIONS,
        Link(scope.competition, site.paths[Scope("competition", competition=scope.competition)]),
    ]
    siblings = site.seasons[scope.competition]
    seasons = [Link(other.season, site.paths[other]) for other in siblings]
    yield from of_scope(layout, scope)
    yield site.download(scope).path, layout.files.download(site.analysis.samples[scope].forecasts)
    yield layout.render(
        "season.html",
        Page(
            site.paths[scope],
            title,
            view.findings.headline.text,
            crumbs,
            *(around := neighbours(seasons, siblings.index(scope))),
        ),
        **season_context(view),
        rounds=rounds.listing(),
        download=site.download(scope),
        archived=site.archive_paths.get(scope),
    )
    crumbs = [*crumbs, Link(scope.season, site.paths[scope])]
    before, after = (link and link._replace(label=f"{link.label} season") for link in around)
    links = [Link(round_title(round_.name), site.path(round_)) for round_ in rounds.all]
    for at, round_ in enumerate(rounds.all):
        page = Page(
            links[at].path,
            f"{title}: {links[at].label}",
            rounds.finding(round_),
            crumbs,
            *neighbours([before, *links, after], at + 1),
            has_charts=False,
        )
        own = rounds.matches(round_), rounds.extent(round_), rounds.scores(round_)
        yield from layout.render_round(page, *own)

"""The pages of one sample of matches: a level, a competition, a season and its rounds."""

from collections.abc import Iterator
from typing import Any

from sitegen.basics.wording import counted, round_title
from sitegen.figures import boards, head_to_head, listings, trends
from sitegen.figures.breakdowns import breakdown, misjudged_teams
from sitegen.figures.dots import each_model
from sitegen.figures.highlights import upsets_and_calls
from sitegen.figures.leaderboards import leaderboard, other_targets
from sitegen.figures.notes import about_naive, notes
from sitegen.figures.rounds import Rounds
from sitegen.figures.view import View
from sitegen.scoring.analysis import Scope
from sitegen.scoring.groups import COMPETITION
from sitegen.website.layout import COMPETITIONS, Layout, Link, Page, neighbours
from sitegen.website.output import File

Context = dict[str, Any]  # a template's variables


def _extent(view: View) -> str:
    counts = counted(view.standings.matches, "match"), counted(len(view.standings.models), "model")
    return " · ".join(filter(None, (*counts, view.labels.dates(view.sample["match"]))))


def standings_context(view: View) -> Context:
    """What standings.html needs."""
    brief, full = leaderboard(view)
    return {
        "extent": _extent(view),
        "detail": view.findings.detail,
        "leaderboard": brief,
        "full_leaderboard": full,
        "backtests": boards.backtests(view),
        "is_contested": len(view.standings.ranking.order) > 1,
        "about_naive": about_naive(view),
        "notes": notes(view),
        "all_metrics": boards.all_metrics(view),
        "metrics": view.standings.metrics,
        "verdicts": head_to_head.leader_verdicts(view),
        "benchmark": boards.benchmark(view),
        "benchmark_name": view.names.get(view.analysis.benchmark or "", ""),
        "other_targets": other_targets(view),
    }


def season_context(view: View) -> Context:
    """What a season's page and its archived report share."""
    (upsets, calls), (misjudged, teams) = upsets_and_calls(view), misjudged_teams(view)
    story = {"upsets": upsets, "calls": calls, "misjudged": misjudged, "teams": teams}
    return standings_context(view) | story | {"race": trends.race(view)}


def pages(layout: Layout, scope: Scope) -> Iterator[File]:
    view = layout.view(scope)
    yield from _season(layout, view) if scope.kind == "season" else _group(layout, view)


def levels(layout: Layout) -> Iterator[File]:
    for level in layout.site.analysis.scopes("level"):
        yield from pages(layout, level)


def _group(layout: Layout, view: View) -> Iterator[File]:
    """The page of a competition or a level."""
    site, scope, context = layout.site, view.scope, standings_context(view)
    if scope.kind == "level":
        parts = [Scope("competition", "", c) for c in view.sample.grouping("competition").labels]
        skills = [metric for metric in view.standings.main_metrics if metric.is_skill]
        context["by_competition"] = breakdown(view, COMPETITION, skills)
    else:
        parts = site.seasons[scope.competition][::-1]
        context["winners"] = listings.winners(view, parts)
    yield layout.render(
        f"{scope.kind}.html",
        Page(site.paths[scope], scope.title, view.findings.headline.text, [COMPETITIONS]),
        **context,
        listing=listings.leaders(view, parts),
        over_time=trends.over_time(view, trends.charted(view)),
        by_model=each_model(view),
    )


def _season(layout: Layout, view: View) -> Iterator[File]:
    """A season's page, and the pages of its rounds."""
    site, scope = layout.site, view.scope
    rounds, page, download = (
        Rounds(view, layout.forecasts),
        _season_page(layout, view),
        site.download(scope),
    )
    yield layout.render(
        "season.html",
        page,
        **season_context(view),
        rounds=rounds.listing(),
        download=download,
        archived=site.archive_paths.get(scope),
    )
    matches = [rounds.matches(one, on_own_page=True) for one in rounds.all]
    extents, scores = [*map(rounds.extent, rounds.all)], [*map(rounds.scores, rounds.all)]
    for of_round in zip(
        [*_round_pages(layout, page, rounds)], matches, extents, scores, strict=True
    ):
        yield from layout.render_round(*of_round)


def _season_page(layout: Layout, view: View) -> Page:
    site, scope = layout.site, view.scope
    competition = Link(scope.competition, site.paths[Scope("competition", "", scope.competition)])
    siblings = site.seasons[scope.competition]
    links = [Link(other.season, site.paths[other]) for other in siblings]
    return Page(
        site.paths[scope],
        site.labels.season_title(scope),
        view.findings.headline.text,
        [COMPETITIONS, competition],
        *neighbours(links, siblings.index(scope)),
    )


def _round_pages(layout: Layout, season: Page, rounds: Rounds) -> Iterator[Page]:
    """Each round's Page. The first and last lead to the rounds next to them in other seasons."""
    site, scope = layout.site, rounds.all[0].season
    crumbs = [*season.crumbs, Link(scope.season, season.path)]
    before, after = _rounds_around(layout, scope)
    links = [Link(round_title(one.name), site.path(one)) for one in rounds.all]
    around = [before, *links, after]
    for at, (one, (label, path)) in enumerate(zip(rounds.all, links, strict=True)):
        title, finding = f"{season.title}: {label}", rounds.finding(one)
        yield Page(path, title, finding, crumbs, around[at], around[at + 2], has_charts=False)


def _rounds_around(layout: Layout, season: Scope) -> tuple[Link | None, Link | None]:
    """The round before a season's first, and the one after its last, which may be to come."""
    site, seasons = layout.site, layout.site.seasons[season.competition]

    def link(other: Scope, end: int) -> Link:
        one = site.labels.rounds(other)[end]
        return Link(f"{other.season}: {round_title(one.name)}", site.path(one))

    before = link(seasons[at - 1], -1) if (at := seasons.index(season)) else None
    if season != seasons[-1]:
        return before, link(seasons[at + 1], 0)
    if to_come := layout.rounds_to_come.get(season.competition):
        return before, to_come[0]._replace(label=f"{to_come[0].label}, to come")
    return before, None

"""The pages of one sample of matches: a level, a competition, a season and its rounds.

Several are made together, each step for all of them before the next. That keeps the step's code
in the processor's cache, which saves a fifth of the time.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, product, repeat
from typing import Any

from sitegen.basics.wording import counted, round_title
from sitegen.figures import boards, head_to_head, listings, trends
from sitegen.figures.breakdowns import breakdown, misjudged_teams
from sitegen.figures.dots import each_model
from sitegen.figures.highlights import upsets_and_calls
from sitegen.figures.notes import notes
from sitegen.figures.rounds import Rounds
from sitegen.figures.view import View
from sitegen.scoring.analysis import Analysis, Scope
from sitegen.scoring.groups import COMPETITION
from sitegen.scoring.standings import Standings
from sitegen.website.layout import COMPETITIONS, Layout, Link, Page, neighbours
from sitegen.website.output import File, Piece
from sitegen.website.pages.data import of_scope
from sitegen.website.site import Site

Context = dict[str, Any]  # a template's variables


def _extent(view: View) -> str:
    counts = counted(view.standings.matches, "match"), counted(len(view.standings.models), "model")
    return " · ".join(filter(None, (*counts, view.labels.dates(view.sample["match"]))))


def _contexts(views: Sequence[View], **variables: Callable[[View], Any]) -> list[Context]:
    values = zip(*([*map(make, views)] for make in variables.values()), strict=True)
    return [dict(zip(variables, own, strict=True)) for own in values]


def standings_contexts(views: Sequence[View], **more: Callable[[View], Any]) -> list[Context]:
    """What standings.html needs, and any `more` variables."""
    return _contexts(
        views,
        extent=_extent,
        detail=lambda view: view.findings.detail,
        leaderboard=boards.leaderboard,
        backtests=boards.backtests,
        is_contested=lambda view: len(view.standings.ranking.order) > 1,
        notes=notes,
        all_metrics=boards.all_metrics,
        metrics=lambda view: view.standings.metrics,
        verdicts=head_to_head.leader_verdicts,
        benchmark=boards.benchmark,
        benchmark_name=lambda view: view.names.get(view.analysis.benchmark or "", ""),
        **more,
    )


def season_contexts(views: Sequence[View]) -> list[Context]:
    """What a season's page and its archived report share."""
    contexts = standings_contexts(views, race=trends.race)
    for context, view in zip(contexts, views, strict=True):
        context["upsets"], context["calls"] = upsets_and_calls(view)
    for context, view in zip(contexts, views, strict=True):
        context["misjudged"], context["teams"] = misjudged_teams(view)
    return contexts


def pages(layout: Layout, scopes: Sequence[Scope]) -> Iterator[File | Piece]:
    _work_out_standings(layout.site.analysis, scopes)
    views = [layout.view(scope) for scope in scopes]
    yield from [piece for view in views for piece in of_scope(layout, view)]
    yield from _seasons(layout, [view for view in views if view.scope.kind == "season"])
    yield from _groups_of_seasons(layout, [view for view in views if view.scope.kind != "season"])


def _work_out_standings(analysis: Analysis, scopes: Sequence[Scope]) -> None:
    """Each keeps what is asked of it, ready for its pages."""
    steps: tuple[Callable[[Standings], object], ...] = (
        lambda one: one.summary,
        lambda one: one.rankings,
        lambda one: [one.pairs(ranking.loss).verdicts for ranking in one.rankings],
        lambda one: [one.chances(ranking) for ranking in one.rankings],
    )
    for step, standings in product(steps, map(analysis.standings, scopes)):
        step(standings)


def _groups_of_seasons(layout: Layout, views: Sequence[View]) -> Iterator[File]:
    """Competitions and levels."""
    site = layout.site

    def parts(view: View) -> list[Scope]:
        if view.scope.kind == "competition":
            return site.seasons[view.scope.competition][::-1]
        return [Scope("competition", "", c) for c in view.sample.grouping("competition").labels]

    contexts = standings_contexts(
        views,
        listing=lambda view: listings.leaders(view, parts(view)),
        over_time=trends.over_time,
        by_model=each_model,
    )
    for view, context in zip(views, contexts, strict=True):
        scope = view.scope
        if scope.kind == "level":
            context["by_competition"] = breakdown(view, COMPETITION)
        else:
            context["winners"] = listings.winners(view, parts(view))
        page = Page(site.paths[scope], scope.title, view.findings.headline.text, [COMPETITIONS])
        yield layout.render(f"{scope.kind}.html", page, **context)


def _seasons(layout: Layout, views: Sequence[View]) -> Iterator[File]:
    site, contexts = layout.site, season_contexts(views)
    rounds = [Rounds(view, layout.forecasts) for view in views]
    own_pages = [_season_page(layout, view) for view in views]
    yield from [
        (site.download(scope).path, layout.files.download(site.analysis.samples[scope].forecasts))
        for scope in (view.scope for view in views)
    ]
    yield from [
        layout.render(
            "season.html",
            page,
            **context,
            rounds=own.listing(),
            download=site.download(view.scope),
            archived=site.archive_paths.get(view.scope),
        )
        for view, page, context, own in zip(views, own_pages, contexts, rounds, strict=True)
    ]
    of_rounds = map(_round_pages, repeat(site), own_pages, rounds)
    each_round = zip(
        [*chain.from_iterable(of_rounds)],
        [own.matches(one, on_own_page=True) for own in rounds for one in own.all],
        [own.extent(one) for own in rounds for one in own.all],
        [own.scores(one) for own in rounds for one in own.all],
        strict=True,
    )
    yield from [file for parts in each_round for file in layout.render_round(*parts)]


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


def _round_pages(site: Site, season: Page, rounds: Rounds) -> Iterator[Page]:
    """The first leads back to the season before, and the last on to the next."""
    crumbs = [*season.crumbs, Link(rounds.all[0].season.season, season.path)]
    before, after = (
        link and link._replace(label=f"{link.label} season")
        for link in (season.previous, season.next)
    )
    links = [Link(round_title(one.name), site.path(one)) for one in rounds.all]
    around = [before, *links, after]
    for at, (one, (label, path)) in enumerate(zip(rounds.all, links, strict=True)):
        title, finding = f"{season.title}: {label}", rounds.finding(one)
        yield Page(path, title, finding, crumbs, around[at], around[at + 2], has_charts=False)

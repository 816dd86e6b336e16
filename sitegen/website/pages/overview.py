"""The pages about all the matches: home, the breakdowns and the list of competitions."""

from collections.abc import Iterator
from typing import Any

from sitegen.basics.wording import counted
from sitegen.figures import listings, trends
from sitegen.figures.boards import main_metrics
from sitegen.figures.breakdowns import breakdown, shown_divisions
from sitegen.figures.data import NO_TABLE
from sitegen.figures.dots import each_model
from sitegen.figures.findings import NOTHING_SCORED
from sitegen.figures.form import news
from sitegen.figures.rounds import Rounds
from sitegen.figures.view import View
from sitegen.scoring.groups import TEAM
from sitegen.scoring.periods import latest_rounds
from sitegen.website.layout import BREAKDOWNS, COMPETITIONS, Layout, Link, Page
from sitegen.website.output import File
from sitegen.website.pages.scopes import standings_context

_LATEST_MATCHES = 3
_MOST_PLACES = 12


def home(layout: Layout) -> Iterator[File]:
    site = layout.site
    outlooks = site.questions.table(only_leaders=True) if site.questions else NO_TABLE
    if not site.analysis.samples:
        on_bets = site.book.finding if site.book and len(site.book.figures) else ""
        finding = site.questions.finding if site.questions else on_bets or NOTHING_SCORED
        yield layout.render(
            "waiting.html",
            Page("index.html", site.settings.title, finding),
            upcoming=layout.upcoming,
            has_bets=bool(on_bets),
            outlooks=outlooks,
        )
        return
    view, numbers = layout.view(), site.analysis.matches["round_number"]
    last, *others = (
        site.labels.round_of(int(numbers.searchsorted(number)))
        for number in latest_rounds(site.analysis.sample)
    )
    rounds = Rounds(View(view.labels, last.season), layout.forecasts)
    matches = rounds.matches(last)
    latest: dict[str, Any] = {"title": site.labels.round_title(last), "path": site.path(last)}
    latest |= {"finding": rounds.finding(last), "count": len(matches.matches)}
    # A lone competition would only repeat this page, so its seasons are listed instead.
    kind = "season" if len(site.seasons) == 1 else "competition"
    places = [Link(s.season or s.title, site.paths[s]) for s in site.analysis.scopes(kind)]
    yield layout.render(
        "home.html",
        Page("index.html", site.settings.title, view.findings.headline.text),
        **standings_context(view),
        form=news(view),
        outlooks=outlooks,
        latest=latest | {"matches": matches.first(_LATEST_MATCHES)},
        span="week" if others else "round",
        same_week=[Link(site.labels.round_title(one), site.path(one)) for one in others],
        upcoming=layout.upcoming,
        over_time=trends.over_time(view, main_metrics(view)[:1]),
        places=(places[::-1] if kind == "season" else places)[:_MOST_PLACES],
        place_count=len(places),
        levels=[Link(s.title, site.paths[s]) for s in site.analysis.scopes("level")],
        kind=kind,
    )


def breakdowns(layout: Layout) -> Iterator[File]:
    if BREAKDOWNS not in layout.navigation:
        return
    view = layout.view()
    metrics = list(dict.fromkeys(ranking.loss.headline for ranking in view.standings.rankings))
    divisions = (one for one in shown_divisions(view) if one is not TEAM)
    sections = {f"By {one.title}": breakdown(view, one, metrics) for one in divisions}
    yield layout.render(
        "breakdowns.html",
        Page(BREAKDOWNS.path, BREAKDOWNS.label, view.findings.headline.text),
        over_time=trends.over_time(view, trends.charted(view)),
        by_model=each_model(view),
        sections={title: charts for title, charts in sections.items() if charts},
    )


def competitions(layout: Layout) -> Iterator[File]:
    if COMPETITIONS not in layout.navigation:
        return
    view = layout.view()
    scopes, levels = view.analysis.scopes("competition"), view.analysis.scopes("level")
    matches = counted(view.standings.matches, "match")
    finding = f"{matches} scored in {counted(len(scopes), 'competition')}."
    seasons = view.analysis.scopes("season")[::-1] if len(scopes) == 1 else []
    yield layout.render(
        "competitions.html",
        Page(COMPETITIONS.path, COMPETITIONS.label, finding, has_charts=False),
        competitions=listings.leaders(view, scopes),
        levels=listings.leaders(view, levels),
        seasons=listings.leaders(view, seasons),
    )

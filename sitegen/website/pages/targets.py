"""A page of standings for each target that is not about the winner."""

from collections.abc import Iterator

from sitegen.figures import listings, trends
from sitegen.figures.breakdowns import breakdown, shown_divisions
from sitegen.figures.data import Standing
from sitegen.figures.dots import each_model
from sitegen.scoring.groups import TEAM
from sitegen.website.layout import Layout, Page
from sitegen.website.output import File
from sitegen.website.pages.scopes import standings_context


def pages(layout: Layout) -> Iterator[File]:
    if not layout.site.analysis.samples:
        return
    whole = layout.view()
    for target in whole.standings.other_targets:
        view = whole.on(target).coloured()
        divisions = (one for one in shown_divisions(view) if one is not TEAM)
        headline = view.standings.ranking.loss.headline
        sections = {f"By {one.title}": breakdown(view, one, [headline]) for one in divisions}
        parts = [scope for scope in view.analysis.parts if view.standings_in(scope).models]
        yield layout.render(
            "target.html",
            Page(layout.site.path(Standing(target.key)), target.title, view.findings.headline.text),
            **standings_context(view),
            listing=listings.leaders(view, parts if len(parts) > 1 else []),
            over_time=trends.over_time(view, [*dict.fromkeys([headline, *trends.charted(view)])]),
            by_model=each_model(view),
            sections={title: charts for title, charts in sections.items() if charts},
        )

"""A page of standings for each target that is not about the winner."""

from collections.abc import Iterator

from sitegen.figures import trends
from sitegen.figures.breakdowns import breakdown, shown_divisions
from sitegen.figures.data import Standing
from sitegen.figures.dots import each_model
from sitegen.scoring.groups import TEAM
from sitegen.website.layout import Layout, Page
from sitegen.website.output import File
from sitegen.website.pages.scopes import standings_context


def pages(layout: Layout) -> Iterator[File]:
    for view in layout.view().of_other_targets() if layout.site.analysis.samples else ():
        target, headline = view.standings.targets[0], view.standings.ranking.loss.headline
        divisions = (one for one in shown_divisions(view) if one is not TEAM)
        sections = {f"By {one.title}": breakdown(view, one, [headline]) for one in divisions}
        yield layout.render(
            "target.html",
            Page(layout.site.path(Standing(target.key)), target.title, view.findings.headline.text),
            **standings_context(view),
            over_time=trends.over_time(view, trends.charted(view)),
            by_model=each_model(view),
            sections={title: charts for title, charts in sections.items() if charts},
        )

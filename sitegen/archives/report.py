"""A season as one self-contained page, for its archive."""

from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from sitegen.basics.wording import round_title
from sitegen.charts.static import to_svg, with_own_ids
from sitegen.figures.chart import Chart
from sitegen.figures.forecasts import Forecasts, Marks
from sitegen.figures.reliability import calibration
from sitegen.figures.rounds import Rounds
from sitegen.figures.view import View
from sitegen.reading.stored import archive_format
from sitegen.settings.config import SiteSettings
from sitegen.targets.winner import WINNER
from sitegen.website.layout import Page
from sitegen.website.pages.scopes import season_context
from sitegen.website.site import archived_download, root_of
from sitegen.website.theme import Theme

_CHART_WIDTH = 440


def season_report(
    view: View, settings: SiteSettings, theme: Theme, forecasts: Forecasts, folder: str
) -> str:
    """The page of a season's archive, which will stand in this `folder` of the site."""
    rounds = Rounds(view, forecasts)
    calibrations = (
        (view.names[model], calibration(view, model, WINNER)) for model in view.standings.order
    )
    every_match = [(round_title(one.name), rounds.matches(one)) for one in rounds.all]
    return frozen_page(
        "report.html",
        view.labels.season_title(view.scope),
        view.findings.headline.text,
        folder,
        archive_format.FILES,
        settings,
        theme,
        **season_context(view),
        sides=view.labels.sides,
        draws=view.analysis.draw_rules[view.scope.competition],
        calibrations=[(name, found) for name, found in calibrations if found],
        rounds=every_match,
        key=Marks.of(*(matches for _, matches in every_match)),
    )


def frozen_page(
    template: str,
    title: str,
    finding: str,
    folder: str,
    files: Sequence[str],
    settings: SiteSettings,
    theme: Theme,
    /,
    **context: Any,
) -> str:
    """A page that needs no script and no other file. It links to the archive's other `files`."""

    def draw(chart: Chart) -> Markup:
        return theme.draw(
            chart, to_svg(chart.kind, chart.data, chart.params, _CHART_WIDTH, chart.height)
        )

    path = f"{folder}/{archive_format.REPORT}"
    page = theme.page(
        template,
        **context,
        **theme.inlined(settings),
        page=Page(path, title, finding, has_charts=False),
        root=root_of(path),
        files=[archived_download(folder, name)._replace(path=name) for name in files[1:]],
        settings=settings,
        # The rest of the site is not frozen with it.
        assets={},
        menu="",
        prose="",
        amendments=(),
        has_feed=False,
        is_adrift=False,
        draw=draw,
        frozen=True,
    )
    return with_own_ids(page)

"""A season as one self-contained page, for its archive."""

from markupsafe import Markup

from sitegen.charts.static import to_svg
from sitegen.figures.chart import Chart
from sitegen.figures.forecasts import Forecasts
from sitegen.figures.reliability import calibration
from sitegen.figures.rounds import Rounds
from sitegen.figures.view import View
from sitegen.website.pages.scopes import season_context
from sitegen.website.theme import Theme, inline_css
from sitegen.wording import round_title

_CHART_WIDTH = 440


def season_report(view: View, theme: Theme, forecasts: Forecasts) -> str:
    rounds, settings = Rounds(view, forecasts), view.analysis.settings

    def draw(chart: Chart) -> Markup:
        return theme.draw(
            chart, to_svg(chart.kind, chart.data, chart.params, _CHART_WIDTH, chart.height)
        )

    calibrations = ((view.names[model], calibration(view, model)) for model in view.standings.order)
    return theme.render(
        "report.html",
        **season_context(view),
        settings=settings,
        stylesheet=inline_css(theme.stylesheet(settings)),
        draw=draw,
        sides=view.labels.sides,
        frozen=True,
        draws=view.analysis.draw_rules[view.scope.competition],
        title=view.labels.season_title(view.scope),
        finding=view.findings.headline.text,
        calibrations=[(name, found) for name, found in calibrations if found],
        rounds=[(round_title(r.name), rounds.matches(r)) for r in rounds.all],
    )

"""A season as one self-contained page, for its archive."""

from markupsafe import Markup

from sitegen.charts.static import to_svg
from sitegen.scoring.analysis import Scope
from sitegen.website.html import Figure
from sitegen.website.pages.scopes import season_context
from sitegen.website.parts.match_tables import Forecasts
from sitegen.website.parts.reliability import calibration
from sitegen.website.parts.rounds import Rounds
from sitegen.website.site import Site, View
from sitegen.website.theme import Theme, inline_css

_CHART_WIDTH = 440


def season_report(site: Site, theme: Theme, forecasts: Forecasts, scope: Scope) -> str:
    view = View(site, scope, root=None)
    rounds = Rounds(view, forecasts)

    def draw(figure: Figure) -> Markup:
        svg = to_svg(figure.kind, figure.data, figure.params, _CHART_WIDTH, figure.height)
        return Markup(theme.render("figure.html", figure=figure, svg=Markup(svg)))

    calibrations = ((view.names[model], calibration(view, model)) for model in view.standings.order)
    return theme.render(
        "report.html",
        **season_context(view),
        settings=site.settings,
        stylesheet=inline_css(theme.stylesheet(site.settings)),
        draw=draw,
        sides=site.sides,
        frozen=True,
        title=site.season_title(scope),
        finding=view.findings.headline,
        calibrations=[(name, found) for name, found in calibrations if found],
        rounds=[
            (round_.title, rounds.matches_for_paper(at)) for at, round_ in enumerate(rounds.all)
        ],
    )

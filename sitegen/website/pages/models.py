"""A page for each model, the list of them, and the comparison page."""

from collections.abc import Iterator

from markupsafe import Markup

from sitegen.problems import counted
from sitegen.scoring.analysis import OVERALL
from sitegen.website.html import filter_box
from sitegen.website.layout import Layout, Link, Page
from sitegen.website.output import File
from sitegen.website.parts import head_to_head, history, listings, reliability, trends
from sitegen.website.parts.margin_figures import margin_figures
from sitegen.website.parts.notes import notes
from sitegen.website.site import Site, View

MODELS = Link("Models", "models/index.html")
_TRENDS = ("brier_skill", "rmse_skill", "accuracy", "log_loss")


def _overall(site: Site) -> View | None:
    return View(site, OVERALL, "../") if OVERALL in site.analysis.rows else None


def _sentences(view: View | None, code: int, name: str) -> tuple[str, str]:
    if not view or code not in view.codes:
        return f"No forecast by {name} has a result yet.", ""
    model = view.codes.index(code)
    return view.findings.of_model(model), view.findings.record(model)


def index(layout: Layout) -> Iterator[File]:
    site, view = layout.site, _overall(layout.site)
    best_first = [view.codes[model] for model in view.standings.order] if view else []
    cards = [
        (
            Markup(site.model_label(code, "../")),
            *_sentences(view, code, site.analysis.model_names[code]),
        )
        for code in dict.fromkeys([*best_first, *site.model_paths])
    ]
    finding = (
        view.findings.headline if view else f"{counted(len(cards), 'model')}, with no result yet."
    )
    yield layout.render(
        "models.html",
        Page(MODELS.path, MODELS.label, finding, has_charts=False),
        cards=cards,
        filter_box=filter_box("Models", len(cards)),
    )


def each(layout: Layout) -> Iterator[File]:
    """One job, so that only one process pays for importing SciPy and dividing up the sample."""
    site, view = layout.site, _overall(layout.site)
    analysis = site.analysis
    levels = [View(site, scope, "../") for scope in analysis.scopes("level")]
    for code, path in site.model_paths.items():
        name = analysis.model_names[code]
        finding, record = _sentences(view, code, name)
        page = Page(path, name, finding, [MODELS])
        if not view or code not in view.codes:
            yield layout.render("page.html", page)
            continue
        model = view.codes.index(code)
        own = [level for level in levels if code in level.codes]
        partial = [
            level
            for level in own
            if level.summary["n"][level.codes.index(code)] < view.summary["n"][model]
        ]
        by_level = (reliability.calibration(level, level.codes.index(code)) for level in partial)
        competitions = analysis.scopes("competition")
        members = (
            analysis.model_code(member)
            for member in site.settings.model(analysis.model_keys[code]).average_of
        )
        yield layout.render(
            "model.html",
            page,
            detail=record,
            extent=site.dates(view.standings.scores.match[view.standings.model == model]),
            members=[analysis.model_names[member] for member in members if member is not None],
            notes=notes(view, model),
            overall=listings.of_model(view, model, [OVERALL, *(level.scope for level in partial)]),
            listing=listings.of_model(
                view,
                model,
                competitions if len(competitions) > 1 else analysis.scopes("season")[::-1],
            ),
            listing_title="By competition" if len(competitions) > 1 else "By season",
            over_time=trends.over_time(view, _TRENDS, model),
            verdicts=[
                *filter(
                    None,
                    (head_to_head.verdicts(view, model, r.loss) for r in view.standings.rankings),
                )
            ],
            calibration=reliability.calibration(view, model),
            calibration_by_level=[*filter(None, by_level)],
            margins=margin_figures(view, model),
            lead_time=history.lead_time_figures(view, model),
            versions=history.versions(view, model),
        )


def comparison(layout: Layout) -> Iterator[File]:
    view = View(layout.site, OVERALL, "")
    grids = [
        (r.loss, found)
        for r in view.standings.rankings
        if (found := head_to_head.grid(view, r.loss))
    ]
    yield layout.render(
        "compare.html",
        Page("compare.html", "Head to head", view.findings.headline),
        leader=view.names[view.standings.order[0]],
        grids=grids,
        rivalries=head_to_head.rivalries(view),
    )

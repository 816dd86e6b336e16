"""A page for each model, the list of them, and the comparison page."""

from collections.abc import Iterator

from sitegen.figures import boards, head_to_head, history, listings, reliability, trends
from sitegen.figures.margins import margin_charts
from sitegen.figures.notes import notes
from sitegen.figures.view import View
from sitegen.scoring.analysis import OVERALL
from sitegen.scoring.metrics import ACCURACY, METRICS, SKILLS
from sitegen.website.layout import Layout, Link, Page
from sitegen.website.output import File
from sitegen.wording import counted

MODELS = Link("Models", "models/index.html")
_TRENDS = [*SKILLS, ACCURACY, METRICS["log_loss"]]


def _sentences(view: View | None, model: str, name: str) -> tuple[str, str]:
    if not view or model not in view.standings.models:
        return f"No forecast by {name} has a result yet.", ""
    return view.findings.of_model(model), view.findings.record(model)


def index(layout: Layout) -> Iterator[File]:
    labels, view = layout.site.labels, layout.view() if layout.site.analysis.samples else None
    cards = [
        (labels.model(model), *_sentences(view, model, labels.names[model]))
        for model in dict.fromkeys(
            [*(view.standings.order if view else []), *layout.site.model_paths]
        )
    ]
    finding = (
        view.findings.headline.text
        if view
        else f"{counted(len(cards), 'model')}, with no result yet."
    )
    yield layout.render(
        "models.html", Page(MODELS.path, MODELS.label, finding, has_charts=False), cards=cards
    )


def each(layout: Layout) -> Iterator[File]:
    """One job, so that only one process pays for dividing up the sample."""
    labels, analysis = layout.site.labels, layout.site.analysis
    view = layout.view() if analysis.samples else None
    levels, competitions = (
        [*map(layout.view, analysis.scopes("level"))],
        analysis.scopes("competition"),
    )
    parts = competitions if len(competitions) > 1 else analysis.scopes("season")[::-1]
    for model, path in layout.site.model_paths.items():
        finding, record = _sentences(view, model, labels.names[model])
        page = Page(path, labels.names[model], finding, [MODELS])
        if not view or model not in view.standings.models:
            yield layout.render("page.html", page)
            continue
        own = [level for level in levels if model in level.standings.models]
        partial = [level for level in own if level.summary[model].n < view.summary[model].n]
        members = map(analysis.model_named, analysis.settings.model(model).average_of)
        verdicts = (head_to_head.verdicts(view, model, r.loss) for r in view.standings.rankings)
        yield layout.render(
            "model.html",
            page,
            detail=record,
            extent=labels.dates(view.sample["match"][view.sample.is_by(model)]),
            members=[labels.names[member] for member in members if member],
            notes=notes(view, model),
            backtests=boards.backtests(view, model),
            overall=listings.of_model(view, model, [OVERALL, *(level.scope for level in partial)]),
            listing=listings.of_model(view, model, parts),
            listing_title=f"By {parts[0].kind}",
            over_time=trends.over_time(view, _TRENDS, model),
            verdicts=[*filter(None, verdicts)],
            calibration=reliability.calibration(view, model),
            calibration_by_level=[
                *filter(None, (reliability.calibration(v, model) for v in partial))
            ],
            margins=margin_charts(view, model),
            lead_time=history.lead_time_charts(view, model),
            versions=history.versions(view, model),
        )


def comparison(layout: Layout) -> Iterator[File]:
    view = layout.view()
    yield layout.render(
        "compare.html",
        Page("compare.html", "Head to head", view.findings.headline.text),
        leader=view.names[view.standings.order[0]],
        grids=[
            (r.loss, grid) for r in view.standings.rankings if (grid := head_to_head.grid(view, r))
        ],
        rivalries=head_to_head.rivalries(view),
    )

"""A page for each model, the list of them, and the comparison page."""

import math
from collections.abc import Iterator
from typing import Any

from pydantic_core import to_json

from sitegen.basics.wording import counted
from sitegen.figures import boards, head_to_head, listings, reliability, trends
from sitegen.figures.lead_time import lead_time_charts
from sitegen.figures.margins import margin_charts
from sitegen.figures.notes import notes
from sitegen.figures.picker import Picker
from sitegen.figures.spots import Spots
from sitegen.figures.versions import retraining
from sitegen.figures.view import View
from sitegen.scoring.metrics import ACCURACY, METRICS, SKILLS
from sitegen.website.layout import COMPARE, MODELS, Layout, Page
from sitegen.website.output import File

_TRENDS = [*SKILLS, ACCURACY, METRICS["log_loss"]]


def _sentences(view: View | None, model: str, name: str) -> tuple[str, str]:
    if not view or model not in view.standings.models:
        return f"No forecast by {name} has a result yet.", ""
    return view.findings.of_model(model), view.findings.record(model)


def index(layout: Layout) -> Iterator[File]:
    if MODELS not in layout.navigation:
        return
    labels, view = layout.site.labels, layout.view() if layout.site.analysis.samples else None
    cards = [
        (labels.model(model), *_sentences(view, model, labels.names[model]))
        for model in dict.fromkeys(
            [*(view.standings.order if view else []), *layout.site.model_paths]
        )
    ]
    waiting = f"{counted(len(cards), 'model')}, with no result yet."
    finding = view.findings.headline.text if view else waiting
    yield layout.render(
        "models.html", Page(MODELS.path, MODELS.label, finding, has_charts=False), cards=cards
    )


def each(layout: Layout) -> Iterator[File]:
    """One job, so that only one process pays for dividing up the sample."""
    site, analysis = layout.site, layout.site.analysis
    whole = layout.view() if analysis.samples else None
    spots = Spots(whole) if whole else None
    levels = [*map(layout.view, analysis.scopes("level"))]
    competitions = analysis.scopes("competition")
    parts = competitions if len(competitions) > 1 else analysis.scopes("season")[::-1]
    placed = {
        scope: listings.Placed.of(analysis, scope)
        for scope in (*analysis.scopes("all"), *analysis.scopes("level"), *parts)
    }
    for model, path in site.model_paths.items():
        name, badge = site.labels.names[model], f"badges/{site.model_slug(model)}.svg"
        finding, record = _sentences(whole, model, name)
        page = Page(path, name, finding, [MODELS])
        yield badge, layout.theme.render("badge.svg", name=name, figures=_badge(whole, model))
        if not (whole and spots) or model not in whole.standings.models:
            yield layout.render("page.html", page)
            continue
        view = whole.coloured(model)
        own = [level.coloured(model) for level in levels if model in level.standings.models]
        partial = [level for level in own if level.summary[model].n < view.summary[model].n]
        members = map(analysis.model_named, analysis.settings.model(model).average_of)
        verdicts = (head_to_head.verdicts(view, model, r.loss) for r in view.standings.rankings)
        versions = layout.versions.get(model)
        yield layout.render(
            "model.html",
            page,
            detail=record,
            extent=view.labels.dates(view.sample["match"][view.sample.is_by(model)]),
            members=[view.names[member] for member in members if member],
            notes=notes(view, model),
            backtests=boards.backtests(view, model),
            overall=listings.of_model(view, model, [placed[v.scope] for v in (view, *partial)]),
            listing=listings.of_model(view, model, [placed[scope] for scope in parts]),
            listing_title=f"By {parts[0].kind}",
            retraining=retraining(view.labels, versions) if versions else None,
            weaknesses=spots.of(view, model),
            over_time=trends.over_time(view, _TRENDS, model),
            verdicts=[*filter(None, verdicts)],
            calibration=reliability.calibration(view, model),
            calibration_by_level=[
                *filter(None, (reliability.calibration(v, model) for v in partial))
            ],
            margins=margin_charts(view, model),
            lead_time=lead_time_charts(view, model),
            on_record=f"{view.standings.marks[model].recorded:,} of {view.summary[model].n:,}"
            if analysis.has_record
            else "",
            badge=badge,
            slug=site.model_slug(model),
        )


def _badge(view: View | None, model: str) -> str:
    if not view or model not in view.standings.models:
        return "no result yet"
    record, marks = view.summary[model], view.standings.marks[model]
    picks = record.of(ACCURACY)
    parts = [f"{ACCURACY.show(picks.value)} of {picks.n:,} right"] if picks.n else []
    parts += [
        f"{skill.label} {skill.show(record.of(skill).value)}"
        for skill in SKILLS
        if math.isfinite(record.of(skill).value)
    ][:1]
    parts += ["with hindsight"] if marks.hindsight else ["with backtests"] if marks.backtest else []
    return " · ".join(parts) or "no result yet"


def comparison(layout: Layout) -> Iterator[File]:
    if COMPARE not in layout.navigation:
        return
    site, view = layout.site, layout.view()
    order, first, picker = view.standings.order, head_to_head.first_rivalry(view), Picker(view)
    is_few = len(order) <= head_to_head.MOST_IN_A_GRID
    grids = ((r.loss, head_to_head.grid(view, r)) for r in view.standings.rankings if is_few)
    yield layout.render(
        "compare.html",
        Page(COMPARE.path, COMPARE.label, view.findings.headline.text),
        rivalry=first,
        models=[
            view.labels.series(m)
            | {"key": m, "slug": site.model_slug(m), "label": head_to_head.marked(view, m)}
            for m in order
        ],
        losses=picker.losses,
        grids=[(loss, grid) for loss, grid in grids if grid],
        verdicts=[] if is_few else head_to_head.leader_verdicts(view),
    )
    if first:
        matches = picker.matches()
        matches["rounds"]["of"] = [*map(site.path, matches["rounds"]["of"])]
        # In a slug, only a fingerprint follows an underscore.
        yield _script("all_matches", matches)
        yield from (_script(site.model_slug(model), own) for model, own in picker.models())


def _script(name: str, value: Any) -> File:
    """A script and not JSON, since a page that is opened from disk cannot fetch."""
    return f"compare/{name}.js", b'sitegenPairs["%s"]=%s;\n' % (name.encode(), to_json(value))

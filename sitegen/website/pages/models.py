"""A page for each model, the list of them, and the comparison page."""

from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import urlencode

from pydantic_core import to_json

from sitegen.basics.wording import counted, percent
from sitegen.figures import boards, head_to_head, listings, reliability, trends
from sitegen.figures.data import NO_TABLE, Table
from sitegen.figures.lead_time import lead_time_charts
from sitegen.figures.margins import number_charts
from sitegen.figures.notes import notes
from sitegen.figures.other_targets import on_other_targets
from sitegen.figures.picker import Picker
from sitegen.figures.versions import retraining
from sitegen.figures.view import View
from sitegen.scoring.analysis import OVERALL, Scope
from sitegen.targets.lookups import TARGET_OF
from sitegen.targets.margin import MARGIN
from sitegen.targets.measures import Metric
from sitegen.targets.number import Number
from sitegen.targets.pick import ACCURACY
from sitegen.targets.three_way import THREE_WAY
from sitegen.targets.winner import WINNER
from sitegen.website.layout import COMPARE, MODELS, Layout, Page
from sitegen.website.output import File

_SPARE = "Another bookmaker stands for it on this site, and its other figures are in the downloads."


def _view_with(layout: Layout, model: str) -> View | None:
    """The standings that a model has a place in, if it has a scored forecast."""
    site = layout.site
    labels = site.of_every_model.labels if model in site.labels.spare_bookmakers else site.labels
    is_scored = labels.analysis.samples and model in labels.analysis.standings(OVERALL).models
    return View(labels, OVERALL) if is_scored else None


def _sentences(view: View | None, model: str, name: str) -> tuple[str, str]:
    if not view:
        return f"No forecast by {name} has a result yet.", ""
    return view.findings.of_model(model), view.findings.record(model)


def index(layout: Layout) -> Iterator[File]:
    if MODELS not in layout.navigation:
        return
    labels, view = layout.site.labels, layout.view() if layout.site.analysis.samples else None
    scored, spare = view.standings.order if view else [], labels.spare_bookmakers
    unscored = [model for model in layout.site.model_paths if model not in (*scored, *spare)]
    cards = [
        (labels.model(m), *_sentences(view if m in scored else None, m, labels.names[m]))
        for m in (*scored, *unscored)
    ]
    waiting = f"{counted(len(cards), 'model')}, with no result yet."
    finding = view.findings.headline.text if view else waiting
    yield layout.render(
        "models.html",
        Page(MODELS.path, MODELS.label, finding, has_charts=False),
        listing=listings.of_models(view, unscored) if view else NO_TABLE,
        cards=cards,
        spare_bookmakers=[*map(labels.model, spare)],
    )


def each(layout: Layout) -> Iterator[File]:
    """Every model's page and badge. It is one job, since they share the search for weak spots."""
    site = layout.site
    pages = _ModelPages(layout, layout.view()) if site.analysis.samples else None
    for model, path in site.model_paths.items():
        name, badge = site.labels.names[model], f"badges/{site.model_slug(model)}.svg"
        view = _view_with(layout, model)
        finding, record = _sentences(view, model, name)
        page = Page(path, name, finding, [MODELS])
        yield badge, layout.theme.render("badge.svg", name=name, figures=_badge(view, model))
        about: dict[str, Any] = {
            "detail": record,
            "bets": site.book.of_model(model) if site.book else [],
        }
        if pages and model in pages.models:
            about |= {"badge": badge, "slug": site.model_slug(model)}
            yield layout.render("model.html", page, **about | pages.context(model))
        else:
            if model in site.labels.spare_bookmakers:
                about["detail"] += f" {_SPARE}"
            yield layout.render("page.html", page, **about)


class _ModelPages:
    """The figures on the page of each model that has a scored forecast."""

    def __init__(self, layout: Layout, whole: View) -> None:
        self._layout, self._whole, analysis = layout, whole, layout.site.analysis
        self.models, self._adviser = whole.standings.models, layout.site.adviser
        self._levels = [*map(layout.view, analysis.scopes("level"))]
        self._parts = analysis.parts
        self._placed = {
            scope: listings.Placed.of(analysis, scope)
            for scope in (OVERALL, *analysis.scopes("level"), *self._parts)
        }

    def context(self, model: str) -> dict[str, Any]:
        view, analysis = self._whole.coloured(model), self._whole.analysis
        standings, n = view.standings, view.summary[model].n
        entered = (level for level in self._levels if model in level.standings.models)
        levels = [level.coloured(model) for level in entered if level.summary[model].n < n]
        verdicts = (head_to_head.verdicts(view, model, r.loss) for r in standings.rankings)
        versions, recorded = self._adviser.versions.get(model), standings.marks[model].recorded
        skills_first = sorted(standings.main_metrics, key=lambda metric: not metric.is_skill)
        by_level = (reliability.calibration(level, model, WINNER) for level in levels)
        return {
            "extent": view.labels.dates(view.sample["match"][view.sample.is_by(model)]),
            "changes": self._adviser.of(model),
            "members": _members(view, model),
            "notes": notes(view, model),
            "backtests": boards.backtests(view, model),
            "overall": self._listing(view, model, [one.scope for one in (view, *levels)]),
            "listing": self._listing(view, model, self._parts),
            "listing_title": f"By {self._parts[0].kind}",
            "retraining": retraining(view.labels, versions) if versions else None,
            "weaknesses": self._adviser.spots.of(view, model),
            "over_time": trends.over_time(view, [*filter(_is_a_trend, skills_first)], model),
            "verdicts": [*filter(None, verdicts)],
            "comparison": self._comparison(view, model),
            "calibration": reliability.calibration(view, model, WINNER),
            "calibration_by_level": [*filter(None, by_level)],
            "draws": reliability.calibration(view, model, THREE_WAY),
            "other_targets": [*on_other_targets(view, model)],
            "margins": number_charts(view, model, MARGIN),
            "lead_time": lead_time_charts(view, model),
            "on_record": f"{recorded:,} of {n:,}" if analysis.has_record else "",
        }

    def _comparison(self, view: View, model: str) -> str:
        """The address of its running lead over a rival that it can be compared with, if any."""
        if not (found := head_to_head.nearest_rival(view, model)):
            return ""
        (rival, loss), slug = found, self._layout.site.model_slug
        return f"{COMPARE.path}?{urlencode({'a': slug(model), 'b': slug(rival), 'on': loss.key})}"

    def _listing(self, view: View, model: str, scopes: Sequence[Scope]) -> Table:
        return listings.of_model(view, model, [self._placed[scope] for scope in scopes])


def _members(view: View, model: str) -> list[str]:
    """The models that this one is the average of, with their shares if those differ."""
    weights = view.analysis.settings.model(model).average_of
    whole, are_equal = sum(weights.values()), len(set(weights.values())) == 1
    return [
        view.names[member] + ("" if are_equal else f" ({percent(weight / whole)})")
        for name, weight in weights.items()
        if (member := view.analysis.model_named(name))
    ]


def _is_a_trend(metric: Metric) -> bool:
    """Whether a model's page charts it over time. A number's skill stands in for its RMSE."""
    return metric.is_skill or (metric.is_charted and not isinstance(TARGET_OF[metric], Number))


def _badge(view: View | None, model: str) -> str:
    if not view:
        return "no result yet"
    record, marks = view.summary[model], view.standings.marks[model]
    picks = record.of(ACCURACY)
    parts = [f"{ACCURACY.show(picks.value)} of {picks.n:,} right"] if picks.n else []
    if skill := view.standings.first_skill(model):
        parts.append(f"{skill.label} {skill.show(record.of(skill).value)}")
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
    """Data as a script and not as JSON, since a page that is opened from disk cannot fetch."""
    return f"compare/{name}.js", b'sitegenPairs["%s"]=%s;\n' % (name.encode(), to_json(value))

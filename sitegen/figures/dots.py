"""Charts with a row for each model, group or team, and a dot and an interval for each estimate."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from sitegen.charts.palette import GREY
from sitegen.figures.boards import MATCHES, MODEL, metric_cell, model_head
from sitegen.figures.data import (
    Cell,
    Chart,
    Key,
    Row,
    Table,
    chart_numbers,
    column,
    count,
    metric_column,
    notes_of,
)
from sitegen.figures.trends import NAIVE_KEY, axis_format, legend
from sitegen.figures.view import View
from sitegen.scoring.metrics import METRICS, Metric
from sitegen.scoring.summary import Estimate
from sitegen.wording import counted, shown, shown_interval

WITH_INTERVALS = sorted(
    (m for m in METRICS.values() if m.has_interval), key=lambda m: not m.is_skill
)
_MOST_DOTS = 64
_FEWEST_ROWS = 8
_GREYS_DRAWN = 3


def room_for(view: View, models: Sequence[str]) -> tuple[list[str], int]:
    """The models that a chart draws, and how many rows it then has room for."""
    drawn = [m for m in models if view.labels.slots[m] != GREY] or list(models[:_GREYS_DRAWN])
    return drawn, max(_MOST_DOTS // len(drawn), _FEWEST_ROWS)


def _span(estimates: Sequence[Estimate], reference: float | None) -> tuple[float, float]:
    """A few very wide intervals run off the edge, rather than squeeze every dot together."""
    values = [estimate.value for estimate in estimates] + ([] if reference is None else [reference])
    least, most = min(values), max(values)
    room = max(most - least, 0.05) * 0.6
    left = max(min(least, *(estimate.low for estimate in estimates)), least - room)
    right = min(max(most, *(estimate.high for estimate in estimates)), most + room)
    return left - room / 20, right + room / 20


def _cell(estimate: Estimate, spec: str) -> Cell:
    n = counted(estimate.n, "match") if estimate.n else ""
    return Cell(
        shown(estimate.value, spec), notes_of(shown_interval(estimate.low, estimate.high, spec), n)
    )


def _series(
    view: View,
    model: str,
    dots: Mapping[int, Estimate],
    span: tuple[float, float],
    spec: str,
    shift: float = 0,
) -> dict[str, Any]:
    """`dots` gives the model's estimate in each row that has one."""
    numbers = chart_numbers(
        row=list(dots),
        value=[estimate.value for estimate in dots.values()],
        low=[max(estimate.low, span[0]) for estimate in dots.values()],
        high=[min(estimate.high, span[1]) for estimate in dots.values()],
    )
    texts = [
        f"{shown(e.value, spec)} ({shown_interval(e.low, e.high, spec)}), {counted(e.n, 'match')}"
        for e in dots.values()
    ]
    return view.labels.series(model) | numbers | {"shift": round(shift, 3), "text": texts}


def dots(
    view: View,
    title: str,
    subtitle: str,
    noun: str,
    heads: Sequence[Cell],
    by_model: Mapping[str, Sequence[Estimate]],
    spec: str,
    rows: Sequence[int],
    keys: Sequence[Key] = (),
    reference: float | None = 0,
) -> Chart:
    """The table has all of `heads` and every model; the chart, only `rows` and those that fit."""
    drawn, _ = room_for(view, list(by_model))
    shown_dots = {
        model: {
            line: by_model[model][at]
            for line, at in enumerate(rows)
            if math.isfinite(by_model[model][at].value)
        }
        for model in drawn
    }
    every = [estimate for own in shown_dots.values() for estimate in own.values()]
    span, values = _span(every, reference), [estimate.value for estimate in every]
    series = [
        _series(
            view,
            model,
            shown_dots[model],
            span,
            spec,
            (at - (len(drawn) - 1) / 2) / (len(drawn) + 1),
        )
        for at, model in enumerate(drawn)
    ]
    cells = ([_cell(estimate, spec) for estimate in own] for own in by_model.values())
    columns = [column(noun.capitalize(), words=True), *(column(view.names[m]) for m in by_model)]
    has_more = (len(drawn) < len(by_model) or len(rows) < len(heads)) and not view.on_paper
    return Chart(
        "dots",
        title,
        f"{subtitle} Lines are 95% intervals.{' The table has them all.' if has_more else ''}",
        f"Dot chart with values from {shown_interval(min(values), max(values), spec)}.",
        {"models": series},
        chart_numbers(span=span)
        | {
            "labels": [heads[at].text for at in rows],
            "axisFormat": axis_format(spec),
            "reference": reference,
        },
        Table(title, columns, [*map(Row, zip(heads, *cells, strict=True))]),
        [*legend(view.labels, drawn), *keys],
        height=34 + len(rows) * max(22, 10 * len(drawn) + 10),
    )


def each_model(view: View, metrics: Sequence[Metric] = WITH_INTERVALS) -> list[Chart]:
    """Each model's figure with its interval, side by side."""
    return [*filter(None, (_each_model(view, metric) for metric in metrics))]


def _each_model(view: View, metric: Metric) -> Chart | None:
    estimates = {model: view.summary[model].of(metric) for model in view.standings.order}
    estimates = {model: e for model, e in estimates.items() if math.isfinite(e.value)}
    if not estimates:
        return None
    share_naive = metric.is_skill or view.standings.on_same_matches(metric, estimates)
    naive = round(next(iter(estimates.values())).naive, 6) if share_naive else None
    span, names = _span(list(estimates.values()), naive), [view.names[model] for model in estimates]
    series = [
        _series(view, m, {at: e}, span, metric.spec) for at, (m, e) in enumerate(estimates.items())
    ]
    rows = [
        Row(
            [
                model_head(view, m),
                metric_cell(metric, view.summary[m], with_naive=not share_naive),
                count(e.n),
            ]
        )
        for m, e in estimates.items()
    ]
    title = f"{metric.label} by model"
    return Chart(
        "dots",
        title,
        f"{metric.direction.capitalize()}. Lines are 95% intervals.",
        f"Dot chart, led by {names[0]} with {series[0]['text'][0]}.",
        {"models": series},
        chart_numbers(span=span)
        | {"labels": names, "axisFormat": axis_format(metric.spec), "reference": naive},
        Table(title, [MODEL, metric_column(metric), MATCHES], rows),
        [NAIVE_KEY] if share_naive else [],
        height=34 + 24 * len(names),
    )

"""Charts with a row for each model, group or team, and a dot and an interval for each estimate."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from sitegen.basics.wording import counted, shown, shown_interval, wrapped_apart
from sitegen.figures.boards import MATCHES, MODEL, metric_cell, model_head
from sitegen.figures.chart import Chart, Key, chart_numbers
from sitegen.figures.data import (
    Cell,
    Part,
    Row,
    Table,
    column,
    count,
    metric_column,
    notes_of,
    table_of_parts,
)
from sitegen.figures.palette import GREY
from sitegen.figures.trends import MOST_DRAWN, NAIVE_KEY, axis_format, legend
from sitegen.figures.view import View
from sitegen.scoring.summary import Estimate
from sitegen.targets.measures import Metric

_MOST_DOTS = 64
_FEWEST_ROWS = 8
_GREYS_DRAWN = 3
_FAR = 10**9
_MOST_COLUMNS = 12
_MOST_CELLS = 2000
_LABEL_WIDTH = 22  # letters, which fit beside a chart on a phone


def room_for(view: View, models: Sequence[str]) -> tuple[list[str], int]:
    """The models that a chart draws, and how many rows it then has room for."""
    drawn = [m for m in models if view.labels.slots[m] != GREY] or list(models[:_GREYS_DRAWN])
    return drawn, max(_MOST_DOTS // len(drawn), _FEWEST_ROWS)


def _span(estimates: Sequence[Estimate], reference: float | None) -> tuple[float, float]:
    """The ends of the axis. Very wide intervals run off it, rather than squeeze the dots."""
    values = [estimate.value for estimate in estimates] + ([] if reference is None else [reference])
    least, most = min(values), max(values)
    room = max(most - least, 0.05) * 0.6
    left = max(min([least, *(e.low for e in estimates if e.low < least)]), least - room)
    right = min(max([most, *(e.high for e in estimates if e.high > most)]), most + room)
    return left - room / 20, right + room / 20


def _about_lines(estimates: Sequence[Estimate], span: tuple[float, float]) -> str:
    if all(math.isnan(estimate.low) for estimate in estimates):
        return ""
    runs_off = any(estimate.low < span[0] or estimate.high > span[1] for estimate in estimates)
    return f"Lines are 95% intervals{', and an arrow marks one that runs off' * runs_off}."


def _cell(estimate: Estimate, spec: str, widest: float) -> Cell:
    value, n, _, low, high = estimate
    if not math.isfinite(value):
        return Cell(shown(value, spec), (counted(n, "match"),) if n else ())
    return Cell(
        shown(value, spec), notes_of(shown_interval(low, high, spec, widest), counted(n, "match"))
    )


def _row_labels(texts: Sequence[str], least_height: int) -> tuple[dict[str, Any], int]:
    """The chart's parameters for them, and the height of a row."""
    lines = wrapped_apart(texts, _LABEL_WIDTH)
    return {"labels": texts, "lines": lines}, max(least_height, 15 * max(map(len, lines)))


def _series(
    view: View,
    model: str,
    dots: Mapping[int, tuple[Estimate, Cell]],
    shift: float = 0,
) -> dict[str, Any]:
    """One model's data for a chart, from its estimate and words in each row that has one."""
    value, _, _, low, high = np.array([estimate for estimate, _ in dots.values()]).reshape(-1, 5).T
    # The chart stops a line at its edge. With no interval, there is no line.
    low, high = (np.where(np.isnan(end), value, end.clip(-_FAR, _FAR)) for end in (low, high))
    texts = [f"{cell.text} ({', '.join(cell.notes)})" for _, cell in dots.values()]
    numbers = chart_numbers(value=value, low=low, high=high)
    return (
        view.labels.series(model)
        | numbers
        | {"row": [*dots], "shift": round(shift, 3), "text": texts}
    )


def dots(
    view: View,
    title: str,
    subtitle: str,
    measure: str,
    noun: str,
    heads: Sequence[Cell],
    by_model: Mapping[str, Sequence[Estimate]],
    spec: str,
    rows: Sequence[int],
    keys: Sequence[Key] = (),
    reference: float | None = 0,
    widest: float = math.inf,
) -> Chart:
    """A chart of some `rows` of groups and the models that fit. Its table may have more."""
    drawn, _ = room_for(view, list(by_model))
    listed = list(by_model) if len(by_model) <= _MOST_COLUMNS else drawn
    lines = range(len(heads)) if len(heads) * len(listed) <= _MOST_CELLS else sorted(rows)
    parts = [Part(column(noun.capitalize(), words=True), [heads[at] for at in lines])]
    cells = {}
    for model in listed:
        cells[model] = {at: _cell(by_model[model][at], spec, widest) for at in lines}
        parts.append(Part(column(view.names[model]), [*cells[model].values()]))
    shown_dots = {
        model: {
            line: (by_model[model][at], cells[model][at])
            for line, at in enumerate(rows)
            if math.isfinite(by_model[model][at].value)
        }
        for model in drawn
    }
    every = [estimate for own in shown_dots.values() for estimate, _ in own.values()]
    values = [estimate.value for estimate in every]
    shifts = (np.arange(len(drawn)) - (len(drawn) - 1) / 2) / (len(drawn) + 1)
    series = [
        *map(partial(_series, view), drawn, shown_dots.values(), shifts.tolist(), strict=True)
    ]
    labels, height = _row_labels([heads[at].text for at in rows], max(22, 10 * len(drawn) + 10))
    span = _span(every, reference)
    remarks = notes_of(
        subtitle,
        _about_lines(every, span),
        f"It shows {len(drawn)} of the {len(by_model)} models."
        if len(drawn) < len(by_model)
        else "",
    )
    return Chart(
        "dots",
        title,
        " ".join(remarks),
        f"Dot chart with values from {shown_interval(min(values), max(values), spec)}.",
        {"models": series},
        chart_numbers(span=span)
        | labels
        | {"axisFormat": axis_format(spec), "reference": reference},
        table_of_parts(title, parts),
        [*legend(view.labels, drawn), *keys],
        measure=measure,
        height=34 + len(rows) * height,
    )


def each_model(view: View, metrics: Sequence[Metric] = ()) -> list[Chart]:
    """Each model's figure with its interval, side by side: by default, skills and then accuracy."""
    with_intervals = (metric for metric in view.standings.main_metrics if metric.has_interval)
    metrics = metrics or sorted(with_intervals, key=lambda metric: not metric.is_skill)
    metrics = [metric for metric in metrics if metric in view.standings.metrics]
    return [*filter(None, (_each_model(view, metric) for metric in metrics))]


def _each_model(view: View, metric: Metric) -> Chart | None:
    estimates = {model: view.summary[model].of(metric) for model in view.standings.order}
    estimates = {model: e for model, e in estimates.items() if math.isfinite(e.value)}
    cut = f"These are the first {MOST_DRAWN} models." if len(estimates) > MOST_DRAWN else ""
    if not (estimates := dict(islice(estimates.items(), MOST_DRAWN))):
        return None
    share_naive = bool(metric.against_naive) and (
        metric.is_skill or view.standings.on_same_matches(metric, estimates)
    )
    naive = round(next(iter(estimates.values())).naive, 6) if share_naive else None
    span, names = _span(list(estimates.values()), naive), [view.names[model] for model in estimates]
    series = [
        _series(view, model, {at: (estimate, _cell(estimate, metric.spec, metric.widest))})
        for at, (model, estimate) in enumerate(estimates.items())
    ]
    labels, height = _row_labels([view.labels.key(model).name for model in estimates], 24)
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
    title, lines = f"{metric.label} by model", _about_lines([*estimates.values()], span)
    return Chart(
        "dots",
        title,
        " ".join(notes_of(f"{metric.direction.capitalize()}.", lines, cut)),
        f"Dot chart, led by {names[0]} with {series[0]['text'][0]}.",
        {"models": series},
        chart_numbers(span=span)
        | labels
        | {"axisFormat": axis_format(metric.spec), "reference": naive},
        Table(title, [MODEL, metric_column(metric), MATCHES], rows),
        [NAIVE_KEY] if share_naive else [],
        measure=metric.label,
        height=34 + height * len(names),
    )

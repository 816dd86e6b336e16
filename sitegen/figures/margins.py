"""A model's predicted against actual numbers, such as margins, and the spread of its errors."""

from itertools import pairwise
from typing import Any

import numpy as np

from sitegen.basics.arrays import Array
from sitegen.basics.wording import counted, shown, shown_interval
from sitegen.figures.boards import MATCHES
from sitegen.figures.chart import Chart, Key, chart_numbers
from sitegen.figures.data import Cell, Row, Table, column, count, notes_of
from sitegen.figures.view import View
from sitegen.scoring.margins import error_spread, margin_fit
from sitegen.scoring.sample import Sample
from sitegen.targets.number import Number


def number_charts(view: View, model: str, target: Number) -> list[Chart]:
    own = view.sample.take(view.sample.is_by(model) & view.sample.scored_on(target))
    if len(own) < 2:
        return []
    series = view.labels.series(model)
    charts = _scatter(view, own, target, series), _histogram(own, target, series)
    return [*filter(None, charts)]


def _span(*values: Array) -> Array:
    low, high = min(v.min() for v in values), max(v.max() for v in values)
    pad = (high - low) * 0.05 or 1
    return np.array([low - pad, high + pad])


def _scatter(view: View, own: Sample, target: Number, series: dict[str, Any]) -> Chart:
    title, sign = f"Actual against predicted {target.noun}", "+" if target.least < 0 else ""
    fit = margin_fit(own[target.said], own[target.actual])
    said = [shown(value, f"{sign}.1f") for value in fit.predicted.tolist()]
    got = [shown(value, sign + (".1f" if fit.grouped else "g")) for value in fit.actual.tolist()]
    if fit.grouped:
        names = [counted(n, "match") for n in fit.n]
        ranges = [shown_interval(*ends, f"{sign}g") for ends in zip(fit.low, fit.high, strict=True)]
        how = " Each dot is a group's mean; its line spans the middle 80% of results."
    else:
        names, ranges, how = [*map(view.labels.result, own["match"].tolist())], [""] * len(own), ""
    tips = [*map("{}: predicted {}, actual {}".format, names, said, got, strict=True)]
    rows = [
        Row([Cell(name), Cell(a), Cell(b, notes_of(c))])
        for name, a, b, c in zip(names, said, got, ranges, strict=True)
    ]
    subject = column("Group" if fit.grouped else "Match", words=True)
    columns = [subject, column("Predicted"), column("Actual")]
    across = _span(fit.predicted)
    points = chart_numbers(x=fit.predicted, y=fit.actual, low=fit.low, high=fit.high)
    return Chart(
        "plot",
        title,
        f"Nearer the diagonal is better.{how}",
        f"Scatter chart of {counted(len(own), 'match')}, with a mean error of "
        f"{own[target.mae.column].mean():.2f}.",
        {
            "points": [series | points | {"tip": tips}],
            "reference": [chart_numbers(x=across, y=across)],
        },
        chart_numbers(xSpan=across, ySpan=_span(fit.low, fit.high, fit.actual, across)),
        Table(title, columns, rows),
        [Key("Exactly right", "naive")],
        measure=f"Actual {target.noun}",
        across=view.labels.sides.worded(f"Predicted {target.noun}, {target.meaning}"),
        height=300,
    )


def _histogram(own: Sample, target: Number, series: dict[str, Any]) -> Chart | None:
    errors = own[target.bias.column]
    if not (spread := error_spread(errors)):
        return None
    title, edges = f"Spread of {target.noun} errors", spread.edges.round(6)
    ranges = [shown_interval(*ends, "+g") for ends in pairwise(edges.tolist())]
    bars = list(zip(ranges, spread.counts.tolist(), spread.normal.tolist(), strict=True))
    tips = [f"{span}: {counted(n, 'match')}" for span, n, _ in bars]
    rows = [Row([Cell(span), count(n), Cell(f"{normal:,.1f}")]) for span, n, normal in bars]
    return Chart(
        "plot",
        title,
        "Matches by size of error. Narrower, and centred on zero, is better.",
        f"Histogram with mean {shown(errors.mean(), '+.2f')} and standard deviation "
        f"{errors.std():.2f}.",
        {
            "bars": [
                series | chart_numbers(x=edges[:-1], x2=edges[1:], y=spread.counts) | {"tip": tips}
            ],
            "reference": [chart_numbers(x=(edges[:-1] + edges[1:]) / 2, y=spread.normal)],
        },
        chart_numbers(xSpan=edges[[0, -1]], ySpan=[0, 1.05 * max(*spread.counts, *spread.normal)]),
        Table(title, [column("Error", words=True), MATCHES, column("Normal curve")], rows),
        [Key("Normal curve", "naive")],
        measure="Matches",
        across=f"Predicted minus actual {target.noun}",
        height=300,
    )

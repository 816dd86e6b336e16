"""A model's predicted against actual margins, and the spread of its errors."""

from itertools import pairwise
from typing import Any

import numpy as np

from sitegen.arrays import Array
from sitegen.problems import counted
from sitegen.scoring.margins import error_spread, margin_fit
from sitegen.scoring.metrics import shown, shown_interval
from sitegen.scoring.scores import Scores
from sitegen.website.html import (
    Figure,
    Key,
    cell,
    column,
    count,
    head,
    lists,
    row,
    small,
    table,
    text,
)
from sitegen.website.parts.boards import MATCHES
from sitegen.website.site import View


def margin_figures(view: View, model: int) -> list[Figure]:
    scores = view.standings.scores
    own = scores.take((view.standings.model == model) & ~np.isnan(scores.squared_error))
    if len(own) < 2:
        return []
    series = view.site.series(view.codes[model])
    return [
        *filter(
            None, (_scatter(view, own, series), _histogram(own.margin - own.actual_margin, series))
        )
    ]


def _span(*values: Array) -> Array:
    low, high = min(v.min() for v in values), max(v.max() for v in values)
    pad = (high - low) * 0.05 or 1
    return np.array([low - pad, high + pad])


def _scatter(view: View, own: Scores, series: dict[str, Any]) -> Figure:
    title, fit = "Actual against predicted margin", margin_fit(own.margin, own.actual_margin)
    said = [shown(value, "+.1f") for value in fit.predicted.tolist()]
    got = [shown(value, "+.1f" if fit.grouped else "+g") for value in fit.actual.tolist()]
    if fit.grouped:
        names = [counted(n, "match") for n in fit.n]
        ranges = [shown_interval(*ends, "+g") for ends in zip(fit.low, fit.high, strict=True)]
        how = " Each dot is a group's mean; its line spans the middle 80% of results."
    else:
        names, ranges, how = [*map(view.site.result, own.match.tolist())], [""] * len(own), ""
    tips = [*map("{}: predicted {}, actual {}".format, names, said, got)]
    rows = [
        row([head(text(name)), cell(a), cell(b + small(c))])
        for name, a, b, c in zip(names, said, got, ranges, strict=True)
    ]
    columns = [
        column("Group" if fit.grouped else "Match", words=True),
        column("Predicted"),
        column("Actual"),
    ]
    across = _span(fit.predicted)
    mean_error = np.abs(own.margin - own.actual_margin).mean()
    return Figure(
        "plot",
        title,
        f"Nearer the diagonal is better.{how}",
        f"Scatter chart of {counted(len(own), 'match')}, with a mean error of {mean_error:.2f}.",
        {
            "points": [
                series
                | lists(x=fit.predicted, y=fit.actual, low=fit.low, high=fit.high)
                | {"tip": tips}
            ],
            "reference": [lists(x=across, y=across)],
        },
        lists(xSpan=across, ySpan=_span(fit.low, fit.high, fit.actual, across)),
        table(title, columns, rows),
        [Key("Exactly right", "naive")],
        across=view.site.sides.worded("Predicted margin, home minus away"),
        height=300,
    )


def _histogram(errors: Array, series: dict[str, Any]) -> Figure | None:
    if not (spread := error_spread(errors)):
        return None
    title, edges = "Spread of margin errors", spread.edges.round(6)
    ranges = [shown_interval(*ends, "+g") for ends in pairwise(edges.tolist())]
    bars = list(zip(ranges, spread.counts.tolist(), spread.normal.tolist(), strict=True))
    tips = [f"{span}: {counted(n, 'match')}" for span, n, _ in bars]
    rows = [row([head(span), count(n), cell(f"{normal:,.1f}")]) for span, n, normal in bars]
    return Figure(
        "plot",
        title,
        "Matches by size of error. Narrower, and centred on zero, is better.",
        f"Histogram with mean {shown(errors.mean(), '+.2f')} and standard deviation "
        f"{errors.std():.2f}.",
        {
            "bars": [series | lists(x=edges[:-1], x2=edges[1:], y=spread.counts) | {"tip": tips}],
            "reference": [lists(x=(edges[:-1] + edges[1:]) / 2, y=spread.normal)],
        },
        lists(xSpan=edges[[0, -1]], ySpan=[0, 1.05 * max(*spread.counts, *spread.normal)]),
        table(title, [column("Error", words=True), MATCHES, column("Normal curve")], rows),
        [Key("Normal curve", "naive")],
        across="Predicted minus actual margin",
        height=300,
    )

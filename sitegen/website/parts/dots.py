"""The figure with a row for each competition, level or team, and a dot for each model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sitegen.arrays import Array, where
from sitegen.charts.palette import GREY
from sitegen.problems import counted
from sitegen.scoring.metrics import shown, shown_interval
from sitegen.website.html import (
    Figure,
    Key,
    cell,
    column,
    head,
    lists,
    row,
    small,
    table,
    text,
)
from sitegen.website.parts.trends import axis_format, legend
from sitegen.website.site import View

_MOST_DOTS = 64
_FEWEST_ROWS = 8
_GREYS_DRAWN = 3


@dataclass(frozen=True)
class Estimates:
    """The arrays are shaped rows × models."""

    noun: str  # what a row is
    labels: Sequence[str]
    heads: Sequence[str]  # the labels as HTML
    models: Sequence[int]  # those that have any value
    value: Array
    low: Array
    high: Array
    n: Array
    spec: str

    def texts(self, model: int) -> list[tuple[str, str, str]]:
        columns = (part[:, model].tolist() for part in (self.value, self.low, self.high, self.n))
        return [
            (
                shown(value, self.spec),
                shown_interval(low, high, self.spec),
                counted(n, "match") if n else "",
            )
            for value, low, high, n in zip(*columns, strict=True)
        ]


def room_for(view: View, models: Sequence[int]) -> tuple[list[int], int]:
    """The models that the chart draws, and how many rows it then has room for."""
    coloured = [model for model in models if view.site.slots[view.codes[model]] != GREY]
    drawn = coloured or list(models[:_GREYS_DRAWN])
    return drawn, max(_MOST_DOTS // len(drawn), _FEWEST_ROWS)


def axis_span(value: Array, low: Array, high: Array, reference: float = 0) -> tuple[float, float]:
    """A few very wide intervals run off the edge, rather than squeeze every dot together."""
    least, most = value.min(initial=reference), value.max(initial=reference)
    room = max(most - least, 0.05) * 0.6
    left, right = (
        max(low.min(initial=least), least - room),
        min(high.max(initial=most), most + room),
    )
    return left - room / 20, right + room / 20


def dots(
    view: View,
    title: str,
    subtitle: str,
    estimates: Estimates,
    rows: Sequence[int],
    keys: Sequence[Key] = (),
) -> Figure:
    """The table has every row and model; the chart, only `rows` and the models that fit."""
    drawn, _ = room_for(view, estimates.models)
    texts = {model: estimates.texts(model) for model in estimates.models}
    value, low, high = (
        part[np.ix_(rows, drawn)] for part in (estimates.value, estimates.low, estimates.high)
    )
    known = np.isfinite(value)
    span = axis_span(value[known], low[known], high[known])
    series = []
    for place, model in enumerate(drawn):
        at = where(known[:, place])
        series.append(
            view.site.series(view.codes[model])
            | lists(
                row=at,
                value=value[at, place],
                low=low[at, place].clip(*span),
                high=high[at, place].clip(*span),
            )
            | {
                "shift": round((place - (len(drawn) - 1) / 2) / (len(drawn) + 1), 3),
                "text": ["{} ({}), {}".format(*texts[model][rows[line]]) for line in at],
            }
        )
    cells = (
        [cell(figure + small(bounds) + small(n)) for figure, bounds, n in own]
        for own in texts.values()
    )
    body = [*map(row, zip(map(head, estimates.heads), *cells, strict=True))]
    columns = [
        column(estimates.noun.capitalize(), words=True),
        *(column(text(view.names[m])) for m in texts),
    ]
    left_out = len(drawn) < len(texts) or len(rows) < len(body)
    more = " The table has them all." if left_out and view.root is not None else ""
    return Figure(
        "dots",
        title,
        f"{subtitle} Lines are 95% intervals.{more}",
        "Dot chart with values from "
        f"{shown_interval(value[known].min(), value[known].max(), estimates.spec)}.",
        {"models": series},
        lists(span=span)
        | {
            "labels": [estimates.labels[at] for at in rows],
            "axisFormat": axis_format(estimates.spec),
        },
        table(title, columns, body),
        [*legend(view.site, [view.codes[model] for model in drawn]), *keys],
        height=34 + len(rows) * max(22, 10 * len(drawn) + 10),
    )

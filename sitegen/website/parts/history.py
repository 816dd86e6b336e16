"""A model by how far ahead it forecast, and by version."""

import numpy as np
from markupsafe import Markup

from sitegen.arrays import codes
from sitegen.problems import counted
from sitegen.scoring.lead_time import lead_time
from sitegen.scoring.metrics import METRICS, SKILLS
from sitegen.scoring.summary import Naive, summarise
from sitegen.website.html import (
    Figure,
    column,
    count,
    head,
    metric_column,
    row,
    small,
    table,
    text,
)
from sitegen.website.parts.boards import MATCHES, main_metrics, metric_cell
from sitegen.website.parts.trends import lines
from sitegen.website.site import View


def lead_time_figures(view: View, model: int) -> list[Figure]:
    code = view.codes[model]
    if not (found := lead_time(view.analysis, code)):
        return []
    labels = [counted(days, "day") if days else "Latest" for days in found.days]
    summary = {name: values[:, None] for name, values in found.summary.items()}
    metrics = [METRICS[key] for key in SKILLS if found.summary[METRICS[key].count].any()]
    figures = (
        lines(
            view.site,
            metric,
            f"{metric.label} by days ahead",
            "forecast standing at",
            labels,
            {code: 0},
            summary,
            summary,
        )
        for metric in metrics or [METRICS["accuracy"]]
    )
    return [*filter(None, figures)]


def versions(view: View, model: int) -> Markup:
    """Each version on its own matches, against the naive model of all of them."""
    standings, column_ = view.standings, view.analysis.dataset.forecasts["version"]
    rows = np.flatnonzero(standings.model == model)
    scores = standings.scores.take(rows)
    present, group = np.unique(codes(column_)[scores.forecast], return_inverse=True)
    if len(present) < 2:
        return Markup()
    summary = summarise(
        scores, group, len(present), Naive(*(part[rows] for part in standings.naive))
    )
    metrics = [metric for metric in main_metrics(view) if summary[metric.count].any()]
    names = [*column_.cat.categories, "Not stated"]
    order = sorted(
        range(len(present)),
        key=lambda at: np.nan_to_num(view.analysis.day[scores.match[group == at]]).min(),
    )
    body = [
        row(
            [
                head(
                    text(names[present[at]]) + small(view.site.dates(scores.match[group == at])),
                    place,
                ),
                count(summary["n"][at]),
                *(metric_cell(metric, summary, at) for metric in metrics),
            ]
        )
        for place, at in enumerate(order)
    ]
    return table(
        "By version", [column("Version", words=True), MATCHES, *map(metric_column, metrics)], body
    )

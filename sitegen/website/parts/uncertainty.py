"""Each model's figure with its interval, side by side."""

from collections.abc import Sequence

import numpy as np

from sitegen.problems import counted
from sitegen.scoring.metrics import METRICS, Metric, shown_interval
from sitegen.website.html import Figure, count, lists, metric_column, row, table
from sitegen.website.parts.boards import MATCHES, MODEL, metric_cell, model_head
from sitegen.website.parts.dots import axis_span
from sitegen.website.parts.trends import NAIVE_KEY, axis_format
from sitegen.website.site import View

WITH_INTERVALS = ("brier_skill", "rmse_skill", "accuracy")


def by_model(view: View, keys: Sequence[str] = WITH_INTERVALS) -> list[Figure]:
    return [_figure(view, METRICS[key]) for key in keys if np.isfinite(view.summary[key]).any()]


def _figure(view: View, metric: Metric) -> Figure:
    summary = view.summary
    models = [model for model in view.standings.order if np.isfinite(summary[metric.key][model])]
    value, low, high = (summary[metric.key + end][models] for end in ("", "_low", "_high"))
    n = summary[metric.count][models].tolist()
    naive = float(view.standings.naive_by_group()[metric.naive][0]) if metric.naive else 0
    span = axis_span(value, low, high, naive)
    texts = [
        f"{metric.show(value[at])} ({shown_interval(low[at], high[at], metric.spec)}), "
        f"{counted(n[at], 'match')}"
        for at in range(len(models))
    ]
    series = [
        view.site.series(view.codes[model])
        | lists(row=[at], value=value[[at]], low=low[[at]].clip(*span), high=high[[at]].clip(*span))
        | {"shift": 0, "text": [texts[at]]}
        for at, model in enumerate(models)
    ]
    rows = [
        row([model_head(view, model), metric_cell(metric, summary, model), count(matches)])
        for model, matches in zip(models, n, strict=True)
    ]
    names, title = [view.names[model] for model in models], f"{metric.label} by model"
    return Figure(
        "dots",
        title,
        f"{metric.direction.capitalize()}. Lines are 95% intervals.",
        f"Dot chart, led by {names[0]} with {texts[0]}.",
        {"models": series},
        lists(span=span)
        | {"labels": names, "axisFormat": axis_format(metric.spec), "reference": round(naive, 6)},
        table(title, [MODEL, metric_column(metric), MATCHES], rows),
        [NAIVE_KEY],
        height=34 + 24 * len(models),
    )

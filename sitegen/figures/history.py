"""A model by how far ahead it forecast, and by version."""

import numpy as np

from sitegen.figures.boards import MATCHES, main_metrics, metric_cell
from sitegen.figures.data import (
    NO_TABLE,
    Cell,
    Chart,
    Row,
    Table,
    column,
    count,
    metric_column,
    notes_of,
)
from sitegen.figures.trends import lines
from sitegen.figures.view import View
from sitegen.scoring.lead_time import lead_time
from sitegen.scoring.metrics import ACCURACY, SKILLS
from sitegen.scoring.summary import naive_scores, summarise
from sitegen.wording import counted


def lead_time_charts(view: View, model: str) -> list[Chart]:
    if not (summary := lead_time(view.analysis, model)):
        return []
    steps = [counted(int(str(days)), "day") if days else "Latest" for days in summary.labels[0]]
    metrics = [metric for metric in SKILLS if any(e.n for e in summary.estimates(metric))]
    charts = (
        lines(
            view.labels,
            m,
            f"{m.label} by days ahead",
            "forecast standing at",
            steps,
            {model: summary.estimates(m)},
            summary.estimates(m),
        )
        for m in metrics or [ACCURACY]
    )
    return [*filter(None, charts)]


def versions(view: View, model: str) -> Table:
    """Each version on its own matches, against the naive model of all of them."""
    own = view.sample.take(view.sample.is_by(model))
    if len(own.grouping("version").labels) < 2:
        return NO_TABLE
    summary = summarise(own, ["version"], naive_scores(own, []), intervals=True)
    metrics = [metric for metric in main_metrics(view) if view.summary[model].of(metric).n]
    matches = {version: part["match"] for (version,), part in own.split(["version"])}
    in_order = sorted(
        matches, key=lambda version: np.nan_to_num(view.labels.day[matches[version]]).min()
    )
    rows = [
        Row(
            [
                Cell(
                    str(version or "Not stated"),
                    notes_of(view.labels.dates(matches[version])),
                    value=at,
                ),
                count(summary[version].n),
                *(metric_cell(metric, summary[version]) for metric in metrics),
            ]
        )
        for at, version in enumerate(in_order)
    ]
    return Table(
        "By version", [column("Version", words=True), MATCHES, *map(metric_column, metrics)], rows
    )

"""A model by how far ahead it forecast."""

from sitegen.basics.wording import counted
from sitegen.figures.chart import Chart
from sitegen.figures.trends import lines
from sitegen.figures.view import View
from sitegen.scoring.lead_time import lead_time
from sitegen.scoring.metrics import ACCURACY, SKILLS


def lead_time_charts(view: View, model: str) -> list[Chart]:
    if not (summary := lead_time(view.analysis, view.sample, model)):
        return []
    steps = [counted(int(str(days)), "day") if days else "Latest" for days in summary.labels[0]]
    metrics = [metric for metric in SKILLS if any(e.n for e in summary.estimates(metric))]
    unit, charts = "forecast standing at", []
    for metric in metrics or [ACCURACY]:
        title, own = f"{metric.label} by days ahead", summary.estimates(metric)
        charts.append(lines(view.labels, metric, title, unit, steps, {model: own}, own))
    return [*filter(None, charts)]

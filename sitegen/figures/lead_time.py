"""A model by how far ahead it forecast."""

from sitegen.basics.wording import counted
from sitegen.figures.chart import Chart
from sitegen.figures.trends import Lines
from sitegen.figures.view import View
from sitegen.scoring.lead_time import lead_time
from sitegen.targets.pick import ACCURACY


def lead_time_charts(view: View, model: str) -> list[Chart]:
    if not (summary := lead_time(view.analysis, view.sample, model)):
        return []
    steps = [counted(int(str(days)), "day") if days else "Latest" for days in summary.labels[0]]
    skills = (metric for metric in view.standings.metrics if metric.is_skill)
    metrics = [metric for metric in skills if summary.arrays[metric].n.any()]
    unit, charts = "forecast standing at", []
    for metric in metrics or [ACCURACY]:
        title, own = f"{metric.label} by days ahead", summary.estimates(metric)
        charts.append(Lines(metric, title, unit, steps, {model: own}, own).chart(view.labels))
    return [*filter(None, charts)]

"""A chart with its data, colours, title and legend, for use away from the site."""

import json
import re
from collections.abc import Sequence
from typing import Any

import altair as alt

from sitegen.charts.specs import all_specs
from sitegen.figures.chart import Chart

_WIDTH = 520
_EXPRESSIONS = ("expr", "labelExpr", "calculate")
_OF_THE_WHOLE = ("config", "padding", "autosize", "background", "params", "datasets", "$schema")


def to_altair(charts: Sequence[Chart], stylesheet: str) -> alt.LayerChart | alt.VConcatChart:
    """The charts as one Altair chart, one under another, in the stylesheet's light colours."""
    colours = dict(re.findall(r"(--[\w-]+):\s*([^;}]+)", stylesheet)[::-1])
    specs = json.loads(re.sub(r"var\((--\w+)\)", lambda m: colours[m[1]], json.dumps(all_specs())))
    parts = [_filled(chart, specs[chart.kind]) for chart in charts]
    whole = {"config": specs[charts[0].kind]["config"], "background": colours["--paper"]}
    if len(parts) == 1:
        return alt.LayerChart.from_dict(parts[0] | whole)
    apart = {"scale": {"color": "independent", "shape": "independent"}}
    return alt.VConcatChart.from_dict({"vconcat": parts, "resolve": apart, **whole})


def _filled(chart: Chart, spec: dict[str, Any]) -> dict[str, Any]:
    """A chart's definition with its parameters and data written in, so that it stands alone."""
    values = {p["name"]: p["value"] for p in spec["params"]} | chart.params | {"width": _WIDTH}
    parameter = re.compile(rf"(?<![\w.'])({'|'.join(values)})\b")

    def written_in(node: Any, key: str = "") -> Any:
        if isinstance(node, dict):
            return {name: written_in(inner, name) for name, inner in node.items()}
        if isinstance(node, list):
            return [*map(written_in, node)]
        return (
            parameter.sub(lambda m: json.dumps(values[m[1]]), node) if key in _EXPRESSIONS else node
        )

    filled: dict[str, Any] = written_in({k: v for k, v in spec.items() if k not in _OF_THE_WHOLE})
    legend = _legend(chart)
    titles = {"x": chart.across, "y": chart.measure} if chart.across else {"x": chart.measure}
    for layer in filled["layer"]:
        if name := layer["data"].get("name"):
            layer["data"] = {"values": chart.data.get(name, spec["datasets"][name])}
        for channel in layer["encoding"].keys() & {"color", "shape"} if legend["values"] else ():
            layer["encoding"][channel]["legend"] = legend
        for channel, text in titles.items():
            if "axis" in layer["encoding"].get(channel, {}):
                layer["encoding"][channel]["axis"]["title"] = text
    others = [
        f"{'Dashed' if k.look == 'naive' else 'Shaded'}: {k.name}."
        for k in chart.legend
        if k.look in ("naive", "band")
    ]
    title = {"text": chart.title, "subtitle": [chart.subtitle, *others], "anchor": "start"}
    return filled | {
        "title": title,
        "description": chart.alternative,
        "width": _WIDTH,
        "height": chart.height,
    }


def _legend(chart: Chart) -> dict[str, Any]:
    """A Vega-Lite legend that names each colour's model."""
    names: dict[int, str] = {}
    for key in chart.legend:
        if isinstance(key.look, int):
            names[key.look] = "Others" if key.look in names else key.name
    label = f"{json.dumps(names)}[datum.value]"
    return {"title": None, "orient": "top", "values": [*names], "labelExpr": label}

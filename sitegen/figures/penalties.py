"""What one forecast costs, computed by the same functions that score the models."""

from typing import Any

import numpy as np

from sitegen.basics.arrays import Array
from sitegen.figures.chart import Chart, Key, chart_numbers
from sitegen.figures.data import Cell, Row, Table, column
from sitegen.targets.measures import Metric
from sitegen.targets.winner import WINNER

_IN_TABLE = np.array([0.001, 0.01, 0.1, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99, 0.999])
_IN_CHART = np.array([0.001, 0.002, 0.005, 0.01, *np.arange(1, 50) / 50, 0.99, 0.995, 0.998, 0.999])
_RULES = {
    WINNER.brier: (".6f", "It never passes 1."),
    WINNER.log_loss: (".4f", "It has no limit."),
}
_CALLS = {"right": 1.0, "wrong": 0.0}


def _costs(metric: Metric, p: Array, y: float) -> Array:
    return metric.score({"p": p, "outcome": np.full(len(p), y)})


def _table(label: str, p: Array, metrics: list[Metric]) -> Table:
    costs = {
        f"{metric.label}, if {call}": [
            Cell(format(cost, _RULES[metric][0])) for cost in _costs(metric, p, y)
        ]
        for metric in metrics
        for call, y in _CALLS.items()
    }
    rows = zip((Cell(f"{said * 100:g}%") for said in p), *costs.values(), strict=True)
    return Table(
        label, [column("Chance given", words=True), *map(column, costs)], [*map(Row, rows)]
    )


def penalty_table() -> Table:
    return _table("The cost of one forecast", _IN_TABLE, list(_RULES))


def penalty_charts() -> list[Chart]:
    return [_chart(metric, *about) for metric, about in _RULES.items()]


def _chart(metric: Metric, spec: str, limit: str) -> Chart:
    costs = {call: _costs(metric, _IN_CHART, y) for call, y in _CALLS.items()}
    curves: list[dict[str, Any]] = []
    points = []
    for slot, (call, values) in enumerate(costs.items()):
        tips = [
            f"A {call} call at {p * 100:g}% costs {cost:{spec}}"
            for p, cost in zip(_IN_CHART, values, strict=True)
        ]
        curves.append(
            {"id": slot, "slot": slot, **chart_numbers(x=_IN_CHART, y=values), "tip": tips}
        )
        worst = {key: [curves[-1][key][values.argmax()]] for key in ("x", "y", "tip")}
        points.append(curves[-1] | worst | {"low": worst["y"], "high": worst["y"]})
    title = f"{metric.label} of one forecast"
    return Chart(
        "plot",
        title,
        f"Lower is better. {limit}",
        f"A wrong call at 99.9% costs {costs['wrong'][-1]:{spec}}, and a right one "
        f"{costs['right'][-1]:{spec}}.",
        {"curves": curves, "points": points},
        {"ySpan": [0, float(np.ceil(costs["wrong"][-1]))], "xFormat": "~%", "yFormat": "~f"},
        _table(title, _IN_CHART, [metric]),
        [Key("Right: it happened", 0, 0), Key("Wrong: it did not", 1, 1)],
        measure=metric.label,
        across="The chance that was given",
    )

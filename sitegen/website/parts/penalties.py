"""What one forecast costs, computed by the same functions that score the models."""

from typing import Any

import numpy as np
from markupsafe import Markup

from sitegen.arrays import Array
from sitegen.scoring.scores import brier, log_loss
from sitegen.website.html import Figure, Key, cell, column, head, lists, row, table

_IN_TABLE = np.array([0.001, 0.01, 0.1, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99, 0.999])
_IN_CHART = np.array([0.001, 0.002, 0.005, 0.01, *np.arange(1, 50) / 50, 0.99, 0.995, 0.998, 0.999])
_RULES = (
    ("Brier score", brier, ".6f", "It never passes 1."),
    ("Log loss", log_loss, ".4f", "It has no limit."),
)
_CALLS = (("right", 1.0), ("wrong", 0.0))


def _table(label: str, p: Array, only: str | None = None) -> Markup:
    costs = {
        f"{name}, if {call}": [format(cost, spec) for cost in rule(p, np.full(len(p), y))]
        for name, rule, spec, _ in _RULES
        if only in (None, name)
        for call, y in _CALLS
    }
    rows = [
        row([head(f"{said * 100:g}%"), *map(cell, line)])
        for said, *line in zip(p, *costs.values(), strict=True)
    ]
    return table(label, [column("Chance given", words=True), *map(column, costs)], rows)


def penalty_table() -> Markup:
    return _table("The cost of one forecast", _IN_TABLE)


def penalty_figures() -> list[Figure]:
    figures = []
    for name, rule, spec, limit in _RULES:
        costs = [rule(_IN_CHART, np.full(len(_IN_CHART), y)).tolist() for _, y in _CALLS]
        curves: list[dict[str, Any]] = [
            {
                "id": slot,
                "slot": slot,
                **lists(x=_IN_CHART, y=values),
                "tip": [
                    f"A {call} call at {p * 100:g}% costs {cost:{spec}}"
                    for p, cost in zip(_IN_CHART, values, strict=True)
                ],
            }
            for slot, ((call, _), values) in enumerate(zip(_CALLS, costs, strict=True))
        ]
        ends = [
            {**curve, **{key: curve[key][end : end + 1 or None] for key in ("x", "y", "tip")}}
            for curve, end in zip(curves, (0, -1), strict=True)
        ]
        figures.append(
            Figure(
                "plot",
                f"{name} of one forecast",
                f"Lower is better. {limit}",
                f"A wrong call at 99.9% costs {costs[1][-1]:{spec}}, and a right one "
                f"{costs[0][-1]:{spec}}.",
                {
                    "curves": curves,
                    "points": [end | {"low": end["y"], "high": end["y"]} for end in ends],
                },
                {"ySpan": [0, float(np.ceil(costs[1][-1]))], "xFormat": "~%", "yFormat": "~f"},
                _table(f"{name} of one forecast", _IN_CHART, name),
                [Key("Right: it happened", 0, 0), Key("Wrong: it did not", 1, 1)],
                across="The chance that was given",
            )
        )
    return figures

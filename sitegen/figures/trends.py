"""Charts of the models across time."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from sitegen.charts.palette import GREY
from sitegen.figures.data import Cell, Chart, Key, Row, Table, chart_numbers, column
from sitegen.figures.view import Labels, View
from sitegen.scoring.form import new_versions
from sitegen.scoring.metrics import METRICS, Metric
from sitegen.scoring.periods import Periods, by_round
from sitegen.scoring.summary import Estimate, Summary
from sitegen.wording import DASH

CHARTED = [metric for metric in METRICS.values() if metric.is_charted]
NAIVE_KEY = Key("Naive model", "naive")
_MOST_VERSION_LABELS = 5
_MOST_DESCRIBED = 8
_NONE = Cell(DASH)


def axis_format(spec: str) -> str:
    return "~%" if spec.endswith("%") else ",~f"


def legend(labels: Labels, models: Sequence[str]) -> list[Key]:
    """Grey models share one entry, from which the page's script offers each by name."""
    grey = [model for model in models if labels.slots[model] == GREY]
    if len(grey) < 2:
        return [*map(labels.key, models)]
    return [*(labels.key(m) for m in models if m not in grey), Key(f"{len(grey)} others", GREY, -1)]


def lines(
    labels: Labels,
    metric: Metric,
    title: str,
    unit: str,
    steps: Sequence[str],
    by_model: Mapping[str, Sequence[Estimate]],
    naive: Sequence[Estimate],
    versions: Sequence[dict[str, Any]] = (),
) -> Chart | None:
    """Each model's estimate at each of the `steps`; None if there are not two to join."""
    series = {
        model: ([e.value for e in estimates], [e.n for e in estimates])
        for model, estimates in by_model.items()
        if any(estimate.n for estimate in estimates)
    }
    at_each_step = list(zip(*(values for values, _ in series.values()), strict=True))
    if sum(any(map(math.isfinite, values)) for values in at_each_step) < 2:
        return None
    named = [(labels.names[model], *columns) for model, columns in series.items()]
    reference = [0.0] * len(steps) if metric.is_skill or metric.better == "nearer zero" else []
    if metric.naive:
        reference = [estimate.naive for estimate in naive]
        named.append(("Naive model", reference, [estimate.n for estimate in naive]))
    cells = (
        [
            Cell(metric.show(value), (f"{n:,}",)) if n else _NONE
            for value, n in zip(values, counts, strict=True)
        ]
        for _, values, counts in named
    )
    heads = (Cell(step, value=at) for at, step in enumerate(steps))
    columns = [column(name, "The small figure counts matches.") for name, _, _ in named]
    latest = (
        f"{name} {metric.show(next((v for v in reversed(values) if not math.isnan(v)), math.nan))}"
        for name, values, _ in named[:_MOST_DESCRIBED]
    )
    has_gap = any(math.isinf(value) for values in at_each_step for value in values)
    grey_first = sorted(series.items(), key=lambda item: -labels.slots[item[0]])
    drawn = [labels.series(model) | chart_numbers(y=y) | {"n": n} for model, (y, n) in grey_first]
    return Chart(
        "lines",
        title,
        f"{metric.direction.capitalize()}.{' An infinite value leaves a gap.' if has_gap else ''}",
        f"Line chart from {steps[0]} to {steps[-1]}. Latest {metric.in_sentence}: "
        f"{', '.join(latest)}.",
        {
            "models": drawn,
            "naive": [chart_numbers(y=reference, n=[])] if reference else [],
            "versions": [
                mark for mark in versions if any(mark["id"] == one["id"] for one in drawn)
            ],
        },
        {
            "labels": steps,
            "ticks": round(1 / (26 + 7 * max(map(len, steps))), 4),
            "axisFormat": axis_format(metric.spec),
            "valueFormat": metric.spec,
        },
        Table(
            title,
            [column(unit.capitalize(), words=True), *columns],
            [Row(row) for row in zip(heads, *cells, strict=True) if set(row[1:]) != {_NONE}],
        ),
        [*legend(labels, list(series)), *([NAIVE_KEY] if metric.against_naive else [])],
        across=unit.capitalize() if steps[0].isdecimal() and unit not in ("season", "year") else "",
    )


def by_model(
    view: View, summary: Summary, metric: Metric, only: str | None
) -> dict[str, list[Estimate]]:
    """From a summary by some grouping and model: each model's estimates, the best model first."""
    models, estimates = view.standings.models, summary.estimates(metric)
    return {
        m: estimates[models.index(m) :: len(models)]
        for m in ([only] if only else view.standings.order)
    }


def over_time(
    view: View, metrics: Sequence[Metric] = CHARTED, only: str | None = None
) -> list[Chart]:
    """With `only`, one model beside the naive model on that model's own matches."""
    if not (periods := view.periods):
        return []
    return _charts(view, periods, metrics, only, f"by {periods.unit}", *view.by_period)


def race(view: View, metrics: Sequence[Metric] = (), only: str | None = None) -> list[Chart]:
    """The totals so far, round by round."""
    standings, rounds = view.standings, by_round(view.sample)
    metrics = metrics or [ranking.loss.headline for ranking in standings.rankings]
    summary = standings.summary_by(rounds.grouping, running=True)
    naive = (
        standings.naive_by(rounds.grouping, running=True)
        if any(m.naive for m in metrics)
        else summary
    )
    return _charts(view, rounds, metrics, only, "so far, after each round", summary, naive)


def _charts(
    view: View,
    periods: Periods,
    metrics: Sequence[Metric],
    only: str | None,
    how: str,
    summary: Summary,
    naive: Summary,
) -> list[Chart]:
    versions, charts = _version_marks(view, periods), []
    for metric in metrics:
        own = by_model(view, summary, metric, only)
        reference = own[only] if only else naive.estimates(metric)
        title = f"{metric.label} {how}"
        charts.append(
            lines(view.labels, metric, title, periods.unit, periods.names, own, reference, versions)
        )
    return [*filter(None, charts)]


def _version_marks(view: View, periods: Periods) -> list[dict[str, Any]]:
    found = new_versions(view.standings, periods.grouping)
    return [
        view.labels.series(model)
        | {
            "x": period,
            "text": version if len(found) <= _MOST_VERSION_LABELS else "",
            "tip": f"{view.names[model]} changed to version {version}",
        }
        for model, version, period in found
    ]

"""Charts of the models across time."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from sitegen.basics.wording import DASH, shown_each
from sitegen.figures.chart import Chart, Key, chart_numbers
from sitegen.figures.data import Cell, Row, Table, column, notes_of, plain_cells
from sitegen.figures.palette import GREY
from sitegen.figures.view import Labels, View
from sitegen.scoring.form import new_versions
from sitegen.scoring.metrics import METRICS, Metric
from sitegen.scoring.periods import Periods, by_round, periods_of
from sitegen.scoring.rivals import running_leads
from sitegen.scoring.summary import Estimate, Summary

CHARTED = [metric for metric in METRICS.values() if metric.is_charted]
NAIVE_KEY = Key("Naive model", "naive")
MOST_DRAWN = 40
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


def _cells(metric: Metric, values: Sequence[float], counts: Sequence[int]) -> list[Cell]:
    figures = zip(shown_each(values, metric.spec), counts, strict=True)
    return [Cell(text, (f"{n:,}",)) if n else _NONE for text, n in figures]


def lines(
    labels: Labels,
    metric: Metric,
    title: str,
    unit: str,
    steps: Sequence[str],
    by_model: Mapping[str, Sequence[Estimate]],
    naive: Sequence[Estimate],
    versions: Sequence[dict[str, Any]] = (),
    dashed: str = NAIVE_KEY.name,
    about: str = "",
    is_total: bool = False,
) -> Chart | None:
    """Each model's estimate at each of the `steps`; None if there are not two to join."""
    present = [model for model, own in by_model.items() if any(estimate.n for estimate in own)]
    series = {
        model: ([e.value for e in by_model[model]], [e.n for e in by_model[model]])
        for model in present[:MOST_DRAWN]
    }
    at_each_step = list(zip(*(values for values, _ in series.values()), strict=True))
    if sum(any(map(math.isfinite, values)) for values in at_each_step) < 2:
        return None
    named = [(labels.names[model], *columns) for model, columns in series.items()]
    reference = [0.0] * len(steps) if metric.is_skill or metric.better == "nearer zero" else []
    # On only some of a period's matches, a model has a naive figure of its own.
    differ = metric.naive and any(
        0 < own.n != usual.n for m in series for own, usual in zip(by_model[m], naive, strict=True)
    )
    cells = [
        plain_cells(shown_each(values, metric.spec)) if is_total else _cells(metric, values, counts)
        for values, counts in series.values()
    ]
    for model, own in zip(series, cells, strict=True) if differ else ():
        for at, e in enumerate(by_model[model]):
            if e.n:
                own[at] = Cell(own[at].text, (*own[at].notes, f"naive {metric.show(e.naive)}"))
    if metric.naive:
        reference = [estimate.naive for estimate in naive]
        dashed += ", on all the matches" if differ else ""
    if metric.naive and not differ:
        named.append((dashed, reference, []))
        cells.append(_cells(metric, reference, [estimate.n for estimate in naive]))
    # Names such as "Mar 2024" would not sort in time, but numbers do.
    timed = (Cell(step, value=at) for at, step in enumerate(steps))
    heads = plain_cells(steps) if "".join(steps).isdecimal() else timed
    columns = [
        column(name, "" if is_total else "The small figure counts matches.") for name, _, _ in named
    ]
    latest = (
        f"{name} {metric.show(next((v for v in reversed(values) if not math.isnan(v)), math.nan))}"
        for name, values, _ in named[:_MOST_DESCRIBED]
    )
    has_gap = any(map(math.isinf, chain.from_iterable(at_each_step)))
    remarks = notes_of(
        about or f"{metric.direction.capitalize()}.",
        "An infinite value leaves a gap." if has_gap else "",
        f"These are the first {MOST_DRAWN} models." if len(present) > MOST_DRAWN else "",
    )
    grey_first = sorted(series.items(), key=lambda item: -labels.slots[item[0]])
    drawn = [labels.series(model) | chart_numbers(y=y) | {"n": n} for model, (y, n) in grey_first]
    return Chart(
        "lines",
        title,
        " ".join(remarks),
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
            [Row(row) for row in zip(heads, *cells, strict=True) if row.count(_NONE) < len(cells)],
        ),
        [*legend(labels, list(series)), *([Key(dashed, "naive")] if metric.against_naive else [])],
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
    view: View,
    metrics: Sequence[Metric] = CHARTED,
    only: str | None = None,
    unit: str | None = None,
) -> list[Chart]:
    """With `only`, one model beside the naive model on that model's own matches."""
    if only and not unit and view.periods:
        own = view.sample.is_by(only)
        if len(np.unique(view.periods.grouping.of_row[own])) < 3 and not own.all():
            # It took part too briefly for the periods of the whole, so it gets shorter ones.
            view = View(view.labels, view.scope, view.standings.within(own))
    if not (periods := periods_of(view.sample, unit) if unit else view.periods):
        return []
    summaries = view.by_period(periods)
    return _charts(view, periods, metrics, only, f"by {periods.unit}", *summaries)


def so_far(view: View, metrics: Sequence[Metric], only: str | None = None) -> list[Chart]:
    """Each metric on all the matches up to each round."""
    standings, rounds = view.standings, by_round(view.sample)
    summary = standings.summary_by(rounds.grouping, running=True)
    naive = standings.naive_by(rounds.grouping, running=True)
    return _charts(view, rounds, metrics, only, "so far, after each round", summary, naive)


def race(view: View) -> list[Chart]:
    """Each model's running lead over the rest of the field, on the loss that decides.

    Another loss has a race too, if it has another winner or ranks other models.
    """
    rounds, charts = by_round(view.sample), []
    main, *others = view.standings.rankings
    others = [
        r for r in others if r.order[:1] != main.order[:1] or r.place.keys() - main.place.keys()
    ]
    for loss in (ranking.loss for ranking in (main, *others)):
        has_rivals, leads = running_leads(view.standings, loss, rounds.grouping)
        largest = max((abs(own[-1].value) for own in leads.values() if own[-1].n), default=0)
        spec = "+,.2f" if largest < 100 else "+,.0f"
        lead = replace(loss.headline, label="Lead", spec=spec, against_naive="skill")
        other = "the average rival" if has_rivals else "the naive model"
        chart = lines(
            view.labels,
            lead,
            f"The race on {loss.subject}",
            rounds.unit,
            rounds.names,
            {model: leads[model] for model in view.standings.order},
            [],
            _version_marks(view, rounds),
            other.capitalize(),
            f"Total {loss.saved} saved so far, against {other} on the same matches.",
            is_total=True,
        )
        charts += [chart] if chart else []
    return charts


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

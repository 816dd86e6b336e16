"""Charts of the models across time."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from sitegen.basics.wording import DASH
from sitegen.figures.chart import Chart, Key, chart_numbers
from sitegen.figures.data import Cell, Part, Table, column, notes_of, plain, table_of_parts
from sitegen.figures.palette import GREY
from sitegen.figures.view import Labels, View
from sitegen.scoring.form import new_versions
from sitegen.scoring.periods import Periods, by_round, periods_of
from sitegen.scoring.rivals import running_leads
from sitegen.scoring.summary import Estimate, Summary
from sitegen.targets.measures import Metric

NAIVE_KEY = Key("Naive model", "naive")
MOST_DRAWN = 40
_MOST_VERSION_LABELS = 5
_MOST_DESCRIBED = 8
_NONE = Cell(DASH)


def axis_format(spec: str) -> str:
    return "~%" if spec.endswith("%") else ",~f"


def legend(labels: Labels, models: Sequence[str]) -> list[Key]:
    """A chart's legend. Grey models share one entry, from which the script offers each by name."""
    grey = [model for model in models if labels.slots[model] == GREY]
    if len(grey) < 2:
        return [*map(labels.key, models)]
    return [*(labels.key(m) for m in models if m not in grey), Key(f"{len(grey)} others", GREY, -1)]


@dataclass(frozen=True)
class Lines:
    """A line for each model, with its estimate of a metric at each of some steps."""

    metric: Metric
    title: str
    unit: str  # what a step is
    steps: Sequence[str]
    by_model: Mapping[str, Sequence[Estimate]]
    naive: Sequence[Estimate] = ()
    versions: Sequence[dict[str, Any]] = ()
    dashed: str = NAIVE_KEY.name  # what the dashed line is
    about: str = ""
    counts: str = "Matches"  # what each estimate counts, if that is worth showing

    @cached_property
    def _present(self) -> list[str]:
        return [model for model, own in self.by_model.items() if any(e.n for e in own)]

    @cached_property
    def _values(self) -> dict[str, list[float]]:
        """The figures of the models that are drawn."""
        return {m: [e.value for e in self.by_model[m]] for m in self._present[:MOST_DRAWN]}

    @cached_property
    def _have_own_naive(self) -> bool:
        """Whether any model has only some of a step's matches, and so a naive figure of its own."""
        return bool(self.metric.naive) and any(
            0 < own.n != usual.n
            for model in self._values
            for own, usual in zip(self.by_model[model], self.naive, strict=True)
        )

    def chart(self, labels: Labels) -> Chart | None:
        """The chart; or None, if there are not two points to join."""
        metric, steps, values = self.metric, self.steps, np.array([*self._values.values()])
        if np.isfinite(values).any(axis=0).sum() < 2:
            return None
        remarks = notes_of(
            self.about or f"{metric.direction.capitalize()}.",
            "An infinite value leaves a gap." if np.isinf(values).any() else "",
            f"These are the first {MOST_DRAWN} models." if self._present[MOST_DRAWN:] else "",
        )
        dashed = self.dashed + (", on all the matches" if self._have_own_naive else "")
        return Chart(
            kind="lines",
            title=self.title,
            subtitle=" ".join(remarks),
            alternative=self._in_words(labels),
            data=self._data(labels),
            params={
                "labels": steps,
                "ticks": round(1 / (26 + 7 * max(map(len, steps))), 4),
                "axisFormat": axis_format(metric.spec),
                "valueFormat": metric.spec,
                "counts": self.counts,
            },
            table=self._table(labels),
            legend=legend(labels, [*self._values])
            + ([Key(dashed, "naive")] if metric.against_naive else []),
            measure=metric.label,
            across=self.unit.capitalize(),
        )

    def _data(self, labels: Labels) -> dict[str, list[dict[str, Any]]]:
        drawn = [
            labels.series(model)
            | chart_numbers(y=self._values[model])
            | {"n": [estimate.n for estimate in self.by_model[model]]}
            for model in sorted(self._values, key=lambda model: -labels.slots[model])  # grey first
        ]
        reference = []
        if self.metric.naive:
            reference = [chart_numbers(y=[estimate.naive for estimate in self.naive], n=[])]
        elif self.metric.is_skill or self.metric.better == "nearer zero":
            reference = [chart_numbers(y=np.zeros(len(self.steps)), n=[])]
        ids = {series["id"] for series in drawn}
        versions = [mark for mark in self.versions if mark["id"] in ids]
        return {"models": drawn, "naive": reference, "versions": versions}

    def _named(self, labels: Labels) -> list[tuple[str, Sequence[Estimate]]]:
        """Each line that is described, with its name: the naive model's too, if all share it."""
        named = [(labels.names[model], self.by_model[model]) for model in self._values]
        if self.metric.naive and not self._have_own_naive:
            named.append((self.dashed, [e._replace(value=e.naive) for e in self.naive]))
        return named

    def _in_words(self, labels: Labels) -> str:
        latest = []
        for name, own in self._named(labels)[:_MOST_DESCRIBED]:
            known = (e.value for e in reversed(own) if not math.isnan(e.value))
            latest.append(f"{name} {self.metric.show(next(known, math.nan))}")
        return (
            f"Line chart from {self.steps[0]} to {self.steps[-1]}. "
            f"Latest {self.metric.in_sentence}: {', '.join(latest)}."
        )

    def _cell(self, estimate: Estimate) -> Cell:
        if not self.counts or not estimate.n:
            return plain(self.metric.show(estimate.value))
        naive = (f"naive {self.metric.show(estimate.naive)}",) if self._have_own_naive else ()
        return Cell(self.metric.show(estimate.value), (f"{estimate.n:,}", *naive))

    def _table(self, labels: Labels) -> Table:
        # Names such as "Mar 2024" would not sort in time, but numbers do.
        are_numbers = "".join(self.steps).isdecimal()
        heads = [plain(s) if are_numbers else Cell(s, value=at) for at, s in enumerate(self.steps)]
        about = self.counts and f"The small figure counts {self.counts.lower()}."
        parts = [Part(column(self.unit.capitalize(), words=True), heads)]
        parts += [Part(column(n, about), [*map(self._cell, own)]) for n, own in self._named(labels)]
        table = table_of_parts(self.title, parts)
        filled = [row for row in table.rows if row.cells.count(_NONE) < len(parts) - 1]
        return table._replace(rows=filled)


def charted(view: View) -> list[Metric]:
    """The metrics that are charted over time, unless others are asked for."""
    return [metric for metric in view.standings.main_metrics if metric.is_charted]


def by_model(
    view: View, summary: Summary, metric: Metric, only: str | None
) -> dict[str, list[Estimate]]:
    """Each model's estimates, the best model first, from a summary by group and model."""
    models, estimates = view.standings.models, summary.estimates(metric)
    return {
        m: estimates[models.index(m) :: len(models)]
        for m in ([only] if only else view.standings.order)
    }


def over_time(
    view: View,
    metrics: Sequence[Metric],
    only: str | None = None,
    unit: str | None = None,
) -> list[Chart]:
    """A chart of each metric by period: of every model, or of `only` one beside its naive model."""
    if only and not unit and view.periods:
        own = view.sample.is_by(only)
        if len(np.unique(view.periods.grouping.of_row[own])) < 3 and not own.all():
            # It took part too briefly for the periods of the whole, so it gets shorter ones.
            view = View(view.labels, view.scope, view.standings.within(own))
    if not (periods := periods_of(view.sample, unit) if unit else view.periods):
        return []
    how = f"by {periods.unit}"
    charts = _charts(view, periods, metrics, only, how, *view.by_period(periods))
    # Unless one is asked for, the unit changes as the log grows.
    return charts if unit else [replace(c, lasting_title=f"{c.measure} over time") for c in charts]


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
        chart = Lines(
            metric=lead,
            title=f"The race on {loss.subject}",
            unit=rounds.unit,
            steps=rounds.names,
            by_model={model: leads[model] for model in view.standings.order},
            versions=_version_marks(view, rounds),
            dashed=other.capitalize(),
            about=f"Total {loss.saved} saved so far, against {other} on the same matches.",
            counts="",
        ).chart(view.labels)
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
    for metric in (one for one in metrics if one in summary.arrays):
        own = by_model(view, summary, metric, only)
        reference = own[only] if only else naive.estimates(metric)
        title = f"{metric.label} {how}"
        lines = Lines(metric, title, periods.unit, periods.names, own, reference, versions)
        charts.append(lines.chart(view.labels))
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

"""The figures that an author can ask for by name, in prose or in Python."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sitegen.basics.problems import UserError
from sitegen.basics.wording import DASH, choose, quoted
from sitegen.figures import (
    adjustments,
    blends,
    boards,
    breakdowns,
    dots,
    margins,
    penalties,
    reliability,
    trends,
)
from sitegen.figures.changes import Adviser, WhatToChange
from sitegen.figures.chart import Chart
from sitegen.figures.data import NO_TABLE, Table
from sitegen.figures.findings import NOTHING_SCORED
from sitegen.figures.lead_time import lead_time_charts
from sitegen.figures.leaderboards import leaderboard
from sitegen.figures.view import Labels, View
from sitegen.scoring.narrowing import Narrowing
from sitegen.scoring.periods import UNITS
from sitegen.targets import TARGETS
from sitegen.targets.chance import Chance
from sitegen.targets.lookups import METRICS, TARGET_OF
from sitegen.targets.margin import MARGIN
from sitegen.targets.measures import Metric
from sitegen.targets.number import Number
from sitegen.targets.target import Target
from sitegen.targets.three_way import THREE_WAY, ThreeWay
from sitegen.targets.total import TOTAL
from sitegen.targets.winner import WINNER

_TABLES: dict[str, Callable[[View], Table]] = {
    "leaderboard": lambda view: leaderboard(view).brief,
    "intervals": lambda view: leaderboard(view).full,
    "metrics": boards.all_metrics,
    "benchmark": boards.benchmark,
}
_ADVICE_TABLES = {"adjustments": adjustments.table, "blends": blends.table}


class Catalogue:
    """Charts, tables, figures and findings by name. Each takes the options of `Narrowing.to`."""

    def __init__(
        self, labels: Labels, private: bool = False, adviser: Adviser | None = None
    ) -> None:
        self._labels, self._narrowing = labels, Narrowing(labels.analysis, private)
        self._adviser = adviser or Adviser(labels)

    def _view(self, target: Target | None, **where: Any) -> tuple[View | None, str]:
        """The view of the matches asked for, or None if there are none; and words for them."""
        narrowed = self._narrowing.to(**where)
        if not len(narrowed.sample):
            return None, ""
        view = View(self._labels, narrowed.scope, self._narrowing.standings(narrowed))
        if target and target not in view.standings.targets:
            return None, ""
        view = view.on(target) if target and not target.is_about_the_winner else view
        return view.coloured(), narrowed.words

    def _model(self, view: View, name: str | None) -> str:
        """The model of this name or, with none given, the leader."""
        return view.standings.order[0] if name is None else self._narrowing.model(name, view.sample)

    def chart(
        self,
        name: str,
        by: str = "time",
        model: str | None = None,
        title: str | None = None,
        period: str | None = None,
        target: str | None = None,
        **where: Any,
    ) -> list[Chart]:
        """One chart, or the two that belong together; none if there are too few matches."""
        self._check(name, by, period)
        about = _charted_target(name, target)
        view, words = self._view(about, **where)
        charts = penalties.penalty_charts() if name == "penalty" else []
        if view and not charts:
            one = self._model(view, model)
            view = view if model is None else view.coloured(one)
            if name in METRICS:
                charts = self._of_metric(view, METRICS[name], by, model and one, period)
            else:
                charts = _of_model(view, name, one, about)
            is_of_one_model = model is not None or name not in METRICS
            if is_of_one_model and name != "calibration" and by != "model":  # those name it already
                words = ", ".join(filter(None, (view.names[one], words)))

        def titled(chart: Chart) -> Chart:
            if title is None:
                return chart.retitled(lambda own: f"{own}: {words}" if words else own)
            return chart.retitled(lambda own: f"{title}: {own}" if len(charts) > 1 else str(title))

        return [*map(titled, charts)]

    def _check(self, name: str, by: str, period: str | None) -> None:
        """Refuses a chart that does not exist, or options that it cannot take."""
        choose(
            name, (*METRICS, "calibration", "margins", "totals", "lead_time", "penalty"), "chart"
        )
        if by != "time":
            self._narrowing.division(by)
        if name not in METRICS and (by != "time" or period):
            raise UserError(f"The {name} chart takes neither by= nor period=.")
        if period is not None:
            choose(period, UNITS, "period")
            if by != "time":
                raise UserError("period= is for a chart over time, so leave by= out.")

    def _of_metric(
        self, view: View, metric: Metric, by: str, only: str | None, period: str | None
    ) -> list[Chart]:
        metrics = [metric]
        if "round" in (by, period) and len(view.sample.grouping("season_number").labels) > 1:
            raise UserError('A chart by "round" needs one season: give competition= and season=.')
        if period in UNITS[2:] and np.isnat(view.sample["date"]).any():
            raise UserError(f"Some of these matches have no date, so they have no {period}.")
        if by == "time":
            return trends.over_time(view, metrics, only, period)
        if by == "model":
            return dots.each_model(view, metrics)
        if by == "round":
            return trends.so_far(view, metrics, only)
        return breakdowns.breakdown(view, self._narrowing.division(by), metrics, only)

    def table(
        self,
        name: str = "leaderboard",
        by: str | None = None,
        target: str | None = None,
        **where: Any,
    ) -> Table:
        choose(name, (*_TABLES, *_ADVICE_TABLES, "penalty"), "table")
        if name in _ADVICE_TABLES:
            return self._advice_table(name, by, _target(target), **where)
        if name == "penalty":
            return penalties.penalty_table()
        divisions = [] if by in (None, "model") else [self._narrowing.division(by)]
        if divisions and name == "benchmark":
            raise UserError('by= goes with table("leaderboard") or table("metrics").')
        if not (view := self._view(_target(target), **where)[0]):
            return NO_TABLE
        if divisions:
            metrics = view.standings.metrics if name == "metrics" else boards.main_metrics(view)
            return breakdowns.by_group_and_model(view, divisions, metrics)
        return _TABLES[name](view)

    def _advice_table(
        self, name: str, by: str | None, target: Target | None, **where: Any
    ) -> Table:
        for option in (*where, *["by"] * bool(by)):
            choose(option, ("competition", "models", "target"), f"option for {name}")
        narrowed, advice = self._narrowing.to(**where), self._adviser.advice
        lines = advice.adjustments if name == "adjustments" else advice.blends
        is_wanted = lines["competition"] == narrowed.scope.competition
        is_wanted &= lines["model"].isin(narrowed.sample.grouping("model").labels)
        if target:
            is_wanted &= lines["target"] == target.key
        return _ADVICE_TABLES[name](self._labels, lines[is_wanted].itertuples(), names_models=True)

    def changes(self, model: str | None = None) -> WhatToChange | None:
        """What a model should change; by default, the leader."""
        view, _ = self._view(None)
        return self._adviser.of(self._model(view, model)) if view else None

    def figure(self, name: str, model: str | None = None, **where: Any) -> str:
        """One number, such as `accuracy`, `naive_rmse` or `matches`."""
        metrics = {
            key: metric for metric in METRICS.values() for key in (metric.key, metric.naive) if key
        }
        choose(name, (*metrics, "matches"), "figure")
        target = TARGET_OF[metrics[name]] if name in metrics else None
        if not (view := self._view(target, **where)[0]):
            return DASH
        record = view.summary[self._model(view, model)]
        if name == "matches":
            return f"{view.standings.matches if model is None else record.n:,}"
        estimate = record.of(metrics[name])
        return metrics[name].show(estimate.value if name in METRICS else estimate.naive)

    def finding(self, target: str | None = None, **where: Any) -> str:
        view, _ = self._view(_target(target), **where)
        return view.findings.headline.text if view else NOTHING_SCORED


def _target(name: str | None) -> Target | None:
    targets = {target.key: target for target in TARGETS} | {"draw": THREE_WAY}
    if name is not None:
        choose(name, [*targets], "target")
    return targets.get(name or "")


def _charted_target(chart: str, asked_for: str | None) -> Target | None:
    """The target that a chart is about. Most charts' names say it."""
    target = _target(asked_for)
    if chart in METRICS:
        return TARGET_OF[METRICS[chart]]
    if chart == "calibration" and not isinstance(target or WINNER, Chance | ThreeWay):
        raise UserError(f"{quoted(str(asked_for))} is no chance, so it has no calibration chart.")
    of_numbers: dict[str, Target] = {"margins": MARGIN, "totals": TOTAL}
    return of_numbers.get(chart, target)


def _of_model(view: View, name: str, model: str, target: Target | None) -> list[Chart]:
    if name == "lead_time":
        return lead_time_charts(view, model)
    if isinstance(target, Number):
        return margins.number_charts(view, model, target)
    found = reliability.calibration(view, model, target or WINNER)
    return [found.figure] if found and found.figure else []

"""The figures that an author can ask for by name, in prose or in Python."""

from dataclasses import replace
from typing import Any

import numpy as np

from sitegen.basics.problems import UserError
from sitegen.basics.wording import DASH, choose
from sitegen.figures import boards, breakdowns, dots, margins, penalties, reliability, trends
from sitegen.figures.chart import Chart
from sitegen.figures.data import NO_TABLE, Table
from sitegen.figures.findings import NOTHING_SCORED
from sitegen.figures.lead_time import lead_time_charts
from sitegen.figures.view import Labels, View
from sitegen.scoring.narrowing import Narrowing
from sitegen.scoring.periods import UNITS
from sitegen.targets.lookups import METRICS
from sitegen.targets.margin import MARGIN
from sitegen.targets.winner import WINNER

_TABLES = {
    "leaderboard": boards.leaderboard,
    "metrics": boards.all_metrics,
    "benchmark": boards.benchmark,
}


class Catalogue:
    """Charts, tables, figures and findings by name. Each takes the options of `Narrowing.to`."""

    def __init__(self, labels: Labels, private: bool = False) -> None:
        self._labels, self._narrowing = labels, Narrowing(labels.analysis, private)

    def _view(self, **where: Any) -> tuple[View | None, str]:
        """The view of the matches asked for, or None if there are none; and words for them."""
        narrowed = self._narrowing.to(**where)
        if not len(narrowed.sample):
            return None, ""
        view = View(self._labels, narrowed.scope, self._narrowing.standings(narrowed))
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
        **where: Any,
    ) -> list[Chart]:
        """One chart, or the two that belong together; none if there are too few matches."""
        self._check(name, by, period)
        view, words = self._view(**where)
        charts = penalties.penalty_charts() if name == "penalty" else []
        if view and not charts:
            one = self._model(view, model)
            view = view if model is None else view.coloured(one)
            charts = self._charts(view, name, by, one, None if model is None else one, period)
            is_of_one_model = model is not None or name not in METRICS
            if is_of_one_model and name != "calibration" and by != "model":  # those name it already
                words = ", ".join(filter(None, (view.names[one], words)))

        def titled(chart: Chart) -> Chart:
            if title is None:
                return replace(chart, title=f"{chart.title}: {words}") if words else chart
            return replace(
                chart, title=f"{title}: {chart.title}" if len(charts) > 1 else str(title)
            )

        return [*map(titled, charts)]

    def _check(self, name: str, by: str, period: str | None) -> None:
        """Refuses a chart that does not exist, or options that it cannot take."""
        choose(name, (*METRICS, "calibration", "margins", "lead_time", "penalty"), "chart")
        if by != "time":
            self._narrowing.division(by)
        if name not in METRICS and (by != "time" or period):
            raise UserError(f"The {name} chart takes neither by= nor period=.")
        if period is not None:
            choose(period, UNITS, "period")
            if by != "time":
                raise UserError("period= is for a chart over time, so leave by= out.")

    def _charts(
        self, view: View, name: str, by: str, one: str, only: str | None, period: str | None
    ) -> list[Chart]:
        if name == "calibration":
            found = reliability.calibration(view, one, WINNER)
            return [found.figure] if found and found.figure else []
        if name == "margins":
            return margins.number_charts(view, one, MARGIN)
        if name == "lead_time":
            return lead_time_charts(view, one)
        metrics = [METRICS[name]]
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

    def table(self, name: str = "leaderboard", by: str | None = None, **where: Any) -> Table:
        choose(name, (*_TABLES, "penalty"), "table")
        if name == "penalty":
            return penalties.penalty_table()
        divisions = [] if by in (None, "model") else [self._narrowing.division(by)]
        if divisions and name == "benchmark":
            raise UserError('by= goes with table("leaderboard") or table("metrics").')
        if not (view := self._view(**where)[0]):
            return NO_TABLE
        if divisions:
            metrics = view.standings.metrics if name == "metrics" else boards.main_metrics(view)
            return breakdowns.by_group_and_model(view, divisions, metrics)
        return _TABLES[name](view)

    def figure(self, name: str, model: str | None = None, **where: Any) -> str:
        """One number, such as `accuracy`, `naive_rmse` or `matches`."""
        metrics = {
            key: metric for metric in METRICS.values() for key in (metric.key, metric.naive) if key
        }
        choose(name, (*metrics, "matches"), "figure")
        if not (view := self._view(**where)[0]):
            return DASH
        record = view.summary[self._model(view, model)]
        if name == "matches":
            return f"{view.standings.matches if model is None else record.n:,}"
        if metrics[name] not in view.standings.metrics:
            return DASH
        estimate = record.of(metrics[name])
        return metrics[name].show(estimate.value if name in METRICS else estimate.naive)

    def finding(self, **where: Any) -> str:
        return view.findings.headline.text if (view := self._view(**where)[0]) else NOTHING_SCORED

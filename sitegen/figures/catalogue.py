"""The figures that an author can ask for by name, in prose or in Python."""

from collections.abc import Collection, Sequence
from typing import Any

from sitegen.figures import (
    boards,
    breakdowns,
    dots,
    history,
    margins,
    penalties,
    reliability,
    trends,
)
from sitegen.figures.data import NO_TABLE, Chart, Table
from sitegen.figures.findings import NOTHING_SCORED
from sitegen.figures.view import Labels, View
from sitegen.names import name_key
from sitegen.problems import UserError
from sitegen.scoring.analysis import OVERALL
from sitegen.scoring.metrics import METRICS
from sitegen.wording import DASH, did_you_mean, listed, quoted

_TABLES = {
    "leaderboard": boards.leaderboard,
    "metrics": boards.all_metrics,
    "benchmark": boards.benchmark,
}


class Catalogue:
    """Each takes `level`, or `competition` and `season`, to narrow the matches."""

    def __init__(self, labels: Labels, groups: Collection[str] = ("competition", "level")) -> None:
        """`groups` are the columns of Scores that a chart may be divided by."""
        self._labels, self._groups = labels, groups

    def _view(
        self, level: Any = None, competition: Any = None, season: Any = None, **unknown: Any
    ) -> View | None:
        for option in unknown:
            choose(option, ("level", "competition", "season", "model", "by"), "option")
        if not self._labels.analysis.samples:
            return None
        names = (None if name is None else str(name) for name in (level, competition, season))
        scope, *others = self._labels.analysis.find(*names)
        if others:
            raise UserError(f"Several competitions have a season {season}. Add competition=.")
        return View(self._labels, scope)

    def chart(
        self, name: str, by: str = "time", model: str | None = None, **where: Any
    ) -> list[Chart]:
        """One chart, or the two that belong together; none if there are too few matches."""
        choose(name, (*METRICS, "calibration", "margins", "lead_time", "penalty"), "chart")
        choose(by, ("time", "round", "model", *self._groups), "way to divide a chart")
        view = self._view(**where)
        if name == "penalty" or not view:
            return penalties.penalty_charts() if name == "penalty" else []
        one = _model(view, model)
        if name == "calibration":
            found = reliability.calibration(view, one)
            return [found.figure] if found and found.figure else []
        if name == "margins":
            return margins.margin_charts(view, one)
        if name == "lead_time":
            if view.scope != OVERALL:
                raise UserError(
                    "The lead_time chart covers all of a model's matches; give only model=."
                )
            return history.lead_time_charts(view, one)
        metrics, only = [METRICS[name]], None if model is None else one
        if by == "time":
            return trends.over_time(view, metrics, only)
        choose(name, [metric.key for metric in dots.WITH_INTERVALS], f'chart with by="{by}"')
        if by == "model":
            return dots.each_model(view, metrics)
        if by != "round":
            return breakdowns.breakdown(view, by, metrics, only)
        if view.scope.kind != "season":
            raise UserError('A chart with by="round" needs season=.')
        return trends.race(view, metrics, only)

    def table(self, name: str = "leaderboard", **where: Any) -> Table:
        choose(name, (*_TABLES, "penalty"), "table")
        if name == "penalty":
            return penalties.penalty_table()
        return _TABLES[name](view) if (view := self._view(**where)) else NO_TABLE

    def figure(self, name: str, model: str | None = None, **where: Any) -> str:
        """One number, such as `accuracy`, `naive_rmse` or `matches`."""
        metrics = {
            key: metric for metric in METRICS.values() for key in (metric.key, metric.naive) if key
        }
        choose(name, (*metrics, "matches"), "figure")
        if not (view := self._view(**where)):
            return DASH
        record = view.summary[_model(view, model)]
        if name == "matches":
            return f"{view.standings.matches if model is None else record.n:,}"
        estimate = record.of(metrics[name])
        return metrics[name].show(estimate.value if name in METRICS else estimate.naive)

    def finding(self, **where: Any) -> str:
        return view.findings.headline.text if (view := self._view(**where)) else NOTHING_SCORED


def _model(view: View, name: str | None) -> str:
    """The leader, unless a key or a display name is given."""
    if name is None:
        return view.standings.order[0]
    models = view.standings.models
    known = {name_key(view.names[m]): m for m in models} | {name_key(m): m for m in models}
    if name_key(str(name)) not in known:
        raise UserError(
            f"No model {quoted(str(name))} is scored there.{did_you_mean(str(name), models)}"
        )
    return known[name_key(str(name))]


def choose(name: object, known: Sequence[str], what: str) -> None:
    if name not in known:
        hint = did_you_mean(str(name), known) or f" Choose from {listed(known)}."
        raise UserError(f"{quoted(str(name))} is not a known {what}.{hint}")

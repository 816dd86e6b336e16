"""What an author can call between {{ and }} in a Markdown page."""

from collections.abc import Callable, Sequence
from typing import Any

from markupsafe import Markup

from sitegen.names import name_key
from sitegen.problems import UserError, did_you_mean, listed, quoted
from sitegen.reporting.findings import NOTHING_SCORED
from sitegen.scoring.analysis import OVERALL
from sitegen.scoring.metrics import METRICS
from sitegen.website.html import Figure
from sitegen.website.parts import boards, breakdowns, history, penalties, reliability, trends
from sitegen.website.parts.margin_figures import margin_figures
from sitegen.website.parts.uncertainty import WITH_INTERVALS, by_model
from sitegen.website.site import Site, View

_TOO_FEW = Markup('<div class="note">There are too few scored matches to show this yet.</div>')


class Embeds:
    """Each takes `level`, or `competition` and `season`, to narrow the matches."""

    def __init__(self, site: Site, root: str, draw: Callable[[Figure], str]) -> None:
        self._site, self._root, self._draw = site, root, draw

    def functions(self) -> dict[str, Callable[..., object]]:
        return {name: getattr(self, name) for name in ("chart", "table", "figure", "finding")}

    def _view(
        self, level: Any = None, competition: Any = None, season: Any = None, **unknown: Any
    ) -> View | None:
        if unknown:
            _choose(
                next(iter(unknown)), ("level", "competition", "season", "model", "by"), "option"
            )
        analysis = self._site.analysis
        if OVERALL not in analysis.rows:
            return None
        scopes = analysis.find(
            *(None if name is None else str(name) for name in (level, competition, season))
        )
        if len(scopes) > 1:
            raise UserError(f"Several competitions have a season {season}. Add competition=.")
        return View(self._site, scopes[0], self._root)

    def _model(self, view: View, name: str | None) -> int:
        """The leader, unless a key or a display name is given."""
        if name is None:
            return view.standings.order[0]
        keys = [view.analysis.model_keys[code] for code in view.codes]
        for spellings in keys, view.names:
            if name_key(str(name)) in (known := [*map(name_key, spellings)]):
                return known.index(name_key(str(name)))
        raise UserError(
            f"No model {quoted(str(name))} is scored there.{did_you_mean(str(name), keys)}"
        )

    def chart(self, name: str, by: str = "time", model: str | None = None, **where: Any) -> Markup:
        _choose(name, (*METRICS, "calibration", "margins", "lead_time", "penalty"), "chart")
        _choose(by, ("time", "round", "competition", "level", "model"), "way to divide a chart")
        view = self._view(**where)
        figures: Sequence[Figure | None] = []
        if name == "penalty":
            figures = penalties.penalty_figures()
        elif view:
            figures = self._figures(view, name, by, model)
        drawn = "".join(self._draw(figure) for figure in figures if figure)
        return Markup(f'<div class="embed">{drawn}</div>') if drawn else _TOO_FEW

    def _figures(
        self, view: View, name: str, by: str, model: str | None
    ) -> Sequence[Figure | None]:
        one = self._model(view, model)
        only = None if model is None else one
        if name == "calibration":
            return [found.figure] if (found := reliability.calibration(view, one)) else []
        if name == "margins":
            return margin_figures(view, one)
        if name == "lead_time":
            if view.scope != OVERALL:
                raise UserError(
                    "The lead_time chart covers all of a model's matches; give only model=."
                )
            return history.lead_time_figures(view, one)
        if by == "time":
            return trends.over_time(view, [name], only)
        _choose(name, WITH_INTERVALS, f'chart with by="{by}"')
        if by == "model":
            return by_model(view, [name])
        if by != "round":
            return breakdowns.by_scope(view, by, [name], only)
        if view.scope.kind != "season":
            raise UserError('A chart with by="round" needs season=.')
        return trends.race(view, [name], only)

    def table(self, name: str = "leaderboard", **where: Any) -> Markup:
        tables = {
            "leaderboard": boards.leaderboard,
            "metrics": boards.all_metrics,
            "benchmark": boards.benchmark,
        }
        _choose(name, (*tables, "penalty"), "table")
        if name == "penalty":
            return penalties.penalty_table()
        view = self._view(**where)
        return (tables[name](view) if view else None) or _TOO_FEW

    def figure(self, name: str, model: str | None = None, **where: Any) -> str:
        """One number, such as `accuracy`, `naive_rmse` or `matches`."""
        formats = {
            key: metric for metric in METRICS.values() for key in (metric.key, metric.naive) if key
        }
        _choose(name, (*formats, "matches"), "figure")
        if not (view := self._view(**where)):
            return "–"
        at = self._model(view, model)
        if name == "matches":
            return f"{view.standings.matches if model is None else view.summary['n'][at]:,}"
        return formats[name].show(view.summary[name][at])

    def finding(self, **where: Any) -> str:
        view = self._view(**where)
        return view.findings.headline if view else NOTHING_SCORED


def _choose(name: object, known: Sequence[str], what: str) -> None:
    if name not in known:
        hint = did_you_mean(str(name), known) or f" Choose from {listed(known)}."
        raise UserError(f"{quoted(str(name))} is not a known {what}.{hint}")

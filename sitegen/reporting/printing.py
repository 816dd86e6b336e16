"""What `sitegen score` prints."""

from typing import Any

from sitegen.api import Report
from sitegen.figures.boards import leaderboard, main_metrics
from sitegen.figures.breakdowns import by_group_and_model
from sitegen.figures.findings import NOTHING_SCORED
from sitegen.figures.view import View
from sitegen.reporting import exports, terminal
from sitegen.scoring.analysis import Scope, by_scope
from sitegen.scoring.standings import Standings


def scores(
    report: Report,
    format: str,
    by: list[str],
    competition: str | None,
    season: str | None,
    **dates: Any,
) -> str:
    analysis, divisions = report.analysis, report.divisions(by)
    asked = analysis.find(None, competition, season)
    where = {"competition": competition, "season": season}
    narrowed = report.narrowing.to(**where, **dates)
    samples = {} if divisions else by_scope(narrowed.sample)

    def standings(scope: Scope) -> Standings:
        return Standings(samples[scope], analysis.settings.rank_by)

    if format == "table":
        if not len(narrowed.sample):
            return (
                f"{'No scored match is in those dates.' if analysis.samples else NOTHING_SCORED}\n"
            )
        if divisions:
            view = View(report.labels, narrowed.scope, report.narrowing.standings(narrowed))
            table = by_group_and_model(view, divisions, main_metrics(view))
            return terminal.titled(", ".join(filter(None, (table.label, narrowed.words))), table)
        views = (
            View(report.labels, scope, standings(scope)) for scope in asked if scope in samples
        )
        when = report.narrowing.to(**dates).words
        return "\n".join(
            terminal.titled(
                f"{', '.join(filter(None, (view.scope.title, when)))}: "
                f"{view.findings.headline.text}",
                leaderboard(view),
            )
            for view in views
        )
    if divisions:
        names, groups = report.groups(by, **where, **dates)
    else:
        # A scope that is wider than the one asked for would be only partly there.
        whole = [
            s for s in samples if s in asked or not (season or (competition and not s.competition))
        ]
        names = [*exports.SCOPE_COLUMNS]
        groups = ((exports.labels_of(s), standings(s)) for s in whole)
    rows = (exports.metrics(analysis, *group) for group in groups)
    figures = exports.metric_names(analysis)
    if format == "csv":
        return exports.as_csv([*names, *figures], rows)
    return terminal.score_json(exports.as_frame(names, figures, rows)) + "\n"

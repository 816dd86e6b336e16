"""Everything that the site holds, as jobs that can run in any order and in any process."""

from functools import partial
from pathlib import Path

from sitegen.charts.scripts import ChartScripts
from sitegen.problems import Problems
from sitegen.reporting.exports import comparisons_csv, metrics_csv
from sitegen.reporting.season_files import SeasonFiles
from sitegen.scoring.analysis import OVERALL, Analysis
from sitegen.website.layout import Layout
from sitegen.website.output import Job
from sitegen.website.pages import models, reference, scopes
from sitegen.website.site import Site


def list_jobs(
    project: Path, analysis: Analysis, scripts: ChartScripts, problems: Problems
) -> list[Job]:
    """The longest come first, so that no process is left waiting on one at the end."""
    layout = Layout(project, Site(analysis), scripts, problems)
    scored = OVERALL in analysis.rows
    wanted = (
        (models.each, True),
        (scopes.home, True),
        (models.comparison, scored and analysis.standings(OVERALL).size > 1),
        (models.index, bool(layout.site.model_paths)),
        (scopes.competitions, scored),
        (reference.scoring, True),
        (reference.data, True),
        (reference.upcoming, True),
        (reference.not_found, True),
        (reference.essays, True),
        (reference.archives, bool(analysis.dataset.archives)),
        (reference.feed, layout.has_feed),
    )
    files = SeasonFiles(analysis)
    wider = analysis.scopes("level") + analysis.scopes("competition")
    return [
        *(partial(pages, layout) for pages, exists in wanted if exists),
        lambda: [
            *layout.assets,
            ("data/metrics.csv", metrics_csv(analysis, analysis.rows)),
            ("data/comparisons.csv", comparisons_csv(analysis)),
        ],
        *(partial(scopes.level_or_competition, layout, scope) for scope in wider),
        *(partial(scopes.season, layout, files, scope) for scope in analysis.scopes("season")),
    ]

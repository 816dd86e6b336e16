"""Everything that the site holds, as jobs that can run in any order and in any process."""

from functools import partial
from pathlib import Path

from sitegen.charts.scripts import ChartScripts
from sitegen.problems import Problems
from sitegen.reporting.exports import comparisons_csv, metrics_csv
from sitegen.reporting.season_files import SeasonFiles
from sitegen.scoring.analysis import OVERALL, Analysis
from sitegen.website import model_pages, reference_pages, scope_pages
from sitegen.website.layout import Layout
from sitegen.website.output import Job
from sitegen.website.site import Site


def list_jobs(
    project: Path, analysis: Analysis, scripts: ChartScripts, problems: Problems
) -> list[Job]:
    """The longest come first, so that no process is left waiting on one at the end."""
    layout = Layout(project, Site(analysis), scripts, problems)
    scored = OVERALL in analysis.rows
    wanted = (
        (model_pages.models, True),
        (scope_pages.home, True),
        (model_pages.comparison, scored and analysis.standings(OVERALL).size > 1),
        (model_pages.index, bool(layout.site.model_paths)),
        (scope_pages.competitions, scored),
        (reference_pages.scoring, True),
        (reference_pages.data, True),
        (reference_pages.upcoming, True),
        (reference_pages.not_found, True),
        (reference_pages.essays, True),
        (reference_pages.archives, bool(analysis.dataset.archives)),
        (reference_pages.feed, layout.has_feed),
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
        *(partial(scope_pages.level_or_competition, layout, scope) for scope in wider),
        *(partial(scope_pages.season, layout, files, scope) for scope in analysis.scopes("season")),
    ]

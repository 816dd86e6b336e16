"""Everything that the site holds, as jobs that can run in any order and in any process."""

from functools import partial
from pathlib import Path

from sitegen.charts.scripts import ChartScripts
from sitegen.console import progress
from sitegen.figures.view import Labels
from sitegen.problems import Problems
from sitegen.reporting.exports import comparisons_csv, metrics_csv
from sitegen.reporting.season_files import SeasonFiles
from sitegen.scoring.analysis import OVERALL
from sitegen.website.layout import Layout
from sitegen.website.output import Job, staging
from sitegen.website.pages import models, reference, scopes
from sitegen.website.site import Site
from sitegen.website.theme import Theme
from sitegen.workers import started


def write_site(
    project: Path | None,
    labels: Labels,
    theme: Theme,
    scripts: ChartScripts,
    out: Path,
    problems: Problems,
    cores: int,
) -> int:
    """Returns the number of pages. With no project, there is no prose."""
    jobs = _jobs(Layout(project, Site(labels), theme, scripts, problems))
    problems.finish()
    paths: list[str] = []
    with staging(out) as stage, progress("Writing pages") as on_progress:
        with started([partial(stage.write_job, job) for job in jobs], cores) as written:
            for done, part in enumerate(written, 1):
                paths += part
                on_progress(done, len(jobs))
        stage.commit(paths)
    return sum(path.endswith(".html") for path in paths)


def _jobs(layout: Layout) -> list[Job]:
    """The longest come first, so that no process is left waiting on one at the end."""
    analysis, scored = layout.site.analysis, bool(layout.site.analysis.samples)
    wanted = (
        (models.each, True),
        (scopes.home, True),
        (models.comparison, scored and len(analysis.standings(OVERALL).models) > 1),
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
            ("data/metrics.csv", metrics_csv(analysis, analysis.samples)),
            ("data/comparisons.csv", comparisons_csv(analysis)),
        ],
        *(partial(scopes.level_or_competition, layout, scope) for scope in wider),
        *(partial(scopes.season, layout, files, scope) for scope in analysis.scopes("season")),
    ]

"""Everything that the site holds, as jobs that can run in any order and in any process."""

from functools import partial
from pathlib import Path

from sitegen.basics.problems import Problems
from sitegen.scoring.analysis import OVERALL
from sitegen.system.console import progress
from sitegen.system.workers import started
from sitegen.website.layout import Layout
from sitegen.website.output import Job, Piece, staging
from sitegen.website.pages import (
    data,
    models,
    overview,
    record,
    reference,
    scopes,
    targets,
    teams,
    upcoming,
)


def write_site(layout: Layout, out: Path, problems: Problems) -> int:
    """Writes the whole site to `out`, and returns the number of pages."""
    problems.stop_on_errors()
    jobs = _jobs(layout)
    paths: list[str] = []
    pieces: list[Piece] = []
    with staging(out) as stage, progress("Writing pages") as on_progress:
        with started([partial(stage.write_job, job) for job in jobs]) as results:
            for done, (written, more) in enumerate(results, 1):
                paths += written
                pieces += more
                on_progress(done, len(jobs))
        paths += stage.write_job(partial(data.exports, layout, pieces))[0]
        layout.content.links.check(paths, stage.folder)
        problems.finish()
        stage.commit(paths)
    return sum(path.endswith(".html") for path in paths)


def _jobs(layout: Layout) -> list[Job]:
    """The site's jobs. The longest come first, so that no process is left waiting on one."""
    analysis = layout.site.analysis
    # The first four share every competition's standings and every group's figures.
    together = models.each, overview.competitions, overview.breakdowns, data.overall
    apart = (
        *(teams.pages, overview.home, models.comparison, models.index, upcoming.pages),
        *(reference.scoring, reference.not_found, reference.essays, reference.archives),
        *(reference.feed, record.pages, targets.pages),
    )
    jobs: list[Job] = [lambda: (file for pages in together for file in pages(layout))]
    jobs += (partial(pages, layout) for pages in apart)
    return jobs + [partial(scopes.pages, layout, s) for s in analysis.samples if s != OVERALL]

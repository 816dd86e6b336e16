"""Everything that the site holds, as jobs that can run in any order and in any process."""

from functools import partial
from pathlib import Path

from sitegen.basics.problems import Problems
from sitegen.scoring.analysis import Scope
from sitegen.system.console import progress
from sitegen.system.workers import started
from sitegen.website.layout import Layout
from sitegen.website.output import Job, staging
from sitegen.website.pages import (
    betting,
    data,
    models,
    outlooks,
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
    with staging(out) as stage, progress("Writing pages") as on_progress:
        with started([partial(stage.write_job, job) for job in jobs]) as results:
            for done, written in enumerate(results, 1):
                paths += written
                on_progress(done, len(jobs))
        layout.content.links.check(paths, stage.folder)
        problems.finish()
        stage.commit(paths)
    return sum(path.endswith(".html") for path in paths)


def _jobs(layout: Layout) -> list[Job]:
    """The site's jobs. The longest come first, so that no process is left waiting on one."""
    # These share the standings of every level and competition, and every group's figures.
    together = models.each, overview.competitions, overview.breakdowns, data.exports, scopes.levels
    apart = (
        *(
            outlooks.pages,
            teams.pages,
            betting.pages,
            data.downloads,
            overview.home,
            models.comparison,
            models.index,
            upcoming.pages,
        ),
        *(reference.scoring, reference.not_found, reference.essays, reference.archives),
        *(reference.assets, reference.feed, record.pages, targets.pages),
    )
    jobs: list[Job] = [lambda: (file for pages in together for file in pages(layout))]
    jobs += (partial(pages, layout) for pages in apart)
    for name, seasons in layout.site.seasons.items():
        own = *seasons, Scope("competition", competition=name)
        jobs += (partial(scopes.pages, layout, scope) for scope in own)
    return jobs

"""Everything that the site holds, as jobs that can run in any order and in any process."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from sitegen.console import progress
from sitegen.problems import Problems
from sitegen.scoring.analysis import Analysis, Scope
from sitegen.website.layout import Layout
from sitegen.website.output import Job, Piece, staging
from sitegen.website.pages import data, models, overview, record, reference, scopes, teams, upcoming
from sitegen.website.site import Site as Site
from sitegen.workers import started

_SCOPES_AT_ONCE = 12
_ROWS_AT_ONCE = 5000


def write_site(layout: Layout, out: Path, problems: Problems, cores: int) -> int:
    """Returns the number of pages."""
    problems.stop_on_errors()
    jobs = _jobs(layout)
    paths: list[str] = []
    pieces: list[Piece] = []
    with staging(out) as stage, progress("Writing pages") as on_progress:
        with started([partial(stage.write_job, job) for job in jobs], cores) as results:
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
    """The longest come first, so that no process is left waiting on one at the end.

    A competition is next to its seasons, so that one process usually works out their standings.
    """
    site = layout.site
    whole = (
        *(models.each, teams.pages, overview.home, overview.breakdowns, overview.competitions),
        *(models.comparison, models.index, upcoming.pages, data.overall, reference.scoring),
        *(reference.not_found, reference.essays, reference.archives, reference.feed, record.pages),
    )
    jobs: list[Job] = [partial(pages, layout) for pages in whole]
    in_turn = site.analysis.scopes("level")
    for name, seasons in site.seasons.items():
        in_turn += [*seasons, Scope("competition", "", name)]
    batches = _batches(site.analysis, in_turn)
    return jobs + [partial(scopes.pages, layout, batch) for batch in batches]


def _batches(analysis: Analysis, scopes: Sequence[Scope]) -> Iterator[list[Scope]]:
    """Small enough to hold in memory, and to share out evenly."""
    batch: list[Scope] = []
    for scope in scopes:
        batch.append(scope)
        rows = sum(len(analysis.samples[one]) for one in batch if one.kind != "competition")
        if len(batch) == _SCOPES_AT_ONCE or rows > _ROWS_AT_ONCE:
            yield batch
            batch = []
    yield from [batch] if batch else []

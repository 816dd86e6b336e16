"""Everything that the site holds, as jobs that can run in any order and in any process."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from sitegen.basics.problems import Problems
from sitegen.scoring.analysis import Analysis, Scope
from sitegen.system.console import progress
from sitegen.system.workers import started
from sitegen.website.layout import Layout
from sitegen.website.output import Job, Piece, staging
from sitegen.website.pages import data, models, overview, record, reference, scopes, teams, upcoming

_USUAL_BATCH = 20  # scopes
_MOST_ROWS = 9000


def write_site(layout: Layout, out: Path, problems: Problems) -> int:
    """Returns the number of pages."""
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
    """The longest come first, so that no process is left waiting on one at the end.

    A competition is next to its seasons, so that one process usually works out their standings.
    """
    site = layout.site
    # The first four share every competition's standings and every group's figures.
    together = models.each, overview.competitions, overview.breakdowns, data.overall
    apart = (
        *(teams.pages, overview.home, models.comparison, models.index, upcoming.pages),
        *(reference.scoring, reference.not_found, reference.essays, reference.archives),
        *(reference.feed, record.pages),
    )
    jobs: list[Job] = [lambda: (file for pages in together for file in pages(layout))]
    jobs += (partial(pages, layout) for pages in apart)
    jobs += (partial(scopes.pages, layout, [level]) for level in site.analysis.scopes("level"))
    in_turn: list[Scope] = []
    for name, seasons in site.seasons.items():
        in_turn += [*seasons, Scope("competition", "", name)]
    batches = _batches(site.analysis, in_turn)
    return jobs + [partial(scopes.pages, layout, batch) for batch in batches]


def _batches(analysis: Analysis, scopes: Sequence[Scope]) -> Iterator[list[Scope]]:
    """They end with a competition, if memory allows, and grow smaller towards the last."""
    batch: list[Scope] = []
    for done, scope in enumerate(scopes, 1):
        batch.append(scope)
        rows = sum(len(analysis.samples[one]) for one in batch if one.kind != "competition")
        is_enough = len(batch) >= min(_USUAL_BATCH, (len(scopes) - done) / 3)
        if rows > _MOST_ROWS or (is_enough and scope.kind == "competition"):
            yield batch
            batch = []

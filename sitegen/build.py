"""The main job: read data/, score every model, write the site."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sitegen.charts.scripts import chart_scripts
from sitegen.console import progress
from sitegen.problems import Problems
from sitegen.workers import Background, run_all


@dataclass(frozen=True)
class Built:
    totals: str
    pages: int


def build(project: Path, out: Path, problems: Problems) -> Built:
    # Altair works on the other core while this one imports pandas and reads the data.
    with Background(chart_scripts) as scripts:
        from sitegen.config import load_settings
        from sitegen.matching.dataset import load_dataset
        from sitegen.reporting.terminal import totals
        from sitegen.scoring.analysis import Analysis
        from sitegen.website import output, pages

        settings = load_settings(project)
        output.check_destination(project, out)
        analysis = Analysis(load_dataset(project, settings, problems), settings)
        jobs = pages.list_jobs(project, analysis, scripts.result(), problems)
    problems.finish()
    with output.staging(out) as stage, progress("Writing pages") as on_progress:
        written = run_all([partial(stage.write_job, job) for job in jobs], on_progress)
        paths = [path for part in written for path in part]
        stage.commit(paths)
    return Built(totals(analysis.dataset.tally), sum(path.endswith(".html") for path in paths))

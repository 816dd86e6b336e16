"""The main job: read data/, score every model, write the site."""

from dataclasses import dataclass
from pathlib import Path

from sitegen import workers
from sitegen.charts.scripts import chart_scripts
from sitegen.problems import Problems


@dataclass(frozen=True)
class Built:
    totals: str
    pages: int


def build(project: Path, out: Path, problems: Problems) -> Built:
    cores = workers.usable_cores()
    # Altair works on another core while this one imports pandas and reads the data.
    with workers.started([chart_scripts], cores) as results:
        from sitegen.api import read_project
        from sitegen.reporting.terminal import totals
        from sitegen.website.output import check_destination
        from sitegen.website.pages import write_site

        check_destination(project, out)
        labels, scripts = read_project(project, problems).labels, next(results)
    pages = write_site(project, labels, scripts, out, problems, cores)
    return Built(totals(labels.analysis.dataset.tally), pages)

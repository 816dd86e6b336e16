"""The main job: read data/, score every model, write the site."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from sitegen import workers
from sitegen.config import Settings, load_settings
from sitegen.problems import Problems, UserError

if TYPE_CHECKING:
    from sitegen.dataset import Dataset
    from sitegen.record.format import Amendment


@dataclass(frozen=True)
class Built:
    totals: str
    pages: int


def build(
    project: Path, out: Path, problems: Problems, amendments: Sequence["Amendment"] = ()
) -> Built:
    settings, cores = load_settings(project), workers.usable_cores()
    with workers.started([partial(_read, project, settings, cores)], cores) as reading:
        # While another core reads, this one loads all that every writer of pages will need.
        from sitegen.api import Report
        from sitegen.charts.scripts import chart_scripts
        from sitegen.reporting.terminal import totals
        from sitegen.website.output import check_destination
        from sitegen.website.theme import Theme

        check_destination(project, out)
        theme = Theme(project, problems).compiled()
        chart_scripts()
        for module in "sitegen.website.pages", "scipy.optimize":
            import_module(module)
        dataset, found = next(reading)
    problems.take(found)
    if isinstance(dataset, UserError):
        raise dataset
    return Built(
        totals(dataset.tally),
        Report(replace(dataset, amendments=amendments), settings, project).write(
            out, theme, problems, cores
        ),
    )


def _read(project: Path, settings: Settings, cores: int) -> "tuple[Dataset | UserError, Problems]":
    from sitegen.dataset import load_dataset

    problems = Problems()
    try:
        return load_dataset(project, settings, problems, cores=cores), problems
    except UserError as error:
        return error, problems

"""The main job: read data/, score every model, write the site."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path

from sitegen.basics.problems import Problems, UserError
from sitegen.reading.sheets import Sheet, read_sheets
from sitegen.reading.sources import match_files
from sitegen.settings.config import Settings, load_settings
from sitegen.system import workers
from sitegen.website.output import check_destination
lazy from sitegen.api import Report
lazy from sitegen.charts.scripts import chart_scripts
lazy from sitegen.matching.dataset import Dataset, load_dataset
lazy from sitegen.reading.stored.record_format import Amendment, RecordFile
lazy from sitegen.reporting.terminal import totals
lazy from sitegen.website.theme import Theme

_MOST_ROWS_TO_SEND = 150_000  # any more take longer to get back from a helper than it saves


@dataclass(frozen=True)
class Built:
    totals: str
    pages: int


def build(
    project: Path,
    out: Path,
    problems: Problems,
    amendments: Sequence[Amendment] = (),
    pending: Sequence[RecordFile] = (),
) -> Built:
    settings = load_settings(project)
    check_destination(project, out)
    # While other cores read the files and then match their rows, this one loads the code that
    # comes next.
    found, load = Problems(), partial(import_module, "sitegen.matching.dataset")
    files = match_files(project, settings, found)
    sheets = read_sheets(files, settings, found, meanwhile=load)
    match = partial(_match, project, settings, sheets, pending, found)
    is_large = sum(sheet.size for sheet in sheets) > _MOST_ROWS_TO_SEND
    with workers.started([match], share=not is_large) as matching:
        theme = Theme(project, problems).compiled()
        chart_scripts()
        for module in "sitegen.website.pages", "scipy.special":
            import_module(module)
        dataset, found = next(matching)
    sheets.clear()
    problems.take(found)
    if isinstance(dataset, UserError):
        raise dataset
    return Built(
        totals(dataset.tally),
        Report(replace(dataset, amendments=amendments), settings, project).write(
            out, theme, problems
        ),
    )


def _match(
    project: Path,
    settings: Settings,
    sheets: list[Sheet],
    pending: Sequence[RecordFile],
    problems: Problems,
) -> tuple[Dataset | UserError, Problems]:
    try:
        return load_dataset(project, settings, problems, sheets=sheets, pending=pending), problems
    except UserError as error:
        return error, problems

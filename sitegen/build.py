"""The main job: read data/, score every model, write the site."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import Path

from sitegen.basics.problems import Problems
from sitegen.reading.sheets import read_sheets
from sitegen.reading.sources import match_files
from sitegen.settings.config import load_settings
from sitegen.system import workers
from sitegen.website.output import check_destination
lazy from sitegen.api import Report
lazy from sitegen.charts.scripts import chart_scripts
lazy from sitegen.matching.dataset import load_dataset
lazy from sitegen.reading.stored.record_format import Amendment, RecordFile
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
    """Builds the site. `amendments` and `pending` files are for `publish`, which knows of them."""
    settings = load_settings(project)
    check_destination(project, out)
    files = match_files(project, settings, problems)
    sheets = read_sheets(files, settings, problems, meanwhile=_prepare_to_match)
    dataset, theme = workers.side_by_side(
        partial(load_dataset, project, settings, sheets=sheets, pending=pending),
        partial(_prepare_to_write, project),
        problems,
        share=sum(sheet.size for sheet in sheets) <= _MOST_ROWS_TO_SEND,
    )
    sheets.clear()
    report = Report(replace(dataset, amendments=amendments), settings, problems, project)
    return Built(report.totals, pages=report.write(out, theme, problems))


def _prepare_to_match() -> None:
    """Loads the code that matching needs, which takes as long as reading the files."""
    import_module("sitegen.matching.dataset")


def _prepare_to_write(project: Path, problems: Problems) -> Theme:
    """Loads the code, scripts and templates that pages need, which takes as long as matching."""
    import_module("sitegen.website.pages")
    _load_special_functions()
    chart_scripts()
    return Theme(project, problems).compiled()


def _load_special_functions() -> None:
    """Loads `scipy.special`, but not the much larger part of SciPy and NumPy that it imports.

    That saves an eighth of a small build. Whatever is left out still loads if it is used.
    """
    usual = sys.get_lazy_imports()
    sys.set_lazy_imports("all")
    try:
        import_module("scipy.special")
    finally:
        sys.set_lazy_imports(usual)

"""The Python API, which docs/api.md describes."""

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from sitegen.config import load_settings
from sitegen.dataset import load_dataset, match_sheets
from sitegen.figures.boards import leaderboard
from sitegen.figures.catalogue import Catalogue, choose
from sitegen.figures.view import Labels, View
from sitegen.problems import Problems, UserError
from sitegen.reading.given import Given, GivenTables, as_frame
from sitegen.reading.sheets import Originals, read_sheets
from sitegen.reporting import exports
from sitegen.scoring.analysis import OVERALL, Analysis
from sitegen.scoring.standings import Standings

if TYPE_CHECKING:
    import altair as alt

By = str | Sequence[str] | None
_INTERNAL = ["match", "season_number", "round_number", "draw_credit", "three_way"]


def evaluate(predictions: Given, results: Given | None = None, **settings: Any) -> "Report":
    """Scores DataFrames, files or folders. Each keyword is a setting, as in sitegen.toml."""
    with _reporting() as problems:
        given = GivenTables({"results": results, "predictions": predictions}, settings, problems)
        originals: Originals = {}
        sheets = read_sheets(given.files, given.settings, problems, originals)
        dataset = match_sheets(sheets, [], given.settings, problems)
    frames = {label: as_frame(table) for label, table in originals.items()} | given.frames
    return Report(Analysis(dataset, given.settings, dataset.own_columns(originals, frames)))


def load(project: str | os.PathLike[str] = ".") -> "Report":
    """Scores a project folder, as `sitegen build` does."""
    with _reporting() as problems:
        return read_project(Path(project).absolute(), problems, with_own_columns=True)


def read_project(project: Path, problems: Problems, with_own_columns: bool = False) -> "Report":
    """For the commands, which report `problems` in their own way."""
    settings = load_settings(project)
    originals: Originals = {}
    dataset = load_dataset(
        project, settings, problems, originals=originals if with_own_columns else None
    )
    frames = {label: as_frame(table) for label, table in originals.items()}
    return Report(Analysis(dataset, settings, dataset.own_columns(originals, frames)), project)


@contextmanager
def _reporting() -> Iterator[Problems]:
    problems = Problems()
    try:
        yield problems
        problems.finish()
    except UserError as error:
        raise UserError(*problems.errors.drain(), *error.args) from None
    finally:
        for message in problems.warnings.drain():
            warnings.warn(message, stacklevel=4)


class Report:
    """Scored forecasts. `by` takes a column of `scores`, or a list of them."""

    def __init__(self, analysis: Analysis, project: Path | None = None) -> None:
        self.analysis, self._project = analysis, project

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.analysis)

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each scored prediction. It is a copy, and so is yours to change."""
        return self.analysis.scores.drop(columns=_INTERNAL).reset_index(drop=True).copy()

    @property
    def finding(self) -> str:
        """The sentence that opens the site."""
        return Catalogue(self.labels).finding()

    def metrics(self, by: By = None) -> pd.DataFrame:
        """The columns of metrics.csv, with a row for each model in each group."""
        return exports.metrics_table(self.analysis, *self._groups(by))

    def compare(self, by: By = None) -> pd.DataFrame:
        """The columns of comparisons.csv, with rows for each pair of models in each group."""
        return exports.comparisons_table(*self._groups(by))

    @property
    def _columns(self) -> list[str]:
        return [name for name in self.analysis.scores.columns if name not in _INTERNAL]

    def _groups(self, by: By) -> tuple[list[str], exports.Groups]:
        names = [by] if isinstance(by, str) else list(dict.fromkeys(by or ()))
        for name in names:
            choose(name, self._columns, "column")
        names = [name for name in names if name != "model"]  # every row has its model already
        return names, (
            (key, Standings(own, self.analysis.settings.rank_by))
            for key, own in self.analysis.sample.split(names)
        )

    def chart(
        self, name: str, by: str = "time", **options: Any
    ) -> "alt.LayerChart | alt.VConcatChart":
        """Any chart that prose can embed, with the same options, as an Altair chart."""
        from sitegen.charts.standalone import to_altair
        from sitegen.website.theme import Theme

        if not (charts := Catalogue(self.labels, self._columns).chart(name, by, **options)):
            raise UserError(
                f"There are too few scored matches, or groups of them, to chart {name}."
            )
        return to_altair(
            charts, Theme(self._project, Problems()).stylesheet(self.analysis.settings)
        )

    def build(self, out: str | os.PathLike[str] | None = None) -> Path:
        """Writes the site, by default to site/ in the project. Returns its home page's path."""
        from sitegen.charts.scripts import chart_scripts
        from sitegen.website.output import check_destination
        from sitegen.website.pages import write_site
        from sitegen.website.theme import Theme

        project = self._project or Path()
        folder = project / "site" if out is None else Path(out)
        with _reporting() as problems:
            check_destination(project, folder)
            # One core, since a caller's process may have threads, and so be unsafe to fork.
            theme = Theme(self._project, problems)
            write_site(
                self._project, self.labels, theme, chart_scripts(), folder, problems, cores=1
            )
        return folder / "index.html"

    def __repr__(self) -> str:
        return f"<sitegen.Report: {self.finding}>"

    def _repr_html_(self) -> str:
        from sitegen.website.theme import Theme

        board = (
            leaderboard(View(self.labels, OVERALL, on_paper=True)) if self.analysis.samples else ""
        )
        return Theme(None, Problems()).render(
            "notebook.html", finding=self.finding, leaderboard=board
        )

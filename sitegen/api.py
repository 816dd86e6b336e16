"""The Python API, which docs/api.md describes."""

import os
import warnings
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import starmap
from pathlib import Path
from typing import Any

import pandas as pd
lazy import altair as alt

from sitegen.basics.problems import Problems, UserError
from sitegen.betting import returns
from sitegen.betting.catalogue import narrowed
from sitegen.betting.ledger import settle
from sitegen.figures.catalogue import Catalogue
from sitegen.figures.changes import Adviser, Change
from sitegen.figures.leaderboards import leaderboard
from sitegen.figures.view import Labels, View
from sitegen.matching.dataset import Dataset, load_dataset, match_sheets
from sitegen.outlooks import catalogue as of_outlooks
from sitegen.outlooks.catalogue import WholeCatalogue
from sitegen.outlooks.figures import Questions
from sitegen.outlooks.scoring import Outlooks
from sitegen.reading.given import Given, given_tables
from sitegen.reading.sheets import read_sheets
from sitegen.reporting import exports
from sitegen.reporting.terminal import totals
from sitegen.scoring.advice import ADJUSTMENTS, BLENDS
from sitegen.scoring.analysis import OVERALL, Analysis
from sitegen.scoring.bookmakers import spare_bookmakers, without
from sitegen.scoring.groups import TEAM
from sitegen.scoring.narrowing import Narrowing
from sitegen.scoring.standings import Standings
from sitegen.settings.config import Settings, load_settings
lazy from sitegen.charts.scripts import chart_scripts
lazy from sitegen.charts.standalone import to_altair
lazy from sitegen.website.layout import Layout
lazy from sitegen.website.output import check_destination
lazy from sitegen.website.pages import write_site
lazy from sitegen.website.site import Site
lazy from sitegen.website.theme import Theme

By = str | Sequence[str] | None


def evaluate(predictions: Given, results: Given | None = None, **settings: Any) -> Report:
    """Scores DataFrames, files or folders. Each keyword is a setting, as in sitegen.toml."""
    with _reporting() as problems:
        tables = {"results": results, "predictions": predictions}
        files, chosen = given_tables(tables, settings, problems)
        sheets = read_sheets(files, chosen, problems, keep_all=True)
        return Report(match_sheets(sheets, [], chosen, problems), chosen, problems)


def load(project: str | os.PathLike[str] = ".") -> Report:
    """Scores a project folder, as `sitegen build` does."""
    with _reporting() as problems:
        return read_project(Path(project).absolute(), problems, keep_all=True)


def read_project(project: Path, problems: Problems, keep_all: bool = False) -> Report:
    """Scores a project for the commands, which report `problems` in their own way."""
    settings = load_settings(project)
    dataset = load_dataset(project, settings, problems, keep_all=keep_all)
    return Report(dataset, settings, problems, project)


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
    """Scored forecasts. `by` takes a column or a list of them; `where` narrows the matches."""

    def __init__(
        self, dataset: Dataset, settings: Settings, problems: Problems, project: Path | None = None
    ) -> None:
        self.dataset, self.settings, self._project = dataset, settings, project
        self.ledger = settle(dataset, settings, problems)
        self.scored_outlooks = Outlooks.read(dataset.outlook_sheets, settings, problems)
        problems.stop_on_errors()

    @cached_property
    def analysis(self) -> Analysis:
        return Analysis(self.dataset, self.settings)

    @cached_property
    def labels(self) -> Labels:
        return Labels(self.analysis)

    @cached_property
    def page_labels(self) -> Labels:
        """The labels of the site's pages, on which several bookmakers are one rival."""
        spare = spare_bookmakers(self.dataset, self.analysis.benchmark)
        if not spare or self.settings.bookmakers == "each":
            return self.labels
        return Labels(Analysis(without(self.dataset, spare), self.settings), spare)

    @cached_property
    def adviser(self) -> Adviser:
        return Adviser(self.labels)

    @cached_property
    def narrowing(self) -> Narrowing:
        return Narrowing(self.analysis, private=True)

    @property
    def scores(self) -> pd.DataFrame:
        """A row for each scored prediction. It is a copy, and so is yours to change."""
        scores, divisions = self.analysis.scores, self.narrowing.divisions
        columns = {
            n: scores[n if n in scores else one.column]
            for n, one in divisions.items()
            if one is not TEAM or n in scores
        }
        return pd.DataFrame(columns).reset_index(drop=True).copy()

    @property
    def finding(self) -> str:
        """The sentence that opens the site."""
        if self.scored_outlooks and not self.analysis.samples:
            return Questions(self.scored_outlooks, self.labels).finding
        return Catalogue(self.page_labels).finding()

    def metrics(self, by: By = None, **where: Any) -> pd.DataFrame:
        """The columns of metrics.csv, with a row for each model in each group."""
        return exports.metrics_frame(self.analysis, *self._groups(by, **where))

    def compare(self, by: By = None, **where: Any) -> pd.DataFrame:
        """The columns of comparisons.csv, with rows for each pair of models in each group."""
        names, groups = self._groups(by, **where)
        return exports.as_frame(names, exports.COMPARISONS, starmap(exports.comparisons, groups))

    def versions(self) -> pd.DataFrame:
        """The rows of versions.csv."""
        return exports.versions_frame(self.adviser.versions.values())

    def adjustments(self) -> pd.DataFrame:
        """The rows of adjustments.csv."""
        return self.adviser.advice.adjustments[ADJUSTMENTS]

    def blends(self) -> pd.DataFrame:
        """The rows of blends.csv."""
        return self.adviser.advice.blends[BLENDS]

    def changes(self) -> pd.DataFrame:
        """What each model should change: a row for each finding, the largest gain first."""
        models = self.analysis.standings(OVERALL).order if self.analysis.samples else []
        rows = [(model, *change) for model in models for change in self.adviser.of(model).changes]
        return pd.DataFrame(rows, columns=["model", *Change._fields])

    def bets(self, **where: Any) -> pd.DataFrame:
        """The rows of bets.csv."""
        return returns.of_scopes(narrowed(self.ledger, **where))

    def outlooks(self, **where: Any) -> pd.DataFrame:
        """The rows of outlooks.csv."""
        return of_outlooks.narrowed(self.scored_outlooks, **where).export()

    @property
    def totals(self) -> str:
        """What became of the predictions, and of any outlooks."""
        tally, outlooks = self.dataset.tally, self.scored_outlooks
        of_matches = (
            [totals(tally)] if len(self.dataset.matches) or tally.read or not outlooks else []
        )
        return " ".join([*of_matches, *([outlooks.in_words()] if outlooks else [])])

    def _groups(
        self, by: By, **where: Any
    ) -> tuple[list[str], Iterator[tuple[Sequence[Hashable], Standings]]]:
        """The names of the columns `by`, and each group's values of them with its standings."""
        divisions, sample = self.narrowing.divisions_named(by), self.narrowing.to(**where).sample
        return [one.name for one in divisions], self.narrowing.groups(divisions, sample)

    def chart(
        self, name: str, by: str = "time", **options: Any
    ) -> alt.LayerChart | alt.VConcatChart:
        """Any chart that prose can embed, with the same options, as an Altair chart."""
        catalogue = WholeCatalogue(self.labels, self.ledger, self.scored_outlooks, private=True)
        if not (charts := catalogue.chart(name, by, **options)):
            raise UserError(
                f"There are too few scored matches, or groups of them, to chart {name}."
            )
        return to_altair(charts, Theme(self._project, Problems()).stylesheet(self.settings))

    def build(self, out: str | os.PathLike[str] | None = None) -> Path:
        """Writes the site, by default to site/ in the project. Returns its home page's path."""
        project = self._project or Path()
        folder = project / "site" if out is None else Path(out)
        with _reporting() as problems:
            check_destination(project, folder)
            self.write(folder, Theme(self._project, problems), problems)
        return folder / "index.html"

    def layout(self, theme: Theme, problems: Problems) -> Layout:
        """All that its site's pages are made from. With no project, there is no prose."""
        site = Site(self.page_labels, self.settings, self.ledger, self.scored_outlooks, self.labels)
        return Layout(self._project, site, theme, chart_scripts(), problems)

    def write(self, out: Path, theme: Theme, problems: Problems) -> int:
        """Writes the site to `out`, and returns the number of pages."""
        return write_site(self.layout(theme, problems), out, problems)

    def __repr__(self) -> str:
        return f"<sitegen.Report: {self.finding}>"

    def _repr_html_(self) -> str:
        is_scored = bool(self.analysis.samples)
        board = leaderboard(View(self.labels, OVERALL, on_paper=True)).full if is_scored else ""
        return Theme(None, Problems()).render(
            "notebook.html", finding=self.finding, leaderboard=board
        )

"""The commands. Each imports what it needs only when run, so that `--help` is instant."""

import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sitegen import __version__
from sitegen.console import say, say_each
from sitegen.problems import Problems, UserError, counted

if TYPE_CHECKING:
    from sitegen.scoring.analysis import Analysis

app = typer.Typer(
    help="A static website that says how good your sports forecasts are.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
Project = Annotated[Path, typer.Argument(help="The project folder.", show_default="this folder")]
Strict = Annotated[bool, typer.Option("--strict", help="Treat warnings as errors.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="List what would change, and stop.")]
Competition = Annotated[str | None, typer.Option(help="Only this competition.")]
Season = Annotated[str | None, typer.Option(help="Only this season.")]
HERE = Path()


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def main() -> None:
    # The matrices are small, and idle BLAS threads only compete with the build's own workers.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    # A command makes millions of long-lived objects and few cycles, so collecting only costs time.
    gc.disable()
    try:
        app(prog_name="sitegen")
    finally:
        gc.freeze()


@contextmanager
def reporting(strict: bool = False) -> Iterator[Problems]:
    """The one place where a problem in the user's files becomes messages and exit status 1."""
    problems = Problems(strict)
    errors: list[str] = []
    try:
        yield problems
        problems.stop_on_errors()
    except UserError as error:
        errors = [*problems.errors.drain(), *error.args]
    except BrokenPipeError:
        raise
    except OSError as error:
        errors = [f"{f'{error.filename}: ' if error.filename else ''}{error.strerror or error}."]
    except MemoryError:
        errors = ["There is not enough memory for this much data."]
    say_each("warning", "yellow", problems.warnings.drain())
    say_each("error", "red", errors)
    if errors:
        raise typer.Exit(1)


def _analyse(project: Path, problems: Problems) -> "Analysis":
    from sitegen.config import load_settings
    from sitegen.matching.dataset import load_dataset
    from sitegen.scoring.analysis import Analysis

    settings = load_settings(project)
    return Analysis(load_dataset(project, settings, problems), settings)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"sitegen {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True),
    ] = False,
) -> None:
    pass


@app.command()
def build(
    project: Project = HERE,
    out: Annotated[
        Path | None, typer.Option(help="Where to write.", show_default="site/ in the project")
    ] = None,
    strict: Strict = False,
) -> None:
    """Read data/, score every model and write the site."""
    from sitegen.build import build as build_site

    out = out or project / "site"
    with reporting(strict) as problems:
        built = build_site(project, out, problems)
    from sitegen.reporting.terminal import totals

    say(totals(built.analysis.dataset.tally))
    say(f"Wrote {counted(built.pages, 'page')}. Open {out / 'index.html'}")


@app.command()
def check(project: Project = HERE, strict: Strict = False) -> None:
    """Read and match only: what was found, and what was not scored."""
    from sitegen.config import load_settings
    from sitegen.matching.dataset import load_dataset
    from sitegen.reporting.terminal import check_report

    with reporting(strict) as problems:
        dataset = load_dataset(project, load_settings(project), problems)
        typer.echo("\n".join(check_report(dataset.files, dataset.tally)))


@app.command()
def score(
    project: Project = HERE,
    competition: Competition = None,
    season: Season = None,
    format: Annotated[
        Format, typer.Option(help="csv and json give every column of metrics.csv.")
    ] = Format.table,
) -> None:
    """Print the metrics."""
    from sitegen.reporting import exports, findings, terminal

    with reporting() as problems:
        analysis = _analyse(project, problems)
        scopes = analysis.find(competition=competition, season=season)
        within = [
            s
            for s in analysis.rows
            if s in scopes
            or (season is None and (competition is None or s.competition == scopes[0].competition))
        ]
        if format is Format.csv:
            sys.stdout.write(exports.metrics_csv(analysis, within))
        elif format is Format.json:
            typer.echo(terminal.score_json(analysis, within))
        else:
            tables = ("\n".join(terminal.score_table(analysis, scope)) for scope in scopes)
            typer.echo("\n\n".join(tables) or findings.NOTHING_SCORED)

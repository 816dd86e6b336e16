"""The commands. Their imports are lazy, so that `--help` is instant."""

import gc
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated
lazy from tempfile import TemporaryDirectory

import typer

from sitegen import __version__
from sitegen.basics.problems import Problems, UserError
from sitegen.basics.wording import counted
from sitegen.system.console import say, say_each
lazy from sitegen.api import Report, read_project
lazy from sitegen.archives.request import Request
lazy from sitegen.archives.verify import verify_archives
lazy from sitegen.archives.writing import archive_seasons
lazy from sitegen.build import build as build_site
lazy from sitegen.publishing.publish import Allowed, PagesBranch
lazy from sitegen.publishing.serve import serve as serve_site
lazy from sitegen.publishing.workflow import NOTICE, plan_workflow
lazy from sitegen.ratings.predict import predict as run_models
lazy from sitegen.ratings.report import report, summary
lazy from sitegen.reading.formats import ALWAYS_READ, READ_IF_NAMED
lazy from sitegen.record.writing import record as add_to_record
lazy from sitegen.reporting.bets import about_bets, printed_bets
lazy from sitegen.reporting.outlooks import about_outlooks, printed_outlooks
lazy from sitegen.reporting.printing import scores
lazy from sitegen.reporting.terminal import check_report
lazy from sitegen.settings.config import FILE_NAME, load_settings
lazy from sitegen.starter.init import Plan, plan_from, plan_starter
lazy from sitegen.starter.proposal import Option, Question

app = typer.Typer(
    help="A static website that says how good your sports forecasts are.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
# Typer cannot read these if they are made with a `type` statement.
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
    # A process with threads cannot fork its helpers, and NumPy and pyarrow each start idle ones.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.environ["JE_ARROW_MALLOC_CONF"] = "background_thread:false"
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # looking for them takes a while
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    # A command makes millions of long-lived objects and few cycles, so collecting only costs time.
    gc.disable()
    sys.setswitchinterval(0.0005)  # or a helper would wait on this process to take its results
    try:
        app(prog_name="sitegen")
    except SystemExit as done:
        if not done.code:
            with suppress(OSError):
                sys.stdout.flush()
                os._exit(0)  # freeing every object in turn would only keep the user waiting
        raise


@contextmanager
def reporting(strict: bool = False) -> Iterator[Problems]:
    """The one place where a problem in the user's files becomes messages and exit status 1."""
    problems = Problems(strict)
    errors: list[str] = []
    try:
        yield problems
        problems.finish()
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


def _read_files(files: list[Path], problems: Problems, keep_all: bool) -> Report:
    """Scores loose files as `init --from` would read them, in a project that is thrown away."""

    def ask(question: Question) -> Option:
        if sys.stdin.isatty() and (answer := _ask(question)):
            return answer
        raise UserError(f"{question.text} To answer, start a project with `sitegen init --from`.")

    with TemporaryDirectory(prefix="sitegen-") as project:
        plan = plan_from(Path(project), files, problems, ask)
        list(plan.write())
        say("\n".join(plan.advice))
        return read_project(Path(project), problems, keep_all)


def _ask(question: Question) -> Option | None:
    say(question.text)
    for number, option in enumerate(question.options, 1):
        say(f"  {number}. {option.meaning}")
    while True:
        number = typer.prompt("Its number, or 0 to answer later", default=0, type=int, err=True)
        if 0 <= number <= len(question.options):
            return question.options[number - 1] if number else None


def _project_and_files(paths: list[Path], may_have_files: bool) -> tuple[Path, list[Path]]:
    """Tells the project from data files: `--from a.csv b.csv` hands b.csv to the arguments."""
    endings = (*ALWAYS_READ, *READ_IF_NAMED)
    files = [p for p in paths if may_have_files and (p.is_file() or p.suffix.casefold() in endings)]
    project, *extra = [path for path in paths if path not in files] or [HERE]
    if extra:
        raise typer.BadParameter(
            "give one project folder; for several data folders, repeat --from."
        )
    return project, files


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
    out = out or project / "site"
    with reporting(strict) as problems:
        built = build_site(project, out, problems)
    say(built.totals)
    say(f"Wrote {counted(built.pages, 'page')}. Open {out / 'index.html'}")


@app.command()
def check(project: Project = HERE, strict: Strict = False) -> None:
    """Read and match only: what was found, and what was not scored."""
    with reporting(strict) as problems:
        report = read_project(project, problems)
        dataset = report.dataset
        lines = check_report(dataset.files, dataset.tally, dataset.remarks)
        on_bets = about_bets(dataset, report.settings, report.ledger)
        on_outlooks = about_outlooks(dataset.outlook_sheets, report.scored_outlooks)
        typer.echo("\n".join([*lines, *on_bets, *on_outlooks]))


@app.command()
def score(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[PROJECT | FILE...]",
            help="A project folder, or data files.",
            show_default="this folder",
        ),
    ] = None,
    competition: Competition = None,
    season: Season = None,
    by: Annotated[
        list[str] | None,
        typer.Option(
            help="Divide the matches by a column, or by team, month, favourite and so on."
        ),
    ] = None,
    since: Annotated[str | None, typer.Option(help="From this day, month or year.")] = None,
    until: Annotated[str | None, typer.Option(help="Up to the end of this one.")] = None,
    format: Annotated[
        Format, typer.Option(help="csv and json give every column of metrics.csv.")
    ] = Format.table,
    bets: Annotated[bool, typer.Option("--bets", help="Only the returns on bets.")] = False,
    outlooks: Annotated[bool, typer.Option("--outlooks", help="Only the outlooks.")] = False,
) -> None:
    """Print the metrics."""
    if bets and by:
        raise typer.BadParameter("--bets cannot be divided with --by.")
    if outlooks and (bets or by or since or until):
        raise typer.BadParameter("--outlooks takes only --competition, --season and --format.")
    with reporting() as problems:
        first, *others = paths or [HERE]
        if others or first.is_file() or (first.suffix and not first.exists()):
            report = _read_files([first, *others], problems, keep_all=bool(by))
        else:
            report = read_project(first, problems, keep_all=bool(by))
        where = {"competition": competition, "season": season, "since": since, "until": until}
        is_plain = format is Format.table and not (by or bets or outlooks)
        has_only_outlooks = report.scored_outlooks and not report.analysis.samples
        outlooks |= bool(has_only_outlooks) and not (by or bets or since or until)
        parts = [] if bets or outlooks else [scores(report.labels, format, by or [], **where)]
        if bets or (is_plain and report.ledger):
            parts.append(printed_bets(report.ledger, report.labels, format, **where))
        if outlooks or (is_plain and report.scored_outlooks and not any(where.values())):
            scope = {"competition": competition, "season": season}
            parts.append(printed_outlooks(report.scored_outlooks, report.labels, format, **scope))
        sys.stdout.write("\n".join(parts))


@app.command()
def init(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PROJECT]", help="The project folder.", show_default="this folder"),
    ] = None,
    sources: Annotated[
        list[Path] | None,
        typer.Option(
            "--from",
            metavar="FILE...",
            help="Write settings for these files, copying them into data/.",
        ),
    ] = None,
    workflow: Annotated[
        bool, typer.Option("--workflow", help="Add a GitHub Pages workflow.")
    ] = False,
    install_from: Annotated[
        str | None, typer.Option(help="Where the workflow gets sitegen.")
    ] = None,
) -> None:
    """Start a project. Never overwrites."""
    project, more = _project_and_files(paths or [], may_have_files=bool(sources))
    if install_from and not workflow:
        raise typer.BadParameter("--install-from goes with --workflow.")
    with reporting() as problems:
        if sources:
            plan = plan_from(
                project, [*sources, *more], problems, _ask if sys.stdin.isatty() else None
            )
            plan.advice.append("Next: sitegen build")
        else:
            plan = Plan() if workflow and (project / FILE_NAME).exists() else plan_starter(project)
        if workflow:
            plan.files.update([plan_workflow(project, install_from)])
            plan.advice.insert(0, NOTICE)
        for path in plan.write():
            say(f"Wrote {path}")
        say("\n".join(plan.advice))


@app.command()
def serve(
    project: Project = HERE,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
) -> None:
    """Preview on this machine, rebuilt and reloaded on every change."""
    with reporting():
        serve_site(project, port, reporting)


@app.command("record")
def record_forecasts(project: Project = HERE, dry_run: DryRun = False) -> None:
    """Put the upcoming forecasts on record, in content/record/."""
    with reporting() as problems, TemporaryDirectory(prefix="sitegen-") as scratch:
        drafts = Path(scratch) if dry_run else None
        recorded = add_to_record(project, load_settings(project), problems, drafts)
    say(recorded.summary(dry_run))
    if recorded.is_new and not dry_run:
        say("Commit it, and publish before the matches: the public history is the witness.")


@app.command()
def publish(
    project: Project = HERE,
    dry_run: DryRun = False,
    strict: Strict = False,
    drop_archives: Annotated[
        bool, typer.Option("--drop-archives", help="Allow a published archive to be removed.")
    ] = False,
    drop_predictions: Annotated[
        bool,
        typer.Option("--drop-predictions", help="Allow the site to lose over a tenth of them."),
    ] = False,
    record: Annotated[bool, typer.Option("--record", help="Run `sitegen record` first.")] = False,
    amend_record: Annotated[
        bool,
        typer.Option(
            "--amend-record", help="Allow the published record to change. The site will say so."
        ),
    ] = False,
) -> None:
    """Build, then push the site to the gh-pages branch."""
    with reporting(strict) as problems, TemporaryDirectory(prefix="sitegen-") as scratch:
        settings, site, pending = load_settings(project), Path(scratch, "site"), []
        if record:
            # The build gives the same warnings, and none should keep a forecast off the record.
            recorded = add_to_record(
                project, settings, Problems(), Path(scratch) if dry_run else None
            )
            say(recorded.summary(dry_run))
            pending = [recorded.file] if dry_run and recorded.is_new else []
        branch = PagesBranch(project, settings)
        built = build_site(project, site, problems, branch.amendments(amend_record), pending)
        say(built.totals)
        message = f"Publish the accuracy site\n\n{built.totals}"
        allowed = Allowed(drop_archives, drop_predictions)
        changes = branch.publish(site, message, dry_run, allowed)
    counts = ", ".join(f"{len(paths):,} {what}" for what, paths in vars(changes).items())
    if not changes:
        say(f"Nothing changed, so {branch.name} is as it was.")
    elif dry_run:
        typer.echo(
            "\n".join(f"{what:8}{path}" for what, paths in vars(changes).items() for path in paths)
        )
        say(f"Would publish to {branch.name}: {counts}.")
    else:
        say(f"Published to {branch.name}: {counts}.")
        if branch.is_new:
            say("Once only: on GitHub, choose this branch under Settings > Pages.")
    say(f"The site's address: {branch.address or 'unknown; set url in sitegen.toml'}")


@app.command()
def archive(
    project: Project = HERE,
    season: Annotated[
        str | None, typer.Option(help="Freeze this season, in every competition.")
    ] = None,
    competition: Competition = None,
    finished: Annotated[
        bool, typer.Option("--finished", help="Freeze each season that a later one has followed.")
    ] = False,
    verify: Annotated[
        bool, typer.Option("--verify", help="Check every archive's checksums and metrics.")
    ] = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Renew an archive from data/.")
    ] = False,
    drop_missing: Annotated[
        bool, typer.Option("--drop-missing", help="Let --replace drop what data/ lacks.")
    ] = False,
    unfinished: Annotated[
        bool, typer.Option("--unfinished", help="Freeze despite upcoming matches.")
    ] = False,
    dry_run: DryRun = False,
) -> None:
    """Freeze season reports for good, or verify them."""
    if bool(season) + finished + verify != 1:
        raise typer.BadParameter("give one of --season, --finished and --verify.")
    if verify and (competition or replace or drop_missing or unfinished or dry_run):
        raise typer.BadParameter("--verify takes no other option.")
    with reporting() as problems:
        settings = load_settings(project)
        if verify:
            lines = verify_archives(project, problems)
        else:
            request = Request(season, competition, replace, drop_missing, unfinished, dry_run)
            lines = archive_seasons(project, settings, request, problems)
        for line in lines:
            typer.echo(line)


@app.command()
def predict(project: Project = HERE) -> None:
    """Add forecasts from the built-in club and player rating models."""
    with reporting() as problems:
        predicted = run_models(project, load_settings(project), problems)
    typer.echo("\n".join(report(predicted)))
    say(summary(predicted))

"""Checking an archive against its own checksums and its own data."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from sitegen.basics.problems import Problems, UserError
from sitegen.matching.dataset import match_sheets
from sitegen.outlooks.scoring import FIGURES, Outlooks
from sitegen.reading.stored import archive_format
from sitegen.reading.stored.archive_format import Archive
from sitegen.reading.stored.archives import archive_sheets, find_archives
from sitegen.reporting import exports
from sitegen.scoring.analysis import OVERALL, Analysis
from sitegen.settings.config import Settings
from sitegen.system.spreadsheets import read_columns
from sitegen.targets.exact import EXACT


@dataclass(frozen=True)
class Correction:
    """A definition that has been put right since some archives were written."""

    last_format: int
    applies: Callable[[Analysis], bool]
    figures: tuple[str, ...]  # the starts of their names
    reason: str


CORRECTIONS = [
    Correction(
        1,
        lambda analysis: (
            analysis.settings.draws == "exclude" and any(analysis.scores["draw_prob"] > 0)
        ),
        ("brier", "log_loss", "bits"),
        "with draws left out, p is now the home side's chance given no draw",
    ),
    Correction(
        2,
        lambda analysis: bool(analysis.standings(OVERALL).backtests),
        ("",),
        "a model with enough live forecasts is now scored on those alone",
    ),
]


def verify_archives(project: Path, problems: Problems) -> Iterator[str]:
    archives = find_archives(project, problems)
    for archive in archives:
        found, corrected = _differences(archive)
        problems.errors.add_each(f"differences in {archive.label}", found, str)
        yield f"{archive.label}: {'DIFFERS' if found else 'checksums and metrics agree'}"
        yield from (f"  {line}" for line in corrected)
    if not archives and not problems.errors:
        yield "There is no archive to verify."


def _differences(archive: Archive) -> tuple[list[str], list[str]]:
    """Faults, and the figures that a correction explains; under the archive's own settings."""
    if damage := archive.damage():
        return damage, []
    if archive.holds_outlooks:
        return _differences_in_outlooks(archive), []
    manifest, label = archive.manifest, f"{archive.label}/{archive_format.METRICS}"
    try:
        # The teams that it holds apart stay apart, however alike they are spelt.
        results = read_columns(archive.folder / archive_format.RESULTS)
        teams: dict[str, list[str]] = {
            team: [] for side in ("home", "away") for team in results.get(side, ()) if team
        }
        settings = Settings(draws=manifest.draws, benchmark=manifest.benchmark, teams=teams)
        analysis = Analysis(match_sheets([], [archive], settings, Problems()), settings)
        stored = read_columns(archive.folder / archive_format.METRICS)
    except UserError as error:
        return list(error.args), []
    figures = exports.metrics_of_scopes(analysis, analysis.scopes("season"))
    figures = figures.set_index("model").select_dtypes("number")
    seasons = {(scope.competition, scope.season) for scope in analysis.scopes("season")}
    if (
        seasons != {(manifest.competition, manifest.season)}
        or len(analysis.scores) != manifest.predictions
    ):
        return [f"{archive.label}/{archive_format.MANIFEST} does not describe its predictions."], []
    if sorted(stored.get("model", [])) != sorted(figures.index):
        return [f"{label} does not list the models in the archive's predictions."], []
    corrections = [
        c for c in CORRECTIONS if manifest.format <= c.last_format and c.applies(analysis)
    ]
    faults, corrected = [], []
    for name, text in _disagreements(stored, figures):
        if reasons := [c.reason for c in corrections if name.startswith(c.figures)]:
            corrected.append(f"{text}: {reasons[0]}.")
        else:
            faults.append(f"{label}: {text}.")
    return sorted(faults), corrected


def _differences_in_outlooks(archive: Archive) -> list[str]:
    label = f"{archive.label}/{archive_format.METRICS}"
    try:
        rows = read_columns(archive.folder / archive_format.OUTLOOKS)
        settings = Settings(teams={team: [] for team in rows.get("team", ())})
        outlooks = Outlooks.read(
            archive_sheets(archive, settings, Problems()), settings, Problems()
        )
        stored = read_columns(archive.folder / archive_format.METRICS)
    except UserError as error:
        return list(error.args)
    if not outlooks or len(outlooks.forecasts) != archive.manifest.outlooks:
        return [f"{archive.label}/{archive_format.MANIFEST} does not describe its outlooks."]
    # A row is known by its model and its question together.
    figures = outlooks.figures()
    figures.index = figures["model"].astype(str) + " on " + figures["question"].astype(str)
    stored["model"] = [*map("{} on {}".format, stored["model"], stored["question"], strict=True)]
    if sorted(stored["model"]) != sorted(figures.index):
        return [f"{label} does not list the models and questions in the archive's outlooks."]
    return [f"{label}: {text}." for _, text in _disagreements(stored, figures[FIGURES])]


def _disagreements(
    stored: dict[str, list[str]], figures: pd.DataFrame
) -> Iterator[tuple[str, str]]:
    """The name of each stored figure that the data do not give again, and a sentence about it."""
    # Whole scores are no tips if their model gave fractions in another season.
    counts = zip(stored["model"], stored.get(EXACT.count, ()), strict=False)
    gave_no_tips = {model for model, n in counts if n == "0"}
    for name in stored:
        # An interval or a chance depends on a method, which a later release may improve.
        if name not in figures or name.endswith(("_low", "_high", "chance_best")):
            continue
        for model, cell in zip(stored["model"], stored[name], strict=True):
            if "exact" in name and model in gave_no_tips:
                continue
            if not _agree(cell, value := figures[name][model]):
                was = f"{name} of {model} is {cell or 'empty'}"
                yield name, f"{was}, but the archive's data give {value:.12g}"


def _agree(cell: str, value: float) -> bool:
    try:
        return math.isclose(float(cell), value, rel_tol=1e-9, abs_tol=1e-12)
    except ValueError:
        return not cell and math.isnan(value)

"""Checking an archive against its own checksums and its own data."""

import math
from collections.abc import Iterator
from pathlib import Path

from sitegen.archives import format as archive_format
from sitegen.archives.format import Archive
from sitegen.archives.reading import find_archives, read_columns
from sitegen.config import Settings
from sitegen.dataset import match_sheets
from sitegen.problems import Problems, UserError
from sitegen.reporting.exports import metrics_of
from sitegen.scoring.analysis import Analysis


def verify_archives(project: Path, problems: Problems) -> Iterator[str]:
    archives = find_archives(project, problems)
    for archive in archives:
        found = _differences(archive)
        problems.errors.add_each(f"differences in {archive.label}", found, str)
        yield f"{archive.label}: {'DIFFERS' if found else 'checksums and metrics agree'}"
    if not archives and not problems.errors:
        yield "There is no archive to verify."


def _differences(archive: Archive) -> list[str]:
    """The metrics are recomputed under the archive's settings, not the project's."""
    if damage := archive.damage():
        return damage
    manifest, label = archive.manifest, f"{archive.label}/{archive_format.METRICS}"
    settings = Settings(draws=manifest.draws, benchmark=manifest.benchmark)
    try:
        analysis = Analysis(match_sheets([], [archive], settings, Problems()), settings)
        stored = read_columns(archive.folder / archive_format.METRICS)
    except UserError as error:
        return list(error.args)
    figures = metrics_of(analysis, analysis.scopes("season")).set_index("model")
    seasons = {(scope.competition, scope.season) for scope in analysis.scopes("season")}
    if (
        seasons != {(manifest.competition, manifest.season)}
        or len(analysis.scores) != manifest.predictions
    ):
        return [
            f"{archive.label}/{archive_format.MANIFEST} does not describe the archive's "
            "predictions."
        ]
    if sorted(stored.get("model", [])) != sorted(figures.index):
        return [f"{label} does not list the models in the archive's predictions."]
    numbers = figures.select_dtypes("number")
    # An interval depends on a method, which a later release may improve.
    points = [name for name in stored if name in numbers and not name.endswith(("_low", "_high"))]
    return sorted(
        f"{label}: {name} of {model} is {cell or 'empty'}, but the archive's data give "
        f"{value:.12g}."
        for name in points
        for model, cell in zip(stored["model"], stored[name], strict=True)
        if not _agree(cell, value := figures[name][model])
    )


def _agree(cell: str, value: float) -> bool:
    try:
        return math.isclose(float(cell), value, rel_tol=1e-9, abs_tol=1e-12)
    except ValueError:
        return not cell and math.isnan(value)

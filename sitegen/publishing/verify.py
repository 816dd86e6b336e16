"""Checking an archive against its own checksums and its own data."""

import math
from collections.abc import Iterator
from pathlib import Path

from sitegen import archive_format
from sitegen.archive_format import Archive
from sitegen.config import Settings
from sitegen.matching.dataset import match_sheets
from sitegen.problems import Problems, UserError
from sitegen.reading.archives import find_archives, read_columns
from sitegen.reporting.exports import metrics_table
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
    keys, figures = metrics_table(analysis, analysis.scopes("season"))
    expected = {(manifest.competition, manifest.season)}
    if {*zip(keys["competition"], keys["season"], strict=True)} != expected or len(
        analysis.scores
    ) != manifest.predictions:
        return [
            f"{archive.label}/{archive_format.MANIFEST} does not describe the archive's "
            "predictions."
        ]
    if sorted(stored.get("model", [])) != sorted(keys["model"]):
        return [f"{label} does not list the models in the archive's predictions."]
    found = []
    for name in figures.keys() & stored.keys():
        recomputed = dict(zip(keys["model"], figures[name].tolist(), strict=True))
        found += [
            f"{label}: {name} of {model} is {cell or 'empty'}, but the archive's data give "
            f"{recomputed[model]:.12g}."
            for model, cell in zip(stored["model"], stored[name], strict=True)
            if not _agree(cell, recomputed[model])
        ]
    return sorted(found)


def _agree(cell: str, value: float) -> bool:
    try:
        return math.isclose(float(cell), value, rel_tol=1e-9, abs_tol=1e-12)
    except ValueError:
        return not cell and math.isnan(value)

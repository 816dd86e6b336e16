"""The Data page, and the exports that it offers."""

from collections.abc import Iterator

import pyarrow as pa

from sitegen.basics.wording import counted
from sitegen.betting import returns
from sitegen.figures.data import Cell, Row, Table, column, count
from sitegen.matching.status import Status
from sitegen.reporting import exports as tables
from sitegen.scoring.advice import ADJUSTMENTS, BLENDS
from sitegen.system.spreadsheets import guarded, to_csv
from sitegen.website.layout import DATA, Layout, Page
from sitegen.website.output import File

MOST_BYTES = 45 * 10**6  # in one export; GitHub warns of files over 50 MB


def downloads(layout: Layout) -> Iterator[File]:
    """Each season's predictions."""
    site, analysis = layout.site, layout.site.of_every_model.labels.analysis
    for season in analysis.scopes("season"):
        rows = analysis.samples[season].forecasts
        yield site.download(season).path, layout.files.download(rows)


def exports(layout: Layout) -> Iterator[File]:
    """The exports and the Data page. An export that is too large goes on in `NAME-2.csv`."""
    adviser, files = layout.site.of_every_model, {}
    analysis = adviser.labels.analysis
    frames = tables.of_scopes(analysis) | {
        "groups": tables.groups_frame(analysis, layout.site.labels.paged_teams),
        "versions": tables.versions_frame(adviser.versions.values()),
        "adjustments": adviser.advice.adjustments[ADJUSTMENTS],
        "blends": adviser.advice.blends[BLENDS],
    }
    if ledger := layout.site.ledger:
        frames["bets"] = returns.of_scopes(ledger.bets)
    if outlooks := layout.site.outlooks:
        frames["outlooks"] = outlooks.export()
    for name, frame in frames.items():
        parts = _in_parts(guarded(frame))
        files[name] = [f"{name}-{at + 1}.csv" if at else f"{name}.csv" for at in range(len(parts))]
        yield from ((f"data/{file}", part) for file, part in zip(files[name], parts, strict=True))
    yield _page(layout, {name: files[name] for name, frame in frames.items() if len(frame)})


def _in_parts(table: pa.Table) -> list[bytes]:
    """The table as CSV files, halved until each is small enough."""
    if len(whole := to_csv(table)) <= MOST_BYTES or len(table) < 2:
        return [whole]
    return _in_parts(table[: len(table) // 2]) + _in_parts(table[len(table) // 2 :])


def _page(layout: Layout, files: dict[str, list[str]]) -> File:
    site, analysis = layout.site, layout.site.of_every_model.labels.analysis
    tally = analysis.dataset.tally
    counts = [
        Row([Cell(status.label.capitalize(), (status.meaning,)), count(n)])
        for status, n in tally.by_status.items()
        if n or status is Status.SCORED
    ]
    by_season = [
        Row(
            [
                Cell(site.labels.season_title(s), link=site.download(s)),
                count(len(analysis.samples[s])),
            ]
        )
        for seasons in site.seasons.values()
        for s in reversed(seasons)
    ]
    scored = counted(len(analysis.scores), "prediction")
    has_others = files and not (tally.read or analysis.samples)
    findings = [] if has_others else [f"{scored} scored, and every other one accounted for."]
    findings += [site.outlooks.in_words()] if site.outlooks else []
    return layout.render(
        "data.html",
        Page(
            DATA.path,
            DATA.label,
            " ".join(findings) or "Every figure on the bets is here to download.",
            has_charts=False,
        ),
        tally=tally,
        files=files,
        has_rivals=len(site.model_paths) > 1,
        has_versions=bool(site.adviser.versions),
        metrics=analysis.metrics,
        other_targets=analysis.other_targets,
        counts=Table(
            "What became of each prediction",
            [column("Predictions", words=True), column("Count")],
            counts,
            [Row([Cell("Read in all"), count(tally.read)])],
        ),
        downloads=Table(
            "Downloads by season",
            [column("Season (CSV)", words=True), column("Predictions")],
            by_season,
            has_filter=True,
        ),
    )

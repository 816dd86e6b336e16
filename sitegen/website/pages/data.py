"""The Data page, and the exports that it offers."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from sitegen.basics.wording import counted
from sitegen.figures.data import Cell, Row, Table, column, count
from sitegen.figures.view import View
from sitegen.matching.status import Status
from sitegen.reporting import exports as tables
from sitegen.system.spreadsheets import guarded, to_csv
from sitegen.website.layout import DATA, Layout, Page
from sitegen.website.output import File, Piece

MOST_BYTES = 45 * 10**6  # in one export; GitHub warns of files over 50 MB


def of_scope(layout: Layout, view: View) -> Iterator[Piece]:
    """A scope's rows of the exports."""
    analysis, place = layout.site.analysis, layout.site.scope_order[view.scope]
    labels, standings = view.scope, view.standings
    yield Piece("metrics", place, tables.metrics(analysis, labels, standings))
    yield Piece("comparisons", place, tables.comparisons(labels, standings))


def overall(layout: Layout) -> Iterator[File | Piece]:
    analysis = layout.site.analysis
    yield from layout.assets
    if analysis.samples:
        yield from of_scope(layout, layout.view())
        for at, rows in enumerate(tables.groups(analysis, layout.site.labels.paged_teams)):
            yield Piece("groups", at, rows)
    of_versions = (lines for one in layout.versions.values() for lines in tables.versions(one))
    yield from (Piece("versions", at, lines) for at, lines in enumerate(of_versions))


def exports(layout: Layout, pieces: Sequence[Piece]) -> Iterator[File]:
    """The exports and the Data page. An export that is too large goes on in `NAME-2.csv`."""
    analysis, in_order = layout.site.analysis, sorted(pieces, key=lambda piece: piece.place)
    columns = {
        "metrics": (tables.SCOPE_COLUMNS, tables.metric_names(analysis)),
        "comparisons": (tables.SCOPE_COLUMNS, tables.COMPARISONS),
        "groups": (["group"], tables.group_names(analysis)),
        "versions": (tables.SCOPE_COLUMNS, tables.VERSIONS),
    }
    files: dict[str, list[str]] = {}
    for name, (by, names) in columns.items():
        frame = tables.as_frame(by, names, (one.lines for one in in_order if one.export == name))
        parts = _in_parts(guarded(frame))
        files[name] = [f"{name}-{at + 1}.csv" if at else f"{name}.csv" for at in range(len(parts))]
        yield from ((f"data/{file}", part) for file, part in zip(files[name], parts, strict=True))
    yield _page(layout, files)


def _in_parts(table: pa.Table) -> list[bytes]:
    """The table as CSV files, halved until each is small enough."""
    if len(whole := to_csv(table)) <= MOST_BYTES or len(table) < 2:
        return [whole]
    return _in_parts(table[: len(table) // 2]) + _in_parts(table[len(table) // 2 :])


def _page(layout: Layout, files: dict[str, list[str]]) -> File:
    site = layout.site
    tally = site.analysis.dataset.tally
    counts = [
        Row([Cell(status.label.capitalize(), (status.meaning,)), count(n)])
        for status, n in tally.by_status.items()
        if n or status is Status.SCORED
    ]
    downloads = [
        Row(
            [
                Cell(site.labels.season_title(s), link=site.download(s)),
                count(len(site.analysis.samples[s])),
            ]
        )
        for seasons in site.seasons.values()
        for s in reversed(seasons)
    ]
    scored = counted(len(site.analysis.scores), "prediction")
    return layout.render(
        "data.html",
        Page(
            DATA.path,
            DATA.label,
            f"{scored} scored, and every other one accounted for.",
            has_charts=False,
        ),
        tally=tally,
        files=files,
        has_rivals=len(site.model_paths) > 1,
        has_versions=bool(layout.versions),
        metrics=site.analysis.sample.metrics,
        counts=Table(
            "What became of each prediction",
            [column("Predictions", words=True), column("Count")],
            counts,
            [Row([Cell("Read in all"), count(tally.read)])],
        ),
        downloads=Table(
            "Downloads by season",
            [column("Season (CSV)", words=True), column("Predictions")],
            downloads,
            has_filter=True,
        ),
    )

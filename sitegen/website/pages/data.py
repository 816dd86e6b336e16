"""The Data page, and the exports that it offers."""

from collections.abc import Iterator, Sequence

from sitegen.basics.wording import counted
from sitegen.figures.data import Cell, Row, Table, column, count
from sitegen.figures.view import View
from sitegen.matching.status import Status
from sitegen.reporting import exports as tables
from sitegen.website.layout import DATA, Layout, Page
from sitegen.website.output import File, Piece

MOST_BYTES = 45 * 10**6  # in one export; GitHub warns of files over 50 MB


def of_scope(layout: Layout, view: View) -> Iterator[Piece]:
    """A scope's rows of the exports."""
    analysis, place = layout.site.analysis, layout.site.scope_order[view.scope]
    labels, standings = view.scope, view.standings
    yield Piece("metrics", place, tables.metrics(analysis, labels, standings).as_csv())
    yield Piece("comparisons", place, tables.comparisons(labels, standings).as_csv())


def overall(layout: Layout) -> Iterator[File | Piece]:
    analysis = layout.site.analysis
    yield from layout.assets
    if analysis.samples:
        yield from of_scope(layout, layout.view())
        for at, rows in enumerate(tables.groups(analysis, layout.site.labels.paged_teams)):
            yield Piece("groups", at, rows.as_csv())
    for at, versions in enumerate(layout.versions.values()):
        yield Piece("versions", at, "".join(rows.as_csv() for rows in tables.versions(versions)))


def exports(layout: Layout, pieces: Sequence[Piece]) -> Iterator[File]:
    """The exports and the Data page. An export that is too large goes on in `NAME-2.csv`."""
    analysis, in_order = layout.site.analysis, sorted(pieces)
    headers = {
        "metrics": (*tables.SCOPE_COLUMNS, *tables.metric_names(analysis)),
        "comparisons": (*tables.SCOPE_COLUMNS, *tables.COMPARISONS),
        "groups": tables.group_names(analysis),
        "versions": (*tables.SCOPE_COLUMNS, *tables.VERSIONS),
    }
    files: dict[str, list[str]] = {}
    for name, header in headers.items():
        parts: list[list[bytes]] = [[]]
        size = 0
        for text in (piece.text.encode() for piece in in_order if piece.export == name):
            if (size := size + len(text)) > MOST_BYTES and parts[-1]:
                parts.append([])
                size = len(text)
            parts[-1].append(text)
        files[name] = [f"{name}{f'-{at + 1}' * (at > 0)}.csv" for at in range(len(parts))]
        for file, part in zip(files[name], parts, strict=True):
            yield f"data/{file}", b"".join([",".join(header).encode(), b"\n", *part])
    yield _page(layout, files)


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

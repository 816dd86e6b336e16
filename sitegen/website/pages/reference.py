"""Pages about the site itself, the author's pages, the feed and the archive's list."""

from collections.abc import Iterator
from urllib.parse import quote, urlsplit

from sitegen.basics.wording import DASH, counted
from sitegen.figures import penalties
from sitegen.figures.data import Cell, Row, Table, column, count
from sitegen.figures.rounds import Rounds
from sitegen.figures.sureness import PROBABLE, VERY_LIKELY
from sitegen.reading.dates import iso
from sitegen.reading.stored import archive_format
from sitegen.scoring.analysis import Scope
from sitegen.scoring.intervals import FEWEST_FOR_VERDICT
from sitegen.website.layout import ARCHIVE, Layout, Page
from sitegen.website.output import File
from sitegen.website.site import archived_download

FEED_ENTRIES = 20


def assets(layout: Layout) -> list[File]:
    return layout.assets


def scoring(layout: Layout) -> Iterator[File]:
    analysis, names = layout.site.analysis, layout.site.labels.names
    yield layout.render(
        "scoring.html",
        Page(
            "scoring.html",
            "How it is scored",
            "Every model is measured against a naive one, on the same matches, with an allowance "
            "for luck.",
        ),
        has_matches=len(analysis.matches) > 0,
        metrics=analysis.metrics,
        targets=[target.key for target in analysis.targets],
        models={name: analysis.settings.model(key) for key, name in names.items()},
        some_have_no_home=analysis.matches["no_home"].any(),
        benchmark=names.get(analysis.benchmark or "", ""),
        draws=sorted(set(analysis.draw_rules.values())),
        probable=PROBABLE / 100,
        very_likely=VERY_LIKELY / 100,
        fewest_for_verdict=FEWEST_FOR_VERDICT,
        penalty_figures=penalties.penalty_charts(),
        penalty_table=penalties.penalty_table(),
    )


def not_found(layout: Layout) -> Iterator[File]:
    """The 404 page. It is served at any depth, so it has its own styles and links by `url`."""
    address = layout.site.settings.address
    page = Page("404.html", "Page not found", "There is no page at this address.", has_charts=False)
    inlined = layout.theme.inlined(layout.site.settings)
    yield layout.render(
        "404.html", page, urlsplit(address or "").path, is_adrift=not address, **inlined
    )


def essays(layout: Layout) -> Iterator[File]:
    for name, path in layout.content.copied.items():
        yield name, path.read_bytes()
    for prose in layout.content.pages.values():
        if not prose.is_addition:
            yield layout.render("article.html", Page(prose.path, prose.title, prose.description))
    if layout.essays_have_index:
        articles = [layout.content.pages[link.path] for link in layout.essays]
        yield layout.render(
            "articles.html", Page("articles.html", "Articles", has_charts=False), articles=articles
        )


def archives(layout: Layout) -> Iterator[File]:
    if ARCHIVE not in layout.navigation:
        return
    rows = []
    for archive in layout.site.analysis.dataset.archives:
        folder, manifest = archive.site_folder, archive.manifest
        names = archive.files(with_bets=bool(layout.site.ledger))
        for name in (*names, archive_format.MANIFEST):
            yield f"{folder}/{name}", (archive.folder / name).read_bytes()
        title = Scope("season", competition=manifest.competition, season=manifest.season).title
        title += ": outlooks" * archive.holds_outlooks
        size = Cell(DASH) if archive.holds_outlooks else count(manifest.matches)
        report = Cell(title, (manifest.finding,), link=quote(f"{folder}/{archive_format.REPORT}"))
        files = [
            Cell(
                n.removesuffix(".csv"),
                link=archived_download(folder, n),
            )
            for n in names[1:]
        ]
        rows.append(Row([report, size, Cell("", look="words", links=tuple(files))]))
    finding = f"{counted(len(rows), 'season report')}, frozen for good."
    columns = [column("Report", words=True), column("Matches"), column("Data (CSV)", words=True)]
    listing = Table("Archived seasons", columns, rows, has_filter=True)
    yield layout.render(
        "archives.html",
        Page(ARCHIVE.path, ARCHIVE.label, finding, has_charts=False),
        listing=listing,
    )


def feed(layout: Layout) -> Iterator[File]:
    """Each entry is dated by its round's last match."""
    if not layout.has_feed:
        return
    site, labels = layout.site, layout.site.labels
    dated = site.analysis.scores[["date", "round_number", "match"]].dropna()
    newest = dated.sort_values("date", ascending=False, kind="stable").drop_duplicates(
        "round_number"
    )
    seasons: dict[Scope, Rounds] = {}
    entries = []
    for last in newest["match"].head(FEED_ENTRIES):
        round_ = labels.round_of(last)
        if round_.season not in seasons:
            seasons[round_.season] = Rounds(layout.view(round_.season), layout.forecasts)
        entries.append(
            {
                "title": labels.round_title(round_),
                "path": site.path(round_),
                "updated": f"{iso(labels.day[last])}T00:00:00Z",
                "summary": seasons[round_.season].finding(round_),
            }
        )
    yield "feed.xml", layout.theme.render("feed.xml", settings=site.settings, entries=entries)

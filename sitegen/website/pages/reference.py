"""Pages about the site itself, the author's pages, the feed and the archive's list."""

from collections.abc import Iterator
from urllib.parse import quote, urlsplit

import numpy as np

from sitegen import archive_format
from sitegen.matching.status import Status
from sitegen.problems import counted
from sitegen.reading.dates import iso
from sitegen.scoring.analysis import Scope
from sitegen.scoring.intervals import FEWEST_FOR_VERDICT
from sitegen.scoring.metrics import METRICS
from sitegen.website.html import (
    column,
    count,
    filter_box,
    head,
    link,
    row,
    small,
    table,
    text,
    words,
)
from sitegen.website.layout import Layout, Page
from sitegen.website.output import File
from sitegen.website.parts import penalties
from sitegen.website.parts.match_tables import MODELS_IN_HALF_A_PAGE
from sitegen.website.parts.rounds import Rounds
from sitegen.website.site import View
from sitegen.website.theme import inline_css

FEED_ENTRIES = 20


def scoring(layout: Layout) -> Iterator[File]:
    analysis = layout.site.analysis
    tables = {
        name: analysis.settings.model(key)
        for key, name in zip(analysis.model_keys, analysis.model_names, strict=True)
    }
    yield layout.render(
        "scoring.html",
        Page(
            "scoring.html",
            "How it is scored",
            "Every model is measured against a naive one, on the same matches, with an allowance "
            "for luck.",
        ),
        metrics=METRICS.values(),
        models=tables,
        some_have_no_home=analysis.matches["no_home"].any(),
        benchmark="" if analysis.benchmark is None else analysis.model_names[analysis.benchmark],
        fewest_for_verdict=FEWEST_FOR_VERDICT,
        penalty_figures=penalties.penalty_figures(),
        penalty_table=penalties.penalty_table(),
    )


def data(layout: Layout) -> Iterator[File]:
    site = layout.site
    tally = site.analysis.dataset.tally
    lines = [
        (status.label.capitalize(), status.meaning, n)
        for status, n in tally.by_status.items()
        if n or status is Status.SCORED
    ]
    counts = [row([head(label + small(text(meaning))), count(n)]) for label, meaning, n in lines]
    downloads = [
        row(
            [
                head(link("../" + site.download_path(scope), site.season_title(scope))),
                count(len(site.analysis.rows[scope])),
            ]
        )
        for seasons in site.seasons.values()
        for scope in reversed(seasons)
    ]
    finding = (
        f"{counted(len(site.analysis.scores), 'prediction')} scored, and every other one "
        "accounted for."
    )
    yield layout.render(
        "data.html",
        Page("data/index.html", "Data", finding, has_charts=False),
        tally=tally,
        counts=table(
            "What became of each prediction",
            [column("Predictions", words=True), column("Count")],
            counts,
            row([head("Read in all"), count(tally.read)]),
        ),
        downloads=table(
            "Downloads by season",
            [column("Season (CSV)", words=True), column("Predictions")],
            downloads,
            filtered=True,
        ),
    )


def upcoming(layout: Layout) -> Iterator[File]:
    matches = layout.upcoming.matches
    finding = (
        f"The latest forecasts for {counted(matches, 'match')} to come."
        if matches
        else "No forecast is waiting for a result."
    )
    yield layout.render(
        "upcoming.html",
        Page("upcoming.html", "Upcoming matches", finding, has_charts=False),
        upcoming=layout.upcoming,
        many_models=len(layout.site.model_paths) > MODELS_IN_HALF_A_PAGE,
        filter_box=filter_box("Upcoming matches", matches),
    )


def not_found(layout: Layout) -> Iterator[File]:
    """It is served at any depth, so it carries its own styles and links only by `url`."""
    address = layout.site.settings.address
    page = Page("404.html", "Page not found", "There is no page at this address.", has_charts=False)
    yield layout.render(
        "404.html", page, urlsplit(address or "").path, stylesheet=inline_css(layout.stylesheet)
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
    rows = []
    for archive in layout.site.analysis.dataset.archives:
        folder, manifest = archive.site_folder, archive.manifest
        for name in (*archive_format.FILES, archive_format.MANIFEST):
            yield f"{folder}/{name}", (archive.folder / name).read_bytes()
        title = Scope("season", competition=manifest.competition, season=manifest.season).title
        report = link(quote(f"../{folder}/{archive_format.REPORT}"), title)
        files = ", ".join(
            link(quote(f"../{folder}/{name}"), name.removesuffix(".csv"))
            for name in archive_format.FILES[1:]
        )
        rows.append(
            row(
                [
                    head(report + small(text(manifest.finding))),
                    count(manifest.matches),
                    words(files),
                ]
            )
        )
    finding = f"{counted(len(rows), 'season report')}, frozen for good."
    listing = table(
        "Archived seasons",
        [column("Report", words=True), column("Matches"), column("Data (CSV)", words=True)],
        rows,
        filtered=True,
    )
    yield layout.render(
        "archives.html",
        Page("archive/index.html", "Archive", finding, has_charts=False),
        listing=listing,
    )


def feed(layout: Layout) -> Iterator[File]:
    """Each entry is dated by its round's last match."""
    site = layout.site
    analysis, match = site.analysis, site.analysis.scores.match
    newest_first = match[np.argsort(-analysis.day[match], kind="stable")]
    newest_first = newest_first[~np.isnan(analysis.day[newest_first])]
    firsts = np.sort(np.unique(analysis.round_number[newest_first], return_index=True)[1])
    seasons: dict[Scope, Rounds] = {}
    entries = []
    for last in newest_first[firsts[:FEED_ENTRIES]].tolist():
        round_ = site.round_of(last)
        if round_.season not in seasons:
            seasons[round_.season] = Rounds(View(site, round_.season, None), layout.forecasts)
        rounds = seasons[round_.season]
        entries.append(
            {
                "title": f"{site.season_title(round_.season)}: {round_.title}",
                "path": round_.path,
                "updated": f"{iso(analysis.day[last])}T00:00:00Z",
                "summary": rounds.finding(rounds.position(round_.number)),
            }
        )
    yield "feed.xml", layout.theme.render("feed.xml", settings=site.settings, entries=entries)

"""The Betting page."""

from collections.abc import Iterator

from sitegen.website.layout import BETTING, Layout, Page
from sitegen.website.output import File


def pages(layout: Layout) -> Iterator[File]:
    book, ledger = layout.site.book, layout.site.ledger
    if book and ledger:
        yield layout.render(
            "betting.html",
            Page(BETTING.path, BETTING.label, book.finding),
            sections=[*book.sections()],
            unsettled=ledger.unsettled,
        )

"""The next round of each competition, and a page for each round that is to come."""

from collections.abc import Iterator
from typing import Any

from sitegen.basics.names import slugs
from sitegen.basics.wording import counted, round_title
from sitegen.figures.forecasts import MOST_CALLS, Marks
from sitegen.figures.upcoming import UpcomingRound
from sitegen.matching.calendar import DEFAULT_COMPETITION
from sitegen.website.layout import UPCOMING, Layout, Link, Page, neighbours
from sitegen.website.output import File


def _extent(one: UpcomingRound) -> str:
    return " · ".join(filter(None, (counted(one.matches, "match"), one.dates)))


def pages(layout: Layout) -> Iterator[File]:
    upcoming = layout.upcoming
    folders = slugs(upcoming.by_competition)
    sections: list[dict[str, Any]] = []
    calls = sum(len(rounds[0].rows) for rounds in upcoming.by_competition.values())
    room = MOST_CALLS // 4 // max(len(folders), 1) + 1  # for each competition, in matches
    for name, rounds in upcoming.by_competition.items():
        title = "" if name == DEFAULT_COMPETITION else name
        several = len({one.round.season for one in rounds}) > 1
        files = slugs(f"{one.round.season.season} {one.round.name}" for one in rounds)
        links = [
            Link(
                f"{one.round.season.season}: " * several + round_title(one.round.name),
                f"upcoming/{folders[name]}/{file}.html",
            )
            for one, file in zip(rounds, files.values(), strict=True)
        ]
        shown = [upcoming.shown(f"Upcoming: {name}", one.rows) for one in rounds]
        for at, one in enumerate(rounds):
            page = Page(
                links[at].path,
                ": ".join(filter(None, (title, links[at].label))),
                f"The latest forecasts for {counted(one.matches, 'match')} to come.",
                [UPCOMING],
                *neighbours(links, at),
                has_charts=False,
            )
            yield from layout.render_round(page, shown[at], one.dates)
        section: dict[str, Any] = {
            "title": title,
            "anchor": f"in-{folders[name]}",
            "extent": _extent(rounds[0]),
        }
        sections.append(
            section
            | {
                "round": links[0],
                "later": links[1:],
                "matches": shown[0] if calls <= MOST_CALLS // 2 else shown[0].in_brief(room),
                "is_brief": calls > MOST_CALLS // 2,
            }
        )
    finding = (
        f"The latest forecasts for {counted(upcoming.matches, 'match')} to come."
        if upcoming.matches
        else "No forecast is waiting for a result."
    )
    yield layout.render(
        "upcoming.html",
        Page(UPCOMING.path, "Upcoming matches", finding, has_charts=False),
        upcoming=upcoming,
        sections=sections,
        key=Marks.of(*(section["matches"] for section in sections)),
    )

"""The next round of each competition, and a page for each round that is to come."""

from collections.abc import Iterator, Sequence
from typing import Any

from sitegen.basics.names import slugs
from sitegen.basics.wording import counted, round_title
from sitegen.figures.forecasts import MOST_CALLS, Marks, Matches
from sitegen.figures.upcoming import UpcomingRound
from sitegen.matching.calendar import DEFAULT_COMPETITION
from sitegen.website.layout import UPCOMING, Layout, Link, Page, neighbours
from sitegen.website.output import File


def _extent(one: UpcomingRound) -> str:
    return " · ".join(filter(None, (counted(one.matches, "match"), one.dates)))


def _last_played(layout: Layout, competition: str) -> Link | None:
    if not (seasons := layout.site.seasons.get(competition)):
        return None
    last = layout.site.labels.rounds(seasons[-1])[-1]
    return Link(f"{round_title(last.name)} results", layout.site.path(last))


def _next_seen(in_view: Matches, later: Sequence[Matches]) -> list[list[str]]:
    """For each later round, the teams whose next match it holds, so that a search finds them."""
    seen: set[str] = set()
    found = []
    for one in (in_view, *later):
        teams = {team.text for match in one.matches for team in (match.home, match.away)}
        found.append(sorted(teams - seen))
        seen |= teams
    return found[1:]


def pages(layout: Layout) -> Iterator[File]:
    upcoming = layout.upcoming
    folders = slugs(upcoming.by_competition)
    sections: list[dict[str, Any]] = []
    calls = sum(len(rounds[0].rows) for rounds in upcoming.by_competition.values())
    room = MOST_CALLS // 4 // max(len(folders), 1) + 1  # for each competition, in matches
    for name, rounds in upcoming.by_competition.items():
        title = "" if name == DEFAULT_COMPETITION else name
        links = layout.rounds_to_come[name]
        shown = [upcoming.shown(f"Upcoming: {name}", one.rows) for one in rounds]
        around = [_last_played(layout, name), *links]
        for at, one in enumerate(rounds):
            page = Page(
                links[at].path,
                ": ".join(filter(None, (title, links[at].label))),
                f"The latest forecasts for {counted(one.matches, 'match')} to come.",
                [UPCOMING],
                *neighbours(around, at + 1),
                has_charts=False,
            )
            yield from layout.render_round(page, shown[at], one.dates)
        section: dict[str, Any] = {
            "title": title,
            "anchor": f"in-{folders[name]}",
            "extent": _extent(rounds[0]),
        }
        is_brief = calls > MOST_CALLS // 2
        in_view = shown[0].in_brief(room) if is_brief else shown[0]
        first_later = 0 if len(in_view.matches) < len(shown[0].matches) else 1
        section |= {"round": links[0], "matches": in_view, "is_brief": is_brief}
        section["later"] = links[first_later:]
        section["later_teams"] = _next_seen(in_view, shown[first_later:])
        sections.append(section)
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

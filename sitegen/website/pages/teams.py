"""A page for each team, and the list of them."""

from collections.abc import Iterator, Sequence
from typing import Any

from sitegen.basics.wording import counted, joined
from sitegen.figures.teams import Teams
from sitegen.website.layout import TEAMS, Layout, Page
from sitegen.website.output import File

_AT_ONCE = 50


def _of_teams(layout: Layout, teams: Teams, names: Sequence[str]) -> list[File]:
    upcoming, files = layout.upcoming, []
    each = zip(names, teams.recent(names), [*map(teams.models, names)], strict=True)
    for team, recent, models in each:
        (finding, detail), rows = teams.finding(team), upcoming.next_of_team.get(team)
        page = Page(layout.site.team_paths[team], team, finding, [TEAMS], has_charts=False)
        next_match = None if rows is None else upcoming.shown("Next match", rows)
        context: dict[str, Any] = {"detail": detail, "extent": teams.extent(team)}
        context |= {"models": models, "next_match": next_match, "recent": recent}
        files.append(layout.render("team.html", page, **context))
    return files


def pages(layout: Layout) -> Iterator[File]:
    if TEAMS not in layout.navigation:
        return
    teams = Teams(layout.view(), layout.forecasts)
    for first in range(0, len(teams.names), _AT_ONCE):
        yield from _of_teams(layout, teams, teams.names[first : first + _AT_ONCE])
    ratings = {team: teams.rating(team) for team in teams.names}
    found = [
        f"{joined(names)} {'is' if len(names) == 1 else 'are'} {way}"
        for way in ("over-rated", "under-rated")
        if (names := [team for team in ratings if ratings[team] == way])
    ]
    finding = (
        f"{', and '.join(found)}, by more than luck can explain."
        if found
        else f"Of {counted(len(ratings), 'team')}, none is clearly over- or under-rated."
    )
    if not teams.can_be_rated:
        finding = f"With picks alone, none of the {len(ratings):,} teams can be called over-rated."
    yield layout.render(
        "teams.html",
        Page(TEAMS.path, TEAMS.label, finding, has_charts=False),
        groups=teams.by_competition(),
        teams=teams.names,
    )

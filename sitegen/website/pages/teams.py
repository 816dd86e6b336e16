"""A page for each team, and the list of them."""

from collections.abc import Iterator

from sitegen.basics.wording import counted, joined
from sitegen.figures.forecasts import Marks
from sitegen.figures.teams import Teams
from sitegen.website.layout import TEAMS, Layout, Page
from sitegen.website.output import File


def pages(layout: Layout) -> Iterator[File]:
    if TEAMS not in layout.navigation:
        return
    teams = Teams(layout.view(), layout.forecasts)
    for team, recent in zip(teams.names, teams.recent(teams.names), strict=True):
        (finding, detail), rows = teams.finding(team), layout.upcoming.next_of_team.get(team)
        next_match = None if rows is None else layout.upcoming.shown("Next match", rows)
        yield layout.render(
            "team.html",
            Page(layout.site.team_paths[team], team, finding, [TEAMS], has_charts=False),
            detail=detail,
            extent=teams.extent(team),
            models=teams.models(team),
            next_match=next_match,
            key=Marks.of(*filter(None, (next_match, recent))),
            recent=recent,
        )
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
        finding = "No model gives a chance of winning or a margin, so no team can be rated."
    yield layout.render(
        "teams.html",
        Page(TEAMS.path, TEAMS.label, finding, has_charts=False),
        groups=teams.by_competition(),
        teams=teams.names,
    )

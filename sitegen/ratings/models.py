"""The club, line-up and minutes models: which ratings add up to a margin in each."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import ndtr

from sitegen.basics.arrays import Array, codes
from sitegen.ratings.filter import Filtered, MarginsAndChances, Priors, Terms, run_filter
from sitegen.ratings.sides import Sides, team_of_side
from sitegen.settings.config import Ratings

CLUB, LINEUP, MINUTES = "glicko-club", "glicko-lineup", "glicko-minutes"

# For each kind of rating: the prior variances to try, in units of a match's own noise, and the
# days over which it fades. The ranges span sports from low-scoring to lopsided.
Choices = dict[str, tuple[tuple[float, ...], tuple[float, ...]]]
_HOME: Choices = {
    "home advantage": ((0.1,), (100_000,)),
    "home advantage in a competition": ((0.01,), (5000,)),
    "home advantage of a team": ((0.005,), (2000,)),
}
_CLUB: Choices = _HOME | {
    "team": ((0.02, 0.06, 0.2, 0.6, 2), (200, 600, 2000, 6000)),
    "league": ((0.001, 0.3), (100_000,)),
}
_LINEUP: Choices = _HOME | {
    "team": ((0.02, 0.06, 0.2, 0.6), (300, 1200, 5000)),
    "league": ((0.1,), (100_000,)),
    "player": ((0.3, 1, 3, 10), (2000,)),
    "regulars": ((1,), (100_000,)),
    "newcomers": ((1,), (100_000,)),
}


@dataclass(frozen=True)
class Rated:
    """Each model's forecasts of every match, with NaN where it makes none."""

    forecasts: dict[str, MarginsAndChances]
    teams: pd.DataFrame  # rating and uncertainty, best first, for teams that are still playing


class _Design:
    """Collects terms, numbering the ratings of each kind after those of the last."""

    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self._parts: list[Terms] = []
        self._kinds: list[Array] = []
        self.first: dict[str, int] = {}

    def add(
        self, kind: str, match: Array, member: Array, named: Array, played: Array | None = None
    ) -> None:
        self.first[kind] = sum(map(len, self._kinds))
        self._kinds.append(np.full(member.max(initial=0) + 1, list(self._choices).index(kind)))
        self._parts.append(
            Terms(match, self.first[kind] + member, named, named if played is None else played)
        )

    def run(self, matches: pd.DataFrame, known: Array) -> Filtered:
        columns = [np.concatenate(column) for column in zip(*self._parts, strict=True)]
        order = np.argsort(columns[0], kind="stable")
        grid = np.array(
            [*product(*(product(*pair) for pair in self._choices.values()))], dtype=float
        )
        return run_filter(
            matches["day"].to_numpy(),
            matches["actual_margin"].to_numpy(),
            matches["outcome"].to_numpy(),
            known,
            Terms(*(column[order] for column in columns)),
            np.concatenate(self._kinds),
            Priors(grid[:, :, 0].T, grid[:, :, 1].T),
        )


def rate(matches: pd.DataFrame, sides: Sides, settings: Ratings) -> Rated:
    """Runs the rating models over `matches`, which are in order of date."""
    match = np.arange(len(matches))
    home, competition = codes(matches["home"]), codes(matches["competition"])
    team = team_of_side(matches)
    sign = np.tile([1.0, -1.0], len(matches))
    at_home = ((matches["neutral"] != 1) & ~matches["no_home"]).to_numpy(dtype=float)
    # Teams that began in one competition share a rating, so each cup tie tells about all of them.
    present, first = np.unique(team, return_index=True)
    league = np.zeros(team.max() + 1, dtype=int)
    league[present] = competition[first // 2]

    def with_teams(choices: Choices) -> _Design:
        design = _Design(choices)
        if settings.home_advantage is None:
            for kind, member in zip(_HOME, (0 * match, competition, home), strict=True):
                design.add(kind, match, member, at_home)
        design.add("team", match.repeat(2), team, sign)
        design.add("league", match.repeat(2), league[team], sign)
        return design

    def finished(forecasts: MarginsAndChances, made: Array) -> MarginsAndChances:
        margin, p = forecasts
        if settings.margin_sd:
            p = np.where(np.isnan(margin), p, ndtr(margin / settings.margin_sd))
        return MarginsAndChances(
            np.where(made, margin, np.nan), np.where(made, p.clip(0.001, 0.999), np.nan)
        )

    known = at_home * (settings.home_advantage or 0)
    clubs = with_teams(_CLUB)
    club = clubs.run(matches, known)
    forecasts = {CLUB: finished(club.named, match >= 0)}
    if len(sides.side):
        players, named = with_teams(_LINEUP), np.unique(sides.side)
        before, after = (share * sign[sides.side] for share in (sides.named, sides.played))
        players.add("player", sides.side // 2, sides.player, before, after)
        for kind, values in ("regulars", sides.regulars), ("newcomers", sides.newcomers):
            # One term a match, since the two sides share the rating.
            players.add(
                kind, named[::2] // 2, 0 * named[::2], values[named[::2]] - values[named[1::2]]
            )
        lineup = players.run(matches, known)
        forecasts[LINEUP] = finished(lineup.named, np.isin(match, named // 2))
        forecasts[MINUTES] = finished(lineup.played, sides.has_minutes)

    day = matches["day"].where(matches["outcome"].notna()).to_numpy().repeat(2)
    active = np.unique(team[day > np.fmax.reduce(day) - 365])
    own, shared = clubs.first["team"] + active, clubs.first["league"] + league[active]
    rating = club.rating[own] + club.rating[shared]
    centred, names = rating - rating.sum() / max(len(rating), 1), matches["home"].cat.categories
    teams = pd.DataFrame({"rating": centred, "uncertainty": club.uncertainty[own]}, names[active])
    return Rated(forecasts, teams.sort_values("rating", ascending=False, kind="stable"))

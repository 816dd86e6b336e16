"""Line-ups joined to matches, as each player's share of the side."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, codes, ratio, split_by
from sitegen.basics.names import loose_key
from sitegen.basics.problems import Problems
from sitegen.basics.wording import did_you_mean, quoted
from sitegen.reading.dates import iso

BENCH_SHARE_AT_FIRST = 1 / 3  # of a starter's minutes, until minutes have been seen
REGULARS_MEMORY = 14  # matches
NEWCOMER_MATCHES = 5


@dataclass(frozen=True)
class Sides:
    """One entry a player, for matches with both sides named. Side 2m is home in match m."""

    side: Array
    player: Array
    named: Array  # shares of the side, adding up to 1
    played: Array
    has_minutes: Array  # one entry a match
    # One entry a side.
    regulars: Array  # 0 for the team's usual side, towards -1 for a side of strangers
    newcomers: Array  # the share of the side that has little record


def name_sides(
    listed: pd.DataFrame, matches: pd.DataFrame, lineups: pd.DataFrame, problems: Problems
) -> Sides:
    """Gives the `rated` matches their line-ups. `listed` is every match, in order of date."""
    rows, side = _join(listed, lineups, problems)
    rated = listed["rated"].to_numpy()
    named = np.bincount(side, minlength=2 * len(listed)).reshape(-1, 2).all(axis=1) & rated
    rows, side = rows[named[side // 2]], side[named[side // 2]]
    side = 2 * (np.cumsum(rated) - 1)[side // 2] + side % 2
    sides = 2 * len(matches)

    played = matches["outcome"].notna().to_numpy()
    stated = lineups["minutes"].to_numpy()[rows]
    starter = lineups["starter"].to_numpy()[rows] != 0
    # An unused substitute's cell may be empty, but every starter's minutes are needed.
    gaps = np.bincount(side, np.isnan(stated) & starter, sides)
    minutes = np.nan_to_num(stated)
    total = np.bincount(side, minutes, sides)
    has_minutes = ((total > 0) & (gaps == 0)).reshape(-1, 2).all(axis=1) & played

    days = matches["day"].to_numpy()[side // 2]
    weight = np.where(starter, 1, _bench_share(days, starter, minutes, has_minutes[side // 2]))
    before = weight / np.bincount(side, weight, sides)[side]
    after = np.where(has_minutes[side // 2], ratio(minutes, total[side]), before)
    player = codes(lineups["player"])[rows]
    familiarity = _familiarity(matches, side, player, before, after)
    return Sides(side, player, before, after, has_minutes, *familiarity)


def _join(matches: pd.DataFrame, lineups: pd.DataFrame, problems: Problems) -> tuple[Array, Array]:
    """Rows of `lineups` and their sides, sorted by side."""
    names = list(matches["home"].cat.categories)
    number = {loose_key(name): at for at, name in enumerate(names)}
    team = np.array(
        [number.get(loose_key(name), -2) for name in lineups["team"].cat.categories], dtype=int
    )
    players = pd.DataFrame({"day": lineups["day"], "team": team[codes(lineups["team"])]})
    sides = pd.DataFrame(
        {"day": matches["day"].to_numpy().repeat(2), "team": team_of_side(matches)}
    )
    joined = players.reset_index(names="row").merge(sides.reset_index(names="side"))
    joined = joined.sort_values(["side", "row"])
    lost = lineups.drop(index=joined["row"].tolist()).drop_duplicates(["day", "team"])

    def describe(at: int) -> str:
        row = lost.iloc[at]
        hint = "" if loose_key(row["team"]) in number else did_you_mean(row["team"], names)
        return (
            f"{row['file']}, row {row['row']}: no result or fixture has {quoted(row['team'])} on "
            f"{iso(row['day'])}, so this line-up is not used.{hint} Correct its date, or add the "
            "name under [teams]."
        )

    problems.warnings.add_each("line-ups with no match", range(len(lost)), describe)
    return joined["row"].to_numpy(), joined["side"].to_numpy()


def team_of_side(matches: pd.DataFrame) -> Array:
    return np.column_stack([codes(matches["home"]), codes(matches["away"])]).ravel()


def _bench_share(day: Array, starter: Array, minutes: Array, timed: Array) -> Array:
    """A substitute's mean minutes over a starter's, on all earlier days."""
    _, when = np.unique(day, return_inverse=True)

    def earlier_mean(rows: Array) -> Array:
        total, count = (np.bincount(when, values * rows) for values in (minutes, np.ones(len(day))))
        return ratio(np.cumsum(total) - total, np.cumsum(count) - count)

    share = ratio(earlier_mean(timed & ~starter), earlier_mean(timed & starter))
    return np.asarray(np.nan_to_num(share, nan=BENCH_SHARE_AT_FIRST).clip(0.02, 0.9)[when])


def _familiarity(
    matches: pd.DataFrame, side: Array, player: Array, before: Array, after: Array
) -> tuple[Array, Array]:
    """Coaches know their best side, so resting it says more than results have yet shown."""
    team, day = team_of_side(matches).tolist(), matches["day"].to_numpy().repeat(2)
    played = matches["outcome"].notna().to_numpy().repeat(2)
    regulars, newcomers = np.zeros(len(team)), np.zeros(len(team))
    usual: dict[int, dict[int, float]] = defaultdict(dict)
    experience = np.zeros(player.max(initial=0) + 1)
    members = split_by(side, len(team))
    fade = 1 - 1 / REGULARS_MEMORY
    _, when = np.unique(day, return_inverse=True)
    for todays in split_by(when, int(when.max(initial=-1)) + 1):
        named = [(at, members[at]) for at in todays.tolist() if len(members[at])]
        for at, rows in named:
            newcomers[at] = before[rows] @ (1 / (1 + experience[player[rows]] / NEWCOMER_MATCHES))
            if shares := usual[team[at]]:
                seen = sum(shares.values())
                overlap = before[rows] @ [shares.get(one, 0) for one in player[rows].tolist()]
                regulars[at] = (overlap * seen / sum(s * s for s in shares.values()) - 1) * min(
                    seen / 3, 1
                )
        for at, rows in named:
            if played[at]:
                shares = {
                    one: share * fade for one, share in usual[team[at]].items() if share > 1e-4
                }
                for one, share in zip(player[rows].tolist(), after[rows].tolist(), strict=True):
                    shares[one] = shares.get(one, 0) + share
                usual[team[at]] = shares
                experience[player[rows]] += after[rows] / after[rows].max()
    return regulars, newcomers

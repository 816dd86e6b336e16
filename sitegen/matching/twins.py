"""One match that two files would count twice, because they spell something differently."""

import numpy as np
import pandas as pd
import tomlkit

from sitegen.basics.arrays import codes
from sitegen.basics.problems import Problems
from sitegen.basics.wording import counted, quoted
from sitegen.matching.doubts import Confirmed
from sitegen.matching.hints import team_alias_lines
from sitegen.matching.identity import unordered
from sitegen.reading.rows import Rows
from sitegen.settings.config import MatchingSettings

_SEASON_FIX = (
    'spell the season alike, or put columns = { season = "" } in a [[sources]] table for the file '
    "that should follow the other."
)


def refuse_twins(
    rows: Rows,
    matches: pd.DataFrame,
    confirmed: Confirmed,
    settings: MatchingSettings,
    problems: Problems,
) -> None:
    """Refuses a match that two files would count twice. `matches` has no defaults filled in."""
    played = matches[matches["outcome"].notna() & matches["home"].notna()]
    played = played.assign(file=rows.table["file"].to_numpy()[played["result_row"]])
    if played["file"].nunique() < 2:
        return
    _warn_of_a_day_apart(rows, played, problems)
    pairs = _same_day_and_score(played)
    pairs = pairs[~confirmed.holds(pairs["row"]) & ~confirmed.holds(pairs["row_first"])]
    same_teams = pairs["opponent"] == pairs["opponent_first"]

    def differs(name: str) -> pd.Series[bool]:
        mine, first = pairs[name], pairs[f"{name}_first"]
        return (mine != first) & (mine >= 0) & (first >= 0)

    may_be_one = np.array(_may_be_one_team(rows, played, pairs), dtype=bool)
    respelt = ~same_teams & ~differs("competition") & may_be_one
    for name, column, twins in (
        ("competition", "competition", same_teams & differs("competition")),
        ("season", "season", same_teams & ~differs("competition") & differs("season")),
        ("opponent", "home", respelt),
    ):
        names: list[str] = list(rows.table[column].cat.categories)
        found = [g for _, g in pairs[twins].drop_duplicates("row").groupby([f"{name}_first", name])]
        spellings = [(names[g[f"{name}_first"].iat[0]], names[g[name].iat[0]]) for g in found]
        for spelt, group in zip(spellings, found, strict=True):
            row, first = group["row"].iat[0], group["row_first"].iat[0]
            more = f", and so do {counted(len(group) - 1, 'more match')}" if len(group) > 1 else ""
            problems.errors.add(
                "matches in two files",
                f"{rows.fixture(row)} ({rows.place(row)}) has the day and score of "
                f"{rows.fixture(first)} ({rows.place(first)}){more}. One file has "
                f"{quoted(spelt[1])} where the other has {quoted(spelt[0])}. If they are one "
                f"match, {_fix(name, spelt, spellings, settings)}\n"
                f"If they really are two, {confirmed.how(row)}",
            )


def _fix(
    name: str, spelt: tuple[str, str], every: list[tuple[str, str]], settings: MatchingSettings
) -> str:
    if name == "season":
        return _SEASON_FIX
    if name == "opponent":
        return team_alias_lines(dict(every).items(), settings)
    aliases = [alias for each in spelt for alias in settings.competition(each).aliases]
    lines = tomlkit.dumps({"competitions": {spelt[0]: {"aliases": [*aliases, spelt[1]]}}})
    return f"put this in sitegen.toml:\n{lines.strip()}"


def _same_day_and_score(played: pd.DataFrame) -> pd.DataFrame:
    """Pairs of matches from two files in which one team had the same result on the same day."""
    sides = pd.concat(
        pd.DataFrame(
            {
                "team": codes(played[team]),
                "opponent": codes(played[opponent]),
                "day": played["day"],
                "round": np.where(played["day"].isna(), codes(played["round"]), -1),
                "won": (played["outcome"] - 0.5) * sign + 0,
                "by": played["actual_margin"] * sign,
                "total": played["home_score"] + played["away_score"],
                **{name: codes(played[name]) for name in ("competition", "season")},
                **{name: played[name] for name in ("file", "frozen")},
                "row": played["result_row"],
            }
        )
        for team, opponent, sign in (("home", "away", 1), ("away", "home", -1))
    )
    # Without a date, only the season says when a round was.
    sides["year"] = sides["season"].where(sides["day"].isna(), -1)
    sides = sides[sides["day"].notna() | (sides["round"] >= 0)]
    keys = ["team", "day", "year", "round", "won"]
    sides = sides[sides.duplicated(keys, keep=False)]
    pairs = sides.merge(sides, on=keys, suffixes=("", "_first"))
    other_score = ((pairs["by"] - pairs["by_first"]).abs() > 0) | (
        (pairs["total"] - pairs["total_first"]).abs() > 0
    )
    both_frozen = pairs["frozen"] & pairs["frozen_first"]
    return pd.DataFrame(pairs[(pairs["file_first"] < pairs["file"]) & ~both_frozen & ~other_score])


def _may_be_one_team(rows: Rows, played: pd.DataFrame, pairs: pd.DataFrame) -> list[bool]:
    """Whether the two opponents never meet, and are not both in both files."""
    if pairs.empty:
        return []
    home, away = codes(rows.table["home"]), codes(rows.table["away"])
    meetings = set(zip(codes(played["home"]), codes(played["away"]), strict=True))
    in_file = {
        *zip(rows.table["file"], home, strict=True),
        *zip(rows.table["file"], away, strict=True),
    }
    return [
        meetings.isdisjoint([(team, first), (first, team)])
        and not in_file.issuperset([(file, first), (first_file, team)])
        for team, first, file, first_file in pairs[
            ["opponent", "opponent_first", "file", "file_first"]
        ].to_numpy()
    ]


def _warn_of_a_day_apart(rows: Rows, played: pd.DataFrame, problems: Problems) -> None:
    results = unordered(played).drop(columns="side").dropna(subset="by")
    keys = list(results.columns)
    results = results.join(played[["day", "file", "result_row"]]).dropna(subset="day")
    pairs = results.merge(results.assign(day=results["day"] - 1), on=[*keys, "day"])
    problems.warnings.add_each(
        "results a day apart",
        pairs.loc[pairs["file_x"] != pairs["file_y"], ["result_row_x", "result_row_y"]].to_numpy(),
        lambda pair: (
            f"{rows.fixture(pair[0])} ({rows.place(pair[0])}) has the same score a day later in "
            f"{rows.place(pair[1])}. They count as two matches; if they are one, correct a date."
        ),
    )

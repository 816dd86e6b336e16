"""Warnings for predictions that found no match, with the setting that would join them."""

import json
from collections import Counter, defaultdict

import numpy as np
import pandas as pd

from sitegen.arrays import codes
from sitegen.config import Settings
from sitegen.matching.claims import UNSTATED, Claim, as_claims, claim_columns
from sitegen.matching.status import Status
from sitegen.names import name_key
from sitegen.problems import Problems, did_you_mean, quoted
from sitegen.reading.rows import Rows


def warn_of_unmatched(
    rows: Rows,
    matches: pd.DataFrame,
    forecasts: pd.DataFrame,
    settings: Settings,
    problems: Problems,
) -> None:
    """`matches` is as the files describe it, before any defaults."""
    unlisted = ~np.append(matches["listed"], False)[forecasts["match"]]
    lost = forecasts[unlisted & ~forecasts["frozen"]]
    if lost.empty:
        return
    listed = matches[matches["listed"]]
    known = {*codes(listed["home"]).tolist(), *codes(listed["away"]).tolist()}
    claims = dict(
        zip(lost.index.tolist(), as_claims(claim_columns(rows.table.loc[lost.index])), strict=True)
    )
    nearby = listed[listed["day"].isin({c.day for c in claims.values()}) | listed["round"].notna()]
    by_team: dict[tuple[int, ...], list[Claim]] = defaultdict(list)
    for match in as_claims(claim_columns(nearby)):
        for team in match.teams:
            by_team[team, match.day].append(match)
            by_team[team, match.season, match.round].append(match)

    votes: dict[int, Counter[int]] = defaultdict(Counter)
    reasons: dict[Claim, str] = {}
    for claim in sorted(set(claims.values())):
        when = (claim.season, claim.round) if claim.day == UNSTATED else (claim.day,)
        if claim.home == UNSTATED:
            continue
        for team, other in claim.teams, claim.teams[::-1]:
            for match in by_team.get((team, *when), []):
                if match.teams == claim.teams:
                    reasons[claim] = _difference(rows, claim, match)
                elif claim.agrees_with(match) and other not in known:
                    partner = sum(match.teams) - team
                    votes[other][partner] += 1
                    reasons.setdefault(claim, f"No result or fixture names {_team(rows, other)}.")

    status = lost["status"]
    problems.warnings.add_each(
        "unmatched predictions",
        lost.index[status == Status.UNMATCHED],
        lambda row: (
            f"{rows.place(row)}: no result or fixture fits {rows.fixture(row)}, so it is "
            "unmatched and not scored. "
            + (
                reasons.get(claims[row])
                or "Check its teams and date, or list it as a fixture if it was called off."
            )
        ),
    )
    problems.warnings.add_each(
        "predictions that nearly fit a match",
        [row for row in lost.index[status == Status.UPCOMING] if reasons.get(claims[row])],
        lambda row: (
            f"{rows.place(row)}: {rows.fixture(row)} counts as a new, upcoming match. "
            + reasons[claims[row]]
        ),
    )
    if votes:
        problems.warnings.add("aliases", _teams_table(rows, votes, settings))


def _team(rows: Rows, code: int) -> str:
    return json.dumps(rows.table["home"].cat.categories[code], ensure_ascii=False)


def _difference(rows: Rows, claim: Claim, match: Claim) -> str:
    fixes = {
        "competition": "If they are one competition, add `aliases` under [competitions].",
        "season": 'Spell them alike, or ignore one with columns = { season = "" }.',
        "match_id": 'Correct it, or ignore one with columns = { match_id = "" }.',
    }
    for field, fix in fixes.items():
        mine, theirs = getattr(claim, field), getattr(match, field)
        if mine != theirs and UNSTATED not in (mine, theirs):
            names = rows.table[field].cat.categories
            return f"Those teams meet then under {field} {quoted(names[theirs])}, not {quoted(names[mine])}. {fix}"
    return ""


def _teams_table(rows: Rows, votes: dict[int, Counter[int]], settings: Settings) -> str:
    """Each line holds the team's present aliases too, since a key may stand only once."""
    present = {
        json.dumps(name, ensure_ascii=False): others for name, others in settings.teams.items()
    }
    lines: dict[str, list[str]] = {}
    for stranger, partners in sorted(votes.items()):
        team = _team(rows, partners.most_common(1)[0][0])
        aliases = [json.dumps(other, ensure_ascii=False) for other in present.get(team, [])]
        lines.setdefault(team, aliases).append(_team(rows, stranger))
    table = "\n".join(f"{team} = [{', '.join(aliases)}]" for team, aliases in lines.items())
    return f"If these are the same teams, put this in sitegen.toml:\n[teams]\n{table}"


def warn_of_misspelt_competitions(
    matches: pd.DataFrame, settings: Settings, problems: Problems
) -> None:
    tables = set(map(name_key, settings.competitions))
    in_data = {name_key(name): name for name in matches["competition"].cat.categories}
    bare = [name for key, name in in_data.items() if key not in tables]
    for name in settings.competitions:
        if name_key(name) not in in_data and (hint := did_you_mean(name, bare)):
            problems.warnings.add(
                "unknown competitions",
                f"sitegen.toml: [competitions] names {quoted(name)}, which has no matches.{hint}",
            )

"""What to tell the author about predictions that joined no match, or joined one oddly."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
import tomlkit

from sitegen.basics.arrays import Array
from sitegen.basics.names import loose_key, name_key
from sitegen.basics.problems import Problems
from sitegen.basics.wording import did_you_mean, quoted
from sitegen.matching.keys import UNSTATED, MatchKey, as_keys, key_columns
from sitegen.matching.links import Links
from sitegen.matching.status import Status
from sitegen.reading.rows import FIXTURE, Rows, fixture_in_words, latest_day_begun
from sitegen.settings.config import MatchingSettings
from sitegen.targets.lookups import says_who_wins

# A name that no match has used for this long may be another name for a team that is playing.
_DAYS_OF_ABSENCE = 90
_DAYS_TO_ENTER_A_RESULT = 2
_FIXES = {
    "competition": "If they are one competition, add `aliases` under [competitions].",
    "season": 'Spell them alike, or ignore one with columns = { season = "" }.',
    "match_id": 'Correct it, or ignore one with columns = { match_id = "" }.',
}

_MOST_UNMATCHED_TO_PASS = 4  # so few are a slip or two, even if they are most of a new project


def warn_of_unmatched(
    rows: Rows,
    matches: pd.DataFrame,
    forecasts: pd.DataFrame,
    links: Links,
    settings: MatchingSettings,
    problems: Problems,
) -> None:
    """Warns of forecasts that met no match. `matches` has no defaults filled in."""
    unlisted = ~np.append(matches["listed"], False)[forecasts["match"]]
    lost = rows.table.loc[forecasts.index[unlisted & ~forecasts["frozen"]]]
    if lost.empty:
        return
    keys = dict(zip(lost.index.tolist(), as_keys(key_columns(lost)), strict=True))
    near = _NearMisses(rows, as_keys(key_columns(matches[matches["listed"]])), set(keys.values()))
    status = forecasts.loc[lost.drop_duplicates(["file", "row"]).index, "status"]

    def reason(key: MatchKey) -> str:
        if key.day == UNSTATED:
            return near.reasons.get(
                key, "Having no date, it needs one that states its season and round."
            )
        return near.reasons.get(
            key, "Check its teams and date, or list it as a fixture if it was called off."
        )

    unmatched = status.index[(status == Status.UNMATCHED) & (settings.unmatched != "expected")]
    problems.warnings.add_each(
        "rows with unmatched predictions",
        unmatched,
        lambda row: (
            f"{rows.place(row)}: no result or fixture fits {rows.fixture(row)}, so it is "
            f"unmatched and not scored. {reason(keys[row])} {links.unmoved.get(row, '')}"
        ).rstrip(),
    )
    problems.warnings.add_each(
        "predictions that nearly fit a match",
        [row for row in status.index[status == Status.UPCOMING] if keys[row] in near.reasons],
        lambda row: (
            f"{rows.place(row)}: {rows.fixture(row)} counts as a new, upcoming match. "
            + near.reasons[keys[row]]
        ),
    )
    if lines := team_alias_lines(near.same_teams(), settings):
        problems.warnings.add("aliases", f"If these are the same teams, {lines}")
    of_the_past = forecasts[~forecasts["status"].isin([Status.UPCOMING, Status.NOT_PLAYED])]
    # A bookmaker's prices lie beside the results, and so would hide the fault.
    is_only_a_price = of_the_past["prob_priced"] & (of_the_past["status"] == Status.SCORED)
    past = len(
        of_the_past[~of_the_past["quoted"] & ~is_only_a_price].drop_duplicates(["file", "row"])
    )
    if len(unmatched) > max(past / 2, _MOST_UNMATCHED_TO_PASS):
        first = next((row for row in unmatched if keys[row] in near.reasons), unmatched[0])
        cause = "Teams seem to have two spellings: see the aliases above." if lines else ""
        problems.errors.add(
            "unmatched predictions",
            f"{len(unmatched):,} of the {past:,} forecasts of past matches find no match, so the "
            f"site would be misleading. {cause or _likely_cause(lost, matches)} One is "
            f"{rows.fixture(first)}, in {rows.place(first)}. If most really were of matches that "
            'are not in the results, put unmatched = "expected" at the top of sitegen.toml.',
        )


def _likely_cause(lost: pd.DataFrame, matches: pd.DataFrame) -> str:
    """Why most forecasts met no match, by the first of their facts that the results lack."""
    played = matches[matches["outcome"].notna()]
    causes = {
        "home": "Most name a team that no result has.",
        "competition": "Most name a competition that no result has.",
        "season": "Most name a season that no result has.",
        "match_id": "Most have an id that no result has.",
        "day": "Most are dated on a day with no result: check the dates, or add the results.",
        "round": "Most name a round that no result has.",
    }
    for name, cause in causes.items():
        known = {*played[name].dropna(), *(played["away"] if name == "home" else ())}
        if known and (lost[name].notna() & ~lost[name].isin(known)).mean() > 0.5:
            return cause
    return "Their teams and dates are in the results, but not together."


def team_alias_lines(groups: Iterable[Sequence[str]], settings: MatchingSettings) -> str:
    """What to paste, to make each group of names one team under its first.

    Each line holds the team's present aliases too, since a key may stand only once.
    """
    lines = {
        shown: [
            *(alias for name in (shown, *rest) for alias in settings.teams.get(name, [])),
            *rest,
        ]
        for shown, *rest in sorted(map(list, groups))
    }
    place = "in sitegen.toml:\n[teams]"
    if "teams" in settings.model_fields_set:
        place = "under [teams] in sitegen.toml, in place of any line for the same team:"
    return f"put this {place}\n{tomlkit.dumps(lines).strip()}" if lines else ""


class _NearMisses:
    """Listed matches that share a date (or round) and a team with a lost prediction."""

    def __init__(self, rows: Rows, matches: list[MatchKey], keys: Iterable[MatchKey]) -> None:
        self._table = rows.table
        self._teams: list[str] = list(rows.table["home"].cat.categories)
        self._played: dict[int, list[MatchKey]] = defaultdict(list)
        self._votes: dict[int, Counter[int]] = defaultdict(Counter)
        self.reasons: dict[MatchKey, str] = {}
        then: dict[tuple[int, ...], list[MatchKey]] = defaultdict(list)
        for match in matches:
            for team in match.teams:
                self._played[team].append(match)
                then[team, match.day].append(match)
                then[team, match.season, match.round].append(match)
        for key in sorted(key for key in keys if key.home != UNSTATED):
            when = (key.season, key.round) if key.day == UNSTATED else (key.day,)
            for team, other in key.teams, key.teams[::-1]:
                for match in then.get((team, *when), []):
                    self._consider(key, match, other, sum(match.teams) - team)

    def _consider(self, key: MatchKey, match: MatchKey, named: int, listed: int) -> None:
        if named == listed:
            for field, fix in _FIXES.items():
                mine, theirs = getattr(key, field), getattr(match, field)
                if mine != theirs and UNSTATED not in (mine, theirs):
                    names = self._table[field].cat.categories
                    self.reasons[key] = (
                        f"Those teams meet then under {field} {quoted(names[theirs])}, not "
                        f"{quoted(names[mine])}. {fix}"
                    )
        elif key.agrees_with(match) and not any(
            listed in other.teams
            or key.day == UNSTATED
            or abs(other.day - key.day) <= _DAYS_OF_ABSENCE
            for other in self._played[named]
        ):
            self._votes[named][listed] += 1
            self.reasons.setdefault(
                key,
                f"That match has {quoted(self._teams[listed])} for {quoted(self._teams[named])}.",
            )

    def same_teams(self) -> list[list[str]]:
        """Names that seem to be one team, with the latest in use first."""
        groups: list[set[int]] = []
        for named, votes in sorted(self._votes.items()):
            likeliest = votes.most_common(1)[0][0]
            same = {named, likeliest, *(team for team, count in votes.items() if count > 2)}
            groups = [g for g in groups if not g & same] + [
                same.union(*(g for g in groups if g & same))
            ]

        def latest_first(team: int) -> tuple[int, int]:
            return -max((match.day for match in self._played[team]), default=-2), team

        return [[self._teams[team] for team in sorted(group, key=latest_first)] for group in groups]


def object_to_unread_results(
    rows: Rows, matches: pd.DataFrame, forecasts: pd.DataFrame, problems: Problems
) -> None:
    """Past matches that count as to come, while their own rows seem to say how they ended."""
    waiting = rows.table.loc[forecasts.index[forecasts["status"] == Status.UPCOMING]]
    is_past = ~(waiting["day"] >= latest_day_begun() - _DAYS_TO_ENTER_A_RESULT)
    messages = problems.warnings if matches["outcome"].notna().any() else problems.errors
    for _, found in waiting[waiting["has_unread_result"] & is_past].groupby("file"):
        row, file = found.index[0], rows.files[found["file"].iat[0]]
        header = tomlkit.string(file.like_a_result).as_string()
        messages.add(
            "unread results",
            f"{rows.place(row)}: {rows.fixture(row)} would be shown as still to come, yet its "
            f"column {header} looks like a result. Map that in the file's [[sources]] table, as "
            f"with columns = {{ winner = {header} }}; `sitegen init --from` proposes how. If it "
            f"is no result, set unused = [{header}] there.",
        )


def warn_of_missing_scores(
    rows: Rows, matches: pd.DataFrame, forecasts: pd.DataFrame, problems: Problems
) -> None:
    """Warns of forecasts of the scoring alone, where a result gives no more than the margin."""
    lacks_scores = np.append(matches["outcome"].notna() & matches["home_score"].isna(), False)
    own = forecasts[lacks_scores[forecasts["match"]] & forecasts["stands"] & ~forecasts["frozen"]]
    problems.warnings.add_each(
        "results with no scores",
        own.index[~says_who_wins(own) & ~own["quoted"]],
        lambda row: (
            f"{rows.place(row)}: the forecast of {rows.fixture(row)} cannot be scored on anything, "
            "since the result has no scores. Add home_score and away_score to it."
        ),
    )


def warn_of_undated_flips(
    rows: Rows, matches: pd.DataFrame, forecasts: pd.DataFrame, problems: Problems
) -> None:
    """Warns where an undated row has its teams the other way round: it may be another match."""
    flipped = forecasts[forecasts["flipped"] & (forecasts["status"] == Status.SCORED)]
    stated, match = rows.table.loc[flipped.index], matches.iloc[flipped["match"]]
    by_round = stated["day"].isna().to_numpy() | match["day"].isna().to_numpy()
    by_id = stated["match_id"].notna().to_numpy() & match["match_id"].notna().to_numpy()
    problems.warnings.add_each(
        "flipped rows with no date",
        stated[by_round & ~by_id].drop_duplicates(["file", "row"]).index,
        lambda row: (
            f"{rows.place(row)}: {rows.fixture(row)} is scored against that round's match with "
            "the teams the other way round. If it is another match, such as a second leg or a "
            "play-off, give it a date or a round of its own."
        ),
    )


def remarks(
    rows: Rows, matches: pd.DataFrame, forecasts: pd.DataFrame, links: Links, mixed: Array
) -> list[str]:
    """A line for each row that moved, was flipped or was not moved, or has `mixed` signals."""
    unmoved = dict.fromkeys(
        f"{rows.place(row)}: {rows.fixture(row)} is not scored. {sentence}"
        for row, sentence in sorted(links.unmoved.items())
    )
    joined = forecasts[(forecasts["moved"] | forecasts["flipped"]) & ~forecasts["frozen"]]
    joined = joined.drop_duplicates(["file", "row"])
    targets = zip(*(matches[name].to_numpy()[joined["match"]] for name in FIXTURE), strict=True)
    how = np.array(["", "moved", "flipped", "moved and flipped"])
    moved = [
        f"{rows.place(row)}: {rows.fixture(row)} {way} to {fixture_in_words(*target)}."
        for row, way, target in zip(
            joined.index, how[joined["moved"] + 2 * joined["flipped"]], targets, strict=True
        )
    ]
    disagreeing = [
        f"{rows.place(row)}: the probability and margin of {quoted(model)} favour different "
        f"teams in {rows.fixture(row)}."
        for row, model in zip(mixed, rows.table["model"].to_numpy()[mixed], strict=True)
    ]
    return [*moved, *unmoved, *disagreeing]


def warn_of_misspelt_names(
    rows: Rows, matches: pd.DataFrame, settings: MatchingSettings, problems: Problems
) -> None:
    tables = set(map(loose_key, settings.competitions))
    in_data = {loose_key(name): name for name in matches["competition"].cat.categories}
    bare = [name for key, name in in_data.items() if key not in tables]
    for name in settings.competitions:
        if loose_key(name) not in in_data and (hint := did_you_mean(name, bare)):
            problems.warnings.add(
                "unknown competitions",
                f"sitegen.toml: [competitions] names {quoted(name)}, which has no matches.{hint}",
            )
    for column in "model", "level":
        names = {name_key(name): name for name in rows.table[column].cat.categories}
        for key, name in names.items():
            if (plain := key.rstrip(".,;")) != key and plain in names:
                row = int(rows.table[column].eq(name).argmax())
                problems.warnings.add(
                    "stray punctuation",
                    f"{rows.place(row)}: {quoted(name)} and {quoted(names[plain])} count as two "
                    "names, though they differ only in the last mark. If they are one, remove it.",
                )

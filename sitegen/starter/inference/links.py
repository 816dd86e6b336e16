"""What one file shows about another: shared keys, other names for teams, and results."""

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import combinations, permutations

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array
from sitegen.basics.names import name_key
from sitegen.reading.cells import identifier, round_key, season_key
from sitegen.starter.inference.column import Column, may_be_id
from sitegen.starter.inference.log import Log
from sitegen.starter.inference.teams import is_short_for

_FEWEST_DATES_THAT_PROVE = 3


def keys_of(columns: list[Column]) -> Array:
    parts = [pd.Series(c.cells).map({t: identifier(t) for t in ["", *c.distinct]}) for c in columns]
    return np.array(
        ["-".join(row) if all(row) else "" for row in zip(*parts, strict=True)], dtype=object
    )


def names_one_match(log: Log, keys: Array) -> bool:
    """Whether each key is only ever one pair of teams, at about one time."""
    rows = pd.DataFrame({"key": keys, "pair": log.pair})[(keys != "") & (log.pair != "")]
    days = pd.DataFrame({"day": log.day}).groupby(keys)["day"]
    span = days.max() - days.min()
    is_one_pair = len(rows) > 0 and rows.drop_duplicates()["key"].duplicated().mean() < 0.02
    return bool(is_one_pair and not (span > 2).mean() > 0.1)


def join_by_key(logs: list[Log]) -> None:
    """Finds the id, or the few columns, that two files share. A file with no teams borrows them."""
    for log, other in permutations(logs, 2):
        if not other.has_sides or other.borrows_from or log.key:
            continue
        for own, theirs in _possible_keys(log, other):
            keys, their_keys = keys_of(own), keys_of(theirs)
            row = _rows_by_key(their_keys).reindex(keys).to_numpy()
            found = ~np.isnan(row)
            is_shared = len(set(keys[found])) >= 0.5 * min(len(set(keys)), len(set(their_keys)))
            if not (found.any() and is_shared and names_one_match(other, their_keys)):
                continue
            at = np.nan_to_num(row).astype(int)
            if not log.has_sides:
                log.home, log.away = (
                    np.where(found, side[at], "") for side in (other.home, other.away)
                )
                log.day, log.borrows_from = np.where(found, other.day[at], np.nan), other
                log.side_words = other.side_words
                vars(log).pop("pair", None)
            elif not _are_the_same_matches(log, other, found, at):
                continue
            for one, key in (log, own), (other, theirs):
                one.key = key
                one.used.update(key)
                one.proposal.columns["match_id"] = (
                    key[0].name if len(key) == 1 else [c.name for c in key]
                )
            break


def _rows_by_key(keys: Array) -> pd.Series[int]:
    rows = pd.Series(np.arange(len(keys)), index=keys)
    return pd.Series(rows[~rows.index.duplicated() & (keys != "")])


def _possible_keys(log: Log, other: Log) -> list[tuple[list[Column], list[Column]]]:
    own, theirs = (
        [
            c
            for c in one.columns
            if c.distinct and may_be_id(c) and not (log.has_sides and c is one.roles.get("fixture"))
        ]
        for one in (log, other)
    )
    # An `id` beside a `match_id` numbers the forecasts, not the matches.
    singles = [
        ([a], [b])
        for a in own
        for b in theirs
        if a.says("match") or b.says("match") or len(own) == 1
    ]
    singles.sort(
        key=lambda pair: (not pair[0][0].says("match"), pair[0][0].words != pair[1][0].words)
    )
    by_words = {column.words: column for column in other.columns if column.distinct}
    shared = [
        c
        for c in log.columns
        if c.words in by_words and c.distinct and c.says("id", "round", "season", "match")
    ]
    several = [
        (list(some), [by_words[c.words] for c in some])
        for size in (2, 3)
        for some in combinations(shared[:6], size)
    ]
    return [pair for pair in singles + several * (not log.has_sides) if other.key in ([], pair[1])]


def _are_the_same_matches(log: Log, other: Log, found: Array, at: Array) -> bool:
    """Whether shared ids are real, and not two counts from 1: each team keeps one name."""
    rows = pd.DataFrame({"own": log.pair[found], "theirs": other.pair[at][found]})
    if (rows["own"] == rows["theirs"]).mean() > 0.3:
        return True
    days = np.abs(log.day - other.day[at])[found]
    names = {
        *zip(log.home[found], other.home[at][found], strict=True),
        *zip(log.away[found], other.away[at][found], strict=True),
    }
    return not (days > 3).mean() > 0.2 and len(names) <= 1.1 * len(dict(names))


def prove_aliases(logs: list[Log]) -> dict[str, list[str]]:
    """Names in other files for the teams of the largest, as shared ids or dates prove them."""
    sided = sorted(
        (log for log in logs if not log.borrows_from), key=lambda log: -len(set(log.pair))
    )
    main = sided[0]
    same: dict[str, str] = {}
    for log in sided[1:]:
        same |= _same_teams(log, main)
    spellings: dict[str, list[str]] = defaultdict(list)
    for name, team in sorted(same.items()):
        spellings[team].append(name)
    longest_first = (
        sorted({team, *names}, key=lambda name: (-len(name), name))
        for team, names in spellings.items()
    )
    return {shown: others for shown, *others in sorted(longest_first)}


def _same_teams(log: Log, main: Log) -> dict[str, str]:
    known = {name_key(name): name for name in {*main.home, *main.away}}
    team = {name: known.get(name_key(name)) for name in {*log.home, *log.away} - {""}}
    if all(team.values()):
        return {}
    by_id = bool(log.key and main.key)
    own, theirs = (keys_of(one.key) if by_id else one.day for one in (log, main))
    slate: dict[object, set[tuple[str, str]]] = defaultdict(set)
    for when, home, away in zip(theirs, main.home, main.away, strict=True):
        slate[when] |= {(home, away)} if home and away else set()
    meetings = zip(own, log.home, log.away, strict=True)
    matches = {row for row in meetings if all(row) and slate.get(row[0])}
    proved: dict[str, str] = {}
    while found := _next_proved(matches, slate, team, by_id):
        team |= found
        proved |= found
    return proved


def _next_proved(
    matches: set[tuple[object, str, str]],
    slate: dict[object, set[tuple[str, str]]],
    team: dict[str, str | None],
    by_id: bool,
) -> dict[str, str]:
    """Unknown names that fit one team, and no other, in nearly all of their matches."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    seen, anchored, spoken_for = Counter[str](), set(), set(team.values())
    for when, *sides in matches:
        for at, (name, opponent) in enumerate((sides, sides[::-1])):
            if team[name] is None:
                if rival := team[opponent]:
                    fits = {pair[pair[0] == rival] for pair in slate[when] if rival in pair}
                    anchored |= {name} if fits else set()
                else:
                    fits = {pair[at] for pair in slate[when]}
                votes[name].update(fits - spoken_for)
                seen[name] += bool(fits)
    found = {}
    for name, tally in votes.items():
        is_proved = by_id or seen[name] >= (2 if name in anchored else _FEWEST_DATES_THAT_PROVE)
        if team_meant := _only_fit(name, tally, seen[name], is_proved):
            found[name] = team_meant
    claims = Counter(found.values())
    return {name: other for name, other in found.items() if claims[other] == 1}


def _only_fit(name: str, votes: Counter[str], matches: int, is_proved: bool) -> str | None:
    """The one team that fits a name in nearly all its matches, and is spelt alike or is proved."""
    best = [other for other, count in votes.items() if count >= 0.85 * matches]
    alike = [other for other in best if is_short_for(name, other) or is_short_for(other, name)]
    return (alike or best)[0] if len(alike) == 1 or (len(best) == 1 and is_proved) else None


def drop_disagreeing_labels(logs: list[Log]) -> None:
    """Unmaps a competition, season or round whose spellings would keep two files apart."""
    keys: dict[str, Callable[[str], str]] = {
        "competition": name_key,
        "season": season_key,
        "round": round_key,
    }
    for name, key in keys.items():
        having = sorted(
            (log for log in logs if name in log.roles), key=lambda log: -len(set(log.pair))
        )
        for log in having[1:]:
            own, theirs = (
                {key(identifier(text)) for text in one.roles[name].distinct}
                for one in (log, having[0])
            )
            if (
                not own <= theirs
                and not set(log.pair).isdisjoint(having[0].pair)
                and not np.isnan(log.day).any()
            ):
                log.unmap(name)


def results_from(log: Log, other: Log, outcome: Array, margin: Array) -> tuple[Array, Array]:
    """The other log's outcome and margin for each of this one's rows, where it has the match."""
    ways = [(keys_of(log.key), keys_of(other.key))] if log.key and other.key else []
    ways += [(log.day + shift, other.day) for shift in (0, -1, 1)]
    if "round" in log.roles and "round" in other.roles:
        ways.append((keys_of([log.roles["round"]]), keys_of([other.roles["round"]])))
    if np.isnan(log.day).all() and len(ways) == 3:
        ways.append((np.zeros(log.size), np.zeros(other.size)))
    known = pd.DataFrame(
        {"pair": other.pair, "lead": (outcome - 0.5) * other.sign, "margin": margin * other.sign}
    )
    found = pd.DataFrame(np.nan, index=range(log.size), columns=["lead", "margin"])
    for own, theirs in ways:
        table = known.assign(when=theirs).dropna(subset=["lead", "when"])
        table = table.drop_duplicates(["pair", "when"])
        rows = pd.DataFrame({"pair": log.pair, "when": own})
        found = found.fillna(rows.merge(table, how="left", on=["pair", "when"])[["lead", "margin"]])
    return found["lead"].to_numpy() * log.sign + 0.5, found["margin"].to_numpy() * log.sign


def share_results(logs: list[Log]) -> None:
    for log, other in permutations(logs, 2):
        if other.has_own_results and not log.has_own_results:
            outcome, margin = results_from(log, other, other.outcome, other.margin)
            log.margin = np.where(np.isnan(log.outcome), margin, log.margin)
            log.outcome = np.where(np.isnan(log.outcome), outcome, log.outcome)

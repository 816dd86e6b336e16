"""What only whole files can show of which match a row is about, worked out before any is joined."""

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, codes, group_numbers
from sitegen.matching.doubts import Confirmed
from sitegen.reading.orientation import put_in_alphabetical_order, turn
from sitegen.reading.rows import Rows
from sitegen.targets.lookups import figure_columns

FEWEST_TO_SHOW_AN_ORDER = 6
FEWEST_TO_DENY_A_HOME_SIDE = 20


def mark_identities(rows: Rows, confirmed: Confirmed) -> None:
    """Adds `winner_first`, `unsided` and `leg` to the rows, and gives each match one `match_id`."""
    table = rows.table
    table["winner_first"] = _lists_winner_first(rows, FEWEST_TO_SHOW_AN_ORDER)
    # Unless another row knows better, such a match has no home side, and its order must not tell.
    unsided = _lists_winner_first(rows, FEWEST_TO_DENY_A_HOME_SIDE)
    put_in_alphabetical_order(table, unsided)
    table["unsided"] = unsided
    table["leg"] = np.where(_is_a_leg(table), 1, np.nan)
    table["match_id"] = _with_one_id_a_match(table, confirmed)


def unordered(table: pd.DataFrame) -> pd.DataFrame:
    """The teams and result, in terms that are the same whichever team is listed first."""
    home, away = codes(table["home"]), codes(table["away"])
    side = np.where(home < away, 1, -1)
    return pd.DataFrame(
        {
            "one": np.minimum(home, away),
            "other": np.maximum(home, away),
            "side": side,
            "won": (table["outcome"] - 0.5) * side + 0,
            "by": table["actual_margin"] * side + 0,
            "total": table["home_score"] + table["away_score"],
        }
    )


def _lists_winner_first(rows: Rows, fewest: int) -> Array:
    """Whether each row is from a kind of file in which the first team never loses."""
    table = rows.table
    kinds = [repr(file.headers) for file in rows.files]
    kind = np.unique(kinds, return_inverse=True)[1][table["file"]] if kinds else table["file"]
    results = table["lists_match"] & ~table["frozen"]

    def never_loses(group: Array | pd.Series[int]) -> Array:
        won, lost = (np.bincount(group, results & (table["outcome"] == y))[group] for y in (1, 0))
        return np.asarray((won >= fewest) & (lost == 0))

    return (never_loses(kind) | never_loses(table["file"])) & ~table["frozen"].to_numpy()


def _is_a_leg(table: pd.DataFrame) -> Array:
    """Undated rows of a round in which the teams meet at each one's home.

    That shows when one model, or the results, say different things of the two ways round.
    """
    undated = table["day"].isna() & table["round"].notna() & table["home"].notna()
    if not undated.any():
        return np.zeros(len(table), dtype=bool)
    facts = unordered(table)
    where = (codes(table[name]) for name in ("season", "round"))
    facts["tie"] = group_numbers(facts["one"].to_numpy(), facts["other"].to_numpy(), *where)[0]
    forecasts = table[figure_columns(table)]
    turn(forecasts, facts["side"].to_numpy() < 0)
    facts = facts.join(forecasts.round(6) + 0)
    facts[["model", "file"]] = table[["model", "file"]]
    oriented = ~table["winner_first"] & table["round"].notna()

    def ties_both_ways(among: pd.Series[bool], voice: list[str], said: list[str]) -> list[int]:
        by_voice = facts[among & oriented].groupby(["tie", *voice], observed=True)
        kinds = by_voice[["side", *said]].nunique()
        found = kinds[(kinds["side"] > 1) & (kinds[said or ["side"]] > 1).any(axis=1)]
        return list(found.index.get_level_values("tie"))

    two_legged = [
        *ties_both_ways(table["predicts"] & undated, ["model"], figure_columns(table)),
        *ties_both_ways(table["lists_match"], [], ["won", "by", "total"]),
        *ties_both_ways(table["lists_match"] & table["outcome"].isna(), ["file"], []),
    ]
    # A result beside its return fixture is a tie too; beside its own mirror image, it is not.
    facts["played"] = table["outcome"].notna()
    two_legged += ties_both_ways(table["lists_match"], ["file"], ["played"])
    return np.asarray(undated & facts["tie"].isin(two_legged))


def _with_one_id_a_match(table: pd.DataFrame, confirmed: Confirmed) -> pd.Series[str]:
    """Each row's id. Where two files differ, the archive's id holds, or else the first's."""
    ids = table["match_id"]
    listings = table[table["lists_match"] & ids.notna() & table["home"].notna()]
    if listings["file"].nunique() < 2:
        return ids
    twins = _renumbered(listings, confirmed)
    if twins.empty:
        return ids
    # Other files' rows follow, as long as their teams and date, or their id alone, leave no doubt.
    rows = unordered(table)[["one", "other"]].assign(id=codes(ids), day=table["day"])
    by_teams = twins[["id", "one", "other", "day", "id_first"]].drop_duplicates(rows.columns)
    new = rows.merge(by_teams, how="left", on=list(rows.columns))["id_first"]
    meanings = unordered(listings).assign(id=codes(listings["match_id"]), day=listings["day"])
    clashing = meanings.drop_duplicates(rows.columns)["id"].value_counts().gt(1)
    by_id = twins[~twins["id"].map(clashing)].drop_duplicates("id").set_index("id")["id_first"]
    code = new.fillna(rows["id"].map(by_id)).fillna(rows["id"]).astype(int)
    return pd.Series(pd.Categorical.from_codes(code, ids.cat.categories), index=table.index)


def _renumbered(listings: pd.DataFrame, confirmed: Confirmed) -> pd.DataFrame:
    """Each listing that an earlier file has under another id, which is `id_first`."""
    facts = unordered(listings).assign(
        **{name: codes(listings[name]) for name in ("competition", "season")},
        id=codes(listings["match_id"]),
        day=listings["day"],
        round=np.where(listings["day"].isna(), codes(listings["round"]), -1),
        game=listings["game"],
        file=listings["file"] - listings["frozen"] * 2**32,
        position=listings.index,
    )
    meeting = ["one", "other", "day", "round"]
    facts = facts.drop_duplicates([*meeting, "file", "id"])
    facts = facts[facts.duplicated(meeting, keep=False)]
    facts = facts.assign(
        repeat=facts.groupby([*meeting, "file", "won", "by", "total"], dropna=False).cumcount(),
        alone=~facts.duplicated([*meeting, "file"], keep=False),
        shared=facts.duplicated([*meeting, "id"], keep=False),
    )
    pairs = facts.merge(facts, on=meeting, suffixes=("", "_first"))

    def agree(name: str) -> pd.Series[bool]:
        mine, first = pairs[name], pairs[f"{name}_first"]
        unstated = (mine < 0) | (first < 0) if mine.dtype.kind == "i" else (mine + first).isna()
        return (mine == first) | unstated

    pairs = pairs[
        (pairs["file_first"] < pairs["file"])
        & (pairs["alone"] & pairs["alone_first"] | ~(pairs["shared"] | pairs["shared_first"]))
        & (pairs["id"] != pairs["id_first"])
        & agree("competition")
        & agree("season")
        & agree("game")
    ]
    same_score = (pairs["won"] == pairs["won_first"]) & agree("by") & agree("total")
    same_score &= pairs["repeat"] == pairs["repeat_first"]
    # Two files that are shown to number differently do so for their unplayed matches too.
    differ = same_score.groupby([pairs["file"], pairs["file_first"]]).transform("any")
    unplayed = (pairs["won"] + pairs["won_first"]).isna() & pairs["alone"] & pairs["alone_first"]
    twins = pairs[same_score | (differ & unplayed)].sort_values("file_first")
    twins = twins[~twins["position"].isin(twins["position"][confirmed.holds(twins["position"])])]
    return twins.drop_duplicates("position")

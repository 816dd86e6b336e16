"""Who led each round, what the latest rounds changed, and when each version arrived."""

from dataclasses import dataclass

import numpy as np

from sitegen.arrays import Array, ratio, run_starts, sort_order, where
from sitegen.scoring.pairs import losses
from sitegen.scoring.periods import is_recent
from sitegen.scoring.sample import Grouping
from sitegen.scoring.standings import Standings


def round_leaders(standings: Standings) -> list[list[str]]:
    """In each round: of the ranked models with half of it, the least loss beside the others'."""
    sample, ranking = standings.sample, standings.ranking
    models, rounds, loss = (
        sample.grouping("model"),
        sample.grouping("round_number"),
        losses(sample, ranking.loss),
    )
    is_ranked = np.array([model in ranking.place for model in models.labels])[models.of_row]
    rows = np.flatnonzero(~np.isnan(loss) & is_ranked)
    match = np.cumsum(run_starts(sample["match"][rows])) - 1
    field = (np.bincount(match, loss[rows]) / np.bincount(match))[match]
    shape = len(rounds.labels), len(models.labels)
    cell = rounds.of_row[rows] * shape[1] + models.of_row[rows]
    n, own, usual = (
        np.bincount(cell, weights, shape[0] * shape[1]).reshape(shape)
        for weights in (None, loss[rows], field)
    )
    eligible = (n > 0) & (n >= n.max(axis=1, keepdims=True) / 2)
    relative = np.where(eligible, np.nan_to_num(ratio(own, usual), nan=1), np.inf)
    leading = eligible & (relative <= relative.min(axis=1, keepdims=True) + 1e-12)
    return [[models.labels[at] for at in where(line)] for line in leading]


@dataclass(frozen=True)
class Form:
    before: Standings  # without the latest rounds
    old_place: dict[str, int]
    latest: Array  # which rows are in them
    recent: Array | None  # which are in the last weeks, if those are neither all nor the same


def form(standings: Standings, latest_rounds: list[int]) -> Form | None:
    latest = np.isin(standings.sample["round_number"], latest_rounds)
    if latest.all() or not standings.ranking.order:
        return None
    before, recent = Standings(standings.sample.take(~latest)), is_recent(standings.sample)
    place = next((r.place for r in before.rankings if r.loss is standings.ranking.loss), {})
    return Form(before, place, latest, None if recent.all() or (recent == latest).all() else recent)


def new_versions(standings: Standings, periods: Grouping) -> list[tuple[str, str, int]]:
    """Each model's later versions, with the period in which each first appears."""
    sample, versions = standings.sample, standings.sample.grouping("version")
    if len(versions.labels) < 2:
        return []
    in_time, found = sort_order(periods.of_row, sample["date"]), []
    in_time = in_time[
        np.array([name is not None for name in versions.labels])[versions.of_row[in_time]]
    ]
    for model in standings.models:
        rows = in_time[sample.is_by(model)[in_time]]
        firsts = rows[np.sort(np.unique(versions.of_row[rows], return_index=True)[1])]
        found += [
            (model, versions.labels[versions.of_row[at]], int(periods.of_row[at]))
            for at in firsts[1:]
        ]
    return found

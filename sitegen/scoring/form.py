"""What the latest rounds changed, and when each version arrived."""

from dataclasses import dataclass

import numpy as np

from sitegen.basics.arrays import Array, sort_order
from sitegen.scoring.periods import is_latest, is_recent, latest_rounds
from sitegen.scoring.sample import Grouping
from sitegen.scoring.standings import Standings


@dataclass(frozen=True)
class Form:
    before: Standings  # without the latest rounds
    old_place: dict[str, int]
    latest: Array  # which rows are in them
    span: str  # what to call them: a round, or a week if they are several
    recent: Array | None  # which are in the last weeks, if those are neither all nor the same


def form(standings: Standings) -> Form | None:
    latest = is_latest(standings.sample)
    if latest.all() or not standings.ranking.order:
        return None
    before, recent = standings.within(~latest), is_recent(standings.sample)
    place = next((r.place for r in before.rankings if r.loss is standings.ranking.loss), {})
    span = "week" if len(latest_rounds(standings.sample)) > 1 else "round"
    adds_nothing = recent.all() or (recent == latest).all()
    return Form(before, place, latest, span, None if adds_nothing else recent)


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

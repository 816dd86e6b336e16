"""Each model against the benchmark, on the matches that both forecast."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from sitegen.scoring.pairs import shared_matches
from sitegen.scoring.sample import Sample
from sitegen.scoring.standings import Standings
from sitegen.targets.lines import share_won
from sitegen.targets.lookups import TARGET_OF
from sitegen.targets.margin import SQUARED_ERROR
from sitegen.targets.measures import Loss
from sitegen.targets.sides import favoured
from sitegen.targets.target import Target


class LineRecord(NamedTuple):
    """How a model did in taking the side of the benchmark's margin that it favoured.

    A quarter line is two half bets, so these may end in a half.
    """

    n_won: float
    n_lost: float
    n_pushed: float


def benchmark_losses(targets: Iterable[Target]) -> list[Loss]:
    """The losses on which a skill is measured against the benchmark."""
    return [loss for target in targets for loss in target.losses[:1] if loss.headline.is_skill]


def benchmark_columns(targets: Iterable[Target]) -> list[str]:
    """The names of the figures that `against_benchmark` gives."""
    skills = [loss.headline for loss in benchmark_losses(targets)]
    names = [name for skill in skills for name in (TARGET_OF[skill].count, skill.key)]
    return [*names, *LineRecord._fields]


def against_benchmark(standings: Standings, benchmark: str | None) -> dict[str, dict[str, Any]]:
    """Each model's figures by name; nothing, if the benchmark has no part in these standings."""
    if benchmark is None or benchmark not in standings.models:
        return {}
    found: dict[str, dict[str, Any]] = {}
    for model in standings.models:
        both = shared_matches(standings.sample, model, benchmark, SQUARED_ERROR)
        found[model] = record_against_margin(*both)._asdict()
        for loss in benchmark_losses(standings.sample.targets):
            pair = standings.pairs(loss).of(model, benchmark)
            skill = 0 - pair.relative_gap(loss) if pair.rival_loss else np.nan
            found[model] |= {TARGET_OF[loss].count: pair.n, loss.headline.key: skill}
    return found


def record_against_margin(own: Sample, benchmark: Sample) -> LineRecord:
    """A model's record against the benchmark's margins. Where they agree, it takes no side."""
    side = favoured(own["predicted_margin"] - benchmark["predicted_margin"])
    shares = share_won(side * own["actual_margin"], -side * benchmark["predicted_margin"])[
        side != 0
    ]
    won, lost = float(shares.clip(min=0).sum()), float((0 - shares).clip(min=0).sum())
    return LineRecord(won, lost, len(shares) - won - lost)

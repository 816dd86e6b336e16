"""How far each model over- or under-rated each team."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sitegen.basics.arrays import Array, mean_by, ratio, run_numbers
from sitegen.scoring.intervals import ALPHA, FEWEST_FOR_INTERVAL, draw_share, student_t
from sitegen.scoring.sample import Sample
from sitegen.scoring.standings import Standings
from sitegen.scoring.summary import Estimate, Estimates, each_estimate
from sitegen.targets.margin import SQUARED_ERROR
from sitegen.targets.winner import BRIER


@dataclass(frozen=True)
class TeamBias:
    """Above zero, the model expected more of the team than it got."""

    by_margin: bool
    spec: str
    teams: Sequence[str]
    by_model: dict[str, list[Estimate]]  # for each of `teams`; without the models that have none

    @property
    def unit(self) -> str:
        return f"Predicted minus actual {'margin' if self.by_margin else 'wins (a draw is half)'}"

    def regulars(self, model: str) -> list[int]:
        """Teams with a match or two would fill both ends of any order by chance alone."""
        most = max(estimate.n for estimate in self.by_model[model])
        return [at for at, estimate in enumerate(self.by_model[model]) if estimate.n >= most / 2]

    def most_misjudged(self, model: str, sign: int) -> tuple[str, Estimate] | None:
        """The regular team that it most over-rated (1) or under-rated (-1)."""
        estimates = self.by_model[model]
        at = max(self.regulars(model), key=lambda at: estimates[at].value * sign)
        return (self.teams[at], estimates[at]) if estimates[at].value * sign > 0 else None


def _errors(standings: Standings) -> tuple[bool, Array]:
    """Whether teams are judged by margins, as they are unless more give chances; and the errors."""
    with_margins, with_chances = (
        sum(estimate.n > 0 for estimate in standings.summary.estimates(loss.score))
        for loss in (SQUARED_ERROR, BRIER)
    )
    by_margin, sample = with_margins >= max(with_chances, 1), standings.sample
    return by_margin, sample["error"] if by_margin else sample["p"] - sample["outcome"]


def _by_team(
    sample: Sample, error: Array, by_margin: bool, group: Array, size: int, alpha: float = ALPHA
) -> list[list[Estimate]]:
    """For each of `size` groups of the rows, each team's mean error."""
    teams, signed = sample.teams, np.column_stack([error, -error]).ravel()
    known = ~np.isnan(signed) & np.array([team is not None for team in teams.labels])[teams.of_row]
    cell, width = (group.repeat(2) * len(teams.labels) + teams.of_row)[known], len(teams.labels)
    n, total, squares = (
        np.bincount(cell, signed[known] ** power, width * size).reshape(size, width)
        for power in range(3)
    )
    mean, degrees = ratio(total, n), np.maximum(n - 1, 1)
    variance = np.maximum(ratio(squares, n) - mean**2, 0)
    if not by_margin:
        # A run of defeats has errors that are all alike, but the chances say how they could vary.
        p = (error + sample["outcome"]).repeat(2)[known]
        expected = np.bincount(cell, p * (1 - p), width * size).reshape(size, width)
        draws = draw_share(np.sum(sample["outcome"].repeat(2)[known] == 0.5), expected.sum())
        variance = np.maximum(variance, ratio(expected, n) * (1 - draws))
    error_of_mean = np.sqrt(variance / degrees)
    half = np.where(n >= FEWEST_FOR_INTERVAL, student_t(degrees, alpha) * error_of_mean, np.inf)
    every = Estimates(mean, n.astype(int), np.zeros(n.shape), mean - half, mean + half)
    return [each_estimate(Estimates._make(fields)) for fields in zip(*every, strict=True)]


def team_bias(standings: Standings) -> TeamBias:
    (by_margin, error), sample = _errors(standings), standings.sample
    found = _by_team(
        sample, error, by_margin, sample.grouping("model").of_row, len(standings.models)
    )
    by_model = {
        model: own
        for model, own in zip(standings.models, found, strict=True)
        if any(e.n for e in own)
    }
    spec = "+.1%" if not by_margin else "+.1f" if np.nanmean(np.abs(error)) > 3 else "+.2f"
    return TeamBias(by_margin, spec, sample.teams.labels, by_model)


def consensus_bias(standings: Standings, teams_tried: int) -> list[tuple[Estimate, bool]]:
    """For each team, the bias of the models' mean, and whether it stands out among so many."""
    sample, (by_margin, error) = standings.sample, _errors(standings)
    known = ~np.isnan(error) & (~sample["hindsight"] | sample["hindsight"].all())
    mean = mean_by(run_numbers(sample["match"]), np.where(known, error, np.nan))
    once, one_group = sample.take(sample.match_starts), np.zeros(len(mean), dtype=int)
    (usual,), (strict,) = (
        _by_team(once, mean, by_margin, one_group, 1, alpha)
        for alpha in (ALPHA, ALPHA / max(teams_tried, 1))
    )
    return [
        (one, other.low > 0 or other.high < 0) for one, other in zip(usual, strict, strict=True)
    ]

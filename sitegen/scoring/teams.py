"""How far each model over- or under-rated each team."""

from dataclasses import dataclass

import numpy as np

from sitegen.arrays import ratio
from sitegen.names import natural_key
from sitegen.scoring.intervals import FEWEST_FOR_INTERVAL, student_t
from sitegen.scoring.losses import BRIER, SQUARED_ERROR
from sitegen.scoring.standings import Standings
from sitegen.scoring.summary import Estimate


@dataclass(frozen=True)
class TeamBias:
    """Above zero, the model expected more of the team than it got."""

    by_margin: bool
    teams: list[str]
    by_model: dict[str, list[Estimate]]  # for each of `teams`; without the models that have none

    def regulars(self, model: str) -> list[int]:
        """Teams with a match or two would fill both ends of any order by chance alone."""
        most = max(estimate.n for estimate in self.by_model[model])
        return [at for at, estimate in enumerate(self.by_model[model]) if estimate.n >= most / 2]

    def most_misjudged(self, model: str, sign: int) -> tuple[str, Estimate] | None:
        """The regular team that it most over-rated (1) or under-rated (-1)."""
        estimates = self.by_model[model]
        at = max(self.regulars(model), key=lambda at: estimates[at].value * sign)
        return (self.teams[at], estimates[at]) if estimates[at].value * sign > 0 else None


def team_bias(standings: Standings) -> TeamBias:
    sample, models = standings.sample, standings.sample.grouping("model")
    with_margins, with_chances = (
        sum(estimate.n > 0 for estimate in standings.summary.estimates(loss.score))
        for loss in (SQUARED_ERROR, BRIER)
    )
    by_margin = with_margins >= max(with_chances, 1)
    error = sample["error"] if by_margin else sample["p"] - sample["outcome"]
    home, away = sample.grouping("home"), sample.grouping("away")
    teams = sorted({*home.labels, *away.labels} - {None}, key=natural_key)
    number = {team: at for at, team in enumerate(teams)}
    team = np.concatenate(
        [
            np.array([number.get(name, -1) for name in side.labels])[side.of_row]
            for side in (home, away)
        ]
    )
    signed, size = np.concatenate([error, -error]), len(models.labels)
    known = ~np.isnan(signed) & (team >= 0)
    cell = (np.tile(models.of_row, 2) * len(teams) + team)[known]
    n, total, squares = (
        np.bincount(cell, signed[known] ** power, len(teams) * size).reshape(size, len(teams))
        for power in range(3)
    )
    mean, degrees = ratio(total, n), np.maximum(n - 1, 1)
    error_of_mean = np.sqrt(np.maximum(ratio(squares, n) - mean**2, 0) / degrees)
    half = np.where(n >= FEWEST_FOR_INTERVAL, student_t(degrees) * error_of_mean, np.inf)
    fields = mean, n.astype(int), np.zeros(n.shape), mean - half, mean + half
    by_model = {
        model: [*map(Estimate, *(field[at].tolist() for field in fields))]
        for at, model in enumerate(models.labels)
        if n[at].any()
    }
    return TeamBias(by_margin, teams, by_model)

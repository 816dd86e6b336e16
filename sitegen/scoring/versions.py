"""A model's versions against each other: on shared matches or, failing that, through its rivals."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array
from sitegen.scoring.analysis import OVERALL, Analysis
from sitegen.scoring.chances import chance_better
from sitegen.scoring.intervals import FEWEST_FOR_VERDICT
from sitegen.scoring.pairs import forms, gaps, losses
from sitegen.scoring.rivals import Field
from sitegen.scoring.sample import Sample
from sitegen.scoring.scores import score
from sitegen.scoring.standings import Standings
from sitegen.targets.measures import Loss

UNSTATED = "(not stated)"
MOST_VERSIONS = 50  # of one model; the latest are compared, since the cost grows with the square


class Relative(NamedTuple):
    """A version against the yardstick, on its own matches."""

    n: int
    gap: float  # how much worse its score is: 0.02 is 2%
    difference: float  # in mean loss
    variance: float  # of one match's difference
    apart: float  # the mean gap between the two forecasts


@dataclass(frozen=True)
class Versions:
    """A model's versions, which take the place of models in `sample`, the newest first."""

    analysis: Analysis
    model: str
    sample: Sample

    @cached_property
    def standings(self) -> Standings:
        return Standings.of(self.sample, self.analysis.rules._replace(live_models=()))

    @property
    def loss(self) -> Loss:
        return self.standings.ranking.loss

    @cached_property
    def relative(self) -> tuple[str | None, dict[str, Relative]]:
        """The benchmark (None for the other models), and each version's gap."""
        whole, benchmark = self.analysis.standings(OVERALL).sample, self.analysis.benchmark
        found = self._against(
            Field(whole, self.loss, ~whole["hindsight"] & ~whole.is_by(self.model))
        )
        if benchmark not in (None, self.model):
            own = self._against(Field(whole, self.loss, whole.is_by(str(benchmark))))
            if all(own[v].n >= min(found[v].n, FEWEST_FOR_VERDICT) for v in found):
                return benchmark, own
        return None, found

    def _against(self, field: Field) -> dict[str, Relative]:
        own, said = losses(self.sample, self.loss), forms(self.sample, self.loss)
        other = field.at(self.sample["match"])
        apart = gaps(said, other.said)

        def relative(rows: Array) -> Relative:
            if (n := int(rows.sum())) < 2 or not other.loss[rows].sum() > 0:
                return Relative(0, *[np.nan] * 4)
            gap = (own[rows].sum() / other.loss[rows].sum()) ** self.loss.root - 1
            difference = own[rows] - other.loss[rows]
            return Relative(n, gap, difference.mean(), difference.var(ddof=1), apart[rows].mean())

        known = ~np.isnan(own + other.loss)
        return {v: relative(known & self.sample.is_by(v)) for v in self.standings.models}

    def chance_through_rivals(self, version: str, rival: str) -> float | None:
        """The chance that `version` is better, if the yardstick did not change and is known."""
        if self.standings.pairs(self.loss).of(version, rival).n >= FEWEST_FOR_VERDICT:
            return None  # their shared matches are better evidence
        one, other = (self.relative[1][name] for name in (version, rival))
        if (n := min(one.n, other.n)) < FEWEST_FOR_VERDICT:
            return None
        variance = n * (one.variance / one.n + other.variance / other.n)
        figures = n, one.difference - other.difference, variance, max(one.apart, other.apart)
        return float(chance_better(*map(np.array, figures)))


def _of_every_version(analysis: Analysis) -> pd.DataFrame | None:
    """Each version's own forecasts of the matches that were played, if any version is named."""
    forecasts = analysis.dataset.forecasts
    if forecasts["version"].isna().all() or not analysis.samples:
        return None
    played = analysis.matches["outcome"].notna().to_numpy()[forecasts["match"]]
    return forecasts[forecasts["stands_for_version"] & played]


def latest_versions(analysis: Analysis) -> Sample:
    """The scores of each model's latest version that has any, with backtests as on the site."""
    if (forecasts := _of_every_version(analysis)) is None:
        return analysis.standings(OVERALL).sample if analysis.samples else analysis.sample
    latest = forecasts.groupby("model", observed=True)["version_number"].transform("max")
    own = forecasts[forecasts["version_number"] == latest].sort_values(["match", "model"])
    return Standings.of(Sample(score(analysis.matches, own, analysis.draw_rules))).sample


def versions_of(analysis: Analysis) -> dict[str, Versions]:
    """For each model that has more than one with a scored forecast."""
    if (forecasts := _of_every_version(analysis)) is None:
        return {}
    found = {}
    for model, own in forecasts.groupby("model", observed=True):
        newest = own.drop_duplicates("version").sort_values("version_number", ascending=False)
        if len(newest) > 1:
            names = newest["version"].astype(object).fillna(UNSTATED)[:MOST_VERSIONS]
            number = pd.Index(newest["version_number"][:MOST_VERSIONS]).get_indexer(
                own["version_number"]
            )
            own = own.assign(model=pd.Categorical.from_codes(number, pd.Index(names, dtype=object)))
            own = own[number >= 0].sort_values(["match", "model"])
            sample = Sample(score(analysis.matches, own, analysis.draw_rules))
            found[str(model)] = Versions(analysis, str(model), sample)
    return found

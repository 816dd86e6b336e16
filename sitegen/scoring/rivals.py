"""Each forecast beside what the other models made of the same match."""

from dataclasses import dataclass

import numpy as np

from sitegen.basics.arrays import Array, mean_by, ratio
from sitegen.scoring.pairs import forms, losses
from sitegen.scoring.sample import Grouping, Sample
from sitegen.scoring.standings import Standings
from sitegen.scoring.summary import Estimate, Estimates, each_estimate, naive_forecasts
from sitegen.targets.lookups import TARGET_OF
from sitegen.targets.measures import Loss

_FITTING_STEPS = 12


@dataclass(frozen=True)
class Yardstick:
    """What forecasts are held against, with an entry for each. It is NaN where there is nothing."""

    loss: Array
    said: tuple[Array, Array]  # as `pairs.forms` gives it


class Field:
    """The models of a sample that had no hindsight, or only `those` rows of it."""

    def __init__(self, sample: Sample, loss: Loss, those: Array | None = None) -> None:
        values = losses(sample, loss)
        counts = ~np.isnan(values) & (~sample["hindsight"] if those is None else those)
        self._first = int(sample["match"][0])
        self._match = sample["match"][counts] - self._first
        self._model = sample.grouping("model").of_row[counts]
        self._counts, values = counts, values[counts]
        # A match would look easier, and a model worse, where only its best rivals took part.
        effect = _model_effects(self._match, self._model, values)[self._model]
        said = np.vstack(forms(sample, loss))[:, counts]
        self._terms = np.stack([np.ones(len(values)), values - effect, effect, *said])

    def at(self, matches: Array) -> Yardstick:
        """Its mean forecast and loss, for one model that is not part of it."""
        return _yardstick(self._totals(matches), np.zeros(len(matches), dtype=int))

    def of_rivals(self, sample: Sample) -> Yardstick:
        """For each row of its own sample, the mean of the other models."""
        totals = self._totals(sample["match"])
        totals[:, self._counts] -= self._terms
        return _yardstick(totals, sample.grouping("model").of_row)

    def _totals(self, matches: Array) -> Array:
        # A match that comes before them all is sent to a spare place at the end.
        at = np.maximum(matches - self._first, -1)
        size = max(int(at.max(initial=0)), int(self._match.max(initial=0))) + 2
        return np.stack([np.bincount(self._match, term, size)[at] for term in self._terms]).astype(
            float
        )


def running_leads(
    standings: Standings, loss: Loss, periods: Grouping
) -> tuple[bool, dict[str, list[Estimate]]]:
    """Each model's total of loss saved by the end of each period.

    That is against its rivals if there are any, as the first value says; else the naive model.
    """
    sample, size = standings.sample, len(standings.models)
    own, others = losses(sample, loss), Field(sample, loss).of_rivals(sample).loss
    counted = ~np.isnan(own) & ~sample["hindsight"]
    if not (has_rivals := bool((counted & ~np.isnan(others)).any())):
        others = loss.of(loss.score.score(naive_forecasts(sample, TARGET_OF[loss], ["model"])))
    known = ~np.isnan(own + others)
    cell = (sample.grouping("model").of_row * len(periods.labels) + periods.of_row)[known]
    n, total = (
        np.bincount(cell, values, size * len(periods.labels)).reshape(size, -1).cumsum(axis=1)
        for values in (None, (others - own)[known])
    )
    leads, none = np.where(n > 0, total, np.nan), np.full(len(periods.labels), np.nan)
    return has_rivals, {
        model: each_estimate(Estimates(leads[at], n[at], naive=none, low=none, high=none))
        for at, model in enumerate(standings.models)
    }


def _yardstick(totals: Array, model: Array) -> Yardstick:
    means = ratio(totals[1:], totals[0])
    loss, effect, (first, second) = means[0], means[1], np.split(means[2:], 2)
    return Yardstick(loss + mean_by(model, effect)[model], (first, second))


def _model_effects(match: Array, model: Array, values: Array) -> Array:
    """How far each model's values run above their matches', allowing for who else took part.

    It fits value = match effect + model effect, by taking each mean out of the other in turn.
    """
    of_match, of_model = np.bincount(match).clip(1), np.bincount(model).clip(1)
    effects = np.zeros(len(of_model))
    for _ in range(_FITTING_STEPS):
        match_effects = np.bincount(match, values - effects[model]) / of_match
        effects = np.bincount(model, values - match_effects[match]) / of_model
    return effects

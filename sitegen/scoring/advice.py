"""Adjustments and blends for each model's latest version, and which of them are worth advising."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, group_numbers
from sitegen.basics.names import name_key
from sitegen.reading.market import MARKET
from sitegen.scoring.adjustments import Adjustable, adjustments, can_be_adjusted
from sitegen.scoring.analysis import OVERALL, Analysis, Scope
from sitegen.scoring.blends import blends
from sitegen.scoring.pairs import losses
from sitegen.scoring.versions import latest_versions
from sitegen.targets.chance import Chance
from sitegen.targets.number import Number

# The chance of advising a sound model, in the whole project and in its competitions. With a weak
# spot's (see spots.py), they leave room under the promised 5%.
ALPHA = {"all": 0.02, "competition": 0.005}
ALPHA_OF_BLENDS = 0.01
MOST_TO_BLEND_ALL = 8  # models; any more are each blended with the benchmark and the leaders
LEADERS = 3
_OF_A_SCOPE = ["scope", "level", "competition", "season"]
ADJUSTMENTS = [
    *(*_OF_A_SCOPE, "model", "target", "n", "slope", "slope_low", "slope_high"),
    *("offset", "offset_low", "offset_high", "gain", "advised"),
]
BLENDS = [
    *(*_OF_A_SCOPE, "model", "rival", "target", "n"),
    *("weight", "weight_low", "weight_high", "gain", "advised"),
]


class Advice:
    """Each table has the columns of its export, and more that the sentences need."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.sample = latest_versions(analysis)
        self.targets = [one for one in analysis.targets if isinstance(one, Chance | Number)]
        self._model = self.sample.grouping("model").of_row
        self._competition = self.sample.grouping("competition").of_row
        # Rounds stand in for dates where there are none.
        day, round_ = self.sample["date"].astype("datetime64[D]"), self.sample["round_number"]
        self._when, _ = group_numbers(day.astype(int), np.where(np.isnat(day), round_, 0))

    @cached_property
    def adjustments(self) -> pd.DataFrame:
        """A row for each model and target, in the whole project and in each competition."""
        return self._in_every_scope(self._adjustments, ADJUSTMENTS)

    @cached_property
    def blends(self) -> pd.DataFrame:
        """A row for each model, rival and target, in the whole project and in each competition."""
        return self._in_every_scope(self._blends, BLENDS)

    def _in_every_scope(
        self, fit: Callable[[Adjustable, str], pd.DataFrame | None], names: list[str]
    ) -> pd.DataFrame:
        if (whole := self._in_scopes(fit, "all")) is None:
            return pd.DataFrame(columns=names).astype({"advised": bool})
        if len(competitions := self.sample.grouping("competition").labels) == 1:
            each = whole.assign(scope="competition", competition=competitions[0])
        else:
            each = self._in_scopes(fit, "competition")  # type: ignore[assignment]
        return pd.concat([whole, each], ignore_index=True)

    def _in_scopes(
        self, fit: Callable[[Adjustable, str], pd.DataFrame | None], kind: str
    ) -> pd.DataFrame | None:
        """The fits for the scopes of one kind. A model's share the chance of false advice."""
        fits = [(target, fit(target, kind)) for target in self.targets]
        parts = [self._labelled(own, target, kind) for target, own in fits if own is not None]
        if not parts:
            return None
        found = pd.concat(parts, ignore_index=True)
        alpha = ALPHA_OF_BLENDS if "rival" in found else ALPHA[kind]
        tests = found.groupby("model")["p_value"].transform("count").clip(lower=1)
        found["is_beyond_luck"] = found["p_value"] < alpha / tests
        found["advised"] = found["is_beyond_luck"] & (found["gain"] > 0) & ~found["is_a_price"]
        return found.sort_values("order", kind="stable")

    def _labelled(self, fits: pd.DataFrame, target: Adjustable, kind: str) -> pd.DataFrame:
        row, sample, is_whole = fits.index.to_numpy(), self.sample, kind == "all"
        return fits.assign(
            scope=kind,
            level="",
            competition="" if is_whole else sample["competition"][row],
            season="",
            model=sample["model"][row],
            target=target.key,
            is_a_price=self.is_a_price(target)[self._model[row]],
            order=self._group(kind)[row],
        )

    def _group(self, kind: str) -> Array:
        """For each row, a number for its model within its scope of this kind."""
        scope = self._competition * (kind != "all")
        return np.asarray(scope * (self._model.max() + 1) + self._model)

    def is_a_price(self, target: Adjustable) -> Array:
        """Whether each model's figures are a bookmaker's, on which advice is a betting tip."""
        models = self.sample.grouping("model").labels
        is_market = np.array([name_key(model) == MARKET for model in models])
        if not target.priced_mark:
            return is_market
        is_priced = self.analysis.dataset.forecasts[target.priced_mark][self.sample.forecasts]
        priced = np.bincount(self._model, is_priced)
        return is_market | (priced > np.bincount(self._model, self.sample.scored_on(target)) / 2)

    def is_stated(self, target: Adjustable) -> Array:
        """Whether each row has a score on a figure that was not derived from another."""
        is_scored = self.sample.scored_on(target)
        return is_scored & ~self.sample[target.derived_mark] if target.derived_mark else is_scored

    def _adjustments(self, target: Adjustable, kind: str) -> pd.DataFrame | None:
        rows = np.flatnonzero(self.is_stated(target) & can_be_adjusted(self.sample, target))
        if not len(rows):
            return None
        return adjustments(self.sample, target, rows, self._group(kind), self._when)

    def _blends(self, target: Adjustable, kind: str) -> pd.DataFrame | None:
        sample, model = self.sample, self._model
        can_be_compared = ~np.isnan(losses(sample, target.losses[0])) & ~sample["hindsight"]
        usable = np.flatnonzero(self.is_stated(target) & can_be_compared)
        forecasts = pd.DataFrame({"match": sample["match"][usable], "row": usable})
        is_rival = np.isin(self._group(kind)[usable], [*self._rivals(usable, kind)])
        pairs = forecasts.merge(forecasts[is_rival], on="match", suffixes=("", "_of_rival"))
        rows, rivals = pairs["row"].to_numpy(), pairs["row_of_rival"].to_numpy()
        if not (are_two := ~self._overlaps[model[rows], model[rivals]]).any():
            return None
        rows, rivals = rows[are_two], rivals[are_two]
        group = self._group(kind)[rows] * len(self._overlaps) + model[rivals]
        return blends(sample, target, rows, rivals, group, self._when)

    def _rivals(self, usable: Array, kind: str) -> Iterator[int]:
        """The `_group` of each model that the others in its scope are blended with."""
        groups, first = np.unique(self._group(kind)[usable], return_index=True)
        entered: dict[Scope, dict[str, int]] = {}
        for group, row in zip(groups.tolist(), usable[first].tolist(), strict=True):
            competition = Scope("competition", competition=self.sample["competition"][row])
            scope = OVERALL if kind == "all" else competition
            entered.setdefault(scope, {})[self.sample["model"][row]] = group
        for scope, group_of in entered.items():
            chosen = set(group_of)
            if len(chosen) > MOST_TO_BLEND_ALL:
                order = [one for one in self.analysis.standings(scope).order if one in chosen]
                chosen &= {*order[:LEADERS], self.yardstick}
            yield from (group_of[model] for model in chosen)

    @cached_property
    def yardstick(self) -> str | None:
        """The benchmark or, if none is set, the market."""
        return self.analysis.benchmark or self.analysis.model_named(MARKET)

    def members(self, model: str) -> set[str | None]:
        """The models that this one is the average of."""
        return {*map(self.analysis.model_named, self.analysis.settings.model(model).average_of)}

    @cached_property
    def _overlaps(self) -> Array:
        """For each two models, whether they are the same, or one is averaged into the other."""
        models = self.sample.grouping("model").labels
        holds = np.array([[one in own for one in models] for own in map(self.members, models)])
        return np.asarray(holds | holds.T | np.eye(len(models), dtype=bool))

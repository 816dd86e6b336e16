"""Where each model gains and loses most against its rivals, allowing for how hard one looked."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
lazy from scipy.special import ndtri

from sitegen.basics.arrays import Array, or_zero, ratio, where
from sitegen.scoring.groups import TEAM, Division, rows_and_groups
from sitegen.scoring.pairs import forms, gaps, losses
from sitegen.scoring.rivals import Field
from sitegen.scoring.sample import Grouping
from sitegen.scoring.standings import Standings
from sitegen.scoring.summary import naive_forecasts
from sitegen.targets.lookups import TARGET_OF
from sitegen.targets.measures import Loss

FEWEST_MATCHES = 20
# The chance of naming any spot in a project that has none. It leaves room under the promised 5%.
ALPHA = 0.025


class Spot(NamedTuple):
    division: Division
    label: str
    n: int
    gap: float  # how much worse its score is there than the yardstick's: 0.02 is 2%
    gap_elsewhere: float

    @property
    def is_weak(self) -> bool:
        return self.gap > self.gap_elsewhere


@dataclass(frozen=True)
class Search:
    """What was found for one model."""

    loss: Loss
    has_rivals: bool  # if not, the yardstick is the naive model
    groups: int  # how many were large enough to test
    spots: list[Spot]  # at most a weak one and a strong one, the clearer first
    gaps: dict[Division, dict[str, float]]  # in every group


class _Tests(NamedTuple):
    """Each group against the rest of the matches. Each is shaped models × groups."""

    z: Array
    n: Array
    gap: Array
    gap_elsewhere: Array


class _Differences:
    """Each forecast's loss minus its yardstick's, on one loss."""

    def __init__(self, standings: Standings, loss: Loss) -> None:
        sample = standings.sample
        self.loss, self.model = loss, sample.grouping("model").of_row
        self.size, self.own = len(standings.models), losses(sample, loss)
        rivals = Field(sample, loss).of_rivals(sample)
        naive = naive_forecasts(sample, TARGET_OF[loss], ["model"])
        is_rivalled = ~np.isnan(self.own + rivals.loss)
        self.has_rivals = self._by_model(is_rivalled) >= 2 * FEWEST_MATCHES
        with_rivals = self.has_rivals[self.model]
        self.theirs = np.where(with_rivals, rivals.loss, loss.of(loss.score.score(naive)))
        self.known = ~np.isnan(self.own + self.theirs)
        mine = forms(sample, loss)
        first, second = np.where(with_rivals, rivals.said, forms(naive, loss))
        self.apart = np.where(self.known, gaps(mine, (first, second)), 0)
        # Two things make a gap wide with no fault of the model's: a match that is close, and a
        # bold forecast. Each is fitted out, or strong teams and big favourites would stand out.
        midway = (mine[0][0] + first[0]) / 2
        closeness = (midway * (1 - midway)) ** 2 if loss.outcome else np.zeros(len(midway))
        self.residuals = {
            True: self._beyond(self.apart),
            False: self._beyond(np.where(with_rivals, closeness, self.apart)),
        }

    def _by_model(self, values: Array) -> Array:
        return np.bincount(self.model, values, self.size)

    def _beyond(self, expected: Array) -> Array:
        """The differences, less each model's straight line on `expected`."""

        def centred(values: Array) -> Array:
            mean = ratio(
                self._by_model(np.where(self.known, values, 0)), self._by_model(self.known)
            )
            return np.where(self.known, values - mean[self.model], 0)

        x, y = centred(expected), centred(self.own - self.theirs)
        slope = or_zero(ratio(self._by_model(x * y), self._by_model(x * x)))
        return np.asarray(y - slope[self.model] * x)

    def terms(self, from_forecasts: bool, among: Array) -> tuple[Array, Array]:
        """What a test adds up, for each forecast that is `among` those counted; and by model."""
        residual = self.residuals[from_forecasts]
        terms = np.where(
            among, [among, residual, residual**2, self.apart, self.own, self.theirs], 0
        )
        return terms, np.array([*map(self._by_model, terms)])[..., None]

    def test(self, rows: Array, groups: Grouping, terms: Array, whole: Array) -> _Tests:
        size = len(groups.labels)
        terms = terms if len(rows) == len(self.own) else terms.take(rows, axis=1)
        cell = self.model[rows] * size + groups.of_row
        inside = np.array([np.bincount(cell, term, self.size * size) for term in terms])
        inside = inside.reshape(len(terms), self.size, size)
        per_gap = or_zero(ratio(whole[2], whole[3]))

        def figures(sums: Array) -> tuple[Array, Array, Array]:
            n, total, squares, apart, own, theirs = sums
            # Upsets are rare, so a small group's own spread is often too low to trust.
            variance = ratio(np.maximum(squares, apart * per_gap), n**2)
            return ratio(total, n), variance, ratio(own, theirs).clip(0) ** self.loss.root - 1

        (mean, variance, gap), (rest, rest_variance, rest_gap) = map(
            figures, (inside, whole - inside)
        )
        z = ratio(mean - rest, np.sqrt((variance + rest_variance).clip(0)).round(12))
        is_large = np.minimum(inside[0], whole[0] - inside[0]) >= FEWEST_MATCHES
        is_large &= np.array([label is not None for label in groups.labels])
        return _Tests(np.where(is_large, np.nan_to_num(z), np.nan), inside[0], gap, rest_gap)


def search(standings: Standings, divisions: Sequence[Division]) -> dict[str, Search]:
    """For each model, on the first of the rankings' losses that shows a spot, or that it has."""
    found: dict[str, Search] = {}
    groupings = {division: rows_and_groups(standings.sample, division) for division in divisions}
    # With two models, each one's tests mirror the other's.
    models = 1 if len(standings.models) == 2 else len(standings.models)
    for loss in (ranking.loss for ranking in standings.rankings):
        hunt = _Hunt(
            _Differences(standings, loss), groupings, ALPHA / models / len(standings.rankings)
        )
        for model, new in zip(standings.models, hunt.results(), strict=True):
            old = found.get(model)
            if standings.summary[model].of(loss.score).n and (
                not old or (new.spots and not old.spots)
            ):
                found[model] = new
    return found


class _Place(NamedTuple):
    division: Division
    group: int


class _Hunt:
    """Tests every group. `alpha` is shared between the divisions, and then their groups."""

    def __init__(
        self,
        differences: _Differences,
        groupings: Mapping[Division, tuple[Array, Grouping]],
        alpha: float,
    ) -> None:
        self._differences, self._groupings = differences, groupings
        self._whole = self._tests(differences.known)
        self._tested = np.array([np.isfinite(one.z).sum(axis=1) for one in self._whole.values()])
        shares = alpha / (self._tested > 0).sum(axis=0).clip(1) / self._tested.clip(1)
        self._bars = dict(zip(groupings, -ndtri(shares / 2), strict=True))

    def _tests(self, among: Array) -> dict[Division, _Tests]:
        terms = {kind: self._differences.terms(kind, among) for kind in (False, True)}
        return {
            division: self._differences.test(*grouping, *terms[division.from_forecasts])
            for division, grouping in self._groupings.items()
        }

    def _clearest(self, tests: Mapping[Division, _Tests], model: int, sign: int) -> _Place | None:
        """A `sign` of 1 asks for a weak spot, -1 for a strong one, and 0 for either."""
        found, has_rivals = {}, self._differences.has_rivals[model]
        for division, own in tests.items():
            z, whole = own.z[model], self._whole[division]
            stands_out = (np.abs(z) > self._bars[division][model]) & (z * sign >= 0)
            # The figures that a reader is shown must point the same way.
            stands_out &= z * (whole.gap[model] - whole.gap_elsewhere[model]) > 0
            if division is TEAM and not has_rivals:
                stands_out &= whole.gap[model] > 0  # any model beats the naive one on strong teams
                stands_out &= z > 0
            for group in where(stands_out):
                # Of two groups, each mirrors the other. The one to name is the less usual.
                gap = own.gap[model, group]
                found[_Place(division, group)] = (
                    round(abs(z[group]), 6),
                    abs(gap) if has_rivals else gap,
                )
        return max(found, key=found.__getitem__, default=None)

    def _spot(self, model: int, place: _Place) -> Spot:
        _, n, gap, elsewhere = (part[model, place.group] for part in self._whole[place.division])
        label = self._groupings[place.division][1].labels[place.group]
        return Spot(place.division, label, int(n), float(gap), float(elsewhere))

    def results(self) -> Iterator[Search]:
        differences = self._differences
        first = [self._clearest(self._whole, model, 0) for model in range(differences.size)]
        # A weak spot makes all the other matches look strong, so the second search leaves it out.
        remaining = differences.known.copy()
        for model, place in enumerate(first):
            if place:
                rows, groups = self._groupings[place.division]
                remaining[
                    rows[(groups.of_row == place.group) & (differences.model[rows] == model)]
                ] = False
        rest = self._tests(remaining) if any(first) else {}
        for model, place in enumerate(first):
            spots = [self._spot(model, place)] if place else []
            if spots and (other := self._clearest(rest, model, -1 if spots[0].is_weak else 1)):
                spots.append(self._spot(model, other))
            in_groups = {
                division: dict(
                    zip(groups.labels, self._whole[division].gap[model].tolist(), strict=True)
                )
                for division, (_, groups) in self._groupings.items()
            }
            has_rivals = bool(differences.has_rivals[model])
            tested = int(self._tested[:, model].sum())
            yield Search(differences.loss, has_rivals, tested, spots, in_groups)

"""Where each model does worse or better than its other matches would suggest.

It allows for how many groups were looked at, and for the model's overall bias and scale.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
lazy from scipy.special import ndtri

from sitegen.basics.arrays import Array, or_zero, ratio
from sitegen.scoring.adjustments import corrected
from sitegen.scoring.groups import TEAM, Division, rows_and_groups
from sitegen.scoring.intervals import Z
from sitegen.scoring.pairs import forms, gaps, losses
from sitegen.scoring.rivals import Field
from sitegen.scoring.sample import Grouping, Sample
from sitegen.scoring.standings import Standings
from sitegen.scoring.summary import Estimate, naive_forecasts
from sitegen.targets.chance import Chance
from sitegen.targets.lookups import TARGET_OF
from sitegen.targets.measures import Loss
from sitegen.targets.number import Number
from sitegen.targets.three_way import THREE_WAY
from sitegen.targets.winner import WINNER

FEWEST_MATCHES = 20
ALPHA = 0.02  # the chance of naming any spot in a project that has none
_NEARLY = 0.8  # of the bar, which is enough for a spot whose mirror image has passed it
WEAK, STRONG = 1, -1  # the sign of a spot's z


class Spot(NamedTuple):
    division: Division
    label: str
    excess: Estimate  # how much worse its score is there than expected: 0.02 is 2%
    gain: float  # the share of its whole loss that this excess is

    @property
    def is_weak(self) -> bool:
        return self.excess.value > 0


class _Tests(NamedTuple):
    """Each group against the rest of the matches. Each is shaped models × groups."""

    z: Array  # NaN where either is too small to test
    n: Array
    extra: Array  # in mean loss
    excess: Array  # the same, as a share of the score that was expected
    low: Array
    high: Array
    gain: Array
    behind: Array  # its mean loss there, less the yardstick's

    def estimate(self, model: int, group: int) -> Estimate:
        value, n, low, high = (
            one[model, group].item() for one in (self.excess, self.n, self.low, self.high)
        )
        return Estimate(value, int(n), np.nan, low, high)


@dataclass(frozen=True)
class Search:
    """What was found for one model."""

    loss: Loss
    has_rivals: bool  # if not, the yardstick is the naive model
    groups: int  # how many were large enough to test
    spots: list[Spot]  # at most a weak one, and then a strong one
    _tests: Mapping[Division, tuple[Sequence[object], _Tests]]
    _model: int

    def excesses(self, division: Division) -> dict[object, Estimate]:
        """The excess in each of a division's groups."""
        labels, tests = self._tests[division]
        return {label: tests.estimate(self._model, at) for at, label in enumerate(labels)}


def _corrected(sample: Sample, loss: Loss, judged_on: Array) -> Sample:
    """The sample as it would be without the bias and wrong scale that those rows show."""
    target = TARGET_OF[loss]
    if isinstance(target, Chance | Number):
        columns = {target.said: corrected(sample, target, judged_on)}
    elif target is THREE_WAY:
        home = sample["home_prob"] + or_zero(corrected(sample, WINNER, judged_on) - sample["p"])
        columns = {"home_prob": home.clip(0, 1 - sample["draw_prob"])}
    else:
        return sample
    sample = sample.saying(columns)
    return sample.saying({loss.score.column: loss.score.score(sample)})


class _Differences:
    """Each forecast's loss minus its yardstick's, on one loss."""

    def __init__(self, sample: Sample, loss: Loss) -> None:
        self.loss, self.model = loss, sample.grouping("model").of_row
        self.size, self.own = len(sample.grouping("model").labels), losses(sample, loss)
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
        _, _, all_squares, all_apart, all_own, _ = whole
        per_gap = or_zero(ratio(all_squares, all_apart))

        def mean_and_variance(sums: Array) -> tuple[Array, Array]:
            n, total, squares, apart, _, _ = sums
            # Upsets are rare, so a small group's own spread is often too low to trust.
            return ratio(total, n), ratio(np.maximum(squares, apart * per_gap), n**2)

        mean, variance = mean_and_variance(inside)
        rest, rest_variance = mean_and_variance(whole - inside)
        extra, error = mean - rest, np.sqrt((variance + rest_variance).clip(0)).round(12)
        n, _, _, _, own, theirs = inside
        expected = (ratio(own, n) - extra).clip(0)
        is_large = np.minimum(n, whole[0] - n) >= FEWEST_MATCHES
        is_large &= np.array([label is not None for label in groups.labels]) & (expected > 0)

        def share(more: Array) -> Array:
            return np.asarray((1 + ratio(more, expected)).clip(0) ** self.loss.root - 1)

        return _Tests(
            z=np.where(is_large, np.nan_to_num(ratio(extra, error)), np.nan),
            n=n,
            extra=extra,
            excess=share(extra),
            low=share(extra - Z * error),
            high=share(extra + Z * error),
            gain=ratio(extra * n, all_own),
            behind=ratio(own - theirs, n),
        )


def search(standings: Standings, divisions: Sequence[Division]) -> dict[str, Search]:
    """For each model, on the first of the rankings' losses that shows a spot, or that it has."""
    found: dict[str, Search] = {}
    groupings = {division: rows_and_groups(standings.sample, division) for division in divisions}
    # With two models, each one's tests mirror the other's.
    models = 1 if len(standings.models) == 2 else len(standings.models)
    sample, alpha = standings.sample, ALPHA / models / len(standings.rankings)
    for loss in (ranking.loss for ranking in standings.rankings):
        # A weak group would bend the correction towards itself and so hide, so it has no say.
        elsewhere = _Hunt(_Differences(sample, loss), groupings, alpha).outside_weak_places()
        hunt = _Hunt(_Differences(_corrected(sample, loss, elsewhere), loss), groupings, alpha)
        for model, new in zip(standings.models, hunt.results(), strict=True):
            old = found.get(model)
            if standings.summary[model].of(loss.score).n and (
                not old or (new.spots and not old.spots)
            ):
                found[model] = new
    return found


class _Place(NamedTuple):
    model: int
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

    def _outside(self, places: Iterable[_Place]) -> Array:
        """Whether each row lies outside all those places."""
        is_outside = np.ones(len(self._differences.model), dtype=bool)
        for model, division, group in places:
            rows, groups = self._groupings[division]
            is_there = (groups.of_row == group) & (self._differences.model[rows] == model)
            is_outside[rows[is_there]] = False
        return is_outside

    def outside_weak_places(self) -> Array:
        return self._outside(self._clearest(WEAK).values())

    def _z(self, place: _Place, tests: Mapping[Division, _Tests] | None = None) -> float:
        return float((tests or self._whole)[place.division].z[place.model, place.group])

    def _size(self, place: _Place) -> tuple[float, bool, float]:
        """Of two places that mirror each other, the larger is the weak one that trails by more."""
        tests, cell = self._whole[place.division], (place.model, place.group)
        return round(abs(tests.extra[cell]), 9), tests.extra[cell] > 0, tests.behind[cell]

    def _clearest(self, sign: int) -> dict[int, _Place]:
        """Each model's clearest weak or strong place, if any stands out."""
        places: list[_Place] = []
        for division, tests in self._whole.items():
            stands_out = tests.z * sign > self._bars[division][:, None]
            if division is TEAM:  # any model beats the naive one on strong teams
                trails = (tests.behind > 0) & (sign == WEAK)
                stands_out &= self._differences.has_rivals[:, None] | trails
            places += (_Place(m, division, g) for m, g in np.argwhere(stands_out).tolist())
        return {place.model: place for place in sorted(places, key=lambda one: abs(self._z(one)))}

    def _weakest_beside(self, place: _Place) -> _Place:
        z = self._whole[place.division].z[place.model]
        return place._replace(group=int(np.nanargmax(z)))

    def _surviving(self, places: Mapping[int, _Place], without: Sequence[_Place]) -> set[int]:
        """The models whose place still stands out once those other places are left out."""
        among = self._differences.known & self._outside(without)
        tests = self._tests(among) if places and without else self._whole
        return {
            model
            for model, place in places.items()
            if self._z(place, tests) * np.sign(self._z(place)) > self._bars[place.division][model]
        }

    def _places(self) -> list[_Place]:
        """The places that stand out in their own right.

        A weak spot makes all the other matches look strong, and a strong one makes them look weak.
        So each must survive without the other. If neither does, the weak one is named.
        """
        weak, strong = self._clearest(WEAK), self._clearest(STRONG)
        suspects = [*weak.values(), *map(self._weakest_beside, strong.values())]
        strong = {model: strong[model] for model in self._surviving(strong, suspects)}
        still_weak = self._surviving(weak, [*strong.values()])
        sources = map(self._source, [*(weak[model] for model in still_weak), *strong.values()])
        one_of_each = {
            (place.model, self._z(place) < 0): place for place in sorted(sources, key=self._size)
        }
        return [one_of_each[key] for key in sorted(one_of_each)]

    def _source(self, place: _Place) -> _Place:
        """The place itself or, if it only mirrors a larger spot of a rival's, that spot."""
        z = self._whole[place.division].z
        is_clear = np.abs(z) > _NEARLY * self._bars[place.division][:, None]
        is_mirrored = z[place.model] * np.sign(z) < -Z
        cells = np.argwhere(is_clear & is_mirrored).tolist()
        return max([place, *(_Place(m, place.division, g) for m, g in cells)], key=self._size)

    def results(self) -> list[Search]:
        differences = self._differences
        tests = {one: (self._groupings[one][1].labels, own) for one, own in self._whole.items()}
        spots: list[list[Spot]] = [[] for _ in range(differences.size)]
        for model, division, group in self._places():
            labels, own = tests[division]
            excess, gain = own.estimate(model, group), own.gain[model, group]
            spots[model].append(Spot(division, labels[group], excess, gain))
        has_rivals, tested = differences.has_rivals.tolist(), self._tested.sum(axis=0).tolist()
        return [
            Search(differences.loss, has_rivals[at], tested[at], own, tests, at)
            for at, own in enumerate(spots)
        ]

"""What to change: a model's few findings, in order of what each would gain."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from sitegen.basics.wording import counted, joined
from sitegen.figures import adjustments, blends, spots
from sitegen.figures.adjustments import Line, loss_name, subject, target_of
from sitegen.figures.data import Table
from sitegen.figures.versions import latest_step
from sitegen.figures.view import Labels, View
from sitegen.scoring.adjustments import can_be_adjusted
from sitegen.scoring.advice import Advice
from sitegen.scoring.analysis import OVERALL
from sitegen.scoring.groups import COMPETITION
from sitegen.scoring.versions import Versions, versions_of

MOST_CHANGES = 3
FEWEST_TO_CLEAR = 200  # matches; with fewer, a slope of 0.7 would pass unseen


class Change(NamedTuple):
    kind: str  # adjustment, blend, weak spot or version
    finding: str
    evidence: str
    gain: float  # the share of the model's loss that it would save
    paste: str = ""


@dataclass(frozen=True)
class WhatToChange:
    changes: list[Change]
    instead: str  # what is said where there are none
    remarks: list[str]
    tables: list[Table]


class Adviser:
    """Advises each model of a project. What the models share is worked out once."""

    def __init__(self, labels: Labels) -> None:
        self.labels, self._analysis = labels, labels.analysis

    @cached_property
    def advice(self) -> Advice:
        return Advice(self._analysis)

    @cached_property
    def spots(self) -> spots.Spots:
        return spots.Spots(View(self.labels, OVERALL))

    @cached_property
    def versions(self) -> dict[str, Versions]:
        return versions_of(self._analysis)

    @cached_property
    def _lines(self) -> dict[str, list[Line]]:
        """Each model's adjustments: those for the whole project, and any other that is advised."""
        lines = self.advice.adjustments
        return _by_model(lines[(lines["scope"] == "all") | lines["advised"]])

    @cached_property
    def _mixes(self) -> dict[str, list[Line]]:
        return _by_model(self.advice.blends[self.advice.blends["scope"] == "all"])

    def of(self, model: str) -> WhatToChange:
        lines, mixes = self._lines[model], self._mixes[model]
        whole = [line for line in lines if line.scope == "all"]
        if whole and all(line.is_a_price for line in whole):
            return WhatToChange([], "These are a bookmaker's prices, and get no advice.", [], [])
        changes = [
            *self._adjustments(lines),
            *self._blend(mixes),
            *self._weak_spot(model, {line.competition for line in lines}),
            *self._setback(model),
        ]
        changes = sorted(changes, key=lambda change: -change.gain)[:MOST_CHANGES]
        lines = lines if len(self._analysis.scopes("competition")) > 1 else whole
        tables = adjustments.table(self.labels, lines), blends.table(self.labels, mixes)
        remarks = [*filter(None, self._remarks(model, mixes, changes))]
        instead = "" if changes else self._why_none(model, whole)
        return WhatToChange(changes, instead, remarks, [*filter(None, tables)])

    def _adjustments(self, lines: list[Line]) -> Iterator[Change]:
        """For each target, the whole project's line; or its competitions', if those gain more."""
        for target in dict.fromkeys(line.target for line in lines):
            own = [line for line in lines if line.target == target]
            whole, *parts = (self._adjustment(line, own[0].n) for line in own)
            gain_of_whole = whole.gain if own[0].advised else 0
            if sum(part.gain for part in parts) > gain_of_whole + 1e-12:
                yield from parts
            elif gain_of_whole:
                yield whole

    def _adjustment(self, line: Line, all_matches: int) -> Change:
        finding = adjustments.in_words(line, self.labels.sides) if line.advised else ""
        if line.competition:
            finding = f"In {line.competition}, {finding[0].lower()}{finding[1:]}"
        return Change(
            "adjustment",
            finding,
            _saved(line, f"its {loss_name(target_of(line))}{' there' * bool(line.competition)}"),
            line.gain * line.n / all_matches,
            adjustments.formula(line, self._draws(line.model)),
        )

    def _draws(self, model: str) -> str:
        """How the model's chance of a draw counts towards p, if it gives one."""
        sample = self.advice.sample
        if not (sample["draw_prob"][sample.is_by(model)] > 0).any():
            return ""
        return "exclude" if self._analysis.settings.draws == "exclude" else "half"

    def _blend(self, mixes: list[Line]) -> Iterator[Change]:
        """The best blend that the project does not have already."""
        averaged = [*map(self.advice.members, self._analysis.settings.models)]
        for line in sorted((one for one in mixes if one.advised), key=lambda one: -one.gain):
            if {line.model, line.rival} not in averaged:
                whose = f"the {loss_name(target_of(line))} of the better of the two"
                evidence = f"{_saved(line, whose)} To score the blend, add this to sitegen.toml."
                finding = blends.in_words(self.labels, line)
                yield Change("blend", finding, evidence, line.gain, blends.settings(line))
                return

    def _weak_spot(self, model: str, adjusted: set[str]) -> Iterator[Change]:
        """Its weak spot, unless that is a competition which an adjustment would mend."""
        if not (found := self.spots.found.get(model)):
            return
        for spot in found.spots:
            if spot.is_weak and not (spot.division is COMPETITION and spot.label in adjusted):
                evidence = (
                    f"Doing as well there as in its other matches would save {spot.gain:.1%} of "
                    f"its {found.loss.unit}. That is an estimate from the same matches"
                    f"{', by all its versions' * (model in self.versions)}."
                )
                finding = spots.in_words(self.labels.names[model], found, spot)
                yield Change("weak spot", finding, evidence, spot.gain)

    def _setback(self, model: str) -> Iterator[Change]:
        if versions := self.versions.get(model):
            step, old = latest_step(self.labels, versions), versions.standings.models[1]
            if step.setback > 0:
                unit = versions.loss.unit
                evidence = f"Going back to {old} would save {step.setback:.1%} of its {unit}."
                yield Change("version", step.finding, evidence, step.setback)

    def _why_none(self, model: str, whole: list[Line]) -> str:
        n = int(self.advice.sample.is_by(model).sum())
        if n < FEWEST_TO_CLEAR:
            return f"With only {counted(n, 'match')}, there are too few to tell what to change."
        if not whole:
            return "It states no chance or number that could be adjusted."
        if any(line.is_beyond_luck for line in whole):
            return (
                "Nothing needs changing. Its forecasts are off by more than luck, but a correction "
                "from earlier matches would not have helped on later ones."
            )
        return f"Nothing needs changing: over {counted(n, 'match')}, no fault stands out from luck."

    def _remarks(self, model: str, mixes: list[Line], changes: list[Change]) -> Iterator[str]:
        """What else a modeller would ask, and which forecasts the advice leaves out."""
        advice, sample = self.advice, self.advice.sample
        if line := next((one for one in mixes if one.rival == advice.yardstick), None):
            yield blends.against_yardstick(self.labels, line)
        if versions := self.versions.get(model):
            if all(change.kind != "version" for change in changes):
                yield latest_step(self.labels, versions).finding
            yield f"Adjustments and blends are for version {versions.standings.models[0]} alone."
        is_own, derived = sample.is_by(model), []
        for target in advice.targets:
            stated = advice.is_stated(target) & is_own
            if (sample.scored_on(target) & is_own & ~stated).any():
                derived.append(subject(target))
            if certain := np.count_nonzero(stated & ~can_be_adjusted(sample, target)):
                yield (
                    f"No formula can move a chance of 0% or 100%, so the adjustment leaves out "
                    f"{certain:,} of its {subject(target)}. Keep them between 1% and 99%."
                )
        if derived:
            yield f"Its derived {joined(derived)} get no advice."


def _by_model(lines: pd.DataFrame) -> dict[str, list[Line]]:
    """Each model's rows, as plain lists: pandas would take longer than the rest of its page."""
    found = defaultdict(list)
    for line in lines.itertuples():
        found[str(line.model)].append(line)
    return found


def _saved(line: Line, what: str) -> str:
    return (
        f"Fitted to earlier matches only, that would have saved {line.gain:.1%} of {what}, over "
        f"{counted(line.n_later, 'later match')}."
    )

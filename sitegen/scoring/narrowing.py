"""The matches that a person asks for, alike on the command line, in prose and in Python."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array
from sitegen.basics.names import loose_key, name_key
from sitegen.basics.problems import UserError
from sitegen.basics.wording import choose, did_you_mean, listed, quoted, spoken
from sitegen.reading.cells import season_key
from sitegen.scoring.analysis import OVERALL, Analysis, Scope
from sitegen.scoring.contests import models_with_enough_live
from sitegen.scoring.groups import Division, divided, rows_and_groups
from sitegen.scoring.sample import Sample
from sitegen.scoring.standings import Standings, standings_of_each
from sitegen.settings.columns import GROUP, header_key
from sitegen.settings.config import Naming

INTERNAL = (
    *("match", "season_number", "round_number", "draw_credit", "three_way", "side"),
    *("tips_a_score", "on_usual_line"),
)
OPTIONS = ("level", "competition", "season", "since", "until", "models")
# The options that name something in a table of bets or outlooks, and when two names are the same.
NAMED: dict[str, Callable[[str], str]] = {
    "level": name_key,
    "competition": loose_key,
    "season": season_key,
    "model": name_key,
}


@dataclass(frozen=True)
class Narrowed:
    scope: Scope  # that holds it
    sample: Sample
    words: str  # what it is narrowed to, if anything


class _Test(NamedTuple):
    rows: Array  # that pass it
    words: str = ""


class Narrowing:
    """Finds matches and groups by name. Only a `private` one knows the unpublished columns."""

    def __init__(self, analysis: Analysis, private: bool = False) -> None:
        self._analysis = analysis
        hidden = (*INTERNAL, *(() if private else analysis.unpublished))
        columns = [
            Division.of_column(name, name, name in ("season", "date") or column.dtype.kind in "iuf")
            for name, column in analysis.scores.items()
            if isinstance(name, str) and name not in hidden and not name.startswith((GROUP, "by:"))
        ]
        own = [one for one in analysis.divisions if one.column.startswith(GROUP)]
        unpublished = [one for one in columns if one.name in analysis.unpublished]
        # Where two have one name, the author's own column is the one that is meant.
        self.divisions = {
            one.name: one for one in (*columns, *analysis.divisions, *unpublished, *own)
        }
        self._by_key = {header_key(name): one for name, one in self.divisions.items()}
        self._by_key |= {header_key(one.name): one for one in own}

    def division(self, name: object) -> Division:
        if found := self._by_key.get(header_key(str(name))):
            is_a_group = found.column.startswith(GROUP)
            return found if is_a_group else self.divisions.get(str(name), found)
        usual = [one.name for one in self._analysis.divisions]
        raise UserError(
            f"{quoted(str(name))} is not a known column to divide by."
            + (did_you_mean(str(name), self.divisions) or f" Choose from {listed(usual)}.")
            + " To publish a column of your own, add it to `groups` in sitegen.toml."
        )

    def standings(self, narrowed: Narrowed) -> Standings:
        if narrowed.sample is self._analysis.samples.get(narrowed.scope):
            return self._analysis.standings(narrowed.scope)
        return Standings.of(narrowed.sample, self._analysis.rules)

    def to(
        self,
        level: Any = None,
        competition: Any = None,
        season: Any = None,
        since: Any = None,
        until: Any = None,
        models: Any = None,
        **groups: Any,
    ) -> Narrowed:
        """The matches asked for. Each of `groups` is a division's group, as in weather="wet"."""
        analysis = self._analysis
        options = (*OPTIONS, "model", "by", "target", *(one.name for one in analysis.divisions))
        for name in groups:
            if header_key(name) not in self._by_key:
                choose(name, options, "option")
        first, last = day_meant(since, "since"), day_meant(until, "until")
        if first and last and first > last:
            raise UserError(f"since ({first}) is after until ({last}).")
        if not analysis.samples:
            return Narrowed(OVERALL, analysis.sample, "")
        names = (None if name is None else str(name) for name in (level, competition, season))
        scope, scope_words, tests = self._scope(analysis.find(*names))
        sample = analysis.samples[scope]
        tests += [self._group(sample, self.division(name), one) for name, one in groups.items()]
        tests += _between(sample, first, last)
        if models is not None:
            tests.append(self._by_models(sample, [models] if isinstance(models, str) else models))
        narrower = sample.take(np.all([test.rows for test in tests], axis=0)) if tests else sample
        words = filter(None, (scope_words, *(test.words for test in tests)))
        return Narrowed(scope, narrower, ", ".join(words))

    def _scope(self, scopes: Sequence[Scope]) -> tuple[Scope, str, list[_Test]]:
        """The one scope that holds them all, what to call them, and a test if it holds more."""
        if len(scopes) == 1:
            return scopes[0], "" if scopes[0] == OVERALL else scopes[0].title, []
        seasons = [*map(self._analysis.season_number, scopes)]
        rows = np.isin(self._analysis.sample["season_number"], seasons)
        return OVERALL, f"season {scopes[0].season}", [_Test(rows)]

    def _by_models(self, sample: Sample, names: Iterable[object]) -> _Test:
        return _Test(np.any([sample.is_by(self.model(name, sample)) for name in names], axis=0))

    def divisions_named(self, by: str | Sequence[str] | None) -> list[Division]:
        """The divisions that `by` names, less the model, which every row of figures has anyway."""
        found = dict.fromkeys(map(self.division, [by] if isinstance(by, str) else by or ()))
        return [one for one in found if one.column != "model"]

    def groups(
        self, divisions: Sequence[Division], whole: Sample
    ) -> Iterator[tuple[Sequence[Hashable], Standings]]:
        """Each group's labels, with its standings."""
        sample, by = divided(whole, divisions)
        rules, samples = self._analysis.rules, dict(sample.split(by))
        # As on the site, a scope sets backtests aside for itself, and a group as the whole does.
        if not all(one.column in Scope._fields for one in divisions):
            rules = rules._replace(live_models=models_with_enough_live(whole))
        return zip(samples, standings_of_each([*samples.values()], rules), strict=True)

    def _group(self, sample: Sample, division: Division, wanted: object) -> _Test:
        whole = rows_and_groups(self._analysis.sample, division)[1].labels
        known = {_group_key(label): label for label in whole if label is not None}
        if (label := known.get(_group_key(wanted))) is None:
            names = [*map(str, known.values())]
            raise UserError(
                f"No scored match has the {division.title} {quoted(str(wanted))}."
                + (did_you_mean(str(wanted), names) or f" There are: {listed(names, 12)}.")
            )
        rows, groups = rows_and_groups(sample, division)
        is_it = np.array([one == label for one in groups.labels], dtype=bool)[groups.of_row]
        return _Test(np.bincount(rows, is_it, len(sample)) > 0, f"{division.title} {label}")

    def model(self, name: object, sample: Sample) -> str:
        """The model that a key or a display name means."""
        models: Sequence[str] = sample.grouping("model").labels
        known = {name_key(self._analysis.settings.model(m).name or m): m for m in models}
        if (found := (known | {name_key(m): m for m in models}).get(name_key(str(name)))) is None:
            raise UserError(
                f"No model {quoted(str(name))} is scored there.{did_you_mean(str(name), models)}"
            )
        return found


def spellings(column: pd.Series[Any], wanted: object, naming: Naming, noun: str) -> list[str]:
    """How a table's column spells a name. A model may have no row yet, and so no name there."""
    option, name = str(column.name), str(wanted)
    key, known = NAMED.get(option, header_key), [*column.astype("category").cat.categories]
    if option == "model":
        name = {name_key(naming.model(m).name or m): m for m in known}.get(name_key(name), name)
    elif option == "competition":
        name = naming.unaliased(name)
    found, hint = [one for one in known if key(one) == key(name)], did_you_mean(name, known)
    if not found and (hint or option != "model"):
        raise UserError(f"No {noun} has the {option} {quoted(name)}.{hint}")
    return found


def _between(sample: Sample, first: date | None, last: date | None) -> list[_Test]:
    dates, tests = sample["date"], []
    if (first or last) and np.isnat(dates).all():
        raise UserError("These matches have no dates, so since and until cannot narrow them.")
    if first:
        tests.append(_Test(dates >= np.datetime64(first), f"since {spoken(first.toordinal())}"))
    if last:
        tests.append(_Test(dates <= np.datetime64(last), f"until {spoken(last.toordinal())}"))
    return tests


def _group_key(label: object) -> str:
    return name_key(re.sub("[–−]", "-", str(label)))


def day_meant(value: object, option: str) -> date | None:
    """A year or a month stands for its first day or, for `until`, its last."""
    if value is None:
        return None
    if isinstance(value, date):
        return date(value.year, value.month, value.day)
    try:
        if not re.fullmatch(r"[12]\d{3}(-\d\d){0,2}", text := str(value).strip()):
            raise ValueError
        period = pd.Period(text)
    except ValueError:
        raise UserError(
            f'{option} is {quoted(str(value))}. Write it as "2025-03-17", "2025-03" or "2025".'
        ) from None
    return (period.end_time if option == "until" else period.start_time).date()

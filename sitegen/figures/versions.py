"""Whether retraining helped: each of a model's versions against the one before."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sitegen.basics.wording import DASH, chance, counted
from sitegen.figures.boards import MATCHES, gap_in_words
from sitegen.figures.data import Cell, Row, Table, column, count, notes_of
from sitegen.figures.head_to_head import Rivalry, rivalry
from sitegen.figures.sureness import (
    PROVED,
    TOO_CLOSE,
    TOO_EARLY,
    better_or_worse,
    how_likely,
    proof,
    with_chance,
)
from sitegen.figures.view import Labels, View
from sitegen.matching.calendar import as_days
from sitegen.scoring.analysis import OVERALL
from sitegen.scoring.intervals import FEWEST_FOR_VERDICT
from sitegen.scoring.pairs import Pair, shared_matches
from sitegen.scoring.versions import Versions

_MOST_STEPS = 3
_OTHERS = "the other models"


@dataclass(frozen=True)
class Step:
    finding: str
    detail: str
    rivalry: Rivalry | None
    setback: float  # the share of its loss that going back would save, if it is probably worse


@dataclass(frozen=True)
class Retraining:
    steps: list[Step]  # the latest first
    table: Table


def retraining(labels: Labels, versions: Versions) -> Retraining:
    view, pairs = _view(labels, versions), list(pairwise(versions.standings.models))
    steps = [_step(view, versions, *pair) for pair in pairs[:_MOST_STEPS]]
    return Retraining(steps, _table(view, versions, dict(pairs)))


def latest_step(labels: Labels, versions: Versions) -> Step:
    return _step(_view(labels, versions), versions, *versions.standings.models[:2])


def _view(labels: Labels, versions: Versions) -> View:
    standings = versions.standings
    slots = dict.fromkeys(standings.models, labels.slots[versions.model])
    return View(labels.of_others(slots), OVERALL, standings)


def _yardstick(view: View, versions: Versions) -> str:
    benchmark, _ = versions.relative
    return view.analysis.settings.model(benchmark).name or benchmark if benchmark else _OTHERS


def _step(view: View, versions: Versions, new: str, old: str) -> Step:
    """What their shared matches say comes first, as it does in the table and the export."""
    loss, findings, details = versions.loss, [], []
    pair, setback = view.standings.pairs(loss).of(new, old), 0.0
    if pair.n:
        findings.append(_on_shared_matches(new, old, pair))
        details += [
            f"On the {counted(pair.n, 'match')} that both forecast, its {loss.error} is "
            f"{gap_in_words(pair.relative_gap(loss))}.",
            *_advantages(view, versions, new, old),
        ]
        if better_or_worse(pair).endswith("worse"):
            setback = pair.difference / pair.loss
    if (indirect := versions.chance_through_rivals(new, old)) is not None:
        yardstick = _yardstick(view, versions)
        one, other = (versions.relative[1][version] for version in (new, old))
        finding = f"{_which_is_better(new, old, indirect)}."
        findings.append(f"Judged through {yardstick}, v{finding[1:]}" if pair.n else finding)
        details.append(
            f"They can be compared on {'too few matches' if pair.n else 'no match'}, so each is "
            f"measured against {yardstick} on its own matches. "
            f"The {loss.error} of {new} is {gap_in_words(one.gap)} over {counted(one.n, 'match')}, "
            f"and that of {old} is {gap_in_words(other.gap)} over {other.n:,}. This holds only if "
            f"{yardstick} did not change too."
        )
        if indirect < 0.5 and how_likely(indirect):
            setback = 1 - ((1 + other.gap) / (1 + one.gap)) ** (1 / loss.root)
    if not findings:
        findings.append(f"Whether version {new} is better than {old} cannot be known.")
        details.append(
            f"They have no {loss.subject} for the same match, and no other model forecast enough "
            "of both versions' matches. "
            f"A backtest of {new} over the matches of {old} would tell."
        )
    contest = rivalry(view, new, old, loss) if pair.n > 1 and indirect is None else None
    return Step(" ".join(findings), " ".join(details), contest, setback)


def _on_shared_matches(new: str, old: str, pair: Pair) -> str:
    if pair.n < FEWEST_FOR_VERDICT:
        return (
            f"On only {counted(pair.n, 'shared match')}, it is {TOO_EARLY} whether version {new} "
            f"is better than {old} {with_chance(pair.chance_better)}."
        )
    mark = f", and that is {PROVED}" if proof(pair) else ""
    return f"{_which_is_better(new, old, pair.chance_better)}{mark}."


def _which_is_better(new: str, old: str, better: float) -> str:
    if likely := how_likely(sure := max(better, 1 - better)):
        way = "better" if better > 0.5 else "worse"
        return f"Version {new} is {likely} {way} than {old} {with_chance(sure)}"
    return f"Version {new} against {old} is {TOO_CLOSE} ({chance(better)} chance that it is better)"


def _advantages(view: View, versions: Versions, new: str, old: str) -> list[str]:
    """Whatever gave either version an easier job on the matches that they share."""
    both, found = shared_matches(view.sample, new, old, versions.loss), []
    for version, own in zip((new, old), both, strict=True):
        for mark, meaning in (
            ("backtest", "a backtest, made afterwards, which can flatter it"),
            ("hindsight", "made with hindsight"),
        ):
            if n := int(own[mark].sum()):
                which = "those forecasts" if n == len(own) else f"{n:,} of those forecasts"
                found.append(f"For {version}, {which} are {meaning}.")
    later = as_days(both[0]["predicted_at"]) - as_days(both[1]["predicted_at"])
    later = later[~np.isnan(later) & ~both[0]["backtest"] & ~both[1]["backtest"]]
    if len(later) > len(both[0]) / 2 and (days := round(float(np.median(later)))):
        found.append(
            f"{new if days > 0 else old} typically forecast {counted(abs(days), 'day')} later, "
            "with more to go on."
        )
    return found


def _table(view: View, versions: Versions, before: dict[str, str]) -> Table:
    yardstick = _yardstick(view, versions)
    loss, standings, relative = versions.loss, view.standings, versions.relative[1]
    # On their own matches they can be in the other order, so that is shown only for want of better.
    shared = (standings.pairs(loss).of(*pair).n for pair in before.items())
    has_yardstick = min(shared) < FEWEST_FOR_VERDICT and any(one.n for one in relative.values())
    rows = []
    for at, version in enumerate(standings.models):
        dates = view.labels.dates(view.sample["match"][view.sample.is_by(version)])
        backtests = standings.marks[version].backtest
        direct = Cell(DASH)
        if version in before and (pair := standings.pairs(loss).of(version, before[version])).n:
            notes = better_or_worse(pair), *proof(pair), counted(pair.n, "shared match")
            direct = Cell(gap_in_words(gap := pair.relative_gap(loss)), notes, value=gap)
        elif version in before:
            direct = Cell(DASH, ("nothing to compare",))
        one = relative[version]
        better = version in before and versions.chance_through_rivals(version, before[version])
        through = f"{chance(better)} to be better than {before[version]}" if better else ""
        indirect = Cell(
            gap_in_words(one.gap), notes_of(counted(one.n, "match"), through), value=one.gap
        )
        cells = [
            Cell(version, notes_of(dates), value=at),
            count(view.summary[version].n)._replace(
                notes=(f"{backtests:,} backtested",) if backtests else ()
            ),
            direct,
            *[indirect if one.n else Cell(DASH)] * has_yardstick,
        ]
        rows.append(Row(cells))
    columns = [
        column("Version", words=True),
        MATCHES,
        column("Against the one before", f"Its {loss.error}, on the matches that both forecast."),
        *[column(f"Against {yardstick}", f"Its {loss.error}, on its own matches.")] * has_yardstick,
    ]
    return Table("By version", columns, rows)

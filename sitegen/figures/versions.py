"""Whether retraining helped: each of a model's versions against the one before."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sitegen.basics.wording import DASH, chance, counted
from sitegen.figures.boards import MATCHES, gap_in_words
from sitegen.figures.data import Cell, Row, Table, column, count, notes_of
from sitegen.figures.head_to_head import Rivalry, rivalry, verdict_in_words
from sitegen.figures.view import Labels, View
from sitegen.matching.calendar import as_days
from sitegen.scoring.analysis import OVERALL
from sitegen.scoring.chances import PROBABLE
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
        if verdict_in_words(pair).endswith("worse"):
            setback = pair.difference / pair.loss
    if (indirect := versions.chance_through_rivals(new, old)) is not None:
        yardstick = _yardstick(view, versions)
        one, other = (versions.relative[1][version] for version in (new, old))
        finding = _short_of_proof(new, old, indirect)
        findings.append(f"Judged through {yardstick}, v{finding[1:]}" if pair.n else finding)
        details.append(
            f"They share {'too few matches' if pair.n else 'no match'}, so each is measured "
            f"against {yardstick} on its own matches. "
            f"The {loss.error} of {new} is {gap_in_words(one.gap)} over {counted(one.n, 'match')}, "
            f"and that of {old} is {gap_in_words(other.gap)} over {other.n:,}. This holds only if "
            f"{yardstick} did not change too."
        )
        if 1 - indirect >= PROBABLE:
            setback = 1 - ((1 + other.gap) / (1 + one.gap)) ** (1 / loss.root)
    if not findings:
        findings.append(f"Whether version {new} is better than {old} cannot be known.")
        details.append(
            "They share no match, and no other model forecast enough of both versions' matches. "
            f"A backtest of {new} over the matches of {old} would tell."
        )
    contest = rivalry(view, new, old, loss) if pair.n > 1 and indirect is None else None
    return Step(" ".join(findings), " ".join(details), contest, setback)


def _on_shared_matches(new: str, old: str, pair: Pair) -> str:
    if pair.verdict != "undecided":
        return f"Version {new} is {pair.verdict} than {old}, by more than luck can explain."
    if pair.n < FEWEST_FOR_VERDICT:
        return (
            f"On only {counted(pair.n, 'shared match')}, version {new} against {old} is too "
            f"close to call ({chance(pair.chance_better)} to be better)."
        )
    return _short_of_proof(new, old, pair.chance_better)


def _short_of_proof(new: str, old: str, better: float) -> str:
    if (sure := max(better, 1 - better)) >= PROBABLE:
        way = "better" if better > 0.5 else "worse"
        return f"Version {new} is probably {way} than {old} ({chance(sure)})."
    return f"Version {new} against {old} is too close to call ({chance(better)} to be better)."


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
            notes = verdict_in_words(pair), counted(pair.n, "shared match")
            direct = Cell(gap_in_words(gap := pair.relative_gap(loss)), notes, value=gap)
        elif version in before:
            direct = Cell(DASH, ("no shared match",))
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

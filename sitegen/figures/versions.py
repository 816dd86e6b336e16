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
from sitegen.scoring.pairs import shared_matches
from sitegen.scoring.versions import Versions

_MOST_STEPS = 3


@dataclass(frozen=True)
class Step:
    finding: str
    detail: str
    rivalry: Rivalry | None


@dataclass(frozen=True)
class Retraining:
    steps: list[Step]  # the latest first
    table: Table


def retraining(labels: Labels, versions: Versions) -> Retraining:
    standings = versions.standings
    view = View(labels.of_versions(versions.model, standings.models), OVERALL, standings)
    benchmark, _ = versions.relative
    yardstick = labels.names[benchmark] if benchmark else "the other models"
    pairs = list(pairwise(standings.models))
    steps = [_step(view, versions, *pair, yardstick) for pair in pairs[:_MOST_STEPS]]
    return Retraining(steps, _table(view, versions, dict(pairs), yardstick))


def _step(view: View, versions: Versions, new: str, old: str, yardstick: str) -> Step:
    loss = versions.loss
    pair = view.standings.pairs(loss).of(new, old)
    indirect = versions.chance_through_rivals(new, old)
    contest = rivalry(view, new, old, loss) if pair.n > 1 else None
    if pair.n < FEWEST_FOR_VERDICT and indirect is not None:
        one, other = (versions.relative[1][version] for version in (new, old))
        shared = f"only {counted(pair.n, 'match')}" if pair.n else "no match"
        detail = (
            f"They share {shared}, so each is measured against {yardstick} on its own matches. "
            f"The {loss.error} of {new} is {gap_in_words(one.gap)} over {counted(one.n, 'match')}, "
            f"and that of {old} is {gap_in_words(other.gap)} over {other.n:,}. This holds only if "
            f"{yardstick} did not change too."
        )
        return Step(_short_of_proof(new, old, indirect, True), detail, None)
    if not pair.n:
        return Step(
            f"Whether version {new} is better than {old} cannot be known.",
            "They share no match, and no other model forecast enough of both versions' matches. "
            f"A backtest of {new} over the matches of {old} would tell.",
            None,
        )
    finding = (
        f"Version {new} is {pair.verdict} than {old}, by more than luck can explain."
        if pair.verdict != "undecided"
        else _short_of_proof(new, old, pair.chance_better, pair.n >= FEWEST_FOR_VERDICT)
    )
    detail = (
        f"On the {counted(pair.n, 'match')} that both forecast, its {loss.error} is "
        f"{gap_in_words(pair.relative_gap(loss))}."
    )
    return Step(finding, " ".join([detail, *_advantages(view, versions, new, old)]), contest)


def _short_of_proof(new: str, old: str, better: float, has_enough: bool) -> str:
    if has_enough and (sure := max(better, 1 - better)) >= PROBABLE:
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


def _table(view: View, versions: Versions, before: dict[str, str], yardstick: str) -> Table:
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
        indirect = Cell(gap_in_words(one.gap), (counted(one.n, "match"),), value=one.gap)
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

"""The leaderboard: in brief, with one figure to a cell, and in full."""

import math
from typing import NamedTuple

import numpy as np

from sitegen.basics.wording import DASH, chance, ordinal
from sitegen.figures.boards import (
    MATCHES,
    MODEL,
    NAIVE,
    derived_mark,
    main_metrics,
    metric_cell,
    model_head,
    naive_cell,
)
from sitegen.figures.data import (
    BLANK,
    Cell,
    Part,
    Row,
    Standing,
    Table,
    column,
    count,
    metric_column,
    notes_of,
    table_of_parts,
)
from sitegen.figures.sureness import better_or_worse, proof
from sitegen.figures.view import View
from sitegen.scoring.ranking import Ranking
from sitegen.targets.lookups import TARGET_OF
from sitegen.targets.measures import Metric
from sitegen.targets.pick import ACCURACY

MOST_COLUMNS = 6


class Leaderboard(NamedTuple):
    brief: Table
    full: Table  # with intervals, every main metric, and the gap to the leader


def leaderboard(view: View) -> Leaderboard:
    standings, (first, *metrics) = view.standings, main_metrics(view) or [ACCURACY]
    chosen = [] if standings.rules.target else view.analysis.settings.leaderboard
    is_contested = len(standings.ranking.order) > 1
    names, leading = _names(view), [_figures(view, first)]
    if is_contested and (not chosen or "chance_best" in chosen):
        leading.append(_chances(view))
    leading.append(_matches(view))
    further = {metric: _figures(view, metric) for metric in metrics}
    in_brief = metrics if chosen else _most_telling(first, metrics, MOST_COLUMNS - 1 - len(leading))
    brief = [names, *map(_bare, (*leading, *(further[metric] for metric in in_brief)))]
    rankings = standings.rankings[:1] if chosen else standings.rankings
    gaps = {one.loss: _gaps(view, one) for one in rankings if len(one.order) > 1}
    behind = [gaps.pop(standings.ranking.loss)] if is_contested else []
    full = [names, *leading, *behind, *further.values(), *gaps.values()]
    return Leaderboard(
        _table(view, "Leaderboard", brief), _table(view, "The leaderboard in full", full)
    )


def _most_telling(first: Metric, metrics: list[Metric], room: int) -> list[Metric]:
    """Those that there is room for, in their order. Each target has one before any has two."""
    targets = [TARGET_OF[metric] for metric in (first, *metrics)]
    repeats = {metric: TARGET_OF[metric] in targets[:at] for at, metric in enumerate(metrics, 1)}
    kept = sorted(metrics, key=repeats.__getitem__)[:room]
    return [metric for metric in metrics if metric in kept]


def _bare(part: Part) -> Part:
    return part._replace(cells=[cell._replace(notes=()) for cell in part.cells])


def _table(view: View, label: str, parts: list[Part]) -> Table:
    table, ranking = table_of_parts(f"{label}: {view.scope.title}", parts), view.standings.ranking
    rows = [
        Row(row.cells, "apart" if model in ranking.unranked else "")
        for model, row in zip(view.standings.main_order, table.rows, strict=True)
    ]
    look = "ranked" if len(ranking.order) > 1 else ""
    return table._replace(rows=rows, look=look, has_filter=not view.on_paper)


def _names(view: View) -> Part:
    ranking, order = view.standings.ranking, view.standings.main_order
    names = [model_head(view, model) for model in order]
    if len(ranking.order) > 1:
        names = [
            name._replace(value=at, place=ranking.place.get(order[at], ""))
            for at, name in enumerate(names)
        ]
    return Part(MODEL, names, NAIVE)


def _figures(view: View, metric: Metric) -> Part:
    """A metric's column. Where the models' matches differ, each has its own naive figure."""
    standings, best = view.standings, _best(view, metric)
    differ = not standings.on_same_matches(metric, standings.models)
    cells = [
        metric_cell(metric, view.summary[m], m in best, derived_mark(view, metric, m), differ)
        for m in standings.main_order
    ]
    naive = naive_cell(metric, float(np.fmax.reduce(view.summary.arrays[metric].naive)))
    return Part(metric_column(metric), cells, BLANK if differ and metric.naive else naive)


def _best(view: View, metric: Metric) -> set[str]:
    """The ranked models with the best figure; none, unless theirs are for the same matches."""
    if not view.standings.on_same_matches(metric, view.standings.ranking.order):
        return set()
    values = {model: view.summary[model].of(metric).value for model in view.standings.ranking.order}
    badness = {
        model: metric.badness(value) for model, value in values.items() if math.isfinite(value)
    }
    least = min(badness.values(), default=0)
    best = {model for model, value in badness.items() if value - least < 1e-12}
    return best if len(best) < len(badness) else set()


def _chances(view: View) -> Part:
    ranking, chances = view.standings.ranking, view.standings.chances(view.standings.ranking)
    cells = [
        Cell(chance(chances[m]), value=chances[m]) if m in chances else Cell(DASH)
        for m in view.standings.main_order
    ]
    about = f"Its chance of being the best ranked model on {ranking.loss.subject}, luck aside."
    return Part(column("Chance best", about), cells)


def _matches(view: View) -> Part:
    every, cells = view.standings.matches, []
    # The first format of record could not hold the other targets, so it vouches for none of them.
    is_vouched_for = not (view.standings.rules.target and view.analysis.dataset.has_old_record)
    any_recorded = is_vouched_for and view.sample["recorded"].any()
    for model in view.standings.main_order:
        n, recorded = view.summary[model].n, view.standings.marks[model].recorded
        notes = notes_of(
            f"{n * 100 // every}% of all" if n < every else "",
            f"{recorded:,} on record" if any_recorded else "",
        )
        cells.append(Cell(f"{n:,}", notes))
    return Part(MATCHES, cells, count(every))


def _gaps(view: View, ranking: Ranking) -> Part:
    is_main = ranking is view.standings.ranking
    label = "Behind leader" if is_main else f"Rank on {ranking.loss.subject}"
    about = (
        f"How much higher its {ranking.loss.error} is than the leader's, on the matches "
        "that both forecast."
    )
    return Part(
        column(label, about),
        [_gap_cell(view, ranking, m, not is_main) for m in view.standings.main_order],
    )


def _gap_cell(view: View, ranking: Ranking, model: str, with_place: bool) -> Cell:
    """A model's gap to the leader. With its place in another ranking, it sorts by that place."""
    if model not in ranking.place:
        return Cell(DASH)
    leader, place = ranking.order[0], ranking.place[model]
    if model == leader:
        return Cell(ordinal(place), value=place) if with_place else Cell("leader", value=-np.inf)
    if not (pair := view.standings.pairs(ranking.loss).of(model, leader)).n:
        return Cell(ordinal(place) if with_place else DASH, ("nothing to compare",), value=place)
    behind = pair.relative_gap(ranking.loss)
    gap = f"{behind:.1%}" if behind >= 0 else f"{-behind:.1%} ahead"
    gap = "over 1,000%" if behind >= 10 else gap
    notes = ", ".join((better_or_worse(pair), *proof(pair)))
    if with_place:
        return Cell(ordinal(place), (f"{gap}{' behind' * (behind >= 0)}", notes), value=place)
    return Cell(gap, (notes,), value=behind)


class OtherTarget(NamedTuple):
    """The standings on a target that the main leaderboard leaves out."""

    name: Cell  # which leads to the target's own page
    finding: str
    leaderboard: Table
    in_full: Table


def other_targets(view: View) -> list[OtherTarget]:
    found = []
    for target in view.standings.other_targets:
        if target not in view.standings.main_targets:
            own, name = view.on(target), Cell(target.title, link=Standing(target.key))
            found.append(OtherTarget(name, own.findings.headline.text, *leaderboard(own)))
    return found

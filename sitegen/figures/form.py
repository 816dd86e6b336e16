"""The home page's news: recent form, and what the latest round changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan

from sitegen.basics.arrays import Array
from sitegen.basics.wording import DASH, counted, joined, ordinal
from sitegen.figures.boards import MODEL, model_head
from sitegen.figures.data import Cell, Part, Table, column, table_of_parts
from sitegen.figures.findings import Findings
from sitegen.figures.view import View
from sitegen.scoring.form import Form, form
from sitegen.scoring.sample import Grouping
from sitegen.scoring.summary import Estimate
from sitegen.targets.measures import Metric

_MOST_ROWS = 5


@dataclass(frozen=True)
class News:
    news: str
    recent: str
    table: Table


def news(view: View) -> News | None:
    if not (found := form(view.standings)):
        return None
    standings, metric = view.standings, view.standings.ranking.loss.headline
    lately = {
        name: _within(view, rows)
        for name, rows in {
            f"Latest {found.span}": found.latest,
            "Recent form": found.recent,
        }.items()
        if rows is not None
    }
    active = [m for m in standings.order if any(own[m].n for own in lately.values())]
    listed = active[:_MOST_ROWS]
    parts = [Part(MODEL, [_head(view, found, model) for model in listed])]
    explanation = f"{metric.label} on these matches, against the naive model of all time."
    for name, own in lately.items():
        # A round of one match has no skill to show.
        if not all(isnan(own[model].value) for model in listed):
            parts.append(Part(column(name, explanation), [_figure(metric, own[m]) for m in listed]))
    all_time = [_figure(metric, view.summary[model].of(metric)) for model in listed]
    parts.append(Part(column("All time", metric.explanation), all_time))
    about = f"Figures are {metric.in_sentence}: {metric.direction}."
    if found.recent is not None:
        dates = view.labels.dates(view.sample["match"][found.recent])
        about += f" Recent form covers {dates or 'the last rounds'}."
    if len(active) > _MOST_ROWS:
        about += (
            f" These are the top {_MOST_ROWS} of the {len(active)} models that are still "
            "forecasting."
        )
    return News(_what_changed(view, found), about, table_of_parts("Recent form", parts))


def _within(view: View, rows: Array) -> dict[str, Estimate]:
    """Each model's deciding figure on some of the rows."""
    metric = view.standings.ranking.loss.headline
    summary = view.standings.summary_by(Grouping(rows.astype(int), [False, True]), metrics=[metric])
    return {model: summary[True, model].of(metric) for model in view.standings.order}


def _figure(metric: Metric, estimate: Estimate) -> Cell:
    matches = (counted(estimate.n, "match"),)
    return Cell(metric.show(estimate.value), matches) if estimate.n else Cell(DASH)


def _head(view: View, found: Form, model: str) -> Cell:
    """A model's name, and which way the latest round moved it."""
    place, old = view.standings.ranking.place.get(model), found.old_place.get(model)
    cell = model_head(view, model)
    if not (place and old) or place == old:
        return cell
    moved = f"{'▲ up' if place < old else '▼ down'} from {ordinal(old)}"
    return cell._replace(notes=(*cell.notes, moved))


def _new_leader(view: View, now: Sequence[str], before: Sequence[str], found: Form) -> str:
    """The news of a round that changed who comes first."""
    leader = joined([view.names[model] for model in now])
    if not before:
        verb = "leads" if len(now) == 1 else "lead"
        return f"The latest {found.span} gave the first ranking, which {leader} {verb}."
    if len(now) > 1:
        return f"The latest {found.span} left {leader} level."
    if now[0] not in found.old_place:
        return f"{leader} is ranked for the first time, and comes in first."
    former = [model for model in before if model != now[0]]
    if overtaken := [view.names[m] for m in former if m in view.standings.ranking.place]:
        return f"The latest {found.span} put {leader} ahead of {joined(overtaken)}."
    return (
        f"{leader} comes first, now that {joined([view.names[m] for m in former])} is not ranked."
    )


def _what_changed(view: View, found: Form) -> str:
    ranking, old_place = view.standings.ranking, found.old_place
    now, before = ([m for m in place if place[m] == 1] for place in (ranking.place, old_place))
    if set(now) != set(before):
        return _new_leader(view, now, before, found)
    leader, is_contested = joined([view.names[model] for model in now]), len(ranking.order) > 1
    was, verdict = Findings(found.before, view.names).headline, view.findings.headline
    if (was.strength, was.model) != (verdict.strength, verdict.model):
        return f"The latest {found.span} changed the verdict. Before it: {was.text}"
    if newcomers := [view.names[model] for model in ranking.order if model not in old_place]:
        return f"{leader} kept the lead, and {joined(newcomers)} joined the ranking."
    if moves := sum(old_place.get(model, place) != place for model, place in ranking.place.items()):
        return (
            f"{leader} kept the lead in the latest {found.span}, and {counted(moves, 'model')} "
            "changed places."
        )
    unchanged = "the order and the verdict" if is_contested else "the verdict"
    return f"The latest {found.span} left {unchanged} as before."

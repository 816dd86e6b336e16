"""The home page's news: recent form, and what the latest round changed."""

from dataclasses import dataclass
from math import isnan

from sitegen.basics.wording import DASH, counted, joined, ordinal
from sitegen.figures.boards import MODEL, model_head
from sitegen.figures.data import Cell, Row, Table, column
from sitegen.figures.findings import Findings
from sitegen.figures.view import View
from sitegen.scoring.form import Form, form
from sitegen.scoring.sample import Grouping
from sitegen.scoring.summary import Estimate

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
    windows = {"Latest round": found.latest, "Recent form": found.recent}
    summaries = {
        name: standings.summary_by(Grouping(rows.astype(int), [False, True]), metrics=[metric])
        for name, rows in windows.items()
        if rows is not None
    }

    def figure(estimate: Estimate) -> Cell:
        matches = (counted(estimate.n, "match"),)
        return Cell(metric.show(estimate.value), matches) if estimate.n else Cell(DASH)

    def head(model: str) -> Cell:
        place, old = standings.ranking.place.get(model), found.old_place.get(model)
        cell = model_head(view, model)
        if not (place and old) or place == old:
            return cell
        moved = f"{'▲ up' if place < old else '▼ down'} from {ordinal(old)}"
        return cell._replace(notes=(*cell.notes, moved))

    lately = {
        name: {model: summary[True, model].of(metric) for model in standings.order}
        for name, summary in summaries.items()
    }
    active = [m for m in standings.order if any(own[m].n for own in lately.values())]
    listed = active[:_MOST_ROWS]
    # A round of one match has no skill to show.
    lately = {k: own for k, own in lately.items() if not all(isnan(own[m].value) for m in listed)}
    columns_of_figures = *lately.values(), {m: view.summary[m].of(metric) for m in listed}
    rows = [Row([head(m), *(figure(own[m]) for own in columns_of_figures)]) for m in listed]
    explanation = f"{metric.label} on these matches, against the naive model of all time."
    lately_heads = (column(name, explanation) for name in lately)
    columns = [MODEL, *lately_heads, column("All time", metric.explanation)]
    about = f"Figures are {metric.in_sentence}: {metric.direction}."
    if found.recent is not None:
        dates = view.labels.dates(view.sample["match"][found.recent])
        about += f" Recent form covers {dates or 'the last rounds'}."
    if len(active) > _MOST_ROWS:
        about += (
            f" These are the top {_MOST_ROWS} of the {len(active)} models that are still "
            "forecasting."
        )
    return News(_what_changed(view, found), about, Table("Recent form", columns, rows))


def _what_changed(view: View, found: Form) -> str:
    ranking, old_place = view.standings.ranking, found.old_place
    now, before = ([m for m in place if place[m] == 1] for place in (ranking.place, old_place))
    leader, is_contested = joined([view.names[model] for model in now]), len(ranking.order) > 1
    if before and set(now) != set(before):
        if len(now) > 1:
            return f"The latest round left {leader} level."
        if now[0] not in old_place:
            return f"{leader} is ranked for the first time, and comes in first."
        if overtaken := [view.names[m] for m in before if m != now[0] and m in ranking.place]:
            return f"The latest round put {leader} ahead of {joined(overtaken)}."
        return (
            f"{leader} comes first, now that "
            f"{joined([view.names[m] for m in before if m not in now])} is not ranked."
        )
    if not before:
        return (
            f"The latest round gave the first ranking, which {leader} "
            f"{'leads' if len(now) == 1 else 'lead'}."
        )
    was, verdict = Findings(found.before, view.names).headline, view.findings.headline
    if (was.strength, was.model) != (verdict.strength, verdict.model):
        return f"The latest round changed the verdict. Before it: {was.text}"
    if newcomers := [view.names[model] for model in ranking.order if model not in old_place]:
        return f"{leader} kept the lead, and {joined(newcomers)} joined the ranking."
    if moves := sum(old_place.get(model, place) != place for model, place in ranking.place.items()):
        return (
            f"{leader} kept the lead in the latest round, and {counted(moves, 'model')} "
            "changed places."
        )
    return f"The latest round left {'the order and ' if is_contested else ''}the verdict as before."

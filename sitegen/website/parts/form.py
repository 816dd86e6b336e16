"""The home page's news: recent form, and what the latest round changed."""

from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from sitegen.problems import counted
from sitegen.reporting.findings import Findings, in_sentence, ordinal
from sitegen.scoring.metrics import shown
from sitegen.scoring.periods import is_recent
from sitegen.scoring.standings import Standings
from sitegen.website.html import cell, column, row, small, table
from sitegen.website.parts.boards import MODEL, model_head
from sitegen.website.site import View

_MOST_ROWS = 8


@dataclass(frozen=True)
class Form:
    news: str
    recent: str
    table: Markup


def form(view: View, latest_rounds: list[int]) -> Form | None:
    standings, scores = view.standings, view.standings.scores
    new = np.isin(view.analysis.round_number[scores.match], latest_rounds)
    if new.all() or not standings.ranking.order:
        return None
    before = Standings(scores.take(~new))
    metric, ranking = standings.ranking.loss.headline, standings.ranking
    earlier = next((r for r in before.rankings if r.loss is ranking.loss), None)
    old_place = {before.models[m]: place for m, place in (earlier.place if earlier else {}).items()}
    old_value = dict(zip(before.models, before.summary[metric.key].tolist(), strict=True))
    recent = is_recent(view.analysis, standings)
    windows = [("Latest round", new)] + (
        [("Recent form", recent)] if not recent.all() and (recent != new).any() else []
    )
    summaries = [standings.by_group(rows.astype(int), 2) for _, rows in windows]
    finer = metric.spec.replace(".3", ".4").replace(".1%", ".2%").removeprefix("+")

    def figure(value: float, n: int) -> str:
        return cell(metric.show(value) + small(counted(n, "match"))) if n else cell("–")

    def change(model: int) -> str:
        code, place = view.codes[model], ranking.place.get(model)
        moved = ""
        if place and code in old_place and old_place[code] != place:
            moved = (
                f"{'▲ up' if place < old_place[code] else '▼ down'} from {ordinal(old_place[code])}"
            )
        return cell(
            shown(view.summary[metric.key][model] - old_value.get(code, np.nan), "+" + finer)
            + small(moved)
        )

    active = [m for m in standings.order if any(part[metric.count][1, m] for part in summaries)]
    rows = [
        row(
            [
                model_head(view, model),
                *(
                    figure(part[metric.key][1, model], part[metric.count][1, model])
                    for part in summaries
                ),
                figure(view.summary[metric.key][model], view.summary[metric.count][model]),
                change(model),
            ]
        )
        for model in active[:_MOST_ROWS]
    ]
    explanation = f"{metric.label} on these matches, against the naive model of all time."
    columns = [
        MODEL,
        *(column(name, explanation) for name, _ in windows),
        column("All time", metric.explanation),
        column("Change", f"What the latest round added to the all-time {in_sentence(metric)}."),
    ]
    dates = view.site.dates(scores.match[recent])
    covers = f" Recent form covers {dates or 'the last rounds'}." if len(windows) > 1 else ""
    if len(active) > _MOST_ROWS:
        covers += (
            f" These are the top {_MOST_ROWS} of the {len(active)} models that are still "
            "forecasting."
        )
    return Form(
        _news(view, before, old_place),
        f"Figures are {in_sentence(metric)}: {metric.direction}.{covers}",
        table("Recent form", columns, rows),
    )


def _news(view: View, before: Standings, old_place: dict[int, int]) -> str:
    ranking = view.standings.ranking
    leader = ranking.order[0]
    if len(ranking.order) > 1 and old_place and old_place.get(view.codes[leader]) != 1:
        old = view.analysis.model_names[min(old_place, key=old_place.__getitem__)]
        return f"The latest round put {view.names[leader]} ahead of {old}."
    was = Findings(before, view.analysis.model_names)
    if was.is_decided != view.findings.is_decided:
        return f"The latest round changed the verdict. Before it: {was.headline}"
    moves = sum(old_place.get(view.codes[m], place) != place for m, place in ranking.place.items())
    if moves:
        return (
            f"{view.names[leader]} kept the lead in the latest round, and "
            f"{counted(moves, 'model')} changed places."
        )
    return (
        f"The latest round left {'the order and ' if len(ranking.order) > 1 else ''}the verdict "
        "as before."
    )

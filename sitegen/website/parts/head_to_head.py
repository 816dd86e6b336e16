"""Models in pairs: verdict tables, the grid, running differences and disagreements."""

from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from sitegen.problems import counted
from sitegen.scoring.metrics import BRIER, MISSES, UNBOUNDED, Loss, shown, shown_interval
from sitegen.scoring.pairs import Duel, duel, shared_rows
from sitegen.website.html import (
    Figure,
    Key,
    cell,
    column,
    count,
    head,
    lists,
    percent,
    row,
    small,
    table,
    text,
    words,
)
from sitegen.website.parts.boards import model_head
from sitegen.website.site import View

_VERDICTS = {"better": "Better", "worse": "Worse", "undecided": "Too close to call"}
_SIGNS = {"better": "▲", "worse": "▼", "undecided": ""}
_UNITS = {
    "brier": ("Brier score", "+.4f"),
    "squared_error": ("squared margin error", "+.2f"),
    "misses": ("share of wrong picks", "+.1%"),
}
_CURVE_POINTS = 40
_DISAGREEMENTS = 5
_MOST_NAMED_COLUMNS = 6


def verdicts(view: View, model: int, loss: Loss) -> Markup:
    """One model against each rival that it shares matches with."""
    pairs, (unit, spec) = view.standings.pairs(loss), _UNITS[loss.key]
    rows = []
    for rival in view.standings.order:
        if n := pairs.n[model, rival]:
            low, high, verdict = (
                pairs.low[model, rival],
                pairs.high[model, rival],
                pairs.verdict(model, rival),
            )
            bounds = shown_interval(low, high, spec)
            difference = cell(shown(pairs.difference[model, rival], spec) + small(bounds))
            rows.append(
                row(
                    [
                        model_head(view, rival),
                        cell(_VERDICTS[verdict], f"words {verdict}"),
                        difference,
                        count(n),
                    ]
                )
            )
    name = text(view.names[model])
    columns = [
        column("Against", words=True),
        column("Verdict", words=True),
        column(
            "Difference",
            f"The mean {unit} of {view.names[model]} minus the rival's, with bounds that hold "
            "however often they are read. Below zero is better.",
        ),
        column("Shared matches"),
    ]
    return (
        Markup(f"<h3>{name} on {loss.subject}</h3>") + found
        if (found := table(f"Verdicts on {loss.subject}", columns, rows))
        else Markup()
    )


def leader_verdicts(view: View) -> list[Markup]:
    found = (verdicts(view, r.order[0], r.loss) for r in view.standings.rankings if r.order)
    return [*filter(None, found)]


def grid(view: View, loss: Loss) -> Markup:
    """Each row's score against each column's, as a percentage, on the matches that they share."""
    pairs = view.standings.pairs(loss)
    ranking = next(r for r in view.standings.rankings if r.loss is loss)
    order = [m for m in (*ranking.order, *ranking.apart) if pairs.n[m].any()]
    numbered = len(order) > _MOST_NAMED_COLUMNS
    with np.errstate(divide="ignore", invalid="ignore"):
        gap = ((pairs.loss / pairs.loss.T) ** loss.root - 1).tolist()
    shared = pairs.n.tolist()

    def entry(model: int, rival: int) -> str:
        if not shared[model][rival]:
            return cell("" if model == rival else "–")
        verdict, percentage = pairs.verdict(model, rival), 100 * gap[model][rival]
        figure = shown(percentage, "+.1f" if abs(percentage) < 10 or not numbered else "+.0f")
        look = verdict if verdict != "undecided" else "ahead" if percentage < 0 else ""
        return cell(
            figure + "%" * (not numbered) + _SIGNS[verdict] + small(f"{shared[model][rival]:,}"),
            look,
        )

    rows = [
        row(
            [
                head(
                    (f'<span class="place">{at + 1}</span>' if numbered else "")
                    + view.labels[model],
                    at,
                ),
                *(entry(model, rival) for rival in order),
            ]
        )
        for at, model in enumerate(order)
    ]
    columns = [
        column(str(at + 1) if numbered else text(view.names[m]), f"Against {view.names[m]}")
        for at, m in enumerate(order)
    ]
    return table(
        f"All pairs on {loss.subject}",
        [column("Model", words=True), *columns],
        rows,
        kind="pairs dense" if numbered else "pairs",
    )


@dataclass(frozen=True)
class Rivalry:
    name: str
    verdict: str
    figure: Figure | None
    disagreements: Markup


def rivalries(view: View) -> list[Rivalry]:
    """The leader against each rival, on the first of the rankings that both take part in."""
    standings, found = view.standings, []
    for leader in standings.ranking.order[:1]:
        for rival in standings.order:
            losses = (
                r.loss for r in standings.rankings if standings.pairs(r.loss).n[leader, rival]
            )
            if loss := next(losses, None):
                pairs, scores = standings.pairs(loss), standings.scores
                rows = shared_rows(
                    scores, standings.model, leader, rival, getattr(scores, loss.field)
                )
                contest = duel(scores, rows, view.analysis.day, loss, pairs.alpha)
                word = pairs.verdict(leader, rival)
                verdict = (
                    _VERDICTS[word] if word == "undecided" else f"{view.names[leader]} is {word}"
                )
                figure = (
                    _running(view, leader, rival, contest, loss, verdict)
                    if len(contest.total) > 1
                    else None
                )
                found.append(
                    Rivalry(
                        view.names[rival],
                        verdict,
                        figure,
                        _disagreements(view, leader, rival, contest, loss),
                    )
                )
    return found


def _running(
    view: View, leader: int, rival: int, contest: Duel, loss: Loss, verdict: str
) -> Figure:
    at = np.unique(np.linspace(0, len(contest.total) - 1, _CURVE_POINTS).round().astype(int))
    lead, radius, n = 0 - contest.total[at], contest.radius[at], (at + 1).tolist()
    bounded = np.isfinite(radius)
    reach = float(max(np.abs(lead).max(), radius[bounded].max(initial=0))) * 1.05 or 1
    spec = "+,.2f" if reach < 100 else "+,.0f"
    when = [
        view.site.when(match) for match in view.standings.scores.match[contest.one[at]].tolist()
    ]
    totals = [shown(value, spec) for value in lead.tolist()]
    luck = [
        f"±{value:{spec[1:]}}" if np.isfinite(value) else UNBOUNDED for value in radius.tolist()
    ]
    one, other, unit = (
        view.names[leader],
        view.names[rival],
        _UNITS[loss.key][0].removeprefix("share of "),
    )
    tips = [
        f"{total} after {counted(m, 'match')} ({day})"
        for total, m, day in zip(totals, n, when, strict=True)
    ]
    return Figure(
        "plot",
        f"Running lead of {one} over {other}",
        f"Total {unit} saved. Above zero, {one} is ahead; outside the band, it is beyond luck.",
        f"{tips[-1]}. {verdict}.",
        {
            "curves": [view.site.series(view.codes[leader]) | lists(x=n, y=lead) | {"tip": tips}],
            "band": [lists(x=at[bounded] + 1, y=-radius[bounded], y2=radius[bounded])],
            "reference": [lists(x=[0, n[-1]], y=[0, 0])],
        },
        lists(xSpan=[0, n[-1]], ySpan=[-reach, reach]),
        table(
            f"Running lead over {other}",
            [
                column("Shared matches", words=True),
                column("Up to", words=True),
                column("Lead"),
                column("Luck could explain"),
            ],
            [
                row([head(f"{m:,}"), words(text(day), m), cell(total), cell(band)])
                for m, day, total, band in zip(n, when, totals, luck, strict=True)
            ],
        ),
        [Key("What luck could explain", "band")] if bounded.any() else [],
        across="Shared matches, in order of play",
    )


def _disagreements(view: View, leader: int, rival: int, contest: Duel, loss: Loss) -> Markup:
    scores = view.standings.scores
    said = scores.p if loss is BRIER else scores.side if loss is MISSES else scores.margin
    apart = np.abs(said[contest.one] - said[contest.other])
    errors = getattr(scores, loss.field)

    def forecast(own: int, other: int) -> str:
        value = float(said[own])
        figure = (
            percent(value)
            if loss is BRIER
            else view.site.sides.of_pick(int(value))
            if loss is MISSES
            else shown(value, "+.1f")
        )
        return cell(f"<mark>{figure}</mark>" if errors[own] < errors[other] else figure)

    rows = [
        row(
            [
                head(view.site.result_link(match, view.root) + small(text(view.site.when(match)))),
                forecast(one, other),
                forecast(other, one),
            ]
        )
        for at in np.argsort(-apart, kind="stable")[:_DISAGREEMENTS]
        if apart[at] > 1e-9
        for one, other, match in [
            (contest.one[at], contest.other[at], int(scores.match[contest.one[at]]))
        ]
    ]
    columns = [
        column("Match", words=True),
        column(text(view.names[leader])),
        column(text(view.names[rival])),
    ]
    return table(f"Disagreements with {view.names[rival]}", columns, rows)

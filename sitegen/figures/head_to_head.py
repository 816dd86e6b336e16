"""Models in pairs: verdict tables, the grid, running differences and disagreements."""

import math
from dataclasses import dataclass

import numpy as np

from sitegen.figures.boards import MODEL, model_head
from sitegen.figures.data import (
    BLANK,
    Cell,
    Chart,
    Key,
    Row,
    Table,
    chart_numbers,
    column,
    count,
    notes_of,
)
from sitegen.figures.view import View
from sitegen.scoring.losses import MISSES, Loss
from sitegen.scoring.pairs import Duel, Pair, duel, losses
from sitegen.scoring.ranking import Ranking
from sitegen.wording import DASH, UNBOUNDED, chance, counted, percent, shown, shown_interval

_SIGNS = {"better": "▲", "worse": "▼", "undecided": ""}
_CURVE_POINTS = 40
_DISAGREEMENTS = 5
_MOST_NAMED_COLUMNS = 6


def _verdict(pair: Pair) -> str:
    if pair.verdict != "undecided":
        return pair.verdict
    if not pair.is_probable:
        return "too close to call"
    return "probably better" if pair.chance_better > 0.5 else "probably worse"


def _marked(view: View, model: str) -> str:
    """A name, with the marks of any model that had an easier job."""
    marks = notes_of(
        "hindsight" if view.standings.marks[model].hindsight else "",
        "backtest" if view.standings.is_mostly_backtested(model) else "",
    )
    return view.names[model] + (f" ({', '.join(marks)})" if marks else "")


def verdicts(view: View, model: str, loss: Loss) -> Table:
    """One model against each rival that makes the same kind of forecast."""
    rivals, rows = [m for m in view.standings.order if view.summary[m].of(loss.score).n], []
    for rival in [m for m in rivals if m != model] if model in rivals else []:
        if (pair := view.standings.pairs(loss).of(model, rival)).n:
            verdict = Cell(_verdict(pair).capitalize(), look=f"words {pair.verdict}")
            bounds = notes_of(shown_interval(pair.low, pair.high, loss.spec))
            cells = [
                verdict,
                Cell(chance(pair.chance_better), value=pair.chance_better),
                Cell(shown(pair.difference, loss.spec), bounds),
            ]
        else:
            cells = [Cell("Never met", look="words"), Cell(DASH), Cell(DASH)]
        rows.append(Row([model_head(view, rival), *cells, count(pair.n)]))
    about = (
        f"The mean {loss.unit} of {view.names[model]} minus the rival's, with bounds that hold "
        "however often they are read. Below zero is better."
    )
    columns = [
        column("Against", words=True),
        column("Verdict", words=True),
        column("Chance better", f"That {view.names[model]} is truly the better of the two."),
        column("Difference", about),
        column("Shared matches"),
    ]
    heading = f"{view.names[model]} on {loss.subject}"
    return Table(f"Verdicts on {loss.subject}", columns, rows, heading=heading)


def leader_verdicts(view: View) -> list[Table]:
    return [
        *filter(
            None, (verdicts(view, r.order[0], r.loss) for r in view.standings.rankings if r.order)
        )
    ]


def grid(view: View, ranking: Ranking) -> Table:
    """Each row's score against each column's, as a percentage, on the matches that they share."""
    loss, pairs = ranking.loss, view.standings.pairs(ranking.loss)
    has_met = dict(zip(pairs.models, pairs.field("n").sum(axis=1) > 0, strict=True))
    order = [model for model in (*ranking.order, *ranking.unranked) if has_met[model]]
    numbered = len(order) > _MOST_NAMED_COLUMNS

    def entry(model: str, rival: str) -> Cell:
        if not (pair := pairs.of(model, rival)).n:
            return BLANK if model == rival else Cell(DASH, () if numbered else ("never met",))
        gap = 100 * pair.relative_gap(loss)
        figure = shown(gap, "+.1f" if abs(gap) < 10 or not numbered else "+.0f")
        look = pair.verdict if pair.verdict != "undecided" else "ahead" if gap < 0 else ""
        return Cell(
            f"{figure}{'' if numbered else '%'}{_SIGNS[pair.verdict]}", (f"{pair.n:,}",), look
        )

    rows = [
        Row(
            [
                model_head(view, model)._replace(value=at, place=at + 1 if numbered else None),
                *(entry(model, rival) for rival in order),
            ]
        )
        for at, model in enumerate(order)
    ]
    columns = [
        column(str(at + 1) if numbered else _marked(view, m), f"Against {view.names[m]}")
        for at, m in enumerate(order)
    ]
    return Table(
        f"All pairs on {loss.subject}",
        [MODEL, *columns],
        rows,
        look="pairs dense" if numbered else "pairs",
    )


@dataclass(frozen=True)
class Rivalry:
    name: str
    verdict: str
    figure: Chart | None
    disagreements: Table


def rivalries(view: View) -> list[Rivalry]:
    """The leader against each rival, on the first of the rankings that both take part in."""
    standings, found = view.standings, []
    for leader in standings.ranking.order[:1]:
        for rival in standings.order:
            shared = (
                r.loss for r in standings.rankings if standings.pairs(r.loss).of(leader, rival).n
            )
            if loss := next(shared, None):
                found.append(_rivalry(view, leader, rival, loss))
    return found


def _rivalry(view: View, model: str, rival: str, loss: Loss) -> Rivalry:
    names, contest = (
        (view.names[model], _marked(view, rival)),
        duel(view.sample, model, rival, loss),
    )
    word = _verdict(view.standings.pairs(loss).of(model, rival))
    verdict = f"{names[0]} is {word}" if word.endswith(("better", "worse")) else word.capitalize()
    chart = (
        _running_lead(view, model, names, contest, loss, verdict)
        if len(contest.total) > 1
        else None
    )
    return Rivalry(names[1], verdict, chart, _disagreements(view, names, contest, loss))


def _running_lead(
    view: View, model: str, names: tuple[str, str], contest: Duel, loss: Loss, verdict: str
) -> Chart:
    at = np.unique(np.linspace(0, len(contest.total) - 1, _CURVE_POINTS).round().astype(int))
    lead, radius, n = 0 - contest.total[at], contest.radius[at], (at + 1).tolist()
    bounded = np.isfinite(radius)
    reach = float(max(np.abs(lead).max(), radius[bounded].max(initial=0))) * 1.05 or 1
    spec, (one, other) = "+,.2f" if reach < 100 else "+,.0f", names
    tips, rows = [], []
    for count_, match, total, luck in zip(
        n, contest.own["match"][at].tolist(), lead.tolist(), radius.tolist(), strict=True
    ):
        when, band = (
            view.labels.when(match),
            f"±{luck:{spec[1:]}}" if math.isfinite(luck) else UNBOUNDED,
        )
        tips.append(f"{shown(total, spec)} after {counted(count_, 'match')} ({when})")
        rows.append(
            Row(
                [
                    count(count_),
                    Cell(when, look="words", value=count_),
                    Cell(shown(total, spec)),
                    Cell(band),
                ]
            )
        )
    columns = [
        column("Shared matches", words=True),
        column("Up to", words=True),
        column("Lead"),
        column("Luck could explain"),
    ]
    return Chart(
        "plot",
        f"Running lead of {one} over {other}",
        f"Total {loss.unit.removeprefix('share of ')} saved. Above zero, {one} is ahead; outside "
        "the band, it is beyond luck.",
        f"{tips[-1]}. {verdict}.",
        {
            "curves": [view.labels.series(model) | chart_numbers(x=n, y=lead) | {"tip": tips}],
            "band": [chart_numbers(x=at[bounded] + 1, y=-radius[bounded], y2=radius[bounded])],
            "reference": [chart_numbers(x=[0, n[-1]], y=[0, 0])],
        },
        chart_numbers(xSpan=[0, n[-1]], ySpan=[-reach, reach]),
        Table(f"Running lead over {other}", columns, rows),
        [Key("What luck could explain", "band")] if bounded.any() else [],
        across="Shared matches, in order of play",
    )


def _disagreements(view: View, names: tuple[str, str], contest: Duel, loss: Loss) -> Table:
    both = contest.own, contest.rival
    said = [loss.said(sample.calls)[0] for sample in both]
    errors, apart = [losses(sample, loss) for sample in both], np.abs(said[0] - said[1])

    def forecast(whose: int, at: int) -> Cell:
        calls, look = both[whose].calls, "best" if errors[whose][at] < errors[1 - whose][at] else ""
        if loss is MISSES:
            return Cell(view.labels.pick(int(calls.side[at])), look=look)
        if loss.score.count == "n_margin":
            return Cell(shown(calls.margin[at], "+.1f"), look=look)
        draw = () if math.isnan(calls.draw_prob[at]) else (f"draw {percent(calls.draw_prob[at])}",)
        return Cell(percent(calls.home_prob[at]), draw, look)

    rows = [
        Row(
            [
                view.labels.result_cell(int(contest.own["match"][at])),
                forecast(0, at),
                forecast(1, at),
            ]
        )
        for at in np.argsort(-apart, kind="stable")[:_DISAGREEMENTS]
        if apart[at] > 1e-9
    ]
    return Table(
        f"Disagreements with {names[1]}", [column("Match", words=True), *map(column, names)], rows
    )

"""Models in pairs: verdict tables, the grid, running differences and disagreements."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from sitegen.basics.arrays import Array
from sitegen.basics.wording import DASH, chance, counted, shown, shown_interval
from sitegen.figures.boards import MODEL, gap_in_words, model_head
from sitegen.figures.chart import Chart, Key, chart_numbers
from sitegen.figures.data import BLANK, Cell, Row, Table, column, count, notes_of
from sitegen.figures.sureness import better_or_worse, proof
from sitegen.figures.view import View
from sitegen.scoring.intervals import FEWEST_FOR_VERDICT, sequence_radius
from sitegen.scoring.pairs import Pair, forms, losses, shared_matches
from sitegen.scoring.ranking import Ranking
from sitegen.scoring.sample import Sample
from sitegen.targets.lookups import TARGET_OF
from sitegen.targets.measures import Loss
from sitegen.targets.sides import AWAY, DRAW, HOME

_SIGNS = {"better": "▲", "worse": "▼", "undecided": ""}
NO_SIDE = 3  # for a forecast that is not about either team
_CURVE_POINTS = 40
_DISAGREEMENTS = 5
MOST_IN_A_GRID = 8


def marked(view: View, model: str) -> str:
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
            verdict = Cell(
                better_or_worse(pair).capitalize(),
                proof(pair),
                f"words {pair.verdict}",
                pair.chance_better,
            )
            bounds = notes_of(shown_interval(pair.low, pair.high, loss.spec))
            cells = [
                verdict,
                Cell(chance(pair.chance_better), value=pair.chance_better),
                Cell(shown(pair.difference, loss.spec), bounds),
            ]
        else:
            cells = [Cell("Nothing to compare", look="words"), Cell(DASH), Cell(DASH)]
        rows.append(Row([model_head(view, rival), *cells, count(pair.n)]))
    about = (
        f"The mean {loss.unit} of {view.names[model]} minus the rival's, with bounds that hold "
        "however often they are read. Below zero is better."
    )
    columns = [
        column("Against", words=True),
        column("Verdict", words=True),
        column("Chance better", f"That {view.names[model]} is truly the better of the two."),
        column(f"Difference in {loss.unit}", about),
        column("Shared matches"),
    ]
    heading = f"{view.names[model]} on {loss.subject}"
    return Table(f"Verdicts on {loss.subject}", columns, rows, heading=heading)


def leader_verdicts(view: View) -> list[Table]:
    tables = (verdicts(view, r.order[0], r.loss) for r in view.standings.rankings if r.order)
    return [*filter(None, tables)]


def grid(view: View, ranking: Ranking) -> Table:
    """Each row's score against each column's, as a percentage, on the matches that they share."""
    loss, pairs = ranking.loss, view.standings.pairs(ranking.loss)
    has_met = dict(zip(pairs.models, pairs.n.sum(axis=1) > 0, strict=True))
    order = [model for model in (*ranking.order, *ranking.unranked) if has_met[model]]

    def entry(model: str, rival: str) -> Cell:
        if not (pair := pairs.of(model, rival)).n:
            return BLANK if model == rival else Cell(DASH, ("nothing to compare",))
        gap = pair.relative_gap(loss)
        look = pair.verdict if pair.verdict != "undecided" else "ahead" if gap < 0 else ""
        return Cell(shown(gap, "+.1%") + _SIGNS[pair.verdict], (f"{pair.n:,}",), look)

    rows = [
        Row([model_head(view, model)._replace(value=at), *(entry(model, rival) for rival in order)])
        for at, model in enumerate(order)
    ]
    columns = [MODEL, *(column(marked(view, model)) for model in order)]
    return Table(f"All pairs on {loss.subject}", columns, rows, look="pairs")


def figures_of_pair(pair: Pair, loss: Loss) -> tuple[str, str, str, str]:
    """The verdict, the chance of being better, the gap and the count, all for the first model."""
    gap = gap_in_words(pair.relative_gap(loss))
    verdict = ", ".join((better_or_worse(pair).capitalize(), *proof(pair)))
    return verdict, chance(pair.chance_better), gap, f"{pair.n:,}"


@dataclass(frozen=True)
class Rivalry:
    models: tuple[str, str]
    loss: Loss
    figures: tuple[str, ...]
    chart: Chart
    disagreements: Table


def first_rivalry(view: View) -> Rivalry | None:
    """The rivalry of the two highest models that share more than one match."""
    found = (
        rivalry(view, model, rival, ranking.loss)
        for model, rival in combinations(view.standings.order, 2)
        for ranking in view.standings.rankings
        if view.standings.pairs(ranking.loss).of(model, rival).n > 1
    )
    return next(found, None)


def nearest_rival(view: View, model: str) -> tuple[str, Loss] | None:
    """The highest model that this one can be compared with, and the loss to compare them on."""
    found = (
        (rival, ranking.loss)
        for rival in view.standings.order
        for ranking in view.standings.rankings
        if view.standings.pairs(ranking.loss).of(model, rival).n > 1
    )
    return next(found, None)


def rivalry(view: View, model: str, rival: str, loss: Loss) -> Rivalry:
    both = shared_matches(view.sample, model, rival, loss)
    pair = view.standings.pairs(loss).of(model, rival)
    names = view.names[model], view.names[rival]
    return Rivalry(
        (model, rival),
        loss,
        figures_of_pair(pair, loss),
        _running_lead(view, model, names, both, loss, pair),
        _disagreements(view, names, both, loss),
    )


def _running_lead(
    view: View,
    model: str,
    names: tuple[str, str],
    both: tuple[Sample, Sample],
    loss: Loss,
    pair: Pair,
) -> Chart:
    """The total of loss that one model saved on the other. compare.js has it as `runningLead`."""
    at = np.unique(np.linspace(0, pair.n - 1, _CURVE_POINTS).round().astype(int))
    lead, n = np.cumsum(losses(both[1], loss) - losses(both[0], loss))[at], at + 1
    bounded = n[n >= FEWEST_FOR_VERDICT]
    luck = bounded * sequence_radius(bounded, np.ones(len(bounded)))
    luck = luck * pair.reach / luck[-1] if len(luck) else luck
    reach = float(max(np.abs(lead).max(), luck.max(initial=0))) * 1.05 or 1
    spec, (one, other) = "+,.2f" if reach < 100 else "+,.0f", names
    totals = [shown(total, spec) for total in lead.tolist()]
    dates = [*map(view.labels.when, both[0]["match"][at].tolist())]
    steps = list(zip(n.tolist(), dates, totals, strict=True))
    tips = [f"{total} after {counted(so_far, 'match')} ({when})" for so_far, when, total in steps]
    rows = [
        Row([count(so_far), Cell(when, look="words", value=so_far), Cell(total)])
        for so_far, when, total in steps
    ]
    columns = [column("Shared matches", words=True), column("Up to", words=True), column("Lead")]
    return Chart(
        "plot",
        f"Running lead of {one} over {other}",
        f"Total {loss.saved} saved. Above zero, the first is ahead; if the line ends outside the "
        "band, the lead is proved.",
        f"{tips[-1]}.",
        {
            "curves": [view.labels.series(model) | chart_numbers(x=n, y=lead) | {"tip": tips}],
            "band": [chart_numbers(x=bounded, y=-luck, y2=luck)],
            "reference": [chart_numbers(x=[0, pair.n], y=[0, 0])],
        },
        chart_numbers(xSpan=[0, pair.n], ySpan=[-reach, reach]),
        Table("Running lead", columns, rows),
        [Key("What luck could explain", "band")],
        measure=f"Total {loss.saved} saved",
        across="Shared matches, in order of play",
        lasting_title="Running lead",
    )


def statements(sample: Sample, loss: Loss) -> tuple[Array, Array]:
    """Each forecast as the side that it favours, or 0 for neither, and the words that follow."""
    side, words = TARGET_OF[loss].statements(sample)
    return np.full(len(sample), NO_SIDE) if side is None else side, words


def _disagreements(
    view: View, names: tuple[str, str], both: tuple[Sample, Sample], loss: Loss
) -> Table:
    one, other = (forms(sample, loss)[0] for sample in both)
    apart = np.abs(one - other).sum(axis=0).round(6)
    widest = np.argsort(-apart, kind="stable")[:_DISAGREEMENTS]
    own = [sample.take(widest[apart[widest] > 0]) for sample in both]
    errors, said = [losses(one, loss) for one in own], [statements(one, loss) for one in own]

    def forecast(whose: int, at: int, match: int) -> Cell:
        (home, away), (side, words) = view.labels.teams(match), said[whose]
        team = {HOME: home, AWAY: away, DRAW: "Draw", NO_SIDE: ""}.get(side[at], "Neither")
        is_nearer = errors[whose][at] < errors[1 - whose][at]
        return Cell(f"{team} {words[at]}".strip(), look="best" if is_nearer else "")

    rows = [
        Row([view.labels.result_cell(match), forecast(0, at, match), forecast(1, at, match)])
        for at, match in enumerate(own[0]["match"].tolist())
    ]
    columns = [column("Match", words=True), *map(column, names)]
    return Table("Biggest disagreements", columns, rows, look="wordy", may_be_empty=True)

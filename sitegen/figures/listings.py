"""Tables that lead to other pages: competitions, levels and seasons."""

from collections.abc import Sequence
from typing import NamedTuple

from sitegen.basics.wording import DASH, chance, counted, joined, ordinal
from sitegen.figures.boards import (
    MATCHES,
    MODEL,
    derived_mark,
    main_metrics,
    metric_cell,
    model_head,
)
from sitegen.figures.data import (
    NO_TABLE,
    Cell,
    Column,
    Part,
    Row,
    Table,
    column,
    count,
    metric_column,
    notes_of,
    table_of_parts,
)
from sitegen.figures.sureness import PROVED, better_or_worse, proof
from sitegen.figures.view import View
from sitegen.scoring.analysis import Analysis, Scope
from sitegen.scoring.ranking import Ranking, own_ranking
from sitegen.scoring.standings import Standings
from sitegen.scoring.summary import Summary
from sitegen.targets.margin import MARGIN
from sitegen.targets.pick import PICK
from sitegen.targets.winner import WINNER


def _name(scope: Scope) -> Cell:
    return Cell(scope.season or scope.title, link=scope)


def _leader(view: View, standings: Standings) -> Cell:
    ranking, leader = standings.ranking, standings.order[0]
    if len(ranking.order) < 2:
        sure = "the only one ranked" if ranking.order else "not ranked"
    else:
        sure = f"{chance(standings.chances(ranking)[leader])} chance of being the best"
        sure += f", {PROVED}" * standings.beats_all(ranking.loss, leader, ranking.order)
    return view.labels.model(leader)._replace(notes=(sure,), look="words")


def leaders(view: View, scopes: Sequence[Scope]) -> Table:
    """Each scope with its leader and that model's figure, on the measure that decides there."""
    if not scopes:
        return NO_TABLE
    metric, kind = view.standings.ranking.loss.headline, scopes[0].kind.capitalize()
    names = column(kind, words=True), column("Leader", words=True)
    columns = [*names, metric_column(metric), MATCHES]
    rows = []
    for scope in scopes:
        standings = view.standings_in(scope)
        own, record = standings.ranking.loss.headline, standings.summary[standings.order[0]]
        partial = f"on {counted(record.n, 'match')}" if record.n < standings.matches else ""
        figure = metric_cell(own, record)
        notes = notes_of("" if own is metric else own.label, *figure.notes, partial)
        rows.append(
            [
                _name(scope),
                _leader(view, standings),
                figure._replace(notes=notes),
                count(standings.matches),
            ]
        )
    return _without_rivals(view, f"{kind}s", columns, rows, 1)


def winners(view: View, seasons: Sequence[Scope]) -> Table:
    """Who came first in each season, on each measure."""
    standings = [view.analysis.standings(season) for season in seasons]
    firsts = {}
    for target in sorted(view.standings.targets, key=lambda one: one is PICK):
        own = standings if target.is_about_the_winner else [one.on(target) for one in standings]
        for loss in target.losses[: 2 if target in (WINNER, MARGIN) else 1]:
            firsts[loss] = [one.first_on(loss) for one in own]
    firsts = {loss: found for loss, found in firsts.items() if any(found)}

    def cell(models: list[str]) -> Cell:
        if len(models) == 1:
            return view.labels.model(models[0])._replace(look="words")
        return Cell(
            joined([view.names[m] for m in models]) or DASH, ("level",) if models else (), "words"
        )

    rows = [
        Row([_name(season), *map(cell, row)])
        for season, *row in zip(seasons, *firsts.values(), strict=True)
    ]
    columns = [
        column("Season", words=True),
        *(column(loss.score.label, words=True) for loss in firsts),
    ]
    return Table("Winners by season", columns, rows if firsts else [], has_filter=True)


class Placed(NamedTuple):
    """What a model's page needs of a scope. It is much smaller than the standings."""

    scope: Scope
    summary: Summary
    rankings: list[Ranking]

    @classmethod
    def of(cls, analysis: Analysis, scope: Scope) -> Placed:
        standings = analysis.standings(scope)
        return cls(scope, standings.summary, standings.rankings)


def _place(model: str, rankings: list[Ranking]) -> Cell:
    own = own_ranking(model, rankings)
    if model not in own.place or len(own.order) < 2:
        return Cell(DASH)
    measure = () if own is rankings[0] else (f"on {own.loss.subject}",)
    return Cell(f"{ordinal(own.place[model])} of {len(own.order)}", measure)


def of_model(view: View, model: str, scopes: Sequence[Placed]) -> Table:
    """One model's figures in each scope that it has a part in."""
    metrics = [metric for metric in main_metrics(view) if view.summary[model].of(metric).n]
    if not metrics:
        return NO_TABLE
    rows = []
    for scope, summary, rankings in scopes:
        if model in summary.labels[0]:
            record = summary[model]
            figures = [metric_cell(m, record, mark=derived_mark(view, m, model)) for m in metrics]
            place = _place(model, rankings)
            rows.append([_name(scope), *figures[:1], count(record.n), place, *figures[1:]])
    kind = scopes[0].scope.kind
    label = (
        f"{view.names[model]}: its record" if kind == "all" else f"{view.names[model]} by {kind}"
    )
    heads = [*map(metric_column, metrics)]
    name = column("Record" if kind == "all" else kind.capitalize(), words=True)
    columns = [name, *heads[:1], MATCHES, column("Rank"), *heads[1:]]
    return _without_rivals(view, label, columns, rows, 2 + len(heads[:1]))


def of_models(view: View, unscored: Sequence[str]) -> Table:
    """Every model: when it forecast, and how it stands to the leader of its own ranking."""
    standings, none = view.standings, Cell(DASH)
    names = [model_head(view, m)._replace(value=at) for at, m in enumerate(standings.order)]
    places = [_place(model, standings.rankings) for model in standings.order]
    verdicts, chances = zip(*(_against_the_leader(view, m) for m in standings.order), strict=True)
    sizes = [count(view.summary[model].n) for model in standings.order]
    forecast = (view.sample["match"][view.sample.is_by(model)] for model in standings.order)
    dates = [Cell(view.labels.dates(matches) or DASH, look="words") for matches in forecast]

    def part(head: Column, cells: Sequence[Cell], if_unscored: Cell = none) -> Part:
        return Part(head, [*cells, *[if_unscored] * len(unscored)])

    parts = [Part(MODEL, [*names, *map(view.labels.model, unscored)])]
    if len(standings.order) > 1:
        parts += (
            part(column("Rank"), places),
            part(column("Against the leader", words=True), verdicts, Cell(DASH, look="words")),
            part(column("Chance better", "That it is truly better than the leader."), chances),
        )
    parts += (
        part(MATCHES, sizes, count(0)),
        part(column("Forecasts from", words=True), dates, Cell("No result yet", look="words")),
    )
    return table_of_parts("Models", parts)._replace(has_filter=True)


def _against_the_leader(view: View, model: str) -> tuple[Cell, Cell]:
    """The verdict, and the model's chance of being the better."""
    ranking = own_ranking(model, view.standings.rankings)
    if model not in ranking.place:
        words = "Not ranked"
    elif model == (leader := ranking.order[0]):
        words = "It leads" if len(ranking.order) > 1 else "No rival"
    elif not (pair := view.standings.pairs(ranking.loss).of(model, leader)).n:
        words = "Nothing to compare"
    else:
        better = pair.chance_better
        verdict = Cell(better_or_worse(pair).capitalize(), proof(pair), "words", better)
        return verdict, Cell(chance(better), value=better)
    return Cell(words, look="words"), Cell(DASH)


def _without_rivals(
    view: View, label: str, columns: list[Column], rows: list[list[Cell]], at: int
) -> Table:
    """The table, less its column `at` where there is only one model."""
    if len(view.standings.models) == 1:
        del columns[at]
        for line in rows:
            del line[at]
    return Table(label, columns, [*map(Row, rows)], has_filter=True)

"""The notes under a table of figures that keep it honest."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from sitegen.basics.wording import joined
from sitegen.figures.boards import main_metrics
from sitegen.figures.data import Cell, Note
from sitegen.figures.sureness import PROVED
from sitegen.figures.view import View
from sitegen.scoring.benchmark import benchmark_losses
from sitegen.scoring.pairs import losses
from sitegen.scoring.ranking import Unranked
from sitegen.scoring.standings import SMALL_SAMPLE
from sitegen.targets.chance import Chance
from sitegen.targets.exact import EXACT
from sitegen.targets.lookups import TARGET_OF
from sitegen.targets.measures import Metric
from sitegen.targets.number import Number
from sitegen.targets.target import Target

_MOST_NAMED = 3


def notes(view: View, only: str | None = None) -> list[Note]:
    """The notes about every model, or about `only` one."""
    models = (
        [only] if only else [m for m in view.standings.models if m in view.standings.main_order]
    )
    found = [*(() if only else _on_ranking(view)), *_on_figures(view, models)]
    return [Note([Cell(note)]) if isinstance(note, str) else note for note in found]


def about_naive(view: View) -> str:
    """What the naive model on a leaderboard knows, and so what skill means there."""
    if not any(target.is_about_the_winner for target in view.standings.main_targets):
        if not any(metric.is_skill for metric in view.standings.main_metrics):
            return "The naive model always tips the commonest score."
        knows = "knows only what usually happens"
    else:
        knows = (
            "knows only how home sides usually do"
            if view.labels.sides.has_home
            else "tosses a coin"
        )
    return f"Skill is the gain on a naive model that {knows}: 0 is no better, and higher is better."


def _names(view: View, models: Sequence[str]) -> str:
    return joined([view.names[model] for model in models], most=6)


def _on_ranking(view: View) -> Iterator[str]:
    ranking = view.standings.ranking
    if spare := view.labels.spare_bookmakers:
        yield (
            "Bookmakers' prices are so alike that they count here as one rival. Left out: "
            f"{_names(view, spare)}."
        )
    if len({view.summary[model].n for model in ranking.order}) > 1:
        yield (
            "The models forecast different matches, so the order compares each pair on the "
            "matches that both forecast. It can differ from the order of their own averages, "
            "which are not like for like."
        )
    is_compared = ~np.isnan(losses(view.sample, ranking.loss))
    if (view.sample.scored_on(TARGET_OF[ranking.loss]) & ~is_compared).any():
        yield (
            "The models' lines differ. Their own figures cover every line, but they are compared "
            "only on each match's commonest one."
        )
    chances = view.standings.chances(ranking)
    if chances and max(chances.values()) > chances[ranking.order[0]] + 0.01:
        yield (
            "The leader is not the likeliest to be the best. The further a model's forecasts are "
            "from the rest, the more of its results, good or bad, are put down to luck."
        )
    finding = view.findings.headline
    if len(ranking.order) == 1 and finding.strength != PROVED:
        _, _, naive, low, high = view.summary[ranking.order[0]].of(ranking.loss.headline)
        if low > naive or high < naive:
            yield (
                "The interval is clear of the naive model, but it allows for only one look at "
                "the results. Proof here must survive a look after every round, which takes more "
                "matches."
            )
    for why in Unranked:
        listed = (model for model in ranking.unranked if model in view.standings.main_order)
        models = [model for model in listed if ranking.unranked[model] is why]
        if models and len(view.standings.models) > 1:
            cause = f"gives no {ranking.loss.subject}" if why is Unranked.SILENT else why.reason
            each = "each" if len(models) > 1 else "it"
            yield f"Shown apart, because {each} {cause}: {_names(view, models)}."


def _on_figures(view: View, models: Sequence[str]) -> Iterator[str | Note]:
    summary, marks = view.summary, view.standings.marks
    is_small = any(summary[model].n < SMALL_SAMPLE for model in models)
    if is_small and view.standings.rules.target is not EXACT and not view.sample["no_home"].all():
        about_winner = TARGET_OF[view.standings.ranking.loss].is_about_the_winner
        known = "home record and mean margin" if about_winner else "average"
        yield (
            "Skill over few matches reads low, because the naive model knows those very matches' "
            f"{known}. Over six matches, even a good model often scores below zero."
        )
    apart = view.standings.backtests
    if those := [m for m in models if apart and m in apart.models]:
        yield f"Live forecasts only, with the backtests shown apart: {_names(view, those)}."
    for target in view.standings.main_targets:
        yield from _on_target(view, target, models)
    shown = {TARGET_OF[metric] for metric in main_metrics(view)}
    for target in (one for one in view.standings.targets if one in shown):
        if those := [model for model in models if target in marks[model].derived]:
            yield f"† {target.derivation}: {_names(view, those)}."


def _on_target(view: View, target: Target, models: Sequence[str]) -> Iterator[str | Note]:
    """Why any of these models has no skill on a target, or an infinite log loss."""
    summary = view.summary
    for loss in benchmark_losses([target]):
        if those := [model for model in models if summary[model].of(loss.score).naive == 0]:
            alike = target.noun if isinstance(target, Number) else "outcome"
            yield (
                f"No {loss.headline.in_sentence} for {_names(view, those)}: every match had the "
                f"same {alike}, so the naive model made no error to improve on."
            )
    if isinstance(target, Chance):
        for model in models:
            if math.isinf(summary[model].of(target.log_loss).value):
                yield _certain_and_wrong(view, model, target.log_loss)


def _certain_and_wrong(view: View, model: str, metric: Metric) -> Note:
    matches = view.sample["match"][np.isinf(view.sample[metric.column]) & view.sample.is_by(model)]
    name = view.names[model]
    parts = [Cell(f"{metric.label} is infinite for {name}, which was certain and wrong about")]
    for at, match in enumerate(matches[:_MOST_NAMED].tolist()):
        result = view.labels.result_cell(match)
        parts += Cell(", " if at else " "), result._replace(notes=()), Cell(f" ({result.notes[0]})")
    more = f" and {len(matches) - _MOST_NAMED:,} more" if len(matches) > _MOST_NAMED else ""
    return Note([*parts, Cell(f"{more}.")])

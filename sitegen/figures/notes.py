"""The notes under a table of figures that keep it honest."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from sitegen.basics.wording import joined
from sitegen.figures.boards import main_metrics
from sitegen.figures.data import Cell, Note
from sitegen.figures.view import View
from sitegen.scoring.losses import BRIER, SQUARED_ERROR
from sitegen.scoring.metrics import METRICS
from sitegen.scoring.ranking import Unranked
from sitegen.scoring.standings import SMALL_SAMPLE

_MOST_NAMED = 3


def notes(view: View, only: str | None = None) -> list[Note]:
    """About every model, or `only` one."""
    models = [only] if only else view.standings.models
    found = [*(() if only else _on_ranking(view)), *_on_figures(view, models)]
    return [Note([Cell(note)]) if isinstance(note, str) else note for note in found]


def _names(view: View, models: Sequence[str]) -> str:
    return joined([view.names[model] for model in models], most=6)


def _on_ranking(view: View) -> Iterator[str]:
    ranking = view.standings.ranking
    if len({view.summary[model].n for model in ranking.order}) > 1:
        yield (
            "The models forecast different matches, so the order compares each pair on the "
            "matches that both forecast. It can differ from the order of their own averages, "
            "which are not like for like."
        )
    chances = view.standings.chances(ranking)
    if chances and max(chances.values()) > chances[ranking.order[0]] + 0.01:
        yield (
            "The leader is not the likeliest to be the best. The further a model's forecasts are "
            "from the rest, the more of its results, good or bad, are put down to luck."
        )
    finding = view.findings.headline
    if len(ranking.order) == 1 and finding.strength != "proved":
        _, _, naive, low, high = view.summary[ranking.order[0]].of(ranking.loss.headline)
        if low > naive or high < naive:
            yield (
                "The interval is clear of the naive model, but it allows for only one look at "
                "the results. Proof here must survive a look after every round, which takes more "
                "matches."
            )
    for why in Unranked:
        models = [model for model, reason in ranking.unranked.items() if reason is why]
        if models and len(view.standings.models) > 1:
            cause = f"gives no {ranking.loss.subject}" if why is Unranked.SILENT else why.reason
            each = "each" if len(models) > 1 else "it"
            yield f"Shown apart, because {each} {cause}: {_names(view, models)}."


def _on_figures(view: View, models: Sequence[str]) -> Iterator[str | Note]:
    summary, marks = view.summary, view.standings.marks
    if any(summary[m].n < SMALL_SAMPLE for m in models) and not view.sample["no_home"].all():
        yield (
            "Skill over few matches reads low, because the naive model knows those very matches' "
            "home record and mean margin. Over six matches, even a good model often scores "
            "below zero."
        )
    apart = view.standings.backtests
    if those := [m for m in models if apart and m in apart.models]:
        yield f"Live forecasts only, with the backtests shown apart: {_names(view, those)}."
    for loss, alike in (BRIER, "outcome"), (SQUARED_ERROR, "margin"):
        if those := [m for m in models if summary[m].of(loss.score).naive == 0]:
            yield (
                f"No {loss.headline.label} for {_names(view, those)}: every match had the same "
                f"{alike}, so the naive model made no error to improve on."
            )
    for model in models:
        if math.isinf(summary[model].of(METRICS["log_loss"]).value):
            yield _certain_and_wrong(view, model)
    shown = {metric.count for metric in main_metrics(view)}
    if those := [m for m in models if marks[m].prob_derived and "n_prob" in shown]:
        yield f"† Probabilities derived from the model's margins: {_names(view, those)}."
    if those := [m for m in models if marks[m].margin_derived and "n_margin" in shown]:
        yield f"† Margins derived from the model's probabilities: {_names(view, those)}."


def _certain_and_wrong(view: View, model: str) -> Note:
    matches = view.sample["match"][np.isinf(view.sample["log_loss"]) & view.sample.is_by(model)]
    parts = [
        Cell(f"Log loss is infinite for {view.names[model]}, which was certain and wrong about")
    ]
    for at, match in enumerate(matches[:_MOST_NAMED].tolist()):
        result = view.labels.result_cell(match)
        parts += Cell(", " if at else " "), result._replace(notes=()), Cell(f" ({result.notes[0]})")
    more = f" and {len(matches) - _MOST_NAMED:,} more" if len(matches) > _MOST_NAMED else ""
    return Note([*parts, Cell(f"{more}.")])

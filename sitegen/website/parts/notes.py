"""The notes under a table of figures that keep it honest."""

from collections.abc import Iterator, Sequence

import numpy as np
from markupsafe import Markup

from sitegen.arrays import Array, where
from sitegen.reporting.findings import joined
from sitegen.scoring.metrics import METRICS
from sitegen.scoring.ranking import Apart
from sitegen.scoring.standings import SMALL_SAMPLE
from sitegen.website.html import text
from sitegen.website.site import View

_MOST_NAMED = 3


def notes(view: View, only: int | None = None) -> list[Markup]:
    """About every model, or `only` one."""
    among = (
        np.ones(view.standings.size, dtype=bool)
        if only is None
        else np.arange(view.standings.size) == only
    )
    found = [*(_on_ranking(view) if only is None else ()), *_on_figures(view, among)]
    return [*map(Markup, found)]


def _names(view: View, models: Sequence[int]) -> str:
    return text(joined([view.names[model] for model in models], most=6))


def _on_ranking(view: View) -> Iterator[str]:
    ranking = view.standings.ranking
    if len(set(view.summary["n"][ranking.order].tolist())) > 1:
        yield (
            "The models forecast different matches, so the order compares each pair on the "
            "matches that both forecast. It can differ from the order of their own averages."
        )
    for apart in Apart:
        models = [model for model, why in ranking.apart.items() if why is apart]
        if models and view.standings.size > 1:
            cause = f"gives no {ranking.loss.subject}" if apart is Apart.SILENT else apart.reason
            yield (
                f"Shown apart, because {'each' if len(models) > 1 else 'it'} {cause}: "
                f"{_names(view, models)}."
            )


def _on_figures(view: View, among: Array) -> Iterator[str]:
    summary, scores = view.summary, view.standings.scores

    def those(condition: Array) -> list[int]:
        return where(condition & among)

    if those(summary["n"] < SMALL_SAMPLE) and not scores.no_home.all():
        yield (
            "Skill over few matches reads low, because the naive model knows those very matches' "
            "home win rate and mean margin. Over six matches, even a good model often scores "
            "below zero."
        )
    for key, naive, alike in (
        ("brier_skill", "naive_brier", "outcome"),
        ("rmse_skill", "naive_rmse", "margin"),
    ):
        if models := those(summary[naive] == 0):
            yield (
                f"No {METRICS[key].label} for {_names(view, models)}: every match had the same "
                f"{alike}, so the naive model made no error to improve on."
            )
    for model in those(np.isinf(summary["log_loss"])):
        matches = scores.match[np.isinf(scores.log_loss) & (view.standings.model == model)].tolist()
        named = [
            f"{view.site.result_link(m, view.root)} ({text(view.site.when(m))})"
            for m in matches[:_MOST_NAMED]
        ]
        more = f" and {len(matches) - _MOST_NAMED:,} more" if len(matches) > _MOST_NAMED else ""
        yield (
            f"Log loss is infinite for {text(view.names[model])}, which was certain and wrong "
            f"about {', '.join(named)}{more}."
        )
    for mark, what, source in (
        ("n_prob_derived", "Probabilities", "margins"),
        ("n_margin_derived", "Margins", "probabilities"),
    ):
        if models := those(summary[mark] > 0):
            yield f"† {what} derived from the model's {source}: {_names(view, models)}."

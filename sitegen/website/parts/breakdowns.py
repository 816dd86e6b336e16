"""Skill by competition and by level."""

from collections.abc import Sequence

import numpy as np

from sitegen.arrays import Array, codes
from sitegen.scoring.analysis import Scope
from sitegen.scoring.metrics import METRICS, SKILLS
from sitegen.website.html import (
    Figure,
)
from sitegen.website.parts.dots import Estimates, dots, room_for
from sitegen.website.parts.trends import NAIVE_KEY
from sitegen.website.site import View


def scopes_within(view: View, kind: str) -> tuple[list[Scope], Array]:
    """The view's competitions or levels, and each row's position among them (or past the end)."""
    names = view.analysis.matches[kind]
    code = codes(names)[view.standings.scores.match]
    present = np.unique(code[code >= 0])
    scopes = [
        Scope("level", name) if kind == "level" else Scope("competition", competition=name)
        for name in names.cat.categories[present]
    ]
    return scopes, np.where(code < 0, len(present), np.searchsorted(present, code))


def by_scope(
    view: View, kind: str, keys: Sequence[str] = SKILLS, only: int | None = None
) -> list[Figure]:
    """Skill in each competition or level, each against its own naive model."""
    scopes, group = scopes_within(view, kind)
    if len(scopes) < 2:
        return []
    whole = view.standings.by_group(group, len(scopes) + 1, own_naive=True, intervals=True)
    summary = {name: values[:-1] for name, values in whole.items()}
    labels = [scope.title for scope in scopes]
    links = [view.link(scope, scope.title) for scope in scopes]
    figures = []
    for metric in (METRICS[key] for key in keys):
        values, n = summary[metric.key], summary[metric.count]
        models = [
            m for m in view.standings.order if only in (None, m) and np.isfinite(values[:, m]).any()
        ]
        if not models:
            continue
        drawn, room = room_for(view, models)
        weight = np.where(np.isfinite(values), n, 0)[:, drawn]
        mean = np.nansum(values[:, drawn] * weight, axis=1) / np.maximum(weight.sum(axis=1), 1)
        largest = [at for at in np.argsort(-weight.max(axis=1), kind="stable") if weight[at].any()]
        low, high = summary[f"{metric.key}_low"], summary[f"{metric.key}_high"]
        figures.append(
            dots(
                view,
                f"{metric.label} by {kind}",
                f"{metric.direction.capitalize()}."
                + (f" The {room} largest are drawn." if len(largest) > room else ""),
                Estimates(kind, labels, links, models, values, low, high, n, metric.spec),
                sorted(largest[:room], key=lambda at: -mean[at]),
                [NAIVE_KEY] if metric.is_skill else [],
            )
        )
    return figures

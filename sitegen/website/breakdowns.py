"""Figures with a row for each competition, level or team, and a dot for each model."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from sitegen.arrays import Array, codes
from sitegen.charts.palette import GREY
from sitegen.problems import counted
from sitegen.scoring.analysis import Scope
from sitegen.scoring.metrics import METRICS, shown
from sitegen.scoring.stories import TeamBias, team_bias
from sitegen.website.boards import MODEL
from sitegen.website.html import (
    Figure,
    Key,
    cell,
    column,
    head,
    plain,
    row,
    small,
    table,
    text,
    words,
)
from sitegen.website.site import View
from sitegen.website.trends import NAIVE_KEY, legend

SKILLS = ("brier_skill", "rmse_skill")
_MOST_DOTS = 64
_FEWEST_ROWS = 8
_GREYS_DRAWN = 3


@dataclass(frozen=True)
class _Estimates:
    """Each is shaped rows × models."""

    value: Array
    low: Array
    high: Array
    n: Array


def _drawn_models(view: View, models: Sequence[int]) -> list[int]:
    coloured = [model for model in models if view.site.slots[view.codes[model]] != GREY]
    return coloured or list(models[:_GREYS_DRAWN])


def _dots(
    view: View,
    title: str,
    subtitle: str,
    noun: str,
    labels: Sequence[str],
    heads: Sequence[str],
    drawn_rows: Sequence[int],
    models: Sequence[int],
    estimates: _Estimates,
    spec: str,
    keys: Sequence[Key] = (),
) -> Figure:
    """The table has every row and model; the chart, those that fit."""
    value, low, high, n = (part.T.tolist() for part in vars(estimates).values())

    def interval(model: int, at: int) -> str:
        if math.isfinite(low[model][at]):
            return f"{shown(low[model][at], spec)} to {shown(high[model][at], spec)}"
        return "too few to bound" if math.isfinite(value[model][at]) else ""

    texts = {
        model: [
            (
                shown(value[model][at], spec),
                interval(model, at),
                counted(n[model][at], "match", "matches"),
            )
            for at in range(len(labels))
        ]
        for model in models
    }
    drawn = _drawn_models(view, models)
    block = np.ix_(drawn_rows, drawn)
    points = estimates.value[block][np.isfinite(estimates.value[block])]
    least, most = points.min(initial=0), points.max(initial=0)
    # A few very wide intervals run off the edge, rather than squeeze every dot together.
    room = max(most - least, 0.05) * 0.6
    span = [
        max(np.fmin.reduce(estimates.low[block], axis=None, initial=least), least - room)
        - room / 20,
        min(np.fmax.reduce(estimates.high[block], axis=None, initial=most), most + room)
        + room / 20,
    ]
    series = []
    for place, model in enumerate(drawn):
        kept = {
            position: at
            for position, at in enumerate(drawn_rows)
            if math.isfinite(value[model][at])
        }
        series.append(
            view.site.series(view.codes[model])
            | {
                "shift": round((place - (len(drawn) - 1) / 2) / (len(drawn) + 1), 3),
                "row": list(kept),
                "value": plain(value[model][at] for at in kept.values()),
                "low": plain(max(span[0], low[model][at]) for at in kept.values()),
                "high": plain(min(span[1], high[model][at]) for at in kept.values()),
                "text": ["{} ({}), {}".format(*texts[model][at]) for at in kept.values()],
            }
        )
    rows = [
        row(
            [
                heads[at],
                *(
                    cell(figure + small(bounds) + small(matches)) if n[m][at] else cell("–")
                    for m in models
                    for figure, bounds, matches in [texts[m][at]]
                ),
            ]
        )
        for at in range(len(labels))
    ]
    left_out = len(drawn) < len(models) or len(drawn_rows) < len(labels)
    return Figure(
        "dots",
        title,
        f"{subtitle} Lines are 95% intervals."
        + (" The table has them all." if left_out and view.root is not None else ""),
        f"Dot chart with values from {shown(float(points.min(initial=np.inf)), spec)} to "
        f"{shown(float(points.max(initial=-np.inf)), spec)}. The table below has each.",
        {"models": series},
        {
            "labels": [labels[at] for at in drawn_rows],
            "span": plain(map(float, span)),
            "axisFormat": "~%" if spec.endswith("%") else "~f",
        },
        table(
            title,
            [column(noun.capitalize(), words=True), *(column(text(view.names[m])) for m in models)],
            rows,
        ),
        [*legend(view.site, [view.codes[model] for model in drawn]), *keys],
        height=34 + len(drawn_rows) * max(22, 10 * len(drawn) + 10),
    )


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
    figures = []
    for metric in (METRICS[key] for key in keys):
        values, n = summary[metric.key], summary[metric.count]
        models = [
            m for m in view.standings.order if only in (None, m) and np.isfinite(values[:, m]).any()
        ]
        if not models:
            continue
        drawn = _drawn_models(view, models)
        size = n[:, drawn].max(axis=1)
        largest = np.argsort(-size, kind="stable")[: max(_MOST_DOTS // len(drawn), _FEWEST_ROWS)]
        mean = np.nansum(values[:, drawn] * n[:, drawn], axis=1) / np.maximum(
            n[:, drawn].sum(axis=1), 1
        )
        rows = sorted(largest[size[largest] > 0].tolist(), key=lambda at: -mean[at])
        figures.append(
            _dots(
                view,
                f"{metric.label} by {kind}",
                f"{metric.direction.capitalize()}."
                + (f" The {len(rows)} largest are drawn." if len(largest) < len(scopes) else ""),
                kind,
                [scope.title for scope in scopes],
                [head(view.link(scope, scope.title)) for scope in scopes],
                rows,
                models,
                _Estimates(values, summary[f"{metric.key}_low"], summary[f"{metric.key}_high"], n),
                metric.spec,
                [NAIVE_KEY] if metric.is_skill else [],
            )
        )
    return figures


def misjudged_teams(view: View) -> tuple[Markup, Figure | None]:
    """Each model's most over- and under-rated team, and the figure of every team."""
    site = view.site
    bias = team_bias(view.standings, *site.team_codes)
    models = [model for model in view.standings.order if bias.n[:, model].any()]
    if not models:
        return Markup(), None
    names = [site.team_names[team] for team in bias.teams]
    spec = "+.1%" if not bias.by_margin else "+.1f" if np.nanmax(np.abs(bias.mean)) > 3 else "+.2f"
    unit = "Predicted minus actual margin" if bias.by_margin else "Predicted minus actual win rate"
    drawn = _drawn_models(view, models)
    # Teams with a match or two would fill both ends of the order by chance alone.
    regular = bias.n >= bias.n.max(axis=0) / 2
    mean = np.nansum(bias.mean[:, drawn], axis=1)
    order = [at for at in np.argsort(-mean, kind="stable").tolist() if regular[at, drawn].any()]
    half = max(_MOST_DOTS // len(drawn), _FEWEST_ROWS) // 2
    figure = _dots(
        view,
        "Over- and under-rated teams",
        f"{unit}, per match. Right of zero is over-rated."
        + (" Both ends of the order are drawn." if len(order) > 2 * half else ""),
        "team",
        names,
        [head(text(name)) for name in names],
        order if len(order) <= 2 * half else order[:half] + order[-half:],
        models,
        _Estimates(bias.mean, bias.mean - bias.half_width, bias.mean + bias.half_width, bias.n),
        spec,
    )
    rows = [
        row(
            [
                head(view.labels[model]),
                *(_extreme(bias, regular, names, model, side, spec) for side in (1, -1)),
            ]
        )
        for model in models
    ]
    columns = [
        column(f"Most {end}-rated", f"{unit}, per match.", words=True) for end in ("over", "under")
    ]
    return table("Most misjudged teams", [MODEL, *columns], rows), figure


def _extreme(
    bias: TeamBias, regular: Array, names: Sequence[str], model: int, side: int, spec: str
) -> str:
    lean = np.where(regular[:, model], bias.mean[:, model] * side, -np.inf)
    at = int(np.argmax(lean))
    if lean[at] <= 0:
        return words("–")
    detail = f"{shown(bias.mean[at, model], spec)} a match, over {bias.n[at, model]:,}"
    return words(text(names[at]) + small(detail))

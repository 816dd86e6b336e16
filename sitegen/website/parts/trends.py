"""Figures of the models across time."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sitegen.arrays import Array, codes, sort_order
from sitegen.charts.palette import GREY
from sitegen.reporting.findings import in_sentence
from sitegen.scoring.metrics import METRICS, Metric
from sitegen.scoring.periods import Periods, by_round
from sitegen.scoring.summary import Summary, running
from sitegen.website.html import Figure, Key, column, head, lists, row, table, text
from sitegen.website.site import Site, View

CORE_CHARTS = ("accuracy", "brier_skill", "log_loss", "rmse")
NAIVE_KEY = Key("Naive model", "naive")
_MOST_VERSION_LABELS = 5
_MOST_COLUMNS = 8


def axis_format(spec: str) -> str:
    return "~%" if spec.endswith("%") else ",~f"


def legend(site: Site, models: Sequence[int]) -> list[Key]:
    """Grey models share one entry, from which the page's script offers each by name."""
    grey = [code for code in models if site.slots[code] == GREY]
    if len(grey) < 2:
        return [*map(site.key, models)]
    return [
        *(site.key(code) for code in models if code not in grey),
        Key(f"{len(grey)} others", GREY, -1),
    ]


def lines(
    site: Site,
    metric: Metric,
    title: str,
    unit: str,
    labels: Sequence[str],
    models: dict[int, int],
    summary: Summary,
    naive: Summary | None,
    versions: Sequence[dict[str, Any]] = (),
) -> Figure | None:
    """`summary` is shaped periods × models; `models` maps each model's code to its column."""
    values, counts = summary[metric.key], summary[metric.count]
    models = {code: at for code, at in models.items() if counts[:, at].any()}
    if not models or np.isfinite(values[:, list(models.values())]).any(axis=1).sum() < 2:
        return None
    series = {code: (values[:, at].tolist(), counts[:, at].tolist()) for code, at in models.items()}
    names = [site.analysis.model_names[code] for code in series]
    columns = list(series.values())
    reference = [0.0] * len(labels) if metric.is_skill or metric.key == "bias" else None
    if naive and metric.naive:
        reference = naive[metric.naive].ravel().tolist()
        columns.append((reference, naive[metric.count].ravel().tolist()))
        names.append("Naive model")
    show = metric.show
    cells = [
        [
            f"<td>{show(v)}<small>{n:,}</small></td>" if n else "<td>–</td>"
            for v, n in zip(*pair, strict=True)
        ]
        for pair in columns
    ]
    last = {
        name: next((v for v in reversed(y) if v == v), np.nan)
        for name, (y, _) in zip(names[:_MOST_COLUMNS], columns, strict=False)
    }
    infinite = " An infinite value leaves a gap." if np.isinf(values).any() else ""
    return Figure(
        "lines",
        title,
        f"{metric.direction.capitalize()}.{infinite}",
        f"Line chart from {labels[0]} to {labels[-1]}. Latest {in_sentence(metric)}: "
        + ", ".join(f"{name} {show(value)}" for name, value in last.items())
        + ".",
        {
            # Grey lines go first, to be drawn underneath.
            "models": [
                site.series(code) | lists(y=y) | {"n": n}
                for code, (y, n) in sorted(series.items(), key=lambda item: -site.slots[item[0]])
            ],
            "naive": [lists(y=reference, n=[])] if reference else [],
            "versions": [mark for mark in versions if mark["id"] in series],
        },
        {
            "labels": labels,
            "ticks": round(1 / (26 + 7 * max(map(len, labels))), 4),
            "axisFormat": axis_format(metric.spec),
            "valueFormat": metric.spec,
        },
        table(
            title,
            [
                column(unit.capitalize(), words=True),
                *(column(text(name), "The small figure counts matches.") for name in names),
            ],
            [
                row([head(text(label), at), *line])
                for at, (label, *line) in enumerate(zip(labels, *cells, strict=True))
            ],
        ),
        [*legend(site, list(series)), *([NAIVE_KEY] if reference and metric.key != "bias" else [])],
        across=unit.capitalize()
        if labels[0].isdecimal() and unit not in ("season", "year")
        else "",
    )


def _columns(view: View, only: int | None) -> dict[int, int]:
    return {view.codes[model]: model for model in view.standings.order if only in (None, model)}


def over_time(
    view: View, keys: Sequence[str] = CORE_CHARTS, only: int | None = None
) -> list[Figure]:
    """With `only`, one model beside the naive model on that model's own matches."""
    if not (periods := view.periods):
        return []
    summary, naive = view.by_period
    versions = version_marks(view, periods)
    if only is not None:
        naive = {name: values[:, only] for name, values in summary.items()}
    figures = (
        lines(
            view.site,
            METRICS[key],
            f"{METRICS[key].label} by {periods.unit}",
            periods.unit,
            periods.labels,
            _columns(view, only),
            summary,
            naive,
            versions,
        )
        for key in keys
    )
    return [*filter(None, figures)]


def race(view: View, keys: Sequence[str] = (), only: int | None = None) -> list[Figure]:
    """The totals so far, round by round."""
    standings, rounds = view.standings, by_round(view.analysis, view.standings)
    summary = running(standings.by_group(rounds.of_row, len(rounds.labels)))
    keys = keys or [ranking.loss.headline.key for ranking in standings.rankings]
    naive = (
        running(standings.naive_by_group(rounds.of_row, len(rounds.labels)))
        if "accuracy" in keys
        else None
    )
    versions = version_marks(view, rounds)
    figures = (
        lines(
            view.site,
            METRICS[key],
            f"{METRICS[key].label} so far, after each round",
            "round",
            rounds.labels,
            _columns(view, only),
            summary,
            naive,
            versions,
        )
        for key in keys
    )
    return [*filter(None, figures)]


def version_marks(view: View, periods: Periods) -> list[dict[str, Any]]:
    """Where each model's later versions first appear."""
    column_ = view.analysis.dataset.forecasts["version"]
    names = column_.cat.categories
    if len(names) < 2:
        return []
    scores = view.standings.scores
    version: Array = codes(column_.iloc[scores.forecast])
    in_time = sort_order(periods.of_row, view.analysis.day[scores.match])
    marks = []
    for model, code in enumerate(view.codes):
        rows = in_time[(view.standings.model[in_time] == model) & (version[in_time] >= 0)]
        for first in rows[np.sort(np.unique(version[rows], return_index=True)[1])[1:]].tolist():
            name = names[version[first]]
            tip = f"{view.names[model]} changed to version {name}"
            marks.append(
                view.site.series(code) | {"x": int(periods.of_row[first]), "text": name, "tip": tip}
            )
    return marks if len(marks) <= _MOST_VERSION_LABELS else [mark | {"text": ""} for mark in marks]

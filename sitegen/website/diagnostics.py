"""The figures on a model's own page: calibration, margins, lead time and versions."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from markupsafe import Markup

from sitegen.arrays import Array, codes
from sitegen.problems import counted
from sitegen.scoring.calibration import FEWEST_FOR_DIAGRAM, HISTOGRAM_BINS, Calibration, calibrate
from sitegen.scoring.lead_time import lead_time
from sitegen.scoring.margins import error_spread, margin_fit
from sitegen.scoring.metrics import METRICS, shown
from sitegen.scoring.summary import Naive, summarise
from sitegen.website.boards import MATCHES, main_metrics, metric_cell
from sitegen.website.html import (
    Figure,
    Key,
    cell,
    column,
    count,
    head,
    metric_column,
    plain,
    row,
    small,
    table,
    text,
)
from sitegen.website.site import View
from sitegen.website.trends import lines

_READINGS = {
    "overconfident": "Overconfident: its favourites win less often than it says.",
    "underconfident": "Underconfident: its favourites win more often than it says.",
    "leans home": "It over-rates the home side.",
    "leans away": "It under-rates the home side.",
}
_FEWEST_TO_CLEAR = 100
_HISTOGRAM_HEIGHT = 0.16
_SPLIT = {
    "miscalibration": (
        "What the Brier score would fall by if the probabilities were recalibrated. Lower is "
        "better."
    ),
    "discrimination": "How well the forecasts tell wins from losses. Higher is better.",
    "uncertainty": "The naive Brier score: how hard the matches were.",
}


@dataclass(frozen=True)
class Calibrated:
    title: str
    reading: str
    figure: Figure | None
    favourites: Markup
    split: Markup


def calibration(view: View, model: int) -> Calibrated | None:
    scores = view.standings.scores
    rows = (view.standings.model == model) & ~np.isnan(scores.brier)
    if not rows.any():
        return None
    fit = calibrate(scores.p[rows], scores.y[rows])
    reading = " ".join(_READINGS[found] for found in fit.readings) or (
        "No clear sign of over- or underconfidence."
        if fit.n >= _FEWEST_TO_CLEAR
        else "Too few matches to judge its confidence."
    )
    drawable = fit.n >= FEWEST_FOR_DIAGRAM and len(fit.curve[0]) > 1
    parts = [
        fit.miscalibration - fit.discrimination + fit.uncertainty,
        *(getattr(fit, name) for name in _SPLIT),
    ]
    signs = ("", "= ", "− ", "+ ")
    names = {"Brier score": METRICS["brier"].explanation} | {
        name.capitalize(): why for name, why in _SPLIT.items()
    }
    split = table(
        "The Brier score in three parts",
        [column("Part of the score", words=True), column(counted(fit.n, "match", "matches"))],
        [
            row([head(sign + name + small(text(why))), cell(f"{value:.4f}")])
            for sign, (name, why), value in zip(signs, names.items(), parts, strict=True)
        ],
        kind="sum",
    )
    figure = _reliability(view, model, fit, reading) if drawable else None
    return Calibrated(
        view.scope.title, reading, figure, _favourites(fit), split if drawable else Markup()
    )


def _favourites(fit: Calibration) -> Markup:
    draws = any(band.drew for band in fit.favourites)
    rows = [
        row(
            [
                head(f"{band.low}–{band.low + 10}%"),
                *map(count, (band.won, band.drew, band.lost) if draws else (band.won, band.lost)),
                cell(
                    f"{(band.won + band.drew / 2) / (band.won + band.drew + band.lost):.0%}"
                    + small(f"said {band.said:.0%}")
                ),
            ]
        )
        for band in fit.favourites
    ]
    ends = ("Favourite won", "Drew", "Lost") if draws else ("Favourite won", "Lost")
    columns = [
        column("When it said", words=True),
        *map(column, ends),
        column("Win rate", "A draw counts as half a win."),
    ]
    return table("How its favourites did", columns, rows)


def _reliability(view: View, model: int, fit: Calibration, reading: str) -> Figure:
    series = view.site.series(view.codes[model])
    (said, happened), (grid, low, high) = fit.curve, fit.band
    edges = np.linspace(0, 1, HISTOGRAM_BINS + 1)
    bins = np.flatnonzero(fit.histogram)
    middle = np.clip((edges[bins] + edges[bins + 1]) / 2, said[0], said[-1])
    at_middle = zip(
        bins.tolist(),
        *(
            np.interp(middle, x, y).tolist()
            for x, y in ((said, happened), (grid, low), (grid, high))
        ),
        strict=True,
    )
    ranges = [f"{edges[at] * 100:.0f}–{edges[at + 1]:.0%}" for at in range(HISTOGRAM_BINS)]
    return Figure(
        "plot",
        f"Calibration of {view.names[model]}"
        + (f": {view.scope.title}" if view.scope.kind == "level" else ""),
        f"How often the home side won, over {counted(fit.n, 'match', 'matches')}. Nearer the "
        "diagonal is better. Bars count forecasts.",
        f"Reliability diagram. {reading}",
        {
            "curves": [
                series
                | {
                    "x": plain(said.tolist()),
                    "y": plain(happened.tolist()),
                    "tip": [
                        f"Said {x:.0%}, happened {y:.0%}"
                        for x, y in zip(said, happened, strict=True)
                    ],
                }
            ],
            "band": [
                {"x": plain(grid.tolist()), "y": plain(low.tolist()), "y2": plain(high.tolist())}
            ],
            "reference": [{"x": [0, 1], "y": [0, 1]}],
            "bars": [
                series
                | {
                    "x": plain(edges[bins].tolist()),
                    "x2": plain(edges[bins + 1].tolist()),
                    "y": plain(
                        (fit.histogram[bins] / fit.histogram.max() * _HISTOGRAM_HEIGHT).tolist()
                    ),
                    "tip": [
                        f"{counted(fit.histogram[at], 'forecast')} of {ranges[at]}" for at in bins
                    ],
                }
            ],
        },
        {"xFormat": "~%", "yFormat": "~%"},
        table(
            "Calibration",
            [
                column("Said", words=True),
                column("Forecasts"),
                column("Happened"),
                column("Luck could explain"),
            ],
            [
                row(
                    [
                        head(ranges[at]),
                        count(fit.histogram[at]),
                        cell(f"{y:.0%}"),
                        cell(f"{a:.0%} to {b:.0%}"),
                    ]
                )
                for at, y, a, b in at_middle
            ],
        ),
        [Key("Perfect calibration", "naive"), Key("What luck could explain", "band")],
        across="The home side's chance, as forecast",
        height=320,
    )


def _span(*values: Array) -> list[float | None]:
    low, high = min(float(v.min()) for v in values), max(float(v.max()) for v in values)
    pad = (high - low) * 0.05 or 1
    return plain([low - pad, high + pad])


def margin_figures(view: View, model: int) -> list[Figure]:
    scores = view.standings.scores
    rows = (view.standings.model == model) & ~np.isnan(scores.squared_error)
    if rows.sum() < 2:
        return []
    series = view.site.series(view.codes[model])
    predicted, actual = scores.margin[rows], scores.actual_margin[rows]
    fit = margin_fit(predicted, actual)
    x, y, low, high = (values.tolist() for values in (fit.predicted, fit.actual, fit.low, fit.high))
    names = (
        [counted(n, "match", "matches") for n in fit.n]
        if fit.grouped
        else [*map(view.site.result, scores.match[rows].tolist())]
    )
    said, got = (
        [shown(v, "+.1f") for v in x],
        [shown(v, "+.1f" if fit.grouped else "+g") for v in y],
    )
    spread = [
        small(f"{shown(a, '+g')} to {shown(b, '+g')}" if fit.grouped else "")
        for a, b in zip(low, high, strict=True)
    ]
    across = _span(fit.predicted)
    figures = [
        Figure(
            "plot",
            "Actual against predicted margin",
            "Nearer the diagonal is better."
            + (
                " Each dot is a group's mean; its line spans the middle 80% of results."
                if fit.grouped
                else ""
            ),
            f"Scatter chart of {counted(len(actual), 'match', 'matches')}, with a mean error of "
            f"{np.abs(predicted - actual).mean():.2f}.",
            {
                "points": [
                    series
                    | {
                        "x": plain(x),
                        "y": plain(y),
                        "low": plain(low),
                        "high": plain(high),
                        "tip": [*map("{}: predicted {}, actual {}".format, names, said, got)],
                    }
                ],
                "reference": [{"x": across, "y": across}],
            },
            {
                "xSpan": across,
                "ySpan": _span(fit.low, fit.high, fit.actual, np.array(across)),
                "xFormat": "~f",
                "yFormat": "~f",
            },
            table(
                "Actual against predicted margin",
                [
                    column("Group" if fit.grouped else "Match", words=True),
                    column("Predicted"),
                    column("Actual"),
                ],
                [
                    row([head(text(name)), cell(a), cell(b + c)])
                    for name, a, b, c in zip(names, said, got, spread, strict=True)
                ],
            ),
            [Key("Exactly right", "naive")],
            across="Predicted margin, home minus away",
            height=300,
        )
    ]
    if errors := error_spread(predicted - actual):
        edges, counts, normal = (
            errors.edges.tolist(),
            errors.counts.tolist(),
            errors.normal.tolist(),
        )
        ranges = [
            f"{shown(round(a, 6), '+g')} to {shown(round(b, 6), '+g')}" for a, b in pairwise(edges)
        ]
        figures.append(
            Figure(
                "plot",
                "Spread of margin errors",
                "Matches by size of error. Narrower, and centred on zero, is better.",
                f"Histogram with mean {shown((predicted - actual).mean(), '+.2f')} and standard "
                f"deviation {(predicted - actual).std():.2f}.",
                {
                    "bars": [
                        series
                        | {
                            "x": plain(edges[:-1]),
                            "x2": plain(edges[1:]),
                            "y": counts,
                            "tip": [
                                f"{span}: {counted(n, 'match', 'matches')}"
                                for span, n in zip(ranges, counts, strict=True)
                            ],
                        }
                    ],
                    "reference": [
                        {
                            "x": plain(((errors.edges[:-1] + errors.edges[1:]) / 2).tolist()),
                            "y": plain(normal),
                        }
                    ],
                },
                {
                    "xSpan": plain([edges[0], edges[-1]]),
                    "ySpan": plain([0, max(*counts, *normal) * 1.05]),
                    "xFormat": "~f",
                    "yFormat": ",~f",
                },
                table(
                    "Spread of margin errors",
                    [column("Error", words=True), MATCHES, column("Normal curve")],
                    [
                        row([head(span), count(n), cell(f"{expected:,.1f}")])
                        for span, n, expected in zip(ranges, counts, normal, strict=True)
                    ],
                ),
                [Key("Normal curve", "naive")],
                across="Predicted minus actual margin",
                height=300,
            )
        )
    return figures


def lead_time_figures(view: View, model: int) -> list[Figure]:
    code = view.codes[model]
    if not (found := lead_time(view.analysis, code)):
        return []
    labels = [counted(days, "day") if days else "Latest" for days in found.days]
    summary = {name: values[:, None] for name, values in found.summary.items()}
    metrics = [
        METRICS[key]
        for key in ("brier_skill", "rmse_skill")
        if found.summary[METRICS[key].count].any()
    ]
    figures = (
        lines(
            view.site,
            metric,
            f"{metric.label} by days ahead",
            "forecast standing at",
            labels,
            {code: 0},
            summary,
            summary,
        )
        for metric in metrics or [METRICS["accuracy"]]
    )
    return [*filter(None, figures)]


def versions(view: View, model: int) -> Markup:
    """Each version on its own matches, against the naive model of all of them."""
    standings, column_ = view.standings, view.analysis.dataset.forecasts["version"]
    rows = np.flatnonzero(standings.model == model)
    scores = standings.scores.take(rows)
    present, group = np.unique(codes(column_)[scores.forecast], return_inverse=True)
    if len(present) < 2:
        return Markup()
    summary = summarise(
        scores, group, len(present), Naive(*(part[rows] for part in standings.naive))
    )
    metrics = [metric for metric in main_metrics(view) if summary[metric.count].any()]
    names = [*column_.cat.categories, "Not stated"]
    order = sorted(
        range(len(present)),
        key=lambda at: np.nan_to_num(view.analysis.day[scores.match[group == at]]).min(),
    )
    body = [
        row(
            [
                head(
                    text(names[present[at]]) + small(view.site.dates(scores.match[group == at])),
                    place,
                ),
                count(summary["n"][at]),
                *(metric_cell(metric, summary, at) for metric in metrics),
            ]
        )
        for place, at in enumerate(order)
    ]
    return table(
        "By version", [column("Version", words=True), MATCHES, *map(metric_column, metrics)], body
    )

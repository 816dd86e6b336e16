"""A model's calibration: the diagram, the plain table and the split of its Brier score."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from markupsafe import Markup

from sitegen.problems import counted
from sitegen.scoring.calibration import FEWEST_FOR_DIAGRAM, HISTOGRAM_BINS, Calibration, calibrate
from sitegen.scoring.metrics import METRICS
from sitegen.website.html import (
    Figure,
    Key,
    cell,
    column,
    count,
    head,
    lists,
    row,
    small,
    table,
    text,
)
from sitegen.website.site import View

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
    reading = " ".join(view.site.sides.worded(_READINGS[found]) for found in fit.readings) or (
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
        [column("Part of the score", words=True), column(counted(fit.n, "match"))],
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
    ranges = [f"{low * 100:.0f}–{high:.0%}" for low, high in pairwise(edges)]
    rows = [
        row(
            [
                head(ranges[at]),
                count(fit.histogram[at]),
                cell(f"{y:.0%}"),
                cell(f"{a:.0%} to {b:.0%}"),
            ]
        )
        for at, y, a, b in at_middle
    ]
    columns = [
        column("Said", words=True),
        *map(column, ("Forecasts", "Happened", "Luck could explain")),
    ]
    curve = lists(x=said, y=happened)
    curve["tip"] = [*map("Said {:.0%}, happened {:.0%}".format, said, happened)]
    heights = fit.histogram[bins] / fit.histogram.max() * _HISTOGRAM_HEIGHT
    bars = lists(x=edges[bins], x2=edges[bins + 1], y=heights)
    bars["tip"] = [f"{counted(fit.histogram[at], 'forecast')} of {ranges[at]}" for at in bins]
    level = f": {view.scope.title}" if view.scope.kind == "level" else ""
    return Figure(
        "plot",
        f"Calibration of {view.names[model]}{level}",
        f"How often the {view.site.sides.home} side won, over {counted(fit.n, 'match')}. "
        "Nearer the diagonal is better. Bars count forecasts.",
        f"Reliability diagram. {reading}",
        {
            "curves": [series | curve],
            "band": [lists(x=grid, y=low, y2=high)],
            "reference": [lists(x=[0, 1], y=[0, 1])],
            "bars": [series | bars],
        },
        {"xFormat": "~%", "yFormat": "~%"},
        table("Calibration", columns, rows),
        [Key("Perfect calibration", "naive"), Key("What luck could explain", "band")],
        across=f"The {view.site.sides.home} side's chance, as forecast",
        height=320,
    )

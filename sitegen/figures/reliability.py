"""A model's calibration: the diagram, the plain table and the split of its Brier score."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from sitegen.basics.wording import counted, percent
from sitegen.figures.chart import Chart, Key, chart_numbers
from sitegen.figures.data import NO_TABLE, Cell, Row, Table, column, count
from sitegen.figures.view import View
from sitegen.scoring.calibration import FEWEST_FOR_DIAGRAM, HISTOGRAM_BINS, Calibration, calibrate
from sitegen.targets.chance import Chance
from sitegen.targets.winner import WINNER

_READINGS = {
    "overconfident": "overconfident: its favourites win less often than it says",
    "underconfident": "underconfident: its favourites win more often than it says",
    "leans home": "too kind to the home side",
    "leans away": "too hard on the home side",
}
_FEWEST_TO_CLEAR = 100
_HISTOGRAM_HEIGHT = 0.16


@dataclass(frozen=True)
class Calibrated:
    title: str
    reading: str
    figure: Chart | None
    favourites: Table
    split: Table


def calibration(view: View, model: str, target: Chance) -> Calibrated | None:
    own = view.sample.take(view.sample.is_by(model) & view.sample.scored_on(target))
    if not len(own):
        return None
    fit = calibrate(own[target.said], own[target.actual])
    readings = (
        f"It is {'' if proved else 'probably '}{_READINGS[one]}."
        for one, proved in fit.readings.items()
    )
    reading = view.labels.sides.worded(" ".join(readings)) or (
        "No clear sign of over- or underconfidence."
        if fit.n >= _FEWEST_TO_CLEAR
        else "Too few matches to judge its confidence."
    )
    if fit.n < FEWEST_FOR_DIAGRAM or len(fit.curve[0]) < 2:
        return Calibrated(view.scope.title, reading, None, _favourites(fit), NO_TABLE)
    return Calibrated(
        view.scope.title,
        reading,
        _diagram(
            view,
            model,
            fit,
            reading,
            bool((own["draw_prob"] > 0).any()) and view.analysis.settings.draws != "exclude",
        ),
        _favourites(fit),
        _split(fit),
    )


def _split(fit: Calibration) -> Table:
    parts = (
        (
            "Brier score",
            WINNER.brier.explanation,
            fit.miscalibration - fit.discrimination + fit.uncertainty,
        ),
        (
            "= Miscalibration",
            "What the Brier score would fall by if the probabilities were recalibrated. Lower is "
            "better.",
            fit.miscalibration,
        ),
        (
            "− Discrimination",
            "How well the forecasts tell wins from losses. Higher is better.",
            fit.discrimination,
        ),
        ("+ Uncertainty", "The naive Brier score: how hard the matches were.", fit.uncertainty),
    )
    columns = [column("Part of the score", words=True), column(counted(fit.n, "match"))]
    rows = [Row([Cell(name, (why,)), Cell(f"{value:.4f}")]) for name, why, value in parts]
    return Table("The Brier score in three parts", columns, rows, look="sum")


def _favourites(fit: Calibration) -> Table:
    has_draws, rows = any(band.drew for band in fit.favourites), []
    for low, said, won, drew, lost in fit.favourites:
        rate = Cell(f"{(won + drew / 2) / (won + drew + lost):.0%}", (f"said {said:.0%}",))
        counts = (won, drew, lost) if has_draws else (won, lost)
        rows.append(Row([Cell(f"{low}–{low + 10}%"), *map(count, counts), rate]))
    ends = ("Favourite won", "Drew", "Lost") if has_draws else ("Favourite won", "Lost")
    columns = [
        column("When it said", words=True),
        *map(column, ends),
        column("Wins + ½ draws" if has_draws else "Win rate"),
    ]
    return Table("How its favourites did", columns, rows)


def _diagram(view: View, model: str, fit: Calibration, reading: str, with_draws: bool) -> Chart:
    series, home = view.labels.series(model), view.labels.sides.home
    (said, happened), (grid, low, high) = fit.curve, fit.band
    edges, bins = np.linspace(0, 1, HISTOGRAM_BINS + 1), np.flatnonzero(fit.histogram)
    middle = np.clip((edges[bins] + edges[bins + 1]) / 2, said[0], said[-1])
    has_draws = any(band.drew for band in fit.favourites) or bool((fit.happened % 1).any())
    ranges = [f"{low * 100:.0f}–{high:.0%}" for low, high in pairwise(edges)]
    rows = [
        Row(
            [
                Cell(ranges[at]),
                count(fit.histogram[at]),
                *(Cell(percent(y)) for y in (fit.happened[at] / fit.histogram[at], fitted)),
            ]
        )
        for at, fitted in zip(
            bins.tolist(), np.interp(middle, said, happened).tolist(), strict=True
        )
    ]
    columns = [column("Said", words=True), *map(column, ("Forecasts", "Happened", "Fitted curve"))]
    curve = chart_numbers(x=said, y=happened)
    curve["tip"] = [*map("Said {:.0%}, fitted {:.0%}".format, said, happened, strict=True)]
    heights = fit.histogram[bins] / fit.histogram.max() * _HISTOGRAM_HEIGHT
    bars = chart_numbers(x=edges[bins], x2=edges[bins + 1], y=heights)
    bars["tip"] = [f"{counted(fit.histogram[at], 'forecast')} of {ranges[at]}" for at in bins]
    half_a_draw = ", plus half that of a draw" if with_draws else ""
    return Chart(
        "plot",
        f"Calibration of {view.names[model]}",
        f"A curve fitted to the {home} side's results in {counted(fit.n, 'match')}"
        f"{', with a draw as half a win' if has_draws else ''}. Nearer the diagonal is "
        "better, though luck usually takes it outside the band somewhere. Bars count forecasts.",
        f"Reliability diagram. {reading}",
        {
            "curves": [series | curve],
            "band": [chart_numbers(x=grid, y=low, y2=high)],
            "reference": [chart_numbers(x=[0, 1], y=[0, 1])],
            "bars": [series | bars],
        },
        {"xFormat": "~%", "yFormat": "~%"},
        Table("Calibration", columns, rows),
        [Key("Perfect calibration", "naive"), Key("Luck's 95% range at each point", "band")],
        across=f"The {home} side's chance{half_a_draw}, as forecast",
        height=320,
    )

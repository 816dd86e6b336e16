"""A model's calibration: the diagram, the plain table and the split of its Brier score."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from sitegen.basics.arrays import Array
from sitegen.basics.wording import counted, percent
from sitegen.figures.chart import Chart, Key, chart_numbers
from sitegen.figures.data import NO_TABLE, Cell, Row, Table, column, count
from sitegen.figures.sureness import PROVED
from sitegen.figures.view import View
from sitegen.scoring.calibration import FEWEST_FOR_DIAGRAM, HISTOGRAM_BINS, Calibration, calibrate
from sitegen.scoring.sample import Sample
from sitegen.targets.chance import Chance
from sitegen.targets.target import Target
from sitegen.targets.winner import WINNER

_OF_A_SIDE = {
    "overconfident": "overconfident: its favourites win less often than it says",
    "underconfident": "underconfident: its favourites win more often than it says",
    "too high": "too kind to the home side",
    "too low": "too hard on the home side",
}
_OF_AN_EVENT = {
    "overconfident": "overconfident: its chances of {} vary more than the results bear out",
    "underconfident": "underconfident: its chances of {} vary less than they should",
    "too high": "too ready to expect {}",
    "too low": "too slow to expect {}",
}
_NO_SIGN = "No clear sign of over- or underconfidence."
_FEWEST_TO_CLEAR = 100
_HISTOGRAM_HEIGHT = 0.16


@dataclass(frozen=True)
class Calibrated:
    title: str
    reading: str
    figure: Chart | None
    favourites: Table
    split: Table


class _Subject(NamedTuple):
    """What some chances are of, in the words that a diagram needs."""

    title: str  # of the diagram
    fitted_to: str
    across: str


def calibration(view: View, model: str, target: Target) -> Calibrated | None:
    """Whether a model's chances on a target come true. For three outcomes, those are the draw's."""
    own = view.sample.take(view.sample.is_by(model) & view.sample.scored_on(target))
    name = view.names[model] + (f", {view.scope.title} matches" if view.scope.level else "")
    if not len(own):
        return None
    if target is WINNER:
        fit, home = calibrate(own["p"], own["outcome"]), view.labels.sides.home
        has_draws = (own["draw_prob"] > 0).any() and view.analysis.settings.draws != "exclude"
        across = f"The {home} side's chance{', plus half that of a draw' if has_draws else ''}"
        subject = _Subject(f"Calibration of {name}", f"the {home} side's results", across)
        reading = view.labels.sides.worded(_reading(fit, _OF_A_SIDE))
        bands = _favourites(fit)
    else:
        event, said, happened = _event(own, target)
        fit = calibrate(said, happened, has_sides=False)
        subject = _Subject(
            f"Calibration of {name}: {event}", "what happened", f"The chance of {event}"
        )
        reading = (
            f"Its chance of {event} was {percent(said.mean())} on average, and that happened in "
            f"{percent(happened.mean())} of {counted(fit.n, 'match')}. "
        ) + _reading(fit, _OF_AN_EVENT).replace("{}", event)
        bands = _how_often(fit, event)
    if fit.n < FEWEST_FOR_DIAGRAM or len(fit.curve[0]) < 2:
        return Calibrated(view.scope.title, reading, None, bands, NO_TABLE)
    diagram = _diagram(view.labels.series(model), fit, subject, reading)
    return Calibrated(view.scope.title, reading, diagram, bands, _split(fit, target is WINNER))


def _event(own: Sample, target: Target) -> tuple[str, Array, Array]:
    """What a target's chances are of; the chances; and 1 wherever it happened."""
    if isinstance(target, Chance):
        return target.event, own[target.said], own[target.actual]
    return "a draw", own["draw_prob"], (own["outcome"] == 0.5).astype(float)


def _reading(fit: Calibration, faults: Mapping[str, str]) -> str:
    """Whether it is overconfident, which is always answered; and then any lean."""
    found = [
        f"It is {faults[one]}. That is {PROVED}." if is_proved else f"It seems {faults[one]}."
        for one, is_proved in fit.readings.items()
    ]
    if not fit.readings.keys() & {"overconfident", "underconfident"}:
        is_clear = fit.n >= _FEWEST_TO_CLEAR
        found.insert(0, _NO_SIGN if is_clear else "Too few matches to judge its confidence.")
    return " ".join(found)


def _how_often(fit: Calibration, event: str) -> Table:
    rows = []
    for low, said, happened, _, did_not in fit.bands:
        rate = Cell(f"{happened / (happened + did_not):.0%}", (f"said {said:.0%}",))
        rows.append(
            Row([Cell(f"{low}–{low + 10}%"), count(happened + did_not), count(happened), rate])
        )
    columns = [column("When it said", words=True), *map(column, ("Matches", "Happened", "Rate"))]
    return Table(f"The rate of {event}", columns, rows)


def _split(fit: Calibration, has_sides: bool) -> Table:
    cases = "wins from losses" if has_sides else "when it happens from when it does not"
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
            f"How well the forecasts tell {cases}. Higher is better.",
            fit.discrimination,
        ),
        ("+ Uncertainty", "The naive Brier score: how hard the matches were.", fit.uncertainty),
    )
    columns = [column("Part of the score", words=True), column(counted(fit.n, "match"))]
    rows = [Row([Cell(name, (why,)), Cell(f"{value:.4f}")]) for name, why, value in parts]
    return Table("The Brier score in three parts", columns, rows, look="sum")


def _favourites(fit: Calibration) -> Table:
    has_draws, rows = any(band.drew for band in fit.bands), []
    for low, said, won, drew, lost in fit.bands:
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


def _diagram(series: dict[str, Any], fit: Calibration, subject: _Subject, reading: str) -> Chart:
    (said, happened), (grid, low, high) = fit.curve, fit.band
    edges, bins = np.linspace(0, 1, HISTOGRAM_BINS + 1), np.flatnonzero(fit.histogram)
    middle = np.clip((edges[bins] + edges[bins + 1]) / 2, said[0], said[-1])
    has_draws = any(band.drew for band in fit.bands) or bool((fit.happened % 1).any())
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
    return Chart(
        "plot",
        subject.title,
        f"A curve fitted to {subject.fitted_to} in {counted(fit.n, 'match')}"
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
        measure="How often it happened",
        across=f"{subject.across}, as forecast",
        height=320,
    )

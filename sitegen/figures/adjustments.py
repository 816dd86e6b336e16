"""An adjustment in the modeller's terms, its formula, and the table of them."""

import math
from collections.abc import Iterable
from typing import Any

lazy from scipy.special import expit

from sitegen.basics.wording import DASH, Sides, percent, shown, shown_interval
from sitegen.figures.boards import MATCHES
from sitegen.figures.data import Cell, Row, Table, column, count, notes_of
from sitegen.figures.view import Labels
from sitegen.scoring.adjustments import Adjustable
from sitegen.scoring.intervals import Z
from sitegen.targets import TARGETS
from sitegen.targets.chance import Chance
from sitegen.targets.number import Number
from sitegen.targets.winner import WINNER

type Line = Any  # a row of Advice.adjustments or Advice.blends, as `itertuples` gives it

GAIN = column("Gain", "The share of the loss that it saved on later matches than it was fitted to.")


def target_of(line: Line) -> Adjustable:
    return next(t for t in TARGETS if t.key == line.target and isinstance(t, Chance | Number))


def subject(target: Adjustable) -> str:
    """What a model is said to give, such as `margins`."""
    return "chances of winning" if target is WINNER else target.forecasts


def loss_name(target: Adjustable) -> str:
    return "Brier score" if isinstance(target, Chance) else f"squared {target.noun} error"


def in_words(line: Line, sides: Sides) -> str:
    """The fault that a line corrects: its scale, its lean or, if neither is clear alone, both."""
    target = target_of(line)
    is_off_scale, leans = line.slope_low > 1 or line.slope_high < 1, abs(line.lean_z) > Z
    faults = []
    if math.isfinite(line.slope) and (is_off_scale or not leans):
        faults.append(_scale(line, target))
    if math.isfinite(line.offset) and (leans or not is_off_scale):
        faults.append(sides.worded(_lean(line, target)))
    return " ".join(faults)


def _scale(line: Line, target: Adjustable) -> str:
    own, slope = f"Its {subject(target)}", shown(line.slope, ".2f")
    if line.slope_high < 0:
        return f"{own} point the wrong way: check their sign, and which side is which."
    fault = f"{own} are too {'timid' if line.slope > 1 else 'bold'}"
    if line.slope < 0:
        fault = f"{own} seem to say nothing of the result"
    if isinstance(target, Chance):
        return f"{fault}: multiply their log-odds by {slope}."
    if target.is_about_the_winner:
        return f"{fault}: multiply them by {slope}."
    return f"{fault}: multiply their distance from {line.usual:.3g} by {slope}."


def _lean(line: Line, target: Adjustable) -> str:
    rates, level = ("under-rates", "low") if line.lean > 0 else ("over-rates", "high")
    if isinstance(target, Chance):
        said, right = percent(expit(line.usual)), percent(expit(line.usual + line.lean))
        what = "home sides" if target.is_about_the_winner else target.event
        return f"It {rates} {what}: where it says {said}, it should say {right}."
    # A lean of under 1 is usually in goals or runs, where points would mean a league's.
    size = (
        f"{abs(line.lean):.1f} points" if abs(line.lean) >= 1 else f"{abs(line.lean):.2f} a match"
    )
    if target.is_about_the_winner:
        return f"It {rates} home sides by {size}."
    return f"Its {subject(target)} are too {level}, by {size}."


def formula(line: Line, draws: str) -> str:
    """Python that applies a line. `draws` says how a model's chance of a draw is scored, if any."""
    target, slope = target_of(line), 1 if math.isnan(line.slope) else line.slope
    name = "p" if draws and target is WINNER else target.columns[0]
    offset = ""
    if math.isfinite(line.offset):
        offset = f" {'-' if line.offset < 0 else '+'} {abs(line.offset):.3f}"
        offset += " * (1 - neutral)" * line.some_lack_home
    if isinstance(target, Number):
        return f"{name} = {slope:.3f} * {name}{offset}"
    steps = [
        f"log_odds = {slope:.3f} * np.log({name} / (1 - {name})){offset}",
        f"{name} = 1 / (1 + np.exp(-log_odds))",
    ]
    if name == "p":
        before, after = _AROUND_A_DRAW[draws]
        steps = [before, *steps, after]
    return "\n".join(steps)


_AROUND_A_DRAW = {
    "half": (
        "p = home_prob + draw_prob / 2",
        "home_prob = np.clip(p - draw_prob / 2, 0, 1 - draw_prob)",
    ),
    "exclude": ("p = home_prob / (1 - draw_prob)", "home_prob = p * (1 - draw_prob)"),
}


def estimate_cell(line: Line, name: str, spec: str) -> Cell:
    value, low, high = (getattr(line, name + end) for end in ("", "_low", "_high"))
    if math.isnan(value):
        return Cell(DASH)
    return Cell(shown(value, spec), notes_of(shown_interval(low, high, spec)), value=value)


def gain_cell(line: Line) -> Cell:
    if math.isnan(line.gain):
        return Cell(DASH)
    return Cell(shown(line.gain, "+.1%"), notes_of("advised" * line.advised), value=line.gain)


def table(labels: Labels, lines: Iterable[Line], names_models: bool = False) -> Table:
    """The table of some rows of Advice.adjustments."""
    rows = []
    for line in lines:
        head = Cell(subject(target_of(line)).capitalize(), notes_of(line.competition), "words")
        cells = [
            *[labels.model(line.model)] * names_models,
            head,
            count(line.n),
            estimate_cell(line, "slope", ".2f"),
            estimate_cell(line, "offset", "+.2f"),
            gain_cell(line),
        ]
        rows.append(Row(cells))
    columns = [
        *[column("Model", words=True)] * names_models,
        column("Forecasts", words=True),
        MATCHES,
        column("Slope", "What to multiply by, with its 95% interval. A sound model has 1."),
        column("Offset", "What to add then, in log-odds for a chance. A sound model has 0."),
        GAIN,
    ]
    return Table("The adjustments that fit best", columns, rows)

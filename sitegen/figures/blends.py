"""A blend in words, the settings that make it a model, and the table of blends."""

import math
from collections.abc import Iterable

import tomlkit

from sitegen.basics import limits
from sitegen.basics.wording import counted, shown_interval
from sitegen.figures.adjustments import GAIN, Line, estimate_cell, gain_cell, subject, target_of
from sitegen.figures.boards import MATCHES
from sitegen.figures.data import Cell, Row, Table, column, count, notes_of
from sitegen.figures.view import Labels

_A_SMALL_WEIGHT = 0.25


def _weight(line: Line) -> float:
    """The weight as a reader is told it, which gives each of the two a share."""
    return min(max(round(float(line.weight), 2), 0.01), 0.99)


def in_words(labels: Labels, line: Line) -> str:
    own, rival, weight = labels.names[line.model], labels.names[line.rival], _weight(line)
    return (
        f"Blend its {subject(target_of(line))} with those of {rival}: {weight:.0%} {own} and "
        f"{1 - weight:.0%} {rival}."
    )


def settings(line: Line) -> str:
    """The lines of sitegen.toml that add a blend as a model."""
    name, weights = f"{line.model} + {line.rival}"[: limits.NAME_LENGTH], tomlkit.inline_table()
    weights.update({line.model: _weight(line), line.rival: round(1 - _weight(line), 2)})
    return tomlkit.dumps({"models": {name: {"average_of": weights}}}).strip()


def against_yardstick(labels: Labels, line: Line) -> str:
    """Whether a model knows anything that the benchmark or the market does not."""
    rival = labels.names[line.rival]
    if math.isnan(line.p_value + line.weight):
        return ""
    if line.weight_low > 0:
        answer = f"It seems to know something that {rival} does not"
    elif line.weight_high < _A_SMALL_WEIGHT:
        answer = f"It knows little or nothing that {rival} does not"
    else:
        answer = f"It is too soon to say whether it knows anything that {rival} does not"
    interval = shown_interval(line.weight_low, line.weight_high, ".0%")
    return (
        f"{answer}: over {counted(line.n, 'match')}, the best blend of their "
        f"{subject(target_of(line))} gives it a weight of {line.weight:.0%} (95% interval: "
        f"{interval})."
    )


def table(labels: Labels, lines: Iterable[Line], names_models: bool = False) -> Table:
    """The table of some rows of Advice.blends."""
    rows = []
    for line in lines:
        cells = [
            *[labels.model(line.model)] * names_models,
            labels.model(line.rival)._replace(look="words"),
            Cell(subject(target_of(line)).capitalize(), notes_of(line.competition), "words"),
            count(line.n),
            estimate_cell(line, "weight", ".0%"),
            gain_cell(line),
        ]
        rows.append(Row(cells))
    columns = [
        *[column("Model", words=True)] * names_models,
        column("With", words=True),
        column("Forecasts", words=True),
        MATCHES,
        column("Its weight", "The model's share of the best blend, with its 95% interval."),
        GAIN._replace(explanation=f"{GAIN.explanation} That is on the better of the two."),
    ]
    return Table("The blends that fit best", columns, rows)

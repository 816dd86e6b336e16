"""Results that name the winner, or flag it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sitegen.basics.arrays import Array
from sitegen.reading import cells
from sitegen.reading.outcomes import as_outcome
from sitegen.reading.sides import UNKNOWN
from sitegen.starter.inference.column import Column, correlation, share
from sitegen.starter.inference.log import Log
from sitegen.starter.proposal import Question
from sitegen.targets.sides import AWAY, DRAW, HOME

OF_A_RESULT = (
    "actual",
    "result",
    "score",
    "winner",
    "win",
    "team",
    "match",
    "home",
    "away",
    "draw",
)


@dataclass
class Reading:
    """One way to read a log's results."""

    outcome: Array
    margin: Array
    columns: dict[str, Column]
    source: dict[str, Any] = field(default_factory=dict)
    blanks: list[str] = field(default_factory=list)
    question: Question | None = None


def names_a_side(log: Log, column: Column) -> bool:
    """Whether nearly every cell is one of its row's sides, and not always the same one."""
    if column.is_numeric and not set(column.known) <= {1, 2}:
        return False
    sides = log.sides(column)
    said = ~np.isnan(sides)
    is_varied = len(set(sides[said])) > 1 or said.sum() < 8
    return bool(is_varied) and share(sides == UNKNOWN, said) <= 0.1


def strange_words(log: Log, column: Column) -> list[str]:
    """The few cells that name no team at all, such as NC or Unknown."""
    words = set(column.cells[log.sides(column) == UNKNOWN]) - {*log.home, *log.away}
    return sorted(words) if len(words) <= 3 else []


def read_winners(log: Log, candidates: list[Column]) -> Iterator[Reading]:
    named = [
        c
        for c in candidates
        if c.says("winner", "actual", "result") or (c.says("win") and c.says_only("win", "team"))
    ]
    # Winner_elo and Winner_form are each model's pick.
    of_models = [
        c for c in named if c.says("winner") and len(c.words) > 1 and not c.says("actual", "result")
    ]
    if sum(not column.says_only(*OF_A_RESULT) for column in of_models) > 1:
        named = [column for column in named if column not in of_models]
    for column in sorted(
        named, key=lambda c: (not c.says("actual"), not c.says_only(*OF_A_RESULT), -c.filled.sum())
    ):
        if names_a_side(log, column) and (column.says_only(*OF_A_RESULT) or column.says("actual")):
            outcome = as_outcome(log.sides(column))
            decided = ~np.isnan(outcome + log.lean) & (log.lean != 0.5)
            # A winner that is always the favourite is the forecast's.
            if (
                column.says("actual")
                or decided.sum() < 12
                or share((outcome > 0.5) == (log.lean > 0.5), decided) < 0.99
            ):
                yield Reading(
                    outcome, log.margin, {"winner": column}, blanks=strange_words(log, column)
                )


def as_flags(column: Column) -> Array | None:
    if not 1 <= len(column.values) <= 4:
        return None
    try:
        value = {text: cells.outcome(text) for text in column.values}
    except ValueError:
        return None
    return np.array([value.get(text, np.nan) for text in column.cells])


def read_flags(log: Log, candidates: list[Column]) -> Reading | None:
    """Flags whose headers give their side, such as home_win."""
    flags = {
        c: values for c in candidates if not c.says("score") and (values := as_flags(c)) is not None
    }
    for twins in log.twins(list(flags)):
        column = next(iter(twins.values()))
        if not column.says(
            "win", "winner", "result", "actual", "draw"
        ) and not _follow_the_forecasts(log, twins, flags):
            continue
        if (outcome := _flagged({side: flags[one] for side, one in twins.items()})) is None:
            continue
        names = {HOME: "home_won", DRAW: "drawn", AWAY: "away_won"}
        return Reading(outcome, log.margin, {names[side]: column for side, column in twins.items()})
    return None


def _flagged(flags: dict[int, Array]) -> Array | None:
    """The outcomes that flags by side give; None if no side has one, or two are ever set."""
    total = np.nansum([*flags.values()], axis=0)
    if flags.keys() == {DRAW} or total.max() > 1:
        return None
    if HOME in flags and AWAY in flags:
        if_none_is_set = np.nan if DRAW in flags else 0.5
        outcome = np.where(total == 0, if_none_is_set, 0.5 + (flags[HOME] - flags[AWAY]) / 2)
        return np.asarray(np.where(np.isnan(flags[HOME]), np.nan, outcome))
    outcome = flags[HOME] if HOME in flags else 1 - flags[AWAY]
    return np.asarray(np.where(flags.get(DRAW, 0) == 1, 0.5, outcome))


def _follow_the_forecasts(log: Log, twins: dict[int, Column], flags: dict[Column, Array]) -> bool:
    """Unnamed opposite flags are the result if the favourite mostly, but not always, wins."""
    if twins.keys() != {HOME, AWAY}:
        return False
    home, away = flags[twins[HOME]], flags[twins[AWAY]]
    rows = ~np.isnan(home + log.lean)
    is_opposite = share(home + away == 1, rows) > 0.9
    return (
        is_opposite
        and correlation(home, log.lean)[1] > 6
        and share(home == (log.lean > 0.5), rows) < 0.9
    )

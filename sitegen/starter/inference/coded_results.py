"""Results in a code that only the forecasts can explain, or as a pick marked right or wrong."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from sitegen.basics.arrays import Array, first_known
from sitegen.basics.names import name_key
from sitegen.reading import cells
from sitegen.reading.outcomes import as_outcome
from sitegen.reading.vocabulary import meanings_of, plain_words
from sitegen.starter.inference.column import Column, share
from sitegen.starter.inference.log import Log
from sitegen.starter.inference.named_results import OF_A_RESULT, Reading, as_flags, names_a_side
from sitegen.starter.proposal import COLUMNS, SOURCE, Option, Question
from sitegen.targets.sides import DRAW

OVERWHELMING = 5  # as a log likelihood ratio
_HOME_RATE = 0.55
_USUAL_CODES = {
    **dict.fromkeys(("1", "true", "yes", "y", "w", "win", "won"), "home"),
    **dict.fromkeys(("0.5", "d", "t", "draw", "tie"), "draw"),
    **dict.fromkeys(("0", "-1", "false", "no", "n", "l", "loss", "lose", "lost"), "away"),
}
OUTCOMES = {"home": 1.0, "draw": 0.5, "away": 0.0}


def pick_column(log: Log) -> Column | None:
    picks = (
        c
        for c in log.free
        if (c.says("predicted", "pick") or c.words == ("side",))
        and not c.says("other", "spread", "actual", "score")
    )
    return next((c for c in picks if not c.is_numeric and names_a_side(log, c)), None)


def _verdicts(column: Column) -> Array | None:
    try:
        value = {text: cells.verdict(text) for text in column.values[:6]}
    except ValueError:
        return None
    return np.array([value.get(text, np.nan) for text in column.cells]) if value else None


def _judged(log: Log, column: Column) -> Reading | None:
    """The winner, from a pick and whether it was right, in a sport with no draws."""
    pick, right = pick_column(log), _verdicts(column)
    if (
        pick is None
        or right is None
        or DRAW in log.sides(pick)
        or not np.isnan(log.draw_chance).all()
    ):
        return None
    if any(c.says("spread") for c in log.columns) or "push" in map(name_key, column.distinct):
        return None
    picked = as_outcome(log.sides(pick))
    outcome = np.where(right == 1, picked, 1 - picked) + 0 * right
    return Reading(outcome, log.margin, {"correct": column, "pick": pick})


def read_judged_picks(log: Log) -> Reading | None:
    words = "correct", "predicted", "pick", "winner"
    marks = (c for c in log.free if c.says("correct") and c.says_only(*words))
    return next(filter(None, (_judged(log, column) for column in marks)), None)


def read_codes(log: Log, candidates: list[Column]) -> Reading | None:
    """A column of two or three codes, read in the way that the forecasts make far the likeliest."""
    for column in sorted(candidates, key=lambda c: not c.says("actual", "winner")):
        is_named = column.says("actual", "result", "winner", "win") and column.says_only(
            *OF_A_RESULT, "correct"
        )
        if (
            not (is_named or column.words in (("y",), ("y", "true")))
            or not 2 <= len(column.values) <= 3
        ):
            continue
        options = [*_codings(log, column)]
        if (judged := _judged(log, column)) and not column.says("actual", "winner"):
            is_plain = meanings_of(*plain_words(" ".join(column.values))) >= {"correct", "wrong"}
            options.append((np.inf if is_plain else 1.0 if column.is_numeric else 6, judged))
        merits = np.array([prior + _likelihood(log, reading.outcome) for prior, reading in options])
        best, runner_up = np.argsort(-merits)[:2]
        reading: Reading = options[best][1]
        if merits[best] - merits[runner_up] < OVERWHELMING:
            if sure := read_judged_picks(log):
                return sure
            reading.question = _ask_about_codes(
                column, [options[at][1] for at in np.argsort(-merits)]
            )
        return reading
    return None


def _codings(log: Log, column: Column) -> Iterator[tuple[float, Reading]]:
    """Each way in which a column's codes could stand for outcomes, after its merit beforehand."""
    for sides in permutations(OUTCOMES if len(column.values) == 3 else ("home", "away")):
        code = dict(zip(sorted(column.values), sides, strict=True))
        outcome = np.array([OUTCOMES.get(code.get(text, ""), np.nan) for text in column.cells])
        labels = {side: cells.plain_label(text) for text, side in code.items()}
        is_usual = all(_USUAL_CODES.get(text.casefold()) == side for side, text in labels.items())
        merit = (11 if "at_home" in log.roles else 2) if is_usual else 0
        yield (
            merit,
            Reading(outcome, log.margin, {"winner": column}, {"codes": {column.name: labels}}),
        )


def _likelihood(log: Log, outcome: Array) -> float:
    """How well outcomes fit the forecasts, and any column that says whether the pick was right."""
    pick = pick_column(log)
    picked = (
        as_outcome(log.sides(pick))
        if pick
        else np.where(np.isnan(log.lean), np.nan, log.lean > 0.5)
    )
    draw = np.nan_to_num(log.draw_chance, nan=0.1)
    has_home = not log.proposal.source.get("set", {}).get("no_home") and "at_home" not in log.roles
    p = first_known(
        log.lean, 0.4 + 0.2 * picked, np.full(log.size, _HOME_RATE if has_home else 0.5)
    )
    chances = [p - draw / 2, 1 - p - draw / 2, draw + 0 * p]
    chance = np.select([outcome == 1, outcome == 0, outcome == 0.5], chances, np.nan)
    total = float(np.nansum(np.log(chance.clip(0.05, 0.95))))
    for column in log.free:
        if (
            column.says("correct")
            and not column.says("other", "score")
            and (right := _verdicts(column)) is not None
        ):
            total += 20 * (
                share((picked == outcome) == right, ~np.isnan(right + picked + outcome)) > 0.97
            )
    return total


def _ask_about_codes(column: Column, readings: list[Reading]) -> Question:
    text = f"What does {column.samples} mean?"
    if as_flags(column) is not None or any("correct" in reading.columns for reading in readings):
        first = max(column.values) if column.is_numeric else column.values[0]
        meanings = {
            "home_won": "the home, or first, side won",
            "away_won": "the away, or second, side won",
            "correct": "the pick was right",
        }
        is_positive = _USUAL_CODES.get(cells.plain_label(first).casefold()) == "home"
        shown = first if is_positive else column.values[-1]
        names = [
            n
            for n in meanings
            if (n == "correct" and any(n in r.columns for r in readings))
            or (n != "correct" and as_flags(column) is not None)
        ]
        if len(names) > 1:
            return Question(
                text, COLUMNS, [Option(n, column.name, f"{shown} if {meanings[n]}") for n in names]
            )
    codes = [reading.source["codes"] for reading in readings if "codes" in reading.source]
    return Question(text, SOURCE, [Option("codes", code, "who won") for code in codes])

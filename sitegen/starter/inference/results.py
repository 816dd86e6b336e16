"""Finding how each match ended."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from sitegen.arrays import Array, first_known
from sitegen.names import name_key
from sitegen.problems import quoted
from sitegen.reading import cells, voids
from sitegen.reading.rows import latest_day_begun
from sitegen.reading.shapes import split_score
from sitegen.reading.sides import AWAY, DRAW, HOME, UNKNOWN
from sitegen.starter.inference.column import Column, correlation, share
from sitegen.starter.inference.links import results_from
from sitegen.starter.inference.log import Log
from sitegen.starter.proposal import COLUMNS, SOURCE, Option, Question
from sitegen.vocabulary import header_words, meanings_of, plain_words

FORESEEN = (
    "predicted",
    "pick",
    "expected_goals",
    "probability",
    "confidence",
    "odds",
    "favourite",
    "market",
    "method",
    "spread",
)
OVERWHELMING = 5  # as a log likelihood ratio
_OF_A_RESULT = (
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
_USUAL_CODES = {
    **dict.fromkeys(("1", "true", "yes", "y", "w", "win", "won"), "home"),
    **dict.fromkeys(("0.5", "d", "t", "draw", "tie"), "draw"),
    **dict.fromkeys(("0", "-1", "false", "no", "n", "l", "loss", "lose", "lost"), "away"),
}
_OUTCOMES = {"home": 1.0, "draw": 0.5, "away": 0.0}


@dataclass
class Reading:
    """One way to read a log's results."""

    outcome: Array
    margin: Array
    columns: dict[str, Column]
    source: dict[str, Any] = field(default_factory=dict)
    blanks: list[str] = field(default_factory=list)
    question: Question | None = None


def as_outcome(sides: Array) -> Array:
    return np.select([sides == HOME, sides == DRAW, sides == AWAY], [1, 0.5, 0], np.nan)


def find_result(log: Log) -> Reading | None:
    candidates = [
        c
        for c in log.free
        if not c.says(*FORESEEN, "other", "id", "date", "status") or _is_outcome_of_a_forecast(c)
    ]
    if "loser" in log.roles:
        winner: Reading | None = Reading(np.where(log.home != "", 1.0, np.nan), log.margin, {})
    else:
        winner = next(_named_winners(log, candidates), None) or _one_hot(log, candidates)
    scores = _best_scores(log, candidates, winner)
    if scores and winner:
        return _together(log, scores, winner)
    return _with_margin(log, scores or winner or _coded(log, candidates) or _judged_picks(log))


def _is_outcome_of_a_forecast(column: Column) -> bool:
    """Such as prob1_outcome."""
    return (
        column.says("result")
        and column.says("probability")
        and column.is_numeric
        and set(column.known) <= {0, 0.5, 1}
    )


def names_a_side(log: Log, column: Column) -> bool:
    """Whether nearly every cell is one of its row's sides, and not always the same one."""
    if column.is_numeric and not set(column.known) <= {1, 2}:
        return False
    sides = log.sides(column)
    said = ~np.isnan(sides)
    is_varied = len(set(sides[said])) > 1 or said.sum() < 8
    return is_varied and share(sides == UNKNOWN, said) <= 0.1


def strange_words(log: Log, column: Column) -> list[str]:
    """The few cells that name no team at all, such as NC or Unknown."""
    words = set(column.cells[log.sides(column) == UNKNOWN]) - {*log.home, *log.away}
    return sorted(words) if len(words) <= 3 else []


def _named_winners(log: Log, candidates: list[Column]) -> Iterator[Reading]:
    named = [
        c
        for c in candidates
        if c.says("winner", "actual", "result") or (c.says("win") and c.says_only("win", "team"))
    ]
    # Winner_elo and Winner_form are each model's pick.
    of_models = [
        c for c in named if c.says("winner") and len(c.words) > 1 and not c.says("actual", "result")
    ]
    if sum(not column.says_only(*_OF_A_RESULT) for column in of_models) > 1:
        named = [column for column in named if column not in of_models]
    for column in sorted(
        named, key=lambda c: (not c.says("actual"), not c.says_only(*_OF_A_RESULT), -c.filled.sum())
    ):
        if names_a_side(log, column) and (column.says_only(*_OF_A_RESULT) or column.says("actual")):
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


def _flags(column: Column) -> Array | None:
    if not 1 <= len(column.values) <= 4:
        return None
    try:
        value = {text: cells.outcome(text) for text in column.values}
    except ValueError:
        return None
    return np.array([value.get(text, np.nan) for text in column.cells])


def _one_hot(log: Log, candidates: list[Column]) -> Reading | None:
    """Flags whose headers give their side, such as home_win."""
    flags = {
        c: values for c in candidates if not c.says("score") and (values := _flags(c)) is not None
    }
    for twins in log.twins(list(flags)):
        column = next(iter(twins.values()))
        if not column.says(
            "win", "winner", "result", "actual", "draw"
        ) and not _follow_the_forecasts(log, twins, flags):
            continue
        home, away, draw = (
            flags[twins[side]] if side in twins else None for side in (HOME, AWAY, DRAW)
        )
        if home is None and away is None:
            continue
        total = np.nansum([flag for flag in (home, away, draw) if flag is not None], axis=0)
        if total.max() > 1:
            continue
        if home is not None and away is not None:
            outcome = (
                np.where(total == 0, 0.5 if draw is None else np.nan, 0.5 + (home - away) / 2)
                + 0 * home
            )
        else:
            outcome = home if home is not None else 1 - flags[twins[AWAY]]
            outcome = outcome if draw is None else np.where(draw == 1, 0.5, outcome)
        names = {HOME: "home_won", DRAW: "drawn", AWAY: "away_won"}
        return Reading(outcome, log.margin, {names[side]: column for side, column in twins.items()})
    return None


def _follow_the_forecasts(log: Log, twins: dict[int, Column], flags: dict[Column, Array]) -> bool:
    """Opposite flags under no telling name are the result if the favourite mostly, not always, wins."""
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


def score_pairs(log: Log, columns: list[Column]) -> list[dict[int, Column]]:
    numeric = [c for c in columns if c.is_numeric and c.known.min() >= 0]
    return [twins for twins in log.twins(numeric) if twins.keys() == {HOME, AWAY}]


def margin_in_cell(log: Log, column: Column) -> tuple[Array, bool] | None:
    """First minus second, if the cells are scores such as 2-1; and whether they name their teams."""
    if (
        column.is_numeric
        or column.holds_dates
        or not any(map(str.isdigit, "".join(column.distinct[:20])))
    ):
        return None
    rows = list(zip(column.cells, log.home, log.away, strict=True))
    split = {
        row: split_score(*row, log.side_of)
        for row in set(rows)
        if row[0] and not voids.stands_in_for_a_score(row[0])
    }
    margins = {
        row: (float(one) - float(other)) * (side or 1)
        for row, (one, other, side) in split.items()
        if one != row[0]
    }
    if len(margins) < max(0.95 * len(split), 1):
        return None
    return np.array([margins.get(row, np.nan) for row in rows]), all(
        split[row][2] for row in margins
    )


def _is_only_a_side(column: Column) -> bool:
    """Numbers under nothing but Home or Away, where the teams are in other columns."""
    return len(column.words) == 1 and column.says("home", "away")


def _best_scores(log: Log, candidates: list[Column], winner: Reading | None) -> Reading | None:
    def reading(margin: Array, columns: dict[str, Column], **source: object) -> Reading:
        return Reading((np.sign(margin) + 1) / 2, margin, columns, source)

    def is_plain(column: Column) -> bool:
        return all(
            meanings_of(word) & {*_OF_A_RESULT, "filler"} for word in log.side_in_header(column)[1]
        )

    found = [
        reading(
            twins[HOME].numbers - twins[AWAY].numbers,
            {"home_score": twins[HOME], "away_score": twins[AWAY]},
        )
        for twins in score_pairs(
            log,
            [
                c
                for c in candidates
                if c.is_whole
                and (c.says("score", "actual", "result") or _is_only_a_side(c))
                and not c.says("win")
            ],
        )
        if is_plain(twins[HOME]) or winner
    ]
    by_end = {
        end: c
        for c in candidates
        for end in ("winner", "loser")
        if c.is_whole and c.says("score") and c.says(end)
    }
    if winner and len(by_end) == 2 and "loser" not in log.roles:
        gap = by_end["winner"].numbers - by_end["loser"].numbers
        found.append(
            reading(
                gap * np.sign(winner.outcome - 0.5),
                {f"{end}_score": c for end, c in by_end.items()},
            )
        )
    for column in candidates:
        if (
            column.says("score", "actual", "result")
            and is_plain(column)
            and (cell := margin_in_cell(log, column))
        ):
            margin, is_named = cell
            order, question = (
                ("home", None) if is_named else _order_in_cell(log, column, margin, winner)
            )
            turned = {
                "home": margin,
                "away": -margin,
                "winner": margin * np.sign(winner.outcome - 0.5) if winner else margin,
            }[order]
            found.append(
                reading(
                    turned,
                    {"score": column},
                    **({"first": {"score": order}} if order != "home" else {}),
                )
            )
            found[-1].question = question
    if winner:
        found = [
            r
            for r in found
            if not share(
                r.outcome != winner.outcome, ~np.isnan(winner.outcome + r.margin) & (r.margin != 0)
            )
            > 0.1
        ]

    def merit(one: Reading) -> tuple[bool, bool, float]:
        column = next(iter(one.columns.values()))
        return is_plain(column), column.says("actual", "result"), (~np.isnan(one.margin)).sum()

    return max(found, key=merit, default=None)


def _order_in_cell(
    log: Log, column: Column, margin: Array, winner: Reading | None
) -> tuple[str, Question | None]:
    decided = np.abs(margin) > 0
    if winner:
        right = share(
            (margin > 0) == (winner.outcome > 0.5), decided & np.isin(winner.outcome, (0, 1))
        )
        return "home" if not right < 0.9 else "away" if right < 0.1 else "winner", None
    z = correlation(margin, log.lean)[1]
    is_sorted = decided.sum() >= 10 and (margin[decided] > 0).all()
    if not is_sorted and (z > 3 or (z > -2 and not log.lists_away_first)):
        return "home", None
    if not is_sorted and z < (-2 if log.lists_away_first else -4):
        return "away", None
    options = [Option("first", {"score": side}, f"the {side} side's") for side in ("home", "away")]
    return "home", Question(f"Whose score comes first in {column.samples}?", SOURCE, options)


def _together(log: Log, scores: Reading, winner: Reading) -> Reading:
    """The winner is mapped too, if it settles level scores or stands where a score is missing."""
    level = (scores.margin == 0) & np.isin(winner.outcome, (0, 1)) & ~_placeholders(log, scores)
    alone = np.isnan(scores.margin) & ~np.isnan(winner.outcome)
    if alone.sum() >= 5 and len(set(winner.outcome[alone])) == 1:
        # A script that asks "is home ahead?" of empty scores names the away side every time.
        alone, level = alone & False, level & False
    is_needed = "winner_score" in scores.columns or scores.source.get("first") == {
        "score": "winner"
    }
    # A lone home_win flag is 0 for a draw, and often for a match to come.
    if not is_needed and ("winner" not in winner.columns or not (level.any() or alone.any())):
        return scores
    source = dict(scores.source)
    counts = np.isnan(log.draw_chance).all()
    if level.any():
        source["level_scores"] = "winner" if counts else "draw"
    outcome = np.where(level & counts, winner.outcome, first_known(scores.outcome, winner.outcome))
    return Reading(outcome, scores.margin, scores.columns | winner.columns, source, winner.blanks)


def pick_column(log: Log) -> Column | None:
    picks = (
        c
        for c in log.free
        if c.says("predicted", "pick") and not c.says("other", "spread", "actual", "score")
    )
    return next((c for c in picks if not c.is_numeric and names_a_side(log, c)), None)


def _verdicts(column: Column) -> Array | None:
    try:
        value = {text: cells.verdict(text) for text in column.values[:6]}
    except ValueError:
        return None
    return np.array([value.get(text, np.nan) for text in column.cells]) if value else None


def _judged(log: Log, column: Column) -> Reading | None:
    """The winner, from a pick and whether it was right; not if a wrong pick may have been a draw."""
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
    return Reading(
        np.where(right == 1, picked, 1 - picked) + 0 * right,
        log.margin,
        {"correct": column, "pick": pick},
    )


def _judged_picks(log: Log) -> Reading | None:
    marks = (
        c
        for c in log.free
        if c.says("correct") and c.says_only("correct", "predicted", "pick", "winner")
    )
    return next(filter(None, (_judged(log, column) for column in marks)), None)


def _coded(log: Log, candidates: list[Column]) -> Reading | None:
    """A column of two or three codes, read in the way that the forecasts make far the likeliest."""
    for column in sorted(candidates, key=lambda c: not c.says("actual", "winner")):
        is_named = column.says("actual", "result", "winner", "win") and column.says_only(
            *_OF_A_RESULT, "correct"
        )
        if (
            not (is_named or column.words in (("y",), ("y", "true")))
            or not 2 <= len(column.values) <= 3
        ):
            continue
        options = []
        for sides in permutations(_OUTCOMES if len(column.values) == 3 else ("home", "away")):
            code = dict(zip(sorted(column.values), sides, strict=True))
            outcome = np.array([_OUTCOMES.get(code.get(text, ""), np.nan) for text in column.cells])
            is_usual = all(
                _USUAL_CODES.get(cells.plain_label(text).casefold()) == side
                for text, side in code.items()
            )
            codes = {
                "codes": {
                    column.name: {side: cells.plain_label(text) for text, side in code.items()}
                }
            }
            options.append(
                (
                    2.0 * is_usual + 9 * (is_usual and "at_home" in log.roles),
                    Reading(outcome, log.margin, {"winner": column}, codes),
                )
            )
        if (judged := _judged(log, column)) and not column.says("actual", "winner"):
            is_plain = meanings_of(*plain_words(" ".join(column.values))) >= {"correct", "wrong"}
            options.append((np.inf if is_plain else 1.0 if column.is_numeric else 6, judged))
        merits = np.array([prior + _likelihood(log, reading.outcome) for prior, reading in options])
        best, runner_up = np.argsort(-merits)[:2]
        reading = options[best][1]
        if merits[best] - merits[runner_up] < OVERWHELMING:
            if sure := _judged_picks(log):
                return sure
            reading.question = _ask_about_codes(
                column, [options[at][1] for at in np.argsort(-merits)]
            )
        return reading
    return None


def _likelihood(log: Log, outcome: Array) -> float:
    """How well outcomes fit the forecasts, and any column that says whether the pick was right."""
    pick = pick_column(log)
    picked = (
        as_outcome(log.sides(pick))
        if pick
        else np.where(np.isnan(log.lean), np.nan, log.lean > 0.5)
    )
    draw = np.nan_to_num(log.draw_chance, nan=0.1)
    p = first_known(log.lean, 0.4 + 0.2 * picked)
    chance = np.select(
        [outcome == 1, outcome == 0, outcome == 0.5],
        [p - draw / 2, 1 - p - draw / 2, draw + 0 * p],
        np.nan,
    )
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
    if _flags(column) is not None or any("correct" in reading.columns for reading in readings):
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
            or (n != "correct" and _flags(column) is not None)
        ]
        if len(names) > 1:
            return Question(
                text, COLUMNS, [Option(n, column.name, f"{shown} if {meanings[n]}") for n in names]
            )
    codes = [reading.source["codes"] for reading in readings if "codes" in reading.source]
    return Question(text, SOURCE, [Option("codes", code, "who won") for code in codes])


def _with_margin(log: Log, found: Reading | None) -> Reading | None:
    """Adds a column of actual margins, where there are no scores: home minus away, or the winner's."""
    if found and (found.question or not np.isnan(found.margin).all()):
        return found
    for column in log.free:
        is_of_the_result = column.says("actual", "result") or (
            found and column.words == ("margin",)
        )
        is_a_margin = column.says("margin", "spread") or (found and column.says("result"))
        if not (
            is_of_the_result and is_a_margin and column.is_whole and len(set(column.known)) > 3
        ):
            continue
        if column.says("predicted", "other", "market", "method"):
            continue
        margin, is_signed = column.numbers, column.known.min() < 0
        signed = Reading((np.sign(margin) + 1) / 2, margin, {"actual_margin": column})
        if found is None:
            z = correlation(margin, log.lean)[1]
            if is_signed and (z > 3 or (z > -1 and column.says("home", "margin"))):
                return signed
        elif not is_signed and column.says("actual", "result"):
            margin, columns = margin * np.sign(found.outcome - 0.5), {"winner_margin": column}
            by = Reading(
                np.where(np.isnan(margin), np.nan, found.outcome),
                margin,
                found.columns | columns,
                found.source,
                found.blanks,
            )
            return (
                _together(log, by, found)
                if (margin == 0).any()
                else replace(by, outcome=found.outcome)
            )
        elif share(signed.outcome == found.outcome, np.abs(margin + 0 * found.outcome) > 0) == 1:
            return _together(log, signed, found)
    return found


def adopt(found: dict[Log, Reading | None]) -> None:
    """Maps each log's results, unless other rows contradict them: those are tipsters' guesses."""
    readings = {log: reading for log, reading in found.items() if reading}
    for log, reading in readings.items():
        if _are_guesses(log, reading, readings):
            for column in reading.columns.values():
                column.meanings.add("predicted")
            continue
        log.has_own_results, log.outcome, log.margin = True, reading.outcome, reading.margin
        for name, column in reading.columns.items():
            log.map(name, column)
        log.used.difference_update(c for name, c in reading.columns.items() if name == "pick")
        log.proposal.source |= reading.source
        log.blank(reading.blanks)
        if question := reading.question:
            log.proposal.questions.append(question)
            log.proposal.source.pop(
                question.options[0].key if question.place == SOURCE else "codes", None
            )
            for name in ("winner", "correct") if question.place == COLUMNS else ():
                log.proposal.columns.pop(name, None)
        if "level_scores" in reading.source:
            counted_as = "a win" if reading.source["level_scores"] == "winner" else "a draw"
            log.proposal.notes.append(f"A winner beside a level score counts as {counted_as}.")
        _set_placeholders_aside(log, reading)


def _are_guesses(log: Log, reading: Reading, readings: dict[Log, Reading]) -> bool:
    if any(column.says("actual") for column in reading.columns.values()):
        return False
    lead = (reading.outcome - 0.5) * log.sign
    rows = pd.DataFrame({"pair": log.pair, "day": log.day, "lead": lead}).dropna(subset="lead")
    if (
        not np.isnan(log.day).all()
        and (rows.groupby(["pair", "day"])["lead"].nunique() > 1).mean() > 0.25
    ):
        return True
    sounds_like_it = meanings_of(*header_words(log.labels[0].removeprefix("data/"))) & {
        "predicted",
        "pick",
    }
    for other, theirs in readings.items():
        if other is not log and (sounds_like_it or log.borrows_from):
            outcome, _ = results_from(log, other, theirs.outcome, theirs.margin)
            if share(outcome != reading.outcome, ~np.isnan(outcome + reading.outcome)) > 0.1:
                return True
    return False


def _are_goalless(log: Log, reading: Reading) -> Array:
    scores = [
        reading.columns[n].numbers for n in ("home_score", "away_score") if n in reading.columns
    ]
    return np.asarray(scores[0] + scores[1] == 0) if scores else np.zeros(log.size, dtype=bool)


def _placeholders(log: Log, reading: Reading) -> Array:
    """Rows at 0-0, in a sport that has no other draws and scores too much for that."""
    if "home_score" not in reading.columns:
        return np.zeros(log.size, dtype=bool)
    total = reading.columns["home_score"].numbers + reading.columns["away_score"].numbers
    real = total > 0
    has_no_draws = real.sum() >= 30 and not (real & (reading.margin == 0)).any()
    usual = np.median(total[real]) if real.any() else 0
    return np.asarray((total == 0) & (usual > 70 or (has_no_draws and usual > 4)))


def _set_placeholders_aside(log: Log, reading: Reading) -> None:
    """Rows to come may hold 0-0 or false. A column that tells them from real results is `played`."""
    has_result, is_blank = ~np.isnan(reading.outcome), _placeholders(log, reading)
    if is_blank.any():
        log.proposal.source["unplayed"] = {
            reading.columns[n].name: 0 for n in ("home_score", "away_score")
        }
        log.proposal.notes.append("No match ends level otherwise, so 0-0 counts as not played.")
        log.outcome, log.margin = (
            np.where(is_blank, np.nan, known) for known in (log.outcome, log.margin)
        )
        has_result &= ~is_blank
    if "status" in log.roles:
        voided = np.array([voids.means_no_result(text) for text in log.roles["status"].cells])
        log.outcome, log.margin = (
            np.where(voided, np.nan, known) for known in (log.outcome, log.margin)
        )
        has_result &= ~voided
    doubtful = has_result & ((log.day > latest_day_begun()) | _are_goalless(log, reading))
    for column in log.columns if doubtful.any() else ():
        is_a_mark = column.says("status", "afterwards") or column.words[-1:] in (
            ("played",),
            ("final",),
            ("complete",),
        )
        real = sorted(set(column.cells[has_result & ~doubtful]))
        if is_a_mark and 0 < len(real) <= 4 and (has_result & ~np.isin(column.cells, real)).any():
            log.set("played", column.name, real)
            log.used.add(column)
            log.outcome, log.margin = (
                np.where(np.isin(column.cells, real), known, np.nan)
                for known in (log.outcome, log.margin)
            )
            return


def ask_if_none(logs: list[Log]) -> None:
    """With no result found, a column that sounds like one must not be passed over in silence."""
    if any(log.has_own_results for log in logs):
        return
    for log in logs:
        like = [
            c
            for c in log.free
            if c.says("actual", "result", "winner", "score", "correct")
            and not c.says(*FORESEEN, "other")
        ]
        options = [
            Option(
                "actual_margin"
                if c.is_numeric and len(c.distinct) > 3
                else "correct"
                if c.says("correct")
                else "winner",
                c.name,
                c.samples,
            )
            for c in like[:6]
        ]
        if options:
            picks = [own["pick"] for own in log.proposal.models.values() if "pick" in own]
            if picks and any(option.key == "correct" for option in options):
                log.proposal.columns["pick"] = picks[0]
                log.proposal.notes.append("`correct` speaks of the `pick` under [sources.columns].")
            text = f"Which column of {quoted(log.labels[0])} says how each match ended?"
            log.proposal.questions.append(
                Question(text, COLUMNS, [*options, Option("outcome", "", "none does")])
            )
            return

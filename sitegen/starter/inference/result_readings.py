"""Every way in which a log's columns could say how its matches ended, each with its prior."""

from collections.abc import Iterator
from itertools import permutations
from typing import Any

import numpy as np

from sitegen.basics.arrays import Array
from sitegen.reading import cells, voids
from sitegen.reading.outcomes import as_outcome
from sitegen.reading.shapes import split_score
from sitegen.reading.sides import UNKNOWN, is_other_bet
from sitegen.reading.spoilt_scores import became_a_date
from sitegen.starter.inference.column import Column, share
from sitegen.starter.inference.evidence import RESULT, Reading, prior
from sitegen.starter.inference.log import Log
from sitegen.targets.sides import AWAY, DRAW, HOME

OUTCOMES = {"home": 1.0, "draw": 0.5, "away": 0.0}
_FORESEEN = ("predicted", "pick", "expected_goals", "probability", "confidence", "odds")
_HEADER = {
    **dict.fromkeys((*_FORESEEN, "favourite", "underdog", "market", "method", "loser"), -12),
    **dict.fromkeys(("other", "statistic", "id", "date", "status", "round", "season"), -12),
    **{"actual": 4, "result": 3, "winner": 3, "win": 3, "score": 3, "spread": -4, "unknown": -2.5},
}
_DRAWS = ("0.5", "d", "t", "draw", "tie")
_USUAL_CODES = {
    **dict.fromkeys(("1", "true", "yes", "y", "w", "win", "won"), "home"),
    **dict.fromkeys(_DRAWS, "draw"),
    **dict.fromkeys(("0", "-1", "false", "no", "n", "l", "loss", "lose", "lost"), "away"),
}


def readings(log: Log) -> Iterator[list[Reading]]:
    """The readings of each column, or of each few that go together. Those exclude one another."""
    if "loser" in log.roles:
        yield [Reading(RESULT, {}, np.where(log.home != "", 1.0, np.nan), "the winner", 20)]
    yield from ([pair] for pair in _score_pairs(log))
    yield from ([flags] for flags in _flags(log))
    for column in log.free:
        if _prior(log, column) > -3 or column.says("correct", "status"):
            own = [*_in_one_cell(log, column), *_margins(log, column)]
            yield from filter(None, [own or [*_winners(log, column), *_judged(log, column)]])


def _prior(log: Log, column: Column) -> float:
    if column.words in (("y",), ("y", "true")):
        return 3
    if column.words == ("status",) and not column.is_numeric:  # which may hold won and lost
        return 2 if column.parsed(cells.verdict) is not None else -12
    is_of_a_chance = column.words[-1:] == ("outcome",) and column.says("probability")
    return prior(log.side_in_header(column)[1], _HEADER) + 12 * is_of_a_chance - 1


def of_margin(margin: Array, columns: dict[str, Column], meaning: str, score: float) -> Reading:
    return Reading(RESULT, columns, (np.sign(margin) + 1) / 2, meaning, score, margin=margin)


def sided_pairs(log: Log, columns: list[Column]) -> list[tuple[Column, Column]]:
    """Columns of numbers that are never below 0, as the home side's and the away side's."""
    numeric = [c for c in columns if c.is_numeric and c.known.min() >= 0]
    return [(one[HOME], one[AWAY]) for one in log.twins(numeric) if one.keys() == {HOME, AWAY}]


def _score_pairs(log: Log) -> Iterator[Reading]:
    whole = [c for c in log.free if c.is_whole and not c.says("win")]
    for home, away in sided_pairs(log, whole):
        # Of goals and points, the larger numbers are the score.
        score = _prior(log, home) + 2 * (len(home.words) == 1) + np.log1p(home.known.mean()) / 10
        columns = {"home_score": home, "away_score": away}
        yield of_margin(home.numbers - away.numbers, columns, "each side's score", score + 0.4)


def margin_in_cell(log: Log, column: Column) -> tuple[Array, bool] | None:
    """First minus second, if the cells are scores such as 2-1; and whether they name teams."""
    has_digits = any(map(str.isdigit, "".join(column.distinct[:20])))
    if column.is_numeric or not has_digits or (column.holds_dates and not column.says("score")):
        return None
    rows = list(zip(column.cells, log.home, log.away, strict=True))
    split = {
        row: split_score(*row, log.side_of)
        for row in set(rows)
        if row[0] and row[1] and not voids.stands_in_for_a_score(row[0])
        if not became_a_date(row[0])  # which reading the file will then explain
    }
    margins = {
        row: (float(one) - float(other)) * (side or 1)
        for row, (one, other, side) in split.items()
        if one != row[0]
    }
    if len(margins) < max(0.95 * len(split), 1):
        return None
    is_named = all(split[row][2] for row in margins)
    return np.array([margins.get(row, np.nan) for row in rows]), is_named


def _in_one_cell(log: Log, column: Column) -> Iterator[Reading]:
    if not (cell := margin_in_cell(log, column)):
        return
    (margin, is_named), score = cell, _prior(log, column) + 1
    is_settled = is_named or any(map(became_a_date, column.distinct))
    if not is_settled and (margin > 0).sum() >= 10 and not (margin < 0).any():
        return  # the winner's comes first, which `results` tries once it has the winner
    usual = "away" if log.lists_away_first else "home"
    for first, sign in ("home", 1), ("away", -1):
        if first == "home" or not is_settled:
            # Where the away side is listed first, scores are written either way round.
            odds = 0 if first == usual else -1 if log.lists_away_first else -5
            meaning = f"the {first} side's score comes first"
            found = of_margin(margin * sign, {"score": column}, meaning, score + odds)
            found.source = {"first": {"score": first}}
            yield found


def _margins(log: Log, column: Column) -> Iterator[Reading]:
    is_signed = column.is_whole and len(column.distinct) > 3 and column.known.min() < 0
    if is_signed and log.side_in_header(column)[0] != AWAY:
        score = _prior(log, column) + 4 * column.says("spread") + column.says("margin") - 1
        meaning = "the home side's score minus the away side's"
        yield of_margin(column.numbers, {"actual_margin": column}, meaning, score)


def names_a_side(log: Log, column: Column) -> bool:
    """Whether nearly every cell is one of its row's sides, and not always the same one."""
    has_ids = any(text.isdigit() for text in log.home[:5])
    if column.is_numeric and not (has_ids or set(column.known) <= {1, 2}):
        return False
    sides = log.sides(column)
    said = ~np.isnan(sides)
    is_varied = len(set(sides[said]) - {UNKNOWN}) > 1 or int(said.sum()) < 8
    is_varied |= column.says("predicted", "pick")  # a log may list its pick first
    return is_varied and share(sides == UNKNOWN, said) <= 0.1


def strange_words(log: Log, column: Column) -> list[str]:
    """The few cells that name no team at all, such as NC or Unknown."""
    words = set(column.cells[log.sides(column) == UNKNOWN]) - {*log.home, *log.away}
    return sorted(words) if len(words) <= 3 else []


def _winners(log: Log, column: Column) -> Iterator[Reading]:
    """The winner by name, or in two or three codes that could stand for any outcomes."""
    score = _prior(log, column) - 6 * column.says("score", "correct")
    if not column.is_numeric and names_a_side(log, column):
        outcome, blanks = as_outcome(log.sides(column)), strange_words(log, column)
        yield Reading(RESULT, {"winner": column}, outcome, "who won", score, {"blanks": blanks})
        return
    if not 2 <= len(column.values) <= 5 or log.side_in_header(column)[0]:
        return
    # A rare code, such as -1 beside 1 and 0, may mark a match that had no result.
    rare = [text for text in column.values if share(column.cells == text, column.filled) < 0.01]
    for void in [[], rare] if rare else [[]]:
        if not 2 <= len(texts := sorted(set(column.values) - {*void})) <= 3:
            continue
        for sides in permutations(OUTCOMES if len(texts) == 3 else ("home", "away")):
            code = dict(zip(texts, sides, strict=True))
            outcome = np.array([OUTCOMES.get(code.get(text, ""), np.nan) for text in column.cells])
            labels = {side: cells.plain_label(text) for text, side in code.items()}
            meaning = f"{labels['home']} is a home win, and {labels['away']} an away win"
            source: dict[str, Any] = {"codes": {column.name: labels}}
            source |= {"unless": {column.name: void}} if void else {}
            odds = _odds_of_a_code(log, column, labels) - 3.5 * any(
                t.casefold() in _DRAWS for t in void
            )
            yield Reading(RESULT, {"winner": column}, outcome, meaning, score + odds, source)


def _odds_of_a_code(log: Log, column: Column, labels: dict[str, str]) -> float:
    """Whether this is how people code results. Win and Loss are as often those of a pick."""
    is_usual = all(_USUAL_CODES.get(text.casefold()) == side for side, text in labels.items())
    is_usual |= (labels["home"], labels["away"]) in (("1", "2"), ("1", "-1"))
    is_first_teams = column.is_numeric or "opp" in log.side_words or "at_home" in log.roles
    return 0 if is_usual and is_first_teams else -2 if is_usual else -4


def _flags(log: Log) -> Iterator[Reading]:
    """Flags whose headers give their side, such as home_win."""
    parsed = {c: c.parsed(cells.outcome) for c in log.free if not c.says("score", "correct")}
    flags = {column: values for column, values in parsed.items() if values is not None}
    names = {HOME: "home_won", DRAW: "drawn", AWAY: "away_won"}
    for twins in log.twins([*flags]):
        of_side = {side: flags[column] for side, column in twins.items()}
        total = np.nansum([*of_side.values()], axis=0)
        if twins.keys() == {DRAW} or total.max() > 1:
            continue
        outcome = of_side[HOME] if HOME in twins else 1 - of_side[AWAY]
        if twins.keys() >= {HOME, AWAY}:
            outcome = np.where(total == 0, np.nan if DRAW in twins else 0.5 + 0 * outcome, outcome)
        outcome = np.where(of_side.get(DRAW, 0) == 1, 0.5, outcome)
        columns = {names[side]: column for side, column in twins.items()}
        first = twins.get(HOME) or twins[AWAY]
        meaning = f"whether the {'home' if HOME in twins else 'away'} side won"
        yield Reading(
            RESULT, columns, outcome, meaning, _prior(log, first) + 1.2 * (len(twins) > 1)
        )


def pick_column(log: Log) -> Column | None:
    """The column that best says which side was picked to win."""
    picks = (
        column
        for column in log.columns
        if column.says("predicted", "pick", "bet") or column.words == ("side",)
        if not (column.is_numeric or column.says("spread", "actual", "score", "total"))
        if names_a_side(log, column) and not share(np.isnan(log.sides(column)), column.filled) > 0.3
    )
    return min(picks, key=lambda column: column.says("other"), default=None)


def verdicts(column: Column) -> Array | None:
    """1 where a column says that a pick was right, and 0 where wrong; by its profit if need be."""
    if column.says("profit") and column.is_numeric:
        return np.where(np.abs(column.numbers) > 0, column.numbers > 0, np.nan)
    is_of_the_winner = not column.says("score", "spread", "total", "over", "both")
    if is_of_the_winner and column.says("correct", "result", "status", "win"):
        return column.parsed(cells.verdict)
    return None


def _judged(log: Log, column: Column) -> Iterator[Reading]:
    """The winner, from a pick and whether it was right, in a sport with no draws."""
    pick, right = pick_column(log), column.parsed(cells.verdict)
    if pick is None or right is None or log.side_in_header(column)[0]:
        return
    if DRAW in log.sides(pick) or not np.isnan(log.draw_chance).all():
        return
    picked = as_outcome(log.sides(pick))
    weights = _HEADER | {"correct": 3, "status": 3, "predicted": 0, "pick": 0, "unknown": -1}
    score = prior(column.words, weights | {"actual": -4, "winner": 0}) - 1
    # Beside a handicap, a pick may have been right without winning.
    has_a_line = any(one.says("spread") for one in log.columns)
    score -= 4 * (has_a_line or any(map(is_other_bet, pick.distinct[:50])))
    score += 2 * (not column.is_numeric) if not column.says("correct") else 0
    outcome = np.where(right == 1, picked, 1 - picked) + 0 * right
    columns = {"correct": column, "pick": pick}
    yield Reading(RESULT, columns, outcome, f"whether {pick.name} was right", score)

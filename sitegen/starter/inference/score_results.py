"""Results as scores, in two columns or one cell, or as a margin."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sitegen.basics.arrays import Array, first_known
from sitegen.reading import voids
from sitegen.reading.outcomes import as_outcome
from sitegen.reading.shapes import split_score
from sitegen.reading.spoilt_scores import became_a_date
from sitegen.reading.vocabulary import meanings_of
from sitegen.starter.inference.coded_results import pick_column
from sitegen.starter.inference.column import Column, correlation, share
from sitegen.starter.inference.log import Log
from sitegen.starter.inference.named_results import OF_A_RESULT, Reading
from sitegen.starter.proposal import SOURCE, Option, Question
from sitegen.targets.sides import AWAY, HOME


def score_pairs(log: Log, columns: list[Column]) -> list[dict[int, Column]]:
    numeric = [c for c in columns if c.is_numeric and c.known.min() >= 0]
    return [twins for twins in log.twins(numeric) if twins.keys() == {HOME, AWAY}]


def margin_in_cell(log: Log, column: Column) -> tuple[Array, bool] | None:
    """First minus second, if the cells are scores such as 2-1; and whether they name teams."""
    if (
        column.is_numeric
        or (column.holds_dates and not column.says("score"))
        or not any(map(str.isdigit, "".join(column.distinct[:20])))
    ):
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
    return np.array([margins.get(row, np.nan) for row in rows]), all(
        split[row][2] for row in margins
    )


def _is_only_a_side(column: Column) -> bool:
    """Numbers under nothing but Home or Away, where the teams are in other columns."""
    return len(column.words) == 1 and column.says("home", "away")


def _of_margin(margin: Array, columns: dict[str, Column]) -> Reading:
    return Reading((np.sign(margin) + 1) / 2, margin, columns)


def _is_plain(log: Log, column: Column) -> bool:
    """Whether a header speaks of the result and of nothing else."""
    words = log.side_in_header(column)[1]
    return all(meanings_of(word) & {*OF_A_RESULT, "filler"} for word in words)


def read_scores(log: Log, candidates: list[Column], winner: Reading | None) -> Reading | None:
    """The best reading of the scores that agrees with the `winner`, if one is named."""

    def agrees(one: Reading, winner: Reading) -> bool:
        decided = ~np.isnan(winner.outcome + one.margin) & (one.margin != 0)
        return not share(one.outcome != winner.outcome, decided) > 0.1

    def merit(one: Reading) -> tuple[bool, bool, int]:
        column, known = next(iter(one.columns.values())), int(np.isfinite(one.margin).sum())
        return _is_plain(log, column), column.says("actual", "result"), known

    found = [*_in_two_columns(log, candidates, winner), *_in_one_cell(log, candidates, winner)]
    return max((one for one in found if not winner or agrees(one, winner)), key=merit, default=None)


def _in_two_columns(
    log: Log, candidates: list[Column], winner: Reading | None
) -> Iterator[Reading]:
    whole = [c for c in candidates if c.is_whole]
    scores = [c for c in whole if c.says("score", "actual", "result") or _is_only_a_side(c)]
    for twins in score_pairs(log, [c for c in scores if not c.says("win")]):
        home, away = twins[HOME], twins[AWAY]
        if _is_plain(log, home) or winner:
            yield _of_margin(home.numbers - away.numbers, {"home_score": home, "away_score": away})
    ends = (
        (end, c) for c in whole for end in ("winner", "loser") if c.says("score") and c.says(end)
    )
    by_end = {f"{end}_score": column for end, column in ends}
    if winner and len(by_end) == 2 and "loser" not in log.roles:
        gap = by_end["winner_score"].numbers - by_end["loser_score"].numbers
        yield _of_margin(gap * np.sign(winner.outcome - 0.5), by_end)


def _in_one_cell(log: Log, candidates: list[Column], winner: Reading | None) -> Iterator[Reading]:
    for column in candidates:
        is_of_a_result = column.says("score", "actual", "result") and _is_plain(log, column)
        if is_of_a_result and (cell := margin_in_cell(log, column)):
            margin, is_named = cell
            first, question = (
                ("home", None) if is_named else _order_in_cell(log, column, margin, winner)
            )
            if first == "winner" and winner:
                margin = margin * np.sign(winner.outcome - 0.5)
            reading = _of_margin(-margin if first == "away" else margin, {"score": column})
            source = {} if first == "home" else {"first": {"score": first}}
            yield replace(reading, source=source, question=question)


def _order_in_cell(
    log: Log, column: Column, margin: Array, winner: Reading | None
) -> tuple[str, Question | None]:
    decided = np.abs(margin) > 0
    if any(map(became_a_date, column.distinct)):
        return "home", None  # no answer would help, and reading the file says what will
    if winner:
        right = share(
            (margin > 0) == (winner.outcome > 0.5), decided & np.isin(winner.outcome, (0, 1))
        )
        return "home" if not right < 0.9 else "away" if right < 0.1 else "winner", None
    pick = pick_column(log)
    leans = [log.lean, *([as_outcome(log.sides(pick))] if pick else [])]
    z = max((correlation(margin, lean)[1] for lean in leans), key=abs)
    is_sorted = decided.sum() >= 10 and (margin[decided] > 0).all()
    above, below = (3, -2) if log.lists_away_first else (-2, -4)
    if not is_sorted and not below <= z <= above:
        return "home" if z > above else "away", None
    options = [Option("first", {"score": side}, f"the {side} side's") for side in ("home", "away")]
    return "home", Question(f"Whose score comes first in {column.samples}?", SOURCE, options)


def joined(log: Log, scores: Reading, winner: Reading) -> Reading:
    """The scores' reading, with the winner too if it settles level or missing scores."""
    level = (scores.margin == 0) & np.isin(winner.outcome, (0, 1)) & ~placeholder_rows(log, scores)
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


def with_margin(log: Log, found: Reading | None) -> Reading | None:
    """The reading with a margin added, if it has no scores: the home side's or the winner's."""
    if found and (found.question or not np.isnan(found.margin).all()):
        return found
    for column in (one for one in log.free if _may_be_the_margin(one, bool(found))):
        margin, is_signed = column.numbers, column.known.min() < 0
        signed = _of_margin(margin, {"actual_margin": column})
        if found is None:
            z = correlation(margin, log.lean)[1]
            if is_signed and (z > 3 or (z > -1 and column.says("home", "margin"))):
                return signed
        elif not is_signed and column.says("actual", "result"):
            margin, columns = margin * np.sign(found.outcome - 0.5), {"winner_margin": column}
            outcome = np.where(np.isnan(margin), np.nan, found.outcome)
            by = Reading(outcome, margin, found.columns | columns, found.source, found.blanks)
            return (
                joined(log, by, found)
                if (margin == 0).any()
                else replace(by, outcome=found.outcome)
            )
        elif share(signed.outcome == found.outcome, np.abs(margin + 0 * found.outcome) > 0) == 1:
            return joined(log, signed, found)
    return found


def _may_be_the_margin(column: Column, has_winner: bool) -> bool:
    is_of_the_result = column.says("actual", "result") or (
        has_winner and column.words == ("margin",)
    )
    is_a_margin = column.says("margin", "spread") or (has_winner and column.says("result"))
    is_varied = column.is_whole and len(set(column.known)) > 3
    is_foreseen = column.says("predicted", "other", "market", "method")
    return is_of_the_result and is_a_margin and is_varied and not is_foreseen


def are_goalless(log: Log, reading: Reading) -> Array:
    scores = [
        reading.columns[n].numbers for n in ("home_score", "away_score") if n in reading.columns
    ]
    return np.asarray(scores[0] + scores[1] == 0) if scores else np.zeros(log.size, dtype=bool)


def placeholder_rows(log: Log, reading: Reading) -> Array:
    """Rows at 0-0, in a sport that has no other draws and scores too much for that."""
    if "home_score" not in reading.columns:
        return np.zeros(log.size, dtype=bool)
    total = reading.columns["home_score"].numbers + reading.columns["away_score"].numbers
    real = total > 0
    has_no_draws = real.sum() >= 30 and not (real & (reading.margin == 0)).any()
    usual = np.median(total[real]) if real.any() else 0
    return np.asarray((total == 0) & (usual > 70 or (has_no_draws and usual > 4)))

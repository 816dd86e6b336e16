"""Results as scores, in two columns or one cell, or as a margin."""

from dataclasses import replace

import numpy as np

from sitegen.basics.arrays import Array, first_known
from sitegen.reading import voids
from sitegen.reading.shapes import split_score
from sitegen.reading.spoilt_scores import became_a_date
from sitegen.reading.vocabulary import meanings_of
from sitegen.starter.inference.coded_results import pick_column
from sitegen.starter.inference.column import Column, correlation, share
from sitegen.starter.inference.log import Log
from sitegen.starter.inference.named_results import OF_A_RESULT, Reading, as_outcome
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


def read_scores(log: Log, candidates: list[Column], winner: Reading | None) -> Reading | None:
    def reading(margin: Array, columns: dict[str, Column], **source: object) -> Reading:
        return Reading((np.sign(margin) + 1) / 2, margin, columns, source)

    def is_plain(column: Column) -> bool:
        return all(
            meanings_of(word) & {*OF_A_RESULT, "filler"} for word in log.side_in_header(column)[1]
        )

    whole = [c for c in candidates if c.is_whole and not c.says("win")]
    scores = [c for c in whole if c.says("score", "actual", "result") or _is_only_a_side(c)]
    pairs = ((twins[HOME], twins[AWAY]) for twins in score_pairs(log, scores))
    found = [
        reading(home.numbers - away.numbers, {"home_score": home, "away_score": away})
        for home, away in pairs
        if is_plain(home) or winner
    ]
    by_end = {
        end: c
        for c in candidates
        for end in ("winner", "loser")
        if c.is_whole and c.says("score") and c.says(end)
    }
    if winner and len(by_end) == 2 and "loser" not in log.roles:
        gap = by_end["winner"].numbers - by_end["loser"].numbers
        of_each_end = {f"{end}_score": c for end, c in by_end.items()}
        found.append(reading(gap * np.sign(winner.outcome - 0.5), of_each_end))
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
            settings = {"first": {"score": order}} if order != "home" else {}
            found.append(reading(turned, {"score": column}, **settings))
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
        return is_plain(column), column.says("actual", "result"), int(np.isfinite(one.margin).sum())

    return max(found, key=merit, default=None)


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
    if not is_sorted and (z > 3 or (z > -2 and not log.lists_away_first)):
        return "home", None
    if not is_sorted and z < (-2 if log.lists_away_first else -4):
        return "away", None
    options = [Option("first", {"score": side}, f"the {side} side's") for side in ("home", "away")]
    return "home", Question(f"Whose score comes first in {column.samples}?", SOURCE, options)


def joined(log: Log, scores: Reading, winner: Reading) -> Reading:
    """The winner is mapped too, if it settles level scores or stands where a score is missing."""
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
    """Where there are no scores, adds a margin: home minus away, or the winner's."""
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

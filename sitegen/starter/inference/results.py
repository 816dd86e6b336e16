"""Choosing how a log's results are read, and which of its rows have none."""

from dataclasses import replace

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, first_known
from sitegen.basics.wording import counted, quoted
from sitegen.reading import cells, voids
from sitegen.reading.outcomes import as_outcome
from sitegen.reading.rows import latest_day_begun
from sitegen.starter.inference import result_readings
from sitegen.starter.inference.column import Column, share
from sitegen.starter.inference.evidence import (
    CLEAR,
    Reading,
    contenders,
    correlation,
    rows_in_common,
)
from sitegen.starter.inference.links import results_from
from sitegen.starter.inference.log import Log
from sitegen.starter.inference.result_readings import margin_in_cell, of_margin, pick_column
from sitegen.starter.proposal import CODES, COLUMNS, SOURCE, Option, no_change

_AGREES = 0.85  # as a result does with the scores, despite rain rules and slips; a tipster does not
_SLIPS = 0.005


def find_result(log: Log) -> list[Reading]:
    """The reading of the results, and then any that the values cannot rule out."""
    groups = [*result_readings.readings(log)]
    priors = [max(reading.score for reading in group) for group in groups]
    plain = [group[0] for group in groups if len(group) == 1 and group[0].score > 0]
    for group, best_prior in zip(groups, priors, strict=True):
        witnesses = [one for one in plain if one not in group]
        fits = [_fit(log, reading, witnesses) for reading in group]
        for reading, fit in zip(group, fits, strict=True):
            reading.score += fit
        # The values choose among a column's readings. Only its header says that it is a result.
        lift = best_prior - max(reading.score for reading in group)
        for reading in group:
            reading.score += lift - 12 * _is_always_the_favourite(log, reading)
            if best_prior < 1:  # with a header that says nothing, it must follow the forecasts
                reading.score -= 4 * (correlation(reading.lean, log.lean)[1] < 4)
    chosen = [*map(contenders, groups)]
    likely = [own[0] for own in chosen if own[0].score > 0]
    for one in likely:
        # Two columns that tell one story vouch for each other. A forecast is filled in first.
        others = [other for other in likely if other is not one]
        one.score += CLEAR * any(_tell_the_same(one, other) for other in others)
        is_early = any(_is_earlier(one, other) and other.score > 1 for other in others)
        one.score = min(one.score, 0) if is_early else one.score
    chosen.sort(key=lambda own: (own[0].score <= 0, len(own) > 1, -own[0].score))
    if not (chosen := [own for own in chosen if own[0].score > -3 * (CODES in own[0].source)]):
        return []
    (best, *doubts), *unchosen = chosen
    rest = [own[0] for own in unchosen if len(own) == 1]
    is_like = [one for one in rest if (one.margin is None) == (best.margin is None)]
    rivals = (one for one in is_like if one.score > best.score - CLEAR / 2)
    doubts += [one for one in rivals if one.agreement(best.signed) < _AGREES][:2]
    if doubts:
        return [best, *doubts]
    agreeing = [best, *(one for one in rest if one.agreement(best.signed) >= _AGREES)]
    whole = _whole(log, agreeing)
    log.repeats_of_results = {one.column for one in agreeing if one.columns}
    return [whole]


def _tell_the_same(one: Reading, other: Reading) -> bool:
    rows = ~np.isnan(one.lean + other.lean)
    return bool(rows.sum() >= 8 and share(one.lean == other.lean, rows) > 0.9)


def _is_earlier(one: Reading, other: Reading) -> bool:
    """Whether it disagrees with the other, and is filled in rows that the other is not yet."""
    is_filled, has_other = ~np.isnan(one.lean), ~np.isnan(other.lean)
    is_fuller = (is_filled & ~has_other).sum() >= 3 and is_filled[has_other].all()
    return bool(is_fuller and has_other.sum() >= 20 and one.agreement(other.signed) < _AGREES)


def _kind(reading: Reading) -> str:
    return next(iter(reading.columns), "")


def _fit(log: Log, reading: Reading, witnesses: list[Reading]) -> float:
    """How well outcomes fit the forecasts, the other results, and the log's marks of its picks."""
    pick = pick_column(log)
    picked = as_outcome(log.sides(pick)) if pick else np.sign(log.lean - 0.5) / 2 + 0.5
    has_home = not log.proposal.source.get("set", {}).get("no_home") and "at_home" not in log.roles
    p = first_known(log.lean, 0.45 + 0.1 * picked, np.full(log.size, 0.53 if has_home else 0.5))
    draw, outcome = np.nan_to_num(log.draw_chance, nan=0.1), reading.lean
    chances = [p - draw / 2, 1 - p - draw / 2, draw + 0 * p]
    chance = np.select([outcome == 1, outcome == 0, outcome == 0.5], chances, np.nan)
    fit = float(np.nansum(np.log(chance.clip(0.05, 0.95) / 0.45))) / 2
    fit += 20 * sum(_tell_the_same(reading, other) for other in witnesses)
    for column in (one for one in log.columns if one not in reading.columns.values()):
        if (right := result_readings.verdicts(column)) is not None:
            rows = ~np.isnan(right + picked + outcome)
            fit += 20 * (rows.sum() >= 8 and share((picked == outcome) == right, rows) > 0.97)
    return fit


def _is_always_the_favourite(log: Log, reading: Reading) -> bool:
    """Such a winner is the forecast's, unless its header says that it is the actual one."""
    if not reading.columns or reading.column.says("actual"):
        return False
    enough = rows_in_common(reading.lean, log.lean) >= 12
    return enough and reading.agreement(log.lean - 0.5) >= 0.99


def _whole(log: Log, agreeing: list[Reading]) -> Reading:
    """One reading from those that agree: the scores, and the winner if that adds anything."""
    by_merit = sorted(agreeing, key=lambda one: ("actual_margin" in one.columns, -one.score))
    scores = next((one for one in by_merit if one.margin is not None), None)
    winners = (one for one in agreeing if one.margin is None)
    if not (winner := min(winners, key=lambda one: "correct" in one.columns, default=None)):
        return agreeing[0] if scores is None else scores
    scores = scores or _by_the_winner(log, winner)
    if scores is None or scores.margin is None:
        return winner
    level = (scores.margin == 0) & np.isin(winner.lean, (0, 1)) & ~_are_placeholders(log, scores)
    alone = np.isnan(scores.margin) & ~np.isnan(winner.lean)
    if alone.sum() >= 5 and len(set(winner.lean[alone])) == 1:
        # A script that asks "is home ahead?" of empty scores names the away side every time.
        alone, level = alone & False, level & False
    lower = (scores.margin * winner.signed < 0).sum()
    is_disputed = "winner" in winner.columns and lower > (
        0 if alone.sum() >= 5 else _SLIPS * log.size
    )
    is_needed = not scores.columns.keys().isdisjoint(("winner_score", "winner_margin"))
    is_needed |= scores.source.get("first") == {"score": "winner"} or bool(is_disputed)
    # A lone home_win flag is 0 for a draw, and often for a match to come.
    adds_results = "winner" in winner.columns and not lower and (level.any() or alone.any())
    if not (is_needed or adds_results):
        return scores
    source, counts = scores.source | winner.source, np.isnan(log.draw_chance).all()
    if level.any():
        source["level_scores"] = "winner" if counts else "draw"
    outcome = np.where(level & counts, winner.lean, first_known(scores.lean, winner.lean))
    if is_disputed:
        log.ask(
            f"In {counted(lower, 'match')}, {winner.column.samples} names the side with the lower "
            "score. Which counts?",
            SOURCE,
            [
                Option("result_from", "winner", "the winner, as under cricket's rain rule"),
                Option("result_from", "score", "the score: list those rows, for me to correct"),
            ],
        )
    return replace(scores, lean=outcome, columns=scores.columns | winner.columns, source=source)


def _by_the_winner(log: Log, winner: Reading) -> Reading | None:
    """Scores or a margin that are written from the winner's side."""
    sign = np.sign(winner.signed)
    of_the_result = [c for c in log.free if not c.says("predicted", "other", "market", "method")]
    scores = [c for c in of_the_result if c.says("score") and c.is_whole]
    ends = {f"{end}_score": c for c in scores for end in ("winner", "loser") if c.says(end)}
    if len(ends) == 2 and "loser" not in log.roles:
        gap = ends["winner_score"].numbers - ends["loser_score"].numbers
        return of_margin(gap * sign, ends, "", 0)
    for column in of_the_result:
        cell = (
            margin_in_cell(log, column) if column.says_only("score", "actual", "result") else None
        )
        if cell and not (cell[0] < 0).any() and "loser" not in log.roles:
            found = of_margin(cell[0] * sign, {"score": column}, "", 0)
            return replace(found, source={"first": {"score": "winner"}})
        is_a_margin = column.says("actual", "result") and column.says("margin", "spread")
        if is_a_margin and column.is_whole and column.known.min() >= 0:
            return of_margin(column.numbers * sign, {"winner_margin": column}, "", 0)
        if column.words == ("margin",) and column.is_whole:
            signed = of_margin(column.numbers, {"actual_margin": column}, "", 0)
            if signed.agreement(sign) == 1:
                return signed
    return None


def adopt(found: dict[Log, list[Reading]]) -> None:
    """Maps each log's results, unless other rows contradict them: those are tipsters' guesses."""
    best = {log: readings[0] for log, readings in found.items() if readings}
    for log, reading in best.items():
        if _are_guesses(log, reading, best):
            log.repeats_of_results = set()
            for column in reading.columns.values():
                column.words, column.meanings = (
                    (*column.words, "predicted"),
                    {*column.meanings, "predicted"},
                )
            continue
        log.has_own_results, log.outcome = True, reading.lean
        log.margin = log.margin if reading.margin is None else reading.margin
        if len(found[log]) > 1:
            _ask(log, found[log])
            continue
        for name, column in reading.columns.items():
            log.map(name, column)
        log.used.difference_update(c for name, c in reading.columns.items() if name == "pick")
        log.adopt({k: v for k, v in reading.source.items() if v != {"score": "home"}})
        if "unless" in reading.source:
            log.empty_rows(reading.column.filled & np.isnan(reading.lean))
        if rule := reading.source.get("level_scores"):
            counted_as = "a win" if rule == "winner" else "a draw"
            log.proposal.notes.append(f"A winner beside a level score counts as {counted_as}.")
        _set_aside_the_unplayed(log, reading)
        _find_regular_time(log)


def _ask(log: Log, readings: list[Reading]) -> None:
    """Asks which reading is right. What they all share is set, so that one line settles it."""
    best = readings[0]
    log.used.update(reading.column for reading in readings)
    if all(one.columns == best.columns for one in readings):
        log.map(_kind(best), best.column)
        key, place = ("first", SOURCE) if "first" in best.source else (best.column.name, CODES)
        values = (one.source.get("first") or one.source[CODES][key] for one in readings)
        options = [Option(key, v, r.meaning) for v, r in zip(values, readings, strict=True)]
        log.ask(f"What does {best.column.samples} mean?", place, options)
        return
    options = []
    for one in readings:
        if "pick" in one.columns:
            log.proposal.columns["pick"] = one.columns["pick"].name
        name = _kind(one)
        if code := one.source.get(CODES, {}).get(one.column.name):
            is_a_flag = one.column.parsed(cells.outcome) is not None
            if is_a_flag:
                name = "home_won" if cells.outcome(code["home"]) else "away_won"
        options.append(Option(name, one.column.name, f"{one.column.samples}: {one.meaning}"))
    log.ask(f"How does {quoted(log.labels[0])} say who won?", COLUMNS, options)


def _are_guesses(log: Log, reading: Reading, readings: dict[Log, Reading]) -> bool:
    if any(column.says("actual") for column in reading.columns.values()):
        return False
    rows = pd.DataFrame({"pair": log.pair, "day": log.day, "lead": reading.signed * log.sign})
    if (rows.dropna().groupby(["pair", "day"])["lead"].nunique() > 1).mean() > 0.25:
        return True
    for other, theirs in readings.items():
        if other is not log and (log.is_named_for_forecasts or log.borrows_from):
            outcome, _ = results_from(log, other, theirs.lean, theirs.lean)
            if share(outcome != reading.lean, ~np.isnan(outcome + reading.lean)) > 0.1:
                return True
    return False


def _are_goalless(log: Log, reading: Reading) -> Array:
    scores = [reading.columns.get(name) for name in ("home_score", "away_score")]
    return np.asarray(sum((c.numbers for c in scores if c), np.zeros(log.size)) == 0) & all(scores)


def _are_placeholders(log: Log, reading: Reading) -> Array:
    """Rows at 0-0, in a sport that has no other draws and scores too much for that."""
    if not (goalless := _are_goalless(log, reading)).any():
        return goalless
    total = reading.columns["home_score"].numbers + reading.columns["away_score"].numbers
    real = total > 0
    has_no_draws = real.sum() >= 30 and not (real & (reading.margin == 0)).any()
    usual = np.median(total[real]) if real.any() else 0
    return np.asarray(goalless & (usual > 70 or (has_no_draws and usual > 4)))


def _set_aside_the_unplayed(log: Log, reading: Reading) -> None:
    """Rows may hold a result though they are still to come, were put off, or were walkovers."""
    if (is_blank := _are_placeholders(log, reading)).any():
        names = (reading.columns[name].name for name in ("home_score", "away_score"))
        log.proposal.source["unplayed"] = dict.fromkeys(names, 0)
        log.proposal.notes.append("No match ends level otherwise, so 0-0 counts as not played.")
        log.forget_results(is_blank)
    if status := log.roles.get("status"):
        log.forget_results(np.isin(status.cells, [*filter(voids.means_no_result, status.distinct)]))
    for column in log.free:
        marks = _marks_of_no_match(log, column)
        is_off = np.isin(column.cells, marks)
        if 0 < share(is_off, ~np.isnan(log.outcome)) < 0.3:
            setting = "unless" if "unplayed" in log.proposal.source else "unplayed"
            log.set(setting, column.name, marks)
            log.proposal.notes.append(f"A row whose {column.name} is {marks[0]} has no result.")
            log.used.add(column)
            log.forget_results(is_off)
            break
    has_result = ~np.isnan(log.outcome)
    doubtful = has_result & ((log.day > latest_day_begun()) | _are_goalless(log, reading))
    for column in log.columns if doubtful.any() else ():
        says_done = not {"played", "final", "complete"}.isdisjoint(column.words[-1:])
        is_a_mark = column.says("status", "afterwards") or says_done
        is_a_mark &= len(column.distinct) <= 4 and not (
            column.is_numeric and column.known.max() > 1
        )
        real = sorted(set(column.cells[has_result & ~doubtful]))
        if is_a_mark and 0 < len(real) <= 4 and (has_result & ~np.isin(column.cells, real)).any():
            log.set("played", column.name, real)
            log.used.add(column)
            log.forget_results(~np.isin(column.cells, real))
            return


def _marks_of_no_match(log: Log, column: Column) -> list[str]:
    """A column's cells that say that a match was called off, in words or by a flag's header."""
    if len(column.distinct) > 30 or column.says("bet", "profit", "pick", "correct", "spread"):
        return []
    header = " ".join(word for word in column.words if word not in ("is", "was"))
    if len(header) > 3 and voids.is_called_off(header) and column.parsed(cells.truth) is not None:
        return [text for text in column.values if cells.truth(text)]
    is_a_verdict = any(
        text.casefold() in ("win", "won", "loss", "lost") for text in column.distinct
    )
    # Short forms such as CAN and P are as often something else.
    marks = [t for t in column.distinct if (len(t) > 3 or "/" in t) and voids.is_called_off(t)]
    return [] if is_a_verdict else marks


def _find_regular_time(log: Log) -> None:
    """Maps the scores before extra time, and asks which count if that changes a result."""
    regular = [column for column in log.free if column.says("regular") or "90" in column.words]
    for home, away in result_readings.sided_pairs(log, regular)[:1]:
        differs = np.abs(np.sign(home.numbers - away.numbers) / 2 + 0.5 - log.outcome) > 0
        if home.is_whole and differs.any() and "home_score" in log.roles:
            log.map("regular_home_score", home)
            log.map("regular_away_score", away)
            log.ask(
                f"Extra time changed the result of {counted(differs.sum(), 'match')}. Which score "
                "were the forecasts about?",
                SOURCE,
                [
                    Option(
                        "score_after", "regular-time", f"{home.name}, at the end of regular time"
                    ),
                    Option("score_after", "extra-time", "the final score"),
                ],
            )


def ask_if_none(logs: list[Log]) -> None:
    """Asks about columns that sound like results, if none was found."""
    if any(log.has_own_results for log in logs):
        return
    for log in logs:
        like = [c for c in log.free if c.says("actual", "result", "winner", "score", "correct")]
        options = []
        for c in [c for c in like if not c.says("predicted", "probability", "other", "id")][:6]:
            is_a_margin = c.is_numeric and len(c.distinct) > 3
            role = "actual_margin" if is_a_margin else "correct" if c.says("correct") else "winner"
            options.append(Option(role, c.name, c.samples))
        if options:
            if (pick := pick_column(log)) and any(option.key == "correct" for option in options):
                log.proposal.columns["pick"] = pick.name
            text = f"Which column of {quoted(log.labels[0])} says how each match ended?"
            log.ask(text, COLUMNS, [*options, no_change("none of them")])
            return

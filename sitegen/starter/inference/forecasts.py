"""Weighing each reading of a forecast on the values, and taking it, dropping it or asking."""

from dataclasses import dataclass, field, replace

import numpy as np

from sitegen.basics.arrays import Array, first_known
from sitegen.reading.market import MARKET
from sitegen.starter.inference import forecast_readings
from sitegen.starter.inference.column import share
from sitegen.starter.inference.evidence import (
    CHANCE,
    CLEAR,
    MARGIN,
    PICK,
    Reading,
    contenders,
    correlation,
    rows_in_common,
)
from sitegen.starter.inference.log import Log
from sitegen.starter.inference.result_readings import verdicts

_STANDARD = 12  # a prior that only one of sitegen's own headers has
_HOPELESS = -12  # a prior that no values could make up


@dataclass
class Found:
    """A log's forecasts, and for each column in doubt, the readings that it could have."""

    forecasts: list[Reading] = field(default_factory=list)
    doubts: list[list[Reading]] = field(default_factory=list)


def note_plainest_chance(log: Log) -> None:
    """Takes the chances that the headers vouch for, as the first evidence of what results mean."""
    plain = [own[0] for own in forecast_readings.sided_chances(log, log.free)]
    for reading in [one for one in plain if one.score >= CLEAR and one.column.name[-1] != "]"][:1]:
        log.lean = reading.lean
        log.draw_chance = log.draw_chance if reading.draw is None else reading.draw


def find_forecasts(log: Log) -> Found:
    found, settled, doubtful = Found(), set(log.repeats_of_results), []
    # An underdog's chance means nothing until the bookmaker's line has been read.
    first, last = ([c for c in log.free if c.says("underdog") == is_last] for is_last in (0, 1))
    for columns in first, last:
        for readings in forecast_readings.readings(log, columns, found.forecasts):
            is_open = any(settled.isdisjoint(one.columns.values()) for one in readings)
            is_likely = any(one.score > _HOPELESS for one in readings)
            if is_open and is_likely and _decide(log, readings, found):
                settled.update(readings[0].columns.values())
                doubtful += [readings] * bool(found.doubts)
                found.doubts.clear()
    # Those in doubt get a second look, now that there is more to go by.
    for readings in doubtful:
        _decide(log, readings, found)
    return found


def _decide(log: Log, priors: list[Reading], found: Found) -> bool:
    """Adds a reading, or a doubt. Says whether the columns are accounted for."""
    readings = [replace(r, score=r.score + _evidence(log, r, found.forecasts)) for r in priors]
    best, *rivals = contenders(readings)
    for reading in readings:
        if original := next((old for old in found.forecasts if _repeats(reading, old)), None):
            if reading.score >= CLEAR and _is_more_exact(reading, original):
                found.forecasts[found.forecasts.index(original)] = replace(
                    reading, owner=original.owner
                )
            return True
    if best.score <= -CLEAR / 3:
        return False
    if _with_results(log, best)[1] < -3:  # clearly worse than its own reverse
        rivals = [one for one in readings if one is not best]
    if best.score >= CLEAR and not rivals:
        found.forecasts.append(best)
    else:
        found.doubts.append([best, *rivals])
    return True


def _with_results(log: Log, reading: Reading) -> tuple[float, float]:
    has_margins = (~np.isnan(log.margin)).sum() >= 0.9 * (~np.isnan(log.outcome)).sum()
    return correlation(reading.signed, log.margin if has_margins else log.outcome)


def _evidence(log: Log, reading: Reading, others: list[Reading]) -> float:
    """What the values say: a forecast moves with the others, and with the results up to a point."""
    z = _with_results(log, reading)[1]
    # A third of what z is worth, since a bad model must not be turned into a good one.
    evidence = float(np.clip(z * abs(z) / 6, -4, 4))
    judges = _fit_to_judge(log, z, others)
    if (company := _company(reading, judges)) is not None:
        evidence = min(evidence, 1) + company
        if company < -1.5 and reading.score < _STANDARD:  # no header makes that sure
            evidence = min(evidence, CLEAR - 0.5 - reading.score)
    is_seconds = any(one.kind == reading.kind and one.owner == reading.owner for one in others)
    evidence -= 2 * is_seconds + 4 * (is_seconds and bool(reading.of_pick))
    return (
        evidence
        + _own_marks(log, reading)
        + _scale(log, reading)
        + _hindsight(log, reading, judges)
    )


def _fit_to_judge(log: Log, z: float, others: list[Reading]) -> list[Reading]:
    """The other forecasts, less any such as a baseline that knows far less of the results."""
    return [other for other in others if z < 3 or _with_results(log, other)[1] > z / 3]


def _company(reading: Reading, others: list[Reading]) -> float | None:
    """How it moves with the likest of the other forecasts; None if there is none to go by."""
    scores = []
    for other in others:
        if (reading.of_pick and other in (reading.of_pick, reading)) or (
            reading.of_pick and other.kind == PICK
        ):
            continue
        r, z = correlation(reading.signed, other.signed)
        if reading.of_pick:  # which would agree through the pick alone
            r = min(r, correlation(np.abs(reading.signed), np.abs(other.signed))[0] + 0.3)
        usual = 0.35 if PICK in (reading.kind, other.kind) else 0.45
        if z:
            weight = min(rows_in_common(reading.lean, other.lean) / 20, 1)
            scores.append((abs(z), float(np.clip(8 * (r - usual), -8, 3.5)) * weight))
    return max(scores)[1] if scores else None


def _own_marks(log: Log, reading: Reading) -> float:
    """The best evidence there is: whether the log's own marks and errors fit it, row by row."""
    picked = np.sign(reading.signed) / 2 + 0.5
    decided = np.isin(picked, (0, 1)) & np.isin(log.outcome, (0, 1))
    error = np.abs(reading.lean - (log.margin if reading.kind == MARGIN else log.outcome))
    found = [0.0]
    for column in log.columns:
        if column.says("error") and column.is_numeric and reading.kind != PICK:
            rows = ~np.isnan(error + column.numbers)
            fits = (
                np.abs(np.abs(column.numbers) - own) <= 0.002 + own / 50
                for own in (error, error**2)
            )
            found.append(8 * (rows.sum() >= 8 and any(share(one, rows) > 0.95 for one in fits)))
        elif not reading.of_pick and (right := verdicts(column)) is not None:
            rows = decided & ~np.isnan(right)
            agrees = share((picked == log.outcome) == right, rows) if rows.sum() >= 8 else 0.5
            found.append(2 if agrees > 0.97 else -6 if agrees < 0.03 else 0)
            if reading.kind == PICK and agrees < 0.9 and _is_against_a_line(log, picked, right):
                return -20
    return max(found) or min(found)


def _is_against_a_line(log: Log, picked: Array, right: Array) -> bool:
    """Whether a pick is marked right just when it beat some column's handicap."""
    side = picked * 2 - 1
    for line in (one.numbers for one in log.columns if one.says("spread") and one.is_numeric):
        for handicap in line, -line, line * side:
            beat = (log.margin + handicap) * side
            if share((beat > 0) == right, (np.abs(beat) > 0) & ~np.isnan(right)) > 0.97:
                return True
    return False


def _scale(log: Log, reading: Reading) -> float:
    """Whether its figures are of the results' size, as a rating or a share of something is not."""
    actual = log.margin if reading.kind == MARGIN else log.outcome
    rows = ~np.isnan(reading.lean + actual)
    if rows.sum() < 20 or reading.kind == PICK or "loser" in log.roles:
        return 0
    said, spread = reading.lean[rows], actual[rows].std()
    is_off_centre = abs(said.mean() - actual[rows].mean()) > spread * (0.25 + 2 / rows.sum() ** 0.5)
    is_off_scale = reading.kind == MARGIN and not 0.04 * spread < said.std() < 1.3 * spread
    return -6.0 * (is_off_centre or is_off_scale)


def _hindsight(log: Log, reading: Reading, others: list[Reading]) -> float:
    """A figure from after the match fits the result too well, or is empty for matches to come."""
    rows = rows_in_common(reading.lean, log.outcome)
    r = _with_results(log, reading)[0]
    decided = (np.abs(reading.signed * (log.outcome - 0.5)) > 0).sum()
    has_company = any(reading.agreement(other.signed) > 0.95 for other in others)
    if decided >= 25 and reading.agreement(log.outcome - 0.5) > 0.95 and not has_company:
        return -12
    with_margin = ~np.isnan(reading.lean + log.margin)
    is_the_margin = share(np.abs(reading.lean) == np.abs(log.margin), with_margin) > 0.9
    if reading.kind == MARGIN and with_margin.sum() >= 5 and is_the_margin:
        return -30
    evidence = -6.0 * (rows >= 25 and abs(r) > 0.9)
    for other in [one for one in others if one.kind != PICK][:1]:
        with_other, of_other = (
            correlation(reading.signed, other.signed)[0],
            _with_results(log, other)[0],
        )
        # What it knows of the result beyond the other forecast, in standard errors.
        beyond = (r - with_other * of_other) * (rows / max(1 - with_other**2, 0.05)) ** 0.5
        evidence -= 6 * (beyond > 3.5 and r > of_other + 0.05 and with_other < 0.7)
        to_come = ~np.isnan(other.lean) & np.isnan(first_known(log.outcome, log.margin))
        evidence -= 3 * (to_come.sum() >= 3 and rows > 0 and np.isnan(reading.lean[to_come]).all())
    return evidence


def _repeats(new: Reading, old: Reading) -> bool:
    """Whether it only says what the old one does, perhaps rounded or with its sign changed."""
    rows = ~np.isnan(new.lean + old.lean)
    if old.kind != new.kind or rows.sum() < 0.9 * (~np.isnan(new.lean)).sum():
        return False
    gap = np.abs(np.abs(new.signed) - np.abs(old.signed))
    if new.kind == MARGIN:
        is_rounded = any(one.column.is_whole and len(one.columns) == 1 for one in (new, old))
        is_halved = any(not (one.lean[rows] * 2 % 1).any() for one in (new, old))
        allowed = 0.5 if is_rounded else 0.25 if is_halved else 0.11
        return share(gap <= allowed, rows) > 0.98
    if new.kind == CHANCE:
        is_same_way = new.of_pick or old.of_pick or not new.agreement(old.signed) < 0.5
        return bool(is_same_way) and share(gap <= 0.0051, rows) > 0.98
    may_be_chance = rows.sum() <= 20 or new.owner != old.owner
    return share(new.lean == old.lean, rows) > 0.98 and not may_be_chance


def _is_more_exact(new: Reading, old: Reading) -> bool:
    """Whether the old one was only rounded for display."""
    rows = ~np.isnan(old.lean)
    is_as_full = not np.isnan(new.lean[rows]).any() and (new.draw is None) == (old.draw is None)
    values = [len(np.unique(np.abs(one.signed[rows]).round(7))) for one in (new, old)]
    is_same_way = new.agreement(old.signed) > 0.98 and not new.owner.startswith(MARKET)
    return new.kind != PICK and is_as_full and is_same_way and values[0] > 1.1 * values[1]

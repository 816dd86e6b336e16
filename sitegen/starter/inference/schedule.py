"""Finding when each match was, what it was part of, and what tells it from the others."""

import re
from collections.abc import Callable
from itertools import permutations

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array
from sitegen.basics.wording import quoted
from sitegen.matching.calendar import UNDATED
from sitegen.reading import cells, dates, voids
from sitegen.reading.headers import ROW_NUMBER
from sitegen.starter.inference.column import Column, share
from sitegen.starter.inference.log import Log
from sitegen.starter.proposal import SOURCE, Option

_OF_MAKING = ("made", "predicted", "stamp", "pick")
_DATE_IN_A_NAME = re.compile(
    r"(?<!\d)(?:19|20)\d\d(-?)[01]\d\1[0-3]\d(?:[T_-]\d\d(?:[-_.h]?\d\d){1,2}Z?)?(?!\d)"
)
_ROUND_IN_A_NAME = re.compile(
    r"(?i)(?:week|wk|round|rd|gw|matchday|jornada|spieltag)[ _-]?(\d\d?)(?!\d)"
)
_SEASON_IN_A_NAME = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


def find_schedule(log: Log, needs_instants: bool) -> None:
    _find_dates(log, needs_instants)
    tests: dict[str, Callable[[Column], bool]] = {
        "season": lambda c: (
            c.says("season") and c.says_only("season", "team", "match") and not c.holds_dates
        ),
        "round": lambda c: (
            c.says("round")
            and c.says_only("round", "id", "team", "match", "season")
            and len(c.distinct) < 200
            and not c.holds_dates
        ),
        "competition": lambda c: (
            c.says("competition") and c.says_only("competition", "team") and not c.is_numeric
        ),
        "level": lambda c: c.words == ("level",) and not c.is_numeric and len(c.distinct) < 10,
        "neutral": lambda c: (
            c.says("neutral") and c.says_only("neutral", "venue") and _is_true_or_false(c)
        ),
        "status": lambda c: (
            c.says("status")
            and c.says_only("status", "match")
            and len(c.distinct) < 30
            and c.parsed(cells.verdict) is None
        ),
        "doubleheader_game": lambda c: (
            c.words in (("doubleheader", "game"), ("game", "number"), ("game", "num"))
            and c.is_whole
            and set(c.known) == {1, 2}
        ),
        "hindsight": lambda c: c.words == ("hindsight",) and _is_true_or_false(c),
        "backtest": lambda c: c.words[-1:] == ("backtest",) and _is_true_or_false(c),
    }
    for name, test in tests.items():
        if column := min(filter(test, log.free), key=lambda c: len(c.words), default=None):
            log.map(name, column)


def _is_true_or_false(column: Column) -> bool:
    try:
        return all(cells.truth(text) in (0, 1) for text in column.distinct[:10])
    except ValueError:
        return False


def _dated_columns(log: Log) -> list[Column]:
    """The columns of dates, less those from after the match unless there are no others."""
    dated = [
        c
        for c in log.free
        if c.holds_dates and (not c.says("other", "statistic", "id") or c.words == ("key",))
    ]
    return [c for c in dated if not c.says("afterwards", "actual", "result")] or dated


def _times_made(log: Log) -> list[Column]:
    return [c for c in _dated_columns(log) if c.says(*_OF_MAKING) and not c.says("match")]


def times_its_forecasts_exactly(log: Log) -> bool:
    """Whether it says when they were made with an offset, so that kick-offs need one too."""
    return any(map(has_offsets, _times_made(log)))


def _find_dates(log: Log, needs_instants: bool) -> None:
    dated, made = _dated_columns(log), _times_made(log)
    log.made = min(
        made, key=lambda c: (not c.says("made", "predicted"), -len(c.distinct)), default=None
    )
    of_play = [column for column in dated if column not in made]

    def merit(column: Column) -> tuple[float, ...]:
        # A plain date is the local one, where a kick-off's may be in UTC.
        is_plain = not any(":" in text for text in column.distinct[:20])
        fullness = round(column.filled.mean(), 1)
        return fullness, column.says("date", "time"), is_plain, column.says("match")

    if of_play:
        date = max(of_play, key=merit)
        if needs_instants:
            date = next((c for c in of_play if has_offsets(c) and c.filled.all()), date)
        _use_as_date(log, date)
        _find_clock(log)
    elif in_names := in_file_names(log, _DATE_IN_A_NAME, "date"):
        log.day = np.array(
            [(dates.readings(text, None)[0] or dates.NO_MOMENT).day for text in in_names]
        )[log.file]


def has_offsets(column: Column) -> bool:
    return bool((~np.isnan(column.moments()[:, 2])).any())


def _use_as_date(log: Log, column: Column) -> None:
    log.map("date", column)
    log.blank([text for text in column.distinct[:2000] if voids.stands_in_for_a_score(text)])
    day_first, month_first = (column.moments(order)[:, 0] for order in (False, True))
    only = [
        any(pair[order] and not pair[not order] for pair in column.readings) for order in (0, 1)
    ]
    log.day = month_first if only[1] else day_first
    if np.array_equal(day_first, month_first, equal_nan=True) or (
        any(only) and len(log.labels) == 1
    ):
        return
    options = [
        Option("date_format", "%d/%m/%Y", "day first"),
        Option("date_format", "%m/%d/%Y", "month first"),
    ]
    # Read the wrong way round, a week of matches is spread over months.
    steps = [np.nansum(np.abs(np.diff(days[~np.isnan(days)]))) for days in (day_first, month_first)]
    order = int(only[1]) if any(only) else int(np.argmin(steps))
    if any(only) or (len(column.distinct) >= 6 and steps[order] * 8 < steps[1 - order]):
        log.proposal.source["date_format"] = options[order].value
        log.day = (day_first, month_first)[order]
    else:
        text = f"Which way round are the dates in {column.samples}?"
        log.ask(text, SOURCE, options)


def _find_clock(log: Log) -> None:
    def is_clock(column: Column) -> bool:
        return any(
            dates.with_clock_time("2000-01-01", text) != "2000-01-01"
            for text in column.distinct[:5]
        )

    clocks = [
        column
        for column in log.free
        if column.says("time", "date") and column.says_only("time", "date", "match")
        if not column.holds_dates  # whose clock may belong to another day than the local date
    ]
    for clock in list(filter(is_clock, clocks))[:1]:
        example = dates.readings(dates.with_clock_time("2000-01-01", clock.distinct[0]), None)[0]
        has_offset = example is not None and not np.isnan(example.offset)
        if not log.made or has_offsets(log.made) == has_offset:
            log.map("time", clock)


def in_file_names(log: Log, pattern: re.Pattern[str], name: str) -> list[str]:
    """What each file's name gives, if they all do; `files` then takes that as `name`."""
    found = [[*pattern.finditer(label)][-1:] for label in log.labels]
    if not all(found):
        return []
    group = 1 if name == "round" else 0
    marked = [
        label[: m.start(group)] + f"\0{name}\0" + label[m.end(group) :]
        for label, (m,) in zip(log.labels, found, strict=True)
    ]
    if len(set(marked)) > 1 + len(marked) // 3:
        return []
    log.labels = marked
    return [m[group] for (m,) in found]


def made_in_file_names(log: Log) -> bool:
    return len(log.labels) > 1 and bool(in_file_names(log, _DATE_IN_A_NAME, "predicted_at"))


def settle_identity(log: Log) -> None:
    """Makes sure that each row has a date, an id, or a season and a round."""
    proposal = log.proposal
    if "round" not in log.roles and len(log.labels) > 1:
        has_round = bool(in_file_names(log, _ROUND_IN_A_NAME, "round"))
    else:
        has_round = "round" in log.roles
    is_dated = share(~np.isnan(log.day), log.home != "") == 1
    if is_dated or "match_id" in proposal.columns:
        return
    if np.isnan(log.day).all() and log.made and "predicted_at" not in log.roles and not has_round:
        _use_as_date(log, log.made)
        proposal.notes.append(f"{quoted(log.made.name)} is the only date, so it dates the matches.")
    elif has_round:
        if "season" not in log.roles and not in_file_names(log, _SEASON_IN_A_NAME, "season"):
            log.set("set", "season", UNDATED)
    elif np.isnan(log.day).all() and log.has_own_results and log.forecasts:
        proposal.columns["match_id"] = ROW_NUMBER
        proposal.notes.append("Nothing says when a match was played, so each row is one match.")


def join_undated(logs: list[Log]) -> None:
    """A file with no dates or ids joins the others by a round: one that they share, or else any."""
    if all(
        log.key or not np.isnan(log.day).all() or "match_id" in log.proposal.columns for log in logs
    ):
        return
    for log, other in permutations(logs, 2):
        _find_labels_by_their_values(log, other)
    if not all("round" in log.roles or "\0round" in log.labels[0] for log in logs):
        for log in logs:
            _give_a_common_round(log, logs)
    if not all("season" in log.roles or "\0season" in log.labels[0] for log in logs):
        seasons = {
            text for log in logs if "season" in log.roles for text in log.roles["season"].distinct
        }
        for log in logs:
            log.unmap("season")
            log.set("set", "season", next(iter(seasons)) if len(seasons) == 1 else UNDATED)


def _find_labels_by_their_values(log: Log, other: Log) -> None:
    """Maps a season or round that has no telling header, if its values are the other log's."""
    for name in sorted({"season", "round"} & other.roles.keys() - log.roles.keys()):
        known = {*other.roles[name].distinct}
        fitting = [c for c in log.free if c.filled.all() and {*c.distinct} <= known]
        if len(fitting) == 1:
            log.map(name, fitting[0])


def _give_a_common_round(log: Log, logs: list[Log]) -> None:
    """Takes as the round a column of events that every log has, or else one round for all."""
    log.unmap("round")
    shared = set.intersection(*({column.words for column in other.columns} for other in logs))
    events = (c for c in log.free if c.says("match") and len(c.distinct) * 2 < log.size)
    if column := next((one for one in events if one.words in shared), None):
        log.map("round", column)
    else:
        log.set("set", "round", UNDATED)
        log.proposal.notes.append("A file has no dates, so only the teams identify a match.")


def days_late(log: Log, made: Column) -> Array:
    return np.asarray(made.moments()[:, 0] - log.day)


def is_comparable(log: Log, made: Column) -> bool:
    """Whether its times can be set against the kick-offs with no time zone to go on."""
    if "date" not in log.roles:
        return True
    own, kick_off = (
        pd.DataFrame(c.moments(), columns=["day", "time", "offset"])
        for c in (made, log.roles["date"])
    )
    timed = (own["time"] > 0) & (kick_off["time"] > 0)
    return bool((own["offset"].isna() == kick_off["offset"].isna())[timed].all())

"""Why a match has several rows: it was forecast again, played twice, or seen from both sides."""

import re

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array
from sitegen.basics.wording import counted, quoted
from sitegen.reading.orientation import venue
from sitegen.starter.inference import schedule
from sitegen.starter.inference.column import Column, may_be_id, share
from sitegen.starter.inference.links import keys_of, names_one_match
from sitegen.starter.inference.log import Log
from sitegen.starter.proposal import SOURCE, Option, no_change

_VERSION = re.compile(r"(?i).*(?<![a-z])v?\d+([._]\d+)*\w*")


def settle_repeats(log: Log) -> None:
    _find_own_id(log)
    _find_version(log)
    if "at_home" in log.roles and _conflicts(log).mean() > 0.2:
        column = log.roles["at_home"]
        log.set("where", column.name, [text for text in column.distinct if venue(text) == 1])
        log.proposal.notes.append("The two teams' rows disagree, so only the home side's are read.")
        return
    if _is_played_twice(log):
        log.proposal.source["doubleheaders"] = True
    conflicts = _conflicts(log)
    if (
        log.made
        and log.forecasts
        and _use_time_made(log, log.made, is_needed=bool(conflicts.any()))
    ):
        return
    if (
        conflicts.any()
        and not log.proposal.source.get("doubleheaders")
        and not _is_ordered_otherwise(log)
    ):
        _ask(log, conflicts)


def _rows(log: Log) -> pd.DataFrame:
    when = keys_of(log.key) if log.key else log.day
    if not log.key and np.isnan(log.day).all():
        parts = [log.roles[name] for name in ("season", "round") if name in log.roles]
        when = keys_of(parts) if "round" in log.roles else np.arange(log.size)
    result, by = (log.outcome - 0.5) * log.sign, log.margin * log.sign
    rows = pd.DataFrame({"pair": log.pair, "when": when, "result": result, "by": by})
    return rows.assign(model=log.roles["model"].cells if "model" in log.roles else "")


def _conflicts(log: Log) -> pd.Series[bool]:
    """Rows whose match has another forecast by the same model."""
    rows = _rows(log)
    for at, lean in enumerate(log.forecasts):
        is_chance = np.nanmin(lean, initial=0) >= 0 and np.nanmax(lean, initial=0) <= 1
        rows[at] = ((lean - 0.5 * is_chance) * log.sign).round(9) + 0
    said = rows[list(range(len(log.forecasts)))]
    rows = rows[said.notna().any(axis=1) & (log.pair != "")].drop(columns=["result", "by"])
    clashing = rows.drop_duplicates().duplicated(["pair", "when", "model"], keep=False)
    return pd.Series(clashing.reindex(range(log.size), fill_value=False))


def _is_played_twice(log: Log) -> bool:
    """Whether one day's meeting has two results or, with no re-forecasts, two kick-offs."""
    rows = _rows(log).drop(columns="model")
    for name in ("time", "date") if not log.made else ():
        rows[name] = log.roles[name].cells if name in log.roles else ""
    results = rows.dropna(subset="result").drop_duplicates()
    return log.has_own_results and not log.key and bool(results.duplicated(["pair", "when"]).any())


def _find_own_id(log: Log) -> None:
    """An id for matches, and not for rows: a match that is forecast again keeps it."""
    if log.key:
        return
    rows = _rows(log).drop(columns="model")
    for column in sorted(filter(may_be_id, log.free), key=lambda c: not c.says("match")):
        keys = keys_of([column])
        ids = rows.assign(id=keys)[keys != ""].drop_duplicates()
        if not names_one_match(log, keys) or (
            ids["id"].duplicated().any()
            and (
                ids.dropna(subset="result")
                .drop_duplicates(["id", "result", "by"])["id"]
                .duplicated()
                .any()
            )
        ):
            continue
        # Two ids for one day's meeting are a doubleheader, unless the results are all the same.
        twice = ids.drop_duplicates(["pair", "when", "id"]).duplicated(["pair", "when"])
        same = ids.dropna(subset="result").duplicated(["pair", "when", "result", "by"])
        is_trusted = column.says("match") and twice.mean() < 0.1
        if (
            is_trusted
            or (not twice.any() and np.isnan(log.day).all())
            or (twice.any() and not same.any() and log.has_own_results)
        ):
            log.key = [column]
            log.map("match_id", column)
            return


def _find_version(log: Log) -> None:
    """A `model` column with one value for each match holds versions, or else names the model."""
    if "model" in log.roles or not log.forecasts:
        return
    for column in log.free:
        if (
            not column.says("forecaster", "version")
            or not column.says_only("forecaster", "version", "team")
            or len(column.distinct) > 50
        ):
            continue
        in_order = column.cells[np.argsort(log.day, kind="stable")]
        is_a_succession = len(column.distinct) > 1 and (
            in_order[1:] != in_order[:-1]
        ).sum() < 2 * len(column.distinct)
        is_a_name = column.says("predicted") or column.words[0] in ("tipster", "forecaster")
        if column.says("version") or (
            is_a_name and (is_a_succession or all(map(_VERSION.fullmatch, column.distinct)))
        ):
            log.map("version", column)
            return
        if (
            is_a_name
            and column.filled.all()
            and not log.proposal.models
            and "model" not in log.proposal.source.get("set", {})
        ):
            log.map("model", column)
            return


def _use_time_made(log: Log, made: Column, is_needed: bool) -> bool:
    """Maps when each forecast was made, unless the column only says when the file was written."""
    if np.isnan(log.day).all():
        if is_needed:
            log.map("predicted_at", made)
        return is_needed
    late = schedule.days_late(log, made)
    mostly_late = share(late > 0, ~np.isnan(late + log.outcome)) > 0.5
    if mostly_late and (made.says("made", "predicted") or is_needed):
        log.set("set", "backtest", True)
        log.proposal.notes.append(
            f"{quoted(made.name)} is mostly after the match, so these count as backtests. If it "
            "only says when the row was saved, remove backtest and predicted_at."
        )
    elif mostly_late or not (is_needed or schedule.is_comparable(log, made)):
        return False
    log.map("predicted_at", made)
    log.blank([text for text in made.distinct[:2000] if not any(map(str.isdigit, text))])
    _allow_for_utc(log, made, late)
    return True


def _allow_for_utc(log: Log, made: Column, days_late: Array) -> None:
    """An evening in America is the next morning in UTC, where its forecasts would all seem late."""
    is_late = (days_late > 0) & ~np.isnan(log.outcome)
    is_next_morning = (days_late == 1) & (made.moments()[:, 1] < 5 * 3600)
    if is_late.sum() <= max(2, 0.01 * log.size) or share(is_next_morning, is_late) < 0.8:
        return
    fact = f"In {counted(is_late.sum(), 'row')}, {made.samples} is early on the next day."
    if schedule.has_offsets(made):
        log.proposal.source["timezone"] = "America/New_York"
        log.proposal.notes.append(f"{fact} So the matches' dates are taken to be American.")
    else:
        log.ask(
            f"{fact} Is it in UTC? If so, also set timezone at the top of this file, to the zone "
            "of the matches' dates.",
            SOURCE,
            [Option("timezone", "UTC", "yes"), no_change("no: they are late, and do not count")],
        )


def _is_ordered_otherwise(log: Log) -> bool:
    """Whether a date in each file's name, or in an unexplained column, orders the rows."""
    for column in log.free:
        if (
            column.holds_dates
            and not _conflicts_within(log, column)
            and not share(schedule.days_late(log, column) > 0, ~np.isnan(log.day)) > 0.5
        ):
            log.map("predicted_at", column)
            return True
    return "date" in log.roles and schedule.made_in_file_names(log)


def _conflicts_within(log: Log, column: Column) -> bool:
    rows = _rows(log).assign(value=column.cells)[_conflicts(log)]
    return bool(rows.duplicated(["pair", "when", "model", "value"]).any())


def _ask(log: Log, conflicts: pd.Series[bool]) -> None:
    at = int(conflicts.to_numpy().argmax())
    text = f"{log.home[at]} v {log.away[at]} has rows with different forecasts. Which should count?"
    kinds = (c for c in log.free if 1 < len(c.distinct) <= 6 and c.filled.all())
    column = next(
        (c for c in kinds if conflicts.mean() > 0.2 and not _conflicts_within(log, c)), None
    )
    if column:
        options = [
            Option("where", {column.name: value}, f"only rows whose {column.name} is {value}")
            for value in column.distinct
        ]
    else:
        options = [
            Option("conflicts", "last", "the later row"),
            Option("doubleheaders", True, "both: they are two games on one day"),
            Option("conflicts", "error", "neither: list such rows, so that I can correct them"),
        ]
    log.ask(text, SOURCE, options)

"""Finding how each match ended."""

import numpy as np
import pandas as pd

from sitegen.basics.wording import quoted
from sitegen.reading import voids
from sitegen.reading.rows import latest_day_begun
from sitegen.reading.vocabulary import header_words, meanings_of
from sitegen.starter.inference.coded_results import read_codes, read_judged_picks
from sitegen.starter.inference.column import Column, share
from sitegen.starter.inference.links import results_from
from sitegen.starter.inference.log import Log
from sitegen.starter.inference.named_results import Reading, read_flags, read_winners
from sitegen.starter.inference.score_results import (
    are_goalless,
    joined,
    placeholder_rows,
    read_scores,
    with_margin,
)
from sitegen.starter.proposal import COLUMNS, SOURCE, Option, Question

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


def find_result(log: Log) -> Reading | None:
    unlike = *FORESEEN, "other", "id", "date", "status"
    candidates = [c for c in log.free if not c.says(*unlike) or _is_outcome_of_a_forecast(c)]
    if "loser" in log.roles:
        winner: Reading | None = Reading(np.where(log.home != "", 1.0, np.nan), log.margin, {})
    else:
        winner = next(read_winners(log, candidates), None) or read_flags(log, candidates)
    scores = read_scores(log, candidates, winner)
    if scores and winner:
        return joined(log, scores, winner)
    return with_margin(
        log, scores or winner or read_codes(log, candidates) or read_judged_picks(log)
    )


def _is_outcome_of_a_forecast(column: Column) -> bool:
    """Whether a column is the result that goes with a chance, such as prob1_outcome."""
    is_named = column.says("result") and column.says("probability")
    return is_named and column.is_numeric and set(column.known) <= {0, 0.5, 1}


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


def _set_placeholders_aside(log: Log, reading: Reading) -> None:
    """Rows to come may hold 0-0 or false, which `played` or `unplayed` then sets aside."""
    has_result, is_blank = ~np.isnan(reading.outcome), placeholder_rows(log, reading)
    if is_blank.any():
        log.proposal.source["unplayed"] = {
            reading.columns[n].name: 0 for n in ("home_score", "away_score")
        }
        log.proposal.notes.append("No match ends level otherwise, so 0-0 counts as not played.")
        log.forget_results(is_blank)
        has_result &= ~is_blank
    if "status" in log.roles:
        voided = np.array([voids.means_no_result(text) for text in log.roles["status"].cells])
        log.forget_results(voided)
        has_result &= ~voided
    doubtful = has_result & ((log.day > latest_day_begun()) | are_goalless(log, reading))
    for column in log.columns if doubtful.any() else ():
        says_done = not {"played", "final", "complete"}.isdisjoint(column.words[-1:])
        is_a_mark = column.says("status", "afterwards") or says_done
        real = sorted(set(column.cells[has_result & ~doubtful]))
        if is_a_mark and 0 < len(real) <= 4 and (has_result & ~np.isin(column.cells, real)).any():
            log.set("played", column.name, real)
            log.used.add(column)
            log.forget_results(~np.isin(column.cells, real))
            return


def ask_if_none(logs: list[Log]) -> None:
    """Asks about columns that sound like results, if none was found."""
    if any(log.has_own_results for log in logs):
        return
    for log in logs:
        words = "actual", "result", "winner", "score", "correct"
        like = [c for c in log.free if c.says(*words) and not c.says(*FORESEEN, "other")]
        options = []
        for c in like[:6]:
            is_a_margin = c.is_numeric and len(c.distinct) > 3
            role = "actual_margin" if is_a_margin else "correct" if c.says("correct") else "winner"
            options.append(Option(role, c.name, c.samples))
        if options:
            picks = [own["pick"] for own in log.proposal.models.values() if "pick" in own]
            if picks and any(option.key == "correct" for option in options):
                log.proposal.columns["pick"] = picks[0]
                log.proposal.notes.append("`correct` speaks of the `pick` under [sources.columns].")
            text = f"Which column of {quoted(log.labels[0])} says how each match ended?"
            log.proposal.questions.append(
                Question(text, COLUMNS, [*options, Option("outcome", "", "none of them")])
            )
            return

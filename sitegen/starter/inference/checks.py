"""Tests of a finished reading that need no understanding of the file. A failure is a question."""

import numpy as np

from sitegen.basics.names import name_key
from sitegen.basics.wording import counted, quoted
from sitegen.reading.market import MARKET
from sitegen.starter.inference.column import share
from sitegen.starter.inference.evidence import Reading
from sitegen.starter.inference.log import Log
from sitegen.starter.inference.result_readings import verdicts
from sitegen.starter.proposal import COLUMNS, SOURCE, Option, no_change

_NO_TEAMS = {"win", "won", "loss", "lose", "lost", "push", "over", "under", "draw"}
_AS_IT_IS = no_change("the lines above are right, or I have corrected them")


def check(log: Log, forecasts: list[Reading]) -> None:
    if odd := sorted(team for team in {*log.home, *log.away} if name_key(team) in _NO_TEAMS):
        text = f"One team would be called {quoted(odd[0])}. Are home and away the right columns?"
        log.ask(text, COLUMNS, [_AS_IT_IS])
    if log.has_own_results and not log.proposal.questions:
        _check_for_more_results(log)
    # Beside a handicap, the marks may be for beating that.
    if not (log.proposal.questions or any(column.says("spread") for column in log.columns)):
        _check_own_marks(log, forecasts)


def _check_for_more_results(log: Log) -> None:
    """Asks about a column that seems to give the results of rows that are read as having none."""
    has_none = np.isnan(log.outcome) & (log.home != "")
    is_set_aside = not log.proposal.source.keys().isdisjoint(("played", "unplayed", "unless"))
    for column in (c for c in log.free if c.says("result", "winner") and not is_set_aside):
        ends = set(column.cells[~has_none]) - {""}
        more = has_none & np.isin(column.cells, [*ends])
        is_varied = len(set(column.cells[more])) > 1
        if column.says_only("result", "winner", "actual") and is_varied and more.mean() > 0.03:
            text = f"{counted(more.sum(), 'row')} with no result have a {column.samples}."
            who_won = Option("winner", column.name, "who won; give `codes` too, if it needs them")
            log.ask(f"{text} What is it?", COLUMNS, [who_won, no_change("no result")])
            return


def check_rows_with_no_teams(log: Log) -> None:
    """Asks about rows that would be skipped, though they are as full as those of matches."""
    fullness = np.mean([column.filled for column in log.columns if column.distinct], axis=0)
    has_teams = (log.home != "") | (log.away != "")
    lost = ~has_teams & (fullness > 0.6 * np.median(fullness[has_teams]))
    if lost.sum() > max(2, 0.01 * log.size) and "unless" not in log.proposal.source:
        text = f"{quoted(log.labels[0])} has {counted(lost.sum(), 'row')} with figures but no team."
        log.ask(f"{text} What should become of them?", SOURCE, [no_change("leave them out")])


def _check_own_marks(log: Log, forecasts: list[Reading]) -> None:
    """Where the log marks its picks right or wrong, some forecast must be marked just so."""
    own = [one for one in forecasts if not one.owner.startswith(MARKET)]
    plain = "correct", "predicted", "pick", "winner", "result"
    for column in (c for c in log.free if c.says("correct") and c.says_only(*plain)):
        if (right := verdicts(column)) is None or not own:
            continue
        shares = []
        for forecast in own:
            picked = np.sign(forecast.signed) / 2 + 0.5
            rows = np.isin(picked, (0, 1)) & np.isin(log.outcome, (0, 1)) & ~np.isnan(right)
            shares.append(share((picked == log.outcome) == right, rows) if rows.sum() >= 15 else 1)
        if (best := max(shares)) < 0.8:
            log.ask(
                f"As the file is read, {column.samples} agrees with the forecasts and results in "
                f"only {best:.0%} of its rows. Are those columns mapped rightly?",
                COLUMNS,
                [_AS_IT_IS],
            )
            return


def ask_if_no_forecast(logs: list[Log]) -> None:
    """Asks about columns that sound like forecasts, if none but a bookmaker's was found."""
    for log in logs:
        names = log.proposal.models or [log.proposal.source.get("set", {}).get("model", "")]
        if log.forecasts and not all(name.startswith(MARKET) for name in names):
            return
    for log in sorted(logs, key=lambda log: log.has_own_results):
        options = []
        for column in log.free:
            if column.says("predicted", "pick", "probability", "confidence", "method"):
                is_a_chance = column.is_numeric and column.known.min() >= 0
                name = (
                    "home_prob"
                    if is_a_chance
                    else "predicted_margin"
                    if column.is_numeric
                    else "pick"
                )
                options.append(Option(name, column.name, column.samples))
        if options and not log.proposal.models:
            text = f"Which of these is a forecast in {quoted(log.labels[0])}?"
            log.ask(text, COLUMNS, [*options[:9], no_change("none of them")])
            return

"""Settings for files that no recipe knows.

Each column's possible readings are listed, and scored on the values, with its header as the prior.
The best is taken if it clearly beats the rest, and otherwise there is a question: see evidence.py.
"""

from sitegen.reading.vocabulary import header_words, meanings_of
from sitegen.starter.inference import (
    beyond,
    checks,
    forecasts,
    links,
    models,
    repeats,
    results,
    schedule,
    teams,
)
from sitegen.starter.inference.log import Log
from sitegen.starter.proposal import Draft

_OF_A_MARKET = {"market", "type", "bet", "pick", "name", "key"}
_OF_THE_WINNER = {"moneyline", "ml", "h2h", "1x2", "winner"}


def infer(logs: list[Log], draft: Draft) -> list[Log]:
    """Fills in each log's proposal and the draft's aliases. Gives the logs that are of use."""
    _find_matches(logs, draft)
    usable = [log for log in logs if log.has_sides and not _is_inside_another(log, logs)]
    if not usable:
        usable = [max(logs, key=lambda log: log.size)]
        if not teams.use_nameless_sides(usable[0]):
            teams.ask_for_sides(usable[0])
            return usable
    _agree_on_names(usable, draft)
    _find_results_and_forecasts(usable)
    if any(log.forecasts and log.has_own_results for log in usable):
        usable = [log for log in usable if _adds_something(log, usable)]
    if not draft.sources:  # a publisher's file may have the results
        results.ask_if_none(usable)
    checks.ask_if_no_forecast(usable)
    _tell_matches_apart(usable, draft)
    for log in usable:
        log.finish()
    return usable


def _find_matches(logs: list[Log], draft: Draft) -> None:
    """Finds the columns that say who played, and when."""
    for log in logs:
        _keep_bets_on_the_winner(log)
        draft.teams |= teams.find_sides(log)
        if log.has_sides:  # a row of totals would spoil the test of every column
            checks.check_rows_with_no_teams(log)
            log.empty_rows((log.home == "") & (log.away == ""))
    needs_instants = any(map(schedule.times_its_forecasts_exactly, logs))
    for log in logs:
        schedule.find_schedule(log, needs_instants)
    links.join_by_key(logs)


def _agree_on_names(logs: list[Log], draft: Draft) -> None:
    """Has every log call a team, a competition and a season by the same name."""
    draft.teams |= links.prove_aliases(logs)
    for log in logs:
        draft.teams |= teams.aliases_in_cells(log, draft.teams)
    for log in logs:
        log.use_aliases(draft.teams)
        forecasts.note_plainest_chance(log)
    links.drop_disagreeing_labels(logs)


def _find_results_and_forecasts(logs: list[Log]) -> None:
    """Results come first, since they are the evidence for what is a forecast."""
    results.adopt({log: results.find_result(log) for log in logs})
    links.share_results(logs)
    for log in logs:
        found = forecasts.find_forecasts(log)
        models.map_models(log, found)
        beyond.find_other_targets(log)
        beyond.find_bets(log)
        checks.check(log, found.forecasts)


def _tell_matches_apart(logs: list[Log], draft: Draft) -> None:
    """Settles what it means when the same teams have several rows, or no result."""
    for log in logs:
        repeats.settle_repeats(log)
        schedule.settle_identity(log)
    schedule.join_undated(logs)
    draft.expects_unmatched = any(teams.forecasts_every_pair(log) for log in logs)


def _is_inside_another(log: Log, logs: list[Log]) -> bool:
    """Whether its records are details of a match's record, in JSON, and so only repeat that."""
    return any(
        log.part.startswith(f"{outer.part}.".lstrip(".")) and {*log.pair} <= {*outer.pair, ""}
        for outer in logs
        if outer.labels == log.labels and len(outer.part) < len(log.part)
        if log.labels[0].casefold().endswith(".json")
    )


def _adds_something(log: Log, logs: list[Log]) -> bool:
    """Whether a log is of use. A table that adds only questions is about something else."""
    has_sure_results = log.has_own_results and not log.proposal.questions
    return bool(log.forecasts or has_sure_results or any(one.borrows_from is log for one in logs))


def _keep_bets_on_the_winner(log: Log) -> None:
    """Keeps only the rows on the winner, in a log that has a row for each market."""
    for column in log.free:
        if 1 < len(column.distinct) <= 8 and column.words and {*column.words} <= _OF_A_MARKET:
            words = {text: header_words(text) for text in column.distinct}
            kept = [text for text, own in words.items() if _OF_THE_WINNER & {*own, "".join(own)}]
            if kept and any(meanings_of(*own) & {"spread", "other"} for own in words.values()):
                log.keep_rows(column, kept)
                return

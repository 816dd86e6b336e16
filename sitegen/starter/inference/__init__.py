"""Settings for files that no recipe knows.

Headers propose a reading, and values confirm or veto it.
"""

from sitegen.reading.vocabulary import header_words, meanings_of
from sitegen.starter.inference import chances, forecasts, links, repeats, results, schedule, teams
from sitegen.starter.inference.log import Log
from sitegen.starter.proposal import Draft

_OF_THE_WINNER = {"moneyline", "ml", "h2h", "1x2", "winner"}


def infer(logs: list[Log], draft: Draft) -> list[Log]:
    """Fills in each log's proposal and the draft's aliases. Gives the logs that are of use."""
    for log in logs:
        _keep_bets_on_the_winner(log)
        teams.find_sides(log)
        schedule.find_schedule(log)
    links.join_by_key(logs)
    usable = [log for log in logs if log.has_sides]
    if not usable:
        usable = [max(logs, key=lambda log: log.size)]
        if not teams.use_nameless_sides(usable[0]):
            teams.ask_for_sides(usable[0])
            return usable
    draft.teams |= links.prove_aliases(usable)
    for log in usable:
        draft.teams |= teams.aliases_in_cells(log, draft.teams)
    for log in usable:
        log.use_aliases(draft.teams)
    links.drop_disagreeing_labels(usable)

    # Chances whose headers give their side come first, as evidence for what results mean.
    sided = {log: chances.find_sided_chances(log) for log in usable}
    found = {log: results.find_result(log) for log in usable}
    results.adopt(found)
    links.share_results(usable)
    for log in usable:
        forecasts.find_forecasts(log, sided[log])
    if any(log.forecasts and log.has_own_results for log in usable):
        usable = [log for log in usable if _adds_something(log, usable)]
    results.ask_if_none(usable)
    forecasts.ask_if_none(usable)
    for log in usable:
        repeats.settle_repeats(log)
        schedule.settle_identity(log)
    schedule.join_undated(usable)
    for log in usable:
        log.finish()
    return usable


def _adds_something(log: Log, logs: list[Log]) -> bool:
    """Whether a log is of use. A table that adds only questions is about something else."""
    has_sure_results = log.has_own_results and not log.proposal.questions
    return bool(log.forecasts or has_sure_results or any(one.borrows_from is log for one in logs))


def _keep_bets_on_the_winner(log: Log) -> None:
    """Keeps only the rows on the winner, in a log that has a row for each market."""
    for column in log.free:
        if 1 < len(column.distinct) <= 8 and {"market", "type", "bet"} & set(column.words):
            words = {text: header_words(text) for text in column.distinct}
            kept = [text for text, own in words.items() if _OF_THE_WINNER & {*own, "".join(own)}]
            if kept and any(meanings_of(*own) & {"spread", "other"} for own in words.values()):
                log.keep_rows(column, kept)
                return

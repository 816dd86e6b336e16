"""Settings for files that no recipe knows: headers propose a reading, and values confirm or veto it."""

from sitegen.starter.inference import forecasts, links, repeats, results, schedule, teams
from sitegen.starter.inference.log import Log
from sitegen.starter.proposal import Draft


def infer(logs: list[Log], draft: Draft) -> list[Log]:
    """Fills in each log's proposal and the draft's aliases. Gives the logs that are about matches."""
    for log in logs:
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

    # Forecasts whose headers give their side come first, as evidence for what a result's code means.
    chances = {log: forecasts.find_sided_chances(log) for log in usable}
    found = {log: results.find_result(log) for log in usable}
    results.adopt(found)
    links.share_results(usable)
    for log in usable:
        forecasts.find_forecasts(log, chances[log])
    if any(log.forecasts and log.has_own_results for log in usable):
        # Another table that only raises questions is about something else, such as side bets.
        usable = [log for log in usable if log.forecasts or not log.proposal.questions]
    results.ask_if_none(usable)
    forecasts.ask_if_none(usable)
    for log in usable:
        repeats.settle_repeats(log)
        schedule.settle_identity(log)
    schedule.join_undated(usable)
    for log in usable:
        log.finish()
    return usable

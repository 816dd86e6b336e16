"""Settings for a table of season outlooks, which has a team in each row and no opponent."""

from sitegen.reading import cells
from sitegen.settings.columns import header_key
from sitegen.starter.inference.column import Column
from sitegen.starter.inference.log import Log
from sitegen.starter.inference.teams import ranked_pairs
from sitegen.starter.proposal import Proposal

_OF_A_SEASON = {"title", "champion", "championship", "playoff", "playoffs", "relegation", "top"}
_OF_A_SEASON |= {"relegated", "promotion", "promoted", "final", "finals", "division", "cup"}


def propose(log: Log, is_alone: bool) -> Proposal | None:
    """The table's settings, if it has sitegen's own columns or a column for each question.

    Chances with no outcomes are as often a by-product of a forecast of matches, so they count
    only where the table `is_alone`.
    """
    proposal, keys = Proposal("Season outlooks"), {header_key(c.name) for c in log.columns}
    if keys >= {"question", "team"} and keys & {"chance", "happened"}:
        _note_percentages(proposal, [c for c in log.free if header_key(c.name) == "chance"])
        return proposal
    team = next((c for c in log.free if c.says_only("team") and not c.is_numeric), None)
    if not team or ranked_pairs(log) or any(c.says("opponent", "home", "match") for c in log.free):
        return None
    flags = [column for column in log.free if column.parsed(cells.truth) is not None]
    chances = [c for c in log.free if c.is_numeric and c not in flags and c.known.min() >= 0]
    for chance in (one for one in chances if one.known.max() <= 100 and not one.is_whole):
        words = _subject(chance)
        if happened := next((flag for flag in flags if _subject(flag) == words), None):
            proposal.of_outlooks[" ".join(words)] = {
                "chance": chance.name,
                "happened": happened.name,
            }
        elif is_alone and _OF_A_SEASON & {*words}:
            proposal.of_outlooks[" ".join(words)] = {"chance": chance.name}
    tests = {
        "predicted_at": lambda column: column.holds_dates,
        "season": lambda column: column.says_only("season") and column.says("season"),
        "competition": lambda column: column.says_only("competition") and not column.is_numeric,
    }
    proposal.columns["team"] = team.name
    for name, test in tests.items():
        if column := next(filter(test, log.free), None):
            proposal.columns[name] = column.name
    asked = {own["chance"] for own in proposal.of_outlooks.values()}
    _note_percentages(proposal, [column for column in chances if column.name in asked])
    return proposal if proposal.of_outlooks else None


def _subject(column: Column) -> tuple[str, ...]:
    """A header's words, less those that say whether it is a chance or what happened."""
    roles = {
        "prob",
        "probability",
        "p",
        "pct",
        "%",
        "chance",
        "odds",
        "outcome",
        "result",
        "actual",
    }
    return tuple(word for word in column.words if word not in roles)


def _note_percentages(proposal: Proposal, chances: list[Column]) -> None:
    if any(column.is_numeric and column.known.max() > 1 for column in chances):
        proposal.source["percent"] = True

"""What became of each prediction that was read."""

from dataclasses import dataclass
from enum import IntEnum


class Status(IntEnum):
    SCORED = 0
    UPCOMING = 1
    NOT_PLAYED = 2
    SUPERSEDED = 3
    DUPLICATE = 4
    LATE = 5
    UNMATCHED = 6
    OVERRULED = 7
    OFF_THE_RECORD = 8

    @property
    def label(self) -> str:
        return OVERRULINGS.get(self) or self.name.lower().replace("_", " ")

    @property
    def meaning(self) -> str:
        return _MEANINGS[self]


OVERRULINGS = {
    Status.OVERRULED: "overruled by an archive",
    Status.OFF_THE_RECORD: "overruled by the record",
}
_MEANINGS = {
    Status.SCORED: "The model's latest forecast that is not known to be late.",
    Status.UPCOMING: "The match has no result yet.",
    Status.NOT_PLAYED: "The fixture is listed, but its date passed with no result.",
    Status.SUPERSEDED: "A later forecast by the same model stands, or that of another version.",
    Status.DUPLICATE: "It repeats another row.",
    Status.LATE: "It was made after kick-off.",
    Status.UNMATCHED: "No result or fixture fits it.",
    Status.OVERRULED: "Its season is archived, and the archive says otherwise.",
    Status.OFF_THE_RECORD: "It differs from the forecast on record, and claims no later time.",
}


@dataclass(frozen=True)
class Tally:
    """What became of the predictions. `by_status` adds up to the number that were read."""

    by_status: dict[Status, int]
    moved: int
    flipped: int
    mixed_signals: int  # probability and margin favour different teams
    replaced_predictions: int  # under conflicts = "last"
    replaced_results: int
    from_archives: int
    averaged: int

    @property
    def read(self) -> int:
        return sum(self.by_status.values())

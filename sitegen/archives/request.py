"""What `sitegen archive` is asked to do."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Request:
    season: str | None  # None for every finished season
    competition: str | None
    replace: bool
    drop_missing: bool
    unfinished: bool
    dry_run: bool

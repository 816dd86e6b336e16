"""What content/record/ holds, and reading it back. Every released version must stay readable."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from sitegen.basics.problems import Problems, UserError
from sitegen.reading.own import stored_groups
from sitegen.reading.sheets import Sheet
from sitegen.reading.sources import PLAIN
from sitegen.settings.config import ReadingSettings
from sitegen.system.files import list_files
from sitegen.system.spreadsheets import read_columns

VERSION = 2
WINNER_ONLY = "1"  # the format that could hold no predicted score, total or the like
FOLDER = "content/record"
SITE_FOLDER = "record"
AMENDMENTS = f"{SITE_FOLDER}/amendments.json"
NAME = "%Y-%m-%dT%H%M%SZ.csv"
IS_NAME = re.compile(r"\d{4}-\d\d-\d\dT\d{6}Z\.csv")
_NEEDED = ("record_format", "recorded_at", "date", "home", "away", "model", "predicted_at")


class Amendment(BaseModel):
    """A published file of the record that its author has since changed or withdrawn."""

    file: str
    was: Literal["altered", "removed"]
    on: str  # the day on which that was published


@dataclass(frozen=True)
class RecordFile:
    path: Path
    time: datetime

    @property
    def label(self) -> str:
        return f"{FOLDER}/{self.path.name}"

    def published(self) -> bytes:
        """Its bytes with their own line ends, even if git has given it those of Windows."""
        return self.path.read_bytes().replace(b"\r\n", b"\n")


def stamp(time: datetime) -> str:
    return f"{time:%Y-%m-%dT%H:%M:%SZ}"


def find_record(project: Path, problems: Problems) -> list[RecordFile]:
    """The files of the project's record, oldest first."""
    found = []
    for label, path in list_files(project, "content", problems).items():
        if label.rpartition("/")[0] == FOLDER and IS_NAME.fullmatch(path.name):
            try:
                found.append(
                    RecordFile(path, datetime.strptime(path.name, NAME).replace(tzinfo=UTC))
                )
            except ValueError:
                problems.errors.add("the record", f"{label} is not named for a real time.")
    return found


def record_sheets(file: RecordFile, settings: ReadingSettings) -> list[Sheet]:
    """A file of the record, as predictions made at its time, whatever they claimed before."""
    cells = read_columns(file.path)
    if unknown := set(cells.get("record_format", ())) - {WINNER_ONLY, str(VERSION)}:
        raise UserError(
            f"{file.label} is in record format {max(unknown)}, and this sitegen reads up to "
            f"{VERSION}. Upgrade sitegen."
        )
    if not all(map(cells.get, _NEEDED)) or set(cells["recorded_at"]) != {stamp(file.time)}:
        raise UserError(
            f"{file.label} is not as `sitegen record` wrote it, or has been renamed. Restore it "
            "from git."
        )
    size = len(cells["model"])
    cells |= {
        "claimed_at": cells["predicted_at"],
        "predicted_at": cells["recorded_at"],
        "recorded": ["true"] * size,
        "winner_only": [str(format == WINNER_ONLY) for format in cells["record_format"]],
    }
    # The rows of outlooks, which have a question, come after those of matches.
    matches = cells["question"].count("") if "question" in cells else size
    first, rest = (
        {name: column[rows] for name, column in cells.items()}
        for rows in (slice(matches), slice(matches, None))
    )
    of_matches = Sheet(file.label, PLAIN, "record", matches, dict(first))
    of_outlooks = Sheet(file.label, PLAIN, "record", size - matches, dict(rest), {}, matches + 2)
    sheets = (
        replace(of_matches, own=stored_groups(first, settings)),
        replace(of_outlooks, holds_outlooks=True),
    )
    return [sheet for sheet in sheets if sheet.size]

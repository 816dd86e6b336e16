"""What a season archive holds on disk. Every released version must stay readable for good."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from sitegen.basics.problems import UserError
from sitegen.settings.config import DrawRule

VERSION = 3
LAST_WITH_WINNER_ONLY = 2  # those could hold no predicted score, total or the like
FOLDER = "content/archive"
MANIFEST = "manifest.json"
REPORT = "index.html"
RESULTS = "results.csv"
PREDICTIONS = "predictions.csv"
METRICS = "metrics.csv"
BETS = "bets.csv"  # only where the season had any, and they were not private
# An archive that is being replaced has this added to its name, and stands in until it is.
STAND_BY = ".previous"
FILES = (REPORT, RESULTS, PREDICTIONS, METRICS)
# A season's outlooks have an archive of their own, whose folder's name ends in this.
OF_OUTLOOKS = "_outlooks"
OUTLOOKS = "outlooks.csv"
OUTLOOK_FILES = (REPORT, OUTLOOKS, METRICS)


class _Versioned(BaseModel):
    format: int


class Manifest(_Versioned):
    written_by: str
    competition: str
    season: str
    finding: str
    matches: int
    predictions: int
    draws: DrawRule | None
    benchmark: str | None
    models: dict[str, dict[str, object]]
    bets: int | None = Field(default=None, exclude_if=lambda count: count is None)
    outlooks: int | None = Field(default=None, exclude_if=lambda count: count is None)
    sha256: dict[str, str]


@dataclass(frozen=True)
class Archive:
    label: str  # its folder, from the project
    folder: Path
    manifest: Manifest

    @property
    def site_folder(self) -> str:
        return self.label.removeprefix("content/")

    @property
    def holds_outlooks(self) -> bool:
        return self.manifest.outlooks is not None

    def files(self, with_bets: bool = True) -> tuple[str, ...]:
        if self.holds_outlooks:
            return OUTLOOK_FILES
        return (*FILES, BETS) if with_bets and BETS in self.manifest.sha256 else FILES

    def damage(self, names: Sequence[str] = ()) -> list[str]:
        """One message for each file that is missing or has changed since it was frozen."""
        return [
            f"{self.label}/{name} {'has changed' if path.is_file() else 'is missing'} since the "
            "season was archived. Restore it from git, or archive again with --replace."
            for name in names or self.files()
            for path in [self.folder / name]
            if not path.is_file() or checksum(path.read_bytes()) != self.manifest.sha256.get(name)
        ]


def checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def open_archive(label: str, folder: Path) -> Archive:
    try:
        text = (folder / MANIFEST).read_bytes()
        if (version := _Versioned.model_validate_json(text).format) > VERSION:
            raise UserError(
                f"{label} is in archive format {version}, and this sitegen reads up to {VERSION}. "
                "Upgrade sitegen."
            )
        return Archive(label, folder, Manifest.model_validate_json(text))
    except ValidationError, FileNotFoundError:
        raise UserError(f"{label}/{MANIFEST} is missing or damaged. Restore it from git.") from None

"""Season archives, read back as sheets so that they join the live rows by the same rules."""

import csv
from pathlib import Path

from sitegen import archive_format
from sitegen.archive_format import Archive, open_archive
from sitegen.files import list_files
from sitegen.problems import Problems, UserError
from sitegen.reading.sheets import Sheet
from sitegen.reading.sources import PLAIN
from sitegen.spreadsheets import unguard


def find_archives(project: Path, problems: Problems) -> list[Archive]:
    """Each folder two levels under content/archive/ that holds an archive's data."""
    files = list_files(project, "content", problems)
    markers = (archive_format.MANIFEST, archive_format.PREDICTIONS)
    folders = {
        label.rpartition("/")[0]: path.parent
        for label, path in files.items()
        if label.startswith(archive_format.FOLDER + "/") and path.name in markers
    }
    archives: dict[tuple[str, str], Archive] = {}
    for label, folder in folders.items():
        try:
            if any(path.is_symlink() for path in folder.iterdir()):
                raise UserError(f"{label} holds a link. An archive holds only its own files.")
            archive = open_archive(label, folder)
            key = archive.manifest.competition, archive.manifest.season
            if (first := archives.setdefault(key, archive)) is not archive:
                raise UserError(f"{label} and {first.label} archive the same season. Remove one.")
        except UserError as error:
            problems.errors.add("archives", str(error))
    return list(archives.values())


def archive_sheets(archive: Archive, problems: Problems) -> list[Sheet]:
    if damage := archive.damage():
        problems.errors.add_each("archives", damage, str)
        return []
    return [_sheet(archive, name) for name in (archive_format.RESULTS, archive_format.PREDICTIONS)]


def read_columns(path: Path) -> dict[str, list[str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {
            name: [*map(unguard, cells)] for name, *cells in zip(*csv.reader(file), strict=True)
        }


def _sheet(archive: Archive, name: str) -> Sheet:
    cells = read_columns(archive.folder / name)
    return Sheet(
        label=f"{archive.label}/{name}",
        source=PLAIN,
        format="archive",
        size=len(cells["season"]),
        cells=dict(cells),
        lists_matches=name == archive_format.RESULTS,
        frozen=True,
    )

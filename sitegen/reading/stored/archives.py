"""Season archives, read back as sheets so that they join the live rows by the same rules."""

from pathlib import Path

from sitegen.basics.problems import Problems, UserError
from sitegen.reading.own import stored_groups
from sitegen.reading.sheets import Sheet
from sitegen.reading.sources import PLAIN
from sitegen.reading.stored import archive_format
from sitegen.reading.stored.archive_format import Archive, open_archive
from sitegen.settings.config import ReadingSettings
from sitegen.system.files import list_files
from sitegen.system.spreadsheets import read_columns


def find_archives(project: Path, problems: Problems) -> list[Archive]:
    """Each folder under content/archive/ that holds an archive's data."""
    files = list_files(project, "content", problems)
    markers = (archive_format.MANIFEST, archive_format.PREDICTIONS, archive_format.OUTLOOKS)
    folders = {
        label.rpartition("/")[0]: path.parent
        for label, path in files.items()
        if label.startswith(archive_format.FOLDER + "/") and path.name in markers
    }
    archives: dict[tuple[str, str, bool], Archive] = {}
    for name, folder in folders.items():
        label = name.removesuffix(archive_format.STAND_BY)
        if label != name and label in folders:
            continue
        try:
            if any(path.is_symlink() for path in folder.iterdir()):
                raise UserError(f"{label} holds a link. An archive holds only its own files.")
            archive = open_archive(label, folder)
            key = archive.manifest.competition, archive.manifest.season, archive.holds_outlooks
            if (first := archives.setdefault(key, archive)) is not archive:
                raise UserError(f"{label} and {first.label} archive the same season. Remove one.")
        except UserError as error:
            problems.errors.add("archives", str(error))
    return list(archives.values())


def archive_sheets(archive: Archive, settings: ReadingSettings, problems: Problems) -> list[Sheet]:
    if damage := archive.damage():
        problems.errors.add_each("archives", damage, str)
        return []
    try:
        return [
            _sheet(archive, name, settings)
            for name in archive.files(with_bets=bool(settings.betting))
            if name not in (archive_format.REPORT, archive_format.METRICS)
        ]
    except UserError as error:
        problems.errors.add("archives", str(error))
        return []


def _sheet(archive: Archive, name: str, settings: ReadingSettings) -> Sheet:
    cells = read_columns(archive.folder / name)
    size = len(next(iter(cells.values()), []))
    if archive.manifest.format <= archive_format.LAST_WITH_WINNER_ONLY:
        cells["winner_only"] = ["true"] * size
    return Sheet(
        label=f"{archive.label}/{name}",
        source=PLAIN,
        format="archive",
        size=size,
        cells=dict(cells),
        lists_matches=name == archive_format.RESULTS,
        holds_outlooks=archive.holds_outlooks,
        frozen=True,
        own=stored_groups(cells, settings),
    )

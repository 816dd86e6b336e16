"""Putting an archive's folder in place, so that no crash leaves half of one."""

from pathlib import Path

from sitegen.reading.stored import archive_format
from sitegen.reading.stored.archive_format import Archive, Manifest
from sitegen.system.safe_writes import staging_folder, write_whole


def checksums(contents: dict[str, bytes]) -> dict[str, str]:
    return {name: archive_format.checksum(content) for name, content in contents.items()}


def write_archive(
    project: Path, label: str, contents: dict[str, bytes], manifest: Manifest, old: Archive | None
) -> None:
    """Writes the archive `label`. At every step a whole one is there, or stands by."""
    top, folder = project / archive_format.FOLDER, project / label
    previous = folder.with_name(folder.name + archive_format.STAND_BY)
    ours = {archive_format.MANIFEST, *(old.files() if old else contents)}
    with staging_folder(top) as draft:
        for name, content in contents.items():
            write_whole(draft / "new" / name, content)
        write_whole(
            draft / "new" / archive_format.MANIFEST, manifest.model_dump_json(indent=2) + "\n"
        )
        if not (top / ".gitattributes").exists():
            write_whole(
                top / ".gitattributes", "# Changed line ends would break the checksums.\n* -text\n"
            )
        folder.parent.mkdir(exist_ok=True)
        if folder.exists():
            if previous.exists():
                _retire(previous, folder, draft / "older", ours)
            folder.rename(previous)
        (draft / "new").rename(folder)
        if previous.exists():
            _retire(previous, folder, draft / "old", ours)


def _retire(old: Path, successor: Path, bin_: Path, ours: set[str]) -> None:
    """Throws an old archive away, but first moves the author's own files to its successor."""
    for path in list(old.iterdir()):
        if path.name not in ours:
            kept = successor / path.name
            while kept.exists():
                kept = kept.with_stem(kept.stem + "-old")
            path.rename(kept)
    old.rename(bin_)

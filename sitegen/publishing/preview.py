"""Keeping a preview's site up to date, and doing no more for a change than it needs."""

import gc
import shutil
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

import typer

from sitegen.api import Report, read_project
from sitegen.basics.problems import Problems, UserError
from sitegen.reading.stored import archive_format, record_format
from sitegen.reporting.terminal import totals
from sitegen.settings.config import FILE_NAME, load_settings
from sitegen.system.console import say
from sitegen.system.safe_writes import write_whole
from sitegen.website.layout import Layout
from sitegen.website.output import INPUTS, MANIFEST, parse_manifest
from sitegen.website.pages import overview, reference, write_site
from sitegen.website.theme import Theme

Reporting = Callable[[], AbstractContextManager[Problems]]


@dataclass(frozen=True)
class Preview:
    folder: Path
    base: str = "/"
    build: str = ""  # changes whenever a page does


class Builder:
    """Builds the preview, and keeps the scored data in memory until they change."""

    def __init__(self, project: Path, scratch: Path, reporting: Reporting) -> None:
        self._project, self._scratch, self._reporting = project, scratch, reporting
        self.preview = self._retired = Preview(scratch / "none")
        self._report: Report | None = None
        self._outline: object = None
        self._inputs = [(project / name).resolve() for name in INPUTS]
        self._logos: list[Path] = []
        self.folders = [
            project,
            *(f for f in self._inputs if not f.is_relative_to(project) and f.is_dir()),
        ]

    def reads(self, path: Path) -> bool:
        """Whether a change to it can change the site."""
        is_input = any(map(path.is_relative_to, self._inputs)) and not path.name.startswith(
            (".", "~$")
        )
        # A logo may arrive with its folder.
        return is_input or any(
            file.is_relative_to(path) for file in (self._project / FILE_NAME, *self._logos)
        )

    def _is_only_words(self, path: Path) -> bool:
        content = (self._project / "content").resolve()
        stored = (
            content / Path(folder).name for folder in (archive_format.FOLDER, record_format.FOLDER)
        )
        return content in path.parents and not any(map(path.is_relative_to, stored))

    def update(self, changed: set[Path]) -> bool:
        """Returns whether it built. Any problems have been printed."""
        if not all(map(self._is_only_words, changed)):
            self._report = self._outline = None
        with suppress(UserError, OSError):
            logo = load_settings(self._project).logo
            self._logos = [self._project / logo] if logo else []
        try:
            with self._reporting() as problems:
                self._build(problems)
        except typer.Exit:
            return False
        return True

    def _build(self, problems: Problems) -> None:
        if not self._report:
            gc.collect()
            self._report = read_project(self._project, problems)
            say(totals(self._report.dataset.tally))
        layout = self._report.layout(Theme(self._project, problems), problems)
        build = str(time.time_ns())
        problems.stop_on_errors()
        outline, folder = _outline(layout), self.preview.folder
        # Until the site is whole again, it may hold a page that the next change takes away.
        before, self._outline = self._outline, None
        if before:
            # What the author is likeliest to be looking at comes first, and is often all.
            for path, content in (*reference.essays(layout), *overview.home(layout)):
                write_whole(folder / path, content)
            self.preview = replace(self.preview, build=f"{build}-words")
        if outline == before:
            layout.content.links.check(parse_manifest((folder / MANIFEST).read_bytes()), folder)
            self._outline = outline
            return
        write_site(layout, self._scratch / build, problems)
        # The last site stays on disk for one more build, for requests under way.
        shutil.rmtree(self._retired.folder, ignore_errors=True)
        base = unquote(urlsplit(layout.site.settings.address or "/").path)
        self._retired, self.preview = self.preview, Preview(self._scratch / build, base, build)
        self._outline = outline


def _outline(layout: Layout) -> object:
    """All that content/ decides about any page but the home page and its own."""
    pages = layout.content.pages
    words = {
        path: page.html for path, page in pages.items() if page.is_addition and path != "index.html"
    }
    return layout.navigation, layout.asset_paths, [*pages], [*layout.content.copied], words

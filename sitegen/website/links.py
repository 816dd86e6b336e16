"""The author's links: pointing each at the built site, and checking that it leads somewhere."""

import html
import posixpath
import re
import unicodedata
from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit, urlunsplit

from sitegen.basics.problems import Problems
from sitegen.basics.wording import did_you_mean
from sitegen.website.site import root_of

_OUTSIDE = re.compile(r"[a-zA-Z][\w+.-]*:|//|\x02|\{\{|$")
_ANCHOR = re.compile(r"""\s(?:id|name)=["']?([^"'\s>]+)""")


class _Link(NamedTuple):
    written_in: str
    address: str  # as written
    path: str
    fragment: str


def folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def name_in_content(address: str, folder: str) -> str:
    """The file that an address means: from its own folder, or from content/ after a slash."""
    path = unquote(urlsplit(address).path).replace("\\", "/")
    name = posixpath.normpath(posixpath.join("/", folder, path)).lstrip("/")
    return posixpath.join(name, "index.html") if path.endswith("/") or not name else name


class Links:
    """Letter case and Unicode form are forgiven, since the author's own disk may forgive them."""

    def __init__(self, targets: Mapping[str, str], problems: Problems) -> None:
        """`targets` gives the address of each file in content/ that can be published."""
        self._targets, self._problems = targets, problems
        self._by_folded = {folded(name): name for name in targets}
        self._by_folded |= {folded(path): name for name, path in targets.items()}
        self._links: list[_Link] = []
        self.used: set[str] = set()  # of the targets

    def relink(
        self, written_in: str, folder: str, page: str, address: str, is_image: bool = False
    ) -> str:
        """The published form of an address in a file of `folder`, which is shown at `page`."""
        address = address.strip()
        if _OUTSIDE.match(address):
            if is_image and re.match(r"(https?:)?//", address):
                self._problems.warnings.add(
                    "outside images",
                    f"{written_in} loads {address}, so readers' browsers will call that site. "
                    "Put a copy in content/ instead.",
                )
            return address
        parts = urlsplit(address)
        path, name = page, name_in_content(address, folder)
        if parts.path and (
            found := name if name in self._targets else self._by_folded.get(folded(name))
        ):
            self.used.add(found)
            path = self._targets[found]
        elif parts.path:
            # It may be a generated page, whose address is in small letters.
            path = re.sub(r"\.(md|markdown)$", ".html", name.lower())
        self._links.append(_Link(written_in, address, path, unquote(parts.fragment)))
        return urlunsplit(parts._replace(path=root_of(page) + quote(path) if parts.path else ""))

    def check(self, paths: Collection[str], site: Path) -> None:
        """Checks the author's links, once every page has been written to `site`."""
        known = set(paths)

        @cache
        def anchors(path: str) -> set[str]:
            page = (site / path).read_text(encoding="utf-8", errors="replace")
            return {"", "top", *map(html.unescape, _ANCHOR.findall(page))}

        for written_in, address, path, fragment in self._links:
            # GitHub Pages finds a page without its ending, and a folder without its slash.
            found = next(
                (p for p in (path, f"{path}.html", f"{path}/index.html") if p in known), None
            )
            if not found:
                cause = f"which is not published.{did_you_mean(path, [*self._targets, *paths])}"
            elif found.endswith(".html") and fragment not in anchors(found):
                cause = f"but that page has no such anchor.{did_you_mean(fragment, anchors(found))}"
            else:
                continue
            self._problems.warnings.add("broken links", f"{written_in} links to {address}, {cause}")

"""The author's words in content/: pages of their own, and additions to generated pages."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from markupsafe import Markup

from sitegen import archive_format, limits
from sitegen.files import list_files, read_text
from sitegen.names import name_key, slugs, tidy
from sitegen.problems import Problems, UserError, did_you_mean
from sitegen.website.embeds import Embeds
from sitegen.website.html import Figure
from sitegen.website.site import Site, root_of

_MARKDOWN = (".md", ".markdown")
_ALWAYS_PUBLISHED = (
    ".png",
    ".jpg",
    ".jpeg",
    ".gif",
    ".svg",
    ".webp",
    ".avif",
    ".ico",
    ".woff",
    ".woff2",
)
_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)
_TITLE = re.compile(r"\s*#[ \t]+([^\n{]+?)[ \t#]*(\n|$)")


@dataclass(frozen=True)
class Prose:
    path: str  # of its page in the site
    title: str
    nav_title: str
    description: str
    order: float
    in_navigation: bool
    is_addition: bool
    html: Markup


@dataclass(frozen=True)
class _Draft:
    name: str  # under content/
    path: str
    is_addition: bool
    front: dict[str, Any]
    source: str
    body: str


class Content:
    """Publishes the pages, the images, and any other file that a page links to."""

    def __init__(
        self, project: Path, site: Site, draw: Callable[[Figure], str], problems: Problems
    ) -> None:
        self._site, self._draw, self._problems = site, draw, problems
        self._files = {
            label.removeprefix("content/"): path
            for label, path in list_files(project, "content", problems).items()
            if not label.startswith(archive_format.FOLDER + "/")
        }
        self.copied = {
            name: path
            for name, path in self._files.items()
            if path.suffix.lower() in _ALWAYS_PUBLISHED
        }
        self._drafts: dict[str, _Draft] = {}
        self.pages: dict[str, Prose] = {}
        for name, path in self._files.items():
            if path.suffix.lower() in _MARKDOWN:
                self._collecting_errors(self._read, name)
        for name in self._drafts:
            self._collecting_errors(self._render, name)
        for name in self.copied:
            if re.search(r'[\\:*?"<>|]', name):
                problems.errors.add(
                    "pages",
                    f"content/{name}: a published file's name cannot hold any of \\ : * ? \" < > "
                    "|. Rename it.",
                )

    def addition(self, path: str) -> Markup:
        return self.pages[path].html if path in self.pages else Markup()

    def _collecting_errors(self, step: Callable[[str], None], name: str) -> None:
        try:
            step(name)
        except UserError as error:
            self._problems.errors.add("pages", str(error))

    def _read(self, name: str) -> None:
        source = read_text(self._files[name], f"content/{name}", limits.PROSE_BYTES)
        block = _FRONT_MATTER.match(source)
        front = _front_matter(block[1], name) if block else {}
        if front.get("draft") is True:
            return
        stem = name.rpartition(".")[0]
        generated = self._generated_page(stem)
        if generated == "":
            return
        path = (
            generated
            or "/".join(
                part if part == "index" else slugs([part])[part] for part in stem.split("/")
            )
            + ".html"
        )
        if twin := next((draft for draft in self._drafts.values() if draft.path == path), None):
            raise UserError(
                f"content/{name} and content/{twin.name} are both for the page {path}. Rename or "
                "merge them."
            )
        self._drafts[name] = _Draft(
            name, path, bool(generated), front, source, source[block.end() if block else 0 :]
        )

    def _generated_page(self, stem: str) -> str | None:
        """The generated page that a file adds to; empty if there is no such page yet."""
        site = self._site
        folder, _, subject = stem.rpartition("/")
        if stem.casefold() == "index":
            return "index.html"
        if folder == "models":
            pages = {
                site.analysis.model_keys[code]: path for code, path in site.model_paths.items()
            }
        elif folder in ("competitions", "levels"):
            pages = {scope.title: site.paths[scope] for scope in site.analysis.scopes(folder[:-1])}
        else:
            return None
        by_key = {name_key(slug): pages[name] for name, slug in slugs(pages).items()}
        by_key |= {name_key(name): path for name, path in pages.items()}
        if name_key(subject) not in by_key and pages:
            self._problems.warnings.add(
                "unused pages",
                f"content/{stem}.md is not shown: no {folder[:-1]} of that name has a "
                f"page.{did_you_mean(subject, pages)}",
            )
        return by_key.get(name_key(subject), "")

    def _render(self, name: str) -> None:
        from sitegen.website.markup import to_html

        draft = self._drafts[name]
        heading = _TITLE.match(draft.body)
        title = str(
            draft.front.get("title") or (heading[1] if heading else "") or _title_from(name)
        )
        body = (
            draft.body[heading.end() :]
            if heading and heading[1] == title and not draft.is_addition
            else draft.body
        )
        embeds = Embeds(self._site, root_of(draft.path), self._draw).functions()
        try:
            html = to_html(body, embeds, partial(self._relink, draft), partial(self._fault, draft))
        except RecursionError:
            raise UserError(f"content/{name} is nested too deeply to read. Simplify it.") from None
        order = draft.front.get("order", 0)
        if not isinstance(order, int | float):
            raise UserError(f"content/{name}: order in the front matter should be a number.")
        paragraph = re.search(r"<p>(.*?)</p>", html, re.DOTALL)
        description = str(
            draft.front.get("description")
            or Markup(paragraph[1] if paragraph else "").striptags()[:300]
        )
        in_navigation = not draft.is_addition and draft.front.get("nav") is not False
        self.pages[draft.path] = Prose(
            draft.path,
            title,
            str(draft.front.get("nav_title") or title),
            description,
            order,
            in_navigation,
            draft.is_addition,
            Markup(html),
        )

    def _fault(self, draft: _Draft, embed: str, cause: str) -> None:
        line = draft.source[: max(draft.source.find(embed), 0)].count("\n") + 1
        self._problems.errors.add(
            "embeds",
            f"content/{draft.name}, line {line}: {embed} cannot be shown: {cause.rstrip('.')}"
            + ("" if "(" in embed else r". To show the braces themselves, write \{{"),
        )

    def _relink(self, draft: _Draft, address: str, is_image: bool) -> str:
        """Addresses are written from the Markdown file's own folder, or from content/ after a /."""
        where = f"content/{draft.name}"
        if re.match(r"[a-zA-Z][\w+.-]*:|//|#|\x02|$", address):
            if is_image and re.match(r"(https?:)?//", address):
                self._problems.warnings.add(
                    "outside images",
                    f"{where} shows the image {address}, so readers' browsers will call that "
                    "site. Put a copy in content/ instead.",
                )
            return address
        parts = urlsplit(address)
        name = posixpath.normpath(
            posixpath.join("/", posixpath.dirname(draft.name), unquote(parts.path))
        ).lstrip("/")
        if name in self._drafts:
            name = self._drafts[name].path
        elif name in self._files and not name.lower().endswith(_MARKDOWN):
            self.copied[name] = self._files[name]
        elif is_image or name.lower().endswith(_MARKDOWN):
            self._problems.warnings.add(
                "broken links",
                f"{where} links to {address}, which is not published from "
                f"content/.{did_you_mean(name, self._files)}",
            )
        return (
            root_of(draft.path)
            + quote(name or "index.html")
            + (f"#{parts.fragment}" if parts.fragment else "")
        )


def _title_from(name: str) -> str:
    words = re.sub(r"[-_]+", " ", tidy(Path(name).stem))
    return words[:1].upper() + words[1:]


def _front_matter(text: str, name: str) -> dict[str, Any]:
    import yaml

    try:
        front = yaml.safe_load(text) or {}
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise UserError(
            f"content/{name}, line {mark.line + 2 if mark else 1}: the front matter cannot be "
            f"read ({getattr(error, 'problem', error)}). Put quotes round a value that holds a "
            "colon."
        ) from None
    if not isinstance(front, dict) or any(
        isinstance(front.get(key), list | dict) for key in ("title", "description")
    ):
        raise UserError(f"content/{name}: the front matter should be lines such as `title: About`.")
    return front

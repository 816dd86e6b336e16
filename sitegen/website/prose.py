"""The author's words in content/: pages of their own, and additions to generated pages."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from markupsafe import Markup

from sitegen.basics import limits
from sitegen.basics.names import name_key, slugs, tidy
from sitegen.basics.problems import Problems, UserError
from sitegen.basics.wording import did_you_mean
from sitegen.figures.data import Standing
from sitegen.reading.stored import archive_format
from sitegen.system.files import list_files, read_text
from sitegen.website.comments import split_comments
from sitegen.website.embeds import embeds
from sitegen.website.front_matter import FrontMatter, split_front_matter
from sitegen.website.links import Links, folded
from sitegen.website.site import Site, root_of
from sitegen.website.theme import Theme
lazy from sitegen.website.markup import Embeds, to_html

_MARKDOWN = (".md", ".markdown")
_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".ico")
_ALWAYS_PUBLISHED = (*_IMAGES, ".woff", ".woff2")
_TITLE = re.compile(r"\s*#[ \t]+([^\n]+?)(?:[ \t]+#+)?[ \t]*(\n|$)")
_IN_ARCHIVE = archive_format.FOLDER.removeprefix("content/") + "/"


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
class _Source:
    name: str  # under content/
    path: str
    is_addition: bool
    front: FrontMatter
    source: str
    body: str


class Content:
    """Publishes the pages, the images, and any other file that a page links to."""

    def __init__(self, project: Path | None, site: Site, theme: Theme, problems: Problems) -> None:
        self._site, self._theme, self._problems = site, theme, problems
        files = list_files(project, "content", problems) if project else {}
        named = {label.removeprefix("content/"): path for label, path in files.items()}
        own = {file.path for file in site.analysis.dataset.record}
        self._files = {
            n: path
            for n, path in named.items()
            if not n.startswith(_IN_ARCHIVE) and path not in own
        }
        self._always = {
            n for n, path in self._files.items() if path.suffix.lower() in _ALWAYS_PUBLISHED
        }
        self._sources: dict[str, _Source] = {}
        self._held_back: list[str] = []  # the text of drafts and comments
        self.pages: dict[str, Prose] = {}
        self.anchors: dict[str, set[str]] = {}  # of each page's charts
        for name, path in named.items():
            if path.suffix.lower() in _MARKDOWN:
                self._collecting_errors(self._read, name, path)
        if project:
            self._withhold_drafts_images(project)
        targets = {name: name for name in self._files if not name.lower().endswith(_MARKDOWN)}
        self.links = Links(
            targets | {name: page.path for name, page in self._sources.items()}, problems
        )
        for name in self._sources:
            self._collecting_errors(self._render, name)

    @property
    def copied(self) -> dict[str, Path]:
        """The images, and whatever else a page or the stylesheet links to."""
        names = sorted((self._always | self.links.used) - self._sources.keys())
        if unsafe := [name for name in names if re.search(r'[\\:*?"<>|]', name)]:
            raise UserError(
                f"content/{unsafe[0]}: a published file's name cannot hold any of \\ : * ? \" < > "
                "|. Rename it."
            )
        return {name: self._files[name] for name in names}

    def addition(self, path: str) -> Markup:
        return self.pages[path].html if path in self.pages else Markup()

    def _collecting_errors(self, step: Callable[..., None], *arguments: object) -> None:
        try:
            step(*arguments)
        except UserError as error:
            self._problems.errors.add("pages", str(error))

    def _read(self, name: str, file: Path) -> None:
        source = read_text(file, f"content/{name}", limits.PROSE_BYTES)
        try:
            front, body = split_front_matter(source)
            body, comments = (body, []) if front.draft else split_comments(body)
        except UserError as error:
            joint = ", " if str(error).startswith("line") else ": "
            raise UserError(f"content/{name}{joint}{error}") from None
        if front.draft:
            self._held_back.append(source)
            return
        self._held_back += comments
        stem = name.rpartition(".")[0]
        generated = self._generated_page(stem)
        if generated == "":
            return
        parts = (part if part == "index" else slugs([part])[part] for part in stem.split("/"))
        path = generated or "/".join(parts) + ".html"
        if twin := next((page for page in self._sources.values() if page.path == path), None):
            raise UserError(
                f"content/{name} and content/{twin.name} are both for the page {path}. Rename or "
                "merge them."
            )
        self._sources[name] = _Source(name, path, bool(generated), front, source, body)

    def _withhold_drafts_images(self, project: Path) -> None:
        """An image that a draft or comment names goes out only if a page or the theme does too."""
        drafts = _folded("\n".join(self._held_back))
        named = [name for name in self._always if _folded(posixpath.basename(name)) in drafts]
        theme = [
            _folded(read_text(path, label, limits.PROSE_BYTES))
            for label, path in list_files(project, "templates", Problems()).items()
            if named and path.suffix in (".css", ".html", ".js", ".xml")
        ]
        for name in named:
            in_pages = (
                _mentions(page.body, address)
                for page in self._sources.values()
                for address in (
                    posixpath.relpath(name, posixpath.dirname(page.name) or "."),
                    f"/{name}",
                )
            )
            if not any(in_pages) and not any(_folded(name) in text for text in theme):
                self._always.remove(name)

    def _generated_page(self, stem: str) -> str | None:
        """The generated page that a file adds to; empty if there is no such page yet."""
        site = self._site
        folder, _, subject = stem.rpartition("/")
        if stem.casefold() == "index":
            return "index.html"
        indexes: dict[str, object] = {
            "breakdowns": site.analysis.samples,
            "archive": site.analysis.dataset.archives,
        }
        indexes["betting"] = site.ledger
        if subject == "index" and indexes.get(folder):
            return f"{stem}.html"
        if stem.startswith(_IN_ARCHIVE):
            self._problems.warnings.add(
                "unused pages",
                f"content/{stem}.md is not published, since that folder is for season archives. "
                "Move it out or, to keep it private, put `draft: true` in its front matter.",
            )
            return ""
        if (pages := self._pages_in(folder)) is None:
            return None
        by_key = {name_key(slug): pages[name] for name, slug in slugs(pages).items()}
        by_key |= {name_key(name): path for name, path in pages.items()}
        if folder in ("teams", "targets", "outlooks"):  # any other file there is a page of its own
            return by_key.get(name_key(subject)) or by_key.get(slugs([subject])[subject])
        if name_key(subject) not in by_key and pages:
            self._problems.warnings.add(
                "unused pages",
                f"content/{stem}.md is not shown: no {folder[:-1]} of that name has a "
                f"page.{did_you_mean(subject, pages)}",
            )
        return by_key.get(name_key(subject), "")

    def _pages_in(self, folder: str) -> dict[str, str] | None:
        """The paths of a folder's generated pages, by their subject; None for any other folder."""
        site = self._site
        if folder == "models":
            return site.model_paths
        if folder == "teams" and site.team_paths:
            return site.team_paths | {"index": "teams/index.html"}
        if folder == "outlooks" and site.question_paths:
            return site.question_paths | {"index": "outlooks/index.html"}
        if folder == "targets" and (others := site.analysis.other_targets):
            return {target.key: site.path(Standing(target.key)) for target in others}
        if folder in ("competitions", "levels"):
            return {scope.title: site.paths[scope] for scope in site.analysis.scopes(folder[:-1])}
        return None

    def _render(self, name: str) -> None:
        page = self._sources[name]
        functions = embeds(
            self._site, self._theme, root_of(page.path), self.anchors.setdefault(page.path, set())
        )
        live, titles = (Embeds(functions, partial(self._fault, page), one) for one in (False, True))
        relink = partial(self.links.relink, f"content/{name}", posixpath.dirname(name), page.path)
        heading, body, title = _TITLE.match(page.body), page.body, titles.in_text(page.front.title)
        try:
            if heading and page.front.title in ("", heading[1]):
                title = Markup(to_html(heading[0], titles, relink)).striptags()
                body = body if page.is_addition else body[heading.end() :]
            html = to_html(body, live, relink)
        except RecursionError:
            raise UserError(f"content/{name} is nested too deeply to read. Simplify it.") from None
        title, paragraph = title or _title_from(name), re.search(r"<p>(.*?)</p>", html, re.DOTALL)
        self.pages[page.path] = Prose(
            page.path,
            title,
            titles.in_text(page.front.nav_title) or title,
            titles.in_text(page.front.description)
            or Markup(paragraph[1] if paragraph else "").striptags()[:300],
            page.front.order,
            page.front.nav and not page.is_addition,
            page.is_addition,
            Markup(self._theme.render("prose.html", html=Markup(html))),
        )

    def _fault(self, page: _Source, embed: str, cause: str) -> None:
        line = page.source[: max(page.source.find(embed), 0)].count("\n") + 1
        self._problems.errors.add(
            "embeds",
            f"content/{page.name}, line {line}: {embed} cannot be shown: {cause.rstrip('.')}"
            + (
                ""
                if "(" in embed or embed.startswith("$")
                else r". To show the braces themselves, write \{{"
            ),
        )


def _title_from(name: str) -> str:
    words = re.sub(r"[-_]+", " ", tidy(Path(name).stem))
    return words[:1].upper() + words[1:]


def _folded(text: str) -> str:
    return folded(unquote(text))


def _mentions(text: str, address: str) -> bool:
    """Whether the text holds the whole address, and not just the end of a longer one."""
    return bool(re.search(rf"(?<![\w./-])(\./)?{re.escape(_folded(address))}", _folded(text)))

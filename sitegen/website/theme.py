"""The built-in templates, the author's overrides, and the site's stylesheet and scripts."""

import base64
import hashlib
import mimetypes
import re
import traceback
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache, partial
from itertools import count
from pathlib import Path
from typing import Any, Self

import jinja2
from markupsafe import Markup, escape
from pydantic_core import to_json
from slugify import slugify

from sitegen import __version__
from sitegen.basics import limits
from sitegen.basics.problems import Problems, UserError
from sitegen.basics.wording import counted, letters_wide, quoted
from sitegen.figures.chart import Chart
from sitegen.figures.data import Cell, Download, Note, Subject, Table
from sitegen.figures.forecasts import Marks, Matches
from sitegen.settings.config import SiteSettings
from sitegen.system.cache import cache_folder
from sitegen.system.files import is_visible_inside, list_files, read_bytes, read_text
from sitegen.website.blank_pages import render_marked, why_blank, without_marks
from sitegen.website.links import folded, name_in_content

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the theme inside the package; a checkout keeps it beside it.
BUILT_IN = _PACKAGE / "theme" if (_PACKAGE / "theme").is_dir() else _PACKAGE.parent / "templates"
_OWN = "templates/"
LOGO_TYPES = (".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp")
_CSS_ADDRESS = re.compile(
    r"""/\*.*?\*/  # a comment, in which nothing counts
    | (?P<at>@import\s*)?
      (?: url\(\s*(?P<quote>["']?)(?P<url>.*?)(?P=quote)\s*\)
        | (?(at)["'](?P<imported>[^"']*)["']|(?!)) )
      (?(at)(?P<media>[^;\n]*);?)""",
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_MACROS = ("table.html", "matches.html")
_slug = lru_cache(4096)(partial(slugify, max_length=60))
_FIGURES = frozenset((Table, Matches, Marks, Note, Cell))
Macro = Callable[..., str]
Addresses = Callable[[Subject], str]


@lru_cache(maxsize=2**16)
def _escaped(text: str) -> str:
    """Text that is safe in HTML. Most names and figures recur, and so are escaped only once."""
    return str(escape(text))


@lru_cache(maxsize=2**14)
def _written(macro: Macro, value: Hashable, addresses: Addresses | None) -> str:
    """What a macro writes for a value, on pages whose links have these `addresses`."""
    return str(macro(value))


def _compiled_templates(kind: str) -> jinja2.BytecodeCache | None:
    """Where Jinja keeps the templates that it has compiled, if there is such a place."""
    if (folder := cache_folder()) is None:
        return None
    return jinja2.FileSystemBytecodeCache(str(folder), f"{kind}-{__version__}-%s")


class Theme:
    """Renders templates, which print a table, a note or a cell as text: `{{ leaderboard }}`."""

    def __init__(self, project: Path | None, problems: Problems) -> None:
        self._project = project or Path()
        self._overrides: dict[str, Path] = {}
        if project and (project / "templates").resolve() != BUILT_IN.resolve():
            self._overrides = list_files(project, "templates", problems)
        self._addresses: Addresses | None = None  # of the page in hand
        self._anchors: set[str] = set()  # that its charts have taken
        self._used: set[str] = set()  # the author's templates that have been loaded
        self._checked: set[str] = set()
        self._macros_of: Callable[[str], Any] = cache(lambda n: self._macros.get_template(n).module)
        # The cache is shared by every project, so an author's templates stay out of it.
        has_own = any(label.endswith((".html", ".xml", ".svg")) for label in self._overrides)
        built_in = jinja2.FileSystemLoader(BUILT_IN)
        # `theme/base.html` is always the built-in one, so that an override can extend it.
        self._loader = jinja2.ChoiceLoader(
            [jinja2.FunctionLoader(self._own), built_in, jinja2.PrefixLoader({"theme": built_in})]
        )
        self._macros = jinja2.Environment(
            loader=self._loader,
            bytecode_cache=None if has_own else _compiled_templates("macros"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._macros.policies["json.dumps_function"] = lambda value, **_: to_json(value).decode()
        self._macros.filters |= {
            "counted": counted,
            "address": self._address,
            "slug": _slug,
            "letters_wide": letters_wide,
            "escaped": _escaped,
            "remembered": lambda value, macro: _written(macro, value, self._addresses),
        }
        self._macros.tests["download"] = lambda link: type(link) is Download
        self._pages = self._macros.overlay(
            finalize=self._printed, bytecode_cache=None if has_own else _compiled_templates("pages")
        )
        self._pages.globals["draw"] = self.draw

    def compiled(self) -> Self:
        """Loads the built-in templates now, so that forked processes need not each do it."""
        for path in [] if self._overrides else BUILT_IN.glob("*.html"):
            (self._macros if path.name in _MACROS else self._pages).get_template(path.name)
        return self

    def _address(self, subject: Subject | None) -> str:
        return self._addresses(subject) if subject and self._addresses else ""

    def _printed(self, value: Any) -> Any:
        if (kind := type(value)) not in _FIGURES:
            return value
        if kind in (Table, Matches):
            macros = self._macros_of("table.html" if kind is Table else "matches.html")
            return macros.draw(value) if value else ""
        if kind is Marks:
            return self._macros_of("matches.html").key(value)
        cells = value.parts if isinstance(value, Note) else [value]
        return Markup().join(map(self._macros_of("table.html").phrase, cells))

    def draw(self, figure: Chart, svg: str = "") -> Markup:
        """A chart's markup. Its anchor is made from its title, so that links to it last."""
        name = f"chart-{_slug(figure.lasting_title or figure.title)}"
        anchor = next(
            a for at in count(1) if (a := f"{name}-{at}" if at > 1 else name) not in self._anchors
        )
        self._anchors.add(anchor)
        context = {"figure": figure, "svg": Markup(svg), "anchor": anchor}
        return Markup(self.render("figure.html", self._addresses, self._anchors, **context))

    def _own(self, name: str) -> tuple[str, str, None] | None:
        """The text and label of one of the author's templates, if there is one of this name."""
        if not (path := self._overrides.get(label := _OWN + name)):
            return None
        if name.endswith(".html"):
            self._used.add(label)
        return read_text(path, label, limits.PROSE_BYTES), label, None

    def text(self, name: str) -> str:
        """A stylesheet or script, as written; or nothing, if there is none of this name."""
        with suppress(jinja2.TemplateNotFound):
            return self._loader.get_source(self._pages, name)[0]
        return ""

    def stylesheet(self, settings: SiteSettings, relink: Callable[[str], str] = str) -> str:
        """The site's stylesheet. `relink` is given each address in it, as written from content/."""
        accent = f":root {{ --accent: {settings.accent}; }}\n" if settings.accent else ""
        imports: list[str] = []

        def relinked(found: re.Match[str]) -> str:
            address = found["url"] or found["imported"] or ""
            if not address or (address.startswith(("#", "data:")) and not found["at"]):
                return found[0]
            target = f'url("{relink(address)}")'
            if not found["at"]:
                return target
            imports.append(f"@import {target}{found['media']};\n")
            return ""

        rules = _CSS_ADDRESS.sub(relinked, self.text("style.css") + accent + self.text("extra.css"))
        return "".join(imports) + rules  # a browser ignores an @import that follows any rule

    def logo(self, settings: SiteSettings) -> Path | None:
        if not (name := settings.logo):
            return None
        for path in self._project / name, self._project / "content" / name:
            is_image = path.suffix.lower() in LOGO_TYPES and path.is_file()
            if is_image and is_visible_inside(path, (self._project.resolve(),)):
                return path
        raise UserError(
            f"sitegen.toml: logo {quoted(name)} is not an image ({', '.join(LOGO_TYPES)}) in the "
            'project. Write its path from the project folder, such as "content/logo.svg".'
        )

    def inlined(self, settings: SiteSettings) -> dict[str, str]:
        """The `stylesheet` and `logo`, for a page that can rely on no other file."""

        def embedded(address: str) -> str:
            files = {
                folded(label): path
                for label, path in list_files(self._project, "content", Problems()).items()
            }
            path = files.get(folded(f"content/{name_in_content(address, '')}"))
            return _data_address(path) if path and "//" not in address else "data:,"

        stylesheet, logo = self.stylesheet(settings, embedded), self.logo(settings)
        return {
            "stylesheet": Markup(stylesheet.replace("</", r"<\/")),
            "logo": _data_address(logo) if logo else "",
        }

    def page(
        self,
        name: str,
        addresses: Addresses | None = None,
        anchors: set[str] | None = None,
        /,
        **context: Any,
    ) -> str:
        """Renders a whole page. The first of each kind must show its content."""
        if not self._overrides or name in self._checked:
            return self.render(name, addresses, anchors, **context)
        with self._rendering(addresses, anchors):
            page, has_content = render_marked(self._pages.get_template(name), context)
        fault = why_blank(page, has_content, has_prose=bool(context.get("prose")))
        if fault and self._used:
            raise UserError(
                f"{' or '.join(sorted(self._used))} {fault}, in {context['page'].path}. To change "
                'only part of a template, start it with {% extends "theme/NAME.html" %}, and close '
                "each tag; to use the built-in one, remove it."
            )
        self._checked.add(name)
        return without_marks(page)

    def render(
        self,
        name: str,
        addresses: Addresses | None = None,
        anchors: set[str] | None = None,
        /,
        **context: Any,
    ) -> str:
        """Renders a template. With no `addresses`, nothing is linked. `anchors` are taken."""
        with self._rendering(addresses, anchors):
            return self._pages.get_template(name).render(context)

    @contextmanager
    def _rendering(self, addresses: Addresses | None, anchors: set[str] | None) -> Iterator[None]:
        """Sets what the page in hand links to, and blames any error on the author's template."""
        self._addresses, self._anchors = addresses, set() if anchors is None else anchors
        try:
            yield
        except UserError:
            raise
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if frame.filename.startswith(_OWN)]
            if not own and not (self._overrides and isinstance(error, jinja2.TemplateError)):
                raise
            place = (
                f"{own[-1].filename}, line {own[-1].lineno}" if own else ", ".join(self._overrides)
            )
            is_missing = isinstance(error, jinja2.TemplateNotFound)
            cause = f"there is no template {error}" if is_missing else error
            raise UserError(
                f"{place}: {cause}. Correct the template, or remove it to use the built-in one."
            ) from None


def _data_address(path: Path) -> str:
    content = base64.b64encode(read_bytes(path, limits.FILE_BYTES)).decode()
    return f"data:{mimetypes.guess_type(path)[0] or ''};base64,{content}"


def hashed(name: str, content: bytes) -> str:
    """An address that changes with the content, so that no browser keeps a stale copy."""
    stem, _, suffix = name.rpartition(".")
    return f"assets/{stem}.{hashlib.sha256(content).hexdigest()[:10]}.{suffix}"

"""The built-in templates, the author's overrides, and the site's stylesheet and scripts."""

import base64
import hashlib
import marshal
import mimetypes
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache, partial
from itertools import count
from pathlib import Path
from typing import Any, Self

import jinja2
from markupsafe import Markup, escape
from pydantic_core import to_json
from slugify import slugify

from sitegen.basics import limits
from sitegen.basics.problems import Problems, UserError
from sitegen.basics.wording import counted, quoted
from sitegen.figures.chart import Chart
from sitegen.figures.data import Cell, Download, Note, Subject, Table
from sitegen.figures.forecasts import Marks, Matches
from sitegen.settings.config import Settings
from sitegen.system.cache import cached
from sitegen.system.files import is_visible_inside, list_files, read_bytes, read_text
from sitegen.website.blank_pages import render_marked, why_blank, without_marks
from sitegen.website.links import folded, name_in_content

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the theme inside the package; a checkout keeps it beside it.
BUILT_IN = _PACKAGE / "theme" if (_PACKAGE / "theme").is_dir() else _PACKAGE.parent / "templates"
_OWN = "templates/"
LOGO_TYPES = (".svg", ".png", ".jpg", ".jpeg", ".gif", ".webp")
_CSS_ADDRESS = re.compile(r"""(?si)/\*.*?\*/|url\(\s*(["']?)(?P<url>.*?)\1\s*\)""")
_COMPILER = jinja2.__version__, sys.version, Path(__file__).read_bytes()
_MACROS = ("table.html", "matches.html")
_slug = lru_cache(4096)(partial(slugify, max_length=60))
_FIGURES = frozenset((Table, Matches, Marks, Note, Cell))
Addresses = Callable[[Subject], str]


class _Loader(jinja2.FunctionLoader):
    """Keeps the built-in templates compiled, and gives every template a quicker `escape`.

    A compiled template finds `escape` among its globals. If it ceased to, it would only be slower.
    """

    def load(self, environment: jinja2.Environment, name: str, globals: Any = None) -> Any:
        source, label, _ = self.get_source(environment, name)

        def compiled() -> bytes:
            return marshal.dumps(environment.compile(source, name, label))

        made_from = _COMPILER, bool(environment.finalize), name, source
        is_own = str(label).startswith(_OWN)
        code = marshal.loads(compiled() if is_own else cached("template", made_from, compiled))
        # Its globals are copied for each page, slowly if they are chained.
        template = jinja2.Template.from_code(environment, code, dict(globals))
        template.root_render_func.__globals__["escape"] = _escaped
        return template


def _escaped(value: object) -> str:
    """As `escape`, but most texts need no change, and making Markup of each is slow."""
    if type(value) is str:
        if not ("&" in value or "<" in value or ">" in value or '"' in value or "'" in value):
            return value
    elif type(value) is int:
        return str(value)
    return value if type(value) is Markup else escape(value)


class Theme:
    """A template prints a table, a note or a cell as it prints text: `{{ leaderboard }}`."""

    def __init__(self, project: Path | None, problems: Problems) -> None:
        self._project = project or Path()
        self._overrides: dict[str, Path] = {}
        if project and (project / "templates").resolve() != BUILT_IN.resolve():
            self._overrides = list_files(project, "templates", problems)
        self._addresses: Addresses | None = None  # of the page in hand
        self._address = cache(self._find_address)
        self._anchors: set[str] = set()  # that its charts have taken
        self._used: set[str] = set()  # the author's templates that have been loaded
        self._checked: set[str] = set()
        self._modules: dict[str, Any] = {}
        self._macros = jinja2.Environment(
            loader=_Loader(self._source),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._macros.policies["json.dumps_function"] = lambda value, **_: to_json(value).decode()
        self._macros.filters |= {
            "counted": counted,
            "numbered": enumerate,
            "address": self._address,
            "slug": _slug,
            "tuple": tuple,
            "remembered": lru_cache(1024),
        }
        self._macros.tests["download"] = lambda link: type(link) is Download
        self._pages = self._macros.overlay(finalize=self._printed)
        self._pages.globals["draw"] = self.draw

    def compiled(self) -> Self:
        """With the built-in templates ready, so that forked processes need not each do it."""
        for path in [] if self._overrides else BUILT_IN.glob("*.html"):
            (self._macros if path.name in _MACROS else self._pages).get_template(path.name)
        return self

    def _macros_of(self, name: str) -> Any:
        if name not in self._modules:
            self._modules[name] = self._macros.get_template(name).module
        return self._modules[name]

    def _find_address(self, subject: Subject | None) -> str:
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
        """Its anchor is made from its title, so that a link to it outlasts the next build."""
        name = f"chart-{_slug(figure.title)}"
        anchor = next(
            a for at in count(1) if (a := f"{name}-{at}" if at > 1 else name) not in self._anchors
        )
        self._anchors.add(anchor)
        context = {"figure": figure, "svg": Markup(svg), "anchor": anchor}
        return Markup(self.render("figure.html", self._addresses, self._anchors, **context))

    def _source(self, name: str) -> tuple[str, str, None] | None:
        """`theme/base.html` is always the built-in one, so that an override can extend it."""
        if path := self._overrides.get(_OWN + name):
            self._used |= {_OWN + name} if name.endswith(".html") else set()
            return read_text(path, _OWN + name, limits.PROSE_BYTES), _OWN + name, None
        path = BUILT_IN / name.removeprefix("theme/")
        if path.parent == BUILT_IN and path.is_file():
            return path.read_text(encoding="utf-8"), f"theme/{path.name}", None
        return None

    def text(self, name: str) -> str:
        """A stylesheet or script, as written."""
        return (self._source(name) or [""])[0]

    def stylesheet(self, settings: Settings, relink: Callable[[str], str] = str) -> str:
        """`relink` is given each address in it, which is written from content/."""
        accent = f":root {{ --accent: {settings.accent}; }}\n" if settings.accent else ""
        whole = self.text("style.css") + accent + self.text("extra.css")
        return _CSS_ADDRESS.sub(
            lambda found: (
                found[0]
                if found[0].startswith("/*") or found["url"].startswith(("#", "data:"))
                else f'url("{relink(found["url"])}")'
            ),
            whole,
        )

    def logo(self, settings: Settings) -> Path | None:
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

    def inlined(self, settings: Settings) -> dict[str, str]:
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
        """As `render`, for a whole page. The first of each kind must show its content."""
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
        """With no `addresses`, nothing is linked. `anchors` are those that its page has already."""
        with self._rendering(addresses, anchors):
            return self._pages.get_template(name).render(context)

    @contextmanager
    def _rendering(self, addresses: Addresses | None, anchors: set[str] | None) -> Iterator[None]:
        """Sets what the page in hand links to, and blames any error on the author's template."""
        if addresses is not self._addresses:
            self._address.cache_clear()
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

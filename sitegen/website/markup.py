"""Markdown to HTML, with live embeds and links that follow the page to its address."""

import html
import re
import xml.etree.ElementTree as etree
from collections.abc import Callable, Mapping

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markdown import Markdown
from markdown.inlinepatterns import InlineProcessor
from markdown.treeprocessors import Treeprocessor
from markdown.util import AtomicString
from markupsafe import Markup, escape

from sitegen.basics.problems import UserError
from sitegen.website.formulas import FORMULA, to_mathml
from sitegen.website.github_blocks import GitHubBlocks

OnFault = Callable[[str, str], None]  # an embed or a formula as written, and the cause
Relink = Callable[[str, bool], str]  # an address as written, and whether the browser loads it
_EXTENSIONS = (
    *("tables", "fenced_code", "footnotes", "md_in_html", "smarty", "toc"),
    *("pymdownx.magiclink", "pymdownx.saneheaders", "pymdownx.tilde"),
)
_EMBED = r"(?<!\\)\{\{(.*?)\}\}"
_VERBATIM = "(?:pre|code|script|style|textarea)"
_AS_WRITTEN = rf"(?is)(<{_VERBATIM}\b.*?</{_VERBATIM}>)"
_TAG = re.compile(r"""<([a-zA-Z]+)(?:"[^"]*"|'[^']*'|[^'"<>])*>""")
_ATTRIBUTE = re.compile(r"""([\w:-]+)\s*=\s*("[^"]*"|'[^']*'|[^\s"'>]+)""")


class Embeds:
    """Runs what an author wrote between {{ and }}. What comes out is never run again."""

    def __init__(self, functions: Mapping[str, object], on_fault: OnFault, is_title: bool) -> None:
        self._functions, self.on_fault, self._is_title = functions, on_fault, is_title
        self._jinja = ImmutableSandboxedEnvironment(undefined=jinja2.StrictUndefined)

    def run(self, embed: re.Match[str]) -> Markup:
        try:
            expression = re.sub("[“”]", '"', embed[1].replace("&quot;", '"'))
            value = self._jinja.compile_expression(expression, undefined_to_none=False)(
                self._functions
            )
            if callable(value) and not isinstance(value, jinja2.Undefined):
                raise UserError("It needs brackets, as in finding().")
            if self._is_title and isinstance(value, Markup):
                raise UserError(
                    "A title can hold a figure() or a finding(), but no chart or table."
                )
            return escape(value)
        except Exception as error:
            self.on_fault(embed[0], str(error))
            return Markup()

    def in_html(self, text: str) -> str:
        return re.sub(
            rf"{_EMBED}|\\(?=\{{\{{)",
            lambda m: "" if m[0] == "\\" else self.run(m),
            text,
            flags=re.DOTALL,
        )

    def in_text(self, text: str) -> str:
        """Plain text in, and plain text out."""
        return re.sub(_EMBED, lambda m: self.run(m).unescape(), text).replace("\\{{", "{{")


class _SetAside(InlineProcessor):
    """Keeps a result aside until Markdown has finished, so that data is never run as markup.

    Code spans and blocks have been set aside already, so whatever is in them stays as written.
    """

    def __init__(self, pattern: str, md: Markdown, make: Callable[[re.Match[str]], str]) -> None:
        super().__init__(pattern, md)
        self._stash, self._make = md.htmlStash, make

    def handleMatch(self, m: re.Match[str], data: str) -> tuple[str, int, int]:  # type: ignore[override]
        return self._stash.store(Markup(self._make(m))), m.start(0), m.end(0)


class _EmbedsInHtml(Treeprocessor):
    """Runs the embeds in HTML that stands among Markdown, as a <summary> does in <details>."""

    def __init__(self, md: Markdown, embeds: Embeds) -> None:
        super().__init__(md)
        self._embeds = embeds

    def run(self, root: etree.Element) -> None:
        if re.fullmatch(_VERBATIM, root.tag):
            return
        root.text = self._with_embeds(root.text)
        for child in root:
            self.run(child)
            child.tail = self._with_embeds(child.tail)

    def _with_embeds(self, text: str | None) -> str | None:
        if not isinstance(text, AtomicString):  # which is text that Markdown leaves alone
            return text
        stash = self.md.htmlStash
        return AtomicString(
            re.sub(_EMBED, lambda found: stash.store(self._embeds.run(found)), text)
        )


class _Finish(Treeprocessor):
    """Links are pointed at the built pages, in Markdown and in the author's own HTML alike."""

    def __init__(self, md: Markdown, embeds: Embeds, relink: Relink) -> None:
        super().__init__(md)
        self._embeds, self._relink = embeds, relink

    def run(self, root: etree.Element) -> None:
        for element in root.iter():
            for name, value in list(element.items()):
                element.set(name, self._relinked(element.tag, name, value))
        for heading in root.iter("h1"):
            heading.tag = "h2"  # the page has its own h1
        stashed = self.md.htmlStash.rawHtmlBlocks
        for at, block in enumerate(stashed):
            if isinstance(block, str):
                stashed[at] = str(block) if isinstance(block, Markup) else self._own_html(block)

    def _own_html(self, block: str) -> str:
        parts = re.split(_AS_WRITTEN, block)
        parts[::2] = (self._embeds.in_html(_TAG.sub(self._tag, part)) for part in parts[::2])
        parts[1::2] = (
            re.sub(r"(?i)^<script\b[^>]*>", lambda m: _TAG.sub(self._tag, m[0]), part)
            for part in parts[1::2]
        )
        return "".join(parts)

    def _tag(self, tag: re.Match[str]) -> str:
        def attribute(found: re.Match[str]) -> str:
            value = html.unescape(found[2][1:-1] if found[2][0] in "\"'" else found[2])
            new = self._relinked(tag[1].lower(), found[1].lower(), value)
            return found[0] if new == value else f'{found[1]}="{escape(new)}"'

        return _ATTRIBUTE.sub(attribute, tag[0])

    def _relinked(self, tag: str, attribute: str, value: str) -> str:
        if attribute == "srcset" and "data:" not in value:
            return re.sub(r"(^\s*|,\s*)([^\s,]+)", lambda m: m[1] + self._relink(m[2], True), value)
        is_address = attribute in ("href", "src", "poster") or (tag, attribute) == (
            "object",
            "data",
        )
        return self._relink(value, tag in ("img", "source")) if is_address else value


def to_html(source: str, embeds: Embeds, relink: Relink) -> str:
    def formula(found: re.Match[str]) -> str:
        try:
            return to_mathml(found)
        except UserError as error:
            embeds.on_fault(found[0], str(error))
            return ""

    md = Markdown(
        extensions=[*_EXTENSIONS, GitHubBlocks()],
        extension_configs={"pymdownx.tilde": {"subscript": False}},
        output_format="html",
    )
    md.ESCAPED_CHARS.append("$")
    md.inlinePatterns.register(_SetAside(FORMULA, md, formula), "formulas", 186)
    md.inlinePatterns.register(_SetAside(_EMBED, md, embeds.run), "embeds", 185)
    md.treeprocessors.register(_EmbedsInHtml(md, embeds), "embeds_in_html", 25)
    md.treeprocessors.register(_Finish(md, embeds, relink), "finish", -10)
    return md.convert(source)

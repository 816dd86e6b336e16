"""Markdown to HTML, with live embeds and links that follow the page to its address."""

import re
import xml.etree.ElementTree as etree
from collections.abc import Callable, Mapping

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markdown import Markdown
from markdown.inlinepatterns import InlineProcessor
from markdown.treeprocessors import Treeprocessor
from markupsafe import escape

from sitegen.problems import UserError

OnFault = Callable[[str, str], None]  # an embed as written, and the cause
Relink = Callable[[str, bool], str]  # an address as written, and whether it is an image's


class _Embeds(InlineProcessor):
    """The result is set aside until Markdown has finished, so that data is never run as markup.

    Code spans and blocks have been set aside already, so an embed in them stays as written.
    """

    def __init__(self, md: Markdown, functions: Mapping[str, object], on_fault: OnFault) -> None:
        super().__init__(r"(?<!\\)\{\{(.*?)\}\}", md)
        self._stash, self._functions, self._on_fault = md.htmlStash, functions, on_fault
        self._jinja = ImmutableSandboxedEnvironment(undefined=jinja2.StrictUndefined)

    def handleMatch(self, m: re.Match[str], data: str) -> tuple[str, int, int]:  # type: ignore[override]
        try:
            expression = re.sub("[“”]", '"', m[1])
            value = self._jinja.compile_expression(expression, undefined_to_none=False)(
                self._functions
            )
            if callable(value) and not isinstance(value, jinja2.Undefined):
                raise UserError("It needs brackets, as in finding().")
            html = str(escape(value))
        except Exception as error:
            self._on_fault(m[0], str(error))
            html = ""
        return (
            self._stash.store(html if html.startswith("<") else f"<span>{html}</span>"),
            m.start(0),
            m.end(0),
        )


class _Tidy(Treeprocessor):
    def __init__(self, md: Markdown, relink: Relink) -> None:
        super().__init__(md)
        self._relink = relink

    def run(self, root: etree.Element) -> None:
        for tag, attribute in ("a", "href"), ("img", "src"):
            for element in root.iter(tag):
                element.set(attribute, self._relink(element.get(attribute, ""), tag == "img"))
        for heading in root.iter("h1"):
            heading.tag = "h2"  # the page has its own h1
        for table in list(root.iter("table")):
            inner = etree.Element("table")
            inner.extend(table)
            tail = table.tail
            table.clear()
            table.tag, table.tail = "div", tail
            table.attrib.update(
                {"class": "table", "role": "group", "aria-label": "Table", "tabindex": "0"}
            )
            table.append(inner)


def to_html(source: str, functions: Mapping[str, object], relink: Relink, on_fault: OnFault) -> str:
    md = Markdown(
        extensions=[
            "tables",
            "fenced_code",
            "footnotes",
            "md_in_html",
            "sane_lists",
            "smarty",
            "toc",
        ],
        output_format="html",
    )
    md.inlinePatterns.register(_Embeds(md, functions, on_fault), "embeds", 185)
    md.treeprocessors.register(_Tidy(md, relink), "tidy", -10)
    return md.convert(source)

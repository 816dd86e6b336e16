"""Noticing that an author's template has cost a page its content.

The page is rendered with a mark on each side of its `content` block. A browser must come to both.
"""

from collections.abc import Iterator
from html.parser import HTMLParser
from typing import Any

import jinja2
from jinja2.runtime import Context

_START, _END = "<sitegen-content>", "</sitegen-content>"
# A reader sees nothing of what is inside one of these, beyond those that the parser knows.
_HIDING = ("template", "noscript", "select", "svg", "video", "audio", "canvas", "object", "dialog")


def render_marked(template: jinja2.Template, variables: dict[str, Any]) -> tuple[str, bool]:
    """The page with its marks, and whether its templates have a `content` block at all."""
    context = template.new_context(variables)
    blocks = context.blocks.setdefault("content", [])

    def marked(context: Context) -> Iterator[str]:
        yield _START
        yield from blocks[1](context)
        yield _END

    blocks.insert(0, marked)
    try:
        return "".join(template.root_render_func(context)), len(blocks) > 1
    except Exception:
        template.environment.handle_exception()


def without_marks(page: str) -> str:
    return page.replace(_START, "").replace(_END, "")


def why_blank(page: str, has_content_block: bool, has_prose: bool) -> str | None:
    """What is wrong with a marked page, if anything."""
    if has_content_block and _START not in page:
        return "leaves out the page's content block"
    reader = _Reader()
    reader.feed(page)
    if not has_content_block:
        return None if reader.is_a_document else "makes only part of a page"
    # The author's own words may hide what follows them, which is no fault of a template.
    if _START not in reader.tags or not (has_prose or _END in reader.tags):
        return "hides the page's content inside a tag or a comment that is not closed"
    return None


class _Reader(HTMLParser):
    """Collects the tags that a browser would show."""

    def __init__(self) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self._hidden_by: list[str] = []

    @property
    def is_a_document(self) -> bool:
        return not self.tags.isdisjoint(["<html>", "<body>", "<main>", "<h1>"])

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _HIDING:
            self._hidden_by.append(tag)
        elif not self._hidden_by:
            self.tags.add(f"<{tag}>")

    def handle_endtag(self, tag: str) -> None:
        if tag in self._hidden_by:
            self._hidden_by.remove(tag)
        elif not self._hidden_by:
            self.tags.add(f"</{tag}>")

"""Lists, tables and HTML blocks as GitHub reads them, where no kept extension does.

Python-Markdown wants four spaces to nest a list, a blank line before a list or a table, and an
attribute on any HTML that holds Markdown.
"""

import re
import xml.etree.ElementTree as etree
from itertools import takewhile

from markdown import Extension, Markdown
from markdown.blockprocessors import BlockProcessor
from markdown.preprocessors import Preprocessor

_RULE = r" {0,3}([-*_])(?: *\1){2,} *$"
_BULLET_OR_NUMBER = r"(?P<number>\d{1,9})?(?P<kind>(?(number)[.)]|[-*+]))"
_MARKER = re.compile(rf"(?!{_RULE}) {{0,3}}{_BULLET_OR_NUMBER}(?: {{1,4}}(?! )| |$)")
_OTHER_BLOCK = re.compile(rf"{_RULE}| {{0,3}}(#+( |$)|>)")
# A blank line between an item's paragraphs, or before the next item, spaces the whole list out.
_SPACED = re.compile(r"\n\n(?![ \n]|[-*+] |\d+[.)] )|\n$")
_TABLE_RULE = re.compile(r" {0,3}(?=.*\|)\|? *:?-+:? *(\| *:?-+:? *)*\|? *$")
_WRAPPER = re.compile(
    r"(?im)^( {0,3}<(?:details\b|(?:div|center)\b(?=[^>]*>[ \t]*\n[ \t]*\n)))(?![^>]*markdown)"
)


class GitHubBlocks(Extension):
    def extendMarkdown(self, md: Markdown) -> None:
        for name in "olist", "ulist", "indent":
            md.parser.blockprocessors.deregister(name)
        md.parser.blockprocessors.register(_List(md.parser), "list", 95)
        md.parser.blockprocessors.register(_TableUnderText(md.parser), "table_under_text", 12)
        md.preprocessors.register(_MarkdownInHtml(md), "markdown_in_html", 22)


class _MarkdownInHtml(Preprocessor):
    """Marks each <details> as holding Markdown, and each <div> that a blank line follows."""

    def run(self, lines: list[str]) -> list[str]:
        return _WRAPPER.sub(r'\1 markdown="1"', "\n".join(lines)).split("\n")


class _TableUnderText(BlockProcessor):
    """Parts a table from the paragraph that it comes straight after."""

    def test(self, parent: etree.Element, block: str) -> bool:
        return any(map(_TABLE_RULE.match, block.split("\n")[2:]))

    def run(self, parent: etree.Element, blocks: list[str]) -> None:
        lines = blocks[0].split("\n")
        header = next(at for at in range(1, len(lines)) if _TABLE_RULE.match(lines[at + 1]))
        blocks[:1] = "\n".join(lines[:header]), "\n".join(lines[header:])


class _List(BlockProcessor):
    """Finds where each item of a list is. Its text is then read as any other."""

    def test(self, parent: etree.Element, block: str) -> bool:
        return _start(block.split("\n")) is not None and not block.startswith(("$$", "[^"))

    def run(self, parent: etree.Element, blocks: list[str]) -> None:
        own = [blocks[0], *takewhile(_may_go_on, blocks[1:])]
        lines = "\n\n".join(own).split("\n")
        start = _start(lines) or 0
        first, items, rest = _items(lines[start:])
        blocks[: len(own)] = filter(None, "\n".join(rest).split("\n\n"))
        if before := "\n".join(lines[:start]).strip("\n"):
            self.parser.parseChunk(parent, before)
        listing = etree.SubElement(parent, "ol" if first["number"] else "ul")
        if int(first["number"] or 1) != 1:
            listing.set("start", str(int(first["number"])))
        self.parser.state.set("looselist" if any(map(_SPACED.search, items)) else "list")
        for item in items:
            text = self.parser.md.preprocessors["fenced_code_block"].run(item.split("\n"))
            self.parser.parseChunk(etree.SubElement(listing, "li"), "\n".join(text).strip("\n"))
        self.parser.state.reset()


def _may_go_on(block: str) -> bool:
    return block.lstrip("\n")[:1] in " " or bool(_MARKER.match(block.lstrip("\n")))


def _start(lines: list[str]) -> int | None:
    """The line that starts a list. Within a paragraph, only a bullet or a 1 with words does."""
    for at, line in enumerate(lines):
        if marker := _MARKER.match(line):
            is_in_paragraph = at and lines[at - 1] and not _OTHER_BLOCK.match(lines[at - 1])
            if not is_in_paragraph or (marker["number"] in (None, "1") and line[marker.end() :]):
                return at
    return None


def _items(lines: list[str]) -> tuple[re.Match[str], list[str], list[str]]:
    """A list's first marker, each item's text with its indent taken off, and the lines after it."""
    markers: list[re.Match[str]] = []
    items: list[list[str]] = []
    used = 0
    for line in lines:
        marker = _MARKER.match(line)
        if markers and not line[: markers[-1].end()].strip():
            items[-1].append(line[markers[-1].end() :])
        elif marker and (not markers or marker["kind"] == markers[0]["kind"]):
            markers.append(marker)
            items.append([line[marker.end() :]])
        elif marker or not items[-1][-1] or _OTHER_BLOCK.match(line):
            break
        else:
            items[-1].append(line.lstrip())  # a paragraph may run on with no indent
        used += 1
    *texts, last = ("\n".join(item) for item in items)
    return markers[0], [*texts, last.rstrip("\n")], lines[used:]

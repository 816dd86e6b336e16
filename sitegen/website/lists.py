"""Lists as GitHub reads them. Python-Markdown wants four spaces to nest, and a blank line first."""

import re
import xml.etree.ElementTree as etree
from itertools import takewhile

from markdown import Extension, Markdown
from markdown.blockprocessors import BlockProcessor
from markdown_it import MarkdownIt
from markdown_it.token import Token

_MARKER = re.compile(r"^ {0,3}(?:[-*+]|\d{1,9}[.)])(?: {1,4}(?! )| |$)", re.MULTILINE)


class Lists(Extension):
    def extendMarkdown(self, md: Markdown) -> None:
        for name in "olist", "ulist", "indent":
            md.parser.blockprocessors.deregister(name)
        md.parser.blockprocessors.register(_List(md.parser), "list", 95)


class _List(BlockProcessor):
    """A CommonMark parser says where each item is. Its text is then read as any other."""

    _commonmark = MarkdownIt().disable("inline")

    def test(self, parent: etree.Element, block: str) -> bool:
        return bool(_MARKER.search(block)) and not block.startswith(("$$", "[^"))

    def run(self, parent: etree.Element, blocks: list[str]) -> bool:
        own = [
            blocks[0],
            *takewhile(
                lambda b: b.lstrip("\n")[:1] in " " or _MARKER.match(b.lstrip("\n")), blocks[1:]
            ),
        ]
        text = "\n\n".join(own)
        lines, tokens = text.split("\n"), self._commonmark.parse(text)
        first = next((t for t in tokens if t.level == 0 and t.type.endswith("list_open")), None)
        if not (first and first.map):
            return False
        start, end = first.map
        del blocks[: len(own)]
        blocks[:0] = filter(None, "\n".join(lines[end:]).split("\n\n"))
        if before := "\n".join(lines[:start]).strip("\n"):
            self.parser.parseChunk(parent, before)
        inside = [t for t in tokens if t.map and start <= t.map[0] < end]
        is_tight = all(t.hidden for t in inside if t.level == 2 and t.type == "paragraph_open")
        listing = etree.SubElement(parent, first.tag, {k: str(v) for k, v in first.attrs.items()})
        self.parser.state.set("list" if is_tight else "looselist")
        for item in (t for t in inside if t.level == 1):
            self.parser.parseChunk(etree.SubElement(listing, "li"), self._text_of(item, lines))
        self.parser.state.reset()
        return True

    def _text_of(self, item: Token, lines: list[str]) -> str:
        first, *rest = lines[slice(*item.map or ())]
        indent = marker.end() if (marker := _MARKER.match(first)) else 0
        own = [first[indent:], *(re.sub(rf"^ {{1,{indent}}}", "", line) for line in rest)]
        return "\n".join(self.parser.md.preprocessors["fenced_code_block"].run(own)).strip("\n")

"""A built page as its reader meets it: tables of cells, charts and their data."""

import json
import re
from dataclasses import dataclass, field
from html import unescape
from html.parser import HTMLParser


@dataclass
class Cell:
    text: str = ""
    notes: list = field(default_factory=list)
    is_marked: bool = False
    look: str = ""


class Page(HTMLParser):
    """`tables` gives each table by its label, as {row's name: {column's name: cell}}."""

    def __init__(self, html):
        super().__init__()
        self.tables, self.charts, self._open = {}, {}, []
        self.rows = {}  # each table's rows in a list, since two can have the same name
        self._rows = self._cell = self._label = self._title = None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self._open.append((tag, attributes.get("class") or attributes.get("type") or ""))
        if attributes.get("role") == "group":
            self._label, self._rows = attributes["aria-label"], []
        elif tag == "tr":
            self._rows.append([])
        elif tag in ("td", "th"):
            self._cell = Cell(look=attributes.get("class") or "")
            self._rows[-1].append(self._cell)
        elif self._cell and tag == "small":
            self._cell.notes.append("")
        elif self._cell and tag == "mark":
            self._cell.is_marked = True

    def handle_endtag(self, tag):
        while self._open and self._open.pop()[0] != tag:
            pass
        if tag in ("td", "th"):
            self._cell.text, self._cell = " ".join(self._cell.text.split()), None
        elif tag == "table":
            columns, *rows = self._rows
            named = [
                {name.text: cell for name, cell in zip(columns, row, strict=True)} for row in rows
            ]
            self.rows.setdefault(self._label, named)
            self.tables.setdefault(
                self._label, {row[0].text: cells for row, cells in zip(rows, named, strict=True)}
            )

    def handle_data(self, text):
        tags = [tag for tag, _ in self._open]
        if self._open[-1:] == [("script", "application/json")]:
            self.charts[self._title] = json.loads(text)
        elif tags[-2:] == ["figcaption", "b"]:
            self._title = text
        elif self._cell and "small" in tags:
            self._cell.notes[-1] += text
        elif self._cell and self._open[-1] != ("span", "place"):
            self._cell.text += text


def column(table, name):
    return {row: cells[name].text for row, cells in table.items()}


def _text(html):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", html)).split())


def matches(html):
    """Each match's line, with {model: forecast}. A lone model is not named, and so is ""."""
    found = []
    for item in re.findall(r'<p class="sides">(.*?)</li>', html, re.DOTALL):
        calls = re.findall(r'<p class="call.*?">(?:<span>(.*?)</span>)?(.*?)</p>', item, re.DOTALL)
        found.append((_text(item.partition("</p>")[0]), {_text(m): _text(c) for m, c in calls}))
    return found


def sentences(html, kind):
    """The paragraphs of one class, such as finding, detail, reading or lead."""
    return [*map(_text, re.findall(rf'<(?:p|h1) class="{kind}">(.*?)</(?:p|h1)>', html, re.DOTALL))]

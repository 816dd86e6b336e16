"""Rewriting MathML in MathML Core, which is all that Chromium draws. CSS does what Core leaves out.

See https://www.w3.org/TR/mathml-core/.
"""

import re
import unicodedata
import xml.etree.ElementTree as etree
from contextlib import suppress
from itertools import chain, groupby, repeat

_LINE = "0.06em solid"
_STROKE = "linear-gradient(to {}, #0000 calc(50% - 1px), currentColor 50%, #0000 calc(50% + 1px))"
_STRIKES = {
    "updiagonalstrike": "bottom right",
    "downdiagonalstrike": "top right",
    "horizontalstrike": "bottom",
}
_FONTS = {
    "bold": "font-weight:bold",
    "italic": "font-style:italic",
    "sans-serif": "font-family:sans-serif",
    "monospace": "font-family:monospace",
}
# In eighteenths of an em, from veryverythin up.
_SPACES = ("veryverythin", "verythin", "thin", "medium", "thick", "verythick", "veryverythick")
_BARS = {"mover": "border-top", "munder": "border-bottom"}
_IGNORED = ("href", "rowspacing", "columnspacing", "rowlines", "columnlines", "notation")


def rewrite_in_core(math: etree.Element) -> None:
    for element in list(math.iter()):
        if element.get("mathvariant", "normal") != "normal":
            _set_font(element)
        match element.tag:
            case "menclose":
                _enclose(element)
            case "mtable":
                _rule_table(element)
            case "mspace":
                _size_space(element)
            case "mpadded":
                _size_box(element)
            case "mover" | "munder":
                _set_accent(element)
            case "mrow" if any(child.get("linebreak") for child in element):
                _break_lines(element)
        for name in _IGNORED:
            element.attrib.pop(name, None)


def _style(element: etree.Element, declaration: str) -> None:
    element.set("style", ";".join(filter(None, (element.get("style"), declaration))))


def _set_font(element: etree.Element) -> None:
    """A symbol becomes Unicode's own bold, script or other letter. Words stay words, in a font."""
    variant, text = element.attrib.pop("mathvariant"), element.text or ""
    if element.tag != "mtext":
        element.text = "".join(_letter_in(variant, letter) for letter in text)
    for font, declaration in _FONTS.items():
        if font in variant and (element.text or "") == text:
            _style(element, declaration)


def _letter_in(variant: str, letter: str) -> str:
    font = variant.upper().replace("BOLD-", "BOLD ").replace("SERIF-", "SERIF ")
    name = re.sub(r"LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    # A few, such as the double-struck R, were in Unicode before the rest of their alphabets.
    for prefix in f"MATHEMATICAL {font}", font.replace("FRAKTUR", "BLACK-LETTER"):
        with suppress(KeyError):
            return unicodedata.lookup(f"{prefix} {name}")
    return letter


def _enclose(element: etree.Element) -> None:
    element.tag, notations = "mrow", element.get("notation", "").split()
    if "box" in notations:
        _style(element, f"border:{_LINE};padding:0.25em")
    if strokes := [_STROKE.format(_STRIKES[name]) for name in notations if name in _STRIKES]:
        _style(element, f"background:{','.join(strokes)}")


def _rule_table(table: etree.Element) -> None:
    def between(attribute: str) -> chain[str]:
        """The value before each row or column. The last one that is stated repeats."""
        stated = table.get(attribute, "").split() or [""]
        return chain([""], stated, repeat(stated[-1]))

    for row, line_above in zip(table, between("rowlines"), strict=False):
        for cell, line in zip(row, between("columnlines"), strict=False):
            for edge, kind in ("top", line_above), ("left", line):
                if kind in ("solid", "dashed"):
                    _style(cell, f"border-{edge}:0.06em {kind}")
            if side := cell.attrib.pop("columnalign", None):
                _style(cell, f"text-align:{side};text-align:-webkit-{side}")
            if table.get("columnspacing", "").startswith("0em") and side in ("left", "right"):
                _style(cell, f"padding-{side}:0")  # the two sides of an aligned equation meet


def _size_space(space: etree.Element) -> None:
    width = space.get("width", "")
    if named := re.fullmatch(rf"(negative)?({'|'.join(_SPACES)})mathspace", width):
        width = f"{'-' * bool(named[1])}{(_SPACES.index(named[2]) + 1) / 18:.3f}em"
        space.set("width", width)
    if width.startswith("-"):
        _style(space, f"margin-left:{space.attrib.pop('width')}")


def _size_box(box: etree.Element) -> None:
    """Core has no sizes that are relative to the content, so such a box keeps its own."""
    for name in "width", "height", "depth", "lspace":
        if box.get(name, "").startswith(("+", "-")):
            del box.attrib[name]
    if colour := box.attrib.pop("border-color", None):
        _style(box, f"border:{_LINE} {colour}")


def _set_accent(element: etree.Element) -> None:
    """Makes a bar a border, since a bar stretches only in a font for mathematics."""
    if len(element) == 2 and element[1].attrib.pop("accent", ""):
        element.remove(element[1])
        _style(element, f"{_BARS[element.tag]}:{_LINE};padding-block:0.1em")
        element.tag = "mrow"


def _break_lines(row: etree.Element) -> None:
    table = etree.Element("mtable")
    for is_break, line in groupby(row, lambda child: "linebreak" in child.attrib):
        if not is_break:
            etree.SubElement(etree.SubElement(table, "mtr"), "mtd").extend(line)
    row[:] = [table]

"""Formulas between dollar signs, as MathML, which browsers draw with no script or font of ours."""

import html
import re
import xml.etree.ElementTree as etree

lazy from latex2mathml.converter import convert_to_element

from sitegen.basics.problems import UserError
from sitegen.website.mathml_core import rewrite_in_core

# A sum of money goes on as "$5 or", "$5 a", "$250 (US$)" or "${{ figure(" does.
_MONEY = r"\d[\d.,]*(?:[kmb]?[ /,-]+[a-zA-Z]{2}| a |[kmb]? \((?:[A-Z]\$|[a-zA-Z]{2}))|\{\{ *\w+\("
# An inline formula hugs its signs, and no digit follows it, so "$5-$10" is none.
FORMULA = (
    r"(?<![\\$])\$\$(?P<block>[^$\x02]+)\$\$"
    rf"|(?<![\\$\w])\$(?![\s$]|{_MONEY})"
    r"(?P<inline>(?:\\\$|[^$\x02])*?[^\s\\$\x02(])\$(?![\w$])"
)


def to_mathml(found: re.Match[str]) -> str:
    display = "block" if found["block"] else "inline"
    latex = re.sub(r"(\\(?:begin|end))\{aligned\}", r"\1{align*}", found[display])
    try:
        math = convert_to_element(latex, display=display)
    except Exception as error:  # it has an unrelated class for each fault
        raise UserError(_not_latex(type(error).__name__)) from None
    math.attrib.pop("xmlns")
    for element in math.iter():
        element.text = element.text and html.unescape(element.text)
        if element.tag == "mi" and re.match(r"\\[a-zA-Z]|&$", element.text or ""):
            raise UserError(_not_latex(f"unknown command {element.text}"))
    rewrite_in_core(math)
    return etree.tostring(math, encoding="unicode", method="html")


def _not_latex(cause: str) -> str:
    return rf"it is no formula that can be read ({cause}). For a dollar sign itself, write \$"

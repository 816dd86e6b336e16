"""Tables and figures, as the templates receive them. Text is escaped here, on its way in."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from html import escape
from typing import Any

import numpy as np
from markupsafe import Markup
from numpy.typing import ArrayLike

from sitegen.scoring.metrics import Metric

FILTER_FROM = 16  # rows

text = lru_cache(maxsize=65536)(escape)


def link(href: str, label: str) -> str:
    return f'<a href="{text(href)}">{text(label)}</a>'


def small(html: str) -> str:
    return f"<small>{html}</small>" if html else ""


def column(label: str, explanation: str = "", words: bool = False) -> str:
    """A column's header, from HTML. Columns of `words` are aligned left."""
    title = f' title="{text(explanation)}"' if explanation else ""
    kind = ' class="words"' if words else ""
    return f'<th scope="col"{kind}{title}>{label}</th>'


def metric_column(metric: Metric) -> str:
    return column(metric.label, f"{metric.explanation} {metric.direction.capitalize()}.")


def head(html: str, sort: float | None = None) -> str:
    """The cell that names a row. `sort` orders it where its text would not."""
    return (
        f'<th scope="row">{html}</th>'
        if sort is None
        else f'<th scope="row" data-sort="{sort}">{html}</th>'
    )


def cell(html: str, kind: str = "", sort: float | None = None) -> str:
    kind = f' class="{kind}"' if kind else ""
    return f"<td{kind}>{html}</td>" if sort is None else f'<td{kind} data-sort="{sort}">{html}</td>'


def words(html: str, sort: float | None = None) -> str:
    return cell(html, "words", sort)


def count(n: int) -> str:
    return f"<td>{n:,}</td>"


def row(cells: Iterable[str], kind: str = "") -> str:
    return f'<tr class="{kind}">{"".join(cells)}</tr>' if kind else f"<tr>{''.join(cells)}</tr>"


def percent(p: float) -> str:
    """Whole percentages, but never 0% or 100% for less than certainty."""
    if 0.01 <= p <= 0.99 or p in (0, 1):
        return f"{p:.0%}"
    return "&lt;0.1%" if p < 0.001 else "&gt;99.9%" if p > 0.999 else f"{p:.1%}"


def table(
    label: str,
    columns: Sequence[str],
    rows: Sequence[str],
    foot: str = "",
    kind: str = "",
    filtered: bool = False,
) -> Markup:
    """Empty if there are no rows. The box scrolls, so it can take the keyboard's focus."""
    if not rows:
        return Markup()
    box = filter_box(label, len(rows)) if filtered else ""
    return Markup(
        f'<div class="listing">{box}<div class="table {kind}" role="group" '
        f'aria-label="{escape(label)}" tabindex="0" style="--columns:{len(columns)}"><table>'
        f"<thead><tr>{''.join(columns)}</tr></thead>\n<tbody>{chr(10).join(rows)}</tbody>"
        f"{foot and f'<tfoot>{foot}</tfoot>'}</table></div></div>\n"
    )


def filter_box(label: str, entries: int) -> Markup:
    if entries < FILTER_FROM:
        return Markup()
    return Markup(
        '<input class="filter" type="search" placeholder="Filter" aria-label="Filter: {}">'
    ).format(label)


@dataclass(frozen=True)
class Key:
    """An entry in a chart's legend. Its `look` is a palette slot, or naive or band."""

    name: str
    look: int | str
    id: int | None = None


@dataclass(frozen=True)
class Figure:
    kind: str
    title: str
    subtitle: str
    alternative: str  # what the chart shows, for those who cannot see it
    data: dict[str, list[dict[str, Any]]]
    params: dict[str, Any]
    table: Markup
    legend: list[Key] = field(default_factory=list)
    across: str = ""  # the title of the horizontal axis
    height: int = 260

    @property
    def payload(self) -> dict[str, Any]:
        return {"kind": self.kind, "data": self.data, "params": self.params}


def lists(**fields: ArrayLike) -> dict[str, Any]:
    """Numbers for a chart: short, and None where they cannot be drawn."""
    rounded = {name: np.asarray(values).round(6).tolist() for name, values in fields.items()}
    return {
        name: [v if math.isfinite(v) else None for v in values] for name, values in rounded.items()
    }

"""The charts. A page gives each only its `datasets` and the values of its `params`.

A data set holds one record a series, with a list for each field that varies along it.
"""

from typing import Any

import altair as alt
from altair.utils.schemapi import debug_mode

from sitegen.figures.palette import GREY, SHAPES

_SLOTS = list(range(GREY + 1))
_NAIVE: dict[str, Any] = {"color": "var(--naive)", "strokeDash": [5, 4], "strokeWidth": 1.5}
_FONT = "system-ui, -apple-system, Segoe UI, Roboto, Helvetica, Arial, sans-serif"


def _data(name: str, *lists: str) -> alt.Chart:
    chart = alt.Chart(alt.NamedData(name))
    return chart.transform_flatten(list(lists)) if lists else chart


def _colour() -> alt.Color:
    colours = [f"var(--c{slot})" for slot in _SLOTS]
    return alt.Color("slot:N", scale=alt.Scale(domain=_SLOTS, range=colours), legend=None)


def _shape() -> alt.Shape:
    return alt.Shape(
        "slot:N", scale=alt.Scale(domain=_SLOTS, range=[*SHAPES, "circle"]), legend=None
    )


def _expr(text: str) -> alt.ExprRef:
    return alt.ExprRef(expr=text)


def _opacity(usual: str = "1") -> alt.ExprRef:
    """Highlighting one model, through the `focus` parameter, fades the others."""
    return _expr(f"focus < 0 ? {usual} : datum.id == focus ? 1 : 0.12")


def _unless_faded(value: object, faded: str = "null") -> alt.ExprRef:
    """For a tooltip and the room to point at it, neither of which a faded model has."""
    return _expr(f"focus < 0 || datum.id == focus ? ({value}) : {faded}")


def _number_axis(format: str, count: str, **more: Any) -> alt.Axis:
    return alt.Axis(labelExpr=f"format(datum.value, {format})", tickCount=_expr(count), **more)


def _domain(param: str) -> alt.Scale:
    return alt.Scale(domain=_expr(param), nice=False, zero=False)


def _finish(layers: list[alt.Chart], **params: object) -> alt.LayerChart:
    chart = alt.LayerChart(layer=layers).add_params(
        *(alt.param(name=name, value=value) for name, value in {"focus": -1, **params}.items())
    )
    axis = {
        "title": None,
        "domain": False,
        "labelColor": "var(--muted)",
        "labelFontSize": 12,
        "labelPadding": 6,
        "labelLimit": 0,  # or each label is measured twice as often
        "labelOverlap": "greedy",
        "labelSeparation": 8,
        "gridColor": "var(--grid)",
        "tickColor": "var(--rule)",
    }
    config = {
        "font": _FONT,
        "view": {"stroke": None},
        "axis": axis,
        "axisY": {"ticks": False},
        "aria": False,
    }
    return chart.properties(
        config=config,
        background="transparent",
        padding={"left": 1, "right": 8, "top": 6, "bottom": 4},
        autosize=alt.AutoSizeParams(type="fit", contains="padding"),
    )


def lines() -> alt.LayerChart:
    """Models across periods, with the naive model dashed and changes of version marked."""
    x = alt.X(
        "x:Q",
        scale=_domain("[-0.3, length(labels) - 0.7]"),
        axis=alt.Axis(
            labelExpr="labels[datum.value] || ''",
            tickMinStep=1,
            tickCount=_expr("ticks * width"),
            grid=False,
            labelFlush=24,
        ),
    )
    y = alt.Y("y:Q", scale=alt.Scale(zero=False), axis=_number_axis("axisFormat", "5"))

    def series(name: str) -> alt.Chart:
        numbered = _data(name).transform_calculate(x="sequence(length(datum.y))")
        return numbered.transform_flatten(["x", "y", "n"]).encode(x=x, y=y)

    models = series("models").encode(color=_colour(), detail="id:N")
    grey = f"datum.slot == {GREY} && datum.id != focus"
    said = "'title': datum.name, 'When': labels[datum.x], 'Value': format(datum.y, valueFormat)"
    count = "'From': format(datum.n, ',') + ' ' + lower(counts)"
    tip = f"counts ? {{{said}, {count}}} : {{{said}}}"
    versions = _data("versions").encode(x=x, color=_colour())
    return _finish(
        [
            models.mark_line(
                strokeWidth=_expr(f"{grey} ? 1 : 2"),
                opacity=_opacity(f"{grey} ? 0.45 : 1"),
                strokeJoin="round",
            ),
            series("naive").mark_line(**_NAIVE),
            versions.mark_rule(
                strokeDash=[1, 3], opacity=_opacity(), tooltip=_unless_faded("datum.tip")
            ),
            versions.mark_text(
                y=0, dx=3, align="left", baseline="top", fontSize=11, limit=70, opacity=_opacity()
            ).encode(text="text:N"),
            models.mark_point(
                filled=True,
                size=_expr(f"{grey} ? 8 : clamp(width * 2.2 / length(labels), 10, 52)"),
                opacity=_opacity(f"{grey} ? 0.45 : 1"),
                stroke="transparent",
                strokeWidth=_unless_faded(10, "0"),
                tooltip=_unless_faded(tip),
            ).encode(shape=_shape()),
        ],
        labels=[],
        ticks=0.01,
        axisFormat="",
        valueFormat="",
        counts="",
    )


def dots() -> alt.LayerChart:
    """A value and its interval for each model in each named row, against a reference."""
    x = alt.X(
        "value:Q",
        scale=_domain("span"),
        axis=_number_axis("axisFormat", "width / 70", orient="top", ticks=False),
    )
    y = alt.Y(
        "y:Q",
        scale=_domain("[length(labels) - 0.5, -0.5]"),
        axis=alt.Axis(
            values=_expr("sequence(length(labels))"),
            labelExpr="lines[datum.value]",
            labelOffset=_expr("6 - 6 * length(lines[datum.value] || [0])"),
            labelLineHeight=12,
            labelOverlap=False,
            labelFontSize=11.5,
            labelColor="var(--ink)",
            grid=False,
        ),
    )
    models = (
        _data("models", "row", "value", "low", "high", "text")
        .transform_calculate(
            y="datum.row + datum.shift",
            runsOffLeft="datum.low < span[0]",
            runsOffRight="datum.high > span[1]",
            low="max(datum.low, span[0])",
            high="min(datum.high, span[1])",
        )
        .encode(x=x, y=y, color=_colour())
    )
    tip = _unless_faded("{'Model': datum.name, 'For': labels[datum.row], 'Value': datum.text}")

    def arrows(side: str, end: str) -> Any:
        return (
            models.transform_filter(f"datum.runsOff{side.capitalize()}")
            .mark_point(shape=f"triangle-{side}", filled=True, size=50, opacity=_opacity("0.5"))
            .encode(x=alt.X(f"{end}:Q"))
        )

    blank = alt.Chart(alt.InlineData([{}]))
    stripes = blank.transform_calculate(y="sequence(0.5, length(labels) - 1)")
    reference = blank.transform_calculate(value="reference")
    return _finish(
        [
            stripes.transform_flatten(["y"]).mark_rule(color="var(--grid)").encode(y=y),
            reference.transform_filter("isValid(datum.value)").mark_rule(**_NAIVE).encode(x=x),
            models.mark_rule(strokeWidth=2, opacity=_opacity("0.5")).encode(
                x=alt.X("low:Q"), x2="high:Q"
            ),
            arrows("left", "low"),
            arrows("right", "high"),
            models.mark_point(
                filled=True,
                size=60,
                opacity=_opacity(),
                stroke="transparent",
                strokeWidth=_unless_faded(8, "0"),
                tooltip=tip,
            ).encode(shape=_shape()),
        ],
        labels=[],
        span=[0, 1],
        axisFormat="",
        lines=[],
        reference=0,
    )


def plot() -> alt.LayerChart:
    """Any of a band, bars, a dashed reference, curves and points, on two number lines."""
    x = alt.X("x:Q", scale=_domain("xSpan"), axis=_number_axis("xFormat", "width / 75", grid=False))
    y = alt.Y("y:Q", scale=_domain("ySpan"), axis=_number_axis("yFormat", "5"))
    tip = _unless_faded("datum.tip")
    points = _data("points", "x", "y", "low", "high", "tip").encode(x=x, y=y, color=_colour())
    curves = _data("curves", "x", "y", "tip").encode(x=x, y=y, color=_colour(), detail="id:N")
    return _finish(
        [
            _data("band", "x", "y", "y2")
            .mark_area(color="var(--band)")
            .encode(x=x, y=y, y2="y2:Q"),
            _data("bars", "x", "x2", "y", "tip")
            .mark_rect(opacity=0.4, stroke="var(--paper)", tooltip=tip)
            .encode(x=x, x2="x2:Q", y=y, y2=alt.datum(0), color=_colour()),
            _data("reference", "x", "y").mark_line(**_NAIVE).encode(x=x, y=y),
            curves.mark_line(strokeWidth=2, strokeJoin="round", clip=True, opacity=_opacity()),
            curves.mark_point(filled=True, size=160, opacity=0, clip=True, tooltip=tip),
            points.mark_rule(opacity=0.45, strokeWidth=2).encode(y="low:Q", y2="high:Q"),
            points.mark_point(filled=True, size=42, opacity=_opacity("0.85"), tooltip=tip).encode(
                shape=_shape()
            ),
        ],
        xSpan=[0, 1],
        ySpan=[0, 1],
        xFormat=",~f",
        yFormat=",~f",
    )


def all_specs(validate: bool = False) -> dict[str, dict[str, Any]]:
    """The tests validate these against the schema, so that no build has to."""
    with debug_mode(validate):
        specs = {kind.__name__: kind().to_dict(validate=validate) for kind in (lines, dots, plot)}
    for spec in specs.values():
        names = (layer.get("data", {}).get("name") for layer in spec["layer"])
        spec["datasets"] = {name: [] for name in names if name} | spec.get("datasets", {})
    return specs

"""The two scripts that draw charts: the Vega bundle, and the chart definitions."""

import json
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from sitegen.cache import cached

_NOTICE = (
    "/*! Vega, Vega-Lite and Vega-Embed. Copyright University of Washington Interactive Data Lab."
    " BSD 3-Clause licence. */\n"
)


class ChartScripts(NamedTuple):
    vega: bytes
    specs: bytes


@cache
def chart_scripts() -> ChartScripts:
    sources = [Path(__file__).with_name(name).read_bytes() for name in ("specs.py", "palette.py")]
    return ChartScripts(
        cached("vega", version("vl-convert-python"), _vega),
        cached("charts", (version("altair"), sources), _specs),
    )


def _vega() -> bytes:
    import vl_convert

    return (_NOTICE + vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")).encode()


def _specs() -> bytes:
    from sitegen.charts.specs import all_specs

    specs = json.dumps(all_specs(), separators=(",", ":"), sort_keys=True)
    return f"window.sitegenCharts={specs};\n".encode()

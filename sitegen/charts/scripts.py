"""The two scripts that draw charts: the Vega bundle, and the chart definitions."""

import json
import sys
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple
lazy import subprocess

from sitegen.figures import palette
from sitegen.system.cache import cached
lazy from sitegen.charts.specs import all_specs

_NOTICE = (
    "/*! Vega, Vega-Lite and Vega-Embed. Copyright University of Washington Interactive Data Lab."
    " BSD 3-Clause licence. */\n"
)
_BUNDLE = """
import sys, vl_convert
sys.stdout.buffer.write(vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;").encode())
"""


class ChartScripts(NamedTuple):
    vega: bytes
    specs: bytes


@cache
def chart_scripts() -> ChartScripts:
    sources = Path(__file__).with_name("specs.py").read_bytes(), Path(palette.__file__).read_bytes()
    return ChartScripts(
        cached("vega", version("vl-convert-python"), _vega),
        cached("charts", (version("altair"), sources), _specs),
    )


def _vega() -> bytes:
    """Bundled in another process, since the bundler's threads would keep this one from forking."""
    return _NOTICE.encode() + subprocess.check_output([sys.executable, "-P", "-c", _BUNDLE])


def _specs() -> bytes:
    specs = json.dumps(all_specs(), separators=(",", ":"), sort_keys=True)
    return f"window.sitegenCharts={specs};\n".encode()

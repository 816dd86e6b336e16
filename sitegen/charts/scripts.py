"""The two scripts that draw charts: the Vega bundle, and the chart definitions."""

import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

_NOTICE = (
    "/*! Vega, Vega-Lite and Vega-Embed. Copyright University of Washington Interactive Data Lab."
    " BSD 3-Clause licence. */\n"
)


class ChartScripts(NamedTuple):
    vega: bytes
    specs: bytes


@cache
def chart_scripts() -> ChartScripts:
    sources = b"".join(Path(__file__).with_name(n).read_bytes() for n in ("specs.py", "palette.py"))
    return ChartScripts(
        _cached(f"vega-{version('vl-convert-python')}.js", _vega),
        _cached(f"charts-{version('altair')}-{_checksum(sources).decode()[:16]}.js", _specs),
    )


def _vega() -> str:
    import vl_convert

    return _NOTICE + vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")


def _specs() -> str:
    from sitegen.charts.specs import all_specs

    specs = json.dumps(all_specs(), separators=(",", ":"), sort_keys=True)
    return f"window.sitegenCharts={specs};\n"


def _cached(name: str, make: Callable[[], str]) -> bytes:
    """The two take over a second to make, so checksummed copies are kept in the user's cache."""
    cached = user_cache_path("sitegen") / name
    with suppress(OSError):
        checksum, _, script = cached.read_bytes().partition(b"\n")
        if checksum == _checksum(script):
            return script
    script = make().encode()
    with suppress(OSError):
        cached.parent.mkdir(parents=True, exist_ok=True)
        cached.write_bytes(_checksum(script) + b"\n" + script)
    return script


def _checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode()

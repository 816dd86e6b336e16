"""The two scripts that draw charts: the Vega bundle, and the chart definitions."""

import hashlib
import json
from contextlib import suppress
from typing import NamedTuple

_NOTICE = (
    "/*! Vega, Vega-Lite and Vega-Embed. Copyright University of Washington Interactive Data Lab."
    " BSD 3-Clause licence. */\n"
)


class ChartScripts(NamedTuple):
    vega: bytes
    specs: bytes


def chart_scripts() -> ChartScripts:
    from sitegen.charts.specs import all_specs

    specs = json.dumps(all_specs(), separators=(",", ":"), sort_keys=True)
    return ChartScripts(vega_bundle(), f"window.sitegenCharts={specs};\n".encode())


def vega_bundle() -> bytes:
    """Bundling takes over a second, so a checksummed copy is kept in the user's cache folder."""
    import vl_convert
    from platformdirs import user_cache_path

    version = vl_convert.__version__  # type: ignore[attr-defined]
    cached = user_cache_path("sitegen") / f"vega-{version}.js"
    with suppress(OSError):
        checksum, _, bundle = cached.read_bytes().partition(b"\n")
        if checksum == _checksum(bundle):
            return bundle
    bundle = (_NOTICE + vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")).encode()
    with suppress(OSError):
        cached.parent.mkdir(parents=True, exist_ok=True)
        cached.write_bytes(_checksum(bundle) + b"\n" + bundle)
    return bundle


def _checksum(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode()

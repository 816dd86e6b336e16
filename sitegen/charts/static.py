"""A chart as inline SVG, for reports that must need no script."""

import re
import subprocess
import sys
from collections.abc import Mapping
from functools import cache
from typing import Any

import vl_convert

from sitegen.charts.specs import all_specs
from sitegen.problems import UserError

_specs = cache(all_specs)


def check_renderer() -> None:
    """It reserves far more address space than it uses, and kills its process if it cannot."""
    if sys.platform == "win32":
        return
    import resource

    if (limit := resource.getrlimit(resource.RLIMIT_AS)[0]) == resource.RLIM_INFINITY:
        return
    trial = [sys.executable, "-P", "-c", "import vl_convert; vl_convert.vega_to_svg({})"]
    if subprocess.run(trial, capture_output=True, check=False).returncode:
        raise UserError(
            "The report's charts cannot be drawn while virtual memory is limited to "
            f"{limit / 2**30:.1f} GB, as by `ulimit -v`. Their renderer reserves far more than "
            "that, though it uses little. Run `sitegen archive` where there is no such limit; "
            "nothing was written."
        )


def to_svg(
    kind: str, data: Mapping[str, Any], params: Mapping[str, Any], width: int, height: int
) -> str:
    """The counterpart of `draw` in site.js."""
    spec = _specs()[kind]
    filled = spec | {
        # Text is measured here, not in the browser, so the font must have known widths.
        "config": spec["config"] | {"font": "Helvetica, Arial, Liberation Sans, sans-serif"},
        "width": width,
        "height": height,
        "datasets": spec["datasets"] | dict(data),
        "params": [p | {"value": params.get(p["name"], p["value"])} for p in spec["params"]],
    }
    svg = vl_convert.vegalite_to_svg(filled, allowed_base_urls=[])
    # Inline SVG needs no namespace, and without one the report holds no address at all.
    return re.sub(r' xmlns(:xlink)?="[^"]*"', "", svg, count=2)

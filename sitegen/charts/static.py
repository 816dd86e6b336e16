"""A chart as inline SVG, for reports that must need no script."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

import vl_convert

from sitegen.charts.specs import all_specs

_specs = cache(all_specs)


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

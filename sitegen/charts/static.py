"""A chart as inline SVG, for reports that must need no script."""

import re
import subprocess
import sys
from collections.abc import Mapping
from functools import cache
from typing import Any
lazy import resource

import vl_convert

from sitegen.basics.problems import UserError
from sitegen.charts.specs import all_specs

_specs = cache(all_specs)


def check_renderer() -> None:
    """Checks that the renderer can reserve its memory, since it kills its process if not."""
    if sys.platform == "win32":
        return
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


@cache
def _compiled(kind: str) -> dict[str, Any]:
    """A kind of chart in Vega's own language. Compiling is slow, and needs no data."""
    spec = _specs()[kind]
    # Text is measured here, not in the browser, so the font must have known widths.
    config = spec["config"] | {"font": "Helvetica, Arial, Liberation Sans, sans-serif"}
    return vl_convert.vegalite_to_vega(spec | {"config": config, "width": 1, "height": 1})


def to_svg(
    kind: str, data: Mapping[str, Any], params: Mapping[str, Any], width: int, height: int
) -> str:
    """The counterpart of `draw` in figures.js."""
    spec = _compiled(kind)

    def given(parts: str, field: str, values: Mapping[str, Any]) -> list[dict[str, Any]]:
        return [p | {field: values[p["name"]]} if p["name"] in values else p for p in spec[parts]]

    filled = {"data": given("data", "values", data), "signals": given("signals", "value", params)}
    svg = vl_convert.vega_to_svg(
        spec | filled | {"width": width, "height": height}, allowed_base_urls=[]
    )
    # Inline SVG needs no namespace, and without one the report holds no address at all.
    return re.sub(r' xmlns(:xlink)?="[^"]*"', "", svg, count=2)


def with_own_ids(page: str) -> str:
    """The renderer numbers its clips on from the last page that it drew. These start again."""
    numbers: dict[str, int] = {}
    return re.sub(
        r'(<clipPath id="clip|clip-path="url\(#clip)(\d+)',
        lambda found: f"{found[1]}{numbers.setdefault(found[2], len(numbers))}",
        page,
    )

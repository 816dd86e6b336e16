"""What a chart is: its kind, its tidy data, and the table of the same numbers."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sitegen.basics.arrays import Array
from sitegen.figures.data import Table


class Key(NamedTuple):
    """An entry in a chart's legend. Its `look` is a palette slot, or naive or band."""

    name: str
    look: int | str
    id: int | None = None


@dataclass(frozen=True)
class Chart:
    kind: Literal["lines", "dots", "plot"]
    title: str
    subtitle: str
    alternative: str  # what the chart shows, for those who cannot see it
    data: dict[str, list[dict[str, Any]]]
    params: dict[str, Any]
    table: Table  # the same numbers
    legend: Sequence[Key] = field(default_factory=list)
    _: KW_ONLY
    measure: str  # the title of the axis that the values are on
    across: str = ""  # the title of the horizontal axis, unless the values are on that
    height: int = 260
    lasting_title: str = ""  # for its anchor, if its title can change from build to build

    def retitled(self, change: Callable[[str], str]) -> Chart:
        lasting = self.lasting_title and change(self.lasting_title)
        return replace(self, title=change(self.title), lasting_title=lasting)

    @property
    def payload(self) -> dict[str, Any]:
        return {"kind": self.kind, "data": self.data, "params": self.params}


def chart_numbers(**fields: ArrayLike) -> dict[str, Any]:
    """Lists of numbers for a chart: short, and None where they cannot be drawn."""
    return {name: _drawable(np.asarray(values)) for name, values in fields.items()}


def _drawable(values: Array) -> Any:
    rounded, is_finite = values.round(6), np.isfinite(values)
    return (rounded if is_finite.all() else np.where(is_finite, rounded, np.array(None))).tolist()

"""A model on the targets that are not about the winner, for its page."""

from collections.abc import Iterator
from typing import NamedTuple

from sitegen.figures import head_to_head, listings
from sitegen.figures.chart import Chart
from sitegen.figures.data import Cell, Standing, Table
from sitegen.figures.margins import number_charts
from sitegen.figures.reliability import Calibrated, calibration
from sitegen.figures.view import View
from sitegen.targets.chance import Chance
from sitegen.targets.number import Number


class OnTarget(NamedTuple):
    name: Cell  # which leads to the target's standings
    finding: str
    figures: Table
    calibration: Calibrated | None
    charts: list[Chart]
    verdicts: Table


def on_other_targets(view: View, model: str) -> Iterator[OnTarget]:
    for target in view.standings.other_targets:
        if model in (own := view.on(target)).standings.models:
            placed = listings.Placed(own.scope, own.summary, own.standings.rankings)
            yield OnTarget(
                name=Cell(target.title, link=Standing(target.key)),
                finding=own.findings.of_model(model),
                figures=listings.of_model(own, model, [placed]),
                calibration=calibration(own, model, target) if isinstance(target, Chance) else None,
                charts=number_charts(own, model, target) if isinstance(target, Number) else [],
                verdicts=head_to_head.verdicts(own, model, own.standings.ranking.loss),
            )

"""Finding things among the targets: by name, or by what a table has."""

from collections.abc import Container, Iterable

lazy import numpy as np

from sitegen.targets import TARGETS
from sitegen.targets.measures import Loss, Metric, Rows
from sitegen.targets.target import Target
lazy from sitegen.basics.arrays import Array

METRICS = {metric.key: metric for target in TARGETS for metric in target.metrics}
LOSSES = [loss for target in TARGETS for loss in target.losses]
# Any metric but a bias, which errors on either side can cancel out of.
RANK_BY = {loss.headline.key: loss for loss in LOSSES} | {
    loss.score.key: loss for loss in reversed(LOSSES)
}
WINNER_COLUMNS = [name for one in TARGETS if one.is_about_the_winner for name in one.columns]
TARGET_OF: dict[Metric | Loss, Target] = {metric: one for one in TARGETS for metric in one.metrics}
TARGET_OF |= {loss: one for one in TARGETS for loss in one.losses}
DERIVED = tuple(target.derived_mark for target in TARGETS if target.derived_mark)


def targets_in(table: Container[str]) -> list[Target]:
    """The targets that a table of rows, forecasts or Scores has the columns for."""
    return [target for target in TARGETS if all(name in table for name in target.columns)]


def figure_columns(table: Container[str]) -> list[str]:
    """The columns of a table that say what was forecast."""
    return [name for target in targets_in(table) for name in target.columns]


def priced_marks(table: Container[str]) -> list[str]:
    """The columns of a table that say whether a figure came from a price."""
    return [target.priced_mark for target in targets_in(table) if target.priced_mark]


def says_who_wins(forecasts: Rows) -> Array:
    """Whether each forecast has a pick, a chance of winning or a margin."""
    about_winner = (target for target in TARGETS if target.is_about_the_winner)
    return np.asarray(np.any([target.is_stated(forecasts) for target in about_winner], axis=0))


def has_own_figure(forecasts: Rows, targets: Iterable[Target]) -> Array:
    """Whether each forecast's author stated any of these targets, and not only as a price."""
    return np.asarray(np.any([target.is_own(forecasts) for target in targets], axis=0))

"""How forecasts are measured: a Metric is shown to readers, and a Loss ranks models."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Protocol

lazy import numpy as np

from sitegen.basics.wording import shown
lazy from sitegen.basics.arrays import Array

NEAREST_TO_CERTAIN = 1e-6


class Rows(Protocol):
    """Any table that gives a column for a name: a DataFrame, a Sample or a dict of arrays."""

    def __getitem__(self, column: str, /) -> Any: ...


type Score = Callable[[Rows], Array]
type FromMean = Callable[[Array, Array], Array]
type Forms = Callable[[Rows, Array], tuple[Array, Array]]


@dataclass(frozen=True, eq=False, kw_only=True)
class Metric:
    """A figure for a group of forecasts, which is made from the mean of their scores."""

    key: str  # in the exports, settings and prose
    label: str
    explanation: str
    formula: str
    spec: str  # a format that Python and d3 read alike
    better: Literal["higher", "lower", "nearer zero"] = "lower"
    column: str  # of Scores, which holds each forecast's `score`
    score: Score  # NaN where the forecast does not say
    from_mean: FromMean = lambda mean, n: mean
    # Shown beside the naive model's figure, or as the share of that figure that it removes.
    against_naive: Literal["beside", "skill"] | None = None
    has_interval: bool = False  # for a skill, or a mean of scores from 0 to 1
    on_leaderboard: int = 0  # its place there, if it has one
    is_charted: bool = False

    @cached_property
    def is_skill(self) -> bool:
        return self.against_naive == "skill"

    @cached_property
    def widest(self) -> float:
        """The width beyond which an interval tells a reader nothing."""
        return 1 if self.is_skill else math.inf

    @cached_property
    def naive(self) -> str | None:
        """The export's column for the naive model's figure."""
        return f"naive_{self.key}" if self.against_naive == "beside" else None

    @property
    def direction(self) -> str:
        return f"{self.better} is better"

    @property
    def in_sentence(self) -> str:
        return in_sentence(self.label)

    def show(self, value: float) -> str:
        return shown(value, self.spec)

    def badness(self, value: float) -> float:
        """A number by which the best value sorts first."""
        return {"higher": -value, "lower": value, "nearer zero": abs(value)}[self.better]


@dataclass(frozen=True, eq=False, kw_only=True)
class Loss:
    """A cost of each forecast, by which models are ranked and compared."""

    key: str  # in comparisons.csv
    subject: str  # what it judges
    error: str  # what its score is called
    unit: str  # what one match's loss is called
    spec: str  # for a difference in its mean
    headline: Metric  # which is shown for it
    score: Metric  # whose column holds it, and whose key `rank_by` takes
    # Two forms of each forecast, given the rows and their contests. The product of two models'
    # differences in them is their gap: about the most that either can expect to gain on the other.
    # If a forecast has several parts, each form has a row for each, and their gaps are added.
    forms: Forms
    root: float = 1  # the power that turns a ratio of mean losses into a ratio of scores
    # For a loss on a chance, whose slope in y is twice the second form: the column of y.
    outcome: str | None = None
    only_where: str | None = None  # a column that says which forecasts can be compared

    @property
    def saved(self) -> str:
        """What a total of its differences counts."""
        return self.unit.removeprefix("share of ")

    def of(self, scores: Array) -> Array:
        """The losses, from its metric's column of Scores. An infinite one is made very large."""
        if self.score.better == "higher":
            return 1 - scores
        return np.minimum(scores, -math.log(NEAREST_TO_CERTAIN)) if self.outcome else scores


def skill_on(score: Metric, key: str, label: str, what: str, on_leaderboard: int) -> Metric:
    """The share of the naive model's `score`, which is called `what`, that a model removes."""
    return replace(
        score,
        key=key,
        label=label,
        explanation=f"How much of the naive model's {what} the model removes: 0 is no better, 1 is "
        "perfect.",
        formula=f"1 − {what} / naive {what}",
        spec="+.3f",
        better="higher",
        against_naive="skill",
        has_interval=True,
        on_leaderboard=on_leaderboard,
        is_charted=True,
    )


def in_sentence(label: str) -> str:
    """A label as it stands within a sentence, where only a name keeps its capital."""
    return label if label.startswith(("Brier", "RMSE", "RPS")) else label[:1].lower() + label[1:]

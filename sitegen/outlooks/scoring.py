"""How good outlooks were. Each entrant in each season weighs 1, however often it was forecast."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from sitegen.basics.arrays import ratio
from sitegen.basics.problems import Problems
from sitegen.basics.wording import choose, counted
from sitegen.outlooks.joining import join_outlooks
from sitegen.reading.sheets import Sheet
from sitegen.scoring.intervals import FEWEST_FOR_INTERVAL, fieller
from sitegen.scoring.narrowing import spellings
from sitegen.settings.config import Naming, ReadingSettings
from sitegen.targets.chance import brier

FIGURES = [
    *("n_entrants", "brier", "naive_brier", "brier_skill", "brier_first"),
    *("n_seasons", "brier_skill_low", "brier_skill_high"),
]
_SCOPES = {
    "all": [],
    "level": ["level"],
    "competition": ["competition"],
    "season": ["competition", "season"],
}
_SERIES = ["entrant", "model"]


class Comparison(NamedTuple):
    """A model against a rival, on the entrants and dates that they share."""

    entrants: int
    seasons: int
    gap: float  # how much worse its Brier score is: 0.02 is 2%
    low: float  # NaN with too few seasons
    high: float


@dataclass(frozen=True)
class Outlooks:
    """`entrants` and `forecasts` are as in Joined, but each forecast has its entrant's columns."""

    entrants: pd.DataFrame
    forecasts: pd.DataFrame
    naming: Naming

    @classmethod
    def read(
        cls, sheets: Sequence[Sheet], settings: ReadingSettings, problems: Problems
    ) -> Self | None:
        """The outlooks in those sheets, or None if they hold no forecast."""
        if not sheets or (joined := join_outlooks(sheets, settings, problems)).forecasts.empty:
            return None
        entrants = joined.entrants
        entrants["naive"] = entrants.groupby("contest")["happened"].transform("mean")
        names = entrants["competition"].cat.categories
        levels = {name: settings.competition(name).level or "" for name in names}
        entrants["level"] = entrants["competition"].map(levels).astype("category")
        forecasts = joined.forecasts.join(entrants, on="entrant")
        return cls(entrants, forecasts.assign(weight=_weights(forecasts)), settings)

    def narrowed(self, **where: Any) -> Outlooks:
        """Those of a `question`, `model`, `level`, `competition` or `season`."""
        entrants, forecasts = self.entrants, self.forecasts
        for option, wanted in where.items():
            choose(option, ("question", "model", *_SCOPES.keys() - {"all"}), "option for outlooks")
            if wanted is not None:
                names = spellings(self.forecasts[option], wanted, self.naming, "outlook")
                forecasts = forecasts[forecasts[option].isin(names)]
                entrants = entrants[entrants["contest"].isin(forecasts["contest"])]
        return Outlooks(entrants, forecasts, self.naming)

    def split(self, *by: str) -> Iterator[tuple[tuple[Any, ...], Outlooks]]:
        """Each group of contests, with its labels."""
        entrants = self.entrants.groupby([*by])
        for labels, forecasts in self.forecasts.groupby([*by]):
            yield labels, Outlooks(entrants.get_group(labels), forecasts, self.naming)

    @cached_property
    def scored(self) -> pd.DataFrame:
        """The forecasts that count, each with its Brier score."""
        scored = self.forecasts[self.forecasts["weight"] > 0]
        return scored.assign(
            brier=brier(scored["chance"].to_numpy(), scored["happened"].to_numpy())
        )

    @cached_property
    def _by_entrant(self) -> pd.DataFrame:
        """A row for each model's scores on each entrant."""
        scores = self.scored.groupby(_SERIES)["brier"].agg(brier="mean", brier_first="first")
        table = scores.reset_index().join(self.entrants, on="entrant")
        return table.assign(naive_brier=(table["naive"] - table["happened"]) ** 2)

    def figures(self, by: Sequence[str] = ()) -> pd.DataFrame:
        """FIGURES for each question and model, within each group of the columns `by`."""
        keys, scores = [*by, "question", "model"], ["brier", "naive_brier", "brier_first"]
        groups = self._by_entrant.groupby(keys)
        found = groups[scores].mean().assign(n_entrants=groups.size())
        found["brier_skill"] = 1 - found["brier"] / found["naive_brier"].replace(0, np.nan)
        seasons = self._by_entrant.groupby([*keys, "contest"])[["brier", "naive_brier"]].sum()
        bounds = _ratio_over_seasons(seasons["brier"], seasons["naive_brier"], keys)
        return found.assign(
            n_seasons=bounds["seasons"],
            brier_skill_low=1 - bounds["high"],
            brier_skill_high=1 - bounds["low"],
        ).reset_index()

    def export(self) -> pd.DataFrame:
        """The rows of outlooks.csv. A scope that the files do not name has none."""
        parts = []
        for scope, by in _SCOPES.items():
            found = self.figures(by).astype(dict.fromkeys([*by, "question", "model"], str))
            parts.append((found[found[by[-1]] != ""] if by else found).assign(scope=scope))
        scopes = ["scope", "level", "competition", "season"]
        table = pd.concat(parts, ignore_index=True).fillna(dict.fromkeys(scopes, ""))
        return table[[*scopes, "model", "question", *FIGURES]]

    def compared(self, model: str, rival: str) -> Comparison:
        keys = ["contest", "entrant", "day"]
        own, theirs = (
            self.scored.loc[self.scored["model"] == one, [*keys, "brier"]].drop_duplicates(
                keys, keep="last"
            )
            for one in (model, rival)
        )
        shared = own.merge(theirs, on=keys, suffixes=("", "_of_rival"))
        entrants = shared.groupby(keys[:2])[["brier", "brier_of_rival"]].mean()
        if entrants.empty:
            return Comparison(0, 0, np.nan, np.nan, np.nan)
        seasons = entrants.groupby("contest").sum().assign(pair=0).set_index("pair")
        found = _ratio_over_seasons(seasons["brier"], seasons["brier_of_rival"], ["pair"]).iloc[0]
        return Comparison(len(entrants), len(seasons), *(found[["ratio", "low", "high"]] - 1))

    def in_words(self) -> str:
        """What became of the forecasts, for the terminal."""
        is_open, scored = self.forecasts["is_open"], len(self.scored)
        settled = len(self.forecasts) - scored - is_open.sum()
        parts = [
            f"{scored:,} scored",
            *[f"{settled:,} made once their question was settled"] * bool(settled),
            *[f"{is_open.sum():,} open"] * bool(is_open.any()),
        ]
        return f"{counted(len(self.forecasts), 'outlook')} read: {', '.join(parts)}."


def _weights(forecasts: pd.DataFrame) -> pd.Series[float]:
    """Each forecast's share of its entrant. A closing run that is exactly right has none."""
    series = [forecasts[name] for name in _SERIES]
    is_inexact = forecasts["chance"] != forecasts["happened"]
    still_to_come = (
        is_inexact.groupby(series).transform("sum") - is_inexact.groupby(series).cumsum()
    )
    counts = (is_inexact | (still_to_come > 0)) & ~forecasts["is_open"]
    return counts / counts.groupby(series).transform("sum").clip(lower=1)


def _ratio_over_seasons(
    top: pd.Series[float], bottom: pd.Series[float], by: list[str]
) -> pd.DataFrame:
    """The ratio of two losses, from each season's totals, with its 95% interval.

    One title has one winner, so a season's entrants are not independent. Seasons are.
    """
    terms = {"top": top, "bottom": bottom, "tt": top**2, "tb": top * bottom, "bb": bottom**2}
    groups = pd.DataFrame(terms).groupby(by)
    n, (mean_top, mean_bottom, *squares) = groups.size(), groups.mean().to_numpy().T
    low, high = fieller(n.to_numpy(), mean_top, mean_bottom, squares)
    bounds = pd.DataFrame({"low": low, "high": high}, n.index).where(n >= FEWEST_FOR_INTERVAL)
    return bounds.assign(seasons=n, ratio=ratio(mean_top, mean_bottom))

"""The ways to divide matches: the author's `groups`, and those that are built in.

Each is a categorical column of Scores, and so is summarised as any other column is.
"""

import calendar
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array, codes, mean_by, run_numbers, where
from sitegen.basics.names import name_key, natural_key
from sitegen.basics.wording import shown
from sitegen.reading.cells import number
from sitegen.scoring.sample import By, Grouping, Sample
from sitegen.settings.columns import group_column
from sitegen.targets.sides import AWAY, DRAW, favoured, win_probability

OTHER = "other"
MOST_VALUES = 12
_MOST_UNBANDED = 6
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


@dataclass(frozen=True)
class Division:
    name: str  # as `by` takes it
    column: str  # of Scores
    title: str
    phrase: str  # for the matches of one group
    is_ordered: bool = False
    from_forecasts: bool = False

    def matches(self, label: object) -> str:
        return self.phrase.replace("{}", str(label), 1)

    @classmethod
    def of_column(cls, name: str, column: str, is_ordered: bool = False) -> Division:
        title = name.replace("_", " ").replace("{}", "")
        return cls(name, column, title, f"where {title} is {{}}", is_ordered)


TEAM = Division("team", "by:team", "team", "in the matches of {}")
FAVOURITE = Division(
    "favourite", "by:favourite", "strength of the favourite", "with a favourite at {}", True, True
)
SIDE = Division("favourite_side", "by:side", "home or away favourite", "with {}s", True, True)
STAGE = Division("stage", "by:stage", "stage of the season", "in the {} of a season", True)
MONTH = Division("month", "by:month", "month", "in {}", True)
YEAR = Division("year", "by:year", "year", "in {}", True)
COMPETITION = Division("competition", "competition", "competition", "in {}")
LEVEL = Division("level", "level", "level", "at the level {}")
BUILT_IN = (COMPETITION, LEVEL, FAVOURITE, SIDE, STAGE, MONTH, YEAR, TEAM)


def divided(sample: Sample, divisions: Sequence[Division]) -> tuple[Sample, By]:
    """Ready for `summarise` or `split`. By team, each row stands twice: once for each side."""
    if TEAM not in divisions:
        return sample, [division.column for division in divisions]
    teams = sample.teams
    twice = sample.take(np.arange(len(sample)).repeat(2))
    return twice, [teams if division is TEAM else division.column for division in divisions]


def rows_and_groups(sample: Sample, division: Division) -> tuple[Array, Grouping]:
    """Rows of the sample, some perhaps twice, and the group of each."""
    if division is TEAM:
        return np.arange(len(sample)).repeat(2), sample.teams
    return np.arange(len(sample)), sample.grouping(division.column)


def built_in_columns(scores: pd.DataFrame, matches: pd.DataFrame) -> dict[str, pd.Categorical]:
    match = scores["match"].to_numpy()
    dates = scores["date"].dt
    years = dates.year.astype("category")
    return {
        **_favourites(scores),
        STAGE.column: _named(
            _third_of_season(matches)[match], "first third", "middle third", "last third"
        ),
        MONTH.column: _named(dates.month.to_numpy() - 1, *calendar.month_name[1:]),
        YEAR.column: _named(codes(years), *(f"{year:.0f}" for year in years.cat.categories)),
    }


def _named(positions: Array, *labels: str) -> pd.Categorical:
    """NaN is in no group."""
    known = np.nan_to_num(positions, nan=-1).astype(int)
    return pd.Categorical.from_codes(known, pd.Index(labels, dtype=object), ordered=True)


def _favourites(scores: pd.DataFrame) -> dict[str, pd.Categorical]:
    """How strong each match's favourite is, and which side it is.

    That is by the mean of the models' forecasts, so that a match is in the same group for them all.
    """
    match = run_numbers(scores["match"].to_numpy())

    def mean(values: Array) -> Array:
        return np.asarray(mean_by(match, np.where(scores["hindsight"], np.nan, values))[match])

    # Not `p`, which is missing for a draw that is left out, and so would depend on the result.
    lean, margin = mean(win_probability(scores)) - 0.5, mean(scores["predicted_margin"].to_numpy())
    side = favoured(lean, margin, mean(scores["side"].replace(DRAW, 0).to_numpy()))
    no_side = (side == 0) | scores["no_home"] | (scores["neutral"] == 1)
    strength = _named(
        np.minimum(np.floor(np.round(np.abs(lean) * 10, 9)), 4),
        *(f"{low}–{low + 10}%" for low in range(50, 100, 10)),
    )
    if np.isnan(lean).all() and not np.isnan(margin).all():
        band, labels = _bands(np.abs(margin))
        strength = _named(band, *(f"a margin of {label}" for label in labels))
    return {
        FAVOURITE.column: strength,
        SIDE.column: _named(
            np.where(no_side, -1, side == AWAY), "home favourite", "away favourite"
        ),
    }


def _third_of_season(matches: pd.DataFrame) -> Array:
    """The third of its season, from 0 to 2, in which each match was played.

    A competition's latest season may be unfinished, so it is taken to be no shorter than the one
    before. Fixtures do not count, since an archive has none.
    """
    played = matches["outcome"].notna()
    season = matches["season_number"][played]
    sizes = season.groupby(season).size()
    competition = matches["competition"][played].groupby(season).first().astype(object)
    before = sizes.groupby(competition).shift().where(~competition.duplicated(keep="last"))
    length = sizes.clip(lower=before).loc[season].to_numpy()
    third = season.groupby(season).cumcount() * 3 // length
    return np.asarray(third.reindex(matches.index).to_numpy())


def own_divisions(names: Sequence[str], own: pd.DataFrame) -> Mapping[Division, pd.Categorical]:
    """The author's `groups`, from their text on each row of Scores."""
    found = {}
    for name in {group_column(name): name for name in names}.values():
        if (column := group_column(name)) in own:
            values = few_values(own[column])
            found[Division.of_column(name, column, bool(values.ordered))] = values
    return found


def few_values(texts: pd.Series[str]) -> pd.Categorical:
    """Numbers fall into round bands. Of many other values, all but the commonest are OTHER."""
    of_row, found = pd.factorize(texts)
    distinct: list[str] = found.tolist()
    uses = np.bincount(of_row[of_row >= 0], minlength=len(distinct)).tolist()
    numbers = _as_numbers(distinct)
    labels: list[str] = []
    if not np.isnan(numbers).all():
        band, labels = _bands(np.append(numbers, np.nan)[of_row])
        band_of = dict(zip(of_row.tolist(), band.tolist(), strict=True))
    spelling: dict[str, str] = {}
    count: Counter[str] = Counter()
    for at in sorted(where(np.isnan(numbers)), key=lambda at: (-uses[at], distinct[at])):
        count[spelling.setdefault(name_key(distinct[at]), distinct[at])] += uses[at]
    words = sorted(count, key=lambda word: (-count[word], word))
    if len(labels) + len(words) > MOST_VALUES:
        words = [word for word in words if name_key(word) != OTHER][: MOST_VALUES - len(labels) - 1]
    is_ordered = bool(labels)
    labels += [*sorted(words, key=natural_key), *[OTHER] * (len(words) < len(count))]
    position = {name_key(label): at for at, label in enumerate(labels)}
    groups = [
        position.get(name_key(text), len(labels) - 1) if math.isnan(numbers[at]) else band_of[at]
        for at, text in enumerate(distinct)
    ]
    return pd.Categorical.from_codes(
        np.array([*groups, -1], dtype=int)[of_row], pd.Index(labels, dtype=object), is_ordered
    )


def _as_numbers(texts: Sequence[str]) -> Array:
    """NaN for words. A comma groups thousands, unless some cell shows it to be a decimal mark."""
    groups_thousands = all(
        _THOUSANDS.fullmatch(t) for t in texts if re.fullmatch(r"\S*\d,\d\S*", t)
    )
    numbers = np.full(len(texts), np.nan)
    for at, text in enumerate(texts):
        with suppress(ValueError):
            numbers[at] = number(text.replace(",", "") if groups_thousands else text)
    return numbers


def _bands(values: Array) -> tuple[Array, list[str]]:
    """Each value's band, or NaN, and the bands' names. They end near the quartiles."""
    known = values[~np.isnan(values)]
    distinct, spec = np.unique(known), ",.10g" if np.ptp(known) > 999 else ".10g"
    if len(distinct) <= _MOST_UNBANDED:
        edges, labels = distinct[1:], [shown(value, spec) for value in distinct.tolist()]
    else:
        # Where most are 0, as with rain, the quartiles of all would be 0 too.
        varied = known if np.ptp(np.quantile(known, [0.25, 0.75])) else distinct
        quartiles = np.quantile(varied, [0.25, 0.5, 0.75])
        room = np.ptp(quartiles) / 2
        power = 10.0 ** math.floor(math.log10(room))
        step = max(size * power for size in (1, 2, 5) if size * power <= room * (1 + 1e-9))
        edges = np.unique(np.array([float(f"{round(q / step) * step:.10g}") for q in quartiles]))
        edges = edges[(edges > distinct[0]) & (edges <= distinct[-1])]
        ends = [shown(edge, spec) for edge in edges.tolist()]
        between = (f"{low} to under {high}" for low, high in pairwise(ends))
        labels = [f"under {ends[0]}", *between, f"{ends[-1]} or more"]
    return np.where(np.isnan(values), np.nan, edges.searchsorted(values, "right")), labels

"""One question's charts: each entrant's chance, the growth of skill, and calibration."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd

from sitegen.basics.arrays import Array
from sitegen.basics.wording import counted, percent, spoken
from sitegen.figures.chart import Chart, Key, chart_numbers
from sitegen.figures.data import Cell, Row, Table, column
from sitegen.figures.palette import GREY, LEADERS_IN_COLOUR
from sitegen.figures.trends import MOST_DRAWN, Lines, legend
from sitegen.figures.view import Labels
from sitegen.scoring.summary import Estimate
from sitegen.targets.winner import WINNER

_MOST_STEPS = 30
_STAGES = np.linspace(0, 1, 11)
_BANDS = np.array([0, 0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 1])
_FEWEST_IN_A_BAND = 2  # entrants' worth, for a point on the curve
# Calling it best near zero only draws a line there.
_CHANCE = replace(
    WINNER.brier, label="Chance", spec=".1%", better="nearer zero", against_naive=None
)


def _estimates(
    values: pd.Series[float], counts: pd.Series[int] | pd.Series[bool]
) -> list[Estimate]:
    pairs = zip(values.tolist(), counts.tolist(), strict=True)
    return [Estimate(value, n, math.nan, math.nan, math.nan) for value, n in pairs]


def _standing(forecasts: pd.DataFrame, asked: pd.DataFrame) -> pd.DataFrame:
    """For each entrant and day that is `asked` about, the chance that one model then gave."""
    known = forecasts[["entrant", "day", "chance"]].sort_values("day", kind="stable")
    return pd.merge_asof(asked.sort_values("day"), known, on="day", by="entrant")


def _steps(days: Array) -> Array:
    """Evenly spaced days that end on the last of those, so that the axis is true to time."""
    days = np.unique(days)
    span = days[-1] - days[0]
    gap = max(np.median(np.diff(days)), math.ceil(span / _MOST_STEPS)) if span else 1
    steps = days[-1] - np.round(gap) * np.arange(math.ceil(span / np.round(gap)) + 1)
    return np.asarray(steps[::-1].clip(days[0]))


def paths(labels: Labels, forecasts: pd.DataFrame, title: str) -> Chart | None:
    """How one model's chance for each entrant moved, in one contest."""
    if math.isnan(last_day := forecasts["day"].max()):
        return None
    forecasts = forecasts.fillna({"day": last_day + 1})
    entrants = forecasts.groupby("entrant").agg(
        team=("team", "first"), happened=("happened", "first"), last=("chance", "last")
    )
    entrants["usual"] = forecasts.groupby("entrant")["chance"].mean()
    is_open = forecasts["is_open"].iloc[0]
    order = ["happened", "last" if is_open else "usual"]
    drawn = entrants.fillna({"happened": 0}).sort_values(order, ascending=False, kind="stable")
    drawn = drawn[:MOST_DRAWN]
    steps = _steps(forecasts["day"].to_numpy())
    asked = pd.MultiIndex.from_product([drawn.index, steps], names=["entrant", "day"])
    chances = _standing(forecasts, asked.to_frame(index=False)).groupby("entrant")["chance"]
    did_it = drawn["happened"] == 1
    names = (drawn["team"].astype(str) + np.where(did_it, " ✓", "")).tolist()
    coloured = min(len(drawn), LEADERS_IN_COLOUR) if is_open else int(did_it.sum())
    # With more of them than colours, all who did it share one.
    slots = [at * (coloured <= GREY) if at < coloured else GREY for at in range(len(drawn))]
    own = map(chances.get_group, drawn.index)
    remarks = (
        "✓ marks those to whom it happened." * bool(did_it.any()),
        f"These are {len(drawn)} of the {len(entrants):,} entrants." * (len(drawn) < len(entrants)),
    )
    return Lines(
        metric=_CHANCE,
        title=title,
        unit="date",
        steps=[spoken(day) if day <= last_day else "Latest" for day in steps.tolist()],
        by_model={name: _estimates(p, p.notna()) for name, p in zip(names, own, strict=True)},
        about=" ".join(filter(None, ("The chance that stood on each date.", *remarks))),
        counts="",
    ).chart(labels.of_others(dict(zip(names, slots, strict=True))))


def growth(labels: Labels, forecasts: pd.DataFrame, models: list[str], name: str) -> Chart | None:
    """Each model's skill at each tenth of the way from a season's first forecast to its last."""
    forecasts = forecasts[~forecasts["is_open"] & forecasts["day"].notna()]
    spans = forecasts[forecasts["weight"] > 0].groupby("contest")["day"].agg(["min", "max"])
    entrants = forecasts.drop_duplicates("entrant")[["entrant", "contest", "happened", "naive"]]
    entrants = entrants.join(spans[spans["max"] > spans["min"]], on="contest", how="inner")
    asked = entrants.merge(pd.Series(_STAGES, name="stage"), how="cross")
    asked["day"] = asked["min"] + (asked["stage"] * (asked["max"] - asked["min"])).round()
    lines = {}
    for model in models if len(asked) else ():
        said = _standing(forecasts[forecasts["model"] == model], asked).dropna(subset="chance")
        errors = said[["chance", "naive"]].sub(said["happened"], axis="index") ** 2
        stages = errors.groupby(said["stage"])
        sums, n = stages.sum().reindex(_STAGES), stages.size().reindex(_STAGES, fill_value=0)
        lines[model] = _estimates(1 - sums["chance"] / sums["naive"].replace(0, np.nan), n)
    if not lines:
        return None
    chart = Lines(
        metric=WINNER.skill,
        title=f"Brier skill as the season runs: {name}",
        unit="share of the season",
        steps=[f"{stage:.0%}" for stage in _STAGES],
        by_model=lines,
        dashed="Naive forecast",
        about="Each entrant's standing forecast, even if it was settled by then. Higher is better.",
        counts="Entrants",
    ).chart(labels)
    return chart and replace(chart, across="Share of the season that has gone")


def calibration(labels: Labels, scored: pd.DataFrame, models: list[str], name: str) -> Chart | None:
    """How often it happened, for each band of chances. Forecasts are weighted as in the score."""
    band = np.searchsorted(_BANDS[1:-1], scored["chance"].round(9), side="right")
    weighted = scored[["chance", "happened"]].mul(scored["weight"], axis="index")
    sums = weighted.assign(weight=scored["weight"]).groupby([scored["model"], band]).sum()
    curves, rows, drawn = [], [], []
    for model in models:
        own = sums.loc[model].query(f"weight >= {_FEWEST_IN_A_BAND}")
        if len(own) < 2:
            continue
        said, rate = (own[name] / own["weight"] for name in ("chance", "happened"))
        sizes = [counted(round(weight), "entrant") for weight in own["weight"]]
        words = [*zip(map(percent, said), map(percent, rate), sizes, strict=True)]
        tips = [f"{labels.names[model]} said {p}, and {y} happened ({n})" for p, y, n in words]
        points = chart_numbers(x=said, y=rate, low=rate, high=rate) | {"tip": tips}
        curves.append(labels.series(model) | points)
        rows += [Row([labels.model(model, linked=False), *map(Cell, one)]) for one in words]
        drawn.append(model)
    if not curves:
        return None
    columns = [column("Model", words=True), *map(column, ("Said", "Happened", "Weight"))]
    return Chart(
        "plot",
        f"Calibration: {name}",
        "Nearer the diagonal is better. A season's entrants are not independent, so there is no "
        "band for luck, and a point that rests on few entrants can be far off by chance.",
        "How often it happened, against the chance that was given.",
        {"curves": curves, "points": curves, "reference": [chart_numbers(x=[0, 1], y=[0, 1])]},
        {"xFormat": "~%", "yFormat": "~%"},
        Table("Calibration", columns, rows),
        [*legend(labels, drawn), Key("Perfect calibration", "naive")],
        measure="How often it happened",
        across="The chance, as forecast",
    )

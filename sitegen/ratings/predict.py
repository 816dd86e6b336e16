"""`sitegen predict`: one new dated file with whatever the models have not yet said."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import count
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pyarrow as pa

from sitegen.basics.names import name_key
from sitegen.basics.problems import Problems, UserError
from sitegen.matching.calendar import DEFAULT_COMPETITION
from sitegen.matching.dataset import Dataset, load_dataset
from sitegen.matching.squads import with_squads_apart
from sitegen.ratings.models import CLUB, LINEUP, MINUTES, Rated, rate
from sitegen.ratings.schedule import schedule
from sitegen.ratings.sides import name_sides
from sitegen.reading.dates import DAY, clock_seconds, iso
from sitegen.reading.lineups import read_lineups
from sitegen.reading.sources import is_read_plainly
from sitegen.settings.config import Settings
from sitegen.system.safe_writes import only_writer, write_whole
from sitegen.system.spreadsheets import pad, to_csv


@dataclass(frozen=True)
class Predicted:
    matches: pd.DataFrame
    rated: Rated
    new: pd.DataFrame
    label: str | None  # of the file written


def predict(
    project: Path, settings: Settings, problems: Problems, now: datetime | None = None
) -> Predicted:
    with only_writer(project / "data"):
        dataset = load_dataset(project, _before_any_forecast(settings), problems)
        listed = schedule(dataset.matches, problems)
        matches = listed[listed["rated"]]
        by_squad = with_squads_apart(matches, settings)
        sides = name_sides(listed, by_squad, read_lineups(project, settings, problems), problems)
        rated = rate(by_squad, sides, settings.ratings)
        now = _timestamp(dataset, settings, now)
        new = pd.concat(_unsaid(dataset, matches, rated, now)).sort_values(["position", "model"])
        label = None
        if len(new):
            label = _free_label(project, settings, now)
            write_whole(project / label, _as_csv(matches.iloc[new["position"].tolist()], new, now))
    return Predicted(matches, rated, new, label)


def _before_any_forecast(settings: Settings) -> Settings:
    """Settings may name these models, as a benchmark say, before their first run."""
    theirs = {
        name: table
        for name, table in settings.models.items()
        if name_key(name) not in (CLUB, LINEUP, MINUTES) and not table.average_of
    }
    return settings.model_copy(update={"benchmark": None, "models": theirs})


def _timestamp(dataset: Dataset, settings: Settings, now: datetime | None) -> datetime:
    """Written so that it compares with the kick-off times, and after any earlier run's."""
    zone = ZoneInfo(settings.timezone) if settings.timezone else None
    now = (now or datetime.now().astimezone()).replace(microsecond=0)
    now = now.astimezone(zone) if zone else now
    if not (zone or dataset.record) and dataset.matches["offset"].isna().all():
        now = now.replace(tzinfo=None)
    made = dataset.forecasts["made_day"] * DAY + dataset.forecasts["made_time"]
    taken = set(made[(made - clock_seconds(now)).abs() < 60].tolist())
    while clock_seconds(now) in taken or clock_seconds(now) % DAY == 0:
        now += timedelta(seconds=1)
    return now


def _unsaid(
    dataset: Dataset, matches: pd.DataFrame, rated: Rated, now: datetime
) -> Iterator[pd.DataFrame]:
    """Played matches that a model never forecast, and fixtures on which it has changed its mind."""
    played = matches["outcome"].notna().to_numpy()
    shift = (matches["offset"] - (now.utcoffset() or timedelta()).total_seconds()).fillna(0)
    kick_off = matches["date"] * DAY + matches["time"].fillna(DAY) - shift
    # A fixture that has kicked off is forecast without its result, but not in time: a backtest.
    backtest = played | (kick_off <= clock_seconds(now)).to_numpy()
    archived = (
        matches["season_number"].isin(matches.loc[matches["frozen"], "season_number"]).to_numpy()
    )
    standing = dataset.forecasts[dataset.forecasts["stands"]]
    for model, (margin, p) in rated.forecasts.items():
        spellings = [name for name in standing["model"].cat.categories if name_key(name) == model]
        old = standing[standing["model"].isin(spellings)].set_index("match").reindex(matches.index)
        margin, p = margin.round(2), p.round(4)
        before, after = old[["home_prob", "predicted_margin"]], np.column_stack([p, margin])
        same = np.isclose(before, after, rtol=0, atol=1e-6, equal_nan=True).all(axis=1)
        settled = played | same | (backtest & old["backtest"].eq(False).to_numpy())
        wanted = ~np.isnan(p) & ~(archived & played) & ~(old["model"].notna().to_numpy() & settled)
        figures = pd.DataFrame({"position": np.arange(len(p)), "model": model, "p": p})
        yield figures.assign(margin=margin, backtest=backtest, played=played)[wanted]


def _free_label(project: Path, settings: Settings, now: datetime) -> str:
    for pattern in "data/predictions/glicko-{}.csv", "data/predictions/glicko/{}.csv":
        labels = (
            pattern.format(f"{now:%Y-%m-%d}" + (f"-{run}" if run > 1 else "")) for run in count(1)
        )
        label = next(label for label in labels if not (project / label).exists())
        if is_read_plainly(label, settings):
            return label
    raise UserError(
        "sitegen.toml would ignore or remap the models' files in data/predictions/. Take them out "
        "of `ignore`, or add a first [[sources]] table with only files = "
        '"data/predictions/glicko-*.csv".'
    )


def _as_csv(matches: pd.DataFrame, new: pd.DataFrame, now: datetime) -> bytes:
    """The forecasts, with only what identifies each match, so that later corrections hold."""

    def names(column: str, among: pd.Series[bool] | bool = True) -> list[str]:
        return [
            *map(pad, matches[column].astype(object).where(among & matches[column].notna(), ""))
        ]

    def flags(values: pd.Series[bool]) -> list[str]:
        return ["true" if value else "false" for value in values]

    undated = matches["listed_by_round"]
    in_utc = matches["offset"] == 0  # where the date depends on the `timezone` setting
    columns = {
        "date": [
            *map(
                iso, matches["date"], matches["time"].where(in_utc), matches["offset"], strict=True
            )
        ],
        "competition": names("competition", matches["competition"] != DEFAULT_COMPETITION),
        "season": names("season", undated),
        "round": names("round", undated),
        "match_id": names("match_id"),
        "home": names("home"),
        "away": names("away"),
        "doubleheader_game": [str(game) if game > 0 else "" for game in matches["game"]],
        "model": new["model"].tolist(),
        "predicted_at": [now.isoformat()] * len(new),
        "home_prob": new["p"].tolist(),
        "predicted_margin": (new["margin"] + 0.0).tolist(),
        "backtest": flags(new["backtest"]),
        "hindsight": flags(new["model"] == MINUTES),
    }
    filled = {name: cells for name, cells in columns.items() if set(cells) != {""}}
    return to_csv(pa.table({name: pa.array(filled[name], from_pandas=True) for name in filled}))

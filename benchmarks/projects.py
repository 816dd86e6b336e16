"""Simulated projects of the benchmark's sizes, with a file of predictions for each week."""

from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

LEVELS = ("International", "Pro", "Domestic")
COVERAGE = 0.85  # of every model but the first, which forecasts all the matches


class Size(NamedTuple):
    competitions: int
    seasons: int
    rounds: int
    teams: int
    models: int


SIZES = {
    "small": Size(1, 1, 22, 12, 3),
    "usual": Size(25, 4, 22, 12, 3),
    "wide": Size(1, 10, 23, 18, 40),
    "large": Size(50, 20, 22, 12, 3),
    "crowd": Size(25, 4, 1, 12, 200),
}


def fixtures(size: Size, rng: np.random.Generator) -> pd.DataFrame:
    """Each match, with the margin that is truly `expected`."""
    rows = []
    for league, year in product(range(size.competitions), range(2025 - size.seasons, 2025)):
        season = f"League {league + 1}", LEVELS[league % 3], year
        clubs = [f"Club {league + 1}-{team + 1}" for team in range(size.teams)]
        strength = rng.normal(0, 7, size.teams)
        for week in range(size.rounds):
            for at, (home, away) in enumerate(rng.permutation(size.teams).reshape(-1, 2)):
                day = np.datetime64(f"{year}-02-10") + 7 * week + at % 2
                expected = strength[home] - strength[away] + 5
                rows.append((day, *season, week + 1, clubs[home], clubs[away], expected))
    names = "date", "competition", "level", "season", "round", "home", "away", "expected"
    return pd.DataFrame(rows, columns=names)


def write_project(size: Size, folder: Path, seed: int) -> None:
    rng = np.random.default_rng(seed)
    matches = fixtures(size, rng)
    expected = matches.pop("expected")
    margin = (expected + rng.normal(0, 14, len(matches))).round().astype(int)
    least = rng.integers(3, 28, len(matches))
    results = matches.assign(
        home_score=least + margin.clip(0), away_score=least - margin.clip(upper=0)
    )
    models = []
    for model in range(size.models):
        guess = expected + rng.normal(0, 3 + model % 3, len(matches))
        own = matches.drop(columns="level").assign(
            model=f"model-{model + 1}",
            home_prob=(1 / (1 + 10 ** (-guess / 20))).clip(0.001, 0.999).round(4),
            predicted_margin=guess.round(1),
        )
        models.append(own[(rng.random(len(own)) < COVERAGE) | (model == 0)])
    for kind, files in (
        ("results", results.groupby(["season"])),
        ("predictions", pd.concat(models).groupby(["season", "round"])),
    ):
        (folder / "data" / kind).mkdir(parents=True)
        for key, rows in files:
            rows.to_csv(folder / "data" / kind / f"{'-'.join(map(str, key))}.csv", index=False)

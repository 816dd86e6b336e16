"""Time a build of `usual` with ever more simulated bets beside its forecasts.

Usage: python benchmarks/bets.py
"""

import statistics
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from projects import SIZES, write_project
from run import SITEGEN, megabytes, seconds

import sitegen
from sitegen.matching.calendar import as_dates


def simulated_bets(matches: pd.DataFrame, count: int) -> pd.DataFrame:
    rng = np.random.default_rng(count)
    chosen = matches.sample(count, replace=True, random_state=rng)
    on = rng.choice(["home", "away", "over", "under"], count)
    is_total = np.isin(on, ["over", "under"])
    return chosen[["competition", "home", "away"]].assign(
        date=as_dates(chosen["day"].to_numpy()),
        bet=on,
        bet_line=np.where(is_total, 44.5, rng.choice([np.nan, -3.5, 0.25, 7], count)),
        bet_odds=rng.uniform(1.2, 4, count).round(2),
        stake=rng.lognormal(3, 1, count).round(2) + 1,
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch)
        write_project(SIZES["usual"], project, seed=1)
        matches = sitegen.load(project).dataset.matches.dropna(subset="outcome")
        with (project / "sitegen.toml").open("a", encoding="utf-8") as settings:
            settings.write("\n[betting]\n")
        print("| bets | build | memory |\n| ---: | ---: | ---: |")
        for count in 0, 25_000, 100_000, 400_000:
            simulated_bets(matches, count).to_csv(project / "data/bets.csv", index=False)
            command = [*SITEGEN, "build", project]
            time = statistics.median(seconds(command) for _ in range(3))
            print(f"| {count:,} | {time:.1f} s | {megabytes(command, lambda: None):.0f} MB |")


if __name__ == "__main__":
    main()

"""Time a build of `usual` with simulated totals, bets or outlooks beside its forecasts.

Usage: python benchmarks/extras.py [totals] [bets] [outlooks]
"""

import statistics
import sys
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


def add_bets(project: Path, count: int) -> None:
    matches = sitegen.load(project).dataset.matches.dropna(subset="outcome")
    simulated_bets(matches, count).to_csv(project / "data/bets.csv", index=False)
    with (project / "sitegen.toml").open("a", encoding="utf-8") as settings:
        settings.write("\n[betting]\n")


def add_totals(project: Path, count: int) -> None:
    """A total and a chance of going over a line, for the first `count` predictions."""
    rng = np.random.default_rng(count)
    for path in sorted((project / "data").rglob("*.csv")):
        if count > 0 and "predicted_margin" in (table := pd.read_csv(path)):
            total = rng.normal(45, 5, len(table)).round(1)
            over = (1 / (1 + np.exp((44.5 - total) / 8))).round(3)
            table = table.assign(predicted_total=total, over_line=44.5, over_prob=over)
            table.to_csv(path, index=False)
            count -= len(table)


def add_outlooks(project: Path, count: int) -> None:
    """Daily chances for 100 days a season, by 2 models, on 5 questions about 50 entrants."""
    rng, seasons = np.random.default_rng(count), count // 50_000
    season, day, model, question, team = np.indices((seasons, 100, 2, 5, 50)).reshape(5, -1)
    happened = (team + season) % 50 <= question
    lean = -3 + day / 100 * np.where(happened, 4, -1) + rng.normal(0, 0.5, len(day))
    outlooks = {
        "season": 2000 + season,
        "predicted_at": (30 + season).astype("datetime64[Y]") + day.astype("timedelta64[D]"),
        "model": np.array(["sim", "pundit"])[model],
        "question": np.strings.add("top ", (question + 1).astype(str)),
        "team": np.strings.add("Club ", team.astype(str)),
        "chance": (1 / (1 + np.exp(-lean))).round(4),
        "happened": happened.astype(int),
    }
    (project / "data/outlooks").mkdir()
    pd.DataFrame(outlooks).to_csv(project / "data/outlooks/odds.csv", index=False)


EXTRAS = {
    "totals": (add_totals, [35_600]),
    "bets": (add_bets, [25_000, 400_000]),
    "outlooks": (add_outlooks, [100_000, 1_000_000]),
}


def main() -> None:
    print("| `usual` with | build | memory | largest page |\n| --- | ---: | ---: | ---: |")
    for name in sys.argv[1:] or EXTRAS:
        add, counts = EXTRAS[name]
        for count in counts:
            with tempfile.TemporaryDirectory() as scratch:
                write_project(SIZES["usual"], project := Path(scratch), seed=1)
                add(project, count)
                command = [*SITEGEN, "build", project]
                time = statistics.median(seconds(command) for _ in range(3))
                memory = megabytes(command, lambda: None)
                page = max(path.stat().st_size for path in project.rglob("*.html")) / 1e6
                print(f"| {count:,} {name} | {time:.1f} s | {memory:.0f} MB | {page:.2f} MB |")


if __name__ == "__main__":
    main()

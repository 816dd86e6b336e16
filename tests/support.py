"""Small made-up projects, and running the commands on them."""

import csv
import io
import re
import sys
from dataclasses import dataclass
from html import unescape
from pathlib import Path
from string import ascii_uppercase

import numpy as np
import pandas as pd
from scipy.special import ndtr
from typer.testing import CliRunner

from sitegen.basics.problems import Problems
from sitegen.cli import app
from sitegen.matching.dataset import load_dataset
from sitegen.scoring.analysis import Analysis
from sitegen.scoring.contests import Rules
from sitegen.scoring.sample import Sample
from sitegen.scoring.scores import score
from sitegen.scoring.standings import Standings
from sitegen.settings.config import load_settings

REPOSITORY = Path(__file__).parent.parent
SITEGEN = [sys.executable, "-m", "sitegen"]

RESULTS = """\
date,competition,season,round,home,away,home_score,away_score
2025-04-05,Bay Cup,2025,1,Otters,Herons,20,10
2025-04-06,Bay Cup,2025,1,Seals,Terns,7,21
2025-04-12,Bay Cup,2025,2,Herons,Seals,15,15
2025-04-13,Bay Cup,2025,2,Terns,Otters,30,18
2025-04-19,Bay Cup,2025,3,Otters,Seals,25,23
"""
PREDICTIONS = """\
date,home,away,model,home_prob,predicted_margin
2025-04-05,Otters,Herons,elo,0.7,6
2025-04-06,Seals,Terns,elo,0.4,-4
2025-04-12,Herons,Seals,elo,0.6,3
2025-04-13,Terns,Otters,elo,0.2,-8
2025-04-19,Otters,Seals,elo,0.9,12
"""
RIVAL = """\
date,home,away,model,home_prob,predicted_margin
2025-04-05,Otters,Herons,form,0.6,2
2025-04-06,Seals,Terns,form,0.3,-7
2025-04-13,Terns,Otters,form,0.55,1
"""


@dataclass
class Run:
    status: int
    out: str
    err: str


def run(*arguments):
    result = CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)
    return Run(result.exit_code, result.stdout, result.stderr)


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


def tree(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


def copy_fixture(name, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    (REPOSITORY / "tests/fixtures" / name).copy(target)


def words(html):
    """What a reader sees."""
    html = re.sub(r"<(script|style|head)\b.*?</\1>", "", html, flags=re.DOTALL)
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", html)).split())


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.site = folder / "site"
        folder.mkdir(parents=True, exist_ok=True)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def settings(self, text):
        return self.write("sitegen.toml", text)

    def with_league(self):
        return self.write("data/results.csv", RESULTS).write("data/elo.csv", PREDICTIONS)

    def run(self, command, *options):
        return run(command, self.folder, *options)

    def ok(self, command, *options):
        done = self.run(command, *options)
        assert done.status == 0, done.err
        return done

    def refuses(self, *mentions, command="check", options=()):
        done = self.run(command, *options)
        assert done.status == 1, done.out + done.err
        assert [word for word in mentions if word not in done.err] == [], done.err
        return done.err

    def dataset(self):
        return load_dataset(self.folder, load_settings(self.folder), Problems())

    def analysis(self):
        return Analysis(self.dataset(), load_settings(self.folder))

    def counts(self):
        return {status.label: n for status, n in self.dataset().tally.by_status.items() if n}

    def scored(self):
        """One row a scored prediction, with its match."""
        dataset = self.dataset()
        rows = dataset.forecasts.join(dataset.matches.drop(columns="frozen"), on="match")
        return rows[rows["outcome"].notna() & rows["stands"]].reset_index(drop=True)

    def export(self):
        return self.ok("score", "--format", "csv").out

    def metrics(self, model="elo"):
        row = next(
            r for r in read_csv(self.export()) if r["scope"] == "all" and r["model"] == model
        )
        return {name: float(cell) if cell else None for name, cell in list(row.items())[5:]}

    def page(self, path="index.html"):
        return (self.site / path).read_text(encoding="utf-8")


def simulated_league(seed=0, seasons=(2023, 2024), rounds=10, teams=8, noise=None):
    """Results and predictions in one table, a row for each model and match."""
    rng = np.random.default_rng(seed)
    strength, rows = rng.normal(0, 7, teams), []
    for season in seasons:
        for number in range(rounds):
            day = pd.Timestamp(season, 3, 1) + pd.Timedelta(weeks=number)
            for home, away in rng.permutation(teams).reshape(-1, 2):
                expected = strength[home] - strength[away] + 4
                margin = round(expected + rng.normal(0, 12))
                for model, sd in (noise or {"sharp": 1, "blunt": 6}).items():
                    guess = round(expected + rng.normal(0, sd), 1)
                    rows.append(
                        (
                            f"{day:%Y-%m-%d}",
                            "League",
                            season,
                            number + 1,
                            f"Team {home}",
                            f"Team {away}",
                            10 + max(margin, 0),
                            10 - min(margin, 0),
                            model,
                            round(ndtr(guess / 13), 4),
                            guess,
                        )
                    )
    names = (
        "date competition season round home away home_score away_score model home_prob "
        "predicted_margin"
    )
    return pd.DataFrame(rows, columns=names.split())


def standings_of(y, p=None, margin=None, actual=None, season=None, rank_by=None, **marks):
    """Standings straight from arrays shaped matches × models, with NaN for none. They are A, B…"""
    given = np.asarray(p if p is not None else margin, dtype=float)
    match, model = np.nonzero(~np.isnan(given))
    unstated = (
        "level",
        "season",
        "round",
        "match_id",
        "neutral",
        "home_score",
        "away_score",
    )
    matches = pd.DataFrame(
        {
            "outcome": np.asarray(y, dtype=float),
            "actual_margin": np.nan if actual is None else actual,
            "no_home": False,
            "season_number": 0 if season is None else season,
            "day": 730_000.0,
            "round_number": np.arange(len(y)),
            "home": pd.Categorical.from_codes(np.arange(len(y)) % 2, ["Otters", "Seals"]),
            "away": pd.Categorical.from_codes(1 - np.arange(len(y)) % 2, ["Otters", "Seals"]),
            **dict.fromkeys(unstated, np.nan),
            "competition": "Cup",
        }
    )
    flags = {
        name: np.isin(model, marks.get(name, []))
        for name in ("hindsight", "backtest", "prob_derived", "margin_derived", "recorded")
    }
    forecasts = pd.DataFrame(
        {
            "match": match,
            "model": pd.Categorical.from_codes(model, [*ascii_uppercase[: given.shape[1]]]),
            **dict.fromkeys(("version", "made_day", "made_time"), np.nan),
            "home_prob": np.nan if p is None else given[match, model],
            "draw_prob": np.nan,
            "predicted_margin": np.nan
            if margin is None
            else np.asarray(margin, dtype=float)[match, model],
            "pick": 0,
            **flags,
        }
    )
    return Standings.of(Sample(score(matches, forecasts, {"Cup": "half"})), Rules(rank_by))


def odd_names():
    odd = {
        "League": "../Côte & <img src=x onerror=alert(1)>",
        "Team 0": "a</script><img src=x>",
        "Team 1": "=SUM(1;2)",
        "Team 2": "-'@\"",
        "sharp": "{{ 7*7 }} **x**",
        "blunt": "+_elo.v2 [</script><img src=x>]",
    }
    return simulated_league(rounds=6, teams=4).replace(odd)


def league_with_weather(seed, matches=600, noise=(2, 3, 5), in_the_wet=0, coverage=0.9):
    """Models m0, m1… have no weak spot, but for m0's further noise `in_the_wet`."""
    rng = np.random.default_rng(seed)
    strength, order = rng.normal(0, 7, 12), rng.random((matches // 6, 12)).argsort(axis=1)
    home, away = order.reshape(-1, 2).T
    expected = strength[home] - strength[away] + 4
    week = np.arange(len(home)) // 6
    results = pd.DataFrame(
        {
            "date": pd.to_datetime((2025 - week // 25).astype(str))
            + pd.to_timedelta(60 + week % 25 * 7, "D"),
            "home": [f"Team {n}" for n in home],
            "away": [f"Team {n}" for n in away],
            "actual_margin": np.round(expected + rng.normal(0, 13, len(home))),
            "weather": rng.choice(["dry", "wet", "windy"], len(home), p=[0.55, 0.3, 0.15]),
            "temperature": np.round(rng.normal(14, 8, len(home)), 1),
        }
    )
    predictions = []
    for model, sd in enumerate(noise):
        more = in_the_wet * (model == 0) * (results["weather"] == "wet")
        guess = expected + rng.normal(0, np.hypot(sd, more))
        own = results[["date", "home", "away"]].assign(
            model=f"m{model}",
            home_prob=ndtr(guess / 13.5).round(4),
            predicted_margin=guess.round(1),
        )
        predictions.append(own[rng.random(len(own)) < coverage])
    return pd.concat(predictions, ignore_index=True), results

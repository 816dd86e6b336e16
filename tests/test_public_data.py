"""The worked cases and real forecasts in ../shared. These skip where that folder is absent."""

import os
import shlex
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from support import SITEGEN, Project, read_csv

from sitegen.scoring.ranking import Unranked
from sitegen.scoring.sample import Sample
from sitegen.scoring.standings import Standings


def copy_of(folder, project):
    shutil.copytree(folder, project.folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    for path in project.folder, *project.folder.rglob("*"):
        path.chmod(0o755)
    return project


@pytest.mark.parametrize(
    "group", ["core", "draws", "input", "joins", "record", "slips", "goals", "bets", "outlooks"]
)
def test_worked_cases(shared, group):
    command = [sys.executable, shared / "run_cases.py", shared / "cases" / group]
    done = subprocess.run(
        command, env=os.environ | {"SITEGEN": shlex.join(SITEGEN)}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    "case",
    [
        "core/real-nfl",
        "core/real-soccer",
        "core/real-six-nations",
        "input/real-afl",
        "input/real-nfl-market",
        "input/real-football-odds",
    ],
)
def test_init_from_the_data_alone(shared, project, case):
    project.ok("init", "--from", *(shared / "cases" / case / "data").iterdir())
    _, table, aliases = project.ok("check").err.partition("[teams]\n")
    project.settings(
        (project.folder / "sitegen.toml").read_text(encoding="utf-8") + table + aliases
    )
    keys, figures = (
        ["scope", "competition", "season", "model"],
        ["n_pick", "n_prob", "n_margin", "brier", "rmse"],
    )
    expected = pd.read_csv(shared / "cases" / case / "expected.csv", dtype={"season": str}).query(
        "scope == 'season'"
    )
    got = expected[keys].merge(pd.DataFrame(read_csv(project.export())), how="left")
    for name in set(figures) & set(expected):
        assert pd.to_numeric(got[name]).tolist() == pytest.approx(
            expected[name].tolist(), nan_ok=True
        )


def verdicts(shared, project, case):
    Project(shared / "cases" / case).ok("build", "--out", project.site)
    return pd.read_csv(project.site / "data/comparisons.csv")


def test_real_verdicts(shared, project):
    overall = verdicts(shared, project, "core/real-nfl").iloc[0]
    assert overall[["scope", "metric", "model", "rival", "verdict"]].tolist() == [
        "all",
        "brier",
        "elo",
        "qbelo",
        "worse",
    ]
    assert set(verdicts(shared, project, "core/real-six-nations")["verdict"]) == {"undecided"}


def test_every_doctored_copy_is_caught_and_no_real_model(shared):
    analysis = Project(shared / "cases/input/real-afl").analysis()
    assert Standings.of(analysis.sample).ranking.unranked == {}
    for model, own in analysis.scores.groupby("model", observed=True):
        worst = own["brier"].nlargest(-(-len(own) // 10)).index
        doctored = Standings.of(Sample(analysis.scores.drop(worst)))
        assert doctored.ranking.unranked == {model: Unranked.SKIPPED}


def recent_figures(project, model, since):
    project.ok("predict")
    scores = project.analysis().scores
    recent = Sample(scores[(scores["model"] == model) & (scores["date"] >= since)])
    return {name: values[0] for name, values in Standings.of(recent).summary.columns().items()}


def test_rating_targets_in_rugby(shared, project):
    copy_of(shared / "rugby", project)
    club, lineup = (
        recent_figures(project, f"glicko-{name}", "2022-08-01") for name in ("club", "lineup")
    )
    assert club["brier_skill"] >= 0.100 and club["rmse"] <= 15.5
    assert lineup["brier_skill"] >= 0.142 and lineup["rmse"] <= 15.2
    assert "glicko-lineup is almost certainly the best" in project.ok("score").out


def test_rating_target_in_the_nfl(shared, project):
    copy_of(shared / "cases/core/real-nfl", project)
    assert (
        recent_figures(project, "glicko-club", "2002-08-01")["brier"]
        < recent_figures(project, "elo", "2002-08-01")["brier"]
    )

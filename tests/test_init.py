import io
import json
from types import SimpleNamespace

import pandas as pd
import pytest
import yaml
from repositories import git
from support import PREDICTIONS, REPOSITORY, RESULTS, Project, run, tree

from sitegen.publishing import workflow

GAMES = pd.read_csv(io.StringIO(RESULTS)).merge(pd.read_csv(io.StringIO(PREDICTIONS)))


def init_from(project, name, content):
    return project.write(f"data/{name}", content).ok(
        "init", "--from", project.folder / "data" / name
    )


def test_the_starter_builds_and_nothing_is_overwritten(project):
    project.ok("init")
    assert "12 scored, 2 upcoming" in project.ok("build", "--strict").err
    before = tree(project.folder)
    project.refuses("already exists", command="init")
    project.refuses(
        "already exists", command="init", options=["--from", project.folder / "data/results.csv"]
    )
    assert tree(project.folder) == before


def test_no_simulated_rows_join_real_ones(league):
    league.ok("init")
    assert league.counts() == {"scored": 5}


def test_several_files_after_one_from_are_copied_in(league, tmp_path):
    assert run("init", tmp_path / "new", "--from", *(league.folder / "data").iterdir()).status == 0
    assert tree(tmp_path / "new/data") == tree(league.folder / "data")


PUBLISHERS = {
    "nfl.csv": (
        "date,season,team1,team2,elo1_pre,elo_prob1,qbelo_prob1,score1,score2\n"
        "2020-09-10,2020,A,B,1500,0.6,0.7,3,0",
        "qbelo",
        {"brier": 0.09, "n_margin": 1},
    ),
    "mlb.csv": (
        "date,team1,team2,elo_prob1,pitcher1,score1,score2\n2020-09-10,A,B,0.6,X,3,0\n"
        "2020-09-10,A,B,0.6,Y,0,1",
        "elo",
        {"accuracy": 0.5},
    ),
    "spi.csv": (
        "date,league,team1,team2,prob1,prob2,probtie,proj_score1,proj_score2,score1,score2\n"
        "2020-09-10,L,A,B,0.5,0.3,0.2,2,1,3,0",
        "SPI",
        {"brier": 0.16, "bias": -2},
    ),
    "games.csv": (
        "season,week,gameday,away_team,away_score,home_team,home_score,result,spread_line\n"
        "2020,1,2020-09-10,B,0,A,3,3,4.5",
        "market",
        {"bias": 1.5},
    ),
    "nba.csv": (
        "date,team1,team2,elo_prob1,carm-elo_prob1,raptor_prob1,score1,score2\n"
        "2020-09-10,A,B,0.6,,0.8,99,90",
        "raptor",
        {"brier": 0.04},
    ),
    "nhl.csv": (
        "date,status,home_team,away_team,home_team_pregame_rating,home_team_winprob,"
        "home_team_expected_points,away_team_expected_points,home_team_score,away_team_score\n"
        "2020-09-10,post,A,B,1500,0.6,1.3,0.9,3,2\n2020-09-11,live,A,B,1500,0.6,1.3,0.9,0,2",
        "elo",
        {"brier": 0.16, "n_margin": 0},
    ),
    "checking.csv": (
        "season,date,team1,team2,prob1,prob1_outcome,prob2,prob2_outcome\n"
        "2020,2020-09-10,A,B,0.6,0.5,0.4,0.5",
        "FiveThirtyEight",
        {"brier": 0.01},
    ),
    "G1.csv": (
        "Div,Date,HT,AT,FTHG,FTAG,AvgCH,AvgCD,AvgCA\nG1,01/09/04,A,B,1,0,2,4,4",
        "AvgC",
        {"rps": 0.15625},
    ),
    "ARG.csv": (
        "Country,League,Season,Date,Time,Home,Away,HG,AG,Res,PSCH,PSCD,PSCA\n"
        "Argentina,Liga ,2012/2013,03/08/2012,23:00,A,B,1,0,H,2,4,4",
        "PSC",
        {"rps": 0.15625},
    ),
    "E0.csv": (
        "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,B365H,B365D,B365A\nE0,01/09/04,A,B,1,0,2,4,4",
        "B365",
        {"rps": 0.15625},
    ),
}


@pytest.mark.parametrize("name", PUBLISHERS)
def test_recipes(project, name):
    content, model, expected = PUBLISHERS[name]
    init_from(project, name, content)
    figures = project.metrics(model)
    assert {key: figures[key] for key in expected} == pytest.approx(expected)


def test_a_season_that_ran_into_august_stays_whole(project):
    header = "Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,B365H,B365D,B365A\n"
    for name, days in {"1920": ["24/08/2019", "02/08/2020"], "2021": ["19/09/2020"]}.items():
        project.write(f"data/{name}.csv", header + "".join(f"I1,{d},A,B,1,0,2,4,4\n" for d in days))
    project.write("data/fixtures.csv", header.replace("FTHG,FTAG,", "") + "I1,26/09/2020,B,A,2,4,4")
    project.ok("init", "--from", project.folder / "data")
    assert project.scored()["season"].tolist() == ["2019-20", "2019-20", "2020-21"]
    assert project.counts() == {"scored": 3, "upcoming": 1}


def test_nflverse_has_neutral_venues_and_new_york_time(project):
    header = "season,week,gameday,gametime,away_team,home_team,location,spread_line,result"
    init_from(project, "games.csv", f"{header}\n2020,1,2020-09-10,20:20,B,A,Neutral,4.5,")
    match = project.dataset().matches.iloc[0]
    assert match[["home", "neutral", "offset"]].tolist() == ["A", 1, -4 * 3600]


def test_squiggle_and_next_years_file(project):
    def games(year, id_, complete):
        game = {
            "id": id_,
            "year": year,
            "date": f"{year}-04-01 19:20:00",
            "hteam": "A",
            "ateam": "B",
            "hscore": 90,
            "ascore": 0,
            "complete": complete,
        }
        return json.dumps({"games": [game]})

    project.write("data/games_2020.json", games(2020, 1, 100))
    project.write(
        "data/tips.csv",
        "gameid,source,tip,hconfidence,hmargin,margin,updated\n1,Bot,A,60,5,5,2021-01-01\n"
        "2,Bot,A,60,5,5,",
    )
    project.ok("init", "--from", project.folder / "data")
    assert project.write("data/games_2021.json", games(2021, 2, 50)).counts() == {
        "scored": 1,
        "upcoming": 1,
    }


def installed_from(monkeypatch, record):
    monkeypatch.setattr(
        workflow, "distribution", lambda _: SimpleNamespace(read_text=lambda _: json.dumps(record))
    )


def test_the_workflow(league, monkeypatch):
    installed_from(
        monkeypatch, {"url": "https://token@example.org/a/b", "vcs_info": {"commit_id": "abc123"}}
    )
    league.ok("init")
    assert not (league.folder / ".github").exists()
    assert "unmapped columns" in league.ok("init", "--workflow").err
    written = yaml.safe_load((league.folder / workflow.PATH).read_text())
    assert written["permissions"] == {"contents": "read", "pages": "write", "id-token": "write"}
    assert written["concurrency"]["cancel-in-progress"] is False
    assert written["jobs"]["deploy"]["environment"]["name"] == "github-pages"
    assert written["jobs"]["build"]["env"] == {
        "SITEGEN_SOURCE": "git+https://example.org/a/b@abc123",
        "PROJECT": ".",
    }
    league.refuses("already exists", command="init", options=["--workflow"])


@pytest.mark.parametrize(
    ("options", "mention"),
    [
        ([], "--install-from"),
        (["--install-from", "sitegen"], "PyPI"),
        (["--install-from", "git+ssh://git@github.com/a/b"], "SSH"),
        (["--install-from", "git+https://a:b@example.org/c"], "token"),
    ],
)
def test_sources_that_a_workflow_cannot_use(project, monkeypatch, tmp_path, options, mention):
    installed_from(monkeypatch, {"url": (tmp_path / "a.whl").as_uri()})
    project.refuses(mention, command="init", options=["--workflow", *options])
    assert tree(project.folder) == {}


def test_the_workflow_has_no_ssh_address_and_follows_the_default_branch(repository, monkeypatch):
    ssh = {"url": "ssh://git@github.com/a/b.git", "vcs_info": {"commit_id": "abc123"}}
    installed_from(monkeypatch, ssh)
    git(repository.folder, "switch", "-c", "experiment")
    repository.settings("").ok("init", "--workflow")
    text = (repository.folder / workflow.PATH).read_text()
    build = yaml.safe_load(text)["jobs"]["build"]
    assert build["env"]["SITEGEN_SOURCE"] == "git+https://github.com/a/b@abc123"
    assert "experiment" not in text and "github.event.repository.default_branch" in build["if"]
    checkout, python = (step["with"] for step in build["steps"][:2])
    assert (checkout["lfs"], checkout["submodules"]) == (True, "recursive")
    assert python["python-version"] == (REPOSITORY / ".python-version").read_text().strip()


@pytest.mark.parametrize(("run_in", "path"), [("blog", "./tips"), ("blog/tips", ".")])
def test_the_workflow_of_a_project_in_a_submodule(repository, tmp_path, monkeypatch, run_in, path):
    git(tmp_path, "init", "blog")
    add = "-c", "protocol.file.allow=always", "submodule", "add", repository.folder, "tips"
    git(tmp_path / "blog", *add)
    monkeypatch.chdir(tmp_path / run_in)
    project = Project(tmp_path / "blog/tips").settings("")
    project.ok("init", "--workflow", "--install-from", "git+https://example.org/a/b")
    written = yaml.safe_load((tmp_path / run_in / workflow.PATH).read_text())
    assert written["jobs"]["build"]["env"]["PROJECT"] == path


def test_braces_in_a_files_name(project):
    init_from(project, "tips {v2}.csv", GAMES.rename(columns={"home": "Host"}))
    assert project.counts() == {"scored": 5}

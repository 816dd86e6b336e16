import io
import json
import tomllib
from types import SimpleNamespace

import pandas as pd
import pytest
import yaml
from support import PREDICTIONS, RESULTS, run, tree

from sitegen.publishing import workflow

GAMES = pd.read_csv(io.StringIO(RESULTS)).merge(pd.read_csv(io.StringIO(PREDICTIONS)))


def source_of(project):
    return tomllib.loads((project.folder / "sitegen.toml").read_text(encoding="utf-8"))["sources"][
        0
    ]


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


def test_a_proposal_for_an_unknown_file(project):
    table = pd.DataFrame(
        {
            "Match Date": GAMES["date"],
            "Host": GAMES["home"],
            "Visitor": GAMES["away"],
            "Home Pts": GAMES["home_score"],
            "Away Pts": GAMES["away_score"],
            "Elo Home Win %": GAMES["home_prob"] * 100,
            "Elo Margin": GAMES["predicted_margin"],
            "form_prob": [70, 20, 50, 80, 60],
            "fav_prob": [70, 80, 55, 80, 60],
            "Venue": "x",
        }
    )
    assert "2 choices" in init_from(project, "tips.csv", table).err
    assert source_of(project)["models"] == {
        "Elo": {"home_prob": "Elo Home Win %"},
        "form": {"home_prob": "form_prob"},
        "fav": {},
    }
    assert (project.metrics("Elo")["brier"], project.metrics("Elo")["n_margin"]) == (
        pytest.approx(0.182),
        0,
    )
    text = (project.folder / "sitegen.toml").read_text(encoding="utf-8")
    assert '# home_spread = "Elo Margin"' in text
    assert (
        project.settings(text.replace("# predicted_margin", "predicted_margin")).metrics("Elo")[
            "mae"
        ]
        == 9.4
    )


def test_what_cannot_be_known_is_left_as_a_choice(project):
    init_from(project, "odd [1].csv", 'date,home,away,"my ""x""\nmargin"\n01/02/2025,A,B,3')
    text = (project.folder / "sitegen.toml").read_text(encoding="utf-8")
    assert text.count("CHOOSE") == 2 and "date_format" not in source_of(project)
    chosen = text.replace('# date_format = "%d', 'date_format = "%d').replace(
        "# home_spread", "home_spread"
    )
    assert project.settings(chosen).dataset().forecasts["margin"].tolist() == [-3]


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
        (["--install-from", "git+https://a:b@example.org/c"], "token"),
    ],
)
def test_sources_that_a_workflow_cannot_use(project, monkeypatch, tmp_path, options, mention):
    installed_from(monkeypatch, {"url": (tmp_path / "a.whl").as_uri()})
    project.refuses(mention, command="init", options=["--workflow", *options])
    assert tree(project.folder) == {}


BARE = GAMES.drop(columns=["model", "home_prob", "predicted_margin"])


def test_a_column_of_picks_for_each_tipster(project):
    init_from(
        project, "a.csv", BARE.assign(Alice=BARE["home"], Bob=BARE["away"], Winner=BARE["home"])
    )
    assert source_of(project)["models"] == {"Alice": {"pick": "Alice"}, "Bob": {"pick": "Bob"}}


def test_further_models_beside_standard_columns(project):
    said = init_from(project, "a.csv", BARE.assign(home_prob=0.5, elo_prob=GAMES["home_prob"])).err
    assert "taken as the home side's chance" in said
    assert (project.metrics("Model")["brier"], project.metrics("elo")["brier"]) == pytest.approx(
        (0.2, 0.182)
    )


def test_a_picks_chance_and_a_status_are_choices(project):
    table = BARE.assign(
        pick=BARE["home"], win_prob=GAMES["home_prob"], status=["FT"] * 4 + ["Postponed"]
    )
    assert "1 choice" in init_from(project, "a.csv", table).err
    assert project.metrics("Model")["n_prob"] == 0


def test_fractional_goals_are_a_forecast(project):
    init_from(project, "a.csv", "date,home,away,home_goals,away_goals\n2025-04-05,A,B,1.6,1.1")
    assert project.counts() == {"upcoming": 1}


def test_braces_in_a_files_name(project):
    init_from(project, "tips {v2}.csv", GAMES.rename(columns={"home": "Host"}))
    assert project.counts() == {"scored": 5}

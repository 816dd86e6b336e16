"""The rating models, on a simulated league of players."""

from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from support import RESULTS, Project, tree

from sitegen.basics.problems import Problems
from sitegen.ratings.predict import predict
from sitegen.settings.config import load_settings

SCORES = ["home_score", "away_score"]


def simulate(scale=1.0, weeks=60):
    rng = np.random.default_rng(1)
    skill, results, lineups = rng.normal(0, 6, (8, 12)), [], []
    for week in range(weeks):
        day = f"{pd.Timestamp('2023-02-04') + pd.Timedelta(weeks=week):%Y-%m-%d}"
        for teams in rng.permutation(8).reshape(4, 2):
            margin = 5 + rng.normal(0, 8)
            for team, sign in zip(teams, (1, -1), strict=True):
                named = rng.permutation(12)[:5]
                minutes = np.array(
                    [80, 80, 80, *(lambda off: (off, 80 - off))(rng.integers(30, 80))]
                )
                margin += sign * skill[team, named] @ minutes / 80
                lineups += [
                    (day, f"T{team}", f"P{team}-{p}", at < 4, minutes[at])
                    for at, p in enumerate(named)
                ]
            margin = round(margin * scale)
            results.append(
                (
                    day,
                    "League",
                    f"T{teams[0]}",
                    f"T{teams[1]}",
                    1 + max(margin, 0),
                    1 - min(margin, 0),
                )
            )
    return (
        pd.DataFrame(results, columns=["date", "competition", "home", "away", *SCORES]),
        pd.DataFrame(lineups, columns=["date", "team", "player", "starter", "minutes"]),
    )


MATCHES, LINEUPS = simulate()
CUT = "2023-10-07"


def forecasts(project, now=None):
    """The rows that one run adds."""
    done = predict(project.folder, load_settings(project.folder), Problems(), now)
    return pd.read_csv(project.folder / done.label) if done.label else None


def until(project, cut):
    """Results before `cut`; fixtures after it; and sides named up to it."""
    project.write(
        "data/results.csv",
        MATCHES.assign(**{name: MATCHES[name].where(MATCHES["date"] < cut) for name in SCORES}),
    )
    named = LINEUPS[LINEUPS["date"] <= cut]
    return project.write(
        "data/lineups/sides.csv", named.assign(minutes=named["minutes"].where(named["date"] < cut))
    )


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    project = until(Project(tmp_path_factory.mktemp("whole")), "2030")
    return project, forecasts(project)


def test_knowing_more_forecasts_better(whole):
    project, rows = whole
    club, lineup, minutes = (
        project.metrics(f"glicko-{name}")["rmse_skill"] for name in ("club", "lineup", "minutes")
    )
    assert 0 < club < lineup < minutes
    assert rows["backtest"].all() and rows["hindsight"].equals(rows["model"] == "glicko-minutes")
    assert ((rows["home_prob"] - 0.5) * rows["predicted_margin"] >= 0).all()
    project.ok("build", "--strict")


def test_cutting_off_later_results_changes_no_earlier_forecast(project, whole):
    keys = ["date", "home", "model", "home_prob", "predicted_margin"]
    cut, full = forecasts(until(project, CUT)), whole[1]

    def known(rows):
        early = (rows["date"] < CUT) | ((rows["date"] == CUT) & (rows["model"] != "glicko-minutes"))
        return rows.loc[early, keys].to_numpy().tolist()

    assert known(cut) == known(full)
    assert (
        set(cut.loc[cut["date"] > CUT, "model"]) == {"glicko-club"}
        and cut["date"].max() == MATCHES["date"].max()
    )


def test_the_weekly_routine(project):
    first = forecasts(until(project, CUT), datetime(2023, 10, 5, 12, tzinfo=UTC))
    assert first["backtest"].equals(first["date"] < CUT)
    before = tree(project.folder / "data/predictions")
    assert forecasts(project, datetime(2023, 10, 6, 12, tzinfo=UTC)) is None
    second = forecasts(until(project, "2023-10-14"), datetime(2023, 10, 12, 12, tzinfo=UTC))
    assert set(second.loc[second["date"] <= CUT, "model"]) == {"glicko-minutes"}
    assert tree(project.folder / "data/predictions").items() > before.items()
    live = project.scored().query("not backtest")
    assert len(live) == 8 and "late" not in project.counts()
    assert forecasts(project, datetime(2023, 10, 15, 12, tzinfo=UTC)) is None


def test_two_runs_in_one_second_do_not_conflict(project):
    now = datetime(2023, 10, 1, 12, tzinfo=UTC)
    forecasts(until(project, "2023-09-30"), now)
    forecasts(until(project, CUT), now)
    assert project.ok("check").err == "" and len(tree(project.folder / "data/predictions")) == 2


def test_a_sports_scale_makes_no_difference(project, whole):
    rows = forecasts(
        project.write(
            "data/results.csv", MATCHES.assign(**{name: MATCHES[name] * 10 for name in SCORES})
        )
    )
    club = whole[1].query("model == 'glicko-club'")
    assert set(rows["model"]) == {"glicko-club"}
    assert rows["home_prob"].tolist()[40:] == pytest.approx(
        club["home_prob"].tolist()[40:], abs=0.02
    )
    assert rows["predicted_margin"].tolist()[40:] == pytest.approx(
        (club["predicted_margin"] * 10).tolist()[40:], abs=3
    )


def test_home_advantage_neutral_grounds_and_time_away(project):
    fixtures = (
        "date,home,away,neutral\n2024-04-06,X,Y,0\n2024-04-06,Z,W,1\n2024-04-06,T0,T1,1\n"
        "2034-04-06,T0,T1,1"
    )
    project.write("data/results.csv", MATCHES).write(
        "data/fixtures.csv",
        fixtures.replace("date,", "competition,date,").replace("\n", "\nLeague,"),
    )
    rows = forecasts(project).tail(4).set_index(["date", "home"])
    assert rows.loc[("2024-04-06", "X"), "predicted_margin"] == pytest.approx(5, abs=2)
    assert rows.loc[("2024-04-06", "Z"), "home_prob"] == 0.5
    assert abs(rows.loc[("2034-04-06", "T0"), "home_prob"] - 0.5) < abs(
        rows.loc[("2024-04-06", "T0"), "home_prob"] - 0.5
    )
    rows = forecasts(project.settings("[ratings]\nhome_advantage = 10\nmargin_sd = 10")).set_index(
        "home"
    )
    assert rows.loc["X", ["predicted_margin", "home_prob"]].tolist() == [10, 0.8413]


@pytest.mark.parametrize(
    ("results", "settings"),
    [
        (RESULTS.replace("Otters", "=Otters"), ""),
        ("date,home,away,outcome\n2025-04-05,A,B,1\n2025-04-06,B,A,0\n2025-04-07,A,B,1", ""),
        ("season,round,home,away,actual_margin\n2024,1,A,B,3\n2024,2,B,A,0\n2025,1,A,B,9", ""),
        (
            "date,home,away,actual_margin\n2025-04-05 12:00,A,B,3\n2025-04-05 18:00,A,B,-1",
            '[[sources]]\nfiles = "data/*.csv"\ndoubleheaders = true',
        ),
        (RESULTS, '[[sources]]\nfiles = "data/predictions/*.csv"\npercent = true'),
    ],
)
def test_every_forecast_finds_its_match(project, results, settings):
    out = project.write("data/results.csv", results).settings(settings).ok("predict").out
    assert (
        project.counts() == {"scored": len(results.strip().splitlines()) - 1} and "Top teams" in out
    )
    assert ",=" not in b"".join(tree(project.folder / "data/predictions").values()).decode()
    assert "Nothing new" in project.ok("predict").err


def test_archived_seasons_get_no_backtests(league):
    league.ok("archive", "--season", "2025")
    out = (
        league.write("data/next.csv", "date,competition,home,away\n2199-04-01,Bay Cup,Otters,Seals")
        .ok("predict")
        .out
    )
    assert "2199-04-01  Otters v Seals" in out and league.counts() == {"scored": 5, "upcoming": 1}


def test_line_ups_go_through_the_same_readers(league):
    league.settings(
        '[teams]\nOtters = ["OTT"]\n[[sources]]\nfiles = "data/lineups/{date}.csv"\ncolumns = { '
        'player = "Name" }'
    )
    league.write(
        "data/lineups/2025-04-05.csv",
        "Team;Name;Starter\nott;Zoë;yes\nHerons;Al;no\nHerrons;Bo;yes".encode("cp1252"),
    )
    assert 'row 4: no result or fixture has "Herrons"' in league.ok("predict").err
    assert league.metrics("glicko-lineup")["n_pick"] == 1
    league.write(
        "data/lineups/more.csv", "date,team,player,starter,minutes\n2025-04-05,Otters,Zoë,no,x"
    )
    league.refuses("more.csv, row 2", "minutes", command="predict")


def test_nothing_to_rate(project):
    project.refuses("no results or fixtures", command="predict")
    assert list(project.folder.iterdir()) == []


@pytest.mark.parametrize(
    ("files", "settings"),
    [
        (
            {
                "results": "season,round,home,away,outcome\n2024,1,A,B,1\n2024,2,B,A,1",
                "tips": (
                    "date,season,round,home,away,home_prob\n2024-03-01,2024,1,A,B,0.6\n"
                    "2024-03-08,2024,2,B,A,0.6"
                ),
            },
            'benchmark = "glicko-club"',
        ),
        ({"results": "season,round,home,away,outcome\n2024,1,A,B,1\n2024,1,C,D,\n2024,2,A,C,"}, ""),
        (
            {"results": "date,home,away,outcome\n2024-03-01,A,B,1\n2199-03-01,A,B,"},
            "[models.glicko-club]\nmargin_scale = 20",
        ),
    ],
)
def test_a_second_run_has_nothing_to_add(project, files, settings):
    for name, text in files.items():
        project.write(f"data/{name}.csv", text)
    project.settings(settings).ok("predict")
    assert "Nothing new" in project.ok("predict").err
    assert project.counts().keys() <= {"scored", "upcoming"} and project.dataset().tally.moved == 0


def test_an_undated_final_tells_nothing_about_the_semi_final(tmp_path):
    def semi_final(margin):
        rows = (
            "season,round,home,away,actual_margin\n1,1,A,B,5\n1,Semi-final,A,C,3\n"
            f"1,Final,A,B,{margin}"
        )
        return (
            forecasts(Project(tmp_path / str(margin)).write("data/a.csv", rows))
            .set_index("round")
            .loc["Semi-final", "home_prob"]
        )

    assert semi_final(30) == semi_final(-30)


def test_a_kick_off_time_added_later_still_compares(project):
    project.write("data/a.csv", "date,home,away,actual_margin\n2023-10-01,A,B,5\n2023-10-07,A,B,")
    forecasts(project, datetime(2023, 10, 6, 20, tzinfo=UTC))
    project.write(
        "data/a.csv", "date,home,away,actual_margin\n2023-10-01,A,B,9\n2023-10-07 15:00,A,B,"
    )
    forecasts(project, datetime(2023, 10, 7, 9, tzinfo=UTC))
    assert project.counts() == {"scored": 1, "upcoming": 1, "superseded": 1}

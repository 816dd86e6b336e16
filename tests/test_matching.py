"""Which prediction is scored against which match."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from support import PREDICTIONS, RESULTS, RIVAL, Project

from sitegen.basics.arrays import sort_order

PLAIN = "date,home,away,home_prob"


def predict(project, *rows, header=PLAIN, results=RESULTS):
    return project.write("data/results.csv", results).write(
        "data/tips.csv", "\n".join([header, *rows])
    )


def scored_on(project):
    rows = project.scored()
    return [
        f"{row.home} v {row.away}, round {row.round}: {row.home_prob:g}"
        for row in rows.itertuples()
    ]


def test_flipped_teams(project):
    predict(
        project,
        "2025-04-05,Herons,Otters,0.2,0.1,-6,Otters",
        header=f"{PLAIN},draw_prob,predicted_margin,pick",
    )
    row = project.scored().iloc[0]
    assert row[["home_prob", "draw_prob", "predicted_margin", "pick"]].tolist() == approx(
        [0.7, 0.1, 6, 1]
    )
    assert project.dataset().tally.flipped == 1


def test_the_first_file_in_natural_order_decides_who_is_at_home(project):
    project.write(
        "data/week10.csv", "date,home,away,home_score,away_score,home_prob\n2025-04-05,A,B,3,9,0.3"
    )
    project.write("data/week9.csv", "date,home,away,actual_margin\n2025-04-05,B,A,6")
    assert project.scored().iloc[0][["home", "home_score", "home_prob"]].tolist() == ["B", 9, 0.7]


def test_ids_join_rows_with_no_teams_or_date(project):
    project.write("data/fixtures.csv", "match_id,date,home,away\n007,2025-04-05,A,B").write(
        "data/results.csv", "match_id,outcome\n7,0"
    )
    project.write("data/tips.csv", "match_id,pick\n7.0,B")
    assert project.metrics("Model")["accuracy"] == 1


def test_one_id_for_different_teams(project):
    predict(
        project,
        "2025-04-05,A,C,0.6,1",
        header=f"{PLAIN},match_id",
        results="match_id,date,home,away,outcome\n1,2025-04-05,A,B,1",
    )
    project.refuses("match_id", "tips.csv, row 2", "results.csv, row 2")


def test_ids_may_start_again_each_season(project):
    results = "match_id,season,home,away,outcome\n1,2024,A,B,1\n1,2025,C,D,0"
    assert predict(
        project, "1,2025,0.1", header="match_id,season,home_prob", results=results
    ).scored()["home"].tolist() == ["C"]


def test_undated_rows_join_by_season_and_round(project):
    predict(
        project,
        "2025,Round 2,Terns,Otters,0.6",
        "2025,4,Seals,Otters,0.6",
        "2025,1,Terns,Otters,0.6",
        header="season,round,home,away,home_prob",
    )
    assert project.counts() == {"scored": 1, "upcoming": 1, "unmatched": 1}


def test_stated_competitions_keep_matches_apart(project):
    results = "date,competition,home,away,outcome\n2025-04-05,Men,A,B,1\n2025-04-05,Women,A,B,0"
    predict(project, "2025-04-05,A,B,0.6", results=results).refuses(
        "fits two matches", "results.csv, row 2", "results.csv, row 3"
    )
    predict(project, "2025-04-05,A,B,0.6,women", header=f"{PLAIN},competition", results=results)
    assert project.scored()["outcome"].tolist() == [0]


MEETINGS = """\
date,round,home,away,outcome
2025-03-10,5,A,B,1
2025-05-10,9,B,A,1
2025-06-10,2,A,B,1
2026-03-01,1,C,D,1
"""


@pytest.mark.parametrize(
    ("row", "joined"),
    [
        ("2025-03-01,A,B,0.6,2", "A v B, round 2: 0.6"),  # the only one in its round
        ("2025-03-13,A,B,0.6,", "A v B, round 5: 0.6"),  # three days early
        ("2025-05-08,A,B,0.6,", "B v A, round 9: 0.4"),  # within three days, though flipped
        ("2025-03-14,A,B,0.6,", "A v B, round 2: 0.6"),  # the only one with its home side
        ("2025-03-01,A,B,0.6,", None),  # two with its home side
        ("2025-05-20,B,A,0.6,", None),  # only the return match is left
        ("2025-09-01,C,D,0.6,", "C v D, round 1: 0.6"),  # six months late
        ("2025-08-31,C,D,0.6,", None),
        ("2026-03-02,C,D,0.6,", None),  # tomorrow's game of a series
    ],
)
def test_moved_matches(project, row, joined):
    assert scored_on(predict(project, row, header=f"{PLAIN},round", results=MEETINGS)) == [
        joined
    ] * bool(joined)


def test_a_moved_forecast_yields_to_one_for_the_right_day(project):
    predict(
        project,
        "2025-03-29,Otters,Herons,0.1,2025-03-28",
        "2025-04-05,Otters,Herons,0.8,2025-03-01",
        header=f"{PLAIN},predicted_at",
    )
    assert scored_on(project) == ["Otters v Herons, round 1: 0.8"]


def test_a_stale_fixture_does_not_hide_a_moved_result(project):
    predict(project, "2025-03-29,Otters,Herons,0.7", "2025-03-29,Seals,Gulls,0.7")
    project.write(
        "data/fixtures.csv",
        "date,home,away\n2025-03-29,Otters,Herons\n2025-03-29,Seals,Gulls\n2025-09-01,TBD,TBD",
    )
    assert project.counts() == {"scored": 1, "not played": 1}


def test_upcoming_is_judged_by_the_predictions_own_competition(project):
    results = RESULTS + "2025-02-01,Winter Cup,2025,1,A,B,1,0"
    predict(
        project,
        "2025-02-08,A,C,0.6,Winter Cup",
        "2025-02-08,A,D,0.6,",
        header=f"{PLAIN},competition",
        results=results,
    )
    assert project.counts() == {"upcoming": 1, "unmatched": 1}


def test_the_suggested_aliases_can_be_pasted(league):
    league.settings('[teams]\nOtters = ["OTT"]\n').write(
        "data/elo.csv",
        PREDICTIONS.replace("Otters", 'The "Otters"'.join('""').replace('"Otters"', '""Otters""')),
    )
    said = league.ok("check").err
    league.settings("[teams]\n" + said.partition("same team:\n")[2])
    assert league.counts() == {"scored": 5}
    assert "OTT" in (league.folder / "sitegen.toml").read_text()


def test_a_team_that_moved_city_gets_an_alias_too(project):
    results = "date,home,away,outcome\n2015-09-01,SD,KC,1\n2020-09-01,LAC,KC,1"
    assert (
        'LAC = ["SD"]' in predict(project, "2015-09-01,LAC,KC,0.5", results=results).ok("check").err
    )


def test_a_competition_under_another_name(project):
    predict(project, "2025-04-05,Otters,Herons,0.6,Acme Cup", header=f"{PLAIN},competition")
    assert "`aliases`" in project.ok("check").err
    assert project.settings(
        '[competitions."Bay Cup"]\naliases = ["acme cup"]\nlevel = "Pro"'
    ).scored()["level"].tolist() == ["Pro"]


@pytest.mark.parametrize(
    ("kick_off", "made", "settings", "status"),
    [
        ("2025-04-05", "2025-04-05 23:00", "", "scored"),
        ("2025-04-05", "2025-04-06", "", "late"),
        ("2025-04-05 15:00", "2025-04-05", "", "scored"),
        ("2025-04-05 15:00", "2025-04-05 15:00", "", "scored"),
        ("2025-04-05 15:00", "2025-04-05 15:01", "", "late"),
        ("2025-04-05T19:35+13:00", "2025-04-05T09:00Z", "", "late"),
        ("2025-04-05T19:35-08:00", "2025-04-06T01:00Z", "", "scored"),
        ("2025-04-05T19:30-05:00", "2025-04-06T00:00Z", "", "scored"),
        ("2025-04-05T00:00Z", "2025-04-05T15:00Z", "", "late"),
        ("2025-04-05 00:00:00", "2025-04-05 15:00", "", "scored"),
        ("2025-04-05 15:00", "2025-04-01T14:30Z", "", "scored"),
        ("2025-04-05 15:00", "2025-04-05T14:30Z", 'timezone = "Europe/London"', "late"),
        ("2025-04-05 15:00", "2025-04-05T14:30Z", 'timezone = "UTC"', "scored"),
        ("2025-04-05", "2025-06-01", "[models.model]\nhindsight = true", "scored"),
        ("2025-04-05", "2025-06-01", "[models.model]\nbacktest = true", "scored"),
    ],
)
def test_late_forecasts(project, kick_off, made, settings, status):
    predict(
        project,
        f"2025-04-05,A,B,0.6,{made}",
        header=f"{PLAIN},predicted_at",
        results=f"date,home,away,outcome\n{kick_off},A,B,1",
    )
    assert project.settings(settings).counts() == {status: 1}


def test_one_offset_within_a_day_needs_a_timezone(project):
    predict(
        project,
        "2025-04-05,A,B,0.6,2025-04-05T09:00Z",
        header=f"{PLAIN},predicted_at",
        results="date,home,away,outcome\n2025-04-05 15:00,A,B,1",
    )
    project.refuses("timezone")


def test_the_latest_true_forecast_in_time_is_scored_and_earlier_ones_are_kept(project):
    made = [
        "0.1,,",
        "0.2,2025-04-01,",
        "0.3,2025-04-03,",
        "0.3000000000001,2025-04-03,",
        "0.4,2025-04-09,",
        "0.5,2025-04-04,true",
    ]
    predict(
        project,
        *(f"2025-04-05,Otters,Herons,{rest}" for rest in made),
        header=f"{PLAIN},predicted_at,backtest",
    )
    assert project.counts() == {"scored": 1, "superseded": 3, "duplicate": 1, "late": 1}
    assert project.dataset().forecasts[["home_prob", "earlier"]].to_numpy().tolist() == [
        [0.3, False],
        [0.2, True],
    ]


def test_conflicting_predictions(league):
    league.write("data/later.csv", PREDICTIONS.replace("0.7,", "0.75,"))
    league.refuses(
        "elo.csv, row 2", "later.csv, row 2", "predicted_at", "doubleheaders", "conflicts"
    )
    assert league.settings('conflicts = "last"').scored()["home_prob"][0] == 0.75
    assert "replaced 1 prediction" in league.ok("check").out


def test_conflicting_results(league):
    league.write(
        "data/zz.csv", "date,home,away,home_score,away_score\n2025-04-05,Herons,Otters,11,20"
    )
    league.refuses("results.csv, row 2", "zz.csv, row 2", "20-10", "20-11")
    assert league.settings('conflicts = "last"').scored()["actual_margin"][0] == 9


def test_the_same_score_a_day_apart_in_two_files(league):
    league.write(
        "data/zz.csv", "date,home,away,home_score,away_score\n2025-04-06,Herons,Otters,10,20"
    )
    assert "same score a day later" in league.ok("check").err


def test_doubleheaders(project):
    predict(
        project,
        "2025-04-05,A,B,0.6",
        "2025-04-05,A,B,0.3",
        results="date,home,away,outcome\n2025-04-05,A,B,1\n2025-04-05,A,B,0",
    )
    project.refuses("doubleheaders")
    assert (
        project.settings('[[sources]]\nfiles = "data/*.csv"\ndoubleheaders = true').metrics(
            "Model"
        )["accuracy"]
        == 1
    )


def test_reversed_signs(league):
    league.write("data/elo.csv", PREDICTIONS.replace("0.7,6", "0.7,-6"))
    assert "In 1 row, probability and margin favour different teams" in league.ok("check").out
    league.write("data/elo.csv", PREDICTIONS.replace("predicted_margin", "home_spread")).refuses(
        "5 of 5", "home_spread"
    )


@pytest.mark.parametrize(
    ("days", "settings", "seasons"),
    [
        (["2023-03-01", "2023-12-01", "2024-02-01"], "", ["2023", "2023", "2024"]),
        (
            ["2023-12-01", "2024-01-05", "2024-06-30", "2024-07-01"],
            "",
            ["2023-24"] * 3 + ["2024-25"],
        ),
        (["1999-08-01", "2000-07-31"], 'season_starts = "08-01"', ["1999-00"] * 2),
        (["2023-12-01", "2024-01-05"], 'season_starts = "01-01"', ["2023", "2024"]),
    ],
)
def test_default_seasons(project, days, settings, seasons):
    project.write(
        "data/a.csv", "date,home,away,outcome,pick\n" + "".join(f"{day},A,B,1,A\n" for day in days)
    )
    assert (
        project.settings(f'[competitions."All matches"]\n{settings}').scored()["season"].tolist()
        == seasons
    )


def test_default_rounds_run_tuesday_to_monday(project):
    project.write(
        "data/a.csv",
        "date,home,away,outcome,pick\n" + "".join(f"2025-04-0{day},A,B,1,A\n" for day in (1, 7, 8)),
    )
    assert project.scored()["round"].tolist() == ["Week of 1 Apr 2025"] * 2 + ["Week of 8 Apr 2025"]


def test_rounds_sort_by_date_or_else_naturally(project):
    project.write(
        "data/a.csv",
        "season,round,home,away,outcome,pick\n"
        + "".join(f"1,{r},A,B,1,A\n" for r in ("Final", 10, 2)),
    )
    assert project.scored()["round"].tolist() == ["2", "10", "Final"]
    project.write(
        "data/a.csv",
        "date,round,home,away,outcome,pick\n2025-05-01,Final,A,B,1,A\n2025-04-01,Semi,A,B,1,A",
    )
    assert project.scored()["round"].tolist() == ["Semi", "Final"]


def test_averages(league):
    league.write("data/form.csv", RIVAL).settings(
        '[models.form]\nhindsight = true\n[models.both]\naverage_of = ["elo", "Form"]'
    )
    both = league.scored().query("model == 'both'")
    assert both["home_prob"].tolist() == approx([0.65, 0.35, 0.6, 0.375, 0.9])
    assert both["predicted_margin"].tolist() == [4, -5.5, 3, -3.5, 12]
    assert both["hindsight"].tolist() == [True, True, False, True, False]


ROW = st.tuples(
    st.sampled_from(
        ["2025-03-29", "2025-04-04", "2025-04-05", "2025-04-13", "2025-04-19", "2025-05-01"]
    ),
    st.sampled_from(["Otters,Herons", "Herons,Otters", "Terns,Otters", "Gulls,Seals"]),
    st.sampled_from(["0.3", "0.6"]),
    st.sampled_from(["a", "b"]),
    st.sampled_from(["", "2025-03-01", "2025-04-05", "2025-06-01"]),
    st.sampled_from(["", "", "true"]),
).map(",".join)


@given(st.lists(ROW, max_size=25))
def test_every_prediction_is_counted_once(tmp_path_factory, rows):
    project = predict(
        Project(tmp_path_factory.mktemp("tally")),
        *rows,
        header=f"{PLAIN},model,predicted_at,backtest",
    )
    project.settings('conflicts = "last"').write(
        "data/fixtures.csv", "date,home,away\n2025-04-05,Gulls,Seals"
    )
    counts, scored = project.counts(), project.scored()
    assert sum(counts.values()) == len(rows)
    assert counts.get("scored", 0) == len(scored) == len(scored.drop_duplicates(["match", "model"]))


TWO_GAMES = "date,home,away,outcome\n2025-04-05 19:00,A,B,0\n2025-04-05 13:00,A,B,1"


@pytest.mark.parametrize(
    ("rows", "scored"),
    [
        (["2025-04-05 19:00,A,B,0.1,"], {0: 0.1}),
        (["2025-04-05,A,B,0.9,", "2025-04-05,A,B,0.1,"], {1: 0.9, 0: 0.1}),
        (["2025-04-05,A,B,0.9,2025-04-04", "2025-04-05,A,B,0.1,2025-04-05"], {1: 0.9, 0: 0.1}),
        (
            [
                f"2025-04-05,A,B,{p},2025-04-05 0{hour}:00"
                for p, hour in ((0.6, 8), (0.4, 8), (0.9, 9), (0.1, 9))
            ],
            {1: 0.9, 0: 0.1},
        ),
    ],
)
def test_which_game_of_a_doubleheader(project, rows, scored):
    predict(project, *rows, header=f"{PLAIN},predicted_at", results=TWO_GAMES)
    found = project.settings('[[sources]]\nfiles = "data/*.csv"\ndoubleheaders = true').scored()
    assert dict(zip(found["outcome"], found["home_prob"], strict=True)) == scored


def test_a_time_column_gives_the_kick_off(project):
    results = "date,Time,home,away,outcome\n15/04/2025,3:00 pm,A,B,1\n15/04/2025,TBC,C,D,1"
    rows = (f"2025-04-15,{teams},0.99,2025-04-15 18:00" for teams in ("A,B", "C,D"))
    assert predict(project, *rows, header=f"{PLAIN},predicted_at", results=results).counts() == {
        "scored": 1,
        "late": 1,
    }


def test_rows_that_are_not_scored_count_once_too(project):
    rows = ["2025-04-05,Otters,Herons,0.6,2025-05-01", "2025-04-05,X,Y,0.6,"] * 2
    assert predict(project, *rows, header=f"{PLAIN},predicted_at").counts() == {
        "duplicate": 2,
        "late": 1,
        "unmatched": 1,
    }


@pytest.mark.parametrize("seed", range(8))
def test_a_long_table_sorts_as_it_would_key_by_key(seed):
    rng, size = np.random.default_rng(seed), 6000
    kinds = [
        rng.random(size) < 0.5,
        rng.integers(-128, 128, size).astype(np.int8),
        rng.integers(-2, 2, size) * 2**40,
        rng.choice([0.5, np.nan, -1], size),
        np.full(size, -1),
    ]
    keys = [kinds[at] for at in rng.integers(len(kinds), size=6)]
    assert sort_order(*keys).tolist() == np.lexsort(keys[::-1]).tolist()

"""Each metric: worked by hand, against other implementations, and by its properties."""

import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics as sklearn
from support import PREDICTIONS, RIVAL, Project, read_csv, run, simulated_league, standings_of

from sitegen.basics.wording import shown, shown_interval
from sitegen.scoring.sample import Grouping


def test_worked_by_hand(league):
    log_loss = -(math.log(0.7 * 0.6 * 0.2 * 0.9) + math.log(0.6 * 0.4) / 2) / 5
    expected = {
        "accuracy": 3.5 / 5,
        "naive_accuracy": 3.5 / 5,
        "brier": (0.09 + 0.16 + 0.01 + 0.64 + 0.01) / 5,
        "naive_brier": 0.16,
        "brier_skill": 1 - 0.182 / 0.16,
        "log_loss": log_loss,
        "naive_log_loss": -(0.7 * math.log(0.7) + 0.3 * math.log(0.3)),
        "bits": 5 - 5 * log_loss / math.log(2),
        "rmse": math.sqrt((16 + 100 + 9 + 400 + 100) / 5),
        "mae": 47 / 5,
        "bias": -1 / 5,
        "naive_rmse": math.sqrt((64 + 256 + 4 + 100 + 0) / 5),
        "rmse_skill": 1 - math.sqrt(625 / 424),
    }
    figures = league.metrics()
    assert {name: figures[name] for name in expected} == approx(expected, rel=1e-12)


@pytest.mark.parametrize(
    ("rule", "picks", "accuracy", "brier"),
    [
        ("half", 5, 0.7, 0.182),
        ("correct", 5, 0.8, 0.182),
        ("wrong", 5, 0.6, 0.182),
        ("exclude", 4, 0.75, 0.225),
    ],
)
def test_rules_for_draws(league, rule, picks, accuracy, brier):
    figures = league.settings(f'draws = "{rule}"').metrics()
    assert [
        figures[k] for k in ("n_pick", "accuracy", "naive_accuracy", "brier", "n_margin")
    ] == approx([picks, accuracy, accuracy, brier, 5])


def test_each_model_has_the_naive_figures_of_its_own_matches(league):
    assert league.write("data/form.csv", RIVAL).metrics("form")["naive_brier"] == approx(2 / 9)


def test_three_way_forecasts_keep_draws_in_rps(project):
    project.write(
        "data/a.csv",
        "date,home,away,outcome,home_prob,draw_prob\n2025-04-05,A,B,0.5,0.5,0.3\n"
        "2025-04-06,A,B,1,0.4,0.3",
    )
    figures = project.settings('draws = "exclude"').metrics("Model")
    assert figures["rps"] == approx(((0.25 + 0.04) / 2 + (0.36 + 0.09) / 2) / 2)
    assert (figures["brier"], figures["accuracy"]) == approx(((3 / 7) ** 2, 1))
    assert figures["log_loss_three_way"] == approx(-math.log(0.3 * 0.4) / 2)


@pytest.mark.parametrize(
    ("cells", "accuracy"),
    [("B,0.9,5", 0), (",0.6,-0", 1), (",0.5,-2", 0), (",0.5000000001,0", 0.5), (",,3", 1)],
)
def test_the_side_picked(project, cells, accuracy):
    project.write(
        "data/a.csv",
        f"date,home,away,outcome,pick,home_prob,predicted_margin\n2025-04-05,A,B,1,{cells}",
    )
    assert project.metrics("Model")["accuracy"] == accuracy


def test_margin_scale_works_both_ways_but_not_from_certainty(project):
    project.write(
        "data/a.csv",
        "date,home,away,actual_margin,home_prob,predicted_margin\n2025-04-05,A,B,1,,20\n"
        "2025-04-06,A,B,1,0.2,\n2025-04-07,A,B,1,1,",
    )
    rows = project.settings("[models.model]\nmargin_scale = 20").scored()
    assert rows["home_prob"].tolist() == approx([10 / 11, 0.2, 1])
    assert rows["predicted_margin"].tolist() == approx(
        [20, 20 * math.log10(0.25), math.nan], nan_ok=True
    )


def test_a_wrong_certainty_is_infinite_and_a_right_one_is_free(league):
    assert league.write("data/elo.csv", PREDICTIONS.replace("0.9,", "1,")).metrics()["log_loss"] < 1
    league.write("data/elo.csv", PREDICTIONS.replace("0.2,", "0,"))
    assert (league.metrics()["log_loss"], league.metrics()["bits"]) == (math.inf, -math.inf)
    assert json.loads(league.ok("score", "--format", "json").out)[0]["log_loss"] == "inf"


def test_no_skill_where_the_naive_model_is_perfect():
    summary = standings_of([1] * 3, [[0.6]] * 3, [[1.0]] * 3, [0.1] * 3).summary.columns()
    assert np.isnan(
        [summary["brier_skill"], summary["rmse_skill"], summary["rmse_skill_low"]]
    ).all()


def test_agrees_with_scikit_learn():
    rng = np.random.default_rng(1)
    margin = rng.normal(3, 8, 500)
    actual, p = margin + rng.normal(0, 12, 500), 1 / (1 + np.exp(-margin / 8))
    y = actual > 0
    expected = {
        "accuracy": sklearn.accuracy_score(y, p > 0.5),
        "brier": sklearn.brier_score_loss(y, p),
        "brier_skill": sklearn.r2_score(y, p),
        "log_loss": sklearn.log_loss(y, p),
        "naive_log_loss": sklearn.log_loss(y, np.full(500, y.mean())),
        "rmse": sklearn.root_mean_squared_error(actual, margin),
        "mae": sklearn.mean_absolute_error(actual, margin),
        "rmse_skill": 1 - math.sqrt(1 - sklearn.r2_score(actual, margin)),
    }
    summary = standings_of(y, p[:, None], margin[:, None], actual).summary.columns()
    assert {name: summary[name][0] for name in expected} == approx(expected, rel=1e-12)


MATCHES = st.lists(
    st.tuples(st.integers(-40, 40), st.integers(0, 64), st.integers(-30, 30)),
    min_size=1,
    max_size=30,
).map(np.array)


def summary_of(actual, p, margin):
    return {
        k: v[0]
        for k, v in standings_of((np.sign(actual) + 1) / 2, p[:, None], margin[:, None], actual)
        .summary.columns()
        .items()
    }


@given(MATCHES)
def test_swapping_home_and_away_changes_only_the_sign_of_bias(rows):
    actual, p, margin = rows[:, 0], rows[:, 1] / 64, rows[:, 2]
    one, other = summary_of(actual, p, margin), summary_of(-actual, 1 - p, -margin)
    assert other | {"bias": -other["bias"]} == approx(one, nan_ok=True, abs=1e-6)


@given(MATCHES)
def test_ranges(rows):
    s = summary_of(rows[:, 0], rows[:, 1] / 64, rows[:, 2])
    assert 0 <= s["accuracy_low"] <= s["accuracy"] <= s["accuracy_high"] <= 1
    assert (
        0 <= s["brier"] <= 1
        and s["naive_brier"] <= 0.25
        and s["naive_accuracy"] >= 0.5
        and s["log_loss"] >= 0
    )
    assert abs(s["bias"]) <= s["mae"] + 1e-9 <= s["rmse"] + 2e-9
    for key in "brier_skill", "rmse_skill":
        assert (
            math.isnan(s[key])
            or s[f"{key}_low"] - 1e-9 <= s[key] <= s[f"{key}_high"] + 1e-9 <= 1 + 2e-9
        )


@given(st.integers(0, 10**6))
def test_row_order_changes_no_digit(tmp_path_factory, seed):
    table, project = simulated_league(rounds=2), Project(tmp_path_factory.mktemp("order"))
    before = project.write("data/a.csv", table).export()
    assert project.write("data/a.csv", table.sample(frac=1, random_state=seed)).export() == before


def test_short_periods_use_the_whole_samples_naive_model():
    standings = standings_of([1, 1, 1, 0], [[0.8]] * 4)
    rounds = Grouping(np.array([0, 0, 1, 1]), [0, 1])
    by_round, so_far = (standings.summary_by(rounds, running=r).columns() for r in (False, True))
    assert by_round["brier_skill"][0] == approx(1 - 0.04 / 0.0625)
    assert so_far["brier_skill"][-1] == approx(standings.summary.columns()["brier_skill"][0])


def test_score_command(project):
    project.write("data/a.csv", simulated_league())
    assert "Naive model" in project.ok("score").out
    assert {
        (r["scope"], r["season"])
        for r in read_csv(project.ok("score", "--competition", "league", "--format", "csv").out)
    } == {("competition", ""), ("season", "2023"), ("season", "2024")}
    assert {
        r["season"]
        for r in json.loads(project.ok("score", "--season", "2024", "--format", "json").out)
    } == {"2024"}
    project.refuses('"League"', command="score", options=["--competition", "Leage"])
    project.ok("build")
    assert project.page("data/metrics.csv") == project.export()
    assert run("score", "--format", "xml").status == 2


def test_number_formats():
    assert [shown(v, "+.1f") for v in (-0.04, -1.25, 2, math.nan, -math.inf)] == [
        "0.0",
        "−1.2",
        "+2.0",
        "–",
        "−∞",
    ]
    assert shown_interval(-math.inf, 1, ".1f") == "too few to judge"

"""The pages' tables, verdicts and chart data, by value, against plain pandas."""

import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from reader import Page, column, sentences
from support import Project, simulated_league

NOISE = {"sharp": 1, "near": 1.5, "blunt": 12}
VERSION = "<b>v2</b> & co"


def league(name, seed, home_edge):
    games = simulated_league(seed, seasons=range(2020, 2025), rounds=20, noise=NOISE)
    games = games.assign(competition=name, home_score=games["home_score"] + home_edge)
    return games.replace({f"Team {n}": f"{name} {n}" for n in range(8)})


GAMES = pd.concat([league("North", 1, 0), league("South", 2, 6)], ignore_index=True)
GAMES["version"] = np.where(GAMES["season"] < 2023, "v1", VERSION)
for side, sign in ("home", 1), ("away", -1):
    for team, error in ("North 0", 15), ("North 1", -15):
        wrong = (GAMES["model"] == "blunt") & (GAMES[side] == team)
        GAMES.loc[wrong, "predicted_margin"] += sign * error
MARGIN = GAMES["home_score"] - GAMES["away_score"]
SCORED = GAMES.assign(y=(np.sign(MARGIN) + 1) / 2, error=GAMES["predicted_margin"] - MARGIN)
SCORED["brier"] = (SCORED["home_prob"] - SCORED["y"]) ** 2


def skill(rows):
    return 1 - rows["brier"].mean() / rows["y"].var(ddof=0)


def signed(value, digits=3):
    return f"{value:+.{digits}f}".replace("-", "−")


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("told")).write("data/games.csv", GAMES)
    project.ok("build")
    return lambda path: Page(project.page(path))


def test_the_best_value_is_the_one_marked(page):
    board = page("index.html").tables["Leaderboard: Overall"]
    by_model = SCORED.groupby("model")
    best = {
        "Brier skill": by_model.apply(skill).idxmax(),
        "RMSE": by_model["error"].apply(lambda errors: (errors**2).mean()).idxmin(),
    }
    for name, model in best.items():
        assert [row for row, cells in board.items() if cells[name].is_marked] == [model]
    assert column(board, "Brier skill") == {
        **by_model.apply(skill).map(signed).to_dict(),
        "Naive model": "0",
    }


def test_a_wide_gap_is_proved_and_a_narrow_one_is_not(page):
    board = page("index.html").tables["The leaderboard in full: Overall"]
    runner_up = list(board)[1]
    assert board["blunt"]["Behind leader"].notes == ["almost certainly worse, proved"]
    assert board[runner_up]["Behind leader"].notes == ["too close to call"]


def test_better_and_worse(page):
    of_sharp, of_blunt = (
        page(f"models/{name}.html").tables["Verdicts on probabilities"]
        for name in ("sharp", "blunt")
    )
    assert (of_sharp["blunt"]["Verdict"].text, of_blunt["sharp"]["Verdict"].text) == (
        "Almost certainly better",
        "Almost certainly worse",
    )
    means = SCORED.groupby("model")["brier"].mean()
    assert of_sharp["blunt"]["Difference in Brier score"].text == signed(
        means["sharp"] - means["blunt"], 4
    )


def test_the_running_lead_ends_at_the_total_saved(page):
    totals = SCORED.groupby("model")["brier"].sum()
    leader, second, _ = totals.sort_values().index
    chart = page("compare.html").charts[f"Running lead of {leader} over {second}"]
    assert chart["data"]["curves"][0]["y"][-1] == approx(totals[second] - totals[leader])


def test_over_and_under_rated_teams(page):
    row = page("competitions/north/2022/index.html").tables["Most misjudged teams"]["blunt"]
    assert (row["Most over-rated"].text, row["Most under-rated"].text) == ("North 0", "North 1")
    assert row["Most over-rated"].notes[1:] == ["20 matches"]


def test_time_runs_forwards(page):
    chart = page("competitions/north/index.html").charts["Brier skill by season"]
    own = SCORED.query("competition == 'North' and model == 'blunt'").groupby("season").apply(skill)
    line = next(series for series in chart["data"]["models"] if series["name"] == "blunt")
    assert chart["params"]["labels"] == [*map(str, own.index)]
    assert line["y"] == approx(own.tolist(), abs=1e-6)


def test_each_competition_has_its_own_naive_model(page):
    table = page("breakdowns/index.html").tables["Brier skill by competition"]
    own = SCORED.query("model == 'sharp'").groupby("competition").apply(skill)
    assert column(table, "sharp") == own.map(signed).to_dict()


def test_a_round_is_measured_against_its_seasons_naive_model(page):
    season = SCORED.query("competition == 'South' and season == 2021 and model == 'near'")
    rows = season[season["round"] == 3]
    expected = 1 - rows["brier"].mean() / ((season["y"].mean() - rows["y"]) ** 2).mean()
    table = page("competitions/south/2021/3.html").tables["The round's scores"]
    assert table["near"]["Brier skill"].text == signed(expected)


def test_a_versions_name_stays_text(page):
    assert list(page("models/sharp.html").tables["By version"]) == [VERSION, "v1"]


def built(project, games, settings=""):
    project.write("data/log.csv", games).settings(settings).ok("build")
    return lambda path: Page(project.page(path))


def test_a_round_that_one_model_alone_forecast_in_full_is_led_unopposed(project):
    games = simulated_league(seasons=[2024])
    skipped = games.query("round == 2 and model == 'sharp'").index[0]
    rounds = built(project, games.drop(skipped))("competitions/league/2024/index.html")
    led_by = {name: row["Led by"] for name, row in rounds.tables["Rounds"].items()}
    assert {name: (c.text, c.notes) for name, c in led_by.items() if c.notes} == {
        "Round 2": ("blunt", ["unopposed"])
    }


@pytest.mark.parametrize(
    "settings, metrics",
    [
        ("", ["Brier skill", "Log loss", "RMSE"]),
        ('leaderboard = ["rmse_skill"]', ["Brier skill", "RMSE skill"]),
    ],
)
def test_a_rounds_columns(project, settings, metrics):
    page = built(project, simulated_league(seasons=[2024]), settings)
    row = page("competitions/league/2024/1.html").tables["The round's scores"]["sharp"]
    assert list(row)[-len(metrics) - 1 :] == ["Right", *metrics]


def test_one_match_gives_no_form_and_names_no_misjudged_team(project):
    final = simulated_league(seasons=[2025], rounds=1, teams=2)
    page = built(project, pd.concat([simulated_league(), final]))
    form = page("index.html").tables["Recent form"]["sharp"]
    assert list(form)[-2:] == ["Recent form", "All time"] and "Latest round" not in form
    named = [
        season
        for season in (2023, 2024, 2025)
        if "Most misjudged teams" in page(f"competitions/league/{season}/index.html").tables
    ]
    assert named == [2023, 2024]


def test_charts_say_which_model_had_hindsight(project):
    page = built(project, simulated_league(), "[models.sharp]\nhindsight = true")
    chart = page("breakdowns/index.html").charts["Brier skill by model"]
    assert chart["params"]["labels"] == ["blunt", "sharp (hindsight)"]
    assert "</i>sharp (hindsight)</span>" in project.page("breakdowns/index.html")


def test_a_backtests_rank_says_so_on_its_page(project):
    built(project, simulated_league().assign(backtest=True))
    assert "blunt ranks 2nd of 2 on probabilities in backtests." in project.page(
        "models/blunt.html"
    )


def test_chances_that_are_all_tiny_are_not_listed(project):
    noise = {f"m{at}": 3 for at in range(200)}
    built(project, simulated_league(seasons=[2024], rounds=1, noise=noise))
    (finding,) = sentences(project.page("compare.html"), "finding")
    assert finding.endswith(" comes first, but no model's chance of being best is over 1%.")


def test_a_round_counts_each_models_matches_only_where_they_differ(project):
    games = simulated_league(seasons=[2024])
    page = built(project, games.drop(games.query("round == 2 and model == 'sharp'").index[0]))
    one, two = (
        page(f"competitions/league/2024/{n}.html").tables["The round's scores"] for n in (1, 2)
    )
    assert "Matches" not in one["sharp"]
    assert column(two, "Matches") == {"blunt": "4", "sharp": "3", "Naive model": "4"}


def test_a_rounds_winner_has_one_colour_of_its_own_on_its_page(project):
    built(project, simulated_league(seasons=[2024], noise={f"m{at}": 5 for at in range(20)}))
    winners = set()
    for number in range(1, 11):
        page = project.page(f"competitions/league/2024/{number}.html")
        winner = sentences(page, "finding")[0].split()[0]
        keys = set(re.findall(r'<i class="k(\d)"></i>(?:<a [^>]*>)?(m\d+)<', page))
        (slot,) = (slot for slot, model in keys if model == winner)
        assert [model for other, model in keys if other == slot] == [winner]
        winners.add(winner)
    assert len(winners) > 6  # more than the season has colours for


@pytest.mark.parametrize(
    "margins, races",
    [
        ("as they are", ["probabilities"]),
        ("spoilt", ["probabilities", "margins"]),
        ("alone", ["probabilities", "margins"]),
    ],
)
def test_margins_have_a_race_only_if_it_tells_another_story(project, margins, races):
    games = simulated_league(seasons=[2024], rounds=20, noise={"sharp": 1, "blunt": 12, "wild": 14})
    if margins == "spoilt":
        games.loc[games["model"] == "sharp", "predicted_margin"] += 40
    if margins == "alone":
        games.loc[games["model"] == "wild", "home_prob"] = np.nan
        games.loc[games["model"] == "blunt", "predicted_margin"] = np.nan
    charts = built(project, games)("competitions/league/2024/index.html").charts
    assert [t.removeprefix("The race on ") for t in charts if t.startswith("The race")] == races

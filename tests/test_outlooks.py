"""Season outlooks, against figures worked by hand."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from reader import Page, column, sentences
from scipy.stats import t
from support import PREDICTIONS, RESULTS, read_csv, tree, words

import sitegen

# The Owls won. Each row is a team, and each column a week.
CHANCES = {"Owls": [0.5, 0.8, 1], "Bats": [0.3, 0.2, 0], "Cods": [0.2, 0, 0], "Dabs": [0, 0, 0]}
WEEKS = ["2025-03-01", "2025-03-08", "2025-03-15"]
ODDS = pd.DataFrame(
    [
        (2025, week, "title", team, chance)
        for team, own in CHANCES.items()
        for week, chance in zip(WEEKS, own, strict=True)
    ],
    columns=["season", "predicted_at", "question", "team", "chance"],
)
FINAL = pd.DataFrame(
    {"season": 2025, "question": "title", "team": [*CHANCES], "happened": ["yes", "no", "no", "no"]}
)
BRIER = ((0.25 + 0.04) / 2 + (0.09 + 0.04) / 2 + 0.04) / 3
NAIVE = (0.75**2 + 2 * 0.25**2) / 3
EXPECTED = {
    "n_entrants": 3,
    "brier": BRIER,
    "naive_brier": NAIVE,
    "brier_skill": 1 - BRIER / NAIVE,
    "brier_first": (0.25 + 0.09 + 0.04) / 3,
}


@pytest.fixture
def season(project):
    return project.write("data/outlooks/odds.csv", ODDS).write("data/outlooks/final.csv", FINAL)


def figures(project):
    row = read_csv(project.ok("score", "--outlooks", "--format", "csv").out)[0]
    return {name: float(row[name]) for name in EXPECTED}


def seasons(count, seed=0, teams=10, weeks=5):
    """Two models' chances of a place in the top three. `sharp` knows more."""
    rng, rows = np.random.default_rng(seed), []
    for year in range(2025 - count, 2025):
        made_it = rng.permutation(teams) < 3
        for model, knows in ("sharp", 0.12), ("blunt", 0.03):
            for week in range(weeks):
                chance = 0.3 + (made_it - 0.3) * knows * week + rng.normal(0, 0.05, teams)
                rows += [
                    (year, f"{year}-04-{1 + 7 * week:02}", model, f"Team {at}", p, made_it[at])
                    for at, p in enumerate(chance.clip(0.01, 0.99).round(3))
                ]
    names = ["season", "predicted_at", "model", "team", "chance", "happened"]
    return pd.DataFrame(rows, columns=names).assign(question="top_three")


def test_each_entrant_weighs_one_and_a_settled_run_is_dropped(season):
    assert figures(season) == pytest.approx(EXPECTED)
    assert "12 outlooks read: 5 scored, 7 made once their question was settled." in (
        season.ok("build", "--strict").err
    )
    assert sentences(season.page(), "headline") == [
        f"On “title”, Model has a Brier skill of {1 - BRIER / NAIVE:+.3f} over 3 entrants in 1 "
        "season."
    ]
    assert sentences(season.page("outlooks/title.html"), "detail")[0].startswith(
        "That could be luck"
    )


def test_an_exact_forecast_counts_if_a_doubt_follows_it(season):
    odds = ODDS.copy()
    odds.loc[odds["team"] == "Dabs", "chance"] = [0, 0.1, 0]
    found = figures(season.write("data/outlooks/odds.csv", odds))
    assert found["brier"] == pytest.approx((3 * BRIER + 0.01 / 2) / 4)


def wide(project):
    table = ODDS.merge(FINAL).rename(columns={"chance": "Win %", "happened": "Won"})
    table["Win %"] *= 100
    project.write("data/outlooks/a.json", table.drop(columns="question").to_json(orient="records"))
    return project.settings(
        '[[sources]]\nfiles = "data/outlooks/*"\npercent = true\n'
        '[sources.questions]\ntitle = { chance = "Win %", happened = "Won" }'
    )


def aliased(project):
    final = FINAL.replace({"Owls": "The Owls"}).drop(columns="season")
    odds = ODDS.assign(chance=ODDS["chance"].map("{:.0%}".format)).sample(frac=1, random_state=1)
    project.write("data/outlooks/a.csv", odds.rename(columns={"predicted_at": "Date"}))
    return project.write("data/outlooks/b.csv", final).settings('teams.Owls = "The Owls"')


def by_path(project):
    table = ODDS.merge(FINAL).drop(columns=["question", "season"])
    project.write("data/outlooks/title.csv", pd.concat([table, table[:2]]))
    return project.settings('[[sources]]\nfiles = "data/outlooks/{question}.csv"')


def withdrawn(project):
    extra = ODDS[:1].assign(team="Eels", happened="void")
    return project.write("data/outlooks/a.csv", pd.concat([ODDS.merge(FINAL), extra]))


@pytest.mark.parametrize("shape", [wide, aliased, by_path, withdrawn])
def test_other_shapes_give_the_same_figures(project, shape):
    assert figures(shape(project)) == pytest.approx(EXPECTED)


def test_matches_under_that_folder_are_still_matches_and_leave_no_trace_of_outlooks(project):
    project.write("data/outlooks/results.csv", RESULTS).write("data/outlooks/elo.csv", PREDICTIONS)
    project.ok("build", "--strict")
    assert project.counts() == {"scored": 5}
    pages = {name: text for name, text in tree(project.site).items() if name.endswith("html")}
    assert [name for name, text in pages.items() if b"outlook" in text.lower()] == []
    assert not (project.site / "data/outlooks.csv").exists()


@pytest.mark.parametrize(
    ("name", "table", "mentions"),
    [
        ("final", pd.concat([FINAL, FINAL[:1].assign(happened="no")]), ["row 6", "two outcomes"]),
        ("final", FINAL.replace({"Bats": "Batts"}), ["odds.csv, row 5", '"Bats"', '"Batts"?']),
        ("odds", ODDS.replace({0.8: 1.8}), ["odds.csv, row 3", '"1.8"', "percent = true"]),
        ("odds", ODDS.replace({0.8: -0.1}), ["row 3", "not a probability"]),
        ("odds", ODDS.drop(columns="predicted_at"), ["row 2", "two chances", "predicted_at"]),
        ("odds", ODDS.drop(columns="question"), ["no question column"]),
        ("odds", ODDS.rename(columns={"team": "club"}), ["question, team and chance"]),
        ("odds", ODDS.replace({"Cods": ""}), ["row 8", "no team"]),
        ("odds", ODDS.replace({WEEKS[2]: "2026-09-01"}).drop(columns="season"), ["season column"]),
    ],
)
def test_bad_input_is_named_with_its_row(season, name, table, mentions):
    season.write(f"data/outlooks/{name}.csv", table).refuses(*mentions)


def test_an_open_question_is_shown_and_not_scored(project):
    partly = FINAL.assign(happened=["", "", "no", "no"])
    project.write("data/outlooks/a.csv", ODDS[ODDS["predicted_at"] < WEEKS[2]])
    project.write("data/outlooks/b.csv", partly).ok("build", "--strict")
    assert read_csv(project.page("data/outlooks.csv")) == []
    page = project.page("outlooks/title.html")
    assert sentences(page, "finding") == [
        "“Title” is still open, and so is not scored. The highest chance is 80%, which Model "
        "gives Owls."
    ]
    latest = Page(page).tables["The latest chances, 2025"]
    assert column(latest, "Model") == {"Owls": "80%", "Bats": "20%", "Cods": "0%", "Dabs": "0%"}


def test_the_page_shows_the_paths_the_growth_of_skill_and_the_surprises(season):
    season.write("data/outlooks/final.csv", FINAL.assign(happened=[0, 1, 0, 0])).ok("build")
    page = Page(season.page("outlooks/title.html"))
    lines = page.charts["Title, 2025: chances from Model"]["data"]["models"]
    assert {line["name"]: (line["y"], line["slot"] == 0) for line in lines} == {
        team + " ✓" * (team == "Bats"): (own, team == "Bats") for team, own in CHANCES.items()
    }
    growth = page.charts["Brier skill as the season runs: title"]["data"]["models"][0]["y"]
    errors = 0.25 + 0.49 + 0.04, 0.64 + 0.64, 2
    assert growth[::5] == pytest.approx([1 - error / 0.75 for error in errors], abs=1e-5)
    assert column(page.tables["The biggest surprises"], "Was given") == {
        "Bats": "0%",
        "Owls": "100%",
    }


def test_models_are_compared_on_shared_dates_and_sureness_counts_seasons(project):
    table = seasons(6)
    table = table[(table["model"] == "sharp") | (table["predicted_at"].str[-2:] > "10")]
    project.write("data/outlooks/a.csv", table).ok("build", "--strict")
    table["brier"] = (table["chance"] - table["happened"]) ** 2
    shared = table[table["predicted_at"].str[-2:] > "10"].groupby("model")["brier"].mean()
    page = Page(project.page("outlooks/top-three.html"))
    row = page.tables["On shared entrants and dates"]["blunt"]
    assert row["Against sharp"].text == f"{shared['blunt'] / shared['sharp'] - 1:.1%} worse"
    assert (row["Shared entrants"].text, row["How sure"].text) == ("60", "beyond luck")
    # The naive score is the same in every season, so the interval is that of a plain mean.
    skills = 1 - table.query("model == 'sharp'").groupby("season")["brier"].mean() / 0.21
    found = pd.read_csv(project.site / "data/outlooks.csv").query("model == 'sharp'")
    assert found["brier_skill_high"].iloc[0] == pytest.approx(
        skills.mean() + t.ppf(0.975, 5) * skills.sem()
    )
    assert found.query("scope == 'season'")["brier_skill"].tolist() == pytest.approx([*skills])
    assert found.query("scope == 'season'")["brier_skill_low"].isna().all()
    curve = page.charts["Calibration: top three"]["data"]["curves"][0]
    middle = table.query("model == 'sharp' and 0.3 <= chance < 0.5")
    assert curve["y"][curve["x"].index(round(middle["chance"].mean(), 6))] == pytest.approx(
        middle["happened"].mean(), abs=1e-6
    )


def test_the_api_the_terminal_and_prose_agree(season):
    season.with_league().write(
        "content/a.md",
        'It is {{ figure("brier_first", question="Title") }}. {{ finding(question="title") }}\n\n'
        '{{ table("outlooks", season=2025) }}\n\n{{ chart("chances", question="title") }}',
    ).write("content/outlooks/title.md", "OUR WORDS").ok("build", "--strict")
    exported = pd.read_csv(season.site / "data/outlooks.csv")
    printed = pd.read_json(io.StringIO(season.ok("score", "--outlooks", "--format", "json").out))
    for table in exported, printed, sitegen.evaluate(ODDS, FINAL).outlooks():
        assert table["scope"].tolist() == ["all", "season"]
        assert table.iloc[0][[*EXPECTED]].to_dict() == pytest.approx(EXPECTED)
    finding = f"On “title”, Model has a Brier skill of {EXPECTED['brier_skill']:+.3f}"
    assert f"It is {EXPECTED['brier_first']:.4f}. {finding}" in words(season.page("a.html"))
    assert finding in season.ok("score").out and "OUR WORDS" in season.page("outlooks/title.html")
    assert list(Page(season.page()).tables["Outlooks, by question"]) == ["Title"]


def test_entrants_and_questions_stay_text(project):
    odd = {"Owls": "</script><img src=x>", "title": "=../<b>x"}
    project.write("data/outlooks/a.csv", ODDS.merge(FINAL).replace(odd)).ok("build", "--strict")
    assert "<img src=x>" not in project.page("outlooks/b-x.html")
    assert read_csv(project.page("data/outlooks.csv"))[0]["question"] == "'=../<b>x"


@pytest.mark.parametrize("has_matches", [False, True])
def test_an_archive_keeps_a_seasons_outlooks(season, has_matches):
    if has_matches:
        season.with_league()
    season.write("data/outlooks/final.csv", pd.concat([FINAL, FINAL[1:2].assign(team="Eels")]))
    before = figures(season)
    assert "Archived the outlooks of 2025" in season.ok("archive", "--season", "2025").out
    season.ok("build", "--strict")
    season.refuses("Already archived", command="archive", options=["--season", "2025"])
    season.write("data/outlooks/odds.csv", ODDS[:-4].replace({0.8: 0.7}))
    assert "archive lacks" in season.ok("check").err and figures(season) == before
    replace = ["--season", "2025", "--replace"]
    season.refuses("would lose 4 forecasts", command="archive", options=replace)
    for name in "odds", "final":
        (season.folder / f"data/outlooks/{name}.csv").unlink()
    season.ok("build", "--strict")
    assert figures(season) == before and before["naive_brier"] != pytest.approx(NAIVE)
    assert "DIFFERS" not in season.ok("archive", "--verify").out
    folder = "archive/all/2025_outlooks"
    report = season.page(f"{folder}/index.html")
    assert "<svg" in report and "<script" not in report
    assert json.loads(season.page(f"{folder}/manifest.json"))["outlooks"] == 12


def test_an_open_season_is_not_archived(project):
    project.write("data/outlooks/a.csv", ODDS)
    project.refuses("are open: title", command="archive", options=["--season", "2025"])
    assert "no finished season" in project.ok("archive", "--finished").out


def test_the_record_keeps_the_history_of_a_file_that_is_overwritten(project, clock):
    for week in WEEKS:
        latest = ODDS[ODDS["predicted_at"] == week].drop(columns="predicted_at")
        project.write("data/outlooks/a.csv", latest)
        clock(week)
        assert "Recorded 4 outlooks" in project.ok("record").err
        assert "Nothing new" in project.ok("record").err
    project.write("data/outlooks/final.csv", FINAL).ok("build", "--strict")
    assert figures(project) == pytest.approx(EXPECTED)
    assert "12 of 12 forecasts" in words(project.page("outlooks/title.html"))


def test_a_recorded_outlook_cannot_be_rewritten(league, clock):
    league.write("data/next.csv", "date,home,away,model,home_prob\n2025-05-03,Otters,Terns,elo,0.6")
    league.write("data/outlooks/a.csv", ODDS[ODDS["predicted_at"] < WEEKS[2]])
    assert "Recorded 1 forecast of 1 match and 4 outlooks" in league.ok("record").err
    league.write("data/outlooks/a.csv", ODDS.replace({0.8: 0.99}))
    assert "another chance on record" in league.write("data/outlooks/b.csv", FINAL).ok("build").err
    assert figures(league) == pytest.approx(EXPECTED)
    assert "Nothing new" in league.ok("record").err

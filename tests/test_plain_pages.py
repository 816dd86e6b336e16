"""Pages that say little, and say nothing that a reader could take the wrong way."""

import re

import numpy as np
import pandas as pd
import pytest
from reader import Page, matches, sentences
from support import RESULTS, read_csv, simulated_league, words

ROUND = "competitions/all-matches/2025/1.html"
MATCH = "date,round,home,away,home_score,away_score"


def call(project, columns, figures, score="2,1"):
    """What a round's page says of one forecast of Wales v Italy."""
    project.write("data/a.csv", f"{MATCH},{columns}\n2025-03-01,1,Wales,Italy,{score},{figures}")
    project.ok("build")
    return matches(project.page(ROUND))[0][1][""]


def test_the_leaderboard_has_six_columns_of_one_figure(sample_site):
    tables = Page((sample_site / "index.html").read_text()).tables
    brief, full = (
        tables[f"{name}: Overall"] for name in ("Leaderboard", "The leaderboard in full")
    )
    names = ["Model", "Brier skill", "Chance best", "Matches", "Accuracy", "RMSE"]
    for model, row in brief.items():
        assert [*row] == names
        assert [row[name].notes for name in names[1:]] == [[]] * 5
        assert [row[name].text for name in names] == [full[model][name].text for name in names]
    assert " to " in full["Club rating"]["Brier skill"].notes[0]


def test_no_column_is_a_scope_and_every_axis_has_a_title(sample_site):
    for path in sample_site.rglob("*.html"):
        html = "" if "archive" in path.parts else path.read_text()
        assert ">Scope<" not in html
        for figure in re.findall(r"<figure.*?</figure>", html, re.DOTALL):
            assert re.search(r'class="measure \w+">[^<]', figure), path
            assert 'class="measure dots"' in figure or re.search(r'class="across">[^<]', figure)


def test_the_models_page_is_a_table(project):
    log = simulated_league(rounds=40, noise={"sharp": 1, "blunt": 14})
    waiting = "date,home,away,model,home_prob\n2025-03-01,Team 1,Team 2,new,0.5"
    project.write("data/a.csv", log).write("data/b.csv", waiting).ok("build")
    table = Page(project.page("models/index.html")).tables["Models"]
    dates = "1 Mar 2023 to 29 Nov 2024"
    assert {model: [cell.text for cell in row.values()][1:] for model, row in table.items()} == {
        "sharp": ["1st of 2", "It leads", "–", "320", dates],
        "blunt": ["2nd of 2", "Almost certainly worse", "under 1%", "320", dates],
        "new": ["–", "–", "–", "0", "No result yet"],
    }


def test_the_data_page_lists_no_empty_file(league):
    league.ok("build")
    listed = re.findall(r'href="([\w-]+\.csv)"', league.page("data/index.html"))
    assert "metrics.csv" in listed and "comparisons.csv" not in listed
    assert all(read_csv(league.page(f"data/{name}")) for name in listed)


@pytest.fixture
def bookmakers(project):
    log = simulated_league(noise={"mine": 4, "Ace": 1, "Bell": 1, "Cove": 1})
    own, priced = log[log["model"] == "mine"], log[log["model"] != "mine"]
    odds = {"home_odds": 0.95 / priced["home_prob"], "away_odds": 0.95 / (1 - priced["home_prob"])}
    priced = priced.assign(**odds).drop(columns=["home_prob", "predicted_margin"])
    priced[[*odds]] = priced[[*odds]].clip(1.01)
    return project.write("data/mine.csv", own).write("data/odds.csv", priced.drop(index=[1, 3]))


def on_the_leaderboard(project):
    project.ok("build", "--strict")
    return set(Page(project.page()).tables["Leaderboard: Overall"]) - {"Naive model"}


def test_several_bookmakers_are_one_rival(bookmakers):
    bookmakers.write("content/a.md", '{{ figure("matches", model="Ace") }} were priced.')
    assert on_the_leaderboard(bookmakers) == {"mine", "Bell"}
    assert "count here as one rival. Left out: Ace and Cove." in words(bookmakers.page())
    assert "79 were priced." in bookmakers.page("a.html")
    assert "of 79 matches right" in bookmakers.page("models/ace.html")
    for export in "metrics", "comparisons", "predictions/league/2023":
        rows = read_csv(bookmakers.page(f"data/{export}.csv"))
        assert {row["model"] for row in rows} >= {"Ace", "Bell", "Cove"}
    assert bookmakers.page("data/metrics.csv") == bookmakers.export()


def test_which_bookmakers_are_shown(bookmakers):
    assert on_the_leaderboard(bookmakers.settings('benchmark = "Cove"')) == {"mine", "Cove"}
    own = pd.read_csv(bookmakers.folder / "data/mine.csv")
    bookmakers.write("data/mine.csv", own[1:])  # which leaves one match to Bell alone
    assert on_the_leaderboard(bookmakers) == {"mine", "Cove", "Bell"}
    assert len(on_the_leaderboard(bookmakers.settings('bookmakers = "each"'))) == 4
    (bookmakers.folder / "data/mine.csv").unlink()
    assert on_the_leaderboard(bookmakers.settings("")) == {"Ace", "Bell", "Cove"}


def test_a_bookmaker_that_alone_prices_a_target_stays(bookmakers):
    odds = pd.read_csv(bookmakers.folder / "data/odds.csv")
    odds["home_spread"] = np.where(odds["model"] == "Ace", -3.5, np.nan)
    bookmakers.write("data/odds.csv", odds).settings('benchmark = "Bell"')
    assert on_the_leaderboard(bookmakers) == {"mine", "Bell", "Ace"}


def test_the_download_of_upcoming_forecasts_has_every_bookmaker(bookmakers, clock):
    match = "date,competition,home,away,model,{}\n"
    odds = "".join(f"2025-04-26,League,Team 0,Team 1,{name},1.5,2.6\n" for name in ("Ace", "Bell"))
    bookmakers.write("data/next_odds.csv", match.format("home_odds,away_odds") + odds)
    own = match.format("home_prob") + "2025-04-26,League,Team 0,Team 1,mine,0.6"
    bookmakers.write("data/next.csv", own).ok("record")
    assert on_the_leaderboard(bookmakers) == {"mine", "Bell"}
    upcoming = read_csv(bookmakers.page("data/upcoming.csv"))
    assert {row["model"] for row in upcoming} == {"mine", "Ace", "Bell"}


def test_a_tick_stands_beside_the_pick_that_earned_it(project):
    project.settings('draws = "half"')
    assert call(project, "home_prob,draw_prob", "0.35,0.4").startswith("✓ Picks Wales. Draw 40%")
    project.settings("")
    assert call(project, "home_prob,draw_prob", "0.35,0.4").startswith("✗ Draw 40%")


@pytest.mark.parametrize(
    ("figures", "said"),
    [
        ("0.5,", "½ Even at 50%"),
        ("0.503,", "✓ Wales 50.3%"),
        ("0.4998,", "✗ Italy just over 50%"),
        ("0.5,-3", "✗ Picks Italy. Even at 50%, Italy to win by 3.0"),
        (",13", "✓ Wales to win by 13.0"),
    ],
)
def test_no_forecast_reads_as_a_toss_up_or_a_result(project, figures, said):
    assert call(project, "home_prob,predicted_margin", figures) == said


def test_each_mark_of_a_draw_has_its_key(project):
    assert call(project, "home_prob", "0.7", score="1,1") == "½ Wales 70%"
    assert "½ is half credit, for a drawn match" in words(project.page(ROUND))
    # Only the match to come has a chance of a draw.
    to_come = "date,home,away,model,home_prob,draw_prob\n2025-03-08,Team 0,Team 1,sharp,0.5,0.2"
    project.write("data/a.csv", simulated_league()).write("data/b.csv", to_come).ok("build")
    assert "striped for that of a draw" in words(project.page("teams/team-0.html"))


def test_several_latest_rounds_are_a_week(project):
    north = simulated_league()
    project.write("data/a.csv", north).ok("build")
    assert "<h2>The latest round" in project.page() and "atest week" not in project.page()
    south = simulated_league(1).assign(competition="South")
    project.write("data/b.csv", south.replace("Team", "Club", regex=True)).ok("build")
    assert "<h2>The latest week" in project.page() and "atest round" not in words(project.page())
    assert "Latest week" in Page(project.page()).tables["Recent form"]["sharp"]


def test_every_round_leads_to_the_next(project):
    log = simulated_league(rounds=3)
    log.loc[(log["season"] == 2024) & (log["round"] > 1), ["home_score", "away_score"]] = np.nan
    project.write("data/a.csv", log).ok("build")
    path, seen = project.site / "competitions/league/2023/1.html", []
    while found := re.search(r'rel="next" href="(.*?)">(.*?) →', path.read_text()):
        seen.append(found[2])
        previous, path = path, (path.parent / found[1]).resolve()
        back = re.search(r'rel="prev" href="(.*?)"', path.read_text())[1]
        assert (path.parent / back).resolve() == previous
    assert seen == ["Round 2", "Round 3", "2024: Round 1", "Round 2, to come", "Round 3"]


def test_a_forecast_on_record_is_shown_beside_the_one_that_replaced_it(project, clock):
    tips = "date,round,home,away,home_prob,predicted_at\n2025-04-26,4,Seals,Otters,{},{}"
    project.settings('timezone = "UTC"').write("data/results.csv", RESULTS)
    project.write("data/tips.csv", tips.format(0.77, "2025-04-23")).ok("record")
    project.write("data/tips.csv", tips.format(0.2, "2025-04-25"))
    project.write("data/results.csv", f"{RESULTS}2025-04-26,Bay Cup,2025,4,Seals,Otters,3,30")
    project.ok("build")
    ((_, calls),) = matches(project.page("competitions/bay-cup/2025/4.html"))
    assert calls == {"": "✓ Otters 80% not on record; on record was Seals 77%"}


@pytest.mark.parametrize(
    "labels",
    [["Cup 2010", "Cup 2014", "2018", "Cup 2022", "Cup 2026"], ["S1", "S2", "2018", "S3", "S4"]],
)
def test_a_year_with_no_season_leaves_a_gap(project, labels):
    years = 2010, 2014, 2022, 2026
    names = dict(zip(years, [label for label in labels if label != "2018"], strict=True))
    log = simulated_league(seasons=years)
    project.write("data/a.csv", log.assign(season=log["season"].map(names))).ok("build")
    chart = Page(project.page()).charts["Brier skill by season"]
    assert chart["params"]["labels"] == labels
    assert [y is None for y in chart["data"]["models"][0]["y"]] == [0, 0, 1, 0, 0]


def test_matches_with_a_blank_group_are_a_group(project):
    log = simulated_league()
    log["derby"] = np.where(log["round"] <= 3, "yes", "")
    project.settings('groups = ["derby"]').write("data/a.csv", log).ok("build")
    table = Page(project.page("breakdowns/index.html")).tables["Brier skill by derby"]
    assert {name: row["sharp"].notes[-1] for name, row in table.items()} == {
        "yes": "24 matches",
        "not stated": "56 matches",
    }


def test_figures_have_their_units(project):
    project.write("data/a.csv", simulated_league()).ok("build")
    verdicts = Page(project.page("models/sharp.html")).tables
    assert "Difference in Brier score" in verdicts["Verdicts on probabilities"]["blunt"]
    assert "Difference in squared margin error" in verdicts["Verdicts on margins"]["blunt"]
    team = project.page("teams/team-0.html")
    assert (
        "Over-rated by, in margin a match" in Page(team).tables["Each model on this team"]["sharp"]
    )
    assert "its margin (its score less its opponent's) was" in sentences(team, "detail")[0]


def test_models_that_share_matches_are_not_said_to_share_none(project):
    """Each version forecast every match, but one gave chances and the other margins."""
    log = simulated_league(noise={"elo": 2})
    old = log.assign(version="v1", predicted_margin=np.nan)
    new = log.assign(version="v2", home_prob=np.nan, backtest=True)
    project.write("data/a.csv", pd.concat([old, new])).ok("build")
    text = words(project.page("models/elo.html"))
    assert "They have no probabilities for the same match" in text
    assert not re.search("share no|no shared|never met", text)


def test_a_link_to_compare_leads_to_a_rival_that_can_be_compared(project):
    log = simulated_league(noise={"best": 1, "bridge": 5, "early": 9, "alone": 9})
    seasons = {"best": [2024], "bridge": [2023, 2024], "early": [2023]}
    shared = log[[year in seasons.get(m, []) for m, year in log[["model", "season"]].to_numpy()]]
    alone = simulated_league(seasons=[2022], noise={"alone": 9})
    project.write("data/a.csv", pd.concat([shared, alone])).ok("build")
    assert "compare.html?a=early&amp;b=bridge&amp;on=brier" in project.page("models/early.html")
    assert "compare.html?" not in project.page("models/alone.html")


def test_a_badge_has_room_for_wide_characters(project):
    log = simulated_league(noise={"a": 1, "b": 2})
    project.settings('[models.a]\nname = "予測模型"\n[models.b]\nname = "Form"')
    project.write("data/a.csv", log).ok("build")
    wide, narrow = (re.search(r'textLength="(\d+)', project.page(f"badges/{m}.svg")) for m in "ab")
    assert (int(wide[1]), int(narrow[1])) == (45, 26)  # four characters of 11 pixels, or of 6.4

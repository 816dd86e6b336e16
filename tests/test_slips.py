"""Slips and oddities that people's files really have."""

import pandas as pd
import pytest
from support import read_csv, simulated_league

LOG = "date,home,away,home_score,away_score,home_prob\n"


def source(project, text, settings=""):
    return project.write("data/a.csv", text).settings(f'[[sources]]\nfiles = "data/*"\n{settings}')


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("FC Hólt", "FC Holt"),
        ("L'Ivel", "L’Ivel"),
        ("St. Ives", "St Ives"),
        ("Bodø-Sør", "Bodo Sor"),
    ],
)
def test_a_row_repeated_with_other_accents_or_marks_counts_once(project, one, other):
    rows = (f"{name},{name},2025-04-05,{name},Bats,2,1,0.6\n" for name in (one, one, other))
    project.write("data/a.csv", f"competition,pick,{LOG}{''.join(rows)}").ok("check", "--strict")
    assert project.scored()[["competition", "home"]].to_numpy().tolist() == [[one, one]]


def test_teams_that_differ_by_a_mark_can_be_kept_apart(project):
    project.write("data/a.csv", f"{LOG}2025-04-05,León,Leon,2,1,0.6\n2025-04-05,ガス,カス,2,1,0.6")
    assert "ガス" not in project.refuses("same team", "[teams]")
    assert project.settings('[teams]\n"León" = []\nLeon = []').counts() == {"scored": 2}


def test_an_archive_that_holds_a_match_under_two_spellings_still_opens(project):
    rows = "2025-04-05,Hólt,Bats,2,1,0.6\n2025-04-05,Holt,Bats,2,1,0.6\n"
    project.write("data/a.csv", LOG + rows).settings('[teams]\n"Hólt" = []\nHolt = []')
    project.ok("archive", "--season", "2025")
    project.settings("").ok("archive", "--verify")
    assert project.metrics("Model")["n_pick"] == 1


@pytest.mark.parametrize("bye", ["Cods,BYE,1,0,1,", "(bye),Cods,,,0,", "Cods,,,,,Bye"])
def test_a_bye_is_no_match(project, bye):
    rows = f"2025-04-05,Owls,Bats,2,1,0.6,\n2025-04-05,{bye}"
    done = project.write("data/a.csv", f"{LOG.strip()},status\n{rows}").ok("check", "--strict")
    assert "1 row skipped" in done.out and project.counts() == {"scored": 1}


@pytest.mark.parametrize("game_3", ["Owls,Bats", "Bats,Owls"])
@pytest.mark.parametrize("round_", ["", "Final"])
@pytest.mark.parametrize("is_listed", [False, True])
def test_a_game_that_was_never_needed_is_not_scored(project, game_3, round_, is_listed):
    days = "2025-04-05,Owls,Bats", "2025-04-08,Owls,Bats", "2025-05-01,Owls,Cods"
    project.write(
        "data/results.csv", "date,home,away,round,outcome\n" + f",{round_},1\n".join([*days, ""])
    )
    head = "date,home,away,round,home_prob" + ",outcome" * is_listed
    project.write("data/tips.csv", f"{head}\n2025-04-10,{game_3},{round_},0.9")
    assert project.counts() == {"not played" if is_listed else "unmatched": 1}


def test_ids_may_start_again_each_year(project):
    rows = ["1,2024-04-05,Owls,Bats,2,1,0.6", "1,2025-04-05,Owls,Bats,0,1,0.3"]
    rows += ["2,2024-04-05,Cods,Dabs,2,1,0.7", "2,2025-04-05,Eels,Dabs,2,1,0.8"]
    rows += ["1,2026-04-05,Owls,Bats,,,0.1"]
    project.write("data/a.csv", f"match_id,{LOG}" + "\n".join(rows)).ok("check", "--strict")
    assert project.counts() == {"scored": 4, "upcoming": 1}


def winter(first_day, rounds):
    league = simulated_league(seasons=[2023], rounds=rounds, noise={"elo": 2})
    dates = pd.Timestamp(first_day) + pd.to_timedelta(league["round"] - 1, "W")
    return league.assign(date=dates).drop(columns=["season", "round"])


@pytest.mark.parametrize("order", ["as played", "newest first", "sorted", "one file"])
def test_dates_a_year_early_from_january_are_refused(project, order):
    league = winter("2023-11-04", 14)
    stale = league.assign(date=league["date"].map(lambda day: day.replace(year=2023)))
    if order != "one file":
        project.write("data/tips.csv", league.drop(columns=["home_score", "away_score"]))
        stale = stale.drop(columns=["model", "home_prob", "predicted_margin"])
    rows = {"newest first": stale[::-1], "sorted": stale.sort_values("date")}.get(order, stale)
    said = project.write("data/results.csv", rows).refuses(
        "results.csv", "2023-01-06", "year early"
    )
    project.settings(said.splitlines()[-1]).ok("check")


def test_a_list_by_team_or_last_years_results_are_no_stale_year(project):
    league = winter("2023-01-07", 52)
    project.write("data/a.csv", league.sort_values(["home", "date"])).ok("check", "--strict")
    next_year = league.assign(date=league["date"] + pd.DateOffset(years=1))[:20]
    project.write("data/a.csv", league.drop(columns=["model", "home_prob", "predicted_margin"]))
    project.write("data/b.csv", next_year.drop(columns=["home_score", "away_score"])).ok("check")


@pytest.mark.parametrize(
    ("starts", "seasons"),
    [
        (["2019-10-26"], {"2019-20": 160}),
        (["2019-10-26", "2020-09-12"], {"2019-20": 160, "2020-21": 160}),
        (["2019-07-13", "2020-07-11"], {"2019-20": 160, "2020-21": 160}),
    ],
)
def test_a_season_that_runs_past_1_july_stays_whole(project, starts, seasons):
    project.write("data/a.csv", pd.concat(winter(start, 40) for start in starts))
    assert project.scored()["season"].astype(str).value_counts().to_dict() == seasons


EXTRA = "date,home,away,home_prob,draw_prob,{}\n2025-04-05,Owls,Bats,0.4,0.3,{}"
ONE_CELL = 'columns = { score = "final" }\n'


@pytest.mark.parametrize(
    ("headers", "cells", "settings", "regular_goals"),
    [
        ("final", "1-2 aet (1-1)", ONE_CELL, 1),
        ("final", '"2:1 n.V. (1:1, 0:1)"', ONE_CELL + 'first = { score = "away" }\n', 1),
        ("final", "1-2 (OT)", ONE_CELL, -1),
        ("final,ft", "1-2,1-1", 'columns = { score = "final", regular_score = "ft" }\n', 1),
        ("home_score,away_score,status", "1,2,After extra time", "", -1),
        ("home_score,away_score,extra_time", "1,2,yes", "", -1),
        ("home_score,away_score,regular_home_score,regular_away_score", "1,2,1,1", "", 1),
    ],
)
def test_extra_time_needs_a_setting(project, headers, cells, settings, regular_goals):
    def result(rule):
        source(project, EXTRA.format(headers, cells), f'{settings}score_after = "{rule}"')
        return (
            project.scored()[["outcome", "actual_margin", "home_score"]].fillna(-1).iloc[0].tolist()
        )

    source(project, EXTRA.format(headers, cells), settings).refuses("row 2", "score_after")
    assert result("regular-time") == [0.5, 0, regular_goals]
    assert result("extra time") == [0, -1, 1]
    two_way = EXTRA.format(headers, cells).replace("0.3", "")
    assert source(project, two_way, settings).scored()["outcome"].tolist() == [0]


@pytest.mark.parametrize(
    ("cell", "outcome"), [("1-2 (1-1)", 0), ("1-1 aet (4-3)", 0.5), ("1-1 (4-3 pens)", 0.5)]
)
def test_a_half_time_score_or_a_shoot_out_needs_no_setting(project, cell, outcome):
    source(project, EXTRA.format("final", cell), ONE_CELL)
    assert project.scored()["outcome"].tolist() == [outcome]


def test_a_second_leg_is_not_taken_to_have_been_level(project):
    legs = EXTRA.format("final", "1-0\n2025-04-12,Bats,Owls,0.4,0.3,{}")
    project.write("data/a.csv", legs.format("2-0 aet"))
    project.settings(f'score_after = "regular-time"\n[[sources]]\nfiles = "data/*"\n{ONE_CELL}')
    project.refuses("row 3", "second leg")
    project.write("data/a.csv", legs.format("2-0 aet (1-0)"))
    assert project.scored()["actual_margin"].tolist() == [1, 1]


@pytest.mark.parametrize(
    ("header", "won", "mapping"),
    [("won", ("Owls", "Dabs"), 'columns = { winner = "won" }\n'), ("outcome", (1, 0), "")],
)
def test_a_winner_with_the_lower_score(project, header, won, mapping):
    rows = "2025-04-05,Owls,Bats,120,160,0.6,{}\n2025-04-05,Cods,Dabs,100,150,0.6,{}".format(*won)
    text = f"{LOG.strip()},{header}\n{rows}"
    assert "row 3" not in source(project, text, mapping).refuses("row 2", "result_from")
    source(project, text, f'{mapping}result_from = "winner"').ok("archive", "--season", "2025")
    project.ok("check", "--strict")
    results = project.scored()[["outcome", "actual_margin"]].fillna(0)
    assert results.to_numpy().tolist() == [[0, -50], [1, 0]]


@pytest.mark.parametrize(
    "cell", ["02-Jan", "Feb-01", "1-Mär", "2025-02-01 00:00:00", "01/02/2025", "45689", "02:01:00"]
)
def test_a_score_that_a_spreadsheet_made_a_date(project, cell):
    text = f"date,home,away,home_prob,final\n2025-04-05,Owls,Bats,0.6,{cell}"
    (message,) = source(project, text, ONE_CELL).refuses("row 2", "as Text").splitlines()
    assert f'"{cell}" is a date or a time, not a score' in message


def test_init_explains_scores_that_became_dates(project, tmp_path):
    league = simulated_league(noise={"elo": 2})[["date", "home", "away", "home_prob"]]
    (tmp_path / "log.csv").write_text(
        league.assign(score=["02-Jan", "1-0", "01-Mar", "0-2"] * 20).to_csv(index=False)
    )
    said = project.run("init", "--from", tmp_path / "log.csv").err + project.run("check").err
    assert "is a date or a time, not a score" in said


def test_one_number_is_not_a_level_score(project):
    text = "date,home,away,home_prob,final\n2025-04-05,Owls,Bats,0.6,3"
    source(project, text, ONE_CELL).refuses("is one number")


def test_check_counts_a_result_once_beside_odds(project):
    text = f"{LOG.strip()},home_odds,away_odds\n2025-04-05,Owls,Bats,2,1,0.6,1.5,3"
    assert ": 1 result, 2 predictions" in project.write("data/a.csv", text).ok("check").out


@pytest.mark.parametrize(
    ("competition", "settings", "label"),
    [
        ("Women's Super League", "", "women"),
        ("Frauen-Bundesliga", "", "women"),
        ("League U21", "", "U21"),
        ("Second", '[competitions.Second]\nsquad = "reserves"', "reserves"),
    ],
)
def test_a_clubs_teams_have_a_page_each(project, competition, settings, label):
    men = simulated_league(noise={"elo": 2})
    women = simulated_league(seed=1, rounds=6, noise={"elo": 2}).assign(competition=competition)
    project.write("data/a.csv", pd.concat([men, women])).settings(settings).ok("build", "--strict")
    assert "20 matches" in project.page("teams/team-0.html")
    assert "12 matches" in project.page(f"teams/team-0-{label.lower()}.html")
    # Downloads keep the names in the data, and so can be read back.
    downloads = [path.read_text() for path in project.site.glob("data/predictions/*/2024.csv")]
    assert {row["home"] for text in downloads for row in read_csv(text)} == set(men["home"])
    assert f"({label})" in project.ok("predict").out

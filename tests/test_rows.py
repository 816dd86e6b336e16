"""What cells mean, and what `[[sources]]` and the other settings change."""

import math

import pytest
from pytest import approx
from support import PREDICTIONS, RESULTS

from sitegen.reading import dates


def one_row(project, **cells):
    cells = {"date": "2025-04-05", "home": "Otters", "away": "Herons", "actual_margin": 10} | cells
    return project.write("data/a.csv", ";".join(cells) + "\n" + ";".join(map(str, cells.values())))


@pytest.mark.parametrize(
    ("cells", "home", "draw"),
    [
        ({"home_prob": "64%"}, 0.64, math.nan),
        ({"home_prob": 0.5, "away_prob": 0.48}, 0.5, 0.02),
        ({"home_prob": 0.5, "away_prob": 0.49}, 0.5, math.nan),
        ({"home_prob": 0.5, "draw_prob": 0.3}, 0.5, 0.3),
        ({"home_odds": 1.25, "away_odds": 4}, 0.8 / 1.05, math.nan),
        ({"home_odds": 2, "draw_odds": 4, "away_odds": 2.5}, 0.5 / 1.15, 0.25 / 1.15),
        ({"home_moneyline": -300, "away_moneyline": "+150"}, 0.75 / 1.15, math.nan),
        ({"home_moneyline": "-1,900", "away_moneyline": "+1,900"}, 0.95, math.nan),
        ({"home_moneyline": 100, "draw_moneyline": 300, "away_moneyline": 300}, 0.5, 0.25),
        ({"home_prob": 0.6, "home_odds": 9, "away_odds": 1.1}, 0.6, math.nan),
        ({"home_prob": "n/a", "home_odds": 2, "away_odds": 2}, 0.5, math.nan),
    ],
)
def test_probabilities(project, cells, home, draw):
    row = one_row(project, **cells).scored().query("model == 'Model'").iloc[0]
    assert (row["home_prob"], row["draw_prob"]) == approx((home, draw), nan_ok=True)


@pytest.mark.parametrize(
    ("cells", "margin"),
    [
        ({"home_spread": "-3,5"}, 3.5),
        ({"predicted_home_score": 21, "predicted_away_score": 24, "home_spread": -9}, -3),
        ({"predicted_margin": 2, "home_spread": -9, "margin": 40}, 2),
    ],
)
def test_margins(project, cells, margin):
    assert one_row(project, **cells).scored().query("model == 'Model'")[
        "predicted_margin"
    ].tolist() == [margin]


def test_picks_only_and_outcomes_only(project):
    figures = one_row(project, actual_margin="", outcome=0, pick="HERONS").metrics("Model")
    assert (figures["accuracy"], figures["n_prob"], figures["n_margin"]) == (1, 0, 0)


@pytest.mark.parametrize(
    ("cells", "mentions"),
    [
        ({"home_prob": 64}, ["percent = true", '"64"']),
        ({"home_prob": -0.1}, ["not a probability"]),
        ({"home_prob": 0.7, "away_prob": 0.6}, ["add up to 1.3"]),
        ({"away_prob": 0.6}, ["no home_prob"]),
        ({"home_odds": 0.9, "away_odds": 2}, ["decimal odds"]),
        ({"home_odds": 2}, ["no away_odds"]),
        ({"home_moneyline": 1.9, "away_moneyline": 200}, ["moneyline"]),
        ({"home_score": 3, "away_score": ""}, ["no away_score"]),
        ({"home_score": "3l", "away_score": 3}, ["a.csv, row 2", "home_score", "3l"]),
        ({"predicted_margin": "inf"}, ["not a number"]),
        ({"outcome": 2}, ["0.5"]),
        ({"pick": "Seals"}, ["Seals", "neither team"]),
        ({"backtest": "maybe", "pick": "Otters"}, ["true or false"]),
        ({"away": ""}, ["no opponent"]),
        ({"away": "otters"}, ["same team"]),
        ({"date": ""}, ["no date"]),
        ({"date": "2025-02-30"}, ["not a date"]),
        ({"date": "04/05/2025"}, ["date_format"]),
        ({"date": "2199-01-01"}, ["2199-01-01", "played"]),
    ],
)
def test_faulty_cells(project, cells, mentions):
    one_row(project, **cells).refuses(*mentions)


def test_problems_come_together_and_a_flood_is_cut(project):
    project.write("data/a.csv", "date,home,away,home_prob\n" + "2025-04-05,A,B,x\n" * 30).write(
        "data/b.csv", "p,q\n1,2\n"
    )
    said = project.refuses("b.csv", "row 6", "25 more")
    assert "row 7" not in said


def test_rows_are_numbered_as_a_spreadsheet_shows_them(project):
    project.write(
        "data/a.csv",
        'Title\n\ndate,home,away,home_prob,note\n2025-04-05,A,B,0.5,"two\nlines"\n\n'
        "2025-04-06,A,B,x\n",
    )
    project.refuses("row 6")


@pytest.mark.parametrize(
    ("text", "format", "moment"),
    [
        ("17-Feb-19", None, "2019-02-17"),
        ("Sat 2nd Sept 2023", None, "2023-09-02"),
        ("02.03.24", None, "2024-03-02"),
        ("14/08/55", None, "1955-08-14"),
        ("2024/3/2 7:35 pm", None, "2024-03-02T19:35:00"),
        ("2 March 2024, 19h35", None, "2024-03-02T19:35:00"),
        ("2024-03-02 23:35:00 -0800", None, "2024-03-02T23:35:00-08:00"),
        ("2024-03-02 09:00 UTC", None, "2024-03-02T09:00:00+00:00"),
        ("2024-01-06 13:30 MST", None, "2024-01-06T13:30:00-07:00"),
        ("2024-01-06 13:30 NZDT", None, "2024-01-06T13:30:00+13:00"),
        ("2024-07-06 13:30 AEST", None, "2024-07-06T13:30:00+10:00"),
        ("2024-01-06 1:30 p.m. (EET)", None, "2024-01-06T13:30:00+02:00"),
        ("2024-01-06 13:30 GMT+1", None, "2024-01-06T13:30:00+01:00"),
        ("6 Jan 2024 13:30 UTC−3:30", None, "2024-01-06T13:30:00-03:30"),
        ("2024-01-06 13:30 Asia/Kolkata", None, "2024-01-06T13:30:00+05:30"),
        ("06/01/2024 13:30:05", "%d/%m/%Y %T", "2024-01-06T13:30:05"),
        ("13:30 06/01/2024", "%R %d/%m/%Y", "2024-01-06T13:30:00"),
        ("06/01/2024  9.30", "%d/%m/%Y %k.%M", "2024-01-06T09:30:00"),
        ("20240302", None, "2024-03-02"),
        ("45353.75", None, "2024-03-02T18:00:00"),
        ("02/03/2024", "%d/%m/%y", "2024-03-02"),
        ("02/03/24 15:00", "%m/%d/%Y", "2024-02-03T15:00:00"),
        ("24-03-02", "%y-%m-%d", "2024-03-02"),
        ("2024-03-02", "%d/%m/%y", "2024-03-02"),
    ],
)
def test_date_spellings(text, format, moment):
    assert {dates.iso(*found) for found in dates.readings(text, format) if found} == {moment}


TIMED = "date,time,home,away,outcome,home_prob,predicted_at\n{},{},A,B,1,0.6,2024-07-06 {}"


@pytest.mark.parametrize(
    ("day", "time"),
    [
        ("2024-07-06", "13:30 UTC+1"),
        ("2024-07-06", "14:30 CEST"),
        ("2024-07-06", "13:30 IST"),
        ("2024-07-06", "Sat 13:30 Uhr"),
        ("2024-07-06", "13.30"),
        ("2024-07-06", "1330"),
        ("2024-07-06", "0.5625"),
        ("20240706", "13:30"),
        ("45479", "1:30 PM"),
        ("2024-07-06 00:00:00", "1899-12-31 13:30:00"),
    ],
)
def test_a_kick_off_keeps_its_time(project, day, time):
    project.settings('timezone = "Europe/Dublin"')
    assert project.write("data/a.csv", TIMED.format(day, time, "13:29")).counts() == {"scored": 1}
    assert project.write("data/a.csv", TIMED.format(day, time, "13:31")).counts() == {"late": 1}


@pytest.mark.parametrize(
    ("zone", "mention"), [("IST", "Asia/Kolkata"), ("MST", "America/Phoenix"), ("XYZ", "not know")]
)
def test_a_zone_that_is_in_doubt_is_refused_by_name(project, zone, mention):
    text = TIMED.format("2024-07-06", f"13:30 {zone}", "09:00")
    project.write("data/a.csv", text).refuses("row 2", f"time zone {zone}", mention)


def test_a_column_cannot_mix_day_first_and_month_first(project):
    project.write(
        "data/a.csv", "date,home,away\n13/04/2025,A,B\n14/04/2025,A,B\n04/15/2025,A,B\n"
    ).refuses("row 4", "other way round")


def test_names(project):
    project.write(
        "data/a.csv",
        "date,home,away,model,pick,outcome\n2025-04-05,NA,Béziers,None,NA,1\n"
        "2025-04-06,BE\u0301ZIERS ,NA,none,NA,1\n2025-04-07,Béziers,NA,None,NA,0\n",
    )
    rows = project.scored()
    assert rows["home"].tolist() == ["NA", "Béziers", "Béziers"]
    assert (set(rows["model"]), rows["pick"].tolist()) == ({"None"}, [1, -1, -1])


def test_a_stray_full_stop_is_pointed_out(league):
    league.write("data/elo.csv", PREDICTIONS.replace("elo,0.4", "elo.,0.4"))
    assert 'row 3: "elo." and "elo"' in league.ok("check").err


def test_set_beats_the_path_which_beats_a_column(project):
    project.write(
        "data/2020/Elo/week_07.csv",
        "home,away,season,competition,outcome,home_prob\nA,B,1999,Cup,1,0.6\n",
    )
    project.settings(
        '[[sources]]\nfiles = "data/{season}/{model}/week_{round}.csv"\nset = { model = "set" }\n'
        '[[sources]]\nfiles = "data/**"\npercent = true'
    )
    assert project.scored().iloc[0][["season", "round", "model", "competition"]].tolist() == [
        "2020",
        "7",
        "set",
        "Cup",
    ]


def test_a_column_for_each_model(project):
    project.write(
        "data/a.csv",
        "day,t1,t2,outcome,home_prob,a,b,level\n2025-04-05,A,B,1,0.1,60,,x\n"
        "2025-04-06,A,C,0,0.1,30,45,x\n",
    )
    project.settings(
        '[[sources]]\nfiles = "data/a.csv"\npercent = true\ncolumns = { date = "Day", home = '
        '"t1", away = "t2", level = "" }\n'
        '[sources.models.first]\nhome_prob = "a"\n[sources.models.second]\nhome_prob = "b"'
    )
    rows = project.scored()
    assert list(zip(rows["model"], rows["home_prob"], strict=True)) == [
        ("first", 0.6),
        ("first", 0.3),
        ("second", 0.45),
    ]
    assert rows["level"].isna().all()


def test_fractions_under_percent_are_refused(league):
    league.settings('[[sources]]\nfiles = "data/elo.csv"\npercent = true').refuses("is a fraction")


def test_placeholder_scores(project):
    rows = "".join(f"2025-04-05,H{n},A{n},0,0,0,0.6\n" for n in range(3))
    project.write(
        "data/a.csv",
        "date,home,away,home_score,away_score,done,home_prob\n2025-03-01,A,B,0,0,100.0,0.6\n"
        f"{rows}",
    )
    project.refuses("0-0", "`played`")
    assert project.settings(
        '[[sources]]\nfiles = "data/a.csv"\nplayed = { done = 100 }'
    ).counts() == {"scored": 1, "upcoming": 3}


@pytest.mark.parametrize(
    ("text", "mentions"),
    [
        ('drawz = "half"', ["drawz", '"draws"']),
        ('draws = "some"', ["draws", "exclude"]),
        ("[models.elo]\nhindsite = true", ["models.elo.hindsite", '"hindsight"']),
        ('[models.elo]\ndraws = "half"', ["top of the file"]),
        ("[models.elo]\nmargin_scale = 0", ["margin_scale", "greater than 0"]),
        ("title = Rugby", ["not valid TOML", "title = Rugby"]),
        ('timezone = "Europe/Londn"', ["Europe/London"]),
        ('url = "javascript:alert(1)"', ["https://"]),
        ('accent = "red; }"', ["accent"]),
        ('benchmark = "ello"', ["benchmark", '"elo"']),
        ('[teams]\nA = ["X"]\nB = ["x"]', ["both"]),
        ('[competitions.A]\nseason_starts = "August"', ["08-01"]),
        ('[sources]\nfiles = "x"', ["double brackets"]),
        ("[[sources]]\npercent = true", ["files is required"]),
        ('[[sources]]\nfiles = "data/{seson}.csv"', ['"season"']),
        ('[[sources]]\nfiles = "data/*"\ndate_format = "dd/mm/yyyy"', ["%d/%m/%Y"]),
        ('[[sources]]\nfiles = "data/*"\ncolumns = { team1 = "home" }', ["team1", "left"]),
        ('[[sources]]\nfiles = "data/*"\ncolumns = { level = "roud" }', ["roud", '"round"']),
        ('[models.a]\naverage_of = ["b"]\n[models.b]\naverage_of = ["a"]', ["circle"]),
        ('[models.elo]\naverage_of = ["elo"]', ["another name"]),
    ],
)
def test_faulty_settings(league, text, mentions):
    league.settings(text).refuses("sitegen.toml", *mentions)


def test_settings_that_apply_to_nothing_are_warnings(league):
    league.settings(
        '[models.eloo]\nhindsight = true\n[competitions."Bay Cupp"]\nlevel = "Pro"\n[[sources]]\n'
        'files = "elo.csv"'
    )
    assert league.ok("check").err.count("warning:") == 3
    league.refuses("eloo", "Bay Cupp", "no file fits", options=["--strict"])


def test_settings_saved_by_notepad(league):
    league.write("sitegen.toml", 'draws = "Correct"\r\n'.encode("utf-8-sig"))
    assert league.metrics()["accuracy"] == 0.8


def test_check_says_how_each_file_was_read(league):
    league.write(
        "data/results.csv",
        (RESULTS + "Total\n2025-04-26,Bay Cup,2025,4,Seals,Otters,,\n").replace(",", ";"),
    )
    out = league.ok("check").out
    assert "data/results.csv (UTF-8 text, semicolons): 5 results, 1 fixture, 1 row skipped" in out
    assert "5  scored, of which 0 moved and 0 flipped" in out


@pytest.mark.parametrize(
    ("cells", "settings", "warning"),
    [
        ({"Home Win Prob": 0.6}, "", '"Home Win Prob" went unread'),
        ({"home_odds": 1.85, "X": 3.6, "away_odds": 4.2}, "", "draw_odds"),
        (
            {"status": "FT"},
            '[[sources]]\nfiles = "data/*"\nplayed = { status = "Finished" }',
            '"FT"',
        ),
    ],
)
def test_signs_of_a_misread_file(project, cells, settings, warning):
    assert warning in one_row(project, **cells).settings(settings).ok("check").err


def test_check_lists_ignored_columns(project):
    assert "ignored: Venue" in one_row(project, Venue="x").ok("check").out

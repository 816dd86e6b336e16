"""Forecasts on record before the match."""

import shutil
import time
from datetime import datetime

import pandas as pd
import pytest
from reader import matches
from repositories import clone, commit_and_push, connect, git, published
from support import RESULTS, copy_fixture, read_csv, simulated_league, tree, words

from sitegen.basics.problems import Problems
from sitegen.ratings.predict import predict
from sitegen.settings.config import load_settings

HEAD = "date,home,away,model,home_prob"
TIPS = f"{HEAD}\n2025-04-26,Seals,Otters,elo,0.77\n2025-04-27,Herons,Terns,elo,0.4\n"
PLAYED = """\
date,home,away,home_score,away_score
2025-04-26,Seals,Otters,3,30
2025-04-27,Herons,Terns,8,9
"""


@pytest.fixture
def recorded(project, clock):
    project.settings('timezone = "UTC"').write("data/results.csv", RESULTS)
    project.write("data/tips.csv", TIPS).ok("record")
    return project


def record(project):
    files = sorted(project.folder.glob("content/record/*"))
    return {path.name: read_csv(path.read_text()) for path in files}


def chances(project):
    return project.scored()["home_prob"].tolist()


def test_ten_weeks_of_one_overwritten_file(project, remote, clock):
    league = simulated_league(seasons=[2024], rounds=10)
    results = league.drop(columns=["model", "home_prob", "predicted_margin"]).drop_duplicates()
    tips = league.drop(columns=["home_score", "away_score"])
    connect(project.settings('timezone = "Europe/London"'), remote)
    for week, own in tips.groupby("round"):
        clock(pd.Timestamp(own["date"].iat[0]) - pd.Timedelta(hours=30))
        project.write("data/tips.csv", own).write(
            "data/results.csv", results[results["round"] < week]
        )
        assert (
            "Recorded 8 forecasts of 4 matches" in project.ok("publish", "--record", "--strict").err
        )
        commit_and_push(project.folder)
    # Afterwards, the author mends one miss and deletes another.
    project.write("data/results.csv", results).write(
        "data/tips.csv", own.assign(home_prob=[0.2, *own["home_prob"][1:]])[:-1]
    )
    project.refuses("The record stands", command="publish", options=["--strict"])
    project.ok("publish")

    pages = clone(remote, "pages", "-b", "gh-pages").folder
    scored = pd.read_csv(pages / "data/predictions/league/2024.csv")
    keys = ["date", "home", "model", "home_prob", "predicted_margin"]
    assert sorted(scored[keys].to_numpy().tolist()) == sorted(league[keys].to_numpy().tolist())
    assert scored["recorded"].all() and scored["predicted_at"].nunique() == 10
    assert pd.read_csv(pages / "data/metrics.csv")["n_recorded"].unique().tolist() == [40]
    assert "On record before the match : 40 of 40" in words(
        (pages / "models/sharp.html").read_text()
    )
    assert len([path for path in published(remote) if path.startswith("record/2024")]) == 10


def test_only_what_is_new_or_changed_is_added(recorded, clock):
    before = tree(recorded.folder / "content/record")
    assert list(before) == ["2025-04-24T093000Z.csv"]
    clock("2025-04-25 08:00")
    assert "Nothing new" in recorded.ok("record").err
    recorded.write("data/tips.csv", TIPS.replace("0.4", "0.45"))
    assert "Would record 1 forecast" in recorded.ok("record", "--dry-run").err
    assert tree(recorded.folder / "content/record") == before
    recorded.ok("record")
    assert tree(recorded.folder / "content/record").items() >= before.items()
    assert [row["home_prob"] for row in record(recorded)["2025-04-25T080000Z.csv"]] == ["0.45"]
    recorded.write("data/played.csv", PLAYED).ok("build", "--strict")
    assert chances(recorded) == [0.77, 0.45]
    assert recorded.counts() == {"scored": 2, "superseded": 1}


def test_two_records_in_one_second_both_stay(recorded):
    recorded.write("data/tips.csv", TIPS.replace("0.4", "0.45")).ok("record")
    assert list(record(recorded)) == ["2025-04-24T093000Z.csv", "2025-04-24T093001Z.csv"]


@pytest.mark.parametrize(
    ("kick_off", "is_recorded"),
    [
        ("2025-04-24 09:31", True),
        ("2025-04-24 09:30", False),
        ("2025-04-23", False),
        ("2025-04-24T10:00+01:00", False),
    ],
)
def test_a_match_that_has_kicked_off_is_left_out(project, clock, kick_off, is_recorded):
    project.settings('timezone = "UTC"').write(
        "data/tips.csv", f"{HEAD}\n{kick_off},Seals,Otters,elo,0.7"
    )
    said = project.ok("record").err
    assert (bool(record(project)), "having kicked off: 1 match" in said) == (
        is_recorded,
        not is_recorded,
    )


def test_a_kick_off_with_no_zone_that_may_have_passed_is_a_question(project, clock):
    project.write("data/tips.csv", f"{HEAD}\n2025-04-24 15:00,Seals,Otters,elo,0.7")
    project.refuses("Set timezone", command="record")


def test_a_changed_forecast_that_claims_no_later_time_does_not_count(recorded):
    recorded.write("data/played.csv", PLAYED).write("data/tips.csv", TIPS.replace("0.77", "0.2"))
    assert "The record stands" in recorded.ok("build").err
    assert chances(recorded) == [0.77, 0.4]


def test_a_later_forecast_in_time_is_scored_but_is_not_on_record(recorded):
    later = f"{HEAD},predicted_at\n2025-04-26,Seals,Otters,elo,0.2,2025-04-25 12:00\n"
    recorded.write("data/played.csv", PLAYED).write("data/tips.csv", later).ok("build", "--strict")
    assert chances(recorded) == [0.2, 0.4] and recorded.metrics()["n_recorded"] == 1
    assert [calls[""] for _, calls in matches(recorded.page())] == [
        "✓ Otters 80% not on record; on record was Seals 77%",
        "✓ Terns 60% on record 24 Apr 2025, 09:30 UTC",
    ]


@pytest.mark.parametrize("tips", [TIPS, HEAD], ids=["kept", "overwritten"])
def test_it_follows_aliases_and_moved_fixtures_and_counts_once(recorded, tips):
    played = PLAYED.replace("Seals", "Grey Seals").replace("04-27", "05-20")
    recorded.write("data/played.csv", played).write("data/tips.csv", tips)
    recorded.settings('timezone = "UTC"\n[teams]\n"Grey Seals" = ["Seals"]').ok("build", "--strict")
    assert recorded.counts() == {"scored": 2} and recorded.metrics()["n_recorded"] == 2


def test_an_unmatched_forecast_counts_once_too(recorded):
    recorded.write(
        "data/played.csv", PLAYED.replace("Herons", "Cranes") + "2025-06-01,Terns,Seals,1,2"
    )
    assert recorded.counts() == {"scored": 1, "unmatched": 1}


def test_it_keeps_groups_and_versions_but_no_other_column(project, clock):
    tips = f"{HEAD},version,weather,stake\n2025-04-26,Seals,Otters,elo,0.77,v3,wet,PRIVATE\n"
    project.settings('timezone = "UTC"\ngroups = ["weather"]').write("data/tips.csv", tips).ok(
        "record"
    )
    project.write("data/tips.csv", HEAD).write("data/played.csv", PLAYED).ok("build", "--strict")
    (row,) = read_csv(project.page("data/predictions/all-matches/2025.csv"))
    assert (row["version"], row["weather"]) == ("v3", "wet")
    assert not [name for name, content in tree(project.folder).items() if b"PRIVATE" in content]


def test_the_record_and_the_upcoming_forecasts_are_published(recorded):
    recorded.ok("build", "--strict")
    assert (
        tree(recorded.site / "record").items() >= tree(recorded.folder / "content/record").items()
    )
    assert [row["home_prob"] for row in read_csv(recorded.page("data/upcoming.csv"))] == [
        "0.77",
        "0.4",
    ]
    assert "The witness is the public history" in words(recorded.page("record/index.html"))


def test_a_project_with_no_record_shows_none_of_this(league):
    league.ok("build")
    files = tree(league.site)
    assert not [name for name in files if name.startswith("record/")]
    assert not [n for n, text in files.items() if b"on record" in text or b"n_recorded" in text]


@pytest.mark.parametrize("was", ["altered", "removed"])
def test_publish_guards_the_record_and_the_site_remembers(recorded, remote, was):
    connect(recorded, remote).ok("publish")
    path = recorded.folder / "content/record/2025-04-24T093000Z.csv"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert "Nothing changed" in recorded.ok("publish").err
    path.write_text(path.read_text().replace("0.77", "0.2")) if was == "altered" else path.unlink()
    recorded.refuses(f"{path.name} was {was}", "--amend-record", command="publish")
    recorded.ok("publish", "--amend-record")
    recorded.write("data/played.csv", PLAYED).ok("publish")
    assert f"{path.name} was {was} on" in git(remote, "show", "gh-pages:record/index.html")
    assert "changed since it was published" in git(remote, "show", "gh-pages:index.html")


def test_an_archive_keeps_the_marks(recorded):
    recorded.write(
        "data/played.csv",
        PLAYED.replace("date,", "competition,date,").replace("\n2", "\nBay Cup,2"),
    )
    before = recorded.export()
    recorded.ok("archive", "--season", "2025")
    recorded.ok("build", "--strict")
    assert recorded.export() == before
    for folder in "data", "content/record":
        shutil.rmtree(recorded.folder / folder)
    assert recorded.export() == before and recorded.metrics()["n_recorded"] == 2


def test_a_record_in_format_1_opens_whole(project):
    """The fixture is never regenerated: it stands for the records that users already hold."""
    copy_fixture("record-format-1", project.folder / "content/record")
    project.settings('groups = ["weather"]').write("data/played.csv", PLAYED).ok(
        "build", "--strict"
    )
    (row,) = read_csv(project.page("data/predictions/cup/2025.csv"))
    names = "model", "version", "home_prob", "weather", "predicted_at", "recorded"
    assert [row[name] for name in names] == [
        "elo",
        "v1",
        "0.7",
        "wet",
        "2025-04-24T09:30:00+00:00",
        "true",
    ]


def test_a_renamed_or_newer_file_is_refused(recorded):
    path = recorded.folder / "content/record/2025-04-24T093000Z.csv"
    path = path.rename(path.with_name("2025-04-20T093000Z.csv"))
    recorded.refuses("has been renamed")
    path.write_text(path.read_text().replace("\n2,", "\n9,"))
    recorded.refuses("format 9", "Upgrade")


@pytest.mark.parametrize("prices", ["home_odds,away_odds", "home_spread,note"])
def test_recording_prices_changes_no_name_and_no_figure(project, clock, prices):
    head = f"date,home,away,model,home_prob,predicted_margin,{prices},actual_margin"
    rows = "{0},Seals,Otters,book,,,1.5,3,{1}\n{0},Seals,Otters,me,0.6,2,1.25,5,{1}\n"
    project.write(
        "data/a.csv", f"{head}\n{rows.format('2025-04-19', 3)}{rows.format('2025-04-26', '')}"
    )
    before = project.export()
    project.ok("record")
    assert [row.rsplit(",", 2)[0] for row in project.export().splitlines()[1:]] == [
        row.rsplit(",", 1)[0] for row in before.splitlines()[1:]
    ]
    assert "Nothing new" in project.ok("record").err


DOUBLEHEADERS = 'timezone = "UTC"\n[[sources]]\nfiles = "data/*.csv"\ndoubleheaders = true'
EARLY, LATE = "2025-04-26 13:00,Seals,Otters,elo,0.8\n", "2025-04-26 19:00,Seals,Otters,elo,0.3\n"


@pytest.mark.parametrize(
    ("weeks", "scored"),
    [
        ([LATE], [[0.3, 0]]),
        ([LATE, EARLY + LATE], [[0.8, 1], [0.3, 0]]),
        ([EARLY + LATE, LATE.replace("0.3", "0.2")], [[0.8, 1], [0.2, 0]]),
    ],
)
def test_each_game_of_a_doubleheader_keeps_its_own_record(project, clock, weeks, scored):
    for rows in weeks:
        project.settings(DOUBLEHEADERS).write("data/tips.csv", f"{HEAD}\n{rows}").ok("record")
    results = (
        "date,home,away,outcome\n2025-04-26 13:00,Seals,Otters,1\n2025-04-26 19:00,Seals,Otters,0"
    )
    project.write("data/results.csv", results).ok("check", "--strict")
    assert project.scored()[["home_prob", "outcome"]].to_numpy().tolist() == scored


def test_tomorrows_game_of_a_series_is_not_scored_today(project, clock):
    series = f"{HEAD}\n2025-04-26,Seals,Otters,elo,0.7\n2025-04-27,Seals,Otters,elo,0.2\n"
    project.write("data/tips.csv", series).ok("record")
    project.write("data/tips.csv", HEAD).write(
        "data/a.csv", "date,home,away,outcome\n2025-04-26,Seals,Otters,1"
    )
    assert chances(project) == [0.7] and project.counts() == {"scored": 1, "upcoming": 1}


@pytest.mark.parametrize(
    "tips",
    [TIPS, TIPS.replace("home_prob", "pick").replace("0.77", "Seals").replace("0.4", "Terns")],
    ids=["chances", "picks"],
)
def test_a_renamed_model_is_noticed_and_an_alias_joins_it(project, clock, tips):
    recorded = project.write("data/tips.csv", tips)
    recorded.ok("record")
    recorded.write("data/played.csv", PLAYED).write("data/tips.csv", tips.replace("elo", "glicko"))
    recorded.settings(recorded.ok("check").err.partition("sitegen.toml:\n")[2]).ok(
        "check", "--strict"
    )
    assert recorded.counts() == {"scored": 2} and recorded.metrics("glicko")["n_recorded"] == 2


@pytest.mark.parametrize("scores", ["", ",home_score,away_score"])
def test_ids_may_start_again_each_week(project, clock, scores):
    for row in "2025-04-26,Seals,Otters,elo,0.77,1", "2025-04-27,Herons,Terns,elo,0.4,1":
        project.write("data/tips.csv", f"{HEAD},match_id{scores}\n{row}").ok("record")
    assert chances(project.write("data/played.csv", PLAYED)) == [0.77, 0.4]


def test_a_result_with_only_an_id_finds_its_record(project, clock):
    project.write("data/tips.csv", f"{HEAD},match_id\n2025-04-26,Seals,Otters,elo,0.77,m7").ok(
        "record"
    )
    assert chances(project.write("data/tips.csv", "match_id,outcome\nm7,1")) == [0.77]


def test_when_a_version_is_withdrawn_the_other_is_recorded_as_standing(project, clock):
    old, new = "2025-04-26,Seals,Otters,elo,0.7,v1\n", "2025-04-26,Seals,Otters,elo,0.4,v2\n"
    project.write("data/tips.csv", f"{HEAD},version\n{old}{new}").ok("record")
    assert "Nothing new" in project.ok("record").err
    project.write("data/tips.csv", f"{HEAD},version\n{new}").ok("record")
    assert "Nothing new" in project.ok("record").err
    assert chances(project.write("data/played.csv", PLAYED)) == [0.4]


def test_a_cancelled_match_leaves_no_warning_once_its_season_is_archived(recorded):
    played = (
        "date,competition,home,away,outcome,status\n2025-04-26,Bay Cup,Seals,Otters,,cancelled\n"
    )
    recorded.write("data/played.csv", f"{played}2025-04-27,Bay Cup,Herons,Terns,1,")
    recorded.ok("archive", "--season", "2025")
    shutil.rmtree(recorded.folder / "data")
    recorded.ok("build", "--strict")


def test_predict_gives_its_time_an_offset_once_there_is_a_record(project, clock):
    """The record is in UTC, which a bare local time could not be set against."""

    def predict_at(time):
        now = datetime.fromisoformat(time)
        label = predict(project.folder, load_settings(project.folder), Problems(), now).label
        return pd.read_csv(project.folder / label).iloc[-1]

    games = "date,home,away,actual_margin\n2025-04-19,A,B,{}\n2025-04-27,A,B,\n"
    project.write("data/games.csv", games.format(5))
    predict_at("2025-04-23T21:00:00+12:00")
    project.ok("record")
    project.write("data/games.csv", games.format(-20))
    revised = predict_at("2025-04-24T08:00:00-07:00")
    assert revised["predicted_at"] == "2025-04-24T08:00:00-07:00"
    project.write("data/games.csv", games.format(-20).replace("B,\n", "B,3\n"))
    assert chances(project)[-1] == pytest.approx(revised["home_prob"])


def test_two_tipsters_who_agree_are_not_taken_for_one(project, clock):
    tips = "date,home,away,model,pick\n2025-04-26,Seals,Otters,north,Seals\n"
    project.write("data/tips.csv", tips + "2025-04-26,Seals,Otters,south,Seals").ok("record")
    project.write("data/tips.csv", tips).ok("check", "--strict")


@pytest.fixture
def in_los_angeles(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "America/Los_Angeles")
        time.tzset()
        yield
    time.tzset()


def test_tonights_match_can_be_recorded_west_of_utc(project, clock, in_los_angeles):
    clock("2025-04-27 01:00")  # six in the evening, on the 26th
    assert "Recorded 2 forecasts" in project.write("data/tips.csv", TIPS).ok("record").err
    project.write("data/played.csv", PLAYED).ok("check", "--strict")
    assert project.counts() == {"scored": 2} and project.metrics()["n_recorded"] == 2


@pytest.mark.parametrize("made", ["2025-04-26", "2025-04-26 15:00"])
def test_the_matchs_own_date_is_no_later_time(recorded, made):
    changed = f"{HEAD},predicted_at\n{made},Seals,Otters,elo,0.2,{made}\n"
    recorded.write("data/played.csv", PLAYED).write("data/tips.csv", changed)
    assert "The record stands" in recorded.ok("check").err
    assert chances(recorded) == [0.77, 0.4]


@pytest.mark.parametrize("stale_time", ["2025-04-23 08:00", "2025-04-25 20:00"])
def test_a_stale_copy_never_overrules_a_newer_record(project, clock, stale_time):
    row = f"{HEAD},predicted_at\n2025-04-26,Seals,Otters,elo,{{}},{{}}\n"
    stale = row.format(0.77, stale_time)
    project.settings('timezone = "UTC"').write("data/tips.csv", stale).ok("record")
    clock("2025-04-25 09:00")
    project.write("data/tips.csv", row.format(0.2, "")).ok("record")
    clock("2025-04-25 21:00")
    assert "Nothing new" in project.write("data/tips.csv", stale).ok("record").err
    assert chances(project.write("data/played.csv", PLAYED)) == [0.2]


ODDS = "date,home,away,home_prob,home_odds,away_odds\n2025-04-26,Seals,Otters,0.7,{},{}\n"


def test_the_bookmakers_odds_are_not_recorded(project, clock):
    fixtures = "date,home,away,home_odds,away_odds\n2025-04-27,Herons,Terns,2,2"
    project.write("data/fixtures.csv", fixtures).write("data/tips.csv", ODDS.format(2, 2))
    assert "Recorded 1 forecast" in project.ok("record").err
    ((row,),) = record(project).values()
    assert (row["model"], row["home_prob"]) == ("Model", "0.7")


def test_odds_in_an_old_record_give_way_to_those_in_data(project):
    head = "record_format,recorded_at,date,home,away,model,home_prob,predicted_at,scored\n"
    row = "1,2025-04-24T09:30:00Z,{},market,0.5,,true\n"
    rows = row.format("2025-04-26,Seals,Otters") + row.format("2025-04-27,Herons,Terns")
    project.write("content/record/2025-04-24T093000Z.csv", head + rows)
    project.write("data/tips.csv", ODDS.format(1.25, 5)).write("data/played.csv", PLAYED)
    project.ok("check", "--strict")
    market = project.scored().query("model == 'market'")
    assert market[["home_prob", "recorded"]].to_numpy().tolist() == [[0.8, False], [0.5, False]]


def test_replacing_an_archive_needs_the_record(recorded):
    recorded.write("data/played.csv", PLAYED).ok("archive", "--season", "2025")
    shutil.rmtree(recorded.folder / "content/record")
    options = "--season", "2025", "--replace"
    recorded.refuses("2 of them on record", "content/record/", command="archive", options=options)
    (next(recorded.folder.glob("content/archive/all*/*/predictions.csv"))).write_text("damaged")
    recorded.refuses("2 of them on record", command="archive", options=options)


def test_a_dry_run_lists_what_publishing_with_the_record_would_change(project, clock, remote):
    connect(project.write("data/tips.csv", TIPS), remote)
    listed = project.ok("publish", "--record", "--dry-run").out.split()[1::2]
    assert not (project.folder / "content/record").exists()
    project.ok("publish", "--record")
    assert "record/2025-04-24T093000Z.csv" in listed and sorted(listed) == sorted(published(remote))


def test_when_one_version_changes_the_others_are_recorded_with_it(project, clock):
    tips = (
        f"{HEAD},version\n2025-04-26,Seals,Otters,elo,0.7,v1\n2025-04-26,Seals,Otters,elo,{{}},v2\n"
    )
    project.write("data/tips.csv", tips.format(0.4)).ok("record")
    clock("2025-04-25 09:30")
    project.write("data/tips.csv", tips.format(0.3)).ok("record")
    _, second = record(project).values()
    assert {row["version"]: row["home_prob"] for row in second} == {"v1": "0.7", "v2": "0.3"}

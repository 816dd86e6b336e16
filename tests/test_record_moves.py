"""A recorded forecast ends on its own match or on none, whatever becomes of the fixtures."""

import random
import shutil

import pandas as pd
import pytest

TIPS = "date,home,away,home_prob\n"
RESULTS = "date,home,away,outcome,status\n"
LATER = "2025-09-01,Gnus,Hens,1,\n"  # so that no match before it is still to come


def on_record(project, *tips):
    project.settings('timezone = "UTC"').write("data/tips.csv", TIPS + "\n".join(tips)).ok("record")
    return project.write("data/tips.csv", TIPS)


def scored(project):
    return [
        (f"{row.date:%m-%d}", row.home_prob, row.recorded)
        for row in project.analysis().scores.itertuples()
    ]


@pytest.mark.parametrize("status", ["cancelled", "void", "walkover"])
def test_a_cancelled_match_is_not_the_next_meeting(project, clock, status):
    on_record(project, "2025-04-26,Owls,Bats,0.9")
    results = f"2025-04-26,Owls,Bats,,{status}\n2025-06-01,Owls,Bats,0,\n"
    project.write("data/results.csv", RESULTS + results).ok("check", "--strict")
    assert project.counts() == {"not played": 1}


@pytest.mark.parametrize("listed", ["", "2025-04-26,Owls,Bats,,postponed\n"])
def test_it_never_overrules_another_matchs_own_forecast(project, clock, listed):
    on_record(project, "2025-04-26,Owls,Bats,0.9")
    project.write("data/results.csv", f"{RESULTS}{listed}2025-06-01,Owls,Bats,0,")
    done = project.write("data/tips.csv", f"{TIPS}2025-06-01,Owls,Bats,0.3").ok("check")
    assert scored(project) == [("06-01", 0.3, False)]
    said = "not moved to Owls v Bats on 2025-06-01, of which the model has another forecast"
    assert said in done.out and (said in done.err) == (not listed)


@pytest.mark.parametrize("played", ["2025-04-23", "2025-04-24", "2025-04-24 09:00"])
def test_it_never_moves_to_a_match_that_may_have_started(project, clock, played):
    on_record(project, "2025-04-25,Owls,Bats,0.9")
    project.write("data/results.csv", f"{RESULTS}{played},Owls,Bats,1,\n{LATER}")
    assert "may have started" in project.ok("check").err and scored(project) == []


@pytest.mark.parametrize("meeting", ["04-28", "06-01"])
def test_a_mistyped_opponent_finds_no_other_match(project, clock, meeting):
    on_record(project, "2025-04-26,Owls,Bats,0.9")
    results = f"2025-04-26,Owls,Cods,1,\n2025-{meeting},Owls,Bats,1,\n"
    assert "unmatched" in project.write("data/results.csv", RESULTS + results).ok("check").err
    assert scored(project) == []


def test_two_games_that_were_rained_out_are_not_one_replay(project, clock):
    on_record(project, "2025-04-26,Owls,Bats,0.9", "2025-04-27,Owls,Bats,0.8")
    project.write("data/results.csv", f"{RESULTS}2025-06-01,Owls,Bats,1,")
    assert project.counts() == {"unmatched": 2}


@pytest.mark.parametrize(("played", "tips"), [("04-26", ""), ("05-19", "2025-05-19,Owls,Bats,0.9")])
def test_a_match_that_is_brought_forward_stays_on_record(project, clock, played, tips):
    on_record(project, "2025-05-20,Owls,Bats,0.9").write("data/tips.csv", TIPS + tips)
    project.write("data/results.csv", f"{RESULTS}2025-{played},Owls,Bats,1,").ok(
        "check", "--strict"
    )
    assert scored(project) == [(played, 0.9, True)] and project.counts() == {"scored": 1}


@pytest.mark.parametrize("mistyped", ["2025-04-25", "2025-05-26", "2026-04-26"])
@pytest.mark.parametrize("chance", [0.9, 0.6])
def test_a_corrected_date_leaves_no_ghost(project, clock, mistyped, chance):
    on_record(project, f"{mistyped},Owls,Bats,0.9")
    project.write("data/tips.csv", f"{TIPS}2025-04-26,Owls,Bats,{chance}")
    for _ in "before and after":  # recording the correction
        project.ok("build", "--strict")
        upcoming = pd.read_csv(project.site / "data/upcoming.csv")
        assert upcoming[["date", "home_prob"]].to_numpy().tolist() == [["2025-04-26", chance]]
        if "Nothing new" in project.ok("record").err:
            break


@pytest.mark.parametrize(("label", "old", "new"), [("match_id", "tbc", 7), ("season", "24-25", 25)])
def test_a_changed_label_is_the_same_match(project, clock, label, old, new):
    tips = f"{label},{TIPS}{{}},2025-04-26,Owls,Bats,{{}}"
    project.write("data/tips.csv", tips.format(old, 0.9)).ok("record")
    project.write("data/results.csv", f"{label},{RESULTS}{new},2025-04-26,Owls,Bats,1,")
    assert (
        "The record stands" in project.write("data/tips.csv", tips.format(new, 0.1)).ok("check").err
    )
    assert scored(project) == [("04-26", 0.9, True)]


def test_the_second_game_of_a_doubleheader_is_no_changed_id(project, clock):
    tips = f"match_id,{TIPS}a,2025-04-26,Owls,Bats,0.9\nb,2025-04-26,Owls,Bats,0.2"
    project.write("data/tips.csv", tips).ok("record")
    project.write("data/tips.csv", f"match_id,{RESULTS}a,2025-04-26,Owls,Bats,1,")
    assert scored(project) == [("04-26", 0.9, True)]
    assert project.counts() == {"scored": 1, "upcoming": 1}


@pytest.mark.parametrize("cancelled", ["2025-04-26,Owls,Eels", "2025-08-02,Owls,Bats"])
def test_a_cancelled_match_is_quiet_once_its_season_is_archived(project, clock, cancelled):
    on_record(project, f"{cancelled},0.9", "2025-04-27,Owls,Cods,0.6")
    results = f"{RESULTS}{cancelled},,cancelled\n2025-04-27,Owls,Cods,1,"
    project.write("data/results.csv", results).ok("archive", "--season", "2025")
    shutil.rmtree(project.folder / "data")
    assert project.counts() == {"scored": 1, "not played": 1}
    project.write("data/results.csv", f"{RESULTS}2026-01-20,Owls,Bats,1,").ok("check", "--strict")
    assert scored(project) == [("04-27", 0.6, True)]


def fixtures(rng):
    """Six teams over eight weeks, so that most meet again. Each forecast has its own chance."""
    rows = []
    for week in range(8):
        teams = rng.sample(["Owls", "Bats", "Cods", "Dabs", "Eels", "Foxes"], 6)
        day = pd.Timestamp("2025-04-26") + pd.Timedelta(weeks=week)
        rows += [(day, *teams[at : at + 2]) for at in (0, 2, 4)]
    table = pd.DataFrame(rows, columns=["date", "home", "away"])
    return table.assign(match_id=table.index + 1, season=2025, home_prob=(table.index + 30) / 100)


@pytest.mark.parametrize("seed", [*range(24), 57, 92, 100])
def test_each_ends_on_its_own_match_or_unscored_with_a_message(project, clock, seed):
    rng = random.Random(seed)
    games = fixtures(rng).drop(columns=rng.sample(["match_id", "season"], rng.randrange(3)))
    project.settings('timezone = "UTC"')
    for part in games[:12], games[12:]:
        clock(part["date"].min() - pd.Timedelta(days=10))
        project.write("data/tips.csv", part).ok("record")

    # Each result's margin says which match it is.
    now = games.assign(status="", actual_margin=games.index + 1)
    fates = [rng.choice(["moved", "cancelled", "dropped", *[""] * 5]) for _ in games.index]
    for at, fate in enumerate(fates):
        if fate == "moved":
            now.loc[at, "date"] += pd.Timedelta(days=rng.choice([-6, -2, -1, 1, 2, 5, 30, 60]))
        elif fate == "cancelled":
            now.loc[at, "status"] = "cancelled"
    now = now[[fate != "dropped" for fate in fates]]
    if "match_id" in now and rng.random() < 0.6:
        now["match_id"] = rng.sample(range(1, rng.choice([30, 900])), len(now))
    if "season" in now and rng.random() < 0.5:
        now["season"] = "2025-26"
    if rng.random() < 0.5:
        now = now.replace("Owls", "Barn Owls")
        project.settings('timezone = "UTC"\n[teams]\n"Barn Owls" = ["Owls"]')
    tips = now.drop(columns=["status", "actual_margin"])
    project.write("data/tips.csv", tips[: rng.choice([0, len(tips)])])
    project.write("data/results.csv", now.drop(columns="home_prob")).write(
        "data/z.csv", RESULTS + LATER
    )

    scores = project.analysis().scores
    assert (scores["home_prob"] * 100 - 29).round().tolist() == scores["actual_margin"].tolist()
    on_their_own = set(scores.loc[scores["recorded"], "actual_margin"] - 1)
    assert on_their_own >= {at for at, fate in enumerate(fates) if not fate}
    # A cancelled match is only counted, and every other is named.
    dataset = project.dataset()
    lost = sum(fate != "cancelled" for at, fate in enumerate(fates) if at not in on_their_own)
    counts = project.counts()
    named = {line.partition(":")[0] for line in dataset.remarks if "is not scored" in line}
    assert counts.get("unmatched", 0) + len(named) >= lost and "upcoming" not in counts

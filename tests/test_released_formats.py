"""Archives in format 3 and records in format 2, as 0.3.0 wrote them. Never regenerate these."""

from pytest import approx
from support import copy_fixture, read_csv


def test_an_archive_in_format_3_opens_whole(project):
    copy_fixture("archive-format-3", project.folder / "content/archive/cup/2025")
    copy_fixture("archive-format-3-outlooks", project.folder / "content/archive/cup/2025_outlooks")
    project.settings("[betting]").ok("archive", "--verify")
    project.ok("build", "--strict")
    metrics = project.metrics("elo")
    assert metrics["brier"] == approx((0.09 + 0.01 + 0.36) / 3)
    assert metrics["total_mae"] == approx((4 + 2 + 0) / 3)
    assert metrics["over_brier"] == approx((0.36 + 0.09 + 0.04) / 3)
    assert float(read_csv(project.page("data/bets.csv"))[0]["profit"]) == approx(0.8 - 1)
    outlooks = read_csv(project.page("data/outlooks.csv"))[0]
    assert float(outlooks["brier"]) == approx((0.25 + 0.09 + 0.04) / 3)


def test_a_record_in_format_2_opens_whole(project):
    copy_fixture("record-format-2", project.folder / "content/record")
    played = "date,competition,home,away,home_score,away_score\n2025-04-26,Cup,Seals,Otters,3,30"
    final = "competition,season,question,team,happened\n"
    final += "Cup,2025,title,Otters,1\nCup,2025,title,Seals,0"
    project.write("data/played.csv", played).write("data/outlooks/final.csv", final)
    project.ok("build", "--strict")
    metrics = project.metrics("elo")
    names = "n_recorded", "brier", "total_mae", "over_brier"
    assert [metrics[name] for name in names] == approx([1, 0.49, 3, 0.04])
    assert float(read_csv(project.page("data/outlooks.csv"))[0]["brier"]) == approx(0.16)

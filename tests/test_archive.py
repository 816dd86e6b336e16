import json
import re
import subprocess
import sys

import pandas as pd
import pytest
from support import (
    PREDICTIONS,
    REPOSITORY,
    SITEGEN,
    copy_fixture,
    odd_names,
    read_csv,
    run,
    simulated_league,
    tree,
)

from sitegen.reading.stored.archive_format import checksum

LEAGUE = simulated_league(rounds=8)
ARCHIVE = "content/archive/league/2023"


@pytest.fixture
def seasons(project):
    for season, rows in LEAGUE.groupby("season"):
        project.write(f"data/{season}.csv", rows)
    return project


@pytest.fixture
def archived(seasons):
    seasons.ok("archive", "--finished")
    return seasons


def test_the_report_is_self_contained_and_copied_byte_for_byte(archived):
    report = (archived.folder / ARCHIVE / "index.html").read_text(encoding="utf-8")
    assert not re.search(r"<script|https?:|src=", report)
    links = set(re.findall(r'<a [^>]*href="([^"]*)"', report))
    assert links >= {"results.csv", "predictions.csv", "metrics.csv", "../../../index.html"}
    assert all(
        part in report
        for part in ("<svg", "The race", "Biggest upsets", "Calibration: sharp", "Round 8")
    )
    assert "* -text" in (archived.folder / "content/archive/.gitattributes").read_text()
    archived.ok("build", "--strict")
    assert tree(archived.site / "archive/league/2023") == tree(archived.folder / ARCHIVE)
    assert "League 2023" in archived.page("archive/index.html")


EARLY = LEAGUE.assign(
    predicted_at=lambda t: t["season"].astype(str) + "-01-01T10:00+02:00",
    home_prob=0.5,
    version="v1",
)
KINDS = {
    "plain": (LEAGUE, ""),
    "odd names": (odd_names(), ""),
    "re-forecasts": (
        pd.concat([EARLY, LEAGUE.assign(predicted_at=LEAGUE["date"], version="v2")]),
        "",
    ),
    "derived and averaged": (
        LEAGUE.drop(columns="home_prob"),
        'benchmark = "blunt"\n[models.sharp]\nmargin_scale = 20\n[models.mean]\naverage_of = '
        '["sharp", "blunt"]',
    ),
    "three-way, excluded draws": (
        LEAGUE.assign(home_prob=LEAGUE["home_prob"] * 0.9, draw_prob=0.1),
        'draws = "exclude"',
    ),
    "doubleheaders": (
        pd.concat([LEAGUE, LEAGUE.assign(home_score=50)]),
        '[[sources]]\nfiles = "data/*"\ndoubleheaders = true',
    ),
    "no dates": (LEAGUE.drop(columns="date"), ""),
    "all defaults": (LEAGUE.drop(columns=["competition", "round"]), ""),
}


@pytest.mark.parametrize("kind", KINDS)
def test_figures_stay_the_same_when_a_season_leaves_data(project, kind):
    table, settings = KINDS[kind]
    project.write("data/a.csv", table).settings(settings).ok("build")
    before = {name: data for name, data in tree(project.site).items() if name.endswith(".csv")}
    model_page = re.findall(
        r"<main.*</main>",
        next(project.site.glob("models/[b+e]*")).read_text(encoding="utf-8"),
        re.DOTALL,
    )
    project.ok("archive", "--season", "2023")
    for remaining in table, table[table["season"] == 2024]:
        project.write("data/a.csv", remaining).ok("build", "--strict")
        assert tree(project.site).items() >= before.items()
        assert model_page[0] in next(project.site.glob("models/[b+e]*")).read_text(encoding="utf-8")
    project.ok("archive", "--verify")


OLD = LEAGUE[LEAGUE["season"] == 2023]


@pytest.mark.parametrize(
    ("live", "warning"),
    [
        (OLD.drop(columns=["home_score", "away_score"]), None),
        (OLD.drop(columns=["model", "home_prob", "predicted_margin"]), None),
        (OLD.assign(home_score=OLD["home_score"] + 1), "The archive stands"),
        (OLD.assign(home_prob=0.5), "not the one in its season's archive"),
        (OLD.assign(model=OLD["model"] + "2"), "not the one in its season's archive"),
        (OLD.replace("2023-03-01", "2023-02-01"), "not in its season's archive"),
    ],
)
def test_the_archive_stands_against_live_data(archived, live, warning):
    before = archived.export()
    said = archived.write("data/2023.csv", live).ok("build").err
    assert warning in said if warning else "warning" not in said
    assert archived.export() == before


def test_an_alias_renames_an_archived_competition(archived):
    archived.settings('[competitions.Elite]\naliases = ["League"]').ok("build", "--strict")
    assert "archived report" in archived.page("competitions/elite/2023/index.html")
    archived.refuses("Already archived", command="archive", options=["--season", "2023"])


def test_an_archive_in_format_2_counted_its_backtests(project):
    copy_fixture("archive-format-2-backtests", project.folder / "content/archive/league/2024")
    said = project.ok("archive", "--verify").out
    assert "n_pick of elo is 36, but the archive's data give 28: a model with enough live" in said
    assert (project.metrics()["n_pick"], project.metrics()["n_pick_backtest"]) == (28, 8)


def test_replacing_takes_a_flag_and_live_data(archived):
    archived.write("data/2023.csv", OLD.assign(home_prob=0.5))
    archived.refuses("--replace", command="archive", options=["--season", "2023"])
    archived.write(f"{ARCHIVE}/results.csv", "damaged").ok(
        "archive", "--season", "2023", "--replace"
    )
    assert {
        row["home_prob"]
        for row in read_csv((archived.folder / ARCHIVE / "predictions.csv").read_text())
    } == {"0.5"}
    (archived.folder / "data/2023.csv").unlink()
    before = tree(archived.folder)
    archived.refuses("2023", command="archive", options=["--season", "2023", "--replace"])
    assert tree(archived.folder) == before


def test_an_unfinished_season_takes_a_flag(seasons):
    seasons.write("data/next.csv", "date,home,away,home_prob\n2024-04-26,Team 1,Team 2,0.5")
    seasons.refuses(
        "1 upcoming match", "--unfinished", command="archive", options=["--season", "2024"]
    )
    assert not (seasons.folder / "content").exists()
    seasons.ok("archive", "--season", "2024", "--unfinished")


def test_choosing_seasons(seasons):
    seasons.write("data/cup.csv", OLD.assign(competition="Cup", home_score=OLD["home_score"] + 1))

    def would(*options):
        return re.findall("Would archive (.*)", seasons.ok("archive", "--dry-run", *options).out)

    assert would("--season", "2023") == ["Cup 2023", "League 2023"]
    assert would("--season", "2023", "--competition", "cup") == ["Cup 2023"]
    assert would("--finished") == ["League 2023"]
    assert not (seasons.folder / "content").exists()
    assert (
        seasons.run("archive").status
        == seasons.run("archive", "--finished", "--verify").status
        == 2
    )


def test_verify_finds_changed_bytes_and_wrong_figures(archived):
    metrics, manifest = (
        archived.folder / ARCHIVE / name for name in ("metrics.csv", "manifest.json")
    )
    archived.settings('draws = "exclude"').ok("archive", "--verify")
    pd.read_csv(metrics).assign(brier=0.1).to_csv(metrics, index=False)
    archived.refuses("metrics.csv has changed", command="archive", options=["--verify"])
    archived.refuses("metrics.csv has changed", command="build")
    stored = json.loads(manifest.read_text())
    stored["sha256"]["metrics.csv"] = checksum(metrics.read_bytes())
    manifest.write_text(json.dumps(stored))
    archived.refuses("brier of sharp is 0.1", command="archive", options=["--verify"])
    manifest.write_text('{"format": 99}')
    archived.refuses("format 99", "Upgrade")
    manifest.unlink()
    archived.refuses("manifest.json is missing")


def test_an_archive_in_format_1_opens_whole(project):
    """The fixture is never regenerated: it stands for the archives that users already hold."""
    copy_fixture("archive-format-1", project.folder / "content/archive/bay-cup/2025")
    project.ok("archive", "--verify")
    project.ok("build", "--strict")
    assert (project.metrics()["brier"], project.metrics("form")["n_pick"]) == (
        pytest.approx(0.182),
        3,
    )


def test_an_archive_in_format_2_opens_whole(project):
    copy_fixture("archive-format-2", project.folder / "content/archive/cup/2025")
    project.ok("archive", "--verify")
    project.ok("build", "--strict")
    assert project.metrics("pundit")["accuracy"] == pytest.approx(2 / 3)
    assert project.metrics("elo")["brier"] == pytest.approx((0.09 + 0.01 + 0.36) / 3)


def test_a_corrected_definition_is_reported_and_passes(project):
    folder = project.folder / "content/archive/cup/2025"
    copy_fixture("archive-format-1-excluded-draws", folder)
    said = project.ok("archive", "--verify").out
    assert (
        "brier of Model is 0.2024999" in said and "give 0.183673469388: with draws left out" in said
    )
    manifest = folder / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"format": 1', '"format": 2'))
    project.refuses("brier of Model", command="archive", options=["--verify"])


def test_the_samples_archive_verifies():
    assert "agree" in run("archive", REPOSITORY, "--verify").out


def test_replacing_never_loses_matches_by_accident(archived):
    archived.write("data/2023.csv", OLD.tail(2))
    options = ["--season", "2023", "--replace"]
    archived.refuses(
        "31 matches and 62 predictions", "--drop-missing", command="archive", options=options
    )
    assert (
        "2 scored predictions (it had 64)" in archived.ok("archive", *options, "--drop-missing").out
    )


REPLACE = ["--season", "2025", "--replace"]


def test_replacing_compares_the_forecasts_and_not_their_counts(league):
    league.ok("archive", "--season", "2025")
    league.write("data/elo.csv", PREDICTIONS.replace("elo", "new"))
    league.refuses("5 predictions (by elo)", command="archive", options=REPLACE)
    league.write("data/elo.csv", PREDICTIONS.replace("predicted_margin", "note"))
    league.refuses("5 predictions (by elo)", command="archive", options=REPLACE)
    league.write("data/elo.csv", PREDICTIONS.replace("0.7,", "0.75,")).ok("archive", *REPLACE)


def test_replacing_keeps_the_authors_own_files(league):
    league.ok("archive", "--season", "2025")
    mine = "content/archive/bay-cup/2025/"
    league.write(mine + "notes.md", "Wet year").write(mine + ".raw/a.txt", "a")
    league.ok("archive", *REPLACE)
    kept = tree(league.folder / mine)
    assert (kept["notes.md"], kept[".raw/a.txt"]) == (b"Wet year", b"a")


@pytest.mark.parametrize(
    ("days", "offered"),
    [
        (["2024-09-07", "2024-10-05", "2024-12-14", "2025-02-01"], []),
        (["2023-09-09", "2023-11-25", "2024-02-03", "2024-09-07", "2025-02-01"], []),
        (["2024-03-07", "2024-06-05", "2024-09-28", "2025-03-01"], ["2024"]),
        (["2024-08-07", "2024-09-28", "2025-03-01"], ["2024"]),
        (["2023-09-09", "2023-12-25", "2024-01-03", "2024-09-07"], ["2023-24"]),
    ],
)
def test_half_a_winter_season_is_not_finished(project, days, offered):
    rows = "".join(f"{day},A,B,{at % 2},A\n" for at, day in enumerate(days))
    done = project.write("data/a.csv", f"date,home,away,outcome,pick\n{rows}").ok(
        "archive", "--finished", "--dry-run"
    )
    assert re.findall(r"Would archive All matches (\S+)", done.out) == offered
    assert ("season_starts" in done.err) == (not offered)


def test_the_report_has_the_logo_and_the_authors_footer(seasons):
    seasons.write("content/logo.svg", "<svg/>").settings('logo = "content/logo.svg"').write(
        "templates/base.html", '{% extends "theme/base.html" %}{% block footer %}Mine{% endblock %}'
    ).ok("archive", "--finished")
    report = (seasons.folder / ARCHIVE / "index.html").read_text(encoding="utf-8")
    assert '<img src="data:image/svg+xml;base64,PHN2Zy8+"' in report
    assert re.search(r"<footer>\s*Mine\s*</footer>", report)


@pytest.mark.skipif(sys.platform != "linux", reason="it needs ulimit -v")
def test_with_little_address_space_it_works_or_explains_itself(seasons):
    command = ["sh", "-c", 'ulimit -v 8000000; exec "$@"', "sh", *SITEGEN, "archive", "--finished"]
    done = subprocess.run(command, cwd=seasons.folder, capture_output=True, text=True)
    is_written = (seasons.folder / ARCHIVE).exists()
    assert (done.returncode, "ulimit -v" in done.stderr) == (
        (0, False) if is_written else (1, True)
    )
    assert done.stderr.count("\n") <= 1


def test_an_archive_with_groups_versions_and_a_record_opens_whole(project):
    copy_fixture("archive-format-2-versions", project.folder / "content/archive/cup/2025")
    project.settings('groups = ["weather"]').ok("archive", "--verify")
    project.ok("build", "--strict")
    figures = project.metrics()
    assert (figures["brier"], figures["n_recorded"]) == (pytest.approx((0.09 + 0.16) / 2), 1)
    versions = read_csv(project.page("data/versions.csv"))[0]
    assert float(versions["difference"]) == pytest.approx((0.04 + 0.01 - 0.09 - 0.16) / 2)
    groups = read_csv(project.page("data/groups.csv"))
    assert [row["value"] for row in groups if row["group"] == "weather"] == ["dry", "wet"]

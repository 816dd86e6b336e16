"""Nothing is lost or left half-written, whatever goes wrong."""

import errno
import itertools
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import PREDICTIONS, RESULTS, RIVAL, SITEGEN, Project, simulated_league, tree

from sitegen.charts.scripts import chart_scripts


def visible(folder):
    return {name: data for name, data in tree(folder).items() if "/.sitegen-" not in f"/{name}"}


def test_only_stale_pages_are_removed(league):
    league.write("site/CNAME", "example.org").write("site/.git/HEAD", "x").write(
        "data/form.csv", RIVAL
    ).ok("build")
    league.write("site/models/mine.txt", "mine").write(
        "data/results.csv", RESULTS.replace("Bay Cup", "Gulf Cup")
    )
    (league.folder / "data/form.csv").unlink()
    league.ok("build")
    exists = [
        (league.site / name).exists()
        for name in (
            "CNAME",
            ".git/HEAD",
            "models/mine.txt",
            "models/form.html",
            "competitions/bay-cup",
        )
    ]
    assert exists == [True, True, True, False, False]


@pytest.mark.parametrize(
    ("name", "content"),
    [("data/elo.csv", PREDICTIONS.replace("0.7", "7")), ("templates/round.html", "{{ oops }}")],
)
def test_a_failed_build_changes_nothing(league, name, content):
    league.ok("build")
    before = tree(league.site)
    league.write("data/form.csv", RIVAL).write(name, content).refuses(command="build")
    assert tree(league.site) == before


@pytest.mark.parametrize(
    "out",
    [".", "..", "data", "data/site", "content/x", "templates", "link/site", "blog", "sitegen.toml"],
)
def test_unsafe_output_folders(league, out):
    (league.folder / "link").symlink_to(league.folder / "data")
    before = tree(league.settings("").write("blog/index.html", "mine").folder)
    league.refuses("output folder", command="build", options=["--out", league.folder / out])
    assert tree(league.folder) == before


def test_a_users_file_in_the_site_is_never_overwritten(league):
    league.ok("build")
    league.write("site/about.html", "mine").write("content/about.md", "new").refuses(
        "overwrite about.html", command="build"
    )
    assert league.page("about.html") == "mine"


def test_a_tampered_output_folder_reaches_nothing_outside_it(league):
    league.ok("build")
    league.write("elsewhere/elo.html", "mine")
    shutil.rmtree(league.site / "models")
    (league.site / "models").symlink_to(league.folder / "elsewhere")
    league.refuses("models", command="build")
    league.write("site/.sitegen-manifest.json", '{"files": ["../elsewhere/elo.html"]}').refuses(
        "damaged", command="build"
    )
    assert tree(league.folder / "elsewhere") == {"elo.html": b"mine"}


def test_with_out_the_project_is_not_written_to(league, tmp_path):
    before = tree(league.folder)
    league.ok("build", "--out", tmp_path / "new/out")
    assert tree(league.folder) == before
    assert sorted(path.name for path in (tmp_path / "new/out").glob(".*")) == [
        ".nojekyll",
        ".sitegen-manifest.json",
    ]


def test_an_unwritable_output_folder(league, monkeypatch):
    league.refuses(
        "Not a directory",
        command="build",
        options=["--out", league.write("file", "").folder / "file/out"],
    )

    def denied(path, *_, **__):
        raise PermissionError(errno.EACCES, "Permission denied", str(path))

    monkeypatch.setattr(Path, "mkdir", denied)
    league.refuses("site: Permission denied", command="build")


@pytest.mark.skipif(sys.platform != "linux", reason="XDG_CACHE_HOME sets the cache folder on Linux")
def test_a_damaged_or_unwritable_cache(league, tmp_path):
    def bundle(cache):
        subprocess.run(
            [*SITEGEN, "build", league.folder],
            env=os.environ | {"XDG_CACHE_HOME": str(cache)},
            check=True,
        )
        return next(league.site.glob("assets/vega.*")).read_bytes()

    good = bundle(tmp_path / "cache")
    cached = next((tmp_path / "cache/sitegen").glob("vega-*"))
    cached.write_bytes(cached.read_bytes()[:5000])
    assert (
        bundle(tmp_path / "cache")
        == bundle(cached / "under-a-file")
        == good
        == chart_scripts().vega
    )
    assert cached.read_bytes().endswith(good)

    site = tree(league.site)
    compiled = [*(tmp_path / "cache/sitegen").glob("pages-*")]
    assert compiled
    for template in compiled:
        template.write_bytes(template.read_bytes()[:-50])
    bundle(tmp_path / "cache")
    assert tree(league.site) == site

    league.write("templates/menu.html", "Our own menu")
    bundle(tmp_path / "cache")
    assert "Our own menu" in league.page()
    assert not any(b"Our own menu" in kept for kept in tree(tmp_path / "cache").values())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
@pytest.mark.parametrize("most_rows", [10**6, 0])
def test_the_site_and_its_warnings_are_the_same_however_work_is_shared(league, most_rows):
    league.write(
        "data/stray.csv", "date,home,away,model,home_prob\n2025-04-05,Oters,Herons,x,0.5\n"
    )
    league.write("data/notes.csv", "date,home,away,win_prob\n2025-04-26,Otters,Terns,0.5\n")
    forks, *alone = build_counting_forks(league, cores=1)
    assert forks == 0 and "stray.csv" in alone[0] and "notes.csv" in alone[0]
    limit = f"import sitegen.build; sitegen.build._MOST_ROWS_TO_SEND = {most_rows}"
    assert build_counting_forks(league, limit) == (3 if most_rows else 2, *alone)


def build_counting_forks(project, before="", cores=2):
    """Runs `build` with warnings as errors, as one is given for a fork beside a thread."""
    if sys.platform != "linux":
        pytest.skip("a build forks only on Linux")
    count = "os.register_at_fork(before=lambda: os.write(1, b'f'))"
    script = f"import os, sitegen.cli\n{before}\n{count}\nsitegen.cli.main()"
    options = "-W", "error", "-X", f"cpu_count={cores}", "-c", script
    done = subprocess.run(
        [sys.executable, *options, "build", project.folder], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return len(done.stdout), done.stderr, tree(project.site)


def test_a_cold_cache_starts_no_thread(league, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cold"))
    assert build_counting_forks(league)[0] == 3


def test_a_process_with_a_thread_never_forks(league):
    thread = "import threading as t; t.Thread(target=t.Event().wait, daemon=True).start()"
    assert build_counting_forks(league, thread)[0] == 0


def test_two_builds_at_once(project, tmp_path):
    project.write("data/a.csv", simulated_league(rounds=30))
    builds = [subprocess.Popen([*SITEGEN, "build", project.folder]) for _ in range(3)]
    assert [build.wait() for build in builds] == [0, 0, 0]
    project.ok("build", "--out", tmp_path / "alone")
    assert tree(project.site) == tree(tmp_path / "alone")


def interruptions(project, fault, stride, *command):
    """Copies of the project, each stopped one stride further into the command."""
    for step in itertools.count(0, stride):
        copy = Project(project.folder.copy(project.folder.with_name(f"copy{step}")))
        script = [sys.executable, Path(__file__).with_name("interrupted.py")]
        done = subprocess.run(
            [*script, fault, str(step), copy.folder, *command], capture_output=True, text=True
        )
        if done.returncode == 0:
            assert step > 0
            return
        assert (done.returncode, "No space left" in done.stderr) == (
            (9, False) if fault == "kill" else (1, True)
        ), done.stderr
        assert "Traceback" not in done.stderr
        yield copy


@pytest.mark.parametrize("fault", ["kill", "full"])
def test_an_interrupted_build(league, tmp_path, fault):
    league.ok("build")
    old = visible(league.site)
    league.write("data/results.csv", RESULTS.replace("Bay Cup", "Gulf Cup")).ok(
        "build", "--out", tmp_path / "new"
    )
    new = tree(tmp_path / "new")
    for copy in interruptions(league, fault, 7, "build"):
        assert all(
            data in (old.get(name), new.get(name)) for name, data in visible(copy.site).items()
        )
        assert tree(copy.folder / "data") == tree(league.folder / "data")
        copy.ok("build")
        assert tree(copy.site) == new


@pytest.mark.parametrize(("fault", "stride"), [("kill", 1), ("full", 3)])
def test_an_interrupted_archive(league, fault, stride):
    league.ok("archive", "--season", "2025")
    league.write("data/elo.csv", PREDICTIONS.replace("0.7", "0.8"))
    for copy in interruptions(league, fault, stride, "archive", "--season", "2025", "--replace"):
        assert (
            "content/archive/bay-cup/2025: checksums and metrics agree"
            in copy.ok("archive", "--verify").out
        )
        assert tree(copy.folder / "data") == tree(league.folder / "data")
    copy.ok("archive", "--season", "2025", "--replace")
    assert tree(copy.folder / "content").keys() == tree(league.folder / "content").keys()


@pytest.mark.parametrize("fault", ["kill", "full"])
def test_an_interrupted_predict(league, fault):
    for copy in interruptions(league, fault, 1, "predict"):
        assert visible(copy.folder).items() >= tree(league.folder).items()
        assert copy.counts() in ({"scored": 5}, {"scored": 10})
        copy.ok("predict")
        assert copy.counts() == {"scored": 10} and tree(copy.folder) == visible(copy.folder)


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is set with setrlimit")
def test_over_limit_input_is_refused_under_a_memory_cap(project):
    project.write("data/long.csv", b"date,home,away\n" + b"a,b,c\n" * 5_000_000)
    with (project.folder / "data/huge.csv").open("wb") as file:
        file.truncate(3 * 2**30)
    done = subprocess.run(
        [*SITEGEN, "check", project.folder],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (600 * 2**20,) * 2),
    )
    assert (done.returncode, done.stderr.count("over the limit")) == (1, 2), done.stderr


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", lambda: b"date,home,away" + b",x" * 97 + (b"\n1" + b",12" * 99) * 300_001),
        ("a.csv", lambda: b"date,home,away" + b",x" * 97 + (b"\n1" + b",12" * 98) * 300_001),
        ("a.json", lambda: b"[" + b'{"home":"AB","away":"CD","n":12},' * 1_000_000 + b"{}]"),
    ],
)
def test_input_just_over_a_limit_is_refused_in_little_memory(project, name, content):
    done = subprocess.run(
        [*SITEGEN, "check", project.write(f"data/{name}", content()).folder],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (700 * 2**20,) * 2),
    )
    assert (done.returncode, done.stderr.count("over the limit")) == (1, 1), done.stderr


@pytest.mark.parametrize("locked", ["models/elo.html", "competitions/bay-cup/2025/1.html", "data"])
def test_a_locked_file_leaves_the_last_site(league, monkeypatch, locked):
    league.ok("build")
    before, rename = tree(league.site), os.rename

    def refusing(source, target):
        if any(str(path).startswith(str(league.site / locked)) for path in (source, target)):
            raise PermissionError(13, "Permission denied")
        rename(source, target)

    monkeypatch.setattr(os, "rename", refusing)
    league.write("data/results.csv", RESULTS.replace("Bay", "Gulf").replace("20,10", "20,30"))
    league.refuses(str(league.site / locked), "as it was", command="build")
    assert tree(league.site) == before


@pytest.mark.parametrize(
    "manifest",
    ["[" * 100_000, '{"files": ["a\\u0000"]}', '{"files": ["\\ud83c"]}', b"\xff\xfe{", "[1]"],
    ids=range(5),
)
def test_a_damaged_manifest(league, manifest):
    league.write("site/.sitegen-manifest.json", manifest).refuses("is damaged", command="build")

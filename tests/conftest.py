import os
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, settings
from repositories import connect, git
from support import REPOSITORY, Project

from sitegen.record import writing

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def sample_site(tmp_path_factory):
    """Built in a process of its own, which also puts the Vega bundle in the cache."""
    out = tmp_path_factory.mktemp("sample") / "site"
    subprocess.run(
        [sys.executable, "-m", "sitegen", "build", REPOSITORY, "--out", out, "--strict"],
        check=True,
        capture_output=True,
    )
    return out


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture
def league(project):
    return project.with_league()


@pytest.fixture(scope="session")
def shared():
    folder = REPOSITORY.parent / "shared"
    if not (folder / "cases").is_dir():
        pytest.skip("the public data in ../shared is not here")
    return folder


@pytest.fixture
def remote(tmp_path, monkeypatch):
    config = tmp_path / "gitconfig"
    config.write_text(
        "[user]\nname = Tester\nemail = tester@example.org\n[init]\ndefaultBranch = main\n"
        "[core]\nautocrlf = true\n"
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(config))
    monkeypatch.setenv("GIT_CONFIG_SYSTEM", os.devnull)
    git(tmp_path, "init", "--bare", "remote.git")
    return tmp_path / "remote.git"


@pytest.fixture
def repository(league, remote):
    return connect(league, remote)


@pytest.fixture
def clock(monkeypatch):
    """Sets the time, in UTC, at which `record` runs."""

    def set_to(time):
        now = datetime.fromisoformat(str(time)).replace(tzinfo=UTC)
        monkeypatch.setattr(writing, "now", lambda: now)

    set_to("2025-04-24 09:30")
    return set_to

"""Publishing, with real git and a bare repository as the remote."""

import shutil

import pytest
from repositories import clone, commit_and_push, commits, connect, git, published
from support import PREDICTIONS, RIVAL, Project, simulated_league, tree

from sitegen.publishing import publish
from sitegen.settings.config import load_settings


def test_first_publish_then_no_change(repository, remote):
    repository.settings('url = "https://name.github.io/repo"').write("staged.txt", "x")
    git(repository.folder, "add", "staged.txt")

    def checkout():
        files = {
            name: data
            for name, data in tree(repository.folder).items()
            if not name.startswith(".git/") or name in (".git/index", ".git/HEAD")
        }
        return files, git(repository.folder, "branch", "-v")

    before = checkout()
    assert (
        "added   index.html" in repository.ok("publish", "--dry-run").out
        and git(remote, "branch") == "* main"
    )
    assert "https://name.github.io/repo/" in repository.ok("publish").err
    assert {"index.html", ".nojekyll", "data/metrics.csv"} <= set(published(remote))
    assert "Nothing changed" in repository.ok("publish").err and commits(remote) == 1
    assert checkout() == before


def test_a_remote_that_is_ahead_with_a_cname(repository, remote):
    repository.write("data/form.csv", RIVAL).ok("publish")
    commit_and_push(
        clone(remote, "pages", "-b", "gh-pages").write("CNAME", "tips.example.org\n").folder,
        "gh-pages",
    )
    fresh = clone(remote, "fresh", "--single-branch", "--depth=1")
    assert "https://tips.example.org/" in fresh.ok("publish", "--drop-predictions").err
    assert "CNAME" in published(remote) and "models/form.html" not in published(remote)
    repository.ok("publish")
    assert commits(remote) == 4


def test_a_rejected_push_is_one_line(repository, remote):
    hook = remote / "hooks/pre-receive"
    hook.write_text("#!/bin/sh\necho protected branch\nexit 1\n")
    hook.chmod(0o755)
    assert repository.refuses("rejected", "protected branch", command="publish").count("\n") == 2


def test_a_push_in_between_is_never_overwritten(repository, remote):
    repository.ok("publish")
    branch = publish.PagesBranch(repository.folder, load_settings(repository.folder))
    commit_and_push(clone(remote, "pages", "-b", "gh-pages").write("CNAME", "x").folder, "gh-pages")
    repository.write("data/form.csv", RIVAL).ok("build")
    with pytest.raises(publish.UserError, match="rejected"):
        branch.publish(repository.site, "Late", dry_run=False, allowed=publish.Allowed())
    assert "CNAME" in published(remote)


def test_a_failed_build_publishes_nothing(repository, remote):
    repository.write("data/elo.csv", PREDICTIONS.replace("0.7", "7")).refuses(
        "home_prob", command="publish"
    )
    assert git(remote, "branch") == "* main"


def test_other_peoples_branches(repository, remote):
    repository.settings('[publish]\nbranch = "main"').refuses("working on", command="publish")
    commit_and_push(repository.folder)
    git(repository.folder, "switch", "-c", "draft")
    repository.refuses("source branch", command="publish")
    git(repository.folder, "rm", "-q", "sitegen.toml")
    commit_and_push(repository.write("index.html", "my blog").folder, "gh-pages")
    repository.refuses("did not make", "--out", command="publish")


def test_a_published_archive_is_not_removed_by_accident(repository, remote):
    repository.ok("archive", "--season", "2025")
    repository.ok("publish")
    shutil.rmtree(repository.folder / "content")
    repository.refuses("content/archive/bay-cup/2025", "--drop-archives", command="publish")
    repository.ok("publish", "--drop-archives")
    assert not any(path.startswith("archive/") for path in published(remote))


def test_a_site_over_the_limit(repository, monkeypatch):
    monkeypatch.setattr(publish, "SITE_BYTES", 1000)
    repository.refuses("1 GB", command="publish")


def test_gits_failures(league, remote, monkeypatch):
    league.refuses("git init", command="publish")
    git(league.folder, "init")
    league.refuses("git remote add origin", command="publish")
    git(league.folder, "remote", "add", "origin", str(remote) + "-gone")
    league.refuses("Cannot fetch", command="publish")
    git(league.folder, "remote", "set-url", "origin", str(remote))
    (remote.parent / "gitconfig").write_text("[user]\nuseConfigOnly = true\n")
    for name in "AUTHOR", "COMMITTER":
        monkeypatch.delenv(f"GIT_{name}_EMAIL", raising=False)
    league.refuses("no identity", command="publish")


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("git@github.com:Name/tips.git", "https://name.github.io/tips/"),
        ("https://token@github.com/Name/name.github.io", "https://name.github.io/"),
    ],
)
def test_the_address_of_a_github_remote(repository, url, address):
    branch = publish.PagesBranch(repository.folder, load_settings(repository.folder))
    branch._url = url
    assert branch.address == address


def test_a_whole_season(project, remote):
    project.ok("init")
    shutil.rmtree(project.folder / "data")
    connect(project, remote)
    table = simulated_league(seasons=[2024], rounds=4)
    for number, rows in table.groupby("round"):
        project.write(
            f"data/2024/tips-{number}.csv", rows.drop(columns=["home_score", "away_score"])
        )
        assert "8 upcoming" in project.ok("publish").err
        project.write(
            f"data/2024/results-{number}.csv",
            rows.drop(columns=["model", "home_prob", "predicted_margin"]).drop_duplicates(),
        )
        assert f"{8 * number} scored" in project.ok("build", "--strict").err
        project.ok("publish")
    final = project.page("data/metrics.csv")
    project.ok("archive", "--season", "2024")
    shutil.rmtree(project.folder / "data/2024")
    commit_and_push(project.folder)

    later = clone(remote, "later")
    later.ok("archive", "--verify")
    later.ok("build", "--strict")
    later.ok("publish")
    assert (
        later.page("data/metrics.csv")
        == final
        == git(remote, "show", "gh-pages:data/metrics.csv") + "\n"
    )
    assert commits(remote) == 9 and "archive/league/2024/index.html" in published(remote)


def test_a_site_is_not_emptied_by_accident(repository, remote):
    repository.ok("publish")
    Project(repository.folder / "data").refuses("5 of the 5", command="publish")
    repository.write("data/elo.csv", RIVAL)
    repository.refuses("5 of the 5", "--drop-predictions", command="publish")
    assert commits(remote) == 1
    repository.ok("publish", "--drop-predictions")
    assert "models/form.html" in published(remote)


def test_renaming_and_small_losses_need_no_flag(project, remote):
    games = simulated_league()
    connect(project.write("data/a.csv", games), remote).ok("publish")
    games = games.replace({"League": "Premiership", "sharp": "keen", "Team 0": "Nought"})
    project.write("data/a.csv", games[16:]).ok("publish")
    project.write("data/a.csv", games[32:]).refuses("16 of the 144", command="publish")


def test_a_file_over_githubs_limit(repository, remote, monkeypatch):
    monkeypatch.setattr(publish, "FILE_BYTES", 2**20)
    repository.write("content/film.gif", bytes(2**21))
    repository.refuses("film.gif is 2.0 MiB", command="publish")
    assert git(remote, "branch") == "* main"


def test_a_local_hooks_own_message_is_shown(repository):
    hook = repository.write(".git/hooks/pre-push", "#!/bin/sh\necho Not on a Friday\nexit 1\n")
    (hook.folder / ".git/hooks/pre-push").chmod(0o755)
    repository.refuses("Not on a Friday", command="publish")


def test_the_commit_is_signed_if_git_is_set_to_sign(repository, remote):
    signer = repository.folder.parent / "sign"
    signer.write_text(
        "#!/bin/sh\ncat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\n"
        "printf -- '-----BEGIN PGP SIGNATURE-----\\nsigned\\n-----END PGP SIGNATURE-----\\n'\n"
    )
    signer.chmod(0o755)
    git(repository.folder, "config", "gpg.program", signer)
    git(repository.folder, "config", "commit.gpgsign", "yes")
    repository.ok("publish")
    assert "gpgsig -----BEGIN PGP" in git(remote, "cat-file", "commit", "gh-pages")


def test_the_projects_own_cname_is_published(repository, remote):
    repository.write("content/CNAME", "https://tips.example.org/")
    repository.refuses("only the site's domain", command="publish")
    for domain in "tips.example.org", "new.example.org":
        assert (
            f"https://{domain}/"
            in repository.write("content/CNAME", f"{domain}\r\n").ok("publish").err
        )
        assert git(remote, "show", "gh-pages:CNAME") == domain

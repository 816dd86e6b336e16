"""Real git, with a bare repository as the remote."""

import subprocess

from support import Project


def git(folder, *arguments):
    return subprocess.run(
        ["git", "-C", folder, *arguments], check=True, capture_output=True, text=True
    ).stdout.strip()


def commit_and_push(folder, branch="main"):
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "Change")
    git(folder, "push", "origin", f"HEAD:refs/heads/{branch}")


def connect(project, remote):
    git(project.folder, "init")
    git(project.folder, "remote", "add", "origin", remote.as_uri())
    commit_and_push(project.folder)
    return project


def clone(remote, name, *options):
    git(remote.parent, "clone", *options, remote.as_uri(), name)
    return Project(remote.parent / name)


def published(remote):
    return git(remote, "ls-tree", "-r", "--name-only", "gh-pages").splitlines()


def commits(remote):
    return int(git(remote, "rev-list", "--count", "gh-pages"))

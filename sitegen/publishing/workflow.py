"""The GitHub Actions workflow that builds the site on each push."""

import json
import re
from importlib.metadata import PackageNotFoundError, distribution
from importlib.resources import files
from pathlib import Path
from string import Template

from sitegen.basics.problems import UserError
from sitegen.publishing.git import Git, github_repository, without_credentials

DISTRIBUTION = "forecast-sitegen"
PATH = ".github/workflows/sitegen.yml"
NOTICE = (
    "Once you choose GitHub Actions under Settings > Pages > Source, this workflow replaces the "
    "repository's Pages site. It needs data/ committed, unmapped columns and all, so anyone who "
    "can read the repository can read them."
)


class _Template(Template):
    delimiter = "%"  # the workflow's own expressions use $


def plan_workflow(project: Path, source: str | None) -> tuple[Path, str]:
    """The workflow's path, which is at the top of the repository, and its text."""
    top = _repository_of(project.resolve())
    values = {
        "source": _checked(source) if source else _origin_of_this_copy(top),
        "project": f"./{project.resolve().relative_to(top).as_posix()}".removesuffix("/."),
    }
    if any("${{" in value for value in values.values()):
        raise UserError("A name that holds ${{ cannot go in a workflow. Rename it.")
    text = files(__package__).joinpath("workflow.yml").read_text(encoding="utf-8")
    return top / PATH, _Template(text).substitute(
        {name: json.dumps(value) for name, value in values.items()}
    )


def _repository_of(project: Path) -> Path:
    """The top of the repository that is to deploy the project.

    For a project in a submodule, that is the repository in which the command is run.
    """
    git = Git(next(folder for folder in (project, *project.parents) if folder.is_dir()))
    own = Path(git.ask("rev-parse", "--show-toplevel") or project).resolve()
    outer = git.ask("rev-parse", "--show-superproject-working-tree")
    if outer and not Path.cwd().is_relative_to(own):
        return _repository_of(Path(outer).resolve())
    return own


def _checked(source: str) -> str:
    if re.match(r"(git\+)?ssh:|git@", source):
        raise UserError(
            "--install-from is an SSH address, and a workflow has no key for one. Give the "
            "repository's git+https://... address."
        )
    if not re.fullmatch(r"(git\+https|https)://\S+|\.(/\S*)?", source):
        raise UserError(
            "--install-from takes an address (git+https://... or https://...whl) or a path in the "
            "repository (./vendor/...). The name sitegen on PyPI is an unrelated package."
        )
    if without_credentials(source) != source:
        raise UserError(
            "--install-from holds a password or token, which would be committed. Remove it."
        )
    return source


def _origin_of_this_copy(repository: Path) -> str:
    """Where this sitegen came from, by the record of a direct install (PEP 610)."""
    try:
        record = json.loads(distribution(DISTRIBUTION).read_text("direct_url.json") or "{}")
    except PackageNotFoundError:
        record = {}
    url = without_credentials(record.get("url", ""))
    commit = record.get("vcs_info", {}).get("commit_id")
    if url.startswith("ssh:") and (found := github_repository(url)):
        url = f"https://github.com/{'/'.join(found)}"  # a workflow has no SSH key
    if url.startswith("https:"):
        return f"git+{url}@{commit}" if commit else url
    if url.startswith("file:"):
        local = Path.from_uri(url).resolve()
        if local.is_relative_to(repository) and local.exists():
            return f"./{local.relative_to(repository).as_posix()}".removesuffix("/.")
        clone = Git(local)
        if (local / ".git").exists() and (
            found := github_repository(clone.ask("remote", "get-url", "origin") or "")
        ):
            commit = commit or clone.ask("rev-parse", "HEAD")
            return f"git+https://github.com/{'/'.join(found)}@{commit}"
    raise UserError(
        "This copy of sitegen came from a place that GitHub cannot reach. Say where the workflow "
        "should get it: --install-from git+https://github.com/OWNER/REPOSITORY@COMMIT"
    )

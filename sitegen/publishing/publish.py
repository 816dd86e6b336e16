"""A built site as one more commit on the Pages branch, made without touching the checkout."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from sitegen.basics.problems import Problems, UserError
from sitegen.basics.wording import listed
from sitegen.publishing.git import Git, github_repository
from sitegen.publishing.losses import lost_from_site
from sitegen.reading.stored import archive_format, record_format
from sitegen.reading.stored.record_format import Amendment
from sitegen.settings.config import DOMAIN, FILE_NAME, Settings, custom_domain
from sitegen.website.output import MANIFEST, is_welcome, parse_manifest

SITE_BYTES = 10**9
FILE_BYTES = 100 * 2**20
MOST_LOST = 0.1
_DOWNLOAD = re.compile(r"data/predictions/.+\.csv")
_ARCHIVE = re.compile(rf"archive/.+/{re.escape(archive_format.MANIFEST)}")
_OTHER_BRANCH = f'set another in {FILE_NAME}, with branch = "..." under [publish]'
Tree = dict[str, str]  # each path's mode and object id


@dataclass(frozen=True)
class Changes:
    added: list[str]
    changed: list[str]
    removed: list[str]

    def __bool__(self) -> bool:
        return bool(self.added or self.changed or self.removed)


@dataclass(frozen=True)
class Allowed:
    """Losses that the author has asked for."""

    drop_archives: bool = False
    drop_predictions: bool = False


class PagesBranch:
    """Checks all that it can on being made, so that no build is wasted."""

    def __init__(self, project: Path, settings: Settings) -> None:
        self._project, self._settings = project, settings
        self._domain = custom_domain(project)
        self._remote, self._branch = settings.publish.remote, settings.publish.branch
        self.name = f"{self._remote}/{self._branch}"
        no_repository = (
            "The project is not in a git repository that can be used ({}). Run `git init`, and "
            "add a remote."
        )
        self._top = Path(Git(project).run("rev-parse", "--show-toplevel", failure=no_repository))
        self._git = Git(self._top)
        no_remote = (
            f"The repository has no remote called {self._remote}. Add one with `git remote "
            f"add {self._remote} ADDRESS`."
        )
        self._url = self._git.run("remote", "get-url", self._remote, failure=no_remote)
        self._ref = f"refs/heads/{self._branch}"
        if self._git.ask("symbolic-ref", "HEAD") == self._ref:
            raise UserError(
                f"{self._branch} is the branch that you are working on. Switch to your source "
                f"branch, or {_OTHER_BRANCH}."
            )
        self._tip = self._fetch()
        self._tree = self._read_tree()
        self._ours = self._read_manifest()

    def _fetch(self) -> str | None:
        unreachable = f"Cannot fetch from {self._remote} ({{}}). Check its address and your access."
        heads = self._git.run("ls-remote", self._remote, self._ref, failure=unreachable)
        tips = [line.split()[0] for line in heads.splitlines() if line.split()[1] == self._ref]
        if tips:
            fetch = "fetch", "--no-tags", "--no-recurse-submodules"
            self._git.run(*fetch, self._remote, self._ref, failure=unreachable)
        return tips[0] if tips else None

    def _read_tree(self) -> Tree:
        listing = self._git.run("ls-tree", "-r", "-z", self._tip) if self._tip else ""
        entries = (entry.split("\t", 1) for entry in listing.split("\0") if entry)
        return {path: " ".join(about.split()[::2]) for about, path in entries}

    def _published(self, path: str) -> str:
        return (
            path in self._tree and self._git.ask("cat-file", "blob", f"{self._tip}:{path}")
        ) or ""

    def amendments(self, may_amend: bool) -> list[Amendment]:
        """Every change to the published record so far, with any that this would make."""
        try:
            known = TypeAdapter(list[Amendment]).validate_json(
                self._published(record_format.AMENDMENTS) or "[]"
            )
        except ValidationError:
            raise UserError(
                f"{record_format.AMENDMENTS} on {self.name} is damaged. Restore it."
            ) from None
        here = {
            file.path.name: file for file in record_format.find_record(self._project, Problems())
        }
        new, today = [], datetime.now(UTC).date().isoformat()
        for folder, _, name in (path.rpartition("/") for path in self._tree):
            if folder == record_format.SITE_FOLDER and record_format.IS_NAME.fullmatch(name):
                if name not in here:
                    new.append(Amendment(file=name, was="removed", on=today))
                elif not _is_blob(self._tree[f"{folder}/{name}"], here[name].published()):
                    new.append(Amendment(file=name, was="altered", on=today))
        if new and not may_amend:
            changes = (f"{record_format.FOLDER}/{one.file} was {one.was}" for one in new)
            raise UserError(
                f"This would change the published record: {listed(changes, 3)}. "
                f"Pull it, or restore it from {record_format.SITE_FOLDER}/ on {self.name}. To "
                "publish the change, add --amend-record; the site will then say so, for good."
            )
        return [*known, *new]

    def _read_manifest(self) -> set[str]:
        if FILE_NAME in self._tree:
            raise UserError(
                f"{self.name} is a source branch: it holds {FILE_NAME}. To publish, "
                f"{_OTHER_BRANCH}."
            )
        if (
            all(is_welcome(path.split("/")[0]) for path in self._tree)
            and MANIFEST not in self._tree
        ):
            return set()
        try:
            return set(parse_manifest(self._published(MANIFEST)))
        except ValueError:
            raise UserError(
                f"{self.name} holds a site that sitegen did not make. Add to that site with "
                f"`sitegen build --out`, or {_OTHER_BRANCH}."
            ) from None

    @property
    def address(self) -> str | None:
        if self._settings.address:
            return self._settings.address
        if domain := (self._domain or self._published(DOMAIN)).split():
            return f"https://{domain[0]}/"
        if not (repository := github_repository(self._url)):
            return None
        host, name = f"{repository[0].lower()}.github.io", repository[1]
        return f"https://{host}/" + ("" if name.lower() == host else f"{name}/")

    @property
    def is_new(self) -> bool:
        return self._tip is None

    def publish(self, site: Path, message: str, dry_run: bool, allowed: Allowed) -> Changes:
        paths = [*parse_manifest((site / MANIFEST).read_bytes()), MANIFEST, ".nojekyll"]
        if self._domain:
            (site / DOMAIN).write_bytes(f"{self._domain}\n".encode())
            paths.append(DOMAIN)
        sizes = {path: (site / path).stat().st_size for path in paths}
        if large := [path for path, size in sizes.items() if size > FILE_BYTES]:
            raise UserError(
                f"GitHub takes no file over {FILE_BYTES // 2**20} MiB, and {large[0]} is "
                f"{sizes[large[0]] / 2**20:,.1f} MiB. Make it smaller, or keep it elsewhere and "
                "link to it."
            )
        if (size := sum(sizes.values())) > SITE_BYTES:
            raise UserError(
                f"The site is {size / 10**9:.2f} GB, and GitHub Pages takes at most 1 GB. Remove "
                "large files from content/, or split the project."
            )
        # With no filters, no setting can alter line ends and break an archive's checksums.
        hashing = ("hash-object", "--no-filters", "--stdin-paths", *(() if dry_run else ("-w",)))
        ids = self._git.run(*hashing, input="".join(f"{site / path}\n" for path in paths)).split()
        built = {path: f"100644 {id_}" for path, id_ in zip(paths, ids, strict=True)}
        changes = Changes(
            sorted(built.keys() - self._tree.keys()),
            sorted(
                path for path in built.keys() & self._tree.keys() if built[path] != self._tree[path]
            ),
            sorted((self._ours & self._tree.keys()) - built.keys()),
        )
        self._check_nothing_is_lost(changes, allowed.drop_archives)
        if not allowed.drop_predictions:
            self._check_predictions_stay(site, changes)
        if changes and not dry_run:
            kept = {path: entry for path, entry in self._tree.items() if path not in self._ours}
            self._push(kept | built, site / ".index", message)
        return changes

    def _check_nothing_is_lost(self, changes: Changes, drop_archives: bool) -> None:
        if strangers := [
            path for path in changes.changed if path not in self._ours and not is_welcome(path)
        ]:
            raise UserError(
                f"The site would overwrite {listed(strangers, 3)} on {self.name}, which sitegen "
                "did not write. Remove it there first."
            )
        manifests = filter(_ARCHIVE.fullmatch, changes.removed)
        lost = [f"content/{path.rpartition('/')[0]}" for path in manifests]
        if lost and not drop_archives:
            raise UserError(
                "This would remove a published archive, since the project lacks "
                f"{listed(lost, 3)}. Pull or restore it from git or, to unpublish it, add "
                "--drop-archives."
            )

    def _check_predictions_stay(self, site: Path, changes: Changes) -> None:
        def downloads(paths: Iterable[str]) -> list[str]:
            return [path for path in paths if _DOWNLOAD.fullmatch(path)]

        def built(paths: Iterable[str]) -> list[str]:
            return [(site / path).read_text(encoding="utf-8") for path in downloads(paths)]

        altered = downloads([*changes.changed, *changes.removed])
        old = [self._git.run("cat-file", "blob", f"{self._tip}:{path}") + "\n" for path in altered]
        if lost := lost_from_site(old, built([*changes.changed, *changes.added])):
            before = [*old, *built((self._ours & self._tree.keys()) - set(altered))]
            if lost > (total := sum(text.count("\n") - 1 for text in before)) * MOST_LOST:
                raise UserError(
                    f"This would take {lost:,} of the {total:,} scored predictions off the "
                    "published site. Check that this is the project's folder, and that data/ is "
                    "all there. To publish without them, add --drop-predictions."
                )

    def _push(self, tree: Tree, index: Path, message: str) -> None:
        no_identity = (
            "git has no identity to commit with. Set one with `git config user.name "
            '"Name"` and `git config user.email ADDRESS`.'
        )
        for role in "AUTHOR", "COMMITTER":
            self._git.run("var", f"GIT_{role}_IDENT", failure=no_identity)
        git = Git(self._top, GIT_INDEX_FILE=str(index))
        entries = "".join(f"{entry}\t{path}\0" for path, entry in tree.items())
        git.run("update-index", "-z", "--index-info", input=entries)
        parent = ("-p", self._tip) if self._tip else ()
        # Unlike `git commit`, this command does not read the setting itself.
        sign = ("-S",) if git.ask("config", "--type=bool", "commit.gpgsign") == "true" else ()
        failure = "git could not make the commit ({}), so nothing was published."
        commit = git.run(
            "commit-tree", git.run("write-tree"), *parent, *sign, "-m", message, failure=failure
        )
        rejected = (
            f"The push to {self.name} was rejected ({{}}), so nothing was published. Check "
            "your access, and publish again."
        )
        push = "push", "--no-follow-tags", "--recurse-submodules=no"
        self._git.run(*push, self._remote, f"{commit}:{self._ref}", failure=rejected)


def _is_blob(entry: str, content: bytes) -> bool:
    """Whether a tree's entry is for this content, by git's own way of naming one."""
    name = entry.split()[1]
    digest = hashlib.sha1 if len(name) == 40 else hashlib.sha256
    return digest(b"blob %d\0" % len(content) + content).hexdigest() == name

"""Running git, with its failures as one clear line."""

import os
import re
import subprocess
from pathlib import Path

from sitegen.basics.problems import UserError

_MOST_LINES = 8
_NOISE = re.compile(
    r"(remote:)?$|hint:|To \S+$|error: failed to push|Please make sure|and the repository"
)


class Git:
    def __init__(self, folder: Path, **environment: str) -> None:
        self._folder = folder
        self._environment = os.environ | {"LC_ALL": "C"} | environment

    def _run(
        self, arguments: tuple[str, ...], input: str = ""
    ) -> subprocess.CompletedProcess[bytes]:
        try:
            command, text = ["git", "-C", str(self._folder), *arguments], os.fsencode(input)
            return subprocess.run(command, input=text, capture_output=True, env=self._environment)
        except FileNotFoundError:
            raise UserError("git is not installed, or not on the PATH. Install it.") from None

    def ask(self, *arguments: str) -> str | None:
        """The output, or None if git fails."""
        done = self._run(arguments)
        return None if done.returncode else os.fsdecode(done.stdout).removesuffix("\n")

    def run(self, *arguments: str, input: str = "", failure: str = "git failed ({}).") -> str:
        """Runs git. `failure` is the message if it fails, with {} for git's own reason."""
        done = self._run(arguments, input)
        if done.returncode:
            # A hook may say why on either stream, and in any words.
            said = (done.stderr + b"\n" + done.stdout).decode(errors="replace").splitlines()
            lines = [" ".join(line.split()) for line in said if not _NOISE.match(line.strip())]
            reason = "; ".join(lines[:_MOST_LINES]) or "no reason given"
            raise UserError(failure.replace("{}", without_credentials(reason)))
        return os.fsdecode(done.stdout).removesuffix("\n")


def without_credentials(text: str) -> str:
    return re.sub(r"(https?://)[^/\s]*@", r"\1", text)


def github_repository(url: str) -> tuple[str, str] | None:
    """The owner and name in a GitHub remote's address."""
    found = re.search(r"(?:^|[@/])github\.com[:/]([\w.-]+)/([\w.-]+?)(?:\.git)?/?$", url)
    return (found[1], found[2]) if found else None

"""A preview on this machine only, rebuilt and reloaded whenever the project changes."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from sitegen.config import FILE_NAME, load_settings
from sitegen.console import say
from sitegen.files import list_files
from sitegen.problems import Problems, UserError
from sitegen.website.output import INPUTS

HOST = "127.0.0.1"
SECONDS_BETWEEN_LOOKS = 0.3
_BUILD_PATH = "/.sitegen-build"
_RELOAD = """<script>setInterval(async () => {
  const answer = await fetch("%s").catch(() => null);
  if (answer && (await answer.text()) !== "%s") location.reload();
}, 500);</script>"""
_NO_SITE = (
    b"<!doctype html><title>sitegen</title><p>No build has succeeded yet. The terminal says why."
)


@dataclass(frozen=True)
class _Preview:
    folder: Path  # its name identifies the build
    base: str = "/"
    logo: str | None = None


class _Server(ThreadingHTTPServer):
    preview: _Preview

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(SimpleHTTPRequestHandler):
    server: _Server

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_GET(self) -> None:
        preview, path = self.server.preview, unquote(urlsplit(self.path).path)
        # A page on another site could reach this server by pointing its own name at loopback.
        if self.headers.get("Host", "").rsplit(":", 1)[0] not in (HOST, "localhost"):
            return self._send(HTTPStatus.FORBIDDEN, b"", "text/plain")
        if path == _BUILD_PATH:
            return self._send(HTTPStatus.OK, preview.folder.name.encode(), "text/plain")
        if not preview.folder.exists():
            return self._send_page(HTTPStatus.SERVICE_UNAVAILABLE, _NO_SITE, preview)
        if path != preview.base and preview.base.startswith(path.rstrip("/") + "/"):
            return self._redirect(preview.base)
        self.directory = str(preview.folder)
        inside = path.startswith(preview.base) and "\0" not in path and "/." not in path
        file = Path(self.translate_path(quote(path[len(preview.base) - 1 :])))
        if inside and os.path.isdir(file):  # noqa: PTH112 (it is False, not an error, for a bad name)
            if not path.endswith("/"):
                return self._redirect("/" + path.strip("/") + "/")
            file /= "index.html"
        if not (inside and os.path.isfile(file)):  # noqa: PTH113
            return self._send_page(
                HTTPStatus.NOT_FOUND, (preview.folder / "404.html").read_bytes(), preview
            )
        if file.suffix == ".html":
            return self._send_page(HTTPStatus.OK, file.read_bytes(), preview)
        return self._send(HTTPStatus.OK, file.read_bytes(), self.guess_type(file))

    do_HEAD = do_GET

    def _send_page(self, status: HTTPStatus, html: bytes, preview: _Preview) -> None:
        # An archived report forbids scripts, and never changes.
        if b'http-equiv="Content-Security-Policy"' not in html:
            html += (_RELOAD % (_BUILD_PATH, preview.folder.name)).encode()
        self._send(status, html, "text/html; charset=utf-8")

    def _redirect(self, path: str) -> None:
        self._send(HTTPStatus.FOUND, b"", "text/plain", Location=quote(path))

    def _send(self, status: HTTPStatus, body: bytes, kind: str, **headers: str) -> None:
        self.send_response(status)
        headers |= {
            "Content-Type": kind,
            "Content-Length": str(len(body)),
            "Cache-Control": "no-store",
        }
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)


def _snapshot(project: Path, logo: str | None) -> dict[Path, tuple[int, int]]:
    """Looking, not listening, also notices folders that appear later and network drives."""
    paths = [project / FILE_NAME, *([project / logo] if logo else [])]
    for folder in INPUTS:
        with suppress(OSError):
            paths += list_files(project, folder, Problems()).values()
    found = {}
    for path in paths:
        with suppress(OSError):
            found[path] = (stat := path.stat()).st_mtime_ns, stat.st_size
    return found


def _build(project: Path, folder: Path) -> _Preview | None:
    """In a process of its own, since a build forks and this process has threads."""
    command = [
        sys.executable,
        "-P",
        "-m",
        "sitegen",
        "build",
        str(project.resolve()),
        "--out",
        str(folder),
    ]
    done = subprocess.run(command, stderr=subprocess.PIPE, check=False)
    lines = done.stderr.decode(errors="replace").splitlines()
    say("\n".join(line for line in lines if str(folder / "index.html") not in line))
    with suppress(UserError):
        if done.returncode == 0:
            settings = load_settings(project)
            return _Preview(folder, unquote(urlsplit(settings.address or "/").path), settings.logo)
    return None


def serve(project: Path, port: int) -> None:
    if not project.is_dir():
        raise UserError(f"{project} is not a folder. Start a project with `sitegen init`.")
    try:
        server = _Server((HOST, port), _Handler)
    except OSError as error:
        raise UserError(
            f"Cannot use port {port} ({error.strerror}). Choose another with --port."
        ) from None
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        server,
        tempfile.TemporaryDirectory(prefix="sitegen-") as scratch,
        suppress(KeyboardInterrupt),
    ):
        server.preview = _Preview(Path(scratch, "none"))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        seen, retired = None, server.preview
        while True:
            if (now := _snapshot(project, server.preview.logo)) != seen:
                seen = now
                if preview := _build(project, Path(scratch, str(time.time_ns()))):
                    # The last site stays on disk for one more build, for requests under way.
                    shutil.rmtree(retired.folder, ignore_errors=True)
                    retired, server.preview = server.preview, preview
                elif server.preview.folder.exists():
                    say("The last good site stays up.")
                say(
                    f"Serving http://{HOST}:{server.server_port}{quote(server.preview.base)} "
                    "(Ctrl+C stops)"
                )
            time.sleep(SECONDS_BETWEEN_LOOKS)

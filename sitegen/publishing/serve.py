"""A preview on this machine only, rebuilt and reloaded whenever the project changes."""

import os
import re
import signal
import sys
import tempfile
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import watchfiles

from sitegen.basics.problems import UserError
from sitegen.publishing.preview import Builder, Preview, Reporting
from sitegen.system.console import say

HOST = "127.0.0.1"
_MILLISECONDS_TO_START = 100
_BUILD_PATH = "/.sitegen-build"
_RELOAD = """<script>setInterval(async () => {
  const answer = await fetch("%s").catch(() => null);
  if (answer && (await answer.text()) !== "%s") location.reload();
}, 200);</script>"""
_NO_SITE = (
    b"<!doctype html><title>sitegen</title><p>No build has succeeded yet. The terminal says why."
)


class _Server(ThreadingHTTPServer):
    builder: Builder
    # On Windows this option would let two servers share a port.
    allow_reuse_address = os.name != "nt"

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(SimpleHTTPRequestHandler):
    server: _Server

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_GET(self) -> None:
        preview, path = self.server.builder.preview, unquote(urlsplit(self.path).path)
        # A page on another site could reach this server by pointing its own name at loopback.
        if self.headers.get("Host", "").rsplit(":", 1)[0] not in (HOST, "localhost"):
            return self._send(HTTPStatus.FORBIDDEN, b"", "text/plain")
        if path == _BUILD_PATH:
            return self._send(HTTPStatus.OK, preview.build.encode(), "text/plain")
        if not preview.folder.exists():
            return self._send_page(HTTPStatus.SERVICE_UNAVAILABLE, _NO_SITE, preview)
        if path != preview.base and preview.base.startswith(path.rstrip("/") + "/"):
            return self._redirect(preview.base)
        self.directory = str(preview.folder)
        inside = path.startswith(preview.base) and "\0" not in path and "/." not in path
        file = Path(self.translate_path(quote(path[len(preview.base) - 1 :])))
        if inside and file.is_dir():
            if not path.endswith("/"):
                return self._redirect("/" + path.strip("/") + "/")
            file /= "index.html"
        if not (inside and file.is_file()):
            return self._send_page(
                HTTPStatus.NOT_FOUND, (preview.folder / "404.html").read_bytes(), preview
            )
        if file.suffix == ".html":
            return self._send_page(HTTPStatus.OK, file.read_bytes(), preview)
        return self._send(HTTPStatus.OK, file.read_bytes(), self.guess_type(file))

    do_HEAD = do_GET

    def _send_page(self, status: HTTPStatus, html: bytes, preview: Preview) -> None:
        # An archived report forbids scripts, and never changes.
        if b'http-equiv="Content-Security-Policy"' not in html:
            # It goes first, since an unclosed tag would swallow whatever came after it.
            script = (_RELOAD % (_BUILD_PATH, preview.build)).encode()
            html = re.sub(rb"(?i)\A\s*(<!doctype[^>]*>)?", lambda top: top[0] + script, html)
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


def serve(project: Path, port: int, reporting: Reporting) -> None:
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
        builder = server.builder = Builder(project.resolve(), Path(scratch), reporting)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        changes = watchfiles.watch(
            *builder.folders,
            watch_filter=lambda _, path: builder.reads(Path(path)),
            rust_timeout=_MILLISECONDS_TO_START,
            yield_on_timeout=True,
            ignore_permission_denied=True,
        )
        # The first build waits for the watch to begin, so that no edit can slip between them.
        for number, changed in enumerate(changes):
            if not changed and number:
                continue
            is_built = builder.update({Path(path) for _, path in changed})
            if not is_built and builder.preview.folder.exists():
                say("The last good site stays up.")
            address = f"http://{HOST}:{server.server_port}{quote(builder.preview.base)}"
            say(f"Serving {address} (Ctrl+C stops)")

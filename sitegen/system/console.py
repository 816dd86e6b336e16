"""Messages and progress, on standard error."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import typer
lazy from rich.console import Console
lazy from rich.progress import Progress

SECONDS_BETWEEN_LINES = 10.0
_CONTROLS = {code: "\ufffd" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"}


def say(message: str) -> None:
    typer.echo(message.translate(_CONTROLS), err=True)


def say_each(label: str, colour: str, messages: Iterable[str]) -> None:
    for message in messages:
        typer.echo(
            typer.style(f"{label}: ", colour, bold=True) + message.translate(_CONTROLS), err=True
        )


@contextmanager
def progress(task: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal; elsewhere a plain line now and then, if the work is long."""
    if sys.stderr.isatty():
        # No refresh thread, since the build forks while the bar is up.
        with Progress(console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
            number = bar.add_task(task, total=None)
            yield lambda done, total: bar.update(number, completed=done, total=total, refresh=True)
        return
    last = time.monotonic()

    def line(done: int, total: int) -> None:
        nonlocal last
        if done < total and time.monotonic() - last > SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            say(f"{task}: {done / total:.0%}")

    yield line

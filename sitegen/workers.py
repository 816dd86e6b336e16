"""Using the other cores, where a process can be forked safely; elsewhere the work runs in turn."""

import multiprocessing
import os
import signal
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection
from typing import Generic, Self, TypeVar

T = TypeVar("T")
MOST_WORKERS = 4


def spare_cores() -> int:
    if sys.platform != "linux":
        return 0
    return min(len(os.sched_getaffinity(0)), MOST_WORKERS) - 1


class Background(Generic[T]):
    """Starts `work` in a forked process, which sees all that this one has in memory."""

    def __init__(self, work: Callable[[], T]) -> None:
        self._work = work
        self._process = None
        if spare_cores():
            context = multiprocessing.get_context("fork")
            self._answer, sender = context.Pipe(duplex=False)
            self._process = context.Process(target=self._run, args=(sender,))
            self._process.start()
            sender.close()

    def _run(self, sender: Connection) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        self._answer.close()  # so that sending fails, and does not hang, if the parent has died
        with suppress(BrokenPipeError):
            try:
                sender.send((self._work(), None))
            except Exception as error:
                error.add_note(traceback.format_exc())
                sender.send((None, error))

    def result(self) -> T:
        if self._process is None:
            return self._work()
        try:
            value: T
            value, error = self._answer.recv()
        except EOFError:
            raise ChildProcessError("a helper process was stopped; run the command again") from None
        if error:
            raise error
        return value

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._process.kill()
            self._process.join()
            self._answer.close()


def run_all(jobs: Sequence[Callable[[], T]], on_progress: Callable[[int, int], None]) -> list[T]:
    """Each process takes the next job that is left. Results come in the order of the jobs."""
    parent = os.getpid()
    # Reading one byte from a pipe is atomic and, unlike a lock, survives its holder's death.
    batches = [range(len(jobs) * at // 250, len(jobs) * (at + 1) // 250) for at in range(250)]
    tickets, dispenser = os.pipe()
    os.write(dispenser, bytes(range(len(batches))))
    os.close(dispenser)

    def work() -> dict[int, T]:
        results = {}
        while parent in (os.getpid(), os.getppid()) and (ticket := os.read(tickets, 1)):
            for number in batches[ticket[0]]:
                results[number] = jobs[number]()
                if os.getpid() == parent:
                    on_progress(number + 1, len(jobs))
        return results

    with ExitStack() as stack:
        stack.callback(os.close, tickets)
        helpers = [stack.enter_context(Background(work)) for _ in range(spare_cores())]
        results = work()
        for helper in helpers:
            results |= helper.result()
    return [results[number] for number in range(len(jobs))]

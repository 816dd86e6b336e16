"""Using the other cores, where a process can be forked safely; elsewhere the work runs in turn."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sitegen.basics.problems import Problems, UserError
from sitegen.system.console import progress

MOST_WORKERS = 4
_BATCHES = 12
_shared: list[_Jobs[Any]] = []  # a worker's own, inherited, since jobs cannot be pickled


def usable_cores() -> int:
    """How many processes may share some work. A fork can deadlock if there is a second thread."""
    # The kernel's list, since `threading` does not know of the threads that libraries start.
    if sys.platform != "linux" or len([*Path("/proc/self/task").glob("*")]) != 1:
        return 1
    return min(os.process_cpu_count() or 1, MOST_WORKERS)


class _Jobs[T]:
    """Jobs that are taken in turn, each by whichever process is free."""

    def __init__(self, jobs: Sequence[Callable[[], T]]) -> None:
        self._jobs = jobs
        self._taken = multiprocessing.get_context("fork").Value("q", 0)

    def run_one(self) -> list[T]:
        """Runs the next job, and gives its result; or nothing, if all have been taken."""
        with self._taken.get_lock():
            at = self._taken.value
            self._taken.value += 1
        return [job() for job in self._jobs[at : at + 1]]


@contextmanager
def started[T](jobs: Sequence[Callable[[], T]], share: bool = True) -> Iterator[Iterator[T]]:
    """The jobs' results, in no set order. Each worker sees all that this process has in memory."""
    cores = usable_cores() if share else 1
    if cores == 1 or not jobs:
        yield (job() for job in jobs)
        return
    fork, shared = multiprocessing.get_context("fork"), _Jobs(jobs)
    pool = ProcessPoolExecutor(min(cores - 1, len(jobs)), fork, _begin, (shared,))
    try:
        yield _results(shared, deque(pool.submit(_run_one) for _ in jobs))
    except BrokenProcessPool:
        raise ChildProcessError("a helper process was stopped; run the command again") from None
    finally:
        pool.shutdown(cancel_futures=True)


def in_order[T](
    task: str, jobs: Sequence[Callable[[], T]], meanwhile: Callable[[], object] | None = None
) -> list[T]:
    """Many small jobs' results, with the `task`'s progress shown.

    If this process has something to do `meanwhile`, helpers start on the jobs, and it joins in.
    """
    # Neighbours are often alike in size, so each batch takes jobs from all through the list.
    places = [range(at, len(jobs), _BATCHES) for at in range(min(len(jobs), _BATCHES))]
    batches = [lambda own=own: {at: jobs[at]() for at in own} for own in places]
    found: dict[int, T] = {}
    with progress(task) as on_progress, started(batches, share=bool(meanwhile)) as results:
        if meanwhile:
            meanwhile()
        for batch in results:
            found |= batch
            on_progress(len(found), len(jobs))
    return [found[at] for at in range(len(jobs))]


def side_by_side[A, B](
    job: Callable[[Problems], A],
    meanwhile: Callable[[Problems], B],
    problems: Problems,
    share: bool = True,
) -> tuple[A, B]:
    """The results of two jobs. A helper may do the first, while this process does the second."""

    def attempt() -> tuple[A | UserError, Problems]:
        try:
            return job(problems), problems
        except UserError as error:
            return error, problems

    with started([attempt], share) as results:
        other = meanwhile(found_here := Problems())
        result, helpers_copy = next(results)
    problems.errors, problems.warnings = helpers_copy.errors, helpers_copy.warnings
    problems.take(found_here)
    if isinstance(result, UserError):
        raise result
    return result, other


def _results[T](jobs: _Jobs[T], waiting: deque[Future[list[T]]]) -> Iterator[T]:
    """This process works too, and between its jobs hands on the workers' results."""
    while own := jobs.run_one():
        yield from own
        if waiting and waiting[-1].cancel():
            waiting.pop()
        while waiting and waiting[0].done():
            yield from waiting.popleft().result()
    for future in waiting:
        yield from future.result()


def _begin(jobs: _Jobs[Any]) -> None:
    _shared[:] = [jobs]
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Ends this worker if the command is killed, or it would wait for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run_one() -> list[Any]:
    return _shared[0].run_one()

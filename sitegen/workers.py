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
from typing import Any, TypeVar

T = TypeVar("T")
MOST_WORKERS = 4
_jobs: list[Callable[[], Any]] = []  # a worker's own, inherited, since they cannot be pickled


def usable_cores() -> int:
    return min(len(os.sched_getaffinity(0)), MOST_WORKERS) if sys.platform == "linux" else 1


@contextmanager
def started(jobs: Sequence[Callable[[], T]], cores: int) -> Iterator[Iterator[T]]:
    """The jobs' results, in no set order. Each worker sees all that this process has in memory."""
    if cores == 1:
        yield (job() for job in jobs)
        return
    fork = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(min(cores - 1, len(jobs)), fork, _begin, (jobs,))
    try:
        yield _results(jobs, [pool.submit(_run, number) for number in range(len(jobs))])
    except BrokenProcessPool:
        raise ChildProcessError("a helper process was stopped; run the command again") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _results(jobs: Sequence[Callable[[], T]], futures: list[Future[T]]) -> Iterator[T]:
    """This process works too, on the jobs that no worker has begun, from the last."""
    waiting = deque(zip(jobs, futures, strict=True))
    while waiting:
        if len(waiting) > 1 and not waiting[0][1].done() and waiting[-1][1].cancel():
            yield waiting.pop()[0]()
        else:
            yield waiting.popleft()[1].result()


def _begin(jobs: Sequence[Callable[[], Any]]) -> None:
    _jobs[:] = jobs
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A pool's workers would wait for ever if the command were killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(number: int) -> Any:
    return _jobs[number]()

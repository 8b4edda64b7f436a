"""A parallel map over threads, processes or a Dask cluster, which streams and keeps the order."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, Protocol, TypeVar

from whodid.core.errors import WhodidError
from whodid.runtime.garbage import collect_seldom
from whodid.runtime.pickled_work import Outcome, PickledWork, run_pickled
from whodid.runtime.threads import switching_often

logger = logging.getLogger(__name__)

Job = TypeVar("Job")
Result = TypeVar("Result")
Work = Callable[[Any], Any]

# Processes take about this long to start and warm up. They replace threads once the GIL has left
# each core idle for as long, so that a short run never pays for them.
IDLE_SECONDS_BEFORE_PROCESSES = 1.0
# A busy machine keeps threads waiting too, so they must also have worked this many times as long.
_WORK_BEFORE_PROCESSES = 3
_MOST_DEATHS = 3
_MOST_ON_WINDOWS = 61  # processes, past which ProcessPoolExecutor raises


class Pool(Protocol):
    """A set of workers that apply one function to any number of jobs."""

    def width(self) -> int:
        """Return how many jobs run at once."""

    def submit(self, job: Any) -> Callable[[], Any]:
        """Start a job, and return a function that waits for its result."""

    def close(self) -> None: ...


# Set while a cluster is joined, so that no trainer in between has to hand it down.
cluster_pool: ContextVar[Callable[[Work], Pool] | None] = ContextVar("cluster_pool", default=None)


@contextmanager
def in_processes(workers: int) -> Iterator[None]:
    """Within the block, `parallel_map` sends its jobs to that many processes on this machine."""
    if workers < 1:
        raise WhodidError(f"cannot run on {workers} workers", "Ask for 1 or more")
    token = cluster_pool.set(partial(_Cores, cores=workers, delay=0))
    try:
        yield
    finally:
        cluster_pool.reset(token)


def parallel_map(
    work: Callable[[Job], Result], jobs: Iterable[Job], cores: int = 1, *, are_long: bool = False
) -> Generator[Result, None, None]:
    """Lazily map over `jobs`, on the cluster if one is joined, else on this many cores.

    Only a few jobs are under way at a time, so memory stays flat. Jobs that `are_long` all queue
    at once, so that none holds up the rest. With more than one core the program's main module must
    be safe to import, as `multiprocessing` requires.
    """
    on_cluster = cluster_pool.get()
    if on_cluster is None and cores == 1:
        yield from map(work, jobs)
        return
    delay = 0 if are_long else IDLE_SECONDS_BEFORE_PROCESSES
    with closing(on_cluster(work) if on_cluster else _Cores(work, cores, delay)) as pool:
        waiting: deque[Callable[[], Result]] = deque()
        for job in _then_failure(jobs):
            waiting.append(
                partial(_raise, job) if isinstance(job, WhodidError) else pool.submit(job)
            )
            while not are_long and len(waiting) > 2 * pool.width():
                yield waiting.popleft()()
        while waiting:
            yield waiting.popleft()()


def _then_failure(jobs: Iterable[Job]) -> Iterator[Job | WhodidError]:
    """Yield the jobs, and then any error in making them, so errors are reported in order."""
    try:
        yield from jobs
    except WhodidError as error:
        yield error


def _raise(error: WhodidError) -> Any:
    raise error


class _Cores:
    """A pool that uses threads at first, and processes if the GIL keeps those waiting."""

    def __init__(self, work: Work, cores: int, delay: float) -> None:
        cores = min(cores, _MOST_ON_WINDOWS) if sys.platform == "win32" else cores
        self._work, self._cores = work, cores
        self._delay, self._began = delay, (time.monotonic(), time.process_time())
        self._threads = ThreadPoolExecutor(cores)
        self._processes: ProcessPoolExecutor | None = None

    def width(self) -> int:
        return self._cores

    def submit(self, job: Any) -> Callable[[], Any]:
        if self._delay and not self._would_processes_pay():
            return self._threads.submit(switching_often()(self._work), job).result
        self._delay = 0
        return self._in_process(job, deaths=0)

    def _would_processes_pay(self) -> bool:
        seconds, busy = time.monotonic() - self._began[0], time.process_time() - self._began[1]
        idle = seconds - busy / self._cores
        return idle >= self._delay and busy >= _WORK_BEFORE_PROCESSES * self._delay

    def _in_process(self, job: Any, deaths: int) -> Callable[[], Any]:
        if self._processes is None:
            self._processes = ProcessPoolExecutor(
                self._cores,
                multiprocessing.get_context("spawn"),  # a fork would copy held locks
                _start_process,
                (PickledWork.of(self._work),),
            )
        processes = self._processes

        def again() -> Callable[[], Any]:
            if deaths == _MOST_DEATHS:
                raise WhodidError(
                    "worker processes keep dying, most likely for lack of memory",
                    "Give a lower `threads`",
                )
            if self._processes is processes:
                logger.warning("A worker process died. Its work is being done again.")
                self._processes = None
            return self._in_process(job, deaths + 1)

        try:
            future = processes.submit(_run_in_process, job)
        except BrokenProcessPool:
            return again()

        def result() -> Any:
            try:
                return future.result().replayed()
            except BrokenProcessPool:
                return again()()

        return result

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        if self._processes is not None:
            self._processes.shutdown(cancel_futures=True)


_pickled: PickledWork


def _start_process(pickled: PickledWork) -> None:
    global _pickled
    _pickled = pickled
    collect_seldom()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it without a traceback
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _run_in_process(job: Any) -> Outcome:
    return run_pickled(_pickled, job)

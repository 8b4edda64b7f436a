"""Running GIL-free kernels side by side."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
from typing import Self, TypeVar

from whodid.core.errors import WhodidError

Job = TypeVar("Job")
Result = TypeVar("Result")

# A mini-batch has too little work to share among more.
MOST_DEFAULT_THREADS = 8
_MOST_GROWTH = 3  # times a first batch
_SWITCH_INTERVAL = 0.0002  # seconds; Python's own is 0.005
_usual_intervals: list[float] = []  # one for each `switching_often` under way
_switching = threading.Lock()


def thread_count(requested: int | None) -> int:
    cores = core_count(requested)
    return min(cores, MOST_DEFAULT_THREADS) if requested is None else cores


def core_count(requested: int | None) -> int:
    if requested is None:
        has_affinity = hasattr(os, "sched_getaffinity")
        return (len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count()) or 1
    if requested < 1:
        raise WhodidError(f"cannot run on {requested} threads", "Ask for 1 or more")
    return requested


def in_batches(
    items: Iterable[Job], size: Callable[[Job], int], least: int, *, grows: bool = False
) -> Iterator[list[Job]]:
    """Group items into batches, each of which ends once its sizes add up to `least`.

    If that `grows`, a short input still gives several threads a batch each, and a long one gets
    larger batches, which are quicker.
    """
    batch, total, before, enough = [], 0, 0, least
    for item in items:
        batch.append(item)
        if (total := total + size(item)) >= enough:
            yield batch
            batch, total, before = [], 0, before + total
            if grows:
                enough = min(max(before // 4, least), _MOST_GROWTH * least)
    if batch:
        yield batch


@contextmanager
def switching_often() -> Iterator[None]:
    """Within the block, a thread that needs the GIL gets it soon.

    A call of a network takes a millisecond or two. Python would keep its thread waiting for five
    after each, whenever another thread is busy.
    """
    with _switching:
        _usual_intervals.append(sys.getswitchinterval())
        sys.setswitchinterval(_SWITCH_INTERVAL)
    try:
        yield
    finally:
        with _switching:
            sys.setswitchinterval(_usual_intervals.pop())


def in_threads(work: Callable[[Job], Result], jobs: Iterable[Job], count: int) -> Iterator[Result]:
    """Lazily map over `jobs` on `count` threads, while the caller makes jobs and uses results.

    A lone job runs on the caller's thread.
    """
    waiting = iter(jobs)
    first = list(islice(waiting, 2 if count > 1 else 0))
    if len(first) < 2:
        yield from map(work, chain(first, waiting))
        return
    pool = ThreadPoolExecutor(count)
    try:
        yield from _ahead(pool, switching_often()(work), chain(first, waiting), 2 * count)
    finally:
        pool.shutdown(cancel_futures=True)


def _ahead(
    pool: ThreadPoolExecutor, work: Callable[[Job], Result], jobs: Iterable[Job], most: int
) -> Iterator[Result]:
    """Yield the results in order, with up to `most` further jobs under way."""
    started: deque[Future[Result]] = deque()
    for job in jobs:
        started.append(pool.submit(work, job))
        if len(started) > most:
            yield started.popleft().result()
    while started:
        yield started.popleft().result()


class Workers:
    """A pool of `count` threads, the caller's among them. Results keep the jobs' order."""

    def __init__(self, threads: int | None) -> None:
        self.count = thread_count(threads)
        self._pool = ThreadPoolExecutor(max(self.count - 1, 1))

    def __reduce__(self) -> tuple[type[Self], tuple[int]]:
        return type(self), (1,)  # a cluster's worker runs a job on each of its threads

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def map(self, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        results: dict[int, Result] = {}
        waiting = iter(list(enumerate(jobs)))

        def drain() -> None:
            try:
                for index, job in waiting:
                    results[index] = work(job)
            finally:
                list(waiting)  # after a failure or Ctrl-C, the other threads start nothing new

        helpers = [self._pool.submit(drain) for _ in range(min(self.count, len(jobs)) - 1)]
        drain()
        for helper in helpers:
            if not helper.cancel():  # on a busy machine, it may not have had a core yet
                helper.result()
        return [results[index] for index in range(len(jobs))]

    def ahead(self, work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        """As `map`, but the other threads keep a few jobs ahead while the caller uses a result."""
        return map(work, jobs) if self.count == 1 else _ahead(self._pool, work, jobs, self.count)

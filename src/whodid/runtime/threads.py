"""Running GIL-free kernels side by side."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self, TypeVar

from whodid.core.errors import WhodidError

Job = TypeVar("Job")
Result = TypeVar("Result")

# A mini-batch has too little work to share among more.
MOST_DEFAULT_THREADS = 8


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
        if self.count == 1:
            yield from map(work, jobs)
            return
        started: deque[Future[Result]] = deque()
        for job in jobs:
            started.append(self._pool.submit(work, job))
            if len(started) > self.count:
                yield started.popleft().result()
        yield from (future.result() for future in started)

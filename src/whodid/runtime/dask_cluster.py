"""Joining a Dask cluster, through which `parallel_map` then sends its jobs."""

import logging
import time
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cache, partial
from importlib import import_module
from importlib.metadata import version
from platform import python_version
from typing import Any

from whodid.core.errors import WhodidError, missing_extra
from whodid.runtime.parallel import Work, cluster_pool, in_processes
from whodid.runtime.pickled_work import Outcome, PickledWork, run_pickled

logger = logging.getLogger(__name__)

_SECONDS_TO_CONNECT = 15
_SECONDS_BETWEEN_HEADCOUNTS = 2
_SETTINGS = {"distributed.admin.large-graph-warning-threshold": "4GB"}  # one task holds the model
_SAME_EVERYWHERE = ("whodid", "dask", "distributed")  # the scheduler unpacks tasks too
# ONNX Runtime's versions give different labels.
_SAME_ON_WORKERS = (*_SAME_EVERYWHERE, "onnxruntime")
_DASKS_LOGGERS = ("distributed", "distributed.client", "tornado.application")

Versions = Mapping[str, str | None]


@contextmanager
def joined(scheduler: str | None, workers: int | None) -> Iterator[None]:
    """Spread the block's work over a Dask scheduler's workers, or over local processes."""
    if scheduler is not None and workers is not None:
        raise WhodidError("`scheduler` does not go with `workers`", "Leave one of them out")
    if scheduler is None:
        with nullcontext() if workers is None else in_processes(workers):
            yield
        return
    try:
        import dask

        distributed: Any = import_module("distributed")
    except ImportError:
        raise missing_extra("dask", "a Dask cluster") from None
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(_SETTINGS))
        stack.enter_context(_quiet())
        try:
            # A Client with an address of no known form hangs on exit.
            distributed.comm.get_address_host_port(scheduler)
            client = distributed.Client(
                scheduler, timeout=_SECONDS_TO_CONNECT, set_as_default=False
            )
        except (OSError, ValueError, NotImplementedError) as error:
            raise WhodidError(
                f"no Dask scheduler answers at {scheduler} ({error})",
                "Give the address that 'dask scheduler' printed, such as tcp://10.0.0.1:8786",
            ) from None
        stack.callback(client.close)
        _check_cluster(client)
        stack.callback(cluster_pool.reset, cluster_pool.set(partial(_DaskPool, client)))
        yield


@contextmanager
def _quiet() -> Iterator[None]:
    """Silence Dask, which logs tracebacks of the same failures that it then raises."""
    with ExitStack() as stack, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Mismatched versions")
        for dask_logger in map(logging.getLogger, _DASKS_LOGGERS):
            stack.callback(dask_logger.setLevel, dask_logger.level)
            dask_logger.setLevel(logging.CRITICAL + 1)
        yield


@cache
def _versions() -> Versions:
    return {"python": python_version()} | {name: version(name) for name in _SAME_ON_WORKERS}


def _check_cluster(client: Any) -> None:
    """Check the cluster's versions through Dask's own API, since whodid may be missing there."""
    with _failures_explained():
        found = client.get_versions(packages=_SAME_ON_WORKERS)
    ours = _versions()
    _check_versions("the Dask scheduler", found["scheduler"]["packages"], ours, _SAME_EVERYWHERE)
    for address, worker in found["workers"].items():
        _check_versions(f"the Dask worker at {address}", worker["packages"], ours, _SAME_ON_WORKERS)


def _check_versions(who: str, theirs: Versions, ours: Versions, names: Sequence[str]) -> None:
    for name in ("python", *names):
        # Python's bytecode is the same within a minor version.
        parts = 2 if name == "python" else None
        there, here = (".".join((v.get(name) or "").split(".")[:parts]) for v in (theirs, ours))
        if there != here:
            has = f"{name} {there}" if there else f"no {name}"
            raise WhodidError(
                f"{who} has {has}, and this program has {here}",
                "Install the same versions on the scheduler and on every worker, and restart them",
            )


def _run_on_worker(pickled: PickledWork, job: Any, versions: Versions) -> Outcome:
    _check_versions("a Dask worker that joined late", _versions(), versions, _SAME_ON_WORKERS)
    return run_pickled(pickled, job)


class _DaskPool:
    def __init__(self, client: Any, work: Work) -> None:
        import cloudpickle

        self._client = client
        pickled = PickledWork.of(work, cloudpickle.dumps)
        # This is a task, since scattered data is lost with the last worker that holds it.
        with _failures_explained():
            key = f"work-{pickled.key}"
            self._pickled = client.submit(PickledWork, pickled.key, pickled.contents, key=key)
            has_workers = bool(client.nthreads())
        self._width, self._counted_at = 1, -float("inf")
        self._submitted = 0
        if not has_workers:
            logger.warning("The scheduler has no workers yet. Waiting for a 'dask worker'.")

    def width(self) -> int:
        """Return the cluster's current number of threads. Workers may come and go."""
        if time.monotonic() - self._counted_at > _SECONDS_BETWEEN_HEADCOUNTS:
            with _failures_explained():
                self._width = max(sum(self._client.nthreads().values()), 1)
            self._counted_at = time.monotonic()
        return self._width

    def submit(self, job: Any) -> Callable[[], Any]:
        self._submitted += 1
        with _failures_explained():
            # Inside a partial, Dask does not search the job for tasks.
            task = partial(_run_on_worker, job=job, versions=_versions())
            future = self._client.submit(task, self._pickled, pure=False, priority=-self._submitted)

        def result() -> Any:
            with _failures_explained():
                return future.result().replayed()

        return result

    def close(self) -> None:
        self._pickled.release()


@contextmanager
def _failures_explained() -> Iterator[None]:
    from distributed import KilledWorker
    from distributed.client import ClosedClientError

    try:
        yield
    except KilledWorker:
        raise WhodidError(
            "one piece of the work keeps killing Dask's workers, most likely for lack of memory",
            "Give them more, and run the same command again",
        ) from None
    except (CancelledError, OSError, ClosedClientError):
        raise WhodidError(
            "the Dask cluster was lost", "Restart it, and run the same command again"
        ) from None
    except ModuleNotFoundError as error:
        raise WhodidError(
            f"a Dask worker lacks the module {error.name}",
            "Install the same version of whodid on the scheduler and on every worker",
        ) from None

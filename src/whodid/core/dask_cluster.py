"""Joining or starting a Dask cluster, through which `spread` then sends its jobs."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib import import_module
from typing import Any

from whodid.core.errors import WhodidError, missing_extra
from whodid.core.parcel import Parcel, run_parcel
from whodid.core.pool import Work, cluster_pool

logger = logging.getLogger(__name__)

_SECONDS_TO_CONNECT = 15
_SECONDS_BETWEEN_HEADCOUNTS = 2
_SETTINGS = {"distributed.admin.large-graph-warning-threshold": "4GB"}  # one task holds the model


@contextmanager
def joined(scheduler: str | None, workers: int | None) -> Iterator[None]:
    """Within the block, work is spread over this scheduler's workers, or that many local ones."""
    if scheduler is None and workers is None:
        yield
        return
    if scheduler is not None and workers is not None:
        raise WhodidError("--scheduler does not go with --workers", "Leave one of them out")
    if workers is not None and workers < 1:
        raise WhodidError(f"cannot run on {workers} workers", "Ask for 1 or more")
    try:
        import dask

        distributed: Any = import_module("distributed")
    except ImportError:
        raise missing_extra("dask", "a Dask cluster") from None
    with ExitStack() as stack:
        stack.enter_context(dask.config.set(_SETTINGS))
        address = scheduler or stack.enter_context(_local_cluster(distributed, workers))
        try:
            if scheduler is not None:  # a Client with an address of no known form hangs on exit
                distributed.comm.get_address_host_port(scheduler)
            client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError, NotImplementedError) as error:
            raise WhodidError(
                f"no Dask scheduler answers at {scheduler} ({error})",
                "Give the address that 'dask scheduler' printed, such as tcp://10.0.0.1:8786",
            ) from None
        stack.callback(client.close)
        stack.callback(cluster_pool.reset, cluster_pool.set(partial(_DaskPool, client)))
        yield


def _local_cluster(distributed: Any, workers: int | None) -> Any:
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        memory_limit=0,
        silence_logs=logging.CRITICAL,
    )


class _DaskPool:
    def __init__(self, client: Any, work: Work) -> None:
        import cloudpickle

        self._client = client
        parcel = Parcel.of(work, cloudpickle.dumps)
        # A task, where scattered data would be lost with the last worker that held it.
        self._parcel = client.submit(Parcel, parcel.key, parcel.contents, key=f"work-{parcel.key}")
        self._width, self._counted_at = 1, -float("inf")
        self._submitted = 0
        if not client.nthreads():
            logger.warning("The scheduler has no workers yet. Waiting for a 'dask worker'.")

    def width(self) -> int:
        """Workers may come and go."""
        if time.monotonic() - self._counted_at > _SECONDS_BETWEEN_HEADCOUNTS:
            with _failures_explained():
                self._width = max(sum(self._client.nthreads().values()), 1)
            self._counted_at = time.monotonic()
        return self._width

    def submit(self, job: Any) -> Callable[[], Any]:
        self._submitted += 1
        with _failures_explained():
            # Inside a partial, Dask does not search the job for tasks.
            future = self._client.submit(
                partial(run_parcel, job=job), self._parcel, pure=False, priority=-self._submitted
            )

        def result() -> Any:
            with _failures_explained():
                return future.result().replayed()

        return result

    def close(self) -> None:
        self._parcel.release()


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
    except (CancelledError, OSError, ClosedClientError) as error:
        raise WhodidError(
            f"the Dask cluster was lost ({error})", "Restart it, and run the same command again"
        ) from None
    except ModuleNotFoundError as error:
        raise WhodidError(
            f"a Dask worker lacks the module {error.name}",
            "Install the same version of whodid on the scheduler and on every worker",
        ) from None

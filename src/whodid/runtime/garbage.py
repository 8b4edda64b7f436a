"""Keeping Python's garbage collector from searching objects that are meant to last."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS_BETWEEN_COLLECTIONS = 500_000  # Python's default is 700 or 2,000


@contextmanager
def collection_paused() -> Iterator[None]:
    """Pause the collector while many objects are made, which it would search again and again.

    It would take half of the time of loading modules or a model, and a tenth of labelling.
    """
    if not gc.isenabled():  # The program or another thread has paused it, and will resume it.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def collect_seldom() -> None:
    """Make collections rare for good. Only a process that whodid itself starts may do this."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)

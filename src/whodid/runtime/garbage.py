"""Keeping Python's garbage collector from searching objects that are meant to last."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS_BETWEEN_COLLECTIONS = 1_000_000  # Python's default is 700 or 2,000


@contextmanager
def collection_paused() -> Iterator[None]:
    """Pause the collector while modules or a model load, where it would take half of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def collect_seldom() -> None:
    """Make collections rare for good. Only a process that whodid itself starts may do this."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)

"""Progress of long loops. Silent unless the command line installs a display."""

import time
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Status = Callable[[Any], str]  # is called with each item in turn, and describes the progress
Display = Callable[[Iterable[Any], str, int | None, Status], Iterable[Any]]

display: ContextVar[Display | None] = ContextVar("display", default=None)


def track(
    items: Iterable[Item],
    description: str,
    total: int | None = None,
    *,
    words: Callable[[Item], int] | None = None,
    place: Callable[[Item], object] | None = None,
) -> Iterable[Item]:
    """Pass the items on, showing how many are done.

    With `words`, which tells how many an item holds, those are counted, with their rate. `place`
    tells how far into which file an item is.
    """
    if (show := display.get()) is None:
        return items
    start, done = time.monotonic(), 0

    def status(item: Item) -> str:
        nonlocal done
        done += 1 if words is None else words(item)
        if words is None:
            return f"{done:,}" if total is None else f"{done:,}/{total:,}"
        rate = done / max(time.monotonic() - start, 1e-3)
        return f"{done:,} words, {rate:,.0f} a second" + (f", at {place(item)}" if place else "")

    return show(items, description, total, status)

"""Reporting the progress of long loops, if the command line has installed a display."""

import time
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Status = Callable[[Any], str]  # It is called with each item in turn, and describes the progress.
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
    """Yield the items, showing how many are done.

    If `words` gives each item's number of words, the words are counted instead, with their rate.
    `place` gives an item's file and line.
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

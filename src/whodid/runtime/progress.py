"""Progress of long loops. Silent unless the command line installs a display."""

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any, TypeVar

Item = TypeVar("Item")
Display = Callable[[Iterable[Any], str, int | None, Callable[[Any], int] | None], Iterable[Any]]

display: ContextVar[Display | None] = ContextVar("display", default=None)


def track(
    items: Iterable[Item],
    description: str,
    total: int | None = None,
    *,
    words: Callable[[Item], int] | None = None,
) -> Iterable[Item]:
    """With `words`, which tells how many an item holds, those are counted, with their rate."""
    show = display.get()
    return items if show is None else show(items, description, total, words)

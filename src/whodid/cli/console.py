"""Progress bars, notices and warnings, all on standard error."""

import logging
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from whodid.core.errors import with_flags
from whodid.runtime import progress
from whodid.runtime.omissions import summing_omissions

# A log has no progress bar, so it gets a line of progress at this interval.
_SECONDS_BETWEEN_LINES = 30
_console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def printable(message: str) -> str:
    """Escape the control characters in a message, which may quote a user's file."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in message)


def say(message: str, style: str | None = None) -> None:
    _console.print(printable(with_flags(message)), style=style)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            say(f"Warning: {record.getMessage()}", "yellow")
        else:
            say(record.getMessage())


def _logged(
    items: Iterable[Any], description: str, total: int | None, status: progress.Status
) -> Iterator[Any]:
    last = time.monotonic()
    for item in items:
        count = status(item)
        yield item
        if time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            say(f"{description}: {count}.")
            last = time.monotonic()


@contextmanager
def reporting() -> Iterator[None]:
    bars = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[count]}", markup=False),
        TimeElapsedColumn(),
        console=_console,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )

    def display(
        items: Iterable[Any], description: str, total: int | None, status: progress.Status
    ) -> Iterator[Any]:
        bars.start()
        task = bars.add_task(description, total=total, count="")
        try:
            for item in items:
                count = printable(status(item))
                yield item
                bars.update(task, advance=1, count=count)
        finally:
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()

    logger, handler = logging.getLogger("whodid"), _Notices()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    token = progress.display.set(display if _console.is_terminal else _logged)
    try:
        with summing_omissions():
            yield
    finally:
        if bars.live.is_started:
            bars.stop()
        progress.display.reset(token)
        logger.removeHandler(handler)

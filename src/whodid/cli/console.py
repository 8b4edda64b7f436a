"""Progress bars, notices and warnings, all on standard error."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import TYPE_CHECKING, Any

from whodid.core.errors import with_flags
from whodid.runtime import progress
from whodid.runtime.omissions import summing_omissions

if TYPE_CHECKING:
    from rich.console import Console

# A log has no progress bar, so it gets a line of progress at this interval.
_SECONDS_BETWEEN_LINES = 30


@cache
def _console() -> "Console":
    from rich.console import Console  # slow to import, and only a terminal needs it

    return Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def _is_on_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


def printable(message: str) -> str:
    """Escape the control characters in a message, which may quote a user's file."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in message)


def say(message: str, style: str | None = None) -> None:
    text = printable(with_flags(message))
    if _is_on_terminal():
        _console().print(text, style=style)
    elif sys.stderr is not None:
        print(text, file=sys.stderr, flush=True)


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
def _progress_bars() -> Iterator[progress.Display]:
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    bars = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[count]}", markup=False),
        TimeElapsedColumn(),
        console=_console(),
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

    try:
        yield display
    finally:
        if bars.live.is_started:
            bars.stop()


@contextmanager
def reporting() -> Iterator[None]:
    logger, handler = logging.getLogger("whodid"), _Notices()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    with _progress_bars() if _is_on_terminal() else nullcontext(_logged) as display:
        token = progress.display.set(display)
        try:
            with summing_omissions():
                yield
        finally:
            progress.display.reset(token)
            logger.removeHandler(handler)

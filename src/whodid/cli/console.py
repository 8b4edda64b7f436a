"""Progress bars, notices and warnings, all on standard error."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from whodid.core import progress

_console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def say(message: str, style: str | None = None) -> None:
    """Messages quote users' files, whose control characters must not reach a terminal."""
    shown = "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in message)
    _console.print(shown, style=style)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.WARNING:
            say(f"Warning: {record.getMessage()}", "yellow")
        else:
            say(record.getMessage())


@contextmanager
def reporting() -> Iterator[None]:
    bars = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=_console,
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )

    def display(items: Iterable[Any], description: str, total: int | None) -> Iterator[Any]:
        bars.start()
        task = bars.add_task(description, total=total)
        try:
            for item in items:
                yield item
                bars.advance(task)
        finally:
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()

    logger, handler = logging.getLogger("whodid"), _Notices()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    token = progress.display.set(display if _console.is_terminal else None)
    try:
        yield
    finally:
        if bars.live.is_started:
            bars.stop()
        progress.display.reset(token)
        logger.removeHandler(handler)

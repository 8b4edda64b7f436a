"""Ending a command that cannot finish, with at most one message and no scratch files left."""

import errno
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from whodid.cli.console import say
from whodid.core.errors import WhodidError
from whodid.runtime.paths import cannot_write

_NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)


@contextmanager
def ending_cleanly() -> Iterator[None]:
    for number in signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM):
        if signal.getsignal(number) == signal.SIG_DFL:  # under nohup, SIGHUP stays ignored
            signal.signal(number, _unwind)
    try:
        try:
            yield
        except SystemExit as ending:
            if not ending.code:
                sys.stdout.flush()
            raise
    except WhodidError as error:
        _fail(error)
    except BrokenPipeError:  # the reader has seen enough
        _fail(None)
    except OSError as error:  # in printing help, say
        if error.errno not in _NO_ROOM:
            raise
        _fail(cannot_write(error.filename or "-", error))


def _unwind(number: int, frame: object) -> NoReturn:
    """Exit as on Ctrl-C, and stop the worker processes too. A second signal kills at once."""
    from multiprocessing import active_children

    signal.signal(number, signal.SIG_DFL)
    for worker in active_children():
        worker.terminate()
    sys.exit(128 + number)


def _fail(error: WhodidError | None) -> NoReturn:
    try:
        sys.stdout.flush()
    except OSError:  # keep Python's exit from trying again, and reporting it
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if error:
        say(f"Error: {error}", "red")
    sys.exit(1)

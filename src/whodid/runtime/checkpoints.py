"""Checkpoints of a training's long steps.

Training is deterministic, so a resumed one runs from the top and finds each finished step's
arrays here. Only the quick preparation between steps is done again.
"""

import hashlib
import time
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whodid.core.errors import Place, WhodidError
from whodid.runtime.files import write_text

Arrays = Mapping[str, NDArray[Any]]

_WORK_PER_SAVE = 20  # Saving then takes at most a twentieth of the time.
_BYTES_A_SECOND = 200e6  # a guess, until a save has been timed
_active: ContextVar[tuple[Path, Counter[str]] | None] = ContextVar("checkpoints", default=None)


@contextmanager
def checkpoints_in(folder: Path) -> Iterator[None]:
    token = _active.set((folder, Counter()))
    try:
        yield
    finally:
        _active.reset(token)


class Checkpoint:
    """The checkpoint of one step, named by `identity`. Without a folder it saves nothing."""

    def __init__(self, *identity: object) -> None:
        self._file, self._since, self._seconds_to_save = None, time.monotonic(), 0.0
        if (active := _active.get()) is not None:
            folder, seen = active
            name = hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
            seen[name] += 1
            self._file = folder / f"{name}-{seen[name]}.checkpoint.npz"

    def is_due(self, arrays: Arrays) -> bool:
        guess = sum(array.nbytes for array in arrays.values()) / _BYTES_A_SECOND
        return time.monotonic() - self._since >= _WORK_PER_SAVE * (self._seconds_to_save or guess)

    def load(self) -> Arrays | None:
        if self._file is None or not self._file.exists():
            return None
        try:
            with self._file.open("rb") as file, np.load(file, allow_pickle=False) as saved:
                return dict(saved)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
            cause = f"this checkpoint cannot be read ({error})"
            raise WhodidError(cause, "Delete it", Place(str(self._file))) from None

    def save(self, arrays: Arrays) -> None:
        if self._file is not None:
            self._since = time.monotonic()
            with write_text(self._file, again=True) as stream:
                np.savez(stream.buffer, **arrays)  # type: ignore[arg-type]
            self._seconds_to_save = time.monotonic() - self._since


def checkpointed(
    compute: Callable[[], Sequence[NDArray[Any]]], *identity: object
) -> list[NDArray[Any]]:
    """Return a step's arrays from its checkpoint, or else compute and save them."""
    checkpoint = Checkpoint(*identity)
    if (arrays := checkpoint.load()) is None:
        checkpoint.save(arrays := {f"array{at}": array for at, array in enumerate(compute())})
    return list(arrays.values())

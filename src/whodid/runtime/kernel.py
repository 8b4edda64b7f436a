"""`@kernel`: how every hot loop is compiled.

A kernel calls only kernels and constants of its own file, because Numba's cache does not notice
edits to other files; only the hashes, which never change, are shared. It releases the GIL, so
Python threads run kernels side by side.
"""

import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def _compiled(function: Function, **options: Any) -> Function:
    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no cache folder is writable
        return cast(Function, numba.njit(**options)(function))


def kernel(function: Function) -> Function:
    """Compile on first call, and keep the machine code on disk."""
    return _compiled(function)


def inner_kernel(function: Function) -> Function:
    """A kernel for inner loops: it may not allocate or return arrays, and its sums may vectorize.

    Without allocation Numba can skip reference counts, whose atomic updates cost more than a
    short loop and make threads contend. `nnan` and `ninf` stay off: -inf means "forbidden".
    """
    return _compiled(function, _nrt=False, fastmath={"reassoc", "contract"}, forceinline=True)


class _FirstRunNotice(event.Listener):
    """Explains the pause, once. Numba sends no event for a kernel found in the cache."""

    said = False

    def on_start(self, event: Any) -> None:
        if not self.said and event.data["dispatcher"].py_func.__module__.startswith("whodid."):
            self.said = True
            logging.getLogger(__name__).info("Compiling kernels. Only the first run does this.")

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _FirstRunNotice())  # type: ignore[no-untyped-call]

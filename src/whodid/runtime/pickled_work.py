"""Sending pickled work to other processes, which unpickle it once for all their jobs.

Pickle is used only between whodid's own processes. Nothing that is stored uses it.
"""

import logging
import pickle
import threading
import uuid
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Self

_KEPT = 2  # Two runs can then share a cluster's workers without reloading their models.
_unpacked: dict[str, Any] = {}
_unpacking = threading.Lock()
_warnings: ContextVar[list[str] | None] = ContextVar("warnings", default=None)


@dataclass(frozen=True)
class PickledWork:
    key: str
    contents: bytes = field(repr=False)

    @classmethod
    def of(cls, work: object, dumps: Callable[[object], bytes] = pickle.dumps) -> Self:
        return cls(uuid.uuid4().hex, dumps(work))

    def unpacked(self) -> Any:
        with _unpacking:
            if self.key not in _unpacked:
                if len(_unpacked) == _KEPT:
                    del _unpacked[next(iter(_unpacked))]
                _unpacked[self.key] = pickle.loads(self.contents)
            return _unpacked[self.key]


@dataclass(frozen=True)
class Outcome:
    """A job's result, with the warnings that were logged in the process where it ran."""

    result: Any
    warnings: list[str]

    def replayed(self) -> Any:
        for warning in self.warnings:
            logging.getLogger(__name__).warning("%s", warning)
        return self.result


class _Collector(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if (warnings := _warnings.get()) is not None:
            warnings.append(record.getMessage())


_COLLECTOR = _Collector(logging.WARNING)


def run_pickled(pickled: PickledWork, job: Any) -> Outcome:
    logging.getLogger("whodid").addHandler(_COLLECTOR)
    warnings: list[str] = []
    token = _warnings.set(warnings)
    try:
        return Outcome(pickled.unpacked()(job), warnings)
    finally:
        _warnings.reset(token)

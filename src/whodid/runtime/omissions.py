"""Counting what the readers leave out, so that a run can report it once, at its end."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

logger = logging.getLogger(__name__)


@dataclass
class Omissions:
    """How many things of each kind were left out, and how a user can have them read."""

    counts: Counter[str] = field(default_factory=Counter)
    remedies: dict[str, None] = field(default_factory=dict)

    def add(self, things: str, count: int = 1, remedy: str | None = None) -> None:
        if count:
            self.counts[things] += count
            self.remedies.update({remedy: None} if remedy else {})

    def move_to(self, total: "Omissions") -> None:
        total.counts.update(self.counts)
        total.remedies.update(self.remedies)
        self.counts.clear()
        self.remedies.clear()

    def report(self) -> None:
        """Add the counts to the run's total, or log them if no run is keeping a total."""
        total = _run_total.get()
        if total is None and self.counts:
            listed = "; ".join(f"{things} ({count:,})" for things, count in self.counts.items())
            logger.warning("Left out: %s.", ". ".join([listed, *self.remedies]))
        self.move_to(total or Omissions())


_run_total: ContextVar[Omissions | None] = ContextVar("run_total", default=None)


@contextmanager
def summing_omissions() -> Iterator[None]:
    """Hold back the reports that are made within the block, and log their sum after it."""
    total = Omissions()
    token = _run_total.set(total)
    try:
        yield
    finally:
        _run_total.reset(token)
        total.report()

"""What every reader and writer is handed, and what it hands back."""

import logging
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

from whodid.core.errors import Place, WhodidError
from whodid.core.files import FilePath, display_name, read_lines
from whodid.core.sentence import Sentence

log = logging.getLogger(__name__)

Lines = Iterator[tuple[int, str]]


class Input:
    """A file's numbered lines, with their endings, and any amount of looking ahead.

    A pipe can be read only once, so what is seen of it ahead waits in a temporary file.
    """

    def __init__(self, path: FilePath, *, predicted_columns: bool = False) -> None:
        self.path = path
        self.name = display_name(path)
        self.predicted_columns = predicted_columns
        self.treebank: FilePath | None = None  # the CoNLL-U file with its words
        self._pipe: Lines | None = None
        self._spent = False
        if path == "-" or not Path(path).is_file():
            self._pipe = read_lines(path, untouched=True)
            self._seen = SpooledTemporaryFile(1 << 20, "w+", encoding="utf-8", newline="")  # noqa: SIM115
            weakref.finalize(self, self._seen.close)

    def peek(self) -> Lines:
        """The lines from the first on. Abandon one peek before starting the next."""
        return self._lines(keep=True)

    def lines(self) -> Lines:
        """The lines from the first on; of a pipe, for the last time."""
        return self._lines(keep=False)

    def _lines(self, *, keep: bool) -> Lines:
        if self._pipe is None:
            return read_lines(self.path, untouched=True)
        if self._spent:
            raise WhodidError(
                "this can be read only once", "Save it to a file first", Place(self.name)
            )
        self._spent = not keep
        return self._replay(self._pipe, keep=keep)

    def _replay(self, pipe: Lines, *, keep: bool) -> Lines:
        self._seen.seek(0)
        yield from enumerate(iter(self._seen.readline, ""), 1)
        for number, line in pipe:
            if keep:
                self._seen.write(line)
            yield number, line


class Reader(NamedTuple):
    """An opened file. Both are functions, since either may have to go through all of it."""

    sentences: Callable[[], Iterator[Sentence]]
    has_frames: Callable[[], bool]


@dataclass
class Output:
    """Where sentences are going. It gives each warning once."""

    name: str
    format: str
    layout: str | None = None
    _said: set[str] = field(default_factory=set)

    def warn(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            log.warning("%s: %s", self.name, message)

    def drop(self, *things: str) -> None:
        new = [thing for thing in dict.fromkeys(things) if thing not in self._said]
        if new:
            self._said.update(new)
            self.warn(f"left out of the {self.format} output: {', '.join(new)}")

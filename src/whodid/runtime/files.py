"""Opening text: its encoding, `.gz`, `-` for the standard streams, and atomic, guarded writes."""

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.runtime.encodings import BLOCK, detected_encoding, without_cut_character
from whodid.runtime.escaping import escaping
from whodid.runtime.guard import note_read, real_path, writing
from whodid.runtime.paths import FilePath, cannot_write, display_name, is_replaceable
from whodid.runtime.scratch import scratch_beside

BAD_BYTES = "surrogateescape"  # keeps them, so that they can be reported with their line
_REMEDY = "Name its `encoding`, such as cp1251, shift_jis or utf-16-le, or save it as UTF-8"
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def read_lines(path: FilePath) -> Iterator[tuple[int, str]]:
    """Stream a file's numbered lines, without line endings or a byte-order mark."""
    name = display_name(path)
    with opened(path) as stream:
        encoding = detected_encoding(without_cut_character(stream.peek(BLOCK)), name)
        for number, line in checked_lines(decoded_lines(stream, name, encoding), name):
            yield number, line.rstrip("\r\n")


@contextmanager
def opened(path: FilePath) -> Iterator[Any]:
    """Open a file's bytes, or those of standard input for `-`. A `.gz` file is unpacked."""
    name = display_name(path)
    note_read(path)
    plain = partial(open, buffering=BLOCK, closefd=path != "-")
    opener: Any = gzip.open if name.endswith(".gz") else plain
    with read_errors(name), opener(sys.stdin.fileno() if path == "-" else path, "rb") as stream:
        yield stream
    note_read(path)


def decoded_lines(stream: Any, name: str, encoding: str) -> Iterator[tuple[int, str]]:
    """Number the lines, keeping their endings. A bad byte stays in for `check_text` to report."""
    number = 0
    bounded: Any = _BoundedLines(stream)
    with (
        decoding_errors(name, encoding),
        io.TextIOWrapper(bounded, encoding, BAD_BYTES, "") as text,
    ):
        text._CHUNK_SIZE = 1 << 16  # type: ignore[attr-defined]  # faster on a vast line
        try:
            for number, line in enumerate(text, 1):
                if number == 1 and "\0" in line:
                    check_text(line, Place(name, number))  # a binary file, so no line will do
                yield number, line
        except OverflowError:
            cause = f"this is longer than the limit of {limits.LONGEST_LINE:,} bytes for a line"
            raise limits.LimitError(cause, "Break it into lines", Place(name, number + 1)) from None


class _BoundedLines(io.RawIOBase):
    """A stream of bytes that raises OverflowError before a line outgrows the limit."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self._unended = 0  # bytes since the last line break

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        if self._unended > limits.LONGEST_LINE:
            raise OverflowError
        data: bytes = self._stream.read1(min(size, limits.LONGEST_LINE + 1 - self._unended))
        last_break = max(data.rfind(b"\n"), data.rfind(b"\r"))
        self._unended = self._unended + len(data) if last_break < 0 else len(data) - last_break - 1
        return data


@contextmanager
def decoding_errors(name: str, encoding: str) -> Iterator[None]:
    """Report bytes that cannot be kept for `check_text`, as happens in UTF-16."""
    try:
        yield
    except UnicodeError:
        raise WhodidError(f"this is not whole {encoding} text", _REMEDY, Place(name)) from None


@contextmanager
def read_errors(name: str) -> Iterator[None]:
    """Turn a failure to read a file into a `WhodidError` with a remedy."""
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise WhodidError(
            f"this is not a whole gzip file ({error})",
            "Copy it again, or drop the .gz ending if it is not compressed",
            Place(name),
        ) from None
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
        raise WhodidError(cause, "Check the path", Place(name)) from None


def is_text(text: str) -> bool:
    return "\0" not in text if text.isascii() else not _NOT_TEXT.search(text)


def check_text(text: str, place: Place) -> None:
    """Refuse bytes that could not be decoded, in text that begins at `place`."""
    if not is_text(text) and (found := _NOT_TEXT.search(text)):
        line = (place.line or 1) + text.count("\n", 0, found.start())
        cause = "this line has bytes that are not text in the file's encoding"
        raise WhodidError(cause, _REMEDY, place._replace(line=line))


def checked_lines(lines: Iterator[tuple[int, str]], file: str) -> Iterator[tuple[int, str]]:
    for number, line in lines:
        if not is_text(line):
            check_text(line, Place(file, number))
        yield number, line


@contextmanager
def replacing(
    path: FilePath, *, again: bool = False, private_as: Path | None = None
) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block succeeds.

    A run writes each file once, unless `again` is set. The file gets no wider read permissions than
    the file `private_as` has.
    """
    with _reporting(path), writing(path, again=again) as output:
        target = real_path(path)
        with scratch_beside(target, private_as=private_as) as scratch:
            yield scratch
            flush_to_disk(scratch)
            output.check_again()
            scratch.replace(target)


@contextmanager
def write_text(
    path: FilePath, *, again: bool = False, private_as: Path | None = None
) -> Iterator[TextIO]:
    """Open an output: a file as `replacing` does, or else a pipe, a device or a terminal."""
    with _reporting(path), ExitStack() as stack:
        stream: Any
        if is_replaceable(path):
            scratch = stack.enter_context(replacing(path, again=again, private_as=private_as))
            stream = stack.enter_context(scratch.open("wb"))
        else:
            stack.enter_context(writing(path))
            stream = sys.stdout if path == "-" else stack.enter_context(Path(path).open("ab"))
        if path != "-":
            if os.fspath(path).endswith(".gz"):
                stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
            stream = stack.enter_context(io.TextIOWrapper(stream, encoding="utf-8", newline="\n"))
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", newline="\n")
        yield escaping(stream)
        if path == "-":
            stream.flush()


@contextmanager
def _reporting(path: FilePath) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise cannot_write(path, error) from None


def flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())

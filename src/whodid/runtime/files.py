"""Opening text: UTF-8, `.gz`, `-` for the standard streams, and atomic, guarded writes."""

import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any, TextIO

from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.runtime.escaping import escaping
from whodid.runtime.guard import note_read, real_path, writing
from whodid.runtime.paths import FilePath, cannot_write, display_name, is_replaceable
from whodid.runtime.scratch import scratch_beside
from whodid.runtime.signatures import refuse_binary

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_PIECE = 1 << 20  # characters of a line that are read at once
_MOST_HELD = 1 << 26  # bytes; the rest of a line waits on disk until it is known to fit the limit
_LEFT_OUT = re.compile("\0and ([0-9]+) more\0")  # ends what is kept of a line past the limit
_skips_long_lines = ContextVar("skips_long_lines", default=False)


def read_lines(path: FilePath) -> Iterator[tuple[int, str]]:
    """Stream a file's lines with their numbers, less their endings and any byte-order mark."""
    for number, line in checked_lines(raw_lines(path), display_name(path)):
        yield number, line.rstrip("\r\n")


def raw_lines(path: FilePath) -> Iterator[tuple[int, str]]:
    """The lines with their endings, which offsets need, and with what `check_text` refuses."""
    with opened(path) as stream:
        for number, line in decoded_lines(stream, display_name(path), "utf-8-sig"):
            yield number, line
            if not number % 1024:
                note_read(path)  # a write may have begun since the first line


@contextmanager
def opened(path: FilePath) -> Iterator[Any]:
    """Open a file's bytes, or those of standard input for `-`. A `.gz` file is unpacked."""
    name = display_name(path)
    note_read(path)
    opener: Any = gzip.open if name.endswith(".gz") else partial(open, closefd=path != "-")
    with read_errors(name), opener(sys.stdin.fileno() if path == "-" else path, "rb") as stream:
        yield stream
    note_read(path)


def decoded_lines(stream: Any, name: str, encoding: str) -> Iterator[tuple[int, str]]:
    # A bad byte becomes a surrogate, so that it can be reported with its line.
    with io.TextIOWrapper(stream, encoding, "surrogateescape", newline="") as text:
        text._CHUNK_SIZE = 1 << 16  # type: ignore[attr-defined]  # faster on a vast line
        for number, line in _numbered(text, name):
            if number == 1:
                refuse_binary(line, Place(name))
            if number == 1 and "\0" in line and not _LEFT_OUT.search(line):
                check_text(line, Place(name, number))  # UTF-16 or binary, so no line will do
            yield number, line


@contextmanager
def read_errors(name: str) -> Iterator[None]:
    """Report a failure to read a file as the user's to put right."""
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


def _numbered(stream: TextIO, name: str) -> Iterator[tuple[int, str]]:
    size, number = min(_PIECE, limits.LONGEST_LINE + 1), 0
    pieces = iter(partial(stream.readline, size), "")
    for piece in pieces:
        while len(piece) == size:
            number += 1
            line, piece = _long_line(piece, pieces, Place(name, number))
            yield number, line
        if piece:
            number += 1
            yield number, piece


def _long_line(piece: str, pieces: Iterator[str], place: Place) -> tuple[str, str]:
    """The line that starts with this piece, and any piece that had to be read past its end."""
    start, length, after = piece[:100].rstrip("\r\n"), 0, ""
    if place.line == 1 and "\0" in piece:
        check_text(piece, place)
    with SpooledTemporaryFile(_MOST_HELD) as held:
        while piece:
            if (length := length + len(piece)) <= limits.LONGEST_LINE:
                held.write(piece.encode(errors="surrogateescape"))
            elif not _skips_long_lines.get():
                raise _too_long(place)
            last, piece = piece[-1], "" if piece[-1] == "\n" else next(pieces, "")
            if last == "\r" and piece != "\n":  # else the pieces have parted a CR from its LF
                piece, after = "", piece
        if length > limits.LONGEST_LINE:
            return f"{start}\0and {length - len(start)} more\0\n", after
        held.seek(0)
        return held.read().decode(errors="surrogateescape"), after


@contextmanager
def skipping_long_lines() -> Iterator[None]:
    """Within the block, a line past the limit is read to its end, and fails only its own record."""
    before = _skips_long_lines.get()
    _skips_long_lines.set(True)
    try:
        yield
    finally:
        _skips_long_lines.set(before)


def length_in_file(line: str) -> int:
    """Of one of `raw_lines`, which keeps only the start of a line past the limit."""
    found = _LEFT_OUT.search(line) if "\0" in line else None
    return found.start() + int(found[1]) if found else len(line)


def is_text(text: str) -> bool:
    if len(text) > limits.LONGEST_LINE:
        return False
    return "\0" not in text if text.isascii() else not _NOT_TEXT.search(text)


def check_text(text: str, place: Place) -> None:
    """Refuse bad bytes and overlong lines in text that begins at `place`."""
    if is_text(text):
        return
    if (found := _NOT_TEXT.search(text)) is None:
        raise _too_long(place)
    place = Place(place.file, (place.line or 1) + text.count("\n", 0, found.start()))
    if _LEFT_OUT.match(text, found.start()):
        raise _too_long(place)
    raise WhodidError(
        "this line is not UTF-8 text",
        "Save the file as UTF-8; if it is compressed, unpack it or name it .gz",
        place,
    )


def _too_long(place: Place) -> WhodidError:
    return WhodidError(
        f"this is longer than the limit of {limits.LONGEST_LINE:,} characters for a line",
        "Break it into lines",
        place,
    )


def checked_lines(lines: Iterator[tuple[int, str]], file: str) -> Iterator[tuple[int, str]]:
    for number, line in lines:
        if not is_text(line):
            check_text(line, Place(file, number))
        yield number, line


@contextmanager
def replacing(path: FilePath, *, again: bool = False) -> Iterator[Path]:
    """Where to write a file that appears, or replaces an older one, only if the block succeeds.

    A run writes each file once, but for those that it keeps up to date, and so writes `again`.
    """
    with _reporting(path), writing(path, again=again) as output:
        target = real_path(path)
        with scratch_beside(target) as scratch:
            yield scratch
            flush_to_disk(scratch)
            output.check_again()
            scratch.replace(target)


@contextmanager
def write_text(path: FilePath, *, again: bool = False) -> Iterator[TextIO]:
    """Open an output: a file as `replacing` does, or else a pipe, a device or a terminal."""
    with _reporting(path), ExitStack() as stack:
        stream: Any
        if is_replaceable(path):
            scratch = stack.enter_context(replacing(path, again=again))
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

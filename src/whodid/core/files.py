"""Opening text: UTF-8, `.gz`, `-` for the standard streams, and atomic writes."""

import glob
import gzip
import io
import os
import re
import secrets
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.core.signatures import refuse_binary

FilePath = str | os.PathLike[str]

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def display_name(path: FilePath) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def read_lines(path: FilePath) -> Iterator[tuple[int, str]]:
    """Stream a file's lines with their numbers, less their endings and any byte-order mark."""
    for number, line in checked_lines(raw_lines(path), display_name(path)):
        yield number, line.rstrip("\r\n")


def raw_lines(path: FilePath) -> Iterator[tuple[int, str]]:
    """The lines with their endings, which offsets need, and with what `check_text` refuses."""
    name = display_name(path)
    opener: Any = gzip.open if name.endswith(".gz") else partial(open, closefd=path != "-")
    try:
        with opener(
            sys.stdin.fileno() if path == "-" else path,
            mode="rt",
            encoding="utf-8-sig",
            errors="surrogateescape",  # so that a bad byte can be reported with its line
            newline="",
        ) as stream:
            pieces = iter(partial(stream.readline, limits.LONGEST_LINE + 1), "")
            for number, line in enumerate(pieces, 1):
                if number == 1:
                    refuse_binary(line, Place(name))
                    if "\0" in line:  # UTF-16 or no text at all, so no line will do
                        check_text(line, Place(name, number))
                yield number, line
                while len(line) > limits.LONGEST_LINE and line[-1] not in "\r\n":
                    line = next(pieces, "")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise WhodidError(
            f"this is not a whole gzip file ({error})",
            "Copy it again, or drop the .gz ending if it is not compressed",
            Place(name),
        ) from None
    except OSError as error:
        raise WhodidError(
            f"cannot be read ({error.strerror})", "Check the path", Place(name)
        ) from None


def is_text(text: str) -> bool:
    if len(text) > limits.LONGEST_LINE:
        return False
    return "\0" not in text if text.isascii() else not _NOT_TEXT.search(text)


def check_text(text: str, place: Place) -> None:
    """Refuse bad bytes and overlong lines in text that begins at `place`."""
    if is_text(text):
        return
    if found := _NOT_TEXT.search(text):
        raise WhodidError(
            "this line is not UTF-8 text",
            "Save the file as UTF-8; if it is compressed, unpack it or name it .gz",
            Place(place.file, (place.line or 1) + text.count("\n", 0, found.start())),
        )
    raise WhodidError(
        f"this is longer than the limit of {limits.LONGEST_LINE:,} characters for a line",
        "Break it into lines",
        place,
    )


def checked_lines(lines: Iterator[tuple[int, str]], file: str) -> Iterator[tuple[int, str]]:
    for number, line in lines:
        if not is_text(line):
            check_text(line, Place(file, number))
        yield number, line


def scratch_beside(target: Path) -> Path:
    """An unused name in the target's folder, since a rename is atomic only on one file system."""
    return target.with_name(f".{target.name}.{secrets.token_hex(4)}.partial")


def remove_scratch(target: Path) -> None:
    """Delete what killed runs left on their way to this target, which nobody is writing now."""
    for scratch in target.parent.glob(f".{glob.escape(target.name)}.{'[0-9a-f]' * 8}.partial"):
        if scratch.is_dir():
            shutil.rmtree(scratch, ignore_errors=True)
        else:
            scratch.unlink(missing_ok=True)


def is_replaceable(path: FilePath) -> bool:
    """Pipes and devices such as /dev/null must be written to, never replaced."""
    return path != "-" and (Path(path).is_file() or not Path(path).exists())


def cannot_write(path: FilePath, error: OSError) -> WhodidError:
    return WhodidError(
        f"cannot be written ({error.strerror})",
        "Check that its folder exists, is writable and has room",
        Place(os.fspath(path)),
    )


@contextmanager
def write_text(path: FilePath) -> Iterator[TextIO]:
    """Open a file that appears, or replaces an older one, only when the block succeeds."""
    if path == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="\n")
        yield sys.stdout
        sys.stdout.flush()
        return
    in_place = not is_replaceable(path)
    target = Path(path) if in_place else Path(path).resolve()
    scratch = target if in_place else scratch_beside(target)
    try:
        with ExitStack() as stack:
            stream: Any = stack.enter_context(scratch.open("wb"))
            if os.fspath(path).endswith(".gz"):
                stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
            yield stack.enter_context(io.TextIOWrapper(stream, encoding="utf-8", newline="\n"))
        if not in_place:
            flush_to_disk(scratch)
            if target.exists():
                scratch.chmod(target.stat().st_mode)
            scratch.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise cannot_write(path, error) from None
    finally:
        if not in_place and scratch.exists():
            scratch.unlink()


def flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())

"""Opening text: UTF-8, `.gz`, `-` for the standard streams, and atomic writes."""

import gzip
import io
import os
import secrets
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from whodid.core.errors import Place, WhodidError

FilePath = str | os.PathLike[str]


def display_name(path: FilePath) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def read_lines(path: FilePath, *, untouched: bool = False) -> Iterator[tuple[int, str]]:
    """Stream a file's lines with their numbers, less any byte-order mark.

    Lines lose their endings unless `untouched`, which character offsets need.
    """
    name = display_name(path)
    opener: Any = gzip.open if name.endswith(".gz") else partial(open, closefd=path != "-")
    try:
        with opener(
            sys.stdin.fileno() if path == "-" else path,
            mode="rt",
            encoding="utf-8-sig",
            errors="surrogateescape",  # so that a bad byte can be reported with its line
            newline="",
        ) as lines:
            for number, line in enumerate(lines, 1):
                if "\0" in line or not (line.isascii() or _is_unicode(line)):
                    raise WhodidError(
                        "this line is not UTF-8 text",
                        "Save the file as UTF-8; if it is compressed, unpack it or name it .gz",
                        Place(name, number),
                    )
                yield number, line if untouched else line.rstrip("\r\n")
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


def _is_unicode(line: str) -> bool:
    try:
        line.encode()
    except UnicodeEncodeError:
        return False
    return True


def scratch_beside(target: Path) -> Path:
    """An unused name in the target's folder, since a rename is atomic only on one file system."""
    return target.with_name(f".{target.name}.{secrets.token_hex(4)}.partial")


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
    # Pipes and devices such as /dev/null must be written to, never replaced.
    in_place = Path(path).exists() and not Path(path).is_file()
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

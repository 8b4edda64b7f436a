"""Receipts, which prove that whodid wrote an output and that nobody has changed it."""

import gzip
import hashlib
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from whodid.runtime.paths import FilePath

UNREADABLE = (OSError, EOFError, zlib.error)


def old_lines(path: FilePath, longest: int = -1) -> Iterator[bytes]:
    """Read a file that an output would replace. Looking at it does not make it an input."""
    with gzip.open(path) if os.fspath(path).endswith(".gz") else Path(path).open("rb") as file:
        yield from iter(partial(file.readline, longest), b"")


def _receipt(output: Path) -> Path:
    return output.with_name(f".{output.name}.whodid")


def _receipt_text(output: Path, command: str) -> str:
    with output.open("rb") as file:
        return f"whodid {command} wrote {hashlib.file_digest(file, 'sha256').hexdigest()}\n"


def write_receipt(output: Path, command: str) -> None:
    """Write an output's checksum to a hidden file beside it."""
    with suppress(OSError):  # without one, the next run only refuses
        _receipt(output).unlink(missing_ok=True)  # never write through a link
        _receipt(output).write_text(_receipt_text(output, command), "utf-8")


def has_receipt(output: Path, command: str) -> bool:
    try:
        return _receipt(output).read_text("utf-8", "replace") == _receipt_text(output, command)
    except OSError:
        return False

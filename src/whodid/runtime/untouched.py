"""Telling what whodid wrote, and nobody has changed since, from somebody's work."""

import gzip
import hashlib
import os
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from whodid.runtime.paths import FilePath

_SEAL = "# whodid replaces this worksheet only while it is unchanged: {}\n"
_HEAD = 1 << 16  # bytes, within which a worksheet's first sentence begins
_WORKSHEET = re.compile(r"(?im)^[ \t]*status[ \t]*:.*\n(?:[ \t\r]*(?:#.*)?\n)*+[ \t]*sentence\s*:")
UNREADABLE = (OSError, EOFError, zlib.error)


def _opened(path: FilePath) -> Any:
    return gzip.open(path) if os.fspath(path).endswith(".gz") else Path(path).open("rb")


def old_lines(path: FilePath, longest: int = -1) -> Iterator[bytes]:
    """Of a file that an output would replace. Looking at it does not make it an input."""
    with _opened(path) as file:
        yield from iter(partial(file.readline, longest), b"")


def sealed(pieces: Iterable[str]) -> Iterator[str]:
    """A worksheet's text, and a last comment with its checksum."""
    digest = hashlib.sha256(b"")
    for piece in pieces:
        digest.update(piece.encode(errors="surrogatepass"))
        yield piece
    digest.update(b"\n")
    yield "\n" + _SEAL.format(digest.hexdigest()[:16])


def is_untouched_worksheet(path: FilePath) -> bool:
    digest, last = hashlib.sha256(), b""
    with suppress(*UNREADABLE):
        for line in old_lines(path, _HEAD):
            digest.update(last)
            last = line.replace(b"\r\n", b"\n")
    return last == _SEAL.format(digest.hexdigest()[:16]).encode()


def is_filled_worksheet(path: FilePath) -> bool:
    """Any change counts, since corrections are made before a sentence is marked done."""
    if not (Path(path).is_file() and Path(path).stat().st_size):
        return False
    is_worksheet = os.fspath(path).lower().removesuffix(".gz").endswith(".sheet")
    with suppress(*UNREADABLE):
        real = os.path.realpath(path)  # a link's own name may not tell that the file is packed
        is_worksheet |= real.lower().removesuffix(".gz").endswith(".sheet")
        with _opened(real) as file:
            is_worksheet |= bool(_WORKSHEET.search(file.read(_HEAD).decode("utf-8-sig", "replace")))
    return is_worksheet and not is_untouched_worksheet(path)


def _receipt(output: Path) -> Path:
    return output.with_name(f".{output.name}.whodid")


def _receipt_text(output: Path, command: str) -> str:
    with output.open("rb") as file:
        return f"whodid {command} wrote {hashlib.file_digest(file, 'sha256').hexdigest()}\n"


def write_receipt(output: Path, command: str) -> None:
    """A hidden file beside an output, since most formats have no room for a seal."""
    with suppress(OSError):  # without one, the next run only refuses
        _receipt(output).unlink(missing_ok=True)  # never write through a link
        _receipt(output).write_text(_receipt_text(output, command), "utf-8")


def has_receipt(output: Path, command: str) -> bool:
    try:
        return _receipt(output).read_text("utf-8", "replace") == _receipt_text(output, command)
    except OSError:
        return False

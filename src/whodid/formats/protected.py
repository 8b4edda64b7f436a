"""Recognizing the files that hold somebody's labels, which no output may replace."""

import gzip
import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from whodid.core.errors import WhodidError
from whodid.formats.project.database import is_project
from whodid.runtime.paths import FilePath
from whodid.runtime.receipts import UNREADABLE, old_lines

_SEAL = "# whodid replaces this worksheet only while it is unchanged: {}\n"
_HEAD = 1 << 16  # bytes, within which a worksheet's first sentence begins
_WORKSHEET = re.compile(r"(?im)^[ \t]*status[ \t]*:.*\n(?:[ \t\r]*(?:#.*)?\n)*+[ \t]*sentence\s*:")


def objection_to_replacing(path: FilePath) -> WhodidError | None:
    """Say why an existing file must not be replaced, if it holds somebody's work."""
    if is_project(path):
        return WhodidError(
            "this is a project, and its labels would be lost", "Give the output another name"
        )
    if _is_worksheet(path) and not _is_unchanged_worksheet(path):
        return WhodidError(
            "this worksheet may hold somebody's corrections",
            "Give the output another name, or delete the worksheet first",
        )
    return None


def sealed(pieces: Iterable[str]) -> Iterator[str]:
    """Pass on a worksheet's text, and end it with a comment that holds its checksum."""
    digest = hashlib.sha256(b"")
    for piece in pieces:
        digest.update(piece.encode(errors="surrogatepass"))
        yield piece
    digest.update(b"\n")
    yield "\n" + _SEAL.format(digest.hexdigest()[:16])


def _is_unchanged_worksheet(path: FilePath) -> bool:
    """Return whether a worksheet still matches the checksum that whodid wrote in it.

    Any change counts, since corrections are made before a sentence is marked done.
    """
    digest, last = hashlib.sha256(), b""
    with suppress(*UNREADABLE):
        for line in old_lines(path, _HEAD):
            digest.update(last)
            last = line.replace(b"\r\n", b"\n")
    return last == _SEAL.format(digest.hexdigest()[:16]).encode()


def _is_worksheet(path: FilePath) -> bool:
    real = os.path.realpath(path)  # a link's own name may not tell that the file is packed
    if any(os.fspath(name).lower().removesuffix(".gz").endswith(".sheet") for name in (path, real)):
        return True
    with suppress(*UNREADABLE):
        with gzip.open(real) if real.endswith(".gz") else Path(real).open("rb") as file:
            head = file.read(_HEAD)
        is_wide = head.startswith((b"\xff\xfe", b"\xfe\xff"))  # as Notepad saves "Unicode"
        return bool(_WORKSHEET.search(head.decode("utf-16" if is_wide else "utf-8-sig", "replace")))
    return False

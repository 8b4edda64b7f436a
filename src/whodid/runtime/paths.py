"""Naming and classifying paths, which may be files, devices or `-` for a standard stream."""

import os
import re
from pathlib import Path, PurePath
from urllib.parse import quote

from whodid.core.errors import Place, WhodidError

FilePath = str | os.PathLike[str]

_OPEN_STREAM = re.compile(r"/dev/std(out|err)|/(dev|proc/self)/fd/\d+")


def display_name(path: FilePath) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def output_name(path: FilePath) -> str:
    return "standard output" if path == "-" else os.fspath(path)


def is_replaceable(path: FilePath) -> bool:
    """Return whether an output can be replaced. Pipes, devices and open streams cannot."""
    if path == "-" or _OPEN_STREAM.fullmatch(os.fspath(path)):
        return False
    return os.path.isfile(path) or not os.path.exists(path)  # noqa: PTH110, PTH113 (never raise)


def cannot_write(path: FilePath, error: OSError) -> WhodidError:
    remedy = "Check that its folder exists, is writable and has room"
    return WhodidError(
        f"cannot be written ({error.strerror})",
        "Check that where it goes has room" if path == "-" else remedy,
        Place(output_name(path)),
    )


def home() -> Path:
    """Return the folder that downloads go to."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("WHODID_HOME") or user_cache_path("whodid", appauthor=False))


def sqlite_uri(path: PurePath) -> str:
    """Return the URI by which SQLite opens an absolute path.

    SQLite allows no host, so a Windows share is `file:////server/share`, unlike in `Path.as_uri`.
    """
    slashed = quote(os.fsencode(path.as_posix()), safe="/:")
    return f"file://{slashed}" if slashed.startswith("/") else f"file:///{slashed}"

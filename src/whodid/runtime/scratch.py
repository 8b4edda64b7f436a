"""The hidden file or folder in which an output is written until it is complete."""

import os
import re
import secrets
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path

_NAME = re.compile(r"\.(.*)\.[0-9a-f]{8}\.partial", re.DOTALL)


@contextmanager
def scratch_beside(
    target: Path, *, is_folder: bool = False, private_as: Path | None = None
) -> Iterator[Path]:
    """Yield a scratch path in the target's folder, so that renaming it is atomic.

    It is locked while its run lives, so the leftovers of killed runs can be found and deleted. It
    has the permissions of the target, and no more than those of the file `private_as`.
    """
    for left in _left_in(target.parent).pop(target.name, ()):
        with suppress(OSError), _locked(left) as is_ours:
            if is_ours:
                _delete(left)
    scratch = target.with_name(f".{target.name}.{secrets.token_hex(4)}.partial")
    try:
        mode = _mode_of(target, 0o777 if is_folder else 0o666) & _mode_of(private_as, 0o7777)
        scratch.mkdir(mode) if is_folder else scratch.touch(mode, exist_ok=False)
        if target.exists():
            scratch.chmod(mode)  # The umask does not narrow this.
        with _locked(scratch):
            yield scratch
    finally:
        _delete(scratch)


def _mode_of(path: Path | None, default: int) -> int:
    return stat.S_IMODE(path.stat().st_mode) if path and path.exists() else default


@lru_cache(256)
def _left_in(folder: Path) -> dict[str, list[Path]]:
    """List the scratch files in a folder. The cache keeps writing many files linear in time."""
    found: dict[str, list[Path]] = {}
    with suppress(OSError):
        for entry in folder.iterdir():
            if (match := _NAME.fullmatch(entry.name)) and not entry.is_symlink():
                found.setdefault(match[1], []).append(entry)
    return found


@contextmanager
def _locked(path: Path) -> Iterator[bool]:
    if sys.platform == "win32":  # Windows cannot delete a file that is open.
        yield True
        return
    import fcntl

    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_WRONLY | os.O_NONBLOCK)
    try:
        is_ours = False
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            is_ours = True
        yield is_ours
    finally:
        os.close(descriptor)


def _delete(path: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()

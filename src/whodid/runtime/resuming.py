"""Keeping a long run's progress in a folder, from which only the same run can resume."""

import hashlib
import json
import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from whodid.core.errors import Place, WhodidError
from whodid.runtime.files import write_text
from whodid.runtime.guard import note_read, real_path, reserve
from whodid.runtime.paths import FilePath, cannot_write

logger = logging.getLogger(__name__)

ENDING = ".resume"
_OWNER_ONLY = 0o700  # The folder holds what the output will, so it must be as private as any.
_RUN, _LOCK = "whodid-run.json", "lock"
_KEPT_ENDINGS = (".journal", ".checkpoint.npz", "checkpoint.safetensors", ".partial")


def folder_beside(output: FilePath) -> Path:
    target = real_path(output)
    return target.with_name(target.name + ENDING)


def is_progress(file: Path) -> bool:
    """Return whether a file belongs to a training run's folder of checkpoints."""
    return file.name.endswith((_RUN, *_KEPT_ENDINGS)) and file.with_name(_RUN).is_file()


def reserve_progress(folder: FilePath) -> None:
    """Refuse now a folder of checkpoints that could not be kept."""
    first_made = Path(folder, _RUN)
    while not first_made.parent.exists():
        first_made = first_made.parent
    reserve(first_made)


def digest_of_files(paths: Iterable[FilePath]) -> str:
    """Return a digest of files' names and bytes. Folders are walked, and pipes are not read."""
    digest = hashlib.sha256()
    for path in map(Path, paths):
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            digest.update(os.fsencode(file.name) + b"\0")
            note_read(file)
            with suppress(OSError):  # The file's reader will report what is wrong.
                if file.is_file():
                    with file.open("rb") as stream:
                        digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


def not_resumable(folder: Path, reason: str) -> WhodidError:
    return WhodidError(
        f"the unfinished run kept here cannot be resumed, since {reason}",
        "Undo the change, or start afresh by deleting this folder",
        Place(str(folder)),
    )


def require_same_run(earlier: Mapping[str, str], now: Mapping[str, str], folder: Path) -> None:
    if changed := [name for name, value in earlier.items() if now.get(name) != value]:
        raise not_resumable(folder, f"its {' and '.join(changed)} changed")


class Progress:
    """An opened folder of progress. `identity` names what a resumed run must share."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._identity: dict[str, str] = {}

    def _kept(self) -> list[Path]:
        return [file for file in self.folder.iterdir() if file.name.endswith(_KEPT_ENDINGS)]

    def is_empty(self) -> bool:
        return not any(file.stat().st_size for file in self._kept() if file.suffix != ".partial")

    def claim(self, identity: Mapping[str, str]) -> None:
        """Resume the run in this folder if it is the same run, and otherwise raise an error."""
        if not self.is_empty():
            try:
                earlier = dict(json.loads((self.folder / _RUN).read_bytes()))
            except (OSError, ValueError, TypeError):
                raise not_resumable(self.folder, f"its {_RUN} cannot be read") from None
            require_same_run(earlier, identity, self.folder)
            logger.info("Resuming from %s.", self.folder)
        self._identity = dict(identity)
        self._write_identity()

    def release(self, name: str) -> None:
        """Allow the next run to differ from this one in the named part of its identity."""
        self._identity.pop(name, None)
        self._write_identity()

    def _write_identity(self) -> None:
        with write_text(self.folder / _RUN, again=True, private_as=self.folder) as stream:
            json.dump(self._identity, stream, indent=2)

    def clear(self) -> None:
        for file in self._kept():
            file.unlink()


@contextmanager
def kept_beside(output: FilePath, *, restart: bool) -> Iterator[Progress]:
    """Open the progress folder beside an output, and delete it if the block succeeds."""
    progress = Progress(folder := folder_beside(output))
    lock, finished = FileLock(folder / _LOCK, mode=0o600), False
    try:
        folder.mkdir(_OWNER_ONLY, exist_ok=True)
        for file in folder.iterdir():
            if file.name not in (_RUN, _LOCK) and not file.name.endswith(_KEPT_ENDINGS):
                raise WhodidError(
                    f"whodid keeps its progress here, but found {file.name}",
                    "Move this folder, or choose another output",
                    Place(str(folder)),
                )
            reserve(file)  # a journal is appended to, so it must be no link to an input
        folder.chmod(_OWNER_ONLY)  # An earlier release may have made it.
        lock.acquire(blocking=False)
    except Timeout:
        raise WhodidError(
            "another run is writing this", "Wait for it, or stop it", Place(os.fspath(output))
        ) from None
    except OSError as error:
        raise cannot_write(output, error) from None
    try:
        if restart:
            progress.clear()
        yield progress
        finished = True
    finally:
        lock.release()
        if finished or progress.is_empty():
            # Only known files are deleted, since something else may be in the folder by now.
            with suppress(OSError):
                progress.clear()
                for name in _RUN, _LOCK:
                    (folder / name).unlink(missing_ok=True)
                folder.rmdir()
        else:
            logger.info("The work so far is kept in %s. The same command resumes it.", folder)

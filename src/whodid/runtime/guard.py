"""The guard that stops a run's outputs from overwriting its inputs or anyone's work.

`files` and `storage` call it wherever they open a file. A run is one command, or one call of the
Python API. Files are identified by device and inode, so no other path or link hides one.
"""

import errno
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

from whodid.core.errors import Place, WhodidError
from whodid.runtime.paths import FilePath, cannot_write, display_name, is_replaceable, output_name
from whodid.runtime.receipts import has_receipt, write_receipt

Identity = tuple[int, int] | Path

# Each is asked about a file that an output would replace, and may return a reason to refuse.
# Only `formats` knows which files hold people's work, so `whodid/__init__.py` adds its check here.
objections: list[Callable[[FilePath], WhodidError | None]] = []


def _status(path: FilePath, stream: str) -> os.stat_result | None:
    """Return the status of a regular file, or None for a pipe, a device or a missing file."""
    try:
        found = os.fstat(getattr(sys, stream).fileno()) if path == "-" else Path(path).stat()
    except (OSError, ValueError, AttributeError):  # no file, or a stream that has none behind it
        return None
    return found if stat.S_ISREG(found.st_mode) else None


def _identity(path: FilePath, stream: str) -> Identity | None:
    if (found := _status(path, stream)) is None:
        return None
    return (found.st_dev, found.st_ino) if found.st_ino else real_path(path)


def real_path(path: FilePath) -> Path:
    """Resolve a path. Unlike `Path.resolve`, this leaves a loop of links for `open` to report."""
    return Path(os.path.realpath(path))


@dataclass
class _Run:
    command: str
    read: dict[Identity, str] = field(default_factory=dict)
    # The outputs will replace these files.
    to_replace: dict[Identity, str] = field(default_factory=dict)
    # These belong to outputs that are begun or finished.
    taken: dict[Identity, str] = field(default_factory=dict)
    folders: dict[Path, str] = field(default_factory=dict)  # outputs that are replaced whole
    among_inputs: set[Path] = field(default_factory=set)
    refusal: WhodidError | None = None

    def refuse(self, output: str, cause: str, remedy: str) -> NoReturn:
        """Raise a refusal and remember it, so that a job cannot skip it as a bad record."""
        self.refusal = self.refusal or WhodidError(cause, remedy, Place(output))
        raise self.refusal

    def refuse_input(self, output: str, input: str) -> NoReturn:
        which = "also an input" if input == output else f"also an input ({input})"
        self.refuse(output, f"this output is {which}", "Give the output another name")

    def check(self, path: FilePath, *, is_folder: bool) -> list[Identity]:
        """Refuse an output that would destroy data, or else return the files that it changes."""
        if self.refusal:
            raise self.refusal
        name, is_file = output_name(path), not is_folder and is_replaceable(path)
        files = [path, *(sorted(Path(path).glob("*")) if is_folder else ())]
        held = [found for file in files if (found := _identity(file, "stdout"))]
        for identity in held:
            if identity in self.read:
                self.refuse_input(name, self.read[identity])
        if not (is_file or is_folder):
            return held
        real = real_path(path)
        for folder, other in self.folders.items():
            if real.is_relative_to(folder) and not (is_folder and real == folder):
                cause = f"this would be lost when the folder {other} is written"
                self.refuse(name, cause, "Put it outside that folder")
        for file in map(Path, files):
            if file.exists() and not (file.stat().st_mode & 0o222 and os.access(file, os.W_OK)):
                self.refuse(str(file), "this is read-only", "Choose another name, or allow writing")
        if is_file and (old := _status(path, "stdout")) and old.st_size:
            for reason in filter(None, (objection(path) for objection in objections)):
                self.refuse(name, reason.cause, reason.remedy)
        return held

    def check_free(self, name: str, identities: list[Identity]) -> None:
        for other in filter(None, map(self.taken.get, identities)):
            which = "two outputs" if other == name else f"two outputs (the other is {other})"
            self.refuse(name, f"this would hold {which}", "Give each a file of its own")


_current: ContextVar[_Run | None] = ContextVar("run", default=None)


@contextmanager
def one_run(command: str = "") -> Iterator[_Run]:
    """Within the block, no output may be a file that is read. An inner block joins the outer."""
    if run := _current.get():
        yield run
        return
    _current.set(run := _Run(command))
    try:
        yield run
    finally:
        _current.set(None)


def note_read(path: FilePath) -> None:
    if (run := _current.get()) and (identity := _identity(path, "stdin")):
        run.read.setdefault(identity, display_name(path))
        if identity in run.to_replace:
            run.refuse_input(run.to_replace[identity], display_name(path))


def reserve(path: FilePath, *, is_folder: bool = False) -> None:
    """Refuse now, before any long work, what writing this output later would refuse."""
    with one_run() as run:
        name, real = output_name(path), real_path(path)
        try:
            if path != "-" and not is_folder and real.is_dir():
                raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
            if is_replaceable(path):
                real.parent.stat()
            held = run.check(path, is_folder=is_folder)
        except OSError as error:
            raise cannot_write(path, error) from None
        run.check_free(name, [*held, *_places(path)])
        run.to_replace.update(dict.fromkeys(held, name))
        if is_folder:
            run.folders[real] = name


def _places(path: FilePath) -> list[Identity]:
    """Return the paths that identify an output even before it exists."""
    if path == "-":
        return [Path("-")]
    return [real_path(path)] if is_replaceable(path) or Path(path).is_dir() else []


@dataclass(frozen=True)
class Writing:
    run: _Run
    path: FilePath
    is_folder: bool

    def check_again(self) -> None:
        """Check the output just before the rename, in case it has been read, filled or locked."""
        self.run.check(self.path, is_folder=self.is_folder)


@contextmanager
def writing(path: FilePath, *, is_folder: bool = False, again: bool = False) -> Iterator[Writing]:
    """Claim an output while it is written. With `again`, the run may write it again later."""
    with one_run() as run:
        reserve(path, is_folder=is_folder)
        name, places, old = output_name(path), _places(path), _identity(path, "stdout")
        held = [*places, *filter(None, [old])]
        run.taken.update(dict.fromkeys(held, name))
        try:
            yield Writing(run, path, is_folder)
        finally:
            for identity in held:
                run.taken.pop(identity, None)
        if is_folder or is_replaceable(path):
            for identity in [key for key in run.to_replace if run.to_replace[key] == name]:
                del run.to_replace[identity]  # Its inode is now free for any new file.
            if not again:
                new = filter(None, [_identity(path, "stdout")])
                run.taken.update(dict.fromkeys([*places, *new], name))
            if not is_folder and real_path(path) in run.among_inputs:
                write_receipt(real_path(path), run.command)


def is_earlier_output(file: Path) -> bool:
    """Return whether a file in a folder of inputs is empty, or is this command's output."""
    with one_run() as run:
        found = _status(file, "stdout")
        return bool(found and not found.st_size) or has_receipt(real_path(file), run.command)


def is_standard_output(file: Path) -> bool:
    """Return whether standard output goes to this file, as after `> FILE` in a shell."""
    identity = _identity("-", "stdout")
    return identity is not None and identity == _identity(file, "stdout")


def note_among_inputs(output: FilePath) -> None:
    """Note that an output is in a folder of inputs, so it needs a receipt for the next run."""
    with one_run() as run:
        run.among_inputs.add(real_path(output))

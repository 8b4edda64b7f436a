"""A model on disk: a folder with a versioned manifest beside checksummed files. No pickle."""

import hashlib
import io
import json
import re
import shutil
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import read_array

from whodid.core.errors import Place, WhodidError
from whodid.core.stored import Stored
from whodid.runtime.files import flush_to_disk
from whodid.runtime.guard import note_read, real_path, reserve, writing
from whodid.runtime.paths import FilePath, cannot_write
from whodid.runtime.scratch import scratch_beside

FORMAT = "whodid-model"
FORMAT_VERSION = 3
MANIFEST = "manifest.json"
# A value of the wrong type, shape or size raises one of these while a model is restored.
FAULTS = (
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    OverflowError,
    MemoryError,
    RecursionError,
)
_CONTENTS = "model.json"
_FILE_KEY = "$file"
_FILE_NAME = re.compile(r"\w[\w.-]*", re.ASCII)


def check_replaceable(path: FilePath) -> None:
    """Refuse a target where saving would fail, or destroy something that is not a model."""
    if path == "-":
        raise WhodidError("a model is a folder, so it cannot go to standard output", "Name one")
    folder = Path(path)
    if not folder.resolve().parent.is_dir():
        raise WhodidError("its parent folder does not exist", "Create it first", Place(str(path)))
    reserve(path, is_folder=True)
    if not folder.exists():
        return
    try:
        held = {entry.name for entry in folder.iterdir()}
        foreign = held - {MANIFEST, *_read_manifest(folder)["files"]} if held else held
    except (OSError, WhodidError):
        raise WhodidError(
            "exists and is not a whodid model", "Choose another path or remove it", Place(str(path))
        ) from None
    if foreign:
        raise WhodidError(
            f"holds {min(foreign)}, which replacing the model would delete",
            "Move that out, or choose another path",
            Place(str(path)),
        )


def as_files(stored: Stored) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    files[_CONTENTS] = json.dumps(_detach(stored, (), files), separators=(",", ":")).encode()
    return files


def save_folder(path: FilePath, stored: Stored) -> None:
    """Write a model. An older one at `path` stays until the new one is complete."""
    check_replaceable(path)
    files = as_files(stored)
    checksums = {name: hashlib.sha256(data).hexdigest() for name, data in sorted(files.items())}
    manifest = {"format": FORMAT, "version": FORMAT_VERSION, "files": checksums}
    files[MANIFEST] = json.dumps(manifest, indent=2).encode() + b"\n"

    target = real_path(path)
    try:
        with writing(path, is_folder=True) as output, scratch_beside(target, is_folder=True) as new:
            for name, data in files.items():
                (new / name).write_bytes(data)
                flush_to_disk(new / name)
            output.check_again()
            _swap_in(new, target)
    except OSError as error:
        raise cannot_write(path, error) from None


def _swap_in(new: Path, target: Path) -> None:
    retired = _retired(target)
    try:
        if target.exists():
            shutil.rmtree(retired, ignore_errors=True)
            target.rename(retired)
        new.rename(target)
    finally:
        if retired.exists() and not target.exists():
            retired.rename(target)
        shutil.rmtree(retired, ignore_errors=True)


def _retired(target: Path) -> Path:
    """Return the path that holds the old model between the two renames of a save."""
    return target.with_name(f".{target.name}.previous")


def model_folder(path: FilePath) -> Path:
    """Return a model's folder, or its backup if a save was killed between its two renames."""
    folder = Path(path)
    if not folder.exists() and (retired := _retired(folder.resolve())).is_dir():
        return retired
    return folder


def load_folder(path: FilePath) -> Stored:
    """Read a complete model, or raise an error."""
    folder = model_folder(path)
    note_read(folder / MANIFEST)
    manifest = _read_manifest(folder)
    if manifest["version"] > FORMAT_VERSION:
        raise WhodidError(
            f"the model has format version {manifest['version']}, "
            f"and this whodid reads up to {FORMAT_VERSION}",
            "Upgrade whodid",
            Place(str(path)),
        )
    files = {}
    for name, checksum in manifest["files"].items():
        if not _FILE_NAME.fullmatch(name) or not (folder / name).is_file():
            raise damaged(path, f"{name} is missing")
        note_read(folder / name)
        try:
            files[name] = _contents(folder / name)
        except OSError as error:
            raise damaged(path, f"{name} cannot be read: {error.strerror}") from None
        except MemoryError:
            raise damaged(path, f"{name} is too large to read") from None
        if hashlib.sha256(files[name]).hexdigest() != checksum:
            raise damaged(path, f"{name} is cut short or altered, so its checksum differs")
    return from_files(files, path)


def from_files(files: dict[str, bytes], path: FilePath) -> Stored:
    try:
        stored: Stored = json.loads(files[_CONTENTS], object_hook=partial(_attach, files))
    except (*FAULTS, EOFError) as error:
        raise damaged(path, f"its contents cannot be read: {error!r}") from None
    return stored


def _contents(file: Path) -> bytes:
    """Read a file of a model. Links are followed, since the bytes must match their checksum.

    A pipe, a device or a kernel file may never end. These have no size, and are not opened.
    """
    return file.read_bytes() if file.stat().st_size else b""


def damaged(path: FilePath, detail: str) -> WhodidError:
    return WhodidError(
        f"the model is damaged ({detail})", "Copy or train it again", Place(str(path))
    )


def _read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads(_contents(folder / MANIFEST))
    except OSError as error:
        raise WhodidError(
            f"is not a model ({MANIFEST}: {error.strerror})",
            "Give the folder that 'whodid train -o' wrote",
            Place(str(folder)),
        ) from None
    except (ValueError, RecursionError, MemoryError):
        raise damaged(folder, f"{MANIFEST} is not JSON") from None
    match manifest:
        case {"format": str(name), "version": int(), "files": dict()} if name == FORMAT:
            return dict(manifest)
    raise damaged(folder, f"{MANIFEST} is not a whodid manifest")


def _detach(value: Any, keys: tuple[str, ...], files: dict[str, bytes]) -> Any:
    """Move arrays and bytes into `files`, leaving their names behind."""
    if isinstance(value, dict):
        return {key: _detach(item, (*keys, key), files) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_detach(item, (*keys, str(i)), files) for i, item in enumerate(value)]
    if isinstance(value, np.ndarray):
        buffer = io.BytesIO()
        np.save(buffer, value, allow_pickle=False)
        name, data = ".".join(keys) + ".npy", buffer.getvalue()
    elif isinstance(value, bytes):
        name, data = ".".join(keys) + ".bin", value
    else:
        return value
    files[name] = data
    return {_FILE_KEY: name, "array": isinstance(value, np.ndarray)}


def _attach(files: dict[str, bytes], value: dict[str, Any]) -> Any:
    if value.keys() == {_FILE_KEY, "array"} and isinstance(value["array"], bool):
        data = files[value[_FILE_KEY]]
        return read_array(io.BytesIO(data), allow_pickle=False) if value["array"] else data
    return value

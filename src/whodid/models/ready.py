"""The models that come with whodid, by name."""

import json
import os
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from whodid.core.errors import WhodidError
from whodid.runtime.paths import FilePath
from whodid.runtime.storage import model_folder

_FOLDER = Path(__file__).parent.parent / "ready"
NAMES = sorted(entry.name for entry in _FOLDER.iterdir() if entry.is_dir())


def folder_of(model: FilePath) -> FilePath:
    """A folder of that name wins over the name."""
    return _FOLDER / model if model in NAMES and not Path(model).is_dir() else model


def check_name(model: FilePath) -> None:
    """Refuse what is neither a ready model's name nor on disk, and suggest the nearest name."""
    if os.path.lexists(model_folder(folder_of(model))):
        return
    name = os.fspath(model)
    remedy = f"Choose from {', '.join(NAMES)}, or give the folder that 'whodid train -o' wrote"
    if similar := get_close_matches(name.lower(), NAMES, n=1):
        remedy = f"Did you mean {similar[0]!r}? {remedy}"
    raise WhodidError(f"there is no model {name!r}", remedy)


def bundled(name: str) -> Path:
    return _FOLDER / name


def catalogue() -> list[dict[str, Any]]:
    """What the benchmarks measured of each model, with its languages and licence."""
    entries: list[dict[str, Any]] = json.loads((_FOLDER / "models.json").read_bytes())
    return entries

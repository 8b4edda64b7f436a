"""The models that come with whodid, by name."""

import json
from pathlib import Path
from typing import Any

from whodid.runtime.paths import FilePath

_FOLDER = Path(__file__).parent.parent / "ready"
NAMES = sorted(entry.name for entry in _FOLDER.iterdir() if entry.is_dir())


def folder_of(model: FilePath) -> FilePath:
    """A folder of that name wins over the name."""
    return _FOLDER / model if model in NAMES and not Path(model).is_dir() else model


def bundled(name: str) -> Path:
    return _FOLDER / name


def catalogue() -> list[dict[str, Any]]:
    """What the benchmarks measured of each model, with its languages and licence."""
    entries: list[dict[str, Any]] = json.loads((_FOLDER / "models.json").read_bytes())
    return entries

"""Finding an encoder's files: in a folder, or on the Hugging Face Hub at a known revision."""

import logging
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import snapshot_download

logger = logging.getLogger(__name__)

# The encoders that whodid or its manual names, which must not change under their users.
PINNED = {
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    "intfloat/e5-small-v2": "ffb93f3bd4047442299a41ebb6fa998a38507c52",
}
_DATA_FILES = ["*.json", "*.safetensors", "*.txt", "*.model"]  # neither code nor pickles


class Snapshot(NamedTuple):
    folder: Path
    name: str  # from the Hub, NAME@REVISION, which gets the same files again


def snapshot(encoder: str) -> Snapshot:
    """`encoder` is a folder, NAME or NAME@REVISION.

    Transformers is only ever given the folder. Given a name, it would ask a remote service to
    convert pickled weights, and load whatever came back.
    """
    if (folder := Path(encoder)).is_dir():
        found = Snapshot(folder, folder.name)
    else:
        name, _, revision = encoder.partition("@")
        folder = Path(
            snapshot_download(
                name,
                revision=revision or PINNED.get(name),
                allow_patterns=_DATA_FILES,
                ignore_patterns="*/*",
            )
        )
        found = Snapshot(folder, f"{name}@{folder.name}")
        logger.info("Encoder: %s.", found.name)
    if not any(folder.glob("*.safetensors")):
        raise ValueError("it has no safetensors weights, and other kinds can run code")
    return found

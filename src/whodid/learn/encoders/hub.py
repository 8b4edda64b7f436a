"""Finding an encoder's files: in a folder, or on the Hugging Face Hub at a known revision."""

import hashlib
import logging
import re
import shutil
from pathlib import Path
from typing import NamedTuple, Self

from whodid.core.errors import Place, WhodidError
from whodid.core.stored import Stored, checked_strings
from whodid.runtime.files import replacing
from whodid.runtime.paths import cannot_write, home

logger = logging.getLogger(__name__)

# The encoders that whodid or its manual names, which must not change under their users.
PINNED = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    "intfloat/e5-small-v2": "ffb93f3bd4047442299a41ebb6fa998a38507c52",
}
_DATA_FILES = ["*.json", "*.safetensors", "*.txt", "*.model"]  # neither code nor pickles
_WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"
_BASE = re.compile(r"(?:\w[\w.-]*/)?\w[\w.-]*@[0-9a-f]{40}(?: [0-9a-f]{64}){2}", re.ASCII)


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
        from huggingface_hub import snapshot_download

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


class Base(NamedTuple):
    """The encoder that a delta is added to."""

    name: str  # NAME@REVISION
    sha256: str  # of its weights
    tokenizer: str | None = None  # the checksum of its tokenizer, if the delta has none of its own

    @classmethod
    def of(cls, found: Snapshot, *, with_tokenizer: bool) -> Self | None:
        """An encoder that others can fetch too, which is then kept as if it were downloaded."""
        if "@" not in found.name or not (found.folder / _WEIGHTS).is_file():
            return None
        tokenizer = _sha256(found.folder / TOKENIZER) if with_tokenizer else None
        base = cls(found.name, _sha256(found.folder / _WEIGHTS), tokenizer)
        for name, kept in base._lacking().items():
            _keep((found.folder / name).resolve(), kept)
        return base

    @property
    def file(self) -> Path:
        """Only a whole file with the right checksum ever gets this name."""
        return home() / "encoders" / f"{self.sha256}.safetensors"

    @property
    def tokenizer_file(self) -> Path | None:
        return self.file.with_name(f"{self.tokenizer}.json") if self.tokenizer else None

    def _lacking(self) -> dict[str, Path]:
        """Where each file goes, by its name on the Hub."""
        files = {TOKENIZER: self.tokenizer_file, _WEIGHTS: self.file}
        return {name: file for name, file in files.items() if file and not file.is_file()}

    def on_disk(self) -> Path:
        if not self.file.is_file():
            cause = f"this model needs the encoder {self.name.partition('@')[0]}, which is not here"
            raise WhodidError(
                cause, "Fetch it with 'whodid download' and the model's name or folder"
            )
        return self.file

    def fetch(self) -> None:
        """What is not here yet. The caller holds the lock on `home`."""
        for file, kept in self._lacking().items():
            self._fetch(file, kept)

    def _fetch(self, file: str, kept: Path) -> None:
        from huggingface_hub import hf_hub_download

        (name, revision), unfinished = self.name.split("@"), home() / "unfinished"
        try:
            fetched = Path(hf_hub_download(name, file, revision=revision, cache_dir=unfinished))
        except Exception as error:  # the Hub's errors and its HTTP library's share no class
            reason = " ".join(str(error).split()).split(". ")[0].rstrip(".")
            raise WhodidError(
                f"{name} cannot be fetched from the Hugging Face Hub ({reason})",
                f"Check the network and the room in {home()}, and run the same command again",
            ) from None
        try:
            if _sha256(fetched) != kept.stem:
                cause = f"what was fetched is not {self.name}, since its checksum differs"
                raise WhodidError(cause, "Run the same command again", Place(str(home())))
            _keep(fetched.resolve(), kept)
        finally:
            shutil.rmtree(unfinished, ignore_errors=True)

    def store(self) -> Stored:
        return self._asdict()

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        name, sha256 = checked_strings([stored["name"], stored["sha256"]])
        tokenizer = stored.get("tokenizer")
        if not _BASE.fullmatch(f"{name} {sha256} {tokenizer or sha256}"):
            raise ValueError("it does not name its base by revision and checksum")
        return cls(name, sha256, tokenizer)


def _keep(source: Path, kept: Path) -> None:
    try:
        kept.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(kept.parent, error) from None
    with replacing(kept) as scratch:
        shutil.copyfile(source, scratch)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

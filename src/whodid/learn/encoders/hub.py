"""Find an encoder's files, in a folder or on the Hugging Face Hub at a known revision."""

import errno
import hashlib
import logging
import re
import shutil
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple, Self

from whodid.core.errors import Place, WhodidError
from whodid.core.stored import Stored, checked_strings
from whodid.runtime.files import replacing
from whodid.runtime.paths import cannot_write, home

logger = logging.getLogger(__name__)

# The encoders that whodid or its manual names are pinned, so that they never change for users.
PINNED = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "FacebookAI/roberta-large": "722cf37b1afa9454edce342e7895e588b6ff1d59",
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    "intfloat/e5-small-v2": "ffb93f3bd4047442299a41ebb6fa998a38507c52",
}
_DATA_FILES = ["*.json", "*.safetensors", "*.txt", "*.model"]  # neither code nor pickles
_WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES)
_BASE = re.compile(r"(?:\w[\w.-]*/)?\w[\w.-]*@[0-9a-f]{40}(?: [0-9a-f]{64}){2}", re.ASCII)


class Snapshot(NamedTuple):
    folder: Path
    name: str  # from the Hub, NAME@REVISION, which gets the same files again


def snapshot(encoder: str) -> Snapshot:
    """Return the local files of `encoder`, which is a folder, NAME or NAME@REVISION.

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
    """The pretrained encoder that a model's stored weight changes (its delta) are added to."""

    name: str  # NAME@REVISION
    sha256: str  # of its weights
    tokenizer: str | None = None  # the checksum of its tokenizer, if the delta has none of its own

    @classmethod
    def of(cls, found: Snapshot, *, with_tokenizer: bool) -> Self | None:
        """Describe a Hub encoder and keep a copy of its files, as if it had been downloaded.

        Returns None for an encoder that other users could not fetch.
        """
        if "@" not in found.name or not (found.folder / _WEIGHTS).is_file():
            return None
        tokenizer = _sha256(found.folder / TOKENIZER) if with_tokenizer else None
        base = cls(found.name, _sha256(found.folder / _WEIGHTS), tokenizer)
        for name, kept in base._files_to_get().items():
            _keep(found.folder / name, kept)
        return base

    @property
    def file(self) -> Path:
        """The path at which the weights are kept. Each kept file is named after its checksum."""
        return home() / "encoders" / f"{self.sha256}.safetensors"

    @property
    def tokenizer_file(self) -> Path | None:
        return self.file.with_name(f"{self.tokenizer}.json") if self.tokenizer else None

    def _files_to_get(self) -> dict[str, Path]:
        """Return where each missing or damaged file belongs, by its name on the Hub."""
        files = {TOKENIZER: self.tokenizer_file, _WEIGHTS: self.file}
        return {name: file for name, file in files.items() if file and not _is_copy(file, file)}

    def on_disk(self) -> Path:
        """Return the file of weights, after reading all of it to verify its checksum."""
        return self._verified(self.file)

    def tokenizer_on_disk(self) -> Path | None:
        """Return the verified file of the tokenizer, or None if the delta has its own."""
        return self.tokenizer_file and self._verified(self.tokenizer_file)

    def _verified(self, file: Path) -> Path:
        name = self.name.partition("@")[0]
        command = "'whodid download' and the model's name or folder"
        if not file.is_file():
            cause = f"this model needs the encoder {name}, which is not here"
            raise WhodidError(cause, f"Fetch it with {command}")
        if not _is_copy(file, file):
            cause = f"this file of the encoder {name} is damaged"
            raise WhodidError(cause, f"Repair it with {command}", Place(str(file)))
        return file

    def fetch(self) -> None:
        """Get each file that is missing or damaged. The caller holds the lock on `home`."""
        # huggingface_hub never resumes a download, so what a killed run left there is of no use.
        unfinished = home() / "unfinished"
        shutil.rmtree(unfinished, ignore_errors=True)
        for file, kept in self._files_to_get().items():
            if kept.exists():
                logger.warning("%s is damaged, and will be replaced.", kept)
            try:
                _keep(self._cached(file, kept) or self._downloaded(file, kept, unfinished), kept)
            finally:
                shutil.rmtree(unfinished, ignore_errors=True)

    def _cached(self, file: str, kept: Path) -> Path | None:
        """Return the copy in the user's Hugging Face cache, if it has the right checksum."""
        from huggingface_hub import try_to_load_from_cache

        name, revision = self.name.split("@")
        found = try_to_load_from_cache(name, file, revision=revision)
        return Path(found) if isinstance(found, str) and _is_copy(Path(found), kept) else None

    def _downloaded(self, file: str, kept: Path, folder: Path) -> Path:
        from huggingface_hub import hf_hub_download

        name, revision = self.name.split("@")
        try:
            fetched = Path(hf_hub_download(name, file, revision=revision, cache_dir=folder))
        except Exception as error:  # the Hub's errors and its HTTP library's share no class
            reason, remedy = _explain(error)
            cause = f"{name} cannot be fetched from the Hugging Face Hub ({reason})"
            raise WhodidError(cause, remedy) from None
        if not _is_copy(fetched, kept):
            cause = f"what was fetched is not {self.name}, since its checksum differs"
            raise WhodidError(cause, "Run the same command again", Place(str(home())))
        return fetched

    def store(self) -> Stored:
        return self._asdict()

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        name, sha256 = checked_strings([stored["name"], stored["sha256"]])
        tokenizer = stored.get("tokenizer")
        if not _BASE.fullmatch(f"{name} {sha256} {tokenizer or sha256}"):
            raise ValueError("it does not name its base by revision and checksum")
        return cls(name, sha256, tokenizer)


def _explain(error: BaseException) -> tuple[str, str]:
    """Return why a download failed, and what the user can do about it."""
    from huggingface_hub.errors import (
        HfHubHTTPError,
        LocalEntryNotFoundError,
        OfflineModeIsEnabled,
    )

    # The library wraps most failures in an error that blames the connection.
    if isinstance(error, LocalEntryNotFoundError) and error.__cause__:
        error = error.__cause__
    by_hand = f"or copy {home()} from a machine that has the model"
    if isinstance(error, OfflineModeIsEnabled):
        return "offline mode is on", f"Unset HF_HUB_OFFLINE and TRANSFORMERS_OFFLINE, {by_hand}"
    if isinstance(error, HfHubHTTPError):
        status = error.response.status_code
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            remedy = f"Check that HF_TOKEN is valid and that your proxy allows the Hub, {by_hand}"
            return f"access was refused, with status {status}", remedy
        if status == HTTPStatus.NOT_FOUND:
            remedy = f"If HF_ENDPOINT names a mirror, check that it has this model, {by_hand}"
            return f"it has no such model, revision or file: status {status}", remedy
        return f"it answered with status {status}", "Run the same command again later"
    if isinstance(error, OSError) and error.errno in _DISK_ERRORS:
        return str(error.strerror), f"Make room in {home()}, or set WHODID_HOME to another folder"
    reason = first_sentence(error) or type(error).__name__
    return reason, "Check the network and any proxy, and run the same command again"


def first_sentence(error: BaseException) -> str:
    """Return the first sentence of a library's error message, on one line."""
    return " ".join(str(error).split()).split(". ")[0].rstrip(".")


def _is_copy(file: Path, kept: Path) -> bool:
    """Return whether `file` exists and has the checksum that `kept` is named after."""
    return file.is_file() and _sha256(file) == kept.stem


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

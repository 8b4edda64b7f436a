"""Opening a stored model, and fetching the encoder that it needs."""

import os
import shlex
from collections.abc import Iterator
from contextlib import contextmanager

from whodid.core.errors import WhodidError
from whodid.core.stored import Stored
from whodid.models.model import Model, restored, stage_class
from whodid.models.ready import check_name, folder_of
from whodid.runtime.garbage import collection_paused
from whodid.runtime.paths import FilePath, cannot_write, home
from whodid.runtime.storage import FAULTS, damaged, load_folder


@contextmanager
def _opened(path: FilePath) -> Iterator[Stored]:
    check_name(path)
    stored = load_folder(folder_of(path))
    try:
        yield stored
    except FAULTS as error:
        raise damaged(path, f"{type(error).__name__}: {error}") from None


def _has_all(stored: Stored) -> bool:
    return all(stage_class(stage["kind"]).is_downloaded(stage) for stage in stored["stages"])


def is_downloaded(path: FilePath) -> bool:
    with _opened(path) as stored:
        return _has_all(stored)


@collection_paused()
def load(path: FilePath) -> Model:
    """Open a model's folder, or a ready model by name. This runs no code, and downloads nothing."""
    with _opened(path) as stored:
        if not _has_all(stored):
            raise WhodidError(
                f"the model {os.fspath(path)} needs an encoder that is not on this machine",
                f"Fetch it once with: whodid download {shlex.quote(os.fspath(path))}",
            )
        return restored(stored)


def download(name: FilePath) -> None:
    """Fetch the encoder that a model needs, into `$WHODID_HOME` or the platform's cache folder.

    `name` is a ready model's, or the folder of a low-rank model. It is safe to interrupt this, and
    to run it twice at once.
    """
    from filelock import FileLock  # slow to import, and labelling does not need it

    with _opened(name) as stored:
        try:
            home().mkdir(parents=True, exist_ok=True)
            with FileLock(home() / "download.lock"):
                for stage in stored["stages"]:
                    stage_class(stage["kind"]).download(stage)
        except OSError as error:
            raise cannot_write(home(), error) from None

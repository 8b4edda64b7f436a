"""Saving bad records with their reasons, so that nothing is dropped silently."""

import json
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from whodid.core.errors import Place, WhodidError, one_of, with_flags
from whodid.formats.folders import REJECTS_ENDING
from whodid.runtime.files import write_text
from whodid.runtime.guard import reserve
from whodid.runtime.paths import FilePath, cannot_write, is_replaceable
from whodid.runtime.receipts import UNREADABLE, old_lines

logger = logging.getLogger(__name__)

_KEYS = ["file", "line", "reason", "record"]
_START = b'{"file": '


class Reject(NamedTuple):
    error: WhodidError
    place: Place  # This is the record's place, or the file's if the rest of it is rejected.
    text: str

    @property
    def is_rest_of_file(self) -> bool:
        return self.place.line is None and self.place.page is None and not self.text

    def line(self) -> str:
        text = None if self.is_rest_of_file else self.text
        values = self.place.file, self.place.line, with_flags(str(self.error)), text
        fields = dict(zip(_KEYS, values, strict=True))
        # A bad byte is held as half a surrogate pair, which only an escape can carry.
        line = json.dumps(fields, ensure_ascii=False).encode(errors="backslashreplace")
        return line.decode() + "\n"


def rejects_path(on_error: str, rejects: str | None, output: FilePath) -> str | None:
    """Return the file for bad records, or None if the first one stops the run."""
    if one_of("on_error", on_error, ("stop", "skip")) == "stop":
        if rejects is not None:
            raise WhodidError("`rejects` needs `on_error='skip'`", "Add that, or leave it out")
        return None
    if rejects is None and not (is_replaceable(output) or Path(output).is_dir()):
        raise WhodidError(
            "`on_error='skip'` needs a file for the bad records",
            "Give `rejects` FILE, or `output` OUT",
        )
    path = rejects or f"{os.fspath(output).rstrip('/')}{REJECTS_ENDING}"
    reserve(path)
    if is_replaceable(path) and Path(path).exists() and not holds_rejects(path):
        raise WhodidError(
            "this exists, and is not an earlier run's file of rejects",
            "Give `rejects` another name",
            Place(path),
        )
    return path


def holds_rejects(path: FilePath) -> bool:
    """Return whether a file holds rejected records and nothing else."""
    try:
        if not next(old_lines(path, len(_START)), _START).startswith(_START):
            return False  # without holding a line that may be vast
        return all(list(json.loads(line)) == _KEYS for line in old_lines(path) if line.strip())
    except (*UNREADABLE, ValueError, TypeError, RecursionError):
        return False


@contextmanager
def rejecting(path: str | None) -> Iterator[Callable[[Reject], None]]:
    """Yield a function to call with each bad record. The file is written even if it is empty."""
    count, rest_of_files = 0, 0

    def reject(bad: Reject) -> None:
        nonlocal count, rest_of_files
        if path is None:
            raise bad.error
        if bad.is_rest_of_file:
            rest_of_files += 1
            logger.warning("%s The rest of that file is left out.", bad.error)
        else:
            count += 1
        try:
            stream.write(bad.line())
        # Otherwise the error would be blamed on the output, which is also open.
        except OSError as error:
            raise cannot_write(path, error) from None

    with ExitStack() as stack:
        if path is not None:
            output = Path(path.removesuffix(REJECTS_ENDING))  # The rejects hold this output's text.
            stream = stack.enter_context(
                write_text(path, private_as=output if output.is_file() else None)
            )
        yield reject
    if count or rest_of_files:
        files = f" and the rest of {rest_of_files:,} file(s)" if rest_of_files else ""
        logger.warning("Rejected %s record(s)%s. See %s.", f"{count:,}", files, path)
    elif path is not None:
        logger.info("Rejected 0 records.")

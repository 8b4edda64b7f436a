"""Listing a folder's documents and corpora, without system files, backups and the like."""

import codecs
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from whodid.core.errors import Place, WhodidError
from whodid.formats.base import Input
from whodid.formats.detect import format_of
from whodid.formats.registry import format_of_ending
from whodid.formats.signatures import NoReaderError, kind_of_opening
from whodid.runtime.guard import note_read
from whodid.runtime.omissions import Omissions
from whodid.runtime.resuming import ENDING as PROGRESS_ENDING
from whodid.runtime.resuming import is_progress

REJECTS_ENDING = ".rejects.jsonl"
# What whodid itself keeps beside an output: progress, rejects, a receipt, or an unfinished copy.
_SIDE_FILE = re.compile(
    rf".*({re.escape(PROGRESS_ENDING)}|{re.escape(REJECTS_ENDING)})|\..*\.(whodid|partial)"
)
# The patterns match a whole name, in lower case.
_LITTER = {
    "hidden files and folders": r"\..*",
    "system files": r"desktop\.ini|(eh)?thumbs\.db|icon\r|__macosx|\$recycle\.bin"
    r"|.*(\.lnk|\.url|\.webloc|\.pfsx|zone\.identifier)",
    "backups and temporary files": r"~\$.*|.*~|#.*#|.*\.eaf\.\d{3}"
    r"|.*\.(bak|old|orig|wbk|xlk|asd|tmp|temp|swp|crdownload|part|download)",
    "README files": r"readme\.md",
    "program files": r".*\.(css|[mc]?js|map|py|pyc|sh|bat|ps1)|__pycache__|node_modules",
}
_LITTER_FOLDERS = ("__macosx", "$recycle.bin", "__pycache__", "node_modules")


def files_in(
    folder: Path,
    omissions: Omissions,
    *,
    format: str | None = None,
    is_ours: Callable[[Path], bool] = lambda file: False,
    on_folder: Callable[[Path], None] = lambda folder: None,
) -> list[str]:
    """List a folder's files at any depth, by name, and count in `omissions` what is passed over.

    With the user's `format`, text of any kind is read. A file that `is_ours` is a job's output, and
    is passed over without a count. `on_folder` is told the real path of each folder.
    """
    files = []
    for file in _walk(folder, omissions, on_folder, frozenset()):
        if is_progress(file) or is_ours(file):
            continue
        note_read(file)  # Even litter is not to be replaced by an output.
        if kind := _litter(file.name) or _unreadable_kind(file, format):
            omissions.add(kind)
        else:
            files.append(str(file))
    if not files:
        cause = "this folder has no files"
        if omissions.counts:
            cause += f" that whodid reads, but only {', '.join(omissions.counts)}"
        raise WhodidError(cause, "Check the path", Place(os.fspath(folder)))
    return files


def _walk(
    folder: Path, omissions: Omissions, on_folder: Callable[[Path], None], above: frozenset[Path]
) -> Iterator[Path]:
    if (real := folder.resolve()) in above:
        return  # a link back up
    on_folder(real)
    try:
        entries = sorted(folder.iterdir(), key=lambda entry: entry.name)
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
        raise WhodidError(cause, "Check its permissions", Place(os.fspath(folder))) from None
    for entry in entries:
        if _SIDE_FILE.fullmatch(entry.name):
            continue
        is_folder = entry.is_dir()
        if entry.name.startswith(".") or (is_folder and entry.name.lower() in _LITTER_FOLDERS):
            omissions.add(_litter(entry.name) or "system files")
        elif is_folder:
            yield from _walk(entry, omissions, on_folder, above | {real})
        else:
            yield entry


def _litter(name: str) -> str | None:
    matches = (kind for kind in _LITTER if re.fullmatch(_LITTER[kind], name.lower(), re.DOTALL))
    return next(matches, None)


def _unreadable_kind(path: Path, format: str | None) -> str | None:
    """Name the kind of a file that no reader takes. A damaged file is left for its reader."""
    if path.exists() and not path.is_file():
        return "pipes and devices"  # Reading one might never end.
    if format_of_ending(path) or path.name.lower().endswith((".txt", ".txt.gz")):
        return None
    file = Input(path)
    try:
        is_wide = file.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    except WhodidError:
        return None
    is_binary = kind_of_opening(file.head) or (b"\0" in file.head and not is_wide)
    if format and not is_binary:
        return None
    file.encoding = None if is_wide else "utf-8"  # This tells a kind, and needs no warning.
    try:
        name = format_of(file)
    except NoReaderError as error:
        return error.things
    except WhodidError:
        name = "text"
    return "binary files" if is_binary and name == "text" else None

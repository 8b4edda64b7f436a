"""The files of a job, and cutting their records into shards."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from stat import S_ISDIR

from whodid.core.errors import Place, WhodidError
from whodid.formats import Corpus, open_corpus
from whodid.formats.base import Record
from whodid.runtime.encodings import codec_named
from whodid.runtime.guard import (
    is_own_output,
    is_standard_output,
    note_among_inputs,
    note_read,
    real_path,
)
from whodid.runtime.parallel import in_batches
from whodid.runtime.paths import FilePath, display_name
from whodid.runtime.resuming import ENDING, is_progress
from whodid.tasks.jobs.rejects import ENDING as REJECTS_ENDING
from whodid.tasks.jobs.rejects import holds_rejects
from whodid.tasks.store.database import is_store_or_its_log

logger = logging.getLogger(__name__)

WORDS_A_SHARD = 2000


@dataclass(frozen=True)
class Reading:
    """How files are opened, as in `open_corpus`."""

    format: str | None = None
    predicted_columns: bool | None = False
    treebank: FilePath | None = None
    text_column: str | None = None
    id_column: str | None = None
    skipped: frozenset[str] = field(default=frozenset(), repr=False)  # files that are not opened
    _: KW_ONLY
    encoding: str | None = None
    hidden: bool = False
    sheet: str | None = None
    kept_columns: tuple[str, ...] = ()  # which are read even if they are hidden
    abbreviations: str | None = None  # separated by commas or spaces

    def __post_init__(self) -> None:
        if self.encoding is not None:
            codec_named(self.encoding)  # A wrong name is the user's mistake, and no bad file.

    def open(self, path: FilePath, *, is_one_of_many: bool = False) -> Corpus:
        return open_corpus(
            path,
            self.format,
            predicted_columns=self.predicted_columns,
            treebank=self.treebank,
            columns=(self.text_column, self.id_column),
            is_one_of_many=is_one_of_many,
            encoding=self.encoding,
            hidden=self.hidden,
            sheet=self.sheet,
            kept_columns=self.kept_columns,
            abbreviations=self.abbreviations,
        )


def files_of(paths: Sequence[str], *outputs: FilePath | None) -> list[str]:
    """A folder stands for its files at any depth, by name, less hidden ones and a job's own.

    All count as read from here on, so that an output among them is refused before any work.
    """
    written = [real_path(output) for output in outputs if output and output != "-"]
    files: list[str] = []
    for path in paths:
        if path == "-" or not _is_folder(path):
            files.append(path)
        elif found := [str(f) for f in _walk(Path(path), written) if not _is_left_out(f, written)]:
            files += found
        else:
            raise WhodidError("this folder has no files", "Check the path", Place(path))
    if files.count("-") > 1:
        raise WhodidError("standard input can be read only once", "Give - for one file at most")
    for file in files:
        note_read(file)
    return files


def _is_left_out(file: Path, outputs: Sequence[Path]) -> bool:
    """An output is left out only where it is known that whodid wrote it."""
    real = real_path(file)
    if file.name.lower() == "readme.md" and real not in outputs:
        logger.info("Left out %s, which describes its folder.", file)
        return True
    if is_store_or_its_log(file):
        return True
    if real in outputs or is_standard_output(file):
        return is_own_output(file) or holds_rejects(file)
    return real.parent in outputs or is_progress(file)  # a model's folder holds nothing else


def _is_folder(path: str) -> bool:
    try:
        return S_ISDIR(Path(path).stat().st_mode)
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
        raise WhodidError(cause, "Check the path", Place(path)) from None


def _walk(
    folder: Path, outputs: Sequence[Path], above: frozenset[Path] = frozenset()
) -> Iterator[Path]:
    if (real := folder.resolve()) in above:
        return  # a link back up
    for output in outputs:
        if output.parent == real and not output.name.endswith(REJECTS_ENDING):
            note_among_inputs(output)
    try:
        entries = sorted(folder.iterdir(), key=lambda entry: entry.name)
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
        raise WhodidError(cause, "Check its permissions", Place(os.fspath(folder))) from None
    for entry in entries:
        if not entry.name.startswith(".") and not entry.name.endswith((ENDING, REJECTS_ENDING)):
            yield from _walk(entry, outputs, above | {real}) if entry.is_dir() else [entry]


def records_of(corpus: Corpus, path: FilePath) -> Iterator[Record]:
    """A fault that ends the reading becomes a last record, which fails like any other."""
    try:
        yield from corpus.records()
    except WhodidError as error:
        yield unreadable(path, error)


def unreadable(path: FilePath, error: WhodidError) -> Record:
    return Record.failing(error, "", Place(display_name(path)))


def shards_of(records: Iterable[Record]) -> Iterator[list[Record]]:
    """The cuts depend on the input alone, so that every run makes the same ones."""
    return in_batches(records, lambda record: record.size, WORDS_A_SHARD)

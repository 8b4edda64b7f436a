"""Listing the files of a job, and cutting their records into shards."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from pathlib import Path
from stat import S_ISDIR

from whodid.core.errors import Place, WhodidError
from whodid.formats import Corpus, open_corpus
from whodid.formats.base import Record
from whodid.formats.field.elan.choice import tier_names
from whodid.formats.folders import REJECTS_ENDING, files_in
from whodid.runtime.encodings import codec_named
from whodid.runtime.guard import (
    is_earlier_output,
    is_standard_output,
    note_among_inputs,
    note_read,
    real_path,
)
from whodid.runtime.omissions import Omissions
from whodid.runtime.paths import FilePath, display_name
from whodid.runtime.threads import in_batches
from whodid.tasks.jobs.rejects import holds_rejects
from whodid.tasks.store.database import is_store_or_its_log

WORDS_A_SHARD = 2000  # at first; later shards are larger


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
    tiers: Sequence[str] | None = None  # Each gives an ELAN tier its job, as in "words=mot".
    kept_columns: tuple[str, ...] = ()  # These are read even if they are hidden.
    abbreviations: str | None = None  # separated by commas or spaces

    def __post_init__(self) -> None:
        tier_names(self.tiers)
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
            tiers=tier_names(self.tiers),
            kept_columns=self.kept_columns,
            abbreviations=self.abbreviations,
        )


def files_of(
    paths: Sequence[str], *outputs: FilePath | None, format: str | None = None
) -> list[str]:
    """Replace each folder with its files, leaving out system files and the job's outputs.

    All count as read from here on, so that an output among them is refused before any work.
    """
    written = [real_path(output) for output in outputs if output and output != "-"]

    def note_outputs_in(folder: Path) -> None:
        for output in written:
            if output.parent == folder and not output.name.endswith(REJECTS_ENDING):
                note_among_inputs(output)

    files: list[str] = []
    omissions, is_ours = Omissions(), partial(_is_ours, outputs=written)
    for path in paths:
        if path == "-" or not _is_folder(path):
            files.append(path)
        else:
            files += files_in(
                Path(path), omissions, format=format, is_ours=is_ours, on_folder=note_outputs_in
            )
    if files.count("-") > 1:
        raise WhodidError("standard input can be read only once", "Give - for one file at most")
    for file in files:
        note_read(file)
    omissions.report()
    return files


def _is_ours(file: Path, outputs: Sequence[Path]) -> bool:
    """Return whether a file is known to be one that whodid wrote, and so is no input."""
    real = real_path(file)
    if is_store_or_its_log(file):
        return True
    if real in outputs or is_standard_output(file):
        return is_earlier_output(file) or holds_rejects(file)
    return real.parent in outputs  # A model's folder holds nothing else.


def _is_folder(path: str) -> bool:
    try:
        return S_ISDIR(Path(path).stat().st_mode)
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
        raise WhodidError(cause, "Check the path", Place(path)) from None


def records_of(corpus: Corpus, path: FilePath) -> Iterator[Record]:
    """Yield a file's records. An error that ends the reading becomes a last, failing record."""
    try:
        yield from corpus.records()
    except WhodidError as error:
        yield unreadable(path, error)


def unreadable(path: FilePath, error: WhodidError) -> Record:
    return Record.failing(error, "", Place(display_name(path)))


def shards_of(records: Iterable[Record]) -> Iterator[list[Record]]:
    """Group records into shards. The boundaries depend only on the input, so runs agree."""
    return in_batches(records, lambda record: record.size, WORDS_A_SHARD, grows=True)

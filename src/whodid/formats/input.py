"""The input of every reader: a file's bytes or text, on disk, in a pipe or in memory."""

import codecs
import io
import shutil
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from whodid.core import limits
from whodid.core.errors import Place, WhodidError
from whodid.formats.signatures import kind_of_opening
from whodid.runtime.encodings import (
    BLOCK,
    codec_named,
    detected_encoding,
    telling_block,
    without_cut_character,
)
from whodid.runtime.files import (
    BAD_BYTES,
    check_text,
    checked_lines,
    decoded_lines,
    decoding_errors,
    opened,
    read_errors,
)
from whodid.runtime.guard import note_read
from whodid.runtime.omissions import Omissions
from whodid.runtime.paths import FilePath, display_name

Lines = Iterator[tuple[int, str]]

_HEAD_BYTES = 8192
_BYTE_ORDER_MARKS = codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE


class Input:
    """One file, with the user's options for reading it. `.gz` is unpacked.

    With `data`, the file is those bytes, and `path` is only its name. A pipe can be read only
    once, so whatever a reader sees of it ahead is kept in a temporary file.
    """

    def __init__(
        self,
        path: FilePath,
        *,
        data: bytes | None = None,
        predicted_columns: bool = False,
        encoding: str | None = None,
        hidden: bool = False,
    ) -> None:
        self.path = path
        self.name = display_name(path)
        self.predicted_columns = predicted_columns
        self.treebank: FilePath | None = None  # the CoNLL-U file with its words
        # These name a table's columns of text and ids.
        self.columns: tuple[str | None, str | None] = None, None
        self.sheet: str | None = None  # This is a workbook's sheet, by its title or its number.
        # These pair jobs with the names of ELAN tiers.
        self.tiers: tuple[tuple[str, str], ...] = ()
        # The user names these, so they are read even if hidden.
        self.kept_columns: Sequence[str] = ()
        self.is_one_of_many = False  # Among many files, a row's number alone does not name it.
        self.hidden = hidden  # whether the user wants what the file hides, such as columns
        self.encoding = encoding  # the one that the user gave
        self.declared_encoding: str | None = None  # a reader sets it before it asks for text
        self.abbreviations: frozenset[str] = frozenset()  # the user's own, for splitting
        self.nesting = 0  # how many files this one is attached within
        self.omissions = Omissions()
        self.records_of_attachment: Callable[[Input], Iterator[Any]] | None = None
        self._data = data
        is_pipe = data is None and (path == "-" or not Path(path).is_file())
        self._pipe = _Pipe(path) if is_pipe else None

    @property
    def is_pipe(self) -> bool:
        return self._pipe is not None

    def leave_out(self, things: str, count: int = 1, remedy: str | None = None) -> None:
        """Count what the reader passes over, as in `leave_out("hidden columns", 2)`.

        The run ends with "Left out: hidden columns (2).", followed by any `remedy`.
        """
        self.omissions.add(things, count, remedy)

    @cached_property
    def head(self) -> bytes:
        """The first 8 kB, to recognize a format by. A slow pipe may give only its first line."""
        return self._first_block[:_HEAD_BYTES]

    @cached_property
    def _first_block(self) -> bytes:
        """Read a little of a file, or what a pipe has ready once its first line is whole."""
        with self._from_start(keep=True) as stream:
            block = b""
            while len(block) < _HEAD_BYTES and not (self.is_pipe and b"\n" in block):
                if not (more := stream.read1(BLOCK if self.is_pipe else _HEAD_BYTES)):
                    break
                block += more
            return block

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        """Open all the bytes as a stream that can seek. It may be opened more than once."""
        if self._pipe is not None:
            with read_errors(self.name):
                whole = self._pipe.whole()
            yield whole
        else:
            with self._from_start(keep=True) as stream:
                yield stream

    def content(self, limit: int | None = None) -> bytes:
        """Read all the bytes, for a reader that cannot stream."""
        limit = limit or limits.LARGEST_DOCUMENT
        with self._from_start(keep=True) as stream:
            content = io.BytesIO()
            while block := stream.read(BLOCK):
                if content.tell() + len(block) > limit:
                    cause = f"this passes the limit of {limit:,} bytes for such a file"
                    raise limits.LimitError(cause, "Split it into several", Place(self.name))
                content.write(block)
        return content.getvalue()

    def text(self) -> str:
        """Decode the whole file, keeping its line endings so that offsets hold."""
        content = self.content(limits.LONGEST_PAGE)
        encoding = self._chosen_encoding()
        with decoding_errors(self.name, encoding):
            text = content.decode(encoding, BAD_BYTES)
        check_text(text, Place(self.name, 1))
        return text

    def peek(self) -> Lines:
        """Look ahead at the numbered lines, from the first on, with their endings."""
        return self._lines(keep=True)

    def raw(self) -> Lines:
        """Read the lines, leaving it to each record to check that they are text."""
        return self._lines(keep=False)

    def lines(self) -> Lines:
        """Read the lines, and refuse the first one that is not text."""
        return checked_lines(self.raw(), self.name)

    def _lines(self, *, keep: bool) -> Lines:
        encoding = self._chosen_encoding()
        with self._from_start(keep=keep) as stream:
            for number, line in decoded_lines(stream, self.name, encoding):
                yield number, line
                if not number % 1024 and self._data is None:
                    note_read(self.path)  # a write may have begun since the first line

    def _chosen_encoding(self) -> str:
        """Choose the user's encoding, or else a byte-order mark's, the declared or the detected."""
        if kind := kind_of_opening(self.head):
            raise WhodidError(f"this is {kind.name}, and not text", kind.remedy, Place(self.name))
        if self.encoding:
            return codec_named(self.encoding)
        if self.declared_encoding and not self.head.startswith(_BYTE_ORDER_MARKS):
            with suppress(WhodidError):  # an unknown name declares nothing
                return codec_named(self.declared_encoding)
        return self._detected_encoding

    @cached_property
    def _detected_encoding(self) -> str:
        block = without_cut_character(self._first_block)
        if not self.is_pipe:
            # A file that breaks off is reported when the reading reaches that point.
            with suppress(WhodidError), self._from_start(keep=True) as stream:
                block = telling_block(stream)
        return detected_encoding(block, self.name)

    @contextmanager
    def _from_start(self, *, keep: bool) -> Iterator[Any]:
        if self._data is not None:
            yield io.BytesIO(self._data)
        elif self._pipe is not None:
            with read_errors(self.name):
                yield io.BufferedReader(_Replay(self._pipe, keep=keep), 1 << 16)
        else:
            with opened(self.path) as stream:
                yield stream


class _Pipe:
    """A stream that can be read only once, and the bytes that have been kept from it."""

    def __init__(self, path: FilePath) -> None:
        self._path = path
        self._closing = ExitStack()
        self.kept = self._closing.enter_context(SpooledTemporaryFile(1 << 20))  # noqa: SIM115
        self.is_spent = False
        weakref.finalize(self, self._closing.close)

    @cached_property
    def stream(self) -> Any:
        return self._closing.enter_context(opened(self._path))

    def check_unspent(self) -> None:
        if self.is_spent:
            place = Place(display_name(self._path))
            raise WhodidError("this can be read only once", "Save it to a file first", place)

    def whole(self) -> IO[bytes]:
        self.check_unspent()
        self.kept.seek(0, io.SEEK_END)
        shutil.copyfileobj(self.stream, self.kept)
        self.kept.seek(0)
        return self.kept


class _Replay(io.RawIOBase):
    """A pipe from its start: first the bytes that were kept, and then new ones."""

    def __init__(self, pipe: _Pipe, *, keep: bool) -> None:
        pipe.check_unspent()
        pipe.is_spent = not keep
        self._pipe, self._keep, self._position = pipe, keep, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        kept = self._pipe.kept
        kept.seek(self._position)
        if data := kept.read(len(buffer)):
            self._position += len(data)
        else:
            data = self._pipe.stream.read1(len(buffer))
            self._position += kept.write(data) if self._keep else 0
        buffer[: len(data)] = data
        return len(data)

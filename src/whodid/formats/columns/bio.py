"""BIO tags. Each row has a word, its sense if it is a predicate, and one tag per frame."""

import re
from collections.abc import Iterable, Iterator, Sequence
from types import MappingProxyType

from whodid.core.sentence import Frame, Sentence, Span, extent_of
from whodid.core.spelling import CONTINUATION
from whodid.formats.base import Input, Output, Reader
from whodid.formats.columns.bio_spans import TAG_REMEDY, is_tag, tagged_frame
from whodid.formats.columns.brackets import runs, verb_pieces
from whodid.formats.columns.layout import Frames, Layout, note_columns, read_sense, sense_cell
from whodid.formats.columns.reader import open_columns
from whodid.formats.columns.spreadsheets import safe_from_unquoting
from whodid.formats.columns.table import Table
from whodid.formats.losses import LAYERS, lost_columns, lost_details, lost_layers

_HOLDS = ("argument spans", "senses", "particles")
_UNFIT = re.compile(r"[\s\0]|\A\Z")


class Bio(Layout):
    """The layout used to read BIO files. `write_bio` writes them without a layout."""

    format = name = "bio"
    columns = ("FORM", "PRED")
    least_width = 2
    layers = MappingProxyType({"words": ("FORM",)})
    role_columns = ("PRED",)
    aligned = True
    has_comments = False  # a row may begin with the word #

    def read_frames(self, table: Table, words: Sequence[str], *, blind: bool) -> Frames:
        predicates = [word for word, row in enumerate(table.rows) if row[1] != "-"]
        frames = []
        for index, tags in zip(predicates, self.argument_columns(table, predicates), strict=True):
            for word, tag in enumerate(tags):
                if not is_tag(tag):
                    raise table.error(word, f"{tag[:40]!r} is not a BIO tag", TAG_REMEDY)
            frames.append(tagged_frame(index, tags, read_sense(table.rows[index][1])))
        return tuple(frames)


def open_bio(file: Input) -> Reader:
    return open_columns(file, Bio())


def write_bio(sentences: Iterable[Sentence], out: Output) -> Iterator[str]:
    for sentence in sentences:
        if not sentence.words:
            out.drop("sentences without words")
            continue
        out.drop(
            *lost_layers(sentence, [layer for layer in LAYERS if layer != "words"]),
            *lost_details(sentence, _HOLDS),
            *lost_columns(sentence),
        )
        frames = sorted(sentence.frames or (), key=lambda frame: frame.predicate.index)
        senses = ["-"] * len(sentence.words)
        for frame in frames:
            senses[frame.predicate.index] = sense_cell(frame.predicate)
        columns = [bio_tags(frame, len(senses), out) for frame in frames]
        lines = []
        for row in zip(sentence.words, senses, *columns, *note_columns(sentence, "-"), strict=True):
            cells = tuple(_UNFIT.sub("_", cell) for cell in row)
            if cells != row:
                out.warn("'_' stands for what a bio cell cannot hold")
            lines.append("\t".join(cells))
        yield safe_from_unquoting("\n".join(lines)) + "\n\n"


def bio_tags(frame: Frame, length: int, out: Output) -> list[str]:
    """Return a frame's BIO tag for each word.

    Where spans overlap, the predicate takes its words first, and then each argument in order of
    length.
    """
    pieces: list[tuple[str, Span]] = []
    for argument in frame.arguments:
        if argument.span is None:
            out.warn("an argument without a span is tagged on its head word alone")
        pieces.append((argument.role, extent_of(argument)))
    pieces.sort(key=lambda piece: piece[1][1] - piece[1][0])
    tags = ["O"] * length
    for role, span in (*verb_pieces(frame.predicate), *pieces):
        free = [word for word in range(*span) if tags[word] == "O"]
        if len(free) < span[1] - span[0]:
            out.warn("where spans overlap, the longer one gives way and goes on as a C- piece")
        for start, end in runs(free):
            tags[start:end] = [f"B-{role}", *[f"I-{role}"] * (end - start - 1)]
            role = CONTINUATION + role.removeprefix(CONTINUATION)
    return tags

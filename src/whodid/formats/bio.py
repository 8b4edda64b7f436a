"""BIO tags, for output: a row is a word, its sense if a predicate, and a tag for each frame."""

import re
from collections.abc import Iterable, Iterator

from whodid.core.sentence import Frame, Sentence, Span
from whodid.core.spelling import CONTINUATION
from whodid.formats.base import Output
from whodid.formats.brackets import runs, verb_pieces
from whodid.formats.layout import sense_cell
from whodid.formats.losses import LAYERS, lost_columns, lost_details, lost_layers

_HOLDS = ("argument spans", "senses", "particles")
_UNFIT = re.compile(r"[\s\0]|\A\Z")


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
        for row in zip(sentence.words, senses, *columns, strict=True):
            cells = tuple(_UNFIT.sub("_", cell) for cell in row)
            if cells != row:
                out.warn("'_' stands for what a bio cell cannot hold")
            yield "\t".join(cells) + "\n"
        yield "\n"


def bio_tags(frame: Frame, length: int, out: Output) -> list[str]:
    """The predicate takes its words first, then each argument from the shortest up."""
    pieces: list[tuple[str, Span]] = []
    for argument in frame.arguments:
        if argument.span is None:
            out.warn("an argument without a span is tagged on its head word alone")
        head = argument.head or 0
        pieces.append((argument.role, argument.span or (head, head + 1)))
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

"""Which spans `label` gives out."""

from dataclasses import replace

from whodid.core.sentence import Argument, Frame, Sentence
from whodid.roles.quotes import with_whole_quotes
from whodid.roles.subtrees import heads_to_spans

SPANS = ("auto", "tree", "input-tree", "none")


def with_tree_spans(found: Sentence, given: Sentence, spans: str) -> tuple[Frame, ...]:
    """The frames that the model `found` in the `given` sentence, with spans as the user chose."""
    frames = found.frames or ()
    if spans == "auto":
        if found.heads is not None and not any(a.span for f in frames for a in f.arguments):
            frames = tuple(map(_one_piece_each, heads_to_spans(found).frames or ()))
        return with_whole_quotes(frames, given)
    frames = tuple(
        Frame(frame.predicate, tuple(replace(a, span=None) for a in frame.arguments))
        for frame in frames
    )
    if spans == "none":
        return frames
    return heads_to_spans(replace(found if spans == "tree" else given, frames=frames)).frames or ()


def _one_piece_each(frame: Frame) -> Frame:
    """Of a discontinuous argument, keep the piece that holds its head."""
    kept: list[Argument] = []
    for piece in frame.arguments:
        if piece.head is not None:
            kept.append(piece)
        elif piece.span and kept[-1].head in range(*piece.span):
            kept[-1] = replace(kept[-1], span=piece.span)
    return Frame(frame.predicate, tuple(kept))

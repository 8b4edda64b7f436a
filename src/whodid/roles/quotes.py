"""Keep quotation marks and brackets paired within an argument's text.

Treebanks leave a closing mark outside a phrase if a comma or full stop comes first. Models learn
that, which is right for their scores and wrong for someone who reads the text.
"""

from collections.abc import Sequence
from dataclasses import replace

from whodid.core.sentence import Frame, Sentence, Span

QUOTES = {'"': '"', "'": "'", "``": "''", "“": "”", "„": "“", "”": "”", "‘": "’", "«": "»"}
_BRACKETS = {"(": ")", "[": "]", "{": "}", "<": ">", "-LRB-": "-RRB-", "（": "）"}
_CLOSERS = _BRACKETS | QUOTES
_EITHER_WAY = ('"', "'", "”")


def partners(words: Sequence[str], may_open: Sequence[bool]) -> dict[int, int]:
    """Map each bracket or quotation mark that has a partner to that partner, in both directions."""
    found: dict[int, int] = {}
    awaited: dict[str, list[int]] = {}
    for index, word in enumerate(words):
        if awaited.get(word):
            opener = awaited[word].pop()
            found[opener], found[index] = index, opener
        elif word in _CLOSERS and may_open[index]:
            awaited.setdefault(_CLOSERS[word], []).append(index)
    return found


def with_whole_quotes(frames: tuple[Frame, ...], sentence: Sentence) -> tuple[Frame, ...]:
    """Adjust spans in raw text so that quotation marks and brackets come in pairs.

    An unpaired mark at a span's edge is dropped. For any other, the span grows to its partner.
    """
    words, offsets = sentence.words, sentence._shown or sentence.offsets
    if offsets is None or _CLOSERS.keys().isdisjoint(words):
        return frames

    def may_open(k: int) -> bool:
        if k == 0 or words[k] not in _EITHER_WAY:
            return True
        # A mark that is attached to the previous word is an apostrophe, an inch or a closing mark.
        follows_space = offsets[k - 1][1] < offsets[k][0]
        return follows_space or words[k - 1] in "(["

    paired = partners(words, [may_open(k) for k in range(len(words))])
    return tuple(_balanced(frame, paired) for frame in frames) if paired else frames


def _balanced(frame: Frame, paired: dict[int, int]) -> Frame:
    arguments = list(frame.arguments)
    for k, argument in enumerate(arguments):
        if argument.span is None:
            continue
        span = _without_lone_marks(argument.span, argument.head, paired)
        halves = [paired[word] for word in range(*span) if word in paired]
        if span == argument.span and not halves:
            continue
        taken = {frame.predicate.index, *frame.predicate.particles}
        taken.update(w for a in arguments if a is not argument for w in range(*a.span or (0,)))
        whole = min([span[0], *halves]), max([span[1] - 1, *halves]) + 1
        arguments[k] = replace(argument, span=whole if taken.isdisjoint(range(*whole)) else span)
    return frame if frame.arguments == (*arguments,) else replace(frame, arguments=(*arguments,))


def _without_lone_marks(span: Span, head: int | None, paired: dict[int, int]) -> Span:
    start, end = span

    def is_lone(word: int) -> bool:
        return word != head and end - start > 1 and not start <= paired.get(word, word) < end

    while is_lone(start):
        start += 1
    while is_lone(end - 1):
        end -= 1
    return start, end

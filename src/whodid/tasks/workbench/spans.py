"""Comparing spans, and trimming an argument to make room for another."""

from dataclasses import replace

from whodid.core.sentence import Argument, Span, extent_of


def overlaps(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def holds(span: Span, word: int | None) -> bool:
    return word is not None and span[0] <= word < span[1]


def trimmed(argument: Argument, taken: Span) -> Argument | None:
    """Return an argument without the words that are taken, or None if it has no others.

    If words are left on both sides, it keeps the side with its head, or else the longer side.
    """
    start, end = extent_of(argument)
    if not overlaps((start, end), taken):
        return argument
    sides = [side for side in ((start, taken[0]), (taken[1], end)) if side[0] < side[1]]
    if not sides:
        return None
    span = max(sides, key=lambda side: (holds(side, argument.head), side[1] - side[0]))
    head = argument.head if holds(span, argument.head) else None
    return replace(argument, span=span, head=only_word(span) if head is None else head)


def only_word(span: Span) -> int | None:
    """Return the word of a one-word span, which is then its head, and otherwise None."""
    return span[0] if span[1] - span[0] == 1 else None

"""Reading a frame from BIO tags, which several tools write."""

from collections.abc import Iterable, Sequence
from sys import intern

from whodid.core.sentence import Argument, Frame, Predicate, Span
from whodid.formats.columns.head_columns import VERB_LABELS, particles

TAG_REMEDY = "Write each tag as in B-ARG0, I-ARG0 or O"


def is_tag(tag: str) -> bool:
    return tag == "O" or (tag[:2] in ("B-", "I-", "E-", "S-") and len(tag) > 2)


def tagged_spans(tags: Iterable[tuple[int, str]]) -> list[tuple[str, Span]]:
    """Return the labelled spans in a sequence of (word index, tag) pairs.

    An I- tag that continues no span begins a new one.
    """
    spans: list[tuple[str, Span]] = []
    for word, tag in tags:
        if tag == "O":
            continue
        role, start = intern(tag[2:]), word
        if tag[0] in "IE" and spans and (spans[-1][0], spans[-1][1][1]) == (role, word):
            start = spans.pop()[1][0]
        spans.append((role, (start, word + 1)))
    return spans


def tagged_frame(index: int, tags: Sequence[str], sense: str | None = None) -> Frame:
    spans = tagged_spans(enumerate(tags))
    verb = [word for role, span in spans if role in VERB_LABELS for word in range(*span)]
    return Frame(
        Predicate(index, sense=sense, particles=particles(index, verb)),
        tuple(Argument(role, span=span) for role, span in spans if role not in VERB_LABELS),
    )

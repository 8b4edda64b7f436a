"""Reorder English sentences, so that a role is not learnt from its position alone."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from whodid.core.sentence import Argument, Frame, Sentence, Span

_SHARE = 0.25  # of the sentences


def in_many_orders(sentences: Iterable[Sentence], seed: int) -> Iterator[Sentence]:
    """Yield the sentences, with a random share of them reordered."""
    rng = np.random.default_rng(seed)
    return (
        reordered(sentence, rng) if rng.random() < _SHARE else sentence for sentence in sentences
    )


def reordered(sentence: Sentence, rng: np.random.Generator) -> Sentence:
    """Shuffle one frame's predicate and arguments, unless that would lose a role.

    Words between them, such as auxiliaries, move with what follows.
    """
    frames = [f for f in sentence.frames or () if any(a.span for a in f.arguments)]
    if not frames:
        return sentence
    frame = frames[rng.integers(len(frames))]
    index = frame.predicate.index
    spans = sorted([(index, index + 1), *(a.span for a in frame.arguments if a.span)])
    cuts = sorted({spans[0][0], *(end for _, end in spans)})
    units = [range(*pair) for pair in pairwise(cuts)]
    middle = chain.from_iterable(units[k] for k in rng.permutation(len(units)))
    moved = _in_order(sentence, [*range(cuts[0]), *middle, *range(cuts[-1], len(sentence.words))])
    return moved or sentence


def _in_order(sentence: Sentence, order: list[int]) -> Sentence | None:
    place: list[int] = np.argsort(order).tolist()

    def together(span: Span | None) -> Span | None:
        places = place[slice(*span)] if span else []
        is_whole = places and max(places) - min(places) < len(places)
        return (min(places), max(places) + 1) if is_whole else None

    def moved(word: int | None) -> int | None:
        return None if word is None else place[word]

    frames = []
    for frame in sentence.frames or ():
        arguments = [
            Argument(a.role, head=moved(a.head), span=together(a.span)) for a in frame.arguments
        ]
        if any(a.head is None and a.span is None for a in arguments):
            return None
        particles = tuple(place[word] for word in frame.predicate.particles)
        word = replace(frame.predicate, index=place[frame.predicate.index], particles=particles)
        no_role = tuple(place[word] for word in frame.no_role)
        frames.append(Frame(word, tuple(arguments), partial=frame.partial, no_role=no_role))
    words = [sentence.words[word] for word in order]
    # Otherwise the first word's capital would show where it stood.
    if order[0] and words[place[0]].istitle():
        words[place[0]], words[0] = words[place[0]].lower(), words[0][:1].upper() + words[0][1:]
    lemmas, tags, relations = (
        layer and tuple(layer[word] for word in order)
        for layer in (sentence.lemmas, sentence.tags, sentence.relations)
    )
    return Sentence(
        tuple(words),
        lemmas=lemmas,
        tags=tags,
        heads=sentence.heads and tuple(moved(sentence.heads[word]) for word in order),
        relations=relations,
        frames=tuple(frames),
        partial=sentence.partial,
    )

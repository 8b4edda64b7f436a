"""Projecting one sentence's frames across its word links. What is not projected is unknown."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from whodid.core.sentence import Argument, Frame, Predicate, Sentence
from whodid.core.spelling import CONTINUATION, standard_role
from whodid.core.tags import is_punctuation
from whodid.roles.subtrees import heads_to_spans, spans_to_heads
from whodid.tasks.crosslingual.english import is_conjunction, is_function_word
from whodid.tasks.crosslingual.fillers import extent
from whodid.tasks.crosslingual.links import Links, counterparts

# Light verbs, fixed constructions and split arguments are facts of the source's grammar.
_UNPORTABLE = ("ARGM-LVB", "ARGM-PRR", "ARGM-CXN", CONTINUATION)


def project_sentence(source: Sentence, target: Sentence, links: Links, least: float) -> Sentence:
    """Return the target with projected partial frames in place of any that it had.

    An argument whose probability is below `least` is unknown.
    """
    source = spans_to_heads(source)
    if source.heads is not None:
        source = heads_to_spans(source)
    bridge = _Bridge(source, target, links, least)
    frames = [new for old in source.frames or () if (new := bridge.frame(old))]
    claims = Counter(frame.predicate.index for frame in frames)
    kept = [frame for frame in frames if claims[frame.predicate.index] == 1]
    kept.sort(key=lambda frame: frame.predicate.index)
    return replace(target, frames=tuple(kept), partial=True)


class _Bridge:
    """One sentence pair, with its links in both directions."""

    def __init__(self, source: Sentence, target: Sentence, links: Links, least: float) -> None:
        self.source, self.target, self.least = source, target, least
        self.forward = counterparts(links, 0, len(source.words))
        self.back = counterparts(links, 1, len(target.words))

    def frame(self, frame: Frame) -> Frame | None:
        """Project a frame without its sense. Return None if no argument can be projected."""
        predicate = self._counterpart(frame.predicate.index)
        if predicate is None:
            return None
        landed = [(a, self._head(a, frame, predicate)) for a in frame.arguments]
        roles = {(head, argument.role) for argument, head in landed if head is not None}
        claims = Counter(head for head, _ in roles)
        arguments = {head: role for head, role in sorted(roles) if claims[head] == 1}
        if not arguments:
            return None

        # An argument that was lost may have its head in any word of its phrase.
        lost = [argument for argument, head in landed if head not in arguments]
        uncertain = {word for argument in lost for word in extent(argument)}
        uncertain |= {a.head for a in frame.arguments if a.head is not None}
        uncertain |= {frame.predicate.index, *frame.predicate.particles}
        if frame.partial:
            uncertain |= set(range(len(self.source.words))) - set(frame.no_role)
        no_role = [
            word
            for word, origins in enumerate(self.back)
            if word not in claims
            and (
                word == predicate
                or is_punctuation(self.target.words[word])
                or (origins and origins.isdisjoint(uncertain))
            )
        ]
        return Frame(
            Predicate(predicate),
            tuple(Argument(role, head=head) for head, role in arguments.items()),
            partial=True,
            no_role=tuple(no_role),
        )

    def _head(self, argument: Argument, frame: Frame, predicate: int) -> int | None:
        if argument.head is None or standard_role(argument.role).startswith(_UNPORTABLE):
            return None
        if argument.probability is not None and argument.probability < self.least:
            return None
        if is_conjunction(self.source.words[argument.head], argument.role):
            return None
        phrase = extent(argument)
        head = self._counterpart(argument.head)
        if head is None and is_function_word(self.source.words[argument.head]):
            # A preposition that became a case ending: the rest of its phrase may be one word.
            content = [word for word in phrase if not is_function_word(self.source.words[word])]
            head = self._highest({other for word in content for other in self.forward[word]})
        if head is None or head == predicate:  # as when a pronoun becomes the verb's ending
            return None
        if len(phrase) > 1 and self.target.words[head].rstrip(".").isdecimal():
            return None  # many languages put a noun above the number: "in the year 1563"
        return head

    def _counterpart(self, word: int) -> int | None:
        """Return a word's translation, preferring words that translate nothing else."""
        linked = self.forward[word]
        exclusive = {other for other in linked if self.back[other] == {word}}
        return self._highest(exclusive if exclusive and self.target.heads is None else linked)

    def _highest(self, words: Iterable[int]) -> int | None:
        """Return the only word, or the one above the others if the target has a tree."""
        found = {word for word in words if not is_punctuation(self.target.words[word])}
        if (heads := self.target.heads) is not None:
            found = {word for word in found if heads[word] not in found}
        return found.pop() if len(found) == 1 else None

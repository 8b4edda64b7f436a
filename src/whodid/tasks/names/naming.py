"""The name and the type of each participant, over a stream of documents."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import compress, groupby
from typing import NamedTuple

from whodid.core.arrays import Floats
from whodid.core.sentence import Sentence, Span
from whodid.core.tags import is_punctuation
from whodid.models.english import english
from whodid.models.model import Model
from whodid.roles.layers import batches
from whodid.roles.status import is_read_as_english
from whodid.runtime.graph import unusable
from whodid.runtime.threads import in_batches
from whodid.tasks.names.mentions import KINDS, REACH, RELATIONS, TYPES, Mention, TypeWeights
from whodid.tasks.names.network import Found, NamesNetwork, type_weights
from whodid.tasks.names.resolving import Reference, Resolver
from whodid.text.lists import behind_lead_in

_RELATIVES = frozenset({"who", "whom", "whose", "which", "that", "where"})
_ASIDES = frozenset({",", "(", "-", "--", "–", "—"})
_CONJUNCTIONS = frozenset({"and", "or"})
_SURE_OF_TYPE = 0.75  # an empty cell is better than a wrong one
_SENTENCES_A_STEP = 32
_ASIDE = 40  # the most words that are read after a mention's head


class Name(NamedTuple):
    text: str | None  # None where the participant's own words are the best name
    type: str | None  # None where no type is likely enough


class Names:
    """What is known of the mentions in one sentence."""

    def __init__(self, sentence: Sentence, found: Found, references: Sequence[Reference]) -> None:
        self.sentence, self.references = sentence, references
        self.is_noun, self.is_proper, self._kinds = found.is_noun, found.is_proper, found.kinds
        self.event = found.kinds[:, KINDS.index("event")]  # each word's probability of being one
        self._heads = [reference.mention.head for reference in references]

    def of(self, span: Span) -> Name:
        """Name the participant whose words these are, less any preposition."""
        words, (start, end) = self.sentence.words, span
        while start + 1 < end and is_punctuation(words[start]):
            start += 1
        first = bisect_left(self._heads, start)
        near = self.references[first : bisect_left(self._heads, min(start + REACH, end))]
        leading = [reference for reference in near if reference.mention.span[0] <= start]
        head = self._head_of.get(span)
        if not leading or (head is not None and head >= leading[-1].mention.span[1]):
            return Name(None, self._type_of_head(head, start))
        mention, name, types, _ = leading[-1]
        rest = [word.lower() for word in words[mention.span[1] : min(end, mention.head + _ASIDE)]]
        if self._is_clause(mention, rest, end):
            return Name(None, "thing")
        is_list = mention.word in _CONJUNCTIONS
        if not mention.pronoun_group and (mention.span[0] < start or is_list):
            # The participant is only a part of the phrase, or has several names.
            name, types = None, mention.types
        is_aside = bool(rest) and (
            rest[0] in _RELATIVES or (rest[0] in _ASIDES and _ends_before_list(rest))
        )
        if is_aside:
            name = name or self.sentence.text_of((start, mention.span[1]))
        is_whole = is_aside or not any(map(str.isalnum, rest))
        return Name(name if is_whole else None, _likely_type(types))

    def _type_of_head(self, head: int | None, start: int) -> str | None:
        """Return the type of a phrase such as "only he", which is longer than any mention."""
        if head is None or head - start > REACH or not self._verbs.isdisjoint(range(start, head)):
            return "thing"
        while head + 1 < len(self._kinds) and self.is_proper[head] and self.is_proper[head + 1]:
            head += 1  # the network knows a name by its last word
        weights = type_weights(self._kinds[head : head + 1])[0].tolist()
        if not self.is_noun[head]:  # a noun has some kind, even if no mention was found
            weights[-1] += float(self._kinds[head, 0])
        return _likely_type(weights)

    @cached_property
    def _verbs(self) -> set[int]:
        indices = (frame.predicate.index for frame in self.sentence.frames or ())
        return {index for index in indices if not self.is_noun[index]}

    @cached_property
    def _head_of(self) -> dict[Span, int | None]:
        """The head of each argument, by its span with and without a preposition."""
        return {
            (argument.span[0] + skipped, argument.span[1]): argument.head
            for skipped in (1, 0)
            for frame in self.sentence.frames or ()
            for argument in frame.arguments
            if argument.span
        }

    def _is_clause(self, mention: Mention, rest: Sequence[str], end: int) -> bool:
        """Tell "Acme paid the bill", which is a thing that was said, from "the man who paid"."""
        if not any(map(str.isalnum, rest)) or rest[0] in _RELATIVES:
            return False
        is_subject = RELATIONS[mention.relation].startswith("nsubj")
        if is_subject and mention.head < mention.governor < end:
            return True
        return bool(mention.pronoun_group) and rest[0] not in _ASIDES and len(rest) > 1


def _likely_type(weights: TypeWeights) -> str | None:
    most = max(weights)
    return TYPES[weights.index(most)] if most > _SURE_OF_TYPE * sum(weights) else None


def _ends_before_list(rest: Sequence[str]) -> bool:
    """Tell ", who sang and danced" from ", Bo and Cy"."""
    return not _RELATIVES.isdisjoint(rest[:3]) or _CONJUNCTIONS.isdisjoint(rest)


def with_names(
    labelled: Iterable[Sentence], model: Model
) -> Iterator[tuple[Sentence, Names | None]]:
    """Yield each sentence that `model` labelled with its names, or with None if it is not English.

    The names are those of the sentence as it is meant, which for a list's item has its lead-in.
    """
    reader = model if model.names_network else english()
    stored = reader.names_network or {}
    try:
        parts = (stored[name] for name in ("words", "pairs", "vocabulary"))
        network = _network(*parts, float(stored["threshold"]))
    except (KeyError, TypeError, ValueError) as error:
        raise unusable(f"its part for names is damaged: {error}") from None
    resolver, document, before = Resolver(network), 0, None
    for batch in in_batches(_with_vectors(labelled, reader), lambda _: 1, _SENTENCES_A_STEP):
        english_ones = {}
        for number, (sentence, whole, vectors) in enumerate(batch):
            document += before is not None and _starts_document(sentence, before)
            before = sentence
            if vectors is not None and _is_english(whole):
                english_ones[number] = whole, vectors, document
        read = resolver.read(*zip(*english_ones.values(), strict=True)) if english_ones else ()
        results = dict(zip(english_ones, read, strict=True))
        for number, (sentence, whole, _) in enumerate(batch):
            yield sentence, Names(whole, *results[number]) if number in results else None


_network = lru_cache(4)(NamesNetwork)


def _is_english(sentence: Sentence) -> bool:
    return bool(sentence.words) and is_read_as_english(sentence.words, sentence.frames or ())


def _starts_document(sentence: Sentence, before: Sentence) -> bool:
    """Texts that come without ids are told apart by their offsets, which begin again."""
    files = [each.place and each.place.file for each in (sentence, before)]
    begins_again = sentence.start is not None and sentence.start < (before.end or 0)
    return sentence.document != before.document or files[0] != files[1] or begins_again


def _with_vectors(
    sentences: Iterable[Sentence], reader: Model
) -> Iterator[tuple[Sentence, Sentence, Floats | None]]:
    """Encode again each sentence that has lost its vectors, or never had any that fit."""
    for has_vectors, run in groupby(sentences, lambda sentence: sentence._vectors is not None):
        if has_vectors:
            yield from ((each, behind_lead_in(each)[0], each._vectors) for each in run)
            continue
        for batch in batches(run):
            wholes = [behind_lead_in(sentence)[0] for sentence in batch]
            wanted = list(map(_is_english, wholes))
            vectors = iter(reader.vectors(list(compress(wholes, wanted))))
            for sentence, whole, is_wanted in zip(batch, wholes, wanted, strict=True):
                yield sentence, whole, next(vectors) if is_wanted else None

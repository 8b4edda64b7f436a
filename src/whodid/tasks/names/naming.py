"""The name and the type of each participant, over a stream of documents."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import compress, groupby
from typing import NamedTuple

from whodid.core.arrays import Bools, Floats
from whodid.core.sentence import Sentence, Span
from whodid.models.english import english
from whodid.models.model import Model
from whodid.roles.layers import batches
from whodid.runtime.graph import unusable
from whodid.tasks.names.mentions import Mention
from whodid.tasks.names.network import NamesNetwork
from whodid.tasks.names.resolving import Reference, Resolver
from whodid.text.englishness import reads_as_english
from whodid.text.lists import behind_lead_in

_TYPES = ("person", "organization", "place")  # anything else is a thing
_RELATIVES = frozenset({"who", "whom", "whose", "which", "that", "where"})
_ASIDES = frozenset({",", "(", "-", "--", "–", "—"})
_CONJUNCTIONS = frozenset({"and", "or"})
_OPENING_QUOTES = frozenset("\"“'‘")


class Name(NamedTuple):
    text: str | None  # None where the participant's own words are the best name
    type: str


class Names(NamedTuple):
    """What is known of the mentions in one sentence."""

    sentence: Sentence
    references: Sequence[Reference]
    is_noun: Bools  # of each word
    event: Floats  # each word's probability of being a noun for an event

    def of(self, span: Span) -> Name:
        """Name the participant whose words these are, less any preposition."""
        words, (start, end) = self.sentence.words, span
        opening = start + (words[start] in _OPENING_QUOTES)
        leading = [
            reference
            for reference in self.references
            if reference.mention.span[0] <= opening <= reference.mention.head < end
        ]
        if not leading:
            return Name(None, "thing")
        mention, entity, _ = max(leading, key=lambda reference: reference.mention.head)
        rest = [word.lower() for word in words[mention.span[1] : end]]
        if self._is_clause(mention, span):
            return Name(None, "thing")
        kind = entity.kind if entity and (mention.pronoun_group or entity.parts) else mention.kind
        if not mention.pronoun_group and mention.span[0] < start:  # only a part of the phrase
            entity = None
        if entity and entity.parts and words[mention.head].lower() not in _CONJUNCTIONS:
            resolved: str | None = entity.name
        else:
            resolved = entity.name if entity and mention.pronoun_group else None
        is_aside = bool(rest) and (
            rest[0] in _RELATIVES or (rest[0] in _ASIDES and _ends_before_list(rest))
        )
        if is_aside:
            resolved = resolved or self.sentence.text_of((opening, mention.span[1]))
        is_whole = is_aside or not any(map(str.isalnum, rest))
        return Name(resolved if is_whole else None, kind if kind in _TYPES else "thing")

    def _is_clause(self, mention: Mention, span: Span) -> bool:
        """Tell "Acme paid the bill", which is a thing that was said, from "the man who paid"."""
        after = mention.span[1]
        if after >= span[1] or self.sentence.words[after].lower() in _RELATIVES | _ASIDES:
            return False
        return mention.is_proper or bool(mention.pronoun_group)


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
    stored, before = reader.names_network or {}, None
    try:
        network = _network(stored["words"], stored["pairs"], float(stored["threshold"]))
    except (KeyError, TypeError, ValueError) as error:
        raise unusable(f"its part for names is damaged: {error}") from None
    for sentence, whole, vectors in _with_vectors(labelled, reader):
        if before is None or _starts_document(sentence, before):
            resolver = Resolver(network)
        before = sentence
        if vectors is None or not reads_as_english(whole.words):
            yield sentence, None
        else:
            found = network.find(whole.words, vectors)
            yield sentence, Names(whole, resolver.read(whole, found), found.is_noun, found.event)


_network = lru_cache(4)(NamesNetwork)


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
            wanted = [bool(whole.words) and reads_as_english(whole.words) for whole in wholes]
            vectors = iter(reader.vectors(list(compress(wholes, wanted))))
            for sentence, whole, is_wanted in zip(batch, wholes, wanted, strict=True):
                yield sentence, whole, next(vectors) if is_wanted else None

"""Following what the mentions of a stream of documents refer to, in a bounded window."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count, repeat
from operator import add, mul
from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Floats
from whodid.core.sentence import Sentence
from whodid.tasks.names.mentions import DEFINITE, HE, IT, ME, SHE, SPEAKERS, Mention, TypeWeights
from whodid.tasks.names.network import Described, Found, NamesNetwork
from whodid.tasks.names.pairs import WINDOW, anaphors_of
from whodid.tasks.names.proper import Entity, ProperNames, proper_entity, start_of_person

_LEAST_LINK = 0.005
_SURE_OF_NOUN = 0.7  # the least probability that joins "the company" to an earlier entity
_LEAST_FOR_SAME_TYPE = 0.3  # "the supplier" is as likely an organization as a person
_NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_ARTICLES = ("the", "a", "an")
_POSSESSIVES = ("'s", "’s", "'", "’")
_PERSON = (1.0, 0.0, 0.0, 0.0)

Chances = dict[Entity, float]  # for each entity, the probability that its name fits a mention
Links = Sequence[tuple[int, float]]  # how many mentions back one may refer, with the probability


class Reference(NamedTuple):
    """A mention with what is known of it so far, which later sentences do not change."""

    mention: Mention
    name: str | None  # None where nothing is likely enough, or better than its own words
    types: TypeWeights
    probability: float = 1.0  # of a pronoun's likeliest name


class Resolver:
    """Reads the sentences of a stream in order, several at a time."""

    def __init__(self, network: NamesNetwork) -> None:
        self._network, self._sentences = network, 0
        self._window: Described | None = None  # the last mentions before those being read
        self._document: int | None = None
        self._proper_names = ProperNames()
        self._chances: list[Chances] = []  # of the document's last mentions

    def read(
        self, sentences: Sequence[Sentence], vectors: Sequence[Floats], documents: Sequence[int]
    ) -> Iterator[tuple[Found, list[Reference]]]:
        """Yield what each sentence's mentions refer to. `documents` has a number for each."""
        words = [sentence.words for sentence in sentences]
        founds, described = self._network.find(words, vectors, documents, self._sentences)
        self._sentences += len(sentences)
        links = self._links(described)
        for sentence, found, document in zip(sentences, founds, documents, strict=True):
            if document != self._document:
                self._document, self._proper_names, self._chances = document, ProperNames(), []
            yield found, [self._reference(mention, sentence, links) for mention in found.mentions]
            del self._chances[:-WINDOW]

    def _links(self, new: Described) -> Iterator[Links]:
        """Return the links of each new mention, and move the window past them."""
        old = self._window or Described(new.facts[:, :0], new.traits[:0])
        both = Described(np.hstack([old.facts, new.facts]), np.vstack([old.traits, new.traits]))
        self._window = Described(both.facts[:, -WINDOW:], both.traits[-WINDOW:])
        anaphors = anaphors_of(both.facts, len(old.traits))
        links = self._network.links(both, anaphors)
        rows, columns = np.nonzero(links > _LEAST_LINK)
        likely = zip((columns + 1).tolist(), links[rows, columns].tolist(), strict=True)
        of_mention = defaultdict(list)
        for mention, link in zip(anaphors[rows].tolist(), likely, strict=True):
            of_mention[mention].append(link)
        return map(of_mention.get, count(len(old.traits)), repeat(()))

    def _reference(self, mention: Mention, sentence: Sentence, links: Iterator[Links]) -> Reference:
        if mention.pronoun_group in SPEAKERS:
            return Reference(mention, None, _as_pronoun(mention, mention.types))
        of_mention = next(links)
        chances = self._inherited(of_mention) if of_mention else {}
        if mention.names_nothing:
            self._chances.append(chances)
            return self._of_pronoun(mention, chances)
        entity = self._entity_of(mention, sentence, chances)
        if chances:
            chances = {other: p for other, p in chances.items() if other.key != entity.key}
        chances[entity] = 1.0
        self._chances.append(chances)
        return Reference(mention, entity.name if entity.parts else None, entity.types)

    def _inherited(self, links: Links) -> Chances:
        """Sum, over the earlier mentions that this one may refer to, what those refer to."""
        chances: Chances = {}
        for back, link in links:
            for entity, chance in self._chances[-back].items():
                chances[entity] = chances.get(entity, 0.0) + link * chance
        return {entity: chance for entity, chance in chances.items() if chance > _LEAST_LINK}

    def _of_pronoun(self, mention: Mention, chances: Chances) -> Reference:
        """Entities with the same name count together, since either name would be right."""
        # "This" too often stands for a whole clause.
        if not chances or not mention.is_third_person_pronoun:
            return Reference(mention, None, _as_pronoun(mention, mention.types), 0.0)
        by_name: defaultdict[tuple[str, ...], float] = defaultdict(float)
        for entity, chance in chances.items():
            by_name[entity.key] += chance
        key = max(by_name, key=by_name.__getitem__)
        if by_name[key] < self._network.threshold:
            types = _as_pronoun(mention, _mixed_types(chances, mention.types))
            return Reference(mention, None, types, by_name[key])
        best = max((entity for entity in chances if entity.key == key), key=chances.__getitem__)
        return Reference(mention, best.name, _as_pronoun(mention, best.types), by_name[key])

    def _entity_of(self, mention: Mention, sentence: Sentence, chances: Chances) -> Entity:
        (start, end), words = mention.span, sentence.words
        if end - 1 > mention.head and words[end - 1] in _POSSESSIVES:
            end -= 1
        if end == mention.head + 1 and _is_number_of_name(words, end):
            end += 1
        if mention.is_proper and mention.kind == "person":
            start = start_of_person(words, start, mention.head)
        name, head = " ".join(sentence.text_of((start, end)).split()), mention.word
        earlier = _surely_the_same(mention, chances) if chances else None
        if mention.is_proper:
            new = proper_entity(name, words[start:end], head, mention.kind)
            entity = self._proper_names.joined(new)
        elif earlier is None:
            return Entity(name, mention.kind, head, types=mention.types)
        else:
            entity = earlier
        entity.types = list(map(add, entity.types, mention.types))
        if earlier is not None and not earlier.parts:
            if mention.is_proper:  # "the mayor, Tom Geary"
                vars(earlier).update(vars(entity))
            elif words[start].lower() in DEFINITE:  # "the bridge" is no better as "a ruin"
                earlier.name, earlier.head = name, head
        return entity


def _as_pronoun(mention: Mention, types: TypeWeights) -> TypeWeights:
    """Whatever they refer to, "she" is a person and "it" is none."""
    if mention.pronoun_group in (HE, SHE, ME):
        return _PERSON
    return (0.0, *types[1:]) if mention.pronoun_group == IT else types


def _mixed_types(chances: Chances, otherwise: TypeWeights) -> TypeWeights:
    """An unnamed "they" is still a person if all that it may refer to are persons."""
    rest = max(1 - sum(chances.values()), 0)
    mixed = [rest * weight for weight in otherwise]
    for entity, chance in chances.items():
        share = chance / sum(entity.types)
        mixed = [old + share * new for old, new in zip(mixed, entity.types, strict=True)]
    return mixed


def _surely_the_same(mention: Mention, chances: Chances) -> Entity | None:
    """ "The firm" may be Acme, but the network is too often wrong when it renames a thing."""
    for entity, chance in chances.items():
        if chance > _SURE_OF_NOUN:
            same_type = sum(map(mul, entity.types[:-1], mention.types)) / sum(entity.types)
            if mention.word in (entity.head, *entity.parts) or same_type > _LEAST_FOR_SAME_TYPE:
                return entity
    return None


def _is_number_of_name(words: Sequence[str], at: int) -> bool:
    """Tell "pump 3 failed" from "paid Bo 3 pounds" and "left Leeds two days ago"."""
    word, following = (*words[at : at + 2], "", "")[:2]
    is_number = word in _NUMBERS or (word.isdecimal() and len(word) < 4)
    is_counted = following.endswith("s") and following not in ("is", "was", "has", "'s", "’s")
    return is_number and not is_counted and words[at - 2].lower() not in _ARTICLES

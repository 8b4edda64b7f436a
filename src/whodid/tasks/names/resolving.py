"""Following what a document's mentions refer to, one sentence at a time, in a bounded window."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Floats
from whodid.core.sentence import Sentence
from whodid.tasks.names.mentions import TYPES, WINDOW, Mention, facts_of, pairs_of
from whodid.tasks.names.network import Found, NamesNetwork
from whodid.tasks.names.proper import Entity, ProperNames, proper_entity, start_of_person

_LEAST_LINK = 0.005
_SURE_OF_NOUN = 0.7  # the least probability that joins "the company" to an earlier entity
_NUMBERS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_ARTICLES = ("the", "a", "an")
_POSSESSIVES = ("'s", "’s", "'", "’")

Chances = dict[Entity, float]  # for each entity, the probability that its name fits a mention


class Reference(NamedTuple):
    """A mention with what it most likely refers to, if that is likely enough."""

    mention: Mention
    entity: Entity | None
    probability: float


class Resolver:
    """Reads the sentences of one document in order."""

    def __init__(self, network: NamesNetwork) -> None:
        self._network, self._proper_names, self._sentences = network, ProperNames(), 0
        # Of the last mentions before the sentence that is being read.
        self._facts = facts_of([], 0)
        self._traits: list[Floats] = []
        self._chances: list[Chances] = []

    def read(self, sentence: Sentence, found: Found) -> list[Reference]:
        """Return what each of the next sentence's mentions refers to."""
        self._sentences += 1
        facts = np.concatenate([self._facts, facts_of(found.mentions, self._sentences)])
        traits, first = np.concatenate([*self._traits, found.traits]), len(self._facts)
        anaphors = [at for at, m in enumerate(found.mentions, first) if at and m.may_refer_back]
        links_of = {}
        if anaphors:
            pairs = pairs_of(facts, np.array(anaphors))
            links = self._network.links(traits, np.array(anaphors), *pairs)
            links_of = dict(zip(anaphors, links, strict=True))
        references = []
        for at, mention in enumerate(found.mentions, first):
            chances = self._inherited(links_of[at]) if at in links_of else {}
            if mention.names_nothing:
                references.append(self._of_pronoun(mention, chances))
            else:
                entity = self._entity_of(mention, sentence, chances)
                references.append(Reference(mention, entity, 1.0))
                chances = {e: chance for e, chance in chances.items() if e.key != entity.key}
                chances[entity] = 1.0
            self._chances.append(chances)
        self._facts, self._traits = facts[-WINDOW:], [traits[-WINDOW:]]
        del self._chances[:-WINDOW]
        # A later sentence may rename an entity, which must not change what this one was told.
        return [
            Reference(mention, entity and Entity(**vars(entity)), probability)
            for mention, entity, probability in references
        ]

    def _inherited(self, links: Floats) -> Chances:
        """Sum, over the earlier mentions that this one may refer to, what those refer to."""
        chances: Chances = {}
        for back in np.flatnonzero(links[: len(self._chances)] > _LEAST_LINK).tolist():
            link = float(links[back])
            for entity, chance in self._chances[-1 - back].items():
                chances[entity] = chances.get(entity, 0.0) + link * chance
        return {entity: chance for entity, chance in chances.items() if chance > _LEAST_LINK}

    def _of_pronoun(self, mention: Mention, chances: Chances) -> Reference:
        """Entities with the same name count together, since either name would be right."""
        if not mention.is_third_person_pronoun:  # "this" too often stands for a whole clause
            return Reference(mention, None, 0.0)
        by_name: defaultdict[tuple[str, ...], float] = defaultdict(float)
        for entity, chance in chances.items():
            by_name[entity.key] += chance
        best = max(chances, key=lambda e: (by_name[e.key], chances[e]), default=None)
        probability = by_name[best.key] if best else 0.0
        is_sure = probability >= self._network.threshold
        return Reference(mention, best if is_sure else None, probability)

    def _entity_of(self, mention: Mention, sentence: Sentence, chances: Chances) -> Entity:
        (start, end), words = mention.span, mention.words
        if end - 1 > mention.head and words[end - 1] in _POSSESSIVES:
            end -= 1
        if end == mention.head + 1 and _is_number_of_name(words, end):
            end += 1
        if mention.is_proper and mention.kind == "person":
            start = start_of_person(words, start, mention.head)
        name, head = " ".join(sentence.text_of((start, end)).split()), words[mention.head].lower()
        sure = (entity for entity, chance in chances.items() if chance > _SURE_OF_NOUN)
        earlier = next(
            (entity for entity in sure if _may_be_same(entity, mention.kind, head)), None
        )
        if not mention.is_proper:
            if earlier is None:
                return Entity(name, mention.kind, head)
            if not earlier.parts:
                earlier.name, earlier.head = name, head
            return earlier
        entity = self._proper_names.joined(
            proper_entity(name, words[start:end], head, mention.kind)
        )
        if earlier is not None and not earlier.parts:  # "the mayor, Tom Geary"
            vars(earlier).update(vars(entity))
        return entity


def _is_number_of_name(words: Sequence[str], at: int) -> bool:
    """Tell "pump 3 failed" from "paid Bo 3 pounds" and "left Leeds two days ago"."""
    word, following = (*words[at : at + 2], "", "")[:2]
    is_number = word in _NUMBERS or (word.isdecimal() and len(word) < 4)
    is_counted = following.endswith("s") and following not in ("is", "was", "has", "'s", "’s")
    return is_number and not is_counted and words[at - 2].lower() not in _ARTICLES


def _may_be_same(entity: Entity, kind: str, head: str) -> bool:
    """ "The firm" may be Acme, but the network is too often wrong when it renames a thing."""
    return head in (entity.head, *entity.parts) or (kind == entity.kind and kind in TYPES)

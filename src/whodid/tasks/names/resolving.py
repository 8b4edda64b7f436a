"""Following what a document's mentions refer to, one sentence at a time, in a bounded window."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Floats
from whodid.core.sentence import Sentence
from whodid.tasks.names.mentions import WINDOW, Mention, facts_of, pairs_of
from whodid.tasks.names.network import Found, NamesNetwork
from whodid.tasks.names.proper import Entity, ProperNames, proper_entity

_LEAST_LINK = 0.01
_SURE_OF_NOUN = 0.7  # the least probability that joins "the company" to an earlier entity
_POSSESSIVES = ("'s", "’s", "'", "’")

Chances = dict[Entity, float]  # what a mention may refer to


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
            if mention.pronoun_group:
                references.append(self._of_pronoun(mention, chances))
            else:
                entity = self._entity_of(mention, sentence, chances)
                references.append(Reference(mention, entity, 1.0))
                chances = {entity: 1.0}
            self._chances.append(chances)
        self._facts, self._traits = facts[-WINDOW:], [traits[-WINDOW:]]
        del self._chances[:-WINDOW]
        return references

    def _inherited(self, links: Floats) -> Chances:
        """Sum, over the earlier mentions that this one may refer to, what those refer to."""
        chances: Chances = {}
        for back in np.flatnonzero(links[: len(self._chances)] > _LEAST_LINK).tolist():
            link = float(links[back])
            for entity, chance in self._chances[-1 - back].items():
                chances[entity] = chances.get(entity, 0.0) + link * chance
        return {entity: chance for entity, chance in chances.items() if chance > _LEAST_LINK}

    def _of_pronoun(self, mention: Mention, chances: Chances) -> Reference:
        """Entities with one head word count together, since either name would be right."""
        by_head: Counter[str] = Counter()
        for entity, chance in chances.items():
            by_head[entity.head] += chance  # type: ignore[assignment]
        best = max(chances, key=lambda e: (by_head[e.head], chances[e]), default=None)
        probability = by_head[best.head] if best else 0.0
        is_sure = probability >= self._network.threshold
        return Reference(mention, best if is_sure else None, probability)

    def _entity_of(self, mention: Mention, sentence: Sentence, chances: Chances) -> Entity:
        start, end = mention.span
        if end - 1 > mention.head and mention.words[end - 1] in _POSSESSIVES:
            end -= 1
        name, head = " ".join(sentence.text_of((start, end)).split()), mention.words[mention.head]
        earlier = next((e for e, chance in chances.items() if chance > _SURE_OF_NOUN), None)
        if not mention.is_proper:
            if earlier is None:
                return Entity(name, mention.kind, head.lower())
            if not earlier.parts:
                earlier.name, earlier.head = name, head.lower()
            return earlier
        new = proper_entity(name, mention.words[start:end], head, mention.kind)
        entity = self._proper_names.joined(new)
        if earlier is not None and not earlier.parts:  # "the mayor, Tom Geary"
            vars(earlier).update(vars(entity))
        return entity

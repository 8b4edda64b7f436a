"""Finding the verbs that can answer for a question's verb: synonyms, hyponyms and converses.

Close ones are listed in verbs.txt, or are named by a roleset's gloss. Looser ones share a VerbNet
class or a FrameNet frame with it, and lie near it among the encoder's vectors.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from importlib.resources import files
from itertools import product
from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Floats
from whodid.formats.propbank import Link
from whodid.models.model import Model
from whodid.roles.rolesets import Rolesets
from whodid.roles.stages import RoleStage

_LISTED, _CONVERSE, _GLOSSED, _LINKED = 0.9, 0.89, 0.7, 0.62  # how well each kind answers
_LEAST_COSINE = 0.6
_MOST_LINKED = 40  # verbs whose vectors are compared with a question's
_REVERSING_PREFIXES = ("un", "dis", "de", "mis", "counter")
# Vectors are measured from the mean of these, which takes away what all verbs have in common.
_ORDINARY_VERBS = (
    "say make go take see know give find think tell ask work leave put keep begin help show hear "
    "play run move live believe bring write sit lose pay meet"
)


class Relation(NamedTuple):
    """How a verb answers for another. `swaps` pairs marks of the question with the event's."""

    weight: float
    swaps: tuple[tuple[str, str], ...] = ()


Relations = dict[str, list[Relation]]


@cache
def listed_relations() -> tuple[dict[str, Relations], set[tuple[str, str]]]:
    """Read verbs.txt: the relations of each verb, and the pairs of opposites."""
    related: dict[str, Relations] = defaultdict(lambda: defaultdict(list))
    opposites: set[tuple[str, str]] = set()
    for line in files(__package__).joinpath("verbs.txt").read_text("utf-8").splitlines():
        verbs, _, changes = line.partition("#")[0].partition(":")
        left, right = (re.split("[<|]", verbs) * 2)[:2]
        pairs = list(product(left.split(), right.split()))
        if "|" in verbs:
            opposites.update(pairs, (pair[::-1] for pair in pairs))
            continue
        swaps = tuple(re.findall(r"(\w+)=(\w+)", changes))
        for asked, answering in pairs:
            if swaps or asked != answering:
                related[asked][answering].append(Relation(_CONVERSE if swaps else _LISTED, swaps))
    return dict(related), opposites


def _verb_of(sense: str) -> str:
    return sense.rpartition(".")[0]


def _class_of(link: Link) -> str:
    """Return a link's frame, or its class without any subclass: "get-13.5.1" for "get-13.5.1-1"."""
    return "-".join(link.name.split("-")[:2])


class Verbs:
    """The relations among one model's verbs."""

    def __init__(self, model: Model, rolesets: Rolesets) -> None:
        self._rolesets = rolesets
        self._stage = next((s for s in model.stages if isinstance(s, RoleStage)), None)
        self._vectors: dict[str, Floats] = {}

    def close(self, verbs: Iterable[str]) -> Relations:
        """Return the verbs themselves, and those that are listed as answering for them."""
        found: Relations = defaultdict(list)
        for verb in verbs:
            found[verb].append(Relation(1.0))
            for other, relations in listed_relations()[0].get(verb, {}).items():
                found[other] += relations
        return dict(found)

    def loose(self, sense: str | None) -> Relations:
        """Return the verbs that the rolesets and the encoder take for synonyms of a sense."""
        if sense is None or sense not in self._rolesets:
            return {}
        verb = _verb_of(sense)
        glossed = {*self._glossed_as[verb], *self._verbs_in_gloss(sense)}
        found = {other: [Relation(_LINKED)] for other in self._nearest(verb, self._linked(sense))}
        found |= {other: [Relation(_GLOSSED)] for other in glossed}
        return {
            other: relations
            for other, relations in sorted(found.items())
            if other != verb and not _are_opposite(verb, other) and not _is_narrower(verb, other)
        }

    def _verbs_in_gloss(self, sense: str) -> Iterator[str]:
        """Yield the verbs that a gloss such as "get, acquire" consists of."""
        for part in re.split("[,;/]", self._rolesets.name(sense)):
            word = part.strip().lower().removeprefix("to ")
            if any("v" in entry.pos for entry in self._rolesets.entries(word)):
                yield word

    @cached_property
    def _glossed_as(self) -> dict[str, set[str]]:
        """A map from each verb to the verbs whose first sense has it as a gloss."""
        found = defaultdict(set)
        for roleset in self._rolesets:
            if roleset.id.endswith(".01"):
                for word in self._verbs_in_gloss(roleset.id):
                    found[word].add(_verb_of(roleset.id))
        return found

    @cached_property
    def _members(self) -> dict[str, set[str]]:
        """The verbs of each VerbNet class and FrameNet frame."""
        found = defaultdict(set)
        for roleset in self._rolesets:
            for link in roleset.links:
                found[_class_of(link)].add(_verb_of(roleset.id))
        return found

    def _linked(self, sense: str) -> list[str]:
        """Return the verbs that share the most classes with a sense, and the smallest ones."""
        closeness: dict[str, float] = defaultdict(float)
        for name in {_class_of(link) for link in self._rolesets.links(sense)}:
            for verb in self._members[name]:
                closeness[verb] += 1 + 1 / len(self._members[name])
        return sorted(closeness, key=lambda verb: (-closeness[verb], verb))[:_MOST_LINKED]

    def _nearest(self, verb: str, others: list[str]) -> list[str]:
        if not others or (centre := self._centre) is None:
            return []
        vectors = self._vectors_of([verb, *others]) - centre
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
        cosines = vectors[1:] @ vectors[0]
        return [other for other, c in zip(others, cosines, strict=True) if c >= _LEAST_COSINE]

    @cached_property
    def _centre(self) -> Floats | None:
        try:
            centre: Floats = self._vectors_of(_ORDINARY_VERBS.split()).mean(0)
        except NotImplementedError:  # the model has no encoder
            return None
        return centre

    def _vectors_of(self, verbs: list[str]) -> Floats:
        """Encode each verb in the same short sentence. There are only so many, so all are kept."""
        assert self._stage is not None
        new = [verb for verb in dict.fromkeys(verbs) if verb not in self._vectors]
        encoded = self._stage.vectors([["They", *verb.split("_"), "it"] for verb in new])
        self._vectors.update(
            (v, vectors[1].copy()) for v, vectors in zip(new, encoded, strict=True)
        )
        return np.array([self._vectors[verb] for verb in verbs])


def _are_opposite(verb: str, other: str) -> bool:
    is_reversed = any(p + verb == other or p + other == verb for p in _REVERSING_PREFIXES)
    return is_reversed or (verb, other) in listed_relations()[1]


def _is_narrower(verb: str, other: str) -> bool:
    """Return whether verbs.txt lists the verb as answering for the other, as "murder" for
    "kill".
    """
    return verb in listed_relations()[0].get(other, {})

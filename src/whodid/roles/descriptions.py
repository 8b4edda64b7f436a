"""A frame lexicon as the last stage of a template model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from whodid.core.annotator import Stored
from whodid.core.sentence import Frame, Sentence
from whodid.roles.rolesets import Rolesets


@dataclass(frozen=True)
class Descriptions:
    """Describes each role. A sense that is no roleset gives way to its lemma's first."""

    rolesets: Rolesets

    requires = frozenset({"roles"})
    provides = frozenset({"senses"})

    def _listed(self, frame: Frame) -> Frame:
        predicate = frame.predicate
        senses = self.rolesets.senses(predicate.lemma or "")
        if not senses or predicate.sense in senses or self.rolesets.roles(predicate.sense):
            return frame
        return replace(frame, predicate=replace(predicate, sense=senses[0]))

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        return [
            self.rolesets.describe(replace(s, frames=tuple(map(self._listed, s.frames or ()))))
            for s in sentences
        ]

    def store(self) -> Stored:
        return self.rolesets.store()

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        return cls(Rolesets.restore(stored))

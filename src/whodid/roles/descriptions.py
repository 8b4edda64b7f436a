"""The last stage of a template model, which describes roles from the frame files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from whodid.core.sentence import Frame, Sentence
from whodid.core.stored import Stored
from whodid.roles.rolesets import Rolesets
from whodid.roles.stages import Stage


@dataclass(frozen=True)
class Descriptions(Stage):
    """Adds a description to each role.

    A sense that is not a known roleset is replaced by the first sense of its lemma, if the lemma
    has any.
    """

    rolesets: Rolesets

    kind = "descriptions"
    requires = frozenset({"roles"})
    provides = frozenset({"senses"})

    @property
    def frame_files(self) -> Rolesets:
        return self.rolesets

    def with_frame_files(self, rolesets: Rolesets) -> Self:
        return replace(self, rolesets=rolesets)

    def _listed(self, frame: Frame) -> Frame:
        sense, senses = frame.predicate.sense, self.rolesets.senses(frame.predicate.lemma or "")
        if senses and sense not in senses and not self.rolesets.roles(sense):
            sense = senses[0]
        guessed = sense is not None and sense not in self.rolesets
        return replace(frame, predicate=replace(frame.predicate, sense=sense, guessed=guessed))

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        return [
            self.rolesets.describe(replace(s, frames=tuple(map(self._listed, s.frames or ()))))
            for s in sentences
        ]

    def store(self) -> Stored:
        return self.rolesets.store()

    @classmethod
    def restore(cls, stored: Stored, lexicon: object) -> Self:
        return cls(Rolesets.restore(stored))

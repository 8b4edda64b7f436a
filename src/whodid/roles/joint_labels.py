"""Several roles of one frame on one word, as in CoNLL-2009's cell `A0|A1`.

A word or phrase has one role variable, so such roles are learnt as one label, and split again
when the model labels.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from whodid.core.sentence import Argument, Frame, Sentence, extent_of
from whodid.core.stored import Stored, checked_strings
from whodid.roles.stages import Stage


def _same_place(first: Argument, second: Argument, *, by_span: bool) -> bool:
    if not by_span and first.head is not None and second.head is not None:
        return first.head == second.head
    return extent_of(first) == extent_of(second)


@dataclass(frozen=True)
class JointLabels(Stage):
    """Splits each joint label into one argument for each role, all with the same probability."""

    parts: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    kind = "shared-roles"
    requires = frozenset({"roles"})
    provides = frozenset({"roles"})

    def roles_of(self, label: str) -> tuple[str, ...]:
        return self.parts.get(label, (label,))

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        def parted(frame: Frame) -> Frame:
            each = (replace(a, role=r) for a in frame.arguments for r in self.roles_of(a.role))
            return replace(frame, arguments=tuple(each))

        return [replace(s, frames=tuple(map(parted, s.frames or ()))) for s in sentences]

    def store(self) -> Stored:
        return {"parts": list(self.parts.items())}

    @classmethod
    def restore(cls, stored: Stored, lexicon: object) -> Self:
        parts = {label: checked_strings(roles) for label, roles in stored["parts"]}
        checked_strings(parts)
        return cls(parts)


def with_joint_labels(
    sentences: Sequence[Sentence], *, by_span: bool
) -> tuple[list[Sentence], JointLabels]:
    """Merge the roles on each head or span into one joint label.

    Returns the new sentences, and the stage that splits the labels again.
    """
    parts: dict[str, tuple[str, ...]] = {}

    def merged(group: list[Argument]) -> Argument:
        roles = tuple(sorted({argument.role for argument in group}))
        if len(roles) > 1:
            parts["|".join(roles)] = roles
        fullest = max(group, key=lambda a: (a.head is not None, a.span is not None))
        return replace(fullest, role="|".join(roles))

    def joined(frame: Frame) -> Frame:
        groups: list[list[Argument]] = []
        for argument in frame.arguments:
            for group in groups:
                if _same_place(group[0], argument, by_span=by_span):
                    group.append(argument)
                    break
            else:
                groups.append([argument])
        if len(groups) == len(frame.arguments):
            return frame
        return replace(frame, arguments=tuple(map(merged, groups)))

    found = []
    for sentence in sentences:
        frames = sentence.frames and tuple(map(joined, sentence.frames))
        found.append(sentence if frames == sentence.frames else replace(sentence, frames=frames))
    return found, JointLabels(parts)

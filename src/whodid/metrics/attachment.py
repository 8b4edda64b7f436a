"""Attachment scores: how much of a dependency tree is right."""

from dataclasses import dataclass
from typing import NamedTuple

from whodid.core.sentence import Sentence
from whodid.core.tags import is_punctuation
from whodid.metrics.counts import Counts, accuracy


@dataclass(frozen=True, kw_only=True)
class Attachment:
    """Accuracies over words and over sentences. All but `uas` need relations on both sides."""

    uas: Counts
    las: Counts | None = None
    label_accuracy: Counts | None = None
    exact_trees: Counts | None = None
    exact_trees_and_frames: Counts | None = None


class _Word(NamedTuple):
    head_right: bool
    relation_right: bool


class AttachmentTally:
    """Adds up attachment counts, sentence by sentence.

    A tree or relation that the system leaves out is wrong. If `label` only copied the gold's trees
    from its input, they get no score.
    """

    def __init__(self, *, punctuation: bool) -> None:
        self._punctuation = punctuation
        self._has_trees = self._has_predicted_trees = self._has_relations = False
        self._uas = self._las = self._labels = self._exact = self._overall = Counts()

    def add(self, gold: Sentence, system: Sentence, frames_right: bool | None) -> None:
        if gold.heads is None:
            return
        words = [
            _Word(
                system.heads is not None and system.heads[i] == gold.heads[i],
                gold.relations is not None
                and system.relations is not None
                and system.relations[i] == gold.relations[i],
            )
            for i, word in enumerate(gold.words)
            if self._punctuation or not is_punctuation(word)
        ]
        if system.heads is not None:
            self._has_trees = True
            self._has_predicted_trees |= not system.given_tree or system.heads != gold.heads
        self._uas += accuracy(sum(word.head_right for word in words), len(words))
        if gold.relations is None:
            return
        self._has_relations |= system.relations is not None
        labelled = accuracy(sum(map(all, words)), len(words))
        self._las += labelled
        self._labels += accuracy(sum(word.relation_right for word in words), len(words))
        self._exact += accuracy(labelled.perfect, 1)
        if frames_right is not None:
            self._overall += accuracy(labelled.perfect and frames_right, 1)

    def absorb(self, other: "AttachmentTally") -> None:
        self._has_trees |= other._has_trees
        self._has_predicted_trees |= other._has_predicted_trees
        self._has_relations |= other._has_relations
        self._uas += other._uas
        self._las += other._las
        self._labels += other._labels
        self._exact += other._exact
        self._overall += other._overall

    @property
    def is_copied(self) -> bool:
        return self._has_trees and not self._has_predicted_trees

    def result(self) -> Attachment | None:
        if not self._has_predicted_trees:
            return None
        if not self._has_relations:
            return Attachment(uas=self._uas)
        return Attachment(
            uas=self._uas,
            las=self._las,
            label_accuracy=self._labels,
            exact_trees=self._exact,
            exact_trees_and_frames=self._overall,
        )

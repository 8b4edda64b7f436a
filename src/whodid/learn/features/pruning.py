"""Choose the words of a dependency tree that may be a predicate's arguments.

This is the counterpart of Xue and Palmer's (2004) rules for phrases.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from whodid.core.arrays import Bools
from whodid.core.sentence import Sentence
from whodid.core.tags import is_verb
from whodid.learn.features.contexts import dependents
from whodid.learn.features.positions import is_adposition

# In Universal Dependencies, the CoNLL-2008 trees and TIGER, in lower case.
_COORDINATION = frozenset({"conj", "coord", "cj"})


class _Pruner:
    """Finds the candidate arguments in one sentence.

    Without relations, no word counts as a conjunct. Without tags, no word counts as a preposition
    or a verb.
    """

    def __init__(self, sentence: Sentence, layers: frozenset[str]) -> None:
        blank = [""] * len(sentence.words)
        relations = ("label" in layers and sentence.relations) or blank
        self._heads, self._dependents = sentence.heads or (), dependents(sentence)
        self._tags = ("pos" in layers and sentence.tags) or blank
        self._is_conjunct = [name.lower().partition(":")[0] in _COORDINATION for name in relations]

    def _below(self, head: int) -> Iterator[int]:
        for word in self._dependents[head]:
            if not self._is_conjunct[word]:
                yield word
                if is_adposition(self._tags[word]):
                    yield from self._dependents[word]

    def candidates(self, predicate: int) -> set[int]:
        found, word = {predicate, *self._below(predicate)}, predicate
        while (head := self._heads[word]) is not None:
            found.update(self._below(head), () if self._is_conjunct[word] else [head])
            word = head
        # A support verb above the noun was passed on the way up. This handles one below the noun,
        # as in "the walk he took".
        if not is_verb(self._tags[predicate]):
            for verb in self._dependents[predicate]:
                if is_verb(self._tags[verb]) and not self._is_conjunct[verb]:
                    found.update(self._below(verb))
        return found


def kept_pairs(sentences: Sequence[Sentence], layers: frozenset[str]) -> Bools:
    """Tell, for each sentence, frame and word in turn, whether the word is a candidate."""
    rows = [np.zeros(0, bool)]
    for sentence in filter(lambda s: s.frames, sentences):
        pruner = _Pruner(sentence, layers)
        for frame in sentence.frames or ():
            rows.append(np.zeros(len(sentence.words), bool))
            rows[-1][list(pruner.candidates(frame.predicate.index))] = True
    return np.concatenate(rows)

"""Steps from one word to another (Table 2 of the paper, and a few more), for a whole corpus.

Tokens are numbered across the corpus: three placeholders, then each sentence's root and words.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from whodid.core.arrays import Bools, Hashes, Ints, bounds, runs
from whodid.core.sentence import Sentence
from whodid.core.tags import is_noun, is_verb

NOWHERE, BEFORE_START, AFTER_END = 0, 1, 2
PLACEHOLDERS = 3

_TREE, _TAGGED_TREE = frozenset({"tree"}), frozenset({"tree", "pos"})
# Each step, with the layers that it needs.
STEPS: dict[str, frozenset[str]] = {
    **dict.fromkeys(["prev", "next", "prev_common", "next_common"], frozenset()),
    **dict.fromkeys(["prev_unlike", "next_unlike"], frozenset()),
    **dict.fromkeys(["prev_predicate", "next_predicate"], frozenset({"predicates"})),
    **dict.fromkeys(["head", "left_sibling", "right_sibling"], _TREE),
    **dict.fromkeys(["left_near_child", "left_far_child"], _TREE),
    **dict.fromkeys(["right_near_child", "right_far_child"], _TREE),
    **dict.fromkeys(["low_verb", "high_verb", "low_noun", "high_noun"], _TAGGED_TREE),
    **dict.fromkeys(["left_edge", "right_edge"], _TREE),
    **dict.fromkeys(["content_word", "preposition"], _TAGGED_TREE),
}


def is_adposition(tag: str) -> bool:
    """In the Universal, Penn, Chinese Treebank and STTS sets."""
    return tag in ("ADP", "IN", "TO", "P", "APPR", "APPRART", "APPO")


class Positions:
    """Computes where each step leads from each token.

    `column` gives a property's value for each token.
    """

    def __init__(
        self, sentences: Sequence[Sentence], column: Callable[[str], Hashes], yes: int
    ) -> None:
        self._sentences, self._column, self._yes = sentences, column, yes
        self.lengths = np.array([len(sentence.words) for sentence in sentences], np.int64)
        token_bounds = bounds(self.lengths + 1) + PLACEHOLDERS
        self.roots, self.count = token_bounds[:-1], int(token_bounds[-1])
        self.words = runs(self.roots + 1, self.lengths)
        self._root_of_word = np.repeat(self.roots, self.lengths)
        self._last_of_word = np.repeat(self.roots + self.lengths, self.lengths)

    def step(self, name: str) -> Ints:
        match name.split("_"):
            case ["prev" | "next" as way, *kind]:
                return self._along_sentence(way == "next", "".join(kind))
            case ["low" | "high" as height, kind]:
                return self._support(is_verb if kind == "verb" else is_noun, height == "high")
            case [side, "edge"]:
                return self._edge(side == "right")
            case ["content", "word"]:
                return self._content_word()
            case ["preposition"]:
                return self._preposition()
            case [side, "sibling"]:
                return self._sibling(side == "right")
            case [side, reach, "child"]:
                on_right = self.words > self.head[self.words]
                words = self.words[on_right == (side == "right")]
                return self._child(words, last=(side == "right") == (reach == "far"))
        return self.head

    def _from_words(self, targets: Ints) -> Ints:
        """Extend the words' targets to a step for all tokens.

        A root leads nowhere, and a placeholder leads to itself.
        """
        step = np.full(self.count, NOWHERE)
        step[:PLACEHOLDERS] = range(PLACEHOLDERS)
        step[self.words] = targets
        return step

    @property
    def root(self) -> Ints:
        return np.concatenate([[NOWHERE] * PLACEHOLDERS, np.repeat(self.roots, self.lengths + 1)])

    @property
    def last(self) -> Ints:
        ends = np.repeat(self.roots + self.lengths, self.lengths + 1)
        return np.concatenate([[NOWHERE] * PLACEHOLDERS, ends])

    def _along_sentence(self, forward: bool, kind: str) -> Ints:
        stops: Bools = np.ones(self.count, bool)
        if kind == "unlike":  # the nearest word past the run of this word's class
            classes = self._column("class")
            stops = classes != np.roll(classes, 1 if forward else -1)
        elif kind:
            stops = self._column(kind) == self._yes
        tokens = np.arange(self.count + 1)
        if forward:
            found = np.where(np.append(stops, True), tokens, self.count)
            found = np.minimum.accumulate(found[::-1])[::-1][self.words + 1]
            return self._from_words(np.where(found <= self._last_of_word, found, AFTER_END))
        found = np.maximum.accumulate(np.where(stops, tokens[:-1], 0))[self.words - 1]
        return self._from_words(np.where(found > self._root_of_word, found, BEFORE_START))

    @cached_property
    def head(self) -> Ints:
        heads = [
            0 if head is None else head + 1
            for sentence in self._sentences
            for head in sentence.heads or [None] * len(sentence.words)
        ]
        return self._from_words(self._root_of_word + np.array(heads, np.int64))

    @property
    def depth(self) -> Ints:
        depth, walkers, at = np.zeros(self.count, np.int64), self.words, self.words
        while len(walkers):
            at = self.head[at]
            walkers, at = walkers[at != NOWHERE], at[at != NOWHERE]
            depth[walkers] += 1
        return depth

    @property
    def first_child(self) -> Ints:
        return self._child(self.words, last=False)

    def _child(self, words: Ints, last: bool) -> Ints:
        words = words[::-1] if last else words
        heads, earliest = np.unique(self.head[words], return_index=True)
        step = np.full(self.count, NOWHERE)
        step[heads] = words[earliest]
        return step

    def _sibling(self, right: bool) -> Ints:
        by_head = self.words[np.argsort(self.head[self.words], kind="stable")]
        here, there = (by_head[:-1], by_head[1:]) if right else (by_head[1:], by_head[:-1])
        step = np.full(self.count, NOWHERE)
        step[here] = np.where(self.head[here] == self.head[there], there, NOWHERE)
        return step

    def _tagged(self, is_kind: Callable[[str], bool]) -> Bools:
        fits = np.zeros(self.count, bool)
        fits[self.words] = [is_kind(tag) for s in self._sentences for tag in s.tags or ()]
        return fits

    def _edge(self, right: bool) -> Ints:
        """Find the first or last word of each word's subtree, ignoring dependent punctuation."""
        step, farther = np.full(self.count, NOWHERE), np.maximum if right else np.minimum
        step[self.words] = self.words
        walkers = at = self.words[self._column("punctuation")[self.words] != self._yes]
        while len(walkers):
            at = self.head[at]
            is_word = self.head[at] != NOWHERE
            walkers, at = walkers[is_word], at[is_word]
            farther.at(step, at, walkers)
        return step

    def _content_word(self) -> Ints:
        """Find each word's content word.

        For an adposition, that is its first noun dependent, or else its last dependent. Any other
        word is its own content word.
        """
        nouns = self.words[self._tagged(is_noun)[self.words]]
        noun, last = self._child(nouns, last=False), self._child(self.words, last=True)
        inner = np.where(noun != NOWHERE, noun, last)
        step = np.full(self.count, NOWHERE)
        step[self.words] = self.words
        return np.where(self._tagged(is_adposition) & (inner != NOWHERE), inner, step)

    def _preposition(self) -> Ints:
        """Find each word's preposition.

        That is the word itself if it is an adposition, or else the first adposition that depends on
        it and has no dependents.
        """
        fits = self._tagged(is_adposition)
        step = self._child(np.flatnonzero(fits & (self.first_child == NOWHERE)), last=False)
        step[self.roots] = NOWHERE
        return np.where(fits, np.arange(self.count), step)

    def _support(self, is_kind: Callable[[str], bool], highest: bool) -> Ints:
        """Find the first or last verb or noun on the way from each word up to the root."""
        fits = self._tagged(is_kind)
        step, walkers, at = np.full(self.count, NOWHERE), self.words, self.words
        while len(walkers):
            step[walkers[fits[at]]] = at[fits[at]]
            goes_on = (at != NOWHERE) & (highest | ~fits[at])
            walkers, at = walkers[goes_on], self.head[at[goes_on]]
        return step

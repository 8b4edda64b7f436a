"""A sentence's constituent tree, laid out for walking."""

from dataclasses import dataclass
from typing import Self

from whodid.core.phrases import children, without_empty
from whodid.core.sentence import Sentence, Span
from whodid.core.tags import is_punctuation
from whodid.roles.head_rules import HeadRules


@dataclass(frozen=True, slots=True)
class Tree:
    """A tree as lists over nodes.

    Node w is the tag over word w. The phrases follow, each before those inside it.
    """

    words: tuple[str, ...]  # in lower case
    labels: list[str]  # without function tags
    functions: list[str]  # as "SBJ" or "LOC-PRD"; mostly empty
    spans: list[Span]
    parents: list[int]  # -1 at the top
    children: list[list[int]]
    heads: list[int]  # each node's head word
    marks: frozenset[int]  # the words that are punctuation
    mains: list[int]  # each node's head word, or in a clause the verb under any auxiliaries

    @classmethod
    def of(cls, sentence: Sentence, rules: HeadRules) -> Self:
        assert sentence.phrases is not None and sentence.tags is not None
        phrases, length = without_empty(sentence.phrases), len(sentence.words)
        words, count = range(length), len(phrases)
        below: list[list[int]] = [[] for _ in words]
        below += [[(node + length) % (count + length) for node in ns] for ns in children(phrases)]
        parents = [-1] * len(below)
        for node, nodes in enumerate(below):
            for child in nodes:
                parents[child] = node
        labels = [*sentence.tags, *(phrase.label for phrase in phrases)]
        heads = [*words, *rules.head_words(phrases, sentence.tags)]
        mains = heads.copy()
        for node in reversed(range(length, length + count)):
            mains[node] = next((mains[c] for c in below[node] if labels[c] == "VP"), heads[node])
        return cls(
            tuple(word.lower() for word in sentence.words),
            labels,
            [""] * length + ["-".join(phrase.functions) for phrase in phrases],
            [(word, word + 1) for word in words] + [phrase.span for phrase in phrases],
            parents,
            below,
            heads,
            frozenset(word for word in words if is_punctuation(sentence.words[word])),
            mains,
        )

    def ancestry(self, node: int) -> list[int]:
        """List the node, its parent, and so on up to the top."""
        line = [node]
        while (node := self.parents[node]) >= 0:
            line.append(node)
        return line

    def child(self, node: int, label: str) -> int | None:
        return next((child for child in self.children[node] if self.labels[child] == label), None)

    def highest(self, node: int) -> int:
        """Return the top of the chain of only children that the node is in."""
        while (parent := self.parents[node]) >= 0 and len(self.children[parent]) == 1:
            node = parent
        return node

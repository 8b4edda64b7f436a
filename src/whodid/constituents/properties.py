"""What can be said of a predicate, of a phrase, and of the two together. None gives no feature.

Stored weights depend on these definitions: add new ones, and never change an old one.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from whodid.constituents.tree import Tree
from whodid.core.sentence import Predicate
from whodid.core.tags import is_punctuation, is_verb
from whodid.features.verbs import Verbs

_CLAUSES = frozenset({"S", "SQ", "SINV", "SBAR", "SBARQ", "IP", "CP"})  # IP and CP are Chinese
_NOTHING = "-"
_DISTANCES = (0, 1, 2, 3, 5, 8, 14)
_LONGEST_LIST = 12
_HIGHEST_COUNT = 4


class OfPredicate(NamedTuple):
    lemma: str
    form: str
    tag: str
    sense: str | None
    voice: str
    subcategorization: str
    particle: str
    clause: str  # the labels above the predicate's phrase, and whether it has its own subject
    verb_cluster: str
    argument_set: str
    support: str | None
    next_word: str
    previous_word: str


class OfPhrase(NamedTuple):
    type: str
    production: str
    function: str | None
    governing_category: str
    head: str
    head_tag: str
    head_ending: str
    head_cluster: str | None
    head_sense: str | None  # if the head is a predicate too
    content: str | None
    content_tag: str | None
    entity: str | None
    first: str
    first_tag: str
    last: str
    last_tag: str
    length: str
    parent: str
    parent_head: str
    left_sister: str
    left_head: str
    right_sister: str
    right_head: str


class OfPair(NamedTuple):
    position: str
    path: str
    short_path: str
    clause_path: str
    ancestor: str
    ancestor_head: str
    marked_frame: str
    distance: str
    height: str
    order: str
    type_order: str
    support_path: str | None


def _listed(labels: Sequence[str], separator: str = " ") -> str:
    """A very long list keeps its two ends."""
    if len(labels) > _LONGEST_LIST:
        labels = [*labels[: _LONGEST_LIST // 2], "…", *labels[-_LONGEST_LIST // 2 :]]
    return separator.join(labels)


def _binned(number: int) -> str:
    above = bisect_left(_DISTANCES, number)
    return f"≤{_DISTANCES[above]}" if above < len(_DISTANCES) else f">{_DISTANCES[-1]}"


def _parts(tree: Tree, node: int) -> list[int]:
    """The children that are not punctuation."""
    words = tree.words
    return [c for c in tree.children[node] if c >= len(words) or not is_punctuation(words[c])]


def _production(tree: Tree, node: int) -> str:
    return f"{tree.labels[node]}→{_listed([tree.labels[c] for c in _parts(tree, node)])}"


def _word(tree: Tree, word: int) -> str:
    return tree.words[word] if 0 <= word < len(tree.words) else _NOTHING


def _clause(tree: Tree, word: int) -> str:
    node = tree.parents[word]
    while tree.labels[parent := tree.parents[node]] == "VP" and parent >= 0:
        node = parent
    if parent < 0:
        return _NOTHING
    before = [tree.labels[c] for c in tree.children[parent] if tree.spans[c][1] <= word]
    above = tree.parents[parent]
    outer = tree.labels[above] if above >= 0 else _NOTHING
    return f"{outer} {tree.labels[parent]}{' NP' * ('NP' in before)}"


def of_predicate(
    tree: Tree, predicate: Predicate, support: int | None, voice: str, verbs: Verbs
) -> OfPredicate:
    word, phrase = predicate.index, tree.parents[predicate.index]
    lemma, particle = (predicate.lemma or tree.words[word]).lower(), tree.child(phrase, "PRT")
    return OfPredicate(
        lemma=lemma,
        form=tree.words[word],
        tag=tree.labels[word],
        sense=predicate.sense,
        voice=voice if is_verb(tree.labels[word]) else _NOTHING,
        subcategorization=_production(tree, phrase),
        particle=_NOTHING if particle is None else tree.words[tree.heads[particle]],
        clause=_clause(tree, word),
        verb_cluster=verbs.cluster(lemma),
        argument_set=verbs.argument_set(lemma),
        support=None
        if support is None
        else verbs.lemmas.get(tree.words[support], tree.words[support]),
        next_word=_word(tree, word + 1),
        previous_word=_word(tree, word - 1),
    )


def _content(tree: Tree, node: int) -> int | None:
    """The head of what a preposition or a complementizer introduces."""
    if tree.labels[node] not in ("PP", "SBAR"):
        return None
    others = [c for c in _parts(tree, node) if tree.heads[c] != tree.heads[node]]
    return tree.heads[next((c for c in others if tree.heads[c] > tree.heads[node]), node)]


def of_phrase(
    tree: Tree,
    node: int,
    predicates: Mapping[int, Predicate],
    entities: Sequence[str] | None,
    clusters: Sequence[str] | None,
) -> OfPhrase:
    words, labels, head, parent = tree.words, tree.labels, tree.heads[node], tree.parents[node]
    (start, end), content, sisters = tree.spans[node], _content(tree, node), tree.children[parent]
    place = sisters.index(node)
    left = sisters[place - 1] if place else None
    right = sisters[place + 1] if place + 1 < len(sisters) else None
    governor = parent
    while governor >= 0 and labels[governor] != "VP" and labels[governor] not in _CLAUSES:
        governor = tree.parents[governor]
    meant = head if content is None else content
    return OfPhrase(
        type=labels[node],
        production=_production(tree, node),
        function=tree.functions[node] or None,
        governing_category=labels[governor] if governor >= 0 else _NOTHING,
        head=words[head],
        head_tag=labels[head],
        head_ending=words[meant][-3:],
        head_cluster=clusters[meant] if clusters else None,
        head_sense=(predicates[head].sense or words[head]) if head in predicates else None,
        content=None if content is None else words[content],
        content_tag=None if content is None else labels[content],
        entity=entities[meant][2:] or None if entities else None,
        first=words[start],
        first_tag=labels[start],
        last=words[end - 1],
        last_tag=labels[end - 1],
        length=_binned(end - start),
        parent=labels[parent],
        parent_head=words[tree.heads[parent]],
        left_sister=_NOTHING if left is None else labels[left],
        left_head=_NOTHING if left is None else words[tree.heads[left]],
        right_sister=_NOTHING if right is None else labels[right],
        right_head=_NOTHING if right is None else words[tree.heads[right]],
    )


class _Paths:
    """From one word to any node."""

    def __init__(self, tree: Tree, word: int) -> None:
        self._tree, self.line = tree, tree.ancestry(word)
        self._heights = {node: height for height, node in enumerate(self.line)}
        self._climbs: dict[int, tuple[str, str, str]] = {}

    def to(self, node: int) -> tuple[int, str]:
        """How far up the path turns, and its way down from there."""
        down = []
        while node not in self._heights:
            down.append("↓" + self._tree.labels[node])
            node = self._tree.parents[node]
        return self._heights[node], _listed(down[::-1], "")

    def climb(self, height: int) -> tuple[str, str, str]:
        """The way up: whole; without repeats, or the tag's details; with only its clauses."""
        if height not in self._climbs:
            tag, *above = (self._tree.labels[node] for node in self.line[: height + 1])
            clauses = [label for label in above[:-1] if label in _CLAUSES]
            self._climbs[height] = (
                _listed([tag, *above], "↑"),
                _listed([tag[:1], *(label for label, _ in groupby(above))], "↑"),
                _listed([tag[:1], *clauses, *above[-1:]], "↑"),
            )
        return self._climbs[height]


def _marked_frame(tree: Tree, predicate: int, node: int) -> str:
    """Xue and Palmer's syntactic frame: the phrase among the predicate and its sisters."""
    parts = []
    for part in tree.children[tree.parents[predicate]]:
        if part in (predicate, node):
            parts.append("_" if part == predicate else f"[{tree.labels[part]}]")
        elif tree.labels[part] in ("NP", "ADJP", "VP", "PRT") or tree.labels[part] in _CLAUSES:
            parts.append(tree.labels[part])
    return _listed(parts)


def of_pairs(
    tree: Tree, predicate: int, support: int | None, nodes: Sequence[int]
) -> Iterator[OfPair]:
    paths = _Paths(tree, predicate)
    support_paths = None if support is None else _Paths(tree, support)
    orders = _orders(tree, predicate, nodes)
    outside = _marked_frame(tree, predicate, predicate)
    for node in nodes:
        (start, end), (height, down) = tree.spans[node], paths.to(node)
        (whole, short, clausal), ancestor = paths.climb(height), paths.line[height]
        is_sister = tree.parents[node] == tree.parents[predicate]
        support_path = None
        if support_paths is not None:
            turn, descent = support_paths.to(node)
            support_path = support_paths.climb(turn)[1] + descent
        yield OfPair(
            "before" if end <= predicate else "after",
            whole + down,
            short + down,
            clausal + down,
            tree.labels[ancestor] + down,
            tree.words[tree.heads[ancestor]],
            _marked_frame(tree, predicate, node) if is_sister else f"{outside} {down}",
            _binned(predicate - end if end <= predicate else start - predicate - 1),
            _binned(height),
            *orders[node],
            support_path,
        )


def _orders(tree: Tree, predicate: int, nodes: Sequence[int]) -> dict[int, tuple[str, str]]:
    """How many candidates on each one's side are nearer the predicate: of any type, of its own."""
    before = [node for node in reversed(nodes) if tree.spans[node][1] <= predicate]
    orders = {}
    for side in (before, nodes[len(before) :]):
        seen: Counter[str] = Counter()
        for nearer, node in enumerate(side):
            alike = seen[tree.labels[node]]
            orders[node] = str(min(nearer, _HIGHEST_COUNT)), str(min(alike, _HIGHEST_COUNT))
            seen[tree.labels[node]] += 1
    return orders

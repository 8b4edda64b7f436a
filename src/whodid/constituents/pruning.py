"""Which phrases may be a predicate's arguments (Xue and Palmer 2004)."""

from collections.abc import Iterator, Mapping

from whodid.constituents.tree import Tree
from whodid.core.tags import is_punctuation, is_verb

_CONJUNCTIONS = ("CC", "CONJP")


def _is_coordinated(tree: Tree, node: int, sister: int, sisters: list[int]) -> bool:
    """Whether the two are alike, with a conjunction after the first of them."""
    if tree.labels[node] != tree.labels[sister]:
        return False
    first = min(tree.spans[node][0], tree.spans[sister][0])
    return any(tree.labels[s] in _CONJUNCTIONS and tree.spans[s][0] > first for s in sisters)


def _sisters(tree: Tree, word: int) -> Iterator[int]:
    """Of the word and each of its ancestors, with the children of those that are PPs."""
    for node in tree.ancestry(word)[:-1]:
        sisters = tree.children[tree.parents[node]]
        for sister in sisters:
            if sister != node and not _is_coordinated(tree, node, sister, sisters):
                yield sister
                if tree.labels[sister] == "PP":
                    yield from tree.children[sister]


def _verb_phrase(tree: Tree, node: int) -> int | None:
    """The node if it is a VP; else its own, or that of its relative clause."""
    if tree.labels[node] == "VP":
        return node
    if tree.labels[node] == "NP" and (relative := tree.child(node, "SBAR")) is not None:
        node = tree.child(relative, "S") or node
    return tree.child(node, "VP")


def supporting_verb(tree: Tree, predicate: int) -> int | None:
    """For a predicate that is no verb, the main verb of the nearest clause around or about it."""
    if is_verb(tree.labels[predicate]):
        return None
    for node in tree.ancestry(predicate)[1:]:
        if (phrase := _verb_phrase(tree, node)) is None:
            continue
        while (inner := tree.child(phrase, "VP")) is not None:
            phrase = inner
        if is_verb(tree.labels[tree.heads[phrase]]):
            return tree.heads[phrase]
    return None


def candidate_nodes(
    tree: Tree, predicate: int, supports: Mapping[int, int | None], *, prune: bool
) -> list[int]:
    """By first word and then longest first. Of nodes with one span, the highest stands for all.

    `supports` gives predicates their supporting verbs. Such a predicate gets that verb and its
    candidates, and the verb gets the predicate, as "take" has "walk" in "take a walk".
    """
    nodes = set(_sisters(tree, predicate) if prune else range(len(tree.labels)))
    nodes.update(noun for noun, verb in supports.items() if verb == predicate)
    if (support := supports.get(predicate)) is not None:
        nodes.update(_sisters(tree, support), [support])
    by_span = {}
    for node in nodes:
        start, end = tree.spans[node]
        is_mark = end - start == 1 and is_punctuation(tree.words[start])
        if not is_mark and not start <= predicate < end:
            by_span[start, -end] = tree.highest(node)
    return [by_span[span] for span in sorted(by_span)]

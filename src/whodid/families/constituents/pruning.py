"""Which phrases may be a predicate's arguments (Xue and Palmer 2004)."""

from collections.abc import Iterator, Mapping

from whodid.core.tags import is_verb
from whodid.families.constituents.tree import Tree

_CONJUNCTIONS = ("CC", "CONJP")


def _sisters(tree: Tree, word: int) -> Iterator[int]:
    """Of the word and each of its ancestors, with the children of those that are PPs.

    Two sisters are coordinated if they are alike, with a conjunction after the first of them.
    """
    labels = tree.labels
    for node in tree.ancestry(word)[:-1]:
        sisters = tree.children[tree.parents[node]]
        at = sisters.index(node)
        joint = max((k for k, s in enumerate(sisters) if labels[s] in _CONJUNCTIONS), default=-1)
        for place, sister in enumerate(sisters):
            if place != at and not (labels[sister] == labels[node] and min(place, at) < joint):
                yield sister
                if labels[sister] == "PP":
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
        phrase = _verb_phrase(tree, node)
        if phrase is not None and is_verb(tree.labels[tree.mains[phrase]]):
            return tree.mains[phrase]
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
        is_mark = end - start == 1 and start in tree.marks
        if not is_mark and not start <= predicate < end:
            by_span[start, -end] = tree.highest(node)
    return [by_span[span] for span in sorted(by_span)]

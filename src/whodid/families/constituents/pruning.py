"""Choose the phrases that may be a predicate's arguments (Xue and Palmer 2004)."""

from collections.abc import Iterator, Mapping

from whodid.core.tags import is_verb
from whodid.families.constituents.tree import Tree

_CONJUNCTIONS = ("CC", "CONJP")


def _sisters(tree: Tree, word: int) -> Iterator[int]:
    """Yield the sisters of the word and of each ancestor, and the children of any that are PPs.

    Coordinated sisters are skipped. Two sisters are coordinated if they have the same label and a
    conjunction follows the first of them.
    """
    labels = tree.labels
    for node in tree.ancestry(word)[:-1]:
        sisters = tree.children[tree.parents[node]]
        at = sisters.index(node)
        joint = max((k for k, s in enumerate(sisters) if labels[s] in _CONJUNCTIONS), default=-1)
        for place, sister in enumerate(sisters):
            is_coordinated = labels[sister] == labels[node] and min(place, at) < joint
            if place != at and not is_coordinated:
                yield sister
                if labels[sister] == "PP":
                    yield from tree.children[sister]


def _verb_phrase(tree: Tree, node: int) -> int | None:
    """Return the node if it is a VP, or else the VP in it or in its relative clause."""
    if tree.labels[node] == "VP":
        return node
    if tree.labels[node] == "NP" and (relative := tree.child(node, "SBAR")) is not None:
        node = tree.child(relative, "S") or node
    return tree.child(node, "VP")


def supporting_verb(tree: Tree, predicate: int) -> int | None:
    """Return the main verb of the clause nearest to a non-verbal predicate, if there is one.

    That clause contains the predicate, or is a relative clause on a phrase that does.
    """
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
    """Return a predicate's candidate nodes, by first word and then longest first.

    If several nodes have the same span, only the highest is kept.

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

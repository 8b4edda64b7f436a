"""The properties of a predicate, of a phrase, and of the two together. None gives no feature.

Stored weights depend on these definitions: add new ones, and never change an old one.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from whodid.core.sentence import Predicate
from whodid.core.tags import is_verb
from whodid.families.constituents.paths import CLAUSES, Paths, listed
from whodid.families.constituents.tree import Tree
from whodid.learn.features.verbs import Verbs

_ABSENT = "-"
_DISTANCES = (0, 1, 2, 3, 5, 8, 14)
_COUNTS = ("0", "1", "2", "3", "4+")
_LETTERS, _DIGIT = re.compile(r"[^\W\d]+"), re.compile(r"\d")
_COMPLEMENTS = CLAUSES | {"NP", "ADJP", "VP", "PRT"}


class OfPredicate(NamedTuple):
    """The properties of a predicate."""

    lemma: str
    form: str
    tag: str
    sense: str | None
    sense_number: str | None
    voice: str
    subcategorization: str
    particle: str
    object: str
    clause: str  # the labels above the predicate's phrase, and whether it has its own subject
    governor: str  # the verb of the nearest VP above the predicate's own clause or phrase
    verb_cluster: str
    argument_set: str
    support: str | None
    support_sense: str | None
    supported: str | None  # of a supporting verb: the nearest predicate that it supports
    support_link: str  # the path from the supporting verb to the supported, for either of them
    next_word: str
    previous_word: str


class OfPhrase(NamedTuple):
    """The properties of a phrase that do not depend on the predicate."""

    type: str
    production: str
    last_production: str | None  # of its last child
    function: str | None
    governing_category: str
    head: str
    head_tag: str
    head_sense: str | None  # if the head is a predicate too
    content: str | None
    content_tag: str | None
    keyword: str  # the content word, or else the head
    keyword_stem: str
    keyword_ending: str
    keyword_shape: str
    keyword_cluster: str | None
    keyword_left: str
    entity: str | None
    first: str
    first_tag: str
    second: str | None
    penultimate: str | None
    last: str
    last_tag: str
    length: str
    word_before: str
    word_after: str
    parent: str
    parent_head: str
    left_sister: str
    left_head: str
    right_sister: str
    right_head: str


class OfPair(NamedTuple):
    """The properties of a phrase in relation to a predicate."""

    position: str
    path: str
    short_path: str
    clause_path: str
    barriers: str
    ancestor: str
    ancestor_head: str
    ancestor_verb: str
    marked_frame: str
    distance: str
    height: str
    order: str
    type_order: str
    support_path: str | None


class Context(NamedTuple):
    """The information about one sentence that properties read."""

    tree: Tree
    predicates: Mapping[int, Predicate]
    supports: Mapping[int, int | None]
    entities: Sequence[str] | None
    clusters: Sequence[str] | None


@cache
def _binned(number: int) -> str:
    above = bisect_left(_DISTANCES, number)
    return f"≤{_DISTANCES[above]}" if above < len(_DISTANCES) else f">{_DISTANCES[-1]}"


def _shape(word: str) -> str:
    """Return a word's shape, such as "99:99x" for "10:30pm"."""
    return "x" if word.isalpha() else _LETTERS.sub("x", _DIGIT.sub("9", word))[:8]


def _production(tree: Tree, node: int) -> str:
    parts = [tree.labels[child] for child in tree.children[node] if child not in tree.marks]
    return f"{tree.labels[node]}→{listed(parts)}"


def _word(tree: Tree, word: int) -> str:
    return tree.words[word] if 0 <= word < len(tree.words) else _ABSENT


def _clause(tree: Tree, word: int) -> tuple[str, str]:
    """Compute the properties `clause` and `governor`."""
    line = tree.ancestry(word)[2:]
    labels = [tree.labels[node] for node in line]
    outside = next((k for k, label in enumerate(labels) if label != "VP"), None)
    if outside is None:
        return _ABSENT, _ABSENT
    before = [tree.labels[c] for c in tree.children[line[outside]] if tree.spans[c][1] <= word]
    shape = f"{(*labels, _ABSENT)[outside + 1]} {labels[outside]}{' NP' * ('NP' in before)}"
    if "VP" not in labels[outside:]:
        return shape, _ABSENT
    return shape, tree.words[tree.heads[line[labels.index("VP", outside)]]]


def _support_link(context: Context, word: int) -> tuple[str | None, str]:
    """Compute the properties `supported` and `support_link`."""
    links = [link for link in context.supports.items() if word in link and link[1] is not None]
    if not links:
        return None, _ABSENT
    paths = Paths(context.tree, links[0][1] or 0)
    ways = [(*paths.to(noun), noun) for noun, _ in links]
    height, down, noun = min(ways, key=lambda way: way[0] + way[1].count("↓"))
    lemma = (context.predicates[noun].lemma or context.tree.words[noun]).lower()
    return None if noun == word else lemma, paths.climb(height).short + down.removesuffix("S")


def of_predicate(context: Context, predicate: Predicate, voice: str, verbs: Verbs) -> OfPredicate:
    tree, word, sense = context.tree, predicate.index, predicate.sense
    phrase, support = tree.parents[word], context.supports.get(word)
    lemma = (predicate.lemma or tree.words[word]).lower()
    particle, thing = tree.child(phrase, "PRT"), tree.child(phrase, "NP")
    clause, governor = _clause(tree, word)
    supported, support_link = _support_link(context, word)
    helper = None if support is None else tree.words[support]
    helping = None if support is None else context.predicates.get(support)
    return OfPredicate(
        lemma=lemma,
        form=tree.words[word],
        tag=tree.labels[word],
        sense=sense,
        sense_number=sense and sense.rpartition(".")[2],
        voice=voice if is_verb(tree.labels[word]) else _ABSENT,
        subcategorization=_production(tree, phrase),
        particle=_ABSENT if particle is None else tree.words[tree.heads[particle]],
        object=_ABSENT if thing is None else tree.words[tree.heads[thing]],
        clause=clause,
        governor=verbs.lemmas.get(governor, governor),
        verb_cluster=verbs.cluster(lemma),
        argument_set=verbs.argument_set(lemma),
        support=helper and verbs.lemmas.get(helper, helper),
        support_sense=helper and ((helping and helping.sense) or _ABSENT),
        supported=supported,
        support_link=support_link,
        next_word=_word(tree, word + 1),
        previous_word=_word(tree, word - 1),
    )


def _content(tree: Tree, node: int) -> int | None:
    """Return a phrase's content word, or None.

    That is the word that a preposition or a complementizer introduces, a clause's main verb, or a
    possessor.
    """
    label, head = tree.labels[node], tree.heads[node]
    if label in ("PP", "SBAR"):
        later = (c for c in tree.children[node] if tree.heads[c] > head and c not in tree.marks)
        node = next(later, node)
    elif tree.labels[head] == "POS" and head > tree.spans[node][0]:
        return head - 1
    elif label != "VP" and label not in CLAUSES:
        return None
    return tree.mains[node]


def of_phrase(context: Context, node: int) -> OfPhrase:
    tree, predicates, _, entities, clusters = context
    words, labels, head, parent = tree.words, tree.labels, tree.heads[node], tree.parents[node]
    (start, end), content, sisters = tree.spans[node], _content(tree, node), tree.children[parent]
    place = sisters.index(node)
    left = sisters[place - 1] if place else None
    right = sisters[place + 1] if place + 1 < len(sisters) else None
    governor = parent
    while governor >= 0 and labels[governor] != "VP" and labels[governor] not in CLAUSES:
        governor = tree.parents[governor]
    key, children = head if content is None else content, tree.children[node]
    return OfPhrase(
        type=labels[node],
        production=_production(tree, node),
        last_production=_production(tree, children[-1]) if children else None,
        function=tree.functions[node] or None,
        governing_category=labels[governor] if governor >= 0 else _ABSENT,
        head=words[head],
        head_tag=labels[head],
        head_sense=(predicates[head].sense or words[head]) if head in predicates else None,
        content=None if content is None else words[content],
        content_tag=None if content is None else labels[content],
        keyword=words[key],
        keyword_stem=words[key][:4],
        keyword_ending=words[key][-3:],
        keyword_shape=f"{_shape(words[key])}/{labels[key]}",
        keyword_cluster=clusters[key] if clusters else None,
        keyword_left=words[key - 1] if key > start else _ABSENT,
        entity=entities[key][2:] or None if entities else None,
        first=words[start],
        first_tag=labels[start],
        second=words[start + 1] if end - start > 1 else None,
        penultimate=words[end - 2] if end - start > 1 else None,
        last=words[end - 1],
        last_tag=labels[end - 1],
        length=_binned(end - start),
        word_before=_word(tree, start - 1),
        word_after=_word(tree, end),
        parent=labels[parent],
        parent_head=words[tree.heads[parent]],
        left_sister=_ABSENT if left is None else labels[left],
        left_head=_ABSENT if left is None else words[tree.heads[left]],
        right_sister=_ABSENT if right is None else labels[right],
        right_head=_ABSENT if right is None else words[tree.heads[right]],
    )


def _marked_frames(tree: Tree, predicate: int) -> dict[int, str]:
    """Return Xue and Palmer's syntactic frame for the predicate, and with each sister marked."""
    sisters = tree.children[tree.parents[predicate]]
    shown = [s for s in sisters if s == predicate or tree.labels[s] in _COMPLEMENTS]
    parts = ["_" if sister == predicate else tree.labels[sister] for sister in shown]
    frames, passed = {}, 0
    for sister in sisters:
        is_shown = passed < len(shown) and shown[passed] == sister
        mark = "_" if sister == predicate else f"[{tree.labels[sister]}]"
        frames[sister] = listed([*parts[:passed], mark, *parts[passed + is_shown :]])
        passed += is_shown
    return frames


def _orders(tree: Tree, predicate: int, nodes: Sequence[int]) -> dict[int, tuple[str, str]]:
    """Count, for each candidate, the candidates on its side that are nearer the predicate.

    The first count is of any phrase type, and the second is of the candidate's type.
    """
    before = [node for node in reversed(nodes) if tree.spans[node][1] <= predicate]
    orders, most = {}, len(_COUNTS) - 1
    for side in (before, nodes[len(before) :]):
        seen: dict[str, int] = {}
        for nearer, node in enumerate(side):
            alike = seen.get(tree.labels[node], 0)
            orders[node] = _COUNTS[min(nearer, most)], _COUNTS[alike]
            seen[tree.labels[node]] = alike + (alike < most)
    return orders


def of_pairs(context: Context, predicate: int, nodes: Sequence[int]) -> Iterator[OfPair]:
    tree, support = context.tree, context.supports.get(predicate)
    paths = Paths(tree, predicate)
    support_paths = None if support is None else Paths(tree, support)
    orders, frames = _orders(tree, predicate, nodes), _marked_frames(tree, predicate)
    for node in nodes:
        (start, end), (height, down) = tree.spans[node], paths.to(node)
        (whole, short, clausal, barriers), ancestor = paths.climb(height), paths.line[height]
        support_path = None
        if support_paths is not None:
            turn, descent = support_paths.to(node)
            support_path = support_paths.climb(turn).short + descent
        yield OfPair(
            "before" if end <= predicate else "after",
            whole + down,
            short + down,
            clausal + down,
            barriers,
            tree.labels[ancestor] + down,
            tree.words[tree.heads[ancestor]],
            tree.words[tree.mains[ancestor]],
            frames.get(node) or f"{frames[predicate]} {down}",
            _binned(predicate - end if end <= predicate else start - predicate - 1),
            _binned(height),
            *orders[node],
            support_path,
        )

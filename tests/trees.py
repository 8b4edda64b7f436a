"""Projective trees by brute force: the slow twin of every chart."""

from functools import cache
from itertools import product


def _ancestors(heads, word):
    seen = []
    while word is not None and word not in seen:
        seen.append(word)
        word = heads[word]
    return seen if word is None else None


def is_projective_tree(heads):
    """One root, no cycle, and every word under an arc descends from that arc's head."""
    above = [_ancestors(heads, word) for word in range(len(heads))]
    return (
        list(heads).count(None) == 1
        and None not in above
        and all(
            head in above[between]
            for word, head in enumerate(heads)
            if head is not None
            for between in range(min(word, head), max(word, head))
        )
    )


@cache
def projective_trees(n):
    """Every single-root projective tree on n words, as heads from 0 with None for the root."""
    return [heads for heads in product([None, *range(n)], repeat=n) if is_projective_tree(heads)]

"""The tables of integers that feature extraction reads and writes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whodid.core.arrays import Hashes, Ints

Table = NDArray[np.int32]

YES, NO = 1, 2  # values, beside NOTHING
ONLY_P, ONLY_A, BOTH = 0, 1, 2  # scopes
MOST_MORPH_ITEMS = 64

# The first columns of `Tokens.steps`; the steps that templates name come after.
FIXED_STEPS = ("root", "last", "head", "depth", "first_child", "right_sibling")
ROOT, LAST, HEAD, DEPTH, FIRST_CHILD, RIGHT_SIBLING = range(6)

P, A, ROW_OF_P, ROW_OF_A, ITS_ROOT, ITS_LAST, SALT = range(7)  # the fields of `Scratch.block`


class Tokens(NamedTuple):
    """A corpus encoded as integers."""

    values: Hashes  # [property, token], with LANES spare tokens
    steps: Table  # [token, step]
    item_bounds: Ints  # of each token's run of `items`
    items: Hashes  # morphological features, then LANES spare ones


class Program(NamedTuple):
    """Templates encoded as integers. Atoms, parts and templates are each sorted by scope.

    Within a scope, templates with a many-valued atom come last. The others are sorted by their part
    that reads both words, so that LANES of them need no more than LANES neighbouring parts.
    """

    atoms: Table
    parts: Table  # [part, atoms until a -1]
    seeds: Hashes  # of each template, then LANES spare ones
    part_of: Table  # [scope, as the seeds]: counted from 1 within the scope, or 0 for none
    many: Table  # [template, up to two many-valued atoms or -1]
    ranges: Table  # [scope, (first atom, end, first part, end, first template, end, first many)]


class Pairs(NamedTuple):
    """Token `p[i]` paired with each of the `size[i]` tokens of `a` from `start[i]` on."""

    p: Ints
    a: Ints
    start: Ints
    size: Ints


class Scratch(NamedTuple):
    """The working arrays that extraction reuses for each block of rows."""

    block: Hashes  # [field, place in the block]
    ends: Table  # [atom, as `_place` leaves them, place in the block]
    atom: Hashes  # [atom, place in the block]
    part: Hashes  # by place in the block
    of_block: Hashes  # [place in the block, part]
    of_words: Hashes  # [each p, each a and then no word, template]: the part that reads it alone
    words: Ints  # [(token, direction), place in the list]
    lists: Hashes  # [2, value]
    memos: Hashes  # [atom, leftward or rightward, (first word, words read, by length, distinct)]

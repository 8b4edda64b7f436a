"""The one kernel that interprets compiled templates.

A template's atoms fall into three parts: those that read only p, only a, or both. The first two
are hashed once a word, so a pair costs its own atoms and one vectorized pass over the templates.
Stored weights depend on every hash made here.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whodid.core.arrays import Hashes, Ints
from whodid.learn.features.murmur import (
    FRONT_FIRST,
    LANES,
    NOTHING,
    feature_of,
    finish,
    is_kept,
    mix,
    put_features,
    scrambled,
)
from whodid.runtime.kernel import inner_kernel, kernel

Table = NDArray[np.int32]

YES, NO = 1, 2  # values, beside NOTHING
_NOWHERE, _BEFORE_START, _AFTER_END = 0, 1, 2  # tokens, as in `positions`
_UP, _DOWN, _STAY = 1, 2, 3

# The first columns of `Tokens.steps`; the steps that templates name come after.
FIXED_STEPS = ("root", "last", "head", "depth", "first_child", "right_sibling")
_ROOT, _LAST, _HEAD, _DEPTH, _FIRST_CHILD, _RIGHT_SIBLING = range(6)

# An atom is a row of codes: indices into these tuples, into `Tokens.values` and `Tokens.steps`.
KINDS = (
    *("word", "bias", "sentence_length", "side", "distance", "binned_distance", "offset"),
    *("kinship", "morph_item", "continuity", "path_length", "path_grams"),
    *("seq", "set", "collapsed", "each", "count", "repeats"),
)
_WORD, _BIAS, _SENTENCE_LENGTH, _SIDE, _DISTANCE, _BINNED_DISTANCE, _OFFSET = range(7)
_KINSHIP, _MORPH_ITEM, _CONTINUITY, _PATH_LENGTH, _PATH_GRAMS = range(7, 12)
_SEQ, _SET, _COLLAPSED, _EACH, _COUNT, _REPEATS = range(12, 18)
LISTINGS = ("span", "between", "path", "arcs", "children", "inner_children")
_SPAN, _BETWEEN, _PATH, _ARCS, _CHILDREN, _INNER_CHILDREN = range(6)
ANCHORS = ("p", "a", "lca", "root")
POSITION_FIELDS = 7  # an anchor, then steps until a -1
_KIND, _COLUMN, _TAG_COLUMN, _LISTING, _DIRECTED, _FROM, _TO = 0, 1, 2, 3, 4, 5, 5 + POSITION_FIELDS

ONLY_P, ONLY_A, BOTH = 0, 1, 2  # scopes
BINS = (2, 5, 10, 20, 30, 40)
OFFSET_BINS = (1, 2, 3, 4, 5, 6, 8, 11, 16, 26)
HIGHEST_COUNT = 4
MOST_MORPH_ITEMS = 64
_BLOCK = 64  # rows whose atoms are read together
_MEMO_FIRST, _MEMO_SIZE, _MEMO_VALUES = range(3)
_GRAMS_PER_WORD = 2 + 4 + 8


class Tokens(NamedTuple):
    """A corpus as integers."""

    values: Hashes  # [token, property]
    steps: Table  # [token, step]
    item_bounds: Ints  # of each token's run of `items`
    items: Hashes  # morphological features


class Program(NamedTuple):
    """Templates as integers. Atoms, parts and templates are each sorted by scope."""

    atoms: Table
    parts: Table  # [part, atoms until a -1]
    seeds: Hashes  # of each template, then LANES spare ones
    users: Table  # [(template, its part)], for each scope in turn, by part
    user_bounds: Ints
    many: Table  # [template, up to two many-valued atoms or -1]
    ranges: Table  # [scope, (first atom, end, first part, end, first template, end, first many)]


class Pairs(NamedTuple):
    """Token `p[i]` paired with each of the `size[i]` tokens of `a` from `start[i]` on."""

    p: Ints
    a: Ints
    start: Ints
    size: Ints


class _Scratch(NamedTuple):
    block: Ints  # [(p, a, p's row of parts, a's row), place in the block]
    atom: Hashes  # [atom, place in the block]
    part: Hashes  # by place in the block
    words: Ints  # [(token, direction), place in the list]
    lists: Hashes  # [2, value]
    memos: (
        Hashes  # [atom, leftward or rightward, (first word, words read, by length..., distinct...)]
    )


@inner_kernel
def _common_ancestor(steps: Table, x: int, y: int) -> int:
    while x != y:
        if steps[x, _DEPTH] >= steps[y, _DEPTH]:
            x = steps[x, _HEAD]
        else:
            y = steps[y, _HEAD]
    return x


@inner_kernel
def _locate(atom: Table, field: int, steps: Table, p: int, a: int) -> int:
    anchor = atom[field]
    token = p if anchor == 0 else a
    if anchor > 1:
        token = _common_ancestor(steps, p, a) if anchor == 2 else steps[a, _ROOT]
    while atom[field + 1] >= 0:
        field += 1
        token = steps[token, atom[field]]
    return int(token)


@inner_kernel
def _span(atom: Table, steps: Table, p: int, a: int) -> tuple[int, int, int]:
    """The first word, the step to the next, and how many. An end may be off the sentence."""
    x, y = _locate(atom, _FROM, steps, p, a), _locate(atom, _TO, steps, p, a)
    inside, trim = max(x, y), 1 if atom[_LISTING] == _BETWEEN else 0
    if inside <= _AFTER_END or min(x, y) == _NOWHERE:
        return 0, 0, 0
    root, last = steps[inside, _ROOT], steps[inside, _LAST]
    x = root if x == _BEFORE_START else last + 1 if x == _AFTER_END else x
    y = root if y == _BEFORE_START else last + 1 if y == _AFTER_END else y
    low, high = max(min(x, y) + trim, root + 1), min(max(x, y) - trim, last)
    return low if x <= y else high, 1 if x <= y else -1, max(high - low + 1, 0)


@inner_kernel
def _span_value(kind: int, column: Hashes, span: tuple[int, int, int], memos: Hashes) -> np.uint32:
    """Spans from one p share their beginnings, so each way's running values are cached."""
    first, step, size = span
    memo = memos[1 if step > 0 else 0]
    if size == 0:
        return np.uint32(1)
    if memo[_MEMO_FIRST] != first:
        memo[_MEMO_FIRST], memo[_MEMO_SIZE], memo[_MEMO_VALUES] = first, 0, 1
    known = np.int64(memo[_MEMO_SIZE])
    running, wanted = memo[_MEMO_VALUES + known], YES if kind == _COUNT else column[first]
    for k in range(known, size):
        value = column[np.uint64(first + k * step)]
        if kind in (_COUNT, _REPEATS):
            counts = (value == wanted) & (running <= HIGHEST_COUNT) & ((kind == _COUNT) | (k > 0))
            running = np.uint32(running + counts)
        elif kind == _SEQ or k == 0 or value != column[first + (k - 1) * step]:
            running = mix(running, value)
        memo[np.uint64(_MEMO_VALUES + k + 1)] = running
    memo[_MEMO_SIZE] = max(known, size)
    return np.uint32(memo[_MEMO_VALUES + size])


@inner_kernel
def _list_path(steps: Table, x: int, y: int, with_top: bool, words: Ints) -> int:
    """From x up and then down to y. With the top, a word's direction is that of the next step."""
    if min(x, y) <= _AFTER_END:
        return 0
    top, size = _common_ancestor(steps, x, y), 0
    while x != top:
        words[0, size], words[1, size] = x, _UP
        x, size = steps[x, _HEAD], size + 1
    if with_top:
        words[0, size], words[1, size] = top, _DOWN
        size += 1
    size += steps[y, _DEPTH] - steps[top, _DEPTH]
    place = size
    while y != top:
        place -= 1
        words[0, place], words[1, place] = y, _DOWN
        y = steps[y, _HEAD]
    if with_top:
        words[1, size - 1] = _STAY
    return int(size)


@inner_kernel
def _list_words(atom: Table, steps: Table, p: int, a: int, words: Ints) -> int:
    listing, x = atom[_LISTING], _locate(atom, _FROM, steps, p, a)
    if listing < _PATH:
        first, step, size = _span(atom, steps, p, a)
        for k in range(size):
            words[0, k] = first + k * step
        return int(size)
    if listing < _CHILDREN:
        return _list_path(steps, x, _locate(atom, _TO, steps, p, a), listing == _PATH, words)
    size, first = 0, steps[x, _FIRST_CHILD]
    child = first
    while child != _NOWHERE:
        following = steps[child, _RIGHT_SIBLING]
        outermost = child == first if child < x else following == _NOWHERE
        if listing == _CHILDREN or not outermost:
            words[0, size] = child
            size += 1
        child = following
    return size


@inner_kernel
def _list_values(atom: Table, tokens: Tokens, p: int, a: int, words: Ints, out: Hashes) -> int:
    """Write out an atom's values in order, without repeats if its kind drops them."""
    kind, values = atom[_KIND], tokens.values
    if kind == _MORPH_ITEM:
        token = _locate(atom, _FROM, tokens.steps, p, a)
        first = tokens.item_bounds[token]
        size = tokens.item_bounds[token + 1] - first
        for k in range(size):
            out[k] = tokens.items[first + k]
        return int(size)
    length, size = _list_words(atom, tokens.steps, p, a, words), 0
    if kind == _PATH_GRAMS:
        for width in range(1, 4):
            for first in range(length - width + 1):
                for pattern in range(1 << width):
                    value = np.uint32(8 * width + pattern)
                    for k in range(width):
                        column = atom[_TAG_COLUMN if pattern >> k & 1 else _COLUMN]
                        value = mix(value, values[words[0, first + k], column])
                    out[size] = value
                    size += 1
        return size
    if kind in (_CONTINUITY, _PATH_LENGTH):
        return length
    column = atom[_COLUMN]
    for k in range(length):
        out[k] = values[words[0, k], column]
    if atom[_DIRECTED]:
        for k in range(length):
            out[k] = mix(out[k], np.uint32(words[1, k]))
    if kind in (_SEQ, _COUNT, _REPEATS):
        return length
    for k in range(length):
        value, seen = out[k], False
        for earlier in range(max(size - 1, 0) if kind == _COLLAPSED else 0, size):
            seen |= out[earlier] == value
        out[size] = value
        size += not seen
    return size


@inner_kernel
def _bin(number: int, thresholds: tuple[int, ...]) -> int:
    reached = 0
    for threshold in thresholds:
        reached += number >= threshold
    return reached


@inner_kernel
def _kinship(steps: Table, p: int, a: int) -> int:
    top = _common_ancestor(steps, p, a)
    rise, fall = steps[p, _DEPTH] - steps[top, _DEPTH], steps[a, _DEPTH] - steps[top, _DEPTH]
    if rise == 0 or fall == 0:  # self, then parent and ancestor, child and descendant
        return int(min(fall, 2) + 3 * min(rise, 2))
    return 7 if rise == fall == 1 else 8


@inner_kernel
def _standalone(kind: int, steps: Table, p: int, a: int) -> int:
    if kind == _BIAS:
        return 0
    if kind == _SENTENCE_LENGTH:
        return _bin(steps[a, _LAST] - steps[a, _ROOT], BINS)
    if kind == _KINSHIP:
        return _kinship(steps, p, a)
    if p == steps[a, _ROOT]:  # the root is on no side, at no distance
        return 1 << 20
    side = 0 if p == a else 1 if p < a else 2
    if kind == _SIDE:
        return side
    if kind == _OFFSET:
        return 3 * _bin(abs(p - a), OFFSET_BINS) + side
    return abs(p - a) if kind == _DISTANCE else _bin(abs(p - a), BINS)


@inner_kernel
def _list_value(atom: Table, tokens: Tokens, p: int, a: int, scratch: _Scratch) -> np.uint32:
    """The one value of an atom that reads a list of words."""
    kind, words, listed = atom[_KIND], scratch.words, scratch.lists[0]
    size, count = _list_values(atom, tokens, p, a, words, listed), 0
    value = np.uint32(size + 1)
    if kind in (_SEQ, _COLLAPSED):
        for k in range(size):
            value = mix(value, listed[k])
        return value
    if kind == _SET:  # a sum ignores order
        for k in range(size):
            value = np.uint32(value + finish(listed[k]))
        return value
    if kind == _PATH_LENGTH:
        return np.uint32(1 + _bin(size, BINS))
    if kind == _CONTINUITY:
        for k in range(1, size):
            count += abs(words[0, k] - words[0, k - 1]) != 1
        return np.uint32(1 + count)
    for k in range(0 if kind == _COUNT else 1, size):
        count += listed[k] == (YES if kind == _COUNT else listed[0])
    return np.uint32(1 + min(count, HIGHEST_COUNT))


@kernel
def reading(atom: Table, steps: Table, p: int, a: int) -> tuple[Ints, int]:
    """What an atom reads, as [(token, direction), word]; or a standalone one's value."""
    kind, words = atom[_KIND], np.zeros((2, len(steps)), np.int64)
    if kind in (_WORD, _MORPH_ITEM):
        words[0, 0] = _locate(atom, _FROM, steps, p, a)
        return words[:, :1], 0
    if kind <= _KINSHIP:
        return words[:, :0], _standalone(kind, steps, p, a)
    return words[:, : _list_words(atom, steps, p, a, words)], 0


@inner_kernel
def _read_atom(atom: Table, tokens: Tokens, scratch: _Scratch, index: int, size: int) -> None:
    """An atom's values throughout the block, so that its kind is looked at once."""
    kind, column, out = atom[_KIND], tokens.values[:, atom[_COLUMN]], scratch.atom[index]
    steps, p, a, memos = tokens.steps, scratch.block[0], scratch.block[1], scratch.memos[index]
    if kind == _WORD:
        for k in range(size):
            out[k] = column[np.uint64(_locate(atom, _FROM, steps, p[k], a[k]))]
    elif kind <= _KINSHIP:
        for k in range(size):
            out[k] = 1 + _standalone(kind, steps, p[k], a[k])
    elif atom[_LISTING] < _PATH and kind != _SET:
        for k in range(size):
            out[k] = _span_value(kind, column, _span(atom, steps, p[k], a[k]), memos)
    else:
        for k in range(size):
            out[k] = _list_value(atom, tokens, p[k], a[k], scratch)


@inner_kernel
def _hash_parts(
    program: Program, scope: int, tokens: Tokens, scratch: _Scratch, out: Hashes
) -> None:
    """Write out each template's part in this scope, where it has one, for each row of the block."""
    hashed, size, done = scratch.part, len(out), -1
    for atom in range(program.ranges[scope, 0], program.ranges[scope, 1]):
        _read_atom(program.atoms[atom], tokens, scratch, atom, size)
    for user in range(program.user_bounds[scope], program.user_bounds[scope + 1]):
        template, part = program.users[user, 0], program.users[user, 1]
        if part != done:
            members, done, member = program.parts[part], part, 1
            more = scratch.atom[members[0]]
            for k in range(size):
                hashed[k] = more[k]
            while members[member] >= 0:
                more, member = scratch.atom[members[member]], member + 1
                for k in range(size):
                    empty = (hashed[k] == NOTHING) | (more[k] == NOTHING)
                    hashed[k] = np.uint32(0) if empty else mix(finish(hashed[k]), more[k])
            for k in range(size):
                hashed[k] = scrambled(hashed[k])
        for k in range(size):
            out[k, np.uint32(template)] = hashed[k]


@inner_kernel
def _distinct_in_span(
    column: Hashes, span: tuple[int, int, int], memos: Hashes, out: Hashes
) -> int:
    """As in `_span_value`, a span adds to the one before. The values follow their counts."""
    first, step, size = span
    memo = memos[1 if step > 0 else 0]
    if size == 0:
        return 0
    if memo[_MEMO_FIRST] != first:
        memo[_MEMO_FIRST], memo[_MEMO_SIZE], memo[_MEMO_VALUES] = first, 0, 0
    known, distinct = np.int64(memo[_MEMO_SIZE]), memo[len(memo) // 2 :]
    count = np.int64(memo[_MEMO_VALUES + known])
    for k in range(known, size):
        value, seen = column[np.uint64(first + k * step)], False
        for earlier in range(count):
            seen |= distinct[earlier] == value
        distinct[count] = value
        count += not seen
        memo[np.uint64(_MEMO_VALUES + k + 1)] = count
    memo[_MEMO_SIZE], count = max(known, size), np.int64(memo[_MEMO_VALUES + size])
    for k in range(count):
        out[k] = distinct[k]
    return int(count)


@inner_kernel
def _many_values(
    program: Program,
    index: int,
    tokens: Tokens,
    at: tuple[int, int],
    scratch: _Scratch,
    out: Hashes,
) -> int:
    atom = program.atoms[index]
    if atom[_KIND] == _EACH and atom[_LISTING] < _PATH:
        span = _span(atom, tokens.steps, at[0], at[1])
        return _distinct_in_span(tokens.values[:, atom[_COLUMN]], span, scratch.memos[index], out)
    return _list_values(atom, tokens, at[0], at[1], scratch.words, out)


@inner_kernel
def _put_crossed(
    stem: np.uint32,
    lists: Hashes,
    sizes: tuple[int, int],
    dropout: tuple[np.uint32, np.uint32],
    out: Hashes,
    end: int,
) -> int:
    """Append a feature for each two values of the lists, and return the new end."""
    for j in range(sizes[1]):
        half = mix(stem, lists[1, j])
        for i in range(sizes[0] if lists[1, j] != NOTHING else 0):
            out[np.uint64(end)] = feature = finish(mix(half, lists[0, i]))
            end += is_kept(feature, dropout[0], dropout[1]) & (lists[0, i] != NOTHING)
    return end


@kernel
def extract(
    program: Program, tokens: Tokens, pairs: Pairs, dropout: tuple[int, int], out: Hashes
) -> Ints:
    """Fill `out` with a row of features for each p, each a, and then each pair.

    Returns the rows' bounds, or none if `out` is too short. `dropout` is (seed, share of 2**32).
    """
    longest = MOST_MORPH_ITEMS
    for a in pairs.a:
        longest = max(longest, tokens.steps[a, _LAST] - tokens.steps[a, _ROOT] + 1)
    scratch = _Scratch(
        np.empty((4, _BLOCK), np.int64),
        np.empty((len(program.atoms), _BLOCK), np.uint32),
        np.empty(_BLOCK, np.uint32),
        np.empty((2, longest), np.int64),
        np.empty((2, longest * _GRAMS_PER_WORD), np.uint32),
        np.zeros((len(program.atoms), 2, 2 * (_MEMO_VALUES + longest)), np.uint32),
    )
    words = len(pairs.p) + len(pairs.a)
    # A row for each word, one for each pair of a block, and one that stands for an absent part.
    parts = np.full((words + _BLOCK + 1, len(program.seeds)), scrambled(np.uint32(1)), np.uint32)
    row_bounds = np.zeros(words + pairs.size.sum() + 1, np.int64)
    fitted = _fill_rows(program, tokens, pairs, dropout, scratch, (parts, row_bounds, out))
    return row_bounds if fitted else row_bounds[:0]


@inner_kernel
def _fill_rows(
    program: Program,
    tokens: Tokens,
    pairs: Pairs,
    dropout: tuple[int, int],
    scratch: _Scratch,
    outputs: tuple[Hashes, Ints, Hashes],
) -> bool:
    parts, row_bounds, out = outputs
    block, firsts, words = scratch.block, len(pairs.p), len(pairs.p) + len(pairs.a)
    seeds, width, lists = program.seeds, len(program.seeds), scratch.lists
    absent, row, end, i, j = len(parts) - 1, 0, 0, 0, 0
    while row < len(row_bounds) - 1:
        scope = ONLY_P if row < firsts else ONLY_A if row < words else BOTH
        size = min(_BLOCK, (firsts, words, len(row_bounds) - 1)[scope] - row)
        for k in range(size):
            if scope == ONLY_P:
                p, a, of_p, of_a = pairs.p[row + k], pairs.p[row + k], row + k, absent
            elif scope == ONLY_A:
                p = a = pairs.a[row + k - firsts]
                of_p, of_a = absent, row + k
            else:
                while j == pairs.size[i]:
                    i, j = i + 1, 0
                slot, j = pairs.start[i] + j, j + 1
                p, a, of_p, of_a = pairs.p[i], pairs.a[slot], i, firsts + slot
            block[0, k], block[1, k], block[2, k], block[3, k] = p, a, of_p, of_a
        _hash_parts(program, scope, tokens, scratch, parts[min(row, words) :][:size])
        first, last, first_many = program.ranges[scope, 4:7]
        for k in range(size):
            at, of_p, of_a = (block[0, k], block[1, k]), block[2, k], block[3, k]
            of_both = words + k if scope == BOTH else absent
            if end + first_many - first + LANES > len(out):
                return False
            salt = mix(mix(np.uint32(dropout[0]), np.uint32(at[0])), np.uint32(at[1]))
            salt, dropped = np.uint32(salt | np.uint32(1)), np.uint32(dropout[1])
            for t in range(first, first_many, LANES):
                x, y, z = of_p * width + t, of_a * width + t, of_both * width + t
                end += put_features(
                    (seeds, t, parts, x, parts, y, parts, z, FRONT_FIRST, 0, out, end),
                    (first_many - t, salt, dropped),
                )
            listed = outer = -1
            for t in range(first_many, last):
                stem = feature_of(seeds[t], parts[of_p, t], parts[of_a, t], parts[of_both, t])
                if stem == NOTHING:
                    continue
                one, other = program.many[t, 0], program.many[t, 1]
                if one != listed:  # neighbours often share it
                    outer, listed = _many_values(program, one, tokens, at, scratch, lists[0]), one
                inner, lists[1, 0] = 1, YES
                if other >= 0:
                    inner = _many_values(program, other, tokens, at, scratch, lists[1])
                if end + outer * inner > len(out):
                    return False
                end = _put_crossed(stem, lists, (outer, inner), (salt, dropped), out, end)
            row += 1
            row_bounds[row] = end
    return True

"""The one kernel that interprets compiled templates.

A template's atoms fall into three parts: those that read only p, only a, or both. The first two
are hashed once a word, so a pair costs its own atoms and one vectorized pass over the templates.
Stored weights depend on every hash made here.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from whodid.core.arrays import Hashes, Ints
from whodid.learn.features.murmur import (
    FRONT_FIRST,
    LANES,
    NOTHING,
    feature_of,
    finish,
    mix,
    put_features,
    put_values,
    scrambled,
)
from whodid.runtime.kernel import inner_kernel, kernel
from whodid.runtime.vectors import as_bits, first_lanes, instruction, load, spread, store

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
_LCA = 2
POSITION_FIELDS = 7  # an anchor, then steps until a -1
_KIND, _COLUMN, _TAG_COLUMN, _LISTING, _DIRECTED, _FROM, _TO = 0, 1, 2, 3, 4, 5, 5 + POSITION_FIELDS

ONLY_P, ONLY_A, BOTH = 0, 1, 2  # scopes
BINS = (2, 5, 10, 20, 30, 40)
OFFSET_BINS = (1, 2, 3, 4, 5, 6, 8, 11, 16, 26)
HIGHEST_COUNT = 4
MOST_MORPH_ITEMS = 64
_BLOCK = 128  # rows whose atoms are read together
_P, _A, _ROW_OF_P, _ROW_OF_A, _ITS_ROOT, _ITS_LAST, _SALT = range(7)  # of each row in a block
_MEMO_FIRST, _MEMO_SIZE, _MEMO_VALUES = range(3)
_GRAMS_PER_WORD = 2 + 4 + 8


class Tokens(NamedTuple):
    """A corpus as integers."""

    values: Hashes  # [property, token], with LANES spare tokens
    steps: Table  # [token, step]
    item_bounds: Ints  # of each token's run of `items`
    items: Hashes  # morphological features, then LANES spare ones


class Program(NamedTuple):
    """Templates as integers. Atoms, parts and templates are each sorted by scope.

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


class _Scratch(NamedTuple):
    block: Hashes  # [field, place in the block]
    ends: Table  # [atom, as `_place` leaves them, place in the block]
    atom: Hashes  # [atom, place in the block]
    part: Hashes  # by place in the block
    of_block: Hashes  # [place in the block, part]
    of_words: Hashes  # [each p, each a and then no word, template]: the part that reads it alone
    words: Ints  # [(token, direction), place in the list]
    lists: Hashes  # [2, value]
    memos: Hashes  # [atom, leftward or rightward, (first word, words read, by length, distinct)]


class _Rows(NamedTuple):
    """What is being written, and how much of it dropout hides."""

    hashes: Hashes
    bounds: Ints  # one past the end of `hashes`, once they do not fit
    seed: np.uint32
    dropped: np.uint32


def _emit_count(builder: Any, values: Any, count: Any, wanted: Any) -> Any:
    equal = builder.icmp_unsigned(
        "==", load(builder, values, LANES), spread(builder, wanted, LANES)
    )
    return builder.ctpop(as_bits(builder, builder.and_(equal, first_lanes(builder, count, LANES))))


@instruction(_emit_count, types.int64)
def _count_equal(place: tuple[Hashes, Any], numbers: tuple[Any, np.uint32]) -> int:
    """Among the first LANES, at most, of so many values."""
    (values, at), (count, wanted) = place, numbers
    return int(np.count_nonzero(values[at : at + min(count, LANES)] == wanted))


@instruction(lambda builder, source, target: store(builder, load(builder, source, LANES), target))
def _copy(places: tuple[Hashes, int, Hashes, int], _: tuple[()]) -> None:
    source, start, target, at = places
    target[at : at + LANES] = source[start : start + LANES]


@inner_kernel
def _common_ancestor(steps: Table, x: int, y: int) -> int:
    while x != y:
        if steps[x, _DEPTH] >= steps[y, _DEPTH]:
            x = steps[x, _HEAD]
        else:
            y = steps[y, _HEAD]
    return x


@inner_kernel
def _locate(atom: Table, field: int, steps: Table, block: Hashes, out: Table) -> None:
    anchor = atom[field]
    if anchor == _LCA:
        for k in range(len(out)):
            out[k] = _common_ancestor(steps, block[_P, k], block[_A, k])
    else:
        tokens = block[_ITS_ROOT if anchor > _LCA else anchor]
        for k in range(len(out)):
            out[k] = tokens[k]
    while atom[field + 1] >= 0:
        field += 1
        step = np.uint32(atom[field])
        for k in range(len(out)):
            out[k] = steps[np.uint32(out[k]), step]


@inner_kernel
def _place(atom: Table, steps: Table, block: Hashes, size: int, ends: Table) -> None:
    """An atom's two tokens in each row; or a span's first word, step to the next and length."""
    starts, stops, lengths = ends[0, :size], ends[1, :size], ends[2, :size]
    _locate(atom, _FROM, steps, block, starts)
    if atom[_KIND] in (_WORD, _MORPH_ITEM):
        return
    _locate(atom, _TO, steps, block, stops)
    trim, roots, lasts = np.int32(atom[_LISTING] == _BETWEEN), block[_ITS_ROOT], block[_ITS_LAST]
    for k in range(size if atom[_LISTING] < _PATH else 0):
        x, y, root, last = starts[k], stops[k], np.int32(roots[k]), np.int32(lasts[k])
        is_span = (max(x, y) > _AFTER_END) & (min(x, y) != _NOWHERE)  # one end may be off the edge
        x = root if x == _BEFORE_START else np.int32(last + 1) if x == _AFTER_END else x
        y = root if y == _BEFORE_START else np.int32(last + 1) if y == _AFTER_END else y
        low = max(np.int32(min(x, y) + trim), np.int32(root + 1))
        high = min(np.int32(max(x, y) - trim), last)
        starts[k], stops[k] = (low, 1) if x <= y else (high, -1)
        lengths[k] = np.int32(high - low + 1) if is_span & (low <= high) else np.int32(0)


@inner_kernel
def _count_in_spans(kind: int, column: Hashes, ends: Table, out: Hashes) -> None:
    for k in range(len(out)):
        first, step, size = ends[0, k], ends[1, k], ends[2, k]
        low, count = np.uint32(first if step > 0 else first - size + 1), 0
        wanted = column[np.uint32(first)] if kind == _REPEATS and size else np.uint32(YES)
        for done in range(0, size, LANES):
            count += _count_equal((column, low + done), (size - done, wanted))
        out[k] = 1 + min(max(count - (kind == _REPEATS), 0), HIGHEST_COUNT)


@inner_kernel
def _hash_spans(kind: int, column: Hashes, ends: Table, memos: Hashes, out: Hashes) -> None:
    """Spans from one p share their beginnings, so each way's running values are kept."""
    for k in range(len(out)):
        first, step, size = ends[0, k], ends[1, k], ends[2, k]
        memo = memos[np.uint32(step > 0)]
        if size and memo[_MEMO_FIRST] != first:
            memo[_MEMO_FIRST], memo[_MEMO_SIZE] = first, 0
        known = np.int32(memo[_MEMO_SIZE])
        running = memo[np.uint32(_MEMO_VALUES + min(known, size))]
        while known < size:
            word = np.uint32(first + known * step)
            is_new = (
                (kind == _SEQ) | (known == 0) | (column[word] != column[np.uint32(word - step)])
            )
            running, known = mix(running, column[word]) if is_new else running, np.int32(known + 1)
            memo[np.uint32(_MEMO_VALUES + known)], memo[_MEMO_SIZE] = running, known
        out[k] = running


@inner_kernel
def _distinct_in_span(column: Hashes, span: Table, memos: Hashes, out: Hashes) -> int:
    """As in `_hash_spans`, a span adds to the one before. The memo counts its distinct values."""
    first, step, size = span[0], span[1], span[2]
    memo = memos[np.uint32(step > 0)]
    if size and memo[_MEMO_FIRST] != first:
        memo[_MEMO_FIRST], memo[_MEMO_SIZE] = first, 0
    known, distinct = np.int32(memo[_MEMO_SIZE]), memo[len(memo) // 2 :]
    count = np.int64(memo[np.uint32(_MEMO_VALUES + min(known, size))]) - 1
    while known < size:
        value, seen = column[np.uint32(first + known * step)], 0
        for done in range(0, count, LANES):
            seen += _count_equal((distinct, done), (count - done, value))
        distinct[np.uint64(count)] = value
        count, known = count + (seen == 0), np.int32(known + 1)
        memo[np.uint32(_MEMO_VALUES + known)], memo[_MEMO_SIZE] = count + 1, known
    for done in range(0, count, LANES):
        _copy((distinct, done, out, done), ())
    return int(count)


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
def _list_words(listing: int, steps: Table, ends: Table, words: Ints) -> int:
    """Those of a path, or some of a word's children."""
    x = ends[0]
    if listing < _CHILDREN:
        return _list_path(steps, x, ends[1], listing == _PATH, words)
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
def _list_values(
    index: int, atom: Table, tokens: Tokens, k: int, scratch: _Scratch, out: Hashes
) -> int:
    """Write out an atom's values for a row in order, without repeats if its kind drops them."""
    kind, values, words, ends = atom[_KIND], tokens.values, scratch.words, scratch.ends[index, :, k]
    if kind == _MORPH_ITEM:
        first = tokens.item_bounds[np.uint32(ends[0])]
        size = tokens.item_bounds[np.uint32(ends[0] + 1)] - first
        for done in range(0, size, LANES):
            _copy((tokens.items, first + done, out, done), ())
        return int(size)
    if atom[_LISTING] < _PATH:
        return _distinct_in_span(values[np.uint32(atom[_COLUMN])], ends, scratch.memos[index], out)
    length = _list_words(atom[_LISTING], tokens.steps, ends, words)
    return _list_in_tree(atom, values, words, length, out)


@inner_kernel
def _list_in_tree(atom: Table, values: Hashes, words: Ints, length: int, out: Hashes) -> int:
    kind, size = atom[_KIND], 0
    if kind == _PATH_GRAMS:
        for width in range(1, 4):
            for first in range(length - width + 1):
                for pattern in range(1 << width):
                    value = np.uint32(8 * width + pattern)
                    for k in range(width):
                        column = atom[_TAG_COLUMN if pattern >> k & 1 else _COLUMN]
                        value = mix(value, values[column, words[0, first + k]])
                    out[size] = value
                    size += 1
        return size
    if kind in (_CONTINUITY, _PATH_LENGTH):
        return length
    column = atom[_COLUMN]
    for k in range(length):
        out[k] = values[column, words[0, k]]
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
def _bin(number: np.int32, thresholds: tuple[int, ...]) -> np.int32:
    reached = np.int32(0)
    for threshold in thresholds:
        reached = np.int32(reached + (number >= np.int32(threshold)))
    return reached


@inner_kernel
def _kinship(steps: Table, p: int, a: int) -> int:
    top = _common_ancestor(steps, p, a)
    rise, fall = steps[p, _DEPTH] - steps[top, _DEPTH], steps[a, _DEPTH] - steps[top, _DEPTH]
    if rise == 0 or fall == 0:  # self, then parent and ancestor, child and descendant
        return int(min(fall, 2) + 3 * min(rise, 2))
    return 7 if rise == fall == 1 else 8


@inner_kernel
def _read_standalone(kind: int, steps: Table, block: Hashes, out: Hashes) -> None:
    p, a, root, last = block[_P], block[_A], block[_ITS_ROOT], block[_ITS_LAST]
    if kind == _KINSHIP:
        for k in range(len(out)):
            out[k] = 1 + _kinship(steps, p[k], a[k])
    elif kind < _SIDE:
        for k in range(len(out)):
            out[k] = 1 + (0 if kind == _BIAS else _bin(np.int32(last[k] - root[k]), BINS))
    else:
        for k in range(len(out)):
            side = np.int32(0 if p[k] == a[k] else 1 if p[k] < a[k] else 2)
            code = distance = np.int32(max(p[k], a[k]) - min(p[k], a[k]))
            if kind == _SIDE:
                code = side
            elif kind == _OFFSET:
                code = np.int32(3 * _bin(distance, OFFSET_BINS) + side)
            elif kind == _BINNED_DISTANCE:
                code = _bin(distance, BINS)
            out[k] = 1 + (1 << 20 if p[k] == root[k] else code)  # the root is on no side


@inner_kernel
def _list_value(kind: int, listed: Hashes, size: int, words: Ints) -> np.uint32:
    """The one value of an atom that reads a list of words."""
    count = 0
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
        return np.uint32(1 + _bin(np.int32(size), BINS))
    if kind == _CONTINUITY:
        for k in range(1, size):
            count += abs(words[0, k] - words[0, k - 1]) != 1
        return np.uint32(1 + count)
    for k in range(0 if kind == _COUNT else 1, size):
        count += listed[k] == (YES if kind == _COUNT else listed[0])
    return np.uint32(1 + min(count, HIGHEST_COUNT))


@inner_kernel
def _enter(block: Hashes, k: int | np.uint64, steps: Table, p: int, a: int) -> None:
    token = np.uint64(a)
    block[_P, k], block[_A, k] = p, a
    block[_ITS_ROOT, k], block[_ITS_LAST, k] = steps[token, _ROOT], steps[token, _LAST]


@kernel
def reading(atom: Table, steps: Table, p: int, a: int) -> tuple[Ints, Any]:
    """What an atom reads, as [(token, direction), word]; or a standalone one's value."""
    kind, words = atom[_KIND], np.zeros((2, len(steps)), np.int64)
    block, ends = np.zeros((_SALT, 1), np.uint32), np.zeros((3, 1), np.int32)
    _enter(block, 0, steps, p, a)
    if _WORD < kind <= _KINSHIP:
        value = np.zeros(1, np.uint32)
        _read_standalone(kind, steps, block, value)
        return words[:, :0], np.int64(value[0]) - 1
    _place(atom, steps, block, 1, ends)
    if kind in (_WORD, _MORPH_ITEM) or atom[_LISTING] < _PATH:
        size = 1 if kind in (_WORD, _MORPH_ITEM) else ends[2, 0]
        words[0, :size] = ends[0, 0] + ends[1, 0] * np.arange(size)
        return words[:, :size], 0
    return words[:, : _list_words(atom[_LISTING], steps, ends[:, 0], words)], 0


@inner_kernel
def _read_atom(index: int, atom: Table, tokens: Tokens, scratch: _Scratch, size: int) -> None:
    """An atom's values throughout the block, so that its kind is looked at once."""
    kind, ends, out = atom[_KIND], scratch.ends[index], scratch.atom[index, :size]
    if _WORD < kind <= _KINSHIP:
        _read_standalone(kind, tokens.steps, scratch.block, out)
        return
    _place(atom, tokens.steps, scratch.block, size, ends)
    column, is_span = tokens.values[atom[_COLUMN]], atom[_LISTING] < _PATH
    if kind == _WORD:
        for k in range(size):
            out[k] = column[np.uint32(ends[0, k])]
    elif is_span and kind in (_COUNT, _REPEATS):
        _count_in_spans(kind, column, ends, out)
    elif is_span and kind in (_SEQ, _COLLAPSED):
        _hash_spans(kind, column, ends, scratch.memos[index], out)
    elif kind not in (_MORPH_ITEM, _PATH_GRAMS, _EACH):  # those wait for their row's turn
        for k in range(size):
            length = _list_values(index, atom, tokens, k, scratch, scratch.lists[0])
            out[k] = _list_value(kind, scratch.lists[0], length, scratch.words)


@inner_kernel
def _hash_parts(program: Program, scope: int, tokens: Tokens, scratch: _Scratch, size: int) -> None:
    """This scope's parts for each row of the block."""
    first_atom, last_atom, first_part, last_part = program.ranges[scope, :4]
    for index in range(first_atom, last_atom):
        _read_atom(index, program.atoms[index], tokens, scratch, size)
    hashed = scratch.part
    for part in range(first_part, last_part):
        members, member, place = program.parts[part], 1, np.uint32(1 + part - first_part)
        more = scratch.atom[members[0]]
        for k in range(size):
            hashed[k] = more[k]
        while members[member] >= 0:
            more, member = scratch.atom[members[member]], member + 1
            for k in range(size):
                empty = (hashed[k] == NOTHING) | (more[k] == NOTHING)
                hashed[k] = np.uint32(0) if empty else mix(finish(hashed[k]), more[k])
        for k in range(size):
            scratch.of_block[k, place] = scrambled(hashed[k])


@inner_kernel
def _put_many(
    program: Program, tokens: Tokens, scratch: _Scratch, rows: _Rows, at: tuple[int, int], end: int
) -> int:
    """Append a feature for each value of a many-valued atom, or each two values of two.

    `at` is the scope, and the row's place in the block.
    """
    block, lists, out, (scope, k) = scratch.block, scratch.lists, rows.hashes, at
    _, last, first_many = program.ranges[scope, 4:7]
    listed, size = -1, 0
    of_p, of_a = scratch.of_words[block[_ROW_OF_P, k]], scratch.of_words[block[_ROW_OF_A, k]]
    for t in range(np.uint32(first_many), np.uint32(last)):
        of_both = scratch.of_block[k, np.uint32(program.part_of[BOTH, t])]
        stem = feature_of(program.seeds[t], of_p[t], of_a[t], of_both)
        if stem == NOTHING:
            continue
        one, other = program.many[t, 0], program.many[t, 1]
        if one != listed:  # neighbours often share it
            size, listed = _list_values(one, program.atoms[one], tokens, k, scratch, lists[0]), one
        others, lists[1, 0] = 1, YES
        if other >= 0:
            others = _list_values(other, program.atoms[other], tokens, k, scratch, lists[1])
        if end + size * others + LANES > len(out):
            return len(out) + 1
        for j in range(others):
            half, salt = mix(stem, lists[1, j]), block[_SALT, k]
            for i in range(0, size if lists[1, j] != NOTHING else 0, LANES):
                numbers = half, size - i, salt, rows.dropped
                end += put_values((lists, i, FRONT_FIRST, 0, out, end), numbers)
    return end


@inner_kernel
def _put_rows(
    program: Program, scope: int, tokens: Tokens, scratch: _Scratch, rows: _Rows, bounds: Ints
) -> None:
    """Append the block's features, and fill in its stretch of the bounds."""
    first, last, first_many = program.ranges[scope, 4:7]
    block, words, own, out = scratch.block, scratch.of_words, scratch.of_block, rows.hashes
    seeds, part_of, end = program.seeds, program.part_of[BOTH], bounds[0]
    for k in range(len(bounds) - 1):
        block[_SALT, k] = mix(mix(rows.seed, block[_P, k]), block[_A, k]) | np.uint32(1)
    for k in range(len(bounds) - 1):
        if end + first_many - first + LANES > len(out):
            bounds[-1] = len(out) + 1
            return
        x = np.int64(block[_ROW_OF_P, k]) * len(seeds)
        y = np.int64(block[_ROW_OF_A, k]) * len(seeds)
        z, salt = k * own.shape[1], block[_SALT, k]
        for t in range(first, first_many, LANES):
            parts = words, x + t, words, y + t, own, z, part_of, t
            places = seeds, t, *parts, FRONT_FIRST, 0, out, end
            end += put_features(places, (first_many - t, salt, rows.dropped))
        if first_many < last:
            end = _put_many(program, tokens, scratch, rows, (scope, k), end)
        bounds[k + 1] = end


@inner_kernel
def _next_block(
    pairs: Pairs, steps: Table, block: Hashes, row: int, at: tuple[int, int]
) -> tuple[int, int, tuple[int, int]]:
    """Its scope and size. `at` is the p and the partner of the next pair."""
    firsts, words, (i, j), size = len(pairs.p), len(pairs.p) + len(pairs.a), at, 0
    if row < words:
        scope = ONLY_P if row < firsts else ONLY_A
        tokens = (pairs.p[row:] if scope == ONLY_P else pairs.a[row - firsts :])[:_BLOCK]
        for k in range(len(tokens)):
            _enter(block, k, steps, tokens[k], tokens[k])
            block[_ROW_OF_P + scope, k], block[_ROW_OF_A - scope, k] = row + k, words
        return scope, len(tokens), at
    while i < firsts and size < _BLOCK:
        p, slot, count = pairs.p[i], pairs.start[i] + j, min(pairs.size[i] - j, _BLOCK - size)
        for k in range(count):
            place = np.uint64(size + k)
            _enter(block, place, steps, p, pairs.a[np.uint64(slot + k)])
            block[_ROW_OF_P, place], block[_ROW_OF_A, place] = i, firsts + slot + k
        size += count
        i, j = (i + 1, 0) if j + count == pairs.size[i] else (i, j + count)
    return BOTH, size, (i, j)


@inner_kernel
def _fill_rows(
    program: Program, tokens: Tokens, pairs: Pairs, scratch: _Scratch, rows: _Rows
) -> bool:
    row, at = 0, (0, 0)
    while row < len(rows.bounds) - 1 and rows.bounds[row] <= len(rows.hashes):
        scope, size, at = _next_block(pairs, tokens.steps, scratch.block, row, at)
        _hash_parts(program, scope, tokens, scratch, size)
        part_of = program.part_of[scope]
        for k in range(0 if scope == BOTH else size):
            of_word, parts = scratch.of_words[row + k], scratch.of_block[k]
            for template in range(len(part_of)):
                of_word[template] = parts[np.uint32(part_of[template])]
        _put_rows(program, scope, tokens, scratch, rows, rows.bounds[row : row + size + 1])
        row += size
    return bool(rows.bounds[row] <= len(rows.hashes))


@kernel
def extract(
    program: Program, tokens: Tokens, pairs: Pairs, dropout: tuple[int, int], out: Hashes
) -> Ints:
    """Fill `out` with a row of features for each p, each a, and then each pair.

    Returns the rows' bounds, or none if `out` is too short. `dropout` is (seed, share of 2**32).
    """
    longest, atoms, words = MOST_MORPH_ITEMS, len(program.atoms), len(pairs.p) + len(pairs.a)
    for token in np.concatenate((pairs.p, pairs.a)):
        longest = max(longest, tokens.steps[token, _LAST] - tokens.steps[token, _ROOT] + 1)
    no_part = scrambled(np.uint32(1))
    scratch = _Scratch(
        np.empty((_SALT + 1, _BLOCK), np.uint32),
        np.empty((atoms, 3, _BLOCK), np.int32),
        np.empty((atoms, _BLOCK), np.uint32),
        np.empty(_BLOCK, np.uint32),
        np.full((_BLOCK, program.part_of.max() + LANES), no_part, np.uint32),
        np.empty((words + 1, len(program.seeds)), np.uint32),
        np.empty((2, longest), np.int64),
        np.empty((2, longest * _GRAMS_PER_WORD + LANES), np.uint32),
        np.empty((atoms, 2, 2 * (longest + LANES)), np.uint32),
    )
    scratch.of_words[words] = no_part
    scratch.memos[:, :, :_MEMO_VALUES], scratch.memos[:, :, _MEMO_VALUES] = 0, 1
    row_bounds = np.zeros(words + pairs.size.sum() + 1, np.int64)
    rows = _Rows(out, row_bounds, np.uint32(dropout[0]), np.uint32(dropout[1]))
    return row_bounds if _fill_rows(program, tokens, pairs, scratch, rows) else row_bounds[:0]

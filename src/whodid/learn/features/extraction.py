"""The kernel that hashes the values of a template's atoms into features.

A template's atoms fall into three parts: those that read only p, only a, or both. The first two
are hashed once a word, so a pair costs its own atoms and one vectorized pass over the templates.
Stored weights depend on every hash made here.
"""

from typing import NamedTuple

import numpy as np

from whodid.core.arrays import Hashes, Ints
from whodid.learn.features.atoms import GRAMS_PER_WORD, enter_pair, list_values, read_atom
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
from whodid.learn.features.spans import clear_memos
from whodid.learn.features.tables import (
    BOTH,
    LAST,
    MOST_MORPH_ITEMS,
    ONLY_A,
    ONLY_P,
    ROOT,
    ROW_OF_A,
    ROW_OF_P,
    SALT,
    YES,
    A,
    P,
    Pairs,
    Program,
    Scratch,
    Table,
    Tokens,
)
from whodid.runtime.kernel import inner_kernel, kernel

_BLOCK = 128  # rows whose atoms are read together


class _Rows(NamedTuple):
    """The output rows, and the settings with which dropout hides some of their features."""

    hashes: Hashes
    bounds: Ints  # one past the end of `hashes`, once they do not fit
    seed: np.uint32
    dropped: np.uint32


@inner_kernel
def _hash_parts(program: Program, scope: int, tokens: Tokens, scratch: Scratch, size: int) -> None:
    """Hash this scope's template parts for each row of the block."""
    first_atom, last_atom, first_part, last_part = program.ranges[scope, :4]
    for index in range(first_atom, last_atom):
        read_atom(index, program.atoms[index], tokens, scratch, size)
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
    program: Program, tokens: Tokens, scratch: Scratch, rows: _Rows, at: tuple[int, int], end: int
) -> int:
    """Append a feature for each value of a many-valued atom, or for each pair of values of two.

    `at` is the scope, and the row's place in the block.
    """
    block, lists, out, (scope, k) = scratch.block, scratch.lists, rows.hashes, at
    _, last, first_many = program.ranges[scope, 4:7]
    listed, size = -1, 0
    of_p, of_a = scratch.of_words[block[ROW_OF_P, k]], scratch.of_words[block[ROW_OF_A, k]]
    for t in range(np.uint32(first_many), np.uint32(last)):
        of_both = scratch.of_block[k, np.uint32(program.part_of[BOTH, t])]
        stem = feature_of(program.seeds[t], of_p[t], of_a[t], of_both)
        if stem == NOTHING:
            continue
        one, other = program.many[t, 0], program.many[t, 1]
        if one != listed:  # Neighbouring templates often share this atom.
            size, listed = list_values(one, program.atoms[one], tokens, k, scratch, lists[0]), one
        others, lists[1, 0] = 1, YES
        if other >= 0:
            others = list_values(other, program.atoms[other], tokens, k, scratch, lists[1])
        if end + size * others + LANES > len(out):
            return len(out) + 1
        for j in range(others):
            half, salt = mix(stem, lists[1, j]), block[SALT, k]
            for i in range(0, size if lists[1, j] != NOTHING else 0, LANES):
                numbers = half, size - i, salt, rows.dropped
                end += put_values((lists, i, FRONT_FIRST, 0, out, end), numbers)
    return end


@inner_kernel
def _put_rows(
    program: Program, scope: int, tokens: Tokens, scratch: Scratch, rows: _Rows, bounds: Ints
) -> None:
    """Append the block's features, and fill in the bounds of its rows."""
    first, last, first_many = program.ranges[scope, 4:7]
    block, words, parts_of_both, out = (
        scratch.block,
        scratch.of_words,
        scratch.of_block,
        rows.hashes,
    )
    seeds, part_of, end = program.seeds, program.part_of[BOTH], bounds[0]
    for k in range(len(bounds) - 1):
        block[SALT, k] = mix(mix(rows.seed, block[P, k]), block[A, k]) | np.uint32(1)
    for k in range(len(bounds) - 1):
        if end + first_many - first + LANES > len(out):
            bounds[-1] = len(out) + 1
            return
        x = np.int64(block[ROW_OF_P, k]) * len(seeds)
        y = np.int64(block[ROW_OF_A, k]) * len(seeds)
        z, salt = k * parts_of_both.shape[1], block[SALT, k]
        for t in range(first, first_many, LANES):
            parts = words, x + t, words, y + t, parts_of_both, z, part_of, t
            places = seeds, t, *parts, FRONT_FIRST, 0, out, end
            end += put_features(places, (first_many - t, salt, rows.dropped))
        if first_many < last:
            end = _put_many(program, tokens, scratch, rows, (scope, k), end)
        bounds[k + 1] = end


@inner_kernel
def _next_block(
    pairs: Pairs, steps: Table, block: Hashes, row: int, at: tuple[int, int]
) -> tuple[int, int, tuple[int, int]]:
    """Load the next rows into `block`, and return their scope, their number and the new `at`.

    `at` is the index of the next pair's p, and of its partner.
    """
    firsts, words, (i, j), size = len(pairs.p), len(pairs.p) + len(pairs.a), at, 0
    if row < words:
        scope = ONLY_P if row < firsts else ONLY_A
        tokens = (pairs.p[row:] if scope == ONLY_P else pairs.a[row - firsts :])[:_BLOCK]
        for k in range(len(tokens)):
            enter_pair(block, k, steps, tokens[k], tokens[k])
            block[ROW_OF_P + scope, k], block[ROW_OF_A - scope, k] = row + k, words
        return scope, len(tokens), at
    while i < firsts and size < _BLOCK:
        p, slot, count = pairs.p[i], pairs.start[i] + j, min(pairs.size[i] - j, _BLOCK - size)
        for k in range(count):
            place = np.uint64(size + k)
            enter_pair(block, place, steps, p, pairs.a[np.uint64(slot + k)])
            block[ROW_OF_P, place], block[ROW_OF_A, place] = i, firsts + slot + k
        size += count
        i, j = (i + 1, 0) if j + count == pairs.size[i] else (i, j + count)
    return BOTH, size, (i, j)


@inner_kernel
def _fill_rows(
    program: Program, tokens: Tokens, pairs: Pairs, scratch: Scratch, rows: _Rows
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
    for side in (pairs.p, pairs.a):
        for token in side:
            longest = max(longest, tokens.steps[token, LAST] - tokens.steps[token, ROOT] + 1)
    most_parts = 0
    for scope in (ONLY_P, ONLY_A, BOTH):
        most_parts = max(most_parts, program.ranges[scope, 3] - program.ranges[scope, 2])
    no_part = scrambled(np.uint32(1))
    scratch = Scratch(
        np.empty((SALT + 1, _BLOCK), np.uint32),
        np.empty((atoms, 3, _BLOCK), np.int32),
        np.empty((atoms, _BLOCK), np.uint32),
        np.empty(_BLOCK, np.uint32),
        np.full((_BLOCK, most_parts + LANES), no_part, np.uint32),
        np.empty((words + 1, len(program.seeds)), np.uint32),
        np.empty((2, longest), np.int64),
        np.empty((2, longest * GRAMS_PER_WORD + LANES), np.uint32),
        np.empty((atoms, 2, 2 * (longest + LANES)), np.uint32),
    )
    for template in range(len(program.seeds)):
        scratch.of_words[words, template] = no_part
    clear_memos(scratch.memos)
    row_bounds = np.zeros(words + sum(pairs.size) + 1, np.int64)
    rows = _Rows(out, row_bounds, np.uint32(dropout[0]), np.uint32(dropout[1]))
    return row_bounds if _fill_rows(program, tokens, pairs, scratch, rows) else row_bounds[:0]

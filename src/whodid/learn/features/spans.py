"""Kernels that count, hash and list the values in spans of words, for `atoms`.

Stored weights depend on every value made here.
"""

from typing import Any

import numpy as np
from numba import types

from whodid.core.arrays import Hashes
from whodid.learn.features.codes import HIGHEST_COUNT, REPEATS, SEQ
from whodid.learn.features.murmur import LANES, mix
from whodid.learn.features.tables import YES, Table
from whodid.runtime.kernel import inner_kernel
from whodid.runtime.vectors import as_bits, first_lanes, instruction, load, spread, store

_MEMO_FIRST, _MEMO_SIZE, _MEMO_VALUES = range(3)


def _emit_count(builder: Any, values: Any, count: Any, wanted: Any) -> Any:
    equal = builder.icmp_unsigned(
        "==", load(builder, values, LANES), spread(builder, wanted, LANES)
    )
    return builder.ctpop(as_bits(builder, builder.and_(equal, first_lanes(builder, count, LANES))))


@instruction(_emit_count, types.int64)
def _count_equal(place: tuple[Hashes, Any], numbers: tuple[Any, np.uint32]) -> int:
    """Count the values equal to `wanted`, among the first `count` values or LANES if fewer."""
    (values, at), (count, wanted) = place, numbers
    return int(np.count_nonzero(values[at : at + min(count, LANES)] == wanted))


@instruction(lambda builder, source, target: store(builder, load(builder, source, LANES), target))
def copy_lanes(places: tuple[Hashes, int, Hashes, int], _: tuple[()]) -> None:
    """Copy LANES values from one array to another."""
    source, start, target, at = places
    target[at : at + LANES] = source[start : start + LANES]


@inner_kernel
def count_in_spans(kind: int, column: Hashes, ends: Table, out: Hashes) -> None:
    """Count the matching values in each row's span, up to HIGHEST_COUNT."""
    for k in range(len(out)):
        first, step, size = ends[0, k], ends[1, k], ends[2, k]
        low, count = np.uint32(first if step > 0 else first - size + 1), 0
        wanted = column[np.uint32(first)] if kind == REPEATS and size else np.uint32(YES)
        for done in range(0, size, LANES):
            count += _count_equal((column, low + done), (size - done, wanted))
        out[k] = 1 + min(max(count - (kind == REPEATS), 0), HIGHEST_COUNT)


@inner_kernel
def clear_memos(memos: Hashes) -> None:
    """Reset the running values that `hash_spans` and `distinct_in_span` keep between rows."""
    for atom in range(len(memos)):
        for way in range(2):
            memo = memos[atom, way]
            memo[_MEMO_FIRST], memo[_MEMO_SIZE], memo[_MEMO_VALUES] = 0, 0, 1


@inner_kernel
def hash_spans(kind: int, column: Hashes, ends: Table, memos: Hashes, out: Hashes) -> None:
    """Hash each span's values in order.

    Spans from one p share their beginnings, so the running hashes in each direction are kept in
    `memos`.
    """
    for k in range(len(out)):
        first, step, size = ends[0, k], ends[1, k], ends[2, k]
        memo = memos[np.uint32(step > 0)]
        if size and memo[_MEMO_FIRST] != first:
            memo[_MEMO_FIRST], memo[_MEMO_SIZE] = first, 0
        known = np.int32(memo[_MEMO_SIZE])
        running = memo[np.uint32(_MEMO_VALUES + min(known, size))]
        while known < size:
            word = np.uint32(first + known * step)
            is_new = (kind == SEQ) | (known == 0) | (column[word] != column[np.uint32(word - step)])
            running, known = mix(running, column[word]) if is_new else running, np.int32(known + 1)
            memo[np.uint32(_MEMO_VALUES + known)], memo[_MEMO_SIZE] = running, known
        out[k] = running


@inner_kernel
def distinct_in_span(column: Hashes, span: Table, memos: Hashes, out: Hashes) -> int:
    """Write out a span's distinct values, and return how many there are.

    As in `hash_spans`, a span extends the previous one. Here the memo counts distinct values.
    """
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
        copy_lanes((distinct, done, out, done), ())
    return int(count)

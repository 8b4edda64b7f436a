"""MurmurHash3's mixing (x86, 32 bits), for one value and for a vector of templates.

Stored weights depend on these results, so they never change. That is why kernels in other files
may call them, though Numba's cache would not notice an edit here.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from whodid.core.arrays import Hashes
from whodid.runtime.kernel import inner_kernel, kernel
from whodid.runtime.vectors import first_lanes, instruction, load, store, vector_of

NOTHING = 0  # the value that gives no feature
LANES = 8
_ADDED, _FIRST_FACTOR, _SECOND_FACTOR = 0xE6546B64, 0x85EBCA6B, 0xC2B2AE35
# For each mask of lanes, the order that brings those lanes to the front: four bits a lane.
_ORDERS = np.argsort(~np.arange(1 << LANES)[:, None] >> np.arange(LANES) & 1, kind="stable")
FRONT_FIRST = (_ORDERS @ 16 ** np.arange(LANES)).astype(np.uint32)


@inner_kernel
def mix(state: np.uint32, value: np.uint32) -> np.uint32:
    """One round. The casts keep Numba from widening."""
    return _fold(state, scrambled(value))


@inner_kernel
def scrambled(value: np.uint32) -> np.uint32:
    """The dear half of a round, which parts go through once. Only NOTHING gives NOTHING."""
    k = np.uint32(value * np.uint32(0xCC9E2D51))
    return np.uint32(np.uint32(k << np.uint32(15) | k >> np.uint32(17)) * np.uint32(0x1B873593))


@inner_kernel
def _fold(state: np.uint32, part: np.uint32) -> np.uint32:
    h = np.uint32(state ^ part)
    h = np.uint32(h << np.uint32(13) | h >> np.uint32(19))
    return np.uint32(h * np.uint32(5) + np.uint32(_ADDED))


@inner_kernel
def finish(h: np.uint32) -> np.uint32:
    h = np.uint32(np.uint32(h ^ h >> np.uint32(16)) * np.uint32(_FIRST_FACTOR))
    h = np.uint32(np.uint32(h ^ h >> np.uint32(13)) * np.uint32(_SECOND_FACTOR))
    return np.uint32(h ^ h >> np.uint32(16))


@kernel
def joined(left: Hashes, right: Hashes) -> Hashes:
    """Two columns of values as one."""
    both = np.zeros_like(left)
    for i in range(len(left)):
        if left[i] != NOTHING and right[i] != NOTHING:
            both[i] = finish(mix(mix(np.uint32(0), left[i]), right[i]))
    return both


@inner_kernel
def feature_of(seed: np.uint32, of_p: np.uint32, of_a: np.uint32, of_both: np.uint32) -> np.uint32:
    """From a template's seed and its three scrambled parts."""
    if of_p == NOTHING or of_a == NOTHING or of_both == NOTHING:
        return np.uint32(NOTHING)
    return finish(_fold(_fold(_fold(seed, of_p), of_a), of_both))


@inner_kernel
def is_kept(feature: np.uint32, salt: np.uint32, dropped: np.uint32) -> bool:
    """NOTHING is not, nor is a pseudo-random `dropped` / 2**32 of the features."""
    return bool(np.uint32(feature * salt) > dropped)


def _emit_features(builder: Any, *operands: Any) -> Any:
    seeds, *parts, orders, out, count, salt, dropped = operands
    word = ir.IntType(32)
    every = ir.VectorType(word, LANES)  # called with a number, it has that in every lane

    def shift_in(h: Any, bits: int) -> Any:
        return builder.xor(h, builder.lshr(h, every(bits)))

    h, kept = load(builder, seeds, LANES), first_lanes(builder, builder.trunc(count, word), LANES)
    for part in (load(builder, address, LANES) for address in parts):
        kept = builder.and_(kept, builder.icmp_unsigned("!=", part, every(NOTHING)))
        h = builder.xor(h, part)
        h = builder.or_(builder.shl(h, every(13)), builder.lshr(h, every(19)))
        h = builder.add(builder.mul(h, every(5)), every(_ADDED))
    h = builder.mul(shift_in(h, 16), every(_FIRST_FACTOR))
    h = shift_in(builder.mul(shift_in(h, 13), every(_SECOND_FACTOR)), 16)
    salt, dropped = (vector_of(builder, [number] * LANES) for number in (salt, dropped))
    kept = builder.and_(kept, builder.icmp_unsigned(">", builder.mul(h, salt), dropped))
    mask = builder.zext(builder.bitcast(kept, ir.IntType(LANES)), ir.IntType(64))
    packed = vector_of(builder, [builder.load(builder.gep(orders, [mask]))] * LANES)
    order = builder.and_(builder.lshr(packed, every(list(range(0, 32, 4)))), every(LANES - 1))
    # LLVM turns this into one permutation, where the processor has it.
    places = [builder.extract_element(order, word(lane)) for lane in range(LANES)]
    store(builder, vector_of(builder, [builder.extract_element(h, at) for at in places]), out)
    return builder.ctpop(mask)


@instruction(_emit_features, types.int64)
def put_features(places: tuple[Any, ...], numbers: tuple[int, np.uint32, np.uint32]) -> int:
    """Write the kept features of up to LANES templates, and return how many those are.

    The places are of the seeds, the three parts, FRONT_FIRST and the output, which must have room
    for LANES. The numbers are the templates left, the salt and `dropped`.
    """
    *inputs, _, out = (a.ravel()[at:] for a, at in zip(places[::2], places[1::2], strict=True))
    count, salt, dropped = numbers
    features = (feature_of(*(each[k] for each in inputs)) for k in range(min(count, LANES)))
    kept = [feature for feature in features if is_kept(feature, salt, dropped)]
    out[: len(kept)] = kept
    return len(kept)

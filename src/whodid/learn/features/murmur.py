"""MurmurHash3's mixing (x86, 32 bits), for one value and for a vector of templates.

Stored weights depend on these results, so they never change.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from whodid.core.arrays import Hashes
from whodid.runtime.kernel import inner_kernel, kernel
from whodid.runtime.vectors import as_bits, first_lanes, instruction, load, permuted, spread, store

NOTHING = 0  # the value that gives no feature
LANES = 8
_SCRAMBLERS = 0xCC9E2D51, 0x1B873593
_ADDED, _FIRST_FACTOR, _SECOND_FACTOR = 0xE6546B64, 0x85EBCA6B, 0xC2B2AE35
# called with a number, it has that in every lane
_EVERY_LANE = ir.VectorType(ir.IntType(32), LANES)
# For each mask of lanes, the order that brings those lanes to the front.
_LEFT_OUT = ~np.arange(1 << LANES)[:, None] >> np.arange(LANES) & 1
FRONT_FIRST = np.argsort(_LEFT_OUT, kind="stable").astype(np.uint32)


@inner_kernel
def mix(state: np.uint32, value: np.uint32) -> np.uint32:
    """Apply one round of the hash. The casts keep Numba from widening to 64 bits."""
    return _fold(state, scrambled(value))


@inner_kernel
def scrambled(value: np.uint32) -> np.uint32:
    """Apply the costly half of a round, which a template part needs only once.

    Only NOTHING is mapped to NOTHING.
    """
    k = np.uint32(value * np.uint32(_SCRAMBLERS[0]))
    return np.uint32(np.uint32(k << np.uint32(15) | k >> np.uint32(17)) * np.uint32(_SCRAMBLERS[1]))


@inner_kernel
def _fold(state: np.uint32, part: np.uint32) -> np.uint32:
    h = np.uint32(state ^ part)
    h = np.uint32(h << np.uint32(13) | h >> np.uint32(19))
    return np.uint32(h * np.uint32(5) + np.uint32(_ADDED))


@inner_kernel
def finish(h: np.uint32) -> np.uint32:
    """Apply MurmurHash3's final mixing step."""
    h = np.uint32(np.uint32(h ^ h >> np.uint32(16)) * np.uint32(_FIRST_FACTOR))
    h = np.uint32(np.uint32(h ^ h >> np.uint32(13)) * np.uint32(_SECOND_FACTOR))
    return np.uint32(h ^ h >> np.uint32(16))


@kernel
def joined(left: Hashes, right: Hashes) -> Hashes:
    """Hash two columns of values into one."""
    both = np.zeros(len(left), np.uint32)
    for i in range(len(left)):
        if left[i] != NOTHING and right[i] != NOTHING:
            both[i] = finish(mix(mix(np.uint32(0), left[i]), right[i]))
    return both


@inner_kernel
def feature_of(seed: np.uint32, of_p: np.uint32, of_a: np.uint32, of_both: np.uint32) -> np.uint32:
    """Hash a template's seed and its three scrambled parts into a feature."""
    if of_p == NOTHING or of_a == NOTHING or of_both == NOTHING:
        return np.uint32(NOTHING)
    return finish(_fold(_fold(_fold(seed, of_p), of_a), of_both))


def _rotated(builder: Any, h: Any, bits: int) -> Any:
    return builder.or_(builder.shl(h, _EVERY_LANE(bits)), builder.lshr(h, _EVERY_LANE(32 - bits)))


def _emit_kept(builder: Any, h: Any, parts: list[Any], *operands: Any) -> Any:
    """Fold the parts into `h`, and write the features that are kept side by side."""
    orders, out, count, salt, dropped = operands
    kept = first_lanes(builder, count, LANES)
    for part in parts:
        kept = builder.and_(kept, builder.icmp_unsigned("!=", part, _EVERY_LANE(NOTHING)))
        h = builder.mul(_rotated(builder, builder.xor(h, part), 13), _EVERY_LANE(5))
        h = builder.add(h, _EVERY_LANE(_ADDED))
    for bits, factor in (16, _FIRST_FACTOR), (13, _SECOND_FACTOR), (16, 1):
        h = builder.mul(builder.xor(h, builder.lshr(h, _EVERY_LANE(bits))), _EVERY_LANE(factor))
    chance = builder.mul(h, spread(builder, salt, LANES))
    kept = builder.and_(kept, builder.icmp_unsigned(">", chance, spread(builder, dropped, LANES)))
    mask = as_bits(builder, kept)
    order = load(builder, builder.gep(orders, [builder.mul(mask, mask.type(LANES))]), LANES)
    store(builder, permuted(builder, h, order), out)
    return builder.ctpop(mask)


def _put_kept(features: list[np.uint32], out: Hashes, salt: np.uint32, dropped: np.uint32) -> int:
    """Write the kept features to `out`, and return how many there are.

    NOTHING is dropped, and so is a pseudo-random share `dropped` / 2**32 of the features.
    """
    kept = [feature for feature in features if int(feature) * int(salt) % 2**32 > dropped]
    out[: len(kept)] = kept
    return len(kept)


def _from(places: tuple[Any, ...]) -> list[Hashes]:
    return [array.ravel()[at:] for array, at in zip(places[::2], places[1::2], strict=True)]


def _emit_features(builder: Any, *operands: Any) -> Any:
    seeds, of_p, of_a, parts, part_of, *rest = operands
    least = builder.load(part_of)
    near = load(builder, builder.gep(parts, [least]), LANES)
    order = builder.sub(load(builder, part_of, LANES), spread(builder, least, LANES))
    parts_of_lanes = [
        load(builder, of_p, LANES),
        load(builder, of_a, LANES),
        permuted(builder, near, order),
    ]
    return _emit_kept(builder, load(builder, seeds, LANES), parts_of_lanes, *rest)


@instruction(_emit_features, types.int64)
def put_features(places: tuple[Any, ...], numbers: tuple[int, np.uint32, np.uint32]) -> int:
    """Write the kept features of up to LANES templates, and return how many those are.

    The places are of the templates' seeds, their parts for p and for a, the pair's parts, which
    of those each has, FRONT_FIRST and the output, which must have room for LANES. The numbers are
    the templates left, the salt and `dropped`.
    """
    seeds, of_p, of_a, parts, part_of, _, out = _from(places)
    lanes = range(min(numbers[0], LANES))
    features = [feature_of(seeds[k], of_p[k], of_a[k], parts[part_of[k]]) for k in lanes]
    return _put_kept(features, out, *numbers[1:])


def _emit_values(builder: Any, values: Any, orders: Any, out: Any, stem: Any, *rest: Any) -> Any:
    k = builder.mul(load(builder, values, LANES), _EVERY_LANE(_SCRAMBLERS[0]))
    k = builder.mul(_rotated(builder, k, 15), _EVERY_LANE(_SCRAMBLERS[1]))
    return _emit_kept(builder, spread(builder, stem, LANES), [k], orders, out, *rest)


@instruction(_emit_values, types.int64)
def put_values(
    places: tuple[Any, ...], numbers: tuple[np.uint32, int, np.uint32, np.uint32]
) -> int:
    """Write the kept features for up to LANES values of one template, like `put_features`.

    The first number is the template's hash so far.
    """
    (values, _, out), (stem, count, *dropout) = _from(places), numbers
    features = [finish(mix(stem, v)) for v in values[: min(count, LANES)] if v != NOTHING]
    return _put_kept(features, out, *dropout)

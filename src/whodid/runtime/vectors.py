"""Vector code for kernels, where LLVM would not find it by itself."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

Meaning = TypeVar("Meaning", bound=Callable[..., Any])
_WORD = ir.IntType(32)


def instruction(
    generate: Callable[..., Any], result: Any = types.void
) -> Callable[[Meaning], Meaning]:
    """Make a function compile to the code that `generate` builds, with no bounds checks.

    It takes a tuple of arrays, each followed by a flat index, and a tuple of numbers. `generate`
    gets a builder, those addresses and the numbers. The function's own body says what it means,
    and runs when Numba is switched off.
    """

    @intrinsic
    def compiled(_: Any, places: Any, numbers: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            parts, rest = (
                [builder.extract_value(value, k) for k in range(len(kind))]
                for value, kind in zip(values, (places, numbers), strict=True)
            )
            addresses = [
                builder.gep(context.make_array(kind)(context, builder, array).data, [index])
                for kind, array, index in zip(places[::2], parts[::2], parts[1::2], strict=True)
            ]
            return generate(builder, *addresses, *rest)

        return result(places, numbers), emit

    def decorate(meaning: Meaning) -> Meaning:
        call: Any = compiled
        overload(meaning, strict=False)(
            lambda places, numbers: lambda places, numbers: call(places, numbers)
        )
        return meaning

    return decorate


def load(builder: Any, address: Any, lanes: int) -> Any:
    kind = ir.VectorType(address.type.pointee, lanes)
    return builder.load(builder.bitcast(address, kind.as_pointer()), align=1)


def store(builder: Any, vector: Any, address: Any) -> None:
    builder.store(vector, builder.bitcast(address, vector.type.as_pointer()), align=1)


def variable(builder: Any, value: Any) -> Any:
    """Return the address of a new variable with this value. LLVM keeps it in a register."""
    return cgutils.alloca_once_value(builder, value)


def _vector_of(builder: Any, values: Sequence[Any]) -> Any:
    vector = ir.VectorType(values[0].type, len(values))(None)
    for lane, value in enumerate(values):
        vector = builder.insert_element(vector, value, _WORD(lane))
    return vector


def spread(builder: Any, value: Any, lanes: int) -> Any:
    return _vector_of(builder, [value] * lanes)


def permuted(builder: Any, vector: Any, order: Any) -> Any:
    """Reorder a vector's lanes, in one instruction if the processor has one. Indices wrap."""
    lanes = vector.type.count
    order = builder.and_(order, order.type(lanes - 1))
    places = (builder.extract_element(order, _WORD(lane)) for lane in range(lanes))
    return _vector_of(builder, [builder.extract_element(vector, at) for at in places])


def first_lanes(builder: Any, count: Any, lanes: int) -> Any:
    """Return a mask of the lanes below `count`."""
    counts = spread(builder, builder.trunc(count, _WORD), lanes)
    return builder.icmp_signed("<", counts.type(list(range(lanes))), counts)


def as_bits(builder: Any, mask: Any) -> Any:
    return builder.zext(builder.bitcast(mask, ir.IntType(mask.type.count)), ir.IntType(64))

"""Sixteen coin flips at a time, and operations on the bits that hold them.

Numba has no vector type, so these few operations are spelled in LLVM's portable vector form. LLVM
turns them into whatever the processor has, and the answers are the same on all of them.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic

from groundswell.runtime.draw_kernels import (
    FIRST_MULTIPLIER,
    FIRST_SHIFT,
    GAMMA,
    LAST_SHIFT,
    SECOND_MULTIPLIER,
    SECOND_SHIFT,
)

LANES = 16
CERTAIN = 2**31  # chances are whole numbers out of this

_I32 = ir.IntType(32)
_I64 = ir.IntType(64)


def _constant(kind: Any, values: list[int]) -> Any:
    return ir.Constant(ir.VectorType(kind, len(values)), values)


def _repeat(builder: Any, value: Any, lanes: int) -> Any:
    blank = ir.Constant(ir.VectorType(value.type, lanes), None)
    first = builder.insert_element(blank, value, _I32(0))
    return builder.shuffle_vector(first, blank, _constant(_I32, [0] * lanes))


def _draw(builder: Any, key: Any, counters: Any) -> Any:
    """`draw_kernels.draw` in every lane."""
    lanes = counters.type.count

    def folded(bits: Any, shift: int) -> Any:
        return builder.xor(bits, builder.lshr(bits, _constant(_I64, [shift] * lanes)))

    steps = builder.mul(counters, _constant(_I64, [GAMMA] * lanes))
    bits = builder.add(_repeat(builder, key, lanes), steps)
    bits = builder.mul(folded(bits, FIRST_SHIFT), _constant(_I64, [FIRST_MULTIPLIER] * lanes))
    bits = builder.mul(folded(bits, SECOND_SHIFT), _constant(_I64, [SECOND_MULTIPLIER] * lanes))
    return folded(bits, LAST_SHIFT)


def _load(context: Any, builder: Any, kind: Any, array: Any, start: Any) -> Any:
    address = builder.gep(context.make_array(kind)(context, builder, array).data, [start])
    vector = ir.VectorType(_I32, LANES)
    return builder.load(builder.bitcast(address, vector.as_pointer()), align=4)


def _below(builder: Any, values: Any, bounds: Any) -> Any:
    flags = builder.icmp_unsigned("<", values, bounds)
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), _I64)


def _halved(builder: Any, values: Any) -> Any:
    return builder.lshr(values, _constant(_I32, [1] * LANES))


@intrinsic  # type: ignore[untyped-decorator]
def flip_lanes(_: Any, key: Any, start: Any, chances: Any) -> Any:
    """Bit j is set with probability `chances[start + j]`.

    `chances` must have room for all lanes.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        key, start, array = arguments
        words = LANES // 2  # each draw of 64 bits serves two lanes
        first = _repeat(builder, builder.mul(start, _I64(words)), words)
        counters = builder.add(first, _constant(_I64, list(range(words))))
        bits = builder.bitcast(_draw(builder, key, counters), ir.VectorType(_I32, LANES))
        bounds = _load(context, builder, chances, array, start)
        return _below(builder, _halved(builder, bits), bounds)

    return types.int64(types.uint64, types.int64, chances), build


@intrinsic  # type: ignore[untyped-decorator]
def pick_lanes(_: Any, key: Any, start: Any, nodes: Any, floors: Any, chances: Any) -> Any:
    """Bit j is set when the one draw of `nodes[start + j]` lands in [floor, floor + chance)."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        key, start, node_array, floor_array, chance_array = arguments
        ids = _load(context, builder, nodes, node_array, start)
        lows = _load(context, builder, floors, floor_array, start)
        widths = _load(context, builder, chances, chance_array, start)
        bits = _draw(builder, key, builder.zext(ids, ir.VectorType(_I64, LANES)))
        drawn = _halved(builder, builder.trunc(bits, ids.type))
        return _below(builder, builder.sub(drawn, lows), widths)

    return types.int64(types.uint64, types.int64, nodes, floors, chances), build


@intrinsic  # type: ignore[untyped-decorator]
def collect_lanes(
    _: Any, key: Any, start: Any, end: Any, bound: Any, sizes: Any, first: Any, found: Any, at: Any
) -> Any:
    """Of the lanes' counters from `start` up to `end`, store from `found[at]` on those whose
    `uniform` is below `bound` times their size, from `sizes[first]` on. Gives their number."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        key, start, end, bound, size_array, first, found_array, at = arguments
        floats = ir.VectorType(ir.DoubleType(), LANES)
        counters = builder.add(_repeat(builder, start, LANES), _constant(_I64, list(range(LANES))))
        bits = builder.lshr(_draw(builder, key, counters), _constant(_I64, [12] * LANES))
        drawn = builder.fadd(builder.sitofp(bits, floats), ir.Constant(floats, [0.5] * LANES))
        drawn = builder.fmul(drawn, ir.Constant(floats, [2.0**-52] * LANES))
        address = builder.gep(context.make_array(sizes)(context, builder, size_array).data, [first])
        own_sizes = builder.load(builder.bitcast(address, floats.as_pointer()), align=8)
        bounds = builder.fmul(own_sizes, _repeat(builder, bound, LANES))
        are_inside = builder.icmp_signed("<", counters, _repeat(builder, end, LANES))
        flags = builder.and_(builder.fcmp_ordered("<", drawn, bounds), are_inside)

        values = builder.trunc(counters, ir.VectorType(_I32, LANES))
        place = builder.gep(context.make_array(found)(context, builder, found_array).data, [at])
        kind = ir.FunctionType(ir.VoidType(), [values.type, place.type, flags.type])
        name = f"llvm.masked.compressstore.v{LANES}i32"
        builder.call(get_or_insert_function(builder.module, kind, name), [values, place, flags])
        return builder.ctpop(builder.zext(builder.bitcast(flags, ir.IntType(LANES)), _I64))

    whole = types.int64
    return whole(types.uint64, whole, whole, types.float64, sizes, whole, found, whole), build


@intrinsic  # type: ignore[untyped-decorator]
def lowest_bit(_: Any, word: Any) -> Any:
    """The position of the lowest set bit of a word that is not 0."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return types.int64(types.int64), build


@intrinsic  # type: ignore[untyped-decorator]
def count_bits(_: Any, word: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), build

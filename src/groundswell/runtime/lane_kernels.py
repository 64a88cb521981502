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


def _as_bits(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(LANES)), _I64)


def _below(builder: Any, values: Any, bounds: Any) -> Any:
    return _as_bits(builder, builder.icmp_unsigned("<", values, bounds))


def _halved(builder: Any, values: Any) -> Any:
    return builder.lshr(values, _constant(_I32, [1] * LANES))


@intrinsic  # type: ignore[untyped-decorator]
def flip_lanes(_: Any, key: Any, start: Any, chances: Any, first: Any) -> Any:
    """Bit j is set with probability `chances[first + j]`, by a draw that belongs to `start`.

    `chances` must have room for all lanes.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        key, start, array, place = arguments
        words = LANES // 2  # each draw of 64 bits serves two lanes
        first = _repeat(builder, builder.mul(start, _I64(words)), words)
        counters = builder.add(first, _constant(_I64, list(range(words))))
        bits = builder.bitcast(_draw(builder, key, counters), ir.VectorType(_I32, LANES))
        bounds = _load(context, builder, chances, array, place)
        return _below(builder, _halved(builder, bits), bounds)

    return types.int64(types.uint64, types.int64, chances, types.int64), build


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
def sift_lanes(_: Any, key: Any, start: Any, bound: Any, sizes: Any, first: Any) -> Any:
    """Bit j is set when `uniform(key, start + j)` is below `bound` times `sizes[first + j]`."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        key, start, bound, size_array, first = arguments
        floats = ir.VectorType(ir.DoubleType(), LANES)
        counters = builder.add(_repeat(builder, start, LANES), _constant(_I64, list(range(LANES))))
        bits = builder.lshr(_draw(builder, key, counters), _constant(_I64, [12] * LANES))
        drawn = builder.fadd(builder.sitofp(bits, floats), ir.Constant(floats, [0.5] * LANES))
        drawn = builder.fmul(drawn, ir.Constant(floats, [2.0**-52] * LANES))
        address = builder.gep(context.make_array(sizes)(context, builder, size_array).data, [first])
        own_sizes = builder.load(builder.bitcast(address, floats.as_pointer()), align=8)
        bounds = builder.fmul(own_sizes, _repeat(builder, bound, LANES))
        return _as_bits(builder, builder.fcmp_ordered("<", drawn, bounds))

    return types.int64(types.uint64, types.int64, types.float64, sizes, types.int64), build


@intrinsic  # type: ignore[untyped-decorator]
def store_lanes(_: Any, mask: Any, start: Any, end: Any, found: Any, at: Any) -> Any:
    """For each set bit j, store `start + j` from `found[at]` on, if it is below `end`.

    Gives their number. `found` has 32 bits a number, and must have room for all lanes.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        mask, start, end, array, at = arguments
        steps = _constant(_I32, list(range(LANES)))
        values = builder.add(_repeat(builder, builder.trunc(start, _I32), LANES), steps)
        ends = _repeat(builder, builder.trunc(end, _I32), LANES)
        are_inside = builder.icmp_unsigned("<", values, ends)
        are_set = builder.bitcast(builder.trunc(mask, ir.IntType(LANES)), are_inside.type)
        flags = builder.and_(are_set, are_inside)
        # Unlike a compressing store, this has no branches on a processor without AVX-512.
        name = f"llvm.experimental.vector.compress.v{LANES}i32"
        kind = ir.FunctionType(values.type, [values.type, flags.type, values.type])
        compress = get_or_insert_function(builder.module, kind, name)
        kept = builder.call(compress, [values, flags, ir.Constant(values.type, ir.Undefined)])
        address = builder.gep(context.make_array(found)(context, builder, array).data, [at])
        builder.store(kept, builder.bitcast(address, values.type.as_pointer()), align=4)
        return builder.ctpop(_as_bits(builder, flags))

    whole = types.int64
    return whole(whole, whole, whole, found, whole), build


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

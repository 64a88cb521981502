"""Asking for memory before it is needed, so that cache misses overlap."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

# Each of these depends on the one before, so it is asked for fewer turns of the loop ahead.
_OFFSETS_AHEAD = 32
_ROWS_AHEAD = 16
_VALUES_AHEAD = 5
_VALUES = 12  # of one row. With a fixed number, the processor need not guess where the loop ends.
_CACHED_NODES = 300_000  # up to here, one value a node stays in the processor's cache anyway
_I64 = ir.IntType(64)


class _Array:
    """An array of one dimension, while code is generated."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        self._builder = builder
        self._fields = context.make_array(kind)(context, builder, value)
        self.length = self._fields.nitems

    def __getitem__(self, index: Any) -> Any:
        """For whole numbers that are not negative."""
        value = self._builder.load(self._builder.gep(self._fields.data, [index]))
        return self._builder.zext(value, _I64)

    def prefetch(self, index: Any) -> None:
        builder = self._builder
        flag = ir.IntType(32)
        item = builder.gep(self._fields.data, [index])
        address = builder.bitcast(item, ir.IntType(8).as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        fetch = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(fetch, [address, flag(0), flag(3), flag(1)])  # to read, to keep, as data


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching `array[index]` into the cache. Any index is safe."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _Array(context, builder, array, arguments[0]).prefetch(arguments[1])

    return types.void(array, types.int64), build


@intrinsic  # type: ignore[untyped-decorator]
def prefetch_heads(_: Any, offsets: Any, heads: Any, nodes: Any, at: Any, values: Any) -> Any:
    """In a loop over `nodes`, fetch the arcs of those further on, and their heads' `values`.

    As a kernel, it would be compiled again for each type of array, at a fifth of a second each.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows, ends, order, fetched = (
            _Array(context, builder, signature.args[place], arguments[place])
            for place in (0, 1, 2, 4)
        )

        def least(one: Any, other: Any) -> Any:
            return builder.select(builder.icmp_signed("<", one, other), one, other)

        def node_ahead(turns: int) -> Any:
            last = builder.sub(order.length, _I64(1))
            return order[least(builder.add(arguments[3], _I64(turns)), last)]

        def first_and_last(node: Any) -> tuple[Any, Any]:
            return rows[node], builder.sub(rows[builder.add(node, _I64(1))], _I64(1))

        rows.prefetch(node_ahead(_OFFSETS_AHEAD))
        for arc in first_and_last(node_ahead(_ROWS_AHEAD)):
            ends.prefetch(arc)
        with builder.if_then(builder.icmp_signed(">", fetched.length, _I64(_CACHED_NODES))):
            first, last = first_and_last(node_ahead(_VALUES_AHEAD))
            with builder.if_then(builder.icmp_signed("<=", first, last), likely=True):
                for step in range(_VALUES):
                    fetched.prefetch(ends[least(builder.add(first, _I64(step)), last)])

    return types.void(offsets, heads, nodes, types.int64, values), build

"""Letting Ctrl-C stop a long kernel.

Python handles a signal only between its own instructions, so a kernel has to ask. Whatever the
handler raises leaves the kernel like any error, and Numba then does not free the kernel's arrays.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_TURNS = 2**16  # between two checks: milliseconds of work, against a check's tenth of a microsecond


def _ask_python(context: Any, builder: Any) -> None:
    python = context.get_python_api(builder)
    kind = ir.FunctionType(ir.IntType(32), [])
    ask = cgutils.get_or_insert_function(builder.module, kind, "PyErr_CheckSignals")
    lock = python.gil_ensure()
    failed = builder.call(ask, [])
    python.gil_release(lock)
    with builder.if_then(builder.icmp_signed("!=", failed, failed.type(0)), likely=False):
        context.call_conv.return_exc(builder)


@intrinsic  # type: ignore[untyped-decorator]
def check_signals(_: Any) -> Any:
    """For a loop whose turns are long. It takes the GIL for a moment."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        _ask_python(context, builder)

    return types.void(), build


@intrinsic  # type: ignore[untyped-decorator]
def check_signals_at(_: Any, turn: Any) -> Any:
    """For a loop whose turns are short: `turn` counts them, and few lead to a check."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        last = arguments[0].type(_TURNS - 1)
        is_due = builder.icmp_unsigned("==", builder.and_(arguments[0], last), last)
        with builder.if_then(is_due, likely=False):
            _ask_python(context, builder)

    return types.void(types.int64), build

"""Asking the processor for memory ahead of its use. A frame is far larger than a core's caches."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from notegate_kernels.jit import U32


def prefetch(array: U32, index: int) -> None:
    """Hint that a kernel will soon read `array[index]`. An index out of bounds is harmless."""


def _typed_hint(_context: Any, array: Any, index: Any) -> tuple[Any, Callable[..., None]]:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        for_reading, second_level, of_data = map(cgutils.int32_t, (0, 2, 1))
        builder.call(hint, [address, for_reading, second_level, of_data])

    return types.void(array, types.int64), emit


_hint = intrinsic(_typed_hint)
overload(prefetch)(lambda array, index: lambda array, index: _hint(array, index))

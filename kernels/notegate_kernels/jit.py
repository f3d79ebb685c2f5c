"""How kernels are compiled: at import, for one declared signature, cached, without the GIL."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
import numpy.ma  # Numba would import it in the first call of a kernel, which takes 50 ms.
from numpy.typing import NDArray

U8 = NDArray[np.uint8]
I8 = NDArray[np.int8]
I16 = NDArray[np.int16]
U16 = NDArray[np.uint16]
I32 = NDArray[np.int32]
U32 = NDArray[np.uint32]
F32 = NDArray[np.float32]

F = TypeVar("F", bound=Callable[..., Any])
Scalar = TypeVar("Scalar", bound=np.generic)
_CACHE_LINE = 64

# Sums may be reordered so that they vectorise, but NaN keeps its meaning.
_OPTIONS = {"nogil": True, "error_model": "numpy", "fastmath": {"reassoc", "contract", "arcp"}}


def reads(dtype: str, dimensions: int) -> Any:
    """The type of a C-contiguous array that a kernel only reads. Writable ones convert to it."""
    return numba.types.Array(getattr(numba, dtype), dimensions, "C", readonly=True)


def writes(dtype: str, dimensions: int) -> Any:
    """The type of a C-contiguous array that a kernel fills."""
    return numba.types.Array(getattr(numba, dtype), dimensions, "C")


def kernel(*arguments: Any) -> Callable[[F], F]:
    """Compile now for these argument types (`reads`, `writes` or a scalar's name), and no others.

    Kernels do not check bounds: a public wrapper checks the shapes first.
    """
    signature = tuple(getattr(numba, a) if isinstance(a, str) else a for a in arguments)

    def compile_now(function: F) -> F:
        if numba.config.DISABLE_JIT:
            return function
        dispatcher = numba.njit(**_OPTIONS)(function)
        try:
            dispatcher.enable_caching()
        except RuntimeError:  # No folder can be written: compile at every start instead.
            dispatcher.compile(signature)
        else:
            try:
                dispatcher.compile(signature)
            except Exception:  # A power cut can leave a cache file empty or torn.
                dispatcher.recompile()  # Empties this kernel's cache.
                dispatcher.compile(signature)
        dispatcher.disable_compile()
        return cast(F, dispatcher)

    return compile_now


def inline(function: F) -> F:
    """A helper that is compiled into the kernels that call it. Keep it in their file, since
    the cache notices a change only there."""
    return cast(F, numba.njit(inline="always", **_OPTIONS)(function))


def zeros(shape: int | tuple[int, ...], dtype: type[Scalar]) -> NDArray[Scalar]:
    """Working memory that starts on a cache line, so that no wide load straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def require(array: NDArray[Any], shape: tuple[int, ...]) -> None:
    """Refuse an array of another shape before a kernel indexes it."""
    if array.shape != shape:
        raise ValueError(f"expected an array of shape {shape}, not {array.shape}")

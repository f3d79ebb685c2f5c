"""Taking a method's arrays from a pack."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from notegate.errors import NotegateError
from notegate_kernels.jit import F32


def stored(arrays: Mapping[str, NDArray[Any]], name: str, shape: tuple[int, ...]) -> F32:
    """The named array. One that does not fit is refused now, rather than with a note inside."""
    if name not in arrays or arrays[name].shape != shape:
        raise NotegateError(f"the pack is damaged: its array {name!r} does not fit its faces")
    return np.ascontiguousarray(arrays[name], np.float32)

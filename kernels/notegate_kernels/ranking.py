"""Picking the largest few of many values."""

import numpy as np

from notegate_kernels.jit import F32, I32, kernel, reads, writes


def rank(values: F32, best: I32) -> None:
    """Fill `best` with the flat indices of the largest `values`, the largest first."""
    if not 0 < best.size <= values.size:
        raise ValueError(f"cannot pick {best.size} of {values.size} values")
    _rank(values, best)


@kernel(reads("float32", 2), writes("int32", 1))
def _rank(values: F32, best: I32) -> None:
    flat = values.reshape(-1)
    least = np.float32(0)
    for index in range(flat.size):
        if index < best.size or flat[index] > least:
            place = min(index, best.size - 1)
            while place and flat[index] > flat[best[place - 1]]:
                best[place] = best[place - 1]
                place -= 1
            best[place] = index
            least = flat[best[min(index, best.size - 1)]]

"""The grey-scale transform: colour to grey, then through a curve held as a lookup table."""

import numpy as np

from notegate_kernels.jit import U8, kernel, reads, writes


def to_grey(planes: U8, curve: U8, out: U8) -> None:
    """Fill `out` (rows x columns) with ``curve[luma]`` of the red, green and blue `planes`.

    Luma has the weights of ITU-R BT.601, rounded to 256ths so that it fits 16-bit lanes.
    """
    if planes.shape != (3, *out.shape) or curve.shape != (256,):
        raise ValueError(f"cannot turn {planes.shape} into {out.shape} by a {curve.shape} curve")
    _to_grey(planes, curve, out)


@kernel(reads("uint8", 3), reads("uint8", 1), writes("uint8", 2))
def _to_grey(planes: U8, curve: U8, out: U8) -> None:
    red, green, blue, grey = planes[0].ravel(), planes[1].ravel(), planes[2].ravel(), out.ravel()
    for i in range(grey.size):
        weighted = np.uint16(77 * red[i] + 150 * green[i] + 29 * blue[i] + 128)
        grey[i] = weighted >> 8
    # A loop of its own, because a lookup would keep the one above from vectorising.
    for i in range(grey.size):
        grey[i] = curve[grey[i]]

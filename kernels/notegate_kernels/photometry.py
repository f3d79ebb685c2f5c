"""Reading levels and ultraviolet glow from a few pixels of a frame."""

import numpy as np

from notegate_kernels.jit import F32, I32, U32, inline, kernel, reads, require, writes
from notegate_kernels.prefetch import prefetch
from notegate_kernels.resample import MESH_FIELDS

SPOT_ROWS, SPOT_COLUMNS = 2, 6
"""The pixels in which glow is read. Each further row would be a cache miss."""


@kernel(reads("uint32", 1), reads("int32", 2), writes("float32", 2))
def _mean_levels(frame: U32, groups: I32, means: F32) -> None:
    for group in range(groups.shape[0]):
        red = green = blue = 0
        for index in range(groups.shape[1]):
            pixel = frame[min(max(groups[group, index], 0), frame.size - 1)]
            red += pixel & 255
            green += (pixel >> 8) & 255
            blue += (pixel >> 16) & 255
        means[group, 0] = red / groups.shape[1]
        means[group, 1] = green / groups.shape[1]
        means[group, 2] = blue / groups.shape[1]


def mean_levels(frame: U32, groups: I32, means: F32) -> None:
    """Fill `means` with the red, green and blue of each group of indices into the flat `frame`."""
    require(frame, (max(frame.size, 1),))
    require(means, (len(groups), 3))
    _mean_levels(frame, groups, means)


@inline
def _spot(mesh: F32, row: int, column: int, height: int, width: int) -> int:
    """The first pixel of the spot in the middle of a cell, as an index into a flat frame."""
    x = int((mesh[row, column, 0] + mesh[row + 1, column + 1, 0]) / 2) - 2
    y = int((mesh[row, column, 1] + mesh[row + 1, column + 1, 1]) / 2)
    return min(max(y, 0), height - SPOT_ROWS) * width + min(max(x, 0), width - SPOT_COLUMNS)


@kernel(
    reads("uint32", 2), reads("uint32", 2), reads("float32", 3), "float64", writes("float32", 1)
)
def _glow_ratios(white: U32, uv: U32, mesh: F32, darkest: float, ratios: F32) -> int:
    (height, width), lit_pixels, uv_pixels = white.shape, white.reshape(-1), uv.reshape(-1)
    for row in range(mesh.shape[0] - 1):
        for column in range(mesh.shape[1] - 1):
            for y in range(SPOT_ROWS):
                prefetch(uv_pixels, _spot(mesh, row, column, height, width) + y * width)
    count = 0
    for row in range(mesh.shape[0] - 1):
        for column in range(mesh.shape[1] - 1):
            first = _spot(mesh, row, column, height, width)
            lit = glowing = 0
            for y in range(SPOT_ROWS):
                for x in range(SPOT_COLUMNS):
                    at = np.uint64(first + y * width + x)
                    lit += (lit_pixels[at] >> 16) & 255
                    glowing += (uv_pixels[at] >> 16) & 255
            paper = lit * (mesh[row, column, 4] + mesh[row + 1, column + 1, 4])
            if paper > darkest * 2 * SPOT_ROWS * SPOT_COLUMNS:
                glow = glowing * (mesh[row, column, 5] + mesh[row + 1, column + 1, 5])
                ratios[count] = glow / paper
                count += 1
    return count


def glow_ratios(white: U32, uv: U32, mesh: F32, darkest: float, ratios: F32) -> int:
    """In each cell of the mesh, the corrected blue under ultraviolet over that under white.

    Cells no bluer than `darkest` are left out. Returns how many ratios were written.
    """
    require(white, (max(white.shape[0], SPOT_ROWS), max(white.shape[1], SPOT_COLUMNS)))
    require(uv, white.shape)
    require(mesh, (*mesh.shape[:2], MESH_FIELDS))
    require(ratios, ((mesh.shape[0] - 1) * (mesh.shape[1] - 1),))
    return _glow_ratios(white, uv, mesh, darkest, ratios)

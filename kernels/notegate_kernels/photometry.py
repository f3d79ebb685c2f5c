"""Reading levels and ultraviolet glow from a few pixels of a frame."""

from notegate_kernels.jit import F32, I32, U32, kernel, reads, require, writes
from notegate_kernels.resample import MESH_FIELDS

SPOT = 4
"""Glow is read in squares of this many pixels a side."""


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


@kernel(
    reads("uint32", 2), reads("uint32", 2), reads("float32", 3), "float64", writes("float32", 1)
)
def _glow_ratios(white: U32, uv: U32, mesh: F32, darkest: float, ratios: F32) -> int:
    count = 0
    for row in range(mesh.shape[0] - 1):
        for column in range(mesh.shape[1] - 1):
            first, last = mesh[row, column], mesh[row + 1, column + 1]
            left = min(max(int((first[0] + last[0]) / 2) - 1, 0), white.shape[1] - SPOT)
            top = min(max(int((first[1] + last[1]) / 2) - 1, 0), white.shape[0] - SPOT)
            lit = glowing = 0
            for y in range(SPOT):
                for x in range(SPOT):
                    lit += (white[top + y, left + x] >> 16) & 255
                    glowing += (uv[top + y, left + x] >> 16) & 255
            paper = lit * (first[4] + last[4])
            if paper > darkest * 2 * SPOT * SPOT:
                ratios[count] = glowing * (first[5] + last[5]) / paper
                count += 1
    return count


def glow_ratios(white: U32, uv: U32, mesh: F32, darkest: float, ratios: F32) -> int:
    """In each cell of the mesh, the corrected blue under ultraviolet over that under white.

    Cells no bluer than `darkest` are left out. Returns how many ratios were written.
    """
    require(white, (max(white.shape[0], SPOT), max(white.shape[1], SPOT)))
    require(uv, white.shape)
    require(mesh, (*mesh.shape[:2], MESH_FIELDS))
    require(ratios, ((mesh.shape[0] - 1) * (mesh.shape[1] - 1),))
    return _glow_ratios(white, uv, mesh, darkest, ratios)

"""Resampling a note from a frame, with the lens and the light corrected on the way.

A mesh over the note holds, at each node, the frame's x and y and the gains for red, green, blue
and glow. Pixels are words: red in the low byte, then green, then blue.
"""

import math

import numpy as np
from numpy.typing import NDArray

from notegate_kernels.jit import F32, I32, U8, U32, inline, kernel, reads, require, writes
from notegate_kernels.prefetch import prefetch

U64 = NDArray[np.uint64]
Scratch = tuple[I32, U32, U64]

MESH_FIELDS = 6
CELL = 16
"""Output pixels from one node of the mesh to the next."""
_LANES = 0x00FF00FF
_RUN, _AHEAD = 4, 5
"""For each run of this many output pixels, the frame is prefetched this many rows on."""


@kernel(
    reads("float32", 3), "float64", reads("float32", 1), reads("float32", 1), writes("float32", 3)
)
def _lay_mesh(
    table: F32, pitch: float, fit: F32, gains: F32, mesh: F32
) -> tuple[int, int, int, int]:
    cos, sin = math.cos(fit[2]), math.sin(fit[2])
    rows, columns = table.shape[0] - 1, table.shape[1] - 1
    left, top, right, bottom = math.inf, math.inf, -math.inf, -math.inf
    for row in range(mesh.shape[0]):
        v = (row / (mesh.shape[0] - 1) - 0.5) * fit[4]
        for column in range(mesh.shape[1]):
            u = (column / (mesh.shape[1] - 1) - 0.5) * fit[3]
            x = (fit[0] + u * cos - v * sin) / pitch + columns / 2
            y = (fit[1] + u * sin + v * cos) / pitch + rows / 2
            i, j = min(max(int(y), 0), rows - 1), min(max(int(x), 0), columns - 1)
            for field in range(MESH_FIELDS):
                upper = table[i, j, field] * (j + 1 - x) + table[i, j + 1, field] * (x - j)
                lower = table[i + 1, j, field] * (j + 1 - x) + table[i + 1, j + 1, field] * (x - j)
                value = upper + (lower - upper) * (y - i)
                mesh[row, column, field] = value if field < 2 else value * gains[field - 2]
            left, right = min(left, mesh[row, column, 0]), max(right, mesh[row, column, 0])
            top, bottom = min(top, mesh[row, column, 1]), max(bottom, mesh[row, column, 1])
    return int(left), int(top), int(right) + 1, int(bottom) + 1


def lay_mesh(
    table: F32, pitch: float, fit: F32, gains: F32, mesh: F32
) -> tuple[int, int, int, int]:
    """Fill `mesh` over a fitted rectangle, and return its left, top, right and bottom in the frame.

    `table` is the same mesh over the whole stage, with nodes `pitch` apart about the origin.
    `gains` multiply its four gains.
    """
    for grid in (table, mesh):
        require(grid, (max(grid.shape[0], 2), max(grid.shape[1], 2), MESH_FIELDS))
    require(fit, (max(fit.size, 5),))
    require(gains, (4,))
    return _lay_mesh(table, pitch, fit, gains, mesh)


@kernel(reads("uint32", 2), "int64", "int64", "int64", "int64", writes("uint32", 2))
def _halve(source: U32, left: int, top: int, right: int, bottom: int, half: U32) -> None:
    left, right = max(left, 0), min(right, half.shape[1])
    for row in range(max(top, 0), min(bottom, half.shape[0])):
        upper, lower, out = (
            source[2 * row, 2 * left :],
            source[2 * row + 1, 2 * left :],
            half[row, left:],
        )
        for x in range(right - left):
            a, b, c, d = upper[2 * x], upper[2 * x + 1], lower[2 * x], lower[2 * x + 1]
            even = (a & _LANES) + (b & _LANES) + (c & _LANES) + (d & _LANES) + 0x00020002
            green = (a & 0xFF00) + (b & 0xFF00) + (c & 0xFF00) + (d & 0xFF00) + 0x0200
            out[x] = ((even >> 2) & _LANES) | ((green >> 2) & 0xFF00)


def halve(source: U32, box: tuple[int, int, int, int], half: U32) -> None:
    """Average 2 x 2 pixels into `half`, only within its left, top, right and bottom in `box`."""
    require(half, (source.shape[0] // 2, source.shape[1] // 2))
    _halve(source, *box, half)


@kernel(reads("float32", 3), "float64", writes("int32", 3))
def _spread(mesh: F32, shrink: float, rails: I32) -> None:
    """Each row of the mesh at every output column, in 1/256 of a reduced pixel or of a gain."""
    for row in range(mesh.shape[0]):
        for field in range(5):
            scale = 256 / shrink if field < 2 else 256.0
            offset = 128 / shrink - 127.5 if field < 2 else 0.5
            for cell in range(mesh.shape[1] - 1):
                start = np.float32(mesh[row, cell, field] * scale + offset)
                step = np.float32(
                    (mesh[row, cell + 1, field] - mesh[row, cell, field]) * scale / CELL
                )
                out = rails[row, field, cell * CELL :]
                for x in range(CELL):
                    out[x] = np.int32(start + step * np.float32(x + 0.5))


@inline
def _lit(four: np.uint32, gain: int) -> np.uint32:
    """The mean of four levels, times a gain in 1/8192."""
    return min(np.uint32(np.uint32(four * gain + (1 << 14)) >> 15), np.uint32(255))


@kernel(
    reads("uint32", 1),
    "int64",
    reads("int32", 3),
    writes("uint32", 1),
    writes("uint64", 2),
    writes("uint8", 3),
)
def _sample(source: U32, width: int, rails: I32, at: U32, pairs: U64, patch: U8) -> None:
    # Several passes a row, so that all but the one of scattered reads are vectorised.
    i32, u32, u64 = np.int32, np.uint32, np.uint64
    last_x, last_y = i32(width - 2), i32(source.size // width - 2)
    below, tops, bottoms = source[width:], pairs[0], pairs[1]
    ahead = width * (_AHEAD if rails[-1, 1, 0] > rails[0, 1, 0] else -_AHEAD)
    for row in range(patch.shape[1]):
        upper, lower = rails[row // CELL], rails[row // CELL + 1]
        far = i32(2 * (row % CELL) + 1)
        near = i32(2 * CELL - far)
        for x in range(patch.shape[2]):
            px = min(max(i32(i32(upper[0, x] * near + lower[0, x] * far) >> 13), i32(0)), last_x)
            py = min(max(i32(i32(upper[1, x] * near + lower[1, x] * far) >> 13), i32(0)), last_y)
            at[x] = py * width + px
        for run in range(patch.shape[2] // _RUN):
            for down in range(3):
                prefetch(source, at[run * _RUN] + ahead + down * width)
            for x in range(run * _RUN, (run + 1) * _RUN):
                left = u64(at[u64(x)])
                right = left + u64(1)
                tops[u64(x)] = u64(source[left]) | u64(source[right]) << u64(32)
                bottoms[u64(x)] = u64(below[left]) | u64(below[right]) << u64(32)
        red, green, blue = patch[0, row], patch[1, row], patch[2, row]
        for x in range(patch.shape[2]):
            a, b = u32(tops[x]), u32(tops[x] >> u64(32))
            c, d = u32(bottoms[x]), u32(bottoms[x] >> u64(32))
            even = u32((a & _LANES) + (b & _LANES) + (c & _LANES) + (d & _LANES))
            odd = u32((a & 0xFF00) + (b & 0xFF00) + (c & 0xFF00) + (d & 0xFF00))
            red[x] = _lit(even & 0xFFFF, upper[2, x] * near + lower[2, x] * far)
            green[x] = _lit(odd >> 8, upper[3, x] * near + lower[3, x] * far)
            blue[x] = _lit(even >> 16, upper[4, x] * near + lower[4, x] * far)


def scratch_for(mesh: F32) -> Scratch:
    """The working memory that `resample` needs."""
    columns = (mesh.shape[1] - 1) * CELL
    rails = np.zeros((len(mesh), 5, columns), np.int32)
    return rails, np.zeros(columns, np.uint32), np.zeros((2, columns), np.uint64)


def resample(source: U32, shrink: int, mesh: F32, scratch: Scratch, patch: U8) -> None:
    """Fill `patch`'s three planes from `source`, the frame reduced `shrink` times.

    Each pixel is the mean of the 2 x 2 around its place, so `source` should be two to three times
    as fine as `patch`.
    """
    rails, at, pairs = scratch
    rows, columns = (mesh.shape[0] - 1) * CELL, (mesh.shape[1] - 1) * CELL
    require(source, (max(source.shape[0], 2), max(source.shape[1], 2)))
    require(mesh, (*mesh.shape[:2], MESH_FIELDS))
    require(rails, (len(mesh), 5, columns))
    require(at, (columns,))
    require(pairs, (2, columns))
    require(patch, (3, rows, columns))
    _spread(mesh, shrink, rails)
    _sample(source.reshape(-1), source.shape[1], rails, at, pairs, patch)

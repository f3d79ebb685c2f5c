"""Resampling a note from a frame, with the lens and the light corrected on the way.

A mesh over the note holds, at each node, the frame's x and y and the gains for red, green, blue
and glow. Pixels are words: red in the low byte, then green, then blue.
"""

import math

import numpy as np

from notegate_kernels.jit import F32, I32, U8, U32, kernel, reads, require, writes

MESH_FIELDS = 6
CELL = 16
"""Output pixels from one node of the mesh to the next."""
_LANES = 0x00FF00FF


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


@kernel(reads("uint32", 1), "int64", reads("int32", 3), writes("uint32", 2), writes("uint8", 3))
def _sample(source: U32, width: int, rails: I32, taps: U32, patch: U8) -> None:
    # Three passes a row, so that all but the middle one's scattered reads are vectorised.
    i32, u32 = np.int32, np.uint32
    last_x, last_y = i32((width - 1) * 256 - 1), i32((source.size // width - 1) * 256 - 1)
    at, across, down = taps[0], taps[1], taps[2]
    nw, ne, sw, se = taps[3], taps[4], taps[5], taps[6]
    right, below, both = source[1:], source[width:], source[width + 1 :]
    for row in range(patch.shape[1]):
        upper, lower = rails[row // CELL], rails[row // CELL + 1]
        far = i32(2 * (row % CELL) + 1)
        near = i32(2 * CELL - far)
        for x in range(patch.shape[2]):
            px = min(max(i32(i32(upper[0, x] * near + lower[0, x] * far) >> 5), i32(0)), last_x)
            py = min(max(i32(i32(upper[1, x] * near + lower[1, x] * far) >> 5), i32(0)), last_y)
            at[x], across[x], down[x] = (py >> 8) * width + (px >> 8), px & 255, py & 255
        for x in range(patch.shape[2]):
            index = at[x]
            nw[x], ne[x], sw[x], se[x] = source[index], right[index], below[index], both[index]
        for x in range(patch.shape[2]):
            e, s = across[x], down[x]
            w, n = u32(256 - e), u32(256 - s)
            high = u32(u32((nw[x] & _LANES) * w + (ne[x] & _LANES) * e + 0x800080) >> 8) & _LANES
            low = u32(u32((sw[x] & _LANES) * w + (se[x] & _LANES) * e + 0x800080) >> 8) & _LANES
            green = ((nw[x] & 0xFF00) * w + (ne[x] & 0xFF00) * e) * n
            green += ((sw[x] & 0xFF00) * w + (se[x] & 0xFF00) * e) * s
            nw[x], ne[x] = high * n + low * s, u32(green) >> 16
        for channel in range(3):
            levels, shift = (ne if channel == 1 else nw), u32(16 if channel == 2 else 0)
            above, beneath, out = upper[2 + channel], lower[2 + channel], patch[channel, row]
            for x in range(patch.shape[2]):
                gain = u32(u32(above[x] * near + beneath[x] * far) >> 5)
                level = u32(levels[x] >> (shift & 16)) & 0xFFFF
                out[x] = min(u32(u32(level * gain + 0x8000) >> 16), u32(255))


def scratch_for(mesh: F32) -> tuple[I32, U32]:
    """The working memory that `resample` needs."""
    columns = (mesh.shape[1] - 1) * CELL
    return np.zeros((len(mesh), 5, columns), np.int32), np.zeros((7, columns), np.uint32)


def resample(source: U32, shrink: int, mesh: F32, scratch: tuple[I32, U32], patch: U8) -> None:
    """Fill `patch`'s three planes bilinearly from `source`, the frame reduced `shrink` times."""
    rails, taps = scratch
    rows, columns = (mesh.shape[0] - 1) * CELL, (mesh.shape[1] - 1) * CELL
    require(source, (max(source.shape[0], 2), max(source.shape[1], 2)))
    require(mesh, (*mesh.shape[:2], MESH_FIELDS))
    require(rails, (len(mesh), 5, columns))
    require(taps, (7, columns))
    require(patch, (3, rows, columns))
    _spread(mesh, shrink, rails)
    _sample(source.reshape(-1), source.shape[1], rails, taps, patch)

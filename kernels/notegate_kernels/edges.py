"""Edge counts by direction and by cell: the features that recognition compares.

Directions are signed and run clockwise from east, so turning a note end for end, or mirroring
it, only permutes the counts.
"""

from typing import Any

import numpy as np

from notegate_kernels.cells import CELL, COLUMNS, HEIGHT, ROWS, WIDTH, box_mean, box_scratch
from notegate_kernels.jit import F32, I8, I16, U8, inline, kernel, reads, require, writes

DIRECTIONS = 8
EDGES_SHAPE = (ROWS, COLUMNS, DIRECTIONS)
POOL = 4
POOLED = (ROWS // POOL) * (COLUMNS // POOL) * DIRECTIONS

CONTRAST_RADIUS = 2
"""Counts are divided by the mean count this many cells around, which undoes soil and shade."""
CONTRAST_FLOOR = 0.35
"""Share of the whole note's mean count added to that divisor, so that bare paper stays quiet."""
MEAN_RADIUS = 2
"""The mean this many cells around is taken off, leaving what is particular to each cell."""
GAIN = 160.0


@inline
def _positive(value: int | np.integer[Any]) -> np.int16:
    return max(np.int16(value), np.int16(0))


@kernel(reads("uint8", 2), writes("int16", 2), writes("int16", 2), writes("float32", 3))
def _count(grey: U8, smooth: I16, lines: I16, counts: F32) -> None:
    line = lines[DIRECTIONS]
    for y in range(HEIGHT):
        above, here, below = grey[max(y - 1, 0)], grey[y], grey[min(y + 1, HEIGHT - 1)]
        for x in range(WIDTH):
            line[x + 1] = above[x] + 2 * here[x] + below[x]
        line[0], line[WIDTH + 1] = line[1], line[WIDTH]
        out = smooth[y]
        for x in range(WIDTH):
            out[x + 1] = line[x] + 2 * line[x + 1] + line[x + 2]
        out[0], out[WIDTH + 1] = out[1], out[WIDTH]
    across, down = lines[DIRECTIONS], lines[DIRECTIONS + 1]
    for row in range(ROWS):
        for direction in range(DIRECTIONS):
            for x in range(WIDTH):
                lines[direction, x] = 0
        for y in range(row * CELL, (row + 1) * CELL):
            up, mid, low = smooth[max(y - 1, 0)], smooth[y], smooth[min(y + 1, HEIGHT - 1)]
            for x in range(WIDTH):
                across[x] = mid[x + 2] - mid[x]
                down[x] = low[x + 1] - up[x + 1]
            # A gradient is the sum of a part along an axis and a part along a diagonal.
            for first, along, other in ((0, across, down), (2, down, across)):
                ahead, behind = lines[first], lines[first + 4]
                for x in range(WIDTH):
                    rest = np.int16(abs(other[x]))
                    ahead[x] += _positive(along[x] - rest)
                    behind[x] += _positive(-along[x] - rest)
            for first, sign in ((1, 1), (3, -1)):
                ahead, behind = lines[first], lines[first + 4]
                for x in range(WIDTH):
                    a, b = np.int16(sign * across[x]), down[x]
                    ahead[x] += _positive(min(a, b))
                    behind[x] += _positive(-max(a, b))
        for direction in range(DIRECTIONS):
            sums, cells = lines[direction], counts[direction, row]
            weight = np.float32(2**0.5 if direction & 1 else 1.0)
            for c in range(COLUMNS):
                total = sums[4 * c] + sums[4 * c + 1] + sums[4 * c + 2] + sums[4 * c + 3]
                cells[c] = np.float32(np.int32(total)) * weight


@kernel(writes("float32", 3), writes("float32", 2), writes("int8", 3), writes("int8", 3))
def _normalise(counts: F32, scratch: F32, planes: I8, cells: I8) -> float:
    scale, mean = counts[DIRECTIONS], counts[DIRECTIONS + 1]
    overall = np.float32(0)
    for row in range(ROWS):
        for c in range(COLUMNS):
            total = np.float32(0)
            for direction in range(DIRECTIONS):
                total += counts[direction, row, c]
            mean[row, c] = total
            overall += total
    overall /= np.float32(ROWS * COLUMNS)
    box_mean(mean, CONTRAST_RADIUS, scratch, scale)
    floor = np.float32(CONTRAST_FLOOR * overall + 1)
    for row in range(ROWS):
        for c in range(COLUMNS):
            scale[row, c] = np.float32(GAIN * GAIN) / (scale[row, c] + floor)
    for direction in range(DIRECTIONS):
        plane, out = counts[direction], planes[direction]
        for row in range(ROWS):
            for c in range(COLUMNS):
                plane[row, c] = np.sqrt(plane[row, c] * scale[row, c])
        box_mean(plane, MEAN_RADIUS, scratch, mean)
        for row in range(ROWS):
            for c in range(COLUMNS):
                value = np.int32(plane[row, c] - mean[row, c])
                out[row, c] = min(max(value, np.int32(-127)), np.int32(127))
    source, target = planes.reshape(-1), cells.reshape(-1)
    for i in range(ROWS * COLUMNS):
        for direction in range(DIRECTIONS):
            target[i * DIRECTIONS + direction] = source[direction * ROWS * COLUMNS + i]
    return float(overall) / (2 * 16 * CELL * CELL)


class EdgeCounter:
    """Counts edges, in working memory that it keeps."""

    def __init__(self) -> None:
        self._smooth = np.zeros((HEIGHT, WIDTH + 2), np.int16)
        self._lines = np.zeros((DIRECTIONS + 2, WIDTH + 2), np.int16)
        self._counts = np.zeros((DIRECTIONS + 2, ROWS, COLUMNS), np.float32)
        self._scratch = box_scratch()
        self._planes = np.zeros((DIRECTIONS, ROWS, COLUMNS), np.int8)

    def count(self, grey: U8, cells: I8) -> float:
        """Fill `cells` from `grey`. Returns the mean slope, in grey levels a pixel."""
        require(grey, (HEIGHT, WIDTH))
        require(cells, EDGES_SHAPE)
        _count(grey, self._smooth, self._lines, self._counts)
        return _normalise(self._counts, self._scratch, self._planes, cells)


@kernel(reads("int8", 3), "boolean", writes("uint8", 2))
def _pool(cells: I8, mirrored: bool, pooled: U8) -> None:
    flat, upright, other = cells.reshape(-1), pooled[0], pooled[1]
    line, run, across = COLUMNS * DIRECTIONS, POOL * DIRECTIONS, COLUMNS // POOL
    for group in range(POOLED // DIRECTIONS):
        start = group // across * POOL * line + group % across * run
        for direction in range(DIRECTIONS):
            total = np.int16(0)
            for y in range(POOL):
                for x in range(POOL):
                    at = np.uint64(start) + np.uint64(y * line + x * DIRECTIONS + direction)
                    total = np.int16(total + _positive(flat[at]))
            upright[group * DIRECTIONS + direction] = min(total >> 2, 255)
    if mirrored:
        other[:] = upright
        for group in range(POOLED // DIRECTIONS):
            opposite = group ^ (across - 1)
            for direction in range(DIRECTIONS):
                source = opposite * DIRECTIONS + (4 - direction) % DIRECTIONS
                upright[group * DIRECTIONS + direction] = other[source]
    words, turned_words = upright.view(np.uint32), other.view(np.uint32)
    for i in range(POOLED // 4):
        turned_words[i] = words[POOLED // 4 - 1 - i]


def pool(cells: I8, pooled: U8, *, mirrored: bool = False) -> None:
    """The network's input: a quarter of the sum of the positive values in each 4 x 4 cells.

    The first row of `pooled` is of the note, or its mirror image; the second of that end for end.
    """
    require(cells, EDGES_SHAPE)
    require(pooled, (2, POOLED))
    _pool(cells, mirrored, pooled)


def turned(cells: I8) -> I8:
    """The cells of the same note turned end for end.

    Reversing them four bytes at a time reverses the cells and swaps opposite directions.
    """
    words = cells.reshape(-1).view(np.uint32)
    return words[::-1].copy().view(np.int8).reshape(cells.shape)


_MIRRORED = (4 - np.arange(DIRECTIONS)) % DIRECTIONS


def mirrored(cells: I8) -> I8:
    """The cells of the same note mirrored left to right."""
    return np.ascontiguousarray(cells[:, ::-1, _MIRRORED])

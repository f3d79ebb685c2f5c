"""Edge counts by direction and by cell: the features that recognition compares.

Directions are signed and run clockwise from east, so turning a note end for end, or mirroring
it, only permutes the counts.
"""

from typing import Any

import numpy as np

from notegate_kernels.cells import CELL, COLUMNS, HEIGHT, ROWS, WIDTH, box_mean, box_scratch
from notegate_kernels.jit import F32, I8, I16, U8, inline, kernel, reads, require, writes, zeros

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

_LEFT, _STEP = 32, WIDTH + 64
_BYTE_ONES, _LOW_BYTES = np.uint64(0x0101010101010101), np.uint64(0x00FF00FF00FF00FF)
Whole = int | np.integer[Any]


@inline
def _positive(value: Whole) -> np.int16:
    return max(np.int16(value), np.int16(0))


@inline
def _add_parts(
    ahead: np.int16, behind: np.int16, forward: Whole, backward: Whole
) -> tuple[np.int16, np.int16]:
    return np.int16(ahead + _positive(forward)), np.int16(behind + _positive(backward))


@kernel(reads("uint8", 2), writes("int16", 1), writes("int16", 1), writes("float32", 3))
def _count(grey: U8, smooth: I16, lines: I16, counts: F32) -> None:
    """`smooth` has a repeated border. Rows lie a fixed step apart in flat arrays, so that the
    compiler can tell that they do not overlap, and keeps all eight sums in registers."""
    at = np.uint64
    for y in range(HEIGHT):
        above, here, below = grey[max(y - 1, 0)], grey[y], grey[min(y + 1, HEIGHT - 1)]
        for x in range(WIDTH):
            lines[_LEFT + x] = above[x] + 2 * here[x] + below[x]
        lines[_LEFT - 1], lines[_LEFT + WIDTH] = lines[_LEFT], lines[_LEFT + WIDTH - 1]
        out = smooth[(y + 1) * _STEP :]
        for x in range(_LEFT, _LEFT + WIDTH):
            out[x] = lines[x - 1] + 2 * lines[x] + lines[x + 1]
        out[_LEFT - 1], out[_LEFT + WIDTH] = out[_LEFT], out[_LEFT + WIDTH - 1]
    for x in range(_STEP):
        smooth[x], smooth[(HEIGHT + 1) * _STEP + x] = smooth[_STEP + x], smooth[HEIGHT * _STEP + x]
    quads, flat = lines.view(np.uint64), counts.reshape(-1)
    for row in range(ROWS):
        band = smooth[row * CELL * _STEP :]
        for x in range(WIDTH):
            e = se = s = sw = w = nw = n = ne = np.int16(0)
            for y in range(1, CELL + 1):
                i = y * _STEP + _LEFT + x
                across = np.int16(band[i + 1] - band[i - 1])
                down = np.int16(band[i + _STEP] - band[i - _STEP])
                back = np.int16(-across)
                wide, tall = max(across, back), max(down, np.int16(-down))
                # A gradient is the sum of a part along an axis and a part along a diagonal.
                e, w = _add_parts(e, w, across - tall, back - tall)
                s, n = _add_parts(s, n, down - wide, -down - wide)
                se, nw = _add_parts(se, nw, min(across, down), -max(across, down))
                sw, ne = _add_parts(sw, ne, min(back, down), -max(back, down))
            lines[x], lines[WIDTH + x], lines[2 * WIDTH + x], lines[3 * WIDTH + x] = e, se, s, sw
            lines[4 * WIDTH + x], lines[5 * WIDTH + x] = w, nw
            lines[6 * WIDTH + x], lines[7 * WIDTH + x] = n, ne
        for direction in range(DIRECTIONS):
            weight = np.float32(2**0.5 if direction & 1 else 1.0)
            source, target = at(direction * COLUMNS), at((direction * ROWS + row) * COLUMNS)
            for c in range(COLUMNS):
                # Four sums of at most 16,320 each, added within one word.
                pairs = quads[source + at(c)]
                pairs = np.uint32(pairs + (pairs >> at(32)))
                total = np.int32((pairs & 0xFFFF) + (pairs >> 16))
                flat[target + at(c)] = np.float32(total) * weight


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
        self._smooth = zeros((HEIGHT + 2) * _STEP, np.int16)
        self._lines = zeros(DIRECTIONS * WIDTH, np.int16)
        self._counts = zeros((DIRECTIONS + 2, ROWS, COLUMNS), np.float32)
        self._scratch = box_scratch()
        self._planes = zeros((DIRECTIONS, ROWS, COLUMNS), np.int8)

    def count(self, grey: U8, cells: I8) -> float:
        """Fill `cells` from `grey`. Returns the mean slope, in grey levels a pixel."""
        require(grey, (HEIGHT, WIDTH))
        require(cells, EDGES_SHAPE)
        _count(grey, self._smooth, self._lines, self._counts)
        return _normalise(self._counts, self._scratch, self._planes, cells)


@inline
def _quarter(sums: np.uint64) -> Any:
    """A quarter of each lane, and 255 at most. Sixteen cells sum to less than 2048."""
    overflows = sums >> np.uint64(10) & _LOW_BYTES & _BYTE_ONES
    return (sums >> np.uint64(2) | overflows * np.uint64(255)) & _LOW_BYTES


@kernel(reads("int8", 3), "boolean", writes("uint8", 2))
def _pool(cells: I8, mirrored: bool, pooled: U8) -> None:
    """A cell's eight directions are one word, and are summed as two sets of four 16-bit lanes."""
    source, upright, other = cells.reshape(-1).view(np.uint64), pooled[0], pooled[1]
    across, groups = COLUMNS // POOL, upright.view(np.uint64)
    for row in range(ROWS // POOL):
        band = source[row * POOL * COLUMNS :]
        for column in range(across):
            even = odd = np.uint64(0)
            for y in range(POOL):
                for x in range(POOL):
                    word = band[y * COLUMNS + column * POOL + x]
                    word &= ~((word >> np.uint64(7) & _BYTE_ONES) * np.uint64(255))
                    even += word & _LOW_BYTES
                    odd += word >> np.uint64(8) & _LOW_BYTES
            groups[row * across + column] = _quarter(even) | _quarter(odd) << np.uint64(8)
    if mirrored:
        other[:] = upright
        for group in range(POOLED // DIRECTIONS):
            opposite = group ^ (across - 1)
            for direction in range(DIRECTIONS):
                mirror = opposite * DIRECTIONS + (4 - direction) % DIRECTIONS
                upright[group * DIRECTIONS + direction] = other[mirror]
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

"""Canny's edge detector as SLCRec sets it up, in 8-, 16- and 32-bit integers.

Smoothed grey has four bits of fraction and Sobel's operator a gain of eight, so a gradient is 128
times the slope.
"""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from notegate_kernels.jit import F32, I16, I32, U8, U16, inline, kernel, reads, require, writes

GAUSSIAN = (85, 60, 21, 4)
"""Sigma 1.2 in 256ths, from the centre outwards. The other 8 of the 15 taps round to zero."""
GRADIENT_PER_SLOPE = 128

T = TypeVar("T", bound=np.generic)

_G0, _G1, _G2, _G3 = GAUSSIAN
_TAN_22_5 = 13573  # In 32768ths.
_FAINT, _CLEAR, _EDGE, _LINK = 1, 2, 4, 8  # A _LINK joins edges but is too faint to count.


@dataclass(frozen=True)
class Thresholds:
    """Slopes, in grey levels per pixel.

    A ridge above `lower` is followed if it leads to one above `upper`, and is an edge wherever it
    is above `suppression`.
    """

    lower: float
    suppression: float
    upper: float

    def __post_init__(self) -> None:
        if not 0 <= self.lower <= self.suppression <= self.upper <= 255:
            raise ValueError(f"{self} are out of order")


class Canny:
    """The detector with its working arrays, for pictures of one width. One per thread."""

    def __init__(self, most_rows: int, columns: int, thresholds: Thresholds) -> None:
        if columns < 8 or columns % 8:
            raise ValueError(f"the width must be a multiple of 8, not {columns}")
        slopes = thresholds.lower, thresholds.suppression, thresholds.upper
        self._limits = np.array([(s * GRADIENT_PER_SLOPE) ** 2 for s in slopes], np.int32)
        self._columns = columns
        self._line = np.zeros(columns + 6, np.uint16)
        self._grey, self._marks, self._seeds = np.zeros((3, most_rows, columns), np.uint8)
        self._smooth = np.zeros((most_rows, columns), np.int16)
        self._strength = np.zeros(most_rows * columns, np.int32)

    def edges(self, grey: U8, rows: int) -> U8:
        """1 on each edge of `grey` stretched to `rows` rows. The next call overwrites it."""
        require(grey, (max(len(grey), 1), self._columns))
        if not 3 <= rows <= len(self._marks):
            raise ValueError(f"cannot work on {rows} rows")
        marks = self._marks[:rows]
        _stretch(grey, self._grey[:rows])
        _smooth(self._grey[:rows], self._line, self._smooth[:rows])
        _mark_ridges(self._smooth[:rows], self._limits, self._strength, self._seeds[:rows], marks)
        _link(marks, self._seeds[:rows], self._strength)
        return marks


def share_by_band(edges: U8, out: F32) -> None:
    """Count the edges in as many equal bands of rows as `out` has places, over the most in any."""
    _share_by_band(edges, out)


@inline
def _blend(centre: int, first: int, second: int, third: int) -> int:
    return _G0 * centre + _G1 * first + _G2 * second + _G3 * third


@inline
def _three_rows(flat: NDArray[T], columns: int) -> tuple[NDArray[T], NDArray[T], NDArray[T]]:
    """Views a row apart. One long loop over them has one scalar tail, not one a row."""
    return flat, flat[columns:], flat[2 * columns :]


@inline
def _clear_border(picture: NDArray[T]) -> None:
    picture[0], picture[-1], picture[:, 0], picture[:, -1] = 0, 0, 0, 0


@kernel(reads("uint8", 2), writes("uint8", 2))
def _stretch(grey: U8, out: U8) -> None:
    last = len(grey) - 1
    for row in range(len(out)):
        place = min(max(((2 * row + 1) * len(grey) * 128) // len(out) - 128, 0), last * 256)
        above, below, target = grey[place >> 8], grey[min((place >> 8) + 1, last)], out[row]
        share = np.uint16(place & 255)
        for x in range(target.size):
            target[x] = np.uint16(above[x] * (256 - share) + below[x] * share + 128) >> 8


@kernel(reads("uint8", 2), writes("uint16", 1), writes("int16", 2))
def _smooth(grey: U8, line: U16, out: I16) -> None:
    rows, columns = grey.shape
    for y in range(rows):
        up3, up2, up1 = grey[max(y - 3, 0)], grey[max(y - 2, 0)], grey[max(y - 1, 0)]
        down1, down2 = grey[min(y + 1, rows - 1)], grey[min(y + 2, rows - 1)]
        here, down3, target = grey[y], grey[min(y + 3, rows - 1)], out[y]
        for x in range(columns):
            line[x + 3] = _blend(here[x], up1[x] + down1[x], up2[x] + down2[x], up3[x] + down3[x])
        for x in range(3):
            line[x], line[columns + 3 + x] = line[3], line[columns + 2]
        for x in range(columns):
            total = _blend(
                line[x + 3],
                line[x + 2] + line[x + 4],
                line[x + 1] + line[x + 5],
                line[x] + line[x + 6],
            )
            target[x] = np.uint32(total + 2048) >> 12


@kernel(
    reads("int16", 2), reads("int32", 1), writes("int32", 1), writes("uint8", 2), writes("uint8", 2)
)
def _mark_ridges(smooth: I16, limits: I32, strength: I32, directions: U8, marks: U8) -> None:
    """Grade each pixel whose gradient is a maximum across the edge. The border has none."""
    columns = smooth.shape[1]
    inner = smooth.size - 2 * columns - 2
    up, here, down = _three_rows(smooth.ravel(), columns)
    above, square, below = _three_rows(strength, columns)
    direction, mark = directions.ravel(), marks.ravel()[columns:]
    for x in range(inner):
        # Numba widens every result to 64 bits. The casts keep the lanes narrow.
        falling, rising = np.int16(down[x + 2] - up[x]), np.int16(up[x + 2] - down[x])
        across = np.int16(falling + rising + 2 * np.int16(here[x + 2] - here[x]))
        along = np.int16(falling - rising + 2 * np.int16(down[x + 1] - up[x + 1]))
        wide, tall = max(across, np.int16(-across)), max(along, np.int16(-along))
        square[x + 1] = np.int32(wide * wide) + np.int32(tall * tall)
        level = np.int32(wide * _TAN_22_5) >= np.int32(tall * 32768)
        upright = np.int32(tall * _TAN_22_5) >= np.int32(wide * 32768)
        diagonal = np.uint8(2 + ((across < 0) != (along < 0)))
        direction[x] = np.uint8(0) if level else np.uint8(1) if upright else diagonal
    _clear_border(strength[: smooth.size].reshape(smooth.shape))
    lower, suppression, upper = limits[0], limits[1], limits[2]
    for x in range(inner):
        way, own = direction[x], square[x + 1]
        # All four ways are compared, since choosing the neighbours first would not vectorise.
        ridge = (own > lower) & (
            (way == 0) & (own > square[x]) & (own >= square[x + 2])
            | (way == 1) & (own > above[x + 1]) & (own >= below[x + 1])
            | (way == 2) & (own > above[x]) & (own >= below[x + 2])
            | (way == 3) & (own > above[x + 2]) & (own >= below[x])
        )
        grade = _FAINT + (own > suppression) * (_CLEAR - _FAINT) + (own > upper) * (_EDGE - _CLEAR)
        mark[x + 1] = np.uint8(grade) * ridge
    _clear_border(marks)


@kernel(writes("uint8", 2), writes("uint8", 2), writes("int32", 1))
def _link(marks: U8, seeds: U8, stack: I32) -> None:
    """Hysteresis. Only weak pixels beside an edge start a walk, which spares the branches."""
    columns = marks.shape[1]
    flat, starts, top = marks.ravel(), seeds.ravel(), 0
    up, here, down = _three_rows(flat, columns)
    seed = starts[columns:]
    for x in range(marks.size - 2 * columns - 2):
        around = up[x] | up[x + 1] | up[x + 2] | here[x] | here[x + 2]
        around |= down[x] | down[x + 1] | down[x + 2]
        seed[x + 1] = ((around & _EDGE) != 0) & ((here[x + 1] & (_FAINT | _CLEAR)) != 0)
    _clear_border(seeds)
    for word, any_seed in enumerate(starts.view(np.uint64)):
        if any_seed:
            for at in range(8 * word, 8 * word + 8):
                stack[top] = at
                top += starts[at]
    for at in stack[:top]:
        flat[at] = _EDGE if flat[at] == _CLEAR else _LINK
    while top:
        top -= 1
        centre = stack[top]
        for row in (centre - columns, np.int64(centre), centre + columns):
            for step in range(3):
                near = np.uint64(row + step - 1)
                if flat[near] & (_FAINT | _CLEAR):
                    flat[near] = _EDGE if flat[near] == _CLEAR else _LINK
                    stack[top] = near
                    top += 1
    for at in range(flat.size):
        flat[at] = flat[at] == _EDGE


@kernel(reads("uint8", 2), writes("float32", 1))
def _share_by_band(edges: U8, counts: F32) -> None:
    counts[:] = 0
    if counts.size:
        for y in range(len(edges)):
            total = np.int32(0)
            for x in range(edges.shape[1]):
                total = np.int32(total + edges[y, x])
            counts[(2 * y + 1) * counts.size // (2 * len(edges))] += total
        counts /= max(counts.max(), np.float32(1))

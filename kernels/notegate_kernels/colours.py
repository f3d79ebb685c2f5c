"""A note's colour pattern: how each cell's hue differs from its surroundings.

A colour cast, soil or a lamp's fall-off changes the hue of a whole area, so it drops out. The two
channels are R - B and R + B - 2G, each over the brightness.
"""

import numpy as np

from notegate_kernels.cells import CELL, COLUMNS, HEIGHT, ROWS, WIDTH, box_mean, box_scratch
from notegate_kernels.jit import F32, I8, U8, U16, kernel, reads, require, writes, zeros

COLOURS_SHAPE = (ROWS, COLUMNS, 2)

SMOOTH_RADIUS = 1
"""Cameras and JPEG keep less detail in colour than in brightness."""
SURROUND_RADIUS = 6
CONTRAST_RADIUS = 4
CONTRAST_FLOOR = 0.5
"""Share of the note's mean colour contrast added to the local one before dividing by it."""
DARK = 0.3
"""Added to the brightness (3 for the average cell), as very dark cells have no telling hue."""
GAIN = 48.0


@kernel(
    reads("uint8", 3),
    writes("uint16", 1),
    writes("float32", 3),
    writes("float32", 2),
    writes("int8", 3),
)
def _pattern(patch: U8, line: U16, planes: F32, scratch: F32, out: I8) -> tuple[float, float]:
    for channel in range(3):
        for row in range(ROWS):
            y = row * CELL
            for x in range(WIDTH):
                upper = patch[channel, y, x] + patch[channel, y + 1, x]
                line[x] = upper + patch[channel, y + 2, x] + patch[channel, y + 3, x]
            for c in range(COLUMNS):
                total = line[4 * c] + line[4 * c + 1] + line[4 * c + 2] + line[4 * c + 3]
                planes[channel, row, c] = np.int32(total)
    count = ROWS * COLUMNS
    first, second, third = planes[0].reshape(-1), planes[1].reshape(-1), planes[2].reshape(-1)
    red = green = blue = np.float32(1)
    for i in range(count):
        red, green, blue = red + first[i], green + second[i], blue + third[i]
    brightness = (red + green + blue) / (3 * HEIGHT * WIDTH)
    red, green, blue = np.float32(count / red), np.float32(count / green), np.float32(count / blue)
    for i in range(count):
        r, g, b = first[i] * red, second[i] * green, third[i] * blue
        scale = np.float32(3) / (r + g + b + np.float32(DARK))
        first[i] = (r - b) * scale * np.float32(2**-0.5)
        second[i] = (r + b - g - g) * scale * np.float32(6**-0.5)
    for channel in range(2):
        box_mean(planes[channel], SURROUND_RADIUS, scratch, planes[2])
        box_mean(planes[channel], SMOOTH_RADIUS, scratch, planes[channel])
        values = planes[channel].reshape(-1)
        for i in range(count):
            values[i] -= third[i]
    contrast = np.float32(0)
    for i in range(count):
        third[i] = np.sqrt(first[i] * first[i] + second[i] * second[i])
        contrast += third[i]
    contrast /= np.float32(count)
    box_mean(planes[2], CONTRAST_RADIUS, scratch, planes[2])
    floor = np.float32(CONTRAST_FLOOR * contrast + 1e-4)
    flat = out.reshape(-1)
    for i in range(count):
        scale = np.float32(GAIN) / (third[i] + floor)
        flat[2 * i] = min(max(np.int32(first[i] * scale), np.int32(-127)), np.int32(127))
        flat[2 * i + 1] = min(max(np.int32(second[i] * scale), np.int32(-127)), np.int32(127))
    return float(brightness), float(contrast)


class ColourReader:
    """Reads colour patterns, in working memory that it keeps."""

    def __init__(self) -> None:
        self._line = zeros(WIDTH, np.uint16)
        self._planes = zeros((3, ROWS, COLUMNS), np.float32)
        self._scratch = box_scratch()

    def read(self, patch: U8, cells: I8) -> tuple[float, float]:
        """Fill `cells`. Returns the mean level, and the mean colour contrast (0 for grey)."""
        require(patch, (3, HEIGHT, WIDTH))
        require(cells, COLOURS_SHAPE)
        return _pattern(patch, self._line, self._planes, self._scratch, cells)

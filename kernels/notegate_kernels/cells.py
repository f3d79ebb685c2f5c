"""The grid of 4 x 4 pixel cells on which a note's edges and colours are described."""

import numpy as np

from notegate_kernels.jit import F32, kernel, reads, writes, zeros

HEIGHT, WIDTH = 128, 256
CELL = 4
ROWS, COLUMNS = HEIGHT // CELL, WIDTH // CELL

MOST_RADIUS = 6
_LINE = COLUMNS + 16
"""Room for that radius on both sides, in whole cache lines."""


def box_scratch() -> F32:
    """Working memory for `box_mean`."""
    return zeros((ROWS + 1, _LINE), np.float32)


@kernel(reads("float32", 2), "int64", writes("float32", 2), writes("float32", 2))
def box_mean(plane: F32, radius: int, scratch: F32, out: F32) -> None:
    """For other kernels: the mean of each square of 2 * radius + 1 cells, borders repeated.

    `out` may be `plane`.
    """
    source, sums, target = plane.reshape(-1), scratch.reshape(-1), out.reshape(-1)
    at = np.uint64
    sums[:_LINE] = 0
    for step in range(-radius - 1, radius):
        for c in range(COLUMNS):
            sums[MOST_RADIUS + c] += source[at(max(step, 0) * COLUMNS) + at(c)]
    for row in range(ROWS):
        enters, leaves = min(row + radius, ROWS - 1), max(row - radius - 1, 0)
        last, line = row * _LINE + MOST_RADIUS, (row + 1) * _LINE + MOST_RADIUS
        for c in range(COLUMNS):
            change = source[at(enters * COLUMNS) + at(c)] - source[at(leaves * COLUMNS) + at(c)]
            sums[last + _LINE + c] = sums[last + c] + change
        first, final = sums[line], sums[line + COLUMNS - 1]
        for c in range(MOST_RADIUS):
            sums[line - MOST_RADIUS + c], sums[line + COLUMNS + c] = first, final
    share = np.float32(1 / (2 * radius + 1) ** 2)
    target[:] = 0
    for step in range(MOST_RADIUS - radius, MOST_RADIUS + radius + 1):
        for row in range(ROWS):
            for c in range(COLUMNS):
                target[row * COLUMNS + c] += sums[at((row + 1) * _LINE + step) + at(c)] * share

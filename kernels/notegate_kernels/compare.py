"""How well a note, already laid over a reference, agrees with it: overall and part by part."""

import numpy as np

from notegate_kernels.cells import COLUMNS, ROWS
from notegate_kernels.colours import COLOURS_SHAPE
from notegate_kernels.edges import DIRECTIONS, EDGES_SHAPE
from notegate_kernels.jit import F32, I8, U8, inline, kernel, reads, require, writes, zeros

TILE = 4
TILE_ROWS, TILE_COLUMNS = ROWS // TILE, COLUMNS // TILE
EDGES, COLOURS = 0, 3
"""Where each kind's three sums start in the table: note x reference, note², reference²."""

RIM = 2
"""Cells at the border are left out: every note has an outline, and a loose crop shows the table."""
QUIET = 0.25
"""Share of an average area's energy at which a region's own evidence counts half. A region with
no print on it takes the whole note's correlation."""


@inline
def _add_tiles(note: I8, reference: I8, seen: U8, depth: int, lines: F32, table: F32) -> None:
    """Fill three summed-area tables over the tiles."""
    a, b = note.reshape(ROWS, -1), reference.reshape(ROWS, -1)
    for tile_row in range(TILE_ROWS):
        lines[:] = 0
        for row in range(max(tile_row * TILE, RIM), min((tile_row + 1) * TILE, ROWS - RIM)):
            for c in range(COLUMNS):
                both = mine = theirs = np.int32(0)
                for k in range(depth):
                    x, y = np.int32(a[row, c * depth + k]), np.int32(b[row, c * depth + k])
                    both, mine = np.int32(both + x * y), np.int32(mine + x * x)
                    theirs = np.int32(theirs + y * y)
                weight = np.float32(seen[row, c])
                lines[0, c] += weight * np.float32(both)
                lines[1, c] += weight * np.float32(mine)
                lines[2, c] += weight * np.float32(theirs)
        for kind in range(3):
            for c in range(RIM):
                lines[kind, c] = lines[kind, COLUMNS - 1 - c] = 0
            along = np.float32(0)
            for column in range(TILE_COLUMNS):
                for c in range(TILE):
                    along += lines[kind, column * TILE + c]
                table[kind, tile_row + 1, column + 1] = table[kind, tile_row, column + 1] + along


@inline
def _area(table: F32, kind: int, top: int, left: int, bottom: int, right: int) -> float:
    inside = table[kind, bottom, right] - table[kind, top, right]
    return float(inside - table[kind, bottom, left] + table[kind, top, left])


@kernel(reads("float32", 3), *["int64"] * 5, "float64")
def _correlation(
    table: F32, kind: int, top: int, left: int, bottom: int, right: int, prior: float
) -> float:
    both = _area(table, kind, top, left, bottom, right)
    mine = max(_area(table, kind + 1, top, left, bottom, right), 0.0)
    theirs = max(_area(table, kind + 2, top, left, bottom, right), 0.0)
    share = (bottom - top) * (right - left) / (TILE_ROWS * TILE_COLUMNS)
    all_mine, all_theirs = table[kind + 1, -1, -1] * share, table[kind + 2, -1, -1] * share
    # Print that is missing must count against the note, so it is never taken to be fainter
    # than half of what the reference leads one to expect.
    mine = max(mine, theirs * all_mine / (4 * all_theirs + 1))
    average = (all_mine * all_theirs) ** 0.5 + 1
    whole = table[kind, -1, -1] * share / average
    return float((both + prior * average * whole) / ((mine * theirs) ** 0.5 + prior * average + 1))


@kernel(
    *[reads("int8", 3)] * 4,
    reads("uint8", 2),
    writes("float32", 2),
    writes("float32", 3),
    writes("float32", 2),
)
def _compare(
    edges: I8,
    their_edges: I8,
    colours: I8,
    their_colours: I8,
    seen: U8,
    lines: F32,
    table: F32,
    halves: F32,
) -> tuple[float, float, float]:
    _add_tiles(edges, their_edges, seen, DIRECTIONS, lines, table[:COLOURS])
    _add_tiles(colours, their_colours, seen, 2, lines, table[COLOURS:])
    rows, columns = TILE_ROWS, TILE_COLUMNS
    for kind, out in ((EDGES, halves[0]), (COLOURS, halves[1])):
        out[0] = _correlation(table, kind, 0, 0, rows, columns // 2, 0.0)
        out[1] = _correlation(table, kind, 0, columns // 2, rows, columns, 0.0)
        out[2] = _correlation(table, kind, 0, 0, rows // 2, columns, 0.0)
        out[3] = _correlation(table, kind, rows // 2, 0, rows, columns, 0.0)
    covered = np.int32(0)
    for flag in seen.reshape(-1):
        covered = np.int32(covered + flag)
    return (
        _correlation(table, EDGES, 0, 0, rows, columns, 0.0),
        _correlation(table, COLOURS, 0, 0, rows, columns, 0.0),
        covered / (ROWS * COLUMNS),
    )


@kernel(reads("float32", 3), "int64", "int64", writes("float32", 1))
def _regions(table: F32, down: int, across: int, out: F32) -> None:
    columns = TILE_COLUMNS // across
    for region in range(out.size):
        top, left = region // columns * down, region % columns * across
        out[region] = _correlation(table, EDGES, top, left, top + down, left + across, QUIET)


class Comparer:
    """Compares cells, and keeps the sums of the last comparison."""

    def __init__(self) -> None:
        self._lines = zeros((3, COLUMNS), np.float32)
        self._table = zeros((6, TILE_ROWS + 1, TILE_COLUMNS + 1), np.float32)
        self.halves = zeros((2, 4), np.float32)
        """The edges' and the colours' correlation in the left, right, top and bottom half."""

    def compare(
        self, edges: I8, their_edges: I8, colours: I8, their_colours: I8, seen: U8
    ) -> tuple[float, float, float]:
        """The correlation of the edges and of the colours, over the `seen` cells inside the rim,
        and the share of cells seen. Fills `halves` too."""
        if not (
            edges.shape == their_edges.shape == EDGES_SHAPE
            and colours.shape == their_colours.shape == COLOURS_SHAPE
        ):
            raise ValueError("these are not the cells of two notes")
        require(seen, (ROWS, COLUMNS))
        return _compare(
            edges, their_edges, colours, their_colours, seen, self._lines, self._table, self.halves
        )

    def regions(self, rows: int, columns: int) -> list[float]:
        """The edges' correlation in each region of a grid, row by row."""
        if TILE_ROWS % rows or TILE_COLUMNS % columns:
            raise ValueError(f"the tiles do not divide into {rows} by {columns} regions")
        out = np.empty(rows * columns, np.float32)
        _regions(self._table, TILE_ROWS // rows, TILE_COLUMNS // columns, out)
        return list(out.tolist())

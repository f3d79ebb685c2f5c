"""Laying a note over a reference, block by block.

A *mesh* says where the reference's block corners lie in the note: a shift down and a shift
across, in cells. It starts as a quadratic, which covers crop, skew and perspective, and is then
bent block by block to follow creases.
"""

from itertools import combinations

import numpy as np

from notegate_kernels.cells import COLUMNS, ROWS
from notegate_kernels.edges import DIRECTIONS, EDGES_SHAPE
from notegate_kernels.jit import F32, I8, I16, inline, kernel, reads, require, writes, zeros

BLOCK = 8
BLOCK_ROWS, BLOCK_COLUMNS = ROWS // BLOCK, COLUMNS // BLOCK
REACH_DOWN, REACH_ACROSS = 6, 8
"""The furthest that a block is looked for, in cells."""
BEND = 2
"""The same for a note that lies nearly right."""
TERMS = 6
MESH_SHAPE = (2, BLOCK_ROWS + 1, BLOCK_COLUMNS + 1)

_RUN = BLOCK * DIRECTIONS
_BLOCK_VALUES = BLOCK * _RUN
_STRIPS = COLUMNS - BLOCK + 1 + 2 * REACH_ACROSS
_STRIP_VALUES = (ROWS + 2 * REACH_DOWN) * _RUN
_STIFFNESS = np.array([0.001, 0.003, 0.003, 0.02, 0.1, 0.3])
_PULLS = np.array([0.001, 0.03, 0.08, 0.2])
_BEND_PULL, _BEND_DRAG = 0.03, 0.03
_BLOCKS = BLOCK_ROWS * BLOCK_COLUMNS
_PLACES = (
    (2 * np.indices((BLOCK_ROWS, BLOCK_COLUMNS)).reshape(2, -1) + 1)
    / [[BLOCK_ROWS], [BLOCK_COLUMNS]]
    - 1
).astype(np.float32)
"""Each block's middle, as (v, u)."""
_TRIOS = np.array(list(combinations(range(_BLOCKS), 3)))
_CORNERS = np.stack([np.ones(_TRIOS.shape), _PLACES[1, _TRIOS], _PLACES[0, _TRIOS]], axis=2)
_WIDE = np.flatnonzero(np.abs(np.linalg.det(_CORNERS)) > 0.7)[::7]
_TRIOS, _THROUGH = _TRIOS[_WIDE], np.linalg.inv(_CORNERS[_WIDE]).astype(np.float32)
"""Triples of blocks that span a wide triangle, and what turns their shifts into a plane."""


@inline
def _terms_at(v: float, u: float) -> tuple[float, float, float, float, float, float]:
    """A field's terms at a place; v runs down and u across, each from -1 to 1."""
    v, u = np.float64(v), np.float64(u)
    return 1.0, u, v, u * v, u * u - 1 / 3, v * v - 1 / 3


@inline
def _shift_at(field: F32, v: float, u: float) -> tuple[float, float]:
    terms = _terms_at(v, u)
    down = across = 0.0
    for k in range(TERMS):
        down += field[0, k] * terms[k]
        across += field[1, k] * terms[k]
    return down, across


@inline
def _energy(cells: I8) -> float:
    flat = cells.reshape(-1)
    total = np.int32(0)
    for i in range(ROWS * COLUMNS * DIRECTIONS):
        total = np.int32(total + np.int32(flat[i]) * np.int32(flat[i]))
    return float(total)


@kernel(reads("int8", 3), writes("int8", 2), writes("int8", 2))
def _cut_strips(cells: I8, padded: I8, strips: I8) -> float:
    """Copy out every strip one block wide, so that a block at any shift is one run of memory."""
    flat = cells.reshape(ROWS, COLUMNS * DIRECTIONS)
    for row in range(ROWS):
        for i in range(COLUMNS * DIRECTIONS):
            padded[row, REACH_ACROSS * DIRECTIONS + i] = flat[row, i]
    source, target = padded.view(np.uint64), strips.view(np.uint64)
    for strip in range(_STRIPS):
        for row in range(ROWS):
            for i in range(BLOCK):
                target[strip, (row + REACH_DOWN) * BLOCK + i] = source[row, strip + i]
    return _energy(cells)


@kernel(
    reads("int8", 2),
    "float64",
    reads("int8", 3),
    "int64",
    "int64",
    writes("int16", 1),
    writes("float32", 4),
)
def _correlate(
    strips: I8, energy: float, reference: I8, down: int, across: int, block: I16, dots: F32
) -> None:
    """Each block's dot product at each shift, scaled so that a perfect match averages 1."""
    flat = reference.reshape(ROWS, COLUMNS * DIRECTIONS)
    unit = np.float32(_BLOCKS / ((energy * _energy(reference)) ** 0.5 + 1))
    for row in range(BLOCK_ROWS):
        for column in range(BLOCK_COLUMNS):
            for y in range(BLOCK):
                for i in range(_RUN):
                    block[y * _RUN + i] = flat[row * BLOCK + y, column * _RUN + i]
            for x in range(REACH_ACROSS - across, REACH_ACROSS + across + 1):
                strip = np.uint64(column * BLOCK + x)
                for y in range(REACH_DOWN - down, REACH_DOWN + down + 1):
                    start = np.uint64((row * BLOCK + y) * _RUN)
                    total = np.int32(0)
                    for i in range(_BLOCK_VALUES):
                        seen = strips[strip, start + np.uint64(i)]
                        total = np.int32(total + np.int32(seen) * np.int32(block[i]))
                    dots[row, column, y, x] = np.float32(total) * unit


@inline
def _vertex(before: float, peak: float, after: float) -> float:
    """How far from the middle of three samples a parabola through them peaks."""
    bend = 2 * peak - before - after
    return min(max((after - before) / (2 * bend), -0.5), 0.5) if bend > 0 else 0.0


@inline
def _solve(system: F32, field: F32) -> None:
    """Gauss-Jordan on normal equations, which are positive definite, with two right sides."""
    for k in range(TERMS):
        for i in range(TERMS):
            if i != k:
                factor = system[i, k] / system[k, k]
                for j in range(TERMS + 2):
                    system[i, j] -= factor * system[k, j]
    for k in range(TERMS):
        field[0, k] = system[k, TERMS] / system[k, k]
        field[1, k] = system[k, TERMS + 1] / system[k, k]


@kernel(reads("float32", 2), "float64", "float64", "float64", "int64", "int64")
def _peak(
    dots: F32, pull: float, aim_y: float, aim_x: float, down: int, across: int
) -> tuple[float, float, float]:
    """A block's best shift and its dot product; each squared cell from the aim costs `pull`."""
    top, bottom = REACH_DOWN - down, REACH_DOWN + down
    left, right = REACH_ACROSS - across, REACH_ACROSS + across
    aim_y, aim_x = aim_y + REACH_DOWN, aim_x + REACH_ACROSS
    y = mid_y = min(max(round(aim_y), top), bottom)
    x = mid_x = min(max(round(aim_x), left), right)
    reach = int((0.5 / pull) ** 0.5) + 1
    best = -1e9
    for i in range(max(mid_y - reach, top), min(mid_y + reach, bottom) + 1):
        cost = pull * (i - aim_y) ** 2
        for j in range(max(mid_x - reach, left), min(mid_x + reach, right) + 1):
            merit = dots[np.uint64(i), np.uint64(j)] - cost - pull * (j - aim_x) ** 2
            if merit > best:
                best, y, x = merit, i, j
    peak = dots[y, x]
    found_y, found_x = float(y - REACH_DOWN), float(x - REACH_ACROSS)
    if top < y < bottom:
        found_y += _vertex(dots[y - 1, x], peak, dots[y + 1, x])
    if left < x < right:
        found_x += _vertex(dots[y, x - 1], peak, dots[y, x + 1])
    return found_y, found_x, max(peak, 0.0)


@inline
def _times(matrix: F32, a: float, b: float, c: float) -> tuple[float, float, float]:
    return (
        matrix[0, 0] * a + matrix[0, 1] * b + matrix[0, 2] * c,
        matrix[1, 0] * a + matrix[1, 1] * b + matrix[1, 2] * c,
        matrix[2, 0] * a + matrix[2, 1] * b + matrix[2, 2] * c,
    )


@kernel(reads("float32", 4), "int64", "int64", *[writes("float32", 2)] * 3, writes("float32", 3))
def _fit(
    dots: F32, down: int, across: int, found: F32, system: F32, field: F32, mesh: F32
) -> float:
    """Find the quadratic field that the most blocks agree on, and sample it into `mesh`.

    Triples of blocks each suggest an affine field through their best shifts. From the best
    supported one, every block picks its shift, pulled ever harder towards the field they fit.
    A near search starts from no shift at all.
    """
    field[:] = 0
    wide = down > BEND
    for block in range(_BLOCKS if wide else 0):
        near = dots[block // BLOCK_COLUMNS, block % BLOCK_COLUMNS]
        found[0, block], found[1, block], found[2, block] = _peak(
            near, _PULLS[0], 0.0, 0.0, down, across
        )
    most = np.float32(0)
    for trio in range(len(_TRIOS) if wide else 0):
        a, b, c = _TRIOS[trio, 0], _TRIOS[trio, 1], _TRIOS[trio, 2]
        through = _THROUGH[trio]
        y0, yu, yv = _times(through, found[0, a], found[0, b], found[0, c])
        x0, xu, xv = _times(through, found[1, a], found[1, b], found[1, c])
        support = np.float32(0)
        for block in range(_BLOCKS):
            v, u = _PLACES[0, block], _PLACES[1, block]
            dy, dx = y0 + yu * u + yv * v - found[0, block], x0 + xu * u + xv * v - found[1, block]
            support += found[2, block] / (np.float32(1) + dy * dy + dx * dx)
        if support > most:
            most = support
            field[0, 0], field[0, 1], field[0, 2] = y0, yu, yv
            field[1, 0], field[1, 1], field[1, 2] = x0, xu, xv
    score = 0.0
    for pull in _PULLS[1:]:
        system[:] = 0
        for k in range(TERMS):
            system[k, k] = _STIFFNESS[k]
        score = 0.0
        for block in range(_BLOCKS):
            v, u = _PLACES[0, block], _PLACES[1, block]
            aim_y, aim_x = _shift_at(field, v, u)
            near = dots[block // BLOCK_COLUMNS, block % BLOCK_COLUMNS]
            y, x, peak = _peak(near, pull, aim_y, aim_x, down, across)
            score += peak
            weight = peak * peak / (1 + 8 * pull * ((y - aim_y) ** 2 + (x - aim_x) ** 2))
            terms = _terms_at(v, u)
            for i in range(TERMS):
                for j in range(TERMS):
                    system[i, j] += weight * terms[i] * terms[j]
                system[i, TERMS] += weight * terms[i] * y
                system[i, TERMS + 1] += weight * terms[i] * x
        _solve(system, field)
    for row in range(BLOCK_ROWS + 1):
        for column in range(BLOCK_COLUMNS + 1):
            v, u = 2 * row / BLOCK_ROWS - 1, 2 * column / BLOCK_COLUMNS - 1
            mesh[0, row, column], mesh[1, row, column] = _shift_at(field, v, u)
    return score / _BLOCKS


@kernel(reads("float32", 4), writes("float32", 3), writes("float32", 3))
def _bend(dots: F32, votes: F32, mesh: F32) -> None:
    """Move each corner by what the blocks around it still ask for."""
    votes[:] = 0
    for row in range(BLOCK_ROWS):
        for column in range(BLOCK_COLUMNS):
            y, x, peak = _peak(dots[row, column], _BEND_PULL, 0.0, 0.0, BEND, BEND)
            for i in range(row, row + 2):
                for j in range(column, column + 2):
                    votes[0, i, j] += peak * peak * y
                    votes[1, i, j] += peak * peak * x
                    votes[2, i, j] += peak * peak
    for i in range(BLOCK_ROWS + 1):
        for j in range(BLOCK_COLUMNS + 1):
            for axis in range(2):
                mesh[axis, i, j] += votes[axis, i, j] / (votes[2, i, j] + _BEND_DRAG)


class Aligner:
    """Fits meshes between one note and any number of references."""

    def __init__(self) -> None:
        self._padded = zeros((ROWS, (COLUMNS + 2 * REACH_ACROSS) * DIRECTIONS), np.int8)
        self._strips = zeros((_STRIPS, _STRIP_VALUES), np.int8)
        self._block = zeros(_BLOCK_VALUES, np.int16)
        shifts = (2 * REACH_DOWN + 1, 2 * REACH_ACROSS + 1)
        self._dots = zeros((BLOCK_ROWS, BLOCK_COLUMNS, *shifts), np.float32)
        self._found = zeros((3, _BLOCKS), np.float32)
        self._system = zeros((TERMS, TERMS + 2), np.float32)
        self._field = zeros((2, TERMS), np.float32)
        self._votes = zeros((3, *MESH_SHAPE[1:]), np.float32)
        self._energy = 0.0

    def load(self, cells: I8) -> None:
        """Take the note that `fit` or `bend` will place."""
        require(cells, EDGES_SHAPE)
        self._energy = _cut_strips(cells, self._padded, self._strips)

    def fit(self, reference: I8, mesh: F32, *, widely: bool = True) -> float:
        """Search and fill `mesh`. Returns a rough correlation."""
        reach = (REACH_DOWN, REACH_ACROSS) if widely else (BEND, BEND)
        self._search(reference, mesh, *reach)
        return _fit(self._dots, *reach, self._found, self._system, self._field, mesh)

    def bend(self, reference: I8, mesh: F32) -> None:
        """Improve `mesh`, when the loaded note has already been warped by it."""
        self._search(reference, mesh, BEND, BEND)
        _bend(self._dots, self._votes, mesh)

    def _search(self, reference: I8, mesh: F32, down: int, across: int) -> None:
        require(reference, EDGES_SHAPE)
        require(mesh, MESH_SHAPE)
        _correlate(self._strips, self._energy, reference, down, across, self._block, self._dots)

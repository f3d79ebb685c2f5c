"""Resampling a note onto a reference through a mesh (see `align`)."""

from typing import Any

import numpy as np

from notegate_kernels.align import BLOCK, BLOCK_COLUMNS, MESH_SHAPE
from notegate_kernels.cells import CELL, COLUMNS, HEIGHT, ROWS, WIDTH
from notegate_kernels.colours import COLOURS_SHAPE
from notegate_kernels.edges import EDGES_SHAPE
from notegate_kernels.jit import F32, I8, I32, U8, inline, kernel, reads, require, writes, zeros

_SPAN = BLOCK * CELL
_BYTE = np.uint64(8)
_EVEN = np.uint64(0x00FF00FF00FF00FF)
_HALVES = np.uint64(0x0080008000800080)
_SIGNS = np.uint64(0x8080808080808080)


@kernel(reads("uint8", 2), reads("float32", 3), writes("int32", 2), writes("uint8", 2))
def _warp(plane: U8, mesh: F32, lines: I32, out: U8) -> None:
    flat = plane.reshape(-1)
    offsets, corners = lines[2], lines[3]
    for y in range(HEIGHT):
        row, part = y // _SPAN, np.float32((y % _SPAN + 0.5) / _SPAN)
        # Where each pixel comes from, in 256ths of a pixel.
        for axis in range(2):
            upper, lower = mesh[axis, row], mesh[axis, row + 1]
            for column in range(BLOCK_COLUMNS):
                left = upper[column] + part * (lower[column] - upper[column])
                right = upper[column + 1] + part * (lower[column + 1] - upper[column + 1])
                slope = (right - left) * CELL / _SPAN
                start = np.float32(
                    256 * (CELL * left + slope / 2 + (column * _SPAN if axis else y))
                )
                step = np.float32(256 * (slope + axis))
                for x in range(_SPAN):
                    lines[axis, column * _SPAN + x] = start + step * np.float32(np.int32(x))
        ys, xs = lines[0], lines[1]
        for x in range(WIDTH):
            ys[x] = min(max(ys[x], np.int32(0)), np.int32((HEIGHT - 1) * 256 - 1))
            xs[x] = min(max(xs[x], np.int32(0)), np.int32((WIDTH - 1) * 256 - 1))
            offsets[x] = (ys[x] >> 8) * WIDTH + (xs[x] >> 8)
        # Only this loop jumps about in memory; the others run on vectors.
        for x in range(WIDTH):
            i = np.uint64(np.uint32(offsets[x]))
            corners[x] = (
                flat[i]
                | flat[i + np.uint64(1)] << 8
                | flat[i + np.uint64(WIDTH)] << 16
                | flat[i + np.uint64(WIDTH + 1)] << 24
            )
        for x in range(WIDTH):
            four, down, on = corners[x], ys[x] & 255, xs[x] & 255
            above = np.int32((four & 255) * (256 - on) + (four >> 8 & 255) * on)
            below = np.int32((four >> 16 & 255) * (256 - on) + (four >> 24 & 255) * on)
            out[y, x] = np.int32(above * (256 - down) + below * down + 32768) >> 16


@kernel(reads("float32", 3), writes("int32", 3), writes("uint8", 2))
def _place_cells(mesh: F32, places: I32, seen: U8) -> None:
    """Where each of the reference's cells lies in the note, in 16ths of a cell."""
    for row in range(ROWS):
        i, down = row // BLOCK, np.float32((row % BLOCK + 0.5) / BLOCK)
        for axis in range(2):
            for j in range(BLOCK_COLUMNS):
                left = mesh[axis, i, j] + down * (mesh[axis, i + 1, j] - mesh[axis, i, j])
                right = mesh[axis, i, j + 1]
                right += down * (mesh[axis, i + 1, j + 1] - right)
                slope = (right - left) / BLOCK
                start = np.float32(16 * (left + slope / 2 + (j * BLOCK if axis else row)) + 0.5)
                step = np.float32(16 * (slope + axis))
                for x in range(BLOCK):
                    places[axis, row, j * BLOCK + x] = start + step * np.float32(x)
        for c in range(COLUMNS):
            y, x = places[0, row, c], places[1, row, c]
            seen[row, c] = (y > -8) & (y < ROWS * 16 - 8) & (x > -8) & (x < COLUMNS * 16 - 8)
            places[0, row, c] = min(max(y, np.int32(0)), np.int32((ROWS - 1) * 16 - 1))
            places[1, row, c] = min(max(x, np.int32(0)), np.int32((COLUMNS - 1) * 16 - 1))


@inline
def _blend_bytes(a: np.uint64, b: np.uint64, c: np.uint64, d: np.uint64, y: int, x: int) -> Any:
    """Bilinear blend of the even bytes of four words, each in its own 16 bits, at once."""
    down, on = np.uint64(y & 15), np.uint64(x & 15)
    up, back = np.uint64(16) - down, np.uint64(16) - on
    above, below = (a & _EVEN) * back + (b & _EVEN) * on, (c & _EVEN) * back + (d & _EVEN) * on
    return (above * up + below * down + _HALVES) >> _BYTE & _EVEN


@kernel(reads("int8", 3), reads("int32", 3), writes("int8", 3))
def _move_edges(cells: I8, places: I32, out: I8) -> None:
    source, target = cells.reshape(-1).view(np.uint64), out.reshape(-1).view(np.uint64)
    ys, xs = places[0].reshape(-1), places[1].reshape(-1)
    for i in range(ROWS * COLUMNS):
        y, x = ys[i], xs[i]
        at = np.uint64((y >> 4) * COLUMNS + (x >> 4))
        a, b = source[at] ^ _SIGNS, source[at + np.uint64(1)] ^ _SIGNS
        at += np.uint64(COLUMNS)
        c, d = source[at] ^ _SIGNS, source[at + np.uint64(1)] ^ _SIGNS
        odd = _blend_bytes(a >> _BYTE, b >> _BYTE, c >> _BYTE, d >> _BYTE, y, x)
        target[i] = (_blend_bytes(a, b, c, d, y, x) | odd << _BYTE) ^ _SIGNS


@kernel(reads("int8", 3), reads("int32", 3), writes("int8", 3))
def _move_colours(cells: I8, places: I32, out: I8) -> None:
    """Colours are smooth, so the nearest cell serves."""
    source, target = cells.reshape(-1).view(np.uint16), out.reshape(-1).view(np.uint16)
    ys, xs = places[0].reshape(-1), places[1].reshape(-1)
    for i in range(ROWS * COLUMNS):
        target[i] = source[np.uint64((ys[i] + 8 >> 4) * COLUMNS + (xs[i] + 8 >> 4))]


class Warper:
    """Moves a note's pixels or cells by the mesh last given to `follow`."""

    def __init__(self) -> None:
        self._lines = zeros((4, WIDTH), np.int32)
        self._places = zeros((2, ROWS, COLUMNS), np.int32)
        self._mesh = zeros(MESH_SHAPE, np.float32)
        self.seen = zeros((ROWS, COLUMNS), np.uint8)
        """1 for each of the reference's cells that lies within the note."""

    def follow(self, mesh: F32) -> None:
        require(mesh, MESH_SHAPE)
        self._mesh = mesh
        _place_cells(mesh, self._places, self.seen)

    def pixels(self, plane: U8, out: U8) -> None:
        require(plane, (HEIGHT, WIDTH))
        require(out, (HEIGHT, WIDTH))
        _warp(plane, self._mesh, self._lines, out)

    def edges(self, cells: I8, out: I8) -> None:
        """Quicker than counting the edges of moved pixels, and a little less sharp."""
        require(cells, EDGES_SHAPE)
        require(out, EDGES_SHAPE)
        _move_edges(cells, self._places, out)

    def colours(self, cells: I8, out: I8) -> None:
        require(cells, COLOURS_SHAPE)
        require(out, COLOURS_SHAPE)
        _move_colours(cells, self._places, out)

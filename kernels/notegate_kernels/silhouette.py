"""Finding where lines across a frame first and last meet something brighter than the bed."""

import numpy as np

from notegate_kernels.jit import F32, I32, U32, inline, kernel, reads, require, writes

NODE_PIXELS = 16
"""A line's places and thresholds are tabled at this spacing."""
STEP = 4
"""Pixels skipped at a time. A speck smaller than this is passed over."""
LEAP = 64
"""The search closes in from this many pixels at a time, since each read is a cache miss."""
MARGIN = 4
"""Pixels at each end of a line that are only read while an edge is refined."""


@inline
def _brightness(pixel: int) -> int:
    return (pixel & 255) + ((pixel >> 8) & 255) + ((pixel >> 16) & 255)


@inline
def _light(pixel: int, linear: F32) -> float:
    return float(linear[pixel & 255] + linear[(pixel >> 8) & 255] + linear[(pixel >> 16) & 255])


@inline
def _refine(frame: U32, at: int, stride: int, linear: F32) -> float:
    """Where the light first rises most steeply, in pixels on from `at`.

    Unlike a half-way level, this depends neither on the blur nor on the print further in.
    """
    light = _light(frame[at - stride], linear)
    rise, bend = light - _light(frame[at - 2 * stride], linear), 0.0
    for step in range(-1, MARGIN + STEP - 1):
        ahead = _light(frame[at + (step + 1) * stride], linear)
        before, bend = bend, ahead - light - rise
        if before > 0 >= bend:
            return step + bend / (before - bend)
        light, rise = ahead, ahead - light
    return -0.5


@kernel(
    reads("uint32", 1),
    reads("int32", 2),
    reads("float32", 3),
    "float64",
    reads("float32", 1),
    writes("float32", 3),
)
def _find_edges(frame: U32, lines: I32, nodes: F32, level: float, linear: F32, edges: F32) -> None:
    edges[:] = np.nan
    outermost = (frame.size, frame.size)
    for line in range(lines.shape[0]):
        first, stride, count = lines[line, 0], lines[line, 1], lines[line, 2]
        last = first + (count - 1) * stride
        inside = min(first, last) >= 0 and max(first, last) < frame.size
        if not inside or count > (nodes.shape[1] - 1) * NODE_PIXELS:
            continue
        if line and stride != lines[line - 1, 1]:
            outermost = (frame.size, frame.size)
        for end in range(2):
            start, onward = (last, -stride) if end else (first, stride)
            found, limit, along = -1, 0.0, MARGIN
            for step in (LEAP, LEAP // 4, STEP):
                found = -1
                while along < count - MARGIN - STEP:
                    node = (count - 1 - along if end else along) // NODE_PIXELS
                    limit, at = nodes[line, node, 2] * level, start + along * onward
                    if (
                        _brightness(frame[at]) > limit
                        and _brightness(frame[at + STEP * onward]) > limit
                    ):
                        found = along
                        break
                    along += step
                if found < 0:
                    break
                # A leap can clear a thin margin and land on black ink, so go back as far as the
                # last few lines have met paper.
                along = max(min(found - step + STEP, outermost[end]) // STEP * STEP, MARGIN)
            if found < 0:
                break
            reach = min(found, outermost[end] + STEP)
            outermost = (outermost[0], reach) if end else (reach, outermost[1])
            while found > MARGIN and _brightness(frame[start + (found - 1) * onward]) > limit:
                found -= 1
            exact = found + _refine(frame, start + found * onward, onward, linear)
            place = (count - 1 - exact if end else exact) / NODE_PIXELS
            node = int(place)
            for axis in range(2):
                low, high = nodes[line, node, axis], nodes[line, node + 1, axis]
                edges[line, end, axis] = low + (high - low) * (place - node)


def find_edges(frame: U32, lines: I32, nodes: F32, level: float, linear: F32, edges: F32) -> None:
    """Fill `edges[line, end]` with the (x, y) at which each line meets paper, or with NaN.

    `frame` is flat, one word a pixel. A line is (first pixel, stride, count), and `nodes[line]`
    holds (x, y, threshold on R + G + B) along it. `level` scales the thresholds, and `linear`
    turns a level into light.
    """
    require(lines, (len(lines), 3))
    require(nodes, (len(lines), nodes.shape[1], 3))
    require(linear, (256,))
    require(edges, (len(lines), 2, 2))
    _find_edges(frame, lines, nodes, level, linear, edges)

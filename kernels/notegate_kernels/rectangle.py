"""Fitting a rectangle to points on a note's outline, of which many may be wrong."""

import math

from notegate_kernels.jit import F32, inline, kernel, reads, require, writes

ON_EDGE_MM = 0.4
OFF_EDGE_MM = 1.5
SCATTER_MM = 0.05
MAX_SLOPE = 0.3
FEWEST_POINTS = 4
FIT_FIELDS = 11
"""Centre x and y, angle, length, width; the least share of a side's points that lie on it; the
greatest share that lie outside it; and the area missing at (-x -y), (+x -y), (-x +y), (+x +y)."""


@inline
def _slope(edges: F32, columns: int) -> float:
    """Of the lines through two points of a long side, that which most others lie on."""
    first, last = columns, -1
    for line in range(columns):
        if not math.isnan(edges[line, 0, 0]):
            first, last = min(first, line), line
    gap = max((last - first) // 3, 1)
    best, best_score = math.nan, 0.0
    for end in range(2):
        for line in range(first, last - gap + 1, 2):
            x, y = edges[line, end, 0], edges[line, end, 1]
            slope = (edges[line + gap, end, 1] - y) / (edges[line + gap, end, 0] - x)
            if not abs(slope) < MAX_SLOPE:
                continue
            score = 0.0
            for other in range(first, last + 1):
                miss = abs(edges[other, end, 1] - y - slope * (edges[other, end, 0] - x))
                score += ON_EDGE_MM - miss if miss < ON_EDGE_MM else 0.0
            if score > best_score:
                best, best_score = slope, score
    return best


@inline
def _near(outward: F32, reach: float) -> int:
    count = 0
    for index in range(outward.size):
        count += 1 if abs(outward[index] - reach) < ON_EDGE_MM else 0
    return count


@inline
def _reach(outward: F32) -> float:
    """How far out a side lies. Damage moves points inward, so take the outermost good line."""
    most = 0
    for index in range(outward.size):
        most = max(most, _near(outward, outward[index]))
    if most < FEWEST_POINTS:
        return math.nan
    reach = -math.inf
    for index in range(outward.size):
        if outward[index] > reach and 3 * _near(outward, outward[index]) >= 2 * most:
            reach = outward[index]
    # Dark print at the edge moves points inward too, by less. So close in on the outer ones.
    low, high = reach - ON_EDGE_MM, reach + ON_EDGE_MM
    for _ in range(4):
        total, count = 0.0, 0
        for index in range(outward.size):
            on = low < outward[index] < high
            total += outward[index] if on else 0.0
            count += 1 if on else 0
        reach = total / count
        low = reach - SCATTER_MM
    return reach


@inline
def _shares(outward: F32, along: F32, reach: float, low: float, high: float) -> tuple[float, float]:
    """The shares of a side's points that lie on it and outside it."""
    facing = on = outside = 0
    for index in range(outward.size):
        if low + OFF_EDGE_MM < along[index] < high - OFF_EDGE_MM:
            facing += 1
            on += 1 if abs(outward[index] - reach) < 2 * ON_EDGE_MM else 0
            outside += 1 if outward[index] > reach + OFF_EDGE_MM else 0
    return on / max(facing, 1), outside / max(facing, 1)


@inline
def _missing(outward: F32, along: F32, reach: float, corner: float, way: int) -> float:
    """The area between a long side and the paper, from a corner to where the two meet."""
    area, came, deep = 0.0, 0.0, -1.0
    for count in range(outward.size):
        index = count if way > 0 else outward.size - 1 - count
        gone, depth = way * (along[index] - corner), max(reach - outward[index], 0.0)
        if gone > ON_EDGE_MM:
            area += (gone - came) * (depth + (depth if deep < 0 else deep)) / 2
            came, deep = gone, depth
            if depth < 2 * ON_EDGE_MM:
                break
    return area


@kernel(reads("float32", 3), "int64", writes("float32", 3), writes("float32", 1))
def _fit_rectangle(edges: F32, columns: int, turned: F32, fit: F32) -> bool:
    angle = math.atan(_slope(edges, columns))
    cos, sin = math.cos(angle), math.sin(angle)
    for line in range(edges.shape[0]):
        for end in range(2):
            x, y = edges[line, end, 0], edges[line, end, 1]
            u, v = x * cos + y * sin, y * cos - x * sin
            turned[end, 0, line] = (v if line < columns else u) * (2 * end - 1)
            turned[end, 1, line] = u if line < columns else v
    top, bottom = _reach(turned[0, 0, :columns]), _reach(turned[1, 0, :columns])
    left, right = _reach(turned[0, 0, columns:]), _reach(turned[1, 0, columns:])
    if not (left + right > 0 and top + bottom > 0):
        return False
    u, v = (right - left) / 2, (bottom - top) / 2
    fit[0], fit[1], fit[2] = u * cos - v * sin, u * sin + v * cos, angle
    fit[3], fit[4], fit[5], fit[6] = left + right, top + bottom, 1.0, 0.0
    for end in range(2):
        outward, along, reach = turned[end, 0], turned[end, 1], bottom if end else top
        long = _shares(outward[:columns], along[:columns], reach, -left, right)
        short = _shares(outward[columns:], along[columns:], right if end else left, -top, bottom)
        fit[5], fit[6] = min(fit[5], long[0], short[0]), max(fit[6], long[1], short[1])
        fit[7 + 2 * end] = _missing(outward[:columns], along[:columns], reach, -left, 1)
        fit[8 + 2 * end] = _missing(outward[:columns], along[:columns], reach, right, -1)
    return True


def fit_rectangle(edges: F32, columns: int, scratch: F32, fit: F32) -> bool:
    """Fill `fit` (see `FIT_FIELDS`) from `find_edges`' points. False if they show no rectangle.

    The first `columns` lines run in +y, in order of x. The rest run in +x.
    """
    require(edges, (max(len(edges), columns), 2, 2))
    require(scratch, (2, 2, len(edges)))
    require(fit, (FIT_FIELDS,))
    return _fit_rectangle(edges, max(columns, 0), scratch, fit)

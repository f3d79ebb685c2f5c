"""Finding and measuring a note on the black bed, and what its outline says of it."""

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from notegate.config.calibration import (
    GAMMA,
    STAGE_LENGTH_MM,
    STAGE_WIDTH_MM,
    CameraCalibration,
    Geometry,
)
from notegate.money import Size
from notegate.recognition.geometry import STAGE_HALF_MM, Points, read_map, to_stage
from notegate.recognition.verdict import Refusal
from notegate_kernels.rectangle import FIT_FIELDS, fit_rectangle
from notegate_kernels.silhouette import MARGIN, NODE_PIXELS, find_edges

_COLUMN_PITCH_MM, _ROW_PITCH_MM = 4.2, 3.2
_LINEAR = ((np.arange(256) / 255) ** GAMMA).astype(np.float32)

_BORDER_MM = 0.7
"""An edge this close to where the search begins may be no edge at all."""
_FOLDED_CORNER = 0.045
"""The share of its area that a note may lack at one corner: about 30 x 30 mm of a small one."""
_STEP_MM2 = 8.0
_LEAST_STRAIGHT, _MOST_OUTSIDE = 0.3, 0.2
_ODD_MM = 6.0
"""How far outside the enrolled sizes a side must be to suggest a fold or a second note."""


def paper_threshold(bed: NDArray[np.float32]) -> NDArray[np.float32]:
    """The level above which a pixel is paper: clear of the bed's noise, below the darkest ink."""
    return np.asarray(bed * 1.25 + 5, np.float32)


def span_of(sizes: Collection[Size]) -> tuple[Size, Size] | None:
    """The sizes between which a note is not oddly small or large."""
    lengths, widths = [size.length_mm for size in sizes], [size.width_mm for size in sizes]
    if not sizes:
        return None
    least = Size(min(lengths) - _ODD_MM, min(widths) - _ODD_MM)
    return least, Size(max(lengths) + _ODD_MM, max(widths) + _ODD_MM)


class Outline(NamedTuple):
    """The rectangle that best fits a note, in the stage's millimetres."""

    x_mm: float
    y_mm: float
    skew: float
    """In radians."""
    length_mm: float
    width_mm: float
    straight: float
    """The share of the worst side that lies on the rectangle."""
    outside: float
    """The share of the worst side that sticks out of it."""
    missing_mm2: list[float]
    """At each corner. The first and last are opposite each other."""

    @property
    def size(self) -> Size:
        return Size(self.length_mm, self.width_mm)

    @property
    def length_along_path_mm(self) -> float:
        """What a beam on the path's centre line measures: skew lengthens it."""
        return self.length_mm / math.cos(self.skew)

    def damage(self) -> tuple[Refusal, str] | None:
        """Why this cannot be one flat note, whatever is printed on it."""
        cos, sin = math.cos(self.skew), abs(math.sin(self.skew))
        reach_x = abs(self.x_mm) + (self.length_mm * cos + self.width_mm * sin) / 2
        reach_y = abs(self.y_mm) + (self.length_mm * sin + self.width_mm * cos) / 2
        if min(STAGE_LENGTH_MM / 2 - reach_x, STAGE_WIDTH_MM / 2 - reach_y) < _BORDER_MM:
            two = self.length_mm > 175 or self.width_mm > 90
            return Refusal.OVERLAPPING if two else Refusal.NO_NOTE, "it runs off the stage"
        if self.outside > _MOST_OUTSIDE:
            return Refusal.OVERLAPPING, f"paper sticks out along {self.outside:.0%} of one side"
        missing = max(self.missing_mm2) / (self.length_mm * self.width_mm)
        if missing <= _FOLDED_CORNER and self.straight >= _LEAST_STRAIGHT:
            return None
        return self._stepped() or (Refusal.FOLDED, "a large part of its outline is missing")

    def suspicion(self, enrolled: tuple[Size, Size] | None) -> tuple[Refusal, str] | None:
        """What the outline suggests of a refused note, given the `span_of` the enrolled sizes."""
        if stepped := self._stepped():
            return stepped
        if not enrolled:
            return None
        least, most = enrolled
        if (self.length_mm < least.length_mm) != (self.width_mm < least.width_mm):
            return Refusal.FOLDED, f"at {self.size} one side is shorter than any enrolled note's"
        if self.length_mm > most.length_mm and self.width_mm < most.width_mm:
            return Refusal.OVERLAPPING, f"at {self.size} it is longer than any enrolled note"
        return None

    def _stepped(self) -> tuple[Refusal, str] | None:
        first, second, third, fourth = self.missing_mm2
        if max(min(first, fourth), min(second, third)) > _STEP_MM2:
            return Refusal.OVERLAPPING, "its outline steps in at two opposite corners"
        return None


def _lines(geometry: Geometry, axis: int, pitch_mm: float) -> list[tuple[Points, Points, int]]:
    """Runs of pixels over the stage along one axis: each one's first pixel, way and count.

    They run towards the stage's positive side and come in rising order, even if the camera is
    mounted the other way round.
    """
    way = 1 if geometry.homography[0] > 0 else -1
    extent = (geometry.width, geometry.height)
    along = np.arange(extent[axis])[::way]
    across = np.arange(0, extent[1 - axis], max(1, round(pitch_mm / geometry.mm_per_pixel)))[::way]
    pixels = np.stack(np.broadcast_arrays(along[None], across[:, None])[:: 1 - 2 * axis], axis=-1)
    on_stage = np.asarray(np.all(abs(to_stage(geometry, pixels)) <= STAGE_HALF_MM, axis=-1))
    step = np.eye(2, dtype=int)[axis] * way
    runs = []
    for line, inside in zip(pixels, map(np.flatnonzero, on_stage), strict=True):
        if inside.size > 4 * NODE_PIXELS:
            first, last = max(inside[0] - MARGIN, 0), min(inside[-1] + MARGIN, len(line) - 1)
            runs.append((line[first], step, int(last - first + 1)))
    return runs


class Locator:
    """Looks inward from the stage's edges along a few lines, so print and windows do not matter."""

    def __init__(self, camera: CameraCalibration) -> None:
        geometry = camera.geometry
        columns = _lines(geometry, 1, _COLUMN_PITCH_MM)
        runs = columns + _lines(geometry, 0, _ROW_PITCH_MM)
        firsts, steps = (np.array([run[n] for run in runs]).reshape(-1, 2) for n in (0, 1))
        flat = (1, geometry.width)
        counts = [count for _, _, count in runs]
        self._lines = np.column_stack([firsts @ flat, steps @ flat, counts]).astype(np.int32)
        reach = np.arange(0, max(counts) + NODE_PIXELS, NODE_PIXELS)
        places = to_stage(geometry, firsts[:, None] + steps[:, None] * reach[:, None])
        threshold = 3 * paper_threshold(read_map(camera.light.bed, places))
        self._nodes = np.ascontiguousarray(np.dstack([places, threshold]), np.float32)
        self._columns = len(columns)
        self._edges = np.empty((len(runs), 2, 2), np.float32)
        self._scratch = np.empty((2, 2, len(runs)), np.float32)
        self.fit = np.zeros(FIT_FIELDS, np.float32)
        """The last outline, as the kernels take it."""

    def locate(self, frame: NDArray[np.uint32], level: float = 1.0) -> Outline | None:
        """The note in a white frame whose levels are `level` times those at calibration."""
        find_edges(frame.reshape(-1), self._lines, self._nodes, level, _LINEAR, self._edges)
        if not fit_rectangle(self._edges, self._columns, self._scratch, self.fit):
            return None
        x, y, skew, length, width, straight, outside, *missing = self.fit.tolist()
        return Outline(x, y, skew, length, width, straight, outside, missing)

"""A piece of paper or polymer as the simulated beams and cameras meet it."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

from notegate.money import Size

Pixels = NDArray[np.uint8]

PIXELS_PER_MM = 5
PAPER_LEVEL = 240
"""The level of white paper in a sheet's picture."""
NOTE_GLOW, OFFICE_GLOW = 10, 200
"""How banknote paper and office paper fluoresce, before any ink dims it."""


@dataclass(frozen=True, eq=False)
class Side:
    """One side: its RGB picture under white light, and its fluorescence."""

    picture: Pixels
    glow: Pixels


@dataclass(frozen=True)
class Pose:
    """Where a sheet's centre lies, from the stage's centre (x forward), and how it is turned."""

    x_mm: float = 0.0
    y_mm: float = 0.0
    skew_deg: float = 0.0


@dataclass(frozen=True, eq=False)
class Sheet:
    """The front faces the upper camera, with its right-hand end leading.

    The back is stored as it looks once the sheet is turned over about its long axis. Sheets share
    their arrays, so nothing writes to them.
    """

    front: Side
    back: Side
    size: Size
    opacity: Pixels
    """As seen from the front: 0 in a clear window and where paper is missing, else 255."""

    def flipped(self) -> "Sheet":
        """The other side up."""
        return Sheet(self.back, self.front, self.size, self.opacity[::-1])

    def turned(self) -> "Sheet":
        """The other end first."""
        front, back = (Side(s.picture[::-1, ::-1], s.glow[::-1, ::-1]) for s in self.sides)
        return Sheet(front, back, self.size, self.opacity[::-1, ::-1])

    def any_way_round(self, rng: np.random.Generator) -> "Sheet":
        """One of the four ways in which a customer may insert it."""
        sheet = self.flipped() if rng.random() < 0.5 else self
        return sheet.turned() if rng.random() < 0.5 else sheet

    @property
    def sides(self) -> tuple[Side, Side]:
        return self.front, self.back

    def with_pictures(self, front: Pixels, back: Pixels) -> "Sheet":
        """The same paper with other print."""
        return replace(self, front=Side(front, self.front.glow), back=Side(back, self.back.glow))

    def beam_spans(self, y_mm: float = 0.0, skew_deg: float = 0.0) -> list[tuple[float, float]]:
        """The stretches that block a beam on the path's centre line, in rising order.

        Each is (from, to) in millimetres ahead of the sheet's centre.
        """
        step = 0.02
        reach = self.size.length_mm / 2 + 10
        ahead = np.arange(-reach, reach, step)
        cos, sin = math.cos(math.radians(skew_deg)), math.sin(math.radians(skew_deg))
        along = (ahead * cos - y_mm * sin) / self.size.length_mm + 0.5
        across = (-ahead * sin - y_mm * cos) / self.size.width_mm + 0.5
        blocked = (along >= 0) & (along < 1) & (across >= 0) & (across < 1)
        rows, columns = self.opacity.shape
        at = (across[blocked] * rows).astype(int), (along[blocked] * columns).astype(int)
        blocked[blocked] = self.opacity[at] > 127
        edges = ahead[np.flatnonzero(np.diff(blocked))] + step / 2
        return [(float(a), float(b)) for a, b in edges.reshape(-1, 2)]


def shape_of(size: Size) -> tuple[int, int]:
    """The rows and columns of a sheet of this size."""
    return round(size.width_mm * PIXELS_PER_MM), round(size.length_mm * PIXELS_PER_MM)


def stretch(picture: Pixels, size: Size) -> Pixels:
    """A picture at the resolution of a sheet of this size."""
    rows, columns = shape_of(size)
    method = cv2.INTER_AREA if picture.shape[1] > columns else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(picture, (columns, rows), interpolation=method), np.uint8)


def sheet_of_picture(
    front: Pixels, size: Size, back: Pixels | None = None, glow: int = NOTE_GLOW
) -> Sheet:
    """RGB pictures, long side across, stretched to `size`. A missing back is unprinted."""
    shape = shape_of(size)

    def side(picture: Pixels | None) -> Side:
        if picture is None:
            picture = np.full((*shape, 3), PAPER_LEVEL, np.uint8)
        elif picture.shape[0] > picture.shape[1]:
            picture = np.ascontiguousarray(np.rot90(picture))
        return Side(stretch(picture, size), np.full(shape, glow, np.uint8))

    return Sheet(side(front), side(back), size, np.full(shape, 255, np.uint8))

"""Drawing on a sheet in millimetres."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from notegate.simulator.sheet import PIXELS_PER_MM, Pixels

Colour = tuple[int, int, int]
Point = tuple[float, float]

_FRACTION_BITS = 4

# Strokes on a grid 4 wide and 6 high. OpenCV's own fonts differ between its versions, and the
# test notes must not.
_RING = "10 30 41 45 36 16 05 01 10"
_ESS = "41 30 10 01 02 13 33 44 45 36 16 05"
_GLYPHS = {
    "0": _RING,
    "1": "11 20 26,16 36",
    "2": "01 10 30 41 42 06 46",
    "5": "40 00 02 32 43 45 36 16 05",
    "A": "06 20 46,14 34",
    "E": "40 00 06 46,03 33",
    "L": "00 06 46",
    "M": "06 00 23 40 46",
    "N": "06 00 46 40",
    "O": _RING,
    "S": _ESS,
    "T": "00 40,20 26",
    "U": "00 05 16 36 45 40",
    "V": "00 26 40",
    "X": "00 46,40 06",
    "Y": "00 23 40,23 26",
}


def mix(first: Colour, second: Colour, share: float) -> Colour:
    """`first` with this share of `second`."""
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(first, second, strict=True))
    return red, green, blue


class Pen:
    """Draws into `pixels`, which has three channels or one."""

    def __init__(self, pixels: Pixels, pixels_per_mm: int = PIXELS_PER_MM) -> None:
        self.pixels = pixels
        self._scale = pixels_per_mm

    def _fixed(self, points: ArrayLike) -> NDArray[Any]:
        pixels = np.asarray(points, float) * self._scale - 0.5
        return np.asarray(np.rint(pixels * 2**_FRACTION_BITS), np.int32)

    def line(self, points: ArrayLike, thickness: float, colour: Colour | int) -> None:
        """A line through the points."""
        pixels = max(1, round(thickness * self._scale))
        path = [self._fixed(points)]
        cv2.polylines(self.pixels, path, False, colour, pixels, cv2.LINE_8, _FRACTION_BITS)

    def shape(self, corners: ArrayLike, colour: Colour | int) -> None:
        """A filled polygon."""
        cv2.fillPoly(self.pixels, [self._fixed(corners)], colour, cv2.LINE_8, _FRACTION_BITS)

    def box(self, first: Point, last: Point, colour: Colour | int) -> None:
        """A filled rectangle between two corners."""
        left, top, right, bottom = (max(0, round(mm * self._scale)) for mm in (*first, *last))
        self.pixels[top:bottom, left:right] = colour

    def disc(self, centre: Point, radius: float, colour: Colour | int) -> None:
        """A filled circle."""
        angles = np.linspace(0, 2 * np.pi, 48)
        self.shape(radius * np.column_stack([np.cos(angles), np.sin(angles)]) + centre, colour)

    def label(
        self, text: str, centre: Point, height: float, ink: Colour | int, ground: Colour | int
    ) -> None:
        """Lettering on a plain panel."""
        unit = height / 6
        breadth = (6 * len(text) - 2) * unit
        left, top = centre[0] - breadth / 2, centre[1] - height / 2
        self.box((left - 2, top - 1.6), (left + breadth + 2, top + height + 1.6), ground)
        for place, letter in enumerate(text):
            for stroke in _GLYPHS[letter].split(",") if letter != " " else ():
                points = np.array([(int(x), int(y)) for x, y in map(tuple, stroke.split())])
                self.line(points * unit + (left + 6 * place * unit, top), unit, ink)

"""What circulation does to a note, none of which should get it refused.

Each kind takes a sheet and a random generator and returns a new sheet.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from notegate.money import Size
from notegate.simulator.pen import Colour, Pen
from notegate.simulator.sheet import Pixels, Sheet, sheet_of_picture, stretch

Random = np.random.Generator
Wear = Callable[[Sheet, Random], Sheet]


def _blank(sheet: Sheet) -> Pen:
    return Pen(np.full((*sheet.opacity.shape, 3), 255, np.uint8))


def _stained(sheet: Sheet, stain: Pixels) -> Sheet:
    """Both sides seen through a filter, so that the wear shows whichever side is up."""
    front, back = (
        np.asarray(cv2.multiply(side.picture, layer, scale=1 / 255), np.uint8)
        for side, layer in zip(sheet.sides, (stain, stain[::-1]), strict=True)
    )
    return sheet.with_pictures(front, back)


def _somewhere(sheet: Sheet, rng: Random) -> NDArray[np.float64]:
    return rng.uniform(0.2, 0.8, 2) * (sheet.size.length_mm, sheet.size.width_mm)


def _without(sheet: Sheet, corners: list[tuple[float, float]], rng: Random) -> Sheet:
    """Cut a shape away, at whichever of the four mirrored places."""
    kept = Pen(np.full(sheet.opacity.shape, 255, np.uint8))
    kept.shape(corners, 0)
    down, across = rng.choice([-1, 1], 2)
    return replace(sheet, opacity=np.minimum(sheet.opacity, kept.pixels[::down, ::across]))


def soiled(sheet: Sheet, rng: Random) -> Sheet:
    """An even brown film of dirt, a little blotchy."""
    depth = rng.uniform(0.08, 0.25) * rng.uniform(0.7, 1.3, (5, 9, 1))
    film = (255 * (1 - depth * (0.8, 1.0, 1.35))).astype(np.uint8)
    return _stained(sheet, stretch(film, sheet.size))


def creased(sheet: Sheet, rng: Random) -> Sheet:
    """The marks of a wallet's fold and of some crumpling."""
    length, width = sheet.size.length_mm, sheet.size.width_mm
    pen = _blank(sheet)
    middle = length / 2 + rng.uniform(-3, 3, 2)
    pen.line([(middle[0], 0), (middle[1], width)], 0.8, (165, 160, 150))
    for _ in range(rng.integers(3, 8)):
        path = _somewhere(sheet, rng) + np.cumsum(rng.normal(0, 14, (4, 2)), axis=0)
        pen.line(path, 0.4, (200, 197, 190))
    return _stained(sheet, np.asarray(cv2.blur(pen.pixels, (3, 3)), np.uint8))


def scribbled(sheet: Sheet, rng: Random) -> Sheet:
    """A few loops of ballpoint."""
    turns = np.linspace(0, rng.uniform(3, 6) * math.tau, 150)
    x = 0.8 * (turns - turns.mean()) + 2.5 * np.cos(turns)
    y = 4 * np.sin(turns) * np.cos(turns / rng.uniform(5, 9)) + rng.uniform(-0.3, 0.3) * x
    pen = _blank(sheet)
    pen.line(np.column_stack([x, y]) + _somewhere(sheet, rng), 0.4, (50, 60, 170))
    return _stained(sheet, pen.pixels)


def stamped(sheet: Sheet, rng: Random) -> Sheet:
    """A cashier's round rubber stamp."""
    x, y = _somewhere(sheet, rng)
    ink: Colour = (150, 100, 195)
    pen = _blank(sheet)
    pen.disc((x, y), 9, ink)
    pen.disc((x, y), 8.3, (255, 255, 255))
    pen.label("SEEN", (x, y), 3, ink, (255, 255, 255))
    return _stained(sheet, pen.pixels)


def taped(sheet: Sheet, rng: Random) -> Sheet:
    """A strip of yellowed tape from edge to edge."""
    x, lean = _somewhere(sheet, rng)[0], rng.uniform(-5, 5)
    foot = sheet.size.width_mm + 1
    strip = [(x - 6, -1), (x + 6, -1), (x + 6 + lean, foot), (x - 6 + lean, foot)]
    pen = _blank(sheet)
    pen.shape(strip, (242, 230, 195))
    pen.line(strip, 0.3, (205, 195, 170))
    return _stained(sheet, pen.pixels)


def dog_eared(sheet: Sheet, rng: Random) -> Sheet:
    """A missing corner."""
    along, across = rng.uniform(6, 16, 2)
    return _without(sheet, [(-1, -1), (along, -1), (-1, across)], rng)


def torn(sheet: Sheet, rng: Random) -> Sheet:
    """A short, open tear in a long edge."""
    x, depth = _somewhere(sheet, rng)[0], rng.uniform(5, 12)
    return _without(sheet, [(x - 0.7, -1), (x + rng.uniform(-3, 3), depth), (x + 0.7, -1)], rng)


def tinted(sheet: Sheet, rng: Random) -> Sheet:
    """A colour cast."""
    gains = rng.uniform(0.82, 1.0, (1, 1, 3))
    return _stained(sheet, stretch((255 * gains / gains.max()).astype(np.uint8), sheet.size))


WEAR: dict[str, Wear] = {
    "soil": soiled,
    "creases": creased,
    "pen": scribbled,
    "stamp": stamped,
    "tape": taped,
    "missing corner": dog_eared,
    "tear": torn,
    "colour cast": tinted,
}
_CHANCES: dict[Wear, float] = {soiled: 0.8, creased: 0.7, tinted: 0.5}
_RARE = 0.15


def worn(sheet: Sheet, rng: Random) -> Sheet:
    """A note from circulation: usually soiled and creased, now and then worse."""
    for wear in WEAR.values():
        if rng.random() < _CHANCES.get(wear, _RARE):
            sheet = wear(sheet, rng)
    return sheet


def worn_picture(picture: Pixels, rng: Random, *kinds: Wear) -> Pixels:
    """An RGB picture cropped to a note, with these kinds of wear (or `worn`'s), long side across.

    Missing paper is black, like the bed.
    """
    short, long = sorted(picture.shape[:2])
    sheet = sheet_of_picture(picture, Size(140, 140 * short / long))
    for wear in kinds or (worn,):
        sheet = wear(sheet, rng)
    return np.asarray(sheet.front.picture * (sheet.opacity[..., None] > 127), np.uint8)

"""The project's own test notes, in the test currency XTS. They are plainly not money.

Each face is drawn from a seed of its own, so every run gives the same notes.
"""

import math
from decimal import Decimal
from functools import cache

import cv2
import numpy as np

from notegate.money import TEST_CURRENCY, Denomination, Size, format_amount
from notegate.simulator.pen import Colour, Pen, Point, mix
from notegate.simulator.sheet import NOTE_GLOW, PIXELS_PER_MM, Pixels, Sheet, Side, shape_of

_Inks = tuple[Colour, Colour, Colour]

_DESIGNS: dict[int, tuple[Size, Colour, Colour]] = {
    1: (Size(120, 62), (30, 105, 60), (190, 150, 30)),
    5: (Size(127, 65), (165, 40, 45), (40, 110, 140)),
    10: (Size(134, 68), (30, 70, 155), (200, 100, 40)),
    20: (Size(141, 71), (185, 95, 15), (70, 120, 50)),
    50: (Size(148, 74), (105, 45, 140), (30, 140, 130)),
    100: (Size(155, 77), (15, 110, 120), (180, 50, 110)),
}
_POLYMER = 50
_PAPER: Colour = (238, 234, 222)

XTS_SIZES = {Denomination(TEST_CURRENCY, Decimal(v)): d[0] for v, d in _DESIGNS.items()}
"""Every test note and its size, in rising order."""


@cache
def xts_note(denomination: Denomination) -> Sheet:
    """A crisp test note on paper that does not glow, with fluorescent marks of its own."""
    size = XTS_SIZES[denomination]
    opacity = Pen(np.full(shape_of(size), 255, np.uint8))
    if denomination.value == _POLYMER:
        opacity.disc((size.length_mm - 15, size.width_mm / 2), 7, 0)
    front, back = (
        Side(xts_picture(denomination, back=back), _marks(size, back)) for back in (False, True)
    )
    return Sheet(front, back, size, opacity.pixels)


def xts_picture(
    denomination: Denomination, *, back: bool = False, pixels_per_mm: int = PIXELS_PER_MM
) -> Pixels:
    """One side's print, in RGB."""
    value = int(denomination.value)
    size, ink, accent = _DESIGNS[value]
    length, width = size.length_mm, size.width_mm
    rng = np.random.default_rng([value, back])
    scale = 2 * pixels_per_mm  # Drawn large and reduced, for smooth lines.
    paper = mix(_PAPER, ink, 0.14)
    pen = Pen(np.full((round(width * scale), round(length * scale), 3), paper, np.uint8), scale)

    _waves(pen, rng, size, mix(paper, accent, 0.4))
    _confetti(pen, rng, size, (ink, accent, mix(paper, ink, 0.55)))
    centre = (length * rng.uniform(0.5, 0.62), width * rng.uniform(0.45, 0.55))
    (_skyline if back else _rosette)(pen, rng, centre, width * 0.3, (ink, accent, paper))

    band = (length - 5, length) if back else (0, 5)  # Dark print that reaches the edge.
    pen.box((band[0], 0), (band[1], width), mix(ink, (0, 0, 0), 0.45))
    amount = format_amount(denomination.value)
    rows = (width - 15, 8, width - 5) if back else (16, width - 7, 6)
    pen.label(amount, (22, rows[0]), 13, ink, paper)
    pen.label(amount, (length - 20, rows[1] + (2 if back else -2)), 8, paper, ink)
    pen.label("NOT MONEY" if back else "TEST NOTE", (length * 0.55, rows[2]), 4.5, ink, paper)
    pen.label("XTS", (22, width / 2), 6, paper, accent)
    pen.label("NO VALUE", (length * 0.3, rows[1]), 3.5, ink, paper)
    reduced = cv2.resize(pen.pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return np.asarray(reduced, np.uint8)


def _waves(pen: Pen, rng: np.random.Generator, size: Size, colour: Colour) -> None:
    x = np.linspace(0, size.length_mm, 200)
    period, slope, phase = rng.uniform(4, 9), rng.uniform(-0.4, 0.4), rng.uniform(0, 6)
    for y in np.arange(-60, size.width_mm + 60, 2.6):
        wave = y + slope * x + 2.5 * np.sin(x / period + phase + y / 9)
        pen.line(np.column_stack([x, wave]), 0.3, colour)


def _confetti(pen: Pen, rng: np.random.Generator, size: Size, inks: tuple[Colour, ...]) -> None:
    """A shape in every part of the note, so that no region looks like another face's."""
    for x in np.arange(5, size.length_mm, 9.0):
        for y in np.arange(4, size.width_mm, 9.0):
            sides = rng.integers(3, 7)
            angles = rng.uniform(0, math.tau) + np.arange(sides + 1) * math.tau / sides
            corners = rng.uniform(2, 4.6) * np.column_stack([np.cos(angles), np.sin(angles)])
            corners += np.array([x, y]) + rng.uniform(-2.5, 2.5, 2)
            colour = inks[rng.integers(len(inks))]
            if rng.random() < 0.45:
                pen.shape(corners, mix(colour, _PAPER, 0.25))
            else:
                pen.line(corners, 0.6, colour)


def _rosette(pen: Pen, rng: np.random.Generator, centre: Point, radius: float, inks: _Inks) -> None:
    ink, accent, paper = inks
    angles = np.linspace(0, math.tau, 400)
    for ring, share in enumerate(np.linspace(1, 0.15, 7)):
        petals = 1 + 0.16 * np.cos(rng.integers(4, 13) * angles + rng.uniform(0, math.tau))
        outline = np.column_stack([np.cos(angles), np.sin(angles)]) * petals[:, None]
        pen.shape(outline * radius * share + centre, (ink, paper, accent, paper)[ring % 4])


def _skyline(pen: Pen, rng: np.random.Generator, centre: Point, radius: float, inks: _Inks) -> None:
    ink, accent, paper = inks
    left, ground = centre[0] - 1.4 * radius, centre[1] + 0.8 * radius
    while left < centre[0] + 1.2 * radius:
        breadth, top = rng.uniform(6, 11), ground - radius * rng.uniform(0.6, 1.7)
        pen.box((left, top), (left + breadth, ground), ink if rng.random() < 0.6 else accent)
        roof = [(left, top), (left + breadth / 2, top - rng.uniform(1, 6)), (left + breadth, top)]
        pen.shape(np.array(roof), ink)
        for y in np.arange(top + 2, ground - 3, rng.uniform(3.5, 6)):
            pen.box((left + 1.5, y), (left + breadth - 1.5, y + 1.6), paper)
        left += breadth + 1.2


def _marks(size: Size, back: bool) -> Pixels:
    """A thread, a seal and lettering that glow more brightly than office paper does."""
    pen = Pen(np.full(shape_of(size), NOTE_GLOW, np.uint8))
    pen.box((size.length_mm * 0.35, 0), (size.length_mm * 0.35 + 3, size.width_mm), 255)
    pen.disc((size.length_mm * 0.72, size.width_mm * (0.3 if back else 0.7)), 11, 230)
    pen.label("XTS", (size.length_mm * 0.18, size.width_mm * 0.5), 9, 255, NOTE_GLOW)
    return pen.pixels

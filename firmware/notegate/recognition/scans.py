"""Finding a note on a scanner's white page: in a thin margin, anywhere, or against the corner."""

import cv2
import numpy as np

from notegate_kernels.jit import U8

_WHITE = 225
"""A scanner's lid is at least this bright in every colour."""
_FLAT = 8
"""It is this even and this neutral, in levels. Note paper is tinted and has grain."""
_LOOKED_AT = 900
"""The page is searched at about this many pixels along, which places an edge to 0.3 mm on A4."""
_SMALL = 0.4
"""A note in a page's corner covers less of it. A cropped note's own print covers more."""
_SOLID, _CUT = 0.9, 0.975
"""How much of its rectangle a note fills. In a thin margin it must have a cut edge all round, or
the margin might be the note's own, around a printed frame."""


def box_on_white_page(picture: U8) -> cv2.typing.RotatedRect | None:
    """The rectangle around the note in an RGB picture, if it lies on a white page."""
    if max(min(picture[y, x].tolist()) for y in (0, -1) for x in (0, -1)) < _WHITE:
        return None
    edges = picture[0], picture[-1], picture[:, 0], picture[:, -1]
    white = [edge for edge in edges if _is_white(edge)]
    if len(white) < 2:
        return None
    step = max(round(max(picture.shape) / _LOOKED_AT), 1)
    page = cv2.resize(picture, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    ground = np.median(np.concatenate(white), axis=0)
    bare = cv2.inRange(page, ground - _FLAT, np.full(3, 255.0))
    # Opening removes dust, and the lines that a lid's edge leaves.
    paper = cv2.morphologyEx(cv2.bitwise_not(bare), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    outlines, _ = cv2.findContours(paper, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return None
    note = max(outlines, key=cv2.contourArea)
    (x, y), (width, height), angle = cv2.minAreaRect(note)
    area, small = cv2.contourArea(note), width * height < _SMALL * paper.size
    if area < 0.7 * cv2.countNonZero(paper):  # Several things, or a pale note in pieces.
        return None
    if area <= (_SOLID if small else _CUT) * width * height:
        return None
    if not small and len(white) < len(edges):
        return None
    centre = (x + 0.5) * step - 0.5, (y + 0.5) * step - 0.5
    return centre, (width * step, height * step), angle


def _is_white(edge: U8) -> bool:
    colour = np.median(edge, axis=0)
    even = np.mean(np.abs(edge - colour).max(axis=1) <= _FLAT) > 0.97
    return bool(even and colour.min() >= _WHITE and np.ptp(colour) <= _FLAT)

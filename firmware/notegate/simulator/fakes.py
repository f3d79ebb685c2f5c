"""Things that must be refused, made from any note.

Only the photocopy and blank paper glow under ultraviolet. The rest keep the note's own paper, so
that each tries the one check that it is meant for.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import cv2
import numpy as np

from notegate.money import Size
from notegate.simulator.sheet import (
    OFFICE_GLOW,
    PAPER_LEVEL,
    PIXELS_PER_MM,
    Pixels,
    Sheet,
    Side,
    shape_of,
    sheet_of_picture,
)
from notegate.simulator.xts import XTS_SIZES, xts_note


def _combined(combine: Callable[..., Pixels], size: Size, *sheets: Sheet) -> Sheet:
    """A sheet whose every layer is `combine` of that layer of `sheets`, all seen from the front."""
    front = Side(
        combine(*(sheet.front.picture for sheet in sheets)),
        combine(*(sheet.front.glow for sheet in sheets)),
    )
    back = Side(
        combine(*(sheet.back.picture[::-1] for sheet in sheets))[::-1],
        combine(*(sheet.back.glow[::-1] for sheet in sheets))[::-1],
    )
    return Sheet(front, back, size, combine(*(sheet.opacity for sheet in sheets)))


def blank_paper(size: Size, glow: int = OFFICE_GLOW) -> Sheet:
    """Unprinted paper: office paper, unless `glow` says otherwise."""
    return sheet_of_picture(np.full((1, 1, 3), PAPER_LEVEL, np.uint8), size, glow=glow)


def photocopy(note: Sheet) -> Sheet:
    """A perfect colour copy on office paper."""
    return sheet_of_picture(note.front.picture, note.size, note.back.picture, OFFICE_GLOW)


def black_and_white(note: Sheet) -> Sheet:
    """The print without its colour."""
    front, back = (
        np.asarray(cv2.merge([cv2.cvtColor(side.picture, cv2.COLOR_RGB2GRAY)] * 3), np.uint8)
        for side in note.sides
    )
    return note.with_pictures(front, back)


def mirrored(note: Sheet) -> Sheet:
    """A mirror image."""
    return _combined(lambda layer: layer[:, ::-1], note.size, note)


def resized(note: Sheet, size: Size) -> Sheet:
    """The right picture at another size."""
    rows, columns = shape_of(size)
    return _combined(lambda layer: np.asarray(cv2.resize(layer, (columns, rows))), size, note)


def joined(note: Sheet, other: Sheet) -> Sheet:
    """The left half of `note` joined to the right half of `other`, cut to the size of `note`."""
    half = note.opacity.shape[1] // 2

    def join(left: Pixels, right: Pixels) -> Pixels:
        return np.concatenate([left[:, :half], right[:, half:]], axis=1)

    return _combined(join, note.size, note, resized(other, note.size))


def folded(note: Sheet, share: float = 0.3) -> Sheet:
    """This share of the length folded over onto the front."""
    flap = round(note.opacity.shape[1] * share)
    size = Size(note.size.length_mm - flap / PIXELS_PER_MM, note.size.width_mm)
    rest = _combined(lambda layer: layer[:, :-flap], size, note)
    picture, glow = rest.front.picture.copy(), rest.front.glow.copy()
    picture[:, -flap:] = note.back.picture[::-1, : -flap - 1 : -1]
    glow[:, -flap:] = note.back.glow[::-1, : -flap - 1 : -1]
    return replace(rest, front=Side(picture, glow))


def overlapping(top: Sheet, under: Sheet, along_mm: float = 14.0, across_mm: float = 5.0) -> Sheet:
    """Two notes fed as one: `under` starts this far ahead of `top` and to one side."""
    size = Size(
        max(top.size.length_mm, under.size.length_mm + along_mm),
        max(top.size.width_mm, under.size.width_mm + across_mm),
    )
    rows, columns = shape_of(size)

    def placed(sheet: Sheet, x_mm: float, y_mm: float) -> Sheet:
        move = np.array([[1, 0, x_mm * PIXELS_PER_MM], [0, 1, y_mm * PIXELS_PER_MM]], float).round()
        return _combined(
            lambda layer: np.asarray(cv2.warpAffine(layer, move, (columns, rows))), size, sheet
        )

    def over(upper: Sheet, lower: Sheet) -> Side:
        hidden = upper.opacity > 127
        return Side(
            np.where(hidden[..., None], upper.front.picture, lower.front.picture),
            np.where(hidden, upper.front.glow, lower.front.glow),
        )

    top, under = placed(top, 0, 0), placed(under, along_mm, across_mm)
    opacity = np.maximum(top.opacity, under.opacity)
    return Sheet(over(top, under), over(under.flipped(), top.flipped()), size, opacity)


def xts_fakes() -> Iterator[tuple[str, Sheet]]:
    """One of each kind, made from the test notes, with a name for people."""
    one, five, ten, twenty, _, hundred = map(xts_note, XTS_SIZES)
    yield "photocopy", photocopy(twenty)
    yield "blank paper", blank_paper(ten.size)
    yield "black-and-white copy", black_and_white(five)
    yield "mirror image", mirrored(ten)
    yield "joined halves", joined(hundred, one)
    yield "wrong size", resized(hundred, ten.size)
    yield "folded note", folded(hundred)
    yield "two overlapping notes", overlapping(five, five)

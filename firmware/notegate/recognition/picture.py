"""From a picture, cropped to a note or with the note on a plain background, to a view."""

import math

import cv2
import numpy as np

from notegate.recognition.scans import box_on_white_page
from notegate.recognition.view import PATCH_SHAPE, View
from notegate_kernels.jit import U8

_, _ROWS, _COLUMNS = PATCH_SHAPE
SHORTEST_SIDE = 24
"""Pixels across, below which nothing could be read."""

_THUMBNAIL, _POINTS = 160, 40
_PLAIN = 10.0
"""How far, in levels, nine tenths of a plain border stay from a smooth surface."""
_SPANS, _COVERS = 0.8, 0.45
"""Print that spans and covers these shares of a picture, on a pale ground, may be a whole note
whose own margin or watermark is bare."""
_SOLID, _SOLID_COVERS = 0.9, 0.72
"""The same for a shape that has a note's proportions and fills its rectangle."""
_DARK_GROUND = 0.6
"""A ground this much darker than the note is not its own margin."""


def view_of_picture(picture: U8) -> View | None:
    """The note in an RGB picture, or None if it is too small to be one."""
    if min(picture.shape[:2]) < SHORTEST_SIDE:
        return None
    if box := box_on_white_page(picture) or _box_on_background(picture):
        picture = _cut_out(picture, box)
    return view_of_note(picture) if min(picture.shape[:2]) >= SHORTEST_SIDE else None


def view_of_note(picture: U8) -> View:
    """An RGB picture that is known to be cropped to the note."""
    short, long = sorted(picture.shape[:2])
    upright = picture.shape[1] == long
    pixels = _shrink(picture, *((_COLUMNS, _ROWS) if upright else (_ROWS, _COLUMNS)))
    if not upright:
        pixels = np.asarray(cv2.rotate(pixels, cv2.ROTATE_90_CLOCKWISE))
    patch = np.empty(PATCH_SHAPE, np.uint8)
    cv2.split(pixels, list(patch))
    return View(patch, long / short)


def _shrink(picture: U8, width: int, height: int) -> U8:
    """Area averaging, by OpenCV's quick paths: bilinear to a power-of-two multiple, then halves."""
    ratio = max(picture.shape[1] / width, picture.shape[0] / height)
    halvings = max(math.ceil(math.log2(ratio / 1.5)), 0)
    pixels = cv2.resize(picture, (width << halvings, height << halvings))
    for _ in range(halvings):
        pixels = cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return np.asarray(pixels)


def _surface_terms(rows: int, columns: int) -> np.ndarray:
    v, u = np.meshgrid(np.linspace(-1, 1, rows), np.linspace(-1, 1, columns), indexing="ij")
    return np.stack([np.ones_like(u), u, v, u * v, u * u + v * v], axis=-1).astype(np.float32)


def _border(plane: np.ndarray) -> np.ndarray:
    """Points along each side, as many for any picture. Each is a mean, to even out noise."""
    sides = plane[:2], plane[-2:], plane[:, :2].swapaxes(0, 1), plane[:, -2:].swapaxes(0, 1)
    count = min(min(plane.shape[:2]) // _POINTS, 4) or 1
    steps = (np.arange(_POINTS * count) + 0.5) / (_POINTS * count)
    points = np.stack([side[:, (steps * side.shape[1]).astype(int)] for side in sides], dtype="f4")
    runs = points.reshape(4, 2, _POINTS, count, -1).transpose(0, 2, 4, 1, 3)
    return np.asarray(runs.reshape(-1, 2 * count) @ np.full(2 * count, 0.5 / count, "f4")).reshape(
        4 * _POINTS, -1
    )


_TERMS = _surface_terms(_THUMBNAIL, _THUMBNAIL)
_BORDER_TERMS = _border(_TERMS)
_FIT = np.linalg.pinv(_BORDER_TERMS)


def _box_on_background(picture: U8) -> cv2.typing.RotatedRect | None:
    """The rectangle around what stands out from a plain background, if there is such a one."""
    border = _border(picture)
    light = _FIT @ border
    errors = np.abs(border - _BORDER_TERMS @ light).max(axis=1)
    roughness = float(np.sort(errors)[len(errors) * 9 // 10])
    if roughness > _PLAIN:
        return None
    thumbnail = _shrink(picture, _THUMBNAIL, _THUMBNAIL)
    gaps = cv2.absdiff(thumbnail, cv2.convertScaleAbs(cv2.transform(_TERMS, light.T)))
    mask = cv2.bitwise_not(cv2.inRange(gaps, np.zeros(3), np.full(3, 8 + 2 * roughness)))
    outlines, _ = cv2.findContours(
        cv2.medianBlur(mask, 3), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    if not outlines:
        return None
    # Pale paper on a pale ground breaks a note into pieces. Specks are left out.
    areas = [cv2.contourArea(outline) for outline in outlines]
    pieces = [one for one, area in zip(outlines, areas, strict=True) if area >= max(areas) / 50]
    rows, columns = picture.shape[:2]
    points = (np.concatenate(pieces) + 0.5) * (columns / _THUMBNAIL, rows / _THUMBNAIL) - 0.5
    box = cv2.minAreaRect(points.astype(np.float32))
    narrow = max(cv2.boundingRect(np.concatenate(pieces))[2:]) < _SPANS * _THUMBNAIL
    covered = math.prod(box[1]) / (rows * columns)
    solid = max(areas) > _SOLID * covered * _THUMBNAIL**2 and max(box[1]) > 1.65 * min(box[1])
    small = covered < (_SOLID_COVERS if solid else _COVERS)
    dark = light[0].sum() < _DARK_GROUND * sum(cv2.mean(thumbnail, mask))
    # The outline's own pixels are partly ground, whose colour would tint the note's rim.
    fringe = (rows + columns) / _THUMBNAIL / 2
    inside = box[0], (max(box[1][0] - fringe, 0), max(box[1][1] - fringe, 0)), box[2]
    return inside if narrow or small or dark else None


def _cut_out(picture: U8, box: cv2.typing.RotatedRect) -> U8:
    (x, y), sides, angle = box
    width, height = (round(side) + 1 for side in sides)
    matrix = cv2.getRotationMatrix2D((x, y), angle, 1)
    matrix[:, 2] = matrix[:, 2] + np.array([(width - 1) / 2 - x, (height - 1) / 2 - y])
    return np.asarray(
        cv2.warpAffine(picture, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)
    )

"""From the stage to the frame and back. This builds tables at start, and never runs per note."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from notegate.config.calibration import (
    GRID_COLUMNS,
    GRID_ROWS,
    STAGE_LENGTH_MM,
    STAGE_WIDTH_MM,
    Geometry,
)
from notegate.rig import CameraError

Points = NDArray[Any]
"""(x, y) along the last axis."""

STAGE_HALF_MM = np.array([STAGE_LENGTH_MM, STAGE_WIDTH_MM]) / 2


def grid(half_size: ArrayLike, rows: int, columns: int) -> Points:
    """Evenly spaced points about the origin, from edge to edge of a rectangle."""
    unit = np.stack(np.meshgrid(np.linspace(-1, 1, columns), np.linspace(-1, 1, rows)), axis=-1)
    return np.asarray(unit * np.asarray(half_size))


def _mapped(points: Points, homography: NDArray[Any]) -> Points:
    flat = np.ascontiguousarray(points, np.float64).reshape(-1, 1, 2)
    return np.asarray(cv2.perspectiveTransform(flat, homography), np.float64).reshape(points.shape)


def _centre(geometry: Geometry) -> Points:
    return np.array([(geometry.width - 1) / 2, (geometry.height - 1) / 2])


def _bulge(geometry: Geometry, from_centre: Points) -> Points:
    squared = (from_centre**2).sum(axis=-1, keepdims=True) / geometry.width**2
    return np.asarray(1 + squared * (geometry.k1 + geometry.k2 * squared))


def to_frame(geometry: Geometry, points: Points) -> Points:
    """The pixels at which points of the stage appear."""
    ideal = _mapped(points, np.reshape(geometry.homography, (3, 3))) - _centre(geometry)
    return np.asarray(ideal * _bulge(geometry, ideal) + _centre(geometry))


def to_stage(geometry: Geometry, pixels: Points) -> Points:
    """The points of the stage that appear at these pixels."""
    ideal = seen = pixels - _centre(geometry)
    for _ in range(12):
        ideal = seen / _bulge(geometry, ideal)
    homography = np.linalg.inv(np.reshape(geometry.homography, (3, 3)))
    return _mapped(ideal + _centre(geometry), homography)


def indices_of(geometry: Geometry, points: Points) -> NDArray[np.int32]:
    """The nearest pixels to points of the stage, as indices into a flat frame."""
    last = (geometry.width - 1, geometry.height - 1)
    pixels = np.clip(np.rint(to_frame(geometry, points)), 0, last).astype(np.int32)
    return np.asarray(pixels[..., 1] * geometry.width + pixels[..., 0], np.int32)


def read_map(levels: tuple[float, ...], points: Points) -> NDArray[Any]:
    """One of the calibration's maps of the stage, at a grid of points."""
    nodes = np.array(levels, np.float32).reshape(GRID_ROWS, GRID_COLUMNS)
    places = (points / STAGE_HALF_MM + 1) / 2 * (GRID_COLUMNS - 1, GRID_ROWS - 1)
    x, y = cv2.split(places.astype(np.float32))
    return cv2.remap(nodes, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def words_of(geometry: Geometry, frame: NDArray[np.uint8]) -> NDArray[np.uint32]:
    """A frame as one word a pixel, without a copy."""
    if frame.shape != (geometry.height, geometry.width, 4):
        raise CameraError(
            f"the camera gives {frame.shape[1]} x {frame.shape[0]} frames but was calibrated at "
            f"{geometry.width} x {geometry.height}; run `notegate-calibrate optics`"
        )
    return np.ndarray(frame.shape[:2], np.uint32, frame)

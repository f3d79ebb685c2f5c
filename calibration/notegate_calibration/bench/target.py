"""The optics target: a ChArUco board, whose markers tell which end and which side is which."""

import cv2
import numpy as np

from notegate.config.calibration import GAMMA
from notegate.recognition.geometry import Points
from notegate_kernels.jit import U8

COLUMNS, ROWS = 20, 10
SQUARE_MM = 9.6
CORNERS = (COLUMNS - 1) * (ROWS - 1)
_MODULES = 8
"""Across a square: a marker's six, and a margin of one on each side."""
MODULE_MM = SQUARE_MM / _MODULES


def _board() -> "cv2.aruco.CharucoBoard":
    markers = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_100)
    return cv2.aruco.CharucoBoard((COLUMNS, ROWS), _MODULES, _MODULES - 2, markers)


def modules() -> U8:
    """The board in black and white, one pixel for each `MODULE_MM`. Its right-hand end leads."""
    return np.asarray(_board().generateImage((COLUMNS * _MODULES, ROWS * _MODULES)), np.uint8)


def find_corners(grey: U8) -> tuple[Points, Points]:
    """The corners that show: in millimetres from the target's centre, and in pixels."""
    board = _board()
    # In a soft picture, gamma lets white bleed into the markers. Undo it, and sharpen.
    light = cv2.convertScaleAbs((grey / np.float32(255)) ** GAMMA, alpha=255)
    sharp = cv2.addWeighted(light, 2.5, cv2.GaussianBlur(light, (0, 0), 2), -1.5, 0)
    pixels, names, _, _ = cv2.aruco.CharucoDetector(board).detectBoard(sharp)
    if names is None or not len(names):
        return np.empty((0, 2)), np.empty((0, 2))
    # The corners themselves are placed in the picture as it was taken.
    reach = max(round(grey.shape[1] / 300), 4)
    stop = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 40, 0.005)
    pixels = cv2.cornerSubPix(grey, pixels, (reach, reach), (-1, -1), stop)
    places = np.asarray(board.getChessboardCorners())[names.ravel().astype(int), :2] * MODULE_MM
    return places - np.array([COLUMNS, ROWS]) * SQUARE_MM / 2, pixels.reshape(-1, 2)

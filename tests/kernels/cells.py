"""What the tests of the recognition kernels share."""

import cv2
import numpy as np

from notegate_kernels.edges import EDGES_SHAPE, EdgeCounter


def plain_box_mean(planes, radius):
    """Over the first two axes, borders repeated."""
    pad = [(radius, radius)] * 2 + [(0, 0)] * (planes.ndim - 2)
    side = 2 * radius + 1
    padded = np.pad(planes.astype(float), pad, mode="edge")
    return np.lib.stride_tricks.sliding_window_view(padded, (side, side), (0, 1)).mean((-2, -1))


def print_like(seed):
    """A grey patch with detail at the scale of a note's print."""
    noise = cv2.GaussianBlur(np.random.default_rng(seed).standard_normal((128, 256)), (0, 0), 2.5)
    return (128 + 400 * noise).clip(0, 255).astype(np.uint8)


def edges_of(grey):
    cells = np.empty(EDGES_SHAPE, np.int8)
    EdgeCounter().count(np.ascontiguousarray(grey), cells)
    return cells

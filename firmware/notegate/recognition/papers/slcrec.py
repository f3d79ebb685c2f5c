"""SLCRec (Gunaratna, Kodikara and Premaratne): edge counts by row, into a small network."""

from collections.abc import Mapping
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from notegate.recognition.papers.arrays import stored
from notegate.recognition.view import PATCH_SHAPE, View
from notegate_kernels.canny import Canny, Thresholds, share_by_band
from notegate_kernels.grey import to_grey
from notegate_kernels.jit import F32
from notegate_kernels.mlp import SIGMOID, dense

CURVE = (np.minimum(1.75 * np.arange(256), 255) - 130).clip(min=0).astype(np.uint8)

PUBLISHED_THRESHOLDS = (50, 200, 230)
UNITS_PER_SLOPE = 20
"""The paper's thresholds count twentieths of a grey level per pixel: see docs/papers.md."""
CANNY = Thresholds(*(value / UNITS_PER_SLOPE for value in PUBLISHED_THRESHOLDS))

BANDS = 20
INPUTS = BANDS + 1
"""The published network's inputs: the bands and the bias. The colour indicator comes after."""
HIDDEN_UNITS = 12
SIDES = ("first", "second")
WINNING_OUTPUT = 0.5
INDICATOR_SCALE = 50
"""Brings R + B - 2G to about the range of the other inputs."""

_COLUMNS = PATCH_SHAPE[2]


def rows_at_own_shape(view: View) -> int:
    """How many rows give the patch back the note's proportions."""
    return min(max(round(_COLUMNS / view.aspect), 2 * BANDS), _COLUMNS)


def colour_indicator(view: View) -> float:
    """The paper's R + B - 2G, as a mean over the note."""
    red, green, blue = (cv2.mean(plane)[0] for plane in view.patch)
    return red + blue - 2 * green


class EdgeRows:
    """The paper's features, with their working arrays. One per thread."""

    def __init__(self, thresholds: Thresholds = CANNY) -> None:
        self._canny = Canny(_COLUMNS, _COLUMNS, thresholds)
        self._grey = np.empty(PATCH_SHAPE[1:], np.uint8)
        self._bias = np.ones(INPUTS, np.float32)

    def published(self, view: View) -> F32:
        """Each band's edges as a share of the fullest band's, and the bias."""
        to_grey(view.patch, CURVE, self._grey)
        features = self._bias.copy()
        share_by_band(self._canny.edges(self._grey, rows_at_own_shape(view)), features[:BANDS])
        return features

    def describe(self, view: View) -> F32:
        """The published features, then the colour indicator."""
        return np.append(self.published(view), np.float32(colour_indicator(view) / INDICATOR_SCALE))


class Network:
    """Two sigmoid layers, each stored as outputs x (inputs + 1) with the thresholds last."""

    def __init__(
        self, arrays: Mapping[str, NDArray[Any]], name: str, inputs: int, outputs: int
    ) -> None:
        hidden = stored(arrays, f"{name}_hidden", (HIDDEN_UNITS, inputs + 1))
        output = stored(arrays, f"{name}_output", (outputs, HIDDEN_UNITS + 1))
        self._layers = [
            (layer[:, :-1].copy(), layer[:, -1].copy(), np.empty(len(layer), np.float32))
            for layer in (hidden, output)
        ]

    def best(self, inputs: F32) -> tuple[int, float]:
        """The strongest output, and its strength."""
        for weights, thresholds, out in self._layers:
            dense(inputs, weights, thresholds, SIGMOID, out)
            inputs = out
        winner = int(inputs.argmax())
        return winner, float(inputs[winner])


class Slcrec:
    """The trained networks. Each answer is a value's index and its output, which must exceed
    `WINNING_OUTPUT` to count."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], values: int) -> None:
        self._published = Network(arrays, "published", INPUTS, values)
        self._side = Network(arrays, "side", INPUTS + 1, 2)
        self._by_side = [Network(arrays, side, INPUTS + 1, values) for side in SIDES]

    def published(self, features: F32) -> tuple[int, float]:
        """One 21-12-N network for every side."""
        return self._published.best(features[:INPUTS])

    def side_first(self, features: F32) -> tuple[int, float]:
        """The paper's future work: the side, then that side's network, both with the indicator."""
        return self._by_side[self._side.best(features)[0]].best(features)

"""Markov texture (Hassanpour and Hallajian): how often each grey level follows itself."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from notegate.money import Size
from notegate.recognition.papers.arrays import stored
from notegate.recognition.view import PATCH_SHAPE, View
from notegate_kernels.grey import to_grey
from notegate_kernels.jit import F32
from notegate_kernels.texture import count_transitions, distances

LEVELS = 10
_GREYS = np.arange(256)
CURVE = (np.where(_GREYS < 125, 1.2 * _GREYS, _GREYS) * LEVELS // 256).astype(np.uint8)
"""The dirt filter, then the ten levels."""

PIXELS_PER_MM = 60 / 25.4
"""The paper's 5 euro note makes some 42,000 transitions, which is 60 pixels an inch."""
USUAL_SIZE = Size(145, 70)
"""Stands in for a reference whose size is not known."""
THRESHOLD = 31_000
"""The paper gives none. Simulated wear leaves 95% of enrolment scans this near to themselves."""


def pixels_in(size: Size) -> float:
    """How many pixels a scan of this size has at the paper's resolution."""
    return size.length_mm * size.width_mm * PIXELS_PER_MM**2


class Diagonals:
    """The paper's features, with their working arrays. One per thread."""

    def __init__(self) -> None:
        self._levels = np.empty(PATCH_SHAPE[1:], np.uint8)
        self._counts = np.empty((2, LEVELS, LEVELS), np.int32)

    def describe(self, view: View) -> F32:
        """The row and the column matrix's diagonals, per pixel. `Markov` scales them to counts."""
        to_grey(view.patch, CURVE, self._levels)
        count_transitions(self._levels, self._counts)
        diagonals = self._counts.diagonal(axis1=1, axis2=2) / self._levels.size
        return diagonals.astype(np.float32).ravel()


class Markov:
    """One reference per face, compared as raw counts, which therefore carry the size."""

    def __init__(self, arrays: Mapping[str, NDArray[Any]], sizes: Sequence[Size | None]) -> None:
        references = stored(arrays, "references", (len(sizes), 2 * LEVELS))
        self._references = references.reshape(-1, 2, LEVELS)
        self._pixels = np.array([pixels_in(size or USUAL_SIZE) for size in sizes], np.float32)
        self._sized = np.array([size is not None for size in sizes])

    def distances(self, features: F32, size: Size | None) -> F32:
        """To each face. Where either size is unknown, the two are taken to be the same."""
        pixels = np.where(self._sized, pixels_in(size), self._pixels) if size else self._pixels
        out = np.empty(len(self._pixels), np.float32)
        shares = features.reshape(2, LEVELS)
        distances(shares, pixels.astype(np.float32), self._references, self._pixels, out)
        return out

    def matches(self, features: F32, size: Size | None) -> list[int]:
        """The faces whose row and column distances are both under the threshold, nearest first."""
        gaps = self.distances(features, size)
        return [int(face) for face in gaps.argsort(kind="stable") if gaps[face] < THRESHOLD]

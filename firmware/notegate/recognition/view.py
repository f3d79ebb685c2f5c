"""One side of a note as recognition sees it, whether it came from a frame or a picture."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from notegate.money import Size

PATCH_SHAPE = (3, 128, 256)
"""Red, green and blue planes. The note fills them edge to edge, long side across."""


@dataclass(frozen=True)
class View:
    """A note resampled to `PATCH_SHAPE`, either way up, in the camera's gamma-encoded values."""

    patch: NDArray[np.uint8]
    aspect: float
    """Length over width, before resampling."""
    size: Size | None = None
    """The measured size. A picture has none."""

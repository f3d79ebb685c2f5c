"""From the faces of a pack to the arrays that a paper's method proposes with."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from notegate.recognition.pack import Face
from notegate_calibration.papers import slcrec
from notegate_kernels.jit import F32


def train(method: str, faces: Sequence[Face]) -> dict[str, NDArray[Any]]:
    """The arrays for ``slcrec`` or ``markov``, from each face's `samples`."""
    if method == "markov":
        return {"references": np.array([_most_typical(face.samples) for face in faces])}
    return slcrec.train(faces)


def _most_typical(samples: F32) -> F32:
    """The paper takes one intact example of a side. This one is the least likely to be damaged."""
    distances = np.linalg.norm(samples - np.median(samples, axis=0), axis=1)
    return np.asarray(samples[distances.argmin()], np.float32)

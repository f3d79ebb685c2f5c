"""From the faces of a pack to the arrays that a paper's method proposes with."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from notegate.money import Denomination
from notegate.recognition.pack import Face, Pack
from notegate.recognition.papers.proposers import markov_of
from notegate.recognition.papers.slcrec import WINNING_OUTPUT, Slcrec
from notegate_calibration.papers import slcrec
from notegate_kernels.jit import F32

_WELL_LEARNT = 0.8


def train(method: str, faces: Sequence[Face]) -> dict[str, NDArray[Any]]:
    """The arrays for ``slcrec`` or ``markov``, from each face's `samples`."""
    if method == "markov":
        return {"references": np.array([_most_typical(face.samples) for face in faces])}
    return slcrec.train(faces)


def remarks(pack: Pack) -> list[str]:
    """A warning if the pack's method misses many of the very pictures that it was trained on."""
    if pack.method == "markov":
        markov = markov_of(pack)

        def named(sample: F32) -> Denomination | None:
            return pack.faces[markov.distances(sample, None).argmin()].denomination
    else:
        networks = Slcrec(pack.arrays, len(pack.denominations))

        def named(sample: F32) -> Denomination | None:
            index, output = networks.side_first(sample)
            return pack.denominations[index] if output > WINNING_OUTPUT else None

    right = [named(sample) == face.denomination for face in pack.faces for sample in face.samples]
    if np.mean(right) >= _WELL_LEARNT:
        return []
    return [
        f"{pack.method} names only {sum(right)} of the {len(right)} enrolled pictures, so this "
        "pack will refuse many genuine notes. Enrol without --method."
    ]


def _most_typical(samples: F32) -> F32:
    """The paper takes one intact example of a side. This one is the least likely to be damaged."""
    distances = np.linalg.norm(samples - np.median(samples, axis=0), axis=1)
    return np.asarray(samples[distances.argmin()], np.float32)

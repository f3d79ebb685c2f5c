"""Training SLCRec's networks as the paper does, and sorting faces into sides for its sequel."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from notegate.recognition.features import Features
from notegate.recognition.pack import Face
from notegate.recognition.papers.slcrec import BANDS, HIDDEN_UNITS, INPUTS, SIDES
from notegate_kernels import edges
from notegate_kernels.backprop import Backpropagation
from notegate_kernels.jit import F32, I32

RATE, MOMENTUM, START_WEIGHT, TARGET_ERROR = 0.7, 0.5, 0.5, 0.03

# Twenty numbers cannot always tell the values apart, and then the error never gets there.
MOST_EPOCHS = 5000
MOST_UNIT_UPDATES = 200_000_000


def train(faces: Sequence[Face]) -> dict[str, NDArray[Any]]:
    """The arrays that `Slcrec` takes."""
    numbers = {value: n for n, value in enumerate(sorted({face.denomination for face in faces}))}
    value_of_face = np.array([numbers[face.denomination] for face in faces], np.int32)
    side_of_face = sides_of_faces([face.features for face in faces], value_of_face)
    features, count = np.vstack([face.samples for face in faces]), len(numbers)
    values, sides = np.repeat(
        [value_of_face, side_of_face], [len(f.samples) for f in faces], axis=1
    )
    lessons = {
        "published": (features[:, :INPUTS], values, count),
        "side": (features, sides, 2),
    }
    for side, name in enumerate(SIDES):
        own = sides == side if side in sides else slice(None)
        lessons[name] = features[own], values[own], count
    arrays = {}
    for name, lesson in lessons.items():
        arrays[f"{name}_hidden"], arrays[f"{name}_output"] = train_network(*lesson)
    return arrays


def train_network(features: F32, classes: I32, count: int) -> tuple[F32, F32]:
    """The hidden and the output layer, taught every picture in both directions."""
    patterns, classes = np.vstack([features, _turned(features)]), np.tile(classes, 2)
    rng = np.random.default_rng(0)
    hidden, output = (
        rng.uniform(-START_WEIGHT, START_WEIGHT, (units, inputs + 1)).astype(np.float32)
        for units, inputs in [(HIDDEN_UNITS, features.shape[1]), (count, HIDDEN_UNITS)]
    )
    training = Backpropagation(hidden, output, RATE, MOMENTUM)
    affordable = MOST_UNIT_UPDATES // (len(patterns) * (HIDDEN_UNITS + count))
    for _ in range(min(MOST_EPOCHS, affordable + 1)):
        order = rng.permutation(len(patterns))
        if training.epoch(patterns[order], classes[order]) <= TARGET_ERROR:
            break
    return hidden, output


def sides_of_faces(faces: Sequence[Features], values: I32) -> I32:
    """0 or 1 for each face, without being told which is the front.

    Taking away each value's mean leaves what differs between its faces. The strongest direction in
    that, over all values, is what fronts have in common against backs.
    """
    pooled = np.zeros((len(faces), 2, edges.POOLED), np.uint8)
    for face, out in zip(faces, pooled, strict=True):
        edges.pool(face.edges, out)
    upright, turned = pooled.astype(float).transpose(1, 0, 2)
    layouts = np.hstack([upright + turned, np.abs(upright - turned)])  # The same either way up.
    for value in np.unique(values):
        layouts[values == value] -= layouts[values == value].mean(axis=0)
    direction = np.linalg.svd(layouts, full_matrices=False)[2][0]
    # Which way a singular vector points is the library's choice, and packs must be reproducible.
    direction *= np.sign(direction[np.abs(direction).argmax()])
    return np.asarray(layouts @ direction > 0, np.int32)


def _turned(features: F32) -> F32:
    """The same notes end for end: only the order of the bands changes."""
    return np.hstack([features[:, BANDS - 1 :: -1], features[:, BANDS:]])

"""Training the perceptron that proposes faces.

It learns from the faces' references alone, shifted, skewed and worn at random, so a pack can be
retrained without its pictures. A face's output is the log odds that a note shows it upright,
against showing no face upright.
"""

from collections.abc import Callable, Sequence

import numpy as np

from notegate.recognition.features import Features
from notegate.recognition.pack import Arrays
from notegate_kernels import edges
from notegate_kernels.align import MESH_SHAPE
from notegate_kernels.cells import COLUMNS, ROWS
from notegate_kernels.jit import F32
from notegate_kernels.mlp import quantise
from notegate_kernels.warp import Warper

BATCH = 256
DRAWS_PER_FACE = 240
RATE = 0.01
UPSIDE_DOWN = 0.15
"""The share of examples that are turned end for end, and so show no face upright."""

_INPUT_SCALE = 1 / 512
_V, _U = np.meshgrid(*(np.linspace(-1, 1, side) for side in MESH_SHAPE[1:]), indexing="ij")
_FIELDS = np.stack([np.ones_like(_U), _U, _V, _U * _V])
_SPREADS = np.array([[1.2, 1.2, 1.5, 0.5], [1.5, 2.0, 0.7, 0.5]])
"""In cells, down and across: the spread of each of `_FIELDS` among loosely cropped notes."""
_outline = np.zeros((ROWS // edges.POOL, COLUMNS // edges.POOL, edges.DIRECTIONS), np.float32)
_outline[[0, -1], :, 2::4] = _outline[:, [0, -1], ::4] = 1
_ALONG_BORDER = _outline.reshape(-1, edges.DIRECTIONS)
_BORDER = _ALONG_BORDER.max(axis=1, keepdims=True)


def steps_for(faces: int) -> int:
    return max(faces * DRAWS_PER_FACE // BATCH, min(max(8 * faces, 120), 400))


def train(references: Sequence[Features], advance: Callable[[], object]) -> Arrays:
    """The arrays of the trained network. Calls `advance` after each of `steps_for` steps."""
    rng, count = np.random.default_rng(0), len(references)
    units = 64 if count <= 64 else 128
    shapes = (units, edges.POOLED), (units,), (count, units), (count,)
    weights = [
        (rng.standard_normal(shape) * (len(shape) - 1) / shape[-1] ** 0.5).astype(np.float32)
        for shape in shapes
    ]
    moments = [(np.zeros_like(w), np.zeros_like(w)) for w in weights]
    examples, steps = _Examples(references, rng), steps_for(count)
    for step in range(steps):
        rate = RATE * min((step + 1) / 20, 1 - step / steps)
        slopes = _slopes(weights, *examples.batch())
        for weight, slope, (mean, square) in zip(weights, slopes, moments, strict=True):  # Adam.
            mean += np.float32(0.1) * (slope - mean)
            square += np.float32(max(0.01, 1 / (step + 1))) * (slope * slope - square)
            weight -= np.float32(rate) * mean / (np.sqrt(square) + np.float32(1e-8))
        advance()
    first, first_biases, second, second_biases = weights
    # The examples had their mean taken off. Rows that sum to zero do the same.
    whole, scales = quantise((first - first.mean(axis=1, keepdims=True)) * _INPUT_SCALE)
    return {
        "hidden_weights": whole,
        "hidden_scales": scales,
        "hidden_biases": first_biases,
        "output_weights": second,
        "output_biases": second_biases,
    }


def _slopes(weights: list[F32], inputs: F32, faces: np.ndarray) -> list[F32]:
    """Of the softmax's cross-entropy. Face -1 is none, whose log odds are fixed at zero."""
    first, first_biases, second, second_biases = weights
    hidden = np.maximum(inputs @ first.T + first_biases, 0)
    errors = hidden @ second.T + second_biases
    top = errors.max(axis=1, keepdims=True).clip(min=0)
    np.exp((errors - top).clip(min=-30), out=errors)  # Smaller ones end as slow subnormals.
    errors /= errors.sum(axis=1, keepdims=True) + np.exp(-top)
    errors[faces >= 0, faces[faces >= 0]] -= 1
    blame = errors @ second * (hidden > 0)
    return [blame.T @ inputs, blame.sum(axis=0), errors.T @ hidden, errors.sum(axis=0)]


class _Examples:
    def __init__(self, references: Sequence[Features], rng: np.random.Generator) -> None:
        self._references, self._rng = references, rng
        self._warper, self._moved = Warper(), Features.empty().edges

    def batch(self) -> tuple[F32, np.ndarray]:
        rng = self._rng
        faces = rng.integers(len(self._references), size=BATCH)
        amounts = (
            rng.standard_normal((BATCH, 2, 4)) * _SPREADS * rng.uniform(0.2, 1.3, (BATCH, 1, 1))
        )
        meshes = np.tensordot(amounts, _FIELDS, 1).astype(np.float32)
        pooled = np.empty((BATCH, 2, edges.POOLED), np.uint8)
        for face, mesh, out in zip(faces, meshes, pooled, strict=True):
            self._warper.follow(mesh)
            self._warper.edges(self._references[face].edges, self._moved)
            edges.pool(self._moved, out)
        turned = rng.random(BATCH) < UPSIDE_DOWN
        inputs = pooled[np.arange(BATCH), turned.astype(int)].astype(np.float32)
        inputs -= inputs.mean(axis=1, keepdims=True)
        # Wear: print fades by the area, and creases and soil add edges of their own.
        areas = inputs.reshape(BATCH, -1, edges.DIRECTIONS)
        noise = (rng.random(areas.shape, np.float32) - 0.5) * 3.5
        noise += rng.standard_normal((*areas.shape[:2], 1), np.float32) * 0.6
        # A loose crop adds more at the border, and the note's own outline along it.
        noise *= 1 + 3 * _BORDER * rng.random((BATCH, 1, 1), np.float32)
        outline = np.abs(rng.standard_normal((*areas.shape[:2], 1), np.float32)) * _ALONG_BORDER
        noise += 5 * outline * rng.random((BATCH, 1, 1), np.float32)
        strength = inputs.std(axis=1) * rng.uniform(0.3, 1.3, BATCH).astype(np.float32)
        areas *= rng.uniform(0.4, 1.6, (*areas.shape[:2], 1)).astype(np.float32)
        areas += noise * strength[:, None, None]
        inputs -= inputs.mean(axis=1, keepdims=True)
        return inputs * np.float32(_INPUT_SCALE), np.where(turned, -1, faces)

"""The forward pass of a multilayer perceptron, one layer at a time.

Weights are outputs x inputs, so that each output is one contiguous dot product.
"""

import math

import numpy as np

from notegate_kernels.jit import F32, I8, U8, inline, kernel, reads, writes

LINEAR, RELU, SIGMOID = range(3)

_MOST_INT8_INPUTS = 2**31 // (255 * 128)


def dense(inputs: F32, weights: F32, biases: F32, activation: int, out: F32) -> None:
    """``out = activation(weights @ inputs + biases)``. NaN passes through."""
    if weights.shape != (out.size, inputs.size) or biases.shape != out.shape:
        raise ValueError(f"a {weights.shape} layer cannot map {inputs.size} to {out.size}")
    _dense(inputs, weights, biases, activation, out)


def dense_int8(
    inputs: U8, weights: I8, scales: F32, biases: F32, activation: int, out: F32
) -> None:
    """``out = activation(scales * (weights @ inputs) + biases)``, summed exactly in integers.

    A quarter of the memory traffic of `dense`, which is what limits a wide layer.
    """
    if (
        weights.shape != (out.size, inputs.size)
        or not biases.shape == scales.shape == out.shape
        or inputs.size > _MOST_INT8_INPUTS
    ):
        raise ValueError(f"a {weights.shape} layer cannot map {inputs.size} to {out.size}")
    _dense_int8(inputs, weights, scales, biases, activation, out)


def quantise(weights: F32) -> tuple[I8, F32]:
    """The weights and the scales for `dense_int8`, each row using the whole 8-bit range."""
    scales = np.maximum(np.abs(weights).max(axis=1) / 127, np.finfo(np.float32).tiny)
    return np.rint(weights / scales[:, None]).astype(np.int8, order="C"), scales.astype(np.float32)


@inline
def _activate(total: float, activation: int) -> float:
    if activation == SIGMOID:
        return 1.0 / (1.0 + math.exp(min(-total, 80.0)))
    if activation == RELU and total < 0:
        return 0.0
    return total


@kernel(
    reads("float32", 1), reads("float32", 2), reads("float32", 1), "int64", writes("float32", 1)
)
def _dense(inputs: F32, weights: F32, biases: F32, activation: int, out: F32) -> None:
    for unit in range(out.size):
        total = biases[unit]
        for i in range(inputs.size):
            total += weights[unit, i] * inputs[i]
        out[unit] = _activate(total, activation)


@kernel(
    reads("uint8", 1),
    reads("int8", 2),
    reads("float32", 1),
    reads("float32", 1),
    "int64",
    writes("float32", 1),
)
def _dense_int8(
    inputs: U8, weights: I8, scales: F32, biases: F32, activation: int, out: F32
) -> None:
    for unit in range(out.size):
        total = np.int32(0)
        for i in range(inputs.size):
            # Numba widens integers to 64 bits. The casts keep the lanes at 32.
            total = np.int32(total + np.int32(weights[unit, i]) * np.int32(inputs[i]))
        out[unit] = _activate(scales[unit] * np.float32(total) + biases[unit], activation)

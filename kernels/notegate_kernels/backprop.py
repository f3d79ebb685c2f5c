"""Training a network of two sigmoid layers by the generalised delta rule, with momentum.

A layer is outputs x (inputs + 1): the last column is each unit's threshold.
"""

import math

import numpy as np

from notegate_kernels.jit import F32, I32, inline, kernel, reads, require, writes


class Backpropagation:
    """Updates `hidden` and `output` in place, after every pattern."""

    def __init__(self, hidden: F32, output: F32, rate: float, momentum: float) -> None:
        require(output, (len(output), len(hidden) + 1))
        self._layers = hidden, np.zeros_like(hidden), output, np.zeros_like(output)
        self._rate, self._momentum = rate, momentum

    def epoch(self, patterns: F32, classes: I32) -> float:
        """Show each pattern once. Returns the mean of the patterns' summed squared errors."""
        require(patterns, (max(classes.size, 1), self._layers[0].shape[1] - 1))
        return _epoch(patterns, classes, *self._layers, self._rate, self._momentum)


@inline
def _forward(layer: F32, inputs: F32, out: F32) -> None:
    for unit in range(len(layer)):
        total = np.float32(0)
        for i in range(inputs.size):
            total += layer[unit, i] * inputs[i]
        # The bound keeps a saturated unit's steps clear of slow, denormal numbers.
        out[unit] = 1 / (1 + math.exp(min(max(-float(total), -20.0), 20.0)))


@inline
def _descend(layer: F32, steps: F32, inputs: F32, deltas: F32, rate: float, keep: float) -> None:
    for unit in range(len(layer)):
        for i in range(inputs.size):
            steps[unit, i] = rate * deltas[unit] * inputs[i] + keep * steps[unit, i]
            layer[unit, i] += steps[unit, i]


@kernel(reads("float32", 2), reads("int32", 1), *[writes("float32", 2)] * 4, "float32", "float32")
def _epoch(
    patterns: F32,
    classes: I32,
    hidden: F32,
    hidden_steps: F32,
    output: F32,
    output_steps: F32,
    rate: float,
    momentum: float,
) -> float:
    inputs, middle = np.ones(hidden.shape[1], np.float32), np.ones(output.shape[1], np.float32)
    answers, deltas = np.ones(len(output), np.float32), np.ones(len(output), np.float32)
    blame = np.ones(len(hidden), np.float32)
    error = 0.0
    for index in range(classes.size):
        for i in range(patterns.shape[1]):
            inputs[i] = patterns[index, i]
        _forward(hidden, inputs, middle)
        _forward(output, middle, answers)
        blame[:] = 0
        for unit in range(answers.size):
            miss = (unit == classes[index]) - answers[unit]
            error += miss * miss
            deltas[unit] = miss * answers[unit] * (1 - answers[unit])
            for i in range(blame.size):
                blame[i] += deltas[unit] * output[unit, i]
        for i in range(blame.size):
            blame[i] *= middle[i] * (1 - middle[i])
        _descend(output, output_steps, middle, deltas, rate, momentum)
        _descend(hidden, hidden_steps, inputs, blame, rate, momentum)
    return error / classes.size

import numpy as np
import pytest

from notegate_kernels.backprop import Backpropagation


def plain_training(patterns, classes, hidden, output):
    hidden_step, output_step, errors = 0, 0, []
    for pattern, wanted in zip(patterns, np.eye(len(output))[classes], strict=True):
        inputs = np.append(pattern, 1)
        middle = np.append(1 / (1 + np.exp(-hidden @ inputs)), 1)
        answers = 1 / (1 + np.exp(-output @ middle))
        errors.append(((wanted - answers) ** 2).sum())
        deltas = (wanted - answers) * answers * (1 - answers)
        blame = (deltas @ output * middle * (1 - middle))[:-1]
        output_step = 0.7 * np.outer(deltas, middle) + 0.5 * output_step
        hidden_step = 0.7 * np.outer(blame, inputs) + 0.5 * hidden_step
        hidden, output = hidden + hidden_step, output + output_step
    return hidden, output, errors


def test_two_epochs_match_their_twin():
    rng = np.random.default_rng(0)
    patterns, classes = rng.random((30, 21), np.float32), rng.integers(0, 4, 30, np.int32)
    hidden, output = (rng.random(shape, np.float32) - 0.5 for shape in [(12, 22), (4, 13)])
    twin = plain_training(np.tile(patterns, (2, 1)), np.tile(classes, 2), hidden, output)
    training = Backpropagation(hidden, output, 0.7, 0.5)
    errors = [training.epoch(patterns, classes) for _ in range(2)]
    assert hidden == pytest.approx(twin[0], abs=1e-4)
    assert output == pytest.approx(twin[1], abs=1e-4)
    assert errors == pytest.approx(np.reshape(twin[2], (2, -1)).mean(axis=1), abs=1e-4)


def test_refuses_patterns_of_another_width():
    layers = np.zeros((12, 22), np.float32), np.zeros((4, 13), np.float32)
    with pytest.raises(ValueError, match="shape"):
        Backpropagation(*layers, 0.7, 0.5).epoch(np.zeros((3, 22), np.float32), np.zeros(3, "i4"))

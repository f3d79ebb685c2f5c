import numpy as np
import pytest

from notegate_kernels.mlp import LINEAR, RELU, SIGMOID, dense, dense_int8, quantise

TWINS = {
    LINEAR: lambda x: x,
    RELU: lambda x: np.maximum(x, 0),
    SIGMOID: lambda x: (1 + np.tanh(x / 2)) / 2,
}


def layer(outputs, inputs):
    rng = np.random.default_rng(0)
    weights = rng.standard_normal((outputs, inputs), np.float32) / inputs
    return weights, rng.standard_normal(outputs, np.float32), np.empty(outputs, np.float32)


@pytest.mark.parametrize("activation", TWINS)
@pytest.mark.parametrize("shape", [(12, 21), (67, 1024), (1, 1)])
def test_both_kernels_match_their_twins(shape, activation):
    weights, biases, out = layer(*shape)
    inputs = np.random.default_rng(1).integers(0, 256, shape[1], np.uint8)
    dense(inputs.astype(np.float32), weights, biases, activation, out)
    assert out == pytest.approx(TWINS[activation](weights @ inputs + biases), abs=1e-4)
    small, scales = quantise(weights)
    dense_int8(inputs, small, scales, biases, activation, out)
    totals = scales * (small.astype(int) @ inputs) + biases
    assert out == pytest.approx(TWINS[activation](totals), abs=1e-4)


def test_quantising_keeps_each_weight_to_half_a_step():
    weights = layer(5, 40)[0]
    weights[2] = 0
    small, scales = quantise(weights)
    assert (np.abs(small * scales[:, None] - weights) <= scales[:, None] * 0.501).all()


@pytest.mark.parametrize("activation", TWINS)
def test_nan_reaches_the_output(activation):
    weights, biases, out = layer(3, 4)
    dense(np.array([1, np.nan, 0, 2], np.float32), weights, biases, activation, out)
    assert np.isnan(out).all()


def test_refuses_a_layer_of_another_shape():
    weights, biases, out = layer(3, 4)
    with pytest.raises(ValueError, match="cannot map"):
        dense(np.zeros(5, np.float32), weights, biases, LINEAR, out)
    with pytest.raises(ValueError, match="cannot map"):
        dense_int8(np.zeros(5, np.uint8), *quantise(weights), biases, LINEAR, out)

import numpy as np
import pytest

from notegate_kernels.texture import count_transitions, distances


def test_transitions_match_their_twin():
    levels = np.random.default_rng(0).integers(0, 12, (31, 57), np.uint8)
    counts, twin = np.ones((2, 10, 10), np.int32), np.zeros((2, 10, 10), int)
    count_transitions(levels, counts)
    levels = levels.clip(max=9)
    np.add.at(twin[0], (levels[:, :-1], levels[:, 1:]), 1)
    np.add.at(twin[1], (levels[:-1], levels[1:]), 1)
    assert np.array_equal(counts, twin)


def test_distances_match_their_twin():
    rng = np.random.default_rng(0)
    shares, references = rng.random((2, 10), np.float32), rng.random((5, 2, 10), np.float32)
    (pixels, areas), out = rng.uniform(3e4, 6e4, (2, 5)).astype(np.float32), np.empty(5, np.float32)
    distances(shares, pixels, references, areas, out)
    gaps = shares * pixels[:, None, None] - references * areas[:, None, None]
    twin = np.linalg.norm(gaps, axis=2).max(axis=1)
    assert out == pytest.approx(twin, rel=1e-5)


def test_refuses_matrices_that_are_not_square():
    with pytest.raises(ValueError, match="shape"):
        count_transitions(np.zeros((4, 4), np.uint8), np.zeros((2, 10, 9), np.int32))

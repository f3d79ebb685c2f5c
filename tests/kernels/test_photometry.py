import numpy as np
import pytest

from notegate_kernels.photometry import SPOT_COLUMNS, SPOT_ROWS, glow_ratios, mean_levels


def words(pixels):
    return pixels.view(np.uint32)[..., 0]


def plain_ratios(white, uv, mesh, darkest):
    ratios = []
    for x, y, _, _, blue_gain, glow_gain in ((mesh[:-1, :-1] + mesh[1:, 1:]) / 2).reshape(-1, 6):
        left, top = np.clip([int(x) - 2, int(y)], 0, [90 - SPOT_COLUMNS, 90 - SPOT_ROWS])
        spot = np.s_[top : top + SPOT_ROWS, left : left + SPOT_COLUMNS, 2]
        if (paper := white[spot].mean() * blue_gain) > darkest:
            ratios.append(uv[spot].mean() * glow_gain / paper)
    return ratios


def test_mean_levels_matches_its_twin():
    rng = np.random.default_rng(0)
    pixels, groups = rng.integers(0, 256, (500, 4), np.uint8), rng.integers(-9, 520, (7, 30), "i4")
    means = np.empty((7, 3), np.float32)
    mean_levels(words(pixels).copy(), groups, means)
    assert np.allclose(means, pixels[groups.clip(0, 499), :3].mean(axis=1))


def test_glow_ratios_match_their_twin():
    rng = np.random.default_rng(1)
    white, uv = rng.integers(0, 256, (2, 90, 90, 4), np.uint8)
    places, gains = rng.uniform(-40, 130, (5, 9, 2)), rng.uniform(0.5, 2, (5, 9, 4))
    mesh, ratios = np.dstack([places, gains]).astype(np.float32), np.zeros(32, np.float32)
    count = glow_ratios(words(white), words(uv), mesh, 150.0, ratios)
    assert 0 < count < 32
    assert ratios[:count] == pytest.approx(plain_ratios(white, uv, mesh, 150), rel=1e-5)


def test_refuses_frames_of_two_sizes():
    white, uv = np.zeros((9, 9), np.uint32), np.zeros((8, 9), np.uint32)
    with pytest.raises(ValueError, match="shape"):
        glow_ratios(white, uv, np.zeros((2, 2, 6), np.float32), 1.0, np.zeros(1, np.float32))
